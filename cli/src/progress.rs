//! How far a run has got: a bar on a terminal, and a log line now and then elsewhere.

use std::{
    fs,
    io::{self, IsTerminal},
    os::unix::fs::FileTypeExt,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use bulk_core::{Progress, Report, Rows, Status, TableReport};
use indicatif::{
    DecimalBytes, HumanCount, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle,
};

use crate::log::Log;

/// The time between two drawings of the bar. A run that is shorter shows none.
const FRAME: Duration = Duration::from_millis(200);
/// The time between two log lines.
const INTERVAL: Duration = Duration::from_secs(10);

const WITH_TOTAL: &str = "{percent:>3}% {wide_bar} {decimal_bytes:>9}  {msg}  {decimal_bytes_per_sec:>11}  {eta:>3} left";
const WITHOUT_TOTAL: &str = "{spinner} {decimal_bytes}  {msg}  {decimal_bytes_per_sec}  {elapsed}";

/// Shows `progress` for as long as `run` takes.
pub fn show<T>(progress: &Progress, log: &Log, run: impl FnOnce() -> T) -> T {
    let (bar, start) = (log.bar(), Instant::now());
    let period = if bar.is_some() { FRAME } else { INTERVAL };
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        let display = move || {
            while ended.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                match &bar {
                    // The rows would mix with the bar.
                    Some(bar) if progress.is_direct() && stdout_may_show() => {
                        bar.finish_and_clear()
                    }
                    Some(bar) => draw(bar, progress),
                    None => log_progress(progress, start.elapsed()),
                }
            }
            bar.inspect(ProgressBar::finish_and_clear);
        };
        // The run matters more than its display, so it goes on if there is no thread to spare.
        let _ = thread::Builder::new().spawn_scoped(scope, display);
        run()
    })
}

/// Whether standard output may reach the terminal, straight or through a pager.
fn stdout_may_show() -> bool {
    io::stdout().is_terminal()
        || fs::metadata("/dev/stdout").is_ok_and(|it| it.file_type().is_fifo())
}

fn draw(bar: &ProgressBar, progress: &Progress) {
    let total = progress.total_bytes();
    if let Ok(style) = ProgressStyle::with_template(total.map_or(WITHOUT_TOTAL, |_| WITH_TOTAL)) {
        bar.set_style(style);
    }
    bar.set_length(total.unwrap_or(u64::MAX));
    bar.set_position(progress.bytes());
    if bar.is_hidden() {
        bar.set_draw_target(ProgressDrawTarget::stderr());
    }
    bar.set_message(if progress.is_committing() {
        "committing".into()
    } else {
        rows(progress.rows())
    });
}

fn log_progress(progress: &Progress, elapsed: Duration) {
    let (count, bytes, total_bytes) = (progress.rows(), progress.bytes(), progress.total_bytes());
    tracing::info!(
        rows = count,
        bytes,
        total_bytes,
        "{}",
        so_far(count, bytes, total_bytes, elapsed)
    );
}

fn so_far(count: u64, bytes: u64, total: Option<u64>, elapsed: Duration) -> String {
    let rate = DecimalBytes((bytes as f64 / elapsed.as_secs_f64()) as u64);
    let read = format!("Read {}, {} at {rate}/s", rows(count), DecimalBytes(bytes));
    match total.filter(|total| (1..=*total).contains(&bytes)) {
        Some(total) => {
            let done = bytes as f64 / total as f64;
            let left = Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - done) / done);
            let left = HumanDuration(left.unwrap_or_default());
            format!("{read}: {}%, about {left} left", (done * 100.0).floor())
        }
        None => read,
    }
}

/// Logs the last line of a run that has committed.
pub fn log_summary(report: &Report) {
    let Report { rows: counts, bytes, seconds, .. } = report;
    let others = match report.tables.len() {
        0 => others(counts),
        1 => format!(" in 1 table{}", others(counts)),
        tables => format!(" in {} tables{}", HumanCount(tables as u64), others(counts)),
    };
    tracing::info!(
        rows = counts.loaded,
        filtered = counts.filtered,
        rejected = counts.rejected,
        bytes_read = bytes.read,
        bytes_written = bytes.written,
        seconds,
        "Committed {}{others}: read {} and wrote {} in {seconds:.2} s",
        rows(counts.loaded),
        DecimalBytes(bytes.read),
        DecimalBytes(bytes.written),
    );
}

/// Logs a line for each table of a job that has many, and then the errors of those that failed.
pub fn log_tables(report: &Report) {
    let (committed, failed): (Vec<_>, Vec<_>) =
        report.tables.iter().partition(|table| table.report.error.is_none());
    for TableReport { table, not_copied, by_earlier_run, report } in committed {
        let when = if *by_earlier_run { ", committed by an earlier run" } else { "" };
        let left = if not_copied.is_empty() { "" } else { "; not copied: " };
        let Rows { loaded, rejected, .. } = report.rows;
        let counts = format!("{}{}{when}", rows(loaded), others(&report.rows));
        tracing::info!(
            table,
            rows = loaded,
            rejected,
            "{table}: {counts}{left}{}",
            not_copied.join(", ")
        );
    }
    for TableReport { table, report, .. } in failed {
        match &report.error {
            Some(error) if report.status == Status::Failed => {
                let stage = error.stage().map(|stage| format!("stage {stage}: "));
                tracing::error!(table, "{table}: {}{error}", stage.unwrap_or_default());
            }
            _ => tracing::info!(table, "{table}: stopped"),
        }
    }
}

/// What became of the rows that were not loaded.
fn others(counts: &Rows) -> String {
    [(counts.filtered, "filtered"), (counts.rejected, "rejected")]
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, fate)| format!(", {} {fate}", HumanCount(*count)))
        .collect()
}

fn rows(count: u64) -> String {
    format!("{} row{}", HumanCount(count), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_progress_line_has_the_time_left_only_when_it_can_be_known() {
        let line = |bytes, total| so_far(1200, bytes, total, Duration::from_secs(10));
        assert_eq!(
            line(25_000_000, Some(100_000_000)),
            "Read 1,200 rows, 25.00 MB at 2.50 MB/s: 25%, about 30 seconds left"
        );
        assert_eq!(line(25_000_000, None), "Read 1,200 rows, 25.00 MB at 2.50 MB/s");
        assert_eq!(line(0, Some(100)), "Read 1,200 rows, 0 B at 0 B/s");
    }

    #[test]
    fn both_templates_are_valid() {
        assert!(ProgressStyle::with_template(WITH_TOTAL).is_ok());
        assert!(ProgressStyle::with_template(WITHOUT_TOTAL).is_ok());
    }
}
