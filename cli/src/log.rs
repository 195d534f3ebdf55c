//! The log: short lines for a terminal, dated lines for a file or a pipe, or JSON.
//!
//! A log that cannot be written never stops a job.

use std::{
    fmt,
    fs::File,
    io::{self, IsTerminal, Write},
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use bulk_core::{Error, Result, config::printable};
use clap::{Args, ValueEnum};
use indicatif::ProgressBar;
use serde_json::{Map, Value, json};
use tracing::{Event, Level, Subscriber, field::Field, level_filters::LevelFilter};
use tracing_subscriber::{Layer, layer, prelude::*};

use crate::arguments::{Assignment, COMMON};

#[derive(Args)]
#[command(next_help_heading = COMMON)]
pub struct LogOptions {
    /// How much to log [default: info]
    #[arg(short, long, global = true, value_name = "LEVEL", ignore_case = true)]
    log_level: Option<Verbosity>,
    /// Append the log to a file instead of standard error
    #[arg(long, global = true, value_name = "FILE")]
    log_path: Option<PathBuf>,
    /// The form of each log line
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text")]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Verbosity {
    #[value(alias = "fatal")]
    Error,
    Warn,
    Info,
    Debug,
    Trace,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl LogOptions {
    /// Takes what the flags leave out from `-X log_level` and `-X log_path`.
    pub fn complete(&mut self, properties: &[Assignment]) -> Result<(), &'static str> {
        let property = |key| properties.iter().rfind(|it| it.key == key).map(|it| &it.value);
        let level = property("log_level").map(|name| Verbosity::from_str(name, true)).transpose();
        let level = level.or(Err("'-X log_level' takes error, warn, info, debug or trace"))?;
        self.log_level = self.log_level.or(level);
        self.log_path = self.log_path.take().or(property("log_path").map(PathBuf::from));
        Ok(())
    }

    fn level(&self) -> Level {
        match self.log_level.unwrap_or(Verbosity::Info) {
            Verbosity::Error => Level::ERROR,
            Verbosity::Warn => Level::WARN,
            Verbosity::Info => Level::INFO,
            Verbosity::Debug => Level::DEBUG,
            Verbosity::Trace => Level::TRACE,
        }
    }
}

/// Where the events of `tracing` go. Clones share it.
#[derive(Clone)]
pub struct Log {
    format: Format,
    terminal: bool,
    file: Arc<OnceLock<File>>,
    /// Shares standard error with the log, and steps aside for each line.
    bar: ProgressBar,
}

impl Log {
    /// Starts logging to standard error.
    pub fn start(options: &LogOptions) -> Self {
        let log = Self {
            format: options.log_format,
            terminal: io::stderr().is_terminal(),
            file: Arc::default(),
            bar: ProgressBar::hidden(),
        };
        let level = LevelFilter::from_level(options.level());
        let subscriber = tracing_subscriber::registry().with(level).with(log.clone());
        // A custom binary may have set a subscriber of its own.
        let _ = tracing::subscriber::set_global_default(subscriber);
        log
    }

    /// Moves the log to the file that `--log-path` names, if any.
    pub fn redirect(&self, options: &LogOptions) -> Result<()> {
        if let Some(path) = options.log_path.as_ref().filter(|path| path.as_os_str() != "-") {
            let unwritable = |why| Error::io(format_args!("cannot write {}", path.display()), why);
            let file = File::options().append(true).create(true).open(path).map_err(unwritable)?;
            self.file.get_or_init(|| file);
        }
        Ok(())
    }

    /// The progress bar, still hidden, if a person is there to see it.
    pub fn bar(&self) -> Option<ProgressBar> {
        let wanted = self.format == Format::Text && tracing::enabled!(Level::INFO);
        (self.terminal && wanted).then(|| self.bar.clone())
    }

    /// Logs the error that ended the command.
    pub fn failure(&self, error: &Error) {
        let message = match error.stage() {
            Some(stage) => format!("stage {stage}: {error}"),
            None => error.to_string(),
        };
        let fields = [("kind", json!(error.kind())), ("stage", json!(error.stage()))];
        let fields = fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        self.write(&Entry { level: Level::ERROR, message, fields });
    }

    /// Errors reach standard error even when the log is a file.
    fn write(&self, entry: &Entry) {
        let line = |terminal| match self.format {
            Format::Json => entry.json(),
            Format::Text if terminal => entry.short(),
            Format::Text => entry.dated(),
        };
        if let Some(mut file) = self.file.get() {
            let _ = file.write_all(line(false).as_bytes());
        }
        if self.file.get().is_none() || entry.level == Level::ERROR {
            let line = line(self.terminal);
            let _ = self.bar.suspend(|| io::stderr().write_all(line.as_bytes()));
        }
    }
}

impl<S: Subscriber> Layer<S> for Log {
    fn on_event(&self, event: &Event<'_>, _: layer::Context<'_, S>) {
        let level = *event.metadata().level();
        let mut entry = Entry { level, message: String::new(), fields: Map::new() };
        event.record(&mut entry);
        self.write(&entry);
    }
}

/// One event. Its message is complete by itself, so only JSON has the other fields.
struct Entry {
    level: Level,
    message: String,
    fields: Map<String, Value>,
}

impl Entry {
    fn short(&self) -> String {
        let label = match self.level {
            Level::ERROR => "error: ",
            Level::WARN => "warning: ",
            _ => "",
        };
        format!("{label}{}\n", self.text())
    }

    fn dated(&self) -> String {
        let now = jiff::Timestamp::now().strftime("%F %T%.3f +0000");
        format!("{now} [{}] {}\n", self.level, self.text())
    }

    fn json(&self) -> String {
        let mut object = json!({
            "time": format!("{:.3}", jiff::Timestamp::now()),
            "level": self.level.as_str().to_lowercase(),
            "message": self.lines().join("\n"),
        });
        for (name, value) in &self.fields {
            object[name] = value.clone();
        }
        format!("{object}\n")
    }

    /// Later lines are indented, so that none can pass for an entry of its own.
    fn text(&self) -> String {
        self.lines().join("\n  ")
    }

    fn lines(&self) -> Vec<String> {
        self.message.trim_end_matches('\n').split('\n').map(printable).collect()
    }
}

impl tracing::field::Visit for Entry {
    fn record_u64(&mut self, field: &Field, value: u64) {
        self.fields.insert(field.name().into(), value.into());
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.fields.insert(field.name().into(), value.into());
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.record_debug(field, &format_args!("{value}"));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        let text = format!("{value:?}");
        match field.name() {
            "message" => self.message = text,
            name => drop(self.fields.insert(name.into(), printable(&text).into())),
        }
    }
}
