//! Rewrites `rises`, `falls`, `changes` and `prev` to LTL with the past.
//!
//! A condition on two steps becomes `Y` of a condition on one move, in which `prev(e)` is `e` and the rest is `next`.
//! That takes one bit of memory however wide the values are. An input has no `next`, so a comparison of one with an
//! earlier value is split into a case for each such value.

use super::formula::spelled_with_connectives;
use super::signature::Signature;
use super::term::{Term, Uses};
use super::value::Type;
use crate::source::{Checked, Diagnostic};
use crate::stack::deep;
use crate::syntax::{Edge, Expr, Modality, Op};

/// Splitting comparisons into cases may make at most this many.
const MAX_CASES: usize = 1024;

/// Written out without edges, a formula may have this many parts, or so many times as many as it had.
const ANY_PARTS: usize = 100_000;
const MAX_GROWTH: usize = 100;

/// `formula` in plain SMV and LTL. Its names may be resolved or as written, and stay as they are.
///
/// Without a signature, a name is taken for a boolean wherever it could be one.
pub fn without_edges(formula: &Expr, signature: Option<&Signature>) -> Checked<Expr> {
    if !formula.has_edge() {
        return Ok(formula.clone());
    }
    let formula = formula.rewrite(&mut |node| match node.op() {
        Op::NextState if node.has_edge() => on_next_step(&node.args()[0]),
        _ => node,
    });
    Rewriter { signature, cases: 0, known: Default::default() }.formula(&formula)
}

/// As [`without_edges`], for a formula that is to be written out.
///
/// An edge reads its operand on two steps. The tree shares that, but a text doubles with each level of nesting.
pub fn written_without_edges(formula: &Expr, signature: Option<&Signature>) -> Checked<Expr> {
    let plain = without_edges(formula, signature)?;
    if formula.has_edge() && written_parts(&plain) > MAX_GROWTH.saturating_mul(written_parts(formula)).max(ANY_PARTS) {
        let error = Diagnostic::new(formula.span(), "this nests too many edges to be written out in plain LTL");
        return Err(error.help("keep the inner edge in a variable of the model").into());
    }
    Ok(plain)
}

fn written_parts(expr: &Expr) -> usize {
    expr.fold(&mut |_, operands: &[usize]| operands.iter().fold(1, |sum, &parts| usize::saturating_add(sum, parts)))
}

/// `next(expr)`, with no edge left under `next`. The next step is never the first, and the step before it is this one.
fn on_next_step(expr: &Expr) -> Expr {
    if !expr.has_edge() {
        let is_literal = matches!(expr.op(), Op::Bool(_) | Op::Int(_) | Op::Word(_) | Op::Symbol(_));
        return if is_literal { expr.clone() } else { expr.beside(Op::NextState, [expr.clone()]) };
    }
    let later = |operand: &Expr| deep(|| on_next_step(operand));
    let now = &expr.args()[0];
    match expr.op() {
        Op::Edge(Edge::Prev) => now.clone(),
        Op::Edge(Edge::Rises) => later(now).and(&now.negated()),
        Op::Edge(Edge::Falls) => later(now).negated().and(now),
        Op::Edge(Edge::Changes) => later(now).binary(Op::Ne, now),
        _ => expr.with_args(expr.args().iter().map(later)),
    }
}

fn yesterday(expr: &Expr) -> Expr {
    expr.under(Modality::Yesterday)
}

fn prev(expr: &Expr) -> Expr {
    expr.beside(Op::Edge(Edge::Prev), [expr.clone()])
}

fn is_prev(expr: &Expr) -> bool {
    *expr.op() == Op::Edge(Edge::Prev)
}

/// `before` on the step before, or `at_start` if there is none.
fn looking_back(before: &Expr, at_start: &Expr) -> Expr {
    let is_first = before.truth(false).under(Modality::WeakYesterday);
    yesterday(before).or(&at_start.and(&is_first))
}

/// `expr` with each `prev(e)` as plain `e`, which is what it is on the first step.
fn at_start(expr: &Expr) -> Expr {
    expr.rewrite(&mut |node| if is_prev(&node) { node.args()[0].clone() } else { node })
}

/// A condition as it is on the first step, with no edge left.
fn on_first_step(expr: &Expr) -> Expr {
    expr.rewrite(&mut |node| match node.op() {
        Op::Edge(Edge::Prev | Edge::Rises) => node.args()[0].clone(),
        Op::Edge(Edge::Falls | Edge::Changes) => node.truth(false),
        _ => node,
    })
}

fn outermost_edges(expr: &Expr) -> Vec<Expr> {
    let mut edges = Vec::new();
    let mut pending = vec![expr];
    while let Some(part) = pending.pop() {
        if let Op::Edge(_) = part.op() {
            edges.push(part.clone());
        } else if part.has_edge() {
            pending.extend(part.args().iter().rev());
        }
    }
    edges
}

/// `expr` with `by` for `edge`, except inside other edges, where that means another step.
fn replaced(expr: &Expr, edge: &Expr, by: &Expr) -> Expr {
    expr.fold(&mut |node, args: &[Expr]| match node.op() {
        Op::Edge(_) if node == edge => by.clone(),
        Op::Edge(_) => node.clone(),
        _ => node.with_args(args.iter().cloned()),
    })
}

struct Rewriter<'a> {
    signature: Option<&'a Signature>,
    cases: usize,
    known: rustc_hash::FxHashMap<Expr, Expr>,
}

impl Rewriter<'_> {
    fn term(&self, expr: &Expr) -> Option<Term> {
        self.signature?.term(&at_start(expr)).ok()
    }

    fn is_boolean(&self, expr: &Expr) -> bool {
        if let Some(term) = self.term(expr) {
            return term.ty == Type::Bool;
        }
        use Op::*;
        !matches!(at_start(expr).op(), Int(_) | Neg | Add | Sub | Mul | Div | Mod | Call(_) | Case | Ite)
    }

    fn is_constant(&self, expr: &Expr) -> bool {
        match self.term(expr) {
            Some(term) => term.uses == Uses::NOTHING,
            None => !expr.any(&|op| matches!(op, Op::Name(_))),
        }
    }

    /// Whether one state decides it.
    fn is_about_state(&self, expr: &Expr) -> bool {
        let reads_move = match self.term(expr) {
            Some(term) => term.uses.any_of(Uses::MOVE),
            None => expr.any(&|op| *op == Op::NextState),
        };
        !reads_move && !expr.has_edge() && !expr.is_temporal()
    }

    fn formula(&mut self, expr: &Expr) -> Checked<Expr> {
        if !expr.has_edge() {
            return Ok(expr.clone());
        }
        if let Some(known) = self.known.get(expr) {
            return Ok(known.clone());
        }

        let rewritten = deep(|| match *expr.op() {
            Op::Edge(edge) => self.edge(edge, expr),
            // A choice among temporal formulas has only formulas for operands, as a connective does.
            ref op
                if op.is_connective() || expr.is_temporal() && matches!(op, Op::Temporal(_) | Op::Ite | Op::Case) =>
            {
                let args: Checked<Vec<Expr>> = expr.args().iter().map(|arg| self.formula(arg)).collect();
                Ok(expr.with_args(args?))
            }
            _ if let Some(split) = self.split_choice(expr) => self.formula(&split),
            _ => self.comparison(expr),
        })?;
        self.known.insert(expr.clone(), rewritten.clone());
        Ok(rewritten)
    }

    /// A choice among conditions as connectives, unless it can stay whole, where a guard protects its arm from a fault.
    fn split_choice(&self, expr: &Expr) -> Option<Expr> {
        if !matches!(expr.op(), Op::Ite | Op::Case) || !self.is_boolean(expr) || self.as_move(expr).is_some() {
            return None;
        }
        spelled_with_connectives(expr)
    }

    fn edge(&mut self, edge: Edge, expr: &Expr) -> Checked<Expr> {
        let operand = &expr.args()[0];
        if edge == Edge::Changes && !self.is_boolean(operand) {
            let differs = expr.beside(Op::Ne, [operand.clone(), prev(operand)]);
            return match self.as_move(&differs) {
                Some(step) => Ok(yesterday(&step)),
                None => self.comparison(&differs),
            };
        }

        let now = self.formula(operand)?;
        let falls = now.negated().and(&yesterday(&now));
        Ok(match edge {
            Edge::Rises => now.and(&yesterday(&now).negated()),
            Edge::Falls => falls,
            Edge::Changes => now.and(&yesterday(&now.negated())).or(&falls),
            Edge::Prev if operand.is_temporal() => looking_back(&now, &now),
            Edge::Prev => looking_back(&now, &on_first_step(operand)),
        })
    }

    /// A condition over values, some of them from the step before.
    fn comparison(&mut self, expr: &Expr) -> Checked<Expr> {
        let edges = outermost_edges(expr);
        let edge = edges.iter().find(|edge| !is_prev(edge)).unwrap_or(&edges[0]);
        if is_prev(edge) && self.has_only_constants_beside(expr, edge) {
            return self.formula(&prev(&replaced(expr, edge, &edge.args()[0])));
        }
        if let Some(step) = self.as_move(expr) {
            return Ok(looking_back(&step, &at_start(expr)));
        }

        let values = self.values(edge).filter(|values| self.cases + values.len() <= MAX_CASES);
        let Some(values) = values else {
            let help = "an input, or `prev` of `prev`, can be compared with a constant, or else must be a variable with few values";
            let error = Diagnostic::new(edge.span(), "this comparison with an earlier step has too many cases");
            return Err(error.help(help).into());
        };
        self.cases += values.len();

        let mut cases = Vec::new();
        for value in values {
            let has_it = match value.as_truth() {
                Some(true) => edge.clone(),
                Some(false) => edge.negated(),
                None => edge.binary(Op::Eq, &value),
            };
            cases.push(has_it.and(&replaced(expr, edge, &value)));
        }
        self.formula(&expr.beside(Op::Or, cases))
    }

    /// Whether `expr` compares `edge` with constants only, so that all of it can look back.
    fn has_only_constants_beside(&self, expr: &Expr, edge: &Expr) -> bool {
        if expr == edge {
            return true;
        }
        if !expr.has_edge() {
            return self.is_constant(expr);
        }
        !matches!(expr.op(), Op::Edge(_) | Op::Index)
            && expr.args().iter().all(|arg| deep(|| self.has_only_constants_beside(arg, edge)))
    }

    /// `expr` as seen from the step before, if it reads only the two states.
    fn as_move(&self, expr: &Expr) -> Option<Expr> {
        if is_prev(expr) {
            let earlier = &expr.args()[0];
            return self.is_about_state(earlier).then(|| earlier.clone());
        }
        if let Op::Edge(_) = expr.op() {
            return None;
        }
        if expr.has_edge() {
            let args: Option<Vec<Expr>> = expr.args().iter().map(|arg| deep(|| self.as_move(arg))).collect();
            return Some(expr.with_args(args?));
        }
        if self.is_constant(expr) {
            return Some(expr.clone());
        }
        self.is_about_state(expr).then(|| expr.beside(Op::NextState, [expr.clone()]))
    }

    fn values(&self, edge: &Expr) -> Option<Vec<Expr>> {
        if self.is_boolean(edge) {
            return Some(vec![edge.truth(true), edge.truth(false)]);
        }
        self.signature?.values_of(&at_start(edge), MAX_CASES)
    }
}

impl Signature {
    /// Each value of the variable that `expr` names, if it has at most `most`. They are resolved if `expr` is.
    pub fn values_of(&self, expr: &Expr, most: usize) -> Option<Vec<Expr>> {
        let term = self.term(expr).ok()?;
        let Op::Var(var) = *self.unfolded(&term.expr).op() else { return None };
        let values = self.variable(var).domain.values(most)?;

        let is_resolved = term.expr == *expr;
        let mut literals = Vec::new();
        for value in values {
            let literal = expr.beside(value.into(), []);
            literals.push(if is_resolved { literal } else { self.as_written(&literal) });
        }
        Some(literals)
    }
}
