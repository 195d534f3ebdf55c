-- The tables that this transaction has used, and that others may write to meanwhile.
{sources}, held AS (
  SELECT relation, bool_or(mode IN ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock'))
    AS bars_writers
  FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation' GROUP BY 1
), watched AS (
  SELECT c.oid, c.oid::regclass::text AS name, (c.oid IN (SELECT oid FROM source)) IS TRUE AS is_unguarded
  FROM held JOIN pg_class c ON c.oid = relation
  WHERE NOT bars_writers AND relkind = 'r' AND relpersistence <> 't' AND relnamespace <> 'pg_catalog'::regnamespace
)
SELECT json_build_array(oid::bigint, name, is_unguarded, {stamp}) FROM watched
