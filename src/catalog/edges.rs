//! Rewrites `rises`, `falls`, `changes` and `prev` to LTL with the past, which NuSMV and the engine both read.

use specpat_engine::model::{Model, Type, Uses};
use specpat_engine::source::{Diagnostic, deep};
use specpat_engine::syntax::{Edge, Expr, Modality, Op};

use super::{Defines, values_of};

/// Splitting a comparison into cases may make at most this many.
const MAX_CASES: usize = 1024;

type Rewritten = Result<Expr, Box<Diagnostic>>;

pub fn without_edges(formula: &Expr, model: Option<&mut Model>, defines: &Defines) -> Rewritten {
    if has_edge(formula) { Rewriter { model, defines, cases: 0 }.formula(formula) } else { Ok(formula.clone()) }
}

struct Rewriter<'a> {
    model: Option<&'a mut Model>,
    defines: &'a Defines,
    cases: usize,
}

fn has_edge(expr: &Expr) -> bool {
    expr.any(&|op| matches!(op, Op::Edge(_)))
}

fn both(a: Expr, b: Expr) -> Expr {
    a.beside(Op::And, [a.clone(), b])
}

fn yesterday(expr: &Expr) -> Expr {
    expr.temporal(None, Modality::Yesterday, [expr.clone()])
}

/// `before` on the step before, or `at_start` if there is none.
fn looking_back(before: &Expr, at_start: Expr) -> Expr {
    let is_first = before.temporal(None, Modality::WeakYesterday, [before.beside(Op::Bool(false), [])]);
    before.beside(Op::Or, [yesterday(before), both(at_start, is_first)])
}

/// `expr` with each `prev(e)` as plain `e`, which is what it is on the first step.
fn at_start(expr: &Expr) -> Expr {
    expr.rewrite(&mut |node| if *node.op() == Op::Edge(Edge::Prev) { node.args()[0].clone() } else { node })
}

fn outermost_edges(expr: &Expr) -> Vec<Expr> {
    if let Op::Edge(_) = expr.op() {
        vec![expr.clone()]
    } else {
        deep(|| expr.args().iter().flat_map(outermost_edges).collect())
    }
}

/// `expr` with `by` for `edge`, except inside other edges, where that means another step.
fn replaced(expr: &Expr, edge: &Expr, by: &Expr) -> Expr {
    match expr.op() {
        Op::Edge(_) => if expr == edge { by } else { expr }.clone(),
        op => deep(|| expr.beside(op.clone(), expr.args().iter().map(|arg| replaced(arg, edge, by)))),
    }
}

impl Rewriter<'_> {
    /// Its resolved form, type and uses, where there is a model to tell.
    fn resolved(&mut self, expr: &Expr) -> Option<(Expr, Type, Uses)> {
        self.model.as_mut()?.expression(&at_start(expr)).ok()
    }

    fn is_boolean(&mut self, expr: &Expr) -> bool {
        match (self.resolved(expr), expr.op()) {
            (Some((_, ty, _)), _) => ty == Type::Bool,
            (_, Op::Edge(Edge::Prev)) => deep(|| self.is_boolean(&expr.args()[0])),
            (_, Op::Name(_)) if self.defines.has(expr) => {
                self.defines.expanded(expr).is_ok_and(|body| self.is_boolean(&body))
            }
            (_, op) => !matches!(
                op,
                Op::Int(_)
                    | Op::Neg
                    | Op::Add
                    | Op::Sub
                    | Op::Mul
                    | Op::Div
                    | Op::Mod
                    | Op::Call(_)
                    | Op::Case
                    | Op::Ite
            ),
        }
    }

    fn is_constant(&mut self, expr: &Expr) -> bool {
        self.resolved(expr)
            .map_or_else(|| !expr.any(&|op| matches!(op, Op::Name(_))), |(_, _, uses)| uses == Uses::NOTHING)
    }

    fn formula(&mut self, expr: &Expr) -> Rewritten {
        let Op::Edge(edge) = *expr.op() else {
            if expr.op().is_connective() || matches!(expr.op(), Op::Temporal(_)) {
                let args = expr.args().iter().map(|arg| deep(|| self.formula(arg)));
                return Ok(expr.beside(expr.op().clone(), args.collect::<Result<Vec<_>, _>>()?));
            }
            return self.comparison(expr);
        };
        let operand = &expr.args()[0];
        if edge == Edge::Changes && !self.is_boolean(operand) {
            let differs = expr.beside(Op::Ne, [operand.clone(), expr.beside(Op::Edge(Edge::Prev), [operand.clone()])]);
            return self.on_step(&differs).map_or_else(|| self.comparison(&differs), |step| Ok(yesterday(&step)));
        }
        let now = deep(|| self.formula(operand))?;
        let falls = both(now.negated(), yesterday(&now));
        Ok(match edge {
            Edge::Rises => both(now.clone(), yesterday(&now).negated()),
            Edge::Falls => falls,
            Edge::Changes => expr.beside(Op::Or, [both(now.clone(), yesterday(&now.negated())), falls]),
            Edge::Prev => looking_back(&now, now.clone()),
        })
    }

    /// A condition over values, some of them from the step before.
    fn comparison(&mut self, expr: &Expr) -> Rewritten {
        let edges = outermost_edges(expr);
        let Some(edge) = edges.iter().find(|edge| *edge.op() != Op::Edge(Edge::Prev)).or(edges.first()) else {
            return Ok(expr.clone());
        };
        let is_prev = *edge.op() == Op::Edge(Edge::Prev);
        if is_prev && self.is_constant_beside(expr, edge) {
            return self.formula(&expr.beside(Op::Edge(Edge::Prev), [replaced(expr, edge, &edge.args()[0])]));
        }
        if let Some(step) = self.on_step(expr) {
            return Ok(looking_back(&step, at_start(expr)));
        }
        let refuse = || {
            Diagnostic::new(edge.span(), "this comparison with an earlier step has too many cases")
                .help("an input, or `prev` of `prev`, can be compared with a constant, or else must be a variable with few values")
        };
        let values = self.values(edge).ok_or_else(refuse)?;
        self.cases += values.len();
        (self.cases <= MAX_CASES).then_some(()).ok_or_else(refuse)?;
        let case = |value: Expr| {
            let has_it = match value.op() {
                Op::Bool(truth) => {
                    if *truth {
                        edge.clone()
                    } else {
                        edge.negated()
                    }
                }
                _ => edge.beside(Op::Eq, [edge.clone(), value.clone()]),
            };
            both(has_it, replaced(expr, edge, &value))
        };
        deep(|| self.formula(&expr.beside(Op::Or, values.into_iter().map(case))))
    }

    /// Whether `expr` compares `edge` with constants only, so that all of it can look back.
    fn is_constant_beside(&mut self, expr: &Expr, edge: &Expr) -> bool {
        expr == edge
            || if has_edge(expr) {
                !matches!(expr.op(), Op::Edge(_) | Op::Index)
                    && expr.args().iter().all(|arg| deep(|| self.is_constant_beside(arg, edge)))
            } else {
                self.is_constant(expr)
            }
    }

    /// `expr` as seen from the step before, where `prev(e)` is `e` and the rest is `next`. That works for state only.
    fn on_step(&mut self, expr: &Expr) -> Option<Expr> {
        let is_state = |this: &mut Self, part: &Expr| {
            !has_edge(part)
                && !part.is_temporal()
                && this.resolved(part).is_none_or(|(_, _, uses)| !uses.any_of(Uses::INPUT | Uses::NEXT))
        };
        match expr.op() {
            Op::Edge(Edge::Prev) => is_state(self, &expr.args()[0]).then(|| expr.args()[0].clone()),
            Op::Edge(_) => None,
            op if has_edge(expr) => Some(expr.beside(
                op.clone(),
                expr.args().iter().map(|arg| deep(|| self.on_step(arg))).collect::<Option<Vec<_>>>()?,
            )),
            _ if self.is_constant(expr) => Some(expr.clone()),
            _ => is_state(self, expr).then(|| expr.beside(Op::NextState, [expr.clone()])),
        }
    }

    fn values(&mut self, edge: &Expr) -> Option<Vec<Expr>> {
        if self.is_boolean(edge) {
            return Some([true, false].map(|truth| edge.beside(Op::Bool(truth), [])).into());
        }
        values_of(self.model.as_mut()?, &at_start(edge), MAX_CASES)
    }
}
