//! Checks that a trace starts in an initial state, takes only legal steps, and loops fairly.

use rustc_hash::FxHashSet;

use crate::budget::{Meter, Stop};
use crate::model::{Evaluator, Influence, Model, Trace, Value};
use crate::syntax::ast::{Moment, Role, Section};
use crate::syntax::{Expr, VarId};

/// The moves that are remembered take at most this many words.
const MAX_REMEMBERED: usize = 1 << 19;

/// Why a trace is no evidence.
#[derive(Debug)]
pub(crate) enum Rejection {
    /// The trace is a run, but ends before the formula is decided.
    TooShort,
    Wrong(String),
    /// It is so long that a limit has ended its replay.
    Stopped(Stop),
}

impl From<String> for Rejection {
    fn from(problem: String) -> Rejection {
        Rejection::Wrong(problem)
    }
}

fn ensure(holds: bool, problem: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem()) }
}

/// Checks the assignments of one moment and the constraints of one section. `skip` lists variables left unchecked.
fn obeys(model: &Model, moment: Moment, now: &[Value], next: &[Value], skip: &[VarId]) -> Result<(), String> {
    let (section, assigned) = match moment {
        Moment::Init => (Section::Init, now),
        Moment::Always => (Section::Invar, now),
        Moment::Next => (Section::Trans, next),
    };
    let mut evaluator = Evaluator::new(model, now, next);
    for assignment in model.assignments.iter().filter(|found| found.moment == moment && !skip.contains(&found.var)) {
        let allowed = evaluator.allows(&assignment.value, &assigned[assignment.var.index()]);
        ensure(allowed.unwrap_or(false), || {
            format!("`{}` breaks its assignment", model.variable(assignment.var).name)
        })?;
    }
    model.constraints_in(section).try_for_each(|condition| {
        ensure(evaluator.truth(condition).unwrap_or(false), || format!("a {section:?} constraint is broken"))
    })
}

fn check_move(model: &Model, now: &[Value], next: &[Value], skip: &[VarId]) -> Result<(), String> {
    for (at, variable) in model.variables.iter().enumerate() {
        ensure(variable.role != Role::Frozen || now[at] == next[at], || format!("frozen `{}` changes", variable.name))?;
    }
    obeys(model, Moment::Next, now, next, skip)
}

#[derive(Default)]
pub(super) struct RunChecker {
    /// Traces of one model share many moves, and each needs checking only once. These are the bits of both its ends.
    confirmed: FxHashSet<Vec<u64>>,
}

impl RunChecker {
    /// `judged` has the formulas that the trace is evidence about.
    pub fn check(
        &mut self,
        model: &Model,
        trace: &Trace,
        judged: &[&Expr],
        rests_from: Option<usize>,
        must_be_fair: bool,
        meter: &Meter,
    ) -> Result<(), Rejection> {
        let steps = &trace.steps;
        ensure(!steps.is_empty(), || "the trace is empty".to_string())?;
        if let Some(var) = steps.stray() {
            return Err(format!("`{}` is outside its type", model.variable(var).name).into());
        }
        let first = steps.state(0);
        obeys(model, Moment::Always, &first, &[], &[])?;
        obeys(model, Moment::Init, &first, &[], &[])?;

        for at in 0..steps.len() {
            meter.check_when_long(at, model.variables.len()).map_err(Rejection::Stopped)?;
            let Some(following) = trace.successor(at) else { break };
            if rests_from.is_some_and(|first| at >= first) {
                let same = model.state_variables().all(|var| steps.value(at, var) == steps.value(following, var));
                ensure(same, || format!("step {at} leaves a dead end"))?;
            } else {
                self.confirm(model, trace, at, following).map_err(|problem| format!("after step {at}, {problem}"))?;
            }
        }

        check_drift(model, trace, judged)?;
        if must_be_fair && let Some(start) = trace.loop_start {
            check_fairness(model, trace, start)?;
        }
        Ok(())
    }

    /// Checks the move from one step of `trace` to another.
    fn confirm(&mut self, model: &Model, trace: &Trace, from: usize, to: usize) -> Result<(), String> {
        let ends = [trace.steps.row(from), trace.steps.row(to)].concat();
        if self.confirmed.contains(&ends) {
            return Ok(());
        }

        let skip = if to <= from { &trace.drifting[..] } else { &[] };
        let next = trace.steps.state(to);
        obeys(model, Moment::Always, &next, &[], &[])?;
        check_move(model, &trace.steps.state(from), &next, skip)?;

        if skip.is_empty() && self.confirmed.len() * ends.len() < MAX_REMEMBERED {
            self.confirmed.insert(ends);
        }
        Ok(())
    }
}

/// Variables that do not close the loop must have no say in anything that was judged.
fn check_drift(model: &Model, trace: &Trace, judged: &[&Expr]) -> Result<(), String> {
    if trace.drifting.is_empty() {
        return Ok(());
    }
    let constraints = model.constraints.iter().map(|found| &found.condition).chain(model.fairness_conditions());
    let influence = Influence::new(model);
    let cone = influence.cone(constraints.chain(judged.iter().copied()));
    ensure(trace.drifting.iter().all(|var| !cone.contains(var)), || "the loop does not close".to_string())
}

fn check_fairness(model: &Model, trace: &Trace, loop_start: usize) -> Result<(), String> {
    let recurs = |condition: &Expr| {
        let mut cycle = (loop_start..trace.steps.len()).filter_map(|step| Evaluator::on_trace(trace, step, 0));
        cycle.any(|mut step| step.truth(condition).unwrap_or(false))
    };
    let fair = model.constraints_in(Section::Justice).all(recurs)
        && model.compassion.iter().all(|(demand, answer)| !recurs(demand) || recurs(answer));
    ensure(fair, || "the loop is not fair".to_string())
}
