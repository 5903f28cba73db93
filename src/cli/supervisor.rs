//! What surrounds a search: its limits, the thread that enforces them, the progress line, and the statistics.

use std::io::IsTerminal;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use specpat_engine::{Budget, Checker, Engine, EngineStatistics, Method, Options, Progress};

use super::arguments::SearchArgs;
use super::commentary::Commentary;
use super::lookout::{Lookout, say};
use super::watchdog::{Limits, Watchdog};
use crate::machine;
use crate::report::{Ledger, Pending};

/// Watches over the searches of one command.
pub struct Supervisor<'a> {
    search: &'a SearchArgs,
    jobs: usize,
    limits: Limits,
    bar: Option<ProgressBar>,
    started: Instant,
    /// The time until the first search.
    loading: Arc<OnceLock<Duration>>,
    interrupt: Arc<AtomicBool>,
    pulse: Arc<AtomicBool>,
}

impl<'a> Supervisor<'a> {
    /// This may start the program anew, so it comes before anything is read or written.
    pub fn new(search: &'a SearchArgs) -> Supervisor<'a> {
        let jobs = machine::make_room_for_jobs(search.jobs.map_or_else(|| Budget::default().jobs, usize::from));
        let wanted_memory = search.max_memory.map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX));
        let limits = Limits {
            timeout: search.timeout,
            total_timeout: search.total_timeout,
            max_memory: machine::memory_limit(wanted_memory),
            address_space: machine::address_space(),
        };

        let shows_progress = !search.quiet && std::io::stderr().is_terminal();
        Supervisor {
            search,
            jobs,
            limits,
            bar: shows_progress.then(progress_line),
            started: Instant::now(),
            loading: Arc::default(),
            interrupt: on_signal(),
            pulse: Arc::default(),
        }
    }

    /// The options for searches that report to this supervisor, and that a signal interrupts.
    pub fn options(&self) -> Options {
        let budget = Budget {
            jobs: self.jobs,
            timeout: self.limits.timeout,
            deadline: self.limits.total_timeout.and_then(|total| self.started.checked_add(total)),
            effort: None,
            turn: None,
            max_memory: self.limits.max_memory,
            interrupt: Some(self.interrupt.clone()),
            pulse: Some(self.pulse.clone()),
            progress: Some(Arc::new(self.on_progress())),
        };
        let method = Method { engine: self.search.engine(), always_loop: false };
        Options { budget, method, ..Options::default() }
    }

    /// The lookout for a command that has those options, and keeps `ledger`.
    pub fn lookout<R: Pending>(&self, ledger: Ledger<R>) -> Lookout<R> {
        Lookout {
            ledger,
            watchdog: Watchdog::new(self.limits),
            commentary: (!self.search.quiet).then(|| Commentary::new(self.bar.is_none())),
            bar: self.bar.clone(),
            started: self.started,
            interrupt: self.interrupt.clone(),
            pulse: self.pulse.clone(),
        }
    }

    fn on_progress(&self) -> impl Fn(Progress) + use<> {
        let bar = self.bar.clone();
        let loading = self.loading.clone();
        let started = self.started;
        move |progress| {
            loading.get_or_init(|| started.elapsed());
            if let Some(bar) = &bar {
                bar.set_length(progress.total as u64);
                bar.set_position(progress.decided as u64);
            }
        }
    }

    pub fn report_statistics(&self, checker: &Checker) {
        if !self.search.stats {
            return;
        }

        let (declared, kept) = checker.state_bits();
        let so_far = self.started.elapsed().as_secs_f64();
        let loading = self.loading.get().map_or(0.0, Duration::as_secs_f64);
        let mut lines = vec![format!(
            "{so_far:.3} s so far, {loading:.3} s of it reading and encoding; \
             {declared} state bits, {kept} after simplification"
        )];
        lines.extend(checker.statistics().iter().map(engine_line));
        say(self.bar.as_ref(), &lines);
    }
}

impl Drop for Supervisor<'_> {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

fn engine_line(work: &EngineStatistics) -> String {
    let detail = match work.engine {
        Engine::Bdd => format!(
            ", {} nodes at the peak, {} operations, {} collections, {} reorderings ({:.0}% of its work)",
            work.peak_nodes,
            work.node_operations,
            work.collections,
            work.reorderings,
            work.reordering_share * 100.0
        ),
        Engine::Explicit => format!(", {} states", work.states_listed),
        _ => String::new(),
    };
    format!("  {:9} {:7.3} s, {} answers{detail}", work.engine.name(), work.time.as_secs_f64(), work.answers)
}

/// A flag that Ctrl-C or SIGTERM sets, so that the reports can still be written.
fn on_signal() -> Arc<AtomicBool> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    // Without a handler a signal simply ends the program, which is no reason not to start.
    if std::io::stderr().is_terminal() {
        // A person who presses it again wants out at once. Tools such as `timeout` send every signal twice.
        _ = signal_hook::flag::register_conditional_default(SIGINT, is_interrupted.clone());
    }
    for signal in [SIGINT, SIGTERM] {
        _ = signal_hook::flag::register(signal, is_interrupted.clone());
    }
    is_interrupted
}

/// It is hidden until the lookout shows it.
fn progress_line() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed}: {pos} of {len} questions decided");
    ProgressBar::hidden().with_style(style.expect("the template is well formed"))
}
