//! Which variables can affect which, judged from the text of the model.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::behaviour::{Model, Property};
use super::formula::Formula;
use super::names::{Key, Meaning};
use super::resolve::Resolver;
use crate::syntax::ast::Section;
use crate::syntax::{Expr, Op, VarId};

pub struct Influence<'a> {
    model: &'a Model,
    /// For each variable, the groups of variables that it brings along.
    needs: Vec<Vec<usize>>,
    groups: Vec<BTreeSet<VarId>>,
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
            for var in &group {
                influence.needs[var.index()].push(influence.groups.len());
            }
            influence.groups.push(group);
        }
        influence
    }

    /// The variables that can affect `roots`.
    pub fn cone<'e>(&'e self, roots: impl IntoIterator<Item = &'e Expr>) -> BTreeSet<VarId> {
        let mut cone = self.model.support(roots);
        let mut pending: Vec<VarId> = cone.iter().copied().collect();
        let mut is_used = vec![false; self.groups.len()];
        while let Some(var) = pending.pop() {
            for &group in &self.needs[var.index()] {
                if !std::mem::replace(&mut is_used[group], true) {
                    pending.extend(self.groups[group].iter().filter(|&&other| cone.insert(other)));
                }
            }
        }
        cone
    }
}

impl Model {
    /// Finds the variables that can affect a formula over this model. Those that it reads come first.
    pub fn influences(&self) -> impl Fn(&Formula) -> Vec<VarId> {
        let influence = Influence::new(self);
        move |formula| {
            let read = formula.support();
            let mut cone: Vec<VarId> = influence.cone([formula.expr()]).into_iter().collect();
            cone.sort_by_key(|var| !read.contains(var));
            cone
        }
    }

    /// Measures the cone of influence of a property of this model as NuSMV does, which orders its verdicts by that.
    pub fn cone_size(&self) -> impl Fn(&Property) -> usize {
        let influence = Influence::new(self);
        move |property| {
            let (read, parameters) = self.read_by(property);
            let cone = influence.cone(self.fairness_conditions().chain(&read));
            cone.into_iter().filter(|&var| self.variable(var).domain.only_value().is_none()).count() + parameters
        }
    }

    /// The expressions that a property reads, and a number of further names. NuSMV counts a parameter that is read from
    /// outside its instance as a variable, and an index that is not a plain number as reading the whole array.
    fn read_by(&self, property: &Property) -> (Vec<Expr>, usize) {
        let mut resolver = Resolver::over(self);
        let mut meanings = Vec::new();
        let mut parameters = FxHashSet::default();
        let mut pending = vec![&property.written];
        while let Some(expr) = pending.pop() {
            if let Op::Field(field) = expr.op()
                && let Ok(Meaning::Instance(instance)) = resolver.container(&expr.args()[0], property.scope)
                && let Some(entry) = self.names.child(instance, Key::Field(field.clone()))
                && self.names.entry(entry).is_parameter
            {
                parameters.insert(entry);
                continue;
            }
            match expr.op() {
                Op::Index if expr.args()[1].any(&|op| !matches!(op, Op::Int(_) | Op::Neg)) => {
                    pending.extend(expr.args())
                }
                Op::Name(_) | Op::Field(_) | Op::Index => meanings.extend(resolver.meaning(expr, property.scope)),
                _ => pending.extend(expr.args()),
            }
        }

        let mut read = Vec::new();
        while let Some(meaning) = meanings.pop() {
            match meaning {
                Meaning::Scalar(term) => read.push(term.expr),
                Meaning::Array { cells, .. } => meanings.extend(cells.iter().cloned()),
                Meaning::Instance(_) => {}
            }
        }
        (read, parameters.len())
    }
}
