//! Lays a diagram out as a timing diagram, in the units of an SVG.

use std::fmt::Write;

use serde::Serialize;

use super::diagram::Diagram;

const LETTER: usize = 8;
const LANE: usize = 30;
const MAX_NAME: usize = 36;

#[derive(Serialize)]
pub struct Timing {
    width: usize,
    height: usize,
    /// All the waves, as one path.
    waves: String,
    /// The columns that are marked or in the loop.
    bands: Vec<Band>,
    labels: Vec<Label>,
}

#[derive(Serialize)]
struct Band {
    x: usize,
    width: usize,
    class: &'static str,
}

#[derive(Serialize)]
struct Label {
    x: usize,
    y: usize,
    class: &'static str,
    text: String,
}

impl Timing {
    /// `None` for a diagram that lists changes, and has no signals to draw.
    pub fn of(diagram: &Diagram) -> Option<Timing> {
        let Diagram { columns, rows, .. } = Some(diagram).filter(|diagram| diagram.columns != ["changes"])?;
        let left = columns.iter().map(|name| name.chars().count().min(MAX_NAME)).max()?.max(4) * LETTER + 12;
        let mut edges = vec![left];
        for row in rows {
            let values =
                row.cells.iter().filter(|cell| !["TRUE", "FALSE"].contains(&cell.as_str())).map(String::as_str);
            let longest =
                values.chain([row.steps.as_str()]).chain(row.marks.split(", ")).map(|text| text.chars().count()).max();
            edges.push(edges[edges.len() - 1] + longest.unwrap_or(0).max(3) * LETTER + 14);
        }
        let (middle, bottom) = (|first: usize, end: usize| (edges[first] + edges[end]) / 2, LANE * (columns.len() + 1));
        let mut timing = Timing {
            width: edges[rows.len()] + 2,
            height: bottom + 8,
            waves: String::new(),
            bands: Vec::new(),
            labels: Vec::new(),
        };
        let mut label = |x, y, class, text: &str| timing.labels.push(Label { x, y, class, text: text.to_string() });
        for (at, row) in rows.iter().enumerate() {
            label(middle(at, at + 1), 16, "step", &row.steps);
            for (line, mark) in row.marks.split(", ").filter(|mark| !mark.is_empty()).enumerate() {
                label(middle(at, at + 1), bottom + 14 + 15 * line, "mark", mark);
                timing.height = timing.height.max(bottom + 22 + 15 * line);
            }
            let class = [
                (row.marks.contains("violation"), "violation"),
                (row.in_loop, "loop"),
                (!row.marks.is_empty(), "marked"),
            ];
            timing.bands.extend(class.into_iter().find(|found| found.0).map(|(_, class)| Band {
                x: edges[at],
                width: edges[at + 1] - edges[at],
                class,
            }));
        }
        for (column, name) in columns.iter().enumerate() {
            let (top, low, mut first, mut was_level) = (LANE * (column + 1), LANE * (column + 1) + 20, 0, false);
            label(left - 8, low - 5, "name", &name.chars().take(MAX_NAME).collect::<String>());
            for stretch in rows.chunk_by(|a, b| a.cells[column] == b.cells[column]) {
                let (value, end) = (stretch[0].cells[column].as_str(), first + stretch.len());
                let (from, to, is_level) = (edges[first], edges[end], value == "TRUE" || value == "FALSE");
                if is_level {
                    _ = write!(
                        timing.waves,
                        "{}{from} {}H{to}",
                        if was_level { 'L' } else { 'M' },
                        if value == "TRUE" { top } else { low }
                    );
                } else if !value.is_empty() {
                    _ = write!(timing.waves, "M{from} {}l4-10H{}l4 10-4 10H{}z", top + 10, to - 4, from + 4);
                    label(middle(first, end), low - 5, "value", value);
                }
                (first, was_level) = (end, is_level);
            }
        }
        Some(timing)
    }
}
