//! A flat, typed model: variables, definitions, constraints and properties, with no modules left.

mod assign;
mod cycles;
mod eval;
mod flatten;
mod influence;
mod names;
mod psl;
mod resolve;
mod typing;
mod value;

use std::sync::Arc;

pub use eval::{Evaluator, Fault};
pub use influence::Influence;
pub use typing::Uses;
pub use value::{Domain, Trace, Type, Value};

use crate::source::{Diagnostic, FileId, Span};
use crate::syntax::ast::{self, Kind, Moment, Role, Section};
use crate::syntax::{DefineId, Expr, Op, SymbolId, VarId, parse_program};

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Arc<str>,
    pub domain: Domain,
    pub role: Role,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Define {
    pub name: Arc<str>,
    pub body: Expr,
    pub ty: Type,
    pub is_set: bool,
    pub uses: Uses,
    /// A module parameter, which traces leave out.
    pub is_parameter: bool,
}

/// At most one for each variable and moment: the `next` assignments of several processes are merged.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub var: VarId,
    pub moment: Moment,
    pub value: Expr,
    pub span: Span,
    /// It reads next values that, on another process's turn, read it back.
    pub circular: bool,
}

#[derive(Clone, Debug)]
pub struct Constraint {
    pub section: Section,
    pub condition: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    Ctl,
    Ltl,
    Invariant,
    Compute,
}

/// A formula that has been resolved and type-checked against a model.
#[derive(Clone, Debug)]
pub struct Formula {
    expr: Expr,
    logic: Logic,
}

impl Formula {
    pub fn expr(&self) -> &Expr {
        &self.expr
    }

    pub fn logic(&self) -> Logic {
        self.logic
    }
}

#[derive(Clone, Debug)]
pub struct Property {
    pub kind: Kind,
    pub name: Option<String>,
    pub written: Expr,
    /// The instance in which it is read; empty for `main`.
    pub instance: Arc<str>,
    pub formula: Formula,
    scope: names::EntryId,
}

#[derive(Clone, Default)]
pub struct Model {
    pub variables: Vec<Variable>,
    pub defines: Vec<Define>,
    pub symbols: Vec<Arc<str>>,
    pub assignments: Vec<Assignment>,
    pub constraints: Vec<Constraint>,
    pub compassion: Vec<(Expr, Expr)>,
    /// In the order of NuSMV's property numbers.
    pub properties: Vec<Property>,
    /// The input that says which process takes the step, if there are processes.
    pub scheduler: Option<VarId>,
    names: names::Names,
}

pub type Checked<T> = Result<T, Vec<Diagnostic>>;

impl Model {
    /// Parses, flattens and type-checks the text of an SMV file.
    pub fn read(text: &str, file: FileId) -> Checked<Model> {
        Model::flatten(&parse_program(text, file)?)
    }

    pub fn variable(&self, id: VarId) -> &Variable {
        &self.variables[id.index()]
    }

    pub fn define(&self, id: DefineId) -> &Define {
        &self.defines[id.index()]
    }

    pub fn symbol(&self, id: SymbolId) -> &Arc<str> {
        &self.symbols[id.index()]
    }

    /// The symbols that the file declares, which leaves out the names of processes.
    pub fn declared_symbols(&self) -> impl Iterator<Item = &str> {
        self.symbols[..self.names.symbols.len()].iter().map(|symbol| &**symbol)
    }

    pub fn variable_ids(&self) -> impl Iterator<Item = VarId> + use<> {
        (0..self.variables.len() as u32).map(VarId)
    }

    /// The variables that make up a state, which is all but the inputs.
    pub fn state_variables(&self) -> impl Iterator<Item = VarId> {
        self.variable_ids().filter(|&id| self.variable(id).role != Role::Input)
    }

    pub fn constraints_in(&self, section: Section) -> impl Iterator<Item = &Expr> {
        self.constraints.iter().filter(move |found| found.section == section).map(|found| &found.condition)
    }

    /// Resolves a formula in the scope of `main`.
    pub fn formula(&mut self, written: &Expr, logic: Logic) -> Checked<Formula> {
        self.resolving(|resolver| resolver.formula(written, names::MAIN, logic))
    }

    /// Resolves an expression of any type in the scope of `main`.
    pub fn expression(&mut self, written: &Expr) -> Checked<(Expr, Type, Uses)> {
        self.resolving(|resolver| resolver.scalar(written, names::MAIN).map(|typed| (typed.expr, typed.ty, typed.uses)))
    }

    /// The value of an integer expression that reads no variable.
    pub fn constant(&mut self, written: &Expr) -> Checked<i64> {
        self.resolving(|resolver| resolver.constant(written, names::MAIN))
    }

    /// Resolves a property that was not in the file.
    pub fn property(&mut self, written: &ast::Property) -> Checked<Property> {
        self.resolving(|resolver| resolver.property(written, names::MAIN))
    }

    /// Adds definitions to `main`. They may refer to each other in any order.
    pub fn add_defines(&mut self, defines: &[(ast::Name, Expr)]) -> Checked<()> {
        self.resolving(|resolver| {
            let entries: Vec<_> = defines
                .iter()
                .map(|(name, body)| {
                    resolver.declare_define(&Expr::leaf(Op::Name(name.text.clone()), name.span), body, names::MAIN)
                })
                .collect();
            for entry in entries.into_iter().flatten() {
                resolver.force(entry).ok();
            }
            Ok(())
        })
    }

    /// `expr` as plain SMV over the full names of variables, with its definitions written out.
    pub fn spelled_out(&self, expr: &Expr) -> Expr {
        self.named(expr, &|id| crate::source::deep(|| self.spelled_out(&self.define(id).body)))
    }

    /// `expr` as plain SMV over the full names of variables and definitions.
    pub fn as_written(&self, expr: &Expr) -> Expr {
        self.named(expr, &|id| expr.beside(Op::Name(self.define(id).name.clone()), []))
    }

    /// `expr` as plain SMV over the full names of variables, with what `define` gives for each definition.
    pub fn named(&self, expr: &Expr, define: &dyn Fn(DefineId) -> Expr) -> Expr {
        expr.rewrite(&mut |node| match *node.op() {
            Op::Var(id) => node.beside(Op::Name(self.variable(id).name.clone()), []),
            Op::Define(id) => define(id),
            Op::Symbol(id) => node.beside(Op::Name(self.symbol(id).clone()), []),
            Op::Cell { low } => {
                let guard = |index| node.beside(Op::Eq, [node.args()[0].clone(), node.beside(Op::Int(index), [])]);
                node.beside(
                    Op::Case,
                    (low..).zip(&node.args()[1..]).flat_map(|(index, cell)| [guard(index), cell.clone()]),
                )
            }
            _ => node,
        })
    }

    /// `expr`, or the body of the definition that it merely names.
    pub fn unfolded<'a>(&'a self, mut expr: &'a Expr) -> &'a Expr {
        while let Op::Define(id) = *expr.op() {
            expr = &self.define(id).body;
        }
        expr
    }

    pub fn show(&self, value: &Value) -> String {
        match value {
            Value::Bool(truth) => if *truth { "TRUE" } else { "FALSE" }.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Symbol(id) => self.symbol(*id).to_string(),
            Value::Word(word) => word.to_string(),
        }
    }

    /// The domain as it would be declared.
    pub fn show_domain(&self, domain: &Domain) -> String {
        match domain {
            Domain::Range { low, high } => format!("{low}..{high}"),
            Domain::Values(values) => {
                format!("{{{}}}", values.iter().map(|value| self.show(value)).collect::<Vec<_>>().join(", "))
            }
            Domain::Boolean => "boolean".to_string(),
            Domain::Word { width, signed } => format!("{}signed word[{width}]", if *signed { "" } else { "un" }),
        }
    }
}
