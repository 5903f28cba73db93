//! Formulas that are known to be well typed, and the ways of combining them that keep them so.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::signature::{Signal, Signature};
use super::term::Uses;
use crate::source::Span;
use crate::syntax::{Expr, Op, VarId};

/// How a formula is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Logic {
    /// In every initial state that has a fair path.
    Ctl,
    /// On every fair path.
    Ltl,
    /// In every reachable state.
    Invariant,
    /// It asks for a distance, as SMV's COMPUTE does.
    Compute,
}

/// A boolean formula over a [`Signature`]. It comes from [`Signature::formula`], or from combining others.
///
/// Combining formulas over different signatures, or LTL with CTL, is a bug in the caller, and panics.
#[derive(Clone)]
pub struct Formula {
    signature: Arc<Signature>,
    expr: Expr,
    logic: Logic,
}

impl Formula {
    /// `expr` must be resolved against `signature`, boolean, and legal in `logic`.
    pub(crate) fn trusted(signature: &Arc<Signature>, expr: Expr, logic: Logic) -> Formula {
        Formula { signature: signature.clone(), expr, logic }
    }

    /// `TRUE` or `FALSE`, in LTL.
    pub fn constant(signature: &Arc<Signature>, truth: bool, span: Span) -> Formula {
        Formula::trusted(signature, Expr::leaf(Op::Bool(truth), span), Logic::Ltl)
    }

    /// A template of connectives and temporal operators, with a formula in each [`Op::Hole`].
    pub fn from_template(
        signature: &Arc<Signature>,
        template: &Expr,
        logic: Logic,
        hole: impl Fn(&str) -> Formula,
    ) -> Formula {
        let expr = template.rewrite(&mut |node| match node.op() {
            Op::Hole(name) => hole(name).over(signature),
            Op::Not if *node.args()[0].op() == Op::Not => node.args()[0].args()[0].clone(),
            Op::And | Op::Or => with_conditions_joined(node),
            Op::Bool(_) | Op::Temporal(_) => node,
            op => {
                assert!(op.is_connective(), "a template has only holes, connectives and temporal operators");
                node
            }
        });

        let foreign = if logic == Logic::Ltl { Uses::CTL } else { Uses::LTL | Uses::MOVE | Uses::EDGE };
        let formula = Formula::trusted(signature, expr, logic);
        assert!(!formula.uses(foreign), "a template and its formulas are in one logic");
        formula
    }

    /// The names that it speaks of.
    pub fn signature(&self) -> &Arc<Signature> {
        &self.signature
    }

    /// Its resolved tree.
    pub fn expr(&self) -> &Expr {
        &self.expr
    }

    /// How it is judged.
    pub fn logic(&self) -> Logic {
        self.logic
    }

    /// Where it is written.
    pub fn span(&self) -> Span {
        self.expr.span()
    }

    /// The same formula, pointing at another place.
    pub fn at(&self, span: Span) -> Formula {
        self.sibling(Expr::new(self.expr.op().clone(), self.expr.args().iter().cloned(), span))
    }

    /// Whether it reads or contains any of `uses`.
    pub fn uses(&self, uses: Uses) -> bool {
        self.signature.first_use(&self.expr, uses).is_some()
    }

    /// Whether one state decides it, with no input and no other step.
    pub fn is_about_state(&self) -> bool {
        !self.uses(Uses::MOVE | Uses::EDGE | Uses::LTL | Uses::CTL)
    }

    /// The variables that it reads, through definitions.
    pub fn support(&self) -> BTreeSet<VarId> {
        self.signature.support([&self.expr])
    }

    /// The variables and the model's definitions that it reads as written. It looks through the catalog's definitions
    /// and through sets, and leaves out constant numbers and variables with one value.
    pub fn signals(&self) -> BTreeSet<Signal> {
        self.signature.reach([&self.expr]).signals
    }

    /// The body of the definition that it merely names, or else itself.
    pub fn unfolded(&self) -> Formula {
        self.sibling(self.signature.unfolded(&self.expr).clone())
    }

    /// The formulas under its top connective or temporal operator. Anything else has none.
    pub fn operands(&self) -> Vec<Formula> {
        let op = self.expr.op();
        if !op.is_connective() && !matches!(op, Op::Temporal(_)) {
            return Vec::new();
        }
        self.expr.args().iter().map(|arg| self.sibling(arg.clone())).collect()
    }

    /// `!self`.
    pub fn negated(&self) -> Formula {
        self.sibling(self.expr.negated())
    }

    /// `self & other`.
    pub fn and(&self, other: &Formula) -> Formula {
        self.joined(Op::And, other)
    }

    /// `self | other`.
    pub fn or(&self, other: &Formula) -> Formula {
        self.joined(Op::Or, other)
    }

    /// `self -> other`.
    pub fn implies(&self, other: &Formula) -> Formula {
        self.joined(Op::Implies, other)
    }

    /// `self <-> other`.
    pub fn iff(&self, other: &Formula) -> Formula {
        self.joined(Op::Iff, other)
    }

    /// `X self`, in LTL.
    pub fn next(&self) -> Formula {
        self.in_ltl(self.expr.next())
    }

    /// `F self`, in LTL.
    pub fn eventually(&self) -> Formula {
        self.in_ltl(self.expr.eventually())
    }

    /// `G self`, in LTL.
    pub fn always(&self) -> Formula {
        self.in_ltl(self.expr.always())
    }

    /// `G !self`, in LTL.
    pub fn never(&self) -> Formula {
        self.negated().always()
    }

    /// `self U goal`, in LTL.
    pub fn until(&self, goal: &Formula) -> Formula {
        self.in_ltl(self.expr.until(&goal.over(&self.signature)))
    }

    /// Another formula over the same signature, in the same logic.
    pub(crate) fn sibling(&self, expr: Expr) -> Formula {
        Formula::trusted(&self.signature, expr, self.logic)
    }

    /// Its tree, for a caller that is about to read it by `signature`.
    pub(crate) fn over(&self, signature: &Arc<Signature>) -> Expr {
        assert!(Arc::ptr_eq(&self.signature, signature), "this formula belongs to another signature");
        self.expr.clone()
    }

    fn joined(&self, op: Op, other: &Formula) -> Formula {
        let expr = self.expr.binary(op, &other.over(&self.signature));
        if self.logic == other.logic || other.is_about_state() {
            return self.sibling(expr);
        }
        assert!(self.is_about_state(), "only a state condition can join a formula in another logic");
        other.sibling(expr)
    }

    fn in_ltl(&self, expr: Expr) -> Formula {
        let formula = Formula::trusted(&self.signature, expr, Logic::Ltl);
        assert!(!formula.uses(Uses::CTL), "an LTL operator cannot hold a CTL formula");
        formula
    }
}

/// Makes one operand of those that are not temporal, within which one can guard another against a fault.
pub(super) fn with_conditions_joined(junction: Expr) -> Expr {
    let (temporal, conditions): (Vec<Expr>, Vec<Expr>) = junction.args().iter().cloned().partition(Expr::is_temporal);
    if temporal.is_empty() || conditions.len() < 2 {
        return junction;
    }
    let joined = junction.with_args(conditions);
    junction.with_args([joined].into_iter().chain(temporal))
}

/// A `? :` or a `case` among formulas, with `&`, `|` and `!` alone. `None` for a `case` whose last guard is not `TRUE`.
pub(super) fn spelled_with_connectives(choice: &Expr) -> Option<Expr> {
    let (otherwise, mut arms) = choice.args().split_last()?;
    if *choice.op() == Op::Case {
        let (last_guard, earlier) = arms.split_last()?;
        if last_guard.as_truth() != Some(true) {
            return None;
        }
        arms = earlier;
    }

    let mut spelled = otherwise.clone();
    for arm in arms.chunks(2).rev() {
        let taken = choice.beside(Op::And, arm.to_vec());
        let skipped = choice.beside(Op::And, [arm[0].negated(), spelled]);
        spelled = choice.beside(Op::Or, [taken, skipped]);
    }
    Some(spelled)
}

/// Formulas are equal if they are written alike, once names are resolved.
impl PartialEq for Formula {
    fn eq(&self, other: &Formula) -> bool {
        Arc::ptr_eq(&self.signature, &other.signature) && self.logic == other.logic && self.expr == other.expr
    }
}

impl Eq for Formula {}

impl std::hash::Hash for Formula {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.expr.hash(state);
    }
}

impl std::fmt::Display for Formula {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.signature.as_written(&self.expr).fmt(out)
    }
}

impl std::fmt::Debug for Formula {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "`{self}`")
    }
}
