//! Reports as Markdown and HTML, from the templates in `templates/`. Each escapes all text in its own way.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;
use tera::{Context, Tera};

use super::digest::{Digest, Item, Paragraph, ParagraphKind};
use super::timing::Timing;

/// GitHub refuses a job summary of over a megabyte.
const MAX_ROWS: usize = 1000;
const MAX_SECTIONS: usize = 100;

fn render(mut tera: Tera, name: &str, template: &str, values: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let page =
        tera.add_raw_template(name, template).and_then(|()| tera.render(name, &Context::from_serialize(values)?));
    out.write_all(page.map_err(io::Error::other)?.as_bytes())
}

pub fn html(digest: &Digest<'_>, out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Row<'a> {
        item: &'a Item<'a>,
        tags: &'a [String],
        facts: Vec<(&'a str, &'a str)>,
        paragraphs: Vec<&'a Paragraph>,
        timings: Vec<Option<Timing>>,
    }
    #[derive(Serialize)]
    struct Page<'a> {
        status: crate::report::Status,
        summary: &'a str,
        notes: &'a [String],
        rows: Vec<Row<'a>>,
    }
    fn row<'a>(item: &'a Item<'a>) -> Row<'a> {
        let facts = item.subject.into_iter().flat_map(|found| {
            [
                ("Source", &found.source),
                ("Meaning", &found.meaning),
                (if found.meaning.is_some() { "LTL" } else { "Formula" }, &found.formula),
                ("CTL", &found.ctl),
            ]
        });
        Row {
            item,
            tags: item.tags(),
            facts: facts.filter_map(|(name, value)| Some((name, value.as_deref()?))).collect(),
            paragraphs: item.paragraphs.iter().filter(|paragraph| paragraph.kind != ParagraphKind::Fact).collect(),
            timings: item.diagrams.iter().map(Timing::of).collect(),
        }
    }
    let page = Page {
        status: digest.status,
        summary: &digest.summary,
        notes: &digest.notes,
        rows: digest.items().map(row).collect(),
    };
    render(Tera::default(), "report.html", include_str!("../../templates/report.html"), &page, out)
}

pub fn markdown(digest: &Digest<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut rows: Vec<&Item<'_>> = digest.results.iter().filter(|item| !item.is_quiet).collect();
    let sections: Vec<&Item<'_>> = digest.items().filter(|item| item.has_details()).collect();
    if rows.len() > MAX_ROWS {
        rows.sort_by_key(|item| std::cmp::Reverse(item.status));
    }
    let page = json!({
        "summary": digest.summary,
        "notes": digest.notes,
        "rows": rows.iter().take(MAX_ROWS).map(|item| json!({"status": item.status, "label": item.label, "id": item.id, "title": item.title, "place": item.place})).collect::<Vec<_>>(),
        "sections": sections[..sections.len().min(MAX_SECTIONS)],
        "more_rows": rows.len().saturating_sub(MAX_ROWS),
        "more_sections": sections.len().saturating_sub(MAX_SECTIONS),
    });
    let mut tera = Tera::default();
    tera.autoescape_on([".md"]);
    tera.set_escape_fn(escape_markdown);
    render(tera, "report.md", include_str!("../../templates/report.md"), &page, out)
}

/// Text in a pair of backticks stays code, where nothing but a table's `|` has a meaning.
fn escape_markdown(text: &str, out: &mut dyn Write) -> io::Result<()> {
    let parts: Vec<&str> = text.split('`').collect();
    let is_code = |part: &str| {
        !part.trim().is_empty() && !part.contains(|letter: char| letter.is_control() || "|\\".contains(letter))
    };
    let has_code = parts.len() % 2 == 1 && parts[1..parts.len().max(2) - 1].iter().all(|part| !part.is_empty());
    parts.iter().enumerate().try_for_each(|(at, part)| {
        if has_code && at % 2 == 1 && is_code(part) {
            return write!(out, "`{part}`");
        }
        let tick = if at > 0 && !has_code || has_code && at % 2 == 1 { "\\`" } else { "" };
        write!(out, "{tick}")?;
        part.chars().try_for_each(|letter| match letter {
            '\\' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '#' | '~' | '$' | '@' => write!(out, "\\{letter}"),
            _ if letter.is_control() => write!(out, " "),
            _ => write!(out, "{letter}"),
        })?;
        write!(out, "{}", if has_code { tick } else { "" })
    })
}
