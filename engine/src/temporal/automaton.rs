//! Rewrites "some path satisfies this LTL formula" as CTL, which needs no monitor and no search of a product.
//!
//! That works when the formula's automaton is very weak: it has no cycle but self-loops, as for the violation of nearly
//! every requirement. Each state then becomes `E [loop U (exit | EG loop)]`. Compare Maidl, "The common fragment of CTL
//! and LTL" (2000).

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::tableau::{Obligations, Tableau};
use crate::circuit::{Aig, Countdown, Formulas, Lit, Path, PathId, Tree, TreeId};
use crate::stack::deep;

/// A formula that takes more steps than this to expand, and so many for each level of its temporal operators, is
/// left to a monitor.
const MAX_WORK: usize = 4000;
const WORK_PER_LEVEL: usize = 200;

/// A state with bounded operators, which stands for as many states as the shortest of them has steps.
struct Clock {
    steps: u32,
    /// The operators one step later.
    ticked: Obligations,
    /// The state one step later.
    later: Obligations,
    /// The state once the steps are used up.
    expired: Obligations,
}

struct SelfLoop {
    guard: Lit,
    postponed: Obligations,
}

/// The transitions of one state.
#[derive(Default)]
struct Edges {
    loops: Vec<SelfLoop>,
    /// Each successor with the condition that leads to it.
    exits: BTreeMap<Obligations, Lit>,
}

struct Builder<'a> {
    tableau: Tableau<'a>,
    /// An entry is `None` while its state is being built, so that a cycle through it is noticed.
    states: FxHashMap<Obligations, Option<TreeId>>,
}

/// The CTL formula that holds where some path satisfies `path`, whose atoms must read only state.
pub fn as_tree(aig: &mut Aig, formulas: &mut Formulas, path: PathId) -> Option<TreeId> {
    if let Path::Or(a, b) = formulas[path] {
        let a = deep(|| as_tree(aig, formulas, a))?;
        let b = deep(|| as_tree(aig, formulas, b))?;
        return Some(formulas.tree(aig, Tree::Or(a, b)));
    }

    let allowance = MAX_WORK + WORK_PER_LEVEL * temporal_depth(formulas, path);
    let tableau = Tableau { aig, formulas, allowance };
    let initial = tableau.essential([path].into());
    Builder { tableau, states: FxHashMap::default() }.state(initial)
}

/// A deep formula has many states, one after the other. A wide one has them in every combination.
fn temporal_depth(formulas: &Formulas, root: PathId) -> usize {
    let mut depths = FxHashMap::default();
    for id in formulas.subpaths(root) {
        let inner: usize = formulas[id].operands().map(|operand| depths[&operand]).max().unwrap_or(0);
        let is_temporal = !matches!(formulas[id], Path::Atom(_) | Path::And(..) | Path::Or(..));
        depths.insert(id, inner + usize::from(is_temporal));
    }
    depths[&root]
}

impl Builder<'_> {
    fn grow(&mut self, tree: Tree) -> TreeId {
        self.tableau.formulas.tree(self.tableau.aig, tree)
    }

    fn state(&mut self, obligations: Obligations) -> Option<TreeId> {
        if let Some(known) = self.states.get(&obligations) {
            return *known;
        }
        if obligations.is_empty() {
            return Some(self.grow(Tree::Atom(Lit::TRUE)));
        }
        self.states.insert(obligations.clone(), None);

        let (clock, Edges { loops, exits }) = self.clock_and_edges(&obligations)?;
        let exit = self.any_exit(exits)?;
        let stay = self.tableau.aig.any(loops.iter().map(|edge| edge.guard));
        let stay = self.grow(Tree::Atom(stay));

        let tree = match clock {
            Some(Clock { steps, expired, .. }) => {
                let last = deep(|| self.state(expired))?;
                self.grow(Tree::Countdown(Countdown { stay, exit, last, steps }))
            }
            None => self.leave_or_loop(stay, exit, &loops),
        };
        self.states.insert(obligations, Some(tree));
        Some(tree)
    }

    fn clock_and_edges(&mut self, obligations: &Obligations) -> Option<(Option<Clock>, Edges)> {
        let running: Vec<_> = obligations.iter().filter_map(|&id| self.long_countdown(id)).collect();
        if !running.is_empty() {
            if let Some(clock) = self.clock(obligations, &running)
                && let Some(edges) = self.edges(obligations, Some(&clock))
            {
                return Some((Some(clock), edges));
            }

            // A condition on this step alone sets it apart from those that follow, so it is taken with no clock.
            if !obligations.iter().any(|&id| self.tableau.formulas.path_atom(id).is_some()) {
                return None;
            }
        }
        Some((None, self.edges(obligations, None)?))
    }

    /// The formula `id` with its operands, if it is a bounded operator of more than one step.
    fn long_countdown(&self, id: PathId) -> Option<(PathId, Countdown<PathId>)> {
        match self.tableau.formulas[id] {
            Path::Countdown(countdown) if countdown.steps > 1 => Some((id, countdown)),
            _ => None,
        }
    }

    /// The clock of the bounded operators that are `running`. `None` if their steps do not all look alike, because one
    /// may be renewed.
    fn clock(&mut self, obligations: &Obligations, running: &[(PathId, Countdown<PathId>)]) -> Option<Clock> {
        let ids: Obligations = running.iter().map(|&(id, _)| id).collect();
        for &id in obligations {
            if self.tableau.formulas.subpaths(id).iter().any(|part| *part != id && ids.contains(part)) {
                return None;
            }
        }

        let steps = running.iter().map(|(_, countdown)| countdown.steps).min().expect("an operator is running");
        let [ticked, run_out]: [Obligations; 2] = [1, steps]
            .map(|taken| running.iter().map(|&(_, countdown)| self.tableau.ticked(countdown, taken)).collect());

        let others = obligations - &ids;
        let later = self.tableau.essential(&others | &ticked);
        let expired = self.tableau.essential(&others | &run_out);
        if !ticked.is_subset(&later) {
            return None;
        }
        Some(Clock { steps, ticked, later, expired })
    }

    /// `None` if a transition leaves the state while its clock goes on running.
    fn edges(&mut self, obligations: &Obligations, clock: Option<&Clock>) -> Option<Edges> {
        let same_state = clock.map_or(obligations, |clock| &clock.later);
        let mut edges = Edges::default();
        for transition in self.tableau.transitions(obligations)? {
            let guard = self.tableau.aig.all(transition.guard);
            if transition.next == *same_state {
                edges.loops.push(SelfLoop { guard, postponed: transition.postponed });
            } else if clock.is_some_and(|clock| !transition.next.is_disjoint(&clock.ticked)) {
                return None;
            } else {
                let either = edges.exits.entry(transition.next).or_insert(Lit::FALSE);
                *either = self.tableau.aig.or(*either, guard);
            }
        }
        Some(edges)
    }

    /// The disjunction of `guard & EX successor` over `exits`.
    fn any_exit(&mut self, exits: BTreeMap<Obligations, Lit>) -> Option<TreeId> {
        let mut any = self.grow(Tree::Atom(Lit::FALSE));
        for (successor, guard) in exits {
            let successor = deep(|| self.state(successor))?;
            let guard = self.grow(Tree::Atom(guard));
            let rest = self.grow(Tree::Next(successor));
            let exit = self.grow(Tree::And(guard, rest));
            any = self.grow(Tree::Or(any, exit));
        }
        Some(any)
    }

    /// `E [stay U exit] | EG stay`, where a path that stays must fulfil each until infinitely often.
    fn leave_or_loop(&mut self, stay: TreeId, exit: TreeId, loops: &[SelfLoop]) -> TreeId {
        let leaves = self.grow(Tree::Until(stay, exit));

        let untils: Obligations = loops.iter().flat_map(|edge| &edge.postponed).copied().collect();
        let mut recurring = Vec::new();
        for until in untils {
            let fulfilling = loops.iter().filter(|edge| !edge.postponed.contains(&until));
            recurring.push(self.tableau.aig.any(fulfilling.map(|edge| edge.guard)));
        }
        if recurring.contains(&Lit::FALSE) {
            return leaves;
        }

        let forever = self.grow(Tree::Always(stay, recurring));
        self.grow(Tree::Or(leaves, forever))
    }
}
