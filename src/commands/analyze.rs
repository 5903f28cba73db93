//! `analyze`: the entries of a catalog against each other, with no model.

use std::path::Path;
use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use specpat_engine::model::Formula;
use specpat_engine::source::Sources;
use specpat_engine::{Budget, Claim, FormulaId, LtlSolver, Pool, Satisfied, Searched};

use super::examples::wrong_examples;
use super::workspace::{Workspace, nothing_decided, unless_invalid};
use crate::input::BadInput;
use crate::report::{
    Analyzed, Consistency, Place, Problem, ProblemKind, Quote, Remark, RemarkKind, Report, Run, Standing, Verdict,
};
use crate::spec::{Condition, Premise, Requirement, Spec};
use crate::words::subject::{quote, subject};
use crate::words::vacuity::missing;

/// The time for each question after the first, unless the user gives one. There are thousands of them.
const PATIENCE: Duration = Duration::from_secs(10);

/// A sentence spells out at most this many ids.
const MAX_LISTED: usize = 8;

/// How far to analyze.
#[derive(Clone, Copy, Default)]
pub struct Analyze {
    /// Not to look for dead entries, and for conditions that never occur.
    pub skip_dead: bool,
    /// Not to look for redundant entries.
    pub skip_redundancy: bool,
    /// Whether a redundant entry fails the run.
    pub deny_redundant: bool,
}

/// An entry that takes part.
struct Member<'a> {
    requirement: &'a Requirement,
    result: &'a mut Analyzed,
    /// Each of its premises, with the formula which says that a run does not meet it.
    premises: Vec<(&'a Premise, FormulaId)>,
}

/// The members, each by its own formula.
type Members<'a> = IndexMap<FormulaId, Member<'a>>;

/// A condition that entries wait for.
struct Awaited<'a> {
    condition: &'a Condition,
    /// The formula which says that it occurs.
    occurs: FormulaId,
    users: Vec<FormulaId>,
}

struct Analysis<'a> {
    solver: LtlSolver,
    budget: Budget,
    members: Members<'a>,
    everyone: Vec<FormulaId>,
    sources: &'a Sources,
    report: Report<Analyzed>,
}

impl Workspace {
    /// Looks for conflicts, dead entries and redundant ones.
    pub fn analyze(&mut self, path: &Path, how: Analyze) -> Result<Report<Analyzed>, BadInput> {
        let catalog = self.open(path, None)?;
        let spec = Spec::of(&catalog)?;
        let sources = &self.sources;
        let problems = wrong_examples(&spec, sources)?;

        let open_result = |entry| Analyzed::new(subject(entry, Some(spec.signature()), sources));
        let mut results: Vec<(&Requirement, Analyzed)> =
            spec.entries().map(|requirement| (requirement, open_result(requirement.entry()))).collect();
        let mut pool = Pool::default();
        let mut members = enrol(&mut results, &mut pool);
        let awaited = if how.skip_dead { Vec::new() } else { add_tests(&mut members, &mut pool) };
        let solver = match unless_invalid(LtlSolver::new(spec.signature(), pool, &self.options))? {
            Ok(solver) => solver,
            Err(stop) => return Ok(nothing_decided(&stop)),
        };

        let mut analysis = Analysis {
            solver,
            budget: self.options.budget.clone(),
            everyone: members.keys().copied().collect(),
            members,
            sources,
            report: Report { problems, undecided: catalog.unproved, ..Report::default() },
        };
        analysis.run(&awaited, how);
        let mut report = analysis.report;

        // After a conflict, nothing is said about the entries that have no part in it.
        let results = results.into_iter().map(|(_, result)| result);
        report.results = results.filter(|result| result.standing.is_some() || result.reason.is_some()).collect();
        Ok(report)
    }
}

/// Puts each entry that can take part into the pool, and says why the others are left out.
fn enrol<'a>(results: &'a mut [(&Requirement, Analyzed)], pool: &mut Pool) -> Members<'a> {
    let mut members = Members::new();
    for (requirement, result) in results {
        if requirement.entry().expect == Verdict::Fails {
            result.conclude(Standing::LeftOut, "It is expected to fail, so it demands nothing.");
        } else if let Some(linear) = &requirement.forms().linear {
            members.insert(pool.add(linear.clone()), Member { requirement, result, premises: Vec::new() });
        } else {
            result.conclude(Standing::LeftOut, "It speaks of several runs at once, which only a model can settle.");
        }
    }
    members
}

/// Adds the formulas that find dead entries, and conditions that never occur.
fn add_tests<'a>(members: &mut Members<'a>, pool: &mut Pool) -> Vec<Awaited<'a>> {
    let mut awaited = IndexMap::<&Formula, Awaited<'a>>::new();
    for (&id, member) in members {
        for premise in member.requirement.premises() {
            if let Some(untested) = premise.untested.linear() {
                member.premises.push((premise, pool.add(untested)));
            }
        }
        if member.requirement.entry().expect == Verdict::Vacuous {
            continue;
        }

        for condition in member.requirement.conditions().iter().filter(|condition| condition.role.must_occur()) {
            let Awaited { users, .. } = awaited.entry(&condition.formula).or_insert_with(|| Awaited {
                condition,
                occurs: pool.add(condition.formula.eventually()),
                users: Vec::new(),
            });
            if users.last() != Some(&id) {
                users.push(id);
            }
        }
    }
    awaited.into_values().collect()
}

impl Analysis<'_> {
    fn run(&mut self, awaited: &[Awaited<'_>], how: Analyze) {
        if self.members.is_empty() {
            self.report.undecided.push("No entry can take part, so nothing was analyzed.".to_string());
        }
        let consistency = self.consistency().unwrap_or_else(|stop| {
            self.report.undecided.push(format!("Whether the entries are consistent is unknown: {stop}."));
            Consistency::Unknown
        });
        let is_consistent = matches!(consistency, Consistency::Witness(_));
        self.report.overall.consistency = Some(consistency);
        if !is_consistent {
            return;
        }

        self.budget.timeout.get_or_insert(PATIENCE);
        for condition in awaited {
            self.find_never_occurring(condition);
        }
        for member in self.everyone.clone() {
            self.find_dead(member);
        }
        if !how.skip_redundancy {
            self.find_redundant(how.deny_redundant);
        }
    }

    fn quotes(&self, members: &[FormulaId]) -> Vec<Quote> {
        members.iter().map(|member| quote(self.members[member].requirement.entry(), self.sources)).collect()
    }

    /// The ids in a sentence, of which only the first few are spelled out.
    fn listed(&self, members: &[FormulaId]) -> String {
        let shown = members.iter().take(MAX_LISTED);
        let ids: Vec<&str> = shown.map(|member| self.members[member].requirement.entry().id.as_str()).collect();
        match members.len() - ids.len() {
            0 => ids.join(", "),
            more => format!("{} and {more} more", ids.join(", ")),
        }
    }

    fn result(&mut self, member: FormulaId) -> &mut Analyzed {
        self.members[&member].result
    }

    fn remark(&mut self, member: FormulaId, kind: RemarkKind, message: String, because: &[FormulaId]) {
        let because = self.quotes(because);
        self.result(member).remarks.push(Remark { kind, message, because });
    }

    /// The members that rule out `goal`, if any do: of those `among`, or of all.
    fn blockers(&mut self, goal: Claim, among: Option<&[FormulaId]>) -> Searched<Option<Vec<FormulaId>>> {
        Ok(match self.solver.satisfy(&[goal], among.unwrap_or(&self.everyone), &self.budget)? {
            Satisfied::By(_) => None,
            Satisfied::Never(blamed) => Some(blamed),
        })
    }

    fn consistency(&mut self) -> Searched<Consistency> {
        match self.solver.satisfy(&[], &self.everyone, &self.budget)? {
            Satisfied::By(example) => {
                let trace = self.solver.trace(&example, self.everyone.iter().copied().map(Claim::that))?;
                self.solver.start_from(&example);
                for member in self.members.values_mut() {
                    member.result.standing = Some(Standing::Consistent);
                }
                Ok(Consistency::Witness(Box::new(Run::new(&trace))))
            }
            Satisfied::Never(conflict) => {
                let mut ids = Vec::new();
                for &member in &conflict {
                    self.result(member).standing = Some(Standing::Conflicting);
                    ids.push(self.result(member).subject.id.clone());
                }

                let listed = self.listed(&conflict);
                let message =
                    format!("No run satisfies all of {listed}. Without any one of them, the rest can be met.");
                let constraints = self.quotes(&conflict);
                let place = constraints.first().expect("any run satisfies no entries").place.clone();
                self.report
                    .problems
                    .push(Problem { constraints, ..Problem::at(ProblemKind::Conflict, place, message) });
                Ok(Consistency::Conflict(ids))
            }
        }
    }

    fn find_never_occurring(&mut self, Awaited { condition, occurs, users }: &Awaited<'_>) {
        let written = &condition.written;
        match self.blockers(Claim::that(*occurs), None) {
            Ok(None) => {}
            Ok(Some(blamed)) => {
                let runs = if blamed.is_empty() { "on any run at all" } else { "on a run that satisfies the entries" };
                let message = format!("`{written}` can never occur {runs}. It is used by {}.", self.listed(users));
                let problem = Problem::at(ProblemKind::NeverOccurs, Place::of(written.span(), self.sources), message);
                self.report.problems.push(Problem { constraints: self.quotes(&blamed), ..problem });
            }
            Err(stop) => self.report.undecided.push(format!("Whether `{written}` can occur is unknown: {stop}.")),
        }
    }

    fn find_dead(&mut self, member: FormulaId) {
        let requirement = self.members[&member].requirement;
        for (premise, untested) in self.members[&member].premises.clone() {
            match self.blockers(Claim::against(untested), None) {
                Ok(None) => {}
                Ok(Some(blamed)) => {
                    let is_expected = requirement.entry().expect == Verdict::Vacuous;
                    let result = self.result(member);
                    result.standing = Some(Standing::Dead { is_expected });
                    result.reason = None;

                    let clause = missing(requirement, premise);
                    let message = format!("No run that satisfies the entries puts it to the test: {clause}.");
                    return self.remark(member, RemarkKind::Dead, message, &blamed);
                }
                Err(stop) => self.result(member).leave_open(format!("Whether it is dead is undecided: {stop}.")),
            }
        }
    }

    fn find_redundant(&mut self, is_denied: bool) {
        let mut twins = FxHashMap::<_, Vec<FormulaId>>::default();
        for &member in &self.everyone {
            twins.entry(self.solver.fingerprint(member)).or_default().push(member);
        }

        for member in self.everyone.clone() {
            let is_open = self.result(member).standing == Some(Standing::Consistent);
            let twin = twins[&self.solver.fingerprint(member)].iter().copied().find(|&other| other != member);
            // A dead entry follows from what blocks it, which has been said.
            let found = match twin {
                Some(twin) => Ok(Some((RemarkKind::Duplicate, vec![twin]))),
                None if is_open => self.implication(member),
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
                    self.remark(member, kind, message, &others);
                    if is_open {
                        self.result(member).standing = Some(Standing::Redundant { is_denied });
                    }
                }
                Err(stop) => self.result(member).leave_open(format!("Whether it is redundant is undecided: {stop}.")),
            }
        }
    }

    /// How `member` follows from the others, and from which, if it does.
    fn implication(&mut self, member: FormulaId) -> Searched<Option<(RemarkKind, Vec<FormulaId>)>> {
        let others: Vec<FormulaId> = self.everyone.iter().copied().filter(|&other| other != member).collect();
        let Some(blamed) = self.blockers(Claim::against(member), Some(&others))? else { return Ok(None) };
        let kind = match blamed[..] {
            [] => RemarkKind::AlwaysTrue,
            [other] if self.blockers(Claim::against(other), Some(&[member]))?.is_some() => RemarkKind::Duplicate,
            _ => RemarkKind::Implied,
        };
        Ok(Some((kind, blamed)))
    }
}
