//! The checker's interface.

use std::sync::atomic::{AtomicU64, Ordering};

use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::Circuit;
use super::faults;
use super::guesses::{Branching, GUESSED, branching};
use super::health::{Examination, Health};
use super::lenient::Lenient;
use super::options::{Budget, Method, Options};
use super::query::{ByFormula, Error, Lowered, Query, Verdict};
use super::race::EngineStatistics;
use super::runs::dead_ends;
use super::searcher::{Searcher, wrong_question};
use super::semantics::{OWN, RunSets, RunsId};
use super::step::Stepper;
use crate::budget::{Searched, Stop};
use crate::circuit::{BitTrace, LeafKind};
use crate::model::{Formula, Logic, Model, Value};
use crate::replay::{Counterexample, Ending, Rejection, Replay};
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

/// Decides formulas about one model, under one semantics.
///
/// Its methods may be called in any order, and give the same answers. What one search learns speeds up the next.
pub struct Checker {
    id: u64,
    pub(super) runs: RunSets,
    pub(super) lenient: Lenient,
    pub(super) budget: Budget,
    pub(super) method: Method,
    replay: Replay,
}

/// What the engines say about one query.
#[derive(Clone)]
pub(super) struct Found {
    pub answer: Answer,
    engine: Engine,
    /// The runs that the answer is about.
    runs: RunsId,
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
            if formula.logic() != Logic::Ltl {
                return Err(Error::Invalid(Diagnostic::new(formula.span(), "an assumption must be in LTL").into()));
            }
            assumptions.push(circuit.watch(formula, &budget)?);
        }
        circuit.rule_out_faults(&budget)?;

        Ok(Checker {
            id: CHECKERS.fetch_add(1, Ordering::Relaxed),
            runs: RunSets::new(
                Searcher::new(circuit, tuning),
                semantics.dead_ends,
                assumptions,
                method.complete_engine(),
            ),
            lenient: Lenient::default(),
            budget,
            method,
            replay: Replay::assuming(semantics.assumptions),
        })
    }

    /// Goes on within another budget. The questions about the model that were paused are asked again when needed.
    pub fn begin_turn(&mut self, budget: Budget) {
        self.budget = budget;
        self.runs.retry_after(|stop| *stop == Stop::Paused);
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.runs.searcher.circuit.model
    }

    /// Encodes formulas over the model's signature, and refuses those with a condition that can be without a value.
    ///
    /// Preparing many before the first search lets the checker share its work among them.
    pub fn prepare<'a>(&mut self, formulas: impl IntoIterator<Item = &'a Formula>) -> Result<ByFormula<Query>, Error> {
        let circuit = &mut self.runs.searcher.circuit;
        let mut queries = Vec::new();
        for formula in formulas {
            let lowered = circuit.lower(formula, &self.budget)?;
            queries.push(Query { checker: self.id, formula: formula.clone(), lowered });
        }
        circuit.rule_out_faults(&self.budget)?;

        self.runs.searcher.expected.extend(queries.iter().map(|query| query.lowered));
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
            let lacks_loop = matches!(&verdict, Verdict::Fails(found)
                if found.trace().loop_start.is_none() && !matches!(found.ending(), Ending::CutShort(_)));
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
        let found = self.search(&queries, Evidence::Nothing, self.method.engine);
        as_failures(&queries, found)
    }

    /// As [`can_fail`](Checker::can_fail), without the finite runs from which every way on breaks an assumption.
    /// What happens only on those puts nothing to the test that takes longer.
    pub fn can_fail_on_whole_runs<'a>(
        &mut self,
        queries: impl IntoIterator<Item = &'a Query>,
    ) -> ByFormula<Searched<bool>> {
        let queries: Vec<&Query> = queries.into_iter().collect();
        let found = self.search_infinite(&queries, Evidence::Nothing, self.method.engine);
        as_failures(&queries, found)
    }

    /// Looks for the faults that would make formulas hold for the wrong reason.
    pub fn health(&mut self, level: Examination) -> Health {
        examine(&mut self.runs, level, &self.budget)
    }

    /// As [`health`](Checker::health), within another budget than the checker's own.
    pub fn health_within(&mut self, level: Examination, budget: &Budget) -> Health {
        let health = examine(&mut self.runs, level, budget);
        self.runs.retry_after(|_| true);
        health
    }

    /// Counts the reachable states of the model as it is written, whatever the assumptions say.
    pub fn reachable(&mut self, diameter: bool) -> Searched<Reachable> {
        let latches = self.runs.searcher.circuit.simplified.latches.len();
        let (searcher, own) = self.runs.get(OWN);
        let task = searcher.planner(own).plan_count(latches, diameter);
        match searcher.run_one(task, self.method.complete_engine(), &self.budget)? {
            Answer::Count { states, diameter } => Ok(Reachable { states, diameter }),
            Answer::No | Answer::Yes(_) | Answer::Distance(_) => Err(wrong_question()),
        }
    }

    /// A state with no successor, reachable or not.
    pub fn any_dead_end(&mut self) -> Searched<Option<Vec<Value>>> {
        let Circuit { aig, encoded, encoder, .. } = &mut self.runs.searcher.circuit;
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
        Stepper::new(&mut self.runs.searcher.circuit, &self.budget, seed)
    }

    /// The query as a binary AIGER file, whose output can become true exactly if the query fails.
    pub fn aiger(&mut self, query: &Query) -> Searched<Vec<u8>> {
        let lowered = self.lowered(query);
        let (runs, doubt) = self.runs.infinite(&self.budget)?;
        if let Some(stop) = doubt {
            return Err(stop);
        }
        if self.runs.finite(&self.budget)?.is_some() {
            return Err(Stop::Unsupported("one circuit cannot have both the infinite and the finite runs that count"));
        }

        let (searcher, runs) = self.runs.get(runs);
        let lowered = runs.adapted(&mut searcher.circuit, lowered).expect("every query is asked of infinite runs");
        let task = searcher.planner(runs).plan([lowered], Evidence::Prefix).remove(0);
        search::aiger(searcher.context(), &task)
    }

    /// What each engine has done so far.
    pub fn statistics(&self) -> Vec<EngineStatistics> {
        self.runs.searcher.portfolio.statistics()
    }

    /// The number of state bits as declared, and after simplification.
    pub fn state_bits(&self) -> (usize, usize) {
        let circuit = &self.runs.searcher.circuit;
        (circuit.encoded.latches.len(), circuit.simplified.latches.len())
    }

    /// The bits of the model's variables: first in the order that the largest diagrams ended with, then the rest.
    pub fn variable_order(&self) -> Vec<(VarId, u32)> {
        let Circuit { aig, model, .. } = &self.runs.searcher.circuit;
        let mut order = Vec::new();
        let mut seen = FxHashSet::default();
        for lit in self.runs.searcher.portfolio.variable_order().into_iter().chain(aig.all_leaves()) {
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

    pub(super) fn lowered(&self, query: &Query) -> Lowered {
        assert_eq!(query.checker, self.id, "this query was prepared by another checker");
        query.lowered
    }

    /// Each distinct query with its answer, on all the runs that count.
    fn search<'a>(
        &mut self,
        queries: &[&'a Query],
        evidence: Evidence,
        engine: Option<Engine>,
    ) -> Vec<(&'a Query, Searched<Found>)> {
        let mut answers = self.search_infinite(queries, evidence, engine);
        let is_open = |answer: &Searched<Found>| !matches!(answer, Ok(Found { answer: Answer::Yes(_), .. }));
        let open: Vec<_> = answers.iter_mut().filter(|(_, answer)| is_open(answer)).collect();
        if open.is_empty() {
            return answers;
        }

        let queries: Vec<&Query> = open.iter().map(|(query, _)| *query).collect();
        let evidence = if evidence == Evidence::Lasso { Evidence::Prefix } else { evidence };
        let mut on_finite_runs = match self.runs.finite(&self.budget) {
            Ok(None) => return answers,
            Ok(Some(runs)) => self.ask(runs, &queries, evidence, engine),
            Err(stop) => queries.iter().map(|query| (&query.formula, Err(stop.clone()))).collect(),
        };
        for (query, answer) in open {
            match on_finite_runs.remove(&query.formula) {
                None | Some(Ok(Found { answer: Answer::No, .. })) => {}
                Some(Err(_)) if answer.is_err() => {}
                Some(other) => *answer = other,
            }
        }
        answers
    }

    /// Each distinct query with its answer, on the infinite runs that count.
    fn search_infinite<'a>(
        &mut self,
        queries: &[&'a Query],
        evidence: Evidence,
        engine: Option<Engine>,
    ) -> Vec<(&'a Query, Searched<Found>)> {
        let mut seen = FxHashSet::default();
        let distinct: Vec<&Query> = queries.iter().copied().filter(|query| seen.insert(&query.formula)).collect();
        if distinct.is_empty() {
            return Vec::new();
        }
        let (runs, doubt) = match self.runs.infinite(&self.budget) {
            Ok(found) => found,
            Err(stop) => return distinct.into_iter().map(|query| (query, Err(stop.clone()))).collect(),
        };

        let mut found = self.ask(runs, &distinct, evidence, engine);
        let mut answers = Vec::new();
        for query in distinct {
            let mut answer = found.remove(&query.formula).expect("every query is asked of infinite runs");
            // Where runs may be missing, only a failure that one run shows is sure to stand.
            if let (Some(stop), Ok(Found { answer: given, .. })) = (&doubt, &answer)
                && !(matches!(given, Answer::Yes(_)) && query.formula.linear().is_some())
            {
                answer = Err(stop.clone());
            }
            answers.push((query, answer));
        }
        answers
    }

    /// The answers on one set of runs. A query that plainly none of them breaks is left out.
    pub(super) fn ask<'a>(
        &mut self,
        id: RunsId,
        queries: &[&'a Query],
        evidence: Evidence,
        engine: Option<Engine>,
    ) -> FxHashMap<&'a Formula, Searched<Found>> {
        let mut answers = FxHashMap::default();
        let mut asked = Vec::new();
        for query in queries {
            let mut lowered = self.lowered(query);
            let (searcher, runs) = self.runs.get(id);
            if runs.are_finite() {
                match searcher.circuit.lower_cut_short(&query.formula, runs.endings.cut, &self.budget) {
                    Ok(again) => lowered = again,
                    Err(error) => {
                        answers.insert(&query.formula, Err(error.into_stop()));
                        continue;
                    }
                }
            }
            let Some(adapted) = runs.adapted(&mut searcher.circuit, lowered) else { continue };
            let branching =
                if runs.are_guessed { branching(&searcher.circuit.formulas, adapted) } else { Branching::Exact };
            if branching == Branching::Unreliable {
                answers.insert(&query.formula, Err(GUESSED));
            } else {
                asked.push((&query.formula, adapted, branching));
            }
        }

        let (searcher, runs) = self.runs.get(id);
        let tasks = searcher.planner(runs).plan(asked.iter().map(|&(_, lowered, _)| lowered), evidence);
        for ((formula, _, branching), mut answer) in asked.into_iter().zip(searcher.run(tasks, engine, &self.budget)) {
            if branching == Branching::MayFailInVain && matches!(answer, Ok((Answer::Yes(_), _))) {
                answer = Err(GUESSED);
            }
            answers.insert(formula, answer.map(|(answer, engine)| Found { answer, engine, runs: id }));
        }
        answers
    }

    /// The verdict for an engine's answer, and whether its run ended before the failure showed.
    fn confirmed(&mut self, query: &Query, found: Searched<Found>) -> (Verdict, bool) {
        let Found { answer, engine, runs } = match found {
            Ok(found) => found,
            Err(stop) => return (Verdict::Unknown(stop), false),
        };
        let verdict = match answer {
            Answer::No => Verdict::Holds(engine),
            Answer::Distance(distance) => Verdict::Distance(distance),
            Answer::Yes(Some(bits)) => match self.refutation(runs, &bits, &query.formula) {
                Ok(Ok(found)) => Verdict::Fails(found),
                Ok(Err(Rejection::Wrong(reason))) => Verdict::Unknown(Stop::Internal(reason)),
                Ok(Err(Rejection::TooShort)) => {
                    let stop = Stop::Internal("a counterexample ends before the failure".to_string());
                    return (Verdict::Unknown(stop), true);
                }
                Ok(Err(Rejection::Stopped(stop))) | Err(stop) => Verdict::Unknown(stop),
            },
            Answer::Yes(None) | Answer::Count { .. } => Verdict::Unknown(wrong_question()),
        };
        (verdict, false)
    }

    fn refutation(
        &mut self,
        id: RunsId,
        bits: &BitTrace,
        formula: &Formula,
    ) -> Searched<Result<Counterexample, Rejection>> {
        let (searcher, runs) = self.runs.get(id);
        let circuit = &mut searcher.circuit;
        let meter = self.budget.meter();
        let (trace, ending) = runs.decode(circuit, bits, &meter)?;
        if let Ending::DeadEnd(step) = ending {
            circuit.step_blockers(&trace.steps.state(step), &meter)?;
        }
        Ok(self.replay.refutation(&circuit.model, trace, formula, ending, &meter))
    }
}

fn examine(runs: &mut RunSets, level: Examination, budget: &Budget) -> Health {
    let mut health = Health { missing_start: runs.missing_start(budget), dead_end: None, has_run: None, trap: None };
    if level >= Examination::DeadEnds {
        health.dead_end = Some(runs.dead_end(budget));
    }
    if level >= Examination::Runs {
        health.has_run = Some(if health.lacks_start() { Ok(false) } else { runs.has_run(budget) });
        health.trap = Some(runs.trap(budget));
    }
    health
}

fn as_failures(queries: &[&Query], found: Vec<(&Query, Searched<Found>)>) -> ByFormula<Searched<bool>> {
    let mut fails = FxHashMap::default();
    for (query, found) in found {
        fails.insert(&query.formula, found.map(|found| matches!(found.answer, Answer::Yes(_))));
    }
    queries.iter().map(|query| (query.formula.clone(), fails[&query.formula].clone())).collect()
}
