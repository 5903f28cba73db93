//! The tree of declared names. Each is worked out on first use, so declarations may come in any order.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::resolve::{Failed, Meaning, Resolved, Resolver};
use super::typing::{Typed, Uses};
use super::{Define, Domain, Value, Variable};
use crate::source::{Diagnostic, Span, did_you_mean};
use crate::syntax::ast::{Declared, Role};
use crate::syntax::{DefineId, Expr, Op, SymbolId, VarId, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct EntryId(u32);

pub(super) const MAIN: EntryId = EntryId(0);

/// Larger arrays are refused rather than left to exhaust the memory.
const MAX_CELLS: i64 = 1 << 20;
const MAX_BITS: usize = 2_000_000;
/// Modules that hold two of the next can double the number of names on every line.
const MAX_NAMES: usize = 2_000_000;
const MAX_LETTERS: usize = 500_000_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Field(Arc<str>),
    Index(i64),
}

#[derive(Clone)]
pub(super) enum Binding {
    Variable { role: Role, declared: Arc<Declared>, scope: EntryId },
    Define { body: Expr, scope: EntryId, is_parameter: bool },
    Resolving,
    Known(Meaning),
    Broken,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub name: Arc<str>,
    pub span: Span,
    pub binding: Binding,
    pub is_parameter: bool,
}

#[derive(Clone)]
pub(super) struct Names {
    entries: Vec<Entry>,
    children: FxHashMap<(EntryId, Key), EntryId>,
    pub symbols: FxHashMap<Arc<str>, SymbolId>,
    pub has_dotted_symbols: bool,
    /// The letters in all full names, and the bits of all variables.
    letters: usize,
    bits: usize,
}

impl Default for Names {
    fn default() -> Names {
        let main = Entry {
            name: "".into(),
            span: Span::default(),
            binding: Binding::Known(Meaning::Instance(MAIN)),
            is_parameter: false,
        };
        Names {
            entries: vec![main],
            children: Default::default(),
            symbols: Default::default(),
            has_dotted_symbols: false,
            letters: 0,
            bits: 0,
        }
    }
}

impl Names {
    pub fn entry(&self, id: EntryId) -> &Entry {
        &self.entries[id.0 as usize]
    }

    pub fn child(&self, parent: EntryId, key: Key) -> Option<EntryId> {
        self.children.get(&(parent, key)).copied()
    }

    pub fn bind(&mut self, id: EntryId, binding: Binding) {
        self.entries[id.0 as usize].binding = binding;
    }

    pub fn qualified(&self, parent: EntryId, name: &str) -> String {
        if parent == MAIN { name.to_string() } else { format!("{}.{name}", self.entry(parent).name) }
    }

    /// What the writer of an undeclared `name` in `scope` probably meant.
    pub fn advice(&self, scope: EntryId, name: &str) -> Option<String> {
        let fields = || {
            self.children.keys().filter_map(|(parent, key)| match key {
                Key::Field(field) if *parent == scope => Some(&**field),
                _ => None,
            })
        };
        let symbols = || self.symbols.keys().map(|symbol| &**symbol);
        if matches!(name, "True" | "true" | "False" | "false") {
            return Some(format!("the boolean constants are in capitals: `{}`", name.to_uppercase()));
        }
        match name.split_once('-') {
            Some((left, "")) => {
                Some(format!("`-` can be part of a name; put a space before the arrow: `{left} -> ...`"))
            }
            Some((left, right)) if fields().chain(symbols()).any(|known| known == left) => {
                Some(match right.strip_prefix('-') {
                    Some(_) => format!("`-` can be part of a name; put a space between `{left}` and the comment"),
                    None => format!("`-` can be part of a name; to subtract, write `{left} - {right}`"),
                })
            }
            _ => did_you_mean(name, fields().chain(symbols())),
        }
    }
}

impl Resolver<'_> {
    pub fn add_entry(&mut self, parent: EntryId, key: Key, span: Span, binding: Binding) -> Resolved<EntryId> {
        let names = &mut self.model.names;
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
        names.letters += name.len();
        if names.entries.len() > MAX_NAMES || names.letters > MAX_LETTERS {
            let message = format!(
                "a model can have at most {MAX_NAMES} names, with {MAX_LETTERS} letters, once its modules are expanded"
            );
            return self.fail(Diagnostic::new(span, message));
        }
        let id = EntryId(names.entries.len() as u32);
        let is_parameter = matches!(binding, Binding::Define { is_parameter: true, .. });
        names.entries.push(Entry { name: name.into(), span, binding, is_parameter });
        names.children.insert((parent, key), id);
        Ok(id)
    }

    pub fn add_namespace(&mut self, parent: EntryId, key: Key, span: Span) -> Resolved<EntryId> {
        let id = self.add_entry(parent, key, span, Binding::Broken)?;
        self.model.names.bind(id, Binding::Known(Meaning::Instance(id)));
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
        let (parent, prefix_key) = self.slot(prefix, scope)?;
        let Some(existing) = self.model.names.child(parent, prefix_key.clone()) else {
            return Ok((self.add_namespace(parent, prefix_key, prefix.span())?, key));
        };
        match self.force(existing)? {
            Meaning::Instance(instance) => Ok((instance, key)),
            _ => self.fail(Diagnostic::new(prefix.span(), format!("`{prefix}` is already declared, and has no parts"))),
        }
    }

    pub fn declare_define(&mut self, name: &Expr, body: &Expr, scope: EntryId) -> Resolved<EntryId> {
        let (parent, key) = self.slot(name, scope)?;
        self.add_entry(parent, key, name.span(), Binding::Define { body: body.clone(), scope, is_parameter: false })
    }

    pub fn declare_symbol(&mut self, name: &Arc<str>) -> SymbolId {
        self.model.names.has_dotted_symbols |= name.contains('.');
        let symbols = &mut self.model.symbols;
        *self.model.names.symbols.entry(name.clone()).or_insert_with(|| {
            symbols.push(name.clone());
            SymbolId(symbols.len() as u32 - 1)
        })
    }

    /// What an entry stands for, working that out if this is its first use.
    pub fn force(&mut self, id: EntryId) -> Resolved<Meaning> {
        let Entry { name, span, binding, .. } = match self.model.names.entry(id) {
            Entry { binding: Binding::Known(meaning), .. } => return Ok(meaning.clone()),
            entry => entry.clone(),
        };
        self.model.names.bind(id, Binding::Resolving);
        let meaning = match binding {
            Binding::Variable { role, declared, scope } => self.add_variables(name, span, role, &declared, scope),
            Binding::Define { body, scope, is_parameter } => {
                self.meaning(&body, scope).and_then(|meaning| self.add_defines(name, meaning, is_parameter))
            }
            Binding::Resolving => self.fail(Diagnostic::new(span, format!("`{name}` is defined in terms of itself"))),
            Binding::Known(_) | Binding::Broken => Err(Failed),
        };
        self.model.names.bind(id, meaning.clone().map_or(Binding::Broken, Binding::Known));
        meaning
    }

    pub fn add_defines(&mut self, name: Arc<str>, meaning: Meaning, is_parameter: bool) -> Resolved<Meaning> {
        match meaning {
            Meaning::Scalar(typed) if is_parameter && typed.expr.args().is_empty() => Ok(Meaning::Scalar(typed)),
            Meaning::Scalar(typed) => {
                self.allow(&typed, Uses::INPUT | Uses::NEXT, "a definition or an argument")?;
                let id = DefineId(self.model.defines.len() as u32);
                let reference = typed.expr.beside(Op::Define(id), []);
                let (is_set, uses) = (typed.is_set, typed.uses);
                self.model.defines.push(Define {
                    name,
                    body: typed.expr.clone(),
                    ty: typed.ty,
                    is_set,
                    uses,
                    is_parameter,
                });
                Ok(Meaning::Scalar(Typed { expr: reference, ..typed }))
            }
            Meaning::Array { low, cells } => {
                let named = (low..).zip(cells.iter());
                let cells = named.map(|(index, cell)| {
                    self.add_defines(format!("{name}[{index}]").into(), cell.clone(), is_parameter)
                });
                Ok(Meaning::Array { low, cells: cells.collect::<Resolved<_>>()? })
            }
            Meaning::Instance(_) => Ok(meaning),
        }
    }

    pub fn bounds(&mut self, low: &Expr, high: &Expr, scope: EntryId) -> Resolved<(i64, i64)> {
        let (from, to) = (self.constant(low, scope)?, self.constant(high, scope)?);
        if from > to {
            return self.fail(Diagnostic::new(low.span().to(high.span()), format!("the range {from}..{to} is empty")));
        }
        Ok((from, to))
    }

    pub fn indices(&mut self, low: &Expr, high: &Expr, scope: EntryId) -> Resolved<std::ops::RangeInclusive<i64>> {
        let (from, to) = self.bounds(low, high, scope)?;
        if to.saturating_sub(from).saturating_add(self.model.variables.len() as i64) >= MAX_CELLS {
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
                self.bounds(low, high, scope).map(|(low, high)| Domain::Range { low, high })?
            }
            Declared::Word { width, signed } => {
                let bits = self.constant(width, scope)?;
                Domain::Word { width: self.width(bits, width.span())?, signed: *signed }
            }
            Declared::Enumeration(members) => self.enumeration(members)?,
            Declared::Array { low, high, cell } => {
                let indices = self.indices(low, high, scope)?;
                let low = *indices.start();
                let cells =
                    indices.map(|index| self.add_variables(format!("{name}[{index}]").into(), span, role, cell, scope));
                return Ok(Meaning::Array { low, cells: cells.collect::<Resolved<_>>()? });
            }
            Declared::Instance { .. } => return Err(Failed),
        };
        self.model.names.bits += domain.bits();
        if self.model.names.bits > MAX_BITS {
            return self.fail(Diagnostic::new(span, format!("a model can have at most {MAX_BITS} bits of variables")));
        }
        Ok(Meaning::Scalar(self.add_variable(Variable { name, domain, role, span })))
    }

    pub fn add_variable(&mut self, variable: Variable) -> Typed {
        let expr = Expr::leaf(Op::Var(VarId(self.model.variables.len() as u32)), variable.span);
        let uses = variable.uses();
        let typed = Typed { expr, ty: variable.domain.value_type(), is_set: false, uses };
        self.model.variables.push(variable);
        typed
    }

    fn enumeration(&mut self, members: &[Expr]) -> Resolved<Domain> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut values = Vec::new();
        for member in members {
            let value = match member.op() {
                Op::Name(name) => Value::Symbol(self.declare_symbol(name)),
                Op::Int(number) => Value::Int(*number),
                _ => return Err(Failed),
            };
            if !seen.insert(value.clone()) {
                return self.fail(Diagnostic::new(member.span(), format!("`{member}` is listed twice")));
            }
            values.push(value);
        }
        let consecutive =
            |pair: &[Value]| matches!(pair, [Value::Int(a), Value::Int(b)] if a.checked_add(1) == Some(*b));
        Ok(match (values.first(), values.last()) {
            (Some(&Value::Int(low)), Some(&Value::Int(high))) if values.windows(2).all(consecutive) => {
                Domain::Range { low, high }
            }
            _ => Domain::Values(values.into()),
        })
    }
}
