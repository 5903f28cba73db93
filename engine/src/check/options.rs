//! What a checker is given beside its model.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use crate::budget::{Meter, Terms};
use crate::model::Formula;
use crate::search::Engine;
use crate::syntax::VarId;
use crate::tuning::Tuning;

/// Everything that a [`Checker`](crate::Checker) takes beside its model. Only the budget can change afterwards.
#[derive(Clone, Default)]
pub struct Options {
    /// Which runs count.
    pub semantics: Semantics,
    /// What a question may cost.
    pub budget: Budget,
    /// How questions are answered.
    pub method: Method,
    /// The order of variables, or of single bits of them, that decision diagrams start from. The rest go below.
    pub variable_order: Vec<(VarId, Option<u32>)>,
    /// The thresholds inside the engines.
    pub tuning: Tuning,
}

/// Which runs of a model count. The default is NuSMV's: the infinite, fair ones.
#[derive(Clone, Default)]
pub struct Semantics {
    /// What becomes of a run that cannot go on.
    pub dead_ends: DeadEnds,
    /// LTL formulas that a run must satisfy.
    pub assumptions: Vec<Formula>,
}

/// What becomes of a run that cannot go on, or not as fairness and the assumptions demand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeadEnds {
    /// It does not count, as in NuSMV.
    #[default]
    Drop,
    /// It counts for as long as it breaks no assumption, which it does once no continuation at all could meet one.
    ///
    /// A state with no successor repeats forever, with no input given. A run that enters a [`Trap`](crate::Trap) is
    /// judged as if it were fair. A failure that is certain before an assumption is broken counts, whatever follows.
    Repeat,
}

/// The limits on each question. One that runs into a limit is undecided.
#[derive(Clone)]
pub struct Budget {
    /// The number of cores to use; all by default. With 1, every run gives the same traces.
    pub jobs: usize,
    /// The time for each question, and for encoding the model.
    pub timeout: Option<Duration>,
    /// Once this has passed, every open question ends as undecided.
    pub deadline: Option<Instant>,
    /// The work that each engine may spend on a question, in units of about a nanosecond.
    /// Unlike a timeout, it does not depend on how busy the machine is.
    pub effort: Option<u64>,
    /// The work after which an engine ends a race, so that what is decided can be used. The rest is [`Stop::Paused`](crate::Stop::Paused).
    pub turn: Option<u64>,
    /// In bytes, for the whole process.
    pub max_memory: Option<usize>,
    /// Once this is set, every open question ends as undecided.
    pub interrupt: Option<Arc<AtomicBool>>,
    /// This is set whenever work looks at its limits and goes on. A watcher that clears it can tell when none does.
    pub pulse: Option<Arc<AtomicBool>>,
    /// It is told whenever a question is decided.
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Default for Budget {
    fn default() -> Budget {
        // Counting them reads several files.
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

        Budget {
            jobs: *CORES,
            timeout: None,
            deadline: None,
            effort: None,
            turn: None,
            max_memory: None,
            interrupt: None,
            pulse: None,
            progress: None,
        }
    }
}

impl Budget {
    /// The same limits, with at most this much [`effort`](Budget::effort).
    pub fn capped(&self, effort: u64) -> Budget {
        Budget { effort: Some(self.effort.map_or(effort, |own| own.min(effort))), ..self.clone() }
    }

    /// The terms for a question that starts now.
    pub(crate) fn terms(&self) -> Terms {
        Terms {
            timeout_at: self.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            deadline: self.deadline,
            effort: self.effort,
            max_memory: self.max_memory,
            interrupt: self.interrupt.clone(),
            pulse: self.pulse.clone(),
            cancel: None,
        }
    }

    /// A meter for a piece of work outside the race, which starts now.
    pub(crate) fn meter(&self) -> Meter {
        self.meter_with(Tuning::default())
    }

    pub(crate) fn meter_with(&self, tuning: Tuning) -> Meter {
        let meter = Meter::with_tuning(tuning);
        meter.set_terms(self.terms());
        meter
    }

    /// The same limits for a question that has already taken `spent`.
    pub(crate) fn after(&self, spent: Duration) -> Budget {
        Budget { timeout: self.timeout.map(|timeout| timeout.saturating_sub(spent)), ..self.clone() }
    }

    pub(crate) fn report(&self, progress: Progress) {
        if let Some(report) = &self.progress {
            report(progress);
        }
    }
}

/// How far one batch of questions has got.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The questions that have an answer.
    pub decided: usize,
    /// All of them.
    pub total: usize,
}

/// How questions are answered. No method turns one decided verdict into another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Method {
    /// The only engine to use. Without one, the engines race.
    pub engine: Option<Engine>,
    /// Whether the counterexample to an LTL property must end in a loop even where a prefix shows the failure.
    pub always_loop: bool,
}

impl Method {
    /// The engine for questions that only those which work on sets of states are sure to answer.
    pub(super) fn complete_engine(self) -> Option<Engine> {
        self.engine.filter(|engine| engine.works_on_sets())
    }
}
