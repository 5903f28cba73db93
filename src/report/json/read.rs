//! Reads a JSON result of any command. Each result's `kind` and `verdict` tell which command wrote it.

use std::borrow::Cow;

use specpat_engine::Distance;

use super::form::{Computed, ConsistencyFields, Document, FORMAT_VERSION, Kind, Record, Word};
use super::write::{expected_of, value_of, verdict_of};
use crate::report::analyze::{Analyzed, Consistency, Standing};
use crate::report::check::{Answer, CheckedProperty, PropertyKind};
use crate::report::crosscheck::{Agreement, Crosschecked};
use crate::report::diff::{Change, Compared, ComparedKind};
use crate::report::finding::Finding;
use crate::report::merged::{MergeOverall, Merged, Undecided};
use crate::report::shard::Shard;
use crate::report::subject::Subject;
use crate::report::verdict::Verdict;
use crate::report::verify::Verified;
use crate::report::whole::Report;

/// The contents of one file.
pub(in crate::report) struct Part {
    pub report: Report<Merged>,
    pub shard: Option<Shard>,
}

/// An error says why the text is not a result.
pub(in crate::report) fn read(text: &str) -> Result<Part, String> {
    let document: Document<'_> = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if document.version != FORMAT_VERSION {
        return Err(format!("it has version {}, and this release reads {FORMAT_VERSION}", document.version));
    }

    let overall = MergeOverall {
        consistency: document.consistency.map(consistency).transpose()?,
        reachable_states: document.reachable_states.map(Cow::into_owned),
    };
    let report = Report {
        problems: document.problems.into_owned(),
        results: document.results.into_iter().map(checked_result).collect::<Result<_, _>>()?,
        undecided: document.undecided.into_owned(),
        notes: document.notes.into_owned(),
        overall,
    };
    Ok(Part { report, shard: document.shard.map(Cow::into_owned) })
}

fn consistency(fields: ConsistencyFields<'_>) -> Result<Consistency, String> {
    match (fields.consistent, fields.witness, fields.conflict) {
        (Some(true), Some(run), None) => Ok(Consistency::Witness(Box::new(run.into_owned()))),
        (Some(false), None, Some(ids)) => Ok(Consistency::Conflict(ids.into_owned())),
        (None, None, None) => Ok(Consistency::Unknown),
        _ => Err("its `consistent`, `witness` and `conflict` do not fit together".to_string()),
    }
}

/// Refuses a record that no command writes, since dropping one of its fields could turn a failure into a pass.
fn checked_result(record: Record<'_>) -> Result<Merged, String> {
    let verdict = record.verdict;
    let has_value = record.value.is_some();
    let expected = record.expected;

    let result = result(record);
    let view = result.view();
    let is_faithful = verdict_of(view) == verdict
        && value_of(view).is_some() == has_value
        && (expected.is_none() || expected_of(view) == expected);
    if !is_faithful {
        return Err(format!("no command gives a result like that of `{}`", view.subject().id));
    }
    Ok(result)
}

/// What a word says, in the terms of the command that uses it.
enum Found {
    Unknown,
    Verdict(Verdict),
    Standing(Standing),
    Change(Change),
    Agreement(Agreement),
}

impl Found {
    fn of(word: Word, record: &Record<'_>) -> Found {
        match word {
            Word::Unknown => Found::Unknown,
            Word::Holds => Found::Verdict(Verdict::Holds),
            Word::Fails => Found::Verdict(Verdict::Fails),
            Word::Vacuous => Found::Verdict(Verdict::Vacuous),
            Word::Consistent => Found::Standing(Standing::Consistent),
            Word::Conflicting => Found::Standing(Standing::Conflicting),
            Word::Dead => Found::Standing(Standing::Dead { is_expected: record.expected.is_some() }),
            Word::Redundant => Found::Standing(Standing::Redundant { is_denied: record.expected.is_some() }),
            Word::LeftOut => Found::Standing(Standing::LeftOut),
            Word::Unchanged => Found::Change(Change::Unchanged),
            Word::Stronger => Found::Change(Change::Stronger),
            Word::Weaker => Found::Change(Change::Weaker),
            Word::Incomparable => Found::Change(Change::Incomparable),
            Word::Added => Found::Change(Change::Added),
            Word::Removed => Found::Change(Change::Removed),
            Word::Equivalent => Found::Agreement(Agreement::Equivalent),
            Word::Different => {
                let witness = record.witness.as_deref().unwrap_or("").to_string();
                Found::Agreement(Agreement::Different { witness })
            }
            Word::LtlOnly => Found::Agreement(Agreement::LtlOnly),
            Word::CtlOnly => Found::Agreement(Agreement::CtlOnly),
        }
    }

    fn verdict(&self) -> Option<Verdict> {
        if let Found::Verdict(verdict) = self { Some(*verdict) } else { None }
    }

    fn change(&self) -> Option<Change> {
        if let Found::Change(change) = self { Some(*change) } else { None }
    }
}

fn result(record: Record<'_>) -> Merged {
    let found = record.verdict.map_or(Found::Unknown, |word| Found::of(word, &record));
    let expected = record.expected.and_then(|word| Found::of(word, &record).verdict());

    let subject = Subject {
        id: record.id.into_owned(),
        place: record.place.map(Cow::into_owned),
        text: record.text.map(Cow::into_owned),
        tags: record.tags.into_owned(),
        source: record.source.map(Cow::into_owned),
        meaning: record.meaning.map(Cow::into_owned),
        formula: record.formula.map(Cow::into_owned),
        ctl: record.ctl.map(Cow::into_owned),
    };
    let reason = record.reason.map(Cow::into_owned);
    let remarks = record.remarks.into_owned();
    let trace = record.trace.map(Cow::into_owned);

    if let Some(kind) = record.kind.and_then(property_kind) {
        let answer = match record.value {
            Some(value) => Some(Answer::Value(distance(value))),
            None => found.verdict().map(Answer::Verdict),
        };
        return Merged::Check(CheckedProperty { subject, kind, answer, reason, trace });
    }

    let compared_kind = record.kind.and_then(compared_kind);
    if compared_kind.is_some() || found.change().is_some() {
        return Merged::Diff(Compared {
            subject,
            kind: compared_kind.unwrap_or(ComparedKind::Requirement),
            change: found.change(),
            is_allowed: record.expected.is_some(),
            reason,
            trace,
            converse: record.converse.map(Cow::into_owned),
        });
    }

    match found {
        Found::Standing(standing) => Merged::Analyze(Analyzed { subject, standing: Some(standing), reason, remarks }),
        Found::Agreement(agreement) => Merged::Crosscheck(Crosschecked { subject, agreement: Some(agreement), reason }),
        Found::Unknown if expected.is_none() => Merged::Undecided(Undecided { subject, reason, remarks }),
        _ => {
            let expected = expected.unwrap_or(Verdict::Holds);
            Merged::Verify(Verified { subject, expected, verdict: found.verdict(), reason, remarks, trace })
        }
    }
}

fn property_kind(kind: Kind) -> Option<PropertyKind> {
    match kind {
        Kind::Ctl => Some(PropertyKind::Ctl),
        Kind::Compute => Some(PropertyKind::Compute),
        Kind::Ltl => Some(PropertyKind::Ltl),
        Kind::Psl => Some(PropertyKind::Psl),
        Kind::Invar => Some(PropertyKind::Invariant),
        Kind::Assumption | Kind::Deadlocks | Kind::Signal => None,
    }
}

fn compared_kind(kind: Kind) -> Option<ComparedKind> {
    match kind {
        Kind::Assumption => Some(ComparedKind::Assumption),
        Kind::Deadlocks => Some(ComparedKind::Deadlocks),
        Kind::Signal => Some(ComparedKind::Signal),
        Kind::Ctl | Kind::Compute | Kind::Ltl | Kind::Psl | Kind::Invar => None,
    }
}

fn distance(value: Computed) -> Distance {
    match value {
        Computed::Steps(steps) => Distance::Steps(steps),
        Computed::Infinity => Distance::Infinite,
        Computed::Undefined => Distance::Undefined,
    }
}
