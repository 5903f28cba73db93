//! From a trace to what a report shows of it.

use specpat_engine::model::{Formula, Model, Trace};
use specpat_engine::syntax::ast::Role;
use specpat_engine::{Counterexample, Timeline};

use super::narrate::Story;
use crate::report::{Run, Verified};
use crate::spec::Requirement;

/// A loop is written out for up to this many steps, if that shows the whole failure.
const MAX_UNROLLED: usize = 60;

/// A sentence gives the values of at most this many variables.
const MAX_VALUES: usize = 8;

/// A run, and how it breaks its requirement if that can be said.
pub struct Evidence {
    pub run: Run,
    pub reason: Option<String>,
}

/// The shortest start of `trace` that breaks `formula` however it goes on, or else all of it.
pub fn shortened(trace: &Trace, formula: &Formula) -> Trace {
    let most = if trace.drifting.is_empty() { trace.steps.len().max(MAX_UNROLLED) } else { trace.steps.len() };
    match Timeline::certain_failure(trace, formula, most) {
        Some(length) => trace.prefix(length),
        None => trace.clone(),
    }
}

/// A run of only the variables that `formula` reads.
pub fn sketch(trace: &Trace, formula: &Formula, requirement: &Requirement) -> Evidence {
    annotated(Run::of(trace, formula.support()), trace, formula, Some(requirement))
}

/// A counterexample to `formula`, which may be a form of `requirement`.
pub fn failure(found: &Counterexample, formula: &Formula, requirement: Option<&Requirement>) -> Evidence {
    let trace = shortened(found.trace(), formula);
    let mut evidence = annotated(Run::new(&trace), &trace, formula, requirement);
    if evidence.reason.is_none() && !found.is_whole_evidence() {
        let reason = "The failure rests on the other runs from the last state shown too, which one trace cannot show.";
        evidence.reason = Some(reason.to_string());
    }
    evidence
}

/// Where a failure rests on runs that its trace cannot show, says what is special about the state that they start from.
pub fn name_influences<'a>(model: &Model, results: impl Iterator<Item = (&'a Requirement, &'a mut Verified)>) {
    let influences = std::cell::LazyCell::new(|| model.influences());
    for (requirement, result) in results {
        // A failure in CTL alone has a reason exactly if its trace is not the whole evidence.
        let (None, Some(formula)) = (&requirement.forms().ltl, &requirement.forms().ctl) else { continue };
        let (Some(reason), Some(run)) = (&mut result.reason, &result.trace) else { continue };
        let Some(state) = run.trace().steps.last() else { continue };

        // What no run can change is the likeliest cause, so it comes first.
        let mut variables = influences(formula);
        variables.retain(|&var| model.variable(var).role != Role::Input);
        variables.sort_by_key(|&var| model.variable(var).role != Role::Frozen);

        let mut values = Vec::new();
        for &var in variables.iter().take(MAX_VALUES) {
            values.push(format!("`{} = {}`", model.variable(var).name, model.show(&state[var.index()])));
        }
        if variables.len() > MAX_VALUES {
            values.push(format!("and {} more that `--all-variables` shows", variables.len() - MAX_VALUES));
        }
        if !values.is_empty() {
            *reason += &format!(" The state shown last has {}.", values.join(", "));
        }
    }
}

/// Adds to `run` the part that the formula, and the conditions of its requirement, play in it.
fn annotated(mut run: Run, trace: &Trace, formula: &Formula, requirement: Option<&Requirement>) -> Evidence {
    run.focus = formula.support().into_iter().map(|var| trace.signature.variable(var).name.clone()).collect();
    let Some(story) = requirement.and_then(|requirement| Story::new(requirement, trace)) else {
        return Evidence { run, reason: None };
    };

    for (name, timeline) in story.compound_conditions() {
        run.add_condition(&name, |step| timeline.at(step));
    }
    let Some((reason, marks)) = story.failure() else { return Evidence { run, reason: None } };
    run.marks = marks;
    Evidence { run, reason: Some(reason) }
}
