//! Rewrites the formulas that relate two steps through `Y`, `Z` and `next`, which no target but NuSMV reads as they are.

use specpat_engine::syntax::{Edge, Expr, Modality, Op, Temporal, Window};

use super::names::Names;
use super::rewrite::{bounded, replaced};
use super::types::Types;
use crate::pattern::simplified;
use crate::stack::deep;

/// Comparing two steps may take at most this many cases in one formula.
const MAX_CASES: usize = 256;

/// Whether `next` occurs in `expr`.
pub fn reads_next(expr: &Expr) -> bool {
    expr.any(&|op| *op == Op::NextState)
}

fn looks_back(expr: &Expr) -> bool {
    expr.is_temporal() && expr.any(&|op| matches!(op, Op::Temporal(found) if found.modality.is_past()))
}

/// The formula with `X` for `Y`, `Z` and `next`. What cannot be said so stays, for the printer to refuse.
pub fn eliminated(formula: &Expr, types: &Types, names: &mut Names) -> Expr {
    let formula = without_yesterday(formula).unwrap_or_else(|| formula.clone());
    CaseSplit { types, names, cases_left: MAX_CASES }.without_next(&formula)
}

/// The formula without `Y` and `Z`: its first step is written out, and the rest is judged one step early.
/// It is `None` if the formula looks further back than a fixed number of steps.
fn without_yesterday(formula: &Expr) -> Option<Expr> {
    let mut formula = formula.clone();
    while looks_back(&formula) {
        formula = simplified(&on_first_step(&formula)?);
    }
    Some(formula)
}

fn each_operand(formula: &Expr, rewrite: fn(&Expr) -> Option<Expr>) -> Option<Vec<Expr>> {
    deep(|| formula.args().iter().map(rewrite).collect())
}

/// A formula that agrees with `formula` on the first step, and looks back one step less.
fn on_first_step(formula: &Expr) -> Option<Expr> {
    if !looks_back(formula) {
        return Some(formula.clone());
    }
    let Op::Temporal(Temporal { modality, window, .. }) = *formula.op() else {
        return Some(formula.with_args(each_operand(formula, on_first_step)?));
    };

    // The expansion laws: `a U b` is `b | a & X (a U b)`, and `a V b` is `b & (a | X (a V b))`.
    let (joins_now, joins_later) = match modality {
        Modality::Eventually | Modality::Until | Modality::WeakUntil => (Op::Or, Op::And),
        Modality::Always | Modality::Release => (Op::And, Op::Or),
        Modality::Next => return one_step_early(&formula.args()[0]),
        Modality::Yesterday => return Some(formula.truth(false)),
        Modality::WeakYesterday => return Some(formula.truth(true)),
        Modality::Once | Modality::Historically | Modality::Since | Modality::Triggered => return None,
    };
    let operands = each_operand(formula, on_first_step)?;
    let now = &operands[operands.len() - 1];

    let remaining = match window {
        Some(Window { to: 0, .. }) => return Some(now.clone()),
        Some(Window { from, to }) => Some(Window { from: from.saturating_sub(1), to: to - 1 }),
        None => None,
    };
    let mut later = one_step_early(&bounded(modality, remaining, formula.args()))?;
    if modality.is_binary() {
        later = operands[0].binary(joins_later, &later);
    }

    let starts_later = window.is_some_and(|window| window.from > 0);
    Some(if starts_later { later } else { now.binary(joins_now, &later) })
}

/// A formula that holds on a step if `formula` holds on the next.
fn one_step_early(formula: &Expr) -> Option<Expr> {
    if !looks_back(formula) {
        return Some(formula.next());
    }
    match *formula.op() {
        Op::Temporal(Temporal { modality: Modality::Yesterday | Modality::WeakYesterday, .. }) => {
            Some(formula.args()[0].clone())
        }
        Op::Temporal(found) if found.modality.is_past() => None,
        _ => Some(formula.with_args(each_operand(formula, one_step_early)?)),
    }
}

/// Splits a comparison across two steps into one case for each value that it can read on the second.
struct CaseSplit<'a> {
    types: &'a Types,
    /// The cases can mention symbols that the catalog does not.
    names: &'a mut Names,
    cases_left: usize,
}

impl CaseSplit<'_> {
    fn without_next(&mut self, formula: &Expr) -> Expr {
        let Some(later) = formula.parts().find(|part| *part.op() == Op::NextState) else {
            return formula.clone();
        };
        let variable = &later.args()[0];
        if *formula.op() == Op::NextState {
            return variable.next();
        }
        if formula.op().is_connective() || formula.is_temporal() {
            return deep(|| formula.with_args(formula.args().iter().map(|arg| self.without_next(arg))));
        }

        let Some(values) = self.types.values_of(variable, self.cases_left) else {
            return formula.clone();
        };
        self.cases_left -= values.len();
        for value in &values {
            self.names.admit(value);
        }

        let mut cases = Vec::new();
        for value in &values {
            let rest = deep(|| self.without_next(&replaced(formula, later, value)));
            cases.push(variable.binary(Op::Eq, value).next().and(&rest));
        }
        formula.beside(Op::Or, cases)
    }
}

/// The formula without `next`, for a target that can sample earlier values: `next(x) > x` becomes `X (x > prev(x))`.
pub fn sampled(formula: &Expr, types: &Types) -> Expr {
    if !reads_next(formula) {
        return formula.clone();
    }
    if !formula.is_temporal() {
        return from_next_step(formula, types).next();
    }

    match (formula.op(), formula.args()) {
        (Op::Temporal(Temporal { modality: Modality::Yesterday, .. }), [step]) if !step.is_temporal() => {
            let has_step_before = formula.truth(true).under(Modality::Yesterday);
            has_step_before.and(&from_next_step(step, types))
        }
        (_, args) => deep(|| formula.with_args(args.iter().map(|arg| sampled(arg, types)))),
    }
}

/// `expr` as seen one step later, where `next(x)` is `x` and `x` is `prev(x)`.
fn from_next_step(expr: &Expr, types: &Types) -> Expr {
    if *expr.op() == Op::NextState {
        expr.args()[0].clone()
    } else if reads_next(expr) {
        deep(|| expr.with_args(expr.args().iter().map(|arg| from_next_step(arg, types))))
    } else if types.is_constant(expr) {
        expr.clone()
    } else {
        expr.beside(Op::Edge(Edge::Prev), [expr.clone()])
    }
}
