//! New plugins, from the templates in `cli/templates`.

mod checkout;
mod standalone;

use std::{
    fs,
    path::{Path, PathBuf},
};

use bulk_core::{Error, Registry, Result, durable, printable, registry::Kind};
use clap::ValueEnum;

pub use checkout::in_checkout;
pub use standalone::standalone;

/// The built-in features that the job of every template needs.
const JOB_FEATURES: [&str; 3] = ["csv", "file", "stdout"];

/// Files to write, each with its text.
type Files = Vec<(PathBuf, String)>;

macro_rules! templates {
    ($($kind:ident $folder:literal,)*) => {
        /// The kind of a new plugin.
        #[derive(Clone, Copy, ValueEnum)]
        pub enum Template {
            $(#[value(name = $folder)] $kind,)*
        }

        impl Template {
            fn kind(self) -> Kind {
                match self { $(Self::$kind => Kind::$kind,)* }
            }

            /// The plugin, its tests and a job that uses it.
            fn texts(self) -> [&'static str; 3] {
                match self {
                    $(Self::$kind => [
                        include_str!(concat!("../../templates/", $folder, "/lib.rs")),
                        include_str!(concat!("../../templates/", $folder, "/tests.rs")),
                        include_str!(concat!("../../templates/", $folder, "/job.yml")),
                    ],)*
                }
            }
        }
    };
}

templates! {
    Input "input",
    FileInput "file_input",
    Decoder "decoder",
    Parser "parser",
    Filter "filter",
    Formatter "formatter",
    Encoder "encoder",
    FileOutput "file_output",
    Output "output",
    Executor "executor",
}

/// A plugin that is yet to be written.
pub struct Plugin {
    template: Template,
    name: String,
}

impl Plugin {
    /// Checks that `name` can be a `type`, a feature and the end of a package's name.
    pub fn new(template: Template, name: String, registry: &Registry) -> Result<Self> {
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        if !name.starts_with(|c: char| c.is_ascii_lowercase()) || !name.chars().all(is_allowed) {
            return Err(Error::config(format_args!(
                "`{}` cannot name a plugin; use a to z, and after the first letter also digits and `_`",
                name.escape_debug()
            )));
        }
        if let Ok(other) = registry.find(template.kind().namespace(), &name) {
            let kind = other.kind();
            return Err(Error::config(format_args!(
                "the {kind} `{name}` exists; choose another name"
            )));
        }
        Ok(Self { template, name })
    }

    fn package(&self) -> String {
        format!("bulk-plugin-{}", self.name)
    }

    /// The start of its manifest.
    fn package_table(&self) -> String {
        let (package, name, kind) = (self.package(), &self.name, self.template.kind());
        format!("[package]\nname = \"{package}\"\ndescription = \"The {name} {kind} for bulk\"\n")
    }

    /// Its files in `folder`, but for the manifest. The job reaches that folder by `prefix`.
    fn files(&self, folder: &Path, prefix: &str) -> Files {
        let [plugin, tests, job] = self.template.texts();
        let sample = include_str!("../../templates/sample.csv");
        let files = [
            ("src/lib.rs", plugin),
            ("src/tests.rs", tests),
            ("job.yml", job),
            ("sample.csv", sample),
        ];
        let filled = |text: &str| text.replace("NAME", &self.name).replace("FOLDER/", prefix);
        files.map(|(name, text)| (folder.join(name), filled(text))).into()
    }
}

/// Checks that writing into `folder` replaces nothing.
fn check_unused(folder: &Path) -> Result<()> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        let folder = shown(folder);
        return Err(Error::config(format_args!("{folder} is already there; choose another name")));
    }
    Ok(())
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path)
        .map_err(|why| Error::io(format_args!("cannot read {}", shown(path)), why))
}

fn write(files: Files) -> Result<()> {
    files.iter().try_for_each(|(path, text)| {
        durable::replace(path, text.as_bytes())
            .map_err(|why| Error::io(format_args!("cannot write {}", shown(path)), why))
    })
}

fn shown(path: &Path) -> String {
    printable(&path.display().to_string())
}
