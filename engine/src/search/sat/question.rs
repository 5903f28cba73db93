//! Turns a task into a question of reachability.

use super::safety::Safety;
use crate::budget::{Meter, Searched, Stop};
use crate::circuit::{Lit, Machine, System};
use crate::search::symbolic::dead_end_circuit;
use crate::search::task::{Context, Evidence, Goal, Linear, Task};

const NOT_LINEAR: Stop = Stop::Unsupported("this engine checks only what a single run can refute; use bdd or explicit");

/// The view of `task` in step with its monitor, as a machine and as a system.
pub fn product(context: Context<'_>, task: &Task, budget: &Meter) -> Searched<(Machine, System)> {
    let mut system = context.views[task.view].system.clone();
    if let Some(linear) = &task.linear {
        system.extend(&linear.monitor);
    }

    let machine = Machine::new(context.aig, &system);
    budget.spend(machine.aig.len() as u64 * 50)?;
    Ok((machine, system))
}

/// A machine that can reach a bad state exactly if the answer to `task` is yes.
pub fn question(context: Context<'_>, task: &Task, budget: &Meter) -> Searched<Safety> {
    match task.goal {
        Goal::Reach(bad) => {
            let (mut machine, _) = product(context, task, budget)?;
            let bad = machine.import(context.aig, bad);
            Ok(Safety::reach(machine, bad))
        }
        Goal::DeadEnd => {
            let (mut machine, system) = product(context, task, budget)?;
            let circuit = dead_end_circuit(context.aig, &system, budget)?;
            let bad = circuit(&mut |leaf, then, otherwise| {
                let select = machine.import(context.aig, leaf);
                machine.aig.mux(select, then, otherwise)
            });
            Ok(Safety::reach(machine, bad))
        }
        Goal::Start(_) => fair_run(context, task, task.linear.as_ref().ok_or(NOT_LINEAR)?, budget),
        Goal::Trap | Goal::Distance { .. } | Goal::Count { .. } => Err(NOT_LINEAR),
    }
}

fn fair_run(context: Context<'_>, task: &Task, linear: &Linear, budget: &Meter) -> Searched<Safety> {
    let (mut machine, system) = product(context, task, budget)?;
    let mut import = |lit| machine.import(context.aig, lit);

    let may_stop = linear.done_suffices && task.evidence != Evidence::Lasso;
    let done = if may_stop { import(linear.done) } else { Lit::FALSE };
    if may_stop && linear.always_finishes {
        return Ok(Safety::reach(machine, done));
    }

    let justice = system.justice.iter().map(|&lit| import(lit)).collect();
    let compassion = system.compassion.iter().map(|&(demand, answer)| (import(demand), import(answer))).collect();
    Ok(Safety::fair_loop(machine, justice, compassion, done))
}
