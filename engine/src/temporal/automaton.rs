//! Rewrites "some path satisfies this LTL formula" as CTL, which needs no monitor and no search of a product.
//!
//! That works when the formula's automaton has no cycle but self-loops, as for the violation of nearly every
//! requirement: each state then becomes `E [loop U (exit | EG loop)]`.

use rustc_hash::FxHashMap;

use super::moves::{Duties, Expansion};
use crate::circuit::{Aig, Countdown, Formulas, Lit, Path, PathId, Tree, TreeId};
use crate::stack::deep;

/// A formula that takes more steps than this to expand is left to a monitor.
const MAX_WORK: usize = 4000;

/// A state with a bounded operator, which stands for as many states as that has steps.
struct Clock {
    steps: u32,
    /// The operator one step later, and the state then.
    ticked: PathId,
    later: Duties,
    expired: Duties,
}

struct Builder<'a> {
    expansion: Expansion<'a>,
    /// `None` while a state is being built, so that a cycle through it is noticed.
    states: FxHashMap<Duties, Option<TreeId>>,
}

/// The atoms of `path` must read only state.
pub fn as_tree(aig: &mut Aig, formulas: &mut Formulas, path: PathId) -> Option<TreeId> {
    if let Path::Or(a, b) = formulas[path] {
        let (a, b) = (deep(|| as_tree(aig, formulas, a))?, deep(|| as_tree(aig, formulas, b))?);
        return Some(formulas.tree(aig, Tree::Or(a, b)));
    }
    let mut builder =
        Builder { expansion: Expansion { aig, formulas, allowance: MAX_WORK }, states: FxHashMap::default() };
    let duties = builder.expansion.essential([path].into());
    builder.state(duties)
}

impl Builder<'_> {
    fn grow(&mut self, tree: Tree) -> TreeId {
        self.expansion.formulas.tree(self.expansion.aig, tree)
    }

    /// The bounded operator among `duties` whose steps all look alike. `None` if there are several, or it may be renewed.
    fn clock(&mut self, duties: &Duties) -> Option<Option<Clock>> {
        let formulas = &*self.expansion.formulas;
        let as_clock = |&id: &PathId| match formulas[id] {
            Path::Countdown(timed) if timed.steps > 1 => Some((id, timed)),
            _ => None,
        };
        let Some((id, timed)) = duties.iter().find_map(as_clock) else { return Some(None) };
        let others = duties - &Duties::from([id]);
        if others.iter().any(|other| as_clock(other).is_some() || formulas.subpaths(*other).contains(&id)) {
            return None;
        }
        let ticked = self.expansion.ticked(timed);
        let [later, expired] = [ticked, timed.last].map(|id| self.expansion.essential(&others | &Duties::from([id])));
        later.contains(&ticked).then_some(Some(Clock { steps: timed.steps, ticked, later, expired }))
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
        let clock = self.clock(&duties)?;
        let same = clock.as_ref().map_or(&duties, |clock| &clock.later);
        for step in self.expansion.moves(&duties)? {
            let guard = self.expansion.aig.all(step.guard);
            if step.next == *same {
                loops.push((guard, step.postponed));
            } else if clock.as_ref().is_some_and(|clock| step.next.contains(&clock.ticked)) {
                return None;
            } else {
                let either = exits.entry(step.next).or_insert(Lit::FALSE);
                *either = self.expansion.aig.or(*either, guard);
            }
        }
        let mut goal = self.grow(Tree::Atom(Lit::FALSE));
        for (next, guard) in exits {
            let rest = deep(|| self.state(next))?;
            let (guard, rest) = (self.grow(Tree::Atom(guard)), self.grow(Tree::Next(rest)));
            let exit = self.grow(Tree::And(guard, rest));
            goal = self.grow(Tree::Or(goal, exit));
        }
        let stay = self.expansion.aig.any(loops.iter().map(|(guard, _)| *guard));
        let stay = self.grow(Tree::Atom(stay));
        if let Some(Clock { steps, expired, .. }) = clock {
            let last = deep(|| self.state(expired))?;
            let tree = self.grow(Tree::Countdown(Countdown { stay, exit: goal, last, steps }));
            self.states.insert(duties, Some(tree));
            return Some(tree);
        }
        let mut tree = self.grow(Tree::Until(stay, goal));
        let promises: Duties = loops.iter().flat_map(|(_, postponed)| postponed).copied().collect();
        let keeps =
            |promise| loops.iter().filter(move |(_, postponed)| !postponed.contains(&promise)).map(|(guard, _)| *guard);
        let recurring: Vec<Lit> = promises.into_iter().map(|promise| self.expansion.aig.any(keeps(promise))).collect();
        if !recurring.contains(&Lit::FALSE) {
            let forever = self.grow(Tree::Always(stay, recurring));
            tree = self.grow(Tree::Or(tree, forever));
        }
        self.states.insert(duties, Some(tree));
        Some(tree)
    }
}
