//! What only a server has: connections, partitions and sequences.

use super::Database;

#[test]
fn postgresql_reads_a_partitioned_table_once_and_advances_sequences() {
    let db = Database::postgresql();
    db.sql(
        "CREATE TABLE t (id INT, n INT) PARTITION BY RANGE (id); \
         CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (100); INSERT INTO t VALUES (7, 20); \
         CREATE SCHEMA twin; CREATE SEQUENCE twin.free; \
         CREATE TABLE twin.t (id INT GENERATED ALWAYS AS IDENTITY, n INT DEFAULT nextval('twin.free'))",
    );
    db.copy("tables: ['*']", "schema: twin, table: '{table}', mode: insert", "")
        .exits(0)
        .says("in 1 table:");
    assert_eq!(db.sql("INSERT INTO twin.t DEFAULT VALUES; SELECT * FROM twin.t"), "7|20 8|21");
    db.sql("DROP SCHEMA twin CASCADE");
}

#[test]
fn postgresql_tables_share_a_few_connections() {
    let db = Database::postgresql();
    let names: Vec<_> = (0..12).map(|number| format!("t{number}")).collect();
    db.with_tables(&Vec::from_iter(names.iter().map(String::as_str)));
    db.sql("CREATE TABLE seen (reader INT, writer INT DEFAULT pg_backend_pid())");
    let each = names.iter().map(|name| format!("CREATE TABLE c_{name} (LIKE seen INCLUDING ALL);"));
    db.sql(&each.collect::<String>());
    let input = "tables: ['t*'], select: pg_backend_pid() AS reader, max_connections: 2";
    db.copy(input, "table: 'c_{table}', mode: insert, max_connections: 4", "").exits(0);
    let all: Vec<_> = names.iter().map(|name| format!("SELECT * FROM c_{name}")).collect();
    let counts = "count(*), count(DISTINCT reader) <= 2, count(DISTINCT writer) <= 4";
    let counts = format!("SELECT {counts} FROM ({}) AS t", all.join(" UNION ALL "));
    assert_eq!(db.sql(&counts), "12|t|t");
}
