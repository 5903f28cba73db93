//! The `specpat` program.

mod arguments;
mod authoring;
mod compile;
mod output;
mod session;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use specpat_engine::Checker;

use self::arguments::{Arguments, Change, Command, Question, Reports, Search};
use self::output::{print, to_stdout};
use self::session::Session;

use crate::commands::{Analyze, Verify};
use crate::input::BadInput;
use crate::report::{self, Finding, Report, Status};
use crate::{Workspace, catalog};

const BAD_INPUT: u8 = 2;

pub fn main() -> ExitCode {
    let mut workspace = Workspace::default();
    let outcome = run(Arguments::parse().command, &mut workspace);
    let complain = |bad: BadInput| {
        // If standard error is closed too, the exit code is all that can be said.
        _ = writeln!(anstream::stderr(), "{}", bad.render(&workspace.sources));
        BAD_INPUT
    };
    ExitCode::from(outcome.map_or_else(complain, Status::exit_code))
}

fn run(command: Command, workspace: &mut Workspace) -> Result<Status, BadInput> {
    match command {
        Command::Verify(given) => searching(&given.search, &given.reports, workspace, |workspace, session| {
            let observe = |checker: &Checker| session.report_statistics(checker);
            let (model, selection) = (given.model.clone(), given.selection.picked());
            let how = Verify {
                model,
                cross_check: given.cross_check,
                selection,
                shard: given.shard,
                observe: Some(&observe),
            };
            workspace.verify(&given.paths, &how)
        }),
        Command::Check(given) => searching(&given.search, &given.reports, workspace, |workspace, session| {
            workspace.check(&given.model, given.reachable, |checker| {
                session.report_statistics(&checker);
                // The process is about to end, and taking a large model apart piece by piece would only delay that.
                std::mem::forget(checker);
            })
        }),
        Command::Crosscheck(given) => searching(&given.search, &given.reports, workspace, |workspace, _| {
            workspace.crosscheck(given.catalog.as_deref())
        }),
        Command::Analyze(given) => searching(&given.search, &given.reports, workspace, |workspace, _| {
            let skips = |question| given.only.is_some_and(|only| only != question);
            let (skip_dead, skip_redundancy) = (skips(Question::Dead), skips(Question::Redundancy));
            workspace
                .analyze(&given.catalog, Analyze { skip_dead, skip_redundancy, deny_redundant: given.deny_redundant })
        }),
        Command::Diff(given) => searching(&given.search, &given.reports, workspace, |workspace, _| {
            workspace.diff(
                &given.old,
                &given.new,
                &given.allow.iter().copied().map(Change::reported).collect::<Vec<_>>(),
            )
        }),
        Command::Merge(given) => {
            given.reports.probe().and_then(|()| given.reports.publish(&report::merge(&given.results)?))
        }
        Command::Compile(given) => compile::compile(&given, workspace),
        Command::Patterns(given) => authoring::patterns(&given, workspace),
        Command::Explain(given) => {
            workspace.options.budget.timeout = Some(given.timeout);
            authoring::explain(&given, workspace)
        }
        Command::Init(given) => authoring::init(&given, workspace),
        Command::Schema { catalog } => {
            print(&format!("{:#}\n", catalog::schema(&workspace.patterns(catalog.as_deref())?)))
        }
        Command::Aiger(given) => {
            let circuit = workspace.aiger(&given.model, given.property)?;
            output::replace(&given.output, |out| out.write_all(&circuit)).map(|()| Status::Passed)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "specpat", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
        Command::Man { folder: None } => {
            to_stdout(false, |out| clap_mangen::Man::new(Arguments::command()).render(out)).map(|()| Status::Passed)
        }
        Command::Man { folder: Some(folder) } => {
            let written = clap_mangen::generate_to(Arguments::command(), &folder);
            written
                .map(|()| Status::Passed)
                .map_err(|error| format!("cannot write to `{}`: {error}", folder.display()).into())
        }
    }
}

/// Runs a command that searches, and publishes its report.
fn searching<R: Finding>(
    search: &Search,
    reports: &Reports,
    workspace: &mut Workspace,
    job: impl FnOnce(&mut Workspace, &Session) -> Result<Report<R>, BadInput>,
) -> Result<Status, BadInput> {
    reports.probe()?;
    let session = Session::new(search);
    workspace.options = session.options.clone();
    let report = job(workspace, &session)?;
    drop(session);
    let status = reports.publish(&report);
    std::mem::forget(report);
    status
}
