//! Opens the files, finds their decoders, and lets a parser guess.

use std::{
    io::{Cursor, Read},
    iter, mem,
    sync::Arc,
};

use super::{
    Draft, Guesser, Sample,
    draft::{self, Hints},
    sample::{Bytes, Depth, WHOLE_BYTES},
};
use crate::{
    BadValue, Error, JobFile, Registry, Result, Session,
    config::Node,
    files::replay,
    job::{self, FileInput},
    plugin::{Content, Data, DecoderPlugin, FileEntry, InputRequest},
    registry::{Claim, Descriptor, Kind},
};

/// The most files that are looked at, and the most entries of each archive.
const MAX_FILES: usize = 16;

/// The most decoders that are guessed, since an archive can hold itself.
const MAX_DECODERS: usize = 4;

/// How much of a file shows its format.
const SIGNATURE_BYTES: u64 = 512;

/// After a parser's name in `guess_plugins`, this asks for columns of strings.
const ALL_STRINGS: &str = "_all_strings";

pub(super) struct Found {
    /// The decoders to add after the seed's.
    pub decoders: Vec<&'static str>,
    pub draft: Draft,
    /// The files that were looked at, and whether all of each was seen.
    pub files: Vec<(FileEntry, bool)>,
}

pub(super) fn run(
    seed: &JobFile,
    hints: &Hints,
    input: &FileInput,
    registry: &Registry,
    session: &Session,
) -> Result<Found> {
    let mut survey = Survey::new(seed, registry)?;
    survey.draft.hints = hints.clone();
    let mut files = Vec::new();
    let (chosen, are_all) = chosen_files(input, session)?;
    let stored: u64 = chosen.iter().filter_map(|file| file.size).sum();
    if hints.brisk && stored > WHOLE_BYTES as u64 {
        survey.depth = Depth::Brisk;
    }
    for entry in chosen {
        session.check()?;
        let content =
            Content::file(entry.path.as_str(), replay::open(&*input.files, session, &entry)?);
        let whole = survey.visit(content, &input.decoders, &[])?;
        files.push((entry, whole));
    }
    survey.draft.saw_all = are_all && files.iter().all(|(_, whole)| *whole);
    let Some(decoders) = survey.first.take().map(|first| first.decoders) else {
        return Err(Error::data("the files are empty, so there is nothing to guess from"));
    };
    Ok(Found { decoders, draft: survey.guess_text()?, files })
}

/// Files from the first to the last, evenly spaced, that are not known to be empty, and whether
/// they are all such.
fn chosen_files(input: &FileInput, session: &Session) -> Result<(Vec<FileEntry>, bool)> {
    let listed = input.files.list(session, &InputRequest::first_look(&Data::default()))?;
    let mut files = listed.tasks.concat();
    if files.is_empty() {
        return Err(Error::config("`in` matches no file, so there is nothing to guess from"));
    }
    files.retain(|file| file.size != Some(0));
    if files.len() <= MAX_FILES {
        return Ok((files, true));
    }
    let nth = |n: usize| files[n * (files.len() - 1) / (MAX_FILES - 1)].clone();
    Ok(((0..MAX_FILES).map(nth).collect(), false))
}

/// What a file is made of, as its first bytes tell.
struct Makeup {
    file: String,
    decoders: Vec<&'static str>,
    /// The parser, unless the file is text.
    parser: Option<&'static str>,
}

struct Survey<'a> {
    registry: &'a Registry,
    /// The decoders and parsers that may be asked.
    plugins: Vec<&'static Descriptor>,
    /// The parser that the seed names.
    named: Option<&'static Descriptor>,
    draft: Draft,
    first: Option<Makeup>,
    texts: Vec<Bytes>,
    depth: Depth,
}

impl<'a> Survey<'a> {
    fn new(seed: &JobFile, registry: &'a Registry) -> Result<Self> {
        let names = |key| -> Result<Vec<String>> {
            let node = seed.root().get("exec").and_then(|exec| exec.get(key));
            Ok(node.map(draft::load::<Option<_>>).transpose()?.flatten().unwrap_or_default())
        };
        let (added, excluded) = (names("guess_plugins")?, names("exclude_guess_plugins")?);
        let untyped: Vec<_> = added.iter().filter_map(|it| it.strip_suffix(ALL_STRINGS)).collect();
        let is_asked = |plugin: &&Descriptor| {
            untyped.contains(&plugin.name) || !excluded.iter().any(|name| name == plugin.name)
        };
        let parser = seed.root().get("in").and_then(|input| input.get("parser"));
        let named = parser.and_then(|parser| parser.get("type")).and_then(|node| {
            let name = node.get("name").unwrap_or(node).text()?;
            Some(registry.find(Kind::Parser, name).map_err(|error| node.error(error)))
        });
        if let Some(parser) = parser.filter(|it| !it.is_null() && it.entries().is_none()) {
            return Err(parser.error("expected a mapping of options, such as `{type: csv}`"));
        }
        let mut draft = Draft::new(parser);
        draft.all_strings = !untyped.is_empty();
        let plugins = registry.plugins().filter(is_asked).collect();
        let named = named.transpose()?;
        Ok(Self {
            registry,
            plugins,
            named,
            draft,
            first: None,
            texts: Vec::new(),
            depth: Depth::Thorough,
        })
    }

    /// Looks at what is inside `content`, after the seed's decoders and any more that it needs.
    /// Returns whether all of it was seen.
    fn visit(
        &mut self,
        content: Content,
        given: &[Arc<dyn DecoderPlugin>],
        guessed: &[&'static str],
    ) -> Result<bool> {
        if let Some((decoder, rest)) = given.split_first() {
            return self.visit_inside(&**decoder, content, rest, guessed);
        }
        let (start, content) = peek(content)?;
        if start.is_empty() {
            return Ok(true);
        }
        let claims = |plugin: &Descriptor| {
            plugin.claims(Claim::Magic(&start))
                || matches!(plugin.guesser, Some(Guesser::File { recognizes, .. }) if recognizes(&start))
        };
        let claimant = |kind| self.of_kind(kind).find(|plugin| claims(plugin));
        let parser = claimant(Kind::Parser);
        if let Some(plugin) = claimant(Kind::Decoder).filter(|_| parser.is_none()) {
            if guessed.len() == MAX_DECODERS {
                let why = format!("it is packed more than {MAX_DECODERS} times; list `decoders`");
                return Err(Error::data(why).at(content.name()));
            }
            let options = Node::from_json("guess", &serde_json::json!({"type": plugin.name}));
            let decoder = job::plugin::<dyn DecoderPlugin>(&options, self.registry)?;
            return self.visit_inside(&*decoder, content, &[], &[guessed, &[plugin.name]].concat());
        }
        let file = content.name().to_string();
        let is_first = self.first.is_none();
        self.compare(Makeup { file, decoders: guessed.into(), parser: parser.map(|it| it.name) })?;
        match self.named.or(parser).map(|plugin| (plugin.name, plugin.guesser)) {
            None | Some((_, Some(Guesser::Text { .. } | Guesser::AnyText(_)))) => {
                // After the worth of two whole files, the rest get only a glance.
                let seen: usize = self.texts.iter().map(Bytes::len).sum();
                let has_room = seen < 2 * self.depth.whole_bytes();
                let bytes =
                    Bytes::read(content, if has_room { self.depth } else { Depth::Glance })?;
                let whole = bytes.whole;
                self.texts.push(bytes);
                return Ok(whole);
            }
            Some((name, guesser)) => {
                self.draft.set("type", name);
                if let Some(Guesser::File { guess, .. }) = guesser.filter(|_| is_first) {
                    guess(content, &mut self.draft)?;
                }
            }
        }
        Ok(false)
    }

    fn visit_inside(
        &mut self,
        decoder: &dyn DecoderPlugin,
        content: Content,
        given: &[Arc<dyn DecoderPlugin>],
        guessed: &[&'static str],
    ) -> Result<bool> {
        for (count, inner) in iter::zip(0.., decoder.decode(content)?) {
            let is_enough = count == MAX_FILES || count > 0 && self.texts.len() >= 2 * MAX_FILES;
            // A decoder gives its next file only once this one has been read to its end.
            if is_enough || !self.visit(inner?, given, guessed)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &'static Descriptor> {
        self.plugins.iter().copied().filter(move |plugin| plugin.kind() == kind)
    }

    /// One job reads one kind of file.
    fn compare(&mut self, this: Makeup) -> Result<()> {
        let Some(first) = &self.first else {
            self.first = Some(this);
            return Ok(());
        };
        let kind = |it: &Makeup| {
            let layers = it.decoders.iter().rev().copied();
            iter::once(it.parser.unwrap_or("text")).chain(layers).collect::<Vec<_>>().join(" in ")
        };
        if kind(first) == kind(&this) {
            return Ok(());
        }
        Err(Error::config(format_args!(
            "{} is {}, but {} is {}; make `in` match files of one kind, as with \
             `path_match_pattern`",
            first.file,
            kind(first),
            this.file,
            kind(&this)
        )))
    }

    fn guess_text(mut self) -> Result<Draft> {
        if self.texts.is_empty() {
            return Ok(self.draft);
        }
        let sample = Sample::decode(mem::take(&mut self.texts), self.draft.given("charset")?);
        let Some(first) = sample.files.first() else {
            return Err(Error::data("the files are blank, so there is nothing to guess from"));
        };
        let parsers = || self.of_kind(Kind::Parser);
        let fits = |it: &&Descriptor| matches!(it.guesser, Some(Guesser::Text { recognizes, .. }) if recognizes(&sample));
        let fits_all = |it: &&Descriptor| matches!(it.guesser, Some(Guesser::AnyText(_)));
        let parser = self.named.or_else(|| parsers().find(fits));
        let parser = parser.or_else(|| parsers().find(fits_all).filter(|_| first.is_plain_text()));
        let Some((name, Some(Guesser::Text { guess, .. } | Guesser::AnyText(guess)))) =
            parser.map(|parser| (parser.name, parser.guesser))
        else {
            let why =
                "no parser recognizes the file; set `parser.type`, and `charset` if it is text";
            return Err(Error::config(why).at(&first.name));
        };
        self.draft.set("type", name);
        if !sample.is_unicode() && !self.draft.is_given("charset") {
            self.draft.doubt(format_args!(
                "the text is not Unicode, and reads best as {}, as in \"{}\"; if those are the \
                 wrong letters, set `charset` in the seed",
                sample.charset,
                BadValue::new(sample.specimen(), "").value
            ));
        }
        guess(&sample, &mut self.draft)?;
        Ok(self.draft)
    }
}

/// The first bytes of `content`, which is given back whole.
fn peek(content: Content) -> Result<(Vec<u8>, Content)> {
    let (name, mut start) = (content.name().clone(), Vec::new());
    let unreadable = |why| Content::unreadable(&name, why);
    if let Some((file, size)) = content.seekable() {
        file.read(0..size.min(SIGNATURE_BYTES))?.read_to_end(&mut start).map_err(unreadable)?;
        return Ok((start, content));
    }
    let mut reader = content.into_reader()?;
    reader.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut start).map_err(unreadable)?;
    Ok((start.clone(), Content::stream(name, Cursor::new(start).chain(reader))))
}
