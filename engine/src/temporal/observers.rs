//! Past operators over plain conditions as latches, by the recurrences of Havelund and Roşu, "Synthesizing monitors for
//! safety properties" (2002).

use rustc_hash::FxHashMap;

use super::counter::Counter;
use crate::circuit::{Aig, Latch, Lit, vector};

/// Latches that only watch the system. They never restrict it, so all properties can share them.
#[derive(Default)]
pub struct Observers {
    pub latches: Vec<Latch>,
    /// The observer for each `(lit, None)` of a yesterday, and each `(goal, Some(hold))` of a since.
    known: FxHashMap<(Lit, Option<Lit>), Lit>,
    /// The same for each `(hold, goal, steps)` of a bounded since.
    counting: FxHashMap<(Lit, Lit, u32), Lit>,
}

impl Observers {
    /// Holds if `lit` held on the step before.
    pub fn yesterday(&mut self, aig: &mut Aig, lit: Lit) -> Lit {
        if lit == Lit::FALSE {
            return lit;
        }
        *self.known.entry((lit, None)).or_insert_with(|| {
            let latch = Latch { step: Some(lit), ..Latch::single(aig, false) };
            self.latches.push(latch);
            latch.now
        })
    }

    /// Holds where `hold S [0, steps] goal` does. A register counts the steps since the latest `goal`.
    pub(super) fn since_within(&mut self, aig: &mut Aig, hold: Lit, goal: Lit, steps: u32) -> Lit {
        *self.counting.entry((hold, goal, steps)).or_insert_with(|| {
            let is_recent = Latch::single(aig, false);
            let kept = aig.and(hold, is_recent.now);
            let holds = aig.or(goal, kept);

            let counter = Counter::up_to(aig, steps);
            let age = counter.value_if(aig, !goal);
            let has_time = vector::below(aig, &age, steps.into());
            let stays_recent = aig.and(holds, has_time);

            self.latches.push(Latch { step: Some(stays_recent), ..is_recent });
            self.latches.extend(counter.counting(aig, &age, Lit::TRUE, stays_recent));
            holds
        })
    }

    /// Holds where `hold S goal` does.
    pub(super) fn since(&mut self, aig: &mut Aig, hold: Lit, goal: Lit) -> Lit {
        *self.known.entry((goal, Some(hold))).or_insert_with(|| {
            let latch = Latch::single(aig, false);
            let kept = aig.and(hold, latch.now);
            let holds = aig.or(goal, kept);
            self.latches.push(Latch { step: Some(holds), ..latch });
            holds
        })
    }
}
