//! The work on one model, or on one part of it, which goes on turn by turn.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashSet;
use specpat_engine::model::Model;
use specpat_engine::source::Sources;
use specpat_engine::{ByFormula, Checker, DeadEnds, Error, Examination, Health, Options, Query, Semantics, Stop};

use super::trial::Trial;
use super::{restated, vacuity, verdicts};
use crate::catalog::Deadlocks;
use crate::commands::workspace::{BRIEF_EFFORT, not_encoded};
use crate::report::{Ledger, ProblemKind, Report, Ticket, Verdict, Verified};
use crate::spec::{Requirement, Spec};
use crate::words::health::{BESIDE_AN_IMPASSE, HealthReport, impasse};
use crate::words::subject::quote;

/// The requirements that are checked at a time, which bounds the memory that their raw traces take.
const BATCH: usize = 1000;

/// Which runs count for a catalog.
pub fn semantics(spec: &Spec, deadlocks: Deadlocks) -> Semantics {
    let dead_ends = match deadlocks {
        Deadlocks::Fail | Deadlocks::Stutter => DeadEnds::Repeat,
        Deadlocks::Prune => DeadEnds::Drop,
    };
    let linear = |assumption: &Requirement| assumption.forms().linear.clone().expect("an assumption has an LTL form");
    Semantics { dead_ends, assumptions: spec.assumptions().iter().map(linear).collect() }
}

/// What the jobs of one catalog have in common.
pub struct Setting<'a> {
    /// The name of the model's file.
    pub file: String,
    pub deadlocks: Deadlocks,
    pub cross_check: bool,
    pub options: &'a Options,
    pub sources: &'a Sources,
    pub ledger: &'a Ledger<Verified>,
    pub said: Mutex<Said>,
}

/// What has been said about the model, since several of its parts may find the same.
#[derive(Default)]
pub struct Said {
    problems: Vec<ProblemKind>,
    sentences: FxHashSet<String>,
    has_impasse: bool,
}

/// A checker, with a query for each formula of the requirements.
pub struct Encoded {
    pub checker: Checker,
    queries: ByFormula<Query>,
}

impl Setting<'_> {
    pub fn encode(&self, model: Model, spec: &Spec) -> Result<Encoded, Error> {
        let options = Options { semantics: semantics(spec, self.deadlocks), ..self.options.clone() };
        let mut checker = Checker::new(model, options)?;

        let mut formulas = Vec::new();
        for requirement in spec.requirements() {
            formulas.extend(verdicts::checked_forms(requirement, self.cross_check));
            formulas.extend(requirement.premises().iter().map(|premise| &premise.untested));
        }
        let queries = checker.prepare(formulas)?;
        Ok(Encoded { checker, queries })
    }

    /// Leaves requirements unknown, because a limit has kept their model from being encoded.
    pub fn abandon(&self, tickets: &[Ticket], stop: &Stop) {
        for &ticket in tickets {
            let Some(mut result) = self.ledger.get(ticket) else { return };
            result.give_up(stop);
            self.ledger.post(ticket, result);
        }
        self.say(Report { undecided: vec![not_encoded(stop)], ..Report::default() });
    }

    fn say(&self, mut findings: Report<Verified>) {
        let mut said = self.said.lock().unwrap_or_else(PoisonError::into_inner);
        findings.problems.retain(|problem| !said.problems.contains(&problem.kind));
        said.problems.extend(findings.problems.iter().map(|problem| problem.kind));
        findings.undecided.retain(|sentence| said.sentences.insert(sentence.clone()));
        findings.notes.retain(|sentence| said.sentences.insert(sentence.clone()));
        self.ledger.append(findings);
    }
}

/// One turn at a job.
#[derive(Clone, Copy)]
pub struct Turn {
    pub is_first: bool,
    /// The work for each search, if the turn is limited.
    pub work: Option<u64>,
    pub cores: usize,
}

pub struct Job<'a> {
    setting: &'a Setting<'a>,
    spec: Arc<Spec>,
    pub encoded: Encoded,
    /// What is known about the model, once none of its questions waits for another turn.
    health: Option<Health>,
    /// Whether the model has an impasse, once that has been asked.
    has_impasse: Option<bool>,
    /// The requirements that have no result yet, each with its place in `spec`.
    open: Vec<(usize, Ticket)>,
}

impl<'a> Job<'a> {
    /// There is a ticket for each requirement of `spec`.
    pub fn new(setting: &'a Setting<'a>, spec: Arc<Spec>, encoded: Encoded, tickets: &[Ticket]) -> Job<'a> {
        let open = tickets.iter().copied().enumerate().collect();
        Job { setting, spec, encoded, health: None, has_impasse: None, open }
    }

    pub fn is_done(&self) -> bool {
        self.open.is_empty() && self.health.is_some()
    }

    pub fn has_one_question(&self) -> bool {
        self.open.len() + usize::from(self.health.is_none()) == 1
    }

    pub fn take(&mut self, turn: Turn) {
        let mut options = self.setting.options.clone();
        options.budget.turn = turn.work;
        options.budget.jobs = turn.cores;
        self.encoded.checker.begin_turn(options.budget.clone());

        let health = self.health.clone().unwrap_or_else(|| self.examine());
        // What is learnt about the model speeds up all the rest, so that has a head start.
        if self.health.is_none() && turn.is_first {
            return;
        }
        for batch in std::mem::take(&mut self.open).chunks(BATCH) {
            self.judge(batch, &health, &options);
        }
    }

    fn examine(&mut self) -> Health {
        let Setting { file, sources, deadlocks, .. } = self.setting;
        let checker = &mut self.encoded.checker;
        let health = checker.health(Examination::Runs);
        if !health.is_paused() {
            let mut findings = Report::default();
            let faults = HealthReport { health: &health, model: checker.model(), file, sources, report: &mut findings };
            report_health(faults, *deadlocks, &self.spec);
            self.setting.say(findings);
            self.health = Some(health.clone());
        }
        health
    }

    fn judge(&mut self, batch: &[(usize, Ticket)], health: &Health, options: &Options) {
        let Setting { ledger, sources, cross_check, .. } = self.setting;
        let spec = self.spec.clone();
        let mut trials = Vec::new();
        for &(place, ticket) in batch {
            let Some(result) = ledger.get(ticket) else { return };
            trials.push(Trial { requirement: &spec.requirements()[place], place, ticket, result, is_paused: false });
        }

        let Encoded { checker, queries } = &mut self.encoded;
        verdicts::judge(checker, queries, &mut trials, *cross_check);
        // A failure stands, even if a limit ends the run before the others have been looked at again.
        for failed in trials.extract_if(.., |trial| trial.result.verdict == Some(Verdict::Fails)) {
            ledger.post(failed.ticket, failed.result);
        }
        vacuity::judge(checker, queries, health, &mut trials);
        verdicts::doubt(checker, queries, &spec, &mut trials);
        self.note_impasse(&mut trials, options);
        restated::judge(self.encoded.checker.model(), &spec, &mut trials, sources, options);

        for trial in trials {
            if trial.is_paused {
                self.open.push((trial.place, trial.ticket));
            } else {
                ledger.post(trial.ticket, trial.result);
            }
        }
    }

    fn note_impasse(&mut self, trials: &mut [Trial<'_>], options: &Options) {
        let has_impasse = *self.has_impasse.get_or_insert_with(|| {
            let Ok(Some(run)) = self.encoded.checker.impasse(&options.budget.capped(BRIEF_EFFORT)) else {
                return false;
            };
            let mut said = self.setting.said.lock().unwrap_or_else(PoisonError::into_inner);
            if !std::mem::replace(&mut said.has_impasse, true) {
                self.setting.ledger.amend(|report| report.notes.push(impasse(run.trace(), &self.setting.file)));
            }
            true
        });

        for Trial { result, .. } in trials {
            if has_impasse && result.verdict == Some(Verdict::Vacuous) {
                result.reason = result.reason.take().map(|reason| format!("{reason} {BESIDE_AN_IMPASSE}"));
            }
        }
    }
}

fn report_health(mut faults: HealthReport<'_, Verified>, deadlocks: Deadlocks, spec: &Spec) {
    let assumptions: Vec<_> =
        spec.assumptions().iter().map(|assumption| quote(assumption.entry(), faults.sources)).collect();
    faults.start();
    match deadlocks {
        Deadlocks::Fail => {
            faults.dead_end(
                "The requirements were judged as if it stayed there forever. \
                 If stopping is intended, add `deadlocks: stutter` to the catalog.",
            );
            faults.trap(
                "The requirements were judged on those runs too. \
                 If that is intended, add `deadlocks: stutter` to the catalog.",
                &assumptions,
            );
        }
        Deadlocks::Stutter => {}
        Deadlocks::Prune => faults.dropped_runs(),
    }
    faults.runs(&assumptions);
}
