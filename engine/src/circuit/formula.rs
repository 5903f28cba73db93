//! Temporal formulas over literals. Equal formulas get equal ids, which is how properties share their fixpoints.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Aig, Lit};
use crate::stack::deep;

/// Ids grow from operands to the formulas that hold them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PathId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TreeId(u32);

/// A bounded operator. With no steps left it is `last`; otherwise it is `exit`, or `stay` and itself one step later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Countdown<Id> {
    /// If this is `last`, then `exit` implies it.
    pub stay: Id,
    pub exit: Id,
    pub last: Id,
    pub steps: u32,
}

/// LTL in negation normal form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Path {
    Atom(Lit),
    /// In `And` and `Or`, an atom comes first.
    And(PathId, PathId),
    Or(PathId, PathId),
    Next(PathId),
    Until(PathId, PathId),
    Release(PathId, PathId),
    Countdown(Countdown<PathId>),
    /// The flag is its value at the first step.
    Yesterday(PathId, bool),
    Since(PathId, PathId),
    Triggered(PathId, PathId),
}

impl Path {
    pub fn map(self, image: impl Fn(PathId) -> PathId) -> Path {
        match self {
            Path::Atom(_) => self,
            Path::And(a, b) => Path::And(image(a), image(b)),
            Path::Or(a, b) => Path::Or(image(a), image(b)),
            Path::Next(a) => Path::Next(image(a)),
            Path::Until(a, b) => Path::Until(image(a), image(b)),
            Path::Release(a, b) => Path::Release(image(a), image(b)),
            Path::Countdown(Countdown { stay, exit, last, steps }) => {
                Path::Countdown(Countdown { stay: image(stay), exit: image(exit), last: image(last), steps })
            }
            Path::Yesterday(a, at_start) => Path::Yesterday(image(a), at_start),
            Path::Since(a, b) => Path::Since(image(a), image(b)),
            Path::Triggered(a, b) => Path::Triggered(image(a), image(b)),
        }
    }

    pub fn operands(self) -> impl Iterator<Item = PathId> {
        use Path::*;
        match self {
            Atom(_) => [None; 3],
            Next(a) | Yesterday(a, _) => [Some(a), None, None],
            And(a, b) | Or(a, b) | Until(a, b) | Release(a, b) | Since(a, b) | Triggered(a, b) => {
                [Some(a), Some(b), None]
            }
            Countdown(timed) => [timed.stay, timed.exit, timed.last].map(Some),
        }
        .into_iter()
        .flatten()
    }
}

/// CTL with existential operators only, which range over fair paths.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tree {
    Atom(Lit),
    Not(TreeId),
    And(TreeId, TreeId),
    Or(TreeId, TreeId),
    Next(TreeId),
    Until(TreeId, TreeId),
    /// A path on which the first operand always holds, and each of the state conditions recurs.
    Always(TreeId, Vec<Lit>),
    Countdown(Countdown<TreeId>),
}

#[derive(Default)]
pub struct Formulas {
    paths: Vec<Path>,
    path_ids: FxHashMap<Path, PathId>,
    trees: Vec<Tree>,
    tree_ids: FxHashMap<Tree, TreeId>,
}

impl std::ops::Index<PathId> for Formulas {
    type Output = Path;

    fn index(&self, id: PathId) -> &Path {
        &self.paths[id.0 as usize]
    }
}

impl std::ops::Index<TreeId> for Formulas {
    type Output = Tree;

    fn index(&self, id: TreeId) -> &Tree {
        &self.trees[id.0 as usize]
    }
}

impl Formulas {
    pub fn path_atom(&self, id: PathId) -> Option<Lit> {
        if let Path::Atom(lit) = self[id] { Some(lit) } else { None }
    }

    pub fn tree_atom(&self, id: TreeId) -> Option<Lit> {
        if let Tree::Atom(lit) = self[id] { Some(lit) } else { None }
    }

    /// Adds a formula, folding what is constant or not temporal.
    pub fn path(&mut self, aig: &mut Aig, path: Path) -> PathId {
        let atom = |id| self.path_atom(id);
        let constant = |id| atom(id).is_some_and(Lit::is_constant);
        let path = match path {
            Path::And(a, b) | Path::Or(a, b) => {
                let or = matches!(path, Path::Or(..));
                let join = if or { Path::Or } else { Path::And };
                let (a, b) = if (atom(a).is_none(), a) <= (atom(b).is_none(), b) { (a, b) } else { (b, a) };
                match (atom(a), self[b]) {
                    _ if a == b => return a,
                    (Some(x), Path::Atom(y)) => Path::Atom(if or { aig.or(x, y) } else { aig.and(x, y) }),
                    (Some(x), _) if x.is_constant() => return if x == Lit::constant(or) { a } else { b },
                    (Some(_), Path::And(c, rest) | Path::Or(c, rest))
                        if self[b] == join(c, rest) && atom(c).is_some() =>
                    {
                        let both = self.path(aig, join(a, c));
                        return self.path(aig, join(both, rest));
                    }
                    _ => join(a, b),
                }
            }
            Path::Next(b) | Path::Until(_, b) | Path::Release(_, b) if constant(b) => return b,
            Path::Countdown(timed) if timed.steps == 0 => return timed.last,
            Path::Until(a, b) if a == b || atom(a) == Some(Lit::FALSE) => return b,
            Path::Release(a, b) if a == b || atom(a) == Some(Lit::TRUE) => return b,
            Path::Until(a, b) if matches!(self[b], Path::Until(inner, _) if inner == a) => return b,
            Path::Release(a, b) if matches!(self[b], Path::Release(inner, _) if inner == a) => return b,
            _ => path,
        };
        *self.path_ids.entry(path).or_insert_with(|| {
            self.paths.push(path);
            PathId(self.paths.len() as u32 - 1)
        })
    }

    /// Adds a formula, folding what is constant or not temporal. Only states with a fair path are ever judged.
    pub fn tree(&mut self, aig: &mut Aig, tree: Tree) -> TreeId {
        let atom = |id| self.tree_atom(id);
        let constant = |id| atom(id).is_some_and(Lit::is_constant);
        let tree = match tree {
            Tree::Not(a) => match self[a] {
                Tree::Atom(lit) => Tree::Atom(!lit),
                Tree::Not(inner) => return inner,
                // Negation goes inward, so that a failure to hold everywhere shows up as `Until(true, ..)`.
                Tree::And(x, y) | Tree::Or(x, y) => {
                    let join = if matches!(self[a], Tree::And(..)) { Tree::Or } else { Tree::And };
                    let [x, y] = deep(|| [x, y].map(|side| self.tree(aig, Tree::Not(side))));
                    return self.tree(aig, join(x, y));
                }
                _ => tree,
            },
            Tree::And(a, b) | Tree::Or(a, b) => {
                let or = matches!(tree, Tree::Or(..));
                match (atom(a), atom(b)) {
                    _ if a == b => return a,
                    (Some(x), Some(y)) => Tree::Atom(if or { aig.or(x, y) } else { aig.and(x, y) }),
                    (Some(x), _) if x.is_constant() => return if x == Lit::constant(or) { a } else { b },
                    (_, Some(y)) if y.is_constant() => return if y == Lit::constant(or) { b } else { a },
                    _ => tree,
                }
            }
            Tree::Next(b) | Tree::Until(_, b) if constant(b) => return b,
            Tree::Countdown(timed) if timed.steps == 0 => return timed.last,
            Tree::Until(a, b) if a == b || atom(a) == Some(Lit::FALSE) => return b,
            Tree::Always(a, _) if atom(a) == Some(Lit::FALSE) => return a,
            _ => tree,
        };
        *self.tree_ids.entry(tree).or_insert_with_key(|tree| {
            self.trees.push(tree.clone());
            TreeId(self.trees.len() as u32 - 1)
        })
    }

    /// The subformulas of `root`, itself included, operands first.
    pub fn subpaths(&self, root: PathId) -> Vec<PathId> {
        let mut found = BTreeSet::new();
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(self[id].operands());
            }
        }
        found.into_iter().collect()
    }

    /// Rebuilds `root` from its atoms up: `replace` sees each formula with its operands rewritten.
    pub fn rewrite_path(
        &mut self,
        aig: &mut Aig,
        root: PathId,
        mut replace: impl FnMut(&mut Aig, &mut Formulas, Path) -> Path,
    ) -> PathId {
        let mut images = FxHashMap::default();
        for id in self.subpaths(root) {
            let rebuilt = self[id].map(|operand| images[&operand]);
            let replaced = replace(aig, self, rebuilt);
            images.insert(id, self.path(aig, replaced));
        }
        images[&root]
    }

    pub fn path_atoms(&self, root: PathId) -> Vec<Lit> {
        self.subpaths(root).into_iter().filter_map(|id| self.path_atom(id)).collect()
    }

    /// The subformulas of `root`, itself included, operands first.
    pub fn subtrees(&self, root: TreeId) -> Vec<TreeId> {
        let mut found = BTreeSet::new();
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            if !found.insert(id) {
                continue;
            }
            match &self[id] {
                Tree::Atom(_) => {}
                Tree::Not(a) | Tree::Next(a) | Tree::Always(a, _) => pending.push(*a),
                Tree::And(a, b) | Tree::Or(a, b) | Tree::Until(a, b) => pending.extend([*a, *b]),
                Tree::Countdown(timed) => pending.extend([timed.stay, timed.exit, timed.last]),
            }
        }
        found.into_iter().collect()
    }

    pub fn tree_atoms(&self, root: TreeId) -> Vec<Lit> {
        let mut atoms = Vec::new();
        for id in self.subtrees(root) {
            match &self[id] {
                Tree::Atom(lit) => atoms.push(*lit),
                Tree::Always(_, recurring) => atoms.extend(recurring),
                _ => {}
            }
        }
        atoms
    }

    /// The formula that `root` says is reachable, if that is all it says.
    pub fn as_eventually(&self, root: TreeId) -> Option<TreeId> {
        match self[root] {
            Tree::Until(hold, goal) if self.tree_atom(hold) == Some(Lit::TRUE) => Some(goal),
            _ => None,
        }
    }
}
