//! The formats of a report. JSON holds all of it; the others share one wording of it for people.

mod ci;
mod diagram;
mod digest;
mod pages;
mod text;
mod timing;
mod vcd;

use std::io::{self, Write};

use serde::Serialize;

use self::digest::Digest;
pub use self::text::illustration;
use crate::report::{Report, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    Text,
    /// Everything, for programs and for `specpat merge`
    Json,
    /// JUnit XML
    Junit,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// For a job summary or a pull request
    Markdown,
    /// One page for reviewers, with timing diagrams
    Html,
    /// Annotations for GitHub Actions
    Github,
    /// The traces, for a waveform viewer
    Vcd,
}

#[derive(Serialize)]
struct Json<'a> {
    version: u32,
    passed: bool,
    #[serde(flatten)]
    report: &'a Report,
}

/// Text comes with terminal colours, which `out` may strip. With `shows_all`, a trace shows every variable.
pub fn write(report: &Report, format: Format, shows_all: bool, out: &mut dyn Write) -> io::Result<()> {
    let digest = || Digest::of(report, shows_all);
    match format {
        Format::Json => {
            serde_json::to_writer(
                &mut *out,
                &Json { version: report.version, passed: report.status() == Status::Passed, report },
            )?;
            writeln!(out)
        }
        Format::Text => text::write(&digest(), out),
        Format::Junit => ci::junit(&digest(), report, out),
        Format::Sarif => ci::sarif(&digest(), report, out),
        Format::Github => ci::github(&digest(), report, out),
        Format::Markdown => pages::markdown(&digest(), out),
        Format::Html => pages::html(&digest(), out),
        Format::Vcd => vcd::write(report, out),
    }
}
