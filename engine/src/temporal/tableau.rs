//! The ways in which one step can meet a set of LTL formulas, which are the transitions of their automaton.
//!
//! This is the tableau of Gerth, Peled, Vardi and Wolper, "Simple on-the-fly automatic verification of linear temporal
//! logic" (1995), with acceptance on transitions as in Couvreur, "On-the-fly verification of linear temporal logic" (1999).

use std::collections::BTreeSet;

use crate::circuit::{Aig, Countdown, Formulas, Lit, Path, PathId, chain};
use crate::stack::deep;

/// How many gates of one condition are opened to find its consequences.
const MAX_OPENED_GATES: usize = 12;

/// The formulas that the rest of the path must satisfy.
pub type Obligations = BTreeSet<PathId>;

#[derive(Clone, Default)]
pub struct Transition {
    pub guard: Vec<Lit>,
    /// The guard and some of its consequences, for spotting contradictions and needless transitions.
    facts: BTreeSet<Lit>,
    pub next: Obligations,
    /// The untils whose goal is put off.
    pub postponed: Obligations,
    expanded: Obligations,
}

impl Transition {
    /// Whether it can be taken wherever `other` can, and leaves no more to do.
    fn subsumes(&self, other: &Transition, aig: &Aig) -> bool {
        let is_known = |lit: Lit| other.facts.contains(&lit);
        let parts_are_known =
            |lit: Lit| !lit.is_negated() && aig.operands(lit).is_some_and(|(a, b)| is_known(a) && is_known(b));

        self.guard.iter().all(|&lit| is_known(lit) || parts_are_known(lit))
            && self.next.is_subset(&other.next)
            && self.postponed.is_subset(&other.postponed)
    }

    /// Adds `lit` to the guard. Returns false if that contradicts it.
    fn assume(&mut self, lit: Lit, aig: &Aig) -> bool {
        let mut pending = vec![lit];
        let mut opened = 0;
        while let Some(fact) = pending.pop() {
            if fact == Lit::FALSE || self.facts.contains(&!fact) {
                return false;
            }
            if self.facts.insert(fact) && !fact.is_negated() && opened < MAX_OPENED_GATES {
                opened += 1;
                if let Some((a, b)) = aig.operands(fact) {
                    pending.splice(..0, [a, b]);
                }
            }
        }

        if lit != Lit::TRUE {
            self.guard.push(lit);
        }
        true
    }
}

/// A transition in the making, and the formulas that it has yet to meet.
struct Branch {
    transition: Transition,
    unexpanded: Vec<PathId>,
}

impl Branch {
    /// A copy that must also meet `formulas`.
    fn fork(&self, formulas: &[PathId]) -> Branch {
        Branch { transition: self.transition.clone(), unexpanded: [&self.unexpanded, formulas].concat() }
    }
}

pub struct Tableau<'a> {
    pub aig: &'a mut Aig,
    pub formulas: &'a mut Formulas,
    /// The work that may still be done.
    pub allowance: usize,
}

impl Tableau<'_> {
    fn conjuncts(&self, id: PathId, into: &mut Obligations) {
        if let Path::And(a, b) = self.formulas[id] {
            deep(|| self.conjuncts(a, into));
            deep(|| self.conjuncts(b, into));
        } else {
            into.insert(id);
        }
    }

    /// `obligations` without those that another demands anyway, as `G F p` demands `F p`.
    pub fn essential(&self, obligations: Obligations) -> Obligations {
        let mut all = Obligations::new();
        for id in obligations {
            self.conjuncts(id, &mut all);
        }

        let mut implied = Obligations::new();
        for &id in &all {
            if let Path::Release(_, hold) = self.formulas[id] {
                self.conjuncts(hold, &mut implied);
                // A release that has handed over to the next of its chain has nothing more to ask.
                if chain::link(self.formulas, id).is_some_and(|(_, next)| all.contains(&next)) {
                    implied.insert(id);
                }
            }
        }
        &all - &implied
    }

    /// The transitions that meet `obligations`. `None` if those look back, or take more than the allowance.
    pub fn transitions(&mut self, obligations: &Obligations) -> Option<Vec<Transition>> {
        let mut found: Vec<Transition> = Vec::new();
        let mut open =
            vec![Branch { transition: Transition::default(), unexpanded: obligations.iter().copied().collect() }];

        while let Some(mut branch) = open.pop() {
            let is_consistent = self.expand(&mut branch, &mut open)?;
            if !is_consistent {
                continue;
            }

            let mut transition = branch.transition;
            transition.next = self.essential(transition.next);
            if !found.iter().any(|known| known.subsumes(&transition, self.aig)) {
                found.retain(|known| !transition.subsumes(known, self.aig));
                found.push(transition);
            }
        }
        Some(found)
    }

    /// Follows `branch` to its end, and adds its alternatives to `open`. Returns whether its guard can hold.
    fn expand(&mut self, branch: &mut Branch, open: &mut Vec<Branch>) -> Option<bool> {
        while let Some(id) = branch.unexpanded.pop() {
            self.allowance = self.allowance.checked_sub(1)?;
            if !branch.transition.expanded.insert(id) {
                continue;
            }

            match self.formulas[id] {
                Path::Atom(lit) => {
                    if !branch.transition.assume(lit, self.aig) {
                        return Some(false);
                    }
                }
                Path::And(a, b) => branch.unexpanded.extend([b, a]),
                Path::Or(a, b) => {
                    open.push(branch.fork(&[a]));
                    if let Some(lit) = self.formulas.path_atom(a)
                        && !branch.transition.assume(!lit, self.aig)
                    {
                        return Some(false);
                    }
                    branch.unexpanded.push(b);
                }
                Path::Next(a) => {
                    branch.transition.next.insert(a);
                }
                Path::Until(hold, goal) => {
                    open.push(branch.fork(&[goal]));
                    branch.transition.next.insert(id);
                    branch.transition.postponed.insert(id);
                    branch.unexpanded.push(hold);
                }
                Path::Release(release, hold) => {
                    open.push(branch.fork(&[hold, release]));
                    branch.transition.next.insert(id);
                    branch.unexpanded.push(hold);
                }
                Path::Countdown(countdown) => {
                    open.push(branch.fork(&[countdown.exit]));
                    branch.transition.next.insert(self.ticked(countdown, 1));
                    branch.unexpanded.push(countdown.stay);
                }
                Path::Yesterday(..) | Path::Since(..) | Path::Triggered(..) => return None,
            }
        }
        Some(true)
    }

    /// The bounded operator so many `steps` later.
    pub fn ticked(&mut self, countdown: Countdown<PathId>, steps: u32) -> PathId {
        self.formulas.path(self.aig, Path::Countdown(Countdown { steps: countdown.steps - steps, ..countdown }))
    }
}
