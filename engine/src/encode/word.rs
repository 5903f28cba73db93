//! The operators on words.

use super::number::Number;
use super::signal::Signal;
use crate::circuit::vector::{self, Bits};
use crate::circuit::{Aig, Lit};
use crate::syntax::{Function, Op};

fn sign(bits: &[Lit], signed: bool) -> Lit {
    if signed { bits[bits.len() - 1] } else { Lit::FALSE }
}

fn less(aig: &mut Aig, a: &[Lit], b: &[Lit], signed: bool) -> Lit {
    let biased = |bits: &[Lit]| -> Bits {
        bits.iter().enumerate().map(|(at, bit)| bit.negated_if(signed && at + 1 == bits.len())).collect()
    };
    vector::less(aig, &biased(a), &biased(b))
}

/// A comparison in terms of `<`: whether to swap the operands, and whether to negate the result.
pub fn as_less(op: &Op) -> Option<(bool, bool)> {
    match op {
        Op::Lt => Some((false, false)),
        Op::Gt => Some((true, false)),
        Op::Le => Some((true, true)),
        Op::Ge => Some((false, true)),
        _ => None,
    }
}

pub fn connective(aig: &mut Aig, op: &Op, a: Lit, b: Lit) -> Lit {
    match op {
        Op::And => aig.and(a, b),
        Op::Or => aig.or(a, b),
        Op::Implies => aig.implies(a, b),
        Op::Xor => aig.xor(a, b),
        _ => aig.same(a, b),
    }
}

/// The integer value of a word, and the condition under which that takes more than 64 bits.
fn to_number(aig: &mut Aig, bits: &[Lit], signed: bool) -> (Number, Lit) {
    let kept = &bits[..bits.len().min(64)];
    let fits = vector::equal(aig, bits, &vector::resized(kept, bits.len(), sign(kept, signed)));
    (Number::from_word(kept.into(), signed), !fits)
}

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

/// `op` on a word and any further operands: the result, and the condition under which there is none.
pub fn apply(aig: &mut Aig, op: &Op, a: &[Lit], mut signed: bool, rest: &[Signal]) -> (Signal, Lit) {
    let b = if let Some(Signal::Word(bits, _)) = rest.first() { &bits[..] } else { a };
    let constant = |at: usize| if let Signal::Int(number) = &rest[at] { *number.values().start() as usize } else { 0 };
    if let Some((swap, negate)) = as_less(op) {
        let (a, b) = if swap { (b, a) } else { (a, b) };
        return (Signal::Bool(less(aig, a, b, signed).negated_if(negate)), Lit::FALSE);
    }
    let mut fault = Lit::FALSE;
    let bits = match op {
        Op::Not => vector::inverted(a),
        Op::Neg => vector::negated_if(aig, Lit::TRUE, a),
        Op::Add => vector::add(aig, a, b, Lit::FALSE),
        Op::Sub => vector::subtract(aig, a, b),
        Op::Mul => vector::multiply(aig, a, b),
        Op::Div | Op::Mod => {
            fault = !aig.any(b.iter().copied());
            let (a_negative, b_negative) = (sign(a, signed), sign(b, signed));
            let (a, b) = (vector::negated_if(aig, a_negative, a), vector::negated_if(aig, b_negative, b));
            let (quotient, remainder) = vector::divide(aig, &a, &b);
            let (negative, magnitude) =
                if *op == Op::Div { (aig.xor(a_negative, b_negative), quotient) } else { (a_negative, remainder) };
            vector::negated_if(aig, negative, &magnitude)
        }
        Op::Shl | Op::Shr => {
            let shifted;
            (shifted, fault) = shift(aig, *op == Op::Shl, a, signed, &rest[0]);
            shifted
        }
        Op::Concat | Op::Slice => {
            signed = false;
            if *op == Op::Concat { b.iter().chain(a).copied().collect() } else { a[constant(1)..=constant(0)].into() }
        }
        Op::Call(Function::Abs) => vector::negated_if(aig, sign(a, signed), a),
        Op::Call(function @ (Function::Min | Function::Max)) => {
            let take_a = less(aig, a, b, signed).negated_if(*function == Function::Max);
            vector::mux(aig, take_a, a, b)
        }
        Op::Call(Function::Bool) => return (Signal::Bool(a[0]), Lit::FALSE),
        Op::Call(Function::ToInt) => {
            let (number, overflow) = to_number(aig, a, signed);
            return (Signal::Int(number), overflow);
        }
        Op::Call(Function::Signed | Function::Unsigned) => {
            signed = !signed;
            a.into()
        }
        Op::Call(Function::Extend) => vector::resized(a, a.len() + constant(0), sign(a, signed)),
        Op::Call(Function::Resize) => {
            let low = &a[..a.len().min(constant(0) - usize::from(signed))];
            vector::resized(low, constant(0), sign(a, signed))
        }
        _ => rest.iter().fold(a.into(), |so_far: Bits, operand| match operand {
            Signal::Word(b, _) => so_far.iter().zip(b).map(|(&a, &b)| connective(aig, op, a, b)).collect(),
            _ => so_far,
        }),
    };
    (Signal::Word(bits, signed), fault)
}
