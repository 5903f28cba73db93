//! The searches that ask a SAT solver. Each decides whether a bad state can be reached; a fair run becomes such a
//! question through liveness-to-safety.

mod export;
mod ic3;
mod lasso;
mod safety;
mod unroll;

pub use self::export::aiger;
pub use self::lasso::{Lasso, Shape};
use self::safety::{Safety, Witness};
use super::{Answer, Context, Engine, Evidence, Goal, Task, dead_end_circuit};
use crate::budget::{Budget, Searched, Stop};
use crate::circuit::Machine;

const NOT_LINEAR: Stop = Stop::Unsupported("this engine checks only what a single run can refute; use bdd or explicit");

pub fn solve(engine: Engine, context: Context<'_>, task: &Task, budget: &Budget) -> Searched<Answer> {
    if task.goal == Goal::DeadEnd && engine != Engine::Ic3 {
        return Err(Stop::Unsupported("describing the dead ends is costly, so only one SAT engine does it"));
    }
    let decide = |safety: &Safety| match engine {
        Engine::Bmc(bound) => unroll::decide(safety, bound, false, budget),
        Engine::Induction(bound) => unroll::decide(safety, bound, true, budget),
        _ => ic3::decide(safety, budget),
    };
    if let Some(linear) = task.linear.as_ref().filter(|linear| linear.always_finishes && engine == Engine::Ic3)
        && matches!(task.goal, Goal::Start(_))
    {
        // Proving that no prefix will do is far easier than proving that no loop will.
        let (machine, _) = product(context, task, budget)?;
        if decide(&Safety::reach(machine, |machine| machine.import(context.aig, linear.done)))?.is_none() {
            return Ok(Answer::No);
        }
    }
    let safety = question(context, task, budget)?;
    let mut witness = decide(&safety)?;
    if witness.is_some() && task.goal == Goal::DeadEnd {
        // The way to a dead end is promised to be a shortest one.
        witness = unroll::decide(&safety, usize::MAX, false, budget)?;
    }
    Ok(witness.map_or(Answer::No, |witness: Witness| {
        Answer::Yes((task.evidence != Evidence::Nothing).then(|| safety.trace(&witness)))
    }))
}

fn product(context: Context<'_>, task: &Task, budget: &Budget) -> Searched<(Machine, crate::circuit::System)> {
    let mut system = context.views[task.view].system.clone();
    task.linear.iter().for_each(|linear| system.extend(&linear.monitor));
    let machine = Machine::new(context.aig, &system);
    budget.spend(machine.aig.len() as u64 * 50)?;
    Ok((machine, system))
}

/// The task as a question of reachability.
pub(super) fn question(context: Context<'_>, task: &Task, budget: &Budget) -> Searched<Safety> {
    let aig = context.aig;
    match (task.goal, &task.linear) {
        (Goal::Reach(bad), _) => {
            Ok(Safety::reach(product(context, task, budget)?.0, |machine| machine.import(aig, bad)))
        }
        (Goal::DeadEnd, _) => {
            let (machine, system) = product(context, task, budget)?;
            let circuit = dead_end_circuit(aig, &system, budget)?;
            Ok(Safety::reach(machine, |machine| {
                circuit(&mut |leaf, then, otherwise| {
                    let select = machine.import(aig, leaf);
                    machine.aig.mux(select, then, otherwise)
                })
            }))
        }
        (Goal::Start(_), Some(linear)) => {
            let (mut machine, system) = product(context, task, budget)?;
            let may_stop = linear.done_suffices && task.evidence != Evidence::Lasso;
            let done = if may_stop { machine.import(aig, linear.done) } else { crate::circuit::Lit::FALSE };
            if may_stop && linear.always_finishes {
                return Ok(Safety::reach(machine, |_| done));
            }
            let justice = system.justice.iter().map(|&lit| machine.import(aig, lit)).collect();
            let compassion = system
                .compassion
                .iter()
                .map(|&(demand, answer)| (machine.import(aig, demand), machine.import(aig, answer)))
                .collect();
            Ok(Safety::fair_loop(machine, justice, compassion, done))
        }
        _ => Err(NOT_LINEAR),
    }
}
