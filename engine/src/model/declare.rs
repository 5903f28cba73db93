//! Adds names to a signature that is being built, and works out what each stands for.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::expansion::size_of_type;
use super::names::{Binding, Entry, EntryId, Key, Meaning};
use super::resolve::{Failed, Resolved, Resolver};
use super::signature::{Define, Variable};
use super::term::{Term, Uses};
use super::value::{Domain, Value};
use crate::source::{Diagnostic, Span};
use crate::stack::deep;
use crate::syntax::ast::{Declared, Role};
use crate::syntax::{DefineId, Expr, Op, SymbolId, VarId, Word};

/// Larger arrays are refused rather than left to exhaust the memory.
const MAX_CELLS: i64 = 1 << 20;
const MAX_BITS: usize = 2_000_000;
/// Modules that hold two of the next can double the number of names on every line.
const MAX_NAMES: usize = 2_000_000;
const MAX_LETTERS: usize = 500_000_000;

impl Resolver<'_> {
    pub fn add_entry(&mut self, parent: EntryId, key: Key, span: Span, binding: Binding) -> Resolved<EntryId> {
        let names = &mut self.building().names;
        if let Some(earlier) = names.child(parent, key.clone()) {
            let Entry { name, span: first, .. } = names.entry(earlier);
            let error =
                Diagnostic::new(span, format!("`{name}` is declared twice")).related(*first, "first declared here");
            return self.fail(error);
        }

        let name = match &key {
            Key::Field(field) => names.qualified(parent, field),
            Key::Index(index) => format!("{}[{index}]", names.entry(parent).name),
        };
        self.count_name(&name, span)?;

        let is_parameter = matches!(binding, Binding::Define { is_parameter: true, .. });
        Ok(self.building().names.add(parent, key, Entry { name: name.into(), span, binding, is_parameter }))
    }

    fn count_name(&mut self, name: &str, span: Span) -> Resolved<()> {
        let names = &mut self.building().names;
        names.letters += name.len();
        if names.count() > MAX_NAMES || names.letters > MAX_LETTERS {
            let message = format!(
                "a model can have at most {MAX_NAMES} names, with {MAX_LETTERS} letters, once its modules are expanded"
            );
            return self.give_up(Diagnostic::new(span, message));
        }
        Ok(())
    }

    fn cell_name(&mut self, array: &str, index: i64, span: Span) -> Resolved<Arc<str>> {
        let name = format!("{array}[{index}]");
        self.building().names.cells += 1;
        self.count_name(&name, span)?;
        Ok(name.into())
    }

    pub fn add_namespace(&mut self, parent: EntryId, key: Key, span: Span) -> Resolved<EntryId> {
        let id = self.add_entry(parent, key, span, Binding::Broken)?;
        self.building().names.bind(id, Binding::Known(Meaning::Instance(id)));
        Ok(id)
    }

    /// The parent and key that a declared name such as `a.b[0]` stands for. Missing parents are created.
    pub fn slot(&mut self, path: &Expr, scope: EntryId) -> Resolved<(EntryId, Key)> {
        let key = match path.op() {
            Op::Name(name) => return Ok((scope, Key::Field(name.clone()))),
            Op::Field(name) => Key::Field(name.clone()),
            Op::Index => Key::Index(self.constant(&path.args()[1], scope)?),
            _ => return self.fail(Diagnostic::new(path.span(), "only a name can be declared")),
        };

        let prefix = &path.args()[0];
        let (parent, prefix_key) = deep(|| self.slot(prefix, scope))?;
        let Some(existing) = self.signature.names.child(parent, prefix_key.clone()) else {
            return Ok((self.add_namespace(parent, prefix_key, prefix.span())?, key));
        };
        match self.force(existing)? {
            Meaning::Instance(instance) => Ok((instance, key)),
            _ => self.fail(Diagnostic::new(prefix.span(), format!("`{prefix}` is already declared, and has no parts"))),
        }
    }

    /// Declares a variable or an array of them. Its symbols are known from here on, and its domain once it is forced.
    pub fn declare_variable(
        &mut self,
        name: &Expr,
        role: Role,
        declared: &Arc<Declared>,
        scope: EntryId,
    ) -> Resolved<EntryId> {
        let (parent, key) = self.slot(name, scope)?;
        if let Declared::Enumeration(members) = innermost(declared) {
            for member in members {
                if let Op::Name(symbol) = member.op() {
                    self.declare_symbol(symbol);
                }
            }
        }
        self.add_entry(parent, key, name.span(), Binding::Variable { role, declared: declared.clone(), scope })
    }

    pub fn declare_define(&mut self, name: &Expr, body: &Expr, scope: EntryId) -> Resolved<EntryId> {
        let (parent, key) = self.slot(name, scope)?;
        self.add_entry(parent, key, name.span(), Binding::Define { body: body.clone(), scope, is_parameter: false })
    }

    pub fn declare_symbol(&mut self, name: &Arc<str>) -> SymbolId {
        let signature = self.building();
        if let Some(&known) = signature.names.symbols.get(name) {
            return known;
        }
        let id = SymbolId(signature.symbols.len() as u32);
        signature.symbols.push(name.clone());
        signature.names.add_symbol(name.clone(), id);
        id
    }

    /// What an entry stands for, working that out if this is its first use.
    pub fn force(&mut self, id: EntryId) -> Resolved<Meaning> {
        let entry = self.signature.names.entry(id);
        let binding = self.local_bindings.get(&id).unwrap_or(&entry.binding);
        if let Binding::Known(meaning) = binding {
            return Ok(meaning.clone());
        }
        let (name, span, binding) = (entry.name.clone(), entry.span, binding.clone());

        self.bind(id, Binding::Resolving);
        let meaning = match binding {
            Binding::Variable { role, declared, scope } => self.add_variables(name, span, role, &declared, scope),
            // A finished signature can only have an unused parameter left, which then simply stands for its argument.
            Binding::Define { body, scope, .. } if !self.is_building() => self.meaning(&body, scope),
            Binding::Define { body, scope, is_parameter } => {
                self.meaning(&body, scope).and_then(|meaning| self.add_defines(name, span, meaning, is_parameter))
            }
            Binding::Resolving => self.fail(Diagnostic::new(span, format!("`{name}` is defined in terms of itself"))),
            Binding::Known(_) | Binding::Broken => Err(Failed),
        };
        self.bind(id, meaning.clone().map_or(Binding::Broken, Binding::Known));
        meaning
    }

    fn bind(&mut self, id: EntryId, binding: Binding) {
        if self.is_building() {
            self.building().names.bind(id, binding);
        } else {
            self.local_bindings.insert(id, binding);
        }
    }

    pub fn add_defines(
        &mut self,
        name: Arc<str>,
        span: Span,
        meaning: Meaning,
        is_parameter: bool,
    ) -> Resolved<Meaning> {
        match meaning {
            Meaning::Array { ref cells, .. } if is_parameter && self.needs_no_names(cells) => Ok(meaning),
            Meaning::Scalar(term) if is_parameter && term.expr.args().is_empty() => Ok(Meaning::Scalar(term)),
            Meaning::Scalar(term) => {
                self.allow(&term, Uses::MOVE, "a definition or an argument")?;
                let Term { expr: body, ty, is_set, uses } = term;
                let defines = &mut self.building().defines;
                let expr = body.beside(Op::Define(DefineId(defines.len() as u32)), []);
                defines.push(Define { name, body, ty, is_set, uses, is_parameter, is_design: true });
                Ok(Meaning::Scalar(Term { expr, ty, is_set, uses }))
            }
            Meaning::Array { low, cells } => {
                let mut named = Vec::new();
                for (index, cell) in (low..).zip(cells.iter()) {
                    let name = self.cell_name(&name, index, span)?;
                    named.push(self.add_defines(name, span, cell.clone(), is_parameter)?);
                }
                Ok(Meaning::Array { low, cells: named.into() })
            }
            Meaning::Instance(_) => Ok(meaning),
        }
    }

    /// Whether each cell is a name or a constant already. An array that is passed to many instances is looked at once.
    fn needs_no_names(&mut self, cells: &Arc<[Meaning]>) -> bool {
        let address = cells.as_ptr() as usize;
        if self.plain_arrays.contains_key(&address) {
            return true;
        }

        let is_plain = cells.iter().all(|cell| match cell {
            Meaning::Scalar(term) => term.expr.args().is_empty(),
            Meaning::Array { cells, .. } => self.needs_no_names(cells),
            Meaning::Instance(_) => true,
        });
        if is_plain {
            self.plain_arrays.insert(address, cells.clone());
        }
        is_plain
    }

    pub fn bounds(&mut self, low: &Expr, high: &Expr, scope: EntryId) -> Resolved<(i64, i64)> {
        let from = self.constant(low, scope)?;
        let to = self.constant(high, scope)?;
        if from > to {
            return self.fail(Diagnostic::new(low.span().to(high.span()), format!("the range {from}..{to} is empty")));
        }
        Ok((from, to))
    }

    pub fn indices(&mut self, low: &Expr, high: &Expr, scope: EntryId) -> Resolved<std::ops::RangeInclusive<i64>> {
        let (from, to) = self.bounds(low, high, scope)?;
        if to.saturating_sub(from).saturating_add(self.signature.variables.len() as i64) >= MAX_CELLS {
            return self.fail(Diagnostic::new(high.span(), format!("a model can have at most {MAX_CELLS} cells")));
        }
        Ok(from..=to)
    }

    pub fn width(&mut self, width: i64, span: Span) -> Resolved<u32> {
        match u32::try_from(width) {
            Ok(width @ 1..=Word::MAX_WIDTH) => Ok(width),
            _ => self.fail(Diagnostic::new(span, format!("a word has 1 to {} bits, not {width}", Word::MAX_WIDTH))),
        }
    }

    fn add_variables(
        &mut self,
        name: Arc<str>,
        span: Span,
        role: Role,
        declared: &Declared,
        scope: EntryId,
    ) -> Resolved<Meaning> {
        let domain = match declared {
            Declared::Boolean => Domain::Boolean,
            Declared::Range(low, high) => {
                let (low, high) = self.bounds(low, high, scope)?;
                Domain::Range { low, high }
            }
            Declared::Word { width, signed } => {
                let bits = self.constant(width, scope)?;
                Domain::Word { width: self.width(bits, width.span())?, signed: *signed }
            }
            Declared::Enumeration(members) => self.enumeration(members)?,
            Declared::Array { low, high, cell } => {
                let indices = self.indices(low, high, scope)?;
                let low = *indices.start();
                let size_of_cell = size_of_type(cell);
                let mut cells = Vec::new();
                for index in indices {
                    self.repeat(size_of_cell, span)?;
                    let name = self.cell_name(&name, index, span)?;
                    cells.push(self.add_variables(name, span, role, cell, scope)?);
                }
                return Ok(Meaning::Array { low, cells: cells.into() });
            }
            Declared::Instance { module, .. } => {
                return self.fail(Diagnostic::new(module.span, format!("`{}` is not a type", module.text)));
            }
        };
        self.add_variable(Variable { span, ..Variable::new(name, domain, role) }).map(Meaning::Scalar)
    }

    pub fn add_variable(&mut self, variable: Variable) -> Resolved<Term> {
        let signature = self.building();
        signature.names.bits += variable.domain.bits();
        if signature.names.bits > MAX_BITS {
            let message = format!("a model can have at most {MAX_BITS} bits of variables");
            return self.give_up(Diagnostic::new(variable.span, message));
        }

        let expr = Expr::leaf(Op::Var(VarId(signature.variables.len() as u32)), variable.span);
        let term = Term { expr, ty: variable.domain.value_type(), is_set: false, uses: variable.uses() };
        signature.variables.push(variable);
        Ok(term)
    }

    fn enumeration(&mut self, members: &[Expr]) -> Resolved<Domain> {
        let mut seen = FxHashSet::default();
        let mut values = Vec::new();
        for member in members {
            let value = match member.op() {
                Op::Name(name) => Value::Symbol(self.declare_symbol(name)),
                Op::Int(number) => Value::Int(*number),
                _ => return self.fail(Diagnostic::new(member.span(), "a value is one name or one integer")),
            };
            if !seen.insert(value.clone()) {
                return self.fail(Diagnostic::new(member.span(), format!("`{member}` is listed twice")));
            }
            values.push(value);
        }
        Ok(Domain::of(values))
    }
}

/// The type of the cells, however many dimensions an array has.
pub(super) fn innermost(mut declared: &Declared) -> &Declared {
    while let Declared::Array { cell, .. } = declared {
        declared = cell;
    }
    declared
}
