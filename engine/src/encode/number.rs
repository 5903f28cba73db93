//! Exact integers as circuits. Each knows its range, and so takes only the bits that it needs.

use crate::circuit::vector::{self, Bits};
use crate::circuit::{Aig, LeafKind, Lit};

/// `base` plus `bits`, which makes adding a constant free. The value lies in `low..=high`, and `base <= low`.
#[derive(Clone)]
pub struct Number {
    base: i128,
    bits: Bits,
    low: i128,
    high: i128,
}

fn width_for(largest: i128) -> usize {
    (128 - largest.leading_zeros()) as usize
}

impl Number {
    pub fn constant(value: i128) -> Number {
        Number { base: value, bits: Bits::new(), low: value, high: value }
    }

    pub fn from_offset(bits: Bits, low: i128, high: i128) -> Number {
        debug_assert!(low <= high, "a range is not empty");
        Number { base: low, bits, low, high }
    }

    /// The value of a word of at most 126 bits.
    pub fn from_word(mut bits: Bits, signed: bool) -> Number {
        debug_assert!((1..=126).contains(&bits.len()));
        let size = 1i128 << bits.len();
        let top = bits.len() - 1;
        bits[top] = bits[top].negated_if(signed);
        let low = if signed { -size / 2 } else { 0 };
        Number::from_offset(bits, low, low + size - 1)
    }

    pub fn from_table(aig: &mut Aig, entries: &[(i64, Lit)]) -> Number {
        let values = || entries.iter().map(|&(value, _)| i128::from(value));
        let low = values().min().expect("an integer has a value");
        let high = values().max().expect("an integer has a value");

        let set_in = |bit: usize| entries.iter().filter(move |(value, _)| (i128::from(*value) - low) >> bit & 1 == 1);
        let bits = (0..width_for(high - low)).map(|bit| aig.any(set_in(bit).map(|&(_, guard)| guard))).collect();
        Number::from_offset(bits, low, high)
    }

    pub fn values(&self) -> std::ops::RangeInclusive<i64> {
        self.low as i64..=self.high as i64
    }

    /// The number of its values.
    pub fn count(&self) -> u128 {
        self.high.abs_diff(self.low) + 1
    }

    /// The low `width` bits of the value minus `base`.
    pub fn relative_to(&self, aig: &mut Aig, base: i128, width: usize) -> Bits {
        let bits = vector::resized(&self.bits, width, Lit::FALSE);
        if base == self.base {
            bits
        } else {
            vector::add(aig, &bits, &vector::constant(self.base - base, width), Lit::FALSE)
        }
    }

    /// Narrows the range to `low..=high`. Returns the condition under which the value really lies there.
    pub fn confine(&mut self, aig: &mut Aig, low: i128, high: i128) -> Lit {
        let inside = self.within(aig, low, high);
        self.low = self.low.max(low);
        self.high = self.high.min(high);
        if self.low > self.high {
            *self = Number::constant(low);
        }
        inside
    }

    pub fn within(&self, aig: &mut Aig, low: i128, high: i128) -> Lit {
        let under = self.less(aig, &Number::constant(low));
        let over = Number::constant(high).less(aig, self);
        aig.and(!under, !over)
    }

    pub fn less(&self, aig: &mut Aig, other: &Number) -> Lit {
        if self.high < other.low || self.low >= other.high {
            return Lit::constant(self.high < other.low);
        }
        let base = self.base.min(other.base);
        let width = width_for(self.high.max(other.high) - base);
        let (a, b) = (self.relative_to(aig, base, width), other.relative_to(aig, base, width));
        vector::less(aig, &a, &b)
    }

    pub fn equals(&self, aig: &mut Aig, other: &Number) -> Lit {
        if self.high < other.low || other.high < self.low {
            return Lit::FALSE;
        }
        // The bits of `next(x)` stay untouched, so that an equation in TRANS can be recognised as its definition.
        let rank = |number: &Number| number.bits.first().map(|&bit| aig.kind(bit) == Some(LeafKind::Next));
        let base = if rank(self) >= rank(other) { self.base } else { other.base };
        let width = width_for(self.high.max(other.high) - self.low.min(other.low));
        let (a, b) = (self.relative_to(aig, base, width), other.relative_to(aig, base, width));
        vector::equal(aig, &a, &b)
    }

    pub fn negated(&self) -> Number {
        let top = self.base + (1i128 << self.bits.len()) - 1;
        Number { base: -top, bits: vector::inverted(&self.bits), low: -self.high, high: -self.low }
    }

    pub fn plus(&self, aig: &mut Aig, other: &Number) -> Number {
        let base = self.base + other.base;
        let low = self.low + other.low;
        let high = self.high + other.high;

        let width = width_for(high - base);
        let [a, b] = [self, other].map(|number| vector::resized(&number.bits, width, Lit::FALSE));
        Number { base, bits: vector::add(aig, &a, &b, Lit::FALSE), low, high }
    }

    /// The number in `low..=high` whose low bits, in two's complement, `bits` makes for a given width.
    fn from_low_bits(aig: &mut Aig, low: i128, high: i128, bits: impl FnOnce(&mut Aig, usize) -> Bits) -> Number {
        if low == high {
            return Number::constant(low);
        }
        let base = low.min(0);
        let width = width_for(high - base);
        let plain = Number { base: 0, bits: bits(aig, width), low, high };
        Number { base, bits: plain.relative_to(aig, base, width), low, high }
    }

    pub fn times(&self, aig: &mut Aig, other: &Number) -> Number {
        let corners = [self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high];
        // Beyond a quarter of the type the product overflows anyway, and its range would overflow here.
        let low = corners.into_iter().fold(i128::MAX, i128::min).max(i128::MIN / 4);
        let high = corners.into_iter().fold(i128::MIN, i128::max).min(i128::MAX / 4);
        Number::from_low_bits(aig, low, high, |aig, width| {
            let (a, b) = (self.relative_to(aig, 0, width), other.relative_to(aig, 0, width));
            vector::multiply(aig, &a, &b)
        })
    }

    fn largest_magnitude(&self) -> i128 {
        self.high.max(-self.low)
    }

    /// Whether it is negative, and the bits of its absolute value.
    fn sign_and_magnitude(&self, aig: &mut Aig) -> (Lit, Bits) {
        let negative = self.less(aig, &Number::constant(0));
        let bits = self.relative_to(aig, 0, width_for(self.largest_magnitude()));
        (negative, vector::negated_if(aig, negative, &bits))
    }

    pub fn absolute(&self, aig: &mut Aig) -> Number {
        Number::from_offset(self.sign_and_magnitude(aig).1, 0, self.largest_magnitude())
    }

    /// The quotient rounded toward zero, or the remainder that goes with it.
    pub fn divided(&self, aig: &mut Aig, by: &Number, remainder: bool) -> Number {
        let (a_negative, a) = self.sign_and_magnitude(aig);
        let (b_negative, b) = by.sign_and_magnitude(aig);
        let (quotient, rest) = vector::divide(aig, &a, &b);
        let (negative, magnitude, most) = if remainder {
            (a_negative, rest, self.largest_magnitude().min(by.largest_magnitude() - 1).max(0))
        } else {
            (aig.xor(a_negative, b_negative), quotient, self.largest_magnitude() / by.low.max(-by.high).max(1))
        };

        let low = if negative == Lit::FALSE { 0 } else { -most };
        let high = if negative == Lit::TRUE { 0 } else { most };
        Number::from_low_bits(aig, low, high, |aig, width| {
            vector::negated_if(aig, negative, &vector::resized(&magnitude, width, Lit::FALSE))
        })
    }

    /// The first of `arms` whose guard holds, and the last if none does.
    pub fn first_of(aig: &mut Aig, guards: &[Lit], arms: &[Number]) -> Number {
        let low = arms.iter().map(|arm| arm.low).min().expect("a selection has an arm");
        let high = arms.iter().map(|arm| arm.high).max().expect("a selection has an arm");

        // An arm whose base is kept needs no adder.
        let variable_bases = arms.iter().filter(|arm| !arm.bits.is_empty()).map(|arm| arm.base);
        let base = variable_bases.filter(|&base| base <= low).max().unwrap_or(low);
        let arms = arms.iter().map(|arm| arm.relative_to(aig, base, width_for(high - base))).collect();
        Number { base, bits: vector::first_of(aig, guards, arms), low, high }
    }

    pub fn extreme(&self, aig: &mut Aig, other: &Number, largest: bool) -> Number {
        let take_self = self.less(aig, other).negated_if(largest);
        let pick = if largest { i128::max } else { i128::min };
        let chosen = Number::first_of(aig, &[take_self], &[self.clone(), other.clone()]);
        Number { low: pick(self.low, other.low), high: pick(self.high, other.high), ..chosen }
    }
}
