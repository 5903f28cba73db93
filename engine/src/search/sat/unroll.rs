//! Bounded model checking and k-induction, over one way of unrolling a machine.
//!
//! See Biere, Cimatti, Clarke and Zhu, "Symbolic model checking without BDDs" (1999), and Sheeran, Singh and Stålmarck,
//! "Checking safety properties using induction and a SAT-solver" (2000). Repeated states are forbidden only on demand,
//! as in Eén and Sörensson, "Temporal induction by incremental SAT solving" (2003).

use rustc_hash::FxHashMap;

use super::safety::{Safety, Witness};
use crate::budget::{Meter, Searched, Stop};
use crate::circuit::{Aig, Lit, Rewrite, Valuation, Walker, vector};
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
    budget: &'a Meter,
}

impl<'a> Unrolling<'a> {
    fn new(safety: &'a Safety, from_start: bool, budget: &'a Meter) -> Self {
        let machine = &safety.machine;
        let next_of: FxHashMap<Lit, Lit> = machine.latches.iter().copied().collect();
        let mut walker = Walker::default();
        let mut latches = Vec::new();
        let mut leaves = Vec::new();
        let mut pending = vec![safety.bad, machine.step];
        while let Some(root) = pending.pop() {
            walker.walk(&machine.aig, [root], |lit, _| {
                if machine.aig.leaf(lit).is_some() {
                    leaves.push(lit);
                }
                if let Some(&next) = next_of.get(&lit) {
                    latches.push((lit, next));
                    pending.push(next);
                }
            });
        }

        let mut frame = Rewrite::default();
        if from_start {
            for &lit in &safety.initial {
                frame.fix(lit, Lit::TRUE);
            }
        }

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
        for (&(now, _), value) in self.latches.iter().zip(next) {
            self.frame.fix(now, value);
        }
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

    /// The copies of the latches on one step.
    fn state(&self, step: usize) -> Vec<Lit> {
        let copies = self.leaves.iter().zip(&self.copies[step]);
        copies.filter(|&(&leaf, _)| !self.safety.machine.is_input(leaf)).map(|(_, &copy)| copy).collect()
    }

    /// Forbids a repeated state that the last solution has, if it has one. This makes induction complete.
    fn forbid_repeat(&mut self) -> bool {
        let mut valuation = Valuation::default();
        valuation.restart(&self.aig);
        for &copy in self.copies.iter().flatten() {
            if self.aig.leaf(copy).is_some() {
                valuation.set(copy, self.solver.value(copy));
            }
        }

        let mut seen = FxHashMap::default();
        for step in 0..self.copies.len() {
            let state = self.state(step);
            let values: Vec<bool> = state.iter().map(|&bit| valuation.get(&self.aig, bit)).collect();
            if let Some(earlier_step) = seen.insert(values, step) {
                let earlier = self.state(earlier_step);
                let same = vector::equal(&mut self.aig, &earlier, &state);
                self.solver.require(&self.aig, !same);
                return true;
            }
        }
        false
    }
}

/// Finds a shortest run to a bad state, of at most `bound` steps. With `prove` it also tries to show that there is none.
pub fn decide(safety: &Safety, bound: usize, prove: bool, budget: &Meter) -> Searched<Option<Witness>> {
    let mut base = Unrolling::new(safety, true, budget);
    let mut induction = prove.then(|| Unrolling::new(safety, false, budget));
    let started = budget.work();
    let mut induction_work = 0;

    for depth in 0..=bound {
        if base.can_be_bad()? {
            return Ok(Some(base.witness()));
        }
        base.advance()?;

        // Induction gets a third of the work, so that a deep bug is not kept waiting by a proof that will not come.
        while let Some(step) = &mut induction
            && step.copies.len() <= depth + 2
            && (depth == bound || induction_work * 3 <= budget.work() - started)
        {
            let before = budget.work();
            for &fact in &safety.machine.facts {
                step.require(fact);
            }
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
