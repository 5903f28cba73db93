//! The formats of a report. JSON holds all of it; the others share one wording of it for people.

mod digest;
mod pages;
mod text;

use std::io::{self, Write};

use serde::Serialize;

use self::digest::Digest;
use crate::report::{FORMAT_VERSION, Report, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Html,
}

#[derive(Serialize)]
struct Json<'a> {
    version: u32,
    passed: bool,
    #[serde(flatten)]
    report: &'a Report,
}

/// Text comes with terminal colours, which `out` may strip.
pub fn write(report: &Report, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Json => {
            serde_json::to_writer(
                &mut *out,
                &Json { version: FORMAT_VERSION, passed: report.status() == Status::Passed, report },
            )?;
            writeln!(out)
        }
        Format::Text => text::write(&Digest::of(report), out),
        Format::Markdown => pages::markdown(&Digest::of(report), out),
        Format::Html => pages::html(&Digest::of(report), out),
    }
}
