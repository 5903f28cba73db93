//! Arithmetic on vectors of literals, lowest bit first. Operands have the same width unless said otherwise.

use num_bigint::BigUint;

use super::{Aig, Lit};

pub type Bits = smallvec::SmallVec<[Lit; 8]>;

/// The low `width` bits of `value` in two's complement.
pub fn constant(value: i128, width: usize) -> Bits {
    (0..width).map(|bit| Lit::constant(value >> bit.min(127) & 1 == 1)).collect()
}

/// The unsigned value of `bits`, if they are all constant. Long arithmetic on those makes no gate, so no limit ends it.
fn constant_value(bits: &[Lit]) -> Option<BigUint> {
    let mut value = BigUint::ZERO;
    for (position, &bit) in (0..).zip(bits) {
        if !bit.is_constant() {
            return None;
        }
        value.set_bit(position, bit == Lit::TRUE);
    }
    Some(value)
}

fn wide_constant(value: &BigUint, width: usize) -> Bits {
    (0..width as u64).map(|bit| Lit::constant(value.bit(bit))).collect()
}

/// Cuts `bits` to `width`, or pads them with `fill`.
pub fn resized(bits: &[Lit], width: usize, fill: Lit) -> Bits {
    bits.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}

pub fn inverted(bits: &[Lit]) -> Bits {
    bits.iter().map(|&bit| !bit).collect()
}

pub fn mux(aig: &mut Aig, select: Lit, then: &[Lit], otherwise: &[Lit]) -> Bits {
    debug_assert_eq!(then.len(), otherwise.len(), "operands have the same width");
    then.iter().zip(otherwise).map(|(&a, &b)| aig.mux(select, a, b)).collect()
}

/// The first of `arms` whose guard holds, and the last if none does.
pub fn first_of(aig: &mut Aig, guards: &[Lit], mut arms: Vec<Bits>) -> Bits {
    let mut result = arms.pop().expect("a selection has an arm");
    debug_assert!(guards.len() >= arms.len(), "only the last arm may lack a guard");
    for (arm, &guard) in arms.iter().zip(guards).rev() {
        result = mux(aig, guard, arm, &result);
    }
    result
}

pub fn equal(aig: &mut Aig, a: &[Lit], b: &[Lit]) -> Lit {
    debug_assert_eq!(a.len(), b.len(), "operands have the same width");
    let mut equal = Lit::TRUE;
    for (&a, &b) in a.iter().zip(b).rev() {
        let same = aig.same(a, b);
        equal = aig.and(equal, same);
    }
    equal
}

fn majority(aig: &mut Aig, a: Lit, b: Lit, c: Lit) -> Lit {
    let both = aig.and(a, b);
    let either = aig.or(a, b);
    let carried = aig.and(either, c);
    if both == Lit::FALSE || either == Lit::TRUE { aig.or(both, carried) } else { aig.mux(c, either, both) }
}

/// Whether `a` is below `b`, both unsigned.
pub fn less(aig: &mut Aig, a: &[Lit], b: &[Lit]) -> Lit {
    debug_assert_eq!(a.len(), b.len(), "operands have the same width");
    a.iter().zip(b).fold(Lit::FALSE, |lower, (&a, &b)| majority(aig, !a, b, lower))
}

/// Whether `bits`, unsigned, are below `limit`.
pub fn below(aig: &mut Aig, bits: &[Lit], limit: i128) -> Lit {
    if limit >> bits.len().min(127) > 0 { Lit::TRUE } else { less(aig, bits, &constant(limit, bits.len())) }
}

/// Makes every pattern of `bits` a number below `size`, which is more than half of their range.
pub fn wrap_into(aig: &mut Aig, bits: &mut [Lit], size: i128) {
    let valid = below(aig, bits, size);
    if let Some(top) = bits.last_mut() {
        *top = aig.and(*top, valid);
    }
}

/// A ripple-carry adder. The last carry is dropped.
pub fn add(aig: &mut Aig, a: &[Lit], b: &[Lit], mut carry: Lit) -> Bits {
    debug_assert_eq!(a.len(), b.len(), "operands have the same width");
    let mut sum = Bits::with_capacity(a.len());
    for (&a, &b) in a.iter().zip(b) {
        let half = aig.xor(a, b);
        sum.push(aig.xor(half, carry));
        carry = majority(aig, a, b, carry);
    }
    sum
}

pub fn subtract(aig: &mut Aig, a: &[Lit], b: &[Lit]) -> Bits {
    add(aig, a, &inverted(b), Lit::TRUE)
}

pub fn negated_if(aig: &mut Aig, condition: Lit, bits: &[Lit]) -> Bits {
    let flipped: Bits = bits.iter().map(|&bit| aig.xor(bit, condition)).collect();
    add(aig, &flipped, &constant(0, bits.len()), condition)
}

/// Shifts and adds. The operand with more constant bits selects the rows, since each zero saves one.
pub fn multiply(aig: &mut Aig, a: &[Lit], b: &[Lit]) -> Bits {
    debug_assert_eq!(a.len(), b.len(), "operands have the same width");
    if let (Some(left), Some(right)) = (constant_value(a), constant_value(b)) {
        return wide_constant(&(left * right), a.len());
    }

    let constants = |bits: &[Lit]| bits.iter().filter(|bit| bit.is_constant()).count();
    let (a, b) = if constants(a) > constants(b) { (b, a) } else { (a, b) };

    let mut product = constant(0, a.len());
    for (shift, &factor) in b.iter().enumerate().filter(|(_, factor)| **factor != Lit::FALSE) {
        if aig.has_stopped() {
            break;
        }
        let row: Bits = a[..a.len() - shift].iter().map(|&bit| aig.and(bit, factor)).collect();
        let upper = add(aig, &product[shift..], &row, Lit::FALSE);
        product[shift..].copy_from_slice(&upper);
    }
    product
}

/// The unsigned quotient, as wide as `a`, and the remainder, as wide as `b`, by restoring division.
pub fn divide(aig: &mut Aig, a: &[Lit], b: &[Lit]) -> (Bits, Bits) {
    if let (Some(dividend), Some(divisor)) = (constant_value(a), constant_value(b))
        && divisor != BigUint::ZERO
    {
        return (wide_constant(&(&dividend / &divisor), a.len()), wide_constant(&(dividend % divisor), b.len()));
    }

    let used = b.iter().rposition(|&bit| bit != Lit::FALSE).map_or(0, |top| top + 1);
    let divisor = resized(b, used + 1, Lit::FALSE);

    let mut quotient = constant(0, a.len());
    let mut rest = constant(0, used);
    for (position, &bit) in a.iter().enumerate().rev() {
        if aig.has_stopped() {
            break;
        }
        rest.insert(0, bit);
        quotient[position] = !less(aig, &rest, &divisor);
        let reduced = subtract(aig, &rest, &divisor);
        rest = mux(aig, quotient[position], &reduced[..used], &rest[..used]);
    }
    (quotient, resized(&rest, b.len(), Lit::FALSE))
}

/// Moves `bits` toward the low end by `amount`, which may have any width, and fills the gap with `fill`.
pub fn shift_down(aig: &mut Aig, bits: &[Lit], amount: &[Lit], fill: Lit) -> Bits {
    // Any bit of a higher weight moves everything out, so those share one stage.
    let stages = amount.len().min(bits.len().next_power_of_two().ilog2() as usize);
    let moves_out = aig.any(amount[stages..].iter().copied());

    let mut shifted = Bits::from(bits);
    for (weight, select) in amount[..stages].iter().copied().chain([moves_out]).enumerate() {
        let distance = bits.len().min(1 << weight);
        let moved = resized(&shifted[distance..], bits.len(), fill);
        shifted = mux(aig, select, &moved, &shifted);
    }
    shifted
}
