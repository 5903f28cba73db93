//! Encodes sets: as a choice when one is assigned, and as a test after `in`.

use super::encoder::Pass;
use super::number::Number;
use super::signal::{Encoded, Signal};
use crate::circuit::vector::{self, Bits};
use crate::circuit::{LeafKind, Lit};
use crate::stack::deep;
use crate::syntax::{Expr, Op, VarId};

/// A longer range on the left of `in` is not tried number by number.
const MAX_TRIED: u64 = 64;

/// The bits that an assignment gives its variable.
pub(super) struct Chosen {
    pub bits: Bits,
    pub fault: Lit,
    pub is_determined: bool,
}

/// The choice leaves of one assignment. Its arms exclude each other, so they all use the same ones.
struct ChoiceBits {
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
        let mut choices = ChoiceBits { var, members: Vec::new(), numbers: Bits::new() };
        let (bits, fault) = self.stored(expr, &mut choices, 0);
        Chosen { bits, fault, is_determined: choices.members.is_empty() && choices.numbers.is_empty() }
    }

    fn set_body(&self, expr: &Expr) -> Option<&'a Expr> {
        match *expr.op() {
            Op::Define(id) if self.model.define(id).is_set => Some(&self.model.define(id).body),
            _ => None,
        }
    }

    /// `expr` in the coding of the variable, and where that goes wrong.
    /// The sets around it have taken the first `used` of the bits that pick a member.
    fn stored(&mut self, expr: &Expr, choices: &mut ChoiceBits, used: usize) -> (Bits, Lit) {
        if let Some(body) = self.set_body(expr) {
            return deep(|| self.stored(body, choices, used));
        }
        let value = match expr.op() {
            Op::NextState => return self.in_next_state(|pass| pass.stored(&expr.args()[0], choices, used)),
            Op::Case | Op::Ite | Op::Cell { .. } => {
                let selection = self.selection(expr);
                let arms = selection.arms.iter().map(|arm| deep(|| self.stored(arm, choices, used)));
                let (arms, faults): (Vec<Bits>, Vec<Lit>) = arms.unzip();
                return (vector::first_of(self.aig, &selection.guards, arms), selection.fault(self.aig, &faults));
            }
            Op::Set | Op::Union => return self.any_member(expr.args(), choices, used),
            _ if let Some((low, high)) = range_of(expr) => self.any_number(low, high, choices),
            _ => self.expr(expr),
        };

        let var = choices.var;
        let width = self.encoder.registers[var.index()].bits[0].len();
        if width > 1 {
            self.relate([value.family, Some(var.0)]);
        }
        let (bits, fits) = self.encoder.registers[var.index()].coding.store(self.aig, &value.signal, width);
        (bits, self.aig.or(value.fault, !fits))
    }

    /// Picks one of `members` with a balanced tree of multiplexers.
    fn any_member(&mut self, members: &[Expr], choices: &mut ChoiceBits, used: usize) -> (Bits, Lit) {
        let depth = used + members.len().next_power_of_two().ilog2() as usize;
        while choices.members.len() < depth {
            choices.members.push(self.aig.add_bit(LeafKind::Choice, choices.var.0, u32::MAX));
        }

        let stored = members.iter().map(|member| deep(|| self.stored(member, choices, depth)));
        let (mut level, faults): (Vec<Bits>, Vec<Lit>) = stored.unzip();
        for &choice in &choices.members[used..depth] {
            level =
                level.chunks(2).map(|pair| vector::mux(self.aig, choice, &pair[pair.len() - 1], &pair[0])).collect();
        }
        (level.swap_remove(0), self.aig.any(faults))
    }

    /// Picks a number in `low..=high`.
    fn any_number(&mut self, low: i64, high: i64, choices: &mut ChoiceBits) -> Encoded {
        let needed = (64 - high.abs_diff(low).leading_zeros()) as usize;
        while choices.numbers.len() < needed {
            let weight = choices.numbers.len() as u32;
            choices.numbers.push(self.aig.add_bit(LeafKind::Choice, choices.var.0, weight));
        }

        let mut bits: Bits = choices.numbers[..needed].into();
        vector::wrap_into(self.aig, &mut bits, i128::from(high) - i128::from(low) + 1);
        Encoded::plain(Signal::Int(Number::from_offset(bits, low.into(), high.into())))
    }

    /// Combines a test over the members of `set`: whether any passes, or whether all do. Also returns the fault.
    fn over_members(
        &mut self,
        set: &Expr,
        all: bool,
        test: &mut impl FnMut(&mut Self, &Expr) -> (Lit, Lit),
    ) -> (Lit, Lit) {
        if let Some(body) = self.set_body(set) {
            return deep(|| self.over_members(body, all, test));
        }

        let mut each = |pass: &mut Self, parts: &mut dyn Iterator<Item = &Expr>| -> (Vec<Lit>, Vec<Lit>) {
            parts.map(|part| deep(|| pass.over_members(part, all, test))).unzip()
        };
        match set.op() {
            Op::NextState => self.in_next_state(|pass| pass.over_members(&set.args()[0], all, test)),
            Op::Set | Op::Union => {
                let (results, faults) = each(self, &mut set.args().iter());
                let passes = if all { self.aig.all(results) } else { self.aig.any(results) };
                (passes, self.aig.any(faults))
            }
            Op::Case | Op::Ite | Op::Cell { .. } => {
                let selection = self.selection(set);
                let (results, faults) = each(self, &mut selection.arms.iter().copied());
                let results = results.into_iter().map(|result| [result].into_iter().collect()).collect();
                (vector::first_of(self.aig, &selection.guards, results)[0], selection.fault(self.aig, &faults))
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

    /// Whether every member of `left` is one of `right`, and where either has no value.
    pub fn subset(&mut self, left: &Expr, right: &Expr) -> (Lit, Lit) {
        let time = self.next;
        self.over_members(left, true, &mut |pass, member| {
            // The member may stand under a `next` that the right side does not.
            if let Some((low, high)) = range_of(member) {
                return pass.at_time(time, |pass| pass.covers(right, low, high));
            }
            let member = pass.expr(member);
            let (holds, fault) = pass.at_time(time, |pass| pass.contains(right, &member.signal));
            (holds, pass.aig.or(fault, member.fault))
        })
    }

    /// Whether `set` has all of `low..=high`, and where it has no value.
    fn covers(&mut self, set: &Expr, low: i64, high: i64) -> (Lit, Lit) {
        let constant = |number: i64| Number::constant(number.into());
        if high.abs_diff(low) < MAX_TRIED {
            let each = (low..=high).map(|number| self.contains(set, &Signal::Int(constant(number))));
            let (results, faults): (Vec<Lit>, Vec<Lit>) = each.unzip();
            return (self.aig.all(results), self.aig.any(faults));
        }

        // The least number that is missing is `low`, or else comes right after a member or a range of the set.
        let time = self.next;
        let (has_low, fault) = self.contains(set, &Signal::Int(constant(low)));
        let (has_no_gap, _) = self.over_members(set, true, &mut |pass, member| {
            let end = match range_of(member) {
                Some((_, end)) => constant(end),
                None => pass.expr(member).signal.number(pass.aig),
            };
            let after = end.plus(pass.aig, &constant(1));
            let is_wanted = after.within(pass.aig, low.into(), high.into());
            let (is_there, _) = pass.at_time(time, |pass| pass.contains(set, &Signal::Int(after)));
            (pass.aig.implies(is_wanted, is_there), Lit::FALSE)
        });
        (self.aig.and(has_low, has_no_gap), fault)
    }
}
