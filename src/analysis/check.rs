//! Checks the properties in an SMV file, with NuSMV's verdicts and the model's problems beside them.

use std::path::Path;

use specpat_engine::model::Property;
use specpat_engine::source::Sources;
use specpat_engine::syntax::ast::Kind;
use specpat_engine::{Checker, Query, Verdict as Outcome};

use super::health::Examination;
use super::{Workspace, evidence, unjudged};
use crate::input::{self, BadInput};
use crate::report::{Answer, CheckedProperty, Place, PropertyKind, Report, Subject, Verdict};

impl Workspace {
    /// Checks the properties in an SMV file. `observe` sees the checker when its work is done.
    pub fn check(
        &mut self,
        path: &Path,
        count_states: bool,
        observe: impl FnOnce(Checker),
    ) -> Result<Report<CheckedProperty>, BadInput> {
        let model = input::read_model(path, &mut self.sources)?;
        let properties = model.properties.clone();
        let findings = Vec::from_iter(
            properties.iter().enumerate().map(|(number, property)| finding(number, property, &self.sources)),
        );
        let prepared = Checker::new(model, self.options.clone()).and_then(|mut checker| {
            Ok((checker.prepare(properties.iter().map(|property| &property.formula))?, checker))
        });
        let (queries, mut checker) = match prepared {
            Ok(prepared) => prepared,
            Err(errors) => return unjudged(findings, CheckedProperty::give_up, errors.into()),
        };
        let report = check(&mut checker, &queries, findings, &path.display().to_string(), count_states, &self.sources);
        observe(checker);
        Ok(report)
    }
}

fn finding(number: usize, property: &Property, sources: &Sources) -> CheckedProperty {
    let context = if property.instance.is_empty() { String::new() } else { format!(" IN {}", property.instance) };
    let kind = match property.kind {
        Kind::Ctl => PropertyKind::Ctl,
        Kind::Compute => PropertyKind::Compute,
        Kind::Ltl => PropertyKind::Ltl,
        Kind::Psl => PropertyKind::Psl,
        Kind::Invariant => PropertyKind::Invariant,
    };
    let subject = Subject {
        id: property.name.clone().unwrap_or_else(|| number.to_string()),
        place: Some(Place::of(property.written.span(), sources)),
        formula: Some(format!("{}{context}", property.written)),
        ..Subject::default()
    };
    CheckedProperty::new(subject, kind)
}

fn check(
    checker: &mut Checker,
    queries: &[Query],
    findings: Vec<CheckedProperty>,
    model: &str,
    count_states: bool,
    sources: &Sources,
) -> Report<CheckedProperty> {
    let properties = checker.model().properties.clone();
    let mut report = Report::default();
    let mut examination = Examination { checker, model, sources, report: &mut report };
    let states = examination.states();
    // A model that is known to get stuck has failed already, and invariants do not care whether any run goes on.
    let runs_matter =
        !matches!(states.dead_end, Ok(Some(_))) || properties.iter().any(|property| property.kind != Kind::Invariant);
    examination
        .report_dead_end(states.dead_end, "As in NuSMV, CTL and LTL properties ignore the runs that end this way.");
    let has_run = if runs_matter { examination.runs(states.has_start, &[]) } else { None };

    for ((property, mut finding), outcome) in properties.iter().zip(findings).zip(checker.check(queries)) {
        let is_tested = if property.kind == Kind::Invariant { states.has_start } else { has_run != Some(false) };
        match outcome {
            Outcome::Holds(_) if is_tested => finding.answer = Some(Answer::Verdict(Verdict::Holds)),
            Outcome::Holds(_) => finding.conclude(Verdict::Vacuous, "It holds only because the model has no run."),
            Outcome::Fails(found) => {
                finding.answer = Some(Answer::Verdict(Verdict::Fails));
                (finding.trace, finding.reason) = evidence::of(checker.model_mut(), &property.formula, &found, None);
            }
            Outcome::Distance(distance) => finding.answer = Some(Answer::Value(distance)),
            Outcome::Unknown(stop) => finding.give_up(&stop),
        }
        report.results.push(finding);
    }
    if properties.is_empty() {
        report.notes.push(format!("{model} has no properties, so only its runs were examined."));
    }
    if count_states {
        match checker.reachable(false) {
            Ok(reachable) => report.overall.reachable_states = Some(reachable.states.to_string()),
            Err(stop) => report.undecided.push(format!("The number of reachable states is unknown: {stop}.")),
        }
    }
    report
}
