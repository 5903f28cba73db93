//! The operators on words.

use super::number::Number;
use super::operator::{Arithmetic, Operator, Rearrangement};
use super::signal::Signal;
use crate::circuit::vector::{self, Bits};
use crate::circuit::{Aig, Lit};

fn sign(bits: &[Lit], signed: bool) -> Lit {
    if signed { bits[bits.len() - 1] } else { Lit::FALSE }
}

fn less(aig: &mut Aig, a: &[Lit], b: &[Lit], signed: bool) -> Lit {
    let biased = |bits: &[Lit]| -> Bits {
        bits.iter().enumerate().map(|(at, bit)| bit.negated_if(signed && at + 1 == bits.len())).collect()
    };
    vector::less(aig, &biased(a), &biased(b))
}

/// The integer value of a word, and the condition under which that takes more than 64 bits.
fn to_number(aig: &mut Aig, bits: &[Lit], signed: bool) -> (Number, Lit) {
    let kept = &bits[..bits.len().min(64)];
    let fits = vector::equal(aig, bits, &vector::resized(kept, bits.len(), sign(kept, signed)));
    (Number::from_word(kept.into(), signed), !fits)
}

/// The shifted bits, and the condition under which `amount` is out of range.
fn shift(aig: &mut Aig, left: bool, bits: &[Lit], signed: bool, amount: &Signal) -> (Bits, Lit) {
    let width = bits.len() as i128;
    let (amount, fits) = match amount {
        Signal::Word(amount, _) => (amount.clone(), vector::below(aig, amount, width + 1)),
        other => {
            let number = other.number(aig);
            (number.relative_to(aig, 0, width.ilog2() as usize + 1), number.within(aig, 0, width))
        }
    };

    let reversed = |bits: &[Lit]| bits.iter().rev().copied().collect::<Bits>();
    if left {
        (reversed(&vector::shift_down(aig, &reversed(bits), &amount, Lit::FALSE)), !fits)
    } else {
        (vector::shift_down(aig, bits, &amount, sign(bits, signed)), !fits)
    }
}

/// `operator` on a word and any further operands: the result, and the condition under which there is none.
pub fn apply(aig: &mut Aig, operator: Operator, operands: &[Signal]) -> (Signal, Lit) {
    let (a, signed) = operands[0].word();
    let rest = &operands[1..];
    let signal = match operator {
        Operator::Not => Signal::Word(vector::inverted(a), signed),
        Operator::Connective(connective) => {
            let mut result = Bits::from(a);
            for operand in rest {
                let (b, _) = operand.word();
                result = result.iter().zip(b).map(|(&a, &b)| connective.apply(aig, a, b)).collect();
            }
            Signal::Word(result, signed)
        }
        Operator::Equal { negate } => Signal::Bool(operands[0].equals(aig, &rest[0]).negated_if(negate)),
        Operator::Less { swap, negate } => {
            let (b, _) = rest[0].word();
            let is_less = if swap { less(aig, b, a, signed) } else { less(aig, a, b, signed) };
            Signal::Bool(is_less.negated_if(negate))
        }
        Operator::Arithmetic(op) => {
            let (bits, fault) = arithmetic(aig, op, a, signed, rest);
            return (Signal::Word(bits, signed), fault);
        }
        Operator::Rearrangement(op) => return rearrange(aig, op, a, signed, rest),
        Operator::ToBool => Signal::Bool(a[0]),
        Operator::ToInt => {
            let (number, overflow) = to_number(aig, a, signed);
            return (Signal::Int(number), overflow);
        }
        Operator::ToWord | Operator::Count => unreachable!("typing gives these operators booleans"),
    };
    (signal, Lit::FALSE)
}

/// The result, which wraps around, and the condition under which it divides by zero.
fn arithmetic(aig: &mut Aig, op: Arithmetic, a: &[Lit], signed: bool, rest: &[Signal]) -> (Bits, Lit) {
    let b = || rest[0].word().0;
    let bits = match op {
        Arithmetic::Neg => vector::negated_if(aig, Lit::TRUE, a),
        Arithmetic::Abs => vector::negated_if(aig, sign(a, signed), a),
        Arithmetic::Add => vector::add(aig, a, b(), Lit::FALSE),
        Arithmetic::Sub => vector::subtract(aig, a, b()),
        Arithmetic::Mul => vector::multiply(aig, a, b()),
        Arithmetic::Min | Arithmetic::Max => {
            let take_a = less(aig, a, b(), signed).negated_if(op == Arithmetic::Max);
            vector::mux(aig, take_a, a, b())
        }
        Arithmetic::Div | Arithmetic::Mod => return divide(aig, a, b(), signed, op == Arithmetic::Mod),
    };
    (bits, Lit::FALSE)
}

/// The quotient rounded toward zero, or the remainder that goes with it, and the condition that `b` is zero.
fn divide(aig: &mut Aig, a: &[Lit], b: &[Lit], signed: bool, wants_remainder: bool) -> (Bits, Lit) {
    let by_zero = !aig.any(b.iter().copied());
    let a_negative = sign(a, signed);
    let b_negative = sign(b, signed);
    let dividend = vector::negated_if(aig, a_negative, a);
    let divisor = vector::negated_if(aig, b_negative, b);

    let (quotient, remainder) = vector::divide(aig, &dividend, &divisor);
    if wants_remainder {
        return (vector::negated_if(aig, a_negative, &remainder), by_zero);
    }
    let negative = aig.xor(a_negative, b_negative);
    (vector::negated_if(aig, negative, &quotient), by_zero)
}

/// A width or the position of a bit.
fn constant(operand: &Signal) -> usize {
    let Signal::Int(number) = operand else { unreachable!("typing folds widths and positions to integers") };
    *number.values().start() as usize
}

fn rearrange(aig: &mut Aig, op: Rearrangement, a: &[Lit], signed: bool, rest: &[Signal]) -> (Signal, Lit) {
    let signal = match op {
        Rearrangement::ShiftLeft | Rearrangement::ShiftRight => {
            let (bits, fault) = shift(aig, op == Rearrangement::ShiftLeft, a, signed, &rest[0]);
            return (Signal::Word(bits, signed), fault);
        }
        Rearrangement::Concat => {
            let (low_bits, _) = rest[0].word();
            Signal::Word(low_bits.iter().chain(a).copied().collect(), false)
        }
        Rearrangement::Slice => Signal::Word(a[constant(&rest[1])..=constant(&rest[0])].into(), false),
        Rearrangement::ToggleSigned => Signal::Word(a.into(), !signed),
        Rearrangement::Extend => {
            let width = a.len() + constant(&rest[0]);
            Signal::Word(vector::resized(a, width, sign(a, signed)), signed)
        }
        Rearrangement::Resize => {
            // A signed word keeps its sign, however narrow it gets.
            let width = constant(&rest[0]);
            let low_bits = &a[..a.len().min(width - usize::from(signed))];
            Signal::Word(vector::resized(low_bits, width, sign(a, signed)), signed)
        }
    };
    (signal, Lit::FALSE)
}
