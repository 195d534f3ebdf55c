SELECT pg_stat_clear_snapshot();

{sources}, open AS (
  SELECT pid, virtualtransaction,
    min(transactionid::text::bigint) FILTER (WHERE mode = 'ExclusiveLock') AS xid,
    bool_or(locktype = 'virtualxid' AND mode = 'ExclusiveLock') AS has_begun,
    bool_or(locktype = 'advisory' AND classid = {badge} AND objsubid = 2) AS is_bulk,
    coalesce(bool_or(
      database = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND relation IN (SELECT oid FROM source)
      AND mode IN ('RowExclusiveLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')
    ), false) AS has_written
  FROM pg_locks WHERE pid IS DISTINCT FROM pg_backend_pid() GROUP BY 1, 2
)
SELECT to_json(ARRAY(
  SELECT json_build_array(id,
    coalesce('process ' || open.pid || coalesce(' of user ' || usename, ''), 'the prepared transaction ' || xid),
    has_written)
  -- A transaction is listed under both its ids, since only the second outlives PREPARE TRANSACTION.
  FROM open LEFT JOIN pg_stat_activity a ON a.pid = open.pid, unnest(ARRAY[virtualtransaction, xid::text]) AS id
  WHERE id IS NOT NULL AND (has_written
    OR has_begun AND NOT is_bulk AND datname = current_database() AND usename IS NOT NULL)))
-- The writers of a replica's tables, and of foreign tables, are on another server.
WHERE NOT pg_is_in_recovery()
  AND NOT EXISTS (SELECT FROM source JOIN pg_foreign_table ON ftrelid = source.oid)
