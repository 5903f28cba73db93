//! The jobs of the commands. Each only builds formulas, asks the engine, and words what comes back.

mod analyze;
mod check;
mod crosscheck;
mod diff;
mod evidence;
mod examples;
mod health;
mod illustrate;
mod narrate;
mod restated;
mod vacuity;
mod verify;

use std::path::Path;

use specpat_engine::source::Sources;
use specpat_engine::{Options, Stop};

pub use self::analyze::Analyze;
pub use self::verify::Verify;
use crate::catalog::{Catalog, Entry};
use crate::export::meaning;
use crate::input::BadInput;
use crate::pattern::{Library, without_weak_until};
use crate::report::{Finding, Place, Quote, Report, Subject};

/// The files that have been read, and the limits on each search. Its methods are the commands.
#[derive(Default)]
pub struct Workspace {
    /// What [`BadInput::render`] needs to show an error in its place.
    pub sources: Sources,
    pub options: Options,
    library: Library,
}

impl Workspace {
    /// Reads a catalog with its model, or the model `instead`, and proves the patterns that it defines.
    pub fn open(&mut self, path: &Path, instead: Option<&Path>) -> Result<Catalog, BadInput> {
        let file = crate::input::read_text(path, &mut self.sources)??;
        let catalog = Catalog::read(file, instead, &mut self.sources, &mut self.library)?;
        self.prove_own_patterns(&catalog).map(|()| catalog)
    }
}

fn subject_of(entry: &Entry, sources: &Sources) -> Subject {
    let [formula, ctl] = [entry.ltl(), entry.ctl()].map(|form| form.map(|form| without_weak_until(&form).to_string()));
    Subject {
        id: entry.id.clone(),
        place: Some(Place::of(entry.span, sources)),
        text: entry.text.clone(),
        tags: entry.tags.clone(),
        source: entry.source.clone(),
        meaning: Some(meaning(entry)),
        formula,
        ctl,
    }
}

/// The report for what could not be encoded within the user's limits. Any other error stays one.
fn unjudged<R: Finding>(mut results: Vec<R>, give_up: fn(&mut R, &Stop), bad: BadInput) -> Result<Report<R>, BadInput> {
    let stop = bad.stop().ok_or(bad)?;
    results.iter_mut().for_each(|finding| give_up(finding, &stop));
    Ok(Report { results, undecided: vec![format!("The model could not be encoded: {stop}.")], ..Report::default() })
}

fn quote(entry: &Entry, sources: &Sources) -> Quote {
    Quote {
        place: Place::of(entry.span, sources),
        id: Some(entry.id.clone()),
        text: entry.text.clone().unwrap_or_else(|| meaning(entry)),
    }
}
