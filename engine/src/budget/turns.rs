//! Shares a number of cores among searches that each run on a thread of their own.
//!
//! A free core goes to the waiting search that has had the least for its weight, as in stride scheduling. Nothing is
//! preempted: a search offers its core when its meter polls.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const LONGEST_TURN: u64 = 50_000_000;

/// While one search gives answers at least this often, those that give none wait. They would only slow it down, since
/// cores share their caches, and it will soon be through.
const STREAK: Duration = Duration::from_millis(4);

/// A poisoned lock means that another search panicked; that panic is reported when its thread is joined.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
    /// How long it has had a core.
    used: u64,
    /// How long another must have had a core before this one may go on.
    lead: u64,
    is_waiting: bool,
    has_left: bool,
    /// When it last gave an answer. This is not kept if turns go by work.
    answered_at: Option<Instant>,
}

impl Player {
    fn is_on_streak(&self, now: Instant) -> bool {
        self.answered_at.is_some_and(|at| now < at + STREAK)
    }
}

impl Table {
    /// The players other than `index` that have not left.
    fn others(&self, index: usize) -> impl Iterator<Item = usize> {
        (0..self.players.len()).filter(move |&other| other != index && !self.players[other].has_left)
    }

    fn is_held_back(&self, index: usize, now: Instant) -> bool {
        !self.players[index].is_on_streak(now) && self.others(index).any(|other| self.players[other].is_on_streak(now))
    }

    fn is_ready(&self, index: usize, now: Instant) -> bool {
        let player = &self.players[index];
        let most_used = self.others(index).map(|other| self.players[other].used).max();
        player.is_waiting && most_used.is_none_or(|most| most >= player.lead) && !self.is_held_back(index, now)
    }

    /// Whether a core is left for `index` once every ready player that is owed more has one.
    fn may_start(&self, index: usize, now: Instant) -> bool {
        let rank = |at: usize| (self.players[at].used / self.players[at].weight, at);
        let ahead = self.others(index).filter(|&other| self.is_ready(other, now) && rank(other) < rank(index));
        self.is_ready(index, now) && ahead.count() < self.free_cores
    }
}

impl Turns {
    pub fn new(cores: usize, weights: impl IntoIterator<Item = u64>) -> Arc<Turns> {
        let player = |weight| Player { weight, used: 0, lead: 0, is_waiting: true, has_left: false, answered_at: None };
        let players = weights.into_iter().map(player).collect();
        let table = Mutex::new(Table { free_cores: cores, players });
        Arc::new(Turns { table, changed: Condvar::new(), by_work: cores == 1 })
    }

    /// Stops the others from waiting for a player that never took its seat.
    pub fn withdraw(&self, index: usize) {
        lock(&self.table).players[index].has_left = true;
        self.changed.notify_all();
    }

    fn wait_for_core(&self, index: usize, mut table: MutexGuard<'_, Table>) {
        // Nothing signals the end of a streak.
        while !table.may_start(index, Instant::now()) {
            table = self.changed.wait_timeout(table, STREAK).unwrap_or_else(PoisonError::into_inner).0;
        }
        table.free_cores -= 1;
        table.players[index].is_waiting = false;
    }
}

/// One search's hold on a core.
pub(super) struct Seat {
    turns: Arc<Turns>,
    index: usize,
    turn_started: Instant,
    /// The reading of its meter when this turn started.
    work_before: u64,
    /// The length of its earlier turns.
    held_before: Duration,
    /// It becomes the player's lead when this turn ends.
    pub lead: u64,
}

impl Seat {
    /// Waits for the first turn of player `index`, whose meter reads `work`.
    pub fn take(turns: &Arc<Turns>, index: usize, work: u64) -> Seat {
        turns.wait_for_core(index, lock(&turns.table));
        Seat {
            turns: turns.clone(),
            index,
            turn_started: Instant::now(),
            work_before: work,
            held_before: Duration::ZERO,
            lead: 0,
        }
    }

    /// The time for which it has had a core.
    pub fn held(&self) -> Duration {
        self.held_before + self.turn_started.elapsed()
    }

    /// Hands the core to a search that is owed more, once this turn has lasted long enough.
    pub fn offer(&mut self, work: u64, shortest_turn: u64) {
        let elapsed = self.turn_started.elapsed();
        let turn = if self.turns.by_work { work - self.work_before } else { elapsed.as_nanos() as u64 };
        let total = if self.turns.by_work { work } else { self.held_before.as_nanos() as u64 };
        // Turns grow with the run, since each change of turn empties the processor's caches.
        if turn < (total / 8).min(LONGEST_TURN).max(shortest_turn) {
            return;
        }

        let mut table = lock(&self.turns.table);
        let player = &mut table.players[self.index];
        player.used += turn;
        player.lead = self.lead;
        player.is_waiting = true;
        table.free_cores += 1;
        self.turns.changed.notify_all();
        self.turns.wait_for_core(self.index, table);

        self.held_before += elapsed;
        self.turn_started = Instant::now();
        self.work_before = work;
    }

    pub fn note_answer(&self) {
        if !self.turns.by_work {
            lock(&self.turns.table).players[self.index].answered_at = Some(Instant::now());
        }
    }

    /// Gives up the core for good.
    pub fn leave(self) {
        let mut table = lock(&self.turns.table);
        table.free_cores += 1;
        table.players[self.index].has_left = true;
        self.turns.changed.notify_all();
    }
}
