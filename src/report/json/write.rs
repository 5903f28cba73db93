//! Writes a report as JSON. The form borrows all text and every run, so none is copied.

use std::borrow::Cow;
use std::io::{self, Write};

use specpat_engine::Distance;

use super::form::{Computed, ConsistencyFields, Document, FORMAT_VERSION, Kind, Record, Word};
use crate::report::analyze::{Consistency, Standing};
use crate::report::check::{Answer, CheckedProperty, PropertyKind};
use crate::report::crosscheck::Agreement;
use crate::report::diff::{Change, ComparedKind};
use crate::report::finding::View;
use crate::report::status::Status;
use crate::report::verdict::Verdict;
use crate::report::whole::ReportView;

pub(crate) fn write(report: &ReportView<'_>, out: &mut dyn Write) -> io::Result<()> {
    let document = Document {
        version: FORMAT_VERSION,
        passed: report.status == Status::Passed,
        problems: report.problems.into(),
        results: report.results.iter().copied().map(record).collect(),
        consistency: report.overall.consistency.map(consistency_fields),
        undecided: report.undecided.into(),
        notes: report.notes.into(),
        reachable_states: report.overall.reachable_states.map(Cow::Borrowed),
        shard: report.overall.shard.map(Cow::Borrowed),
    };

    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}

fn consistency_fields(consistency: &Consistency) -> ConsistencyFields<'_> {
    match consistency {
        Consistency::Witness(run) => {
            ConsistencyFields { consistent: Some(true), witness: Some(Cow::Borrowed(run)), conflict: None }
        }
        Consistency::Conflict(ids) => {
            ConsistencyFields { consistent: Some(false), witness: None, conflict: Some(ids.into()) }
        }
        Consistency::Unknown => ConsistencyFields::default(),
    }
}

fn record(result: View<'_>) -> Record<'_> {
    let subject = result.subject();
    Record {
        id: Cow::Borrowed(&subject.id),
        verdict: verdict_of(result),
        value: value_of(result),
        expected: expected_of(result),
        kind: kind_of(result),
        place: subject.place.as_ref().map(Cow::Borrowed),
        text: subject.text.as_deref().map(Cow::Borrowed),
        tags: Cow::Borrowed(&subject.tags),
        source: subject.source.as_deref().map(Cow::Borrowed),
        meaning: subject.meaning.as_deref().map(Cow::Borrowed),
        formula: subject.formula.as_deref().map(Cow::Borrowed),
        ctl: subject.ctl.as_deref().map(Cow::Borrowed),
        reason: result.reason().map(Cow::Borrowed),
        remarks: Cow::Borrowed(result.remarks()),
        trace: result.trace().map(Cow::Borrowed),
        converse: result.converse().map(Cow::Borrowed),
        witness: result.witness().map(Cow::Borrowed),
    }
}

/// The word for what was found. Only a COMPUTE that has a value has none.
pub(crate) fn verdict_of(result: View<'_>) -> Option<Word> {
    let found = match result {
        View::Verify(result) => result.verdict.map(verdict_word),
        View::Check(result) => match result.answer {
            Some(Answer::Verdict(verdict)) => Some(verdict_word(verdict)),
            Some(Answer::Value(_)) => return None,
            None => None,
        },
        View::Analyze(result) => result.standing.map(standing_word),
        View::Diff(result) => result.change.map(change_word),
        View::Crosscheck(result) => result.agreement.as_ref().map(agreement_word),
        View::Undecided(_) => None,
    };
    Some(found.unwrap_or(Word::Unknown))
}

pub(crate) fn value_of(result: View<'_>) -> Option<Computed> {
    let View::Check(CheckedProperty { answer: Some(Answer::Value(distance)), .. }) = result else { return None };
    Some(match *distance {
        Distance::Steps(steps) => Computed::Steps(steps),
        Distance::Infinite => Computed::Infinity,
        Distance::Undefined => Computed::Undefined,
    })
}

/// The one verdict with which the result passes, where the catalog or a flag has set one.
pub(crate) fn expected_of(result: View<'_>) -> Option<Word> {
    match result {
        View::Verify(result) => Some(verdict_word(result.expected)),
        View::Analyze(result) => match result.standing {
            Some(Standing::Dead { is_expected: true }) => Some(Word::Dead),
            Some(Standing::Redundant { is_denied: true }) => Some(Word::Consistent),
            _ => None,
        },
        View::Diff(result) if result.is_allowed => result.change.map(change_word),
        View::Diff(_) | View::Check(_) | View::Crosscheck(_) | View::Undecided(_) => None,
    }
}

fn kind_of(result: View<'_>) -> Option<Kind> {
    match result {
        View::Check(result) => Some(match result.kind {
            PropertyKind::Ctl => Kind::Ctl,
            PropertyKind::Compute => Kind::Compute,
            PropertyKind::Ltl => Kind::Ltl,
            PropertyKind::Psl => Kind::Psl,
            PropertyKind::Invariant => Kind::Invar,
        }),
        View::Diff(result) => match result.kind {
            ComparedKind::Assumption => Some(Kind::Assumption),
            ComparedKind::Deadlocks => Some(Kind::Deadlocks),
            ComparedKind::Signal => Some(Kind::Signal),
            ComparedKind::Requirement => None,
        },
        View::Verify(_) | View::Analyze(_) | View::Crosscheck(_) | View::Undecided(_) => None,
    }
}

fn verdict_word(verdict: Verdict) -> Word {
    match verdict {
        Verdict::Holds => Word::Holds,
        Verdict::Fails => Word::Fails,
        Verdict::Vacuous => Word::Vacuous,
    }
}

fn standing_word(standing: Standing) -> Word {
    match standing {
        Standing::Consistent => Word::Consistent,
        Standing::Conflicting => Word::Conflicting,
        Standing::Dead { .. } => Word::Dead,
        Standing::Redundant { .. } => Word::Redundant,
        Standing::LeftOut => Word::LeftOut,
    }
}

fn change_word(change: Change) -> Word {
    match change {
        Change::Unchanged => Word::Unchanged,
        Change::Stronger => Word::Stronger,
        Change::Weaker => Word::Weaker,
        Change::Incomparable => Word::Incomparable,
        Change::Added => Word::Added,
        Change::Removed => Word::Removed,
    }
}

fn agreement_word(agreement: &Agreement) -> Word {
    match agreement {
        Agreement::Equivalent => Word::Equivalent,
        Agreement::Different { .. } => Word::Different,
        Agreement::LtlOnly => Word::LtlOnly,
        Agreement::CtlOnly => Word::CtlOnly,
    }
}
