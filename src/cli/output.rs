//! Writes results to standard output and to files.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;
use specpat_engine::source::Sources;

use super::arguments::Reports;
use crate::input::BadInput;
use crate::render::{self, Format};
use crate::report::{Finding, Report, Status};

const BUFFER: usize = 1 << 16;
const BAD_INPUT: u8 = 2;

fn buffered(stream: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER, stream);
    write(&mut out)?;
    out.flush()
}

/// With `has_colours`, they are stripped unless the output is a terminal.
pub fn to_stdout(has_colours: bool, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), BadInput> {
    let outcome = if has_colours { buffered(anstream::stdout(), write) } else { buffered(io::stdout(), write) };
    Ok(outcome.map_err(|error| format!("cannot write the output: {error}"))?)
}

pub fn print(text: &str) -> Result<(), BadInput> {
    to_stdout(false, |out| out.write_all(text.as_bytes()))
}

/// Shows an error, and returns the exit code for it.
pub fn complain(bad: &BadInput, sources: &Sources) -> u8 {
    // If standard error is closed too, the exit code is all that can be said.
    _ = writeln!(anstream::stderr(), "{}", bad.render(sources));
    BAD_INPUT
}

pub fn print_json(value: &impl Serialize) -> Result<(), BadInput> {
    to_stdout(false, |out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

/// An empty file beside `path`, which can take its place in one step.
fn draft(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    tempfile::Builder::new().prefix(".specpat").make_in(folder, |name| std::fs::File::create_new(name))
}

/// A device or a pipe cannot be replaced.
fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file())
}

fn cannot_write(path: &Path, error: io::Error) -> BadInput {
    // The name of the draft would mean nothing to the user.
    let message = error.to_string();
    let reason = message.split_once(" at path ").map_or(message.as_str(), |(reason, _draft)| reason);
    format!("cannot write `{}`: {reason}", path.display()).into()
}

/// Writes a file. Whatever goes wrong, it is either as it was or complete.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), BadInput> {
    try_replace(path, write).map_err(|error| cannot_write(path, error))
}

fn try_replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    if is_special(path) {
        return buffered(std::fs::OpenOptions::new().write(true).open(path)?, write);
    }

    // A link stays, and the file behind it is replaced.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
    let draft = draft(&target)?;
    buffered(draft.as_file(), write)?;

    if let Ok(old) = target.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(target)?;
    Ok(())
}

fn probe(path: &Path) -> Result<(), BadInput> {
    if let Some("yaml" | "yml" | "smv" | "j2") = path.extension().and_then(|end| end.to_str()) {
        return Err(format!("a report would overwrite `{}`, which is named like an input", path.display()).into());
    }
    if path.is_dir() {
        return Err(cannot_write(path, io::ErrorKind::IsADirectory.into()));
    }
    if !is_special(path) {
        draft(path).map_err(|error| cannot_write(path, error))?;
    }
    Ok(())
}

impl Reports {
    /// A report that cannot be written should say so before a long search, not after.
    pub fn probe(&self) -> Result<(), BadInput> {
        BadInput::collect(self.report.iter().map(|(_, path)| probe(path)))?;
        Ok(())
    }

    /// Writes every report, even if one of them fails.
    pub fn publish<R: Finding>(&self, report: &Report<R>) -> Result<Status, BadInput> {
        let write = |format, out: &mut dyn Write| render::write(report, format, self.all_variables, out);

        let mut outcomes = Vec::new();
        for (format, path) in &self.report {
            outcomes.push(replace(path, |out| {
                if *format != Format::Text {
                    return write(*format, out);
                }
                let mut coloured = Vec::new();
                write(Format::Text, &mut coloured)?;
                out.write_all(&anstream::adapter::strip_bytes(&coloured).into_vec())
            }));
        }
        outcomes.push(to_stdout(self.format == Format::Text, |out| write(self.format, out)));

        BadInput::collect(outcomes)?;
        Ok(report.status())
    }
}
