//! From a trace to what a report shows of it.

use specpat_engine::model::{Formula, Logic, Model, Trace};
use specpat_engine::{Counterexample, Timeline};

use super::narrate::Story;
use crate::catalog::Entry;
use crate::report::Run;

/// A loop is written out for up to this many steps, if that shows the whole failure.
const MAX_UNROLLED: usize = 60;

/// The shortest start of `trace` that breaks `formula` however it goes on, or else all of it.
pub fn shortened(model: &Model, trace: &Trace, formula: &Formula) -> Trace {
    let steps = std::iter::successors(Some(0), |&step| trace.successor(step));
    let most = trace.steps.len().max(if trace.drifting.is_empty() { MAX_UNROLLED } else { 0 });
    let steps: Vec<usize> = steps.take(most).collect();
    let truth = (formula.logic() == Logic::Ltl).then(|| Timeline::prefixes(model, trace, formula.expr()));
    let breaks = |length: usize| truth.as_ref().is_some_and(|truth| truth(&steps[..length]) == Some(false));
    // The engines mostly stop in time, which one look confirms.
    if !breaks(steps.len() - usize::from(trace.loop_start.is_none() && steps.len() > 1)) {
        return trace.clone();
    }
    let length = (1..=steps.len()).collect::<Vec<_>>().partition_point(|&length| !breaks(length)) + 1;
    Trace { steps: steps[..length].iter().map(|&step| trace.steps[step].clone()).collect(), ..Trace::default() }
}

/// `run` with what is known about the part that `formula`, and its entry if it has one, play in it.
/// If the run breaks a pattern, it also says how.
pub fn annotated(
    mut run: Run,
    model: &mut Model,
    trace: &Trace,
    formula: &Formula,
    entry: Option<&Entry>,
) -> (Run, Option<String>) {
    run.focus = model.support([formula.expr()]).into_iter().map(|var| model.variable(var).name.clone()).collect();
    let Some(story) = entry.and_then(|entry| Story::new(entry, model, trace)) else { return (run, None) };
    let (reason, marks) = story.failure().unzip();
    story.add_hidden_conditions(&mut run);
    run.marks = marks.unwrap_or_default();
    (run, reason)
}

/// A run that only the variables of `formula` take part in.
pub fn sketch(model: &mut Model, trace: &Trace, formula: &Formula, entry: &Entry) -> (Run, Option<String>) {
    let run = Run::of(model, trace, model.support([formula.expr()]).into_iter().collect());
    annotated(run, model, trace, formula, Some(entry))
}

/// The trace and the reason for a result that a counterexample to `formula` gives.
pub fn of(
    model: &mut Model,
    formula: &Formula,
    found: &Counterexample,
    entry: Option<&Entry>,
) -> (Option<Run>, Option<String>) {
    let trace = shortened(model, found.trace(), formula);
    let (run, reason) = annotated(Run::new(model, &trace), model, &trace, formula, entry);
    let branches = "The failure rests on the other runs from the last state shown too, which one trace cannot show.";
    (Some(run), reason.or((!found.is_whole_evidence()).then(|| branches.to_string())))
}
