//! Rewrites a CTL formula that speaks of one path only as LTL, by dropping its existential quantifiers.

use rustc_hash::FxHashMap;

use crate::circuit::{Aig, Countdown, Formulas, Lit, Path, PathId, Tree, TreeId};
use crate::stack::deep;

/// The LTL formula that some path satisfies exactly where `tree` holds, if `tree` speaks of one path only.
pub fn as_path(aig: &mut Aig, formulas: &mut Formulas, tree: TreeId) -> Option<PathId> {
    convert(aig, formulas, &mut FxHashMap::default(), tree)
}

fn convert(aig: &mut Aig, formulas: &mut Formulas, done: &mut FxHashMap<TreeId, PathId>, id: TreeId) -> Option<PathId> {
    if let Some(known) = done.get(&id) {
        return Some(*known);
    }
    let tree = formulas[id].clone();
    let never = formulas.path(aig, Path::Atom(Lit::FALSE));
    if branches(formulas, &tree) {
        return None;
    }

    let mut part = |id| deep(|| convert(aig, formulas, done, id));
    let path = match tree {
        Tree::Atom(lit) => Path::Atom(lit),
        Tree::Not(_) => return None,
        Tree::And(a, b) => Path::And(part(a)?, part(b)?),
        Tree::Or(a, b) => Path::Or(part(a)?, part(b)?),
        Tree::Next(a) => Path::Next(part(a)?),
        Tree::Until(hold, goal) => Path::Until(part(hold)?, part(goal)?),
        Tree::Always(hold, _) => Path::Release(never, part(hold)?),
        Tree::Countdown(Countdown { stay, exit, last, steps }) => {
            Path::Countdown(Countdown { stay: part(stay)?, exit: part(exit)?, last: part(last)?, steps })
        }
    };

    let path = formulas.path(aig, path);
    done.insert(id, path);
    Some(path)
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
