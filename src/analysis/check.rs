//! Checks the properties in an SMV file, with NuSMV's verdicts and the model's problems beside them.

use std::path::Path;

use specpat_engine::source::{Diagnostic, Sources};
use specpat_engine::syntax::ast::Kind;
use specpat_engine::{Checker, Distance, Verdict as Outcome};

use super::health::Examination;
use super::{Workspace, evidence};
use crate::input::{self, BadInput};
use crate::report::{Cell, Finding, Place, Report, Verdict};

impl Workspace {
    /// Checks the properties in an SMV file. `observe` sees the checker when its work is done.
    pub fn check(
        &mut self,
        path: &Path,
        count_states: bool,
        observe: impl FnOnce(Checker),
    ) -> Result<Report, BadInput> {
        let mut checker = Checker::new(input::read_model(path, &mut self.sources)?, self.options.clone())?;
        let report = check(&mut checker, &path.display().to_string(), count_states, &self.sources)?;
        observe(checker);
        Ok(report)
    }
}

fn check(checker: &mut Checker, model: &str, count_states: bool, sources: &Sources) -> Result<Report, Vec<Diagnostic>> {
    let properties = checker.model().properties.clone();
    let queries = checker.prepare(properties.iter().map(|property| &property.formula))?;
    let mut report = Report::default();
    let mut examination = Examination { checker, model, sources, report: &mut report };
    let states = examination.states();
    // A model that is known to get stuck has failed already, and invariants do not care whether any run goes on.
    let runs_matter =
        !matches!(states.dead_end, Ok(Some(_))) || properties.iter().any(|property| property.kind != Kind::Invariant);
    examination
        .report_dead_end(states.dead_end, "As in NuSMV, CTL and LTL properties ignore the runs that end this way.");
    let has_run = if runs_matter { examination.runs(states.has_start, &[]) } else { None };

    for ((number, property), outcome) in properties.iter().enumerate().zip(checker.check(&queries)) {
        let context = if property.instance.is_empty() { String::new() } else { format!(" IN {}", property.instance) };
        let mut finding = Finding {
            id: property.name.clone().unwrap_or_else(|| number.to_string()),
            kind: Some(["ctl", "compute", "ltl", "psl", "invar"][property.kind as usize].to_string()),
            place: Some(Place::of(property.written.span(), sources)),
            formula: Some(format!("{}{context}", property.written)),
            ..Finding::default()
        };
        let is_tested = if property.kind == Kind::Invariant { states.has_start } else { has_run != Some(false) };
        match outcome {
            Outcome::Holds(_) if is_tested => finding.verdict = Some(Verdict::Holds),
            Outcome::Holds(_) => finding.conclude(Verdict::Vacuous, "It holds only because the model has no run."),
            Outcome::Fails(found) => {
                finding.verdict = Some(Verdict::Fails);
                evidence::attach(&mut finding, checker.model_mut(), &property.formula, &found, None);
            }
            Outcome::Distance(Distance::Steps(steps)) => finding.value = Some(Cell::Int(steps as i64)),
            Outcome::Distance(Distance::Infinite) => finding.value = Some(Cell::Text("infinity".into())),
            Outcome::Distance(Distance::Undefined) => finding.value = Some(Cell::Text("undefined".into())),
            Outcome::Unknown(stop) => finding.give_up(&stop),
        }
        report.results.push(finding);
    }
    if properties.is_empty() {
        report.notes.push(format!("{model} has no properties, so only its runs were examined."));
    }
    if count_states {
        match checker.reachable(false) {
            Ok(reachable) => report.reachable_states = Some(reachable.states.to_string()),
            Err(stop) => report.undecided.push(format!("The number of reachable states is unknown: {stop}.")),
        }
    }
    Ok(report)
}
