//! An SMV file as written: modules and their declarations.

use std::sync::Arc;

use super::Expr;
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Arc<str>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Program {
    pub modules: Vec<Module>,
    /// The start of the file, for errors that belong to no line.
    pub start: Span,
}

#[derive(Debug)]
pub struct Module {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub items: Vec<Item>,
}

#[derive(Debug)]
pub enum Item {
    Variable { name: Expr, role: Role, declared: Arc<Declared> },
    Define { name: Expr, body: Expr },
    Assign { target: Expr, moment: Moment, value: Expr, span: Span },
    Constraint(Section, Expr),
    Compassion(Expr, Expr),
    Constants(Vec<Name>),
    Isa(Name),
    Property(Property),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    State,
    Frozen,
    Input,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    Init,
    Next,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Init,
    Invar,
    Trans,
    Justice,
}

/// The type in a declaration.
#[derive(Debug)]
pub enum Declared {
    Boolean,
    Range(Expr, Expr),
    /// Each member is an integer or a name.
    Enumeration(Vec<Expr>),
    Word {
        width: Expr,
        signed: bool,
    },
    Array {
        low: Expr,
        high: Expr,
        cell: Box<Declared>,
    },
    Instance {
        module: Name,
        arguments: Vec<Expr>,
        process: bool,
    },
}

/// In the order in which NuSMV numbers properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Ctl,
    Compute,
    Ltl,
    Psl,
    Invariant,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub kind: Kind,
    pub name: Option<Expr>,
    pub formula: Expr,
    /// The instance after `IN`.
    pub context: Option<Expr>,
}
