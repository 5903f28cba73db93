//! What surrounds a search: its limits, the progress line, and the statistics.

use std::io::{IsTerminal, Write};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use specpat_engine::{Budget, Checker, Engine, Method, Options};

use super::arguments::{EngineName, Search};
use crate::machine::default_memory_limit;

/// A run that is over by then never shows a progress line.
const QUIET_FOR: Duration = Duration::from_millis(500);

pub struct Session {
    pub options: Options,
    bar: Option<ProgressBar>,
    stats: bool,
    started: Instant,
    /// The time until the first search.
    loaded: Arc<OnceLock<Duration>>,
}

impl Session {
    pub fn new(search: &Search) -> Session {
        let engine = match search.engine {
            EngineName::Auto => None,
            EngineName::Bdd => Some(Engine::Bdd),
            EngineName::Explicit => Some(Engine::Explicit),
            EngineName::Ic3 => Some(Engine::Ic3),
            EngineName::Induction => Some(Engine::Induction(usize::MAX)),
            EngineName::Bmc => Some(Engine::Bmc(search.bound)),
        };
        let max_memory =
            search.max_memory.map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX)).or_else(default_memory_limit);
        let mut budget = Budget { timeout: search.timeout, max_memory, ..Budget::default() };
        if let Some(jobs) = search.jobs {
            budget.jobs = jobs.into();
        }

        let (bar, loaded) = (std::io::stderr().is_terminal().then(progress_line), Arc::new(OnceLock::new()));
        let (started, shown, first_search) = (Instant::now(), bar.clone(), loaded.clone());
        budget.progress = Some(Arc::new(move |progress| {
            first_search.get_or_init(|| started.elapsed());
            if let Some(bar) = &shown {
                bar.set_length(progress.total as u64);
                bar.set_position(progress.decided as u64);
            }
        }));
        budget.interrupt = Some(on_signal());

        let options = Options { budget, method: Method { engine, always_loop: false }, ..Options::default() };
        Session { options, bar, stats: search.stats, started, loaded }
    }

    pub fn report_statistics(&self, checker: &Checker) {
        if !self.stats {
            return;
        }
        let ((declared, kept), loading) = (checker.state_bits(), self.loaded.get().copied().unwrap_or_default());
        let mut lines = vec![format!(
            "{:.3} s so far, {:.3} s of it reading and encoding; {declared} state bits, {kept} after simplification",
            self.started.elapsed().as_secs_f64(),
            loading.as_secs_f64()
        )];
        for found in checker.statistics() {
            let detail = match found.engine {
                Engine::Bdd => format!(
                    ", {} nodes at the peak, {} operations, {} collections, {} reorderings ({:.0}% of its work)",
                    found.peak_nodes,
                    found.node_operations,
                    found.collections,
                    found.reorderings,
                    found.reordering_share * 100.0
                ),
                Engine::Explicit => format!(", {} states", found.states_listed),
                _ => String::new(),
            };
            lines.push(format!(
                "  {:9} {:7.3} s, {} answers{detail}",
                found.engine.name(),
                found.time.as_secs_f64(),
                found.answers
            ));
        }
        let print = || _ = writeln!(std::io::stderr(), "{}", lines.join("\n"));
        self.bar.as_ref().map_or_else(print, |bar| bar.suspend(print));
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// Is set by Ctrl-C or SIGTERM, so that the reports can still be written.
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
    let bar = ProgressBar::hidden().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    let later = bar.downgrade();
    std::thread::spawn(move || {
        std::thread::sleep(QUIET_FOR);
        if let Some(bar) = later.upgrade().filter(|bar| !bar.is_finished()) {
            bar.set_draw_target(indicatif::ProgressDrawTarget::stderr());
            bar.enable_steady_tick(Duration::from_millis(100));
        }
    });
    bar
}
