//! Finds assignments that depend on their own result, by a depth-first search for back edges.

use rustc_hash::{FxHashMap, FxHashSet};

use super::behaviour::Assignment;
use super::signature::Signature;
use super::term::Uses;
use crate::stack::deep;
use crate::syntax::ast::Moment;
use crate::syntax::{DefineId, Expr, Op, VarId};

/// Assignments by their variables.
pub(super) type ByVariable<'a> = FxHashMap<VarId, &'a Assignment>;

/// Variables whose removal leaves `assignments`, which all decide one state, without a cycle.
/// The `background` decides that state too, and is looked at only where the assignments lead to it.
pub(super) fn cycles(signature: &Signature, assignments: &[&Assignment], background: &ByVariable<'_>) -> Vec<VarId> {
    let mut search = Search {
        signature,
        background,
        visited: FxHashSet::default(),
        own: assignments.iter().map(|&assignment| (assignment.var, assignment)).collect(),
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
    own: ByVariable<'a>,
    background: &'a ByVariable<'a>,
    visited: FxHashSet<VarId>,
    open: FxHashSet<VarId>,
    finished: FxHashSet<(DefineId, bool)>,
    found: Vec<VarId>,
}

impl Search<'_> {
    fn variable(&mut self, var: VarId) {
        if self.open.remove(&var) {
            self.found.push(var);
        } else if let Some(&assignment) = self.own.get(&var).or(self.background.get(&var))
            && self.visited.insert(var)
        {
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
