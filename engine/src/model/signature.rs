//! The names that formulas may use: each signal with its sort and its owner, and the definitions and symbols.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::names::Names;
use super::packing::LazyPacking;
use super::term::Uses;
use super::value::{Domain, Type, Value};
use crate::source::Span;
use crate::stack::deep;
use crate::syntax::ast::Role;
use crate::syntax::{DefineId, Expr, Op, SymbolId, VarId};

/// Who chooses a signal's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The design.
    System,
    /// Its surroundings. In SMV these are the IVARs.
    Environment,
}

/// A signal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variable {
    /// Its full name, such as `cabin.call[2]`.
    pub name: Arc<str>,
    /// Its sort: the values that it can take.
    pub domain: Domain,
    /// Whether it is part of the state, or belongs to the move that leaves it.
    pub role: Role,
    /// Who chooses its values.
    pub owner: Owner,
    /// Where it is declared.
    pub span: Span,
    /// Whether it stands for a definition of a model, which an [`Abstraction`](super::Abstraction) has freed.
    pub is_freed: bool,
}

impl Variable {
    /// A signal that the environment owns if it is an input, and the system otherwise.
    pub fn new(name: impl Into<Arc<str>>, domain: Domain, role: Role) -> Variable {
        let owner = if role == Role::Input { Owner::Environment } else { Owner::System };
        Variable { name: name.into(), domain, role, owner, span: Span::default(), is_freed: false }
    }

    /// A variable with only one value is a constant, and may stand in a bound or an index.
    pub(super) fn uses(&self) -> Uses {
        if self.domain.only_value().is_some() {
            return Uses::NOTHING;
        }
        match self.role {
            Role::Input => Uses::INPUT,
            Role::State | Role::Frozen => Uses::STATE,
        }
    }
}

/// A name for an expression.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Define {
    /// Its full name.
    pub name: Arc<str>,
    /// The resolved expression.
    pub body: Expr,
    /// The type of its value, or of its members if it is a set.
    pub ty: Type,
    /// Whether it is a set.
    pub is_set: bool,
    /// What it reads.
    pub uses: Uses,
    /// Whether it is a module's parameter, which traces leave out.
    pub is_parameter: bool,
    /// Whether it comes from a model's text, and so says what one design does. Otherwise it is a fact.
    pub is_design: bool,
}

impl Define {
    pub(super) fn is_constant_number(&self) -> bool {
        !self.is_set && self.uses == Uses::NOTHING && matches!(self.ty, Type::Int | Type::Word { .. })
    }

    /// Whether another design could give it other values.
    fn is_signal(&self) -> bool {
        self.is_design && !self.is_set && !self.is_constant_number()
    }
}

/// Something that a requirement speaks of, and to which a design gives values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Signal {
    /// A variable.
    Variable(VarId),
    /// A definition of a model.
    Definition(DefineId),
}

/// What some expressions read, looking through facts only.
#[derive(Default)]
pub(crate) struct Reach {
    pub signals: BTreeSet<Signal>,
    /// The definitions on the way that keep their meaning.
    pub facts: BTreeSet<DefineId>,
}

/// Signals, definitions and symbols. It never changes once it is built, so formulas and traces can share it.
#[derive(Clone, Default)]
pub struct Signature {
    pub(crate) variables: Vec<Variable>,
    /// Each comes after those that it uses.
    pub(crate) defines: Vec<Define>,
    pub(crate) symbols: Vec<Arc<str>>,
    pub(super) names: Names,
    /// How its traces are stored.
    pub(super) packing: LazyPacking,
}

impl std::fmt::Debug for Signature {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_list().entries(self.variables.iter().map(|variable| &variable.name)).finish()
    }
}

impl Signature {
    /// The signals, by [`VarId::index`].
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The definitions, by [`DefineId::index`].
    pub fn defines(&self) -> &[Define] {
        &self.defines
    }

    /// One signal.
    pub fn variable(&self, id: VarId) -> &Variable {
        &self.variables[id.index()]
    }

    /// One definition.
    pub fn define(&self, id: DefineId) -> &Define {
        &self.defines[id.index()]
    }

    /// The name of a symbol.
    pub fn symbol(&self, id: SymbolId) -> &Arc<str> {
        &self.symbols[id.index()]
    }

    /// The symbols that can be written, which leaves out the names of processes.
    pub fn declared_symbols(&self) -> impl Iterator<Item = &str> {
        self.symbols.iter().map(|symbol| &**symbol).take(self.names.symbols.len())
    }

    /// Every signal.
    pub fn variable_ids(&self) -> impl Iterator<Item = VarId> + use<> {
        (0..self.variables.len() as u32).map(VarId)
    }

    /// The variables that make up a state, which is all but the inputs.
    pub fn state_variables(&self) -> impl Iterator<Item = VarId> {
        self.variable_ids().filter(|&id| self.variable(id).role != Role::Input)
    }

    /// The same names and sorts, with other roles.
    pub(crate) fn with_roles(&self, role: impl Fn(VarId) -> Role) -> Arc<Signature> {
        let mut signature = self.clone();
        for var in self.variable_ids() {
            signature.variables[var.index()].role = role(var);
        }
        signature.update_uses();
        Arc::new(signature)
    }

    /// Works out again what each definition reads, after a change to the variables or the bodies.
    pub(super) fn update_uses(&mut self) {
        for index in 0..self.defines.len() {
            let parts = self.defines[index].body.parts();
            let uses = parts.fold(Uses::NOTHING, |uses, part| uses | self.own_uses(part.op()));
            self.defines[index].uses = uses;
        }
    }

    pub(crate) fn reach<'a>(&'a self, roots: impl IntoIterator<Item = &'a Expr>) -> Reach {
        let mut reach = Reach::default();
        let mut pending: Vec<&Expr> = roots.into_iter().collect();
        while let Some(root) = pending.pop() {
            for part in root.parts() {
                match *part.op() {
                    Op::Var(var) if self.variable(var).uses() != Uses::NOTHING => {
                        reach.signals.insert(Signal::Variable(var));
                    }
                    Op::Define(id) if self.define(id).is_signal() => _ = reach.signals.insert(Signal::Definition(id)),
                    Op::Define(id) if reach.facts.insert(id) && !self.define(id).is_constant_number() => {
                        pending.push(&self.define(id).body);
                    }
                    _ => {}
                }
            }
        }
        reach
    }

    /// The variables that the resolved `roots` read, through definitions.
    pub fn support<'a>(&'a self, roots: impl IntoIterator<Item = &'a Expr>) -> BTreeSet<VarId> {
        let mut found = BTreeSet::new();
        let mut seen = FxHashSet::default();
        let mut pending: Vec<&Expr> = roots.into_iter().collect();
        while let Some(root) = pending.pop() {
            for part in root.parts() {
                match *part.op() {
                    Op::Var(var) => _ = found.insert(var),
                    Op::Define(id) if seen.insert(id) => pending.push(&self.define(id).body),
                    _ => {}
                }
            }
        }
        found
    }

    /// What the node itself brings in, its operands aside.
    pub(super) fn own_uses(&self, op: &Op) -> Uses {
        match op {
            Op::Var(id) => self.variable(*id).uses(),
            Op::Define(id) => self.define(*id).uses,
            Op::NextState => Uses::NEXT,
            Op::Edge(_) => Uses::EDGE,
            Op::Temporal(temporal) if temporal.quantifier.is_some() => Uses::CTL,
            Op::Temporal(_) => Uses::LTL,
            _ => Uses::NOTHING,
        }
    }

    /// The first part of the resolved `expr` that brings in any of `uses`.
    pub fn first_use<'a>(&self, expr: &'a Expr, uses: Uses) -> Option<&'a Expr> {
        expr.parts().find(|part| self.own_uses(part.op()).any_of(uses))
    }

    /// The resolved `expr`, or the body of the definition that it merely names.
    pub fn unfolded<'a>(&'a self, mut expr: &'a Expr) -> &'a Expr {
        while let Op::Define(id) = *expr.op() {
            expr = &self.define(id).body;
        }
        expr
    }

    /// The resolved `expr` as plain SMV over the full names of variables, with its definitions written out.
    pub fn spelled_out(&self, expr: &Expr) -> Expr {
        self.named(expr, &|id| deep(|| self.spelled_out(&self.define(id).body)))
    }

    /// The resolved `expr` as plain SMV over the full names of variables and definitions.
    pub fn as_written(&self, expr: &Expr) -> Expr {
        self.named(expr, &|id| expr.beside(Op::Name(self.define(id).name.clone()), []))
    }

    fn named(&self, expr: &Expr, define: &dyn Fn(DefineId) -> Expr) -> Expr {
        expr.rewrite(&mut |node| match *node.op() {
            Op::Var(id) => node.beside(Op::Name(self.variable(id).name.clone()), []),
            Op::Define(id) => define(id),
            Op::Symbol(id) => node.beside(Op::Name(self.symbol(id).clone()), []),
            Op::Cell { low } => {
                let mut arms = Vec::new();
                for (index, cell) in (low..).zip(&node.args()[1..]) {
                    arms.push(node.args()[0].binary(Op::Eq, &node.beside(Op::Int(index), [])));
                    arms.push(cell.clone());
                }
                node.beside(Op::Case, arms)
            }
            _ => node,
        })
    }

    /// A value as SMV writes it.
    pub fn show(&self, value: &Value) -> String {
        match value {
            Value::Bool(true) => "TRUE".to_string(),
            Value::Bool(false) => "FALSE".to_string(),
            Value::Int(number) => number.to_string(),
            Value::Symbol(id) => self.symbol(*id).to_string(),
            Value::Word(word) => word.to_string(),
        }
    }

    /// A domain as it would be declared.
    pub fn show_domain(&self, domain: &Domain) -> String {
        match domain {
            Domain::Boolean => "boolean".to_string(),
            Domain::Range { low, high } => format!("{low}..{high}"),
            Domain::Values(values) => {
                let members: Vec<String> = values.iter().map(|value| self.show(value)).collect();
                format!("{{{}}}", members.join(", "))
            }
            Domain::Word { width, signed: true } => format!("signed word[{width}]"),
            Domain::Word { width, signed: false } => format!("unsigned word[{width}]"),
        }
    }
}
