//! A checker that is too simple to be wrong: it tries every valuation, and works on sets of numbered nodes.
//!
//! It takes a model's steps from the engine's evaluator. It reads formulas as they are written, so that it shares
//! none of the engine's typing or rewriting of them.

mod branching;
mod graph;
mod linear;
mod operators;
mod rules;
mod states;

use specpat_engine::Examination;

use self::graph::Graph;
use self::rules::Reading;
use crate::answer::{Answer, Findings};
use crate::case::{Case, Property};

pub struct Reference<'a> {
    case: &'a Case,
    /// The model as it is written.
    own: Graph,
    /// Its fair paths are the runs that count.
    judged: Graph,
}

impl Reference<'_> {
    pub fn new(case: &Case) -> Reference<'_> {
        let own = states::graph(&case.design.model());
        let judged = rules::runs_that_count(&own, case);
        Reference { case, own, judged }
    }

    pub fn answer(&self, property: &Property) -> Answer {
        let formula = property.written();
        let holds = match rules::reading(property.logic, self.case) {
            Reading::EveryState => !branching::satisfying(&self.own, &formula).contains(&false),
            Reading::EveryRun => !linear::restricted(&self.judged, &formula.negated()).has_fair_path(),
            Reading::EveryStart => branching::holds(&self.judged, &formula),
            Reading::Distance => return Answer::Distance(branching::distance(&self.judged, &formula)),
        };
        if holds { Answer::Holds } else { Answer::Fails }
    }

    pub fn findings(&self, level: Examination) -> Findings {
        let mut findings = Findings { has_start: self.own.initial.contains(&true), dead_end: None, has_run: None };
        if level >= Examination::DeadEnds {
            let dead = self.own.dead_ends();
            let depth = self.own.layers(1).iter().position(|layer| layer.iter().any(|&node| dead[node]));
            findings.dead_end = Some(depth.map(|depth| depth + 1));
        }
        if level >= Examination::Runs {
            findings.has_run = Some(self.judged.has_fair_path());
        }
        findings
    }

    /// How many states each layer of a breadth-first search has, if a clock of this period runs beside the model.
    pub fn layer_sizes(&self, period: usize) -> Vec<usize> {
        self.own.layers(period).iter().map(|layer| self.own.states_of(layer.iter().copied()).len()).collect()
    }
}
