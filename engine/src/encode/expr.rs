//! Encodes expressions that have one value.

use smallvec::{SmallVec, smallvec};

use super::encoder::Pass;
use super::number::Number;
use super::operator::{Arithmetic, Connective, Operator, Rearrangement};
use super::signal::{Encoded, Signal, word_bits};
use super::word;
use crate::circuit::{Aig, Lit};
use crate::model::Value;
use crate::stack::deep;
use crate::syntax::{DefineId, Expr, Function, Op, VarId};

/// The arms of a `case`, a `?:` or an array, without those that constant guards rule out.
pub(super) struct Selection<'e> {
    pub guards: Vec<Lit>,
    pub arms: Vec<&'e Expr>,
    guard_faults: Vec<Lit>,
    /// The fault if no guard holds.
    otherwise: Lit,
}

impl<'e> Selection<'e> {
    /// Adds an arm, unless it can never be taken. The last is kept if there is no other, so that the whole has a type.
    fn add(&mut self, guard: Lit, fault: Lit, arm: &'e Expr, is_last: bool) {
        if guard != Lit::FALSE || fault != Lit::FALSE || (is_last && self.arms.is_empty()) {
            self.guards.push(guard);
            self.guard_faults.push(fault);
            self.arms.push(arm);
        }
    }

    /// Where the whole has no value, given where each arm has none.
    pub fn fault(&self, aig: &mut Aig, arm_faults: &[Lit]) -> Lit {
        debug_assert_eq!(arm_faults.len(), self.arms.len());
        let mut fault = self.otherwise;
        for at in (0..self.arms.len()).rev() {
            let chosen = aig.mux(self.guards[at], arm_faults[at], fault);
            fault = aig.or(self.guard_faults[at], chosen);
        }
        fault
    }
}

impl Pass<'_> {
    pub fn variable(&mut self, var: VarId, next: bool) -> Encoded {
        let register = &self.encoder.registers[var.index()];
        let bits = &register.bits[usize::from(next)];
        let family = if bits.len() > 1 { Some(var.0) } else { None };
        Encoded { signal: register.coding.signal(bits), fault: Lit::FALSE, family }
    }

    pub fn in_next_state<T>(&mut self, encode: impl FnOnce(&mut Self) -> T) -> T {
        self.at_time(true, encode)
    }

    /// Encodes in the next state if `next` is set, and otherwise in the current one.
    pub fn at_time<T>(&mut self, next: bool, encode: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.next, next);
        let result = encode(self);
        self.next = outer;
        result
    }

    /// Notes that the bits of these values meet.
    pub fn relate(&mut self, families: impl IntoIterator<Item = Option<u32>>) -> Option<u32> {
        let mut families = families.into_iter().flatten();
        let first = families.next()?;
        for other in families {
            self.encoder.families.union(first, other);
        }
        Some(first)
    }

    /// `expr` must be resolved, and neither a set nor temporal.
    pub fn expr(&mut self, expr: &Expr) -> Encoded {
        let args = expr.args();
        let operator = match expr.op() {
            Op::Bool(truth) => return Encoded::plain(Signal::Bool(Lit::constant(*truth))),
            Op::Int(number) => return Encoded::plain(Signal::Int(Number::constant((*number).into()))),
            Op::Word(word) => return Encoded::plain(Signal::Word(word_bits(word), word.signed)),
            Op::Symbol(id) => return Encoded::plain(Signal::Table(smallvec![(Value::Symbol(*id), Lit::TRUE)])),
            Op::Var(var) => return self.variable(*var, self.next),
            Op::Define(id) => return self.define(*id),
            Op::NextState => return self.in_next_state(|pass| pass.expr(&args[0])),
            Op::Case | Op::Ite | Op::Cell { .. } => return deep(|| self.selected(expr)),
            Op::In => {
                let (holds, fault) = deep(|| self.subset(&args[0], &args[1]));
                return Encoded { signal: Signal::Bool(holds), fault, family: None };
            }

            Op::Not => Operator::Not,
            Op::And => Operator::Connective(Connective::And),
            Op::Or => Operator::Connective(Connective::Or),
            Op::Implies => Operator::Connective(Connective::Implies),
            Op::Xor => Operator::Connective(Connective::Xor),
            Op::Xnor | Op::Iff => Operator::Connective(Connective::Iff),
            Op::Eq => Operator::Equal { negate: false },
            Op::Ne => Operator::Equal { negate: true },
            Op::Lt => Operator::Less { swap: false, negate: false },
            Op::Gt => Operator::Less { swap: true, negate: false },
            Op::Le => Operator::Less { swap: true, negate: true },
            Op::Ge => Operator::Less { swap: false, negate: true },
            Op::Neg => Operator::Arithmetic(Arithmetic::Neg),
            Op::Add => Operator::Arithmetic(Arithmetic::Add),
            Op::Sub => Operator::Arithmetic(Arithmetic::Sub),
            Op::Mul => Operator::Arithmetic(Arithmetic::Mul),
            Op::Div => Operator::Arithmetic(Arithmetic::Div),
            Op::Mod => Operator::Arithmetic(Arithmetic::Mod),
            Op::Shl => Operator::Rearrangement(Rearrangement::ShiftLeft),
            Op::Shr => Operator::Rearrangement(Rearrangement::ShiftRight),
            Op::Concat => Operator::Rearrangement(Rearrangement::Concat),
            Op::Slice => Operator::Rearrangement(Rearrangement::Slice),
            Op::Call(function) => operator_of(*function),

            Op::Set | Op::Range | Op::Union => unreachable!("typing allows a set only in an assignment or beside `in`"),
            Op::Temporal(_) | Op::Shortest | Op::Longest => unreachable!("only the atoms of a formula are encoded"),
            Op::Edge(_) => unreachable!("edges are lowered before a formula is encoded"),
            Op::Name(_) | Op::SelfInstance | Op::Hole(_) | Op::Field(_) | Op::Index | Op::Array | Op::Psl(_) => {
                unreachable!("flattening leaves no names, holes, arrays or PSL")
            }
        };
        deep(|| self.operator(operator, args))
    }

    fn define(&mut self, id: DefineId) -> Encoded {
        if let Some(known) = self.encoder.defines.get(&(id, self.next)) {
            return known.clone();
        }
        let encoded = deep(|| self.expr(&self.model.define(id).body));
        self.encoder.defines.insert((id, self.next), encoded.clone());
        encoded
    }

    pub fn selection<'e>(&mut self, expr: &'e Expr) -> Selection<'e> {
        let args = expr.args();
        let mut selection =
            Selection { guards: Vec::new(), arms: Vec::new(), guard_faults: Vec::new(), otherwise: Lit::TRUE };
        match expr.op() {
            Op::Ite => {
                let guard = self.expr(&args[0]);
                selection.add(guard.truth(), guard.fault, &args[1], false);
                if guard.truth() != Lit::TRUE {
                    selection.add(Lit::TRUE, Lit::FALSE, &args[2], true);
                }
            }
            Op::Cell { low } => {
                let index = self.expr(&args[0]);
                let number = index.signal.number(self.aig);
                let first = i128::from(*low);
                let last = first + args.len() as i128 - 2;
                for (position, cell) in (first..).zip(&args[1..]) {
                    let guard = number.equals(self.aig, &Number::constant(position));
                    selection.add(guard, index.fault, cell, position == last);
                }
                selection.otherwise = !number.within(self.aig, first, last);
            }
            Op::Case => {
                for (at, arm) in args.chunks(2).enumerate() {
                    let guard = self.expr(&arm[0]);
                    selection.add(guard.truth(), guard.fault, &arm[1], 2 * at + 2 == args.len());
                    if guard.truth() == Lit::TRUE {
                        break;
                    }
                }
            }
            op => unreachable!("{op:?} has no arms to select from"),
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

    fn operator(&mut self, operator: Operator, args: &[Expr]) -> Encoded {
        let mut signals = SmallVec::<[Signal; 2]>::new();
        let mut faults = SmallVec::<[Lit; 4]>::new();
        let mut family = None;
        for arg in args {
            let operand = self.expr(arg);
            if signals.is_empty() || operator.aligns_operands() {
                family = self.relate([family, operand.family]);
            }
            signals.push(operand.signal);
            faults.push(operand.fault);
        }

        let aig = &mut *self.aig;
        let mut fault = aig.any(faults.iter().copied());
        if fault != Lit::FALSE
            && let Operator::Connective(connective) = operator
            && let Signal::Bool(_) = signals[0]
        {
            fault = unless_decided(aig, fault, connective, &signals, &faults);
        }

        let (mut signal, own_fault) = apply(aig, operator, &signals);
        let mut fits = Lit::TRUE;
        if let Signal::Int(number) = &mut signal {
            fits = number.confine(aig, i64::MIN.into(), i64::MAX.into());
        }
        if let Signal::Bool(_) = signal {
            family = None;
        }
        Encoded { signal, fault: aig.any([fault, own_fault, !fits]), family }
    }
}

fn operator_of(function: Function) -> Operator {
    match function {
        Function::Abs => Operator::Arithmetic(Arithmetic::Abs),
        Function::Min => Operator::Arithmetic(Arithmetic::Min),
        Function::Max => Operator::Arithmetic(Arithmetic::Max),
        Function::Bool => Operator::ToBool,
        Function::ToInt => Operator::ToInt,
        Function::Word1 => Operator::ToWord,
        Function::Count => Operator::Count,
        Function::Signed | Function::Unsigned => Operator::Rearrangement(Rearrangement::ToggleSigned),
        Function::Extend => Operator::Rearrangement(Rearrangement::Extend),
        Function::Resize => Operator::Rearrangement(Rearrangement::Resize),
        Function::SizeOf | Function::UnsignedConstant | Function::SignedConstant => {
            unreachable!("typing replaces these functions by their values")
        }
    }
}

/// `fault`, except where an operand that has a value decides the result of `connective` alone.
fn unless_decided(aig: &mut Aig, mut fault: Lit, connective: Connective, operands: &[Signal], faults: &[Lit]) -> Lit {
    for (position, (operand, &own_fault)) in operands.iter().zip(faults).enumerate() {
        if let Some(value) = connective.controlling_value(position) {
            let decides = aig.and(operand.truth().negated_if(!value), !own_fault);
            fault = aig.and(fault, !decides);
        }
    }
    fault
}

/// The result of `operator`, and the condition under which there is none.
fn apply(aig: &mut Aig, operator: Operator, operands: &[Signal]) -> (Signal, Lit) {
    let first = &operands[0];
    if let Signal::Word(..) = first {
        return word::apply(aig, operator, operands);
    }

    let signal = match operator {
        Operator::Not => Signal::Bool(!first.truth()),
        Operator::Connective(connective) => {
            let mut result = first.truth();
            for operand in &operands[1..] {
                result = connective.apply(aig, result, operand.truth());
            }
            Signal::Bool(result)
        }
        Operator::Equal { negate } => Signal::Bool(first.equals(aig, &operands[1]).negated_if(negate)),
        Operator::Less { swap, negate } => {
            let a = first.number(aig);
            let b = operands[1].number(aig);
            let less = if swap { b.less(aig, &a) } else { a.less(aig, &b) };
            Signal::Bool(less.negated_if(negate))
        }
        Operator::Arithmetic(op) => {
            let (number, fault) = arithmetic(aig, op, operands);
            return (Signal::Int(number), fault);
        }
        Operator::ToBool => Signal::Bool(!first.number(aig).equals(aig, &Number::constant(0))),
        Operator::ToInt => Signal::Int(first.number(aig)),
        Operator::ToWord => Signal::Word(smallvec![first.truth()], false),
        Operator::Count => {
            let mut sum = first.number(aig);
            for operand in &operands[1..] {
                let one_or_zero = operand.number(aig);
                sum = sum.plus(aig, &one_or_zero);
            }
            Signal::Int(sum)
        }
        Operator::Rearrangement(_) => unreachable!("typing gives these operators a word"),
    };
    (signal, Lit::FALSE)
}

/// The exact result, and the condition under which it divides by zero.
fn arithmetic(aig: &mut Aig, op: Arithmetic, operands: &[Signal]) -> (Number, Lit) {
    let numbers: SmallVec<[Number; 2]> = operands.iter().map(|operand| operand.number(aig)).collect();
    let a = &numbers[0];
    let number = match op {
        Arithmetic::Neg => a.negated(),
        Arithmetic::Abs => a.absolute(aig),
        Arithmetic::Add => a.plus(aig, &numbers[1]),
        Arithmetic::Sub => a.plus(aig, &numbers[1].negated()),
        Arithmetic::Mul => a.times(aig, &numbers[1]),
        Arithmetic::Min | Arithmetic::Max => a.extreme(aig, &numbers[1], op == Arithmetic::Max),
        Arithmetic::Div | Arithmetic::Mod => {
            let result = a.divided(aig, &numbers[1], op == Arithmetic::Mod);
            return (result, numbers[1].equals(aig, &Number::constant(0)));
        }
    };
    (number, Lit::FALSE)
}
