//! Finds the premises inside one condition or raw formula.
//!
//! It walks the tree as it is written, since resolving spells a choice out with connectives. It looks through the
//! catalog's definitions, which are part of the requirement, and never through a model's, which are design.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use specpat_engine::model::{Formula, Logic, Signal, Signature, Uses};
use specpat_engine::source::{Checked, Diagnostic};
use specpat_engine::syntax::{Edge, Expr, Modality, Op, Temporal};

use super::context::{Move, reaches};
use crate::catalog::Catalog;
use crate::pattern::insists_on;
use crate::stack::deep;

/// The most parts that a walk looks at or builds. Definitions that use each other twice can double them on every line.
const MAX_WORK: usize = 2_000_000;

/// What an entry wants of an expression.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Wish {
    /// Whether it is to hold, or to fail.
    pub is_positive: bool,
    /// Whether that is so on every step on which it is asked. Otherwise it is a response, which is not split.
    pub is_demand: bool,
}

impl Wish {
    fn of_operand(self, node: &Expr, position: usize) -> Wish {
        let waits = matches!(*node.op(), Op::Temporal(operator) if !insists_on(operator, position, self.is_positive));
        Wish { is_positive: self.is_positive != node.op().negates(position), is_demand: self.is_demand && !waits }
    }
}

/// A premise of an expression. Its formulas speak from the step on which the whole expression is asked.
pub(super) struct Found {
    /// The premise, as it is written.
    pub written: Expr,
    /// Whether it is the left side of an implication, and not a forbidden part.
    pub is_antecedent: bool,
    /// Whether it lies in a disjunction or a choice.
    pub is_in_branch: bool,
    /// Whether it is asked on only some of the steps on which the whole is.
    pub is_narrowed: bool,
    /// Whether no temporal operator stands above it.
    pub is_at_top: bool,

    /// That it holds where it is asked.
    pub occurs: Formula,
    /// That the arm of a choice in which it lies is taken.
    pub arm_is_taken: Option<Formula>,
}

/// What gives the names in an expression their meaning.
#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub signature: &'a Arc<Signature>,
    pub catalog: &'a Catalog,
}

/// The premises of `written`, which has been found to be a formula in `logic`.
pub(super) fn premises_in(written: &Expr, wish: Wish, logic: Logic, names: Names<'_>) -> Checked<Vec<Found>> {
    let mut walk = Walk { names, logic, root: written, place: Place::default(), work: 0, found: Vec::new() };
    walk.visit(written, wish, &mut Seen::default())?;
    Ok(walk.found)
}

/// The expressions that have been looked at in one place.
type Seen = FxHashSet<(Expr, Wish)>;

/// Where a walk is.
#[derive(Default)]
struct Place {
    moves: Vec<Move>,
    is_in_branch: bool,
    /// So many of the moves lead into the innermost arm of a choice.
    arm: Option<usize>,
}

/// One of the ways in which a disjunction can be met.
struct Alternative {
    expr: Expr,
    wish: Wish,
    /// The left sides of the implications to whose right side it belongs.
    given: Vec<Expr>,
    is_antecedent: bool,
}

impl Alternative {
    /// That the disjunction is not met in this way.
    fn forbidden(&self) -> Expr {
        if self.wish.is_positive { self.expr.negated() } else { self.expr.clone() }
    }
}

/// The latest step that a part reads, seen from the one on which it is asked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Time {
    Earlier,
    Now,
    Ahead,
}

/// The forbidden parts of a disjunction that read the same signals.
#[derive(Default)]
struct Group(Vec<(Time, Expr)>);

impl Group {
    /// The parts that have to hold together. Of a forbidden transition, that is only the state which it leaves.
    fn premise(self, has_other_groups: bool) -> Vec<Expr> {
        let times = || self.0.iter().map(|(time, _)| *time);
        let first = times().min().expect("a group has a part");
        let last = times().max().expect("a group has a part");

        let up_to = if has_other_groups && last != Time::Ahead {
            last
        } else if first < last {
            first
        } else {
            return Vec::new();
        };
        self.0.into_iter().filter(|(time, _)| *time <= up_to).map(|(_, part)| part).collect()
    }
}

struct Walk<'a> {
    names: Names<'a>,
    logic: Logic,
    root: &'a Expr,
    place: Place,
    work: usize,
    found: Vec<Found>,
}

impl Walk<'_> {
    fn visit(&mut self, expr: &Expr, wish: Wish, seen: &mut Seen) -> Checked<()> {
        let expr = &self.plain(expr);
        if expr.args().is_empty() || !seen.insert((expr.clone(), wish)) {
            return Ok(());
        }
        self.spend(1)?;

        deep(|| match (expr.op(), wish.is_positive) {
            (Op::Not, _) | (Op::And, true) | (Op::Or | Op::Implies, false) => {
                for (position, operand) in expr.args().iter().enumerate() {
                    self.visit(operand, wish.of_operand(expr, position), seen)?;
                }
                Ok(())
            }
            (Op::Implies, true) => {
                let (left, right) = (&expr.args()[0], &expr.args()[1]);
                self.note(left, true)?;
                self.visit_after([Move::Given(left.clone())], right, wish)
            }
            (Op::Or, true) | (Op::And, false) => self.disjunction(expr, wish),
            (Op::Ite | Op::Case, _) => self.choice(expr, wish),
            (Op::Temporal(_) | Op::NextState | Op::Edge(Edge::Prev), _) => {
                for (position, operand) in expr.args().iter().enumerate() {
                    self.visit_after([Move::Into(expr.clone(), position)], operand, wish.of_operand(expr, position))?;
                }
                Ok(())
            }
            _ => Ok(()),
        })
    }

    fn visit_after(&mut self, moves: impl IntoIterator<Item = Move>, expr: &Expr, wish: Wish) -> Checked<()> {
        self.after(moves, |walk| walk.visit(expr, wish, &mut Seen::default()))
    }

    /// Does `work` at the place that `moves` lead to, and comes back.
    fn after(
        &mut self,
        moves: impl IntoIterator<Item = Move>,
        work: impl FnOnce(&mut Self) -> Checked<()>,
    ) -> Checked<()> {
        let depth = self.place.moves.len();
        let Place { is_in_branch, arm, .. } = self.place;
        self.place.moves.extend(moves);
        work(self)?;

        self.place.moves.truncate(depth);
        self.place.is_in_branch = is_in_branch;
        self.place.arm = arm;
        Ok(())
    }

    fn choice(&mut self, choice: &Expr, wish: Wish) -> Checked<()> {
        self.after([], |walk| {
            walk.place.is_in_branch = true;
            for arm in choice.args().chunks(2) {
                // The last arm of `? :` has no guard.
                let (value, guard) = arm.split_last().expect("a chunk is not empty");
                walk.place.arm = Some(walk.place.moves.len() + guard.len());
                walk.visit_after(guard.iter().cloned().map(Move::Given), value, wish)?;
                walk.place.moves.extend(guard.iter().map(|guard| Move::Given(guard.negated())));
            }
            Ok(())
        })
    }

    fn disjunction(&mut self, disjunction: &Expr, wish: Wish) -> Checked<()> {
        let mut alternatives = Vec::new();
        self.flatten(disjunction, wish, &[], &mut Seen::default(), &mut alternatives)?;

        let mut groups = IndexMap::<BTreeSet<Signal>, Group>::new();
        let mut unmet_now = Vec::new();
        let mut ahead = Vec::new();
        for alternative in &alternatives {
            let formula = self.typed(&alternative.expr)?;
            let time = time_of(&formula);
            let is_ahead = time == Time::Ahead;
            if !is_ahead {
                unmet_now.push(alternative.forbidden());
            }
            ahead.push((alternative, is_ahead));

            groups.entry(formula.signals()).or_default().0.push((time, alternative.forbidden()));
        }
        let boundary = self.boundary()?;
        groups.retain(|signals, _| !signals.is_subset(&boundary));
        let unmet_now = conjunction(disjunction, unmet_now);

        self.after([], |walk| {
            walk.place.is_in_branch = true;
            for (alternative, is_ahead) in ahead {
                walk.alternative(alternative, if is_ahead { Some(&unmet_now) } else { None })?;
            }
            let are_several = groups.len() > 1;
            for group in groups.into_values() {
                let parts = group.premise(are_several);
                if wish.is_demand && !parts.is_empty() {
                    walk.note(&conjunction(disjunction, parts), false)?;
                }
            }
            Ok(())
        })
    }

    /// The signals on the other side of the until that the walk has just entered. A part that reads only those says
    /// where the wait ends, as the second `!a` does in `!(!a U (!a & b))`, and is not forbidden in its own right.
    fn boundary(&self) -> Checked<BTreeSet<Signal>> {
        match self.place.moves.last() {
            Some(Move::Into(node, position)) if node.args().len() == 2 => {
                Ok(self.typed(&node.args()[1 - position])?.signals())
            }
            _ => Ok(BTreeSet::new()),
        }
    }

    /// The expression with the catalog's definition for its name, and with `a = FALSE` as `!a`.
    fn plain(&self, written: &Expr) -> Expr {
        let defines = &self.names.catalog.defines;
        let mut expr = defines.unfolded(written);
        let mut is_negated = false;
        while let (Op::Eq | Op::Ne | Op::Iff, [left, right]) = (expr.op(), expr.args()) {
            let (operand, truth) = match (left.as_truth(), right.as_truth()) {
                (_, Some(truth)) => (left, truth),
                (Some(truth), None) => (right, truth),
                (None, None) => break,
            };
            is_negated ^= truth == (*expr.op() == Op::Ne);
            expr = defines.unfolded(operand);
        }
        if is_negated { expr.negated() } else { expr.clone() }
    }

    /// Looks inside one alternative. If it looks ahead, it is asked only where the step leaves the others `unmet`.
    fn alternative(&mut self, alternative: &Alternative, unmet: Option<&Expr>) -> Checked<()> {
        let Alternative { expr, wish, given, is_antecedent } = alternative;
        let given = given.iter().cloned().map(Move::Given);
        if *is_antecedent {
            return self.after(given, |walk| walk.note(expr, true));
        }

        match unmet {
            Some(unmet) => self.visit_after(given.chain([Move::Given(unmet.clone())]), expr, *wish),
            None => self.visit_after(given, expr, Wish { is_demand: false, ..*wish }),
        }
    }

    fn flatten(
        &mut self,
        written: &Expr,
        wish: Wish,
        given: &[Expr],
        seen: &mut Seen,
        alternatives: &mut Vec<Alternative>,
    ) -> Checked<()> {
        let expr = &self.plain(written);
        if !seen.insert((expr.clone(), wish)) {
            return Ok(());
        }
        self.spend(1 + given.len())?;

        deep(|| match (expr.op(), wish.is_positive) {
            (Op::Not, _) | (Op::Or, true) | (Op::And, false) => {
                for (position, operand) in expr.args().iter().enumerate() {
                    self.flatten(operand, wish.of_operand(expr, position), given, seen, alternatives)?;
                }
                Ok(())
            }
            (Op::Implies, true) => {
                let (left, right) = (&expr.args()[0], &expr.args()[1]);
                let mut given = given.to_vec();
                let wish_of_left = wish.of_operand(expr, 0);
                alternatives.push(Alternative {
                    expr: left.clone(),
                    wish: wish_of_left,
                    given: given.clone(),
                    is_antecedent: true,
                });

                given.push(left.clone());
                self.flatten(right, wish, &given, seen, alternatives)
            }
            _ => {
                let given = given.to_vec();
                alternatives.push(Alternative { expr: written.clone(), wish, given, is_antecedent: false });
                Ok(())
            }
        })
    }

    fn note(&mut self, premise: &Expr, is_antecedent: bool) -> Checked<()> {
        self.spend(self.place.moves.len())?;
        let Place { moves, is_in_branch, arm } = &self.place;

        let occurs = self.typed(&reaches(moves, premise))?;
        let arm_is_taken = arm.map(|arm| self.typed(&reaches(&moves[..arm], &premise.truth(true)))).transpose()?;
        self.found.push(Found {
            written: premise.clone(),
            is_antecedent,
            is_in_branch: *is_in_branch,
            is_narrowed: !is_everywhere(moves),
            is_at_top: moves.iter().all(|step| matches!(step, Move::Given(_))),
            occurs,
            arm_is_taken,
        });
        Ok(())
    }

    fn typed(&self, expr: &Expr) -> Checked<Formula> {
        self.names.signature.formula(&self.names.catalog.defines.inlined(expr)?, self.logic)
    }

    fn spend(&mut self, work: usize) -> Checked<()> {
        self.work += work;
        if self.work > MAX_WORK {
            let error = Diagnostic::new(self.root.span(), "this has too many premises to tell whether it is vacuous");
            return Err(error.help("split it into several entries").into());
        }
        Ok(())
    }
}

/// Whether the moves are at most one unbounded operator over the whole future, such as `G`.
fn is_everywhere(moves: &[Move]) -> bool {
    match moves {
        [] => true,
        [Move::Into(node, _)] => {
            matches!(
                node.op(),
                Op::Temporal(Temporal { modality: Modality::Always | Modality::Eventually, window: None, .. })
            )
        }
        _ => false,
    }
}

fn time_of(formula: &Formula) -> Time {
    let is_future = |op: &Op| matches!(op, Op::Temporal(found) if !found.modality.is_past());
    if formula.uses(Uses::NEXT) || formula.expr().any(&is_future) {
        return Time::Ahead;
    }

    let reads_this_step = formula.expr().fold(&mut |node, operands: &[bool]| match node.op() {
        Op::Var(_) | Op::Define(_) => true,
        Op::Edge(Edge::Prev) => false,
        Op::Temporal(Temporal { modality: Modality::Yesterday | Modality::WeakYesterday, .. }) => false,
        _ => operands.contains(&true),
    });
    if reads_this_step { Time::Now } else { Time::Earlier }
}

fn conjunction(beside: &Expr, mut parts: Vec<Expr>) -> Expr {
    match parts.len() {
        0 => beside.truth(true),
        1 => parts.remove(0),
        _ => beside.beside(Op::And, parts),
    }
}
