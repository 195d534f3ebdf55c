-- The table, and all that its rows come from: children, a view's tables, and sequences.
WITH RECURSIVE source (oid) AS (
  SELECT {table}
  UNION
  SELECT next.oid FROM source, LATERAL (
    SELECT inhrelid FROM pg_inherits WHERE inhparent = source.oid
    UNION ALL
    SELECT refobjid FROM pg_rewrite r JOIN pg_depend ON objid = r.oid
    WHERE ev_class = source.oid AND classid = 'pg_rewrite'::regclass AND refclassid = 'pg_class'::regclass
    UNION ALL
    SELECT refobjid FROM pg_attrdef d JOIN pg_depend ON objid = d.oid
    WHERE adrelid = source.oid AND classid = 'pg_attrdef'::regclass AND refclassid = 'pg_class'::regclass
    UNION ALL
    SELECT objid FROM pg_depend JOIN pg_sequence ON seqrelid = objid
    WHERE refobjid = source.oid AND classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass
  ) next (oid)
)
