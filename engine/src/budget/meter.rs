//! Counts the work of a search, and ends it at its limits.
//!
//! Every long loop reports its work to a [`Meter`]. One unit is meant to take about a nanosecond.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::stop::{Searched, Stop};
use super::turns::{Seat, Turns, lock};
use crate::tuning::Tuning;

/// What may end the current piece of work.
#[derive(Clone, Default)]
pub(crate) struct Terms {
    /// The end of the time for this piece of work.
    pub timeout_at: Option<Instant>,
    /// The end of the time for all work.
    pub deadline: Option<Instant>,
    pub effort: Option<u64>,
    pub cancel: Option<Arc<AtomicBool>>,
    pub interrupt: Option<Arc<AtomicBool>>,
    pub max_memory: Option<usize>,
    pub pulse: Option<Arc<AtomicBool>>,
}

impl Terms {
    /// Shows that the work still heeds its terms.
    fn beat(&self) {
        // Reading first keeps the cores from fighting over the flag.
        if let Some(pulse) = &self.pulse
            && !pulse.load(Relaxed)
        {
            pulse.store(true, Relaxed);
        }
    }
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

/// This many values of a trace take some tens of milliseconds to decode or to replay.
const LONG_TRACE: usize = 2_000_000;

impl Meter {
    /// A new meter. The search that spends from it follows `tuning`, also in the length of its turns.
    pub fn with_tuning(tuning: Tuning) -> Meter {
        Meter(Arc::new(Counters { tuning, ..Counters::default() }))
    }

    pub fn tuning(&self) -> &Tuning {
        &self.0.tuning
    }

    pub fn set_terms(&self, terms: Terms) {
        terms.beat();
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

    /// Looks at the terms now and then in a loop over the steps of a trace, each of which has `width` values.
    /// A short loop never does, so that what a search has found just in time is not lost.
    pub fn check_when_long(&self, step: usize, width: usize) -> Searched<()> {
        let stride = (LONG_TRACE / (width + 16)).max(16);
        if (step + 1).is_multiple_of(stride) { self.check() } else { Ok(()) }
    }

    /// From its next turn on, this search waits until another has had a core for `lead` units in all, or none is left.
    /// Only one search of a race may ask for this.
    pub fn let_others_lead(&self, lead: u64) {
        if let Some(seat) = &mut lock(&self.0.account).seat {
            seat.lead = lead;
        }
    }

    /// Tells the race that this search has been the first to answer a task.
    pub fn note_answer(&self) {
        if let Some(seat) = &lock(&self.0.account).seat {
            seat.note_answer();
        }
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
            return Err(Stop::Deadline);
        }
        if terms.timeout_at.is_some_and(|end| Instant::now() >= end) {
            return Err(Stop::Timeout);
        }
        terms.beat();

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
                    seat.leave();
                }
            }
        }

        let seat = Seat::take(turns, index, self.work());
        lock(&self.0.account).seat = Some(seat);
        let _leave = Leave(self);
        search();
        let account = lock(&self.0.account);
        account.seat.as_ref().expect("the seat is kept until the search has ended").held()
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
