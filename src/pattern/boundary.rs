//! Moves the end of a segment one step on, so that no pattern has to be written twice for `end: included`.
//!
//! A pattern is written to stop at the first step with `@R`. It now has to stop on the step *after* that. So `@R` is false
//! on every step that it still sees, and wherever it steps on from one with `@R`, it gets the value that it has on an
//! empty segment.

use crate::stack::deep;
use specpat_engine::syntax::{Expr, Modality, Op, Temporal, Window};

use super::scope::CLOSER;

fn is_end(expr: &Expr) -> bool {
    matches!(expr.op(), Op::Hole(name) if &**name == CLOSER)
}

/// The operands of an operator that waits, as "the first until the second".
fn as_until(node: &Expr, modality: Modality) -> (Expr, Expr, Modality) {
    let (first, last) = (node.args()[0].clone(), node.args()[node.args().len() - 1].clone());
    match modality {
        Modality::Eventually => (node.beside(Op::Bool(true), []), first, Modality::Until),
        Modality::Always => (first, node.beside(Op::Bool(false), []), Modality::WeakUntil),
        Modality::Release => (last.clone(), node.beside(Op::And, [last, first]), Modality::WeakUntil),
        _ => (first, last, modality),
    }
}

/// The formula with `@R` included in the segment. `None` if it looks beyond its segment.
pub fn end_included(formula: &Expr) -> Option<Expr> {
    moved(formula).map(|(moved, _)| moved)
}

/// Also gives the formula's value on a step with `@R`, if that alone decides it.
fn moved(formula: &Expr) -> Option<(Expr, Option<bool>)> {
    let Op::Temporal(Temporal { quantifier, modality, window }) = *formula.op() else {
        let parts: Vec<_> = formula.args().iter().map(|arg| deep(|| moved(arg))).collect::<Option<_>>()?;
        let (args, at_end): (Vec<Expr>, Vec<Option<bool>>) = parts.into_iter().unzip();
        let any = |values: &[Option<bool>], decisive| match values.contains(&Some(decisive)) {
            true => Some(decisive),
            false => (!values.contains(&None)).then_some(!decisive),
        };
        let value = match formula.op() {
            _ if is_end(formula) => return Some((formula.beside(Op::Bool(false), []), Some(true))),
            Op::Bool(truth) => Some(*truth),
            Op::Not => at_end[0].map(|truth| !truth),
            Op::And | Op::Or => any(&at_end, *formula.op() == Op::Or),
            Op::Implies => any(&[at_end[0].map(|truth| !truth), at_end[1]], true),
            _ => None,
        };
        return Some((formula.beside(formula.op().clone(), args), value));
    };
    let closes = formula.beside(Op::Hole(CLOSER.into()), []);
    let [and, or] = [Op::And, Op::Or].map(|op| move |a: &Expr, b: &Expr| a.beside(op.clone(), [a.clone(), b.clone()]));
    let operator = |modality, window, args: Vec<Expr>| {
        formula.beside(Op::Temporal(Temporal { quantifier, modality, window }), args)
    };
    if modality == Modality::Next {
        let (later, at_end) = deep(|| moved(&formula.args()[0]))?;
        let later = operator(modality, None, vec![later]);
        return Some((if at_end? { or(&closes, &later) } else { and(&closes.negated(), &later) }, None));
    }
    if modality == Modality::Always && window.is_some() {
        let eventually =
            Temporal { quantifier: quantifier.map(|found| found.dual()), modality: Modality::Eventually, window };
        return deep(|| moved(&formula.beside(Op::Temporal(eventually), [formula.args()[0].negated()]).negated()));
    }
    let (hold, goal, modality) = Some(as_until(formula, modality)).filter(|_| !modality.is_past())?;
    let ((hold, holds_at_end), (goal, at_end)) = (deep(|| moved(&hold))?, deep(|| moved(&goal))?);
    let (at_end, is_immediate) = (at_end?, window.is_none_or(|window| window.from == 0));
    (holds_at_end == Some(false) || (at_end && is_immediate)).then_some(())?;
    let (goes_on, is_last) = (and(&hold, &closes.negated()), and(&hold, &closes));
    let whole = match window {
        None if at_end && quantifier.is_none() && *goal.op() == Op::Bool(false) => {
            let released = operator(Modality::Release, None, vec![closes.clone(), hold]);
            let must_close = modality == Modality::Until;
            if must_close { and(&released, &operator(Modality::Eventually, None, vec![closes])) } else { released }
        }
        None if at_end => operator(modality, None, vec![hold, or(&goal, &is_last)]),
        Some(Window { from, to: to @ 1.. }) if at_end => {
            let earlier = Some(Window { from: from.saturating_sub(1), to: to - 1 });
            or(
                &operator(modality, window, vec![goes_on.clone(), goal]),
                &operator(modality, earlier, vec![goes_on, is_last]),
            )
        }
        _ => operator(modality, window, vec![goes_on, goal]),
    };
    Some((whole, Some(at_end && is_immediate)))
}

/// What a formula of the form "on every step before `@R`", or in CTL "on some step before `@R`", asks of one step.
pub fn stepwise(formula: &Expr) -> Option<Expr> {
    match (formula.op(), formula.args()) {
        (
            Op::Temporal(Temporal { quantifier: None, window: None, modality: Modality::WeakUntil | Modality::Until }),
            [step, end],
        ) if is_end(end) => Some(step.clone()),
        (Op::Temporal(Temporal { quantifier: Some(_), window: None, modality: Modality::Until }), [open, step])
            if *open.op() == Op::Not && is_end(&open.args()[0]) =>
        {
            Some(step.clone())
        }
        _ => None,
    }
}
