//! Tidies a skeleton into what a person would write. It runs before the conditions go in, so it never touches those.

use crate::stack::deep;
use specpat_engine::syntax::{Expr, Modality, Op, Quantifier, Temporal, Window};

use Modality::{Always, Eventually, Next, Release, Until, WeakUntil};

pub fn simplified(skeleton: &Expr) -> Expr {
    skeleton.rewrite(&mut tidy)
}

fn temporal(expr: &Expr) -> Option<(Option<Quantifier>, Modality)> {
    match *expr.op() {
        Op::Temporal(Temporal { quantifier, modality, window: None }) => Some((quantifier, modality)),
        _ => None,
    }
}

fn constant(expr: &Expr) -> Option<bool> {
    if let Op::Bool(truth) = *expr.op() { Some(truth) } else { None }
}

/// Simplifies one node whose operands are simple already.
fn tidy(node: Expr) -> Expr {
    match (node.op(), node.args()) {
        (Op::Not, [inner]) => negation(inner),
        (Op::And | Op::Or, args) => junction(&node, node.op().clone(), args.to_vec()),
        (Op::Implies, [premise, conclusion]) => match (constant(premise), constant(conclusion)) {
            (Some(true), _) | (_, Some(true)) => conclusion.clone(),
            (Some(false), _) | (_, Some(false)) => negation(premise),
            _ => node,
        },
        (_, args) if let Some((quantifier, modality)) = temporal(&node) => {
            timed(&node, quantifier, modality, args).unwrap_or(node)
        }
        (&Op::Temporal(Temporal { quantifier, modality, window: Some(window) }), args) => {
            bounded(&node, quantifier, modality, window, args).unwrap_or(node)
        }
        _ => node,
    }
}

fn bounded(
    node: &Expr,
    quantifier: Option<Quantifier>,
    modality: Modality,
    window: Window,
    args: &[Expr],
) -> Option<Expr> {
    let (hold, goal) = (&args[0], &args[args.len() - 1]);
    let unary = |modality, window| node.beside(Op::Temporal(Temporal { quantifier, modality, window }), [goal.clone()]);
    Some(match (constant(hold), constant(goal)) {
        _ if modality.is_past() => return None,
        (_, Some(false)) => goal.clone(),
        (_, Some(true)) | (Some(false), _) if window.from == 0 => goal.clone(),
        _ if window.to == 0 => goal.clone(),
        (Some(true), _) if (window.from, window.to) == (1, 1) => unary(Next, None),
        (Some(true), _) if modality == Until => unary(Eventually, Some(window)),
        _ if modality == Until && hold == goal && window.from == window.to => {
            unary(Always, Some(Window { from: 0, ..window }))
        }
        _ => return None,
    })
}

fn junction(at: &Expr, op: Op, args: Vec<Expr>) -> Expr {
    let (decisive, mut parts) = (op == Op::Or, Vec::new());
    for part in args.iter().flat_map(|arg| if *arg.op() == op { arg.args() } else { std::slice::from_ref(arg) }) {
        if constant(part) == Some(decisive) {
            return part.clone();
        }
        if constant(part).is_none() && !parts.contains(part) {
            parts.push(part.clone());
        }
    }
    match parts.len() {
        0 => at.beside(Op::Bool(!decisive), []),
        1 => parts.remove(0),
        _ => at.beside(op, parts),
    }
}

fn timed(node: &Expr, quantifier: Option<Quantifier>, modality: Modality, args: &[Expr]) -> Option<Expr> {
    let unary = |modality, operand: &Expr| tidy(node.temporal(quantifier, modality, [operand.clone()]));
    let (hold, goal) = match args {
        [only] => return constant(only).map(|_| only.clone()),
        _ => (&args[0], &args[1]),
    };
    Some(match (modality, constant(hold), constant(goal)) {
        (Release, Some(false), None) => unary(Always, goal),
        (Release, Some(true), _) => goal.clone(),
        (WeakUntil, _, Some(false)) => unary(Always, hold),
        (_, Some(false), _) | (_, _, Some(_)) => goal.clone(),
        (Until, Some(true), _) => unary(Eventually, goal),
        (WeakUntil, Some(true), _) => hold.clone(),
        // What holds forever from the first q holds from every q, and so for "some time after".
        _ => match (goal.op(), goal.args()) {
            (Op::And, [opener, rest]) if negation(opener) == *hold => match (modality, temporal(rest)?) {
                (WeakUntil, (None, Always)) => unary(Always, &node.beside(Op::Implies, [opener.clone(), rest.clone()])),
                (Until, (Some(Quantifier::Exists), Eventually)) => unary(Eventually, goal),
                _ => return None,
            },
            _ => return None,
        },
    })
}

/// Moves a negation inward wherever that turns "no path" into "every path".
fn negation(expr: &Expr) -> Expr {
    let all = |modality, args: Vec<Expr>| expr.temporal(Some(Quantifier::All), modality, args);
    let branches = |expr: &Expr| {
        expr.is_temporal() && expr.any(&|op| matches!(op, Op::Temporal(found) if found.quantifier.is_some()))
    };
    deep(|| match (expr.op(), temporal(expr), expr.args()) {
        (Op::Bool(truth), ..) => expr.beside(Op::Bool(!truth), []),
        (Op::Not, _, [inner]) => inner.clone(),
        (
            &Op::Temporal(Temporal {
                quantifier,
                modality: modality @ (Eventually | Always),
                window: window @ Some(_),
            }),
            _,
            [inner],
        ) if quantifier == Some(Quantifier::Exists) || *inner.op() == Op::Not => {
            let modality = if modality == Always { Eventually } else { Always };
            expr.beside(
                Op::Temporal(Temporal { quantifier: quantifier.map(Quantifier::dual), modality, window }),
                [negation(inner)],
            )
        }
        (_, Some((Some(Quantifier::Exists), modality)), args) => match (modality, args) {
            (Next, [inner]) => all(Next, vec![negation(inner)]),
            (Eventually, [inner]) => all(Always, vec![negation(inner)]),
            (Always, [inner]) => all(Eventually, vec![negation(inner)]),
            (WeakUntil, [hold, goal]) if !branches(goal) => {
                let arrives = junction(expr, Op::And, vec![negation(hold), negation(goal)]);
                all(Until, vec![negation(goal), arrives])
            }
            (WeakUntil, [hold, _]) => {
                let never = expr.temporal(Some(Quantifier::Exists), Until, args.to_vec()).negated();
                expr.beside(Op::And, [all(Eventually, vec![negation(hold)]), never])
            }
            _ => expr.negated(),
        },
        (Op::Or, _, args) if branches(expr) => junction(expr, Op::And, args.iter().map(negation).collect()),
        (Op::And, _, [premises @ .., last]) if branches(last) => {
            expr.beside(Op::Implies, [junction(expr, Op::And, premises.to_vec()), negation(last)])
        }
        _ => expr.negated(),
    })
}
