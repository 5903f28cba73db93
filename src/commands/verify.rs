//! `verify`: a verdict for each requirement of a catalog, on its model.

mod bundles;
mod job;
mod restated;
mod trial;
mod vacuity;
mod verdicts;

use std::path::PathBuf;
use std::sync::Arc;

use specpat_engine::model::{Dependencies, Model};
use specpat_engine::source::{Diagnostic, Sources};
use specpat_engine::{Checker, Error, Options, Stop};

use self::bundles::{Bundle, Split};
pub(super) use self::job::semantics;
use self::job::{Encoded, Job, Setting, Turn};
use super::examples::wrong_examples;
use super::parallel::share_cores;
use super::workspace::{Workspace, turns, unless_invalid};
use crate::catalog::{self, Catalog, Selection};
use crate::input::BadInput;
use crate::report::{Ledger, Report, Shard, Ticket, Verified};
use crate::spec::Spec;

use crate::words::subject::subject;

/// How to verify.
#[derive(Default)]
pub struct Verify<'a> {
    /// The model to use instead of the one that each catalog names.
    pub model: Option<PathBuf>,
    /// Whether to check the CTL form of each pattern too.
    pub cross_check: bool,
    /// The requirements to judge.
    pub selection: Selection,
    /// To judge only part `.0` of `.1`, counted from 1.
    pub shard: Option<(usize, usize)>,
    /// It sees each checker when its work is done.
    pub observe: Option<&'a (dyn Fn(&Checker) + Sync)>,
}

impl Workspace {
    /// Checks catalogs, or folders of them, against their models.
    pub fn verify(&mut self, paths: &[PathBuf], how: &Verify<'_>) -> Result<Report<Verified>, BadInput> {
        let ledger = self.ledger::<Verified>();
        let open = |path: &PathBuf| {
            let catalog = self.open(path, how.model.as_deref())?;
            if catalog.model_path.is_none() {
                let error = Diagnostic::new(catalog.start, "there is no model to check this catalog against");
                return Err(error
                    .help("add `model: FILE.smv`, or pass `--model`; `specpat analyze` needs none")
                    .into());
            }
            Ok(catalog)
        };
        let found = catalog::find(paths)?;
        let mut catalogs = BadInput::collect(found.catalogs.iter().map(open))?;
        how.selection.apply(&mut catalogs)?;

        ledger.amend(|report| report.notes = found.notes);
        if let Some((index, of)) = how.shard {
            let shard = keep_shard(&mut catalogs, index, of, &self.sources);
            ledger.amend(|report| report.overall.shard = Some(shard));
        }
        catalogs.retain(|catalog| !catalog.requirements.is_empty());

        // Every catalog is found free of errors before any is judged.
        let prepare = |catalog| Verification::prepare(catalog, how.cross_check, self, &ledger);
        let (verifications, encodings): (Vec<_>, Vec<_>) =
            BadInput::collect(catalogs.into_iter().map(prepare))?.into_iter().unzip();

        let splits: Vec<Option<Split<'_>>> = verifications.iter().map(Verification::split).collect();
        let mut pending = Vec::new();
        for ((verification, encoded), split) in verifications.iter().zip(encodings).zip(&splits) {
            let Verification { setting, spec, tickets, .. } = verification;
            match (encoded, split) {
                (Err(stop), _) => setting.abandon(tickets, &stop),
                (Ok(encoded), None) => {
                    pending.push(Pending::Begun(Box::new(Job::new(setting, spec.clone(), encoded, tickets))));
                }
                (Ok(_), Some(Split { dependencies, bundles })) => {
                    pending.extend(bundles.iter().map(|bundle| Pending::Bundle(verification, dependencies, bundle)));
                }
            }
        }
        take_turns(pending, &self.options, how);
        Ok(ledger.clone().close())
    }
}

/// Keeps every `of`-th requirement, starting with number `index`.
fn keep_shard(catalogs: &mut [Catalog], index: usize, of: usize, sources: &Sources) -> Shard {
    let ids = || catalogs.iter().flat_map(|catalog| &catalog.requirements).map(|entry| entry.id.as_str());
    let shard = Shard { index, of, total: ids().count(), fingerprint: Shard::fingerprint(sources, ids()) };

    let mut turns = (1..=of).cycle();
    for catalog in catalogs {
        catalog.requirements.retain(|_| turns.next() == Some(index));
    }
    shard
}

/// A catalog that is ready to be judged.
struct Verification<'a> {
    setting: Setting<'a>,
    spec: Arc<Spec>,
    /// The model, if it has been encoded and is large enough to be split.
    large_model: Option<Model>,
    /// There is one for each requirement.
    tickets: Vec<Ticket>,
}

impl<'a> Verification<'a> {
    /// It comes with a checker for the whole model, unless a limit has kept that from being encoded.
    fn prepare(
        catalog: Catalog,
        cross_check: bool,
        workspace: &'a Workspace,
        ledger: &'a Ledger<Verified>,
    ) -> Result<(Verification<'a>, Result<Encoded, Stop>), BadInput> {
        let Workspace { sources, options, .. } = workspace;
        let spec = Arc::new(Spec::of(&catalog)?);
        let mut tickets = Vec::new();
        for entry in &catalog.requirements {
            tickets.push(ledger.announce(Verified::new(subject(entry, Some(spec.signature()), sources), entry.expect)));
        }

        let Catalog { model, model_path, deadlocks, unproved, .. } = catalog;
        ledger.append(Report { problems: wrong_examples(&spec, sources)?, undecided: unproved, ..Report::default() });

        let (model, path) = model.zip(model_path).expect("a catalog without a model has been refused");
        let file = path.display().to_string();
        let setting = Setting { file, deadlocks, cross_check, options, sources, ledger, said: Default::default() };
        let encoded = unless_invalid(setting.encode(model, &spec))?;
        let large_model = match &encoded {
            Ok(Encoded { checker, .. }) if bundles::is_large(checker.model()) => Some(checker.model().clone()),
            Ok(_) | Err(_) => None,
        };
        Ok((Verification { setting, spec, large_model, tickets }, encoded))
    }

    fn split(&self) -> Option<Split<'_>> {
        let semantics = semantics(&self.spec, self.setting.deadlocks);
        bundles::split(self.large_model.as_ref()?, &self.spec, &Options { semantics, ..self.setting.options.clone() })
    }

    /// The job for one part of the model, unless a limit keeps that from being encoded.
    fn begin(&'a self, dependencies: &Dependencies<'_>, bundle: &Bundle) -> Option<Job<'a>> {
        let part = dependencies.part(&bundle.share);
        let spec = Arc::new(self.spec.on_part(&part, &bundle.requirements));
        let tickets: Vec<Ticket> = bundle.requirements.iter().map(|&place| self.tickets[place]).collect();
        let stop = match self.setting.encode(part.model, &spec) {
            Ok(encoded) => return Some(Job::new(&self.setting, spec, encoded, &tickets)),
            Err(Error::Stopped(stop)) => stop,
            Err(Error::Invalid(errors)) => Stop::Internal(format!("a part of a valid model is refused: {errors}")),
        };
        self.setting.abandon(&tickets, &stop);
        None
    }
}

/// Work that waits for its turn. A bundle gets its checker only then, so that few exist at a time.
enum Pending<'a> {
    Bundle(&'a Verification<'a>, &'a Dependencies<'a>, &'a Bundle),
    Begun(Box<Job<'a>>),
}

/// Goes round the jobs with ever longer turns, so that no hard question keeps an easy one waiting.
fn take_turns(mut pending: Vec<Pending<'_>>, options: &Options, how: &Verify<'_>) {
    for (round, work) in turns(&options.budget).enumerate() {
        let is_alone = matches!(&pending[..], [Pending::Begun(job)] if job.has_one_question());
        let unfinished = share_cores(pending, options.budget.jobs, |next, cores| {
            let mut job = match next {
                Pending::Bundle(verification, dependencies, bundle) => {
                    Box::new(verification.begin(dependencies, bundle)?)
                }
                Pending::Begun(job) => job,
            };
            job.take(Turn { is_first: round == 0, work: if is_alone { None } else { work }, cores });
            if !job.is_done() {
                return Some(Pending::Begun(job));
            }
            if let Some(observe) = how.observe {
                observe(&job.encoded.checker);
            }
            None
        });

        pending = unfinished.into_iter().flatten().collect();
        if pending.is_empty() {
            break;
        }
    }
}
