//! The search for one answer, through ever larger shapes of lassos.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use super::anchor::Measure;
use super::excerpt::Excerpt;
use super::implication::plainly_implies;
use super::pool::{Claim, FormulaId, Members};
use super::repair::{Attempt, Base, Repair};
use super::shape::Shape;
use super::signals::Signals;
use super::timing::find_stretch;
use crate::budget::{Meter, Searched};
use crate::check::Budget;
use crate::search::Engine;
use crate::tuning::Tuning;

/// Up to this many steps, trying a longer run is cheaper than asking the complete engines.
pub(super) const CHEAP_LENGTH: usize = 64;
/// Up to this many, every shorter run is tried for a tidy example.
const TIDY_LENGTH: usize = 16;
/// If a long run breaks at most this many other claims, the complete engines are asked again with those.
const MAX_ADDED: usize = 4;

/// A run that meets some claims. [`LtlSolver::trace`](crate::LtlSolver::trace) spells it out.
pub struct Example {
    pub(super) changes: Signals,
    pub(super) base: Arc<Signals>,
}

/// Whether some run meets a set of claims.
pub enum Satisfied {
    /// This one does.
    By(Example),
    /// No run does. These of the given formulas are to blame, and none of them can be left out.
    Never(Vec<FormulaId>),
}

/// What a look at runs of every shape has found.
enum Found {
    Run(Example),
    /// No run meets the suspects.
    Nothing,
    /// A run of this shape meets the suspects.
    Shape(Shape),
}

/// One question, with its limits.
pub(super) struct Question<'a> {
    pub members: &'a Members,
    pub engine: Option<Engine>,
    pub tuning: Tuning,
    /// The run on which nothing happens, and the one from which the search starts.
    pub quiet: &'a Base,
    pub start: &'a Base,
    pub budget: &'a Budget,
    pub meter: Meter,
    pub started: Instant,
    pub is_tidy: bool,
}

impl<'a> Question<'a> {
    pub fn answer(&self, goals: &[Claim], given: &[FormulaId]) -> Searched<Satisfied> {
        let mut claims: Vec<Claim> = goals.iter().copied().chain(given.iter().copied().map(Claim::that)).collect();

        // A stretched run fits no larger shape, so it gets one try.
        let mut base = self.start;
        if let Some(stretch) = &base.signals.stretch {
            let repair = Repair { stretch: Some(stretch), ..self.repair(base) };
            if let Attempt::Found(changes) = repair.attempt(&claims, stretch.shape)? {
                return Ok(Satisfied::By(Example { changes, base: base.signals.clone() }));
            }
            base = self.quiet;
        }

        let repair = self.repair(base);
        let starts_afresh = base.signals.is_quiet();
        let mut shape = if starts_afresh && !self.is_tidy { Shape { stem: 2, period: 2 } } else { base.signals.shape };
        loop {
            let blamed = match repair.attempt(&claims, shape)? {
                Attempt::Found(mut changes) => {
                    if starts_afresh && self.is_tidy {
                        changes = self.shortest(&claims, shape)?.unwrap_or(changes);
                    }
                    return Ok(Satisfied::By(Example { changes, base: base.signals.clone() }));
                }
                Attempt::Blamed(blamed) => repair.minimal(goals, blamed, shape)?,
            };

            let mut suspects = [goals, &blamed].concat();
            shape = match self.cheap_shape(&suspects, shape)? {
                Some(larger) => larger,
                None => match self.beyond_shapes(&mut suspects, &claims)? {
                    Found::Run(example) => return Ok(Satisfied::By(example)),
                    Found::Shape(found) => self.shape_for(&suspects, shape, found)?,
                    Found::Nothing => {
                        let has_grown = suspects.len() > goals.len() + blamed.len();
                        let conflict = suspects[goals.len()..].iter().map(|claim| claim.formula).collect();
                        return if has_grown { self.smallest(goals, conflict) } else { Ok(Satisfied::Never(conflict)) };
                    }
                },
            };
            // What was hard to meet once is best met first.
            claims.sort_by_key(|claim| !suspects.contains(claim));
        }
    }

    fn repair<'b>(&'b self, base: &'b Base) -> Repair<'b> {
        Repair { members: self.members, base, stretch: None, meter: &self.meter, is_tidy: self.is_tidy }
    }

    /// What is left of the budget, for the complete engines.
    fn rest_of_budget(&self) -> Budget {
        Budget { progress: None, ..self.budget.after(self.started.elapsed()) }
    }

    /// A part of `conflict`, which rules out `goals`, from which nothing can be left out.
    fn smallest(&self, goals: &[Claim], conflict: Vec<FormulaId>) -> Searched<Satisfied> {
        for spare in &conflict {
            let rest: Vec<FormulaId> = conflict.iter().copied().filter(|formula| formula != spare).collect();
            if let smaller @ Satisfied::Never(_) = self.answer(goals, &rest)? {
                return Ok(smaller);
            }
        }
        Ok(Satisfied::Never(conflict))
    }

    /// A run of the smallest shape that has one, if that is no larger than `known`.
    fn shortest(&self, claims: &[Claim], known: Shape) -> Searched<Option<Signals>> {
        let repair = self.repair(self.quiet);
        for length in 1..=known.len().min(TIDY_LENGTH) {
            for period in 1..=length.min(known.period) {
                let shape = Shape { stem: length - period, period };
                if repair.fits(claims, shape)?
                    && let Attempt::Found(changes) = repair.attempt(claims, shape)?
                {
                    return Ok(Some(changes));
                }
            }
        }
        Ok(None)
    }

    /// A small shape for `claims` that also fits every run of the shape `known`.
    fn cheap_shape(&self, claims: &[Claim], known: Shape) -> Searched<Option<Shape>> {
        for guess in [longer(known, (known.stem * 2).max(2), 2), longer(known, (known.stem * 4).max(6), 4)] {
            if guess.len() <= CHEAP_LENGTH && self.repair(self.quiet).fits(claims, guess)? {
                return Ok(Some(guess));
            }
        }
        Ok(None)
    }

    /// A shape that fits every run of the shape `known`, and one for `claims` of the shape `found`.
    fn shape_for(&self, claims: &[Claim], known: Shape, found: Shape) -> Searched<Shape> {
        // The found run fits a loop of so many turns, with room for what looks back to settle. Fewer may do.
        let mut turns = 1;
        while !(known.period * turns).is_multiple_of(found.period) {
            turns += 1;
        }
        let stem = (known.stem * 2).max(found.len());
        for fewer in 1..turns.min(4) {
            if self.repair(self.quiet).fits(claims, longer(known, stem, fewer))? {
                return Ok(longer(known, stem, fewer));
            }
        }
        Ok(longer(known, stem, turns))
    }

    /// Looks at runs of every shape for the `suspects`. A long one that it finds is not worth writing out for a SAT
    /// solver, so it tries that on all the `claims` itself, and adds those that stand in the way to the suspects.
    fn beyond_shapes(&self, suspects: &mut Vec<Claim>, claims: &[Claim]) -> Searched<Found> {
        if self.is_plain_conflict(suspects) {
            return Ok(Found::Nothing);
        }
        let found_run = |changes| Found::Run(Example { changes, base: self.quiet.signals.clone() });

        loop {
            let mut excerpt = Excerpt::new(self.members, suspects, self.engine, self.tuning, self.budget)?;
            let all_bounds: Vec<u32> =
                suspects.iter().flat_map(|claim| &self.members[claim.formula].long_bounds).copied().collect();
            let bounds: BTreeSet<u32> = all_bounds.iter().copied().collect();

            if !bounds.is_empty() {
                if excerpt.clashes_at_an_anchor(Measure::Marks, &self.rest_of_budget())? {
                    return Ok(Found::Nothing);
                }
                // It takes two bounds to make a sum, and a third to compare that with.
                if all_bounds.len() > 2
                    && excerpt.clashes_at_an_anchor(Measure::ticks_for(&bounds), &self.rest_of_budget())?
                {
                    return Ok(Found::Nothing);
                }
                if let Some(stretch) = find_stretch(self.members, suspects, &bounds, &self.meter)? {
                    let repair = Repair { stretch: Some(&stretch), ..self.repair(self.quiet) };
                    match repair.attempt(claims, stretch.shape)? {
                        Attempt::Found(changes) => return Ok(found_run(changes)),
                        Attempt::Blamed(blamed) => suspects.extend(repair.minimal(suspects, blamed, stretch.shape)?),
                    }
                    continue;
                }
            }

            let Some(run) = excerpt.run(&self.rest_of_budget())? else { return Ok(Found::Nothing) };
            if run.shape.len() <= CHEAP_LENGTH {
                return Ok(Found::Shape(run.shape));
            }
            let others: Vec<Claim> = claims.iter().copied().filter(|claim| !suspects.contains(claim)).collect();
            let broken = self.repair(self.quiet).broken(&others, &run)?;
            match broken.len() {
                0 => return Ok(found_run(run)),
                1..=MAX_ADDED => suspects.extend(broken),
                _ => return Ok(Found::Shape(run.shape)),
            }
        }
    }

    /// Whether one of the claims denies a formula that another plainly implies.
    fn is_plain_conflict(&self, claims: &[Claim]) -> bool {
        let formulas = &self.members.circuit.formulas;
        claims.iter().filter(|claim| !claim.holds).any(|denied| {
            let conclusion = self.members.path(Claim::that(denied.formula));
            claims.iter().any(|&claim| plainly_implies(formulas, self.members.path(claim), conclusion))
        })
    }
}

fn longer(known: Shape, stem: usize, turns: usize) -> Shape {
    Shape { stem: known.stem.max(stem), period: known.period * turns }
}
