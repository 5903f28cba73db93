//! The commands that search, and publish a report.

use specpat_engine::Checker;
use specpat_engine::source::Sources;

use super::arguments::{
    AnalyzeArgs, CheckArgs, CrosscheckArgs, DiffArgs, OnlyQuestion, Reports, SearchArgs, VerifyArgs,
};
use super::output::complain;
use super::supervisor::Supervisor;
use crate::input::BadInput;
use crate::report::{Pending, Report, Status};
use crate::{Analyze, Verify, Workspace};

pub fn verify(given: &VerifyArgs, workspace: &mut Workspace) -> Result<Status, BadInput> {
    supervised(&given.search, &given.reports, workspace, |workspace, supervisor| {
        let observe = |checker: &Checker| supervisor.report_statistics(checker);
        let how = Verify {
            model: given.model.clone(),
            cross_check: given.cross_check,
            selection: given.selection.picked(),
            shard: given.shard,
            observe: Some(&observe),
        };
        workspace.verify(&given.paths, &how)
    })
}

pub fn check(given: &CheckArgs, workspace: &mut Workspace) -> Result<Status, BadInput> {
    supervised(&given.search, &given.reports, workspace, |workspace, supervisor| {
        workspace.check(&given.model, given.reachable, |checker| {
            supervisor.report_statistics(&checker);
            leave_to_exit(checker);
        })
    })
}

pub fn crosscheck(given: &CrosscheckArgs, workspace: &mut Workspace) -> Result<Status, BadInput> {
    supervised(&given.search, &given.reports, workspace, |workspace, _| workspace.crosscheck(given.catalog.as_deref()))
}

pub fn analyze(given: &AnalyzeArgs, workspace: &mut Workspace) -> Result<Status, BadInput> {
    let skips = |question| given.only.is_some_and(|only| only != question);
    let how = Analyze {
        skip_dead: skips(OnlyQuestion::Dead),
        skip_redundancy: skips(OnlyQuestion::Redundancy),
        deny_redundant: given.deny_redundant,
    };
    supervised(&given.search, &given.reports, workspace, |workspace, _| workspace.analyze(&given.catalog, how))
}

pub fn diff(given: &DiffArgs, workspace: &mut Workspace) -> Result<Status, BadInput> {
    let allowed: Vec<_> = given.allow.iter().map(|change| change.reported()).collect();
    supervised(&given.search, &given.reports, workspace, |workspace, _| {
        workspace.diff(&given.old, &given.new, &allowed)
    })
}

/// Runs `job` within the limits that `search` sets, and publishes its report.
fn supervised<R: Pending>(
    search: &SearchArgs,
    reports: &Reports,
    workspace: &mut Workspace,
    job: impl FnOnce(&mut Workspace, &Supervisor<'_>) -> Result<Report<R>, BadInput>,
) -> Result<Status, BadInput> {
    let supervisor = Supervisor::new(search);
    reports.probe()?;

    workspace.options = supervisor.options();
    let on_duty = supervisor.lookout(workspace.watch::<R>()).start(publisher(reports.clone()));
    let report = job(workspace, &supervisor)?;
    drop(on_duty);
    // This clears the progress line before anything is printed.
    drop(supervisor);

    let status = reports.publish(&report);
    leave_to_exit(report);
    status
}

/// Publishes the report of a run that is cut short, and gives the exit code.
fn publisher<R: Pending>(reports: Reports) -> impl FnOnce(&Report<R>) -> u8 {
    move |report| match reports.publish(report) {
        Ok(status) => status.exit_code(),
        // A failure to write points into no source.
        Err(bad) => complain(&bad, &Sources::default()),
    }
}

/// The process is about to end, and taking a large value apart piece by piece would only delay that.
fn leave_to_exit<T>(value: T) {
    std::mem::forget(value);
}
