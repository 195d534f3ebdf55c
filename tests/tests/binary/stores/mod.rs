//! The contract that every file store keeps. Another joins it by implementing [`Store`] in a module
//! here, which then calls [`contract!`] and, if the store has a server, [`network_contract!`].

pub(crate) mod buckets;
mod failures;
mod file;
mod kit;
mod reading;
mod sftp;
mod writing;

use std::{collections::BTreeMap, fmt, ops::Deref};

use bulk_tests::{Outcome, Sandbox};

/// An empty place in a store, which one test has to itself. Names are relative to it, as `in/a`.
trait Store: fmt::Debug {
    /// The options that reach it, as `type: sftp, host: ...`, with short waits between retries.
    /// They go through a `proxy` on that port of 127.0.0.1, if one is given.
    fn options(&self, proxy: Option<u16>) -> String;

    /// How `path_prefix` and `last_path` spell `name`.
    fn spelling(&self, name: &str) -> String;

    /// How `path` spells `name`, which may be a glob.
    fn url(&self, name: &str) -> String;

    /// Writes a file.
    fn put(&self, name: &str, bytes: &[u8]);

    /// Removes a file.
    fn remove(&self, name: &str);

    /// The files that a reader takes for finished, with their bytes.
    fn files(&self) -> BTreeMap<String, Vec<u8>>;

    /// Whatever else runs have left: staging folders, unfinished uploads.
    fn leftovers(&self) -> Vec<String>;

    /// Makes it empty again, of leftovers too.
    fn clear(&self);

    /// The port of its server on 127.0.0.1, if it has one.
    fn port(&self) -> Option<u16> {
        None
    }

    /// Whether a prefix also takes the files in folders below it.
    fn is_recursive(&self) -> bool {
        true
    }

    /// Whether a prefix takes files of no bytes.
    fn lists_empty_files(&self) -> bool {
        true
    }

    /// The name of the first output for the prefix `r`, by default, and the `file_ext` for it.
    fn first_name(&self) -> (&str, &str) {
        ("r000.00.csv", "csv")
    }
}

/// Makes a test of each listed function, for the [`Store`] that `$store` makes.
macro_rules! for_store {
    ($store:expr, $($module:ident: [$($test:ident),+ $(,)?]),+ $(,)?) => {
        $($(
            #[test]
            fn $test() {
                $crate::stores::$module::$test(&$crate::stores::Site::new(&$store));
            }
        )+)+
    };
}

/// The part of the contract in which no run is killed.
macro_rules! unbroken_contract {
    ($store:expr) => {
        $crate::stores::for_store!(
            $store,
            kit: [it_keeps_the_contract_of_a_file_input, it_keeps_the_contract_of_a_file_output],
            reading: [
                a_prefix_selects_files_in_byte_order,
                a_pattern_and_a_limit_narrow_the_listing,
                a_path_is_exact_or_a_glob,
                small_files_share_a_task_and_all_load,
                a_long_listing_is_whole,
                odd_names_are_read_and_remembered,
                empty_files_have_no_rows,
                the_cursor_loads_each_file_once,
                a_last_path_whose_file_is_gone_still_holds,
                a_changed_file_stops_the_job,
                young_files_wait,
                guess_and_preview_read_it,
            ],
            writing: [
                check_says_what_a_run_would_do_and_does_none_of_it,
                each_task_has_a_numbered_file,
                odd_names_are_written,
                a_path_takes_all_rows_in_one_file,
                names_that_collide_are_refused,
                an_earlier_runs_surplus_is_removed,
                an_incremental_run_overwrites_nothing_unasked,
                an_appending_run_never_reads_its_own_output,
                a_failed_run_leaves_nothing,
                tasks_that_workers_run_twice_leave_one_file_each_or_nothing,
                a_resumed_run_keeps_its_finished_tasks,
                large_files_go_there_and_back,
            ],
        );
    };
}

/// The tests that every store passes.
macro_rules! contract {
    ($store:expr) => {
        $crate::stores::unbroken_contract!($store);
        $crate::stores::for_store!(
            $store,
            failures: [a_killed_run_loads_each_row_once, cleanup_undoes_or_completes_a_killed_run],
        );
    };
}

/// The tests that every store with a server passes too.
macro_rules! network_contract {
    ($store:expr) => {
        $crate::stores::for_store!(
            $store,
            failures: [
                a_read_survives_a_cut_at_any_request,
                a_write_survives_a_lost_reply_to_any_request,
                a_write_survives_a_kill_at_any_request,
                an_unreachable_server_is_a_temporary_error,
            ],
        );
    };
}

use {contract, for_store, network_contract, unbroken_contract};

const PARSER: &str = "{type: csv, columns: [{name: id, type: long}]}";
const FORMATTER: &str = "{type: csv, newline: LF, header_line: false}";

/// A store, and a sandbox to run jobs on it in. Rows are one number each.
struct Site<'a> {
    store: &'a dyn Store,
    sandbox: Sandbox,
}

impl<'a> Site<'a> {
    fn new(store: &'a dyn Store) -> Self {
        Self { store, sandbox: Sandbox::default() }
    }

    /// Puts files in the store, each with the row given.
    fn put(&self, files: &[(&str, u64)]) {
        files.iter().for_each(|(name, id)| self.store.put(name, format!("{id}\n").as_bytes()));
    }

    fn prefix(&self, prefix: &str) -> String {
        format!("path_prefix: '{}'", self.store.spelling(prefix))
    }

    fn path(&self, path: &str) -> String {
        format!("path: '{}'", self.store.url(path))
    }

    /// The options that name outputs `{prefix}0.csv`, `{prefix}1.csv` and so on.
    fn numbered(&self, prefix: &str) -> String {
        format!("{}, sequence_format: '%d', file_ext: .csv", self.prefix(prefix))
    }

    /// An `in` or an `out` for the store, with these `options`.
    fn section(&self, options: &str) -> String {
        format!("{{{}, {options}}}", self.store.options(None))
    }

    fn job(&self, input: &str, output: &str) {
        self.write("job.yml", format!("in: {input}\nout: {output}\nexec: {{retry_wait: 1ms}}\n"));
    }

    /// Runs a job that prints what these `options` read from the store.
    fn load(&self, options: &str, flags: &str) -> Outcome {
        self.job(&self.section(&format!("{options}, parser: {PARSER}")), "{type: stdout}");
        self.bulk(&format!("run job.yml {flags}"))
    }

    /// The rows that [`load`](Self::load) prints, with spaces between.
    #[track_caller]
    fn rows(&self, options: &str, flags: &str) -> String {
        self.load(options, flags).exits(0).stdout.lines().collect::<Vec<_>>().join(" ")
    }

    /// Runs a job that writes to the store from local files, which now have these `texts`.
    fn save(&self, texts: &[&str], options: &str, flags: &str) -> Outcome {
        let _ = std::fs::remove_dir_all(self.sandbox.path("in"));
        for text in texts {
            let first = text.lines().next().unwrap_or_default();
            self.write(&format!("in/{first}.csv"), text);
        }
        self.save_again(options, flags)
    }

    /// Runs such a job on the local files as they are.
    fn save_again(&self, options: &str, flags: &str) -> Outcome {
        let input = format!("{{type: file, path_prefix: in/, parser: {PARSER}}}");
        self.job(&input, &self.section(&format!("{options}, formatter: {FORMATTER}")));
        self.bulk(&format!("run job.yml {flags}"))
    }

    /// Asserts that the store has these files, with these rows, and nothing else.
    #[track_caller]
    fn holds(&self, expected: &[(&str, &str)]) {
        let files = self.store.files().into_iter();
        let files: Vec<_> =
            files.map(|(name, it)| (name, String::from_utf8(it).unwrap())).collect();
        let files: Vec<_> = files.iter().map(|(name, text)| (&**name, &**text)).collect();
        assert_eq!(files, expected);
        assert_eq!(self.store.leftovers(), [""; 0]);
    }
}

impl Deref for Site<'_> {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

/// Names that a URL, a shell or a listing could mangle, in byte order.
const ODD_NAMES: [&str; 7] = ["100%", "a b", "a#b", "a%20b", "a&b=c", "a+b", "売上 2024年"];
