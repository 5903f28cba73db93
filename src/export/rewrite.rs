//! Equivalent formulas for the operators that a target lacks.
//!
//! Each rewrite replaces the operator at the top of a node. It gives `None` for any other operator, and where it knows
//! no equivalent.

use specpat_engine::syntax::{Expr, Function, Modality, Op, Temporal, Window};

use crate::pattern::simplified;

/// A bound is written out step by step up to this size.
pub const MAX_UNROLLED: u32 = 1000;

/// Whether an operand of `node` speaks of later steps.
pub fn has_future_operand(node: &Expr) -> bool {
    let is_future = |op: &Op| matches!(op, Op::Temporal(found) if !found.modality.is_past());
    node.args().iter().any(|arg| arg.is_temporal() && arg.any(&is_future))
}

/// `expr` with `by` for each occurrence of `part`.
pub fn replaced(expr: &Expr, part: &Expr, by: &Expr) -> Expr {
    expr.rewrite(&mut |node| if node == *part { by.clone() } else { node })
}

/// An LTL operator over `args`, with a bound or without.
pub fn bounded(modality: Modality, window: Option<Window>, args: &[Expr]) -> Expr {
    args[0].beside(Op::Temporal(Temporal { quantifier: None, modality, window }), args.to_vec())
}

fn operands<const N: usize>(node: &Expr, op: Op) -> Option<&[Expr; N]> {
    if *node.op() == op { node.args().try_into().ok() } else { None }
}

/// The operands of `node`, if it is this LTL operator with no bound.
fn ltl_operands<const N: usize>(node: &Expr, modality: Modality) -> Option<&[Expr; N]> {
    operands(node, Op::Temporal(Temporal { quantifier: None, modality, window: None }))
}

/// `a -> b` is `!a | b`.
pub fn without_implies(node: &Expr) -> Option<Expr> {
    let [a, b] = operands(node, Op::Implies)?;
    match operands(a, Op::Not) {
        Some([not_a]) => Some(not_a.or(b)),
        None => Some(a.negated().or(b)),
    }
}

/// `a <-> b` is `a = b` between conditions, and `a & b | !a & !b` between formulas.
pub fn without_iff(node: &Expr) -> Option<Expr> {
    let [a, b] = operands(node, Op::Iff)?;
    Some(if node.is_temporal() { either(a, b, &b.negated()) } else { a.binary(Op::Eq, b) })
}

/// `a xor b` is `a != b` between conditions, and `!(a <-> b)` between formulas.
pub fn without_xor(node: &Expr) -> Option<Expr> {
    let [a, b] = operands(node, Op::Xor)?;
    Some(if node.is_temporal() { a.iff(b).negated() } else { a.binary(Op::Ne, b) })
}

/// `a xnor b` is `a <-> b`.
pub fn without_xnor(node: &Expr) -> Option<Expr> {
    let [a, b] = operands(node, Op::Xnor)?;
    Some(a.iff(b))
}

/// `value in set` is a comparison with each member, or with both ends of a range.
pub fn without_in(node: &Expr) -> Option<Expr> {
    let [value, set] = operands(node, Op::In)?;
    Some(match (set.op(), set.args()) {
        (Op::Set | Op::Union, members) => {
            node.beside(Op::Or, members.iter().map(|member| value.binary(Op::In, member)))
        }
        (Op::Range, [low, high]) => value.binary(Op::Ge, low).and(&value.binary(Op::Le, high)),
        _ => value.binary(Op::Eq, set),
    })
}

/// `case`, `min`, `max`, `abs` and `count` are made of `guard ? then : otherwise`.
pub fn as_choice(node: &Expr) -> Option<Expr> {
    let choice = |guard: &Expr, then: &Expr, otherwise: &Expr| {
        node.beside(Op::Ite, [guard.clone(), then.clone(), otherwise.clone()])
    };
    let int = |number| node.beside(Op::Int(number), []);

    match (node.op(), node.args()) {
        // Some arm always applies, or the catalog would have been refused.
        (Op::Case, [_, value]) => Some(value.clone()),
        (Op::Case, [guard, value, rest @ ..]) => Some(choice(guard, value, &node.with_args(rest.to_vec()))),
        (Op::Call(Function::Min), [a, b]) => Some(choice(&a.binary(Op::Lt, b), a, b)),
        (Op::Call(Function::Max), [a, b]) => Some(choice(&a.binary(Op::Lt, b), b, a)),
        (Op::Call(Function::Abs), [a]) => Some(choice(&a.binary(Op::Lt, &int(0)), &a.beside(Op::Neg, [a.clone()]), a)),
        (Op::Call(Function::Count), args) => {
            let terms = args.iter().map(|arg| choice(arg, &int(1), &int(0)));
            terms.reduce(|sum, term| sum.binary(Op::Add, &term))
        }
        _ => None,
    }
}

/// A choice between truth values is made of connectives.
pub fn without_choice(node: &Expr) -> Option<Expr> {
    let [guard, then, otherwise] = operands(node, Op::Ite)?;
    Some(either(guard, then, otherwise))
}

fn either(guard: &Expr, then: &Expr, otherwise: &Expr) -> Expr {
    guard.and(then).or(&guard.negated().and(otherwise))
}

/// A comparison as two, one for each way in which its first choice of a value can go.
pub fn split_choice(comparison: &Expr) -> Option<Expr> {
    let is_choice = |op: &Op| {
        matches!(op, Op::Ite | Op::Case | Op::Call(Function::Min | Function::Max | Function::Abs | Function::Count))
    };
    let choice = comparison.parts().skip(1).find(|part| is_choice(part.op()))?;
    let with = |value: &Expr| replaced(comparison, choice, value);

    match operands(choice, Op::Ite) {
        Some([guard, then, otherwise]) => Some(either(guard, &with(then), &with(otherwise))),
        None => Some(with(&as_choice(choice)?)),
    }
}

/// `a W b` is `a U b | G a`.
pub fn until_or_always(node: &Expr) -> Option<Expr> {
    let [a, b] = ltl_operands(node, Modality::WeakUntil)?;
    Some(a.until(b).or(&a.always()))
}

/// `a V b` is `!(!a U !b)`.
pub fn release_by_until(node: &Expr) -> Option<Expr> {
    let [a, b] = ltl_operands(node, Modality::Release)?;
    Some(a.negated().until(&b.negated()).negated())
}

/// `Z a` is `!Y !a`.
pub fn weak_yesterday_by_yesterday(node: &Expr) -> Option<Expr> {
    let [a] = ltl_operands(node, Modality::WeakYesterday)?;
    Some(simplified(&a.negated()).under(Modality::Yesterday).negated())
}

/// `G a` is `!F !a`, with the same bound.
pub fn always_by_eventually(node: &Expr) -> Option<Expr> {
    let Op::Temporal(Temporal { quantifier: None, modality: Modality::Always, window }) = *node.op() else {
        return None;
    };
    Some(bounded(Modality::Eventually, window, &[node.args()[0].negated()]).negated())
}

/// A bounded `F` or `U` is a chain of `X`, if its bound is at most [`MAX_UNROLLED`].
pub fn unrolled(node: &Expr) -> Option<Expr> {
    let Op::Temporal(Temporal { quantifier: None, modality, window: Some(window) }) = *node.op() else {
        return None;
    };
    let (hold, goal) = match (modality, node.args()) {
        (Modality::Eventually, [goal]) => (None, goal),
        (Modality::Until, [hold, goal]) => (Some(hold), goal),
        _ => return None,
    };
    if window.to > MAX_UNROLLED {
        return None;
    }

    let mut formula = goal.clone();
    for offset in (0..window.to).rev() {
        formula = formula.next();
        if let Some(hold) = hold {
            formula = hold.and(&formula);
        }
        if offset >= window.from {
            formula = goal.or(&formula);
        }
    }
    Some(formula)
}
