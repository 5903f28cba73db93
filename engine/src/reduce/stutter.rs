//! Lets dead ends repeat forever, so that the runs which end in one are judged too.

use crate::circuit::{Aig, Lit, System};

/// `dead` must hold in exactly those reachable states that have no successor. A run that rests is fair.
pub fn repeat_dead_ends(aig: &mut Aig, system: &mut System, dead: Lit) {
    for condition in &mut system.trans {
        *condition = aig.or(dead, *condition);
    }
    system.excuse(aig, dead);

    for latch in &mut system.latches {
        match latch.step {
            Some(step) => latch.step = Some(aig.mux(dead, latch.now, step)),
            None => {
                let stays = aig.same(latch.now, latch.next);
                system.trans.push(aig.implies(dead, stays));
            }
        }
    }
}
