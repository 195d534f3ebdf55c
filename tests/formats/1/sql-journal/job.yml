in:
  type: file
  path_prefix: in/
  parser:
    type: csv
    columns: [{name: id, type: long}, {name: n, type: long}]
out:
  type: sqlite
  path: shop.db
  table: t
  mode: merge
  merge_keys: [id]
  merge_rule: [n = t.n + S.n]
  create_table_constraint: CHECK (n > 0)
  create_table_option: STRICT
  before_load: INSERT INTO log SELECT max(step) FROM first
  after_load: INSERT INTO log VALUES ('after')
exec: {max_threads: 1}
