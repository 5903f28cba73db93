//! Markdown for a job summary or a pull request, from `templates/report.md`.

use std::cmp::Reverse;
use std::io::{self, Write};

use serde::Serialize;
use tera::Tera;

use super::diagram::Diagram;
use super::digest::{Digest, Item, Paragraph};
use super::template;
use crate::report::{Place, Status};

// GitHub refuses a job summary of over a megabyte.
const MAX_ROWS: usize = 1000;
const MAX_SECTIONS: usize = 100;

#[derive(Serialize)]
struct Page<'a> {
    summary: &'a str,
    notes: &'a [String],
    rows: Vec<Row<'a>>,
    more_rows: usize,
    sections: Vec<Section<'a>>,
    more_sections: usize,
}

/// A line of the table of results.
#[derive(Serialize)]
struct Row<'a> {
    status: Status,
    label: &'a str,
    id: &'a str,
    title: &'a str,
    place: Option<&'a Place>,
}

/// The details of a result or a problem.
#[derive(Serialize)]
struct Section<'a> {
    id: &'a str,
    label: &'a str,
    paragraphs: &'a [Paragraph],
    diagrams: &'a [Diagram<'a>],
    causes: &'a [String],
}

pub fn write(digest: &Digest<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut listed: Vec<&Item<'_>> = digest.results.iter().filter(|item| !item.is_quiet).collect();
    if listed.len() > MAX_ROWS {
        // The passes are the first to be left out.
        listed.sort_by_key(|item| Reverse(item.status));
    }
    let detailed: Vec<&Item<'_>> = digest.items().filter(|item| item.has_details()).collect();

    let page = Page {
        summary: &digest.summary,
        notes: &digest.notes,
        more_rows: listed.len().saturating_sub(MAX_ROWS),
        rows: listed.into_iter().take(MAX_ROWS).map(row).collect(),
        more_sections: detailed.len().saturating_sub(MAX_SECTIONS),
        sections: detailed.into_iter().take(MAX_SECTIONS).map(section).collect(),
    };

    let mut tera = Tera::default();
    tera.autoescape_on([".md"]);
    tera.set_escape_fn(escape);
    template::fill(tera, "report.md", include_str!("../../templates/report.md"), &page, out)
}

fn row<'a>(item: &'a Item<'a>) -> Row<'a> {
    Row { status: item.status, label: &item.label, id: item.id, title: item.title, place: item.place.as_ref() }
}

fn section<'a>(item: &'a Item<'a>) -> Section<'a> {
    Section {
        id: item.id,
        label: &item.label,
        paragraphs: &item.paragraphs,
        diagrams: &item.diagrams,
        causes: &item.causes,
    }
}

/// Text in a pair of backticks stays code, where that is safe. All else is escaped.
fn escape(text: &str, out: &mut dyn Write) -> io::Result<()> {
    // Two backticks in a row would open a span that only two can close.
    let are_paired = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    if !are_paired {
        return escape_letters(text, out);
    }

    for (number, part) in text.split('`').enumerate() {
        let is_quoted = number % 2 == 1;
        if !is_quoted {
            escape_letters(part, out)?;
        } else if is_safe_as_code(part) {
            write!(out, "`{part}`")?;
        } else {
            escape_letters(&format!("`{part}`"), out)?;
        }
    }
    Ok(())
}

/// Within code nothing has a meaning but a line break, a table's `|`, and the backslash that could escape that.
fn is_safe_as_code(text: &str) -> bool {
    !text.trim().is_empty() && !text.contains(|letter: char| letter.is_control() || letter == '|' || letter == '\\')
}

fn escape_letters(text: &str, out: &mut dyn Write) -> io::Result<()> {
    for letter in text.chars() {
        match letter {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '#' | '~' | '$' | '@' => {
                write!(out, "\\{letter}")?;
            }
            _ if letter.is_control() => write!(out, " ")?,
            _ => write!(out, "{letter}")?,
        }
    }
    Ok(())
}
