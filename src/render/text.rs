//! The report for a terminal.

use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};

use super::digest::{Digest, Item};
use crate::report::Status;

/// A title longer than this is cut short; the file has the rest.
const MAX_TITLE: usize = 160;

fn style(status: Status) -> Style {
    [AnsiColor::Green, AnsiColor::Yellow, AnsiColor::Red][status as usize].on_default().bold()
}

/// Users' text on one line, with nothing in it that a terminal would obey.
fn plain(text: &str) -> String {
    text.split(char::is_control).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

pub fn write(digest: &Digest, out: &mut dyn Write) -> io::Result<()> {
    let width = |length: fn(&Item) -> usize| digest.results.iter().map(length).max().unwrap_or(0).min(24);
    let widths = (width(|item| item.label.len()), width(|item| item.id.chars().count()));
    digest.problems.iter().try_for_each(|problem| write_item(problem, (0, 0), out))?;
    digest.results.iter().try_for_each(|result| write_item(result, widths, out))?;
    if digest.results.last().is_some_and(|last| last.paragraphs.is_empty() && last.listing.is_empty()) {
        writeln!(out)?;
    }
    digest.notes.iter().try_for_each(|note| writeln!(out, "{}", plain(note)))?;
    writeln!(out, "{0}{1}{0:#}", style(digest.status), digest.summary)
}

fn write_item(item: &Item, (label_width, id_width): (usize, usize), out: &mut dyn Write) -> io::Result<()> {
    let (style, mut title) = (style(item.status), plain(&item.title));
    if let Some((end, _)) = title.char_indices().nth(MAX_TITLE) {
        title.replace_range(end.., " ...");
    }
    let head = format!("{style}{:label_width$}{style:#}  {:id_width$}  {title}", item.label, plain(&item.id));
    writeln!(out, "{}", head.trim_end())?;
    if item.paragraphs.is_empty() && item.listing.is_empty() {
        return Ok(());
    }
    let place = Some(format!("at {}", item.place)).filter(|_| !item.place.is_empty());
    place.iter().chain(&item.paragraphs).try_for_each(|paragraph| writeln!(out, "    {}", plain(paragraph)))?;
    for step in &item.steps {
        let marks = if step.marks.is_empty() { String::new() } else { format!("  <- {}", step.marks) };
        writeln!(
            out,
            "    {} {:>4}  {}{marks}",
            if step.in_loop { '|' } else { ' ' },
            step.number,
            plain(&step.values)
        )?;
    }
    let closing = item.endings.iter().map(String::as_str).chain(item.listing.lines());
    closing.into_iter().try_for_each(|line| writeln!(out, "    {}", plain(line)))?;
    writeln!(out)
}
