-- Each table's name, parents and ancestors, and the numbers of its indexes, defaults and generated columns.
SELECT json_build_array(
  c.relname,
  ARRAY(
    SELECT CASE WHEN p.relnamespace = c.relnamespace THEN p.relname END
    FROM pg_constraint JOIN pg_class p ON p.oid = confrelid
    WHERE conrelid = c.oid AND contype = 'f' AND conparentid = 0),
  ARRAY(
    WITH RECURSIVE above AS (
      SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid
      UNION SELECT i.inhparent FROM pg_inherits i JOIN above ON i.inhrelid = above.inhparent)
    SELECT (SELECT a.relname FROM pg_class a WHERE a.oid = inhparent) FROM above
    WHERE (SELECT a.relnamespace FROM pg_class a WHERE a.oid = inhparent) = c.relnamespace),
  (SELECT count(*) FROM pg_index WHERE indrelid = c.oid AND NOT indisprimary),
  -- A key's sequence is copied in effect.
  (SELECT count(*) FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
   WHERE adrelid = c.oid AND attgenerated = '' AND NOT (
     pg_get_expr(adbin, adrelid) LIKE 'nextval(%' AND EXISTS (
       SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p' AND conkey = ARRAY[adnum]))),
  (SELECT count(*) FROM pg_attribute WHERE attrelid = c.oid AND attgenerated <> '' AND NOT attisdropped))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE nspname = {schema} AND relkind IN ('r', 'p') AND NOT relispartition
