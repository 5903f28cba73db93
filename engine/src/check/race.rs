//! Races the engines. Each works through the open tasks on a thread of its own, and drops a task once another has it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Options;
use crate::budget::{Searched, Stop, Terms, Turns, lock};
use crate::circuit::Lit;
use crate::search::{Answer, Context, Engine, Lane, Task};

/// The engines of a race, with their shares of the processor time.
fn entrants() -> Vec<(Engine, u64)> { vec![(Engine::Bdd, crate::knob("WB", 8)), (Engine::Explicit, crate::knob("WE", 4)), (Engine::Ic3, crate::knob("WI", 3)), (Engine::Induction(usize::MAX), crate::knob("WK", 1))] }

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
        Stop::Memory => 4,
        Stop::Internal(_) => 5,
    }
}

impl Slot {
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
    fn work(&mut self, context: Context<'_>, slots: &[&Slot], options: &Options) {
        let lane = &mut self.lane;
        let mut open: Vec<(&Slot, Duration)> = slots.iter().map(|&slot| (slot, Duration::ZERO)).collect();
        if lane.engine == Engine::Explicit {
            // Where it and the diagrams are both quick, they meet in the middle and do not do the same work twice.
            open.reverse();
        }
        let mut effort = FIRST_EFFORT;
        while !open.is_empty() {
            open.retain(|(slot, _)| !slot.is_settled.load(Relaxed));
            let takes_turns = open.len() > 1 && !lane.engine.works_on_sets();
            open.retain_mut(|(slot, spent)| {
                let started = Instant::now();
                let deadline = options.timeout.and_then(|timeout| started.checked_add(timeout.saturating_sub(*spent)));
                let cancel = Some(slot.is_settled.clone());
                lane.budget.set_terms(Terms { deadline, effort: takes_turns.then_some(effort), cancel, max_memory: options.max_memory });
                let result = lane.solve(context, &slot.task);
                *spent += started.elapsed();
                let comes_back = matches!(result, Err(Stop::Effort));
                if slot.post(lane.engine, result) {
                    self.answers += 1;
                    let decided = || slots.iter().filter(|slot| slot.is_settled.load(Relaxed)).count();
                    options.progress.iter().for_each(|report| report(Progress { decided: decided(), total: slots.len() }));
                }
                comes_back
            });
            effort = effort.saturating_mul(4);
        }
    }
}

impl Portfolio {
    pub fn run(&mut self, context: Context<'_>, tasks: Vec<Searched<Task>>, options: &Options) -> Vec<Searched<(Answer, Engine)>> {
        let slot = |task| Slot { task, is_settled: Arc::default(), outcome: Mutex::new(Err(Stop::Cancelled)) };
        let slots: Vec<Searched<Slot>> = tasks.into_iter().map(|task| task.map(slot)).collect();
        let mut open: Vec<&Slot> = slots.iter().flatten().collect();
        open.sort_by_key(|slot| (context.views[slot.task.view].system.latches.len(), slot.task.view));
        if !open.is_empty() {
            options.progress.iter().for_each(|report| report(Progress { decided: 0, total: open.len() }));
            self.race(context, &open, options);
        }
        slots.into_iter().map(|slot| lock(&slot?.outcome).clone()).collect()
    }

    fn race(&mut self, context: Context<'_>, slots: &[&Slot], options: &Options) {
        let wanted = options.engine.map_or_else(entrants, |engine| vec![(engine, 1)]);
        for &(engine, _) in &wanted {
            if !self.entrants.iter().any(|entrant| entrant.lane.engine == engine) {
                self.entrants.push(Entrant { lane: Lane::new(engine), time: Duration::ZERO, answers: 0 });
            }
        }
        let share = |entrant: &Entrant| wanted.iter().find(|(engine, _)| *engine == entrant.lane.engine).map(|&(_, share)| share);
        let racing: Vec<(u64, &mut Entrant)> = self.entrants.iter_mut().filter_map(|entrant| Some((share(entrant)?, entrant))).collect();
        let turns = Turns::new(options.jobs.max(1), racing.iter().map(|&(share, _)| share));
        std::thread::scope(|scope| {
            for (index, (_, entrant)) in racing.into_iter().enumerate() {
                let (turns, budget) = (&turns, entrant.lane.budget.clone());
                let run = move || {
                    let time = budget.in_turns(turns, index, || entrant.work(context, slots, options));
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
