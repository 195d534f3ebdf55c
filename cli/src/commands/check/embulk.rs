//! Where a job may behave otherwise than it did in Embulk, as far as its options show.

use bulk_core::config::Node;

/// A part of a job that names a plugin.
#[derive(Clone, Copy)]
struct Section<'a>(Option<&'a Node>);

impl<'a> Section<'a> {
    fn part(self, key: &str) -> Self {
        Self(self.0.and_then(|node| node.get(key)))
    }

    fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.0.and_then(Node::items).unwrap_or_default().iter().map(|item| Self(Some(item)))
    }

    fn has(self, key: &str) -> bool {
        self.part(key).0.is_some()
    }

    fn text(self, key: &str) -> &'a str {
        let node = self.part(key).0.map(|node| node.get("name").unwrap_or(node));
        node.and_then(Node::text).unwrap_or_default()
    }

    fn is(self, types: &[&str]) -> bool {
        types.contains(&self.text("type"))
    }

    fn says(self, key: &str, value: bool) -> bool {
        let words = if value { ["true", "yes", "on"] } else { ["false", "no", "off"] };
        words.iter().any(|word| self.text(key).eq_ignore_ascii_case(word))
    }

    fn has_column(self, ty: &str) -> bool {
        self.part("columns").items().chain(self.part("schema").items()).any(|it| it.is(&[ty]))
    }

    fn is_database(self) -> bool {
        self.is(&["postgresql", "mysql", "mariadb", "sqlite", "jdbc"])
    }
}

/// Whether a difference bears on the job, the option that it is about, and what it is.
type Rule = (bool, &'static str, &'static str);

/// The differences that bear on `job`, each with the option that it is about.
pub fn differences(job: &Node) -> Vec<(&'static str, &'static str)> {
    let job = Section(Some(job));
    let rules = [reading_files(job), reading_tables(job), filtering(job), writing(job)].concat();
    rules.into_iter().filter_map(|(holds, option, text)| holds.then_some((option, text))).collect()
}

#[rustfmt::skip]
fn reading_files(job: Section<'_>) -> Vec<Rule> {
    let input = job.part("in");
    let parser = input.part("parser");
    let (has_files, is_csv) = (input.has("parser"), parser.is(&["csv"]));
    let may_skip = job.part("exec").has("max_rejects") || parser.has("stop_on_invalid_record");
    let has_header = parser.has("skip_header_lines") || parser.says("header_line", true);
    let lists = has_files && input.has("path_prefix") && !input.says("incremental", false);
    vec![
        (has_files && !may_skip, "in.parser.stop_on_invalid_record",
            "A bad row stops the job, where Embulk skipped it. To skip it, set this to false or use --max-rejects."),
        (parser.says("stop_on_invalid_record", false) && !job.part("out").has("allow_empty"), "out.allow_empty",
            "A run that skips every row fails, unless this is true."),
        (is_csv && !parser.has("escape"), "in.parser.escape",
            "A backslash inside quotes is data. If the files escape quotes with it, set this to \\."),
        (is_csv && parser.text("null_string") == "NULL", "in.parser.null_string",
            "NULL is the text that means null, where Embulk read it, unquoted, as no setting."),
        (is_csv && has_header && !parser.has("match_by"), "in.parser.match_by",
            "If a header has the columns in another order, they are matched by name or the job stops."),
        (is_csv && parser.has("newline"), "in.parser.newline",
            "Line breaks inside values are kept as they are."),
        (parser.has_column("boolean"), "in.parser.columns",
            "A boolean that is no known word is a bad value, not false. `true_values` and `false_values` add words."),
        (parser.has_column("timestamp"), "in.parser.columns",
            "A timestamp with text after its format, or on a day that does not exist, is a bad value. PDT, EDT, CDT and MDT have their daylight offsets."),
        (parser.has("charset") && !parser.text("charset").eq_ignore_ascii_case("UTF-8"), "in.parser.charset",
            "Bytes that do not decode are bad values, not U+FFFD."),
        (parser.is(&["json"]) && !parser.has("flatten_json_array"), "in.parser",
            "A file that is one array loads as its elements, and text after a value is bad."),
        (lists, "in.last_path",
            "With -c, a late file that sorts earlier loads once, and a loaded file that changes stops the job. See `on_late_file` and `on_changed_file`."),
        (input.is(&["sftp"]) && !input.has("host_key"), "in.host_key",
            "The server's key is checked against this or `known_hosts`."),
        (input.is(&["http"]) && input.text("method").eq_ignore_ascii_case("post"), "in.method",
            "A POST is sent in UTF-8, and is repeated only if the server did nothing with it."),
        (input.is(&["command"]) && input.text("command").contains('|'), "in.command",
            "A failure of any command in a pipeline fails the job."),
    ]
}

#[rustfmt::skip]
fn reading_tables(job: Section<'_>) -> Vec<Rule> {
    let input = job.part("in");
    let is_database = input.is_database();
    let follows = is_database && input.says("incremental", true);
    vec![
        (is_database, "in.column_options",
            "DECIMAL and DATE columns arrive as decimal and date. `type: double` or `type: timestamp` brings back Embulk's reading."),
        (is_database && !input.has("source_timezone"), "in.source_timezone",
            "Timestamps with no zone are not read in the machine's zone. Set this to the zone that they are in."),
        (follows && !input.has("lookback"), "in.lookback",
            "A run waits for open writers, and loads rows that tie with the cursor once. On a replica, or MySQL without PROCESS, it stops until this is set."),
        (input.has("after_select"), "in.after_select",
            "Its transaction commits only after the output has."),
        (is_database && input.says("ssl", true), "in.ssl",
            "The server's certificate is verified. `require` encrypts without checking."),
    ]
}

#[rustfmt::skip]
fn filtering(job: Section<'_>) -> Vec<Rule> {
    let filters = job.part("filters").items();
    let any = |types: &[&str], lacking: &str| filters.clone().any(|it| it.is(types) && !it.has(lacking));
    vec![
        (any(&["column"], "accept_unmatched_columns"), "filters",
            "An unknown column is an error, unless the filter has `accept_unmatched_columns: true`."),
        (any(&["typecast", "expand_json", "timestamp_format"], "stop_on_invalid_record"), "filters",
            "A failed cast or expansion stops the job, unless the filter has `stop_on_invalid_record: false`."),
        (any(&["typecast"], "exact"), "filters",
            "`typecast` drops no fraction, unless it has `exact: false`."),
        (any(&["row"], ""), "filters",
            "In `row`, an unknown column is an error, only != and IS NULL are true of null, and longs compare as longs."),
    ]
}

#[rustfmt::skip]
fn writing(job: Section<'_>) -> Vec<Rule> {
    let (input, output) = (job.part("in"), job.part("out"));
    let (formatter, mode) = (output.part("formatter"), output.text("mode"));
    let (has_files, is_database) = (output.has("path_prefix"), output.is_database());
    let empties = is_database && matches!(mode, "replace" | "truncate_insert");
    let follows_rows = input.is_database() && input.says("incremental", true);
    let follows = follows_rows || input.has("path_prefix") && !input.says("incremental", false);
    vec![
        (has_files && !job.part("exec").has("min_output_tasks"), "exec.min_output_tasks",
            "Each input task gives one file, in order, not one for each core. Surplus files of an earlier run are removed."),
        (has_files && follows && !output.has("if_exists"), "out.if_exists",
            "With -c, a run that would overwrite an earlier one's files stops until this is `append` or `replace`."),
        (formatter.is(&["csv"]) && !formatter.has("newline_in_field"), "out.formatter.newline_in_field",
            "Line breaks inside values are kept, unless this is set."),
        (formatter.has("charset") && !formatter.text("charset").eq_ignore_ascii_case("UTF-8"), "out.formatter.charset",
            "A character that the charset lacks is a bad value, not `?`."),
        (output.is(&["sftp"]) && !output.has("host_key"), "out.host_key",
            "The server's key is checked against this or `known_hosts`."),
        (output.is(&["command"]) && !output.text("command").contains("INDEX"), "out.command",
            "It runs once, for all the rows, unless it mentions INDEX."),
        (is_database && !output.has("exact"), "out.exact",
            "A value that does not fit its column is a bad value, not NULL or rounded. False rounds and cuts."),
        (is_database && mode != "replace" && !output.has("unmatched_columns"), "out.unmatched_columns",
            "An input column that the table lacks is an error, unless this is `ignore` or `add`."),
        (empties && !output.has("allow_empty"), "out.allow_empty",
            "A run with no rows does not empty the table, unless this is true."),
        (empties && follows_rows && !output.has("if_exists"), "out.if_exists",
            "An incremental run does not delete the rows of earlier runs, unless this is `replace`."),
        (is_database && mode == "replace", "out.mode",
            "A table that has every input column keeps its keys, indexes and grants."),
        (is_database && mode.starts_with("merge"), "out.mode",
            "Of rows with one key the last wins, and a NULL key is a bad value."),
        (is_database && !mode.ends_with("_direct"), "out",
            "The user must be able to create and write the table `_bulk_commits`."),
        (is_database && output.says("ssl", true), "out.ssl",
            "The server's certificate is verified. `require` encrypts without checking."),
    ]
}
