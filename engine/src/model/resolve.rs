//! Turns names into references, and arrays into their cells.

use std::sync::Arc;

use smallvec::SmallVec;

use super::names::{EntryId, Key, MAIN};
use super::typing::{Typed, Uses};
use super::{Checked, Evaluator, Formula, Logic, Model, Property, Type, Value};
use crate::source::{Diagnostic, deep, in_order};
use crate::syntax::ast::{self, Kind};
use crate::syntax::{Expr, Function, Op};

/// An error has been recorded.
#[derive(Clone, Copy, Debug)]
pub(super) struct Failed;

pub(super) type Resolved<T> = Result<T, Failed>;

#[derive(Clone)]
pub(super) enum Meaning {
    Scalar(Typed),
    Array { low: i64, cells: Arc<[Meaning]> },
    Instance(EntryId),
}

pub(super) struct Resolver<'a> {
    pub model: &'a mut Model,
    pub errors: Vec<Diagnostic>,
}

impl Model {
    pub(super) fn resolving<T>(&mut self, work: impl FnOnce(&mut Resolver<'_>) -> Resolved<T>) -> Checked<T> {
        let mut resolver = Resolver { model: self, errors: Vec::new() };
        match work(&mut resolver) {
            Ok(result) if resolver.errors.is_empty() => Ok(result),
            _ => Err(in_order(resolver.errors)),
        }
    }
}

impl Resolver<'_> {
    pub fn fail<T>(&mut self, error: Diagnostic) -> Resolved<T> {
        self.errors.push(error);
        Err(Failed)
    }

    pub fn property(&mut self, written: &ast::Property, mut scope: EntryId) -> Resolved<Property> {
        let name = written.name.as_ref().map(|name| self.model.names.qualified(scope, &name.to_string()));
        if let Some(context) = &written.context {
            match self.meaning(context, scope)? {
                Meaning::Instance(instance) => scope = instance,
                _ => {
                    return self.fail(Diagnostic::new(context.span(), format!("`{context}` is not a module instance")));
                }
            }
        }
        let formula = match written.kind {
            Kind::Ctl => self.formula(&written.formula, scope, Logic::Ctl),
            Kind::Ltl => self.formula(&written.formula, scope, Logic::Ltl),
            Kind::Invariant => self.formula(&written.formula, scope, Logic::Invariant),
            Kind::Compute => self.formula(&written.formula, scope, Logic::Compute),
            Kind::Psl => {
                let plain = self.without_psl(&written.formula, scope)?;
                let branches = plain.any(&|op| matches!(op, Op::Temporal(found) if found.quantifier.is_some()));
                self.formula(&plain, scope, if branches { Logic::Ctl } else { Logic::Ltl })
            }
        }?;
        let instance = self.model.names.entry(scope).name.clone();
        Ok(Property { kind: written.kind, name, written: written.formula.clone(), instance, formula, scope })
    }

    pub fn formula(&mut self, written: &Expr, scope: EntryId, logic: Logic) -> Resolved<Formula> {
        let (allowed, place) = match logic {
            Logic::Ctl => (Uses::CTL, "a CTL property"),
            Logic::Compute => (Uses::CTL, "COMPUTE"),
            Logic::Ltl => (Uses::LTL | Uses::INPUT | Uses::NEXT, "an LTL property"),
            Logic::Invariant => (Uses::INPUT | Uses::NEXT, "an invariant"),
        };
        Ok(Formula { expr: self.condition(written, scope, allowed, place)?, logic })
    }

    pub fn condition(&mut self, written: &Expr, scope: EntryId, allowed: Uses, place: &str) -> Resolved<Expr> {
        let typed = self.scalar(written, scope)?;
        self.require(&typed, Type::Bool)?;
        self.allow(&typed, allowed, place)?;
        Ok(typed.expr)
    }

    pub fn constant(&mut self, written: &Expr, scope: EntryId) -> Resolved<i64> {
        let typed = self.scalar(written, scope)?;
        self.constant_value(&typed)
    }

    pub fn constant_value(&mut self, typed: &Typed) -> Resolved<i64> {
        self.require(typed, Type::Int)?;
        if let Op::Int(number) = typed.expr.op() {
            return Ok(*number);
        }
        if typed.uses != Uses::NOTHING {
            return self.fail(Diagnostic::new(typed.expr.span(), "this must be a constant, but it reads a variable"));
        }
        match Evaluator::new(self.model, &[], &[]).value(&typed.expr) {
            Ok(Value::Int(number)) => Ok(number),
            Ok(_) => Err(Failed),
            Err(fault) => self.fail(fault.explain(self.model)),
        }
    }

    pub fn scalar(&mut self, written: &Expr, scope: EntryId) -> Resolved<Typed> {
        let meaning = self.meaning(written, scope)?;
        self.as_scalar(meaning, written)
    }

    pub fn as_scalar(&mut self, meaning: Meaning, written: &Expr) -> Resolved<Typed> {
        let what = match meaning {
            Meaning::Scalar(typed) => return Ok(typed),
            Meaning::Array { .. } => "an array; name one of its cells",
            Meaning::Instance(_) => "a module instance; name one of its variables",
        };
        self.fail(Diagnostic::new(written.span(), format!("`{written}` is {what}")))
    }

    pub fn meaning(&mut self, written: &Expr, scope: EntryId) -> Resolved<Meaning> {
        deep(|| match written.op() {
            Op::Name(name) => self.name(written, name, scope),
            Op::SelfInstance => Ok(Meaning::Instance(scope)),
            Op::Field(field) => self.field(written, field, scope),
            Op::Index => self.index(written, scope),
            Op::Array => Ok(Meaning::Array { low: 0, cells: self.operands(written, scope)?.into_iter().collect() }),
            op => {
                let operands = self.operands(written, scope)?;
                self.distribute(op, written, operands)
            }
        })
    }

    /// Resolves every operand even if one fails, so that all of their errors are reported.
    fn operands(&mut self, written: &Expr, scope: EntryId) -> Resolved<SmallVec<[Meaning; 2]>> {
        let found: SmallVec<[Meaning; 2]> =
            written.args().iter().filter_map(|arg| self.meaning(arg, scope).ok()).collect();
        if found.len() == written.args().len() { Ok(found) } else { Err(Failed) }
    }

    /// Applies `op`, cell by cell where its operands are arrays.
    fn distribute(&mut self, op: &Op, written: &Expr, operands: SmallVec<[Meaning; 2]>) -> Resolved<Meaning> {
        let shape = |meaning: &Meaning| match meaning {
            Meaning::Array { low, cells } => Some((*low, cells.len())),
            _ => None,
        };
        let passes_arrays = |position: usize| match op {
            Op::NextState | Op::Eq | Op::Ne => true,
            Op::Ite | Op::Cell { .. } => position > 0,
            Op::Case => position % 2 == 1,
            _ => false,
        };
        let arrays = || operands.iter().enumerate().filter(|&(position, _)| passes_arrays(position));
        let Some((low, length)) = arrays().find_map(|(_, operand)| shape(operand)) else {
            let mut typed = SmallVec::new();
            for (position, operand) in operands.into_iter().enumerate() {
                typed.push(self.as_scalar(operand, written.args().get(position).unwrap_or(written))?);
            }
            return self.apply(op, written, typed).map(Meaning::Scalar);
        };
        if arrays().any(|(_, operand)| shape(operand).map(|(_, length)| length) != Some(length)) {
            return self.fail(Diagnostic::new(written.span(), "these must be arrays of the same size"));
        }
        let cells = (0..length).map(|cell| {
            let pick = |(position, operand): (usize, &Meaning)| match operand {
                Meaning::Array { cells, .. } if passes_arrays(position) => cells[cell].clone(),
                _ => operand.clone(),
            };
            self.distribute(op, written, operands.iter().enumerate().map(pick).collect())
        });
        let cells: SmallVec<[Meaning; 2]> = cells.collect::<Resolved<_>>()?;
        match op {
            Op::Eq => self.distribute(&Op::And, written, cells),
            Op::Ne => self.distribute(&Op::Or, written, cells),
            _ => Ok(Meaning::Array { low, cells: cells.into_iter().collect() }),
        }
    }

    fn name(&mut self, written: &Expr, name: &Arc<str>, scope: EntryId) -> Resolved<Meaning> {
        let names = &self.model.names;
        match (names.child(scope, Key::Field(name.clone())), names.symbols.get(name).copied()) {
            (Some(entry), None) => self.used_at(entry, written),
            (None, Some(symbol)) => {
                Ok(Meaning::Scalar(Typed::constant(written.beside(Op::Symbol(symbol), []), Type::Symbol)))
            }
            (Some(entry), Some(_)) => {
                let declared = names.entry(entry).span;
                let message = format!("`{name}` is both a name in this module and a value of an enumeration");
                let error = Diagnostic::new(written.span(), message).related(declared, "declared here");
                self.fail(error.help("the values of enumerations are global; rename one of the two"))
            }
            (None, None) => self.undeclared(written, name, scope),
        }
    }

    fn undeclared(&mut self, written: &Expr, name: &str, scope: EntryId) -> Resolved<Meaning> {
        let names = &self.model.names;
        let advice = if scope != MAIN && names.child(MAIN, Key::Field(name.into())).is_some() {
            Some(format!("`{name}` belongs to `main`; pass it to this module as a parameter"))
        } else {
            // Finding advice reads every name, which would take long for thousands of errors.
            (self.errors.len() < 100).then(|| names.advice(scope, name)).flatten()
        };
        self.fail(Diagnostic::new(written.span(), format!("`{written}` is not declared")).maybe_help(advice))
    }

    /// The meaning of `entry`, pointing at its use and not at its declaration.
    fn used_at(&mut self, entry: EntryId, written: &Expr) -> Resolved<Meaning> {
        self.force(entry).map(|meaning| relocated(meaning, written))
    }

    /// The instance or array that `path` names. Instances do not clash with symbols.
    pub fn container(&mut self, path: &Expr, scope: EntryId) -> Resolved<Meaning> {
        match path.op() {
            Op::Name(name) if let Some(entry) = self.model.names.child(scope, Key::Field(name.clone())) => {
                self.force(entry)
            }
            _ => self.meaning(path, scope),
        }
    }

    fn field(&mut self, written: &Expr, field: &Arc<str>, scope: EntryId) -> Resolved<Meaning> {
        let base = &written.args()[0];
        if self.model.names.has_dotted_symbols {
            let path: Arc<str> = written.to_string().into();
            if self.model.names.symbols.contains_key(&path) {
                return self.name(written, &path, scope);
            }
        }
        let Meaning::Instance(instance) = self.container(base, scope)? else {
            return self.fail(Diagnostic::new(written.span(), format!("`{base}` is not a module instance")));
        };
        match self.model.names.child(instance, Key::Field(field.clone())) {
            Some(entry) => self.used_at(entry, written),
            None => self.undeclared(written, field, instance),
        }
    }

    fn index(&mut self, written: &Expr, scope: EntryId) -> Resolved<Meaning> {
        let base = &written.args()[0];
        let (container, index) = (self.container(base, scope), self.scalar(&written.args()[1], scope));
        let (container, mut index) = (container?, index?);
        if matches!(index.ty, Type::Word { .. }) {
            index = self.apply(&Op::Call(Function::ToInt), &written.args()[1], [index].into_iter().collect())?;
        }
        match container {
            Meaning::Instance(instance) => {
                let index = self.constant_value(&index)?;
                match self.model.names.child(instance, Key::Index(index)) {
                    Some(entry) => self.used_at(entry, written),
                    None => self.fail(Diagnostic::new(written.span(), format!("`{base}[{index}]` is not declared"))),
                }
            }
            Meaning::Array { low, cells } => {
                if index.uses == Uses::NOTHING {
                    let offset = self.constant_value(&index)?.checked_sub(low).and_then(|at| usize::try_from(at).ok());
                    if let Some(cell) = offset.and_then(|offset| cells.get(offset)) {
                        return Ok(relocated(cell.clone(), written));
                    }
                }
                let operands = [Meaning::Scalar(index)].into_iter().chain(cells.iter().cloned()).collect();
                self.distribute(&Op::Cell { low }, written, operands)
            }
            Meaning::Scalar(typed) => {
                let index = &written.args()[1];
                let help = matches!(typed.ty, Type::Word { .. })
                    .then(|| format!("select one bit of a word with `{base}[{index}:{index}]`"));
                self.fail(Diagnostic::new(written.span(), format!("`{base}` is not an array")).maybe_help(help))
            }
        }
    }
}

fn relocated(meaning: Meaning, written: &Expr) -> Meaning {
    match meaning {
        Meaning::Scalar(typed) => {
            let expr = written.beside(typed.expr.op().clone(), typed.expr.args().iter().cloned());
            Meaning::Scalar(Typed { expr, ..typed })
        }
        other => other,
    }
}
