//! A system in the form of hardware: every next value is a function of the state and of inputs.

use super::{Aig, BitTrace, Gate, LeafKind, Lit, Rewrite, System};

#[derive(Clone)]
pub struct Machine {
    pub aig: Aig,
    /// Each latch's leaf and its next value.
    pub latches: Vec<(Lit, Lit)>,
    /// Holds in the initial states, for some values of the choices in it.
    pub init: Lit,
    /// Holds on every step that may be taken.
    pub step: Lit,
    pub facts: Vec<Lit>,
    /// The leaves that traces report: as the source graph knows them, and as this one does.
    observed: Vec<(Lit, Lit)>,
    import: Rewrite,
}

impl Machine {
    pub fn new(source: &Aig, system: &System) -> Machine {
        let mut aig = Aig::default();
        let mut import = Rewrite::default();
        for latch in &system.latches {
            if let Some(step) = latch.step {
                import.replace(latch.next, step);
            }
        }

        // Copying the state leaves first keeps them in order, which `latch_of` relies on.
        for latch in &system.latches {
            import.copy(source, &mut aig, latch.now);
        }
        let local = system.map(|lit| import.copy(source, &mut aig, lit));
        debug_assert!(local.latches.is_sorted_by(|a, b| a.now < b.now), "each latch has a leaf of its own");

        let conjuncts = local.initial_conjuncts(&mut aig);
        let init = aig.all(conjuncts);
        let step = aig.all(local.step_constraints());
        let inputs = source.leaves_of(LeafKind::Input);
        let reported = system.latches.iter().map(|latch| latch.now).chain(inputs);
        Machine {
            latches: local.latches.iter().map(|latch| (latch.now, latch.next)).collect(),
            observed: reported.filter_map(|leaf| Some((leaf, import.image(leaf)?))).collect(),
            facts: local.facts().collect(),
            aig,
            init,
            step,
            import,
        }
    }

    /// `lit` of the source graph in this one.
    pub fn import(&mut self, source: &Aig, lit: Lit) -> Lit {
        self.import.copy(source, &mut self.aig, lit)
    }

    /// A new latch that starts false. Its next value is to be set in `latches`, at the index returned.
    pub fn add_latch(&mut self) -> (usize, Lit) {
        let now = self.aig.add_free(LeafKind::Now);
        self.init = self.aig.and(self.init, !now);
        self.latches.push((now, Lit::FALSE));
        (self.latches.len() - 1, now)
    }

    /// A new latch that holds the value that `lit` had on the step before.
    pub fn delayed(&mut self, lit: Lit) -> Lit {
        let (index, now) = self.add_latch();
        self.latches[index].1 = lit;
        now
    }

    /// The index of the latch whose leaf this is.
    pub fn latch_of(&self, leaf: Lit) -> Option<usize> {
        self.latches.binary_search_by_key(&leaf.positive(), |latch| latch.0).ok()
    }

    pub fn is_input(&self, lit: Lit) -> bool {
        matches!(self.aig.gate(lit), Gate::Leaf(leaf) if leaf.kind != LeafKind::Now)
    }

    pub fn has_visible_inputs(&self) -> bool {
        self.observed.last().is_some_and(|&(_, leaf)| self.is_input(leaf))
    }

    /// The initial values that are constants, as true literals, and the conjunction of everything else in `init`.
    pub fn split_init(&mut self) -> (Vec<Lit>, Lit) {
        let parts = self.aig.conjuncts([self.init]).into_iter();
        let (fixed, rest): (Vec<Lit>, Vec<Lit>) = parts.partition(|&lit| self.aig.kind(lit) == Some(LeafKind::Now));

        let mut constants = Rewrite::default();
        for &lit in &fixed {
            constants.fix(lit, Lit::TRUE);
        }
        let consistent = fixed.iter().all(|&lit| constants.image(lit) == Some(Lit::TRUE));
        let rest = self.aig.all(rest);
        if consistent { (fixed, constants.apply(&mut self.aig, rest)) } else { (Vec::new(), Lit::FALSE) }
    }

    /// A trace of `length` states, from the value of each of this machine's leaves at each step.
    pub fn trace(&self, length: usize, mut value: impl FnMut(usize, Lit) -> bool) -> BitTrace {
        let steps =
            (0..length).map(|step| self.observed.iter().map(|&(_, leaf)| value(step, leaf)).collect()).collect();
        BitTrace { leaves: self.observed.iter().map(|&(leaf, _)| leaf).collect(), steps, loop_start: None }
    }
}
