//! `analyze`: the entries of a catalog against each other, with no model.

mod analysis;
mod members;

use std::path::Path;
use std::time::Duration;

use specpat_engine::{LtlSolver, Pool};

use self::analysis::Analysis;
use self::members::{Awaited, add_tests, enrol};
use super::examples::wrong_examples;
use super::workspace::{Workspace, nothing_decided, unless_invalid};
use crate::input::BadInput;
use crate::report::{Analyzed, Consistency, Report};
use crate::spec::{Requirement, Spec};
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
}
