//! Finds catalogs, and gathers what a catalog and the files that it includes declare.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use specpat_engine::source::{Diagnostic, Diagnostics, FileId, Sources, Span};

use specpat_engine::syntax::{Expr, Op};

use super::signals::Signals;
use crate::input::{self, BadInput};
use crate::pattern::{BUILT_IN, Pattern};
use crate::yaml::{self, Node, Reader, Value};

const MAX_INCLUDE_DEPTH: usize = 100;

/// What to do about a reachable state with no successor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Deadlocks {
    /// Let it repeat forever, judge that run, and report it.
    #[default]
    Fail,
    /// The same, but it is intended.
    Stutter,
    /// Drop the runs that end in it, as NuSMV does.
    Prune,
}

/// The contents of all the files, those of an included one before those of the one that includes it.
#[derive(Default)]
pub struct Parts {
    pub start: Span,
    pub model: Option<(PathBuf, Span)>,
    pub signals: Option<Signals>,
    pub deadlocks: Option<(Deadlocks, Span)>,
    pub defines: Vec<(Expr, Expr)>,
    pub patterns: Vec<Arc<Pattern>>,
    pub assumptions: Vec<Node>,
    pub requirements: Vec<Node>,
}

struct Gatherer<'a> {
    sources: &'a mut Sources,
    reader: &'a mut Reader,
    parts: Parts,
    /// The chain of includes that leads here, and every file that has been read.
    open: Vec<PathBuf>,
    seen: FxHashSet<PathBuf>,
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_path_buf())
}

/// The parts, unless the catalog itself is too broken to go on with, and the other files that were read.
pub fn gather(file: FileId, sources: &mut Sources, reader: &mut Reader) -> (Option<Parts>, FxHashSet<PathBuf>) {
    let own = identity(Path::new(sources.name(file)));
    let mut gatherer =
        Gatherer { sources, reader, parts: Parts::default(), open: Vec::new(), seen: FxHashSet::default() };
    let is_readable = gatherer.file(file).is_some();
    gatherer.seen.remove(&own);
    (is_readable.then_some(gatherer.parts), gatherer.seen)
}

/// The patterns that a catalog adds to the library. Its entries are not read.
pub fn own_patterns(path: &Path, sources: &mut Sources) -> Result<Vec<Arc<Pattern>>, BadInput> {
    let mut reader = Reader::default();
    let (parts, _) = gather(input::read_text(path, sources)??, sources, &mut reader);
    Ok(parts.filter(|_| reader.errors.is_empty()).ok_or_else(|| Diagnostics::from(reader.errors))?.patterns)
}

/// The files under `folder` with one of these extensions, hidden ones aside.
fn files_in(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, String> {
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries =
        walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible);
    let mut found: Vec<PathBuf> = entries
        .map(|entry| Ok(entry?.into_path()))
        .collect::<walkdir::Result<_>>()
        .map_err(|error| error.to_string())?;
    found.retain(|file| {
        file.is_file()
            && file.extension().is_some_and(|end| extensions.iter().any(|known| end.eq_ignore_ascii_case(known)))
    });
    if found.is_empty() {
        Err(format!("there is no .{} file in `{}`", extensions[0], folder.display()))
    } else {
        Ok(found)
    }
}

/// The catalogs that `paths` name, each once. In a folder, a file that another includes is not a catalog of its own.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>, BadInput> {
    let listed =
        |path: &PathBuf| Ok(if path.is_dir() { files_in(path, &["yaml", "yml"])? } else { vec![path.clone()] });
    let mut found = BadInput::collect(paths.iter().map(listed))?.concat();
    let (mut skipped, named) = (FxHashSet::default(), FxHashSet::from_iter(paths.iter().map(|path| identity(path))));
    for path in found.iter().filter(|_| found.len() > 1) {
        let (mut sources, mut reader) = (Sources::default(), Reader::default());
        if let Ok((file, _)) = input::read(path, &mut sources)
            && sources.text(file).contains("include")
        {
            let (_, included) = gather(file, &mut sources, &mut reader);
            // The files of a cycle include each other, and must not all be skipped.
            skipped.extend(included.into_iter().filter(|file| reader.errors.is_empty() && !named.contains(file)));
        }
    }
    found.retain(|path| skipped.insert(identity(path)));
    Ok(found)
}

impl Gatherer<'_> {
    fn file(&mut self, file: FileId) -> Option<()> {
        let root = yaml::parse(self.sources.text(file), file, &mut self.reader.errors)?;
        if let Value::List(_) = &*root.value {
            let error = Diagnostic::new(root.span, "a catalog is a map, not a list");
            return self.reader.fail(error.help("put `requirements:` above the list"));
        }
        let path = PathBuf::from(self.sources.name(file));
        self.open.push(identity(&path));
        self.seen.insert(identity(&path));
        let outcome = self.contents(&root, path.parent().unwrap_or(&path));
        self.open.pop();
        outcome
    }

    fn contents(&mut self, root: &Node, folder: &Path) -> Option<()> {
        let mut fields = self.reader.fields(root, "a catalog")?;
        fields.take("include").map_or(&[][..], Node::items).iter().for_each(|node| _ = self.include(node, folder));
        fields.take("patterns").map_or(&[][..], Node::items).iter().for_each(|node| _ = self.patterns(node, folder));
        let Gatherer { reader, parts, .. } = self;
        parts.start = root.span;
        let differs = |key: &str, span: Span, other: Span| {
            Diagnostic::new(span, format!("`{key}` differs from that of an included file")).related(other, "given here")
        };
        if let Some(model) = fields.take("model").and_then(|node| reader.text(node, "model")) {
            let path = folder.join(&model.text);
            let other =
                parts.model.replace((path.clone(), model.span)).filter(|(other, _)| identity(other) != identity(&path));
            reader.errors.extend(other.map(|(_, other)| differs("model", model.span, other)));
        }
        let signals = fields.take("signals");
        for (name, kind) in reader.pairs_in(signals, "`signals`") {
            parts.signals.get_or_insert_default().read(reader, name, kind);
        }
        if let Some((_, model)) = parts.model.as_ref().filter(|_| parts.signals.is_some()) {
            let error =
                Diagnostic::new(signals.map_or(*model, |node| node.span), "`signals` is for catalogs without a model");
            reader.errors.push(error.help("the model declares the names"));
        }
        let policies = [("fail", Deadlocks::Fail), ("stutter", Deadlocks::Stutter), ("prune", Deadlocks::Prune)];
        if let Some(node) = fields.take("deadlocks")
            && let Some(policy) = reader.choice(node, "deadlocks", &policies)
        {
            let other = parts.deadlocks.replace((policy, node.span)).filter(|(other, _)| *other != policy);
            reader.errors.extend(other.map(|(_, other)| differs("deadlocks", node.span, other)));
        }
        for (name, body) in reader.pairs_in(fields.take("define"), "`define`") {
            match reader.name(name).map(|parsed| parsed.op().clone()) {
                Some(Op::Name(text)) => {
                    // A broken definition keeps its name, so that its uses are not reported too.
                    let body = reader.expression(body, &text).unwrap_or(Expr::leaf(Op::Bool(true), body.span));
                    parts.defines.push((Expr::leaf(Op::Name(text), name.span), body));
                }
                Some(_) => reader.errors.push(Diagnostic::new(name.span, "a definition needs a simple name")),
                None => {}
            }
        }
        parts.assumptions.extend_from_slice(fields.take("assume").map_or(&[], Node::items));
        parts.requirements.extend_from_slice(fields.take("requirements").map_or(&[], Node::items));
        reader.finish(fields, "a catalog");
        Some(())
    }

    fn include(&mut self, node: &Node, folder: &Path) -> Option<()> {
        let path = folder.join(&self.reader.text(node, "include")?.text);
        let outcome = match self.open.iter().position(|open| *open == identity(&path)) {
            Some(first) => {
                let names = self.open[first..]
                    .iter()
                    .chain([&path])
                    .map(|file| file.file_name().unwrap_or_default().to_string_lossy());
                Err(format!("these files include each other: {}", names.collect::<Vec<_>>().join(" -> ")))
            }
            None if self.open.len() > MAX_INCLUDE_DEPTH => {
                Err(format!("includes can be nested at most {MAX_INCLUDE_DEPTH} deep"))
            }
            None if self.seen.contains(&identity(&path)) => Ok(None),
            None => input::read_text(&path, self.sources).map(|file| match file {
                Ok(file) => self.file(file),
                Err(error) => self.reader.fail(*error),
            }),
        };
        outcome.unwrap_or_else(|message| self.reader.fail(Diagnostic::new(node.span, message)))
    }

    fn patterns(&mut self, node: &Node, folder: &Path) -> Option<()> {
        let path = folder.join(&self.reader.text(node, "patterns")?.text);
        let files = if path.is_dir() { files_in(&path, &["j2"]) } else { Ok(vec![path]) };
        let outcome = files.and_then(|files| files.iter().try_for_each(|file| self.pattern(file)));
        outcome.map_or_else(|message| self.reader.fail(Diagnostic::new(node.span, message)), Some)
    }

    fn pattern(&mut self, path: &Path) -> Result<(), String> {
        if !self.seen.insert(identity(path)) {
            return Ok(());
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let file = input::read_text(path, self.sources)?.map_err(Diagnostics::from);
        match file.and_then(|file| Pattern::read(&name, self.sources.text(file), file)) {
            Ok(pattern) if BUILT_IN.iter().chain(&self.parts.patterns).any(|known| known.name == pattern.name) => {
                return Err(format!("there is already a pattern `{}`; rename `{}`", pattern.name, path.display()));
            }
            Ok(pattern) => self.parts.patterns.push(Arc::new(pattern)),
            Err(errors) => self.reader.errors.extend(errors),
        }
        Ok(())
    }
}
