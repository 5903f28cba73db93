//! The part of a run that a reader needs, as a table.

use std::sync::Arc;

use serde::Serialize;

use crate::report::{Cell, Run, Table};

/// With more signals than this, each step lists what has changed instead.
const MAX_COLUMNS: usize = 10;
/// That list names at most this many, and a run shows this many rows from each end. JSON has them all.
const MAX_CHANGES: usize = 12;
const MAX_ROWS: usize = 30;

#[derive(Serialize)]
pub struct Diagram {
    pub caption: String,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    pub endings: Vec<String>,
}

/// One step, or several in a row that look the same.
#[derive(Serialize)]
pub struct Row {
    pub steps: String,
    pub cells: Vec<String>,
    pub marks: String,
    pub in_loop: bool,
}

/// A signal: its table, and its place in that.
type Signal<'a> = (&'a Table, usize);

fn name<'a>(&(table, column): &Signal<'a>) -> &'a Arc<str> {
    &table.names[column]
}

fn value<'a>(&(table, column): &Signal<'a>, step: usize) -> Option<&'a Cell> {
    table.rows.get(step).map(|row| &row[column])
}

impl Diagram {
    /// Shows the signals that the requirement reads, unless `shows_all`.
    pub fn of(run: &Run, caption: &str, shows_all: bool) -> Diagram {
        let mut signals: Vec<Signal<'_>> = [&run.steps, &run.inputs]
            .iter()
            .flat_map(|&table| (0..table.names.len()).map(move |at| (table, at)))
            .collect();
        if !shows_all && !run.focus.is_empty() {
            let focus = rustc_hash::FxHashSet::from_iter(&run.focus);
            signals.retain(|signal| focus.contains(name(signal)));
            if signals.len() + run.conditions.names.len() > MAX_COLUMNS && !run.conditions.names.is_empty() {
                signals.retain(|signal| (1..run.steps.rows.len()).any(|step| value(signal, step) != value(signal, 0)));
                signals.truncate(MAX_COLUMNS.saturating_sub(run.conditions.names.len()));
            }
        }
        signals.splice(..0, (0..run.conditions.names.len()).map(|at| (&run.conditions, at)));
        let is_table = signals.len() <= MAX_COLUMNS;
        let cells = |step: usize| match is_table {
            true => signals.iter().map(|signal| value(signal, step).map(Cell::to_string).unwrap_or_default()).collect(),
            false => vec![changes(&signals, step, if shows_all { usize::MAX } else { MAX_CHANGES })],
        };
        let marks = |step: usize| {
            let labels = run.marks.iter().filter(|mark| mark.step == step).map(|mark| mark.kind.label());
            labels.chain((run.loop_start == Some(step)).then_some("loop starts")).collect::<Vec<_>>().join(", ")
        };
        let is_plain = |step: usize| run.loop_start != Some(step) && run.marks.iter().all(|mark| mark.step != step);
        let repeats = |&a: &usize, &b: &usize| {
            is_plain(a) && is_plain(b) && signals.iter().all(|signal| value(signal, a) == value(signal, b))
        };
        let steps: Vec<usize> = (0..run.steps.rows.len()).collect();
        let groups: Vec<&[usize]> = steps.chunk_by(repeats).collect();
        let is_shown =
            |at: usize| shows_all || at < MAX_ROWS || at + MAX_ROWS >= groups.len() || !is_plain(groups[at][0]);
        let numbers: Vec<usize> = (0..groups.len()).collect();
        let row = |merged: &[usize]| {
            let last_group = groups[merged[merged.len() - 1]];
            let (first, last) = (groups[merged[0]][0], last_group[last_group.len() - 1]);
            Row {
                steps: if first == last { first.to_string() } else { format!("{first}-{last}") },
                cells: if merged.len() == 1 {
                    cells(first)
                } else {
                    cells(first).iter().map(|_| "...".to_string()).collect()
                },
                marks: marks(first),
                in_loop: run.loop_start.is_some_and(|start| first >= start),
            }
        };
        Diagram {
            caption: run.caption.as_deref().unwrap_or(caption).to_string(),
            columns: if is_table {
                signals.iter().map(|signal| name(signal).to_string()).collect()
            } else {
                vec!["changes".to_string()]
            },
            rows: numbers.chunk_by(|&a, &b| !is_shown(a) && !is_shown(b)).map(row).collect(),
            endings: endings(run),
        }
    }
}

fn changes(signals: &[Signal<'_>], step: usize, most: usize) -> String {
    let changed = signals.iter().filter(|signal| step == 0 || value(signal, step) != value(signal, step - 1));
    let changed: Vec<_> = changed.filter_map(|signal| Some((name(signal), value(signal, step)?))).collect();
    let mut parts: Vec<String> = changed.iter().take(most).map(|(name, value)| format!("{name} = {value}")).collect();
    parts.extend((changed.len() > most).then(|| format!("and {} more", changed.len() - most)));
    if parts.is_empty() { "none".to_string() } else { parts.join(", ") }
}

fn endings(run: &Run) -> Vec<String> {
    let last = run.steps.rows.len().saturating_sub(1);
    let repeats = run.loop_start.map(|start| match start == last {
        true => format!("Step {last} then repeats forever."),
        false => format!("Steps {start} to {last} then repeat forever."),
    });
    let drifts = (!run.drifting.is_empty())
        .then(|| format!("These go on changing, and have no bearing on it: {}.", run.drifting.join(", ")));
    repeats.into_iter().chain(drifts).collect()
}
