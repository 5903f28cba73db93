//! Finds the formulas that may hold only because the assumptions demand something of the design.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::checker::{Checker, Found};
use super::circuit::Circuit;
use super::clauses::Given;
use super::options::Budget;
use super::query::{ByFormula, Lowered, Query};
use super::searcher::run_of;
use super::semantics::RunsId;
use super::waiting;
use crate::budget::{Searched, Stop};
use crate::circuit::BitTrace;
use crate::model::{Dependencies, Formula};
use crate::replay::{Counterexample, Ending, Replay};
use crate::search::{Answer, Evidence};

/// Why a formula that no run breaks is still not known to hold. The run does not count.
#[derive(Clone, Debug)]
pub enum Doubt {
    /// The environment cannot keep these assumptions together on this run, which breaks the formula. Some such run does
    /// whichever of them gives way.
    Clash {
        /// The assumptions and fairness constraints.
        between: BTreeSet<Given>,
        /// The run.
        run: Counterexample,
    },
    /// This run ends in an [impasse](Checker::impasse), where the formula still waits for something that the model need
    /// not bring.
    Waiting(Counterexample),
}

type Doubts<'a> = FxHashMap<&'a Formula, Searched<Doubt>>;

impl Checker {
    /// A shortest run to an impasse: it has broken no assumption, though every way on from it will, even if those that
    /// clash give way. Only [`DeadEnds::Repeat`](crate::DeadEnds::Repeat) has such runs, and judges them as far as they go.
    pub fn impasse(&mut self, budget: &Budget) -> Searched<Option<Counterexample>> {
        let found = self.lenient.impasse(&mut self.runs, budget);
        self.runs.retry_after(|_| true);
        found
    }

    /// For each query that holds, a reason to think that the assumptions hide a failure, if there is one.
    pub fn doubts<'a>(&mut self, queries: impl IntoIterator<Item = &'a Query>) -> ByFormula<Searched<Option<Doubt>>> {
        let queries: Vec<&Query> = queries.into_iter().collect();
        let mut doubts = Doubts::default();
        if !queries.is_empty() && self.runs.finite(&self.budget) != Ok(None) {
            doubts = self.clashes(&queries).unwrap_or_else(|stop| all_stopped(&queries, &stop));

            // An impasse matters only to what depends on the same variables.
            let assumed: Vec<Formula> = self.runs.assumptions.iter().map(|watch| watch.formula.clone()).collect();
            let dependencies = Dependencies::new(self.model(), &assumed);
            let bearing: Vec<_> = queries
                .iter()
                .map(|&query| (query, dependencies.assumptions(&dependencies.share([&query.formula]))))
                .collect();

            let mut waiting = BTreeMap::<BTreeSet<usize>, Vec<&Query>>::new();
            for (query, assumptions) in bearing {
                let lowered = self.lowered(query);
                let Circuit { aig, formulas, .. } = &mut self.runs.searcher.circuit;
                if !doubts.contains_key(&query.formula) && waiting::can_wait(aig, formulas, lowered) {
                    waiting.entry(assumptions).or_default().push(query);
                }
            }
            for (assumptions, waiting) in waiting {
                doubts.extend(self.waits(&waiting, &assumptions).unwrap_or_else(|stop| all_stopped(&waiting, &stop)));
            }
        }
        queries.iter().map(|query| (query.formula.clone(), doubts.get(&query.formula).cloned().transpose())).collect()
    }

    fn clashes<'a>(&mut self, queries: &[&'a Query]) -> Searched<Doubts<'a>> {
        let mut doubts = Doubts::default();
        let [first, second] = self.lenient.yielding(&mut self.runs, &self.budget)? else { return Ok(doubts) };
        let (first, second, yields) = (first.runs, second.runs, second.yields.clone());
        let engine = self.method.complete_engine();

        let answers = self.ask(first, queries, Evidence::Nothing, engine);
        let mut suspects = queries.to_vec();
        suspects.retain(|query| !matches!(&answers[&query.formula], Ok(Found { answer: Answer::No, .. })));

        for (formula, found) in self.ask(second, &suspects, Evidence::Lasso, engine) {
            let Some(bits) = found.and_then(|found| run_of(found.answer)).transpose() else { continue };
            let doubt = bits.and_then(|bits| {
                let shown = yields.iter().filter(|signs| signs.shows_on(&bits));
                let between = shown.flat_map(|signs| &signs.sources).copied().collect();
                Ok(Doubt::Clash { between, run: self.unassumed(second, &bits, formula)? })
            });
            doubts.insert(formula, doubt);
        }
        Ok(doubts)
    }

    /// A run that breaks `formula`, confirmed without a look at the assumptions.
    fn unassumed(&mut self, id: RunsId, bits: &BitTrace, formula: &Formula) -> Searched<Counterexample> {
        let (searcher, runs) = self.runs.get(id);
        let (trace, ending) = runs.decode(&mut searcher.circuit, bits, &self.budget.meter())?;
        // A fairness constraint may be what gives way, as it does in a trap.
        let ending = if ending == Ending::Fair { Ending::Trap } else { ending };
        let replayed =
            Replay::default().refutation(&searcher.circuit.model, trace, formula, ending, &self.budget.meter());
        replayed.map_err(|why| Stop::Internal(format!("{why:?}")))
    }

    fn waits<'a>(&mut self, queries: &[&'a Query], assumptions: &BTreeSet<usize>) -> Searched<Doubts<'a>> {
        let mut doubts = Doubts::default();
        let Some(id) = self.lenient.stranded(&mut self.runs, assumptions, &self.budget)? else { return Ok(doubts) };

        let (searcher, runs) = self.runs.get(id);
        let Circuit { aig, formulas, .. } = &mut searcher.circuit;
        let cut = runs.endings.cut;
        let asked: Vec<Lowered> =
            queries.iter().map(|query| waiting::left_waiting(aig, formulas, query.lowered, cut)).collect();
        let tasks = searcher.planner(runs).plan(asked, Evidence::Lasso);
        let answers = searcher.run(tasks, self.method.complete_engine(), &self.budget);

        for (query, answer) in queries.iter().zip(answers) {
            let Some(bits) = answer.and_then(|(answer, _)| run_of(answer)).transpose() else { continue };
            doubts.insert(&query.formula, bits.and_then(|bits| self.up_to_impasse(id, &bits)).map(Doubt::Waiting));
        }
        Ok(doubts)
    }

    fn up_to_impasse(&mut self, stranded: RunsId, bits: &BitTrace) -> Searched<Counterexample> {
        let (searcher, runs) = self.runs.get(stranded);
        let (run, [last]) =
            searcher.circuit.decode(&runs.system, [runs.endings.cut.is_last], bits, &self.budget.meter())?;
        let last = last.ok_or_else(|| Stop::Internal("a run has missed its impasse".to_string()))?;
        self.runs.replayed(run.prefix(last + 1))
    }
}

fn all_stopped<'a>(queries: &[&'a Query], stop: &Stop) -> Doubts<'a> {
    queries.iter().map(|query| (&query.formula, Err(stop.clone()))).collect()
}
