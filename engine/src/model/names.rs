//! The tree of declared names.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::term::Term;
use crate::source::Span;
use crate::spelling::{Dictionary, did_you_mean};
use crate::syntax::ast::{Declared, Role};
use crate::syntax::{Expr, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct EntryId(u32);

pub(super) const MAIN: EntryId = EntryId(0);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Field(Arc<str>),
    Index(i64),
}

/// What a name or an expression stands for.
#[derive(Clone)]
pub(super) enum Meaning {
    Scalar(Term),
    Array { low: i64, cells: Arc<[Meaning]> },
    Instance(EntryId),
}

/// A name's meaning is worked out on its first use, so declarations may come in any order.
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
    /// The letters in all full names.
    pub letters: usize,
    /// The cells of arrays, which have names but no entries.
    pub cells: usize,
    /// The bits of all variables.
    pub bits: usize,
    /// It is made for the first misspelt name, and dropped when a name is added.
    spellings: OnceLock<Arc<Spellings>>,
}

/// The names that advice can offer.
struct Spellings {
    fields: FxHashMap<EntryId, Dictionary>,
    symbols: Dictionary,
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
            children: FxHashMap::default(),
            symbols: FxHashMap::default(),
            has_dotted_symbols: false,
            letters: 0,
            cells: 0,
            bits: 0,
            spellings: OnceLock::new(),
        }
    }
}

impl Names {
    pub fn count(&self) -> usize {
        self.entries.len() + self.cells
    }

    pub fn entry(&self, id: EntryId) -> &Entry {
        &self.entries[id.0 as usize]
    }

    pub fn child(&self, parent: EntryId, key: Key) -> Option<EntryId> {
        self.children.get(&(parent, key)).copied()
    }

    pub fn add(&mut self, parent: EntryId, key: Key, entry: Entry) -> EntryId {
        let id = EntryId(self.entries.len() as u32);
        self.entries.push(entry);
        self.children.insert((parent, key), id);
        self.spellings.take();
        id
    }

    pub fn add_symbol(&mut self, name: Arc<str>, id: SymbolId) {
        self.has_dotted_symbols |= name.contains('.');
        self.symbols.insert(name, id);
        self.spellings.take();
    }

    pub fn bind(&mut self, id: EntryId, binding: Binding) {
        self.entries[id.0 as usize].binding = binding;
    }

    pub fn qualified(&self, parent: EntryId, name: &str) -> String {
        if parent == MAIN { name.to_string() } else { format!("{}.{name}", self.entry(parent).name) }
    }

    /// Whether `name` can be written in `scope` with nothing before it.
    fn is_visible(&self, scope: EntryId, name: &str) -> bool {
        self.child(scope, Key::Field(name.into())).is_some() || self.symbols.contains_key(name)
    }

    /// The visible names that `name` could misspell.
    fn near<'a>(&'a self, scope: EntryId, name: &'a str) -> impl Iterator<Item = &'a str> {
        let spellings = self.spellings.get_or_init(|| Arc::new(self.spellings()));
        let fields = spellings.fields.get(&scope).into_iter().flat_map(|fields| fields.near(name));
        fields.chain(spellings.symbols.near(name))
    }

    fn spellings(&self) -> Spellings {
        let mut fields = FxHashMap::<EntryId, Vec<Arc<str>>>::default();
        for (parent, key) in self.children.keys() {
            if let Key::Field(field) = key {
                fields.entry(*parent).or_default().push(field.clone());
            }
        }
        Spellings {
            fields: fields.into_iter().map(|(parent, names)| (parent, Dictionary::new(names))).collect(),
            symbols: Dictionary::new(self.symbols.keys().cloned().collect()),
        }
    }

    /// What the writer of an undeclared `name` in `scope` probably meant.
    pub fn advice(&self, scope: EntryId, name: &str) -> Option<String> {
        if matches!(name, "True" | "true" | "False" | "false") {
            return Some(format!("the boolean constants are in capitals: `{}`", name.to_uppercase()));
        }

        let fix = match name.split_once('-') {
            Some((left, "")) => format!("put a space before the arrow: `{left} -> ...`"),
            Some((left, right)) if self.is_visible(scope, left) => {
                if right.starts_with('-') {
                    format!("put a space between `{left}` and the comment")
                } else {
                    format!("to subtract, write `{left} - {right}`")
                }
            }
            _ => return did_you_mean(name, self.near(scope, name)),
        };
        Some(format!("`-` can be part of a name; {fix}"))
    }
}
