//! Tries small branching structures, drawn from a fixed seed, for one on which two formulas differ.
//!
//! The two are known to agree on single runs, so the CTL formula can stand in for both: it is evaluated once on the
//! structure, and once on each of its short lassos. That only proposes a structure; the checker confirms it.

use super::labelling::{Labelling, State, contains};
use super::runs::{FreeRuns, Valuation};
use super::witness::{Pair, Structure};
use crate::budget::Searched;
use crate::check::Options;

const TRIALS: usize = 300_000;
/// What one trial costs, in the units of a meter.
const TRIAL_WORK: u64 = 10_000;
const MAX_CANDIDATES: usize = 200;
const LONGEST_PATH: usize = 7;

/// The text of a model that tells the pair apart, if one is found.
///
/// `is_universal` says that the CTL formula can only be the stronger of the two.
pub fn separate(
    pair: &Pair,
    runs: &mut FreeRuns<'_>,
    is_universal: bool,
    options: &Options,
) -> Searched<Option<String>> {
    let meter = options.budget.meter();
    let valuations = runs.starts(&pair.ctl.expr().truth(true))?;
    let mut labelling = Labelling::new(pair.ctl.expr(), runs.atoms(), &valuations)?;

    let mut random = fastrand::Rng::with_seed(0);
    let mut candidates = 0;
    for trial in 0..TRIALS {
        meter.spend(TRIAL_WORK)?;

        let graph = draw(&mut random, size_for(trial), valuations.len());
        let ctl_holds = labelling.holds(&graph);
        if ctl_holds && is_universal {
            continue;
        }
        if holds_on_lassos(&mut labelling, &graph, &mut vec![0]) == ctl_holds {
            continue;
        }

        let witness = pair.witness(&structure(&graph, &valuations), options)?;
        candidates += 1;
        if witness.is_some() || candidates == MAX_CANDIDATES {
            return Ok(witness);
        }
    }
    Ok(None)
}

/// Small structures come first, so that the witness is easy to read.
fn size_for(trial: usize) -> usize {
    let grows_after = [TRIALS / 30, TRIALS / 2, TRIALS * 5 / 6];
    2 + grows_after.iter().filter(|&&last| trial > last).count()
}

/// A structure in which each state has one or two successors.
fn draw(random: &mut fastrand::Rng, size: usize, valuations: usize) -> Vec<State> {
    let draw_state = |_| State {
        successors: (1 << random.usize(..size)) | (1 << random.usize(..size)),
        valuation: random.usize(..valuations),
    };
    (0..size).map(draw_state).collect()
}

/// Whether the formula holds on every short lasso of `graph` that starts with `path`.
fn holds_on_lassos(labelling: &mut Labelling, graph: &[State], path: &mut Vec<usize>) -> bool {
    let last = path.len() - 1;
    let successors = graph[path[last]].successors;

    let link = |(step, &state): (usize, &usize)| State { successors: 1 << (step + 1), ..graph[state] };
    let mut lasso: Vec<State> = path.iter().enumerate().map(link).collect();
    for (step, &state) in path.iter().enumerate() {
        if contains(successors, state) {
            lasso[last].successors = 1 << step;
            if !labelling.holds(&lasso) {
                return false;
            }
        }
    }

    if path.len() == LONGEST_PATH {
        return true;
    }
    (0..graph.len()).filter(|&next| contains(successors, next)).all(|next| {
        path.push(next);
        let holds = holds_on_lassos(labelling, graph, path);
        path.pop();
        holds
    })
}

fn structure(graph: &[State], valuations: &[Valuation]) -> Structure {
    let targets = |state: &State| (0..graph.len()).filter(|&next| contains(state.successors, next)).collect();
    Structure {
        states: graph.iter().map(|state| valuations[state.valuation].state.clone()).collect(),
        successors: graph.iter().map(targets).collect(),
    }
}
