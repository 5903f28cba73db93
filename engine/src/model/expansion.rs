//! Bounds what a short text can expand to.
//!
//! A module is repeated for each instance, an operator for each cell of an array, a `forall` for each value, and a set wherever it is named. Each
//! of those is paid for here, in parts of expressions, before it is made.

use super::names::Meaning;
use super::resolve::{Failed, Resolved, Resolver};
use super::term::Term;
use super::value::Type;
use crate::source::{Diagnostic, Span};
use crate::stack::deep;
use crate::syntax::ast::{Declared, Item, Module};
use crate::syntax::{Expr, Op};

const MAX_PARTS: u64 = 10_000_000;
const MAX_DIMENSIONS: usize = 100;

/// The bits of a wide word that take as much memory as one part.
const BITS_PER_PART: u32 = 32;

impl Resolver<'_> {
    /// Pays for `parts`, which the text at `span` repeats.
    pub fn repeat(&mut self, parts: u64, span: Span) -> Resolved<()> {
        self.repeated_parts = self.repeated_parts.saturating_add(parts);
        if self.repeated_parts <= MAX_PARTS {
            return Ok(());
        }
        self.give_up(Diagnostic::new(
            span,
            format!(
                "instances, `ISA`, arrays, named sets and `forall` can repeat at most {MAX_PARTS} parts of expressions"
            ),
        ))
    }

    /// Reports a limit on the whole. All that follows would fail too, so nothing more is looked at or said.
    pub fn give_up<T>(&mut self, error: Diagnostic) -> Resolved<T> {
        if !self.has_given_up {
            self.errors.push(error);
            self.has_given_up = true;
        }
        Err(Failed)
    }

    /// Pays for what `term` stands for beyond its own text: the members of a named set, or the bits of a wide word.
    pub fn pay_for(&mut self, term: &Term) -> Resolved<()> {
        if let Type::Word { width, .. } = term.ty
            && width > 8 * BITS_PER_PART
        {
            self.repeat((width / BITS_PER_PART).into(), term.expr.span())?;
        }
        if term.is_set && matches!(term.expr.op(), Op::Define(_)) {
            let parts = self.with_sets_written_out(&term.expr);
            self.repeat(parts, term.expr.span())?;
        }
        Ok(())
    }

    fn with_sets_written_out(&mut self, expr: &Expr) -> u64 {
        expr.fold(&mut |node, operands: &[u64]| match *node.op() {
            Op::Define(id) if let Some(&known) = self.set_sizes.get(&id) => known,
            Op::Define(id) if self.signature.define(id).is_set => {
                let body = self.signature.define(id).body.clone();
                let size = deep(|| self.with_sets_written_out(&body));
                self.set_sizes.insert(id, size);
                size
            }
            _ => operands.iter().copied().fold(1, u64::saturating_add),
        })
    }

    /// Pays for each cell of an array that is made from other values, and refuses one that is nested too deep.
    pub fn pay_for_cells(&mut self, meaning: &Meaning, dimension: usize, span: Span) -> Resolved<()> {
        let Meaning::Array { cells, .. } = meaning else { return Ok(()) };
        if dimension >= MAX_DIMENSIONS {
            return self.fail(Diagnostic::new(span, format!("an array can have at most {MAX_DIMENSIONS} dimensions")));
        }

        self.repeat(cells.len() as u64, span)?;
        for cell in cells.iter() {
            self.pay_for_cells(cell, dimension + 1, span)?;
        }
        Ok(())
    }
}

/// The parts that each further instance of `module` repeats. Those of the instances within it are their own.
pub(super) fn size_of(module: &Module) -> u64 {
    let mut size = 1 + module.parameters.len() as u64;
    for item in &module.items {
        size += 1 + match item {
            Item::Variable { name, declared, .. } => name.size() + size_of_type(declared),
            Item::Define { name, body } => name.size() + body.size(),
            Item::Assign { target, value, .. } => target.size() + value.size(),
            Item::Constraint(_, condition) => condition.size(),
            Item::Compassion(demand, answer) => demand.size() + answer.size(),
            Item::Constants(names) => names.len() as u64,
            Item::Isa(_) => 1,
            Item::Property(property) => property.formula.size(),
        };
    }
    size
}

/// The parts that each further variable of this type repeats.
pub(super) fn size_of_type(declared: &Declared) -> u64 {
    match declared {
        Declared::Boolean => 0,
        Declared::Range(low, high) => low.size() + high.size(),
        Declared::Enumeration(members) => members.len() as u64,
        Declared::Word { width, .. } => width.size(),
        Declared::Array { low, high, cell } => low.size() + high.size() + size_of_type(cell),
        // The arguments are paid for by the instance, of which an array may have many.
        Declared::Instance { .. } => 0,
    }
}
