//! The tag `{% step N ... %}`, which writes the text of piece N and then prints, includes, or
//! prepares for the tag after it.

use std::io::Write;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use liquid_core::error::ResultLiquidReplaceExt;
use liquid_core::model::KString;
use liquid_core::parser::{self, FilterChain};
use liquid_core::runtime::{RuntimeBuilder, StackFrame};
use liquid_core::{
    Error, Expression, Language, Object, ParseTag, Renderable, Result, Runtime, TagReflection,
    TagTokenIter, Template, Value, ValueView,
};

use super::date::LocalDate;
use super::markup::{Kind, Piece};
use super::render::{Reads, State, Watched};
use super::{HOLE, Hole, is_yaml};
use crate::config::secrecy::sounds_secret;
use crate::config::{Source, did_you_mean, read_text};

/// How deep includes may nest.
const MAX_INCLUDE_DEPTH: usize = 16;

/// Liquid's standard tags and filters, with ours.
pub(super) struct Grammar {
    language: Language,
    /// The last piece that the parser reached.
    reached: Arc<AtomicUsize>,
}

impl Default for Grammar {
    fn default() -> Self {
        // The `liquid` crate shows its standard language only to a tag that it is parsing.
        let (seen, reached) = (Arc::new(OnceLock::new()), Arc::<AtomicUsize>::default());
        let tag = StepTag { reached: reached.clone(), seen: Arc::downgrade(&seen) };
        let parser = liquid::ParserBuilder::with_stdlib().tag(tag).build();
        parser.and_then(|parser| parser.parse("{% step 0 %}")).expect("a bare step is valid");
        let mut language = seen.get().cloned().expect("the step was parsed");
        LocalDate::install(&mut language);
        Self { language, reached }
    }
}

impl Grammar {
    /// Refuses an unknown filter, which the parser would not name.
    pub fn check_filters(&self, piece: &Piece) -> crate::Result<()> {
        let filters = &self.language.filters;
        let mut names = piece.words.iter().filter_map(|word| word.strip_prefix('|'));
        let Some(name) = names.find(|name| filters.get(name).is_none()) else { return Ok(()) };
        let mut known: Vec<_> = filters.plugin_names().collect();
        known.sort_unstable();
        let suggestion = did_you_mean(name, known);
        Err(piece.place.error("", format_args!("Liquid has no filter `{name}`{suggestion}")))
    }

    /// Parses code. An error comes with the number of its piece.
    pub fn parse(&self, code: &str) -> Result<Template, (usize, Error)> {
        let parsed = parser::parse(code, &self.language).map(Template::new);
        parsed.map_err(|error| (self.reached.load(Ordering::Relaxed), error))
    }
}

#[derive(Clone)]
struct StepTag {
    reached: Arc<AtomicUsize>,
    seen: Weak<OnceLock<Language>>,
}

impl TagReflection for StepTag {
    fn tag(&self) -> &str {
        "step"
    }

    fn description(&self) -> &str {
        ""
    }
}

impl ParseTag for StepTag {
    fn parse(&self, mut tokens: TagTokenIter, language: &Language) -> Result<Box<dyn Renderable>> {
        if let Some(seen) = self.seen.upgrade() {
            seen.get_or_init(|| language.clone());
        }
        let number = tokens.next().and_then(|token| token.as_str().trim().parse().ok());
        let number = number.ok_or_else(|| Error::with_msg("Unknown tag: step"))?;
        self.reached.store(number, Ordering::Relaxed);
        let action = match tokens.next().as_ref().map(|token| token.as_str().trim()) {
            Some("'print'") => {
                let chain = tokens.expect_next("expected a value")?;
                Action::Print(chain.expect_filter_chain(language).into_result()?)
            }
            Some("'include'") => Action::Include(Include::parse(&mut tokens)?),
            Some(_) => {
                Action::Range(tokens.expect_next("expected a range")?.expect_range().into_result()?)
            }
            None => Action::None,
        };
        tokens.expect_nothing()?;
        Ok(Box::new(Step { number, action }))
    }

    fn reflection(&self) -> &dyn TagReflection {
        self
    }
}

#[derive(Debug)]
struct Step {
    number: usize,
    action: Action,
}

#[derive(Debug)]
enum Action {
    None,
    Print(FilterChain),
    Include(Include),
    /// The ends of the range that the next tag loops over.
    Range((Expression, Expression)),
}

impl Renderable for Step {
    fn render_to(&self, writer: &mut dyn Write, runtime: &dyn Runtime) -> Result<()> {
        let mut state = State::of(runtime);
        let piece = state.pieces.get(self.number).cloned();
        let piece = piece.ok_or_else(|| Error::with_msg("Unknown tag: step"))?;
        state.spend(1, piece.text.len())?;
        state.current = self.number;
        state.reads = match piece.kind {
            Kind::EndCapture => std::mem::take(&mut state.captured),
            _ => Reads::default(),
        };
        drop(state);
        writer.write_all(piece.text.as_bytes()).replace("cannot write")?;
        match &self.action {
            Action::None => Ok(()),
            Action::Print(chain) => {
                let text = print(chain, &piece, runtime)?;
                writer.write_all(text.as_bytes()).replace("cannot write")
            }
            Action::Include(include) => include.render(piece, writer, runtime),
            Action::Range((first, last)) => {
                let whole = |end: &Expression| end.try_evaluate(runtime)?.as_scalar()?.to_integer();
                let length =
                    whole(last).zip(whole(first)).map(|(last, first)| last.saturating_sub(first));
                State::of(runtime).spend(length.unwrap_or(0).try_into().unwrap_or(0), 0)
            }
        }
    }
}

/// The text of `{{ chain }}`: a hole, if it comes from the environment and goes into the job.
fn print(chain: &FilterChain, piece: &Piece, runtime: &dyn Runtime) -> Result<String> {
    let result = chain.evaluate(runtime)?;
    let value = result.render().to_string();
    let mut state = State::of(runtime);
    state.spend(0, value.len())?;
    let mut reads = state.made_from(result.as_view());
    if piece.captured || state.including.iter().any(|include| include.captured) {
        state.captured.add(reads);
        return Ok(value);
    }
    let unset = reads.unset.take();
    let spelling = spelling(chain, piece, &value, &reads);
    for (name, own) in reads.env {
        state.variables.extend([(name.clone(), own), (name, value.clone())]);
    }
    let Some(spelling) = spelling.or_else(|| unset.clone()) else { return Ok(value) };
    state.holes.push(Hole { value, spelling, unset, place: piece.place.clone() });
    Ok(format!("{HOLE}{}{HOLE}", state.holes.len() - 1))
}

/// Liquid that prints `value` again in a file of its own, if it comes from the environment.
fn spelling(chain: &FilterChain, piece: &Piece, value: &str, reads: &Reads) -> Option<String> {
    let secret = reads.env.iter().any(|(name, _)| sounds_secret(name));
    let lines_of_yaml = value.trim_end().contains('\n') && is_yaml(value, &piece.place);
    if reads.env.is_empty() || lines_of_yaml && !secret {
        return None;
    }
    let written = format!("{{{{ {} }}}}", piece.written);
    let env = reads.env.iter().map(|(name, own)| (name.clone().into(), Value::scalar(own.clone())));
    let globals = Object::from_iter([("env".into(), Value::Object(env.collect()))]);
    let alone = chain.render(&RuntimeBuilder::new().set_globals(&globals).build());
    if alone.is_ok_and(|alone| alone == value) {
        return Some(written);
    }
    // It goes through an assigned variable, which the new file does not have. A secret that cannot
    // be traced keeps that variable, and so stops the new job rather than showing in it.
    let mut inside = reads.env.iter().filter(|(_, own)| !own.is_empty() && value.contains(own));
    match (inside.next(), reads.env.len()) {
        (Some((name, own)), 1) => Some(value.replace(own, &format!("{{{{ env.{name} }}}}"))),
        _ => secret.then_some(written),
    }
}

/// `{% include 'name' with value, key: value %}`, or `for list` in place of `with value`.
#[derive(Debug)]
struct Include {
    name: Expression,
    subject: Option<Expression>,
    arguments: Vec<(KString, Expression)>,
}

impl Include {
    fn parse(tokens: &mut TagTokenIter) -> Result<Self> {
        let value = |tokens: &mut TagTokenIter| {
            tokens.expect_next("expected a value")?.expect_value().into_result()
        };
        let mut include = Self { name: value(tokens)?, subject: None, arguments: Vec::new() };
        while let Some(token) = tokens.next() {
            match token.as_str().trim() {
                "," => {}
                "with" | "for" => include.subject = Some(value(tokens)?),
                key => {
                    tokens.expect_next("expected `:`")?.expect_str(":").into_result()?;
                    include.arguments.push((KString::from_ref(key), value(tokens)?));
                }
            }
        }
        Ok(include)
    }

    fn render(
        &self,
        piece: Rc<Piece>,
        writer: &mut dyn Write,
        runtime: &dyn Runtime,
    ) -> Result<()> {
        let name = self.name.evaluate(runtime)?.to_kstr().to_string();
        let template = load(&name, &mut State::of(runtime))?;
        let stem = KString::from_ref(name.rsplit('/').next().unwrap_or_default());
        let (mut scope, mut origins) = (Object::new(), Vec::new());
        let subject = self.subject.iter().map(|subject| (&stem, subject));
        for (key, value) in self.arguments.iter().map(|(key, value)| (key, value)).chain(subject) {
            State::of(runtime).reads = Reads::default();
            scope.insert(key.clone(), value.evaluate(runtime)?.into_owned());
            origins.push((key.clone(), std::mem::take(&mut State::of(runtime).reads)));
        }
        // A list as the subject renders the file once for each item.
        let subjects = match scope.get(&stem).filter(|_| self.subject.is_some()) {
            Some(Value::Array(items)) => items.iter().cloned().map(Some).collect(),
            _ => vec![None],
        };
        State::of(runtime).including.push(piece);
        let outer = State::of(runtime).shadow(origins);
        for subject in subjects {
            scope.extend(subject.map(|subject| (stem.clone(), subject)));
            template.render_to(writer, &Watched(StackFrame::new(runtime, &scope)))?;
        }
        State::of(runtime).shadow(outer);
        State::of(runtime).including.pop();
        Ok(())
    }
}

/// The file `sub/_x.yml.liquid` for the name `sub/x`, under the folder of the main job file.
fn load(name: &str, state: &mut State) -> Result<Rc<Template>> {
    let allowed = |c: char| c.is_alphanumeric() || "_-/".contains(c);
    if name.split('/').any(str::is_empty) || !name.chars().all(allowed) {
        let message = "expected a name such as 'parts/source', for parts/_source.yml.liquid";
        return Err(state.refuse(message));
    }
    if state.including.len() >= MAX_INCLUDE_DEPTH {
        let limit = format!("includes may nest {MAX_INCLUDE_DEPTH} deep at most");
        return Err(state.refuse(format_args!("{limit}; does `{name}` include itself?")));
    }
    let (folder, stem) = name.rsplit_once('/').unwrap_or(("", name));
    let path: PathBuf = state.folder.join(folder).join(format!("_{stem}.yml.liquid"));
    if let Some(template) = state.files.get(&path) {
        return Ok(template.clone());
    }
    let text = read_text(&path).map_err(|error| state.refuse(error))?;
    let compiled = state.compile(Source::file(&path.display().to_string(), &text));
    let template = Rc::new(compiled.map_err(|error| state.stop(error))?);
    state.files.insert(path, template.clone());
    Ok(template)
}
