//! `analyze`: the entries of a catalog against each other, with no model.

mod analysis;
mod members;

use std::path::Path;
use std::time::Duration;

use specpat_engine::{LtlSolver, Pool};

use self::analysis::Analysis;
use self::members::{Awaited, Member, Members, add_tests, enrol};
use super::examples::wrong_examples;
use super::parallel::{answer_all, for_one_core};
use super::workspace::{Workspace, nothing_decided, unless_invalid};
use crate::input::BadInput;
use crate::report::{Analyzed, Consistency, Report, Standing};
use crate::spec::Spec;
use crate::words::subject::subject;

/// The time for each question after the first, unless the user gives one. There are thousands of them.
const PATIENCE: Duration = Duration::from_secs(10);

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

impl Workspace {
    /// Looks for conflicts, dead entries and redundant ones.
    pub fn analyze(&mut self, path: &Path, how: Analyze) -> Result<Report<Analyzed>, BadInput> {
        let catalog = self.open(path, None)?;
        let spec = Spec::of(&catalog)?;
        let ledger = self.ledger::<Analyzed>();
        let sources = &self.sources;
        let problems = wrong_examples(&spec, sources)?;
        ledger.append(Report { problems, undecided: catalog.unproved.clone(), ..Report::default() });

        let mut pool = Pool::default();
        let mut members = Members::new();
        for requirement in spec.entries() {
            let result = Analyzed::new(subject(requirement.entry(), Some(spec.signature()), sources));
            members.extend(enrol(requirement, result, &ledger, &mut pool));
        }
        let awaited = if how.skip_dead { Vec::new() } else { add_tests(&mut members, &mut pool) };
        let solver = match unless_invalid(LtlSolver::new(spec.signature(), pool, &self.options))? {
            Ok(solver) => solver,
            Err(stop) => {
                ledger.close();
                return Ok(nothing_decided(&stop));
            }
        };

        let mut analysis = Analysis {
            solver,
            budget: for_one_core(&self.options.budget),
            everyone: members.keys().copied().collect(),
            members,
            sources,
            ledger: &ledger,
        };
        analysis.run(&awaited, how, self.options.budget.jobs);

        // After a conflict, nothing is said about the entries that have no part in it.
        let mut report = ledger.close();
        report.results.retain(|result| result.standing.is_some() || result.reason.is_some());
        Ok(report)
    }
}

impl Analysis<'_> {
    fn run(&mut self, awaited: &[Awaited<'_>], how: Analyze, jobs: usize) {
        if self.members.is_empty() {
            self.leave_undecided("No entry can take part, so nothing was analyzed.".to_string());
        }
        let consistency = self.consistency().unwrap_or_else(|stop| {
            self.leave_undecided(format!("Whether the entries are consistent is unknown: {stop}."));
            Consistency::Unknown
        });
        let is_consistent = matches!(consistency, Consistency::Witness(_));
        self.ledger.amend(|report| report.overall.consistency = Some(consistency));
        if !is_consistent {
            for Member { ticket, result, .. } in self.members.values().filter(|member| member.result.standing.is_some())
            {
                self.ledger.post(*ticket, result.clone());
            }
            return;
        }

        self.budget.timeout.get_or_insert(PATIENCE);
        for finding in answer_all(awaited, jobs, |condition| self.never_occurring(condition)) {
            match finding {
                Ok(problem) => self.ledger.amend(|report| report.problems.extend(problem)),
                Err(sentence) => self.leave_undecided(sentence),
            }
        }

        let twins = self.twins();
        answer_all(&self.everyone, jobs, |&id| {
            let member = &self.members[&id];
            let mut result = member.result.clone();
            result.standing.get_or_insert(Standing::Consistent);

            self.find_dead(member, &mut result);
            // An entry that demands more than its formula says may imply others, but is never known to follow from them.
            if !how.skip_redundancy && member.is_exact {
                self.find_redundant(id, twins.get(&id).copied(), how.deny_redundant, &mut result);
            }
            self.ledger.post(member.ticket, result);
        });
    }

    fn leave_undecided(&self, sentence: String) {
        self.ledger.amend(|report| report.undecided.push(sentence));
    }
}
