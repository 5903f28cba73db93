//! A flat, typed model: what its variables may do, with no modules left.

use std::sync::Arc;

use super::formula::{Formula, Logic};
use super::names::EntryId;
use super::signature::Signature;
use crate::source::Span;
use crate::syntax::ast::{Kind, Moment, Section};
use crate::syntax::{Expr, VarId};

/// There is at most one for each variable and moment: the `next` assignments of several processes are merged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assignment {
    /// The variable that it decides.
    pub var: VarId,
    /// In which states it does.
    pub moment: Moment,
    /// The value, or a set to choose from.
    pub value: Expr,
    /// Where it is written.
    pub span: Span,
    /// It reads next values that, on another process's turn, read it back.
    pub(crate) circular: bool,
}

/// An INIT, INVAR, TRANS or JUSTICE.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Constraint {
    /// Which of those it is.
    pub section: Section,
    /// The resolved condition.
    pub condition: Expr,
}

/// A property in an SMV file.
#[derive(Clone, Debug)]
pub struct Property {
    /// The keyword that it stands under.
    pub kind: Kind,
    /// Its full name, if it has one.
    pub name: Option<String>,
    /// The formula as it is written.
    pub written: Expr,
    /// The instance in which it is read; empty for `main`.
    pub instance: Arc<str>,
    /// The formula to check.
    pub formula: Formula,
    pub(super) scope: EntryId,
}

/// A property whose signature is still being built.
pub(super) struct PendingProperty {
    pub kind: Kind,
    pub name: Option<String>,
    pub written: Expr,
    pub resolved: Expr,
    pub logic: Logic,
    pub scope: EntryId,
}

impl PendingProperty {
    pub fn over(self, signature: &Arc<Signature>) -> Property {
        let PendingProperty { kind, name, written, resolved, logic, scope } = self;
        let instance = signature.names.entry(scope).name.clone();
        Property { kind, name, written, instance, formula: Formula::trusted(signature, resolved, logic), scope }
    }
}

/// A transition system with fairness constraints. It dereferences to its [`Signature`].
#[derive(Clone, Default)]
pub struct Model {
    pub(crate) signature: Arc<Signature>,
    pub(crate) assignments: Vec<Assignment>,
    pub(crate) constraints: Vec<Constraint>,
    pub(crate) compassion: Vec<(Expr, Expr)>,
    /// The properties in its file, in the order of NuSMV's property numbers.
    pub properties: Vec<Property>,
}

impl std::ops::Deref for Model {
    type Target = Signature;

    fn deref(&self) -> &Signature {
        &self.signature
    }
}

impl Model {
    /// The model with no behaviour of its own: any value is allowed on any step, unless a variable is frozen.
    pub fn free(signature: Arc<Signature>) -> Model {
        Model { signature, ..Model::default() }
    }

    /// Its names, which formulas about it are typed against.
    pub fn signature(&self) -> &Arc<Signature> {
        &self.signature
    }

    /// Its assignments.
    pub fn assignments(&self) -> &[Assignment] {
        &self.assignments
    }

    /// Its constraints, but for compassion.
    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    /// In a fair run, the second condition of each pair recurs if the first does.
    pub fn compassion(&self) -> &[(Expr, Expr)] {
        &self.compassion
    }

    /// The conditions of one kind of constraint.
    pub fn constraints_in(&self, section: Section) -> impl Iterator<Item = &Expr> {
        self.constraints.iter().filter(move |found| found.section == section).map(|found| &found.condition)
    }

    /// Each INVAR, as a formula about one state.
    pub fn invariants(&self) -> impl Iterator<Item = Formula> {
        let as_formula = |condition: &Expr| Formula::trusted(&self.signature, condition.clone(), Logic::Ltl);
        self.constraints_in(Section::Invar).map(as_formula)
    }

    /// The conditions of justice and of compassion.
    pub fn fairness_conditions(&self) -> impl Iterator<Item = &Expr> {
        let compassion = self.compassion.iter().flat_map(|(demand, answer)| [demand, answer]);
        self.constraints_in(Section::Justice).chain(compassion)
    }
}
