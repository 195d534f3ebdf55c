//! One rendering of a template: its files, its variables and its limits.

use std::cell::RefMut;
use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use liquid_core::model::{KString, KStringCow, KStringRef, ScalarCow};
use liquid_core::parser::Tag;
use liquid_core::runtime::{PartialStore, Registers, RuntimeBuilder};
use liquid_core::{Object, Renderable, Runtime, Template, Value, ValueCow, ValueView};

use super::Hole;
use super::markup::{self, Kind, Piece};
use super::step::Grammar;
use crate::config::Source;
use crate::config::node::MAX_FILE_BYTES;
use crate::{Error, Result};

/// How many tags a rendering may evaluate.
const MAX_STEPS: usize = 1_000_000;

/// What a template renders to.
pub(super) struct Rendered {
    /// The job, with holes.
    pub text: String,
    pub holes: Vec<Hole>,
    /// Each environment variable that was read with its value, and with each text printed from it.
    pub variables: Vec<(String, String)>,
    pub included: Vec<PathBuf>,
}

pub(super) fn run(name: &str, text: &str, env: &[(String, String)]) -> Result<Rendered> {
    let env = env.iter().map(|(name, value)| (name.clone().into(), Value::scalar(value.clone())));
    let globals = Object::from_iter([("env".into(), Value::Object(env.collect()))]);
    let runtime = Watched(RuntimeBuilder::new().set_globals(&globals).build());
    State::of(&runtime).folder = Path::new(name).parent().unwrap_or(Path::new("")).to_owned();
    let template = State::of(&runtime).compile(Source::file(name, text))?;
    // Some filters of the `liquid` crate panic on an argument that they do not expect.
    let outcome = catch_unwind(AssertUnwindSafe(|| template.render(&runtime)));
    let mut state = std::mem::take(&mut *State::of(&runtime));
    match outcome {
        Ok(Ok(text)) => {
            let included = state.files.into_keys().collect();
            Ok(Rendered { text, holes: state.holes, variables: state.variables, included })
        }
        Ok(Err(error)) => Err(state.failure.take().unwrap_or_else(|| state.error(explain(&error)))),
        Err(_) => Err(state.error("Liquid cannot evaluate this")),
    }
}

/// What a value was made from.
#[derive(Clone, Default)]
pub(super) struct Reads {
    /// The first variable that was not set.
    pub unset: Option<String>,
    /// Environment variables, as names and values.
    pub env: BTreeSet<(String, String)>,
}

impl Reads {
    pub fn add(&mut self, other: Self) {
        self.unset = self.unset.take().or(other.unset);
        self.env.extend(other.env);
    }
}

/// The state of a rendering, which lives in the runtime's registers.
#[derive(Default)]
pub(super) struct State {
    grammar: Grammar,
    /// The pieces of every file so far.
    pub pieces: Vec<Rc<Piece>>,
    /// The piece being evaluated, and what it has read.
    pub current: usize,
    pub reads: Reads,
    /// What has been printed into the open `capture`.
    pub captured: Reads,
    /// What each assigned variable was made from.
    origins: HashMap<KString, Reads>,
    /// The folder of the main file, the files included so far, and the pieces now including one.
    pub folder: PathBuf,
    pub files: HashMap<PathBuf, Rc<Template>>,
    pub including: Vec<Rc<Piece>>,
    pub holes: Vec<Hole>,
    pub variables: Vec<(String, String)>,
    steps: usize,
    bytes: usize,
    /// Why the rendering stopped, if that is not the `liquid` crate's to say.
    failure: Option<Error>,
}

impl State {
    pub fn of(runtime: &dyn Runtime) -> RefMut<'_, Self> {
        runtime.registers().get_mut()
    }

    /// Parses a file, with a `step` before each of its tags and in place of the rest.
    pub fn compile(&mut self, source: Source) -> Result<Template> {
        let mut code = String::new();
        for piece in markup::cut(source)? {
            let (number, inner) = (self.pieces.len(), &piece.code);
            let tag = match piece.kind {
                Kind::Text => String::new(),
                Kind::Print => format!("{{% step {number} 'print' {inner} %}}"),
                Kind::Include => format!("{{% step {number} 'include' {inner} %}}"),
                Kind::Tag | Kind::EndCapture => format!("{{% {inner} %}}"),
            };
            if !tag.is_empty() && !Tag::new(&tag).is_ok_and(|parsed| parsed.as_str() == tag) {
                return Err(piece.place.error("", "this is not valid Liquid"));
            }
            self.grammar.check_filters(&piece)?;
            if !matches!(piece.kind, Kind::Print | Kind::Include) {
                let _ = write!(code, "{{% step {number} {} %}}", loop_range(&piece));
            }
            code += &tag;
            self.pieces.push(Rc::new(piece));
        }
        self.grammar.parse(&code).map_err(|(number, error)| {
            self.current = number;
            self.error(explain(&error))
        })
    }

    /// Counts work against the limits.
    pub fn spend(&mut self, steps: usize, bytes: usize) -> liquid_core::Result<()> {
        self.steps = self.steps.saturating_add(steps);
        self.bytes += bytes;
        if self.steps > MAX_STEPS {
            return Err(self.refuse(format!("a template may take {MAX_STEPS} steps at most")));
        }
        if self.bytes > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(self.refuse(format!("a template may make {limit} MiB of text at most")));
        }
        Ok(())
    }

    /// Stops the rendering with a message about the current piece.
    pub fn refuse(&mut self, message: impl std::fmt::Display) -> liquid_core::Error {
        self.stop(self.error(message))
    }

    /// Stops the rendering with an error of our own.
    pub fn stop(&mut self, error: Error) -> liquid_core::Error {
        self.failure = Some(error);
        liquid_core::Error::with_msg("stopped")
    }

    fn error(&self, message: impl std::fmt::Display) -> Error {
        self.pieces[self.current].place.error("", message)
    }

    /// Gives variables other origins, and returns those that they had.
    pub fn shadow(&mut self, origins: Vec<(KString, Reads)>) -> Vec<(KString, Reads)> {
        let swap = |(name, reads): (KString, _)| {
            (name.clone(), self.origins.insert(name, reads).unwrap_or_default())
        };
        origins.into_iter().map(swap).collect()
    }

    /// What the current piece has read. A `default` filter excuses what was unset, unless the result
    /// is still nothing.
    pub fn made_from(&self, result: &dyn ValueView) -> Reads {
        let excused = self.pieces[self.current].has_word("|default") && !result.is_nil();
        let Reads { unset, env } = self.reads.clone();
        Reads { unset: unset.filter(|_| !excused), env }
    }
}

/// The `'range' (a..b)` of a loop. The `liquid` crate builds the whole range before it starts.
fn loop_range(piece: &Piece) -> String {
    let looping = ["for ", "tablerow "].iter().any(|tag| piece.code.starts_with(tag));
    let range = piece.code.split_once('(').and_then(|(_, rest)| rest.split_once(')'));
    let range = range.filter(|(range, _)| looping && range.contains(".."));
    let checked = range.map(|(range, _)| format!("'range' ({range})"));
    checked.filter(|range| Tag::new(&format!("{{% step {range} %}}")).is_ok()).unwrap_or_default()
}

/// The gist of an error of the `liquid` crate. The rest of it quotes values, which may be secret.
fn explain(error: &liquid_core::Error) -> String {
    let text = error.to_string();
    let after = |prefix| text.lines().find_map(|line| line.trim_start().strip_prefix(prefix));
    let gist = after("= ").or_else(|| after("liquid: ")).unwrap_or_default();
    let gist = gist.split(", found").next().unwrap_or_default().trim_end_matches('.');
    if gist.starts_with("unexpected FilterChain; expected FilterChain") {
        return "a filter here has the wrong arguments".into();
    }
    match after("requested=").or_else(|| after("cause=")) {
        Some(detail) => format!("Liquid: {gist}: {detail}"),
        None => format!("Liquid: {gist}"),
    }
}

/// A runtime that notes what is read, and in which an unset variable is nil, as in Ruby's Liquid.
pub(super) struct Watched<R>(pub R);

impl<R: Runtime> Runtime for Watched<R> {
    fn get(&self, path: &[ScalarCow<'_>]) -> liquid_core::Result<ValueCow<'_>> {
        let (value, mut state) = (self.0.try_get(path), State::of(self));
        let names: Vec<_> = path.iter().map(|name| name.to_kstr().to_string()).collect();
        if let Some(origin) = names.first().and_then(|name| state.origins.get(&**name)).cloned() {
            state.reads.add(origin);
        }
        let Some(value) = value else {
            state.reads.unset.get_or_insert_with(|| names.join("."));
            // The `liquid` crate refuses to search nil, where Ruby's finds nothing.
            let searched = state.pieces[state.current].has_word("contains");
            return Ok(if searched { Value::scalar("") } else { Value::Nil }.into());
        };
        if let [root, name] = &names[..]
            && root == "env"
        {
            state.reads.env.insert((name.clone(), value.to_kstr().to_string()));
        }
        Ok(value)
    }

    fn set_global(&self, name: KString, value: Value) -> Option<Value> {
        let mut state = State::of(self);
        let reads = state.made_from(&value);
        state.origins.insert(name.clone(), reads);
        // The next step finds the limit passed.
        state.bytes += value.source().to_string().len();
        drop(state);
        self.0.set_global(name, value)
    }

    fn try_get(&self, path: &[ScalarCow<'_>]) -> Option<ValueCow<'_>> {
        self.0.try_get(path)
    }

    fn partials(&self) -> &dyn PartialStore {
        self.0.partials()
    }

    fn name(&self) -> Option<KStringRef<'_>> {
        self.0.name()
    }

    fn roots(&self) -> BTreeSet<KStringCow<'_>> {
        self.0.roots()
    }

    fn set_index(&self, name: KString, value: Value) -> Option<Value> {
        self.0.set_index(name, value)
    }

    fn get_index<'a>(&'a self, name: &str) -> Option<ValueCow<'a>> {
        self.0.get_index(name)
    }

    fn registers(&self) -> &Registers {
        self.0.registers()
    }
}
