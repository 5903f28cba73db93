//! Asks a checker for the verdicts of requirements.

use specpat_engine::model::{Formula, Logic};
use specpat_engine::{ByFormula, Checker, Ending, Query, Stop, Verdict as Outcome};

use super::trial::Trial;
use crate::report::Verdict;
use crate::spec::{Requirement, Spec};
use crate::words::evidence::{self, Evidence};
use crate::words::health::{doubted, why_it_counts};

/// The formulas to check for a requirement: its demands, and under `cross_check` both forms of a pattern.
pub fn checked_forms(requirement: &Requirement, cross_check: bool) -> Vec<&Formula> {
    let forms = requirement.forms();
    if cross_check { forms.ltl.iter().chain(&forms.ctl).collect() } else { requirement.demands().collect() }
}

/// Gives each trial its verdict, vacuity aside.
pub fn judge(checker: &mut Checker, queries: &ByFormula<Query>, trials: &mut [Trial<'_>], cross_check: bool) {
    let formulas = trials.iter().flat_map(|trial| checked_forms(trial.requirement, cross_check));
    let outcomes = checker.check(formulas.map(|formula| &queries[formula]));
    for trial in trials.iter_mut() {
        let forms = checked_forms(trial.requirement, cross_check);
        let answered: Vec<_> = forms.into_iter().map(|formula| (formula, &outcomes[formula])).collect();
        record(trial, &answered);
    }
    evidence::name_influences(checker.model(), trials.iter_mut().map(|trial| (trial.requirement, &mut trial.result)));
}

/// Leaves undecided what may hold only because the assumptions demand something of the design.
pub fn doubt(checker: &mut Checker, queries: &ByFormula<Query>, spec: &Spec, trials: &mut [Trial<'_>]) {
    let holding: Vec<_> = trials.iter_mut().filter(|trial| trial.holds()).collect();
    let demands = holding.iter().flat_map(|trial| trial.requirement.demands());
    let doubts = checker.doubts(demands.map(|demand| &queries[demand]));

    for trial in holding {
        for demand in trial.requirement.demands() {
            match &doubts[demand] {
                Ok(None) => {}
                Ok(Some(doubt)) => {
                    let Evidence { run, reason } = doubted(doubt, demand, trial.requirement, spec);
                    trial.result.verdict = None;
                    trial.result.reason = reason;
                    trial.result.trace = Some(run);
                }
                Err(stop) => trial.leave_open("whether the assumptions hide a fault", stop),
            }
        }
    }
}

/// Gives `trial` the verdict that the outcomes of its forms add up to.
fn record(trial: &mut Trial<'_>, outcomes: &[(&Formula, &Outcome)]) {
    let requirement = trial.requirement;
    let mut failure = None;
    let mut stop = None;
    let mut has_holding_form = false;
    for &(formula, outcome) in outcomes {
        let is_demand = requirement.demands().any(|demand| demand == formula);
        match outcome {
            Outcome::Holds(_) => has_holding_form = true,
            Outcome::Fails(found) => failure = failure.or(Some((formula, found))),
            // A pattern's forms are equivalent, so a second one that the engine cannot take is not missed.
            Outcome::Unknown(Stop::Unsupported(_)) if !is_demand => {}
            Outcome::Unknown(reason @ Stop::Internal(_)) => return trial.give_up(reason),
            Outcome::Unknown(reason) => stop = stop.or(Some(reason)),
            Outcome::Distance(_) => unreachable!("a requirement asks for no distance"),
        }
    }

    let Some((formula, found)) = failure else {
        match stop {
            Some(stop) => trial.give_up(stop),
            None => trial.result.verdict = Some(Verdict::Holds),
        }
        return;
    };
    // Two forms that agree on every infinite run may differ in when their failure is certain.
    let is_cut_short = matches!(found.ending(), Ending::CutShort(_));
    if has_holding_form && !is_cut_short && !requirement.forms().are_independent {
        return trial.give_up(&Stop::Internal("the LTL and the CTL form disagree on this model".to_string()));
    }

    let Evidence { run, reason } = evidence::failure(found, formula, Some(requirement));
    let result = &mut trial.result;
    result.verdict = Some(Verdict::Fails);
    result.trace = Some(run);
    result.reason = reason;
    if has_holding_form && !is_cut_short {
        let logic = if formula.logic() == Logic::Ltl { "ltl" } else { "ctl" };
        result.reason = Some(format!("Only its `{logic}` form fails, so its two forms do not say the same."));
    }
    if let Some(remark) = why_it_counts(found.ending()) {
        result.reason = Some(result.reason.take().map_or(remark.to_string(), |reason| format!("{reason} {remark}")));
    }
}
