//! A transition system over the leaves of a graph.

use rustc_hash::FxHashSet;

use super::{Aig, Leaf, LeafKind, Lit, Rewrite, Walker};

/// One bit of state. Its functions are total: they never end a run, and so may be dropped where nothing reads it.
#[derive(Clone, Copy, Debug)]
pub struct Latch {
    pub now: Lit,
    pub next: Lit,
    /// The initial value, over current leaves and choices. Without one, any value.
    pub init: Option<Lit>,
    /// The next value, over any leaves, with no cycle through next leaves. Without one, any value.
    pub step: Option<Lit>,
}

impl Latch {
    pub fn new(aig: &mut Aig, register: u32, bit: u32) -> Latch {
        let now = aig.add_bit(LeafKind::Now, register, bit);
        let next = aig.add_bit(LeafKind::Next, register, bit);
        Latch { now, next, init: None, step: None }
    }

    /// A latch in a register of its own.
    pub fn single(aig: &mut Aig, init: bool) -> Latch {
        let register = aig.add_register();
        Latch { init: Some(Lit::constant(init)), ..Latch::new(aig, register, 0) }
    }

    /// The variable that it is a bit of.
    pub fn register(&self, aig: &Aig) -> u32 {
        aig.leaf(self.now).expect("the value of a latch is a leaf").register
    }
}

/// Excludes the unused bit patterns of one register. All zeros is never one of them.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub register: u32,
    pub now: Lit,
    /// True where the register's next-state functions keep it in bounds anyway.
    pub next: Lit,
}

#[derive(Clone, Debug, Default)]
pub struct System {
    pub latches: Vec<Latch>,
    pub bounds: Vec<Bounds>,
    pub init: Vec<Lit>,
    pub trans: Vec<Lit>,
    /// Conditions that `init` and `trans` make true in every reachable state. They are hints, and may be ignored.
    pub known: Vec<Lit>,
    /// Each holds on infinitely many steps of a fair run. They may read inputs.
    pub justice: Vec<Lit>,
    /// In a fair run, the second of a pair recurs if the first does. They read only state.
    pub compassion: Vec<(Lit, Lit)>,
}

impl System {
    pub fn has_fairness(&self) -> bool {
        !self.justice.is_empty() || !self.compassion.is_empty()
    }

    pub fn fairness(&self) -> impl Iterator<Item = Lit> {
        self.justice.iter().copied().chain(self.compassion.iter().flat_map(|&(demand, answer)| [demand, answer]))
    }

    /// The current leaves of the latches whose next value does not depend on the state: inputs in all but name.
    pub fn free_latches(&self, aig: &Aig) -> Vec<Lit> {
        let mut walker = Walker::default();
        let mut tied = FxHashSet::default();
        for constraint in aig.conjuncts(self.trans.iter().copied()) {
            let leaves = walker.leaves(aig, [constraint]);
            if leaves.iter().any(|(_, leaf)| leaf.kind == LeafKind::Now) {
                tied.extend(leaves.into_iter().map(|(lit, _)| lit));
            }
        }

        let mut free = Vec::new();
        for latch in self.latches.iter().filter(|latch| !tied.contains(&latch.next)) {
            let is_fresh = |(_, leaf): &(Lit, Leaf)| matches!(leaf.kind, LeafKind::Input | LeafKind::Choice);
            if latch.step.is_none_or(|step| !step.is_constant() && walker.leaves(aig, [step]).iter().all(is_fresh)) {
                free.push(latch.now);
            }
        }
        free
    }

    /// Puts each latch's function in its place, so that a condition speaks of the next step. It is for monitors.
    pub fn one_step_on(&self) -> Rewrite {
        let mut rewrite = Rewrite::default();
        for latch in &self.latches {
            rewrite.fix(latch.now, latch.step.expect("a monitor's latches have functions"));
        }
        rewrite
    }

    /// Allows any step on which `is_released` holds, and clears the latches after one on which `forgets` does.
    pub fn release(&mut self, aig: &mut Aig, is_released: Lit, forgets: Lit) {
        for constraint in &mut self.trans {
            *constraint = aig.or(is_released, *constraint);
        }
        for latch in &mut self.latches {
            latch.step = latch.step.map(|step| aig.and(!forgets, step));
        }
    }

    /// Makes every run fair on which `condition` recurs.
    pub fn excuse(&mut self, aig: &mut Aig, condition: Lit) {
        for justice in &mut self.justice {
            *justice = aig.or(condition, *justice);
        }
        for (_, answer) in &mut self.compassion {
            *answer = aig.or(condition, *answer);
        }
    }

    /// Runs `other` in step with this system.
    pub fn extend(&mut self, other: &System) {
        self.latches.extend(&other.latches);
        self.bounds.extend(&other.bounds);
        self.init.extend(&other.init);
        self.trans.extend(&other.trans);
        self.known.extend(&other.known);
        self.justice.extend(&other.justice);
        self.compassion.extend(&other.compassion);
    }

    /// The system with every literal mapped, and without the constraints that this makes true.
    pub fn map(&self, mut image: impl FnMut(Lit) -> Lit) -> System {
        let latch = |old: &Latch| Latch {
            now: image(old.now),
            next: image(old.next),
            init: old.init.map(&mut image),
            step: old.step.map(&mut image),
        };
        let latches = self.latches.iter().map(latch).collect();
        let bounds =
            self.bounds.iter().map(|old| Bounds { now: image(old.now), next: image(old.next), ..*old }).collect();
        let compassion = self.compassion.iter().map(|&(demand, answer)| (image(demand), image(answer))).collect();
        let justice = self.justice.iter().map(|&lit| image(lit)).collect();
        let [init, trans, known] = [&self.init, &self.trans, &self.known]
            .map(|list| list.iter().map(|&lit| image(lit)).filter(|&lit| lit != Lit::TRUE).collect());
        System { latches, bounds, init, trans, known, justice, compassion }
    }

    /// The conjuncts that describe the initial states, over current leaves and choices.
    pub fn initial_conjuncts(&self, aig: &mut Aig) -> Vec<Lit> {
        let values = self.latches.iter().filter_map(|latch| Some(aig.same(latch.now, latch.init?)));
        values.chain(self.bounds.iter().map(|bounds| bounds.now)).chain(self.init.iter().copied()).collect()
    }

    /// The conjuncts that describe a step, over all kinds of leaves.
    pub fn step_conjuncts(&self, aig: &mut Aig) -> Vec<Lit> {
        self.latches
            .iter()
            .filter_map(|latch| Some(aig.same(latch.next, latch.step?)))
            .chain(self.step_constraints())
            .collect()
    }

    /// What a step must satisfy beside the next-state functions.
    pub fn step_constraints(&self) -> impl Iterator<Item = Lit> {
        self.trans.iter().copied().chain(self.bounds.iter().map(|bounds| bounds.next))
    }

    /// Conditions that hold in every reachable state.
    pub fn facts(&self) -> impl Iterator<Item = Lit> {
        self.known.iter().copied().chain(self.bounds.iter().map(|bounds| bounds.now))
    }
}

/// A run of part of a system: values for its state leaves, and for the inputs of the step that leaves each state.
#[derive(Clone, Debug, Default)]
pub struct BitTrace {
    pub leaves: Vec<Lit>,
    pub steps: Vec<Vec<bool>>,
    pub loop_start: Option<usize>,
}
