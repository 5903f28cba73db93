//! The questions of an analysis, and the words for their answers.

use rustc_hash::FxHashMap;
use specpat_engine::source::Sources;
use specpat_engine::{Budget, Claim, FormulaId, LtlSolver, Satisfied, Searched};

use super::members::{Awaited, Member, Members};
use crate::report::{
    Analyzed, Consistency, Ledger, Place, Problem, ProblemKind, Quote, Remark, RemarkKind, Run, Standing, Verdict,
};
use crate::words::subject::quote;
use crate::words::vacuity::missing;

/// A sentence spells out at most this many ids.
const MAX_LISTED: usize = 8;

pub struct Analysis<'a> {
    pub solver: LtlSolver,
    pub budget: Budget,
    pub members: Members<'a>,
    pub everyone: Vec<FormulaId>,
    pub sources: &'a Sources,
    pub ledger: &'a Ledger<Analyzed>,
}

impl Analysis<'_> {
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

    fn remark(&self, kind: RemarkKind, message: String, because: &[FormulaId]) -> Remark {
        Remark { kind, message, because: self.quotes(because) }
    }

    /// The members that rule out `goal`, if any do: of those `among`, or of all.
    fn blockers(&self, goal: Claim, among: Option<&[FormulaId]>) -> Searched<Option<Vec<FormulaId>>> {
        Ok(match self.solver.satisfy(&[goal], among.unwrap_or(&self.everyone), &self.budget)? {
            Satisfied::By(_) => None,
            Satisfied::Never(blamed) => Some(blamed),
        })
    }

    pub fn consistency(&mut self) -> Searched<Consistency> {
        let example = match self.solver.satisfy(&[], &self.everyone, &self.budget)? {
            Satisfied::By(example) => example,
            Satisfied::Never(conflict) => return self.report_conflict(conflict),
        };
        let trace = self.solver.trace(&example, self.everyone.iter().copied().map(Claim::that))?;
        self.solver.start_from(&example);
        if let Some(conflict) = self.impossibility(&self.everyone)? {
            return self.report_conflict(conflict);
        }
        Ok(Consistency::Witness(Box::new(Run::new(&trace))))
    }

    /// One of the members `among`, with those that rule out a run which it demands.
    fn impossibility(&self, among: &[FormulaId]) -> Searched<Option<Vec<FormulaId>>> {
        for &member in among {
            for &possibility in &self.members[&member].possibilities {
                if let Some(mut conflict) = self.blockers(Claim::that(possibility), Some(among))? {
                    conflict.push(member);
                    conflict.sort_unstable();
                    conflict.dedup();
                    return Ok(Some(conflict));
                }
            }
        }
        Ok(None)
    }

    /// A conflict is minimal for the question that found it, but a part of it may rule out another possibility.
    fn smallest_conflict(&self, mut conflict: Vec<FormulaId>) -> Searched<Vec<FormulaId>> {
        for spare in conflict.clone() {
            let rest: Vec<FormulaId> = conflict.iter().copied().filter(|&member| member != spare).collect();
            if let Some(smaller) = self.impossibility(&rest)? {
                conflict = smaller;
            }
        }
        Ok(conflict)
    }

    fn report_conflict(&mut self, conflict: Vec<FormulaId>) -> Searched<Consistency> {
        let conflict = self.smallest_conflict(conflict)?;
        let mut ids = Vec::new();
        for &member in &conflict {
            let result = &mut self.members[&member].result;
            result.standing = Some(Standing::Conflicting);
            result.reason = None;
            ids.push(result.subject.id.clone());
        }

        let listed = self.listed(&conflict);
        let message = if conflict.iter().all(|member| self.members[member].is_exact) {
            format!("No run satisfies all of {listed}. Without any one of them, the rest can be met.")
        } else {
            format!("No model satisfies all of {listed}: together they rule out a run that one of them asks for.")
        };
        let constraints = self.quotes(&conflict);
        let place = constraints.first().expect("any run satisfies no entries").place.clone();
        let problem = Problem { constraints, ..Problem::at(ProblemKind::Conflict, place, message) };
        self.ledger.amend(|report| report.problems.push(problem));
        Ok(Consistency::Conflict(ids))
    }

    /// The problem, if a condition can never occur. The error is a sentence on why that is unknown.
    pub fn never_occurring(
        &self,
        Awaited { condition, occurs, users }: &Awaited<'_>,
    ) -> Result<Option<Problem>, String> {
        let written = &condition.written;
        let blockers = self.blockers(Claim::that(*occurs), None);
        let Some(blamed) = blockers.map_err(|stop| format!("Whether `{written}` can occur is unknown: {stop}."))?
        else {
            return Ok(None);
        };

        let runs = if blamed.is_empty() { "on any run at all" } else { "on a run that satisfies the entries" };
        let message = format!("`{written}` can never occur {runs}. It is used by {}.", self.listed(users));
        let problem = Problem::at(ProblemKind::NeverOccurs, Place::of(written.span(), self.sources), message);
        Ok(Some(Problem { constraints: self.quotes(&blamed), ..problem }))
    }

    pub fn find_dead(&self, Member { requirement, premises, .. }: &Member<'_>, result: &mut Analyzed) {
        for &(premise, untested) in premises {
            match self.blockers(Claim::against(untested), None) {
                Ok(None) => {}
                Ok(Some(blamed)) => {
                    let is_expected = requirement.entry().expect == Verdict::Vacuous;
                    result.standing = Some(Standing::Dead { is_expected });
                    result.reason = None;

                    let clause = missing(requirement, premise);
                    let message = format!("No run that satisfies the entries puts it to the test: {clause}.");
                    return result.remarks.push(self.remark(RemarkKind::Dead, message, &blamed));
                }
                Err(stop) => result.leave_open(format!("Whether it is dead is undecided: {stop}.")),
            }
        }
    }

    /// For each exact member that differs from others only in how it is written, the first of those.
    pub fn twins(&self) -> FxHashMap<FormulaId, FormulaId> {
        let mut firsts = FxHashMap::default();
        let mut twins = FxHashMap::default();
        for &member in self.everyone.iter().filter(|member| self.members[*member].is_exact) {
            let first = *firsts.entry(self.solver.fingerprint(member)).or_insert(member);
            if first != member {
                twins.insert(member, first);
                twins.entry(first).or_insert(member);
            }
        }
        twins
    }

    pub fn find_redundant(&self, member: FormulaId, twin: Option<FormulaId>, is_denied: bool, result: &mut Analyzed) {
        // A dead entry follows from what blocks it, which has been said.
        let is_open = result.standing == Some(Standing::Consistent);
        let found = match twin {
            Some(twin) => Ok(Some((RemarkKind::Duplicate, vec![twin]))),
            None if is_open => self.implication(member),
            None => return,
        };

        match found {
            Ok(None) => {}
            Ok(Some((kind, others))) => {
                let message = match kind {
                    RemarkKind::AlwaysTrue => "It is true of every run, so it demands nothing.".to_string(),
                    RemarkKind::Duplicate => format!("It says the same as {}.", self.listed(&others)),
                    _ => format!("It follows from {}.", self.listed(&others)),
                };
                result.remarks.push(self.remark(kind, message, &others));
                if is_open {
                    result.standing = Some(Standing::Redundant { is_denied });
                }
            }
            Err(stop) => result.leave_open(format!("Whether it is redundant is undecided: {stop}.")),
        }
    }

    /// How `member` follows from the others, and from which, if it does.
    fn implication(&self, member: FormulaId) -> Searched<Option<(RemarkKind, Vec<FormulaId>)>> {
        let others: Vec<FormulaId> = self.everyone.iter().copied().filter(|&other| other != member).collect();
        let Some(blamed) = self.blockers(Claim::against(member), Some(&others))? else { return Ok(None) };
        let kind = match blamed[..] {
            [] => RemarkKind::AlwaysTrue,
            [other] if !self.members[&other].is_exact => RemarkKind::Implied,
            [other] if self.blockers(Claim::against(other), Some(&[member]))?.is_some() => RemarkKind::Duplicate,
            _ => RemarkKind::Implied,
        };
        Ok(Some((kind, blamed)))
    }
}
