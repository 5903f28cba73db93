//! The part of a run that a reader needs, as a table. Steps that look the same share a row, and the middle of a long
//! run is left out.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::time::Duration;

use rustc_hash::FxHashSet;
use serde::{Serialize, Serializer};

use crate::report::{Cell, Column, MarkKind, Run};

/// With more signals than this, each step lists what has changed instead.
const MAX_COLUMNS: usize = 10;
/// That list names at most this many. JSON has them all.
const MAX_CHANGES: usize = 12;
/// A run shows this many rows from each end, and the marked ones between them.
const MAX_ROWS: usize = 30;

#[derive(Serialize)]
pub struct Diagram<'a> {
    pub caption: &'a str,
    /// The headings of the cells.
    pub columns: Vec<&'a str>,
    /// Whether one column lists the changes, in place of a column for each signal.
    #[serde(skip)]
    pub lists_changes: bool,
    pub rows: Vec<Row<'a>>,
    /// Sentences on how the run goes on.
    pub endings: Vec<String>,
}

/// One step, or several in a row.
#[derive(Serialize)]
pub struct Row<'a> {
    pub steps: String,
    pub cells: Vec<Content<'a>>,
    pub marks: Marks<'a>,
    #[serde(skip)]
    pub in_loop: bool,
}

/// What a row shows in one column.
#[derive(Clone, PartialEq)]
pub enum Content<'a> {
    Value(Cell<'a>),
    /// An input has no value at the last step of a finite run.
    Blank,
    /// The row stands for steps that differ.
    Elided,
    /// A list of changes, or the time.
    Words(String),
}

/// The parts that a step plays.
pub struct Marks<'a> {
    kinds: Vec<&'a MarkKind>,
    starts_loop: bool,
}

/// The steps that share a row.
struct Stretch {
    steps: RangeInclusive<usize>,
    is_elided: bool,
}

impl<'a> Diagram<'a> {
    /// Shows the signals that the requirement reads, unless `shows_all`. A run's own caption goes before `caption`.
    pub fn of(run: &'a Run, caption: &'a str, shows_all: bool) -> Diagram<'a> {
        let signals = shown_signals(run, shows_all);
        let lists_changes = signals.len() > MAX_COLUMNS;

        let mut columns = if lists_changes { vec!["changes"] } else { signals.iter().map(Column::name).collect() };
        let width = columns.len();
        if run.times().is_some() {
            columns.insert(0, "time (s)");
        }

        let mut stretches = alike_steps(run, &signals);
        if !shows_all {
            stretches = without_middle(run, stretches);
        }

        let most_changes = if shows_all { usize::MAX } else { MAX_CHANGES };
        let mut rows = Vec::new();
        for stretch in stretches {
            let first = *stretch.steps.start();
            let last = *stretch.steps.end();

            let mut cells = if stretch.is_elided {
                vec![Content::Elided; width]
            } else if lists_changes {
                vec![Content::Words(changes(&signals, first, most_changes))]
            } else {
                signals.iter().map(|signal| signal.at(first).map_or(Content::Blank, Content::Value)).collect()
            };
            if let Some(times) = run.times() {
                cells.insert(0, Content::Words(from_to(seconds(times[first]), seconds(times[last]))));
            }

            rows.push(Row {
                steps: from_to(first, last),
                cells,
                marks: Marks::at(run, first),
                in_loop: run.is_in_loop(first),
            });
        }

        let caption = run.caption.as_deref().unwrap_or(caption);
        Diagram { caption, columns, lists_changes, rows, endings: endings(run) }
    }
}

/// The conditions, and then the variables.
fn shown_signals(run: &Run, shows_all: bool) -> Vec<Column<'_>> {
    let mut signals: Vec<Column<'_>> = run.conditions().collect();
    let mut variables: Vec<Column<'_>> = run.state().chain(run.inputs()).collect();

    if !shows_all && !run.focus.is_empty() {
        let focus: FxHashSet<&str> = run.focus.iter().map(|name| &**name).collect();
        variables.retain(|variable| focus.contains(variable.name()));

        // Conditions sum the variables up, so some of those can go to keep the table.
        if !signals.is_empty() && signals.len() + variables.len() > MAX_COLUMNS {
            variables.retain(|variable| (1..run.length()).any(|step| variable.changes_at(step)));
            variables.truncate(MAX_COLUMNS.saturating_sub(signals.len()));
        }
    }

    signals.append(&mut variables);
    signals
}

/// Joins the steps in a row that have the same values. A marked step stays alone.
fn alike_steps(run: &Run, signals: &[Column<'_>]) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for step in 0..run.length() {
        if let Some(last) = stretches.last_mut()
            && !signals.iter().any(|signal| signal.changes_at(step))
            && Marks::at(run, step - 1).is_empty()
            && Marks::at(run, step).is_empty()
        {
            last.steps = *last.steps.start()..=step;
        } else {
            stretches.push(Stretch { steps: step..=step, is_elided: false });
        }
    }
    stretches
}

/// Joins the unmarked stretches that are far from both ends of the run.
fn without_middle(run: &Run, stretches: Vec<Stretch>) -> Vec<Stretch> {
    let middle = MAX_ROWS..stretches.len().saturating_sub(MAX_ROWS);
    let mut kept: Vec<Stretch> = Vec::new();
    let mut last_can_go = false;

    for (number, stretch) in stretches.into_iter().enumerate() {
        let can_go = middle.contains(&number) && Marks::at(run, *stretch.steps.start()).is_empty();
        if let Some(last) = kept.last_mut()
            && last_can_go
            && can_go
        {
            *last = Stretch { steps: *last.steps.start()..=*stretch.steps.end(), is_elided: true };
        } else {
            kept.push(stretch);
        }
        last_can_go = can_go;
    }
    kept
}

fn from_to<T: Display + PartialEq>(first: T, last: T) -> String {
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}

/// A time in seconds, with as many decimals as it needs.
fn seconds(time: Duration) -> String {
    let exact = format!("{}.{:09}", time.as_secs(), time.subsec_nanos());
    exact.trim_end_matches('0').trim_end_matches('.').to_string()
}

/// Names the signals that take a new value at `step`, but at most `most` of them.
fn changes(signals: &[Column<'_>], step: usize, most: usize) -> String {
    let mut parts = Vec::new();
    let mut left_out = 0;
    for signal in signals.iter().filter(|signal| signal.changes_at(step)) {
        let Some(value) = signal.at(step) else { continue };
        if parts.len() < most {
            parts.push(format!("{} = {value}", signal.name()));
        } else {
            left_out += 1;
        }
    }

    if left_out > 0 {
        parts.push(format!("and {left_out} more"));
    }
    if parts.is_empty() { "none".to_string() } else { parts.join(", ") }
}

fn endings(run: &Run) -> Vec<String> {
    let mut endings = Vec::new();
    if let Some(start) = run.loop_start() {
        let last = run.length().saturating_sub(1);
        if start == last {
            endings.push(format!("Step {last} then repeats forever."));
        } else {
            endings.push(format!("Steps {start} to {last} then repeat forever."));
        }
    }

    let drifting: Vec<&str> = run.drifting().collect();
    if !drifting.is_empty() {
        endings.push(format!("These go on changing, and have no bearing on it: {}.", drifting.join(", ")));
    }
    endings
}

impl Display for Content<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Content::Value(value) => value.fmt(out),
            Content::Blank => Ok(()),
            Content::Elided => out.write_str("..."),
            Content::Words(words) => out.write_str(words),
        }
    }
}

impl Serialize for Content<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'a> Marks<'a> {
    fn at(run: &'a Run, step: usize) -> Marks<'a> {
        let kinds = run.marks.iter().filter(|mark| mark.step == step).map(|mark| &mark.kind).collect();
        Marks { kinds, starts_loop: run.loop_start() == Some(step) }
    }

    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty() && !self.starts_loop
    }

    pub fn has_violation(&self) -> bool {
        self.kinds.contains(&&MarkKind::Violation)
    }

    pub fn labels(&self) -> Vec<&'a str> {
        let mut labels: Vec<&str> = self.kinds.iter().map(|kind| kind.label()).collect();
        if self.starts_loop {
            labels.push("loop starts");
        }
        labels
    }
}

impl Display for Marks<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.labels().join(", "))
    }
}

impl Serialize for Marks<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
