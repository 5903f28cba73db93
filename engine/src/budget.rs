//! Limits on a search, and the turns in which several searches share the cores.
//!
//! Every long loop reports its work to a [`Meter`]. One unit is meant to take about a nanosecond.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::tuning::Tuning;

/// Why a question was left undecided.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The time limit was reached.
    Timeout,
    /// The memory limit was reached.
    Memory,
    /// No counterexample has at most this many steps.
    Bound(usize),
    /// The user asked for the work to end.
    Interrupted,
    /// Another engine answered first.
    #[doc(hidden)]
    Cancelled,
    /// The search used up its allowance of work, and may be run again with more.
    Effort,
    /// The chosen engine cannot answer this kind of question.
    Unsupported(&'static str),
    /// A check on our own answer failed. This is a bug.
    Internal(String),
}

impl std::fmt::Display for Stop {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Stop::Timeout => write!(out, "the time limit was reached"),
            Stop::Memory => write!(out, "the memory limit was reached"),
            Stop::Interrupted => write!(out, "the run was interrupted"),
            Stop::Bound(steps) => write!(out, "there is no counterexample of up to {steps} steps"),
            Stop::Cancelled | Stop::Effort => write!(out, "the search was stopped"),
            Stop::Unsupported(reason) => write!(out, "{reason}"),
            Stop::Internal(reason) => write!(out, "internal error, please report it: {reason}"),
        }
    }
}

impl std::error::Error for Stop {}

/// The outcome of a search, or why there is none.
pub type Searched<T> = Result<T, Stop>;

/// A poisoned lock means that another search panicked; that panic is reported when its thread is joined.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// What may end the current piece of work.
#[derive(Clone, Default)]
pub(crate) struct Terms {
    pub deadline: Option<Instant>,
    pub effort: Option<u64>,
    pub cancel: Option<Arc<AtomicBool>>,
    pub interrupt: Option<Arc<AtomicBool>>,
    pub max_memory: Option<usize>,
}

#[derive(Default)]
struct Account {
    terms: Terms,
    effort_from: u64,
    next_memory_check: u64,
    seat: Option<Seat>,
}

#[derive(Default)]
struct Counters {
    work: AtomicU64,
    next_poll: AtomicU64,
    account: Mutex<Account>,
    tuning: Tuning,
}

/// The work meter of one search. Clones share it; only one thread spends from it at a time.
#[derive(Clone, Default)]
pub(crate) struct Meter(Arc<Counters>);

const MEMORY_EVERY: u64 = 2_000_000;
const LONGEST_TURN: u64 = 50_000_000;

impl Meter {
    /// A new meter. The search that spends from it follows `tuning`, also in the length of its turns.
    pub fn with_tuning(tuning: Tuning) -> Meter {
        Meter(Arc::new(Counters { tuning, ..Counters::default() }))
    }

    pub fn tuning(&self) -> &Tuning {
        &self.0.tuning
    }

    pub fn set_terms(&self, terms: Terms) {
        let mut account = lock(&self.0.account);
        account.terms = terms;
        account.effort_from = self.work();
    }

    pub fn work(&self) -> u64 {
        self.0.work.load(Relaxed)
    }

    #[inline]
    pub fn spend(&self, work: u64) -> Searched<()> {
        let total = self.work() + work;
        self.0.work.store(total, Relaxed);
        if total < self.0.next_poll.load(Relaxed) { Ok(()) } else { self.poll(total) }
    }

    /// Looks at the terms now, however little work has been done.
    pub fn check(&self) -> Searched<()> {
        self.poll(self.work())
    }

    /// From its next turn on, this search waits until another has had a core for `lead` units in all, or none is left.
    /// Only one search of a race may ask for this.
    pub fn let_others_lead(&self, lead: u64) {
        lock(&self.0.account).seat.iter_mut().for_each(|seat| seat.lead = lead);
    }

    /// Asks before a large allocation, which could overshoot the limit between two polls.
    pub fn reserve(&self, bytes: usize) -> Searched<()> {
        if bytes < 1 << 20 { Ok(()) } else { fits(lock(&self.0.account).terms.max_memory, bytes) }
    }

    fn poll(&self, work: u64) -> Searched<()> {
        let mut account = lock(&self.0.account);
        if let Some(seat) = &mut account.seat {
            seat.offer(work, self.tuning().shortest_turn);
        }
        let terms = &account.terms;
        if terms.cancel.as_ref().is_some_and(|cancel| cancel.load(Relaxed)) {
            return Err(Stop::Cancelled);
        }
        if terms.interrupt.as_ref().is_some_and(|interrupt| interrupt.load(Relaxed)) {
            return Err(Stop::Interrupted);
        }
        if terms.effort.is_some_and(|effort| work - account.effort_from > effort) {
            return Err(Stop::Effort);
        }
        if terms.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Stop::Timeout);
        }
        if work >= account.next_memory_check {
            fits(terms.max_memory, 0)?;
            account.next_memory_check = work + MEMORY_EVERY;
        }
        self.0.next_poll.store(work + self.tuning().poll_work, Relaxed);
        Ok(())
    }

    /// Runs `search` as player `index` of `turns`, and returns the time for which it held a core.
    pub fn in_turns(&self, turns: &Arc<Turns>, index: usize, search: impl FnOnce()) -> Duration {
        /// Frees the core even if the search panics, so that the others do not wait forever.
        struct Leave<'a>(&'a Meter);
        impl Drop for Leave<'_> {
            fn drop(&mut self) {
                if let Some(seat) = lock(&self.0.0.account).seat.take() {
                    seat.turns.leave(seat.index);
                }
            }
        }
        turns.wait(index, lock(&turns.table));
        let seat = Seat {
            turns: turns.clone(),
            index,
            since: Instant::now(),
            work: self.work(),
            held: Duration::ZERO,
            lead: 0,
        };
        lock(&self.0.account).seat = Some(seat);
        let _leave = Leave(self);
        search();
        let account = lock(&self.0.account);
        account.seat.as_ref().map_or(Duration::ZERO, |seat| seat.held + seat.since.elapsed())
    }
}

fn fits(limit: Option<usize>, more: usize) -> Searched<()> {
    match limit {
        Some(limit) if memory_stats::memory_stats().is_some_and(|used| used.physical_mem + more > limit) => {
            Err(Stop::Memory)
        }
        _ => Ok(()),
    }
}

/// Shares a number of cores among searches, in proportion to their weights.
///
/// With one core, turns are measured in reported work and not in time, so every run interleaves alike.
pub(crate) struct Turns {
    table: Mutex<Table>,
    changed: Condvar,
    by_work: bool,
}

struct Table {
    free_cores: usize,
    players: Vec<Player>,
}

struct Player {
    weight: u64,
    /// How long it has had a core, and how long another must have had one before it may go on.
    used: u64,
    lead: u64,
    waiting: bool,
    has_left: bool,
}

impl Turns {
    pub fn new(cores: usize, weights: impl IntoIterator<Item = u64>) -> Arc<Turns> {
        let players = weights
            .into_iter()
            .map(|weight| Player { weight, used: 0, lead: 0, waiting: true, has_left: false })
            .collect();
        let table = Mutex::new(Table { free_cores: cores, players });
        Arc::new(Turns { table, changed: Condvar::new(), by_work: cores == 1 })
    }

    fn wait(&self, index: usize, mut table: MutexGuard<'_, Table>) {
        loop {
            let players = &table.players;
            let rank = |at: usize| (players[at].used / players[at].weight, at);
            let others = |at: usize| (0..players.len()).filter(move |&other| other != at && !players[other].has_left);
            let is_ready = |at: usize| {
                players[at].waiting
                    && others(at).map(|other| players[other].used).max().is_none_or(|most| most >= players[at].lead)
            };
            if is_ready(index)
                && others(index).filter(|&at| is_ready(at) && rank(at) < rank(index)).count() < table.free_cores
            {
                table.free_cores -= 1;
                table.players[index].waiting = false;
                return;
            }
            table = self.changed.wait(table).unwrap_or_else(std::sync::PoisonError::into_inner);
        }
    }

    /// For a player that never came to the table.
    pub fn withdraw(&self, index: usize) {
        lock(&self.table).players[index].has_left = true;
        self.changed.notify_all();
    }

    fn leave(&self, index: usize) {
        let mut table = lock(&self.table);
        table.free_cores += 1;
        table.players[index].has_left = true;
        self.changed.notify_all();
    }
}

struct Seat {
    turns: Arc<Turns>,
    index: usize,
    since: Instant,
    work: u64,
    held: Duration,
    lead: u64,
}

impl Seat {
    /// Hands the core to a search that is owed more, once this turn has lasted long enough.
    fn offer(&mut self, work: u64, shortest_turn: u64) {
        let elapsed = self.since.elapsed();
        let (turn, total) = if self.turns.by_work {
            (work - self.work, work)
        } else {
            (elapsed.as_nanos() as u64, self.held.as_nanos() as u64)
        };
        // Turns grow with the run, since each change of turn empties the processor's caches.
        if turn < (total / 8).min(LONGEST_TURN).max(shortest_turn) {
            return;
        }
        let mut table = lock(&self.turns.table);
        let player = &mut table.players[self.index];
        (player.used, player.lead, player.waiting) = (player.used + turn, self.lead, true);
        table.free_cores += 1;
        self.turns.changed.notify_all();
        self.turns.wait(self.index, table);
        self.held += elapsed;
        (self.since, self.work) = (Instant::now(), work);
    }
}
