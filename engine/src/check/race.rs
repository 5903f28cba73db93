//! Races the engines. Each works through the open tasks on a thread of its own, and drops a task once another has it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::options::{Budget, Progress};
use crate::budget::{Searched, Stop, Terms, Turns, lock};
use crate::circuit::{LeafKind, Lit};
use crate::search::{Answer, Context, Engine, Lane, Task};
use crate::stack;
use crate::tuning::Tuning;

/// The engines of a race, with their shares of the processor time.
const ENTRANTS: [(Engine, u64); 4] =
    [(Engine::Bdd, 8), (Engine::Explicit, 4), (Engine::Ic3, 3), (Engine::Induction(usize::MAX), 1)];

/// From this many tasks on, the engines that work on sets get most of the time.
const MANY_TASKS: usize = 16;

/// What one engine has done.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EngineStatistics {
    /// The engine.
    pub engine: Engine,
    /// The time for which it had a core.
    pub time: Duration,
    /// The questions that it was the first to answer.
    pub answers: usize,
    /// The most nodes that its diagrams had at one time.
    pub peak_nodes: usize,
    /// The recursive steps of its diagram operations.
    pub node_operations: u64,
    /// How often it collected unused nodes.
    pub collections: u64,
    /// How often it reordered the variables.
    pub reorderings: u64,
    /// The share of its work that went into reordering, from 0 to 1.
    pub reordering_share: f64,
    /// The states that it has listed one by one.
    pub states_listed: usize,
}

struct Entrant {
    lane: Lane,
    time: Duration,
    answers: usize,
}

pub struct Portfolio {
    entrants: Vec<Entrant>,
    tuning: Tuning,
}

/// A task, and the best that any engine has said about it.
struct Slot {
    task: Task,
    is_settled: Arc<AtomicBool>,
    outcome: Mutex<Searched<(Answer, Engine)>>,
}

#[derive(Clone, Copy)]
struct Race<'a> {
    context: Context<'a>,
    slots: &'a [&'a Slot],
    budget: &'a Budget,
    decided: &'a AtomicUsize,
    /// Whether an engine has used up its turn.
    is_paused: &'a AtomicBool,
    /// The bytes of stack that an engine may need.
    stack: usize,
}

/// The stack for the largest view of `slots`. A latch has two variables, and any input or choice may be read.
fn stack_for(context: Context<'_>, slots: &[&Slot]) -> usize {
    let latches = slots.iter().map(|slot| context.views[slot.task.view].system.latches.len()).max().unwrap_or(0);
    let free = context.aig.leaves_of(LeafKind::Input).chain(context.aig.leaves_of(LeafKind::Choice)).count();
    stack::for_diagrams(2 * latches + free)
}

/// Which of two reasons for giving up tells the user more.
fn weight(stop: &Stop) -> u8 {
    match stop {
        Stop::Cancelled | Stop::Effort | Stop::Paused => 0,
        Stop::Unsupported(_) => 1,
        Stop::Bound(_) => 2,
        Stop::Timeout => 3,
        Stop::Deadline | Stop::Memory | Stop::Interrupted => 4,
        Stop::Internal(_) => 5,
    }
}

/// Whether two engines say the same. Their runs may differ.
fn agree(first: &Answer, second: &Answer) -> bool {
    match (first, second) {
        (Answer::No, Answer::No) | (Answer::Yes(_), Answer::Yes(_)) => true,
        (Answer::Distance(first), Answer::Distance(second)) => first == second,
        (Answer::Count { states, diameter }, Answer::Count { states: other_states, diameter: other_diameter }) => {
            states == other_states && diameter.zip(*other_diameter).is_none_or(|(first, second)| first == second)
        }
        _ => false,
    }
}

impl Slot {
    fn new(task: Task) -> Slot {
        Slot { task, is_settled: Arc::default(), outcome: Mutex::new(Err(Stop::Effort)) }
    }

    fn is_settled(&self) -> bool {
        self.is_settled.load(Relaxed)
    }

    /// Records what an engine found. Returns whether it was the first to decide the task.
    fn post(&self, engine: Engine, result: Searched<Answer>) -> bool {
        let mut outcome = lock(&self.outcome);
        let was_open = outcome.is_err();
        match (&*outcome, result) {
            (Err(Stop::Internal(_)), _) => {}
            (Ok((first, other)), Ok(second)) if !agree(first, &second) => {
                *outcome = Err(Stop::Internal(format!("the engines {} and {} disagree", other.name(), engine.name())));
            }
            (Err(_), Ok(answer)) => *outcome = Ok((answer, engine)),
            (Err(old), Err(new)) if weight(&new) > weight(old) => *outcome = Err(new),
            _ => {}
        }
        self.is_settled.fetch_or(matches!(*outcome, Ok(_) | Err(Stop::Internal(_))), Relaxed);
        was_open && outcome.is_ok()
    }
}

impl Race<'_> {
    /// Ends the race for every engine.
    fn pause(self) {
        self.is_paused.store(true, Relaxed);
        for slot in self.slots {
            slot.is_settled.store(true, Relaxed);
        }
    }
}

impl Entrant {
    /// Works on one task, of whose time limit `spent` is gone, for at most `allowance` units of work.
    /// Returns whether it is worth coming back with a larger allowance.
    fn attempt(&mut self, race: Race<'_>, slot: &Slot, spent: Duration, allowance: Option<u64>) -> bool {
        let effort = allowance.into_iter().chain(race.budget.effort).min();
        let cancel = Some(slot.is_settled.clone());
        self.lane.budget.set_terms(Terms { effort, cancel, ..race.budget.after(spent).terms() });
        self.lane.budget.let_others_lead(0);

        let result = self.lane.solve(race.context, &slot.task);
        let wants_more = matches!(result, Err(Stop::Effort)) && effort != race.budget.effort;
        if slot.post(self.lane.engine, result) {
            self.answers += 1;
            self.lane.budget.note_answer();
            race.budget.report(Progress { decided: race.decided.fetch_add(1, Relaxed) + 1, total: race.slots.len() });
        }
        wants_more
    }

    /// Answers tasks for as long as each is quick, which spares easy ones the cost of starting a race.
    fn sprint(&mut self, race: Race<'_>) {
        let started = Instant::now();
        let allowance = self.lane.budget.tuning().sprint;
        stacker::maybe_grow(race.stack, race.stack, || {
            for slot in race.slots {
                self.attempt(race, slot, Duration::ZERO, Some(allowance));
                if !slot.is_settled() {
                    break;
                }
            }
        });
        self.time += started.elapsed();
    }

    /// Goes round the open tasks with a growing allowance, so that a hard one keeps no other waiting.
    fn work(&mut self, race: Race<'_>) {
        let engine = self.lane.engine;
        let mut open: VecDeque<(&Slot, Duration)> = race.slots.iter().map(|&slot| (slot, Duration::ZERO)).collect();
        if engine == Engine::Explicit {
            // Where it and the diagrams are both quick, they meet in the middle and do not do the same work twice.
            open.make_contiguous().reverse();
        }

        let meter = self.lane.budget.clone();
        let turn_ends = race.budget.turn.map(|turn| meter.work() + turn);
        let Tuning { first_effort, first_effort_on_sets, .. } = *meter.tuning();
        let mut allowance = if engine.works_on_sets() { first_effort_on_sets } else { first_effort };
        while !open.is_empty() {
            open.retain(|(slot, _)| !slot.is_settled());
            let takes_turns = open.len() > 1;

            // Where the reachable states have not been found in time, the other tasks would wait for the same.
            let mut blocked_view = None;
            let mut unfinished = Vec::new();
            for _ in 0..open.len() {
                let (slot, spent) = open.pop_front().expect("each task is taken once");
                if slot.is_settled() {
                    continue;
                }
                if blocked_view == Some(slot.task.view) {
                    open.push_back((slot, spent));
                    continue;
                }

                let (started, work_before) = (Instant::now(), meter.work());
                let left = turn_ends.map(|end| end.saturating_sub(work_before));
                let limit = left.into_iter().chain(takes_turns.then_some(allowance)).min();
                if !self.attempt(race, slot, spent, limit) {
                    // Tasks on the same sets tend to cost about the same.
                    if engine.works_on_sets() && slot.is_settled() {
                        allowance = allowance.max(2 * (meter.work() - work_before));
                    }
                } else if turn_ends.is_some_and(|end| meter.work() >= end) {
                    return race.pause();
                } else {
                    unfinished.push((slot, spent + started.elapsed()));
                    if self.lane.is_exploring(slot.task.view) {
                        blocked_view = Some(slot.task.view);
                    }
                }
            }
            open.extend(unfinished);
            allowance = allowance.saturating_mul(4);
        }
    }

    fn statistics(&self) -> EngineStatistics {
        let (diagrams, states_listed) = self.lane.statistics();
        EngineStatistics {
            engine: self.lane.engine,
            time: self.time,
            answers: self.answers,
            peak_nodes: diagrams.peak_nodes,
            node_operations: diagrams.steps,
            collections: diagrams.collections,
            reorderings: diagrams.reorderings,
            reordering_share: diagrams.reordering_work as f64 / self.lane.budget.work().max(1) as f64,
            states_listed,
        }
    }
}

impl Portfolio {
    pub fn new(tuning: Tuning) -> Portfolio {
        Portfolio { entrants: Vec::new(), tuning }
    }

    pub fn run(
        &mut self,
        context: Context<'_>,
        tasks: Vec<Task>,
        engine: Option<Engine>,
        budget: &Budget,
    ) -> Vec<Searched<(Answer, Engine)>> {
        let slots: Vec<Slot> = tasks.into_iter().map(Slot::new).collect();
        let mut open: Vec<&Slot> = slots.iter().collect();
        open.sort_by_key(|slot| (context.views[slot.task.view].system.latches.len(), slot.task.view));

        let is_paused = &AtomicBool::new(false);
        if !open.is_empty() {
            budget.report(Progress { decided: 0, total: open.len() });
            let stack = stack_for(context, &open);
            self.race(engine, Race { context, slots: &open, budget, decided: &AtomicUsize::new(0), is_paused, stack });
        }
        self.forget(|view| !context.views[view].is_shared);

        let outcome = |slot: Slot| match lock(&slot.outcome).clone() {
            Err(stop) if is_paused.load(Relaxed) && weight(&stop) < weight(&Stop::Timeout) => Err(Stop::Paused),
            outcome => outcome,
        };
        slots.into_iter().map(outcome).collect()
    }

    /// The entrants for `only`, or for a race of all, each with its share.
    fn line_up(&mut self, only: Option<Engine>) -> Vec<(&mut Entrant, u64)> {
        let wanted = only.map_or(ENTRANTS.to_vec(), |engine| vec![(engine, 1)]);
        for &(engine, _) in &wanted {
            if !self.entrants.iter().any(|entrant| entrant.lane.engine == engine) {
                let lane = Lane::new(engine, self.tuning);
                self.entrants.push(Entrant { lane, time: Duration::ZERO, answers: 0 });
            }
        }

        let mut racing = Vec::new();
        for entrant in &mut self.entrants {
            if let Some(&(_, share)) = wanted.iter().find(|(engine, _)| *engine == entrant.lane.engine) {
                racing.push((entrant, share));
            }
        }
        racing
    }

    fn race(&mut self, only: Option<Engine>, race: Race<'_>) {
        let mut racing = self.line_up(only);

        // The engine that has answered most is the best guess for what comes next. At first that is the explicit one.
        let sprinters =
            racing.iter_mut().map(|(entrant, _)| entrant).filter(|entrant| entrant.lane.engine.works_on_sets());
        if let Some(favourite) = sprinters.max_by_key(|entrant| entrant.answers) {
            favourite.sprint(race);
        }
        if race.slots.iter().all(|slot| slot.is_settled()) {
            return;
        }

        // What an engine learns about sets of states serves every task, while a SAT engine starts each afresh.
        let shares = racing.iter().map(|(entrant, share)| {
            let serves_many = entrant.lane.engine.works_on_sets() && race.slots.len() >= MANY_TASKS;
            share * if serves_many { 8 } else { 1 + entrant.answers.min(3) as u64 }
        });
        let turns = &Turns::new(race.budget.jobs.max(1), shares);
        std::thread::scope(|scope| {
            // Nothing is sent: the channel closes when the last engine has ended.
            let (running, all_running) = mpsc::channel::<()>();
            for (index, (entrant, _)) in racing.into_iter().enumerate() {
                let engine = entrant.lane.engine;
                let running = running.clone();
                let run = move || {
                    let meter = entrant.lane.budget.clone();
                    let time = meter.in_turns(turns, index, || entrant.work(race));
                    entrant.time += time;
                    drop(running);
                };
                if std::thread::Builder::new().stack_size(race.stack).spawn_scoped(scope, run).is_err() {
                    turns.withdraw(index);
                    for slot in race.slots {
                        slot.post(engine, Err(Stop::Memory));
                    }
                }
            }

            // Work is only roughly in step with time. On one core it has to do, so that every run is the same.
            drop(running);
            if let Some(turn) = race.budget.turn
                && race.budget.jobs > 1
                && all_running.recv_timeout(Duration::from_nanos(turn)) == Err(RecvTimeoutError::Timeout)
            {
                race.pause();
            }
        });
    }

    pub fn forget(&mut self, views: impl Fn(usize) -> bool) {
        for entrant in &mut self.entrants {
            entrant.lane.forget(&views);
        }
    }

    pub fn variable_order(&self) -> Vec<Lit> {
        self.entrants.iter().flat_map(|entrant| entrant.lane.variable_order()).collect()
    }

    pub fn statistics(&self) -> Vec<EngineStatistics> {
        self.entrants.iter().map(Entrant::statistics).collect()
    }
}
