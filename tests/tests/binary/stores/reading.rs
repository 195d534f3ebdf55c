//! Which files an input takes, and how its cursor moves.

use super::{ODD_NAMES, Site};

const CURSOR: &str = "-c diff.yml";

pub(super) fn a_prefix_selects_files_in_byte_order(site: &Site<'_>) {
    site.put(&[("in/f9.csv", 3), ("in/f10.csv", 2), ("in/F.csv", 1), ("in/g/deep.csv", 4)]);
    let all = if site.store.is_recursive() { "1 2 3 4" } else { "1 2 3" };
    assert_eq!(site.rows(&site.prefix("in/"), ""), all);
    assert_eq!(site.rows(&site.prefix("in/f"), ""), "2 3");
    assert_eq!(site.rows(&site.prefix("in/none"), ""), "");
}

pub(super) fn a_pattern_and_a_limit_narrow_the_listing(site: &Site<'_>) {
    site.put(&[("in/a.txt", 1), ("in/b.csv", 2), ("in/c.csv", 3), ("in/d.csv", 4)]);
    let prefix = site.prefix("in/");
    let options = format!(r"{prefix}, path_match_pattern: '\.csv$', total_file_count_limit: 2");
    assert_eq!(site.rows(&options, CURSOR), "2 3");
    assert_eq!(site.rows(&options, CURSOR), "4");
}

pub(super) fn a_path_is_exact_or_a_glob(site: &Site<'_>) {
    site.put(&[("in/a.csv", 1), ("in/a.csv.bak", 2), ("in/b.csv", 3), ("in/x/y/c.csv", 4)]);
    assert_eq!(site.rows(&site.path("in/a.csv"), ""), "1");
    assert_eq!(site.rows(&site.path("in/*.csv"), ""), "1 3");
    assert_eq!(site.rows(&site.path("in/**/*.csv"), ""), "1 3 4");
    site.load(&site.path("in/missing.csv"), "").exits(78).says("in/missing.csv");
}

pub(super) fn small_files_share_a_task_and_all_load(site: &Site<'_>) {
    site.put(&[("in/a", 1), ("in/b", 2), ("in/c", 3)]);
    let options = format!("{}, min_task_size: 4, parser: {}", site.prefix("in/"), super::PARSER);
    let names = "path_prefix: out/, sequence_format: '%d', file_ext: ''";
    let output = format!("{{type: file, {names}, formatter: {}}}", super::FORMATTER);
    site.job(&site.section(&options), &output);
    site.bulk("run job.yml").exits(0);
    assert_eq!([site.read("out/0"), site.read("out/1")], ["1\n2\n", "3\n"]);
}

/// Stores list 1,000 names at a time, or fewer.
pub(super) fn a_long_listing_is_whole(site: &Site<'_>) {
    (0..1005).for_each(|id| site.put(&[(&format!("in/{id:04}"), id)]));
    let options = format!("{}, path_match_pattern: '/(0000|0999|1000|1004)$'", site.prefix("in/"));
    assert_eq!(site.rows(&options, ""), "0 999 1000 1004");
}

pub(super) fn odd_names_are_read_and_remembered(site: &Site<'_>) {
    for (id, name) in (1..).zip(ODD_NAMES) {
        site.put(&[(&format!("in +%/{name}"), id)]);
    }
    assert_eq!(site.rows(&site.prefix("in +%/"), CURSOR), "1 2 3 4 5 6 7");
    let last_path = site.store.spelling("in +%/売上 2024年");
    assert_eq!(site.value("diff.yml")["in"]["last_path"], last_path);
    assert_eq!(site.rows(&site.prefix("in +%/"), CURSOR), "");
    assert_eq!(site.rows(&site.path("in +%/a%20b"), ""), "4");
}

pub(super) fn empty_files_have_no_rows(site: &Site<'_>) {
    site.put(&[("in/a", 1)]);
    site.store.put("in/b", b"");
    assert_eq!(site.rows(&site.path("in/b"), ""), "");
    assert_eq!(site.rows(&site.prefix("in/"), CURSOR), "1");
    let last = if site.store.lists_empty_files() { "in/b" } else { "in/a" };
    assert_eq!(site.value("diff.yml")["in"]["last_path"], site.store.spelling(last));
}

pub(super) fn the_cursor_loads_each_file_once(site: &Site<'_>) {
    let options = site.prefix("in/");
    site.put(&[("in/part-8", 8), ("in/part-9", 9)]);
    assert_eq!(site.rows(&options, CURSOR), "8 9");
    assert_eq!(site.rows(&options, CURSOR), "");
    site.put(&[("in/part-10", 10), ("in/part-90", 90)]);
    site.store.remove("in/part-9");
    assert_eq!(site.rows(&options, CURSOR), "10 90");
    assert_eq!(site.rows(&options, CURSOR), "");
    assert_eq!(site.value("diff.yml")["in"]["last_path"], site.store.spelling("in/part-90"));
}

pub(super) fn a_last_path_whose_file_is_gone_still_holds(site: &Site<'_>) {
    site.put(&[("in/a", 1), ("in/c", 3)]);
    let after =
        |name| format!("{}, last_path: '{}'", site.prefix("in/"), site.store.spelling(name));
    assert_eq!(site.rows(&after("in/b"), ""), "3");
    site.load(&after("other/b"), "").exits(78).says("`last_path`");
}

pub(super) fn a_changed_file_stops_the_job(site: &Site<'_>) {
    let options = site.prefix("in/");
    site.put(&[("in/a", 1), ("in/b", 2)]);
    assert_eq!(site.rows(&options, CURSOR), "1 2");
    site.put(&[("in/a", 1), ("in/b", 22)]);
    site.load(&options, CURSOR).exits(65).says("in/b changed").says("on_changed_file");
    assert_eq!(site.rows(&format!("{options}, on_changed_file: reload"), CURSOR), "22");
}

pub(super) fn young_files_wait(site: &Site<'_>) {
    site.put(&[("in/a", 1)]);
    assert_eq!(site.rows(&format!("{}, min_file_age: 1h", site.prefix("in/")), CURSOR), "");
    assert_eq!(site.rows(&site.prefix("in/"), CURSOR), "1");
}

pub(super) fn guess_and_preview_read_it(site: &Site<'_>) {
    site.store.put("in/a.csv", b"id;city\n1;Osaka\n2;Lyon\n");
    site.write(
        "seed.yml",
        format!("in: {}\nout: {{type: stdout}}", site.section(&site.prefix("in/"))),
    );
    site.bulk("guess seed.yml -o job.yml").exits(0);
    assert!(site.bulk("preview job.yml").exits(0).stdout.contains("Lyon"));
    assert_eq!(site.bulk("run job.yml").exits(0).stdout, "1,Osaka\n2,Lyon\n");
}
