//! Writes the files of both programs. A file is replaced in one step, a stream is added to, and an input is refused.

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::input::BadInput;
use crate::input::protection::{is_same_file, refuse_input};

const BUFFER: usize = 1 << 16;

/// Systems give up on a chain of links at about this length.
const MAX_LINKS: usize = 40;

/// Where an output goes.
pub struct Destination<'a> {
    /// The name that the user gave.
    path: &'a Path,
    kind: Kind,
}

enum Kind {
    Stdout,
    Stderr,
    /// A device, a pipe, or a file that the caller holds open. It cannot be replaced.
    Stream,
    /// A file at this path, which has no links in it. The links that lead there stay.
    File(PathBuf),
}

/// Lets `write` write to `stream` in large pieces.
pub fn buffered(stream: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER, stream);
    write(&mut out)?;
    out.flush()
}

/// Follows links one at a time, since `/dev/stdout` must not be taken for the file that it happens to lead to.
fn kind_of(path: &Path) -> io::Result<Kind> {
    let mut path = Path::new(".").join(path);
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), path.is_dir()) else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        let folder = folder.canonicalize()?;

        let holds_descriptors = folder.ends_with("fd") && (folder.starts_with("/dev") || folder.starts_with("/proc"));
        if holds_descriptors {
            return Ok(match name.to_str() {
                Some("1") => Kind::Stdout,
                Some("2") => Kind::Stderr,
                _ => Kind::Stream,
            });
        }

        match path.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) if path.exists() && !path.is_file() => return Ok(Kind::Stream),
            Err(_) => return Ok(Kind::File(folder.join(name))),
        }
    }
    Err(io::Error::other("its links form a loop"))
}

/// An empty file beside `target`, which can take its place in one step.
fn draft(target: &Path) -> io::Result<NamedTempFile> {
    let folder = target.parent().expect("a file is in a folder");
    tempfile::Builder::new().prefix(".specpat").make_in(folder, |name| File::create_new(name))
}

fn cannot_write(path: &Path, error: io::Error) -> BadInput {
    // The name of the draft would mean nothing to the user.
    let message = error.to_string();
    let reason = message.split_once(" at path ").map_or(message.as_str(), |(reason, _draft)| reason);
    format!("cannot write `{}`: {reason}", path.display()).into()
}

impl<'a> Destination<'a> {
    /// It is refused if it is an input, or if no file can be made there.
    pub fn at(path: &'a Path) -> Result<Destination<'a>, BadInput> {
        refuse_input(path)?;

        let kind = kind_of(path).map_err(|error| cannot_write(path, error))?;
        if let Kind::File(target) = &kind {
            draft(target).map_err(|error| cannot_write(path, error))?;
        }
        Ok(Destination { path, kind })
    }

    /// The file that is replaced, unless this is a stream.
    pub fn file(&self) -> Option<&Path> {
        if let Kind::File(target) = &self.kind { Some(target) } else { None }
    }

    /// Whether writing to both would lose one of the outputs. A stream takes one after the other.
    pub fn collides_with(&self, other: &Destination<'_>) -> bool {
        match (self.file(), other.file()) {
            (None, None) => false,
            (one, another) => one == another || is_same_file(self.path, other.path),
        }
    }

    /// Whatever goes wrong, a file is either as it was or complete.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), BadInput> {
        let outcome = match &self.kind {
            Kind::Stdout => buffered(io::stdout(), write),
            Kind::Stderr => buffered(io::stderr(), write),
            Kind::Stream => OpenOptions::new().append(true).open(self.path).and_then(|stream| buffered(stream, write)),
            Kind::File(target) => replace(target, write),
        };
        outcome.map_err(|error| cannot_write(self.path, error))
    }
}

fn replace(target: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let draft = draft(target)?;
    buffered(draft.as_file(), write)?;

    // Making the output may have read further files.
    refuse_input(target).map_err(io::Error::other)?;

    if let Ok(old) = target.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(target)?;
    Ok(())
}
