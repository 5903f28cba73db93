//! What surrounds a search: its limits, the progress line, and the statistics.

use std::io::{IsTerminal, Write};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use specpat_engine::{Budget, Checker, Engine, EngineStatistics, Method, Options, Progress};

use super::arguments::SearchArgs;
use crate::machine::default_memory_limit;

/// A run that is over by then never shows a progress line.
const QUIET_FOR: Duration = Duration::from_millis(500);

/// Watches over the searches of one command.
pub struct Supervisor {
    bar: Option<ProgressBar>,
    wants_statistics: bool,
    started: Instant,
    /// The time until the first search.
    loading: Arc<OnceLock<Duration>>,
}

impl Supervisor {
    pub fn new(search: &SearchArgs) -> Supervisor {
        let bar = std::io::stderr().is_terminal().then(progress_line);
        Supervisor { bar, wants_statistics: search.stats, started: Instant::now(), loading: Arc::default() }
    }

    /// The options for searches that report to this supervisor, and that a signal interrupts.
    pub fn options(&self, search: &SearchArgs) -> Options {
        let max_memory = match search.max_memory {
            Some(bytes) => Some(usize::try_from(bytes).unwrap_or(usize::MAX)),
            None => default_memory_limit(),
        };
        let mut budget = Budget {
            timeout: search.timeout,
            max_memory,
            interrupt: Some(on_signal()),
            progress: Some(Arc::new(self.on_progress())),
            ..Budget::default()
        };
        if let Some(jobs) = search.jobs {
            budget.jobs = jobs.into();
        }

        let method = Method { engine: search.engine(), always_loop: false };
        Options { budget, method, ..Options::default() }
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
        if !self.wants_statistics {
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

        let print = || _ = writeln!(std::io::stderr(), "{}", lines.join("\n"));
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Supervisor {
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

fn progress_line() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed}: {pos} of {len} questions decided");
    let bar = ProgressBar::hidden().with_style(style.expect("the template is well formed"));

    let later = bar.downgrade();
    std::thread::spawn(move || {
        std::thread::sleep(QUIET_FOR);
        if let Some(bar) = later.upgrade()
            && !bar.is_finished()
        {
            bar.set_draw_target(indicatif::ProgressDrawTarget::stderr());
            bar.enable_steady_tick(Duration::from_millis(100));
        }
    });
    bar
}
