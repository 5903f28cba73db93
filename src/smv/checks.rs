//! Checks properties, and prints NuSMV's verdict lines in its order.

use std::io::Write;
use std::time::Duration;

use specpat_engine::model::{Logic, Property};
use specpat_engine::syntax::ast::Kind;
use specpat_engine::syntax::{Style, print};
use specpat_engine::{Distance, Engine, Examination, Stop, Verdict};

use super::session::{Done, Loaded, Session, budget, warn};
use super::traces::Stored;
use crate::report::Place;

/// Bounded checking is chosen where a full search would not end, so the search for dead ends gets no longer than this.
const BOUNDED_PATIENCE: Duration = Duration::from_secs(2);

/// A monitor closes its loop up to this many steps after the model does.
const MONITOR_LAG: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// The engines race.
    Complete,
    Ic3,
    /// Up to this many steps. For an invariant it also tries induction, and then says at each bound that both failed.
    Bounded(usize),
    /// Invariants by one step of induction, as NuSMV's `classic` algorithm does, and LTL up to this many steps.
    Classic(usize),
}

/// The property as NuSMV echoes it.
pub fn echo(property: &Property) -> String {
    let context = if property.instance.is_empty() { " ".to_string() } else { format!(" IN {}", property.instance) };
    print(&property.written, Style::Nusmv) + &context
}

impl Session {
    /// The unchecked properties of `kinds`, in NuSMV's order: by kind, then by the size of their cone.
    pub fn unchecked(&mut self, kinds: &[Kind]) -> Done<Vec<usize>> {
        let by_cone = self.settings.is_on("use_coi_size_sorting");
        let Loaded { checker, entries, .. } = self.go()?;
        let is_wanted = |at: &usize| kinds.contains(&entries[*at].property.kind) && entries[*at].status == "Unchecked";
        let mut wanted: Vec<usize> = (0..entries.len()).filter(is_wanted).collect();
        wanted.sort_by_key(|&at| entries[at].property.kind);
        if by_cone && wanted.len() > 1 {
            let cone_size = checker.model().cone_size();
            wanted.sort_by_cached_key(|&at| (entries[at].property.kind, cone_size(&entries[at].property)));
        }
        Ok(wanted)
    }

    /// Says once where NuSMV's "is true" would mislead.
    fn examine(&mut self, level: Examination, is_bounded: bool) -> Done {
        let Loaded { checker, examined, .. } = self.go()?;
        let before = *examined;
        if before >= Some(level) {
            return Ok(());
        }
        let mut budget = budget();
        if is_bounded {
            budget.timeout = Some(BOUNDED_PATIENCE);
        }
        let health = checker.health_within(level, &budget);
        *examined = Some(if health.lacks_start() { Examination::Runs } else { level });

        let places = |spans: &[_]| {
            spans.iter().map(|&span| Place::of(span, &self.sources).to_string()).collect::<Vec<_>>().join(", ")
        };
        if let Ok(Some(blockers)) = &health.missing_start {
            warn(format!(
                "the model has no initial state, so every property holds. The constraints at {} rule each one out.",
                places(blockers)
            ));
            return Ok(());
        }
        if let Some(dead_end) = health.known_dead_end() {
            let steps = dead_end.run.trace().moves();
            let blockers = places(&dead_end.blockers);
            warn(format!(
                "the model can get stuck after {steps} step(s), blocked by {blockers}. CTL and LTL properties ignore the runs that end so; `specpat check` shows one."
            ));
        }
        if health.has_run == Some(Ok(false)) {
            warn("the model has no infinite fair run, so every CTL and LTL property holds.");
        }
        Ok(())
    }

    pub fn check(&mut self, numbers: &[usize], method: Method, out: &mut dyn Write) -> Done {
        let entries = &self.go()?.entries;
        let logics = numbers.iter().map(|&at| {
            entries.get(at).map(|entry| entry.property.formula.logic()).ok_or(format!("there is no property {at}"))
        });
        let logics: Vec<Logic> = logics.collect::<Result<_, _>>()?;
        let engine = |logic: Logic| match (method, logic) {
            (Method::Complete, _) | (_, Logic::Ctl | Logic::Compute) => None,
            (Method::Ic3, _) => Some(Engine::Ic3),
            (Method::Bounded(bound), Logic::Invariant) => Some(Engine::Induction(bound)),
            (Method::Classic(_), Logic::Invariant) => Some(Engine::Induction(0)),
            (Method::Bounded(bound) | Method::Classic(bound), Logic::Ltl) => {
                Some(Engine::Bmc(bound.saturating_add(MONITOR_LAG)))
            }
        };
        let tasks: Vec<(usize, Logic)> = numbers.iter().copied().zip(logics).collect();
        let mut undecided = None;
        for batch in tasks.chunk_by(|a, b| engine(a.1) == engine(b.1)) {
            let engine = engine(batch[0].1);
            let is_about_runs = batch.iter().any(|task| task.1 != Logic::Invariant);
            self.examine(if is_about_runs { Examination::Runs } else { Examination::Start }, engine.is_some())?;
            let wants_traces = self.settings.is_on("counter_examples");
            let Loaded { checker, entries, .. } = self.go()?;
            let how = specpat_engine::Method { engine, always_loop: wants_traces && engine.is_none() };
            let verdicts = checker.check_by(how, batch.iter().map(|task| &entries[task.0].query));
            for (&(number, _), verdict) in batch.iter().zip(verdicts) {
                undecided =
                    undecided.or(self.announce(number, verdict, engine.map_or(Method::Complete, |_| method), out)?);
            }
        }
        undecided.map_or(Ok(()), |stop| Err(stop.into()))
    }

    /// Prints a verdict and records it. Returns the reason if it is unknown for want of more than a larger bound.
    fn announce(&mut self, number: usize, verdict: Verdict, method: Method, out: &mut dyn Write) -> Done<Option<Stop>> {
        let wants_trace = self.settings.is_on("counter_examples");
        let Loaded { entries, traces, .. } = self.go()?;
        let entry = &mut entries[number];
        let (logic, mut text) = (entry.property.formula.logic(), echo(&entry.property));
        let noun = if logic == Logic::Invariant { "invariant" } else { "specification" };
        let mut description =
            ["CTL Counterexample", "LTL Counterexample", "AG alpha Counterexample", ""][logic as usize];
        if let Method::Bounded(bound) | Method::Classic(bound) = method {
            let tried = match &verdict {
                Verdict::Fails(found) => found.trace().steps.len() - usize::from(found.trace().loop_start.is_none()),
                Verdict::Unknown(_) => usize::MAX,
                _ => 0,
            };
            let missing = if logic == Logic::Ltl { "counterexample" } else { "proof or counterexample" };
            if logic == Logic::Ltl || method == Method::Bounded(bound) {
                (0..=bound)
                    .take(tried)
                    .try_for_each(|bound| writeln!(out, "-- no {missing} found with bound {bound}"))?;
            }
            description = "BMC Counterexample";
            text += if matches!(verdict, Verdict::Unknown(_)) {
                ""
            } else if logic == Logic::Ltl {
                "  "
            } else {
                " "
            };
        }
        match verdict {
            Verdict::Holds(_) => {
                entry.status = "True".to_string();
                writeln!(out, "-- {noun} {text} is true")?;
            }
            Verdict::Distance(distance) => {
                entry.status = match distance {
                    Distance::Steps(steps) => steps.to_string(),
                    Distance::Infinite => "infinity".to_string(),
                    Distance::Undefined => "undefined".to_string(),
                };
                writeln!(out, "-- the result of {} is {}", text.strip_suffix(' ').unwrap_or(&text), entry.status)?;
            }
            Verdict::Fails(found) => {
                entry.status = "False".to_string();
                writeln!(out, "-- {noun} {text} is false")?;
                if wants_trace {
                    let index = traces.len();
                    traces.push(Stored { trace: found.trace().clone(), description });
                    entry.trace = Some(index + 1);
                    writeln!(out, "-- as demonstrated by the following execution sequence")?;
                    self.write_trace(index, None, None, out)?;
                }
            }
            Verdict::Unknown(Stop::Bound(_)) if logic == Logic::Ltl => {}
            Verdict::Unknown(Stop::Bound(_)) => {
                let reason = if matches!(method, Method::Classic(_)) { " : the induction fails" } else { "." };
                writeln!(out, "-- cannot prove the invariant {text} is true or false{reason}")?;
            }
            Verdict::Unknown(stop) => {
                writeln!(out, "-- {noun} {text} is unknown")?;
                return Ok(Some(stop));
            }
        }
        Ok(None)
    }
}
