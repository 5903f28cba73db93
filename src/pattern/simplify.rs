//! Tidies a skeleton into what a person would write. It runs before the conditions go in, so it never touches those.
//!
//! Templates leave constants behind, such as `FALSE` for the closer of a scope that never closes. The rules here fold
//! them away from the leaves up, and move negations inward where CTL then reads as "on every path".

use specpat_engine::syntax::Modality::{self, Always, Eventually, Next, Release, Until, WeakUntil};
use specpat_engine::syntax::{Expr, Op, Quantifier, Temporal, Window};

use crate::stack::deep;

pub fn simplified(skeleton: &Expr) -> Expr {
    skeleton.rewrite(&mut tidy)
}

/// Simplifies one node whose operands are simple already.
fn tidy(node: Expr) -> Expr {
    let simpler = match (node.op(), node.args()) {
        (Op::Not, [inner]) => Some(negation(inner)),
        (Op::And | Op::Or, args) => Some(junction(&node, node.op().clone(), args)),
        (Op::Implies, [premise, conclusion]) => implication(premise, conclusion),
        (&Op::Temporal(Temporal { quantifier, modality, window }), _) => match window {
            Some(window) => bounded(&node, quantifier, modality, window),
            None => unbounded(&node, quantifier, modality),
        },
        _ => None,
    };
    simpler.unwrap_or(node)
}

fn implication(premise: &Expr, conclusion: &Expr) -> Option<Expr> {
    match (premise.as_truth(), conclusion.as_truth()) {
        (Some(true), _) | (_, Some(true)) => Some(conclusion.clone()),
        (Some(false), _) | (_, Some(false)) => Some(negation(premise)),
        (None, None) => None,
    }
}

/// The conjunction or disjunction of `args`, flat, with no constant and no repeat.
fn junction(place: &Expr, op: Op, args: &[Expr]) -> Expr {
    let decisive = op == Op::Or;
    let mut parts = Vec::new();
    for arg in args {
        let flat = if *arg.op() == op { arg.args() } else { std::slice::from_ref(arg) };
        for part in flat {
            match part.as_truth() {
                Some(truth) if truth == decisive => return part.clone(),
                None if !parts.contains(part) => parts.push(part.clone()),
                _ => {}
            }
        }
    }

    match parts.len() {
        0 => place.truth(!decisive),
        1 => parts.remove(0),
        _ => place.beside(op, parts),
    }
}

/// A simpler form of a bounded `F`, `G` or `U`. The operand of `F` and `G` serves as both `hold` and `goal`.
fn bounded(node: &Expr, quantifier: Option<Quantifier>, modality: Modality, window: Window) -> Option<Expr> {
    if modality.is_past() {
        return None;
    }
    let hold = node.args().first()?;
    let goal = node.args().last()?;
    let of_goal =
        |modality, window| node.beside(Op::Temporal(Temporal { quantifier, modality, window }), [goal.clone()]);

    match (hold.as_truth(), goal.as_truth()) {
        (_, Some(false)) => Some(goal.clone()),
        // The first step decides if the goal is met at once, if there can be no waiting, or if there is no other step.
        (_, Some(true)) | (Some(false), _) if window.from == 0 => Some(goal.clone()),
        _ if window.to == 0 => Some(goal.clone()),
        // `TRUE U [1, 1] p` is `X p`, and `TRUE U [a, b] p` is `F [a, b] p`.
        (Some(true), _) if window.from == 1 && window.to == 1 => Some(of_goal(Next, None)),
        (Some(true), _) if modality == Until => Some(of_goal(Eventually, Some(window))),
        // `p U [n, n] p` is `G [0, n] p`.
        _ if modality == Until && hold == goal && window.from == window.to => {
            Some(of_goal(Always, Some(Window { from: 0, ..window })))
        }
        _ => None,
    }
}

/// A simpler form of a temporal operator that has no window.
fn unbounded(node: &Expr, quantifier: Option<Quantifier>, modality: Modality) -> Option<Expr> {
    let [hold, goal] = node.args() else {
        // A constant is the same on every step.
        let operand = &node.args()[0];
        return operand.as_truth().map(|truth| operand.truth(truth));
    };
    let unary = |modality, operand: &Expr| Some(tidy(node.temporal(quantifier, modality, [operand.clone()])));

    match (modality, hold.as_truth(), goal.as_truth()) {
        // `FALSE V p` is `G p`, `TRUE V p` is `p`, and `p W FALSE` is `G p`.
        (Release, Some(false), None) => unary(Always, goal),
        (Release, Some(true), _) => Some(goal.clone()),
        (WeakUntil, _, Some(false)) => unary(Always, hold),
        // The first step decides if there can be no waiting, or if waiting would not change the goal.
        (_, Some(false), _) | (_, _, Some(_)) => Some(goal.clone()),
        // `TRUE U p` is `F p`, and `TRUE W p` is `TRUE`.
        (Until, Some(true), _) => unary(Eventually, goal),
        (WeakUntil, Some(true), _) => Some(hold.clone()),
        _ => {
            // What is left to simplify is a wait for the first `q`, in the form `!q W (q & rest)` or with `U`.
            let (Op::And, [opener, rest]) = (goal.op(), goal.args()) else { return None };
            if negation(opener) != *hold {
                return None;
            }
            let Op::Temporal(inner @ Temporal { window: None, .. }) = *rest.op() else { return None };

            match (modality, inner.quantifier, inner.modality) {
                // `G p` holds from the first `q` exactly if it holds from every `q`.
                (WeakUntil, None, Always) => unary(Always, &opener.implies(rest)),
                // `EF p` holds from the first `q` exactly if it holds from some `q`.
                (Until, Some(Quantifier::Exists), Eventually) => unary(Eventually, goal),
                _ => None,
            }
        }
    }
}

/// The negation of `expr`, moved inward wherever that turns "no path" into "every path" or cancels another.
fn negation(expr: &Expr) -> Expr {
    let moved_inward = deep(|| match (expr.op(), expr.args()) {
        (Op::Bool(truth), _) => Some(expr.truth(!truth)),
        (Op::Not, [inner]) => Some(inner.clone()),
        (&Op::Temporal(temporal), _) => temporal_negation(expr, temporal),
        (Op::Or, args) if branches(expr) => {
            let negations: Vec<Expr> = args.iter().map(negation).collect();
            Some(junction(expr, Op::And, &negations))
        }
        // `!(p & EF q)` reads best as `p -> AG !q`.
        (Op::And, [premises @ .., last]) if branches(last) => {
            Some(junction(expr, Op::And, premises).implies(&negation(last)))
        }
        _ => None,
    });
    moved_inward.unwrap_or_else(|| expr.negated())
}

/// The negation of a temporal operator by its dual, where that is simpler than a `!` in front.
fn temporal_negation(expr: &Expr, Temporal { quantifier, modality, window }: Temporal) -> Option<Expr> {
    let on_some_path = quantifier == Some(Quantifier::Exists);
    let dual = |modality, args: Vec<Expr>| {
        expr.beside(Op::Temporal(Temporal { quantifier: quantifier.map(Quantifier::dual), modality, window }), args)
    };

    match (modality, expr.args()) {
        (Eventually | Always, [inner]) if on_some_path || (window.is_some() && *inner.op() == Op::Not) => {
            Some(dual(if modality == Always { Eventually } else { Always }, vec![negation(inner)]))
        }
        _ if !on_some_path || window.is_some() => None,
        (Next, [inner]) => Some(dual(Next, vec![negation(inner)])),
        // `!E [p W q]` is `A [!q U (!p & !q)]`.
        (WeakUntil, [hold, goal]) if !branches(goal) => {
            let neither = junction(expr, Op::And, &[negation(hold), negation(goal)]);
            Some(dual(Until, vec![negation(goal), neither]))
        }
        // That would write a large `q` twice, so here it is `AF !p & !E [p U q]`.
        (WeakUntil, [hold, goal]) => {
            let arrives = expr.temporal(quantifier, Until, [hold.clone(), goal.clone()]);
            Some(dual(Eventually, vec![negation(hold)]).and(&arrives.negated()))
        }
        _ => None,
    }
}

/// Whether a CTL operator occurs in `expr`.
fn branches(expr: &Expr) -> bool {
    expr.is_temporal() && expr.any(&|op| matches!(op, Op::Temporal(Temporal { quantifier: Some(_), .. })))
}
