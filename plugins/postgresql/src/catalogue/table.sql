SELECT json_build_object(
  'name', json_build_object('schema', n.nspname, 'name', c.relname),
  'is_view', c.relkind IN ('v', 'm', 'f'),

  'columns', ARRAY(
    SELECT json_build_object(
      'name', attname,
      -- A trigger that runs before the insert may fill in a NULL.
      'nullable', NOT (attnotnull OR base.not_null) OR {writes} AND c.relhastriggers AND EXISTS (
        SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 7 = 7 AND tgenabled <> 'D'),
      'numbered', attidentity <> '' OR atthasdef AND EXISTS (
        SELECT FROM pg_attrdef WHERE (adrelid, adnum) = (c.oid, attnum)
          AND pg_get_expr(adbin, adrelid) LIKE 'nextval(%'),
      'generated', attgenerated <> '',
      'oid', t.oid::bigint,
      'modifier', base.modifier,
      'declaration', format_type(t.oid, base.modifier) || coalesce((
        SELECT format(' COLLATE %s.%I', collnamespace::regnamespace, collname)
        FROM pg_collation WHERE oid = attcollation AND oid <> t.typcollation), ''),
      'is_enum', t.typtype = 'e',
      'is_array', t.typcategory = 'A')
    FROM pg_attribute, LATERAL (
      -- The type beneath any domains.
      WITH RECURSIVE chain (depth, oid, modifier, not_null) AS (
        SELECT 0, atttypid, atttypmod, false
        UNION ALL
        SELECT depth + 1, typbasetype, typtypmod, not_null OR typnotnull
        FROM chain, LATERAL (SELECT * FROM pg_type WHERE oid = chain.oid OFFSET 0) d WHERE typtype = 'd')
      SELECT * FROM chain ORDER BY depth DESC LIMIT 1
    ) base JOIN pg_type t ON t.oid = base.oid
    WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),

  'keys', ARRAY(
    SELECT json_build_array(indisprimary, ARRAY(
      SELECT attname FROM unnest(indkey) WITH ORDINALITY AS k (number, place)
      JOIN pg_attribute ON (attrelid, attnum) = (c.oid, number)
      WHERE place <= indnkeyatts ORDER BY place))
    FROM pg_index
    WHERE indrelid = c.oid AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL),

  'referrers', ARRAY(
    SELECT json_build_array(
      json_build_object('schema', nspname, 'name', relname), conname, confdeltype IN ('c', 'n', 'd'))
    FROM pg_constraint JOIN pg_class r ON r.oid = conrelid JOIN pg_namespace s ON s.oid = r.relnamespace
    WHERE {writes} AND c.relhastriggers AND contype = 'f' AND confrelid = c.oid AND conrelid <> c.oid
      AND NOT (r.relispartition AND conparentid <> 0)),

  -- Whether it is columns and nothing else, so that a new table like it is the same table.
  'is_bare', {writes} AND c.relkind = 'r' AND c.relpersistence = 'p' AND c.relreplident = 'd'
    AND NOT (c.relhasindex OR c.relhassubclass OR c.relrowsecurity OR c.relforcerowsecurity)
    AND c.relacl IS NULL AND c.reloptions IS NULL AND c.reltablespace = 0
    AND pg_get_userbyid(c.relowner) = current_user AND has_schema_privilege(n.oid, 'CREATE')
    AND c.relam = (SELECT oid FROM pg_am WHERE amname = current_setting('default_table_access_method'))
    AND NOT EXISTS (
      SELECT FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0
        AND (attacl IS NOT NULL OR attoptions IS NOT NULL OR attstattarget > 0 OR attidentity <> ''))
    AND NOT EXISTS (
      SELECT FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = c.oid AND deptype <> 'i')
    AND NOT EXISTS (
      SELECT FROM pg_depend WHERE refclassid = 'pg_type'::regclass AND deptype <> 'i'
        AND refobjid = ANY (ARRAY[c.reltype, (SELECT typarray FROM pg_type WHERE oid = c.reltype)]))
    AND NOT EXISTS (
      SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND objsubid = 0
        AND refclassid NOT IN ('pg_namespace'::regclass, 'pg_am'::regclass))
    AND NOT EXISTS (SELECT FROM pg_description WHERE objoid = c.oid)
    AND NOT EXISTS (SELECT FROM pg_seclabel WHERE objoid = c.oid)
    AND NOT EXISTS (SELECT FROM pg_default_acl WHERE defaclrole = c.relowner)
    AND NOT EXISTS (SELECT FROM pg_publication))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.oid = {table} AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
