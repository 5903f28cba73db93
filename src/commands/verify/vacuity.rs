//! Tells the requirements that hold from those that are merely never put to the test.

use rustc_hash::FxHashMap;
use specpat_engine::model::Formula;
use specpat_engine::{ByFormula, Checker, Error, Health, Query, Searched, Stop};

use super::trial::Trial;
use crate::report::{Verdict, Verified};
use crate::spec::{Cause, Premise, Requirement};

use crate::words::vacuity::{missing, needed_conditions, untested};

const QUESTION: &str = "whether any tests it";

/// For each formula that was asked, whether some run breaks it.
type Answers = FxHashMap<Formula, Searched<bool>>;

/// Looks again at each result that holds. `queries` has the premises of its requirement.
pub fn judge(checker: &mut Checker, queries: &ByFormula<Query>, health: &Health, trials: &mut [Trial<'_>]) {
    let holding: Vec<_> = trials.iter_mut().filter(|trial| trial.holds()).collect();
    if health.has_run == Some(Ok(false)) {
        for trial in holding {
            trial.result.conclude(Verdict::Vacuous, "It holds only because no run is left to judge.");
        }
        return;
    }

    let mut prepared = Vec::new();
    let mut further = Vec::new();
    for Trial { requirement, .. } in &holding {
        prepared.extend(
            requirement.premises().iter().map(|premise| (&premise.untested, queries[&premise.untested].clone())),
        );
        for premise in requirement.branch_premises() {
            further.push(&premise.untested);
            further.extend(&premise.waiver);
        }
    }
    let answers = ask(checker, prepared, &further);

    let mut idle = Vec::new();
    for trial in holding {
        let requirement = trial.requirement;
        match (idle_premise(requirement, &answers), &health.has_run) {
            (_, Some(Err(Stop::Paused))) => trial.give_up(&Stop::Paused),
            (Ok(Some(premise)), _) => idle.push((requirement, premise, &mut trial.result)),
            (Err(stop), _) => trial.leave_open(QUESTION, &stop),
            (Ok(None), Some(Err(_)) | None) if requirement.premises().is_empty() => {
                trial.leave_open(QUESTION, &Stop::Unsupported("the model may have no run"));
            }
            (Ok(None), _) => {}
        }
    }
    explain(checker, idle);
}

/// Asks `queries` and `further` in one search. A formula that can be without a value gets no answer.
fn ask<'a>(checker: &mut Checker, mut queries: Vec<(&'a Formula, Query)>, further: &[&'a Formula]) -> Answers {
    let mut answers = Answers::default();
    let mut pending = vec![further];
    while let Some(formulas) = pending.pop() {
        match checker.prepare(formulas.iter().copied()) {
            Ok(prepared) => queries.extend(formulas.iter().map(|&formula| (formula, prepared[formula].clone()))),
            Err(Error::Invalid(_)) if formulas.len() > 1 => pending.extend(formulas.chunks(1)),
            Err(Error::Invalid(_)) => {}
            Err(Error::Stopped(stop)) => {
                answers.extend(formulas.iter().map(|&formula| (formula.clone(), Err(stop.clone()))));
            }
        }
    }

    let can_fail = checker.can_fail_on_whole_runs(queries.iter().map(|(_, query)| query));
    for (formula, _) in queries {
        answers.insert(formula.clone(), can_fail[formula].clone());
    }
    answers
}

/// The first premise that no run meets. One that is undecided matters only if there is no such premise.
fn idle_premise<'a>(requirement: &'a Requirement, answers: &Answers) -> Searched<Option<&'a Premise>> {
    let mut outcome = Ok(None);
    for premise in requirement.premises().iter().chain(requirement.branch_premises()) {
        match is_idle(premise, answers) {
            Ok(true) => return Ok(Some(premise)),
            Ok(false) => {}
            Err(stop) => outcome = Err(stop),
        }
    }
    outcome
}

fn is_idle(premise: &Premise, answers: &Answers) -> Searched<bool> {
    let Some(is_met) = answers.get(&premise.untested) else { return Ok(false) };
    if is_met.clone()? {
        return Ok(false);
    }
    match &premise.waiver {
        Some(waiver) => answers.get(waiver).map_or(Ok(false), Clone::clone),
        None => Ok(true),
    }
}

/// Where a condition that a trigger rests on never holds at all, that is the more useful thing to say.
fn explain(checker: &mut Checker, idle: Vec<(&Requirement, &Premise, &mut Verified)>) {
    let needed = |requirement, premise: &Premise| match premise.cause {
        Cause::Trigger => needed_conditions(requirement),
        Cause::Length | Cause::Antecedent(_) | Cause::Forbidden(_) => Vec::new(),
    };

    let mut absences = Vec::new();
    for (requirement, premise, _) in &idle {
        absences.extend(needed(requirement, premise).into_iter().map(|(absence, _)| absence));
    }
    let occurs = ask(checker, Vec::new(), &absences.iter().collect::<Vec<_>>());

    for (requirement, premise, result) in idle {
        let absent =
            needed(requirement, premise).into_iter().find(|(absence, _)| occurs.get(absence) == Some(&Ok(false)));
        let clause = absent.map_or_else(|| missing(requirement, premise), |(_, clause)| clause);
        result.conclude(Verdict::Vacuous, untested(requirement, premise, &clause));
    }
}
