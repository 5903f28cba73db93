//! The fields of the JSON result, in the order in which they are written. Writing borrows them, and reading owns them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::report::place::Place;
use crate::report::problem::Problem;
use crate::report::remark::Remark;
use crate::report::run::Run;
use crate::report::shard::Shard;

/// The version of the JSON that the commands write, and that `merge` reads.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Document<'a> {
    pub version: u32,
    /// This is not read back, since it follows from the rest.
    #[serde(skip_deserializing)]
    pub passed: bool,
    pub problems: Cow<'a, [Problem]>,
    pub results: Vec<Record<'a>>,
    #[serde(flatten)]
    pub consistency: Option<ConsistencyFields<'a>>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub undecided: Cow<'a, [String]>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub notes: Cow<'a, [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reachable_states: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Cow<'a, Shard>>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct ConsistencyFields<'a> {
    /// This may be null but not absent, which is how a result of `analyze` is known.
    #[serde(deserialize_with = "Option::deserialize")]
    pub consistent: Option<bool>,
    pub witness: Option<Cow<'a, Run>>,
    pub conflict: Option<Cow<'a, [String]>>,
}

/// One result.
#[serde_with::skip_serializing_none]
#[derive(Serialize, Deserialize)]
pub(super) struct Record<'a> {
    pub id: Cow<'a, str>,
    pub verdict: Option<Word>,
    pub value: Option<Computed>,
    pub expected: Option<Word>,
    pub kind: Option<Kind>,
    #[serde(flatten)]
    pub place: Option<Cow<'a, Place>>,
    pub text: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub tags: Cow<'a, [String]>,
    pub source: Option<Cow<'a, str>>,
    pub meaning: Option<Cow<'a, str>>,
    pub formula: Option<Cow<'a, str>>,
    pub ctl: Option<Cow<'a, str>>,
    pub reason: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub remarks: Cow<'a, [Remark]>,
    pub trace: Option<Cow<'a, Run>>,
    pub converse: Option<Cow<'a, Run>>,
    pub witness: Option<Cow<'a, str>>,
}

/// The words that `verdict` and `expected` may hold.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Word {
    Holds,
    Fails,
    Vacuous,
    Unknown,
    Equivalent,
    Different,
    LtlOnly,
    CtlOnly,
    Consistent,
    Conflicting,
    Dead,
    Redundant,
    LeftOut,
    Unchanged,
    Stronger,
    Weaker,
    Incomparable,
    Added,
    Removed,
}

/// The kind of a property, or of what `diff` compares beside requirements.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Ctl,
    Compute,
    Ltl,
    Psl,
    Invar,
    Assumption,
    Deadlocks,
    Signal,
}

/// The value of a COMPUTE.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Computed {
    Infinity,
    Undefined,
    #[serde(untagged)]
    Steps(u64),
}

/// A word or a number as JSON has it, without quotes. Other formats use these names too.
pub(crate) fn name_of(word: impl Serialize) -> String {
    match serde_json::to_value(word).expect("a word or a number can be written as JSON") {
        serde_json::Value::String(name) => name,
        number => number.to_string(),
    }
}
