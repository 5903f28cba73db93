//! The thread that looks at a run while it works, comments on it, and ends it where the watchdog says so.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget};
use signal_hook::low_level::exit;
use specpat_engine::Stop;

use super::commentary::Commentary;
use super::watchdog::{Reading, SHORTEST_PAUSE, Watchdog};
use crate::machine::memory_in_use;
use crate::report::{Ledger, Pending, Report};

/// A run that is over by then never shows a progress line.
const NO_PROGRESS_LINE_FOR: Duration = Duration::from_millis(500);

/// What a phase that cannot be stopped may still take while the reports are written.
const MAX_GROWTH_WHILE_WRITING: usize = 1 << 30;

/// All that the thread looks at.
pub struct Lookout<R: Pending> {
    pub ledger: Ledger<R>,
    pub watchdog: Watchdog,
    pub commentary: Option<Commentary>,
    pub bar: Option<ProgressBar>,
    pub started: Instant,
    pub interrupt: Arc<AtomicBool>,
    pub pulse: Arc<AtomicBool>,
}

/// While this lives, the lookout may end the process. Dropping it never returns once the lookout has begun to.
pub struct OnDuty(Arc<Mutex<bool>>);

impl Drop for OnDuty {
    fn drop(&mut self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = false;
    }
}

impl<R: Pending> Lookout<R> {
    /// Starts the thread. `publish` gets the report of a run that is cut short, and returns the exit code.
    pub fn start(self, publish: impl FnOnce(&Report<R>) -> u8 + Send + 'static) -> OnDuty {
        let is_on_duty = Arc::new(Mutex::new(true));
        let shared = is_on_duty.clone();
        // Nothing waits for the thread, so a short run loses no time. Without it, the searches still heed their limits.
        _ = thread::Builder::new().name("lookout".to_string()).spawn(move || self.watch(&shared, publish));
        OnDuty(is_on_duty)
    }

    fn watch(mut self, is_on_duty: &Mutex<bool>, publish: impl FnOnce(&Report<R>) -> u8) {
        let mut pause = SHORTEST_PAUSE;
        let mut writes_seen = 0;
        loop {
            thread::sleep(pause);
            let is_on_duty = is_on_duty.lock().unwrap_or_else(PoisonError::into_inner);
            if !*is_on_duty {
                return;
            }

            let writes = self.ledger.writes();
            let reading = Reading {
                elapsed: self.started.elapsed(),
                memory: memory_in_use(),
                is_interrupted: self.interrupt.load(Relaxed),
                is_alive: self.pulse.swap(false, Relaxed) || writes != writes_seen,
            };
            writes_seen = writes;

            match self.watchdog.judge(reading) {
                Ok(next) => pause = next,
                Err(stop) => return self.cut_short(&stop, publish),
            }
            self.comment(reading);
        }
    }

    fn comment(&mut self, reading: Reading) {
        if let Some(bar) = &self.bar
            && reading.elapsed >= NO_PROGRESS_LINE_FOR
        {
            if bar.is_hidden() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.tick();
        }

        if let Some(commentary) = &mut self.commentary
            && commentary.is_due(reading.elapsed)
            && let Some(lines) =
                self.ledger.news(|news| commentary.lines(reading.elapsed, reading.memory.resident, news))
        {
            say(self.bar.as_ref(), &lines);
        }
    }

    /// Publishes what is known and ends the process, unless the command has just finished by itself.
    fn cut_short(&self, stop: &Stop, publish: impl FnOnce(&Report<R>) -> u8) {
        let Some(report) = self.ledger.cut_short(stop) else { return };
        // The searches that do heed their limits make way for the reports.
        self.interrupt.store(true, Relaxed);
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }

        let code = report.status().exit_code();
        _ = thread::Builder::new().spawn(move || exit_if_memory_grows(code));
        // Other threads are still running, so no exit handler may run.
        exit(publish(&report).into());
    }
}

/// A thread cannot be stopped from outside, and a full pipe can hold up the reports for any time.
fn exit_if_memory_grows(code: u8) -> ! {
    let most = memory_in_use().resident.saturating_add(MAX_GROWTH_WHILE_WRITING);
    while memory_in_use().resident < most {
        thread::sleep(SHORTEST_PAUSE);
    }
    exit(code.into())
}

/// Prints lines on standard error, above the progress line if there is one.
pub fn say(bar: Option<&ProgressBar>, lines: &[String]) {
    if lines.is_empty() {
        return;
    }

    let print = || _ = writeln!(std::io::stderr(), "{}", lines.join("\n"));
    match bar {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}
