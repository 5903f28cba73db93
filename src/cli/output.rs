//! Writes results to standard output and to files.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;

use super::arguments::Reports;
use crate::input::BadInput;
use crate::render::{self, Format};
use crate::report::{Finding, Report, Status};

const BUFFER: usize = 1 << 16;

fn buffered(stream: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER, stream);
    write(&mut out).and_then(|()| out.flush())
}

pub fn to_stdout(has_colours: bool, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), BadInput> {
    let outcome = if has_colours { buffered(anstream::stdout(), write) } else { buffered(io::stdout(), write) };
    Ok(outcome.map_err(|error| format!("cannot write the output: {error}"))?)
}

pub fn print(text: &str) -> Result<Status, BadInput> {
    to_stdout(false, |out| out.write_all(text.as_bytes())).map(|()| Status::Passed)
}

pub fn print_json(value: &impl Serialize) -> Result<Status, BadInput> {
    to_stdout(false, |out| {
        serde_json::to_writer(&mut *out, value).map_err(io::Error::from).and_then(|()| writeln!(out))
    })
    .map(|()| Status::Passed)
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
    format!("cannot write `{}`: {}", path.display(), error.to_string().split(" at path ").next().unwrap_or_default())
        .into()
}

/// Whatever goes wrong, the file is either as it was or complete.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), BadInput> {
    let outcome = || {
        if is_special(path) {
            return buffered(std::fs::OpenOptions::new().write(true).open(path)?, write);
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
        let draft = draft(&target)?;
        buffered(draft.as_file(), write)?;
        target.metadata().map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
        draft.persist(target).map(drop).map_err(|failure| failure.error)
    };
    outcome().map_err(|error| cannot_write(path, error))
}

impl Reports {
    /// A report that cannot be written should say so before a long search, not after.
    pub fn probe(&self) -> Result<(), BadInput> {
        let probe = |(_, path): &(Format, std::path::PathBuf)| match path.extension().and_then(|end| end.to_str()) {
            Some("yaml" | "yml" | "smv" | "j2") => {
                Err(format!("a report would overwrite `{}`, which is named like an input", path.display()).into())
            }
            _ if path.is_dir() => Err(cannot_write(path, io::ErrorKind::IsADirectory.into())),
            _ if is_special(path) => Ok(()),
            _ => draft(path).map(drop).map_err(|error| cannot_write(path, error)),
        };
        BadInput::collect(self.report.iter().map(probe)).map(drop)
    }

    pub fn publish<R: Finding>(&self, report: &Report<R>) -> Result<Status, BadInput> {
        let write = |format, out: &mut dyn Write| render::write(report, format, self.all_variables, out);
        let files = self.report.iter().map(|&(format, ref path)| match format {
            Format::Text => replace(path, |out| {
                let mut coloured = Vec::new();
                write(format, &mut coloured)?;
                out.write_all(&anstream::adapter::strip_bytes(&coloured).into_vec())
            }),
            _ => replace(path, |out| write(format, out)),
        });
        let shown = std::iter::once_with(|| to_stdout(self.format == Format::Text, |out| write(self.format, out)));
        BadInput::collect(files.chain(shown)).map(|_| report.status())
    }
}
