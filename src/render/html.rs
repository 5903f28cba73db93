//! One page of HTML for reviewers, from `templates/report.html`.

use std::io::{self, Write};

use serde::Serialize;
use tera::Tera;

use super::diagram::Diagram;
use super::digest::{Digest, Item, Paragraph, ParagraphKind};
use super::template;
use super::timing::Timing;
use crate::report::{Place, Status, Subject};

#[derive(Serialize)]
struct Page<'a> {
    status: Status,
    summary: &'a str,
    notes: &'a [String],
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    status: Status,
    label: &'a str,
    id: &'a str,
    title: &'a str,
    tags: &'a [String],
    place: Option<&'a Place>,
    facts: Vec<Fact<'a>>,
    paragraphs: Vec<&'a Paragraph>,
    figures: Vec<Figure<'a>>,
    causes: &'a [String],
    listing: &'a str,
}

#[derive(Serialize)]
struct Fact<'a> {
    name: &'static str,
    value: &'a str,
}

#[derive(Serialize)]
struct Figure<'a> {
    diagram: &'a Diagram<'a>,
    /// Without this, the diagram is shown as a table.
    timing: Option<Timing>,
}

pub fn write(digest: &Digest<'_>, out: &mut dyn Write) -> io::Result<()> {
    let rows = digest.items().map(row).collect();
    let page = Page { status: digest.status, summary: &digest.summary, notes: &digest.notes, rows };

    template::fill(Tera::default(), "report.html", include_str!("../../templates/report.html"), &page, out)
}

fn row<'a>(item: &'a Item<'a>) -> Row<'a> {
    Row {
        status: item.status,
        label: &item.label,
        id: item.id,
        title: item.title,
        tags: item.tags(),
        place: item.place.as_ref(),
        facts: item.subject.map_or_else(Vec::new, facts),
        // The page lists every fact anyway.
        paragraphs: item.paragraphs.iter().filter(|paragraph| paragraph.kind != ParagraphKind::Fact).collect(),
        figures: item.diagrams.iter().map(|diagram| Figure { diagram, timing: Timing::of(diagram) }).collect(),
        causes: &item.causes,
        listing: item.listing,
    }
}

fn facts(subject: &Subject) -> Vec<Fact<'_>> {
    // An entry has a meaning, and its formula is its LTL form. A property may be in any logic.
    let formula_name = if subject.meaning.is_some() { "LTL" } else { "Formula" };
    let fields = [
        ("Source", &subject.source),
        ("Meaning", &subject.meaning),
        (formula_name, &subject.formula),
        ("CTL", &subject.ctl),
    ];

    let mut facts = Vec::new();
    for (name, value) in fields {
        if let Some(value) = value {
            facts.push(Fact { name, value });
        }
    }
    facts
}
