//! Annotations for GitHub Actions, as workflow commands.

use std::io::{self, Write};

use super::annotation::{annotated, repository_path};
use super::details::{explanation, plain};
use super::digest::{Digest, Item};
use crate::report::Status;

pub fn write(digest: &Digest<'_>, out: &mut dyn Write) -> io::Result<()> {
    for item in annotated(digest) {
        write_annotation(item, out)?;
    }
    for question in digest.undecided {
        writeln!(out, "::warning::{}", escape_data(&plain(question)))?;
    }
    writeln!(out, "{}", plain(&digest.summary))
}

fn write_annotation(item: &Item<'_>, out: &mut dyn Write) -> io::Result<()> {
    let command = match item.status {
        Status::Passed => "notice",
        Status::Undecided => "warning",
        Status::Failed => "error",
    };
    write!(out, "::{command} ")?;

    if let Some(place) = &item.place {
        write!(out, "file={},line={},", escape_property(&repository_path(&place.file)), place.line)?;
    }
    write!(out, "title={}", escape_property(&format!("{}: {}", item.id, item.label)))?;

    let message = format!("{}\n{}", plain(item.title), explanation(item).join("\n"));
    writeln!(out, "::{}", escape_data(message.trim()))
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(&plain(text)).replace(':', "%3A").replace(',', "%2C")
}
