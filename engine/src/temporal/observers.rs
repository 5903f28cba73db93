//! Past operators over plain conditions as latches, by the recurrences of Havelund and Roşu, "Synthesizing monitors for
//! safety properties" (2002).

use rustc_hash::FxHashMap;

use crate::circuit::{Aig, Latch, Lit};

/// Latches that only watch the system. They never restrict it, so all properties can share them.
#[derive(Default)]
pub struct Observers {
    pub latches: Vec<Latch>,
    /// The observer for each `(lit, None)` of a yesterday, and each `(goal, Some(hold))` of a since.
    known: FxHashMap<(Lit, Option<Lit>), Lit>,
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
