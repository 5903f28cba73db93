//! Encodes sets: as a choice when one is assigned, and as a test after `in`.

use super::number::Number;
use super::signal::{Signal, first_bits};
use super::{Pass, wrap_into};
use crate::circuit::vector::{self, Bits};
use crate::circuit::{LeafKind, Lit};
use crate::source::deep;
use crate::syntax::{Expr, Op, VarId};

/// The bits that an assignment gives its variable.
pub(super) struct Chosen {
    pub bits: Bits,
    pub fault: Lit,
    pub is_determined: bool,
}

/// The choice leaves of one assignment. Its arms exclude each other, so they all use the same ones.
struct Dice {
    var: VarId,
    /// These pick a member of a set.
    members: Vec<Lit>,
    /// These pick a number in a range, and line up with the variable's own bits.
    numbers: Bits,
}

fn range_of(expr: &Expr) -> Option<(i64, i64)> {
    match (expr.op(), expr.args()) {
        (Op::Range, [low, high]) if let (Op::Int(low), Op::Int(high)) = (low.op(), high.op()) => Some((*low, *high)),
        _ => None,
    }
}

impl<'a> Pass<'a> {
    pub fn choose(&mut self, var: VarId, expr: &Expr) -> Chosen {
        let mut dice = Dice { var, members: Vec::new(), numbers: Bits::new() };
        let (bits, fault) = self.stored(expr, &mut dice, 0);
        Chosen { bits, fault, is_determined: dice.members.is_empty() && dice.numbers.is_empty() }
    }

    fn set_body(&self, expr: &Expr) -> Option<&'a Expr> {
        match *expr.op() {
            Op::Define(id) if self.model.define(id).is_set => Some(&self.model.define(id).body),
            _ => None,
        }
    }

    /// `expr` in the coding of the variable, and where that goes wrong. The first `used` member dice are taken.
    fn stored(&mut self, expr: &Expr, dice: &mut Dice, used: usize) -> (Bits, Lit) {
        let (register, width) = (dice.var.0, self.encoder.registers[dice.var.index()].bits[0].len());
        let value = match expr.op() {
            _ if let Some(body) = self.set_body(expr) => return deep(|| self.stored(body, dice, used)),
            Op::NextState => return self.in_next_state(|pass| pass.stored(&expr.args()[0], dice, used)),
            Op::Case | Op::Ite | Op::Cell { .. } => {
                let selection = self.selection(expr);
                let arms = selection.arms.iter().map(|arm| deep(|| self.stored(arm, dice, used)));
                let (arms, faults): (Vec<Bits>, Vec<Lit>) = arms.unzip();
                return (first_bits(self.aig, &selection.guards, arms), selection.fault(self.aig, &faults));
            }
            Op::Set | Op::Union => {
                let depth = used + expr.args().len().next_power_of_two().ilog2() as usize;
                while dice.members.len() < depth {
                    dice.members.push(self.aig.add_bit(LeafKind::Choice, register, u32::MAX));
                }
                let members = expr.args().iter().map(|member| deep(|| self.stored(member, dice, depth)));
                let (mut members, faults): (Vec<Bits>, Vec<Lit>) = members.unzip();
                for &die in &dice.members[used..depth] {
                    members = members
                        .chunks(2)
                        .map(|pair| vector::mux(self.aig, die, &pair[pair.len() - 1], &pair[0]))
                        .collect();
                }
                return (members.swap_remove(0), self.aig.any(faults));
            }
            _ if let Some((low, high)) = range_of(expr) => {
                let needed = (64 - high.abs_diff(low).leading_zeros()) as usize;
                while dice.numbers.len() < needed {
                    dice.numbers.push(self.aig.add_bit(LeafKind::Choice, register, dice.numbers.len() as u32));
                }
                let mut bits: Bits = dice.numbers[..needed].into();
                wrap_into(self.aig, &mut bits, i128::from(high) - i128::from(low) + 1);
                super::Encoded::plain(Signal::Int(Number::from_offset(bits, low.into(), high.into())))
            }
            _ => self.expr(expr),
        };
        self.relate([value.family, (width > 1).then_some(register)]);
        let (bits, fits) = self.encoder.registers[dice.var.index()].coding.store(self.aig, &value.signal, width);
        (bits, self.aig.or(value.fault, !fits))
    }

    /// Combines a test over the members of `set`: whether any passes, or whether all do. Also returns the fault.
    fn over_members(
        &mut self,
        set: &Expr,
        all: bool,
        test: &mut impl FnMut(&mut Self, &Expr) -> (Lit, Lit),
    ) -> (Lit, Lit) {
        let mut each = |pass: &mut Self, parts: &mut dyn Iterator<Item = &Expr>| -> (Vec<Lit>, Vec<Lit>) {
            parts.map(|part| deep(|| pass.over_members(part, all, test))).unzip()
        };
        match set.op() {
            _ if let Some(body) = self.set_body(set) => deep(|| self.over_members(body, all, test)),
            Op::NextState => self.in_next_state(|pass| pass.over_members(&set.args()[0], all, test)),
            Op::Set | Op::Union => {
                let (results, faults) = each(self, &mut set.args().iter());
                (if all { self.aig.all(results) } else { self.aig.any(results) }, self.aig.any(faults))
            }
            Op::Case | Op::Ite | Op::Cell { .. } => {
                let selection = self.selection(set);
                let (results, faults) = each(self, &mut selection.arms.iter().copied());
                let results = results.into_iter().map(|result| [result].into_iter().collect()).collect();
                (first_bits(self.aig, &selection.guards, results)[0], selection.fault(self.aig, &faults))
            }
            _ => test(self, set),
        }
    }

    /// Whether `value` is a member of `set`, and where `set` has no value.
    pub fn contains(&mut self, set: &Expr, value: &Signal) -> (Lit, Lit) {
        self.over_members(set, false, &mut |pass, member| match range_of(member) {
            Some((low, high)) => (value.in_range(pass.aig, low, high), Lit::FALSE),
            None => {
                let member = pass.expr(member);
                (value.equals(pass.aig, &member.signal), member.fault)
            }
        })
    }

    pub fn subset(&mut self, left: &Expr, right: &Expr) -> (Lit, Lit) {
        let time = self.next;
        let contained = |pass: &mut Self, value: &Signal| {
            // The member may stand under a `next` that the right side does not.
            let inner = std::mem::replace(&mut pass.next, time);
            let result = pass.contains(right, value);
            pass.next = inner;
            result
        };
        self.over_members(left, true, &mut |pass, member| {
            let Some((low, high)) = range_of(member) else {
                let member = pass.expr(member);
                let (holds, fault) = contained(pass, &member.signal);
                return (holds, pass.aig.or(fault, member.fault));
            };
            let each = (low..=high).map(|number| contained(pass, &Signal::Int(Number::constant(number.into()))));
            let (results, faults): (Vec<Lit>, Vec<Lit>) = each.unzip();
            (pass.aig.all(results), pass.aig.any(faults))
        })
    }
}
