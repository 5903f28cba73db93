//! Judges the entries of a catalog against each other, with no model.

use std::path::Path;
use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use specpat_engine::model::{Checked, Formula, Logic, Model};
use specpat_engine::source::Sources;
use specpat_engine::syntax::{Expr, Modality};
use specpat_engine::{Claim, Satisfied, Searched, Theory};

use super::examples::wrong_examples;
use super::{Workspace, quote, subject_of, vacuity};
use crate::catalog::{Body, Condition, Entry};
use crate::input::BadInput;
use crate::report::{
    Analyzed, Consistency, Place, Problem, ProblemKind, Quote, Remark, RemarkKind, Report, Run, Standing, Verdict,
};

/// The time for each question after the first, unless the user gives one. There are thousands of them.
const PATIENCE: Duration = Duration::from_secs(10);

/// How far to analyze.
#[derive(Clone, Copy, Default)]
pub struct Analyze {
    pub skip_dead: bool,
    pub skip_redundancy: bool,
    /// Whether a redundant entry fails the run.
    pub deny_redundant: bool,
}

/// An entry that takes part. Its own formula has the same index as it does.
struct Member<'a> {
    entry: &'a Entry,
    finding: &'a mut Analyzed,
    /// The formula which says that no run tests it, and the words for that.
    untested: Option<(usize, String)>,
}

/// A condition that entries wait for.
struct Awaited<'a> {
    /// The formula which says that it occurs.
    formula: usize,
    condition: &'a Condition,
    users: Vec<usize>,
}

struct Analysis<'a> {
    theory: Theory,
    members: Vec<Member<'a>>,
    everyone: Vec<usize>,
    sources: &'a Sources,
    report: Report<Analyzed>,
}

impl Workspace {
    /// Looks for conflicts, dead entries and redundant ones.
    pub fn analyze(&mut self, path: &Path, how: Analyze) -> Result<Report<Analyzed>, BadInput> {
        let catalog = self.open(path, None)?;
        let (mut model, sources) = (catalog.signals()?, &self.sources);
        let problems = wrong_examples(catalog.entries(), &mut model, sources)?;
        let mut results: Vec<Analyzed> =
            catalog.entries().map(|entry| Analyzed::new(subject_of(entry, sources))).collect();
        let (mut members, mut formulas) = (Vec::new(), Vec::new());
        for (entry, finding) in catalog.entries().zip(&mut results) {
            match entry.linear() {
                _ if entry.expect == Verdict::Fails => {
                    finding.conclude(Standing::LeftOut, "It is expected to fail, so it demands nothing.")
                }
                None => finding
                    .conclude(Standing::LeftOut, "It speaks of several runs at once, which only a model can settle."),
                Some(ltl) => {
                    formulas.push(model.formula(&ltl, Logic::Ltl)?);
                    members.push(Member { entry, finding, untested: None });
                }
            }
        }
        let awaited = if how.skip_dead { Vec::new() } else { add_tests(&mut members, &mut formulas, &mut model)? };
        let (theory, everyone) = (Theory::new(model, &formulas, self.options.clone())?, (0..members.len()).collect());
        let mut analysis =
            Analysis { theory, members, everyone, sources, report: Report { problems, ..Report::default() } };
        if analysis.members.is_empty() {
            analysis.report.undecided.push("No entry can take part, so nothing was analyzed.".to_string());
        }
        let is_consistent = analysis.consistency();
        if is_consistent {
            analysis.theory.options_mut().timeout.get_or_insert(PATIENCE);
            awaited.iter().for_each(|awaited| analysis.occurrence(awaited));
            (0..analysis.members.len()).filter(|_| !how.skip_dead).for_each(|index| analysis.liveness(index));
            if !how.skip_redundancy {
                analysis.redundancy(how.deny_redundant);
            }
        }
        let report = analysis.report;
        // After a conflict, nothing is said about the entries that have no part in it.
        results.retain(|finding| is_consistent || finding.standing.is_some());
        Ok(Report { results, ..report })
    }
}

/// Adds the formulas that find dead entries and conditions.
fn add_tests<'a>(
    members: &mut [Member<'a>],
    formulas: &mut Vec<Formula>,
    model: &mut Model,
) -> Checked<Vec<Awaited<'a>>> {
    let mut awaited = IndexMap::<&Expr, Awaited<'a>>::new();
    for (index, member) in members.iter_mut().enumerate() {
        if let Some(test) = vacuity::test(member.entry, &formulas[index], model)? {
            member.untested = Some((formulas.len(), test.missing));
            formulas.push(test.untested);
        }
        let Body::Pattern { shape, conditions, .. } = &member.entry.body else { continue };
        // What an entry forbids or limits may well never occur.
        let is_limited = |hole: &str| {
            hole == "without"
                || (hole == "condition" && ["absence", "bounded_existence"].contains(&&*shape.pattern.name))
        };
        for condition in
            conditions.iter().filter(|found| !is_limited(&found.hole) && member.entry.expect != Verdict::Vacuous)
        {
            let found = awaited.entry(&condition.expr).or_insert(Awaited {
                formula: formulas.len(),
                condition,
                users: Vec::new(),
            });
            if found.users.is_empty() {
                formulas.push(model.formula(
                    &condition.expr.temporal(None, Modality::Eventually, [condition.expr.clone()]),
                    Logic::Ltl,
                )?);
            }
            found.users.extend((found.users.last() != Some(&index)).then_some(index));
        }
    }
    Ok(awaited.into_values().collect())
}

impl Analysis<'_> {
    fn quotes(&self, indices: &[usize]) -> Vec<Quote> {
        indices.iter().map(|&index| quote(self.members[index].entry, self.sources)).collect()
    }

    /// The ids in a sentence, of which only the first few are spelled out.
    fn listed(&self, indices: &[usize]) -> String {
        let ids: Vec<&str> = indices.iter().take(8).map(|&index| self.members[index].entry.id.as_str()).collect();
        ids.join(", ")
            + &if indices.len() > ids.len() {
                format!(" and {} more", indices.len() - ids.len())
            } else {
                String::new()
            }
    }

    fn remark(&mut self, index: usize, kind: RemarkKind, message: String, because: &[usize]) {
        let because = self.quotes(because);
        self.members[index].finding.remarks.push(Remark { kind, message, because });
    }

    /// The entries of `pool` that rule out `goal`, if any do.
    fn blockers(&mut self, goal: Claim, pool: Option<&[usize]>) -> Searched<Option<Vec<usize>>> {
        Ok(match self.theory.satisfy(&[goal], pool.unwrap_or(&self.everyone))? {
            Satisfied::By(_) => None,
            Satisfied::Never(blamed) => Some(blamed),
        })
    }

    fn consistency(&mut self) -> bool {
        let outcome = self.theory.satisfy(&[], &self.everyone).and_then(|outcome| {
            let found;
            match outcome {
                Satisfied::By(example) => {
                    let trace = self.theory.trace(&example, self.everyone.iter().copied().map(Claim::that))?;
                    found = Consistency::Witness(Box::new(Run::new(self.theory.model(), &trace)));
                    self.theory.start_from(&example);
                    self.members.iter_mut().for_each(|member| member.finding.standing = Some(Standing::Consistent));
                }
                Satisfied::Never(conflict) => {
                    let message = format!(
                        "No run satisfies all of {}. Without any one of them, the rest can be met.",
                        self.listed(&conflict)
                    );
                    let constraints = self.quotes(&conflict);
                    found = Consistency::Conflict(constraints.iter().filter_map(|quote| quote.id.clone()).collect());
                    conflict
                        .iter()
                        .for_each(|&index| self.members[index].finding.standing = Some(Standing::Conflicting));
                    self.report.problems.extend(constraints.first().map(|first| Problem {
                        constraints: constraints.clone(),
                        ..Problem::at(ProblemKind::Conflict, first.place.clone(), message)
                    }));
                }
            }
            Ok(found)
        });
        let found = outcome
            .inspect_err(|stop| {
                self.report.undecided.push(format!("Whether the entries are consistent is unknown: {stop}."))
            })
            .unwrap_or(Consistency::Unknown);
        matches!(self.report.overall.consistency.insert(found), Consistency::Witness(_))
    }

    fn occurrence(&mut self, Awaited { formula, condition, users }: &Awaited<'_>) {
        let written = &condition.written;
        match self.blockers(Claim::that(*formula), None) {
            Ok(None) => {}
            Ok(Some(blamed)) => {
                let cause = if blamed.is_empty() { "on any run at all" } else { "on a run that satisfies the entries" };
                let message = format!("`{written}` can never occur {cause}. It is used by {}.", self.listed(users));
                let problem = Problem::at(ProblemKind::NeverOccurs, Place::of(written.span(), self.sources), message);
                self.report.problems.push(Problem { constraints: self.quotes(&blamed), ..problem });
            }
            Err(stop) => self.report.undecided.push(format!("Whether `{written}` can occur is unknown: {stop}.")),
        }
    }

    fn liveness(&mut self, index: usize) {
        let Member { entry, untested, .. } = &self.members[index];
        let is_expected = entry.expect == Verdict::Vacuous;
        let Some((untested, missing)) = untested.clone() else { return };
        match self.blockers(Claim::against(untested), None) {
            Ok(None) => {}
            Ok(Some(blamed)) => {
                let finding = &mut *self.members[index].finding;
                finding.standing = Some(Standing::Dead { is_expected });
                self.remark(
                    index,
                    RemarkKind::Dead,
                    format!("No run that satisfies the entries puts it to the test: {missing}."),
                    &blamed,
                );
            }
            Err(stop) => self.members[index].finding.leave_open(format!("Whether it is dead is undecided: {stop}.")),
        }
    }

    fn redundancy(&mut self, deny: bool) {
        let mut twins = FxHashMap::<_, Vec<usize>>::default();
        self.everyone.iter().for_each(|&index| twins.entry(self.theory.fingerprint(index)).or_default().push(index));
        for index in 0..self.members.len() {
            let is_open = self.members[index].finding.standing == Some(Standing::Consistent);
            let twin = twins[&self.theory.fingerprint(index)].iter().copied().find(|&other| other != index);
            // A dead entry follows from what blocks it, which has been said.
            let found = match twin {
                Some(twin) => Ok(Some((RemarkKind::Duplicate, vec![twin]))),
                None if is_open => self.implication(index),
                None => continue,
            };
            match found {
                Ok(None) => {}
                Ok(Some((kind, others))) => {
                    let message = match kind {
                        RemarkKind::AlwaysTrue => "It is true of every run, so it demands nothing.".to_string(),
                        RemarkKind::Duplicate => format!("It says the same as {}.", self.listed(&others)),
                        _ => format!("It follows from {}.", self.listed(&others)),
                    };
                    self.remark(index, kind, message, &others);
                    let finding = &mut *self.members[index].finding;
                    if is_open {
                        finding.standing = Some(Standing::Redundant { is_denied: deny });
                    }
                }
                Err(stop) => {
                    self.members[index].finding.leave_open(format!("Whether it is redundant is undecided: {stop}."))
                }
            }
        }
    }

    fn implication(&mut self, index: usize) -> Searched<Option<(RemarkKind, Vec<usize>)>> {
        let others = [&self.everyone[..index], &self.everyone[index + 1..]].concat();
        let Some(blamed) = self.blockers(Claim::against(index), Some(&others))? else { return Ok(None) };
        let kind = match blamed[..] {
            [] => RemarkKind::AlwaysTrue,
            [other] if self.blockers(Claim::against(other), Some(&[index]))?.is_some() => RemarkKind::Duplicate,
            _ => RemarkKind::Implied,
        };
        Ok(Some((kind, blamed)))
    }
}
