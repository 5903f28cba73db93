//! What a CTL formula asks of single runs, even if it says more than they can.
//!
//! Both kinds of consequence come from an induction over the formula, with its negations pushed down. Where it holds
//! in a state, a path from there can be followed for a while and then continued by any path from the state that it has
//! reached. So the path that witnesses an operand can be put after the one that leads to it.

use super::linear::Signed;
use crate::model::{Formula, Logic};
use crate::stack::deep;
use crate::syntax::{Expr, Modality, Op, Temporal, Window};

/// LTL formulas that follow from a CTL formula. A model may meet them all and still break it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Consequences {
    /// Every run meets this.
    pub on_every_run: Formula,
    /// For each of these, some run meets it.
    pub on_some_run: Vec<Formula>,
}

impl Formula {
    /// What must be true of the runs of a model on which this CTL formula holds. `None` if it is in another logic.
    pub fn consequences(&self) -> Option<Consequences> {
        if self.logic() != Logic::Ctl {
            return None;
        }
        let Asked { every, some } = asked(Signed::whole(self.expr()));
        let in_ltl = |expr| Formula::trusted(self.signature(), expr, Logic::Ltl);
        Some(Consequences { on_every_run: in_ltl(every), on_some_run: some.into_iter().map(in_ltl).collect() })
    }
}

/// What a formula asks of the paths from a state in which it holds.
struct Asked {
    every: Expr,
    /// Each is met by some path. It is empty if nothing is known beyond `every`.
    some: Vec<Expr>,
}

impl Asked {
    fn of_every_path(every: Expr) -> Asked {
        Asked { every, some: Vec::new() }
    }

    /// One of the things that some path meets, for any `turn`.
    fn witness(&self, turn: usize) -> Expr {
        match self.some.len() {
            0 => self.every.clone(),
            count => self.every.and(&self.some[turn % count]),
        }
    }

    fn witnesses(&self) -> impl Iterator<Item = Expr> {
        (0..self.some.len()).map(|turn| self.witness(turn))
    }
}

fn asked(signed: Signed<'_>) -> Asked {
    let formula = signed.formula;
    if !formula.is_temporal() {
        return Asked::of_every_path(signed.erased());
    }

    let operands = || signed.operands().map(|operand| deep(|| asked(operand))).collect::<Vec<_>>();
    match (formula.op(), signed.positive) {
        (Op::Not, _) => operands().swap_remove(0),
        (Op::And, true) | (Op::Or | Op::Implies, false) => all_of(formula, operands()),
        (Op::And, false) | (Op::Or | Op::Implies, true) => any_of(formula, &operands()),
        (Op::Temporal(temporal), _) => along_path(signed, *temporal, operands()),
        // Nothing is derived from an equivalence, whose operands count with both signs.
        _ => Asked::of_every_path(formula.truth(true)),
    }
}

fn all_of(place: &Expr, parts: Vec<Asked>) -> Asked {
    let every = place.beside(Op::And, parts.iter().map(|part| part.every.clone()));
    Asked { every, some: parts.into_iter().flat_map(|part| part.some).collect() }
}

/// Any choice of one witness for each part would do. To keep them few, the parts take their turns together.
fn any_of(place: &Expr, parts: &[Asked]) -> Asked {
    let every = place.beside(Op::Or, parts.iter().map(|part| part.every.clone()));
    let turns = parts.iter().map(|part| part.some.len()).max().unwrap_or(0);
    let some = (0..turns).map(|turn| place.beside(Op::Or, parts.iter().map(|part| part.witness(turn)))).collect();
    Asked { every, some }
}

fn along_path(signed: Signed<'_>, temporal: Temporal, mut operands: Vec<Asked>) -> Asked {
    let place = signed.formula;
    let modality = match (temporal.modality, signed.positive) {
        (modality, true) | (modality @ Modality::Next, false) => modality,
        (Modality::Eventually, false) => Modality::Always,
        (Modality::Always, false) => Modality::Eventually,
        (Modality::Until | Modality::WeakUntil, false) if temporal.window.is_none() => {
            // `!(f U g)` is `!g W (!f & !g)`, and `!(f W g)` is the same with `U`.
            let hold = Asked::of_every_path(operands[1].every.clone());
            operands = vec![hold, all_of(place, operands)];
            if temporal.modality == Modality::Until { Modality::WeakUntil } else { Modality::Until }
        }
        // The bounded `!(f U g)` is a release, which only the operands' demands on every path go into.
        (_, false) => {
            operands = operands.into_iter().map(|operand| Asked::of_every_path(operand.every)).collect();
            Modality::Release
        }
    };

    let (last, earlier) = operands.split_last().expect("a temporal operator has an operand");
    let with_last = |last: Expr| {
        let args = earlier.iter().map(|operand| operand.every.clone()).chain([last]);
        place.beside(Op::Temporal(Temporal { quantifier: None, modality, window: temporal.window }), args)
    };
    let path = with_last(last.every.clone());
    let mut some: Vec<Expr> = if modality == Modality::Always {
        last.witnesses().map(|witness| where_first_asked(signed.operand(0), temporal.window, witness)).collect()
    } else {
        last.witnesses().map(with_last).collect()
    };

    if temporal.quantifier == Some(signed.universal_quantifier()) {
        return Asked { every: path, some };
    }
    if modality == Modality::Always || some.is_empty() {
        some.push(path);
    }
    Asked { every: place.truth(true), some }
}

/// A path on which `operand` always holds can give way to its `witness` only once. That is best done on the first step
/// on which no condition settles the operand: for `AG (f -> b)`, on the first with `f`.
fn where_first_asked(operand: Signed<'_>, window: Option<Window>, witness: Expr) -> Expr {
    if let Some(Window { from, .. }) = window {
        let window = Some(Window { from, to: from });
        let at_start = Temporal { quantifier: None, modality: Modality::Eventually, window };
        return witness.beside(Op::Temporal(at_start), [witness.clone()]);
    }
    let settled = settling(operand);
    witness.temporal(None, Modality::WeakUntil, [settled.clone(), settled.negated().and(&witness)])
}

/// A condition under which the formula holds, whatever its temporal parts say.
fn settling(signed: Signed<'_>) -> Expr {
    let formula = signed.formula;
    if !formula.is_temporal() {
        return signed.erased();
    }
    let operands = signed.operands().map(|operand| deep(|| settling(operand)));
    match (formula.op(), signed.positive) {
        (Op::Not, _) => deep(|| settling(signed.operand(0))),
        (Op::And, true) | (Op::Or | Op::Implies, false) => formula.beside(Op::And, operands),
        (Op::And, false) | (Op::Or | Op::Implies, true) => formula.beside(Op::Or, operands),
        _ => formula.truth(false),
    }
}
