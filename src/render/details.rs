//! What is said about an item, as lines of plain text. The terminal and the formats for CI all show these.

use super::diagram::Diagram;
use super::digest::Item;
use crate::report::clipped;

/// A heading longer than this is cut short.
const MAX_HEADING: usize = 32;
/// A column is padded to at most the width of a heading that was cut short.
const MAX_WIDTH: usize = MAX_HEADING + " ...".len();

/// Users' text on one line, with nothing in it that a terminal or a CI runner would obey.
pub fn plain(text: &str) -> String {
    let parts: Vec<&str> = text.split(char::is_control).filter(|part| !part.is_empty()).collect();
    parts.join(" ")
}

/// All that is said about an item below its heading: its place, and its [`explanation`].
pub fn details(item: &Item<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(place) = &item.place {
        // A problem's heading names its file, and line 1 stands for the whole of that.
        let is_whole_file = item.subject.is_none() && place.line <= 1;
        if !is_whole_file {
            lines.push(plain(&format!("at {place}")));
        }
    }

    lines.extend(explanation(item));
    lines
}

/// The paragraphs, runs and causes of an item.
pub fn explanation(item: &Item<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(item.paragraphs.iter().map(|paragraph| plain(&paragraph.text)));
    lines.extend(item.diagrams.iter().flat_map(table));
    lines.extend(item.causes.iter().map(|cause| plain(cause)));
    lines.extend(item.listing.lines().map(plain));
    lines
}

/// A line of a table, before its columns are aligned.
struct Line {
    in_loop: bool,
    cells: Vec<String>,
    marks: String,
}

/// A diagram in aligned columns, with a bar beside its loop.
pub fn table(diagram: &Diagram<'_>) -> Vec<String> {
    let grid = grid(diagram);
    let mut widths = vec![0; diagram.columns.len() + 1];
    for line in &grid {
        for (width, cell) in widths.iter_mut().zip(&line.cells) {
            *width = cell.chars().count().clamp(*width, MAX_WIDTH);
        }
    }

    let mut lines = Vec::new();
    let caption = plain(diagram.caption);
    if !caption.is_empty() {
        lines.push(caption);
    }
    lines.extend(grid.iter().map(|line| aligned(line, &widths)));
    lines.extend(diagram.endings.iter().map(|ending| plain(ending)));
    lines
}

fn grid(diagram: &Diagram<'_>) -> Vec<Line> {
    let mut headings = vec!["step".to_string()];
    headings.extend(diagram.columns.iter().map(|name| clipped(plain(name), MAX_HEADING)));
    let mut grid = vec![Line { in_loop: false, cells: headings, marks: String::new() }];

    for row in &diagram.rows {
        let mut cells = vec![row.steps.clone()];
        cells.extend(row.cells.iter().map(|cell| plain(&cell.to_string())));
        grid.push(Line { in_loop: row.in_loop, cells, marks: plain(&row.marks.to_string()) });
    }
    grid
}

fn aligned(line: &Line, widths: &[usize]) -> String {
    let mut text = String::from(if line.in_loop { "| " } else { "  " });
    for (cell, width) in line.cells.iter().zip(widths) {
        text += &format!("{cell:width$}  ");
    }
    if !line.marks.is_empty() {
        text += &format!("<- {}", line.marks);
    }

    text.truncate(text.trim_end().len());
    text
}
