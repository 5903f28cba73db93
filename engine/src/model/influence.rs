//! Which variables can affect which, judged from the text of the model.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::names::Key;
use super::resolve::{Meaning, Resolver};
use super::{Model, Property};
use crate::syntax::ast::Section;
use crate::syntax::{Expr, Op, VarId};

pub struct Influence<'a> {
    model: &'a Model,
    /// For each variable, the groups of variables that it brings along.
    needs: Vec<Vec<usize>>,
    groups: Vec<BTreeSet<VarId>>,
}

impl Model {
    /// The variables that `roots` read, through definitions.
    pub fn support<'a>(&'a self, roots: impl IntoIterator<Item = &'a Expr>) -> BTreeSet<VarId> {
        let (mut found, mut seen) = (BTreeSet::new(), FxHashSet::default());
        let mut pending: Vec<&Expr> = roots.into_iter().collect();
        while let Some(expr) = pending.pop() {
            match *expr.op() {
                Op::Var(var) => {
                    found.insert(var);
                }
                Op::Define(id) if seen.insert(id) => pending.push(&self.define(id).body),
                _ => pending.extend(expr.args()),
            }
        }
        found
    }

    /// What NuSMV takes a property to read, which decides the order of its output: expressions, and a number of further
    /// names. It counts a parameter read from outside its instance as a variable, and an index that is not a plain
    /// number as reading the whole array.
    pub fn reading_of(&mut self, property: &Property) -> (Vec<Expr>, usize) {
        let mut resolver = Resolver { model: self, errors: Vec::new() };
        let (mut pending, mut meanings, mut parameters) = (vec![&property.written], Vec::new(), FxHashSet::default());
        while let Some(expr) = pending.pop() {
            let container =
                matches!(expr.op(), Op::Field(_)).then(|| resolver.container(&expr.args()[0], property.scope));
            match (expr.op(), container) {
                (Op::Field(field), Some(Ok(Meaning::Instance(instance))))
                    if let Some(entry) = resolver.model.names.child(instance, Key::Field(field.clone()))
                        && resolver.model.names.entry(entry).is_parameter =>
                {
                    parameters.insert(entry);
                }
                (Op::Index, _) if expr.args()[1].any(&|op| !matches!(op, Op::Int(_) | Op::Neg)) => {
                    pending.extend(expr.args())
                }
                (Op::Name(_) | Op::Field(_) | Op::Index, _) => meanings.extend(resolver.meaning(expr, property.scope)),
                _ => pending.extend(expr.args()),
            }
        }
        let mut read = Vec::new();
        while let Some(meaning) = meanings.pop() {
            match meaning {
                Meaning::Scalar(typed) => read.push(typed.expr),
                Meaning::Array { cells, .. } => meanings.extend(cells.iter().cloned()),
                Meaning::Instance(_) => {}
            }
        }
        (read, parameters.len())
    }

    pub fn fairness_conditions(&self) -> impl Iterator<Item = &Expr> {
        self.constraints_in(Section::Justice)
            .chain(self.compassion.iter().flat_map(|(demand, answer)| [demand, answer]))
    }
}

impl<'a> Influence<'a> {
    /// An assigned variable depends on what it reads; the variables of one constraint depend on each other.
    pub fn new(model: &'a Model) -> Self {
        let mut influence = Influence { model, needs: vec![Vec::new(); model.variables.len()], groups: Vec::new() };
        for assignment in &model.assignments {
            influence.needs[assignment.var.index()].push(influence.groups.len());
            influence.groups.push(model.support([&assignment.value]));
        }
        let restricting = model.constraints.iter().filter(|found| found.section != Section::Justice);
        let mut pending: Vec<&Expr> = restricting.map(|found| &found.condition).collect();
        while let Some(condition) = pending.pop() {
            if *condition.op() == Op::And {
                pending.extend(condition.args());
                continue;
            }
            let group = model.support([condition]);
            group.iter().for_each(|var| influence.needs[var.index()].push(influence.groups.len()));
            influence.groups.push(group);
        }
        influence
    }

    /// The variables that can affect `roots`.
    pub fn cone(&self, roots: impl IntoIterator<Item = &'a Expr>) -> BTreeSet<VarId> {
        let mut cone = self.model.support(roots);
        let mut pending: Vec<VarId> = cone.iter().copied().collect();
        let mut used = vec![false; self.groups.len()];
        while let Some(var) = pending.pop() {
            for &group in &self.needs[var.index()] {
                if !std::mem::replace(&mut used[group], true) {
                    pending.extend(self.groups[group].iter().filter(|&&other| cone.insert(other)));
                }
            }
        }
        cone
    }
}
