//! Evaluates expressions on concrete values. It shares nothing with the encoder, so that each checks the other.

use std::cmp::Ordering;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::fault::{Fault, FaultKind};
use super::signature::Signature;
use super::steps::Steps;
use super::term::Uses;
use super::trace::Trace;
use super::value::{Domain, Value};
use crate::stack::deep;
use crate::syntax::{Edge, Expr, Function, Op, VarId, Word};

type Evaluated<T> = Result<T, Fault>;

fn fault<T>(at: &Expr, kind: FaultKind) -> Evaluated<T> {
    Err(Fault { at: at.clone(), kind })
}

/// One member of a set, or a run of them.
enum Members {
    One(Value),
    Range(i64, i64),
}

impl Members {
    fn values(&self) -> impl Iterator<Item = Value> {
        let (one, range) = match self {
            Members::One(value) => (Some(value.clone()), None),
            Members::Range(low, high) => (None, Some(*low..=*high)),
        };
        one.into_iter().chain(range.into_iter().flatten().map(Value::Int))
    }

    /// A member outside `domain`. The ends of a range are tried first, since they make the clearest message.
    fn outside(&self, domain: &Domain) -> Option<Value> {
        if let Members::Range(low, high) = *self
            && let Some(end) = [low, high].map(Value::Int).into_iter().find(|end| !domain.contains(end))
        {
            return Some(end);
        }
        self.values().find(|value| !domain.contains(value))
    }

    fn contains(&self, value: &Value) -> bool {
        match (self, value) {
            (Members::One(member), _) => member == value,
            (Members::Range(low, high), Value::Int(number)) => (low..=high).contains(&number),
            _ => false,
        }
    }
}

/// The values of the variables on one step.
#[derive(Clone, Copy)]
enum Variables<'a> {
    /// These may be none.
    Listed(&'a [Value]),
    Packed(&'a Steps, usize),
}

/// One step, with the values of the definitions and edges that have been worked out there.
struct Step<'a> {
    variables: Variables<'a>,
    defines: Vec<Option<Value>>,
    /// An edge reads its operand on two steps, so nested ones would otherwise double the work with each level.
    edges: FxHashMap<Expr, Evaluated<Value>>,
}

impl<'a> Step<'a> {
    fn new(variables: Variables<'a>) -> Step<'a> {
        Step { variables, defines: Vec::new(), edges: FxHashMap::default() }
    }

    fn value(&self, var: VarId) -> Option<Value> {
        match self.variables {
            Variables::Listed(values) => values.get(var.index()).cloned(),
            Variables::Packed(steps, step) => Some(steps.value(step, var)),
        }
    }
}

/// Evaluates resolved expressions on one step of a run.
pub struct Evaluator<'a> {
    signature: &'a Signature,
    /// The steps that it can see, the last being the next one.
    steps: SmallVec<[Step<'a>; 2]>,
    time: usize,
    /// The step that no move leaves, if there is one. Its inputs have no value.
    last: Option<usize>,
}

impl<'a> Evaluator<'a> {
    /// For the first step of a run: the values of all variables now, and in the next state. Either may be empty.
    pub fn new(signature: &'a Signature, now: &'a [Value], next: &'a [Value]) -> Self {
        let steps = smallvec![Step::new(Variables::Listed(now)), Step::new(Variables::Listed(next))];
        Evaluator { signature, steps, time: 0, last: None }
    }

    /// For the step of `trace` after `moves` moves, from which its expressions may look `depth` steps back.
    /// `None` if the run has ended by then.
    pub fn on_trace(trace: &'a Trace, moves: usize, depth: usize) -> Option<Self> {
        let packed = |moves| trace.step_at(moves).map(|step| Variables::Packed(&trace.steps, step));
        let mut steps = SmallVec::new();
        for seen in moves.saturating_sub(depth)..=moves {
            steps.push(Step::new(packed(seen)?));
        }
        steps.push(Step::new(packed(moves + 1).unwrap_or(Variables::Listed(&[]))));
        Some(Evaluator { signature: &trace.signature, time: steps.len() - 2, steps, last: None })
    }

    /// Makes this the last step of its run, so that what only its move would decide has no value.
    pub(crate) fn at_end(mut self) -> Self {
        self.steps[self.time + 1].variables = Variables::Listed(&[]);
        self.last = Some(self.time);
        self
    }

    fn is_unseen_input(&self, var: VarId) -> bool {
        self.last == Some(self.time) && self.signature.variable(var).uses() == Uses::INPUT
    }

    /// The value of a boolean expression.
    pub fn truth(&mut self, expr: &Expr) -> Evaluated<bool> {
        Ok(self.value(expr)? == Value::Bool(true))
    }

    /// Whether `value` is the value of `expr`, or one of them if it is a set.
    pub fn allows(&mut self, expr: &Expr, value: &Value) -> Evaluated<bool> {
        let mut found = false;
        self.members(expr, &mut |members| found |= members.contains(value))?;
        Ok(found)
    }

    /// Checks that every value of `expr` is one that `var` can take.
    pub fn fits(&mut self, var: VarId, expr: &Expr) -> Evaluated<()> {
        let domain = &self.signature.variable(var).domain;
        let mut stray = None;
        self.members(expr, &mut |members| {
            if stray.is_none() {
                stray = members.outside(domain);
            }
        })?;

        match stray {
            Some(value) => fault(expr, FaultKind::OutOfRange(var, value)),
            None => Ok(()),
        }
    }

    /// The variables whose values show why `fault` occurs.
    pub(crate) fn read_by(&mut self, fault: &Fault) -> Vec<VarId> {
        let args = fault.at.args();
        let roots: Vec<&Expr> = match fault.kind {
            FaultKind::NoArm => args.iter().step_by(2).collect(),
            FaultKind::Index(_) => vec![&args[0]],
            FaultKind::ZeroDivisor | FaultKind::Shift(_) => vec![&args[1]],
            FaultKind::Overflow | FaultKind::OutOfRange(..) | FaultKind::IllTyped => self.deciding_parts(&fault.at),
        };
        self.signature.support(roots).into_iter().collect()
    }

    /// The arm that gives `expr` its value, after the guards that lead to it.
    fn deciding_parts<'e>(&mut self, mut expr: &'e Expr) -> Vec<&'e Expr> {
        let mut parts = Vec::new();
        while matches!(expr.op(), Op::Case | Op::Ite)
            && let Ok(arm) = self.chosen(expr)
        {
            let before = expr.args().iter().take_while(|arg| !std::ptr::eq(*arg, arm));
            parts.extend(before.step_by(2).last());
            expr = arm;
        }
        parts.push(expr);
        parts
    }

    /// Shows `see` the members of a set, or the one value of any other expression.
    fn members(&mut self, expr: &Expr, see: &mut impl FnMut(Members)) -> Evaluated<()> {
        deep(|| {
            match (expr.op(), expr.args()) {
                (Op::Set | Op::Union, args) => {
                    for arg in args {
                        self.members(arg, see)?;
                    }
                }
                (Op::Range, [low, high]) => see(Members::Range(self.int(low)?, self.int(high)?)),
                (Op::Define(id), _) if self.signature.define(*id).is_set => {
                    self.members(&self.signature.define(*id).body, see)?
                }
                (Op::NextState, [inner]) => self.later(|this| this.members(inner, see))?,
                (Op::Case | Op::Ite | Op::Cell { .. }, _) => {
                    let arm = self.chosen(expr)?;
                    self.members(arm, see)?;
                }
                _ => see(Members::One(self.value(expr)?)),
            }
            Ok(())
        })
    }

    fn later<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        self.at(self.time + 1, evaluate)
    }

    fn at<T>(&mut self, time: usize, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let now = std::mem::replace(&mut self.time, time);
        let result = evaluate(self);
        self.time = now;
        result
    }

    fn edge(&mut self, edge: Edge, operand: &Expr) -> Evaluated<Value> {
        let before = match self.time.checked_sub(1) {
            Some(time) => Some(self.at(time, |this| this.value(operand))?),
            None => None,
        };
        let held = before == Some(Value::Bool(true));
        Ok(match (edge, before) {
            (Edge::Rises, _) => Value::Bool(self.truth(operand)? && !held),
            (Edge::Falls, _) => Value::Bool(!self.truth(operand)? && held),
            (Edge::Changes, Some(before)) => Value::Bool(self.value(operand)? != before),
            (Edge::Changes, None) => Value::Bool(false),
            (Edge::Prev, Some(before)) => before,
            (Edge::Prev, None) => self.value(operand)?,
        })
    }

    /// The operand that a `case`, a `?:` or an index selects.
    fn chosen<'e>(&mut self, expr: &'e Expr) -> Evaluated<&'e Expr> {
        let args = expr.args();
        match expr.op() {
            Op::Ite => Ok(&args[if self.truth(&args[0])? { 1 } else { 2 }]),
            Op::Cell { low } => {
                let index = self.int(&args[0])?;
                let offset = index.checked_sub(*low).and_then(|offset| usize::try_from(offset).ok());
                match offset.and_then(|offset| args[1..].get(offset)) {
                    Some(cell) => Ok(cell),
                    None => fault(expr, FaultKind::Index(index)),
                }
            }
            _ => {
                for arm in args.chunks(2) {
                    if self.truth(&arm[0])? {
                        return Ok(&arm[1]);
                    }
                }
                fault(expr, FaultKind::NoArm)
            }
        }
    }

    fn int(&mut self, expr: &Expr) -> Evaluated<i64> {
        match self.value(expr)? {
            Value::Int(number) => Ok(number),
            _ => fault(expr, FaultKind::IllTyped),
        }
    }

    /// The value of an expression that is not a set.
    #[inline]
    pub fn value(&mut self, expr: &Expr) -> Evaluated<Value> {
        match expr.op() {
            Op::Bool(truth) => Ok(Value::Bool(*truth)),
            Op::Int(number) => Ok(Value::Int(*number)),
            Op::Symbol(id) => Ok(Value::Symbol(*id)),
            Op::Var(var) if self.is_unseen_input(*var) => fault(expr, FaultKind::IllTyped),
            Op::Var(var) => match self.steps[self.time].value(*var) {
                Some(value) => Ok(value),
                None => match self.signature.variable(*var).domain.only_value() {
                    Some(value) => Ok(value),
                    None => fault(expr, FaultKind::IllTyped),
                },
            },
            _ => deep(|| self.compound(expr)),
        }
    }

    fn compound(&mut self, expr: &Expr) -> Evaluated<Value> {
        let args = expr.args();
        match expr.op() {
            Op::Word(word) => Ok(Value::Word(word.clone())),
            Op::Define(id) => {
                if let Some(Some(known)) = self.steps[self.time].defines.get(id.index()) {
                    return Ok(known.clone());
                }
                let value = self.value(&self.signature.define(*id).body)?;
                self.steps[self.time].defines.resize(self.signature.defines.len(), None);
                self.steps[self.time].defines[id.index()] = Some(value.clone());
                Ok(value)
            }
            Op::NextState => self.later(|this| this.value(&args[0])),
            Op::Edge(edge) if !args[0].has_edge() => self.edge(*edge, &args[0]),
            Op::Edge(edge) => {
                if let Some(known) = self.steps[self.time].edges.get(expr) {
                    return known.clone();
                }
                let value = self.edge(*edge, &args[0]);
                self.steps[self.time].edges.insert(expr.clone(), value.clone());
                value
            }
            Op::Case | Op::Ite | Op::Cell { .. } => self.chosen(expr).and_then(|arm| self.value(arm)),
            Op::And | Op::Or | Op::Implies => self.junction(expr),
            Op::Eq => Ok(Value::Bool(self.value(&args[0])? == self.value(&args[1])?)),
            Op::Ne => Ok(Value::Bool(self.value(&args[0])? != self.value(&args[1])?)),
            Op::In => {
                let mut left = Vec::new();
                let mut right = Vec::new();
                self.members(&args[0], &mut |members| left.push(members))?;
                self.members(&args[1], &mut |members| right.push(members))?;
                let included = |value: Value| right.iter().any(|members| members.contains(&value));
                Ok(Value::Bool(left.iter().flat_map(Members::values).all(included)))
            }
            Op::Call(Function::Count) => {
                let mut count = 0;
                for arg in args {
                    count += i64::from(self.truth(arg)?);
                }
                Ok(Value::Int(count))
            }
            _ => {
                let values: SmallVec<[Value; 3]> = args.iter().map(|arg| self.value(arg)).collect::<Evaluated<_>>()?;
                apply(expr.op(), &values).or_else(|kind| fault(expr, kind))
            }
        }
    }

    /// `&`, `|` and `->`, which one operand can decide even if another has no value.
    fn junction(&mut self, expr: &Expr) -> Evaluated<Value> {
        let decisive = *expr.op() != Op::And;
        let mut first_fault = None;
        let mut word: Option<Value> = None;

        for (position, arg) in expr.args().iter().enumerate() {
            let mut value = self.value(arg);
            if *expr.op() == Op::Implies && position == 0 {
                value = value.and_then(|value| apply(&Op::Not, &[value]).or_else(|kind| fault(arg, kind)));
            }
            match (value, word.take()) {
                (Ok(Value::Bool(truth)), _) if truth == decisive => return Ok(Value::Bool(decisive)),
                (Ok(Value::Bool(_)), _) => {}
                (Ok(value), None) => word = Some(value),
                (Ok(value), Some(so_far)) => {
                    let op = if decisive { Op::Or } else { Op::And };
                    word = Some(apply(&op, &[so_far, value]).or_else(|kind| fault(expr, kind))?);
                }
                (Err(found), _) => first_fault = first_fault.or(Some(found)),
            }
        }

        match first_fault {
            Some(found) => Err(found),
            None => Ok(word.unwrap_or(Value::Bool(!decisive))),
        }
    }
}

fn compare(op: &Op, ordering: Ordering) -> Option<Value> {
    Some(Value::Bool(match op {
        Op::Lt => ordering.is_lt(),
        Op::Le => ordering.is_le(),
        Op::Gt => ordering.is_gt(),
        Op::Ge => ordering.is_ge(),
        _ => return None,
    }))
}

fn apply(op: &Op, values: &[Value]) -> Result<Value, FaultKind> {
    use Value::{Bool, Int};
    let exact = |result: Option<i64>| result.map(Int).ok_or(FaultKind::Overflow);
    match (op, values) {
        (_, [Value::Word(word), rest @ ..]) => apply_to_word(op, word, rest),
        (Op::Not, [Bool(a)]) => Ok(Bool(!a)),
        (Op::Xor, [Bool(a), Bool(b)]) => Ok(Bool(a != b)),
        (Op::Xnor | Op::Iff, [Bool(a), Bool(b)]) => Ok(Bool(a == b)),
        (Op::Call(Function::Bool), [Bool(a)]) => Ok(Bool(*a)),
        (Op::Call(Function::Bool), [Int(a)]) => Ok(Bool(*a != 0)),
        (Op::Call(Function::ToInt), [Bool(a)]) => Ok(Int(i64::from(*a))),
        (Op::Call(Function::ToInt), [Int(a)]) => Ok(Int(*a)),
        (Op::Call(Function::Word1), [Bool(a)]) => {
            Ok(Value::Word(Arc::new(Word::wrapping(u8::from(*a).into(), 1, false))))
        }
        (Op::Call(Function::Abs), [Int(a)]) => exact(a.checked_abs()),
        (Op::Call(Function::Min), [Int(a), Int(b)]) => Ok(Int(*a.min(b))),
        (Op::Call(Function::Max), [Int(a), Int(b)]) => Ok(Int(*a.max(b))),
        (Op::Neg, [Int(a)]) => exact(a.checked_neg()),
        (Op::Add, [Int(a), Int(b)]) => exact(a.checked_add(*b)),
        (Op::Sub, [Int(a), Int(b)]) => exact(a.checked_sub(*b)),
        (Op::Mul, [Int(a), Int(b)]) => exact(a.checked_mul(*b)),
        (Op::Div | Op::Mod, [Int(_), Int(0)]) => Err(FaultKind::ZeroDivisor),
        (Op::Div, [Int(a), Int(b)]) => exact(a.checked_div(*b)),
        (Op::Mod, [Int(a), Int(b)]) => exact(a.checked_rem(*b)),
        (_, [Int(a), Int(b)]) => compare(op, a.cmp(b)).ok_or(FaultKind::IllTyped),
        _ => Err(FaultKind::IllTyped),
    }
}

fn apply_to_word(op: &Op, word: &Word, rest: &[Value]) -> Result<Value, FaultKind> {
    let a = word.value();
    let b = match rest.first() {
        Some(Value::Word(other)) => other.value(),
        Some(Value::Int(number)) => BigInt::from(*number),
        _ => BigInt::ZERO,
    };
    let small = b.to_u32();

    let mut width = word.width;
    let mut signed = word.signed;
    let result = match (op, rest) {
        (Op::Not, _) => !a,
        (Op::And, _) => a & b,
        (Op::Or, _) => a | b,
        (Op::Xor, _) => a ^ b,
        (Op::Xnor | Op::Iff, _) => !(a ^ b),
        (Op::Neg, _) => -a,
        (Op::Add, _) => a + b,
        (Op::Sub, _) => a - b,
        (Op::Mul, _) => a * b,
        (Op::Div | Op::Mod, _) if b.is_zero() => return Err(FaultKind::ZeroDivisor),
        (Op::Div, _) => a / b,
        (Op::Mod, _) => a % b,
        (Op::Shl | Op::Shr, _) => match small.filter(|&amount| amount <= width) {
            Some(amount) if *op == Op::Shl => a << amount,
            Some(amount) => a >> amount,
            None => return Err(FaultKind::Shift(b)),
        },
        (Op::Concat, [Value::Word(low)]) => {
            width += low.width;
            signed = false;
            (a << low.width) | BigInt::from(low.bits.clone())
        }
        (Op::Slice, [Value::Int(high), Value::Int(low)]) => {
            width = (high - low + 1) as u32;
            signed = false;
            a >> *low
        }
        (Op::Call(Function::Abs), _) => a.abs(),
        (Op::Call(Function::Min), _) => a.min(b),
        (Op::Call(Function::Max), _) => a.max(b),
        (Op::Call(Function::Bool), _) => return Ok(Value::Bool(!a.is_zero())),
        (Op::Call(Function::ToInt), _) => return a.to_i64().map(Value::Int).ok_or(FaultKind::Overflow),
        (Op::Call(Function::Signed | Function::Unsigned), _) => {
            signed = !signed;
            a
        }
        (Op::Call(Function::Extend), _) => {
            width += small.ok_or(FaultKind::IllTyped)?;
            a
        }
        (Op::Call(Function::Resize), _) => {
            width = small.ok_or(FaultKind::IllTyped)?;
            // Narrowing a signed word keeps its sign, above the low bits that remain.
            let sign = BigInt::from(1) << (width - 1);
            if word.is_negative() {
                a | sign
            } else if signed {
                a & !sign
            } else {
                a
            }
        }
        _ => return compare(op, a.cmp(&b)).ok_or(FaultKind::IllTyped),
    };
    Ok(Value::Word(Arc::new(Word::wrapping(result, width, signed))))
}
