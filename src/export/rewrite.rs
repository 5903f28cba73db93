//! Equivalent formulas, for the operators that a dialect lacks.

use specpat_engine::source::deep;
use specpat_engine::syntax::{Edge, Expr, Function, Modality, Op, Temporal, Window};

use crate::pattern::simplified;

/// A bound is written out step by step up to this size.
pub const MAX_UNROLLED: u32 = 1000;

pub fn looks_ahead(expr: &Expr) -> bool {
    expr.is_temporal() && expr.any(&|op| matches!(op, Op::Temporal(found) if !found.modality.is_past()))
}

fn looks_back(expr: &Expr) -> bool {
    expr.is_temporal() && expr.any(&|op| matches!(op, Op::Temporal(found) if found.modality.is_past()))
}

pub fn reads_next(expr: &Expr) -> bool {
    expr.any(&|op| *op == Op::NextState)
}

fn join(op: Op, a: &Expr, b: &Expr) -> Expr {
    a.beside(op, [a.clone(), b.clone()])
}

fn unary(modality: Modality, operand: &Expr) -> Expr {
    operand.temporal(None, modality, [operand.clone()])
}

/// `node` with its top operator expressed by others. `is_formula` says that it stands where a truth value does.
pub fn once(node: &Expr, is_formula: bool) -> Option<Expr> {
    let choice =
        |guard: Expr, then: &Expr, otherwise: &Expr| node.beside(Op::Ite, [guard, then.clone(), otherwise.clone()]);
    let int = |number| node.beside(Op::Int(number), []);
    Some(match (node.op(), node.args()) {
        (Op::Implies, [a, b]) => join(Op::Or, &if *a.op() == Op::Not { a.args()[0].clone() } else { a.negated() }, b),
        (Op::Iff, [a, b]) if !node.is_temporal() => join(Op::Eq, a, b),
        (Op::Iff, [a, b]) => join(Op::Or, &join(Op::And, a, b), &join(Op::And, &a.negated(), &b.negated())),
        (Op::Xnor, [a, b]) => join(Op::Iff, a, b),
        (Op::Xor, [a, b]) if !node.is_temporal() => join(Op::Ne, a, b),
        (Op::Xor, [a, b]) => join(Op::Iff, a, b).negated(),
        (Op::In, [value, set]) => match (set.op(), set.args()) {
            (Op::Set | Op::Union, members) => {
                node.beside(Op::Or, members.iter().map(|member| join(Op::In, value, member)))
            }
            (Op::Range, [low, high]) => join(Op::And, &join(Op::Ge, value, low), &join(Op::Le, value, high)),
            _ => join(Op::Eq, value, set),
        },
        // Some arm always applies, or the catalog would have been refused.
        (Op::Case, [_, value]) => value.clone(),
        (Op::Case, [guard, value, rest @ ..]) => {
            choice(guard.clone(), value, &node.beside(Op::Case, rest.iter().cloned()))
        }
        (Op::Ite, [guard, a, b]) if is_formula => {
            join(Op::Or, &join(Op::And, guard, a), &join(Op::And, &guard.negated(), b))
        }
        (Op::Call(Function::Min), [a, b]) => choice(join(Op::Lt, a, b), a, b),
        (Op::Call(Function::Max), [a, b]) => choice(join(Op::Lt, a, b), b, a),
        (Op::Call(Function::Abs), [a]) => choice(join(Op::Lt, a, &int(0)), &a.beside(Op::Neg, [a.clone()]), a),
        (Op::Call(Function::Count), args) => args
            .iter()
            .map(|arg| choice(arg.clone(), &int(1), &int(0)))
            .reduce(|sum, term| join(Op::Add, &sum, &term))?,
        (&Op::Temporal(temporal), args) => timed(node, temporal, &args[0], &args[args.len() - 1])?,
        _ => return None,
    })
}

fn timed(node: &Expr, Temporal { quantifier, modality, window }: Temporal, a: &Expr, b: &Expr) -> Option<Expr> {
    let with = |modality, args: &[Expr]| {
        node.beside(Op::Temporal(Temporal { quantifier, modality, window }), args.iter().cloned())
    };
    Some(match (modality, window) {
        _ if quantifier.is_some() => return None,
        (Modality::WeakUntil, _) => join(Op::Or, &with(Modality::Until, node.args()), &unary(Modality::Always, a)),
        (Modality::Release, _) => with(Modality::Until, &[a.negated(), b.negated()]).negated(),
        (Modality::WeakYesterday, _) => unary(Modality::Yesterday, &simplified(&a.negated())).negated(),
        (Modality::Always, Some(_)) => with(Modality::Eventually, &[a.negated()]).negated(),
        (Modality::Eventually | Modality::Until, Some(window)) if window.to <= MAX_UNROLLED => {
            (0..window.to).rev().fold(b.clone(), |later, offset| {
                let later = unary(Modality::Next, &later);
                let waits = if modality == Modality::Until { join(Op::And, a, &later) } else { later };
                if offset < window.from { waits } else { join(Op::Or, b, &waits) }
            })
        }
        _ => return None,
    })
}

/// The formula with `X` for `next`. A comparison across two steps is split by the `values` of what it reads on the second.
pub fn without_next(formula: &Expr, values: &mut impl FnMut(&Expr) -> Option<Vec<Expr>>) -> Expr {
    let mut later = None;
    formula.visit(&mut |part| later = later.take().or((*part.op() == Op::NextState).then(|| part.clone())));
    match (formula.op(), later) {
        (_, None) => formula.clone(),
        (Op::NextState, _) => unary(Modality::Next, &formula.args()[0]),
        (op, _) if op.is_connective() || formula.is_temporal() => {
            deep(|| formula.beside(op.clone(), formula.args().iter().map(|arg| without_next(arg, values))))
        }
        (_, Some(later)) => values(&later.args()[0]).map_or(formula.clone(), |all| {
            let case = |value: Expr| {
                let has_it = unary(Modality::Next, &join(Op::Eq, &later.args()[0], &value));
                join(Op::And, &has_it, &deep(|| without_next(&replaced(formula, &later, &value), values)))
            };
            formula.beside(Op::Or, all.into_iter().map(case))
        }),
    }
}

fn replaced(expr: &Expr, part: &Expr, by: &Expr) -> Expr {
    expr.rewrite(&mut |node| if node == *part { by.clone() } else { node })
}

/// A comparison as two, one for each way in which its first choice of a value can go.
pub fn split_choice(comparison: &Expr) -> Option<Expr> {
    let mut found = None;
    comparison.visit(&mut |part| {
        let is_choice = matches!(
            part.op(),
            Op::Ite | Op::Case | Op::Call(Function::Min | Function::Max | Function::Abs | Function::Count)
        );
        found = found.take().or((is_choice && part != comparison).then(|| part.clone()));
    });
    let choice = found?;
    let (Op::Ite, [guard, then, otherwise]) = (choice.op(), choice.args()) else {
        return Some(replaced(comparison, &choice, &once(&choice, false)?));
    };
    once(
        &comparison.beside(
            Op::Ite,
            [guard.clone(), replaced(comparison, &choice, then), replaced(comparison, &choice, otherwise)],
        ),
        true,
    )
}

/// The formula without `Y` and `Z`: its first step is written out, and the rest is judged one step early.
/// `None` if it looks further back than a fixed number of steps.
pub fn without_yesterday(formula: &Expr) -> Option<Expr> {
    let mut formula = formula.clone();
    while looks_back(&formula) {
        formula = simplified(&on_first_step(&formula)?);
    }
    Some(formula)
}

fn on_first_step(formula: &Expr) -> Option<Expr> {
    let args = || formula.args().iter().map(|arg| deep(|| on_first_step(arg))).collect::<Option<Vec<_>>>();
    let (modality, window) = match *formula.op() {
        _ if !looks_back(formula) => return Some(formula.clone()),
        Op::Temporal(Temporal { modality, window, .. }) => (modality, window),
        _ => return Some(formula.beside(formula.op().clone(), args()?)),
    };
    match modality {
        Modality::Yesterday | Modality::WeakYesterday => {
            return Some(formula.beside(Op::Bool(modality != Modality::Yesterday), []));
        }
        Modality::Next => return one_step_early(&formula.args()[0]),
        _ if modality.is_past() => return None,
        _ => {}
    }
    let args = args()?;
    let (a, b) = (&args[0], &args[args.len() - 1]);
    let rest = match window {
        Some(Window { to: 0, .. }) => return Some(b.clone()),
        _ => window.map(|window| Window { from: window.from.saturating_sub(1), to: window.to - 1 }),
    };
    let later =
        one_step_early(&formula.beside(
            Op::Temporal(Temporal { quantifier: None, modality, window: rest }),
            formula.args().iter().cloned(),
        ))?;
    let (now, wait) =
        if matches!(modality, Modality::Always | Modality::Release) { (Op::And, Op::Or) } else { (Op::Or, Op::And) };
    let later = if modality.is_binary() { join(wait, a, &later) } else { later };
    Some(if window.is_some_and(|window| window.from > 0) { later } else { join(now, b, &later) })
}

/// Holds on a step if `formula` holds on the next.
fn one_step_early(formula: &Expr) -> Option<Expr> {
    match *formula.op() {
        _ if !looks_back(formula) => Some(unary(Modality::Next, formula)),
        Op::Temporal(Temporal { modality: Modality::Yesterday | Modality::WeakYesterday, .. }) => {
            Some(formula.args()[0].clone())
        }
        Op::Temporal(found) if found.modality.is_past() => None,
        _ => Some(formula.beside(
            formula.op().clone(),
            formula.args().iter().map(|arg| deep(|| one_step_early(arg))).collect::<Option<Vec<_>>>()?,
        )),
    }
}

/// The formula without `next`, for a target that can sample earlier values: `next(x) > x` becomes `X (x > prev(x))`.
pub fn sampled(formula: &Expr, is_constant: &mut impl FnMut(&Expr) -> bool) -> Expr {
    fn from_next_step(expr: &Expr, is_constant: &mut impl FnMut(&Expr) -> bool) -> Expr {
        match expr.op() {
            Op::NextState => expr.args()[0].clone(),
            op if reads_next(expr) => {
                deep(|| expr.beside(op.clone(), expr.args().iter().map(|arg| from_next_step(arg, is_constant))))
            }
            _ if is_constant(expr) => expr.clone(),
            _ => expr.beside(Op::Edge(Edge::Prev), [expr.clone()]),
        }
    }
    match (formula.op(), formula.args()) {
        _ if !reads_next(formula) => formula.clone(),
        _ if !formula.is_temporal() => unary(Modality::Next, &from_next_step(formula, is_constant)),
        (Op::Temporal(Temporal { modality: Modality::Yesterday, .. }), [step]) if !step.is_temporal() => join(
            Op::And,
            &unary(Modality::Yesterday, &formula.beside(Op::Bool(true), [])),
            &from_next_step(step, is_constant),
        ),
        (op, args) => deep(|| formula.beside(op.clone(), args.iter().map(|arg| sampled(arg, is_constant)))),
    }
}
