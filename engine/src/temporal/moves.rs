//! The ways in which one step can meet a set of LTL formulas, which are the transitions of their automaton.

use std::collections::BTreeSet;

use crate::circuit::{Aig, Countdown, Formulas, Lit, Path, PathId};
use crate::stack::deep;

/// The formulas that the rest of the path must satisfy.
pub type Duties = BTreeSet<PathId>;

#[derive(Clone, Default)]
pub struct Move {
    pub guard: Vec<Lit>,
    /// The guard and some of its consequences, for spotting contradictions and needless moves.
    facts: BTreeSet<Lit>,
    pub next: Duties,
    /// The untils whose goal is put off.
    pub postponed: Duties,
    expanded: Duties,
}

impl Move {
    fn replaces(&self, other: &Move, aig: &Aig) -> bool {
        let is_known = |lit: Lit| other.facts.contains(&lit);
        let parts_are_known =
            |lit: Lit| !lit.is_negated() && aig.operands(lit).is_some_and(|(a, b)| is_known(a) && is_known(b));
        self.guard.iter().all(|&lit| is_known(lit) || parts_are_known(lit))
            && self.next.is_subset(&other.next)
            && self.postponed.is_subset(&other.postponed)
    }
}

pub struct Expansion<'a> {
    pub aig: &'a mut Aig,
    pub formulas: &'a mut Formulas,
    /// The work that may still be done.
    pub allowance: usize,
}

impl Expansion<'_> {
    fn conjuncts(&self, id: PathId, into: &mut Duties) {
        match self.formulas[id] {
            Path::And(a, b) => [a, b].into_iter().for_each(|side| deep(|| self.conjuncts(side, into))),
            _ => drop(into.insert(id)),
        }
    }

    /// `duties` without those that another demands anyway, as `G F p` demands `F p`.
    pub fn essential(&self, duties: Duties) -> Duties {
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

    /// `None` if the duties look back, or take more than the allowance.
    pub fn moves(&mut self, duties: &Duties) -> Option<Vec<Move>> {
        let mut moves: Vec<Move> = Vec::new();
        let mut open = vec![(Move::default(), duties.iter().copied().collect::<Vec<_>>())];
        'branches: while let Some((mut step, mut todo)) = open.pop() {
            while let Some(id) = todo.pop() {
                self.allowance = self.allowance.checked_sub(1)?;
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
                    Path::Countdown(timed) => {
                        fork(&step, timed.exit);
                        step.next.insert(self.ticked(timed));
                        todo.push(timed.stay);
                    }
                    Path::Yesterday(..) | Path::Since(..) | Path::Triggered(..) => return None,
                }
            }
            step.next = self.essential(std::mem::take(&mut step.next));
            if !moves.iter().any(|known| known.replaces(&step, self.aig)) {
                moves.retain(|known| !step.replaces(known, self.aig));
                moves.push(step);
            }
        }
        Some(moves)
    }

    /// The bounded operator one step later.
    pub fn ticked(&mut self, timed: Countdown<PathId>) -> PathId {
        self.formulas.path(self.aig, Path::Countdown(Countdown { steps: timed.steps - 1, ..timed }))
    }
}
