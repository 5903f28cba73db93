//! A register that counts up from zero.

use crate::circuit::vector::{self, Bits};
use crate::circuit::{Aig, Latch, Lit};

/// Its latches, which have no functions yet.
pub(super) struct Counter(Vec<Latch>);

impl Counter {
    /// A register that can hold `most`, which is not zero.
    pub fn up_to(aig: &mut Aig, most: u32) -> Counter {
        let register = aig.add_register();
        Counter((0..=most.ilog2()).map(|bit| Latch::new(aig, register, bit)).collect())
    }

    /// Its value where `goes_on` holds, and zero elsewhere.
    pub fn value_if(&self, aig: &mut Aig, goes_on: Lit) -> Bits {
        self.0.iter().map(|latch| aig.and(latch.now, goes_on)).collect()
    }

    /// The finished latches. Their next value is `value`, and one more with `ticks`. Without `is_running` it is zero.
    pub fn counting(self, aig: &mut Aig, value: &[Lit], ticks: Lit, is_running: Lit) -> Vec<Latch> {
        let later = vector::add(aig, value, &vector::constant(0, value.len()), ticks);
        let mut latches = self.0;
        for (latch, bit) in latches.iter_mut().zip(later) {
            latch.init = Some(Lit::FALSE);
            latch.step = Some(aig.and(bit, is_running));
        }
        latches
    }
}
