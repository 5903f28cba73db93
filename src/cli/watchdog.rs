//! Decides when a run has overrun its limits, from readings of the clock, the memory and the signs of life.
//!
//! A search heeds its limits by itself. The watchdog leaves it a margin for that, and steps in where a phase does not.

use std::time::Duration;

use specpat_engine::Stop;

use crate::machine::Memory;

/// The time to finish in good order after a signal, or after the total time limit.
const GRACE_TO_FINISH: Duration = Duration::from_secs(2);

/// The silence that is allowed beyond the limit for one question. It grows with the memory in use, since an honest pass
/// over a large input takes longer.
const LEAST_GRACE_FOR_SILENCE: Duration = Duration::from_secs(1);
const MOST_GRACE_FOR_SILENCE: Duration = Duration::from_secs(10);
const BYTES_PER_SECOND_OF_GRACE: f64 = 50e6;

/// The margin above the memory limit is an eighth of it, and at least this.
const LEAST_MEMORY_MARGIN: usize = 24 << 20;

/// A tenth of the address space, and at least this, is kept for the reports and for a stack that grows meanwhile.
const LEAST_SPARE_SPACE: usize = 48 << 20;

/// No phase fills memory faster, so looks can be rare while the limit is far away.
const FASTEST_BYTES_PER_SECOND: f64 = 4e9;
pub const SHORTEST_PAUSE: Duration = Duration::from_millis(3);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

/// The limits on a run.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub timeout: Option<Duration>,
    pub total_timeout: Option<Duration>,
    pub max_memory: Option<usize>,
    pub address_space: Option<usize>,
}

/// What one look at a run shows.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    /// The time since the run started.
    pub elapsed: Duration,
    pub memory: Memory,
    pub is_interrupted: bool,
    /// Whether a search has looked at its limits, or a result has come in, since the last reading.
    pub is_alive: bool,
}

pub struct Watchdog {
    limits: Limits,
    last_reading: Duration,
    interrupted_at: Option<Duration>,
    /// The time since the last sign of life.
    silence: Duration,
}

impl Watchdog {
    pub fn new(limits: Limits) -> Watchdog {
        Watchdog { limits, last_reading: Duration::ZERO, interrupted_at: None, silence: Duration::ZERO }
    }

    /// The pause until the next reading, or the reason to end the run now.
    pub fn judge(&mut self, reading: Reading) -> Result<Duration, Stop> {
        self.note(reading);

        let is_overdue = |due: Duration| reading.elapsed >= due.saturating_add(GRACE_TO_FINISH);
        if self.interrupted_at.is_some_and(is_overdue) {
            return Err(Stop::Interrupted);
        }
        if self.limits.total_timeout.is_some_and(is_overdue) {
            return Err(Stop::Deadline);
        }
        if let Some(timeout) = self.limits.timeout
            && self.silence >= timeout.saturating_add(grace_for_silence(reading.memory))
        {
            return Err(Stop::Timeout);
        }

        match self.room(reading.memory) {
            Some(0) => Err(Stop::Memory),
            Some(bytes) => {
                let time_to_fill = Duration::from_secs_f64(bytes as f64 / FASTEST_BYTES_PER_SECOND);
                Ok(time_to_fill.clamp(SHORTEST_PAUSE, LONGEST_PAUSE))
            }
            None => Ok(LONGEST_PAUSE),
        }
    }

    fn note(&mut self, reading: Reading) {
        // A longer gap means that the whole process was suspended, which is no fault of the run.
        let gap = reading.elapsed.saturating_sub(self.last_reading).min(2 * LONGEST_PAUSE);
        self.last_reading = reading.elapsed;
        self.silence = if reading.is_alive { Duration::ZERO } else { self.silence + gap };

        if reading.is_interrupted {
            self.interrupted_at.get_or_insert(reading.elapsed);
        }
    }

    /// The bytes that the run may still take.
    fn room(&self, memory: Memory) -> Option<usize> {
        let to_fill = self.limits.max_memory.map(|limit| {
            let margin = (limit / 8).max(LEAST_MEMORY_MARGIN);
            limit.saturating_add(margin).saturating_sub(memory.resident)
        });
        let to_reserve = self.limits.address_space.map(|space| {
            let spare = (space / 10).max(LEAST_SPARE_SPACE).min(space / 2);
            (space - spare).saturating_sub(memory.reserved)
        });
        to_fill.into_iter().chain(to_reserve).min()
    }
}

fn grace_for_silence(memory: Memory) -> Duration {
    let for_size = Duration::from_secs_f64(memory.resident as f64 / BYTES_PER_SECOND_OF_GRACE);
    for_size.clamp(LEAST_GRACE_FOR_SILENCE, MOST_GRACE_FOR_SILENCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);
    const MB: usize = 1_000_000;

    /// Takes a reading every tenth of a second for a minute. Returns the tenth at which the run is ended, and why.
    fn end_of(limits: Limits, reading_at: impl Fn(u32) -> Reading) -> Option<(u32, Stop)> {
        let mut watchdog = Watchdog::new(limits);
        (1..600).find_map(|tenth| {
            let reading = Reading { elapsed: SECOND / 10 * tenth, ..reading_at(tenth) };
            Some((tenth, watchdog.judge(reading).err()?))
        })
    }

    fn using(resident: usize, reserved: usize) -> Reading {
        Reading { memory: Memory { resident, reserved }, ..Reading::default() }
    }

    #[test]
    fn a_run_without_limits_goes_on() {
        assert_eq!(end_of(Limits::default(), |_| using(usize::MAX, usize::MAX)), None);
    }

    #[test]
    fn a_signal_and_the_total_limit_end_even_a_lively_run_after_a_grace() {
        let alive = Reading { is_alive: true, ..Reading::default() };
        let limits = Limits { total_timeout: Some(5 * SECOND), ..Limits::default() };

        assert_eq!(end_of(limits, |_| alive), Some((70, Stop::Deadline)));
        assert_eq!(
            end_of(limits, |tenth| Reading { is_interrupted: tenth >= 10, ..alive }),
            Some((30, Stop::Interrupted))
        );
    }

    #[test]
    fn the_limit_for_a_question_ends_only_a_silent_run() {
        let limits = Limits { timeout: Some(3 * SECOND), ..Limits::default() };

        assert_eq!(end_of(limits, |tenth| Reading { is_alive: tenth % 30 == 0, ..using(0, 0) }), None);
        assert_eq!(
            end_of(limits, |tenth| Reading { is_alive: tenth <= 100, ..using(0, 0) }),
            Some((140, Stop::Timeout))
        );
        assert_eq!(end_of(limits, |_| using(200 * MB, 0)), Some((70, Stop::Timeout)));
        assert_eq!(end_of(limits, |_| using(9000 * MB, 0)), Some((130, Stop::Timeout)));
    }

    #[test]
    fn a_suspended_process_is_not_taken_for_a_silent_one() {
        let mut watchdog = Watchdog::new(Limits { timeout: Some(SECOND), ..Limits::default() });

        assert_eq!(watchdog.judge(Reading { elapsed: 3600 * SECOND, ..Reading::default() }), Ok(LONGEST_PAUSE));
    }

    #[test]
    fn memory_is_watched_more_closely_as_it_runs_out() {
        let limits = Limits { max_memory: Some(800 * MB), address_space: Some(2000 * MB), ..Limits::default() };
        let judge = |reading| Watchdog::new(limits).judge(reading);

        assert_eq!(judge(using(10 * MB, 10 * MB)), Ok(LONGEST_PAUSE));
        assert_eq!(judge(using(899 * MB, 899 * MB)), Ok(SHORTEST_PAUSE));
        assert_eq!(judge(using(900 * MB, 900 * MB)), Err(Stop::Memory));
        assert_eq!(judge(using(10 * MB, 1800 * MB)), Err(Stop::Memory));

        let cramped = Limits { address_space: Some(200 * MB), ..Limits::default() };
        assert_eq!(Watchdog::new(cramped).judge(using(10 * MB, 150 * MB)), Err(Stop::Memory));
    }
}
