//! `bulk copy`, between files and streams.

mod databases;
mod saving;
mod widening;

use bulk_tests::{Answer, Sandbox, Web};

const SALES: &str = "id,zip,price,day\n1,01234,1.50,2024-05-01\n2,98765,20.00,2024-05-02\n";
const SALES_JSON: &str = "{\"id\":1,\"zip\":\"01234\",\"price\":1.50,\"day\":\"2024-05-01\"}\n\
                          {\"id\":2,\"zip\":\"98765\",\"price\":20.00,\"day\":\"2024-05-02\"}\n";

fn sales() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("sales.csv", SALES);
    sandbox
}

#[test]
fn the_target_is_the_file_named_in_the_format_of_its_name() {
    let sandbox = sales();
    for name in ["a.jsonl", "a.tsv", "new/a.CSV.gz", "v1.2.ndjson.zst"] {
        sandbox.bulk(&format!("copy sales.csv out/{name}")).exits(0);
        assert_eq!(
            sandbox.bulk(&format!("copy out/{name} - --column price=decimal")).exits(0).stdout,
            SALES
        );
    }
    assert_eq!(sandbox.read("out/a.jsonl"), SALES_JSON);
    assert_eq!(sandbox.read("out/a.tsv"), SALES.replace(',', "\t"));
    assert_eq!(sandbox.shell("gzip -dc out/new/a.CSV.gz").stdout, SALES);
    assert_eq!(sandbox.names("out").len(), 5);

    sandbox.bulk("copy sales.csv a.dat").exits(78).says("--to");
    sandbox.bulk("copy sales.csv out/").exits(78).says("folder");
    sandbox.bulk("copy sales.csv a.dat --to jsonl").exits(0);
    assert_eq!(sandbox.read("a.dat"), SALES_JSON);
}

#[test]
fn a_file_is_overwritten_only_on_request() {
    let sandbox = sales();
    sandbox.write("out/a.csv", "mine");
    sandbox.bulk("copy sales.csv out/a.csv").exits(78).says("already exists; set `--mode`");
    sandbox.bulk("copy sales.csv out/a.csv --mode append").exits(0);
    assert_eq!([sandbox.read("out/a.csv"), sandbox.read("out/a_part001.csv")], ["mine", SALES]);
    sandbox.bulk("copy sales.csv out/a.csv --mode replace").exits(0);
    assert_eq!(sandbox.read("out/a.csv"), SALES);
    sandbox.bulk("copy 'out/*' out/a.csv --mode replace").exits(78).says("that are read");
    sandbox.bulk("copy sales.csv b.csv --report sales.csv").exits(78).says("the same file");
}

#[test]
fn many_files_go_into_one_and_with_a_diff_each_loads_once() {
    let sandbox = Sandbox::default();
    let copy = "copy 'in/*.csv' out/all.csv -c diff.yml --mode append";
    sandbox.write("in/1.csv", "id,name\n1,a\n");
    sandbox.write("in/2.csv", "name,id\nb,2\n");
    sandbox.bulk(copy).exits(0);
    sandbox.bulk(copy).exits(0);
    sandbox.write("in/3.csv", "id,name\n3,c\n");
    sandbox.bulk(copy).exits(0);
    assert_eq!(sandbox.names("out"), ["all.csv", "all_part001.csv"]);
    assert_eq!(sandbox.read("out/all.csv"), "id,name\n1,a\n2,b\n");
    assert_eq!(sandbox.read("out/all_part001.csv"), "id,name\n3,c\n");
    sandbox.bulk("copy 'in/*.tsv' none.csv").exits(78).says("the source matches no file");
}

#[test]
fn standard_input_is_guessed_and_read_whole_in_any_format() {
    let sandbox = sales();
    for script in [
        "cat sales.csv | bulk copy - - --to jsonl",
        "bulk copy - - --from csv --to jsonl < sales.csv",
        "gzip -c sales.csv | bulk copy - - --to jsonl",
        "bulk copy sales.csv - --to tsv.zst | bulk copy - - --from tsv.zst --to jsonl",
    ] {
        assert_eq!(sandbox.shell(script).exits(0).stdout, SALES_JSON, "{script}");
    }
    let script = "bulk copy sales.csv - --to parquet --strings | bulk copy - -";
    assert_eq!(sandbox.shell(script).exits(0).stdout, SALES);
    sandbox.shell("printf '' | bulk copy - a.csv").exits(65).says("empty");
}

#[test]
fn each_page_of_a_url_is_fetched_once_whether_it_is_sampled_or_not() {
    let web = Web::start(|asked| {
        let page: String =
            asked.line.split("page=").skip(1).flat_map(|it| it.split(' ').next()).collect();
        Answer::new(200, format!("id\n{page}\n"))
    });
    let pager = "--set 'in.pager={from_param: page, start: 1, pages: 20}'";
    let outcome = Sandbox::default().bulk(&format!("copy {}/rows - {pager}", web.url)).exits(0);
    let ids: String = (1..=20).map(|id| format!("{id}\n")).collect();
    assert_eq!((outcome.stdout, web.asked().len()), (format!("id\n{ids}"), 20));
}

#[test]
fn a_column_that_reads_in_two_ways_stays_text_until_it_is_given_a_type() {
    let sandbox = Sandbox::default();
    sandbox.write("a.csv", "id,day\n1,01/02/2024\n");
    let outcome = sandbox.bulk("copy a.csv -").exits(0).says("--column");
    assert_eq!(outcome.stdout, "id,day\n1,01/02/2024\n");
    let outcome = sandbox.bulk(r#"copy a.csv - --column 'day={type: date, format: "%d/%m/%Y"}'"#);
    assert_eq!(outcome.exits(0).never_says("WARN").stdout, "id,day\n1,2024-02-01\n");
    sandbox.bulk("copy a.csv - --column dya=date").exits(78).says("did you mean `day`");
}

#[test]
fn flags_that_the_places_have_no_use_for_are_refused() {
    let sandbox = sales();
    for (arguments, mistake) in [
        ("sales.csv a.csv --table t", "remove --table"),
        ("sales.csv a.csv --mode merge", "needs a database as the target"),
        ("sales.csv a.db --key id", "--key needs --mode merge"),
        ("sales.csv a.db --query 'select 1'", "needs a database as the source"),
        ("sales.csv a.db --incremental id -c diff.yml", "-c alone"),
        ("'*.csv' a.db", "name the table"),
        ("a.db a.csv", "say what to read"),
        ("a.db a.csv --table t --incremental id", "needs -c"),
        ("a.db a.csv --table '*'", "{table}"),
    ] {
        sandbox.bulk(&format!("copy {arguments}")).exits(2).says(mistake);
    }
    let unknown = sandbox.bulk("copy sales.csv oracle://app:s3cret@127.0.0.1/shop");
    unknown.exits(78).says("postgresql claims postgresql://").never_says("s3cret");
    assert_eq!(sandbox.names(""), ["sales.csv"]);
}

#[test]
fn a_file_keeps_its_empty_records_and_the_spaces_of_its_texts() {
    let sandbox = Sandbox::default();
    for (text, flags) in [
        ("name\nann\n\"\"\nbob\n", ""),
        ("id,name\n1, a \n2,b \n3, \n4,c\n5,d\n6,e\n", ""),
        ("id,code\n 1,x  \n2,y  \n", "--strings"),
    ] {
        sandbox.write("a.csv", text);
        assert_eq!(sandbox.bulk(&format!("copy a.csv - {flags}")).exits(0).stdout, text);
    }
    sandbox.write("a.csv", "id, n\n1, 2\n,\n3, 4\n");
    let outcome = sandbox.bulk("copy a.csv -").exits(0).says("padding").says("skip_blank_rows");
    assert_eq!(outcome.stdout, "id,n\n1,2\n3,4\n");
}
