//! Finds a run of a given shape by changing a known one.
//!
//! The solver gets only the claims that the run breaks, and keeps each signal as it is for as long as it can, by soft
//! assumptions. Among thousands of formulas, a question then costs as much as its neighbourhood does.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pool::{Claim, Members};
use super::signals::Signals;
use crate::budget::{Meter, Searched};
use crate::check::Circuit;
use crate::circuit::{Aig, LeafKind, Lit};
use crate::sat::{Sat, Solver};
use crate::search::{Lasso, Shape};

/// The work that it takes to put one claim into the solver, for each step.
const WORK_PER_STEP: u64 = 2000;

/// A solver goes through its assumptions again after every restart.
const MAX_ASSUMED: usize = 200;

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
    fn column(&mut self, leaf: Lit) -> Vec<bool> {
        let solver = self.committed.as_ref().map_or(&self.solver, |committed| &committed.solver);
        self.lasso.node(leaf).iter().map(|&lit| solver.value(lit)).collect()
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
    pub circuit: &'a Circuit,
    pub members: &'a Members,
    /// The run to change, and the claims known to be true or false of it.
    pub base: &'a Signals,
    pub on_base: &'a FxHashMap<Claim, bool>,
    pub meter: &'a Meter,
    /// Whether to keep as many single bits as can be, at some cost in time.
    pub is_tidy: bool,
}

impl<'a> Repair<'a> {
    fn encode(&self, lasso: &mut Lasso<'_>, claim: Claim) -> Lit {
        let member = &self.members[claim.formula];
        for latch in &member.latches {
            lasso.link(latch);
        }
        let mut parts = vec![lasso.holds(self.members.path(claim))];
        parts.extend(member.latches.iter().map(|latch| lasso.obeys(latch)));
        parts.extend(member.bounds.iter().map(|&bounds| lasso.always(bounds)));
        lasso.aig.all(parts)
    }

    fn instance(&self, claims: &[Claim], shape: Shape) -> Searched<Instance<'a>> {
        let free = move |aig: &mut Aig, _| (0..shape.len()).map(|_| aig.add_free(LeafKind::Choice)).collect();
        let lasso = Lasso::new(&self.circuit.aig, &self.circuit.formulas, shape, free);
        let solver = Solver::new(self.meter);
        let mut instance = Instance { lasso, solver, claims: Vec::new(), committed: None, meter: self.meter };
        self.add(&mut instance, claims, shape)?;
        Ok(instance)
    }

    fn add(&self, instance: &mut Instance<'_>, claims: &[Claim], shape: Shape) -> Searched<()> {
        for &claim in claims {
            instance.claims.push((claim, self.encode(&mut instance.lasso, claim)));
            self.meter.spend(shape.len() as u64 * WORK_PER_STEP)?;
        }
        Ok(())
    }

    /// Those of `claims` that the base breaks, once `changes` are made to it.
    pub fn broken(&self, claims: &[Claim], changes: &Signals) -> Vec<Claim> {
        let fixed = |_: &mut Aig, leaf| {
            let signals = if changes.values.contains_key(&leaf) { changes } else { self.base };
            signals.column(leaf, changes.shape).into_iter().map(Lit::constant).collect()
        };
        let mut lasso = Lasso::new(&self.circuit.aig, &self.circuit.formulas, changes.shape, fixed);
        claims.iter().copied().filter(|&claim| self.encode(&mut lasso, claim) != Lit::TRUE).collect()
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
    fn unchanged(&self, lasso: &mut Lasso<'_>, leaves: &[Lit], shape: Shape) -> Vec<Lit> {
        let register = |leaf: &Lit| self.circuit.aig.leaf(*leaf).map(|leaf| leaf.register);
        let mut conditions = Vec::new();
        for variable in leaves.chunk_by(|a, b| register(a) == register(b)) {
            // What comes last here is given up first. A freed integer is so wide that it must keep its high bits.
            let mut variable = variable.to_vec();
            let declared = register(&variable[0]).and_then(|index| self.circuit.model.variables.get(index as usize));
            if declared.is_some_and(|declared| declared.is_freed) {
                variable.reverse();
            }

            let mut same = Vec::new();
            for leaf in variable {
                for (lit, value) in lasso.node(leaf).iter().zip(self.base.column(leaf, shape)) {
                    same.push(lit.negated_if(!value));
                }
            }
            if self.is_tidy {
                conditions.extend(same.into_iter().rev());
            } else {
                conditions.push(lasso.aig.all(same));
            }
        }
        conditions
    }

    pub fn attempt(&self, claims: &[Claim], shape: Shape) -> Searched<Attempt> {
        let mut changes = Signals::none(shape);
        let mut broken: Vec<Claim> = claims.iter().copied().filter(|claim| !self.on_base[claim]).collect();
        if broken.is_empty() {
            return Ok(Attempt::Found(changes));
        }

        let is_base_worth_keeping = self.is_tidy || !self.base.is_quiet();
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
                soft.extend(self.unchanged(&mut instance.lasso, &fresh, shape));
            }
            if instance.solve_softly(&mut soft, self.is_tidy)? == Sat::No {
                return Ok(Attempt::Blamed(instance.core()?));
            }

            let mut affected = self.take_changes(&mut instance, &leaves, &mut changes);
            affected.retain(|claim| outside.contains(claim));
            affected.sort_unstable();
            affected.dedup();
            broken = self.broken(&affected, &changes);
        }
        Ok(Attempt::Found(changes))
    }

    /// Copies the solution for `leaves` into `changes`. Returns every claim that reads a leaf which that alters.
    fn take_changes(&self, instance: &mut Instance<'_>, leaves: &FxHashSet<Lit>, changes: &mut Signals) -> Vec<Claim> {
        let mut affected = Vec::new();
        for &leaf in leaves {
            let values = instance.column(leaf);
            let is_same = match changes.values.get(&leaf) {
                Some(old) => values == *old,
                None => values == self.base.column(leaf, changes.shape),
            };
            if !is_same {
                for &formula in &self.members.readers[&leaf] {
                    affected.extend([Claim::that(formula), Claim::against(formula)]);
                }
                changes.values.insert(leaf, values);
            }
        }
        affected
    }
}
