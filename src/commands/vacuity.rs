//! Tells the requirements that hold from those that are merely never put to the test.

use specpat_engine::model::Formula;
use specpat_engine::{ByFormula, Checker, Health, Query, Stop};

use crate::report::{Verdict, Verified};
use crate::spec::{Premise, Requirement};
use crate::words::vacuity::{missing, needed_conditions};

/// Looks again at each result that holds. `queries` has the premises of its requirement.
pub fn judge(
    checker: &mut Checker,
    queries: &ByFormula<Query>,
    health: &Health,
    batch: &mut [(&Requirement, Verified)],
) {
    let holding: Vec<_> = batch.iter_mut().filter(|(_, result)| result.verdict == Some(Verdict::Holds)).collect();
    if health.has_run == Some(Ok(false)) {
        for (_, result) in holding {
            result.conclude(Verdict::Vacuous, "It holds only because no run is left to judge.");
        }
        return;
    }

    let premises = holding.iter().flat_map(|(requirement, _)| requirement.premises());
    let is_tested = checker.can_fail_on_whole_runs(premises.map(|premise| &queries[&premise.untested]));

    let mut untested = Vec::new();
    for (requirement, result) in holding {
        let answers = || requirement.premises().iter().map(|premise| (premise, &is_tested[&premise.untested]));
        if let Some((premise, _)) = answers().find(|(_, answer)| **answer == Ok(false)) {
            untested.push((*requirement, premise, result));
        } else if let Some(stop) = answers().find_map(|(_, answer)| answer.as_ref().err()) {
            leave_open(result, stop);
        } else if requirement.premises().is_empty() && health.has_run != Some(Ok(true)) {
            leave_open(result, &Stop::Unsupported("the model may have no run"));
        }
    }
    explain(checker, untested);
}

fn leave_open(result: &mut Verified, stop: &Stop) {
    result.verdict = None;
    result.reason = Some(format!("No run breaks it, but whether any tests it is undecided: {stop}."));
}

/// Where one of a requirement's conditions never holds at all, that is the more useful thing to say.
fn explain(checker: &mut Checker, untested: Vec<(&Requirement, &Premise, &mut Verified)>) {
    let needed = untested.iter().flat_map(|(requirement, ..)| needed_conditions(requirement));
    let absences: Vec<Formula> = needed.map(|(condition, _)| condition.formula.never()).collect();
    let occurs = checker.prepare(&absences).ok().map(|queries| checker.can_fail_on_whole_runs(&queries));
    let never_holds = |formula: &Formula| occurs.as_ref().is_some_and(|occurs| occurs[&formula.never()] == Ok(false));

    for (requirement, premise, result) in untested {
        let absent = needed_conditions(requirement).into_iter().find(|(condition, _)| never_holds(&condition.formula));
        let clause = absent.map_or_else(|| missing(requirement, premise), |(_, clause)| clause);
        result.conclude(Verdict::Vacuous, format!("It is never put to the test: {clause}."));
    }
}
