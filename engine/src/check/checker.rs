//! The checker's interface.

use std::sync::atomic::{AtomicU64, Ordering};

use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::Circuit;
use super::faults;
use super::health::{self, DeadEnd, Examination, Health};
use super::options::{Budget, DeadEnds, Method, Options};
use super::query::{ByFormula, Error, Lowered, Query, Verdict};
use super::race::EngineStatistics;
use super::runs::{Runs, dead_ends};
use super::searcher::{Searcher, wrong_question};
use super::step::Stepper;
use crate::budget::{Searched, Stop};
use crate::circuit::{BitTrace, LeafKind, PathId};
use crate::model::{Formula, Logic, Model, Value};
use crate::replay::{Counterexample, Rejection, Replay};
use crate::sat::{Sat, Solver};
use crate::search::{self, Answer, Engine, Evidence};
use crate::source::Diagnostic;
use crate::syntax::VarId;

/// The reachable states of a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reachable {
    /// How many there are.
    pub states: BigUint,
    /// The number of layers in a breadth-first search, if it was asked for.
    pub diameter: Option<usize>,
}

/// Decides formulas about one model, under one semantics and budget.
///
/// Its methods may be called in any order, and give the same answers. What one search learns speeds up the next.
pub struct Checker {
    id: u64,
    searcher: Searcher,
    budget: Budget,
    method: Method,
    dead_ends: DeadEnds,
    assumptions: Vec<PathId>,
    /// The runs of the model as it is written.
    own: Runs,
    /// The runs that count, once they have been needed. The inner `None` says that they are `own`.
    judged: Option<Searched<Option<Runs>>>,
    /// The outcome of the search for a dead end, once it is decided.
    dead_end: Option<Option<DeadEnd>>,
    replay: Replay,
}

impl Checker {
    /// Encodes the model and the assumptions. They are refused if an expression in them can be without a value.
    pub fn new(model: Model, options: Options) -> Result<Checker, Error> {
        static CHECKERS: AtomicU64 = AtomicU64::new(0);

        let Options { semantics, budget, method, variable_order, tuning } = options;
        let mut circuit = Circuit::new(model, &budget)?;
        circuit.set_variable_order(&variable_order);

        let mut assumptions = Vec::new();
        for formula in &semantics.assumptions {
            let Lowered::Ltl { holds, .. } = circuit.lower(formula, &budget)? else {
                return Err(Error::Invalid(Diagnostic::new(formula.span(), "an assumption must be in LTL").into()));
            };
            assumptions.push(holds);
        }
        circuit.rule_out_faults(&budget)?;

        Ok(Checker {
            id: CHECKERS.fetch_add(1, Ordering::Relaxed),
            own: Runs::of(&circuit),
            searcher: Searcher::new(circuit, tuning),
            budget,
            method,
            dead_ends: semantics.dead_ends,
            assumptions,
            judged: None,
            dead_end: None,
            replay: Replay::assuming(semantics.assumptions),
        })
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.searcher.circuit.model
    }

    /// Encodes formulas over the model's signature, and refuses those with a condition that can be without a value.
    ///
    /// Preparing many before the first search lets the checker share its work among them.
    pub fn prepare<'a>(&mut self, formulas: impl IntoIterator<Item = &'a Formula>) -> Result<ByFormula<Query>, Error> {
        let circuit = &mut self.searcher.circuit;
        let mut queries = Vec::new();
        for formula in formulas {
            let lowered = circuit.lower(formula, &self.budget)?;
            queries.push(Query { checker: self.id, formula: formula.clone(), lowered });
        }
        circuit.rule_out_faults(&self.budget)?;

        self.searcher.expected.extend(queries.iter().map(|query| query.lowered));
        Ok(queries.into_iter().map(|query| (query.formula.clone(), query)).collect())
    }

    /// Decides each query. A failure comes with a counterexample that has been replayed on the model.
    pub fn check<'a>(&mut self, queries: impl IntoIterator<Item = &'a Query>) -> ByFormula<Verdict> {
        self.check_by(self.method, queries)
    }

    /// As [`check`](Checker::check), by another method than the checker's own.
    pub fn check_by<'a>(&mut self, method: Method, queries: impl IntoIterator<Item = &'a Query>) -> ByFormula<Verdict> {
        let queries: Vec<&Query> = queries.into_iter().collect();
        let mut verdicts = FxHashMap::default();

        let mut needing_loop = Vec::new();
        for (query, answer) in self.search(&queries, Evidence::Prefix, method.engine) {
            let (verdict, is_too_short) = self.confirmed(query, answer);
            let lacks_loop = matches!(&verdict, Verdict::Fails(found) if found.trace().loop_start.is_none());
            if is_too_short || (method.always_loop && lacks_loop && query.formula.logic() == Logic::Ltl) {
                needing_loop.push(query);
            }
            verdicts.insert(&query.formula, verdict);
        }

        for (query, answer) in self.search(&needing_loop, Evidence::Lasso, method.engine) {
            // A confirmed failure stands, even if no loop could be found to go with it.
            if answer.is_ok() || !matches!(verdicts[&query.formula], Verdict::Fails(_)) {
                verdicts.insert(&query.formula, self.confirmed(query, answer).0);
            }
        }
        queries.iter().map(|query| (query.formula.clone(), verdicts[&query.formula].clone())).collect()
    }

    /// Whether each query is false, without the cost of showing why.
    pub fn can_fail<'a>(&mut self, queries: impl IntoIterator<Item = &'a Query>) -> ByFormula<Searched<bool>> {
        let queries: Vec<&Query> = queries.into_iter().collect();
        let mut answers = FxHashMap::default();
        for (query, answer) in self.search(&queries, Evidence::Nothing, self.method.engine) {
            answers.insert(&query.formula, answer.map(|(answer, _)| matches!(answer, Answer::Yes(_))));
        }
        queries.iter().map(|query| (query.formula.clone(), answers[&query.formula].clone())).collect()
    }

    /// Looks for the faults that would make formulas hold for the wrong reason.
    pub fn health(&mut self, level: Examination) -> Health {
        self.health_within(level, &self.budget.clone())
    }

    /// As [`health`](Checker::health), within another budget than the checker's own.
    pub fn health_within(&mut self, level: Examination, budget: &Budget) -> Health {
        let missing_start = health::missing_start(&mut self.searcher.circuit, budget);
        let mut health = Health { missing_start, dead_end: None, has_run: None };
        if level >= Examination::DeadEnds {
            health.dead_end = Some(self.dead_end(budget));
        }
        if level >= Examination::Runs {
            health.has_run = Some(if health.lacks_start() { Ok(false) } else { self.has_run(budget) });
        }
        health
    }

    /// Counts the reachable states of the model as it is written, whatever the assumptions say.
    pub fn reachable(&mut self, diameter: bool) -> Searched<Reachable> {
        let latches = self.searcher.circuit.simplified.latches.len();
        let task = self.searcher.planner(&mut self.own).plan_count(latches, diameter);
        match self.searcher.run_one(task, self.method.complete_engine(), &self.budget)? {
            Answer::Count { states, diameter } => Ok(Reachable { states, diameter }),
            Answer::No | Answer::Yes(_) | Answer::Distance(_) => Err(wrong_question()),
        }
    }

    /// A state with no successor, reachable or not.
    pub fn any_dead_end(&mut self) -> Searched<Option<Vec<Value>>> {
        let Circuit { aig, encoded, encoder, .. } = &mut self.searcher.circuit;
        let meter = self.budget.meter();
        let dead = dead_ends(aig, encoded, &meter)?;

        let mut solver = Solver::new(&meter);
        if solver.solve(aig, encoded.facts().chain([dead]))? == Sat::No {
            return Ok(None);
        }
        let mut solution = faults::solution(&solver, aig);
        Ok(Some(encoder.decode(false, |bit| solution.get(aig, bit))))
    }

    /// Takes single steps of the model. With a seed it picks them at random.
    pub fn stepper(&mut self, seed: Option<u64>) -> Stepper<'_> {
        Stepper::new(&mut self.searcher.circuit, &self.budget, seed)
    }

    /// The query as a binary AIGER file, whose output can become true exactly if the query fails.
    pub fn aiger(&mut self, query: &Query) -> Searched<Vec<u8>> {
        let lowered = self.lowered(query);
        let (searcher, runs) = self.judged()?;
        let task = searcher.planner(runs).plan([lowered], Evidence::Prefix).remove(0)?;
        search::aiger(searcher.context(), &task)
    }

    /// What each engine has done so far.
    pub fn statistics(&self) -> Vec<EngineStatistics> {
        self.searcher.portfolio.statistics()
    }

    /// The number of state bits as declared, and after simplification.
    pub fn state_bits(&self) -> (usize, usize) {
        let circuit = &self.searcher.circuit;
        (circuit.encoded.latches.len(), circuit.simplified.latches.len())
    }

    /// The bits of the model's variables: first in the order that the largest diagrams ended with, then the rest.
    pub fn variable_order(&self) -> Vec<(VarId, u32)> {
        let Circuit { aig, model, .. } = &self.searcher.circuit;
        let mut order = Vec::new();
        let mut seen = FxHashSet::default();
        for lit in self.searcher.portfolio.variable_order().into_iter().chain(aig.all_leaves()) {
            if let Some(leaf) = aig.leaf(lit)
                && leaf.kind != LeafKind::Choice
                && (leaf.register as usize) < model.variables.len()
                && seen.insert((leaf.register, leaf.bit))
            {
                order.push((VarId(leaf.register), leaf.bit));
            }
        }
        order
    }

    fn lowered(&self, query: &Query) -> Lowered {
        assert_eq!(query.checker, self.id, "this query was prepared by another checker");
        query.lowered
    }

    fn dead_end(&mut self, budget: &Budget) -> Searched<Option<DeadEnd>> {
        if let Some(known) = &self.dead_end {
            return Ok(known.clone());
        }
        let found = health::dead_end(&mut self.searcher, &mut self.own, self.method.complete_engine(), budget)?;
        self.dead_end = Some(found.clone());
        Ok(found)
    }

    fn has_run(&mut self, budget: &Budget) -> Searched<bool> {
        // The search for a dead end has just been made, and is not to be repeated if it was stopped.
        if self.judged.is_none() {
            self.judged = Some(self.settle_runs());
        }
        let engine = self.method.complete_engine();
        let (searcher, runs) = self.judged()?;
        health::has_fair_path(searcher, runs, engine, budget)
    }

    /// The runs that count, which are worked out on first use.
    fn judged(&mut self) -> Searched<(&mut Searcher, &mut Runs)> {
        if self.judged.is_none() {
            // Most models have no dead end, and are then spared the circuit that finds them.
            if self.dead_ends == DeadEnds::Repeat {
                self.dead_end(&self.budget.clone()).ok();
            }
            self.judged = Some(self.settle_runs());
        }
        match self.judged.as_mut().expect("the runs have just been settled") {
            Ok(runs) => Ok((&mut self.searcher, runs.as_mut().unwrap_or(&mut self.own))),
            Err(stop) => Err(stop.clone()),
        }
    }

    /// Applies the semantics. `None` if that changes nothing.
    fn settle_runs(&mut self) -> Searched<Option<Runs>> {
        let must_repeat = self.dead_ends == DeadEnds::Repeat && !self.own.never_end;
        if !must_repeat && self.assumptions.is_empty() {
            return Ok(None);
        }
        self.searcher.forget(&mut self.own);

        let circuit = &mut self.searcher.circuit;
        let mut runs =
            if must_repeat { Runs::with_dead_ends_repeated(circuit, &self.budget.meter())? } else { Runs::of(circuit) };
        runs.observe(&circuit.observers);
        for &assumption in &self.assumptions {
            runs.assume(circuit, assumption);
        }
        Ok(Some(runs))
    }

    /// Each distinct query with its answer.
    fn search<'a>(
        &mut self,
        queries: &[&'a Query],
        evidence: Evidence,
        engine: Option<Engine>,
    ) -> Vec<(&'a Query, Searched<(Answer, Engine)>)> {
        let mut seen = FxHashSet::default();
        let distinct: Vec<&Query> = queries.iter().copied().filter(|query| seen.insert(&query.formula)).collect();
        if distinct.is_empty() {
            return Vec::new();
        }

        let lowered: Vec<Lowered> = distinct.iter().map(|query| self.lowered(query)).collect();
        let tasks = match self.judged() {
            Ok((searcher, runs)) => searcher.planner(runs).plan(lowered, evidence),
            Err(stop) => vec![Err(stop); lowered.len()],
        };
        distinct.into_iter().zip(self.searcher.run(tasks, engine, &self.budget)).collect()
    }

    /// The verdict for an engine's answer, and whether its run ended before the failure showed.
    fn confirmed(&mut self, query: &Query, answer: Searched<(Answer, Engine)>) -> (Verdict, bool) {
        let verdict = match answer {
            Ok((Answer::No, engine)) => Verdict::Holds(engine),
            Ok((Answer::Distance(distance), _)) => Verdict::Distance(distance),
            Ok((Answer::Yes(Some(bits)), _)) => match self.refutation(&bits, &query.formula) {
                Ok(Ok(found)) => Verdict::Fails(found),
                Ok(Err(Rejection::Wrong(reason))) => Verdict::Unknown(Stop::Internal(reason)),
                Ok(Err(Rejection::TooShort)) => {
                    let stop = Stop::Internal("a counterexample ends before the failure".to_string());
                    return (Verdict::Unknown(stop), true);
                }
                Err(stop) => Verdict::Unknown(stop),
            },
            Ok((Answer::Yes(None) | Answer::Count { .. }, _)) => Verdict::Unknown(wrong_question()),
            Err(stop) => Verdict::Unknown(stop),
        };
        (verdict, false)
    }

    fn refutation(&mut self, bits: &BitTrace, formula: &Formula) -> Searched<Result<Counterexample, Rejection>> {
        let meter = self.budget.meter();
        let (searcher, runs) = self.judged()?;
        let (trace, rests_from) = searcher.circuit.decode(&runs.system, runs.resting, bits);
        if let Some(step) = rests_from {
            searcher.circuit.step_blockers(&trace.steps[step], &meter)?;
        }
        Ok(self.replay.refutation(&self.searcher.circuit.model, trace, formula, rests_from))
    }
}
