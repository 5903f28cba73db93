//! The jobs of the commands. Each only builds formulas, asks the checker, and words what comes back.

mod check;
mod crosscheck;
mod health;
mod vacuity;
mod verify;

use specpat_engine::source::Sources;
use specpat_engine::{Checker, Counterexample};

pub use self::check::check;
pub use self::crosscheck::{crosscheck, crosscheck_library};
pub use self::verify::Verification;
use crate::catalog::Entry;
use crate::report::{Finding, Place, Run};

/// A finding about `entry`, still without a verdict.
fn finding_for(entry: &Entry, sources: &Sources) -> Finding {
    Finding {
        id: entry.id.clone(),
        place: Some(Place::of(entry.span, sources)),
        text: entry.text.clone(),
        tags: entry.tags.clone(),
        source: entry.source.clone(),
        meaning: entry.meaning(),
        ..Finding::default()
    }
}

/// Adds a counterexample to `formula` to the finding.
fn attach(finding: &mut Finding, checker: &Checker, formula: &specpat_engine::model::Formula, found: &Counterexample) {
    let model = checker.model();
    let focus = model.support([formula.expr()]).into_iter().map(|var| model.variable(var).name.clone()).collect();
    finding.trace = Some(Run { focus, ..Run::new(model, found.trace()) });
    if !found.is_whole_evidence() {
        finding.reason = Some(
            "The failure rests on the other runs from the last state shown too, which one trace cannot show."
                .to_string(),
        );
    }
}
