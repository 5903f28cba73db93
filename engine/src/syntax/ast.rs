//! An SMV file as written: modules and their declarations.

use std::sync::Arc;

use super::Expr;
use crate::source::Span;

/// An identifier.
#[derive(Clone, Debug)]
pub struct Name {
    /// Its spelling.
    pub text: Arc<str>,
    /// Where it is written.
    pub span: Span,
}

/// A whole file.
#[derive(Debug)]
pub(crate) struct Program {
    /// Its modules, in the order of the text.
    pub modules: Vec<Module>,
    /// The start of the file, for errors that belong to no line.
    pub start: Span,
}

/// A `MODULE` with its sections.
#[derive(Debug)]
pub(crate) struct Module {
    /// The name after `MODULE`.
    pub name: Name,
    /// Its formal parameters.
    pub parameters: Vec<Name>,
    /// The statements of all its sections, in the order of the text.
    pub items: Vec<Item>,
}

/// One statement of a module.
#[derive(Debug)]
pub(crate) enum Item {
    /// A declaration in `VAR`, `FROZENVAR` or `IVAR`.
    Variable {
        /// The name, which may have fields and indices.
        name: Expr,
        /// The section that it is in.
        role: Role,
        /// Its type.
        declared: Arc<Declared>,
    },
    /// A statement of `DEFINE`.
    Define {
        /// The name, which may have fields and indices.
        name: Expr,
        /// What the name stands for.
        body: Expr,
    },
    /// A statement of `ASSIGN`.
    Assign {
        /// The variable, without `init` or `next` around it.
        target: Expr,
        /// The states in which it has the value.
        moment: Moment,
        /// The value, or a set to choose from.
        value: Expr,
        /// The left side, with its `init` or `next`.
        span: Span,
    },
    /// A section that is one condition.
    Constraint(Section, Expr),
    /// `COMPASSION (p, q)`: in a fair run, `q` recurs if `p` does.
    Compassion(Expr, Expr),
    /// The symbols that `CONSTANTS` declares.
    Constants(Vec<Name>),
    /// `ISA`, which includes the body of another module.
    Isa(Name),
    /// A specification, or a `COMPUTE`.
    Property(Property),
}

/// What a variable belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A `VAR` is part of the state.
    State,
    /// A `FROZENVAR` is part of the state, and keeps its initial value.
    Frozen,
    /// An `IVAR` belongs to a step.
    Input,
}

/// The states for which an assignment gives a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    /// `init(x) := ...`
    Init,
    /// `next(x) := ...`
    Next,
    /// `x := ...`
    Always,
}

/// What a constraint restricts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    /// `INIT` holds in the initial states.
    Init,
    /// `INVAR` holds in every state.
    Invar,
    /// `TRANS` holds on every step.
    Trans,
    /// `JUSTICE` or `FAIRNESS` holds infinitely often in a fair run.
    Justice,
}

/// The type in a declaration.
#[derive(Debug)]
pub enum Declared {
    /// `boolean`
    Boolean,
    /// `low..high`, both ends included.
    Range(Expr, Expr),
    /// Each member is an integer or a name.
    Enumeration(Vec<Expr>),
    /// `signed word[width]` or `unsigned word[width]`.
    Word {
        /// The number of bits.
        width: Expr,
        /// Whether it is read in two's complement.
        signed: bool,
    },
    /// `array low..high of cell`
    Array {
        /// The first index.
        low: Expr,
        /// The last index.
        high: Expr,
        /// The type of each cell.
        cell: Box<Declared>,
    },
    /// An instance of a module.
    Instance {
        /// The module's name.
        module: Name,
        /// What its parameters stand for.
        arguments: Vec<Expr>,
        /// Whether it is a `process`, which takes turns with the others.
        process: bool,
    },
}

/// The keyword of a property, in the order in which NuSMV numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// `SPEC` or `CTLSPEC`.
    Ctl,
    /// `COMPUTE`
    Compute,
    /// `LTLSPEC`
    Ltl,
    /// `PSLSPEC`
    Psl,
    /// `INVARSPEC`
    Invariant,
}

/// A property as written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Property {
    /// The keyword that it follows.
    pub kind: Kind,
    /// The name after `NAME`.
    pub name: Option<Expr>,
    /// What it says or measures.
    pub formula: Expr,
    /// The instance after `IN`.
    pub context: Option<Expr>,
}
