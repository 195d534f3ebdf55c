-- For each rising sequence that numbers a column: its name, and the statement that moves it past the
-- column's values, if this user may.
SELECT json_build_array(seqrelid::regclass::text, CASE
  WHEN has_sequence_privilege(seqrelid, 'SELECT') AND has_sequence_privilege(seqrelid, 'UPDATE')
  THEN format(
    'SELECT setval(%1$s::regclass, least(max(%2$I), %3$s)::bigint) FROM %4$s
     HAVING max(%2$I) >= (SELECT last_value FROM %5$s)',
    seqrelid, attname, seqmax, attrelid::regclass, seqrelid::regclass) END)
FROM pg_attribute, LATERAL (
  SELECT objid FROM pg_depend
  WHERE (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass::oid, attrelid, attnum::int)
    AND classid = 'pg_class'::regclass AND deptype = 'i'
  UNION
  SELECT refobjid FROM pg_attrdef d JOIN pg_depend ON (classid, objid) = ('pg_attrdef'::regclass::oid, d.oid)
  WHERE (adrelid, adnum) = (attrelid, attnum) AND refclassid = 'pg_class'::regclass
    AND pg_get_expr(adbin, adrelid) LIKE 'nextval(%'
) AS numbers (oid) JOIN pg_sequence ON seqrelid = numbers.oid
WHERE attrelid = {table} AND attnum > 0 AND seqincrement > 0
  AND atttypid IN ('int2'::regtype, 'int4'::regtype, 'int8'::regtype, 'numeric'::regtype)
