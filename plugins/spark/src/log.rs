//! What `spark-submit` prints: all of it for the debug log, and some for a person.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, PipeWriter},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use bulk_core::lock;

use crate::channel::PULSE;

/// How many lines an error quotes.
const LAST_LINES: usize = 8;

/// How long the last lines may take to arrive. A process that Spark has left can hold the pipe open.
const LAST_WORDS: Duration = Duration::from_secs(2);

pub(crate) struct Log {
    lines: Arc<Lines>,
    reader: JoinHandle<()>,
}

#[derive(Default)]
struct Lines {
    last: Mutex<VecDeque<String>>,
    is_muted: AtomicBool,
}

impl Log {
    /// A log, and the pipe that leads to it.
    pub fn start() -> io::Result<(Self, PipeWriter)> {
        let ((pipe, writer), lines) = (io::pipe()?, Arc::<Lines>::default());
        let shared = lines.clone();
        let reader = thread::Builder::new().spawn(move || {
            for line in BufReader::new(pipe).split(b'\n').map_while(Result::ok) {
                shared.add(String::from_utf8_lossy(&line).trim_end());
            }
        })?;
        Ok((Self { lines, reader }, writer))
    }

    /// Shows no more warnings, since Spark takes its own stopping for trouble.
    pub fn mute(&self) {
        self.lines.is_muted.store(true, Relaxed);
    }

    /// The last lines that may say why Spark has ended.
    pub fn end(&self) -> String {
        let start = Instant::now();
        while !self.reader.is_finished() && start.elapsed() < LAST_WORDS {
            thread::sleep(PULSE);
        }
        lock(&self.lines.last).make_contiguous().join("\n")
    }
}

impl Lines {
    fn add(&self, line: &str) {
        match scheduler_warning(line).filter(|_| !self.is_muted.load(Relaxed)) {
            Some(warning) => tracing::warn!("Spark: {warning}"),
            None => tracing::debug!("Spark: {line}"),
        }
        let is_stack_frame = line.starts_with(char::is_whitespace);
        if !(line.is_empty() || is_stack_frame || line.contains(" INFO ")) {
            let mut last = lock(&self.last);
            if last.len() == LAST_LINES {
                last.pop_front();
            }
            last.push_back(line.into());
        }
    }
}

/// The message of a line that tells of a lost task or executor, or of waiting for resources.
fn scheduler_warning(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once(" WARN ").or_else(|| line.split_once(" ERROR "))?;
    let (logger, message) = rest.split_once(": ")?;
    ["TaskSchedulerImpl", "YarnScheduler", "TaskSetManager"].contains(&logger).then_some(message)
}
