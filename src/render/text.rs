//! The report for a terminal.

use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};

use super::diagram::Diagram;
use super::digest::{Digest, Item};
use crate::report::{Illustration, Status, clipped};

/// A title or a heading longer than this is cut short; the file has the rest.
const MAX_TITLE: usize = 160;
const MAX_HEADING: usize = 32;

fn style(status: Status) -> Style {
    [AnsiColor::Green, AnsiColor::Yellow, AnsiColor::Red][status as usize].on_default().bold()
}

/// Users' text on one line, with nothing in it that a terminal or a CI runner would obey.
pub fn plain(text: &str) -> String {
    text.split(char::is_control).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

pub fn write(digest: &Digest<'_>, out: &mut dyn Write) -> io::Result<()> {
    let results = || digest.results.iter().filter(|item| !item.is_quiet);
    let width = |length: fn(&Item<'_>) -> usize| results().map(length).max().unwrap_or(0).min(24);
    let widths = (width(|item| item.label.len()), width(|item| item.id.chars().count()));
    digest.problems.iter().try_for_each(|problem| write_item(problem, (0, 0), out))?;
    results().try_for_each(|result| write_item(result, widths, out))?;
    if results().next_back().is_some_and(|last| !last.has_details()) {
        writeln!(out)?;
    }
    digest.notes.iter().try_for_each(|note| writeln!(out, "{}", plain(note)))?;
    writeln!(out, "{0}{1}{0:#}", style(digest.status), plain(&digest.summary))
}

fn write_item(item: &Item<'_>, (label_width, id_width): (usize, usize), out: &mut dyn Write) -> io::Result<()> {
    let (style, title) = (style(item.status), clipped(plain(item.title), MAX_TITLE));
    let head = format!("{style}{:label_width$}{style:#}  {:id_width$}  {title}", plain(&item.label), plain(item.id));
    writeln!(out, "{}", head.trim_end())?;
    if item.has_details() {
        details(item).iter().try_for_each(|line| writeln!(out, "    {line}"))?;
        writeln!(out)?;
    }
    Ok(())
}

/// All that is said about an item below its heading.
pub fn details(item: &Item<'_>) -> Vec<String> {
    let place = item
        .place
        .iter()
        .filter(|place| item.subject.is_some() || place.line > 1)
        .map(|place| plain(&format!("at {place}")));
    let closing = item.causes.iter().map(String::as_str).chain(item.listing.lines());
    place
        .chain(item.paragraphs.iter().map(|paragraph| plain(&paragraph.text)))
        .chain(item.diagrams.iter().flat_map(table))
        .chain(closing.map(plain))
        .collect()
}

fn table(diagram: &Diagram) -> Vec<String> {
    let heading =
        ["step".to_string()].into_iter().chain(diagram.columns.iter().map(|name| clipped(plain(name), MAX_HEADING)));
    let rows = diagram.rows.iter().map(|row| {
        let cells = [&row.steps].into_iter().chain(&row.cells).map(|cell| plain(cell)).collect();
        (
            if row.in_loop { '|' } else { ' ' },
            cells,
            if row.marks.is_empty() { String::new() } else { format!("<- {}", plain(&row.marks)) },
        )
    });
    let rows: Vec<(char, Vec<String>, String)> =
        [(' ', heading.collect(), String::new())].into_iter().chain(rows).collect();
    let width =
        |column: usize| rows.iter().map(|row| row.1[column].chars().count()).max().unwrap_or(0).min(MAX_HEADING + 4);
    let widths: Vec<usize> = (0..=diagram.columns.len()).map(width).collect();
    let line = |(bar, cells, marks): &(char, Vec<String>, String)| {
        let cells: String = cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        format!("{bar} {cells}{marks}").trim_end().to_string()
    };
    let caption = Some(plain(&diagram.caption)).filter(|caption| !caption.is_empty());
    caption.into_iter().chain(rows.iter().map(line)).chain(diagram.endings.iter().map(|ending| plain(ending))).collect()
}

/// What `explain` prints.
pub fn illustration(shown: &Illustration) -> String {
    let mut blocks = vec![
        shown.entry.as_ref().map_or_else(|| plain(&shown.id), |entry| entry.trim_end().to_string()),
        plain(&shown.meaning),
    ];
    let formula = |name: &str, form: &Option<String>| format!("{name}: {}", plain(form.as_deref().unwrap_or("none")));
    blocks.push(format!("{}\n{}", formula("LTL", &shown.ltl), formula("CTL", &shown.ctl)));
    blocks.extend(
        shown.satisfying.iter().chain(&shown.violating).map(|run| table(&Diagram::of(run, "", false)).join("\n")),
    );
    blocks.extend(
        (!shown.notes.is_empty())
            .then(|| shown.notes.iter().map(|note| format!("- {}", plain(note))).collect::<Vec<_>>().join("\n")),
    );
    blocks.join("\n\n") + "\n"
}
