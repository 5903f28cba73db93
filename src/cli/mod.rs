//! The `specpat` program.

mod arguments;
mod compile;
mod session;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use specpat_engine::source::Sources;
use specpat_engine::{Checker, Options};

use self::arguments::{Aiger, Arguments, Check, Command, Crosscheck, Verify};
use self::session::Session;
pub use self::session::default_memory_limit;
use crate::analysis::{self, Verification};
use crate::catalog::Catalog;
use crate::input::{self, BadInput};
use crate::pattern::Library;
use crate::render::{self, Format};
use crate::report::{Report, Status};

const BAD_INPUT: u8 = 2;

pub fn main() -> ExitCode {
    let mut sources = Sources::default();
    let outcome = match Arguments::parse().command {
        Command::Verify(arguments) => verify(&arguments, &mut sources),
        Command::Check(arguments) => check(&arguments, &mut sources),
        Command::Crosscheck(arguments) => crosscheck(&arguments, &mut sources),
        Command::Aiger(arguments) => aiger(&arguments, &mut sources),
        Command::Compile(arguments) => compile::compile(&arguments, &mut sources)
            .and_then(|output| to_stdout(false, |out| output.write(&arguments, out)).map(|()| Status::Passed)),
    };
    ExitCode::from(outcome.map_or_else(
        |bad| {
            anstream::eprintln!("{}", bad.render(&sources));
            BAD_INPUT
        },
        Status::exit_code,
    ))
}

fn to_stdout(has_colours: bool, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), BadInput> {
    let stream: Box<dyn Write> = if has_colours { Box::new(anstream::stdout()) } else { Box::new(io::stdout()) };
    let mut out = BufWriter::with_capacity(1 << 16, stream);
    match write(&mut out).and_then(|()| out.flush()) {
        // A reader that has seen enough, such as `head`, does not change the outcome.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(()),
    }
}

fn publish(report: &Report, format: Format) -> Result<Status, BadInput> {
    to_stdout(format == Format::Text, |out| render::write(report, format, out)).map(|()| report.status())
}

fn cannot_write(path: &Path, error: io::Error) -> BadInput {
    format!("cannot write `{}`: {error}", path.display()).into()
}

/// The catalogs that `path` names. A folder without any is an error, since checking nothing must not pass.
fn catalogs(path: &PathBuf) -> Result<Vec<PathBuf>, BadInput> {
    if !path.is_dir() {
        return Ok(vec![path.clone()]);
    }
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries =
        walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible);
    let mut found: Vec<PathBuf> = entries
        .map(|entry| Ok(entry?.into_path()))
        .collect::<walkdir::Result<_>>()
        .map_err(|error| error.to_string())?;
    found.retain(|file| {
        file.is_file()
            && file.extension().is_some_and(|end| end.eq_ignore_ascii_case("yaml") || end.eq_ignore_ascii_case("yml"))
    });
    if found.is_empty() { Err(format!("there is no .yaml file in `{}`", path.display()).into()) } else { Ok(found) }
}

fn verify(arguments: &Verify, sources: &mut Sources) -> Result<Status, BadInput> {
    let (session, mut library) = (Session::new(&arguments.search), Library::default());
    let paths = BadInput::collect(arguments.paths.iter().map(catalogs))?.concat();
    let prepare = |path: &PathBuf| {
        Verification::prepare(
            path,
            arguments.model.as_deref(),
            arguments.cross_check,
            &session.options,
            sources,
            &mut library,
        )
    };
    let verifications = BadInput::collect(paths.iter().map(prepare))?;
    // A report that cannot be written should say so before a long search, not after.
    let files = BadInput::collect(
        arguments.report.iter().map(|(_, path)| File::create(path).map_err(|error| cannot_write(path, error))),
    )?;
    session.loaded();
    let mut report = Report::default();
    for mut verification in verifications {
        verification.run(sources, &mut report);
        session.report_statistics(&verification.checker);
    }
    drop(session);
    for ((format, path), file) in arguments.report.iter().zip(files) {
        let stream: Box<dyn Write> =
            if *format == Format::Text { Box::new(anstream::StripStream::new(file)) } else { Box::new(file) };
        let mut out = BufWriter::new(stream);
        render::write(&report, *format, &mut out)
            .and_then(|()| out.flush())
            .map_err(|error| cannot_write(path, error))?;
    }
    publish(&report, arguments.format)
}

fn check(arguments: &Check, sources: &mut Sources) -> Result<Status, BadInput> {
    let session = Session::new(&arguments.search);
    let mut checker = Checker::new(input::read_model(&arguments.model, sources)?, session.options.clone())?;
    session.loaded();
    let report = analysis::check(&mut checker, &arguments.model.display().to_string(), arguments.reachable, sources)?;
    session.report_statistics(&checker);
    drop(session);
    // The process is about to end, and taking a large model apart piece by piece would only delay that.
    std::mem::forget(checker);
    publish(&report, arguments.format.into())
}

fn crosscheck(arguments: &Crosscheck, sources: &mut Sources) -> Result<Status, BadInput> {
    let session = Session::new(&arguments.search);
    let report = match &arguments.catalog {
        None => analysis::crosscheck_library(&session.options, sources)?,
        Some(path) => {
            let mut catalog = Catalog::read(path, sources, &mut Library::default())?;
            let model = catalog.bind(None, sources)?;
            analysis::crosscheck(&catalog, model, &session.options, sources)?
        }
    };
    drop(session);
    publish(&report, arguments.format.into())
}

fn aiger(arguments: &Aiger, sources: &mut Sources) -> Result<Status, BadInput> {
    let model = input::read_model(&arguments.model, sources)?;
    let Some(formula) = model.properties.get(arguments.property).map(|property| property.formula.clone()) else {
        return Err(format!(
            "there is no property {}; the model has {}, numbered from 0",
            arguments.property,
            model.properties.len()
        )
        .into());
    };
    let mut checker = Checker::new(model, Options::default())?;
    let queries = checker.prepare([&formula])?;
    let circuit = checker
        .aiger(&queries[0])
        .map_err(|_| "only a property that a single run can refute has an AIGER form".to_string())?;
    std::fs::write(&arguments.output, circuit).map_err(|error| cannot_write(&arguments.output, error))?;
    Ok(Status::Passed)
}
