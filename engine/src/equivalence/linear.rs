//! Sufficient conditions for a CTL formula to say no more than "on every path".
//!
//! Erasing the path quantifiers of a CTL formula gives an LTL formula, and if any LTL formula is equivalent to the CTL
//! one, that one is (Clarke and Draghicescu, "Expressibility results for linear-time and branching-time logics", 1988).
//! Call a CTL formula *linear* if it holds in exactly those states from which every path satisfies its erasure.
//!
//! The proof of linearity is an induction over the formula, with its negations pushed down to the conditions. A formula
//! that then has an `E` in it is given up. For the rest, write `A f` for "every path from here satisfies `f`":
//!
//! - A condition is linear, since all paths from a state start with that state.
//! - `&`, `AX` and `AG` keep formulas linear: `A f & A g` is `A (f & g)`, `AX A f` is `A X f`, and `AG A f` is `A G f`.
//! - `|`, `AF`, `AU` and `AW` make a choice: which side holds, or when the wait ends. CTL chooses once for all the paths
//!   from a state, while LTL chooses for each path, so CTL can be stronger: `AF AG p` says more than `F G p`. If a
//!   condition makes the choice, as in `p | A f` or `A [A f U p]`, all paths from a state choose alike, and the formula
//!   is linear. This is the idea of the deterministic fragment of ACTL (Maidl, "The common fragment of CTL and LTL", 2000).
//! - Any other choice leaves an [`Obligation`]: a question about single runs, whose answer shows that the current
//!   state settles the choice all the same.
//!
//! The argument only takes suffixes of paths and puts prefixes before them. Neither changes whether a path is fair, so
//! it holds under fairness too.

use super::form::Form;
use crate::model::{Formula, Logic};
use crate::stack::deep;
use crate::syntax::{Expr, Modality, Op, Quantifier, Temporal};

/// What remains to be shown for one choice. Its formulas are in LTL, and `runs.rs` decides it.
pub enum Obligation {
    /// `A (f | g)` must imply `A f | A g`.
    ///
    /// That can fail only in a state that starts both a path with `f & !g` and a path with `g & !f`. So it is enough
    /// that no state does.
    Either(Expr, Expr),
    /// `A (hold U goal)` must imply `A [A hold U A goal]`, or the same with `W` if the goal need not arrive.
    ///
    /// Let `whole` be `hold U goal`, and call a state *waiting* if some run from it satisfies `whole & !goal`. It is
    /// enough that every run that satisfies `whole`
    ///
    /// 1. satisfies `hold & X whole` if it starts in a waiting state, and
    /// 2. does not stay in waiting states forever, if the goal must arrive.
    ///
    /// To see why, take a state with `A whole`. If it is not waiting, it has `A goal`. If it is, then by 1 it has
    /// `A hold`, and its successors have `A whole` again. By 2, every path gets to a state of the first kind.
    Wait { hold: Expr, goal: Expr, must_arrive: bool },
}

/// A CTL formula as LTL, if its shape alone shows that it says no more than "on every path".
pub fn linear_reading(ctl: &Expr) -> Option<Expr> {
    let is_linear = obligations(ctl)?.is_empty();
    is_linear.then(|| erased(ctl))
}

impl Formula {
    /// The formula in LTL, if it is LTL or has a [`linear_reading`].
    pub fn linear(&self) -> Option<Formula> {
        match self.logic() {
            Logic::Ltl => Some(self.clone()),
            Logic::Ctl => Some(Formula::trusted(self.signature(), linear_reading(self.expr())?, Logic::Ltl)),
            Logic::Invariant | Logic::Compute => None,
        }
    }

    /// An LTL formula whose truth on every run implies this one: the linear reading, once "on some path" has become
    /// "on every path". A formula in LTL is its own.
    pub fn universal(&self) -> Option<Formula> {
        self.sibling(Signed::whole(self.expr()).universal()).linear()
    }
}

/// The CTL formula without its path quantifiers.
pub fn erased(ctl: &Expr) -> Expr {
    ctl.rewrite(&mut |node| {
        let Op::Temporal(temporal) = *node.op() else { return node };
        node.beside(Op::Temporal(Temporal { quantifier: None, ..temporal }), node.args().iter().cloned())
    })
}

/// The formula is linear if all of these are met. `None` if the induction does not cover it.
pub fn obligations(ctl: &Expr) -> Option<Vec<Obligation>> {
    let mut found = Vec::new();
    Signed::whole(ctl).collect(&mut found)?;
    Some(found)
}

/// A CTL formula or its negation, which stands in for pushing the negations down.
#[derive(Clone, Copy)]
pub struct Signed<'a> {
    pub formula: &'a Expr,
    pub positive: bool,
}

impl<'a> Signed<'a> {
    pub fn whole(formula: &'a Expr) -> Signed<'a> {
        Signed { formula, positive: true }
    }

    pub fn operand(self, position: usize) -> Signed<'a> {
        let positive = self.positive != self.formula.op().negates(position);
        Signed { formula: &self.formula.args()[position], positive }
    }

    pub fn operands(self) -> impl Iterator<Item = Signed<'a>> {
        (0..self.formula.args().len()).map(move |position| self.operand(position))
    }

    pub fn erased(self) -> Expr {
        let ltl = erased(self.formula);
        if self.positive { ltl } else { ltl.negated() }
    }

    /// The formula with the path quantifiers that ask the most of it, given its sign.
    fn universal(self) -> Expr {
        if !self.formula.is_temporal() {
            return self.formula.clone();
        }
        let operands = self.operands().map(|operand| deep(|| operand.universal()));
        match *self.formula.op() {
            Op::Temporal(temporal) if temporal.quantifier.is_some() => {
                let quantifier = Some(self.universal_quantifier());
                self.formula.beside(Op::Temporal(Temporal { quantifier, ..temporal }), operands)
            }
            _ => self.formula.with_args(operands),
        }
    }

    /// The quantifier that means "on every path" under this sign.
    pub fn universal_quantifier(self) -> Quantifier {
        if self.positive { Quantifier::All } else { Quantifier::Exists }
    }

    fn collect(self, found: &mut Vec<Obligation>) -> Option<()> {
        if self.formula.is_temporal() {
            for operand in self.operands() {
                deep(|| operand.collect(found))?;
            }
        }

        match (Form::of(self.formula), self.positive) {
            (Form::Condition | Form::Not, _) | (Form::And, true) | (Form::Or | Form::Implies, false) => {}
            (Form::And, false) | (Form::Or | Form::Implies, true) => self.collect_disjunction(found),
            (Form::Temporal(temporal), _) => self.collect_temporal(temporal, found)?,
            // An operand of these counts both as it is and negated, and one of the two has an `E`.
            (Form::Iff | Form::Xor | Form::Other, _) => return None,
        }
        Some(())
    }

    /// Each temporal disjunct is set against all those before it. A condition needs no obligation.
    fn collect_disjunction(self, found: &mut Vec<Obligation>) {
        let disjuncts: Vec<Signed<'_>> = self.operands().filter(|operand| operand.formula.is_temporal()).collect();
        let [first, _, ..] = disjuncts[..] else { return };

        let mut earlier = first.erased();
        for disjunct in disjuncts[1..].iter().copied().map(Signed::erased) {
            found.push(Obligation::Either(earlier.clone(), disjunct.clone()));
            earlier = earlier.or(&disjunct);
        }
    }

    fn collect_temporal(self, temporal: Temporal, found: &mut Vec<Obligation>) -> Option<()> {
        use Modality::*;

        if temporal.quantifier != Some(self.universal_quantifier()) {
            return None;
        }

        // The chooser is the operand that says when the wait ends.
        let first = self.operand(0);
        let (chooser, wait) = match (temporal.modality, self.positive) {
            (Next, _) | (Always, true) | (Eventually, false) => return Some(()),
            (Eventually, true) | (Always, false) => {
                (first, Obligation::Wait { hold: self.formula.truth(true), goal: first.erased(), must_arrive: true })
            }
            (Until | WeakUntil, true) => {
                let second = self.operand(1);
                let must_arrive = temporal.modality == Until;
                (second, Obligation::Wait { hold: first.erased(), goal: second.erased(), must_arrive })
            }
            (Until | WeakUntil, false) if !first.formula.is_temporal() => return Some(()),
            // `!E [f U g]` is `A [!g W (!f & !g)]`, and `!E [f W g]` is the same with `U`.
            (Until | WeakUntil, false) => {
                let hold = self.operand(1).erased();
                let goal = first.erased().and(&hold);
                (first, Obligation::Wait { hold, goal, must_arrive: temporal.modality == WeakUntil })
            }
            (Release | Yesterday | WeakYesterday | Once | Historically | Since | Triggered, _) => return None,
        };

        if chooser.formula.is_temporal() {
            // The argument for a wait does not count steps.
            if temporal.window.is_some() {
                return None;
            }
            found.push(wait);
        }
        Some(())
    }
}
