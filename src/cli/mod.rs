//! The `specpat` program.

mod arguments;
mod authoring;
mod commentary;
mod compile;
mod lookout;
mod output;
mod refusal;
mod searching;
mod supervisor;
mod watchdog;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::arguments::{AigerArgs, Arguments, Command, MergeArgs, Reports};
use self::output::{print, to_stdout};
use crate::destination::Destination;
use crate::input::BadInput;
use crate::report::{self, Status};
use crate::{Workspace, catalog};

/// Runs the program on the arguments of this process.
pub fn main() -> ExitCode {
    let command = match Arguments::try_parse() {
        Ok(arguments) => arguments.command,
        Err(error) => return refusal::refuse_usage(&error),
    };
    let reports = reports_of(&command).cloned();
    if reports.is_some() {
        refusal::protect_named_files();
    }

    let mut workspace = Workspace::default();
    match run(command, &mut workspace) {
        Ok(status) => status.exit_code().into(),
        Err(bad) => refusal::refuse_input(&bad, &workspace.sources, reports.as_ref()),
    }
}

fn reports_of(command: &Command) -> Option<&Reports> {
    match command {
        Command::Verify(given) => Some(&given.reports),
        Command::Check(given) => Some(&given.reports),
        Command::Crosscheck(given) => Some(&given.reports),
        Command::Analyze(given) => Some(&given.reports),
        Command::Diff(given) => Some(&given.reports),
        Command::Merge(given) => Some(&given.reports),
        Command::Compile(_)
        | Command::Patterns(_)
        | Command::Explain(_)
        | Command::Init(_)
        | Command::Schema { .. }
        | Command::Aiger(_)
        | Command::Completions { .. }
        | Command::Man { .. } => None,
    }
}

fn run(command: Command, workspace: &mut Workspace) -> Result<Status, BadInput> {
    match command {
        Command::Verify(given) => return searching::verify(&given, workspace),
        Command::Check(given) => return searching::check(&given, workspace),
        Command::Crosscheck(given) => return searching::crosscheck(&given, workspace),
        Command::Analyze(given) => return searching::analyze(&given, workspace),
        Command::Diff(given) => return searching::diff(&given, workspace),
        Command::Merge(given) => return merge(&given),

        // The rest judge nothing, so they pass unless their input is bad.
        Command::Compile(given) => compile::compile(&given, workspace)?,
        Command::Patterns(given) => authoring::patterns(&given, workspace)?,
        Command::Explain(given) => authoring::explain(&given, workspace)?,
        Command::Init(given) => authoring::init(&given, workspace)?,
        Command::Schema { catalog } => schema(catalog.as_deref(), workspace)?,
        Command::Aiger(given) => aiger(&given, workspace)?,
        Command::Completions { shell } => completions(shell)?,
        Command::Man { folder } => man(folder.as_deref())?,
    }
    Ok(Status::Passed)
}

fn merge(given: &MergeArgs) -> Result<Status, BadInput> {
    given.reports.probe()?;
    given.reports.publish(&report::merge(&given.results)?)
}

fn schema(catalog: Option<&Path>, workspace: &mut Workspace) -> Result<(), BadInput> {
    let patterns = workspace.patterns(catalog)?;
    print(&format!("{:#}\n", catalog::schema(&patterns)))
}

fn aiger(given: &AigerArgs, workspace: &mut Workspace) -> Result<(), BadInput> {
    let circuit = workspace.aiger(&given.model, given.property)?;
    Destination::at(&given.output)?.write(|out| out.write_all(&circuit))
}

fn completions(shell: clap_complete::Shell) -> Result<(), BadInput> {
    // The generator panics if it cannot write, so it does not get standard output itself.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "specpat", &mut script);
    print(&String::from_utf8_lossy(&script))
}

fn man(folder: Option<&Path>) -> Result<(), BadInput> {
    let Some(folder) = folder else {
        return to_stdout(false, |out| clap_mangen::Man::new(Arguments::command()).render(out));
    };
    clap_mangen::generate_to(Arguments::command(), folder)
        .map_err(|error| format!("cannot write to `{}`: {error}", folder.display()).into())
}
