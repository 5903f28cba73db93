//! Rewrites a CTL formula that speaks of one path only as LTL, by dropping its existential quantifiers.

use rustc_hash::FxHashMap;

use crate::circuit::{Aig, Countdown, Formulas, Lit, Path, PathId, Tree, TreeId};
use crate::stack::deep;

/// The LTL formula that some path satisfies exactly where `tree` holds, if `tree` speaks of one path only.
pub fn as_path(aig: &mut Aig, formulas: &mut Formulas, tree: TreeId) -> Option<PathId> {
    let mut conversion = Conversion { aig, formulas, done: FxHashMap::default(), is_exact: true };
    let path = conversion.path(tree);
    conversion.is_exact.then_some(path)
}

/// An LTL formula for the ways in which one path can show that `tree` holds.
pub fn witnessed_by_a_path(aig: &mut Aig, formulas: &mut Formulas, tree: TreeId) -> PathId {
    Conversion { aig, formulas, done: FxHashMap::default(), is_exact: true }.path(tree)
}

/// Where a formula may need several paths, it asks one path to serve for all, and takes a negation to be false.
struct Conversion<'a> {
    aig: &'a mut Aig,
    formulas: &'a mut Formulas,
    done: FxHashMap<TreeId, PathId>,
    /// Whether there has been no such part.
    is_exact: bool,
}

impl Conversion<'_> {
    fn path(&mut self, id: TreeId) -> PathId {
        if let Some(known) = self.done.get(&id) {
            return *known;
        }

        let tree = self.formulas[id].clone();
        let never = self.formulas.path(self.aig, Path::Atom(Lit::FALSE));
        if branches(self.formulas, &tree) {
            self.is_exact = false;
        }

        let mut part = |id| deep(|| self.path(id));
        let path = match tree {
            Tree::Atom(lit) => Path::Atom(lit),
            Tree::Not(_) => return never,
            Tree::And(a, b) => Path::And(part(a), part(b)),
            Tree::Or(a, b) => Path::Or(part(a), part(b)),
            Tree::Next(a) => Path::Next(part(a)),
            Tree::Until(hold, goal) => Path::Until(part(hold), part(goal)),
            Tree::Always(_, recurring) if !recurring.is_empty() => return never,
            Tree::Always(hold, _) => Path::Release(never, part(hold)),
            Tree::Countdown(Countdown { stay, exit, last, steps }) => {
                Path::Countdown(Countdown { stay: part(stay), exit: part(exit), last: part(last), steps })
            }
        };
        let path = self.formulas.path(self.aig, path);
        self.done.insert(id, path);
        path
    }
}

/// Whether the top operator of `tree` may need more than one path as its witness.
fn branches(formulas: &Formulas, tree: &Tree) -> bool {
    let is_temporal = |id| formulas.tree_atom(id).is_none();
    match tree {
        Tree::Atom(_) | Tree::Or(..) | Tree::Next(_) => false,
        Tree::Not(_) => true,
        Tree::And(a, b) => is_temporal(*a) && is_temporal(*b),
        Tree::Until(hold, _) => is_temporal(*hold),
        Tree::Always(hold, recurring) => is_temporal(*hold) || !recurring.is_empty(),
        Tree::Countdown(countdown) => is_temporal(countdown.stay),
    }
}
