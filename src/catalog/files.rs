//! Gathers what a catalog and the files that it includes declare.
//!
//! The paths in a file are relative to where it was found. For a link, that is the link's own folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use specpat_engine::source::{Diagnostic, Diagnostics, FileId, Sources, Span};
use specpat_engine::syntax::{Expr, Op};

use super::signals::Signals;
use super::walk::{self, Ignored};
use crate::input::{self, BadInput};
use crate::pattern::{BUILT_IN, Pattern};
use crate::yaml::{self, Fields, Node, Reader, Text, Value};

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

const POLICIES: [(&str, Deadlocks); 3] =
    [("fail", Deadlocks::Fail), ("stutter", Deadlocks::Stutter), ("prune", Deadlocks::Prune)];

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

/// A file as seen from one folder. Through links, one file can be at several locations.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Location {
    file: PathBuf,
    folder: PathBuf,
}

impl Location {
    fn of(path: &Path) -> Location {
        Location { file: identity(path), folder: identity(&Path::new(".").join(folder_of(path))) }
    }
}

struct Gatherer<'a> {
    sources: &'a mut Sources,
    reader: &'a mut Reader,
    parts: Parts,
    /// The chain of includes that leads here.
    open: Vec<Location>,
    visited: FxHashSet<Location>,
    /// The identity of each file that has been read.
    files: IndexSet<PathBuf>,
    /// The name and the identity of each pattern file that has been read.
    pattern_files: FxHashSet<(String, PathBuf)>,
}

/// What all the paths to one file have in common.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_path_buf())
}

/// The file that `name` means in `folder`. A `..` leaves a linked folder by way of its target, which a reader may not expect.
fn joined(folder: &Path, name: &str) -> Result<PathBuf, String> {
    let path = folder.join(name);
    let beside_link = path_clean::clean(&path);
    if beside_link.exists() && identity(&beside_link) != identity(&path) {
        return Err(format!(
            "`{name}` leaves a linked folder, so it does not lead to {}; link this file, and not its folder",
            beside_link.display()
        ));
    }
    Ok(path)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The parts, unless the catalog itself is too broken to go on with, and the identities of the files that were read.
/// The catalog's own is the first.
pub fn gather(file: FileId, sources: &mut Sources, reader: &mut Reader) -> (Option<Parts>, Vec<PathBuf>) {
    let mut gatherer = Gatherer {
        sources,
        reader,
        parts: Parts::default(),
        open: Vec::new(),
        visited: FxHashSet::default(),
        files: IndexSet::new(),
        pattern_files: FxHashSet::default(),
    };
    let path = PathBuf::from(gatherer.sources.name(file));
    let is_readable = gatherer.read(file, &path);
    (is_readable.then_some(gatherer.parts), Vec::from_iter(gatherer.files))
}

/// The patterns that a catalog adds to the library. Its entries are not read.
pub fn own_patterns(path: &Path, sources: &mut Sources) -> Result<Vec<Arc<Pattern>>, BadInput> {
    let file = input::read_text(path, sources)??;
    let mut reader = Reader::default();
    match gather(file, sources, &mut reader) {
        (Some(parts), _) if reader.errors.is_empty() => Ok(parts.patterns),
        _ => Err(Diagnostics::from(reader.errors).into()),
    }
}

fn items(list: Option<&Node>) -> &[Node] {
    list.map_or(&[], Node::items)
}

fn differs(key: &str, span: Span, other: Span) -> Diagnostic {
    Diagnostic::new(span, format!("`{key}` differs from that of an included file")).related(other, "given here")
}

impl Gatherer<'_> {
    /// Adds the contents of `file`, which was found at `path`. Returns whether it has the form of a catalog.
    fn read(&mut self, file: FileId, path: &Path) -> bool {
        let Some(root) = yaml::parse(self.sources.text(file), file, &mut self.reader.errors) else { return false };
        if let Value::List(_) = &*root.value {
            let error = Diagnostic::new(root.span, "a catalog is a map, not a list");
            self.reader.errors.push(error.help("put `requirements:` above the list"));
            return false;
        }
        let Some(mut fields) = self.reader.fields(&root, "a catalog") else { return false };

        let location = Location::of(path);
        let is_new = self.files.insert(location.file.clone());
        self.visited.insert(location.clone());
        self.open.push(location);
        self.follow_paths(&mut fields, folder_of(path));
        self.open.pop();

        // A second link to a file may lead to other files, but the rest of its contents are the same.
        if is_new {
            self.parts.start = root.span;
            self.add_contents(fields);
        }
        true
    }

    fn follow_paths(&mut self, fields: &mut Fields<'_>, folder: &Path) {
        for node in items(fields.take("include")) {
            if let Some(name) = self.reader.text(node, "include")
                && let Err(message) = joined(folder, &name.text).and_then(|path| self.include(&path))
            {
                self.reader.errors.push(Diagnostic::new(node.span, message));
            }
        }
        for node in items(fields.take("patterns")) {
            if let Some(name) = self.reader.text(node, "patterns")
                && let Err(message) = joined(folder, &name.text).and_then(|path| self.add_patterns(&path))
            {
                self.reader.errors.push(Diagnostic::new(node.span, message));
            }
        }

        if let Some(model) = fields.take("model").and_then(|node| self.reader.text(node, "model")) {
            let path = match joined(folder, &model.text) {
                Ok(path) => path,
                Err(message) => return self.reader.errors.push(Diagnostic::new(model.span, message)),
            };

            if let Some((other, place)) = &self.parts.model
                && identity(other) != identity(&path)
            {
                self.reader.errors.push(differs("model", model.span, *place));
            }
            self.parts.model = Some((path, model.span));
        }
    }

    fn add_contents(&mut self, mut fields: Fields<'_>) {
        self.add_signals(fields.take("signals"));
        if let Some(node) = fields.take("deadlocks") {
            self.set_deadlocks(node);
        }
        for (name, body) in self.reader.pairs_in(fields.take("define"), "`define`") {
            self.add_define(name, body);
        }
        self.parts.assumptions.extend_from_slice(items(fields.take("assume")));
        self.parts.requirements.extend_from_slice(items(fields.take("requirements")));
        self.reader.finish(fields, "a catalog");
    }

    fn add_signals(&mut self, signals: Option<&Node>) {
        for (name, kind) in self.reader.pairs_in(signals, "`signals`") {
            self.parts.signals.get_or_insert_default().read(self.reader, name, kind);
        }

        if self.parts.signals.is_some()
            && let Some((_, model)) = self.parts.model
        {
            let span = signals.map_or(model, |node| node.span);
            let error = Diagnostic::new(span, "`signals` is for catalogs without a model");
            self.reader.errors.push(error.help("the model declares the names"));
        }
    }

    fn set_deadlocks(&mut self, node: &Node) {
        let Some(policy) = self.reader.choice(node, "deadlocks", &POLICIES) else { return };
        if let Some((other, place)) = self.parts.deadlocks
            && other != policy
        {
            self.reader.errors.push(differs("deadlocks", node.span, place));
        }
        self.parts.deadlocks = Some((policy, node.span));
    }

    fn add_define(&mut self, name: &Text, body: &Node) {
        let Some(parsed) = self.reader.name(name) else { return };
        let Op::Name(text) = parsed.op() else {
            self.reader.errors.push(Diagnostic::new(name.span, "a definition needs a simple name"));
            return;
        };

        // A broken definition keeps its name, so that its uses are not reported too.
        let body = self.reader.expression(body, text).unwrap_or(Expr::leaf(Op::Bool(true), body.span));
        self.parts.defines.push((Expr::leaf(parsed.op().clone(), name.span), body));
    }

    fn include(&mut self, path: &Path) -> Result<(), String> {
        let location = Location::of(path);
        if let Some(first) = self.open.iter().position(|open| *open == location) {
            let cycle = self.open[first..].iter().map(|open| open.file.as_path()).chain([path]);
            let names: Vec<_> = cycle.map(|file| file.file_name().unwrap_or_default().to_string_lossy()).collect();
            return Err(format!("these files include each other: {}", names.join(" -> ")));
        }
        if self.open.len() > MAX_INCLUDE_DEPTH {
            return Err(format!("includes can be nested at most {MAX_INCLUDE_DEPTH} deep"));
        }
        if self.visited.contains(&location) {
            return Ok(());
        }

        match input::read_text(path, self.sources)? {
            Ok(file) => _ = self.read(file, path),
            Err(error) => self.reader.errors.push(*error),
        }
        Ok(())
    }

    /// Adds the pattern in a file, or all those in a folder.
    fn add_patterns(&mut self, path: &Path) -> Result<(), String> {
        if !path.is_dir() {
            return self.add_pattern(path);
        }

        let files = walk::list(path, &["j2"], Ignored::Enter)?.files;
        if files.is_empty() {
            return Err(format!("there is no .j2 file in `{}`", path.display()));
        }
        for file in files {
            self.add_pattern(&file)?;
        }
        Ok(())
    }

    fn add_pattern(&mut self, path: &Path) -> Result<(), String> {
        // A link gives the pattern its own name.
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        if !self.pattern_files.insert((name.to_string(), identity(path))) {
            return Ok(());
        }
        self.files.insert(identity(path));

        let file = input::read_text(path, self.sources)?.map_err(Diagnostics::from);
        let pattern = file.and_then(|file| Pattern::read(&name, self.sources.text(file), file));
        let Some(pattern) = self.reader.checked(pattern) else { return Ok(()) };
        if BUILT_IN.iter().chain(&self.parts.patterns).any(|known| known.name == pattern.name) {
            return Err(format!("there is already a pattern `{}`; rename `{}`", pattern.name, path.display()));
        }
        self.parts.patterns.push(Arc::new(pattern));
        Ok(())
    }
}
