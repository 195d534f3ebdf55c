//! The command line, and the options that every command takes.

use std::{
    env,
    ffi::{OsStr, OsString},
    io::{self, Write},
    process,
};

use bulk_core::config::{masked, printable};
use clap::{
    Arg, ArgAction, Args, CommandFactory, FromArgMatches, Parser,
    builder::{TypedValueParser, ValueParserFactory},
    error::ErrorKind,
};

use crate::{commands::Command, log::LogOptions};

/// The heading in the help of the options that may come before or after the command.
pub const COMMON: &str = "Common options";

/// The build script lists the features that are on.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "\nfeatures: ", env!("BULK_FEATURES"));

/// The id of `-X`.
const PROPERTIES: &str = "properties";

/// Loads files and tables in bulk, exactly once.
#[derive(Parser)]
#[command(name = "bulk", version = VERSION, args_override_self = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub log: LogOptions,
    #[arg(skip)]
    pub properties: Vec<Assignment>,
    #[command(flatten)]
    _jvm: JvmOptions,
}

impl Arguments {
    /// Parses the program's arguments. It exits after help, or after a mistake with status 2.
    pub fn read() -> Self {
        Self::try_read().unwrap_or_else(|error| {
            if !error.use_stderr() {
                error.exit();
            }
            // The message repeats the argument that is at fault.
            let urls = env::args_os().filter_map(|it| it.into_string().ok());
            let urls = urls.filter(|it| it.contains("://"));
            let message =
                urls.fold(error.to_string(), |text, url| text.replace(&url, &masked(&url)));
            let lines: Vec<_> = message.split('\n').map(printable).collect();
            let _ = io::stderr().write_all(lines.join("\n").as_bytes());
            process::exit(error.exit_code())
        })
    }

    /// Every command and flag.
    pub fn grammar() -> clap::Command {
        Self::command().arg(properties()).mut_subcommands(|it| it.arg(properties()))
    }

    fn try_read() -> Result<Self, clap::Error> {
        let mut command = Self::grammar();
        let matches = command.try_get_matches_from_mut(env::args_os())?;
        let mut arguments = Self::from_arg_matches(&matches)?;
        let levels = [Some(&matches), matches.subcommand().map(|(_, after)| after)];
        let given = levels.into_iter().flatten().filter_map(|level| level.get_many(PROPERTIES));
        arguments.properties = given.flatten().cloned().collect();
        let completed = arguments.log.complete(&arguments.properties);
        completed.map_err(|why| command.error(ErrorKind::InvalidValue, why))?;
        Ok(arguments)
    }
}

/// `-X`. As a global option, values after the command would discard those before it.
fn properties() -> Arg {
    Arg::new(PROPERTIES)
        .short('X')
        .value_name("KEY=VALUE")
        .value_parser(clap::value_parser!(Assignment))
        .action(ArgAction::Append)
        .help("Set an option of `exec` that the job leaves out")
        .help_heading(COMMON)
        .display_order(100)
}

// Embulk's options for Java and Ruby. They have no effect, but existing schedules pass them.
#[derive(Args)]
struct JvmOptions {
    #[arg(short = 'b', long = "bundle", global = true, hide = true)]
    _bundle: Option<OsString>,
    #[arg(short = 'L', long = "load", global = true, hide = true)]
    _load: Option<OsString>,
    #[arg(short = 'I', long = "load-path", global = true, hide = true)]
    _load_path: Option<OsString>,
    #[arg(short = 'C', long = "classpath", global = true, hide = true)]
    _classpath: Option<OsString>,
    #[arg(short = 'R', global = true, hide = true, allow_hyphen_values = true)]
    _ruby: Option<OsString>,
    #[arg(short = 'J', global = true, hide = true, allow_hyphen_values = true)]
    _java: Option<OsString>,
}

/// `KEY=VALUE`, where the value may be a secret.
#[derive(Clone)]
pub struct Assignment {
    pub key: String,
    pub value: String,
}

impl ValueParserFactory for Assignment {
    type Parser = AssignmentParser;

    fn value_parser() -> AssignmentParser {
        AssignmentParser
    }
}

/// Unlike clap's own parsers, this does not repeat a value that it refuses.
#[derive(Clone)]
pub struct AssignmentParser;

impl TypedValueParser for AssignmentParser {
    type Value = Assignment;

    fn parse_ref(
        &self,
        command: &clap::Command,
        option: Option<&Arg>,
        text: &OsStr,
    ) -> Result<Assignment, clap::Error> {
        let (key, value) =
            text.to_str().and_then(|text| text.split_once('=')).ok_or_else(|| {
                let option = option.map(Arg::to_string).unwrap_or_default();
                let why = format!("'{option}' takes a name and a value, joined by '='");
                command.clone().error(ErrorKind::InvalidValue, why)
            })?;
        Ok(Assignment { key: key.to_owned(), value: value.to_owned() })
    }
}
