//! Gives each name one that is legal in the target, and no two the same.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use specpat_engine::source::deep;
use specpat_engine::syntax::{Expr, Op, is_reserved};

use super::tables::{NUSMV, Table};

pub struct Names {
    table: &'static Table,
    taken: FxHashSet<String>,
    /// Each name of the catalog with its name in the target.
    pub signals: IndexMap<Expr, String>,
}

pub fn is_name(expr: &Expr) -> bool {
    matches!(expr.op(), Op::Name(_) | Op::Field(_) | Op::Index)
}

impl Names {
    /// Names that are legal as they are come first, so that they stay as they are.
    pub fn new<'a>(table: &'static Table, formulas: impl Iterator<Item = &'a Expr>) -> Names {
        let mut names = Names {
            table,
            taken: table.reserved.split_whitespace().map(str::to_string).collect(),
            signals: IndexMap::new(),
        };
        let mut pending = Vec::from_iter(formulas);
        pending.reverse();
        while let Some(expr) = pending.pop() {
            match names.is_whole(expr) {
                true => _ = names.signals.insert(expr.clone(), String::new()),
                false => pending.extend(expr.args().iter().rev()),
            }
        }
        let written: Vec<String> = names.signals.keys().map(Expr::to_string).collect();
        let mut order: Vec<usize> = (0..written.len()).collect();
        order.sort_by_cached_key(|&at| names.legal(&written[at], table.has_fields) != written[at]);
        for at in order {
            names.signals[at] = names.unique(names.legal(&written[at], table.has_fields));
        }
        names
    }

    /// Whether `expr` becomes one name, as opposed to an array and an index.
    fn is_whole(&self, expr: &Expr) -> bool {
        let is_fixed = |index: &Expr| !index.any(&|op| !matches!(op, Op::Int(_) | Op::Neg));
        deep(|| match (expr.op(), expr.args()) {
            (Op::Index, [base, index]) => !self.table.has_arrays && is_fixed(index) && self.is_whole(base),
            (Op::Field(_), [base]) => {
                self.is_whole(base) || (!self.table.has_fields && *base.op() == Op::Index && is_fixed(&base.args()[1]))
            }
            (op, _) => matches!(op, Op::Name(_)),
        })
    }

    fn legal(&self, text: &str, has_fields: bool) -> String {
        let word = |part: &str| {
            let letters = part
                .trim_end_matches(']')
                .chars()
                .map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' });
            let word: String = (!part.starts_with(|letter: char| letter.is_ascii_alphabetic()))
                .then_some('x')
                .into_iter()
                .chain(letters)
                .collect();
            if self.table.reserved.split_whitespace().any(|known| known == word) { word + "_" } else { word }
        };
        text.split(|letter| has_fields && letter == '.').map(word).collect::<Vec<_>>().join(".")
    }

    fn unique(&mut self, name: String) -> String {
        let mut candidates = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}_{number}")));
        candidates.find(|candidate| self.taken.insert(candidate.clone())).unwrap_or(name)
    }

    /// Adds a name that only a rewritten formula has.
    pub fn admit(&mut self, expr: &Expr) {
        if self.table.proposition.is_none() && self.is_whole(expr) && !self.signals.contains_key(expr) {
            let name = self.fresh(&expr.to_string());
            self.signals.insert(expr.clone(), name);
        }
    }

    /// A new name for a property or a helper, as close to `wish` as the target allows.
    pub fn fresh(&mut self, wish: &str) -> String {
        let legal = self.legal(wish, false);
        if self.table.tool != NUSMV.tool {
            return self.unique(legal);
        }
        // NuSMV allows a hyphen in a name, and most ids have one.
        let is_kept = legal == wish.replace('-', "_") && !wish.contains("--");
        let name = if is_kept { wish.to_string() } else { legal };
        self.unique(if is_reserved(&name) { name + "_" } else { name })
    }

    pub fn renamed(&self) -> IndexMap<String, String> {
        let pairs = self.signals.iter().map(|(old, new)| (old.to_string(), new.clone()));
        pairs.filter(|(old, new)| old != new).collect()
    }
}
