//! Bounded model checking and k-induction, over one way of unrolling a machine.

use rustc_hash::FxHashMap;

use super::safety::{Safety, Witness};
use crate::budget::{Budget, Searched, Stop};
use crate::circuit::{Aig, Lit, Rewrite, Walker};
use crate::sat::{Sat, Solver};

/// Copies of the machine, one per step, in one graph: constants and repeated gates fold as it grows.
struct Unrolling<'a> {
    safety: &'a Safety,
    aig: Aig,
    solver: Solver,
    frame: Rewrite,
    /// The latches that matter, and the leaves of all of those circuits.
    latches: Vec<(Lit, Lit)>,
    leaves: Vec<Lit>,
    /// For each step, the copy of each of `leaves`.
    copies: Vec<Vec<Lit>>,
    budget: &'a Budget,
}

impl<'a> Unrolling<'a> {
    fn new(safety: &'a Safety, from_start: bool, budget: &'a Budget) -> Self {
        let machine = &safety.machine;
        let next_of: FxHashMap<Lit, Lit> = machine.latches.iter().copied().collect();
        let (mut walker, mut latches, mut leaves, mut pending) =
            (Walker::default(), Vec::new(), Vec::new(), vec![safety.bad, machine.step]);
        while let Some(root) = pending.pop() {
            walker.walk(&machine.aig, [root], |lit, _| {
                leaves.extend(machine.aig.leaf(lit).map(|_| lit));
                latches.extend(next_of.get(&lit).map(|&next| (lit, next)));
                pending.extend(next_of.get(&lit));
            });
        }
        let mut frame = Rewrite::default();
        safety.initial.iter().filter(|_| from_start).for_each(|&lit| frame.fix(lit, Lit::TRUE));
        let mut unrolling = Unrolling {
            safety,
            aig: Aig::default(),
            solver: Solver::new(budget),
            frame,
            latches,
            leaves,
            copies: Vec::new(),
            budget,
        };
        unrolling.open_frame();
        unrolling
    }

    fn copy(&mut self, lit: Lit) -> Lit {
        self.frame.copy(&self.safety.machine.aig, &mut self.aig, lit)
    }

    fn open_frame(&mut self) {
        let copies = (0..self.leaves.len()).map(|at| self.copy(self.leaves[at])).collect();
        self.copies.push(copies);
    }

    fn require(&mut self, lit: Lit) {
        let copy = self.copy(lit);
        self.solver.require(&self.aig, copy);
    }

    /// Adds a step from a state that is not bad.
    fn advance(&mut self) -> Searched<()> {
        self.require(!self.safety.bad);
        self.require(self.safety.machine.step);
        let next: Vec<Lit> = (0..self.latches.len()).map(|at| self.copy(self.latches[at].1)).collect();
        self.budget.spend(self.frame.size() as u64 * 40)?;
        self.frame.reset();
        self.latches.iter().zip(next).for_each(|(latch, value)| self.frame.fix(latch.0, value));
        self.open_frame();
        Ok(())
    }

    fn can_be_bad(&mut self) -> Searched<bool> {
        let bad = self.copy(self.safety.bad);
        Ok(bad != Lit::FALSE && self.solver.solve(&self.aig, [bad])? == Sat::Yes)
    }

    fn witness(&self) -> Witness {
        let is_true = |copy: Lit| self.aig.leaf(copy).is_some() && self.solver.value(copy);
        let step = |copies: &Vec<Lit>| {
            self.leaves.iter().zip(copies).filter(|(_, copy)| is_true(**copy)).map(|(leaf, _)| *leaf).collect()
        };
        self.copies.iter().map(step).collect()
    }

    /// Forbids a repeated state that the last solution has, if it has one. This makes induction complete.
    fn forbid_repeat(&mut self) -> bool {
        let state = |copies: &Vec<Lit>| -> Vec<Lit> {
            self.leaves
                .iter()
                .zip(copies)
                .filter(|(leaf, _)| !self.safety.machine.is_input(**leaf))
                .map(|(_, copy)| *copy)
                .collect()
        };
        let mut valuation = crate::circuit::Valuation::default();
        valuation.restart(&self.aig);
        self.copies
            .iter()
            .flatten()
            .filter(|&&copy| self.aig.leaf(copy).is_some())
            .for_each(|&leaf| valuation.set(leaf, self.solver.value(leaf)));
        let (states, mut seen): (Vec<Vec<Lit>>, _) = (self.copies.iter().map(state).collect(), FxHashMap::default());
        let mut values = |state: &[Lit]| state.iter().map(|&bit| valuation.get(&self.aig, bit)).collect::<Vec<bool>>();
        let Some((a, b)) = states.iter().find_map(|state| Some((seen.insert(values(state), state)?, state))) else {
            return false;
        };
        let same = crate::circuit::vector::equal(&mut self.aig, a, b);
        self.solver.require(&self.aig, !same);
        true
    }
}

/// Finds a shortest run to a bad state, of at most `bound` steps. With `prove` it also tries to show that there is none.
pub fn decide(safety: &Safety, bound: usize, prove: bool, budget: &Budget) -> Searched<Option<Witness>> {
    let mut base = Unrolling::new(safety, true, budget);
    let mut induction = prove.then(|| Unrolling::new(safety, false, budget));
    let (started, mut induction_work) = (budget.work(), 0);
    for depth in 0..=bound {
        if base.can_be_bad()? {
            return Ok(Some(base.witness()));
        }
        base.advance()?;
        // Induction gets a third of the work, so that a deep bug is not kept waiting by a proof that will not come.
        while let Some(step) = induction.as_mut().filter(|step| step.copies.len() <= depth + 2)
            && (depth == bound || induction_work * 3 <= budget.work() - started)
        {
            let before = budget.work();
            safety.machine.facts.iter().for_each(|&fact| step.require(fact));
            if !step.can_be_bad()? {
                return Ok(None);
            }
            if !step.forbid_repeat() {
                step.advance()?;
            }
            induction_work += budget.work() - before;
        }
    }
    Err(Stop::Bound(bound))
}
