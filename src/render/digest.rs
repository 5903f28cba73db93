//! A report worded for people: what to say, in which order, and how much of a trace to show.

use serde::Serialize;

use crate::report::{Finding, Problem, ProblemKind, Report, Run, Status, Table, Verdict};

/// A step shows at most this many values, and a run this many steps from each end. JSON has them all.
const MAX_VALUES: usize = 12;
const MAX_STEPS: usize = 40;

#[derive(Serialize)]
pub struct Digest {
    pub status: Status,
    pub problems: Vec<Item>,
    pub results: Vec<Item>,
    pub notes: Vec<String>,
    pub summary: String,
}

#[derive(Serialize)]
pub struct Item {
    pub status: Status,
    pub label: String,
    pub id: String,
    pub title: String,
    pub place: String,
    /// What is said only where something went wrong.
    pub paragraphs: Vec<String>,
    pub steps: Vec<Step>,
    pub endings: Vec<String>,
    pub listing: String,
}

#[derive(Serialize)]
pub struct Step {
    pub number: String,
    /// What has changed since the step before.
    pub values: String,
    pub marks: String,
    pub in_loop: bool,
}

impl Digest {
    pub fn of(report: &Report) -> Digest {
        let count = report.reachable_states.iter().map(|count| format!("Reachable states: {count}"));
        Digest {
            status: report.status(),
            problems: report.problems.iter().map(problem).collect(),
            results: report.results.iter().map(finding).collect(),
            notes: report.undecided.iter().chain(&report.notes).cloned().chain(count).collect(),
            summary: summary(report),
        }
    }
}

fn summary(report: &Report) -> String {
    let mut counts = indexmap::IndexMap::<String, usize>::new();
    for finding in &report.results {
        *counts
            .entry(label(finding).map_or("computed".to_string(), str::to_string) + expectation(finding))
            .or_default() += 1;
    }
    let mut parts: Vec<String> = counts.iter().map(|(label, count)| format!("{count} {label}")).collect();
    match report.problems.len() {
        0 => {}
        1 => parts.push("1 problem in the model".to_string()),
        count => parts.push(format!("{count} problems in the models")),
    }
    let outcome = ["Passed", "Undecided", "Failed"][report.status() as usize];
    if parts.is_empty() { format!("{outcome}.") } else { format!("{outcome}: {}.", parts.join(", ")) }
}

fn label(finding: &Finding) -> Option<&'static str> {
    finding.verdict.map(Verdict::word)
}

fn expectation(finding: &Finding) -> &'static str {
    match (finding.expected, finding.status()) {
        (None | Some(Verdict::Holds), _) | (_, Status::Undecided) => "",
        (_, Status::Passed) => " as expected",
        (_, Status::Failed) => " unexpectedly",
    }
}

fn finding(finding: &Finding) -> Item {
    let status = finding.status();
    let title =
        finding.text.as_ref().or(finding.meaning.as_ref()).or(finding.formula.as_ref()).cloned().unwrap_or_default();
    let mut paragraphs = Vec::new();
    if status != Status::Passed {
        paragraphs.extend(finding.source.iter().map(|source| format!("Source: {source}")));
        paragraphs.extend(
            finding
                .meaning
                .as_ref()
                .or(finding.formula.as_ref())
                .filter(|&said| *said != title)
                .map(|said| format!("It demands: {said}")),
        );
        paragraphs.extend(
            finding
                .expected
                .filter(|&expected| expected != Verdict::Holds)
                .map(|expected| format!("The catalog expects: {}.", expected.word())),
        );
    }
    paragraphs.extend(
        finding.reason.clone().filter(|_| status != Status::Passed || finding.verdict == Some(Verdict::LtlOnly)),
    );
    let run = finding.trace.as_ref().filter(|_| status != Status::Passed);
    paragraphs.extend(run.map(|_| "This run breaks it:".to_string()));
    Item {
        status,
        label: label(finding).map_or_else(|| finding.value.iter().map(ToString::to_string).collect(), str::to_string)
            + expectation(finding),
        id: finding.id.clone(),
        title,
        place: finding.place.iter().map(ToString::to_string).collect(),
        paragraphs,
        steps: run.map(steps).unwrap_or_default(),
        endings: run.map(endings).unwrap_or_default(),
        listing: finding.witness.clone().unwrap_or_default(),
    }
}

fn problem(problem: &Problem) -> Item {
    let (label, lead) = match problem.kind {
        ProblemKind::NoInitialState => ("no initial state", "Every start is ruled out by"),
        ProblemKind::NoFairPath => ("no fair run", "A run has to meet"),
        ProblemKind::Deadlock => ("deadlock", "The next step is blocked by"),
    };
    Item {
        status: Status::Failed,
        label: label.to_string(),
        id: problem.model.clone(),
        title: String::new(),
        place: String::new(),
        paragraphs: vec![problem.message.clone()],
        steps: problem.trace.as_ref().map(steps).unwrap_or_default(),
        endings: problem.constraints.iter().map(|quote| format!("{lead} {}: {}", quote.place, quote.text)).collect(),
        listing: String::new(),
    }
}

fn endings(run: &Run) -> Vec<String> {
    let last = run.steps.rows.len() - 1;
    let repeats = run.loop_start.map(|start| match start == last {
        true => format!("Step {last} then repeats forever."),
        false => format!("Steps {start} to {last} then repeat forever."),
    });
    let drifts = (!run.drifting.is_empty())
        .then(|| format!("These go on changing, and have no bearing on it: {}.", run.drifting.join(", ")));
    repeats.into_iter().chain(drifts).collect()
}

/// The values of one row that differ from the row before, those in `focus` first.
fn changes(table: &Table, row: usize, focus: &[std::sync::Arc<str>]) -> String {
    let Some(values) = table.rows.get(row) else { return String::new() };
    let mut columns: Vec<usize> =
        (0..values.len()).filter(|&at| row == 0 || table.rows[row - 1][at] != values[at]).collect();
    columns.sort_by_key(|&at| !focus.contains(&table.names[at]));
    let mut parts: Vec<String> =
        columns.iter().take(MAX_VALUES).map(|&at| format!("{} = {}", table.names[at], values[at])).collect();
    parts.extend((columns.len() > MAX_VALUES).then(|| format!("and {} more", columns.len() - MAX_VALUES)));
    parts.join(", ")
}

fn steps(run: &Run) -> Vec<Step> {
    let length = run.steps.rows.len();
    let step = |row: usize| {
        let in_loop = run.loop_start.is_some_and(|start| row >= start);
        if row == MAX_STEPS && length > 2 * MAX_STEPS + 1 {
            return Step {
                number: "...".to_string(),
                values: format!("{} more steps", length - 2 * MAX_STEPS),
                marks: String::new(),
                in_loop,
            };
        }
        let (state, inputs) = (changes(&run.steps, row, &run.focus), changes(&run.inputs, row, &run.focus));
        let state = if state.is_empty() { "no change".to_string() } else { state };
        let values = if inputs.is_empty() { state } else { format!("{state}; next input: {inputs}") };
        Step {
            number: row.to_string(),
            values,
            marks: run.marks.get(row).map(|marks| marks.join(", ")).unwrap_or_default(),
            in_loop,
        }
    };
    (0..length).filter(|&row| row <= MAX_STEPS || row + MAX_STEPS >= length).map(step).collect()
}
