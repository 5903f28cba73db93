//! Lays a diagram out as a timing diagram, in the units of an SVG. Each row of the diagram becomes a slot from left to
//! right, and each signal a lane. A boolean is drawn as a level, and any other value as a box with its text.

use serde::Serialize;

use super::diagram::{Content, Diagram, Row};
use crate::report::Cell;

/// The width of a letter.
const LETTER: usize = 8;
/// The distance between lanes. The numbers of the steps take the first.
const LANE: usize = 30;
/// The distance between the high and the low level.
const SWING: usize = 20;
/// The distance between the marks of one step.
const MARK_LINE: usize = 15;
/// A name is cut short after this many letters.
const MAX_NAME: usize = 36;

#[derive(Serialize)]
pub struct Timing {
    width: usize,
    height: usize,
    /// All the waves, as one path.
    waves: String,
    /// The slots that are marked or in the loop.
    bands: Vec<Band>,
    labels: Vec<Label>,
}

#[derive(Serialize)]
struct Band {
    x: usize,
    width: usize,
    /// The class in the page's style sheet.
    class: &'static str,
}

#[derive(Serialize)]
struct Label {
    x: usize,
    y: usize,
    /// The class in the page's style sheet.
    class: &'static str,
    text: String,
}

/// A row, and where it is drawn.
struct Slot<'a> {
    row: &'a Row<'a>,
    left: usize,
    right: usize,
}

impl Timing {
    /// Gives `None` for a diagram that has no signals to draw.
    pub fn of(diagram: &Diagram<'_>) -> Option<Timing> {
        if diagram.lists_changes {
            return None;
        }
        let longest_name = diagram.columns.iter().map(|name| name.chars().count()).max()?;
        let margin = longest_name.clamp(4, MAX_NAME) * LETTER + 12;

        let mut slots = Vec::new();
        let mut right = margin;
        for row in &diagram.rows {
            let left = right;
            right += slot_width(row);
            slots.push(Slot { row, left, right });
        }

        let bottom = LANE * (diagram.columns.len() + 1);
        let mut timing = Timing {
            width: right + 2,
            height: bottom + 8,
            waves: String::new(),
            bands: Vec::new(),
            labels: Vec::new(),
        };
        for slot in &slots {
            timing.draw_slot(slot, bottom);
        }
        for (column, name) in diagram.columns.iter().enumerate() {
            let top = LANE * (column + 1);
            timing.label(margin - 8, baseline(top), "name", name.chars().take(MAX_NAME).collect());
            timing.draw_lane(&slots, column, top);
        }
        Some(timing)
    }

    fn label(&mut self, x: usize, y: usize, class: &'static str, text: String) {
        self.labels.push(Label { x, y, class, text });
    }

    /// Draws the step above the lanes, its marks below them, and the band behind them.
    fn draw_slot(&mut self, slot: &Slot<'_>, bottom: usize) {
        let middle = slot.left.midpoint(slot.right);
        self.label(middle, 16, "step", slot.row.steps.clone());

        for (line, mark) in slot.row.marks.labels().into_iter().enumerate() {
            let y = bottom + 14 + MARK_LINE * line;
            self.label(middle, y, "mark", mark.to_string());
            self.height = self.height.max(y + 8);
        }

        if let Some(class) = band_class(slot.row) {
            self.bands.push(Band { x: slot.left, width: slot.right - slot.left, class });
        }
    }

    fn draw_lane(&mut self, slots: &[Slot<'_>], column: usize, top: usize) {
        let mut follows_level = false;
        for stretch in slots.chunk_by(|a, b| a.row.cells[column] == b.row.cells[column]) {
            let content = &stretch[0].row.cells[column];
            let left = stretch[0].left;
            let right = stretch[stretch.len() - 1].right;

            if let Some(is_high) = level(content) {
                // A line from the level before draws the edge.
                let command = if follows_level { 'L' } else { 'M' };
                let y = if is_high { top } else { top + SWING };
                self.waves += &format!("{command}{left} {y}H{right}");
            } else if *content != Content::Blank {
                let half = SWING / 2;
                self.waves += &format!("M{left} {}l4-{half}H{}l4 {half}-4 {half}H{}z", top + half, right - 4, left + 4);
                self.label(left.midpoint(right), baseline(top), "value", content.to_string());
            }
            follows_level = level(content).is_some();
        }
    }
}

/// The height of the text in the lane that starts at `top`.
fn baseline(top: usize) -> usize {
    top + SWING - 5
}

fn level(content: &Content<'_>) -> Option<bool> {
    if let Content::Value(Cell::Bool(truth)) = content { Some(*truth) } else { None }
}

/// A slot has room for the longest text in it.
fn slot_width(row: &Row<'_>) -> usize {
    let mut letters = row.steps.len().max(3);
    for content in row.cells.iter().filter(|content| level(content).is_none()) {
        letters = letters.max(content.to_string().chars().count());
    }
    for mark in row.marks.labels() {
        letters = letters.max(mark.chars().count());
    }
    letters * LETTER + 14
}

fn band_class(row: &Row<'_>) -> Option<&'static str> {
    if row.marks.has_violation() {
        Some("violation")
    } else if row.in_loop {
        Some("loop")
    } else if !row.marks.is_empty() {
        Some("marked")
    } else {
        None
    }
}
