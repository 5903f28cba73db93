//! Checks properties, and prints NuSMV's verdict lines in its order.

use std::io::{self, Write};

use specpat_engine::model::Logic;
use specpat_engine::source::Span;
use specpat_engine::syntax::ast::Kind;
use specpat_engine::{Engine, Examination, Method, Stop, Verdict};

use super::failure::{Done, warn};
use super::interpreter::{Interpreter, Loaded, budget};
use super::properties::PropertyStatus;
use super::traces::{ALL_STATES, StoredTrace, TraceKind};
use crate::report::Place;

/// Bounded checking is chosen where a full search would not end, so each engine gets only this much work to look for
/// dead ends. Together they take about two seconds.
const BOUNDED_EFFORT: u64 = 400_000_000;

/// A monitor closes its loop up to this many steps after the model does.
const MONITOR_LAG: usize = 2;

/// The way of checking that a command asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Algorithm {
    /// The engines race.
    Complete,
    Ic3,
    /// Up to this many steps. For an invariant it also tries induction, and then says at each bound that both failed.
    Bounded(usize),
    /// Invariants by one step of induction, as NuSMV's `classic` algorithm does, and LTL up to this many steps.
    Classic(usize),
}

impl Algorithm {
    /// The only engine to use for a formula of `logic`, unless the engines race.
    fn engine(self, logic: Logic) -> Option<Engine> {
        match (self, logic) {
            (Algorithm::Complete, _) | (_, Logic::Ctl | Logic::Compute) => None,
            (Algorithm::Ic3, _) => Some(Engine::Ic3),
            (Algorithm::Bounded(bound), Logic::Invariant) => Some(Engine::Induction(bound)),
            (Algorithm::Classic(_), Logic::Invariant) => Some(Engine::Induction(0)),
            (Algorithm::Bounded(bound) | Algorithm::Classic(bound), Logic::Ltl) => {
                Some(Engine::Bmc(bound.saturating_add(MONITOR_LAG)))
            }
        }
    }

    /// The number of steps, if a formula of `logic` is checked only up to one.
    fn bound(self, logic: Logic) -> Option<usize> {
        match self {
            Algorithm::Bounded(bound) | Algorithm::Classic(bound) if self.engine(logic).is_some() => Some(bound),
            _ => None,
        }
    }
}

/// A property that is about to be checked.
struct Pending {
    number: usize,
    logic: Logic,
}

impl Interpreter {
    /// The unchecked properties of `kinds`, in NuSMV's order: by kind, then by the size of their cone.
    pub fn unchecked(&mut self, kinds: &[Kind]) -> Done<Vec<usize>> {
        let by_cone = self.settings.is_on("use_coi_size_sorting");
        let Loaded { checker, properties, .. } = self.go()?;

        let mut numbers = Vec::new();
        for (number, listed) in properties.iter().enumerate() {
            if kinds.contains(&listed.property.kind) && listed.status == PropertyStatus::Unchecked {
                numbers.push(number);
            }
        }

        if by_cone && numbers.len() > 1 {
            let cone_size = checker.model().cone_size();
            numbers.sort_by_cached_key(|&number| cone_size(&properties[number].property));
        }
        numbers.sort_by_key(|&number| properties[number].property.kind);
        Ok(numbers)
    }

    /// Checks the properties with these numbers. It fails at the end if a limit has left one undecided.
    pub fn check(&mut self, numbers: &[usize], algorithm: Algorithm, out: &mut dyn Write) -> Done {
        let properties = &self.go()?.properties;
        let mut pending = Vec::new();
        for &number in numbers {
            let listed = properties.get(number).ok_or_else(|| format!("there is no property {number}"))?;
            pending.push(Pending { number, logic: listed.property.formula.logic() });
        }

        let wants_traces = self.settings.is_on("counter_examples");
        let mut first_stop = None;
        for batch in pending.chunk_by(|one, next| algorithm.engine(one.logic) == algorithm.engine(next.logic)) {
            let engine = algorithm.engine(batch[0].logic);
            let is_about_runs = batch.iter().any(|one| one.logic != Logic::Invariant);
            let level = if is_about_runs { Examination::Runs } else { Examination::Start };
            self.examine(level, engine.is_some())?;

            let Loaded { checker, properties, .. } = self.go()?;
            let method = Method { engine, always_loop: wants_traces && engine.is_none() };
            let verdicts = checker.check_by(method, batch.iter().map(|one| &properties[one.number].query));

            for one in batch {
                let verdict = &verdicts[&self.go()?.properties[one.number].property.formula];
                self.announce(one, verdict, algorithm, out)?;
                if let Verdict::Unknown(stop) = verdict
                    && !matches!(stop, Stop::Bound(_))
                {
                    first_stop.get_or_insert(stop.clone());
                }
            }
        }

        match first_stop {
            Some(stop) => Err(stop.into()),
            None => Ok(()),
        }
    }

    /// Says once where NuSMV's "is true" would mislead.
    fn examine(&mut self, level: Examination, is_bounded: bool) -> Done {
        let Loaded { checker, examined, .. } = self.go()?;
        if *examined >= Some(level) {
            return Ok(());
        }

        let mut budget = budget();
        if is_bounded {
            budget.effort = Some(BOUNDED_EFFORT);
        }
        let health = checker.health_within(level, &budget);
        *examined = Some(if health.lacks_start() { Examination::Runs } else { level });

        if let Ok(Some(blockers)) = &health.missing_start {
            let blockers = self.places(blockers);
            warn(format!(
                "the model has no initial state, so every property holds. \
                 The constraints at {blockers} rule each one out."
            ));
            return Ok(());
        }
        if let Some(dead_end) = health.known_dead_end() {
            let steps = dead_end.run.trace().moves();
            let blockers = self.places(&dead_end.blockers);
            warn(format!(
                "the model can get stuck after {steps} step(s), blocked by {blockers}. \
                 CTL and LTL properties ignore the runs that end so; `specpat check` shows one."
            ));
        }
        if let Some(trap) = health.known_trap() {
            let steps = trap.run.trace().moves();
            warn(format!(
                "after {steps} step(s) the model can be where no run is fair any more. \
                 CTL and LTL properties ignore the runs that go there; `specpat check` shows one."
            ));
        }
        if health.has_run == Some(Ok(false)) {
            warn("the model has no infinite fair run, so every CTL and LTL property holds.");
        }
        Ok(())
    }

    fn places(&self, spans: &[Span]) -> String {
        let places: Vec<String> = spans.iter().map(|&span| Place::of(span, &self.sources).to_string()).collect();
        places.join(", ")
    }

    /// Prints a verdict and records it.
    fn announce(&mut self, one: &Pending, verdict: &Verdict, algorithm: Algorithm, out: &mut dyn Write) -> Done {
        let &Pending { number, logic } = one;
        let wants_trace = self.settings.is_on("counter_examples");
        let Loaded { properties, traces, .. } = self.go()?;
        let listed = &mut properties[number];
        let noun = if logic == Logic::Invariant { "invariant" } else { "specification" };
        let mut text = listed.echo();
        let mut trace_kind = TraceKind::Counterexample(logic);

        if let Some(bound) = algorithm.bound(logic) {
            if logic == Logic::Ltl || algorithm == Algorithm::Bounded(bound) {
                write_fruitless_bounds(verdict, logic, bound, out)?;
            }
            // NuSMV's bounded checker pads the formula with spaces once it has an answer.
            if !matches!(verdict, Verdict::Unknown(_)) {
                text += if logic == Logic::Ltl { "  " } else { " " };
            }
            trace_kind = TraceKind::BoundedCounterexample;
        }

        match verdict {
            Verdict::Holds(_) => {
                listed.status = PropertyStatus::True;
                writeln!(out, "-- {noun} {text} is true")?;
            }
            Verdict::Distance(distance) => {
                listed.status = PropertyStatus::Computed(*distance);
                let text = text.strip_suffix(' ').unwrap_or(&text);
                writeln!(out, "-- the result of {text} is {}", listed.status)?;
            }
            Verdict::Fails(found) => {
                listed.status = PropertyStatus::False;
                writeln!(out, "-- {noun} {text} is false")?;
                if wants_trace {
                    let index = traces.len();
                    traces.push(StoredTrace { trace: found.trace().clone(), kind: trace_kind });
                    listed.trace = Some(index + 1);
                    writeln!(out, "-- as demonstrated by the following execution sequence")?;
                    self.write_trace(index, None, ALL_STATES, out)?;
                }
            }
            Verdict::Unknown(Stop::Bound(_)) if logic == Logic::Ltl => {}
            Verdict::Unknown(Stop::Bound(_)) => {
                let reason = if matches!(algorithm, Algorithm::Classic(_)) { " : the induction fails" } else { "." };
                writeln!(out, "-- cannot prove the invariant {text} is true or false{reason}")?;
            }
            Verdict::Unknown(_) => writeln!(out, "-- {noun} {text} is unknown")?,
        }
        Ok(())
    }
}

/// NuSMV tries one bound after another, and prints a line for each that gives no answer.
fn write_fruitless_bounds(verdict: &Verdict, logic: Logic, last: usize, out: &mut dyn Write) -> io::Result<()> {
    let fruitless = match verdict {
        Verdict::Fails(found) => found.trace().moves(),
        Verdict::Unknown(_) => usize::MAX,
        Verdict::Holds(_) | Verdict::Distance(_) => 0,
    };
    let missing = if logic == Logic::Ltl { "counterexample" } else { "proof or counterexample" };

    for bound in (0..=last).take(fruitless) {
        writeln!(out, "-- no {missing} found with bound {bound}")?;
    }
    Ok(())
}
