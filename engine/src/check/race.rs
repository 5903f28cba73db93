//! Races the engines. Each works through the open tasks on a thread of its own, and drops a task once another has it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Options;
use crate::budget::{Searched, Stop, Terms, Turns, lock};
use crate::circuit::Lit;
use crate::search::{Answer, Context, Engine, Lane, Task};

/// The engines of a race, with their shares of the processor time.
const ENTRANTS: [(Engine, u64); 4] =
    [(Engine::Bdd, 8), (Engine::Explicit, 4), (Engine::Ic3, 3), (Engine::Induction(usize::MAX), 1)];

/// The work that the first engine does alone. It settles small models before any thread would have started.
const SPRINT: u64 = 700_000;

/// The work that a SAT engine gives a task before it first moves on to the next.
const FIRST_EFFORT: u64 = 3_000_000;

/// The recursion of a diagram operation is as deep as there are variables.
const STACK_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub decided: usize,
    pub total: usize,
}

#[derive(Clone, Debug)]
pub struct EngineStatistics {
    pub engine: Engine,
    /// The time for which it had a core.
    pub time: Duration,
    /// The questions that it was the first to answer.
    pub answers: usize,
    pub peak_nodes: usize,
    pub node_operations: u64,
    pub collections: u64,
    pub reorderings: u64,
    /// The share of its work that went into reordering, from 0 to 1.
    pub reordering_share: f64,
    pub states_listed: usize,
}

struct Entrant {
    lane: Lane,
    time: Duration,
    answers: usize,
}

#[derive(Default)]
pub(super) struct Portfolio {
    entrants: Vec<Entrant>,
}

struct Slot {
    task: Task,
    is_settled: Arc<AtomicBool>,
    outcome: Mutex<Searched<(Answer, Engine)>>,
}

/// Which of two reasons for giving up tells the user more.
fn weight(stop: &Stop) -> u8 {
    match stop {
        Stop::Cancelled | Stop::Effort => 0,
        Stop::Unsupported(_) => 1,
        Stop::Bound(_) => 2,
        Stop::Timeout => 3,
        Stop::Memory | Stop::Interrupted => 4,
        Stop::Internal(_) => 5,
    }
}

#[derive(Clone, Copy)]
struct Race<'a> {
    context: Context<'a>,
    slots: &'a [&'a Slot],
    options: &'a Options,
    decided: &'a AtomicUsize,
}

impl Slot {
    fn is_settled(&self) -> bool {
        self.is_settled.load(Relaxed)
    }

    /// Records what an engine found. Returns whether it was the first to decide the task.
    fn post(&self, engine: Engine, result: Searched<Answer>) -> bool {
        let mut outcome = lock(&self.outcome);
        let was_open = outcome.is_err();
        match (&*outcome, result) {
            (Err(Stop::Internal(_)), _) => {}
            (Ok((first, other)), Ok(second)) if std::mem::discriminant(first) != std::mem::discriminant(&second) => {
                *outcome = Err(Stop::Internal(format!("the engines {} and {} disagree", other.name(), engine.name())));
            }
            (Err(_), Ok(answer)) => *outcome = Ok((answer, engine)),
            (Err(old), Err(new)) if weight(&new) > weight(old) => *outcome = Err(new),
            _ => {}
        }
        self.is_settled.store(matches!(*outcome, Ok(_) | Err(Stop::Internal(_))), Relaxed);
        was_open && outcome.is_ok()
    }
}

impl Entrant {
    /// Works on one task, of whose time limit `spent` is gone. Returns whether it was stopped for want of `effort`.
    fn attempt(&mut self, race: Race<'_>, slot: &Slot, spent: Duration, effort: Option<u64>) -> bool {
        let Race { context, slots, options, decided } = race;
        let deadline = options.timeout.and_then(|timeout| Instant::now().checked_add(timeout.saturating_sub(spent)));
        self.lane.budget.set_terms(Terms {
            deadline,
            effort,
            cancel: Some(slot.is_settled.clone()),
            ..options.terms()
        });
        self.lane.budget.let_others_lead(0);
        let result = self.lane.solve(context, &slot.task);
        let wants_more = matches!(result, Err(Stop::Effort));
        if slot.post(self.lane.engine, result) {
            self.answers += 1;
            let decided = decided.fetch_add(1, Relaxed) + 1;
            options.progress.iter().for_each(|report| report(Progress { decided, total: slots.len() }));
        }
        wants_more
    }

    /// Answers tasks for as long as each is quick, which spares easy ones the cost of starting a race.
    fn sprint(&mut self, race: Race<'_>) {
        let started = Instant::now();
        stacker::grow(STACK_BYTES, || {
            race.slots.iter().all(|slot| !self.attempt(race, slot, Duration::ZERO, Some(SPRINT)) && slot.is_settled())
        });
        self.time += started.elapsed();
    }

    fn work(&mut self, race: Race<'_>) {
        let (engine, slots) = (self.lane.engine, race.slots);
        let mut open: Vec<(&Slot, Duration)> = slots.iter().map(|&slot| (slot, Duration::ZERO)).collect();
        if engine == Engine::Explicit {
            // Where it and the diagrams are both quick, they meet in the middle and do not do the same work twice.
            open.reverse();
        }
        let mut effort = FIRST_EFFORT;
        while !open.is_empty() {
            open.retain(|(slot, _)| !slot.is_settled());
            let takes_turns = open.len() > 1 && !engine.works_on_sets();
            open.retain_mut(|(slot, spent)| {
                let started = Instant::now();
                let comes_back = self.attempt(race, slot, *spent, takes_turns.then_some(effort));
                *spent += started.elapsed();
                comes_back
            });
            effort = effort.saturating_mul(4);
        }
    }
}

impl Portfolio {
    pub fn run(
        &mut self,
        context: Context<'_>,
        tasks: Vec<Searched<Task>>,
        options: &Options,
    ) -> Vec<Searched<(Answer, Engine)>> {
        let slot = |task| Slot { task, is_settled: Arc::default(), outcome: Mutex::new(Err(Stop::Cancelled)) };
        let slots: Vec<Searched<Slot>> = tasks.into_iter().map(|task| task.map(slot)).collect();
        let mut open: Vec<&Slot> = slots.iter().flatten().collect();
        open.sort_by_key(|slot| (context.views[slot.task.view].system.latches.len(), slot.task.view));
        if !open.is_empty() {
            options.progress.iter().for_each(|report| report(Progress { decided: 0, total: open.len() }));
            self.race(Race { context, slots: &open, options, decided: &AtomicUsize::new(0) });
        }
        slots.into_iter().map(|slot| lock(&slot?.outcome).clone()).collect()
    }

    fn race(&mut self, race: Race<'_>) {
        let Race { slots, options, .. } = race;
        let wanted = options.engine.map_or(ENTRANTS.to_vec(), |engine| vec![(engine, 1)]);
        for &(engine, _) in &wanted {
            if !self.entrants.iter().any(|entrant| entrant.lane.engine == engine) {
                self.entrants.push(Entrant { lane: Lane::new(engine), time: Duration::ZERO, answers: 0 });
            }
        }
        let share = |entrant: &Entrant| {
            wanted.iter().find(|(engine, _)| *engine == entrant.lane.engine).map(|&(_, share)| share)
        };
        let mut racing: Vec<(u64, &mut Entrant)> =
            self.entrants.iter_mut().filter_map(|entrant| Some((share(entrant)?, entrant))).collect();
        // The engine that has answered most is the best guess for what comes next. At first that is the explicit one.
        let sprinters =
            racing.iter_mut().map(|(_, entrant)| entrant).filter(|entrant| entrant.lane.engine.works_on_sets());
        sprinters.max_by_key(|entrant| entrant.answers).into_iter().for_each(|entrant| entrant.sprint(race));
        if slots.iter().all(|slot| slot.is_settled()) {
            return;
        }
        racing.iter_mut().for_each(|(share, entrant)| *share *= 1 + entrant.answers.min(3) as u64);
        let turns = Turns::new(options.jobs.max(1), racing.iter().map(|&(share, _)| share));
        std::thread::scope(|scope| {
            for (index, (_, entrant)) in racing.into_iter().enumerate() {
                let (turns, budget) = (&turns, entrant.lane.budget.clone());
                let run = move || {
                    let time = budget.in_turns(turns, index, || entrant.work(race));
                    entrant.time += time;
                };
                if std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run).is_err() {
                    turns.withdraw(index);
                    slots.iter().for_each(|slot| _ = slot.post(Engine::Bdd, Err(Stop::Memory)));
                }
            }
        });
    }

    pub fn forget(&mut self) {
        self.entrants.iter_mut().for_each(|entrant| entrant.lane.forget(|_| true));
    }

    pub fn variable_order(&self) -> Vec<Lit> {
        self.entrants.iter().flat_map(|entrant| entrant.lane.variable_order()).collect()
    }

    pub fn statistics(&self) -> Vec<EngineStatistics> {
        let describe = |Entrant { lane, time, answers }: &Entrant| {
            let (diagrams, states_listed) = lane.statistics();
            EngineStatistics {
                engine: lane.engine,
                time: *time,
                answers: *answers,
                peak_nodes: diagrams.peak_nodes,
                node_operations: diagrams.steps,
                collections: diagrams.collections,
                reorderings: diagrams.reorderings,
                reordering_share: diagrams.reordering_work as f64 / lane.budget.work().max(1) as f64,
                states_listed,
            }
        };
        self.entrants.iter().map(describe).collect()
    }
}
