//! Finds assignments that depend on their own result, by a depth-first search for back edges.

use rustc_hash::{FxHashMap, FxHashSet};

use super::behaviour::Assignment;
use super::signature::Signature;
use super::term::Uses;
use crate::stack::deep;
use crate::syntax::ast::Moment;
use crate::syntax::{DefineId, Expr, Op, VarId};

/// Variables whose removal leaves `assignments`, which all decide one state, without a cycle.
pub(super) fn cycles(signature: &Signature, assignments: &[&Assignment]) -> Vec<VarId> {
    let mut search = Search {
        signature,
        unvisited: assignments.iter().map(|&assignment| (assignment.var, assignment)).collect(),
        open: FxHashSet::default(),
        finished: FxHashSet::default(),
        found: Vec::new(),
    };
    for assignment in assignments {
        search.variable(assignment.var);
    }
    search.found
}

struct Search<'a> {
    signature: &'a Signature,
    unvisited: FxHashMap<VarId, &'a Assignment>,
    open: FxHashSet<VarId>,
    finished: FxHashSet<(DefineId, bool)>,
    found: Vec<VarId>,
}

impl Search<'_> {
    fn variable(&mut self, var: VarId) {
        if self.open.remove(&var) {
            self.found.push(var);
        } else if let Some(assignment) = self.unvisited.remove(&var) {
            self.open.insert(var);
            self.expr(&assignment.value, assignment.moment != Moment::Next);
            self.open.remove(&var);
        }
    }

    /// `decided` says whether `expr` is read in the state being decided, and not in the one before.
    fn expr(&mut self, expr: &Expr, decided: bool) {
        match *expr.op() {
            Op::Var(var) if decided => self.variable(var),
            Op::Define(id) if decided || self.signature.define(id).uses.any_of(Uses::NEXT) => {
                // A definition that is still open may lead back to an open variable, so it is entered again.
                if !self.finished.contains(&(id, decided)) {
                    deep(|| self.expr(&self.signature.define(id).body, decided));
                    self.finished.insert((id, decided));
                }
            }
            _ => deep(|| {
                let decided = decided || *expr.op() == Op::NextState;
                for arg in expr.args() {
                    self.expr(arg, decided);
                }
            }),
        }
    }
}
