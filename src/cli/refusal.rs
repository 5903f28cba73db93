//! Ends a run whose input or usage is bad. The errors go to standard error, and into every report that was asked for.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{Args, FromArgMatches};
use specpat_engine::source::Sources;

use super::arguments::Reports;
use super::output::{BAD_INPUT, complain};
use crate::input::{BadInput, protection};
use crate::render::Format;
use crate::report::Report;

/// Keeps the reports from replacing any other file on the command line, even one that the run never comes to read.
pub fn protect_named_files() {
    for word in CommandLine::of_process().others {
        // No output has been promised yet, so this cannot fail.
        _ = protection::protect(Path::new(&word));
    }
}

pub fn refuse_input(bad: &BadInput, sources: &Sources, reports: Option<&Reports>) -> ExitCode {
    let code = complain(bad, sources);
    if let Some(reports) = reports {
        reports.publish_refusal(&Report::of_bad_input(bad, sources));
    }
    code.into()
}

/// A request for help is an error to clap too, and leaves the reports alone.
pub fn refuse_usage(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() {
        error.exit();
    }
    _ = error.print();

    let mut reports = Reports { format: Format::Text, report: Vec::new(), all_variables: false };
    for value in CommandLine::of_process().reports {
        let grammar = Reports::augment_args(clap::Command::new("specpat"));
        let matches = grammar.try_get_matches_from([OsString::from("specpat"), "--report".into(), value]);
        if let Ok(one) = matches.and_then(|matches| Reports::from_arg_matches(&matches)) {
            reports.report.extend(one.report);
        }
    }

    let text = error.to_string();
    let message = text.lines().next().unwrap_or_default().trim_start_matches("error: ").to_string();
    protect_named_files();
    reports.publish_refusal(&Report::of_bad_input(&message.into(), &Sources::default()));
    BAD_INPUT.into()
}

/// The words after the command, as far as they can be told apart without a grammar that they may not fit.
struct CommandLine {
    /// The values of `--report`.
    reports: Vec<OsString>,
    /// The operands, and the values of `--model`.
    others: Vec<OsString>,
}

impl CommandLine {
    fn of_process() -> CommandLine {
        let mut line = CommandLine { reports: Vec::new(), others: Vec::new() };
        let mut words = std::env::args_os().skip(2);
        while let Some(word) = words.next() {
            match word.to_str().unwrap_or_default() {
                "--report" => line.reports.extend(words.next()),
                // A report may well be named after a format, a tag or an id.
                "--format" | "--tag" | "--id" => _ = words.next(),
                text if let Some(value) = text.strip_prefix("--report=") => line.reports.push(value.into()),
                text if let Some(value) = text.strip_prefix("--model=") => line.others.push(value.into()),
                _ => line.others.push(word),
            }
        }
        line
    }
}
