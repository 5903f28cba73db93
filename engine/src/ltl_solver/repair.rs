//! Finds a run of a given shape by changing a known one.
//!
//! The solver gets only the claims that the run breaks, and keeps each signal as it is for as long as it can, by soft
//! assumptions. Among thousands of formulas, a question then costs as much as its neighbourhood does.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::lasso::{Clock, Lasso, free_leaves};
use super::pool::{Claim, Members};
use super::shape::{Shape, Stretch};
use super::signals::Signals;
use crate::budget::{Meter, Searched};
use crate::circuit::{Aig, Lit};
use crate::sat::{Sat, Solver};

/// The work that it takes to put one claim into the solver, for each step.
const WORK_PER_STEP: u64 = 2000;
/// The work that it takes to put one gate into it.
const WORK_PER_GATE: u64 = 100;

/// A solver goes through its assumptions again after every restart.
const MAX_ASSUMED: usize = 200;

/// A circuit of more gates than this goes into the solver piece by piece, with a look at the limits after each.
const GATES_AT_ONCE: usize = 100_000;

/// A run to start from, and the claims that are known to be true or false of it.
pub(super) struct Base {
    pub signals: Arc<Signals>,
    /// For each formula, whether the run meets the claim against it, and the one that it holds.
    meets: Vec<[OnceLock<bool>; 2]>,
}

impl Base {
    pub fn new(signals: Signals, members: &Members) -> Base {
        Base { signals: signals.into(), meets: vec![Default::default(); members.len()] }
    }

    fn meets(&self, claim: Claim) -> &OnceLock<bool> {
        &self.meets[claim.formula.0][usize::from(claim.holds)]
    }
}

pub(super) enum Attempt {
    /// The signals that differ from the base.
    Found(Signals),
    /// No run of this shape meets these claims.
    Blamed(Vec<Claim>),
}

/// A solver that has the claims as plain clauses. It is quicker, but cannot say which are to blame.
struct Committed {
    solver: Solver,
    claims: usize,
}

/// Claims in a solver, each behind an assumption.
struct Instance<'a> {
    lasso: Lasso<'a>,
    solver: Solver,
    claims: Vec<(Claim, Lit)>,
    /// It is there while it has the last answer.
    committed: Option<Committed>,
    meter: &'a Meter,
}

impl Instance<'_> {
    fn solve(&mut self, soft: &[Lit]) -> Searched<Sat> {
        let hard = self.claims.iter().map(|&(_, holds)| holds);
        self.solver.solve(&self.lasso.aig, hard.chain(soft.iter().copied()))
    }

    fn solve_committed(&mut self) -> Searched<Sat> {
        let committed = self.committed.get_or_insert_with(|| Committed { solver: Solver::new(self.meter), claims: 0 });
        for &(_, holds) in &self.claims[committed.claims..] {
            committed.solver.require(&self.lasso.aig, holds);
        }
        committed.claims = self.claims.len();
        committed.solver.solve(&self.lasso.aig, [])
    }

    /// Looks for a solution, and drops the `soft` assumptions that stand in its way. If `is_thorough`, it drops only those.
    fn solve_softly(&mut self, soft: &mut Vec<Lit>, is_thorough: bool) -> Searched<Sat> {
        if soft.is_empty() && self.claims.len() > MAX_ASSUMED {
            return self.solve_committed();
        }
        self.committed = None;

        let mut dropped = Vec::new();
        while self.solve(soft)? == Sat::No {
            let Some(unmet) = soft.iter().position(|&lit| self.solver.needed(lit)) else { return Ok(Sat::No) };
            dropped.push(soft.remove(unmet));
            if dropped.len() == 1 && self.solve(&[])? == Sat::No {
                return Ok(Sat::No);
            }
        }
        if is_thorough {
            for lit in dropped {
                soft.push(lit);
                if self.solve(soft)? == Sat::No {
                    soft.pop();
                    self.solve(soft)?;
                }
            }
        }
        Ok(Sat::Yes)
    }

    /// The values of a leaf in the last solution.
    fn column(&mut self, leaf: Lit) -> Searched<Vec<bool>> {
        let solver = self.committed.as_ref().map_or(&self.solver, |committed| &committed.solver);
        Ok(self.lasso.node(leaf)?.iter().map(|&lit| solver.value(lit)).collect())
    }

    /// The claims that the last "no" rests on.
    fn core(&mut self) -> Searched<Vec<Claim>> {
        if self.committed.take().is_some() {
            self.solve(&[])?;
        }
        Ok(self.claims.iter().filter(|&&(_, holds)| self.solver.needed(holds)).map(|&(claim, _)| claim).collect())
    }
}

pub(super) struct Repair<'a> {
    pub members: &'a Members,
    /// The run to change. If there is a stretch, it has the same one or is quiet.
    pub base: &'a Base,
    pub stretch: Option<&'a Stretch>,
    pub meter: &'a Meter,
    /// Whether to keep as many single bits as can be, at some cost in time.
    pub is_tidy: bool,
}

impl<'a> Repair<'a> {
    fn instance(&self, claims: &[Claim], shape: Shape) -> Searched<Instance<'a>> {
        let lasso = Lasso::new(self.members, shape, self.stretch.map(Clock::Fixed), self.meter, free_leaves(shape));
        let solver = Solver::new(self.meter);
        let mut instance = Instance { lasso, solver, claims: Vec::new(), committed: None, meter: self.meter };
        self.add(&mut instance, claims, shape)?;
        Ok(instance)
    }

    fn add(&self, instance: &mut Instance<'_>, claims: &[Claim], shape: Shape) -> Searched<()> {
        for &claim in claims {
            let first_gate = instance.lasso.aig.len();
            instance.claims.push((claim, instance.lasso.meets(self.members, claim)?));
            self.meter.spend(shape.len() as u64 * WORK_PER_STEP)?;

            let aig = &instance.lasso.aig;
            if aig.len() - first_gate > GATES_AT_ONCE {
                for gate in (first_gate..aig.len()).map(Lit::of) {
                    instance.solver.add_clause(aig, [gate, !gate]);
                    self.meter.spend(WORK_PER_GATE)?;
                }
            }
        }
        Ok(())
    }

    /// Those of `claims` that the base breaks, once `changes` are made to it.
    pub fn broken(&self, claims: &[Claim], changes: &Signals) -> Searched<Vec<Claim>> {
        let fixed = |_: &mut Aig, leaf| {
            let signals = if changes.values.contains_key(&leaf) { changes } else { &self.base.signals };
            signals.column(leaf, changes.shape).into_iter().map(Lit::constant).collect()
        };
        let clock = changes.stretch.as_ref().map(Clock::Fixed);
        let mut lasso = Lasso::new(self.members, changes.shape, clock, self.meter, fixed);

        let mut broken = Vec::new();
        for &claim in claims {
            if lasso.meets(self.members, claim)? != Lit::TRUE {
                broken.push(claim);
            }
        }
        Ok(broken)
    }

    /// Those of `claims` that the base breaks as it is.
    fn broken_by_base(&self, claims: &[Claim]) -> Searched<Vec<Claim>> {
        let new: Vec<Claim> = claims.iter().copied().filter(|&claim| self.base.meets(claim).get().is_none()).collect();
        for claim in self.broken(&new, &self.base.signals)? {
            self.base.meets(claim).get_or_init(|| false);
        }
        Ok(claims.iter().copied().filter(|&claim| !self.base.meets(claim).get_or_init(|| true)).collect())
    }

    pub fn fits(&self, claims: &[Claim], shape: Shape) -> Searched<bool> {
        Ok(self.instance(claims, shape)?.solve(&[])? == Sat::Yes)
    }

    /// A part of `blamed` that rules out `goals` on this shape, and from which nothing can be left out.
    pub fn minimal(&self, goals: &[Claim], mut blamed: Vec<Claim>, shape: Shape) -> Searched<Vec<Claim>> {
        blamed.retain(|claim| !goals.contains(claim));
        blamed.sort_unstable();
        let mut instance = self.instance(&[goals, &blamed].concat(), shape)?;

        // The first `needed` claims are the goals and those that cannot be left out.
        let mut needed = goals.len();
        while instance.claims.len() > needed {
            let suspect = instance.claims.pop().expect("there are more claims than those needed");
            if instance.solve(&[])? == Sat::Yes {
                instance.claims.insert(needed, suspect);
                needed += 1;
            } else {
                let rest = instance.claims.split_off(needed);
                instance.claims.extend(rest.into_iter().filter(|&(_, holds)| instance.solver.needed(holds)));
            }
        }
        Ok(instance.claims[goals.len()..].iter().rev().map(|&(claim, _)| claim).collect())
    }

    /// Conditions under which the signals in `leaves` are as in the base: one for each variable, or if tidy for each bit.
    fn unchanged(&self, lasso: &mut Lasso<'_>, leaves: &[Lit], shape: Shape) -> Searched<Vec<Lit>> {
        let circuit = &self.members.circuit;
        let register = |leaf: &Lit| circuit.aig.leaf(*leaf).map(|leaf| leaf.register);
        let mut conditions = Vec::new();
        for variable in leaves.chunk_by(|a, b| register(a) == register(b)) {
            // What comes last here is given up first. A freed integer is so wide that it must keep its high bits.
            let mut variable = variable.to_vec();
            let declared = register(&variable[0]).and_then(|index| circuit.model.variables.get(index as usize));
            if declared.is_some_and(|declared| declared.is_freed) {
                variable.reverse();
            }

            let mut same = Vec::new();
            for leaf in variable {
                for (lit, value) in lasso.node(leaf)?.iter().zip(self.base.signals.column(leaf, shape)) {
                    same.push(lit.negated_if(!value));
                }
            }
            if self.is_tidy {
                conditions.extend(same.into_iter().rev());
            } else {
                conditions.push(lasso.aig.all(same));
            }
        }
        Ok(conditions)
    }

    pub fn attempt(&self, claims: &[Claim], shape: Shape) -> Searched<Attempt> {
        let mut changes = Signals { stretch: self.stretch.cloned(), ..Signals::none(shape) };
        let mut broken = self.broken_by_base(claims)?;
        if broken.is_empty() {
            return Ok(Attempt::Found(changes));
        }

        let is_base_worth_keeping = self.is_tidy || !self.base.signals.is_quiet();
        let mut instance = self.instance(&[], shape)?;
        let mut soft = Vec::new();
        let mut outside: FxHashSet<Claim> = claims.iter().copied().collect();
        let mut leaves = FxHashSet::default();
        while !broken.is_empty() {
            self.add(&mut instance, &broken, shape)?;
            let mut fresh = Vec::new();
            for claim in &broken {
                outside.remove(claim);
                fresh.extend(self.members[claim.formula].leaves.iter().filter(|&&leaf| leaves.insert(leaf)));
            }
            fresh.sort_unstable();
            if is_base_worth_keeping {
                soft.extend(self.unchanged(&mut instance.lasso, &fresh, shape)?);
            }
            if instance.solve_softly(&mut soft, self.is_tidy)? == Sat::No {
                return Ok(Attempt::Blamed(instance.core()?));
            }

            let mut affected = self.take_changes(&mut instance, &leaves, &mut changes)?;
            affected.retain(|claim| outside.contains(claim));
            affected.sort_unstable();
            affected.dedup();
            broken = self.broken(&affected, &changes)?;
        }
        Ok(Attempt::Found(changes))
    }

    /// Copies the solution for `leaves` into `changes`. Returns every claim that reads a leaf which that alters.
    fn take_changes(
        &self,
        instance: &mut Instance<'_>,
        leaves: &FxHashSet<Lit>,
        changes: &mut Signals,
    ) -> Searched<Vec<Claim>> {
        let mut affected = Vec::new();
        for &leaf in leaves {
            let values = instance.column(leaf)?;
            let is_same = match changes.values.get(&leaf) {
                Some(old) => values == *old,
                None => values == self.base.signals.column(leaf, changes.shape),
            };
            if !is_same {
                for &formula in &self.members.readers[&leaf] {
                    affected.extend([Claim::that(formula), Claim::against(formula)]);
                }
                changes.values.insert(leaf, values);
            }
        }
        Ok(affected)
    }
}
