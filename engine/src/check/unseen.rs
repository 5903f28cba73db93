//! Keeps a formula from failing because of something that did not happen.
//!
//! At a dead end no input is given, and a run that is cut short has no further steps. The circuit still has values for
//! those, so each atom of a violation is made to hold only where it does whatever they are. That is found by
//! three-valued simulation.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::{Aig, Formulas, Gate, Latch, LeafKind, Lit, Path, PathId, Walker};
use crate::stack::deep;
use crate::temporal::Observers;

/// Where a run is cut short. Both conditions are false on runs that are not.
#[derive(Clone, Copy, Default)]
pub struct Cut {
    /// This is the last state that is seen.
    pub is_last: Lit,
    /// The last state lies before this one.
    pub is_over: Lit,
}

/// On which steps each part of the move is not seen.
#[derive(Clone, Copy, Default)]
pub struct Blind {
    pub to_inputs: Lit,
    pub to_next_values: Lit,
}

/// On which steps each kind of value is not seen.
#[derive(Clone, Default)]
pub struct Unseen {
    blind: Blind,
    anything: Lit,
    /// For each node, the condition that what is seen does not decide it.
    unknown: FxHashMap<Lit, Lit>,
    /// The observers that remember an input, each with its function, and how many observers have been looked at.
    remembering_inputs: FxHashMap<Lit, Lit>,
    observers: usize,
}

impl Unseen {
    pub fn new(blind: Blind, anything: Lit) -> Unseen {
        Unseen { blind, anything, ..Unseen::default() }
    }

    /// `violation` with each atom true only where what is seen makes it so.
    pub fn certain(
        &mut self,
        aig: &mut Aig,
        formulas: &mut Formulas,
        observers: &mut Observers,
        violation: PathId,
    ) -> PathId {
        if [self.blind.to_inputs, self.blind.to_next_values, self.anything] == [Lit::FALSE; 3] {
            return violation;
        }
        self.look_at_new_observers(aig, observers);

        formulas.rewrite_path(aig, violation, |aig, _, path| match path {
            Path::Atom(lit) if !lit.is_constant() => {
                let unknown = self.unknown(aig, observers, lit);
                Path::Atom(aig.all([lit, !unknown, !self.anything]))
            }
            other => other,
        })
    }

    /// An observer reads only itself and those before it, so one pass finds all that remember an input.
    fn look_at_new_observers(&mut self, aig: &Aig, observers: &Observers) {
        let mut walker = Walker::default();
        for latch in &observers.latches[self.observers..] {
            let step = latch.step.expect("an observer has a function");
            let leaves: FxHashSet<Lit> = walker.leaves(aig, [step]).into_iter().map(|(lit, _)| lit).collect();
            let is_input = |leaf: &Lit| aig.kind(*leaf) == Some(LeafKind::Input);
            if leaves.iter().any(|leaf| is_input(leaf) || self.remembering_inputs.contains_key(leaf)) {
                self.remembering_inputs.insert(latch.now, step);
            }
        }
        self.observers = observers.latches.len();
    }

    fn unknown(&mut self, aig: &mut Aig, observers: &mut Observers, lit: Lit) -> Lit {
        let node = lit.positive();
        if let Some(&known) = self.unknown.get(&node) {
            return known;
        }
        let unknown = deep(|| match aig.gate(node) {
            Gate::False => Lit::FALSE,
            Gate::And(left, right) => {
                let left_unknown = self.unknown(aig, observers, left);
                let right_unknown = self.unknown(aig, observers, right);
                let either = aig.or(left_unknown, right_unknown);
                if either == Lit::FALSE {
                    return either;
                }
                let left_may_hold = aig.or(left, left_unknown);
                let right_may_hold = aig.or(right, right_unknown);
                aig.all([either, left_may_hold, right_may_hold])
            }
            Gate::Leaf(leaf) => match leaf.kind {
                LeafKind::Input => self.blind.to_inputs,
                LeafKind::Next => self.blind.to_next_values,
                LeafKind::Choice => aig.or(self.blind.to_inputs, self.blind.to_next_values),
                LeafKind::Now => self.unknown_memory(aig, observers, node),
            },
        });
        self.unknown.insert(node, unknown);
        unknown
    }

    /// An observer of an input gets a second latch, which says that it holds a value that was not seen.
    fn unknown_memory(&mut self, aig: &mut Aig, observers: &mut Observers, latch: Lit) -> Lit {
        let Some(&step) = self.remembering_inputs.get(&latch) else { return Lit::FALSE };
        let is_unknown = Latch::single(aig, false);
        self.unknown.insert(latch, is_unknown.now);

        let step = Some(self.unknown(aig, observers, step));
        observers.latches.push(Latch { step, ..is_unknown });
        is_unknown.now
    }
}

/// The part of `violation` that finitely many steps can show: whatever would have to last forever must end.
pub fn finite_part(aig: &mut Aig, formulas: &mut Formulas, violation: PathId, cut: Cut) -> PathId {
    let is_seen = formulas.path(aig, Path::Atom(!cut.is_over));
    formulas.rewrite_path(aig, violation, |aig, formulas, path| match path {
        Path::Release(release, hold) => Path::Until(hold, formulas.path(aig, Path::And(release, hold))),
        // There is no step beyond the end to look back from.
        Path::Yesterday(..) | Path::Since(..) | Path::Triggered(..) => Path::And(is_seen, formulas.path(aig, path)),
        other => other,
    })
}
