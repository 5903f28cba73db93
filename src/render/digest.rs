//! A report worded for people: what to say, and in which order.

use serde::Serialize;

use super::diagram::Diagram;
use crate::report::{Finding, Place, Problem, ProblemKind, Quote, Report, Status, Verdict, name_of};

/// A list of causes is cut short here. JSON has them all.
const MAX_QUOTES: usize = 20;

pub const SOURCE: &str = "Source: ";
pub const DEMANDS: &str = "It demands: ";

pub struct Digest<'a> {
    pub status: Status,
    pub problems: Vec<Item<'a>>,
    pub results: Vec<Item<'a>>,
    pub notes: Vec<String>,
    pub summary: String,
}

#[derive(Serialize)]
pub struct Item<'a> {
    pub status: Status,
    /// The verdict or the kind of problem, as JSON has it.
    pub rule: String,
    pub label: String,
    pub id: &'a str,
    pub title: &'a str,
    pub place: Option<Place>,
    /// Nothing is to be said about it, and a short report leaves it out.
    pub is_quiet: bool,
    pub paragraphs: Vec<String>,
    pub diagrams: Vec<Diagram>,
    pub causes: Vec<String>,
    pub listing: &'a str,
    #[serde(skip)]
    pub finding: Option<&'a Finding>,
}

impl Item<'_> {
    pub fn has_details(&self) -> bool {
        !self.paragraphs.is_empty() || !self.diagrams.is_empty() || !self.listing.is_empty()
    }

    /// What went wrong, on one line.
    pub fn headline(&self) -> String {
        let reason = self
            .finding
            .and_then(|finding| finding.reason.as_ref().or(finding.remarks.first().map(|remark| &remark.message)));
        let reason = reason.or(self.paragraphs.first().filter(|_| self.finding.is_none()));
        format!("{}: {}. {}", self.id, self.label, reason.map_or(self.title, String::as_str)).trim_end().to_string()
    }
}

impl Digest<'_> {
    pub fn of(report: &Report, shows_all: bool) -> Digest<'_> {
        let count = report.reachable_states.iter().map(|count| format!("Reachable states: {count}"));
        let is_consistent = report.consistency.as_ref().is_some_and(|found| found.consistent == Some(true));
        let consistent = is_consistent.then(|| "The entries are consistent: some run satisfies them all.".to_string());
        let shard = report.shard.as_ref().map(|shard| format!("This is shard {} of {}.", shard.index, shard.of));
        let results: Vec<Item<'_>> = report.results.iter().map(|found| finding(found, shows_all)).collect();
        Digest {
            status: report.status(),
            problems: report.problems.iter().map(|found| problem(found, shows_all)).collect(),
            notes: report
                .undecided
                .iter()
                .chain(&report.notes)
                .cloned()
                .chain(count)
                .chain(consistent)
                .chain(shard)
                .collect(),
            summary: summary(report, &results),
            results,
        }
    }

    pub fn items(&self) -> impl Iterator<Item = &Item<'_>> {
        self.problems.iter().chain(&self.results)
    }
}

fn summary(report: &Report, results: &[Item<'_>]) -> String {
    let mut counts = indexmap::IndexMap::<&str, usize>::new();
    results
        .iter()
        .for_each(|item| *counts.entry(if item.rule.is_empty() { "computed" } else { &item.label }).or_default() += 1);
    let mut parts: Vec<String> = counts.iter().map(|(label, count)| format!("{count} {label}")).collect();
    let problems = report.problems.len();
    parts.extend((problems > 0).then(|| format!("{problems} {}", if problems == 1 { "problem" } else { "problems" })));
    let outcome = ["Passed", "Undecided", "Failed"][report.status() as usize];
    if parts.is_empty() { format!("{outcome}.") } else { format!("{outcome}: {}.", parts.join(", ")) }
}

fn causes(lead: &str, quotes: &[Quote]) -> Vec<String> {
    let line = |quote: &Quote| match &quote.id {
        Some(id) => format!("{lead} {id} ({}): {}", quote.place, quote.text),
        None => format!("{lead} {}: {}", quote.place, quote.text),
    };
    let more = (quotes.len() > MAX_QUOTES).then(|| format!("... and {} more", quotes.len() - MAX_QUOTES));
    quotes.iter().take(MAX_QUOTES).map(line).chain(more).collect()
}

fn finding(finding: &Finding, shows_all: bool) -> Item<'_> {
    let (status, said) = (finding.status(), finding.meaning.as_ref().or(finding.formula.as_ref()));
    let title = finding.text.as_ref().or(said).map_or("", String::as_str);
    let surprise = finding
        .expected
        .filter(|expected| ![Verdict::Holds, Verdict::Consistent].contains(expected) && status != Status::Undecided);
    let mut paragraphs = Vec::new();
    if status != Status::Passed {
        paragraphs.extend(finding.source.iter().map(|source| format!("{SOURCE}{source}")));
        paragraphs.extend(said.filter(|&said| said != title).map(|said| format!("{DEMANDS}{said}")));
        paragraphs.extend(surprise.map(|expected| format!("The catalog expects: {}.", expected.word())));
    }
    let is_told = status != Status::Passed
        || matches!(
            finding.verdict,
            Some(Verdict::LtlOnly | Verdict::LeftOut | Verdict::Stronger | Verdict::Weaker | Verdict::Incomparable)
        );
    paragraphs.extend(finding.reason.clone().filter(|_| is_told));
    paragraphs.extend(finding.remarks.iter().map(|remark| remark.message.clone()));
    let runs = finding.trace.iter().chain(&finding.converse).filter(|_| is_told);
    let expectation = surprise.map_or("", |_| if status == Status::Passed { " as expected" } else { " unexpectedly" });
    Item {
        status,
        rule: finding.verdict.map(name_of).unwrap_or_default(),
        label: finding.verdict.map_or_else(|| finding.value.iter().map(ToString::to_string).collect(), Verdict::word)
            + expectation,
        id: &finding.id,
        title,
        place: finding.place.clone(),
        is_quiet: paragraphs.is_empty() && matches!(finding.verdict, Some(Verdict::Consistent | Verdict::Unchanged)),
        paragraphs,
        diagrams: runs.map(|run| Diagram::of(run, "This run breaks it:", shows_all)).collect(),
        causes: finding.remarks.iter().flat_map(|remark| causes("Because of", &remark.because)).collect(),
        listing: finding.witness.as_deref().unwrap_or_default(),
        finding: Some(finding),
    }
}

fn problem(problem: &Problem, shows_all: bool) -> Item<'_> {
    let (label, lead) = match problem.kind {
        ProblemKind::NoInitialState => ("no initial state", "Every start is ruled out by"),
        ProblemKind::NoFairPath => ("no fair run", "A run has to meet"),
        ProblemKind::Deadlock => ("deadlock", "The next step is blocked by"),
        ProblemKind::WrongExample => ("wrong example", ""),
        ProblemKind::Conflict => ("conflict", "-"),
        ProblemKind::NeverOccurs => ("never occurs", "It is blocked by"),
    };
    let own = problem.line.map(|line| Place { file: problem.model.clone(), line });
    Item {
        status: Status::Failed,
        rule: name_of(problem.kind),
        label: label.to_string(),
        id: &problem.model,
        title: "",
        place: own
            .or(problem.constraints.first().map(|quote| quote.place.clone()))
            .or(Some(Place { file: problem.model.clone(), line: 1 })),
        is_quiet: false,
        paragraphs: vec![problem.message.clone()],
        diagrams: problem.trace.iter().map(|run| Diagram::of(run, "", shows_all)).collect(),
        causes: causes(lead, &problem.constraints),
        listing: "",
        finding: None,
    }
}
