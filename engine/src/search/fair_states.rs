//! Describes the states that have a fair path as a circuit, so that other systems can be built from them.

use rustc_hash::FxHashSet;

use super::fixpoint::{Evaluation, Memo};
use super::space::Space;
use super::symbolic::Symbolic;
use super::task::{Context, Evidence, Goal, Task, View};
use crate::budget::{Meter, Searched};
use crate::circuit::{Aig, Formulas, Lit, System};
use crate::stack;

/// The condition that a fair path starts here, for some reachable values of the `hidden` latches.
/// It is exact on the reachable states.
pub fn fair_states(aig: &mut Aig, system: System, hidden: &FxHashSet<Lit>, meter: &Meter) -> Searched<Lit> {
    let stack = stack::for_diagrams(2 * system.latches.len());
    stacker::maybe_grow(stack, stack, || {
        let mut space = Symbolic::new(aig, &system, meter)?;
        let reachable = space.reachable()?;

        let views = [View { system, is_shared: false }];
        let context = Context { aig, formulas: &Formulas::default(), views: &views };
        let task = Task { view: 0, goal: Goal::Trap, evidence: Evidence::Nothing, linear: None, all_fair: false };
        let fair = Evaluation::new(&mut space, &mut Memo::new(), context, &task, meter.tuning()).fair()?;

        space.as_circuit(aig, &fair, &reachable, hidden)
    })
}
