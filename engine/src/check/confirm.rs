//! Turns an engine's run of bits into values, and has it replayed on the model.

use super::{Checker, simplified};
use crate::circuit::{BitTrace, Lit, Valuation};
use crate::model::{Formula, Trace};
use crate::replay::{Counterexample, Rejection};

impl Checker {
    /// The run in the model's values, and the step from which it rests in a dead end, if it does.
    pub(super) fn decode(&mut self, bits: &BitTrace) -> (Trace, Option<usize>) {
        let Checker { aig, encoder, simplifications, restorer, system, runs, model, .. } = self;
        for &bit in encoder.registers.iter().flat_map(|register| &register.bits[0]) {
            simplified(simplifications, aig, bit);
        }
        let image = |bit: Lit| simplifications.iter().try_fold(bit, |bit, rewrite| rewrite.image(bit)).unwrap_or(bit);
        let restored = restorer.restore(aig, system, bits, |valuation: &mut Valuation| {
            let rests = runs.resting.is_some_and(|resting| valuation.get(aig, resting));
            (encoder.decode(false, |bit| valuation.get(aig, image(bit))), rests)
        });
        let mut drifting = Vec::new();
        if let (Some((beyond, _)), Some(start)) = (&restored.overshoot, restored.loop_start) {
            drifting.extend(
                model.state_variables().filter(|var| beyond[var.index()] != restored.steps[start].0[var.index()]),
            );
        }
        let rests_from = restored.steps.iter().position(|(_, rests)| *rests);
        let steps = restored.steps.into_iter().map(|(values, _)| values).collect();
        (Trace { steps, loop_start: restored.loop_start, drifting }.tightened(), rests_from)
    }

    pub(super) fn refutation(&mut self, bits: &BitTrace, formula: &Formula) -> Result<Counterexample, Rejection> {
        let (trace, rests_from) = self.decode(bits);
        let rests_from = rests_from.map(|step| step.min(trace.steps.len() - 1));
        if let Some(step) = rests_from {
            self.blockers(Some(&trace.steps[step])).map_err(|stop| Rejection::Wrong(stop.to_string()))?;
        }
        self.replay.refutation(&self.model, trace, formula.expr(), formula.logic(), rests_from)
    }
}
