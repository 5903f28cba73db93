//! Finds a run of a given shape by changing a known one.
//!
//! The solver gets only the claims that the run breaks, and keeps each signal as it is for as long as it can. Among
//! thousands of formulas, a question then costs as much as its neighbourhood does.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Claim, Theory};
use crate::budget::{Budget, Searched};
use crate::circuit::{Aig, LeafKind, Lit};
use crate::sat::{Sat, Solver};
use crate::search::{Lasso, Shape};

/// The work that it takes to put one claim into the solver, for each step.
const WORK_PER_STEP: u64 = 2000;

/// A solver goes through its assumptions again after every restart.
const MAX_ASSUMED: usize = 200;

/// The values of leaves along a run. A leaf that is not listed is false throughout.
#[derive(Clone)]
pub struct Signals {
    pub shape: Shape,
    values: FxHashMap<Lit, Vec<bool>>,
}

impl Signals {
    pub fn quiet() -> Signals {
        Signals { shape: Shape { stem: 0, period: 1 }, values: FxHashMap::default() }
    }

    pub fn is_quiet(&self) -> bool {
        self.shape.len() == 1 && self.values.is_empty()
    }

    fn column(&self, leaf: Lit, shape: Shape) -> Vec<bool> {
        let values = self.values.get(&leaf);
        (0..shape.len()).map(|at| values.is_some_and(|values| values[self.shape.position(at)])).collect()
    }

    /// These signals, and those of `base` that are not among them.
    pub fn over(&self, base: &Signals) -> Signals {
        let stretched = base.values.keys().map(|&leaf| (leaf, base.column(leaf, self.shape)));
        Signals { shape: self.shape, values: stretched.chain(self.values.clone()).collect() }
    }

    pub fn true_at(&self, position: usize) -> impl Iterator<Item = Lit> {
        self.values.iter().filter(move |(_, values)| values[position]).map(|(&leaf, _)| leaf)
    }
}

pub enum Attempt {
    /// The signals that differ from the base.
    Found(Signals),
    /// No run of this shape meets these claims.
    Blamed(Vec<Claim>),
}

/// Claims in a solver, each behind an assumption.
struct Problem<'a> {
    lasso: Lasso<'a>,
    solver: Solver,
    claims: Vec<(Claim, Lit)>,
    /// A solver that has so many of the claims as plain clauses. It is quicker, but cannot say which are to blame.
    bound: Option<(Solver, usize)>,
    budget: Budget,
}

impl Problem<'_> {
    fn solve(&mut self, wishes: &[Lit]) -> Searched<Sat> {
        self.solver.solve(&self.lasso.aig, self.claims.iter().map(|claim| claim.1).chain(wishes.iter().copied()))
    }

    /// Looks for a solution, and drops the wishes that stand in its way. If `is_thorough`, it drops only those.
    fn solve_softly(&mut self, wishes: &mut Vec<Lit>, is_thorough: bool) -> Searched<bool> {
        if wishes.is_empty() && self.claims.len() > MAX_ASSUMED {
            let solver = self.bound.get_or_insert_with(|| (Solver::new(&self.budget), 0));
            self.claims[solver.1..].iter().for_each(|claim| solver.0.require(&self.lasso.aig, claim.1));
            solver.1 = self.claims.len();
            return Ok(solver.0.solve(&self.lasso.aig, [])? == Sat::Yes);
        }
        self.bound = None;
        let mut dropped = Vec::new();
        while self.solve(wishes)? == Sat::No {
            let Some(unmet) = wishes.iter().position(|&wish| self.solver.needed(wish)) else { return Ok(false) };
            dropped.push(wishes.remove(unmet));
            if dropped.len() == 1 && self.solve(&[])? == Sat::No {
                return Ok(false);
            }
        }
        for wish in dropped.into_iter().filter(|_| is_thorough) {
            wishes.push(wish);
            if self.solve(wishes)? == Sat::No {
                wishes.pop();
                self.solve(wishes)?;
            }
        }
        Ok(true)
    }

    fn value(&self, leaf: Lit) -> bool {
        self.bound.as_ref().map_or(&self.solver, |bound| &bound.0).value(leaf)
    }

    /// The claims that the last "no" rests on.
    fn blamed(&mut self) -> Searched<Vec<Claim>> {
        if self.bound.take().is_some() {
            self.solve(&[])?;
        }
        Ok(self.claims.iter().filter(|claim| self.solver.needed(claim.1)).map(|claim| claim.0).collect())
    }
}

impl Theory {
    fn encode(&self, lasso: &mut Lasso<'_>, claim: Claim) -> Lit {
        let member = &self.members[claim.formula];
        member.latches.iter().for_each(|latch| lasso.link(latch));
        let mut parts = vec![lasso.holds(member.paths[usize::from(claim.holds)])];
        parts.extend(member.latches.iter().map(|latch| lasso.obeys(latch)));
        parts.extend(member.bounds.iter().map(|&bounds| lasso.always(bounds)));
        lasso.aig.all(parts)
    }

    fn problem(&self, claims: &[Claim], shape: Shape, budget: &Budget) -> Searched<Problem<'_>> {
        let free = move |aig: &mut Aig, _| (0..shape.len()).map(|_| aig.add_free(LeafKind::Choice)).collect();
        let lasso = Lasso::new(&self.checker.aig, &self.checker.formulas, shape, free);
        let mut problem =
            Problem { lasso, solver: Solver::new(budget), claims: Vec::new(), bound: None, budget: budget.clone() };
        self.add(&mut problem, claims, shape, budget).map(|()| problem)
    }

    fn add(&self, problem: &mut Problem<'_>, claims: &[Claim], shape: Shape, budget: &Budget) -> Searched<()> {
        claims.iter().try_for_each(|&claim| {
            problem.claims.push((claim, self.encode(&mut problem.lasso, claim)));
            budget.spend(shape.len() as u64 * WORK_PER_STEP)
        })
    }

    /// Those of `claims` that the base breaks, once `changes` are made to it.
    fn broken(&self, claims: impl Iterator<Item = Claim>, changes: &Signals) -> Vec<Claim> {
        let fixed = |_: &mut Aig, leaf| {
            let signals = if changes.values.contains_key(&leaf) { changes } else { &self.base };
            signals.column(leaf, changes.shape).into_iter().map(Lit::constant).collect()
        };
        let mut lasso = Lasso::new(&self.checker.aig, &self.checker.formulas, changes.shape, fixed);
        claims.filter(|&claim| self.encode(&mut lasso, claim) != Lit::TRUE).collect()
    }

    pub(super) fn judge_base(&mut self, claims: &[Claim]) {
        let new: Vec<Claim> = claims.iter().copied().filter(|claim| !self.on_base.contains_key(claim)).collect();
        let broken =
            self.broken(new.iter().copied(), &Signals { shape: self.base.shape, values: FxHashMap::default() });
        self.on_base
            .extend(new.into_iter().map(|claim| (claim, true)).chain(broken.into_iter().map(|claim| (claim, false))));
    }

    pub(super) fn fits(&self, claims: &[Claim], shape: Shape, budget: &Budget) -> Searched<bool> {
        Ok(self.problem(claims, shape, budget)?.solve(&[])? == Sat::Yes)
    }

    /// A part of `blamed` that rules out `goals` on this shape, and from which nothing can be left out.
    pub(super) fn minimal(
        &self,
        goals: &[Claim],
        mut blamed: Vec<Claim>,
        shape: Shape,
        budget: &Budget,
    ) -> Searched<Vec<Claim>> {
        blamed.retain(|claim| !goals.contains(claim));
        blamed.sort_unstable();
        let mut problem = self.problem(&[goals, &blamed].concat(), shape, budget)?;
        let mut needed = goals.len();
        while problem.claims.len() > needed {
            let Some(suspect) = problem.claims.pop() else { break };
            if problem.solve(&[])? == Sat::Yes {
                problem.claims.insert(needed, suspect);
                needed += 1;
            } else {
                let rest = problem.claims.split_off(needed);
                problem.claims.extend(rest.into_iter().filter(|claim| problem.solver.needed(claim.1)));
            }
        }
        Ok(problem.claims[goals.len()..].iter().rev().map(|claim| claim.0).collect())
    }

    /// Conditions under which the signals in `leaves` are as in the base: one for each variable, or if tidy for each bit.
    fn wishes(&self, lasso: &mut Lasso<'_>, leaves: &[Lit], shape: Shape) -> Vec<Lit> {
        let register = |leaf: &Lit| self.checker.aig.leaf(*leaf).map(|leaf| leaf.register);
        let mut wishes = Vec::new();
        for variable in leaves.chunk_by(|a, b| register(a) == register(b)) {
            let mut same = Vec::new();
            for &leaf in variable {
                same.extend(
                    lasso
                        .node(leaf)
                        .iter()
                        .zip(self.base.column(leaf, shape))
                        .map(|(lit, value)| lit.negated_if(!value)),
                );
            }
            if self.is_tidy { wishes.extend(same.into_iter().rev()) } else { wishes.push(lasso.aig.all(same)) }
        }
        wishes
    }

    pub(super) fn repair(&self, claims: &[Claim], shape: Shape, budget: &Budget) -> Searched<Attempt> {
        let mut changes = Signals { shape, values: FxHashMap::default() };
        let mut broken: Vec<Claim> = claims.iter().copied().filter(|claim| !self.on_base[claim]).collect();
        if broken.is_empty() {
            return Ok(Attempt::Found(changes));
        }
        let is_worth_keeping = self.is_tidy || !self.base.is_quiet();
        let (mut problem, mut wishes) = (self.problem(&[], shape, budget)?, Vec::new());
        let (mut outside, mut known): (FxHashSet<Claim>, _) = (claims.iter().copied().collect(), FxHashSet::default());
        while !broken.is_empty() {
            broken.iter().for_each(|claim| _ = outside.remove(claim));
            self.add(&mut problem, &broken, shape, budget)?;
            let read = broken.iter().flat_map(|claim| &self.members[claim.formula].leaves);
            let mut fresh: Vec<Lit> = read.copied().filter(|&leaf| known.insert(leaf)).collect();
            fresh.sort_unstable();
            if is_worth_keeping {
                wishes.extend(self.wishes(&mut problem.lasso, &fresh, shape));
            }
            if !problem.solve_softly(&mut wishes, self.is_tidy)? {
                return Ok(Attempt::Blamed(problem.blamed()?));
            }
            let mut affected = Vec::new();
            for &leaf in &known {
                let values: Vec<bool> = problem.lasso.node(leaf).iter().map(|&lit| problem.value(lit)).collect();
                if changes
                    .values
                    .get(&leaf)
                    .map_or_else(|| values != self.base.column(leaf, shape), |old| values != *old)
                {
                    affected.extend(
                        self.readers[&leaf].iter().flat_map(|&formula| [Claim::that(formula), Claim::against(formula)]),
                    );
                    changes.values.insert(leaf, values);
                }
            }
            affected.retain(|claim| outside.contains(claim));
            affected.sort_unstable();
            affected.dedup();
            broken = self.broken(affected.into_iter(), &changes);
        }
        Ok(Attempt::Found(changes))
    }
}
