//! Completes a run of a cone to a run of the whole system, by simulating the latches that were left out.

use rustc_hash::FxHashMap;

use crate::budget::Searched;
use crate::circuit::{Aig, BitTrace, Latch, Lit, System, Valuation};

/// The latches outside the cone may need many turns of a loop to repeat. A trace grows by at most this many steps.
const MAX_UNROLLING: usize = 1000;

/// The shape of a run of the whole system.
pub struct Restored {
    /// The number of its steps. If the loop could not be closed, more have been read, and the first of those is the
    /// state that really follows the last.
    pub length: usize,
    pub loop_start: Option<usize>,
}

#[derive(Default)]
pub struct Restorer {
    valuation: Valuation,
}

impl Restorer {
    /// Lets `read` see each step in turn, with its number.
    pub fn restore(
        &mut self,
        aig: &Aig,
        system: &System,
        trace: &BitTrace,
        mut read: impl FnMut(usize, &mut Valuation) -> Searched<()>,
    ) -> Searched<Restored> {
        let column: FxHashMap<Lit, usize> = trace.leaves.iter().copied().zip(0..).collect();
        let (kept, dropped): (Vec<&Latch>, Vec<&Latch>) =
            system.latches.iter().partition(|latch| column.contains_key(&latch.now));
        let kept: Vec<(Lit, usize)> = kept.iter().map(|latch| (latch.next, column[&latch.now])).collect();

        let valuation = &mut self.valuation;
        let load = |valuation: &mut Valuation, at: usize| {
            valuation.restart(aig);
            for (&leaf, &value) in trace.leaves.iter().zip(&trace.steps[at]) {
                valuation.set(leaf, value);
            }
        };

        valuation.definitions = dropped.iter().filter_map(|latch| Some((latch.now.node(), latch.init?))).collect();
        load(valuation, 0);
        let mut outside: Vec<bool> = dropped.iter().map(|latch| valuation.get(aig, latch.now)).collect();
        valuation.definitions = dropped.iter().filter_map(|latch| Some((latch.next.node(), latch.step?))).collect();

        let mut length = 0;
        // For the dropped latches at the start of each turn of the loop: the step at which that turn began.
        let mut turns = FxHashMap::default();
        let mut position = Some(0);
        while let Some(at) = position {
            if trace.loop_start == Some(at) {
                if let Some(start) = turns.insert(outside.clone(), length) {
                    return Ok(Restored { length, loop_start: Some(start) });
                }
                if length > trace.steps.len() + MAX_UNROLLING {
                    return Ok(Restored { length: trace.steps.len(), loop_start: trace.loop_start });
                }
            }

            load(valuation, at);
            for (latch, &value) in dropped.iter().zip(&outside) {
                valuation.set(latch.now, value);
            }
            read(length, valuation)?;
            length += 1;

            position = if at + 1 < trace.steps.len() { Some(at + 1) } else { trace.loop_start };
            if let Some(following) = position {
                for &(next, column) in &kept {
                    valuation.set(next, trace.steps[following][column]);
                }
                outside = dropped.iter().map(|latch| valuation.get(aig, latch.next)).collect();
            }
        }
        Ok(Restored { length, loop_start: None })
    }
}
