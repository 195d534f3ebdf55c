in:
  type: sqlite
  path: shop.db
  tables: [{table: a, in: {incremental: true}}, b, c]
out: {type: sqlite, path: shop.db, table: 'new_{table}', mode: insert}
