//! The searches that ask a SAT solver. Each decides whether a bad state can be reached; a fair run becomes such a
//! question through liveness-to-safety.

mod export;
mod ic3;
mod question;
mod safety;
mod unroll;

pub use self::export::aiger;
use self::question::{product, question};
use self::safety::{Safety, Witness};
use super::task::{Answer, Context, Evidence, Goal, Task};
use crate::budget::{Meter, Searched, Stop};

/// The engines that use a SAT solver, with their bounds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Ic3,
    Induction(usize),
    Bmc(usize),
}

impl Method {
    fn decide(self, safety: &Safety, budget: &Meter) -> Searched<Option<Witness>> {
        match self {
            Method::Ic3 => ic3::decide(safety, budget),
            Method::Induction(bound) => unroll::decide(safety, bound, true, budget),
            Method::Bmc(bound) => unroll::decide(safety, bound, false, budget),
        }
    }
}

pub fn solve(method: Method, context: Context<'_>, task: &Task, budget: &Meter) -> Searched<Answer> {
    if task.goal == Goal::DeadEnd && method != Method::Ic3 {
        return Err(Stop::Unsupported("describing the dead ends is costly, so only one SAT engine does it"));
    }

    if method == Method::Ic3
        && matches!(task.goal, Goal::Start(_))
        && let Some(linear) = &task.linear
        && linear.always_finishes
    {
        // Proving that no prefix will do is far easier than proving that no loop will.
        let (mut machine, _) = product(context, task, budget)?;
        let done = machine.import(context.aig, linear.done);
        if method.decide(&Safety::reach(machine, done), budget)?.is_none() {
            return Ok(Answer::No);
        }
    }

    let safety = question(context, task, budget)?;
    let mut witness = method.decide(&safety, budget)?;
    if witness.is_some() && task.goal == Goal::DeadEnd {
        // The way to a dead end is promised to be a shortest one.
        witness = Method::Bmc(usize::MAX).decide(&safety, budget)?;
    }

    Ok(match witness {
        None => Answer::No,
        Some(_) if task.evidence == Evidence::Nothing => Answer::Yes(None),
        Some(witness) => Answer::Yes(Some(safety.trace(&witness))),
    })
}
