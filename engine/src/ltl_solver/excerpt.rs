//! Hands a few claims to the complete engines, in a circuit of their own.
//!
//! So the solver's circuit never changes. Threads can share it, and no answer depends on what was asked before.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::anchor::{Measure, weakened};
use super::pool::{Claim, Members};
use super::shape::Shape;
use super::signals::Signals;
use crate::budget::{Searched, Stop};
use crate::check::{Budget, Circuit, Error, Searcher};
use crate::circuit::{Lit, Path, PathId, Rewrite, System};
use crate::model::Model;
use crate::search::Engine;
use crate::tuning::Tuning;

/// So many of the claims get to choose the anchor, each with this much work.
const MAX_ANCHORS: usize = 3;
const ANCHOR_EFFORT: u64 = 200_000_000;

pub(super) struct Excerpt {
    searcher: Searcher,
    engine: Option<Engine>,
    /// The formula of each claim.
    paths: Vec<PathId>,
    /// For each leaf of a signal, the one that it is a copy of.
    originals: FxHashMap<Lit, Lit>,
}

impl Excerpt {
    pub fn new(
        members: &Members,
        claims: &[Claim],
        engine: Option<Engine>,
        tuning: Tuning,
        budget: &Budget,
    ) -> Searched<Excerpt> {
        let mut circuit = Circuit::new(Model::free(Arc::default()), budget).map_err(|error| match error {
            Error::Stopped(stop) => stop,
            Error::Invalid(_) => unreachable!("a model with nothing in it has no fault"),
        })?;
        let Circuit { aig, formulas, simplified, .. } = &mut circuit;
        let source = &members.circuit;

        let mut system = System::default();
        let mut leaves = Vec::new();
        for claim in claims {
            let member = &members[claim.formula];
            system.latches.extend(&member.latches);
            system.bounds.extend(&member.bounds);
            leaves.extend(&member.leaves);
        }
        system.latches.sort_unstable_by_key(|latch| latch.now);
        system.latches.dedup_by_key(|latch| latch.now);
        system.bounds.sort_unstable_by_key(|bounds| bounds.register);
        system.bounds.dedup_by_key(|bounds| bounds.register);
        leaves.sort_unstable();

        let mut rewrite = Rewrite::default();
        let originals = leaves.into_iter().map(|leaf| (rewrite.copy(&source.aig, aig, leaf), leaf)).collect();
        *simplified = system.map(|lit| rewrite.copy(&source.aig, aig, lit));

        let mut paths = Vec::new();
        for &claim in claims {
            let mut images = FxHashMap::default();
            for id in source.formulas.subpaths(members.path(claim)) {
                let image = match source.formulas[id] {
                    Path::Atom(lit) => Path::Atom(rewrite.copy(&source.aig, aig, lit)),
                    path => path.map(|operand| images[&operand]),
                };
                images.insert(id, formulas.path(aig, image));
            }
            paths.push(images[&members.path(claim)]);
        }
        Ok(Excerpt { searcher: Searcher::new(circuit, tuning), engine, paths, originals })
    }

    /// A run that meets the claims, if there is one.
    pub fn run(&mut self, budget: &Budget) -> Searched<Option<Signals>> {
        let all = self.all_but(None);
        let Some(run) = self.searcher.find_lasso(all, self.engine, budget)? else { return Ok(None) };
        let stem = run.loop_start.ok_or_else(|| Stop::Internal("an engine found a run without a loop".to_string()))?;

        let mut signals = Signals::none(Shape { stem, period: run.steps.len() - stem });
        for (column, leaf) in run.leaves.iter().enumerate() {
            if let Some(&original) = self.originals.get(leaf) {
                signals.values.insert(original, run.steps.iter().map(|step| step[column]).collect());
            }
        }
        Ok(Some(signals))
    }

    /// Whether the claims are found to be in conflict without counting the steps of their long bounds.
    pub fn clashes_at_an_anchor(&mut self, measure: Measure, budget: &Budget) -> Searched<bool> {
        // What is asked of every step would put the anchor at the start.
        let formulas = &self.searcher.circuit.formulas;
        let mut choosers: Vec<usize> = (0..self.paths.len()).collect();
        choosers.retain(|&number| !matches!(formulas[self.paths[number]], Path::Release(..)));
        choosers.truncate(MAX_ANCHORS);
        if choosers.is_empty() {
            choosers.push(0);
        }

        for chooser in choosers {
            let others = self.all_but(Some(chooser));
            let Circuit { aig, formulas, .. } = &mut self.searcher.circuit;
            let weak = weakened(aig, formulas, self.paths[chooser], others, measure);
            match self.searcher.find_lasso(weak, self.engine, &budget.capped(ANCHOR_EFFORT)) {
                Ok(None) => return Ok(true),
                Ok(Some(_)) | Err(Stop::Effort | Stop::Unsupported(_) | Stop::Bound(_)) => {}
                Err(stop) => return Err(stop),
            }
        }
        Ok(false)
    }

    fn all_but(&mut self, left_out: Option<usize>) -> PathId {
        let Circuit { aig, formulas, .. } = &mut self.searcher.circuit;
        let mut all = formulas.path(aig, Path::Atom(Lit::TRUE));
        for (number, &path) in self.paths.iter().enumerate() {
            if left_out != Some(number) {
                all = formulas.path(aig, Path::And(all, path));
            }
        }
        all
    }
}
