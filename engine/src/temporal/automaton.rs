//! Rewrites "some path satisfies this LTL formula" as CTL, which needs no monitor and no search of a product.
//!
//! That works when the formula's automaton has no cycle but self-loops, as for the violation of nearly every
//! requirement: each state then becomes `E [loop U (exit | EG loop)]`.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::circuit::{Aig, Formulas, Lit, Path, PathId, Tree, TreeId};
use crate::source::deep;

/// A formula that takes more steps than this to expand is left to a monitor.
const MAX_WORK: usize = 4000;

/// The formulas that the rest of the path must satisfy.
type Duties = BTreeSet<PathId>;

#[derive(Clone, Default)]
struct Move {
    guard: Vec<Lit>,
    /// The guard and some of its consequences, for spotting contradictions and needless moves.
    facts: BTreeSet<Lit>,
    next: Duties,
    postponed: Duties,
    expanded: Duties,
}

impl Move {
    fn replaces(&self, other: &Move) -> bool {
        self.guard.iter().all(|lit| other.facts.contains(lit))
            && self.next.is_subset(&other.next)
            && self.postponed.is_subset(&other.postponed)
    }
}

struct Builder<'a> {
    aig: &'a mut Aig,
    formulas: &'a mut Formulas,
    /// `None` while a state is being built, so that a cycle through it is noticed.
    states: FxHashMap<Duties, Option<TreeId>>,
    work: usize,
}

/// The atoms of `path` must read only state.
pub fn as_tree(aig: &mut Aig, formulas: &mut Formulas, path: PathId) -> Option<TreeId> {
    if let Path::Or(a, b) = formulas[path] {
        let (a, b) = (deep(|| as_tree(aig, formulas, a))?, deep(|| as_tree(aig, formulas, b))?);
        return Some(formulas.tree(aig, Tree::Or(a, b)));
    }
    let mut builder = Builder { aig, formulas, states: FxHashMap::default(), work: 0 };
    let duties = builder.essential([path].into());
    builder.state(duties)
}

impl Builder<'_> {
    fn conjuncts(&self, id: PathId, into: &mut Duties) {
        match self.formulas[id] {
            Path::And(a, b) => [a, b].into_iter().for_each(|side| deep(|| self.conjuncts(side, into))),
            _ => drop(into.insert(id)),
        }
    }

    /// `duties` without those that another demands anyway, as `G F p` demands `F p`.
    fn essential(&self, duties: Duties) -> Duties {
        let (mut all, mut implied) = (Duties::new(), Duties::new());
        duties.into_iter().for_each(|id| self.conjuncts(id, &mut all));
        for &id in &all {
            if let Path::Release(_, hold) = self.formulas[id] {
                self.conjuncts(hold, &mut implied);
            }
        }
        &all - &implied
    }

    /// Adds `lit` to the guard, unless that contradicts it.
    fn assume(&self, step: &mut Move, lit: Lit) -> bool {
        let (mut pending, mut room) = (vec![lit], 12);
        while let Some(fact) = pending.pop() {
            if fact == Lit::FALSE || step.facts.contains(&!fact) {
                return false;
            }
            if step.facts.insert(fact) && !fact.is_negated() && room > 0 {
                room -= 1;
                pending.splice(..0, self.aig.operands(fact).into_iter().flat_map(<[Lit; 2]>::from));
            }
        }
        step.guard.extend((lit != Lit::TRUE).then_some(lit));
        true
    }

    fn moves(&mut self, duties: &Duties) -> Option<Vec<Move>> {
        let mut moves: Vec<Move> = Vec::new();
        let mut open = vec![(Move::default(), duties.iter().copied().collect::<Vec<_>>())];
        'branches: while let Some((mut step, mut todo)) = open.pop() {
            while let Some(id) = todo.pop() {
                self.work += 1;
                if self.work > MAX_WORK {
                    return None;
                }
                if !step.expanded.insert(id) {
                    continue;
                }
                let mut fork = |step: &Move, with: PathId| open.push((step.clone(), [&todo[..], &[with]].concat()));
                match self.formulas[id] {
                    Path::Atom(lit) if self.assume(&mut step, lit) => {}
                    Path::Atom(_) => continue 'branches,
                    Path::And(a, b) => todo.extend([b, a]),
                    Path::Or(a, b) => {
                        fork(&step, a);
                        if self.formulas.path_atom(a).is_some_and(|lit| !self.assume(&mut step, !lit)) {
                            continue 'branches;
                        }
                        todo.push(b);
                    }
                    Path::Next(a) => drop(step.next.insert(a)),
                    Path::Until(hold, goal) => {
                        fork(&step, goal);
                        step.next.insert(id);
                        step.postponed.insert(id);
                        todo.push(hold);
                    }
                    Path::Release(release, hold) => {
                        open.push((step.clone(), [&todo[..], &[hold, release]].concat()));
                        step.next.insert(id);
                        todo.push(hold);
                    }
                    Path::Yesterday(..) | Path::Since(..) | Path::Triggered(..) => return None,
                }
            }
            step.next = self.essential(std::mem::take(&mut step.next));
            if !moves.iter().any(|known| known.replaces(&step)) {
                moves.retain(|known| !step.replaces(known));
                moves.push(step);
            }
        }
        Some(moves)
    }

    fn grow(&mut self, tree: Tree) -> TreeId {
        self.formulas.tree(self.aig, tree)
    }

    fn state(&mut self, duties: Duties) -> Option<TreeId> {
        if let Some(known) = self.states.get(&duties) {
            return *known;
        }
        if duties.is_empty() {
            return Some(self.grow(Tree::Atom(Lit::TRUE)));
        }
        self.states.insert(duties.clone(), None);
        let (mut loops, mut exits) = (Vec::new(), std::collections::BTreeMap::<Duties, Lit>::new());
        for step in self.moves(&duties)? {
            let guard = self.aig.all(step.guard);
            if step.next == duties {
                loops.push((guard, step.postponed));
            } else {
                let either = exits.entry(step.next).or_insert(Lit::FALSE);
                *either = self.aig.or(*either, guard);
            }
        }
        let mut goal = self.grow(Tree::Atom(Lit::FALSE));
        for (next, guard) in exits {
            let rest = deep(|| self.state(next))?;
            let (guard, rest) = (self.grow(Tree::Atom(guard)), self.grow(Tree::Next(rest)));
            let exit = self.grow(Tree::And(guard, rest));
            goal = self.grow(Tree::Or(goal, exit));
        }
        let stay = self.aig.any(loops.iter().map(|(guard, _)| *guard));
        let stay = self.grow(Tree::Atom(stay));
        let mut tree = self.grow(Tree::Until(stay, goal));
        let promises: Duties = loops.iter().flat_map(|(_, postponed)| postponed).copied().collect();
        let keeps =
            |promise| loops.iter().filter(move |(_, postponed)| !postponed.contains(&promise)).map(|(guard, _)| *guard);
        let recurring: Vec<Lit> = promises.into_iter().map(|promise| self.aig.any(keeps(promise))).collect();
        if !recurring.contains(&Lit::FALSE) {
            let forever = self.grow(Tree::Always(stay, recurring));
            tree = self.grow(Tree::Or(tree, forever));
        }
        self.states.insert(duties, Some(tree));
        Some(tree)
    }
}
