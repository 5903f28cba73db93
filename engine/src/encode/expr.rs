//! Encodes expressions that have one value.

use smallvec::{SmallVec, smallvec};

use super::number::Number;
use super::signal::{Encoded, Signal, word_bits};
use super::{Pass, word};
use crate::circuit::{Aig, Lit};
use crate::model::Value;
use crate::source::deep;
use crate::syntax::{Expr, Function, Op, VarId};

/// The arms of a `case`, a `?:` or an array, without those that constant guards rule out.
pub(super) struct Selection<'e> {
    pub guards: Vec<Lit>,
    pub arms: Vec<&'e Expr>,
    guard_faults: Vec<Lit>,
    /// The fault if no guard holds.
    otherwise: Lit,
}

impl Selection<'_> {
    /// Where the whole has no value, given where each arm has none.
    pub fn fault(&self, aig: &mut Aig, arm_faults: &[Lit]) -> Lit {
        (0..self.arms.len()).rev().fold(self.otherwise, |later, at| {
            let chosen = aig.mux(self.guards[at], arm_faults[at], later);
            aig.or(self.guard_faults[at], chosen)
        })
    }
}

impl Pass<'_> {
    pub fn variable(&mut self, var: VarId, next: bool) -> Encoded {
        let register = &self.encoder.registers[var.index()];
        let bits = &register.bits[usize::from(next)];
        Encoded { signal: register.coding.signal(bits), fault: Lit::FALSE, family: (bits.len() > 1).then_some(var.0) }
    }

    pub fn in_next_state<T>(&mut self, encode: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.next, true);
        let result = encode(self);
        self.next = outer;
        result
    }

    /// Notes that the bits of these values meet.
    pub fn relate(&mut self, families: impl IntoIterator<Item = Option<u32>>) -> Option<u32> {
        families.into_iter().flatten().reduce(|first, other| {
            self.encoder.families.union(first, other);
            first
        })
    }

    pub fn expr(&mut self, expr: &Expr) -> Encoded {
        let args = expr.args();
        match expr.op() {
            Op::Bool(truth) => Encoded::plain(Signal::Bool(Lit::constant(*truth))),
            Op::Int(number) => Encoded::plain(Signal::Int(Number::constant((*number).into()))),
            Op::Word(word) => Encoded::plain(Signal::Word(word_bits(word), word.signed)),
            Op::Symbol(id) => Encoded::plain(Signal::Table(smallvec![(Value::Symbol(*id), Lit::TRUE)])),
            Op::Var(var) => self.variable(*var, self.next),
            Op::Define(id) => {
                if let Some(known) = self.encoder.defines.get(&(*id, self.next)) {
                    return known.clone();
                }
                let encoded = deep(|| self.expr(&self.model.define(*id).body));
                self.encoder.defines.insert((*id, self.next), encoded.clone());
                encoded
            }
            Op::NextState => self.in_next_state(|pass| pass.expr(&args[0])),
            Op::Case | Op::Ite | Op::Cell { .. } => deep(|| self.selected(expr)),
            Op::In => {
                let (holds, fault) = deep(|| self.subset(&args[0], &args[1]));
                Encoded { signal: Signal::Bool(holds), fault, family: None }
            }
            op => deep(|| self.operator(op, args)),
        }
    }

    pub fn selection<'e>(&mut self, expr: &'e Expr) -> Selection<'e> {
        let args = expr.args();
        let mut selection =
            Selection { guards: Vec::new(), arms: Vec::new(), guard_faults: Vec::new(), otherwise: Lit::TRUE };
        let mut add = |guard: Lit, fault: Lit, arm: &'e Expr, is_last: bool| {
            if guard != Lit::FALSE || fault != Lit::FALSE || (is_last && selection.arms.is_empty()) {
                selection.guards.push(guard);
                selection.guard_faults.push(fault);
                selection.arms.push(arm);
            }
            guard == Lit::TRUE
        };
        match expr.op() {
            Op::Ite => {
                let guard = self.expr(&args[0]);
                let _ = add(guard.truth(), guard.fault, &args[1], false) || add(Lit::TRUE, Lit::FALSE, &args[2], true);
            }
            Op::Cell { low } => {
                let index = self.expr(&args[0]);
                let (number, last) = (index.signal.number(self.aig), i128::from(*low) + args.len() as i128 - 2);
                for (position, cell) in (i128::from(*low)..).zip(&args[1..]) {
                    add(number.equals(self.aig, &Number::constant(position)), index.fault, cell, position == last);
                }
                selection.otherwise = !number.within(self.aig, (*low).into(), last);
            }
            _ => {
                for (at, arm) in args.chunks(2).enumerate() {
                    let guard = self.expr(&arm[0]);
                    if add(guard.truth(), guard.fault, &arm[1], 2 * at + 2 == args.len()) {
                        break;
                    }
                }
            }
        }
        selection
    }

    fn selected(&mut self, expr: &Expr) -> Encoded {
        let selection = self.selection(expr);
        let arms: Vec<Encoded> = selection.arms.iter().map(|arm| self.expr(arm)).collect();
        let fault = selection.fault(self.aig, &arms.iter().map(|arm| arm.fault).collect::<Vec<_>>());
        let family = self.relate(arms.iter().map(|arm| arm.family));
        let signals: Vec<Signal> = arms.into_iter().map(|arm| arm.signal).collect();
        Encoded { signal: Signal::first_of(self.aig, &selection.guards, &signals), fault, family }
    }

    fn operator(&mut self, op: &Op, args: &[Expr]) -> Encoded {
        let (mut signals, mut faults) = (SmallVec::<[Signal; 2]>::new(), SmallVec::<[Lit; 4]>::new());
        let mut family = None;
        for arg in args {
            let operand = self.expr(arg);
            family = match op {
                Op::Shl | Op::Shr | Op::Concat | Op::Mul | Op::Div | Op::Mod if !signals.is_empty() => family,
                _ => self.relate([family, operand.family]),
            };
            signals.push(operand.signal);
            faults.push(operand.fault);
        }
        let aig = &mut *self.aig;
        let mut fault = aig.any(faults.iter().copied());
        let (mut signal, own_fault) = match (op, &signals[..]) {
            (Op::Eq | Op::Ne, [a, b]) => (Signal::Bool(a.equals(aig, b).negated_if(*op == Op::Ne)), Lit::FALSE),
            (_, [Signal::Word(bits, signed), rest @ ..]) => word::apply(aig, op, bits, *signed, rest),
            _ if op.is_connective() => (Signal::Bool(connective(aig, op, &signals, &faults, &mut fault)), Lit::FALSE),
            (Op::Call(Function::Word1), [Signal::Bool(bit)]) => (Signal::Word(smallvec![*bit], false), Lit::FALSE),
            _ => {
                let numbers: SmallVec<[Number; 2]> = signals.iter().map(|signal| signal.number(aig)).collect();
                arithmetic(aig, op, &numbers)
            }
        };
        let fits = if let Signal::Int(number) = &mut signal {
            number.confine(aig, i64::MIN.into(), i64::MAX.into())
        } else {
            Lit::TRUE
        };
        let family = family.filter(|_| !matches!(signal, Signal::Bool(_)));
        Encoded { signal, fault: aig.any([fault, own_fault, !fits]), family }
    }
}

/// A boolean connective. It clears `fault` where an operand that has a value decides the result alone.
fn connective(aig: &mut Aig, op: &Op, signals: &[Signal], faults: &[Lit], fault: &mut Lit) -> Lit {
    let truths = || signals.iter().map(|signal| if let Signal::Bool(lit) = signal { *lit } else { Lit::FALSE });
    if *fault != Lit::FALSE && matches!(op, Op::And | Op::Or | Op::Implies) {
        for (position, (truth, &own_fault)) in truths().zip(faults).enumerate() {
            let decisive = truth.negated_if(*op == Op::And || (*op == Op::Implies && position == 0));
            let decides = aig.and(decisive, !own_fault);
            *fault = aig.and(*fault, !decides);
        }
    }
    truths().reduce(|a, b| word::connective(aig, op, a, b)).unwrap_or_default().negated_if(*op == Op::Not)
}

fn arithmetic(aig: &mut Aig, op: &Op, numbers: &[Number]) -> (Signal, Lit) {
    let (a, b, zero) = (&numbers[0], &numbers[numbers.len() - 1], Number::constant(0));
    if let Some((swap, negate)) = word::as_less(op) {
        let (a, b) = if swap { (b, a) } else { (a, b) };
        return (Signal::Bool(a.less(aig, b).negated_if(negate)), Lit::FALSE);
    }
    let number = match op {
        Op::Neg => a.negated(),
        Op::Sub => a.plus(aig, &b.negated()),
        Op::Mul => a.times(aig, b),
        Op::Div | Op::Mod => return (Signal::Int(a.divided(aig, b, *op == Op::Mod)), b.equals(aig, &zero)),
        Op::Call(Function::Bool) => return (Signal::Bool(!a.equals(aig, &zero)), Lit::FALSE),
        Op::Call(Function::Abs) => a.absolute(aig),
        Op::Call(function @ (Function::Min | Function::Max)) => a.extreme(aig, b, *function == Function::Max),
        // `+`, `count` and `toint` are all sums.
        _ => numbers[1..].iter().fold(a.clone(), |sum, number| sum.plus(aig, number)),
    };
    (Signal::Int(number), Lit::FALSE)
}
