//! What dead ends and assumptions mean. No other part of the reference knows.

use specpat_engine::DeadEnds;
use specpat_engine::model::Logic;

use super::graph::{Graph, or};
use super::linear;
use crate::case::Case;

/// What a formula is a claim about.
pub enum Reading {
    /// The reachable states of the model as it is written.
    EveryState,
    /// The runs that count, one by one. Path quantifiers are left out.
    EveryRun,
    /// The initial states from which a run that counts starts.
    EveryStart,
    Distance,
}

pub fn reading(logic: Logic, case: &Case) -> Reading {
    let assumes = !case.assumptions.is_empty();
    match logic {
        Logic::Ltl => Reading::EveryRun,
        Logic::Ctl if assumes => Reading::EveryRun,
        Logic::Ctl => Reading::EveryStart,
        Logic::Invariant | Logic::Compute if assumes => panic!("the reference has no rule for this beside assumptions"),
        Logic::Invariant => Reading::EveryState,
        Logic::Compute => Reading::Distance,
    }
}

/// Dead ends are dealt with first, so a run that rests must still meet the assumptions.
pub fn runs_that_count(model: &Graph, case: &Case) -> Graph {
    let mut graph = model.clone();
    match case.dead_ends {
        DeadEnds::Drop => {}
        DeadEnds::Repeat => repeat_dead_ends(&mut graph),
    }
    for assumption in &case.assumptions {
        graph = linear::restricted(&graph, &assumption.written());
    }
    graph
}

/// A dead end steps to itself under any input, and meets every demand of fairness.
fn repeat_dead_ends(graph: &mut Graph) {
    let dead = graph.dead_ends();
    for node in graph.nodes().filter(|&node| dead[node]) {
        graph.successors[node] = graph.nodes().filter(|&other| graph.states[other] == graph.states[node]).collect();
    }

    for condition in &mut graph.justice {
        *condition = or(condition, &dead);
    }
    for (_, answer) in &mut graph.compassion {
        *answer = or(answer, &dead);
    }
}
