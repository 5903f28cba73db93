//! Rewrites a CTL formula that speaks of one path only as LTL, by dropping its existential quantifiers.

use rustc_hash::FxHashMap;

use crate::circuit::{Aig, Countdown, Formulas, Lit, Path, PathId, Tree, TreeId};

/// The LTL formula that some path satisfies exactly where `tree` holds, if `tree` speaks of one path only.
pub fn as_path(aig: &mut Aig, formulas: &mut Formulas, tree: TreeId) -> Option<PathId> {
    if is_one_path(formulas, tree) { Some(witnessed_by_a_path(aig, formulas, tree)) } else { None }
}

/// Whether one path always suffices to show that `tree` holds.
pub fn is_one_path(formulas: &Formulas, tree: TreeId) -> bool {
    !formulas.subtrees(tree).into_iter().any(|id| branches(formulas, &formulas[id]))
}

/// Whether `tree` asks for one path, and for no more than that some of its states have no path of some kind.
pub fn is_one_path_to_denials(formulas: &Formulas, tree: TreeId) -> bool {
    formulas.subtrees(tree).into_iter().all(|id| match formulas[id] {
        Tree::Not(claim) => is_one_path(formulas, claim),
        _ => !branches(formulas, &formulas[id]),
    })
}

/// An LTL formula for the ways in which one path can show that `tree` holds.
pub fn witnessed_by_a_path(aig: &mut Aig, formulas: &mut Formulas, tree: TreeId) -> PathId {
    on_one_path(aig, formulas, tree, Lit::FALSE)
}

/// An LTL formula for the ways in which adding one path to a model could make `tree` hold.
/// The states with `is_new` have had no path before.
pub fn shown_or_doubted_by_a_path(aig: &mut Aig, formulas: &mut Formulas, tree: TreeId, is_new: Lit) -> PathId {
    if !is_one_path_to_denials(formulas, tree) {
        return formulas.path(aig, Path::Atom(Lit::TRUE));
    }
    // That there is no path of some kind can become true only in a new state.
    on_one_path(aig, formulas, tree, is_new)
}

/// Where a formula may need several paths, this asks one path to serve for all. That there is no
/// path of some kind is taken to be true only where `may_deny` holds, and this one does not reach the goal.
fn on_one_path(aig: &mut Aig, formulas: &mut Formulas, root: TreeId, may_deny: Lit) -> PathId {
    let never = formulas.path(aig, Path::Atom(Lit::FALSE));
    let mut paths = FxHashMap::default();
    for id in formulas.subtrees(root) {
        let part = |id: &TreeId| paths[id];
        let path = match &formulas[id] {
            Tree::Atom(lit) => Path::Atom(*lit),
            &Tree::Not(claim) => {
                let goal = if let Tree::Until(_, goal) = formulas[claim] { formulas.tree_atom(goal) } else { None };
                let misses = formulas.path(aig, Path::Atom(!goal.unwrap_or(Lit::FALSE)));
                Path::And(formulas.path(aig, Path::Atom(may_deny)), formulas.path(aig, Path::Release(never, misses)))
            }
            Tree::And(a, b) => Path::And(part(a), part(b)),
            Tree::Or(a, b) => Path::Or(part(a), part(b)),
            Tree::Next(a) => Path::Next(part(a)),
            Tree::Until(hold, goal) => Path::Until(part(hold), part(goal)),
            Tree::Always(_, recurring) if !recurring.is_empty() => Path::Atom(Lit::FALSE),
            Tree::Always(hold, _) => Path::Release(never, part(hold)),
            Tree::Countdown(Countdown { stay, exit, last, steps }) => {
                Path::Countdown(Countdown { stay: part(stay), exit: part(exit), last: part(last), steps: *steps })
            }
        };
        paths.insert(id, formulas.path(aig, path));
    }
    paths[&root]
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
