//! The formats of a report. JSON holds all of it; the others share one wording of it for people.

mod ci;
mod diagram;
mod digest;
mod pages;
mod text;
mod timing;
mod vcd;

use std::io::{self, Write};

use self::digest::Digest;
pub use self::text::illustration;
use crate::report::{Finding, Report, json};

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

/// Text comes with terminal colours, which `out` may strip. With `shows_all`, a trace shows every variable.
pub fn write<R: Finding>(report: &Report<R>, format: Format, shows_all: bool, out: &mut dyn Write) -> io::Result<()> {
    let report = &report.view();
    let digest = || Digest::of(report, shows_all);
    match format {
        Format::Json => json::write(report, out),
        Format::Text => text::write(&digest(), out),
        Format::Junit => ci::junit(&digest(), out),
        Format::Sarif => ci::sarif(&digest(), out),
        Format::Github => ci::github(&digest(), out),
        Format::Markdown => pages::markdown(&digest(), out),
        Format::Html => pages::html(&digest(), out),
        Format::Vcd => vcd::write(report, out),
    }
}
