//! A catalog with all that it includes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use specpat_engine::model::{Model, Signature};
use specpat_engine::source::{Diagnostic, Diagnostics, FileId, Sources, Span};

use super::conditions::{Declarations, Vocabulary};
use super::defines::Defines;
use super::entry::Entry;
use super::files::{self, Deadlocks, Parts};
use super::read::{EntryReader, Made};
use super::slips;
use crate::input::{self, BadInput};
use crate::pattern::{Library, Pattern};
use crate::report::Verdict;
use crate::yaml::{Node, Reader};

/// A catalog with all that it includes, free of errors. [`Spec`](crate::spec::Spec) is its typed form.
#[derive(Clone)]
pub struct Catalog {
    /// The start of its file.
    pub start: Span,
    /// The file of its model, if it has one.
    pub model_path: Option<PathBuf>,
    /// The model, or the free `signals`, with the catalog's definitions added. It is `None` if neither is given.
    pub model: Option<Model>,
    /// What to do about a state with no successor.
    pub deadlocks: Deadlocks,
    /// The patterns that it defines.
    pub own_patterns: Vec<Arc<Pattern>>,
    /// The entries that pick out the runs to judge.
    pub assumptions: Vec<Arc<Entry>>,
    /// The entries to judge.
    pub requirements: Vec<Arc<Entry>>,
    pub(crate) defines: Arc<Defines>,
    /// The proofs of its own patterns that a limit has cut short, each as a sentence.
    pub(crate) unproved: Vec<String>,
}

impl Catalog {
    /// Reads a catalog and its model, or the model `instead`. It reports every error that they have.
    pub(crate) fn read(
        file: FileId,
        instead: Option<&Path>,
        sources: &mut Sources,
        library: &mut Library,
    ) -> Result<Catalog, BadInput> {
        let mut reader = Reader::default();
        let Some(mut parts) = files::gather(file, sources, &mut reader).0 else {
            return Err(Diagnostics::from(reader.errors).into());
        };

        let model_path = instead.or(parts.model.as_ref().map(|(path, _)| path.as_path())).map(Path::to_path_buf);
        let (model, messages) = match read_model(&mut parts, instead, sources) {
            Ok(model) => (model, None),
            Err(BadInput { diagnostics, messages }) => {
                reader.errors.extend(diagnostics);
                (None, Some(messages))
            }
        };

        let defines = Defines::new(parts.defines, &mut reader.errors);
        let model = model.map(|model| with_defines(model, &defines, &mut reader.errors));
        let declarations = match (&model, &messages) {
            (Some(model), _) => Declarations::Known(model.signature()),
            (None, Some(_)) => Declarations::Broken,
            (None, None) => Declarations::Missing,
        };
        if let Declarations::Missing = declarations {
            for (_, body) in defines.plain() {
                slips::misspelt_truths(&body, &mut reader.errors);
            }
        }

        let mut entries = EntryReader {
            reader: &mut reader,
            library,
            vocabulary: Vocabulary { declarations, defines: &defines },
            own_patterns: &parts.patterns,
            made: Made::default(),
        };
        let mut read_all =
            |nodes: &[Node]| nodes.iter().flat_map(|node| entries.family(node)).map(Arc::new).collect::<Vec<_>>();
        let assumptions = read_all(&parts.assumptions);
        let requirements = read_all(&parts.requirements);

        let mut errors = reader.errors;
        if parts.requirements.is_empty() {
            let message = "the catalog has no `requirements`, so a pass would mean nothing";
            errors.push(Diagnostic::new(parts.start, message));
        }
        let catalog = Catalog {
            start: parts.start,
            model_path,
            model,
            deadlocks: parts.deadlocks.map_or(Deadlocks::default(), |(policy, _)| policy),
            own_patterns: parts.patterns,
            assumptions,
            requirements,
            defines: Arc::new(defines),
            unproved: Vec::new(),
        };
        catalog.check_ids(&mut errors);
        catalog.check_assumptions(&mut errors);

        if errors.is_empty() && messages.is_none() {
            return Ok(catalog);
        }
        Err(BadInput { messages: messages.unwrap_or_default(), ..Diagnostics::from(errors).into() })
    }

    /// The assumptions, then the requirements.
    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.assumptions.iter().chain(&self.requirements)
    }

    /// The names that its model or its `signals` declare, with its definitions.
    pub fn declared(&self) -> Option<&Arc<Signature>> {
        self.model.as_ref().map(Model::signature)
    }

    fn check_ids(&self, errors: &mut Vec<Diagnostic>) {
        let mut first_use = FxHashMap::default();
        for entry in self.entries() {
            let Some(first) = first_use.insert(&entry.id, entry.span) else { continue };
            let error = Diagnostic::new(entry.span, format!("the id `{}` is used twice", entry.id));
            errors.push(if first == entry.span {
                error.help("put each name of `for_each` into the id, as in `LIVE-{dir}`")
            } else {
                error.related(first, "first used here")
            });
        }
    }

    fn check_assumptions(&self, errors: &mut Vec<Diagnostic>) {
        for entry in &self.assumptions {
            if entry.forms.ltl.is_none() {
                let error = Diagnostic::new(entry.span, "an assumption picks out runs, which CTL cannot do");
                errors.push(error.help("write it as a pattern with an LTL form, or under `ltl`"));
            } else if !entry.forms.is_linear() {
                let message = "an assumption picks out runs, but the `ctl` of this one says more than single runs can";
                errors.push(Diagnostic::new(entry.span, message).help("remove its `ctl`, or make that a requirement"));
            } else if entry.expect != Verdict::Holds {
                errors.push(Diagnostic::new(entry.span, "an assumption is not judged, so it takes no `expect`"));
            }
        }
    }
}

/// The model, or the free signals, if the catalog has either.
fn read_model(parts: &mut Parts, instead: Option<&Path>, sources: &mut Sources) -> Result<Option<Model>, BadInput> {
    if let Some(path) = instead {
        return input::read_model(path, sources).map(Some);
    }
    if let Some((path, span)) = &parts.model {
        return input::read_model(path, sources).map(Some).map_err(|mut bad| {
            for message in bad.messages.drain(..) {
                bad.diagnostics.push(Diagnostic::new(*span, message).help("the path is relative to the catalog"));
            }
            bad
        });
    }
    match parts.signals.take() {
        Some(signals) => Ok(Some(Model::free(signals.signature()?))),
        None => Ok(None),
    }
}

fn with_defines(model: Model, defines: &Defines, errors: &mut Vec<Diagnostic>) -> Model {
    let known = model.defines().len();
    let (model, broken) = model.with_definitions(&defines.plain());
    errors.extend(broken);

    for define in &model.defines()[known..] {
        slips::impossible_tests(&model, &define.body, errors);
    }
    for name in defines.temporal() {
        if model.term(name).is_ok() {
            errors.push(Diagnostic::new(name.span(), format!("`{name}` is declared already")));
        }
    }
    model
}
