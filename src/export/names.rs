//! Gives each signal, property and helper a name that is legal in the target, and no two the same.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use specpat_engine::syntax::{Expr, Op};

use crate::stack::deep;

/// A target's rules for names.
pub struct Naming {
    /// The words that cannot be names, with white space between them.
    pub reserved: &'static str,
    /// Whether signals need legal names, as opposed to being written or quoted as SMV has them.
    pub renames_signals: bool,
    /// Whether `a.b` can be a name.
    pub has_fields: bool,
    /// Whether `a[i]` can be a name.
    pub has_arrays: bool,
    /// Picks the name of a property or a helper, given the wish and the same as a plain identifier.
    pub choose: fn(wish: &str, identifier: String) -> String,
}

impl Naming {
    /// Every name is a plain identifier: a letter, then letters, digits and underscores.
    pub const IDENTIFIERS: Naming = Naming {
        reserved: "",
        renames_signals: true,
        has_fields: false,
        has_arrays: false,
        choose: |_, identifier| identifier,
    };

    /// Only properties are named.
    pub const PROPERTIES_ONLY: Naming = Naming { renames_signals: false, ..Naming::IDENTIFIERS };

    /// Whether `expr` becomes one name, as opposed to an array and an index.
    fn is_one_name(&self, expr: &Expr) -> bool {
        deep(|| match (expr.op(), expr.args()) {
            (Op::Index, [base, index]) => !self.has_arrays && is_literal(index) && self.is_one_name(base),
            (Op::Field(_), [base]) => {
                let is_fixed_cell = *base.op() == Op::Index && is_literal(&base.args()[1]);
                self.is_one_name(base) || (!self.has_fields && is_fixed_cell)
            }
            (op, _) => matches!(op, Op::Name(_)),
        })
    }
}

/// Whether `expr` is a name, a field or a cell of an array.
pub fn is_name(expr: &Expr) -> bool {
    matches!(expr.op(), Op::Name(_) | Op::Field(_) | Op::Index)
}

fn is_literal(index: &Expr) -> bool {
    index.parts().all(|part| matches!(part.op(), Op::Int(_) | Op::Neg))
}

/// The names of one exported file.
pub struct Names {
    pub naming: &'static Naming,
    reserved: FxHashSet<&'static str>,
    taken: FxHashSet<String>,
    /// Each name in a formula with its name in the target, in the order of first mention.
    signals: IndexMap<Expr, String>,
}

impl Names {
    /// Names the signals of `formulas`.
    pub fn new<'a>(naming: &'static Naming, formulas: impl Iterator<Item = &'a Expr>) -> Names {
        let reserved = naming.reserved.split_whitespace().collect();
        let mut names = Names { naming, reserved, taken: FxHashSet::default(), signals: IndexMap::new() };
        if !naming.renames_signals {
            return names;
        }

        let mut signals = IndexMap::new();
        for formula in formulas {
            names.collect_signals(formula, &mut signals);
        }

        // Names that are legal as they are choose first, so that they stay as they are.
        let (kept, changed): (Vec<_>, Vec<_>) =
            signals.iter_mut().partition(|(signal, name)| signal.to_string() == **name);
        for (_, name) in kept.into_iter().chain(changed) {
            *name = names.unique(name);
        }

        Names { signals, ..names }
    }

    /// Adds each signal of `expr` with a legal name, which may not be unique yet.
    fn collect_signals(&self, expr: &Expr, signals: &mut IndexMap<Expr, String>) {
        if self.naming.is_one_name(expr) {
            signals.entry(expr.clone()).or_insert_with(|| self.legal_path(&expr.to_string()));
            return;
        }
        for arg in expr.args() {
            deep(|| self.collect_signals(arg, signals));
        }
    }

    fn legal_path(&self, path: &str) -> String {
        if !self.naming.has_fields {
            return self.identifier(path);
        }
        let parts: Vec<String> = path.split('.').map(|part| self.identifier(part)).collect();
        parts.join(".")
    }

    /// `text` as a plain identifier that is not reserved.
    fn identifier(&self, text: &str) -> String {
        let mut word = String::new();
        if !text.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            word.push('x');
        }
        for letter in text.trim_end_matches(']').chars() {
            word.push(if letter.is_ascii_alphanumeric() { letter } else { '_' });
        }
        if self.reserved.contains(word.as_str()) {
            word.push('_');
        }
        word
    }

    /// Takes `name`, or if that is gone, the first of `name_2`, `name_3` and so on that is free.
    fn unique(&mut self, name: &str) -> String {
        let mut candidate = name.to_string();
        let mut number = 1;
        while self.reserved.contains(candidate.as_str()) || self.taken.contains(&candidate) {
            number += 1;
            candidate = format!("{name}_{number}");
        }

        self.taken.insert(candidate.clone());
        candidate
    }

    /// A new name for a property or a helper, as close to `wish` as the target allows.
    pub fn fresh(&mut self, wish: &str) -> String {
        let name = (self.naming.choose)(wish, self.identifier(wish));
        self.unique(&name)
    }

    /// Names `expr`, if it is a signal that only a rewritten formula has.
    pub fn admit(&mut self, expr: &Expr) {
        if self.naming.renames_signals && self.naming.is_one_name(expr) && !self.signals.contains_key(expr) {
            let name = self.fresh(&expr.to_string());
            self.signals.insert(expr.clone(), name);
        }
    }

    /// Lets formulas mention a helper under its [`fresh`](Names::fresh) name.
    pub fn admit_helper(&mut self, helper: &Expr, name: String) {
        self.signals.insert(helper.clone(), name);
    }

    /// The name of `expr` in the target, if it is a signal.
    pub fn get(&self, expr: &Expr) -> Option<&str> {
        self.signals.get(expr).map(String::as_str)
    }

    /// Each signal with its name in the target, in the order of first mention.
    pub fn signals(&self) -> impl Iterator<Item = (&Expr, &str)> {
        self.signals.iter().map(|(signal, name)| (signal, name.as_str()))
    }

    /// The signals whose names had to change.
    pub fn renamed(&self) -> IndexMap<String, String> {
        let pairs = self.signals().map(|(old, new)| (old.to_string(), new.to_string()));
        pairs.filter(|(old, new)| old != new).collect()
    }
}
