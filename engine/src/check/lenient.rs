//! Runs that do not count, because the design has left the environment no way to keep the assumptions.
//!
//! They break no formula. But one that they would break may hold only because the assumptions demand too much.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::clash::{self, Yield};
use super::clauses::{Clause, Given, clauses};
use super::options::Budget;
use super::plan::Request;
use super::runs::Runs;
use super::semantics::{RunSets, RunsId, guessed_latches};
use super::unseen::Cut;
use super::watch::Watch;
use crate::budget::Searched;
use crate::circuit::{Lit, Path};
use crate::reduce::Cones;
use crate::replay::Counterexample;
use crate::search::{Answer, Evidence, Goal, fair_states};

/// The runs on which assumptions that clash give way, in one order.
pub struct Yielding {
    pub runs: RunsId,
    pub yields: Vec<Yield>,
    watches: Vec<Watch>,
}

/// The sets of such runs. Each is worked out on first use, and kept unless a limit has ended that.
#[derive(Default)]
pub struct Lenient {
    clauses: Option<Vec<Clause>>,
    yielding: Option<Vec<Yielding>>,
    stranded: FxHashMap<BTreeSet<usize>, Option<RunsId>>,
}

impl Lenient {
    /// The runs on which later assumptions give way to earlier ones, and the reverse. There are none without a clash.
    pub fn yielding(&mut self, sets: &mut RunSets, budget: &Budget) -> Searched<&[Yielding]> {
        if self.yielding.is_none() {
            let clauses = self.clauses(sets, budget)?;
            self.yielding = Some(both_orders(sets, clauses, budget)?);
        }
        Ok(self.yielding.as_deref().expect("they have just been worked out"))
    }

    /// The runs that are cut at an impasse of these `assumptions` which no giving way avoids, and then go on as the
    /// model alone allows.
    pub fn stranded(
        &mut self,
        sets: &mut RunSets,
        assumptions: &BTreeSet<usize>,
        budget: &Budget,
    ) -> Searched<Option<RunsId>> {
        if let Some(&known) = self.stranded.get(assumptions) {
            return Ok(known);
        }
        self.yielding(sets, budget)?;
        let giving_way = self.yielding.iter().flatten().next();

        let mut chosen = Vec::new();
        for (number, clause) in self.clauses.iter().flatten().enumerate() {
            if matches!(clause.source, Given::Assumption(place) if assumptions.contains(&place)) {
                chosen.push((clause, giving_way.map_or(&clause.watch, |first| &first.watches[number])));
            }
        }
        let stranded = cut_at_impasses(sets, &chosen, budget)?;
        self.stranded.insert(assumptions.clone(), stranded);
        Ok(stranded)
    }

    /// There are none if no finite run can break an assumption.
    fn clauses(&mut self, sets: &mut RunSets, budget: &Budget) -> Searched<&[Clause]> {
        if self.clauses.is_none() && sets.finite(budget)?.is_some() {
            self.clauses = Some(clauses(&mut sets.searcher.circuit, &sets.assumptions, budget)?);
        }
        Ok(self.clauses.as_deref().unwrap_or_default())
    }

    /// A shortest run to such an impasse.
    pub fn impasse(&mut self, sets: &mut RunSets, budget: &Budget) -> Searched<Option<Counterexample>> {
        let all = (0..sets.assumptions.len()).collect();
        let Some(stranded) = self.stranded(sets, &all, budget)? else { return Ok(None) };

        // Only the step after a state shows that the state itself has broken nothing.
        let is_over = sets.get(stranded).1.endings.cut.is_over;
        let found = sets.find(stranded, Request::about_states(Goal::Reach(is_over), vec![is_over]), budget)?;
        found.map(|run| sets.replayed(run.prefix(run.steps.len() - 1))).transpose()
    }
}

fn both_orders(sets: &mut RunSets, clauses: &[Clause], budget: &Budget) -> Searched<Vec<Yielding>> {
    if clauses.iter().all(|clause| clause.rivals.is_empty()) {
        return Ok(Vec::new());
    }

    let rests = sets.rests(budget)?;
    let mut order: Vec<usize> = (0..clauses.len()).collect();
    let mut both = Vec::new();
    for _ in 0..2 {
        let circuit = &mut sets.searcher.circuit;
        let (watches, yields) = clash::yielding(circuit, clauses, &order, &budget.meter())?;
        let mut unbroken = Runs::unbroken(circuit, rests, &watches);
        for clause in clauses {
            match clause.source {
                Given::Assumption(_) => {}
                Given::Justice(number) => unbroken.system.justice[number] = Lit::TRUE,
                Given::Compassion(number) => unbroken.system.compassion[number] = (Lit::TRUE, Lit::TRUE),
            }
        }
        let mut runs = sets.add(unbroken);
        if both.is_empty() && !gives_way(sets, runs, &yields, budget)? {
            break;
        }

        if sets.get(runs).1.system.has_fairness() {
            let with_traps = sets.excuse_traps(runs, &watches, budget)?;
            runs = sets.add(with_traps);
        }
        both.push(Yielding { runs, yields, watches });
        order.reverse();
    }
    Ok(both)
}

/// Whether a clause is released on some run, or waits on some fair run for what never comes.
fn gives_way(sets: &mut RunSets, id: RunsId, yields: &[Yield], budget: &Budget) -> Searched<bool> {
    let engine = sets.engine;
    let (searcher, runs) = sets.get(id);
    let mut planner = searcher.planner(runs);
    let mut tasks = Vec::new();
    for released in yields.iter().filter_map(|signs| signs.is_released) {
        let request = Request::about_states(Goal::Reach(released), vec![released]);
        tasks.push(planner.place_one(request, Evidence::Nothing));
    }
    for &has_come in yields.iter().flat_map(|signs| &signs.has_come) {
        let mut path = |path| planner.formulas.path(planner.aig, path);
        let [never, always, stays_away] = [Lit::FALSE, Lit::TRUE, !has_come].map(|lit| path(Path::Atom(lit)));
        let for_good = path(Path::Release(never, stays_away));
        let some_time = path(Path::Until(always, for_good));
        let request = planner.request_run(None, Some(some_time), vec![has_come], Evidence::Nothing);
        tasks.push(planner.place_one(request, Evidence::Nothing));
    }

    for answer in searcher.run(tasks, engine, budget) {
        if matches!(answer?, (Answer::Yes(_), _)) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn cut_at_impasses(sets: &mut RunSets, clauses: &[(&Clause, &Watch)], budget: &Budget) -> Searched<Option<RunsId>> {
    // An assumption on inputs alone can still play a part, since the design may pass those on to another.
    if !clauses.iter().any(|(clause, watch)| clause.involves_design && !watch.system.trans.is_empty()) {
        return Ok(None);
    }
    let watches: Vec<Watch> = clauses.iter().map(|&(_, watch)| watch.clone()).collect();
    let rests = sets.rests(budget)?;
    let meter = budget.meter_with(sets.searcher.tuning);
    let circuit = &mut sets.searcher.circuit;
    let unbroken = Runs::unbroken(circuit, rests, &watches);

    // A monitor that has guessed wrong cannot go on either, so any guess will do. So will any value of a free
    // variable, which is an input in all but name: to pick one that leads nowhere is to break the assumption.
    let mut hidden = guessed_latches(&watches);
    hidden.insert(unbroken.has_rested);
    hidden.extend(circuit.simplified.free_latches(&circuit.aig));

    let part = Cones::new(&circuit.aig, &unbroken.system).constrained_part();
    circuit.encoder.mark_families(&mut circuit.aig);
    let goes_on = fair_states(&mut circuit.aig, part, &hidden, &meter)?;
    if goes_on == Lit::TRUE {
        return Ok(None);
    }

    let mut runs = Runs::prefixes(circuit, rests, &watches);
    let Cut { is_last, is_over } = runs.endings.cut;
    runs.system.trans.push(circuit.aig.any([!is_last, is_over, !goes_on]));
    runs.system.justice.push(is_over);
    Ok(Some(sets.add(runs)))
}
