//! A report worded for people: what to say, and in which order. Every format but JSON and VCD is made from it.

use indexmap::IndexMap;
use serde::Serialize;

use super::diagram::Diagram;
use crate::report::json::{Word, expected_of, name_of, value_of, verdict_of};
use crate::report::{
    Agreement, Change, Consistency, Place, Problem, ProblemKind, Quote, ReportView, Standing, Status, Subject, View,
};

/// A list of causes is cut short here. JSON has them all.
const MAX_QUOTES: usize = 20;

const REFUSAL: &str = "Bad input: nothing was judged.";

pub struct Digest<'a> {
    pub status: Status,
    pub problems: Vec<Item<'a>>,
    pub results: Vec<Item<'a>>,
    /// The open questions beside the results.
    pub undecided: &'a [String],
    /// The sentences at the end, of which the open questions are the first.
    pub notes: Vec<String>,
    pub summary: String,
}

/// A result or a problem.
pub struct Item<'a> {
    pub status: Status,
    /// The verdict or the kind of problem, as JSON has it. A COMPUTE has its value here.
    pub rule: String,
    pub label: String,
    /// Whether it is the value of a COMPUTE.
    is_computed: bool,
    /// Whether it is an error in the input, which is no finding about the design.
    pub is_bad_input: bool,
    /// A result's id, or the file that has the problem.
    pub id: &'a str,
    pub title: &'a str,
    pub place: Option<Place>,
    /// Nothing is to be said about it, and a short report leaves it out.
    pub is_quiet: bool,
    pub paragraphs: Vec<Paragraph>,
    pub diagrams: Vec<Diagram<'a>>,
    pub causes: Vec<String>,
    /// The text of a model.
    pub listing: &'a str,
    /// What a result is about. A problem has no subject.
    pub subject: Option<&'a Subject>,
    /// The one sentence that says best what went wrong.
    gist: &'a str,
}

#[derive(Serialize)]
pub struct Paragraph {
    #[serde(skip)]
    pub kind: ParagraphKind,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ParagraphKind {
    /// It repeats a fact about the subject, such as its source or its meaning.
    Fact,
    /// It says what was expected or found.
    Outcome,
}

impl<'a> Digest<'a> {
    /// With `shows_all`, a trace shows every variable.
    pub fn of(report: &ReportView<'a>, shows_all: bool) -> Digest<'a> {
        let problems: Vec<_> = report.problems.iter().map(|problem| Item::of_problem(problem, shows_all)).collect();
        let results: Vec<_> = report.results.iter().map(|&result| Item::of_result(result, shows_all)).collect();
        let is_refusal = results.is_empty() && problems.iter().any(|problem| problem.is_bad_input);
        let summary = if is_refusal { REFUSAL.to_string() } else { summary(report.status, &results, problems.len()) };

        Digest { status: report.status, problems, results, undecided: report.undecided, notes: notes(report), summary }
    }

    /// The problems, and then the results.
    pub fn items(&self) -> impl Iterator<Item = &Item<'a>> {
        self.problems.iter().chain(&self.results)
    }
}

fn notes(report: &ReportView<'_>) -> Vec<String> {
    let mut notes = [report.undecided, report.notes].concat();
    if let Some(count) = report.overall.reachable_states {
        notes.push(format!("Reachable states: {count}"));
    }
    if let Some(Consistency::Witness(_)) = report.overall.consistency {
        let is_left_out =
            |result: &View<'_>| matches!(result, View::Analyze(found) if found.standing == Some(Standing::LeftOut));
        let note = if report.results.iter().any(is_left_out) {
            "Apart from what is left out, the entries are consistent: some run satisfies them all."
        } else {
            "The entries are consistent: some run satisfies them all."
        };
        notes.push(note.to_string());
    }
    if let Some(shard) = report.overall.shard {
        notes.push(format!("This is shard {} of {}.", shard.index, shard.of));
    }
    notes
}

fn summary(status: Status, results: &[Item<'_>], problems: usize) -> String {
    let mut counts = IndexMap::<&str, usize>::new();
    for item in results {
        let label = if item.is_computed { "computed" } else { &item.label };
        *counts.entry(label).or_default() += 1;
    }

    let mut parts: Vec<String> = counts.iter().map(|(label, count)| format!("{count} {label}")).collect();
    match problems {
        0 => {}
        1 => parts.push("1 problem".to_string()),
        _ => parts.push(format!("{problems} problems")),
    }

    let outcome = match status {
        Status::Passed => "Passed",
        Status::Undecided => "Undecided",
        Status::Failed => "Failed",
    };
    if parts.is_empty() { format!("{outcome}.") } else { format!("{outcome}: {}.", parts.join(", ")) }
}

impl<'a> Item<'a> {
    fn of_result(result: View<'a>, shows_all: bool) -> Item<'a> {
        let subject = result.subject();
        let title = subject.text.as_deref().or(demand(subject)).unwrap_or("");
        let rule = rule(result);
        let paragraphs = paragraphs(result, title);
        let first_remark = result.remarks().first().map(|remark| remark.message.as_str());

        let mut diagrams = Vec::new();
        if is_explained(result) {
            diagrams.extend(result.runs().map(|run| Diagram::of(run, "This run breaks it:", shows_all)));
        }

        Item {
            status: result.status(),
            label: label(result, &rule),
            rule,
            is_computed: value_of(result).is_some(),
            is_bad_input: false,
            id: &subject.id,
            title,
            place: subject.place.clone(),
            is_quiet: paragraphs.is_empty() && is_uneventful(result),
            paragraphs,
            diagrams,
            causes: result.remarks().iter().flat_map(|remark| causes("Because of", &remark.because)).collect(),
            listing: result.witness().unwrap_or(""),
            subject: Some(subject),
            gist: result.reason().or(first_remark).unwrap_or(title),
        }
    }

    fn of_problem(problem: &'a Problem, shows_all: bool) -> Item<'a> {
        let (label, lead) = match problem.kind {
            ProblemKind::NoInitialState => ("no initial state", "Every start is ruled out by"),
            ProblemKind::Trap => ("trap", "A run has to meet"),
            ProblemKind::NoFairPath => ("no fair run", "A run has to meet"),
            ProblemKind::Deadlock => ("deadlock", "The next step is blocked by"),
            ProblemKind::WrongExample => ("wrong example", ""),
            ProblemKind::Conflict => ("conflict", "-"),
            ProblemKind::NeverOccurs => ("never occurs", "It is blocked by"),
            ProblemKind::BadInput => ("bad input", ""),
        };
        let place = match (problem.line, problem.constraints.first()) {
            (None, Some(cause)) => Some(cause.place.clone()),
            (None, None) if problem.file.is_empty() => None,
            (line, _) => Some(Place { file: problem.file.clone(), line: line.unwrap_or(1) }),
        };

        Item {
            status: Status::Failed,
            rule: name_of(problem.kind),
            is_computed: false,
            is_bad_input: problem.kind == ProblemKind::BadInput,
            label: label.to_string(),
            id: if problem.file.is_empty() { "specpat" } else { &problem.file },
            title: "",
            place,
            is_quiet: false,
            paragraphs: vec![Paragraph::outcome(&problem.message)],
            diagrams: problem.trace.iter().map(|run| Diagram::of(run, "", shows_all)).collect(),
            causes: causes(lead, &problem.constraints),
            listing: "",
            subject: None,
            gist: &problem.message,
        }
    }

    pub fn has_details(&self) -> bool {
        !self.paragraphs.is_empty() || !self.diagrams.is_empty() || !self.listing.is_empty()
    }

    /// What went wrong, on one line.
    pub fn headline(&self) -> String {
        format!("{}: {}. {}", self.id, self.label, self.gist).trim_end().to_string()
    }

    pub fn tags(&self) -> &'a [String] {
        self.subject.map_or(&[], |subject| &subject.tags)
    }
}

impl Paragraph {
    fn fact(text: String) -> Paragraph {
        Paragraph { kind: ParagraphKind::Fact, text }
    }

    fn outcome(text: impl Into<String>) -> Paragraph {
        Paragraph { kind: ParagraphKind::Outcome, text: text.into() }
    }
}

/// What the subject demands: in plain words, or else as a formula.
fn demand(subject: &Subject) -> Option<&str> {
    subject.meaning.as_deref().or(subject.formula.as_deref())
}

fn spoken(name: &str) -> String {
    name.replace('_', " ")
}

/// The verdict that was expected, unless that goes without saying or none was reached.
fn unusual_expectation(result: View<'_>) -> Option<Word> {
    if result.status() == Status::Undecided {
        return None;
    }
    expected_of(result).filter(|expected| !matches!(expected, Word::Holds | Word::Consistent))
}

fn rule(result: View<'_>) -> String {
    match verdict_of(result) {
        Some(verdict) => name_of(verdict),
        None => name_of(value_of(result).expect("a result without a verdict has a value")),
    }
}

fn label(result: View<'_>, rule: &str) -> String {
    let verdict = spoken(rule);
    match unusual_expectation(result) {
        None => verdict,
        Some(_) if result.status() == Status::Passed => format!("{verdict} as expected"),
        Some(_) => format!("{verdict} unexpectedly"),
    }
}

/// Whether its reason and its runs are shown. A pass has them only where a reader would ask why.
fn is_explained(result: View<'_>) -> bool {
    let is_notable = match result {
        View::Analyze(result) => result.standing == Some(Standing::LeftOut),
        View::Diff(result) => result.change != Some(Change::Unchanged),
        View::Crosscheck(result) => result.agreement == Some(Agreement::LtlOnly),
        View::Verify(_) | View::Check(_) | View::Undecided(_) => false,
    };
    is_notable || result.status() != Status::Passed
}

/// Whether it is what most entries get from a command that looks for the exceptions.
fn is_uneventful(result: View<'_>) -> bool {
    match result {
        View::Analyze(result) => result.standing == Some(Standing::Consistent),
        View::Diff(result) => result.change == Some(Change::Unchanged),
        View::Verify(_) | View::Check(_) | View::Crosscheck(_) | View::Undecided(_) => false,
    }
}

fn paragraphs(result: View<'_>, title: &str) -> Vec<Paragraph> {
    let subject = result.subject();
    let mut paragraphs = Vec::new();

    if result.status() != Status::Passed {
        if let Some(source) = &subject.source {
            paragraphs.push(Paragraph::fact(format!("Source: {source}")));
        }
        if let Some(demand) = demand(subject)
            && demand != title
        {
            paragraphs.push(Paragraph::fact(format!("It demands: {demand}")));
        }
        if let Some(expected) = unusual_expectation(result) {
            paragraphs.push(Paragraph::outcome(format!("The catalog expects: {}.", spoken(&name_of(expected)))));
        }
    }

    if let Some(reason) = result.reason()
        && is_explained(result)
    {
        paragraphs.push(Paragraph::outcome(reason));
    }
    for remark in result.remarks() {
        paragraphs.push(Paragraph::outcome(&remark.message));
    }
    paragraphs
}

fn causes(lead: &str, quotes: &[Quote]) -> Vec<String> {
    let mut lines = Vec::new();
    for quote in quotes.iter().take(MAX_QUOTES) {
        lines.push(match &quote.id {
            Some(id) => format!("{lead} {id} ({}): {}", quote.place, quote.text),
            None => format!("{lead} {}: {}", quote.place, quote.text),
        });
    }

    if quotes.len() > MAX_QUOTES {
        lines.push(format!("... and {} more", quotes.len() - MAX_QUOTES));
    }
    lines
}
