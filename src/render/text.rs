//! The report for a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::details::{details, plain};
use super::digest::{Digest, Item};
use crate::report::{Status, clipped};

/// A title longer than this is cut short; the file has the rest.
const MAX_TITLE: usize = 160;
/// One long label or id does not widen its column beyond this.
const MAX_WIDTH: usize = 24;

/// The widths of the columns before the title.
#[derive(Clone, Copy, Default)]
struct Widths {
    label: usize,
    id: usize,
}

pub fn write(digest: &Digest<'_>, out: &mut dyn Write) -> io::Result<()> {
    for problem in &digest.problems {
        write_item(problem, Widths::default(), out)?;
    }

    let results: Vec<&Item<'_>> = digest.results.iter().filter(|item| !item.is_quiet).collect();
    let mut widths = Widths::default();
    for result in &results {
        widths.label = result.label.len().clamp(widths.label, MAX_WIDTH);
        widths.id = result.id.chars().count().clamp(widths.id, MAX_WIDTH);
    }
    for result in &results {
        write_item(result, widths, out)?;
    }

    // Details end with a blank line of their own.
    if results.last().is_some_and(|last| !last.has_details()) {
        writeln!(out)?;
    }
    for note in &digest.notes {
        writeln!(out, "{}", plain(note))?;
    }

    let style = style(digest.status);
    writeln!(out, "{style}{}{style:#}", plain(&digest.summary))
}

fn write_item(item: &Item<'_>, widths: Widths, out: &mut dyn Write) -> io::Result<()> {
    let style = style(item.status);
    let label = format!("{style}{:width$}{style:#}", item.label, width = widths.label);
    let title = clipped(plain(item.title), MAX_TITLE);
    let heading = format!("{label}  {:width$}  {title}", plain(item.id), width = widths.id);
    writeln!(out, "{}", heading.trim_end())?;

    if item.has_details() {
        for line in details(item) {
            writeln!(out, "    {line}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn style(status: Status) -> Style {
    let colour = match status {
        Status::Passed => AnsiColor::Green,
        Status::Undecided => AnsiColor::Yellow,
        Status::Failed => AnsiColor::Red,
    };
    colour.on_default().bold()
}
