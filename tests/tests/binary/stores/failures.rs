//! A run is killed or cut off, and every row still arrives once.

use bulk_tests::{Destination, Files, Held, Outcome, Process, Proxy, Sandbox, Scenario, crash};
use libc::SIGKILL;

use super::{PARSER, Site, Store};

/// CSV files in a store, as a destination for the crash suites.
#[derive(Debug)]
struct Stored<'a> {
    store: &'a dyn Store,
    if_exists: &'static str,
    proxy: Option<u16>,
}

impl Destination for Stored<'_> {
    fn section(&self) -> String {
        let (options, prefix) = (self.store.options(self.proxy), self.store.spelling("out/r_"));
        format!(
            "{{{options}, path_prefix: '{prefix}', file_ext: csv, if_exists: {}, \
             formatter: {{type: csv, newline: LF}}}}",
            self.if_exists
        )
    }

    fn appends(&self) -> bool {
        self.if_exists == "append"
    }

    fn publishes_at_once(&self) -> bool {
        false
    }

    fn reset(&self) {
        self.store.clear();
    }

    fn ids(&self, _: &Sandbox) -> Vec<u64> {
        Files::ids_in(self.store.files())
    }

    fn leftovers(&self, _: &Sandbox) -> Vec<String> {
        self.store.leftovers()
    }
}

impl<'a> Stored<'a> {
    fn new(site: &Site<'a>, if_exists: &'static str, proxy: Option<&Proxy>) -> Self {
        Self { store: site.store, if_exists, proxy: proxy.map(|proxy| proxy.port) }
    }

    /// A run with `-c`. One that replaces has the more numerous files of the night before to lose.
    fn scenario(&self) -> Scenario<'_> {
        Scenario { diff: true, second_night: !self.appends(), ..Scenario::new(self) }
    }
}

pub(super) fn a_killed_run_loads_each_row_once(site: &Site<'_>) {
    let stored = Stored::new(site, "append", None);
    crash::kill_at_every_call(Scenario { state: true, ..stored.scenario() });
}

pub(super) fn cleanup_undoes_or_completes_a_killed_run(site: &Site<'_>) {
    crash::clean_up_after_every_kill(Stored::new(site, "append", None).scenario());
}

fn proxy(site: &Site<'_>) -> Proxy {
    Proxy::to(site.store.port().expect("a store with a server"))
}

/// Writes the job that prints the store's `in/`, through `proxy`.
fn print_through(site: &Site<'_>, proxy: &Proxy) {
    let options = site.store.options(Some(proxy.port));
    let input = format!("{{{options}, {}, parser: {PARSER}}}", site.prefix("in/"));
    site.job(&input, "{type: stdout}");
}

/// Standard output cannot take rows back, so no task is run again: the reads themselves go on.
pub(super) fn a_read_survives_a_cut_at_any_request(site: &Site<'_>) {
    let text: String = (0..40_000_u64).map(|id| format!("{}\n", (1 << 60) + id)).collect();
    site.store.put("in/a", text.as_bytes());
    site.put(&[("in/b", 1)]);
    let proxy = proxy(site);
    print_through(site, &proxy);
    for nth in 0.. {
        let (process, held) = proxy.hold("", nth, || site.start("run job.yml"));
        let was_cut = held.map(drop).is_some();
        let outcome = process.finish().exits(0);
        assert!(outcome.stdout == text.clone() + "1\n", "cut at {nth}:\n{}", outcome.stderr);
        if !was_cut {
            return assert!(nth > 0, "no request was made");
        }
    }
}

/// Runs a job that writes once for each of its requests, and lets `strike` end that run.
fn at_every_request(
    site: &Site<'_>,
    if_exists: &'static str,
    strike: impl Fn(Process, Held) -> Outcome,
) {
    let proxy = proxy(site);
    let stored = Stored::new(site, if_exists, Some(&proxy));
    for nth in 0.. {
        let night = stored.scenario().begin();
        let arguments = night.arguments("run --set exec.retry_limit=2 --set exec.retry_wait=1ms");
        let (process, held) = proxy.hold("", nth, || night.start(&arguments));
        let Some(held) = held else {
            process.finish().exits(0);
            return assert!(nth > 0, "no request was made");
        };
        let outcome = strike(process, held);
        night.note(format!("struck at {nth}: exit {}\n{}", outcome.status, outcome.stderr));
        if outcome.status != 0 || outcome.stderr.contains("the rows are committed, but") {
            night.recover();
        }
        night.check_loaded();
        night.check_tidy();
    }
}

pub(super) fn a_write_survives_a_lost_reply_to_any_request(site: &Site<'_>) {
    at_every_request(site, "replace", |process, held| {
        held.lose_reply();
        process.finish().exits(0)
    });
}

pub(super) fn a_write_survives_a_kill_at_any_request(site: &Site<'_>) {
    at_every_request(site, "append", |mut process, held| {
        // Its last request may be a farewell, for which it does not wait.
        if !process.has_ended() {
            process.signal(SIGKILL);
        }
        let outcome = process.finish();
        drop(held);
        outcome
    });
}

pub(super) fn an_unreachable_server_is_a_temporary_error(site: &Site<'_>) {
    site.put(&[("in/a", 1)]);
    let proxy = proxy(site);
    proxy.set_down(true);
    print_through(site, &proxy);
    assert_eq!(site.bulk("run job.yml").exits(75).stdout, "");
}
