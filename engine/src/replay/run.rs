//! Checks that a trace starts in an initial state, takes only legal steps, and loops fairly.

use rustc_hash::FxHashSet;

use crate::model::{Evaluator, Influence, Model, Trace, Value};
use crate::syntax::ast::{Moment, Role, Section};
use crate::syntax::{Expr, VarId};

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

fn check_state(model: &Model, state: &[Value]) -> Result<(), String> {
    ensure(state.len() == model.variables.len(), || "a step lacks variables".to_string())?;
    for (variable, value) in model.variables.iter().zip(state) {
        ensure(variable.domain.contains(value), || format!("`{}` is outside its type", variable.name))?;
    }
    obeys(model, Moment::Always, state, &[], &[])
}

fn check_move(model: &Model, now: &[Value], next: &[Value], skip: &[VarId]) -> Result<(), String> {
    for (at, variable) in model.variables.iter().enumerate() {
        ensure(variable.role != Role::Frozen || now[at] == next[at], || format!("frozen `{}` changes", variable.name))?;
    }
    obeys(model, Moment::Next, now, next, skip)
}

#[derive(Default)]
pub(super) struct RunChecker {
    /// Traces of one model share many steps, and each needs checking only once.
    confirmed: FxHashSet<(Vec<Value>, Vec<Value>)>,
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
    ) -> Result<(), String> {
        let first = trace.steps.first().ok_or("the trace is empty")?;
        check_state(model, first)?;
        obeys(model, Moment::Init, first, &[], &[])?;
        for (at, now) in trace.steps.iter().enumerate() {
            let Some(following) = trace.successor(at) else { break };
            let next = &trace.steps[following];
            if rests_from.is_some_and(|first| at >= first) {
                let same = model.state_variables().all(|var| now[var.index()] == next[var.index()]);
                ensure(same, || format!("step {at} leaves a dead end"))?;
                continue;
            }
            let skip = if following <= at { &trace.drifting[..] } else { &[] };
            let step = (now.clone(), next.clone());
            if !self.confirmed.contains(&step) {
                let checked = check_state(model, next).and_then(|()| check_move(model, now, next, skip));
                checked.map_err(|problem| format!("after step {at}, {problem}"))?;
                if skip.is_empty() {
                    self.confirmed.insert(step);
                }
            }
        }

        check_drift(model, trace, judged)?;
        match trace.loop_start {
            Some(start) if must_be_fair => check_fairness(model, &trace.steps[start..]),
            _ => Ok(()),
        }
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

fn check_fairness(model: &Model, cycle: &[Vec<Value>]) -> Result<(), String> {
    let recurs =
        |condition: &Expr| cycle.iter().any(|step| Evaluator::new(model, step, &[]).truth(condition).unwrap_or(false));
    let fair = model.constraints_in(Section::Justice).all(recurs)
        && model.compassion.iter().all(|(demand, answer)| !recurs(demand) || recurs(answer));
    ensure(fair, || "the loop is not fair".to_string())
}
