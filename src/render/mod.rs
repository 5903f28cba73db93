//! The formats of a report. JSON holds all of it; the others share one wording of it for people.

mod annotation;
mod details;
mod diagram;
mod digest;
mod github;
mod html;
mod illustration;
mod junit;
mod markdown;
mod sarif;
mod template;
mod text;
mod timing;
mod vcd;

use std::io::{self, Write};

use self::digest::Digest;
pub use self::illustration::illustration;
use crate::report::{Finding, Report, json};

/// A format in which a report can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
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

/// Writes the report of any command.
///
/// Text comes with terminal colours, which `out` may strip. With `shows_all`, a trace shows every variable and every
/// step, as JSON and VCD always do.
pub fn write<R: Finding>(report: &Report<R>, format: Format, shows_all: bool, out: &mut dyn Write) -> io::Result<()> {
    let report = report.view();
    let digest = || Digest::of(&report, shows_all);

    match format {
        Format::Text => text::write(&digest(), out),
        Format::Json => json::write(&report, out),
        Format::Junit => junit::write(&digest(), out),
        Format::Sarif => sarif::write(&digest(), out),
        Format::Markdown => markdown::write(&digest(), out),
        Format::Html => html::write(&digest(), out),
        Format::Github => github::write(&digest(), out),
        Format::Vcd => vcd::write(&report, out),
    }
}
