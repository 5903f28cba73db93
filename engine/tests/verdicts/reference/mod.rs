//! A checker that is too simple to be wrong: it tries every valuation, and works on sets of numbered nodes.
//!
//! It takes a model's steps from the engine's evaluator. It reads formulas as they are written, so that it shares
//! none of the engine's typing or rewriting of them.

mod branching;
mod certain;
mod graph;
mod linear;
mod operators;
mod rules;
mod states;
mod unbroken;

use specpat_engine::{DeadEnds, Examination};

pub use self::certain::reads_input;
use self::graph::Graph;
use self::rules::{Reading, Runs};
use crate::answer::{Answer, Findings};
use crate::case::{Case, Property};

pub struct Reference<'a> {
    case: &'a Case,
    /// The model as it is written.
    own: Graph,
    runs: Runs,
}

impl Reference<'_> {
    pub fn new(case: &Case) -> Reference<'_> {
        let own = states::graph(&case.design.model());
        let runs = rules::runs_that_count(&own, case);
        Reference { case, own, runs }
    }

    /// The answer on all the runs that count.
    pub fn answer(&self, property: &Property) -> Answer {
        let answer = self.answer_on_whole_runs(property);
        if answer == Answer::Holds
            && let Some(finite) = &self.runs.finite
            && linear::restricted(finite, &certain::surely(&property.unrolled(), false)).has_fair_path()
        {
            return Answer::Fails;
        }
        answer
    }

    pub fn answer_on_whole_runs(&self, property: &Property) -> Answer {
        let formula = property.unrolled();
        let whole = &self.runs.whole;
        let holds = match rules::reading(property.logic, self.case) {
            Reading::EveryState => !branching::satisfying(&self.own, &formula).contains(&false),
            Reading::EveryRun if self.lacks_input(property) => {
                !linear::restricted(whole, &certain::surely(&formula, false)).has_fair_path()
            }
            Reading::EveryRun => !linear::restricted(whole, &formula.negated()).has_fair_path(),
            Reading::EveryStart => branching::holds(whole, &formula),
            Reading::Distance => return Answer::Distance(branching::distance(whole, &formula)),
        };
        if holds { Answer::Holds } else { Answer::Fails }
    }

    /// Whether the property reads an input, and some run that counts ends in a dead end, where none is given.
    pub fn lacks_input(&self, property: &Property) -> bool {
        let rests = self.case.dead_ends == DeadEnds::Repeat && self.runs.has_run && self.runs.dead_end.is_some();
        rests && certain::reads_input(&property.unrolled())
    }

    /// Whether a checker may find a failure to be certain where three values leave it open.
    pub fn may_miss_a_failure(&self, property: &Property) -> bool {
        let formula = property.unrolled();
        if self.runs.finite.is_some() {
            return certain::may_not_need_input(&formula) || certain::may_not_need_future(&formula);
        }
        self.lacks_input(property) && certain::may_not_need_input(&formula)
    }

    /// Whether the model has a dead end, even if only behind a broken assumption.
    pub fn has_any_dead_end(&self) -> bool {
        self.own.dead_ends().contains(&true)
    }

    pub fn findings(&self, level: Examination) -> Findings {
        Findings {
            has_start: self.own.initial.contains(&true),
            dead_end: (level >= Examination::DeadEnds).then_some(self.runs.dead_end),
            has_run: (level >= Examination::Runs).then_some(self.runs.has_run),
            trap: (level >= Examination::Runs).then_some(self.runs.trap),
        }
    }

    /// How many states each layer of a breadth-first search has, if a clock of this period runs beside the model.
    pub fn layer_sizes(&self, period: usize) -> Vec<usize> {
        self.own.layers(period).iter().map(|layer| self.own.states_of(layer.iter().copied()).len()).collect()
    }
}
