//! What the results of all commands have in common, so that each format is written once for all of them.

use std::fmt::Debug;

use super::analyze::{AnalyzeOverall, Analyzed, Consistency};
use super::check::{CheckOverall, CheckedProperty};
use super::crosscheck::{Agreement, Crosschecked};
use super::diff::Compared;
use super::merged::{MergeOverall, Merged, Undecided};
use super::remark::Remark;
use super::run::Run;
use super::shard::Shard;
use super::status::Status;
use super::subject::Subject;
use super::verify::{Verified, VerifyOverall};

/// The type of result that a command gives. It cannot be implemented outside this crate.
pub trait Finding {
    /// What the command says beside its results.
    type Overall: Clone + Debug + Default;

    #[doc(hidden)]
    fn view(&self) -> View<'_>;

    #[doc(hidden)]
    fn view_overall(overall: &Self::Overall) -> OverallView<'_>;
}

/// A borrowed result of any command.
#[derive(Clone, Copy)]
pub enum View<'a> {
    Verify(&'a Verified),
    Check(&'a CheckedProperty),
    Analyze(&'a Analyzed),
    Diff(&'a Compared),
    Crosscheck(&'a Crosschecked),
    Undecided(&'a Undecided),
}

/// What any command says beside its results.
#[derive(Clone, Copy, Default)]
pub struct OverallView<'a> {
    pub consistency: Option<&'a Consistency>,
    pub reachable_states: Option<&'a str>,
    pub shard: Option<&'a Shard>,
}

impl<'a> View<'a> {
    pub fn status(self) -> Status {
        match self {
            View::Verify(result) => result.status(),
            View::Check(result) => result.status(),
            View::Analyze(result) => result.status(),
            View::Diff(result) => result.status(),
            View::Crosscheck(result) => result.status(),
            View::Undecided(_) => Status::Undecided,
        }
    }

    pub fn subject(self) -> &'a Subject {
        match self {
            View::Verify(result) => &result.subject,
            View::Check(result) => &result.subject,
            View::Analyze(result) => &result.subject,
            View::Diff(result) => &result.subject,
            View::Crosscheck(result) => &result.subject,
            View::Undecided(result) => &result.subject,
        }
    }

    pub fn reason(self) -> Option<&'a str> {
        match self {
            View::Verify(result) => result.reason.as_deref(),
            View::Check(result) => result.reason.as_deref(),
            View::Analyze(result) => result.reason.as_deref(),
            View::Diff(result) => result.reason.as_deref(),
            View::Crosscheck(result) => result.reason.as_deref(),
            View::Undecided(result) => result.reason.as_deref(),
        }
    }

    pub fn remarks(self) -> &'a [Remark] {
        match self {
            View::Verify(result) => &result.remarks,
            View::Analyze(result) => &result.remarks,
            View::Undecided(result) => &result.remarks,
            View::Check(_) | View::Diff(_) | View::Crosscheck(_) => &[],
        }
    }

    pub fn trace(self) -> Option<&'a Run> {
        match self {
            View::Verify(result) => result.trace.as_ref(),
            View::Check(result) => result.trace.as_ref(),
            View::Diff(result) => result.trace.as_ref(),
            View::Analyze(_) | View::Crosscheck(_) | View::Undecided(_) => None,
        }
    }

    pub fn converse(self) -> Option<&'a Run> {
        match self {
            View::Diff(result) => result.converse.as_ref(),
            View::Verify(_) | View::Check(_) | View::Analyze(_) | View::Crosscheck(_) | View::Undecided(_) => None,
        }
    }

    /// The trace, and then its converse.
    pub fn runs(self) -> impl Iterator<Item = &'a Run> {
        self.trace().into_iter().chain(self.converse())
    }

    /// The text of a model that tells two forms apart.
    pub fn witness(self) -> Option<&'a str> {
        if let View::Crosscheck(Crosschecked { agreement: Some(Agreement::Different { witness }), .. }) = self {
            Some(witness)
        } else {
            None
        }
    }
}

impl Finding for Verified {
    type Overall = VerifyOverall;

    fn view(&self) -> View<'_> {
        View::Verify(self)
    }

    fn view_overall(overall: &VerifyOverall) -> OverallView<'_> {
        OverallView { shard: overall.shard.as_ref(), ..OverallView::default() }
    }
}

impl Finding for CheckedProperty {
    type Overall = CheckOverall;

    fn view(&self) -> View<'_> {
        View::Check(self)
    }

    fn view_overall(overall: &CheckOverall) -> OverallView<'_> {
        OverallView { reachable_states: overall.reachable_states.as_deref(), ..OverallView::default() }
    }
}

impl Finding for Analyzed {
    type Overall = AnalyzeOverall;

    fn view(&self) -> View<'_> {
        View::Analyze(self)
    }

    fn view_overall(overall: &AnalyzeOverall) -> OverallView<'_> {
        OverallView { consistency: overall.consistency.as_ref(), ..OverallView::default() }
    }
}

impl Finding for Compared {
    type Overall = ();

    fn view(&self) -> View<'_> {
        View::Diff(self)
    }

    fn view_overall((): &()) -> OverallView<'_> {
        OverallView::default()
    }
}

impl Finding for Crosschecked {
    type Overall = ();

    fn view(&self) -> View<'_> {
        View::Crosscheck(self)
    }

    fn view_overall((): &()) -> OverallView<'_> {
        OverallView::default()
    }
}

impl Finding for Merged {
    type Overall = MergeOverall;

    fn view(&self) -> View<'_> {
        match self {
            Merged::Verify(result) => View::Verify(result),
            Merged::Check(result) => View::Check(result),
            Merged::Analyze(result) => View::Analyze(result),
            Merged::Diff(result) => View::Diff(result),
            Merged::Crosscheck(result) => View::Crosscheck(result),
            Merged::Undecided(result) => View::Undecided(result),
        }
    }

    fn view_overall(overall: &MergeOverall) -> OverallView<'_> {
        OverallView {
            consistency: overall.consistency.as_ref(),
            reachable_states: overall.reachable_states.as_deref(),
            shard: None,
        }
    }
}
