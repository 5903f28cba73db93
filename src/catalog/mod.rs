//! Catalogs: requirements in YAML, and the model or signals that they speak of.

mod defines;
mod edges;
mod entry;
mod example;
mod family;
mod files;
mod names;
mod read;
mod schema;
mod selection;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use specpat_engine::model::{Checked, Model};
use specpat_engine::source::{Diagnostic, FileId, Sources, Span, in_order};
use specpat_engine::syntax::Expr;

pub use self::defines::Defines;
pub use self::entry::{Body, Condition, Entry};
pub use self::example::Example;
pub use self::files::{find, own_patterns};
pub use self::names::{booleans, declaring, values_of};
use self::read::EntryReader;
pub use self::schema::schema;
pub use self::selection::Selection;
use crate::input::{self, BadInput};
use crate::pattern::{Library, Pattern};
use crate::report::Verdict;
use crate::yaml::Reader;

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

/// A catalog with all that it includes, free of errors.
#[derive(Default)]
pub struct Catalog {
    pub start: Span,
    pub model_path: Option<PathBuf>,
    /// The model or the signals, with the catalog's definitions added.
    pub model: Option<Model>,
    pub deadlocks: Deadlocks,
    pub defines: Defines,
    pub own_patterns: Vec<Arc<Pattern>>,
    pub assumptions: Vec<Entry>,
    pub requirements: Vec<Entry>,
}

impl Catalog {
    /// Reads a catalog and its model, or the model `instead`. It reports every error that they have.
    ///
    /// [`crate::Workspace::open`] also proves the catalog's own patterns.
    pub(crate) fn read(
        file: FileId,
        instead: Option<&Path>,
        sources: &mut Sources,
        library: &mut Library,
    ) -> Result<Catalog, BadInput> {
        let (mut reader, mut messages) = (Reader::default(), Vec::new());
        let Some(mut parts) = files::gather(file, sources, &mut reader).0 else {
            return Err(in_order(reader.errors).into());
        };
        let model_path = instead.map(Path::to_path_buf).or_else(|| parts.model.as_ref().map(|(path, _)| path.clone()));
        let model = match (&model_path, parts.signals.take()) {
            (Some(path), _) => Some(input::read_model(path, sources)),
            (None, signals) => signals.map(|signals| {
                let items = signals.into_iter().collect::<Option<_>>().ok_or_else(BadInput::default)?;
                Ok(declaring(items, parts.start)?)
            }),
        };
        let is_model_broken = matches!(model, Some(Err(_)));
        let mut model = model.transpose().unwrap_or_else(|bad| {
            reader.errors.extend(bad.diagnostics);
            match parts.model.as_ref().filter(|_| instead.is_none()) {
                Some((_, span)) => reader.errors.extend(
                    bad.messages
                        .into_iter()
                        .map(|message| Diagnostic::new(*span, message).help("the path is relative to the catalog")),
                ),
                None => messages = bad.messages,
            }
            None
        });
        let defines = Defines::new(parts.defines, &mut reader.errors);
        match &mut model {
            Some(model) => names::add_defines(model, &defines, &mut reader.errors),
            None if is_model_broken => {}
            None => defines.plain().iter().for_each(|(_, body)| names::misspelt_truths(body, &mut reader.errors)),
        }

        let mut entries = EntryReader {
            reader,
            library,
            model: model.as_mut(),
            is_model_broken,
            defines: &defines,
            own: &parts.patterns,
            count: 0,
        };
        let [assumptions, requirements] = [&parts.assumptions, &parts.requirements]
            .map(|nodes| nodes.iter().flat_map(|node| entries.family(node)).collect());
        let mut errors = entries.reader.errors;
        if parts.requirements.is_empty() {
            errors
                .push(Diagnostic::new(parts.start, "the catalog has no `requirements`, so a pass would mean nothing"));
        }
        let deadlocks = parts.deadlocks.map(|(policy, _)| policy).unwrap_or_default();
        let catalog = Catalog {
            start: parts.start,
            model_path,
            model,
            deadlocks,
            defines,
            own_patterns: parts.patterns,
            assumptions,
            requirements,
        };
        catalog.check_entries(&mut errors);
        if errors.is_empty() && messages.is_empty() {
            Ok(catalog)
        } else {
            Err(BadInput { diagnostics: in_order(errors), messages })
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.assumptions.iter().chain(&self.requirements)
    }

    /// The names and their types, with no behaviour. Without a model or signals, every name is a boolean.
    pub fn signals(&self) -> Checked<Model> {
        if let Some(model) = &self.model {
            return Ok(model.clone().without_behaviour());
        }
        let plain = self.defines.plain();
        let written: Vec<&Expr> =
            self.entries().flat_map(Entry::expressions).chain(plain.iter().map(|(_, body)| body)).collect();
        let advise = |error: Diagnostic| error.help("a name is a boolean unless `signals` or a model declares it");
        let mut model = booleans(written.iter().copied(), &self.defines)?;
        let mut errors = model.add_defines(&plain).err().unwrap_or_default();
        errors.extend(
            self.entries().flat_map(Entry::expressions).filter_map(|expr| model.expression(expr).err()).flatten(),
        );
        if errors.is_empty() { Ok(model) } else { Err(in_order(errors).into_iter().map(advise).collect()) }
    }

    fn check_entries(&self, errors: &mut Vec<Diagnostic>) {
        let mut first_use = FxHashMap::default();
        for entry in self.entries() {
            let error = || Diagnostic::new(entry.span, format!("the id `{}` is used twice", entry.id));
            match first_use.insert(&entry.id, entry.span) {
                Some(first) if first == entry.span => {
                    errors.push(error().help("put each name of `for_each` into the id, as in `LIVE-{dir}`"))
                }
                Some(first) => errors.push(error().related(first, "first used here")),
                None => {}
            }
        }
        for entry in &self.assumptions {
            if !entry.has_ltl() {
                let error = Diagnostic::new(entry.span, "an assumption picks out runs, which CTL cannot do");
                errors.push(error.help("write it as a pattern with an LTL form, or under `ltl`"));
            } else if entry.expect != Verdict::Holds {
                errors.push(Diagnostic::new(entry.span, "an assumption is not judged, so it takes no `expect`"));
            }
        }
    }
}
