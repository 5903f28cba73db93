//! Which runs count.
//!
//! NuSMV judges the infinite runs that are fair and meet the assumptions, so a failure is lost if what follows it is
//! not such a run. Under [`DeadEnds::Repeat`], a failure that is certain before any assumption is broken counts,
//! whatever comes after. That adds three kinds of run, none of which has broken an assumption:
//!
//! - those that end in a dead end, which repeats forever;
//! - those that enter a trap, where fairness and the assumptions are left waiting forever;
//! - finite ones, from whose end every way on breaks an assumption.
//!
//! Each set of runs and each fact about them is worked out on first use, and kept.

use rustc_hash::FxHashSet;

use super::health::{DeadEnd, Trap};
use super::options::{Budget, DeadEnds};
use super::plan::Request;
use super::runs::{Runs, dead_ends};
use super::searcher::Searcher;
use super::watch::{FreeSignals, Watch};
use crate::budget::{Searched, Stop};
use crate::circuit::{LeafKind, Lit, Tree, Walker};
use crate::model::Trace;
use crate::reduce::Cones;
use crate::replay::{Counterexample, Replay};
use crate::sat::{Sat, Solver};
use crate::search::{Answer, Engine, Evidence, Goal, fair_states};
use crate::source::Span;

/// One of the sets of runs that have been built.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RunsId(usize);

/// The runs of the model as it is written.
pub const OWN: RunsId = RunsId(0);

/// What has been worked out so far.
#[derive(Default)]
struct Known {
    trimmed: Option<Searched<()>>,
    any_dead_end: Option<Searched<Option<DeadEnd>>>,
    dead_end: Option<Searched<Option<DeadEnd>>>,
    rests: Option<Searched<Lit>>,
    assumed: Option<Searched<RunsId>>,
    unbroken: Option<Searched<RunsId>>,
    with_traps: Option<Searched<RunsId>>,
    prefixes: Option<Searched<RunsId>>,
    has_run: Option<Searched<bool>>,
    trap: Option<Searched<Option<Trap>>>,
}

/// Gives the value in one field of [`Known`], working it out if need be.
macro_rules! once {
    ($this:ident.$field:ident, $work_out:expr) => {{
        if $this.known.$field.is_none() {
            $this.known.$field = Some($work_out);
        }
        $this.known.$field.clone().expect("it has just been worked out")
    }};
}

pub struct RunSets {
    pub searcher: Searcher,
    dead_ends: DeadEnds,
    pub assumptions: Vec<Watch>,
    /// The engine for questions about the model itself.
    pub engine: Option<Engine>,
    all: Vec<Runs>,
    known: Known,
}

impl RunSets {
    pub fn new(searcher: Searcher, dead_ends: DeadEnds, assumptions: Vec<Watch>, engine: Option<Engine>) -> RunSets {
        let all = vec![Runs::of(&searcher.circuit)];
        RunSets { searcher, dead_ends, assumptions, engine, all, known: Known::default() }
    }

    pub fn get(&mut self, id: RunsId) -> (&mut Searcher, &mut Runs) {
        (&mut self.searcher, &mut self.all[id.0])
    }

    /// Lets the questions be tried again that have ended for such a reason.
    pub fn retry_after(&mut self, reason: fn(&Stop) -> bool) {
        fn retry<T>(known: &mut Option<Searched<T>>, reason: fn(&Stop) -> bool) {
            known.take_if(|outcome| outcome.as_ref().is_err_and(reason));
        }
        let Known { trimmed, any_dead_end, dead_end, rests, assumed, unbroken, with_traps, prefixes, has_run, trap } =
            &mut self.known;
        retry(trimmed, reason);
        retry(any_dead_end, reason);
        retry(dead_end, reason);
        retry(rests, reason);
        retry(has_run, reason);
        retry(trap, reason);
        for runs in [assumed, unbroken, with_traps, prefixes] {
            retry(runs, reason);
        }
    }

    /// The infinite runs that count. If some may be missing, it also says why.
    pub fn infinite(&mut self, budget: &Budget) -> Searched<(RunsId, Option<Stop>)> {
        let fair = self.fair(budget)?;
        if self.dead_ends == DeadEnds::Drop {
            return Ok((fair, None));
        }
        let all = self.trap(budget).and_then(|trap| if trap.is_some() { self.with_traps(budget) } else { Ok(fair) });
        Ok(all.map_or_else(|stop| (fair, Some(stop)), |all| (all, None)))
    }

    /// The finite runs that count, if some of them may be the start of no infinite one.
    pub fn finite(&mut self, budget: &Budget) -> Searched<Option<RunsId>> {
        if self.dead_ends == DeadEnds::Drop || self.assumptions.is_empty() {
            return Ok(None);
        }
        self.trim(budget)?;
        if self.assumptions.iter().all(|watch| watch.system.trans.is_empty()) || !self.has_run(budget)? {
            return Ok(None);
        }
        once!(self.prefixes, {
            self.rests(budget).map(|rests| {
                let runs = Runs::prefixes(&mut self.searcher.circuit, rests, &self.assumptions);
                self.add(runs)
            })
        })
        .map(Some)
    }

    /// If there is no initial state, constraints that forbid every one.
    pub fn missing_start(&mut self, budget: &Budget) -> Searched<Option<Vec<Span>>> {
        if self.has_start(budget)? { Ok(None) } else { self.searcher.circuit.start_blockers(&budget.meter()).map(Some) }
    }

    pub fn dead_end(&mut self, budget: &Budget) -> Searched<Option<DeadEnd>> {
        once!(self.dead_end, self.find_unbroken_dead_end(budget))
    }

    pub fn has_run(&mut self, budget: &Budget) -> Searched<bool> {
        once!(self.has_run, self.find_fair_run(budget))
    }

    pub fn trap(&mut self, budget: &Budget) -> Searched<Option<Trap>> {
        once!(self.trap, self.find_trap(budget))
    }

    pub fn add(&mut self, runs: Runs) -> RunsId {
        self.all.push(runs);
        RunsId(self.all.len() - 1)
    }

    /// Adds a set of runs that later questions will be about, and frees what has been learnt about `earlier`.
    fn succeed(&mut self, earlier: RunsId, runs: Runs) -> RunsId {
        self.searcher.release(&mut self.all[earlier.0]);
        self.add(runs)
    }

    fn trim(&mut self, budget: &Budget) -> Searched<()> {
        once!(self.trimmed, {
            let circuit = &mut self.searcher.circuit;
            let meter = budget.meter();
            FreeSignals::new(&circuit.model, &self.assumptions, &meter).and_then(|mut signals| {
                self.assumptions.iter_mut().try_for_each(|watch| watch.trim(&mut circuit.aig, &mut signals, &meter))
            })
        })
    }

    /// The condition for a dead end. Most models have none, and are then spared the circuit that finds them.
    pub fn rests(&mut self, budget: &Budget) -> Searched<Lit> {
        if let Ok(None) = self.any_dead_end(budget) {
            return Ok(Lit::FALSE);
        }
        let circuit = &mut self.searcher.circuit;
        once!(self.rests, dead_ends(&mut circuit.aig, &circuit.simplified, &budget.meter()))
    }

    /// The runs whose fair ones count, traps aside.
    fn fair(&mut self, budget: &Budget) -> Searched<RunsId> {
        match self.dead_ends {
            DeadEnds::Drop => self.assumed(budget),
            DeadEnds::Repeat => self.unbroken(budget),
        }
    }

    /// The runs that break no assumption, with dead ends left as they are.
    fn assumed(&mut self, budget: &Budget) -> Searched<RunsId> {
        if self.assumptions.is_empty() {
            return Ok(OWN);
        }
        self.trim(budget)?;
        once!(self.assumed, {
            let runs = Runs::unbroken(&mut self.searcher.circuit, Lit::FALSE, &self.assumptions);
            Ok(self.succeed(OWN, runs))
        })
    }

    /// The runs that break no assumption, with dead ends repeated.
    fn unbroken(&mut self, budget: &Budget) -> Searched<RunsId> {
        let rests = self.rests(budget)?;
        if rests == Lit::FALSE {
            return self.assumed(budget);
        }
        if !self.assumptions.is_empty() {
            self.trim(budget)?;
        }
        once!(self.unbroken, {
            let runs = Runs::unbroken(&mut self.searcher.circuit, rests, &self.assumptions);
            Ok(if self.dead_ends == DeadEnds::Repeat { self.succeed(OWN, runs) } else { self.add(runs) })
        })
    }

    /// The unbroken runs, with those that enter a trap made fair.
    fn with_traps(&mut self, budget: &Budget) -> Searched<RunsId> {
        let unbroken = self.unbroken(budget)?;
        once!(
            self.with_traps,
            self.excuse_traps(unbroken, &self.assumptions.clone(), budget).map(|runs| self.add(runs))
        )
    }

    /// A monitor that has guessed wrong has no fair run either. So a state is in a trap only if it has none for any
    /// guess, and the set of possible guesses becomes part of the state.
    pub fn excuse_traps(&mut self, unbroken: RunsId, watches: &[Watch], budget: &Budget) -> Searched<Runs> {
        let meter = budget.meter_with(self.searcher.tuning);
        let circuit = &mut self.searcher.circuit;
        let mut runs = self.all[unbroken.0].detached();

        let guessed = guessed_latches(watches);
        let mut subsets = Vec::new();
        for watch in watches.iter().filter(|watch| !watch.is_deterministic) {
            subsets.extend(watch.subsets(&mut circuit.aig, &meter)?);
        }
        runs.system.latches.extend(&subsets);

        let mut cones = Cones::new(&circuit.aig, &runs.system);
        let of_fairness = cones.of_constraints(true);
        let cone = cones.grown(&of_fairness, subsets.iter().map(|latch| latch.now));
        let part = cones.part(&cone, true);
        circuit.encoder.mark_families(&mut circuit.aig);
        let is_trapped = !fair_states(&mut circuit.aig, part, &guessed, &meter)?;

        runs.system.excuse(&mut circuit.aig, is_trapped);
        runs.endings.is_trapped = is_trapped;
        Ok(runs)
    }

    fn has_start(&mut self, budget: &Budget) -> Searched<bool> {
        let circuit = &mut self.searcher.circuit;
        if circuit.simplified.init.is_empty() {
            return Ok(true);
        }
        let conjuncts = circuit.simplified.initial_conjuncts(&mut circuit.aig);
        Ok(Solver::new(&budget.meter()).solve(&circuit.aig, conjuncts)? == Sat::Yes)
    }

    fn find_fair_run(&mut self, budget: &Budget) -> Searched<bool> {
        let fair = self.fair(budget)?;
        if self.all[fair.0].are_all_fair() {
            return self.has_start(budget);
        }
        let mut planner = self.searcher.planner(&mut self.all[fair.0]);
        let request = planner.request_fair_path();
        let task = planner.place_one(request, Evidence::Nothing);
        Ok(matches!(self.searcher.run_one(task, self.engine, budget)?, Answer::Yes(_)))
    }

    /// A dead end that is reachable, whatever the assumptions say. If there is none, later searches are quicker.
    fn any_dead_end(&mut self, budget: &Budget) -> Searched<Option<DeadEnd>> {
        if self.all[OWN.0].never_end {
            return Ok(None);
        }
        once!(self.any_dead_end, {
            self.find(OWN, Request::about_states(Goal::DeadEnd, Vec::new()), budget).and_then(|found| {
                self.all[OWN.0].never_end = found.is_none();
                found.map(|run| self.confirmed_dead_end(run, budget)).transpose()
            })
        })
    }

    fn find_unbroken_dead_end(&mut self, budget: &Budget) -> Searched<Option<DeadEnd>> {
        let any = self.any_dead_end(budget);
        if self.assumptions.is_empty() || matches!(any, Ok(None)) {
            return any;
        }

        let unbroken = self.unbroken(budget)?;
        let has_rested = self.all[unbroken.0].has_rested;
        let found = self.find(unbroken, Request::about_states(Goal::Reach(has_rested), vec![has_rested]), budget)?;
        if !self.has_run(budget)? {
            return any;
        }
        found.map(|run| self.confirmed_dead_end(run, budget)).transpose()
    }

    fn find_trap(&mut self, budget: &Budget) -> Searched<Option<Trap>> {
        let waits = self.searcher.circuit.simplified.has_fairness()
            || self.assumptions.iter().any(|watch| watch.system.has_fairness());
        if !waits || !self.has_run(budget)? {
            return Ok(None);
        }
        let unbroken = self.unbroken(budget)?;
        if self.is_fairness_up_to_inputs(unbroken) {
            return Ok(None);
        }

        let mut found = self.find(unbroken, Request::about_fairness(Goal::Trap, Vec::new()), budget)?;
        if found.is_some() && self.all[unbroken.0].are_guessed {
            let with_traps = self.with_traps(budget)?;
            let is_trapped = self.all[with_traps.0].endings.is_trapped;
            let circuit = &mut self.searcher.circuit;
            let [anything, trapped] =
                [Lit::TRUE, is_trapped].map(|lit| circuit.formulas.tree(&mut circuit.aig, Tree::Atom(lit)));
            let reaches = circuit.formulas.tree(&mut circuit.aig, Tree::Until(anything, trapped));
            found = self.find(with_traps, Request::about_fairness(Goal::Start(reaches), vec![is_trapped]), budget)?;
        }
        found.map(|run| Ok(Trap { run: self.replayed(run)? })).transpose()
    }

    /// Whether free inputs alone decide what is fair, as where each process is to run again and again.
    /// If any run is fair, every state then has one.
    fn is_fairness_up_to_inputs(&self, id: RunsId) -> bool {
        let system = &self.all[id.0].system;
        let leaves = Walker::default().leaves(&self.searcher.circuit.aig, system.justice.iter().copied());
        system.trans.is_empty()
            && system.compassion.is_empty()
            && leaves.iter().all(|(_, leaf)| leaf.kind == LeafKind::Input)
    }

    /// A shortest run that shows `request`, if there is one. It does not repeat a dead end.
    pub fn find(&mut self, id: RunsId, request: Request, budget: &Budget) -> Searched<Option<Trace>> {
        let runs = &mut self.all[id.0];
        let Some(bits) = self.searcher.find_shortest(runs, request, self.engine, budget)? else { return Ok(None) };
        let (run, [repeated]) =
            self.searcher.circuit.decode(&runs.system, [runs.has_rested], &bits, &budget.meter())?;
        Ok(Some(if let Some(step) = repeated { run.prefix(step) } else { run }))
    }

    fn confirmed_dead_end(&mut self, run: Trace, budget: &Budget) -> Searched<DeadEnd> {
        let stuck = run.steps.last().expect("a run has a first step");
        let blockers = self.searcher.circuit.step_blockers(&stuck, &budget.meter())?;
        Ok(DeadEnd { run: self.replayed(run)?, blockers })
    }

    pub fn replayed(&self, run: Trace) -> Searched<Counterexample> {
        Replay::default().run(&self.searcher.circuit.model, run).map_err(|why| Stop::Internal(format!("{why:?}")))
    }
}

/// The latches of the monitors that guess.
pub fn guessed_latches(assumptions: &[Watch]) -> FxHashSet<Lit> {
    let mut latches = FxHashSet::default();
    for watch in assumptions.iter().filter(|watch| !watch.is_deterministic) {
        latches.extend(watch.system.latches.iter().map(|latch| latch.now));
    }
    latches
}
