//! Foreign keys among the tables of a job.

use super::{Database, for_databases};

for_databases!(
    parents_and_children_are_replaced_together,
    a_cascade_to_a_table_that_is_not_reloaded_is_refused,
    a_child_that_is_also_read_is_never_emptied_first,
    a_child_that_cannot_be_planned_keeps_its_rows_and_its_parents,
    a_child_that_fails_is_loaded_by_the_rerun,
    rows_may_point_at_later_rows_of_their_table,
    a_cycle_in_the_source_is_copied,
    a_cycle_in_the_target_loses_no_row,
);

/// `a` points at `m`, which points at `z`, so that the order of their names is the wrong one.
fn family(target: &Database, rule: &str) -> Database {
    let source = Database::sqlite();
    source.sql(
        "CREATE TABLE z (id INT); CREATE TABLE m (id INT, up INT); CREATE TABLE a (id INT, up INT)",
    );
    source
        .sql("INSERT INTO z VALUES (1); INSERT INTO m VALUES (2, 1); INSERT INTO a VALUES (3, 2)");
    target.sql("CREATE TABLE z (id INT PRIMARY KEY)");
    for (child, parent) in [("m", "z"), ("a", "m")] {
        target.sql(&format!(
            "CREATE TABLE {child} (id INT PRIMARY KEY, up INT, \
             CONSTRAINT {child}_up FOREIGN KEY (up) REFERENCES {parent} (id) {rule})"
        ));
    }
    source
}

const ALL: &str = "SELECT * FROM z; SELECT * FROM m; SELECT * FROM a";

fn parents_and_children_are_replaced_together(db: &Database) {
    for (rule, mode) in [("", "mode: replace"), ("ON DELETE CASCADE", "mode: truncate_insert")] {
        let source = family(db, rule);
        source.copy_to(db, "tables: ['*']", mode, "").exits(0);
        assert_eq!(db.sql(ALL), "1 2|1 3|2");
        source.sql("UPDATE z SET id = 4; UPDATE m SET id = 5, up = 4; UPDATE a SET up = 5");
        source.copy_to(db, "tables: ['*']", mode, "").exits(0);
        assert_eq!(db.sql(ALL), "4 5|4 3|5");

        source.sql("UPDATE a SET up = 9");
        source.copy_to(db, "tables: [a]", mode, "").exits(65);
        assert_eq!(db.sql(ALL), "4 5|4 3|5");
        db.sql("DROP TABLE a; DROP TABLE m; DROP TABLE z");
    }
}

fn a_cascade_to_a_table_that_is_not_reloaded_is_refused(db: &Database) {
    let source = family(db, "ON DELETE CASCADE");
    source.copy_to(db, "tables: ['*']", "mode: replace", "").exits(0);
    for tables in ["tables: [z, m]", "tables: [z, m, {table: a, out: {mode: merge}}]"] {
        source.copy_to(db, tables, "mode: replace", "").exits(78).says("of the table \"a\"");
        assert_eq!(db.sql(ALL), "1 2|1 3|2");
    }
}

fn a_child_that_is_also_read_is_never_emptied_first(db: &Database) {
    family(db, "ON DELETE CASCADE").copy_to(db, "tables: ['*']", "mode: replace", "").exits(0);
    db.copy_to(db, "tables: ['*']", "mode: replace", "").exits(78).says("use `merge`");
    assert_eq!(db.sql(ALL), "1 2|1 3|2");
}

fn a_child_that_cannot_be_planned_keeps_its_rows_and_its_parents(db: &Database) {
    let source = family(db, "");
    source.copy_to(db, "tables: ['*']", "mode: replace", "").exits(0);
    source.sql("INSERT INTO z VALUES (4); DROP TABLE a; CREATE TABLE other (id INT)");
    source
        .copy_to(db, "tables: ['*', a]", "mode: replace", "")
        .exits(78)
        .says("would empty \"a\"")
        .says("3 of 4 tables failed")
        .never_says("is empty until");
    assert_eq!(db.sql(ALL), "1 2|1 3|2");
}

fn a_child_that_fails_is_loaded_by_the_rerun(db: &Database) {
    let source = family(db, "");
    let run = || source.copy_to(db, "tables: ['*']", "mode: replace", "-r state.yml");
    run().exits(0);
    source.sql("UPDATE a SET up = 9");
    run().exits(65).says("Its target is empty until a run loads it");

    // This time the parent fails, and its rerun empties the children that have committed.
    source.bulk("cleanup job.yml -r state.yml").exits(0);
    source.sql("UPDATE a SET up = 2; INSERT INTO z VALUES (1)");
    run().exits(65).says("1 of 3 tables failed: \"z\"");
    source.sql("DELETE FROM z WHERE rowid = 2");
    run().exits(0);
    assert_eq!(db.sql(ALL), "1 2|1 3|2");
}

fn rows_may_point_at_later_rows_of_their_table(db: &Database) {
    let source = Database::sqlite();
    source.sql("CREATE TABLE t (id INT, boss INT); INSERT INTO t VALUES (1, 2), (2, 2), (3, 2)");
    db.sql("CREATE TABLE t (id INT PRIMARY KEY, boss INT NOT NULL, FOREIGN KEY (boss) REFERENCES t (id))");
    for mode in ["mode: merge", "mode: replace"] {
        source.copy_to(db, "tables: [t]", mode, "").exits(0);
    }
    source.sql("DELETE FROM t WHERE id = 2");
    source.copy_to(db, "tables: [t]", "mode: replace", "").exits(65);
    assert_eq!(db.sql("SELECT * FROM t ORDER BY id"), "1|2 2|2 3|2");
}

/// Two tables whose rows point at each other.
fn cycle(db: &Database, rule: &str) {
    let to_b = format!("FOREIGN KEY (other) REFERENCES b (id) {rule}");
    let (inside, after) = (format!(", {to_b}"), format!("ALTER TABLE a ADD {to_b};"));
    db.sql(&format!(
        "CREATE TABLE a (id INT PRIMARY KEY, other INT {}); \
         CREATE TABLE b (id INT PRIMARY KEY, other INT, FOREIGN KEY (other) REFERENCES a (id) {rule}); {} \
         INSERT INTO a VALUES (1, NULL); INSERT INTO b VALUES (2, 1); UPDATE a SET other = 2",
        db.pick(&*inside, "", ""),
        db.pick("", &after, &after),
    ));
}

fn a_cycle_in_the_source_is_copied(db: &Database) {
    cycle(db, "");
    db.copy("tables: ['*']", "table: 'new_{table}', mode: replace", "")
        .exits(0)
        .says("1 foreign key");
    assert_eq!(db.sql("SELECT * FROM new_a; SELECT * FROM new_b"), "1|2 2|1");
}

fn a_cycle_in_the_target_loses_no_row(db: &Database) {
    let source = Database::sqlite();
    cycle(&source, "");
    cycle(db, "ON DELETE CASCADE");
    source.copy_to(db, "tables: ['*']", "mode: replace", "").exits(78).says("use `merge`");
    assert_eq!(db.sql("SELECT * FROM a; SELECT * FROM b"), "1|2 2|1");
    source.copy_to(db, "tables: ['*']", "mode: merge", "").exits(0);
}
