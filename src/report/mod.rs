//! What a command found. Whether that is a pass is decided here, once, for every format.
//!
//! A [`Report`] holds the results of one command, and each command has its own type of result:
//!
//! | Command | Result | What it finds |
//! | --- | --- | --- |
//! | `verify` | [`Verified`] | A [`Verdict`] |
//! | `check` | [`CheckedProperty`] | An [`Answer`] |
//! | `analyze` | [`Analyzed`] | A [`Standing`] |
//! | `diff` | [`Compared`] | A [`Change`] |
//! | `crosscheck` | [`Crosschecked`] | An [`Agreement`] |
//! | `merge` | [`Merged`] | Any of those |
//!
//! What it finds is an `Option`. Every result starts with `None`, which is shown as `unknown` and never passes.

mod analyze;
mod bad_input;
mod check;
mod column;
mod crosscheck;
mod diff;
mod finding;
mod illustration;
pub(crate) mod json;
mod ledger;
mod mark;
mod merge;
mod merged;
mod place;
mod problem;
mod remark;
mod run;
mod shard;
mod status;
mod subject;
mod verdict;
mod verify;
mod whole;

pub use self::analyze::{AnalyzeOverall, Analyzed, Consistency, Standing};
pub use self::check::{Answer, CheckOverall, CheckedProperty, PropertyKind};
pub(crate) use self::column::{Cell, Column};
pub use self::crosscheck::{Agreement, Crosschecked};
pub use self::diff::{Change, Compared, ComparedKind};
pub use self::finding::Finding;
pub(crate) use self::finding::View;
pub use self::illustration::Illustration;
pub use self::json::FORMAT_VERSION;
pub use self::ledger::{Ledger, News, Pending, Ticket};
pub use self::mark::{Mark, MarkKind};
pub use self::merge::merge;
pub use self::merged::{MergeOverall, Merged, Undecided};
pub(crate) use self::place::clipped;
pub use self::place::{Place, Quote};
pub use self::problem::{Problem, ProblemKind};
pub use self::remark::{Remark, RemarkKind};
pub use self::run::Run;
pub use self::shard::Shard;
pub use self::status::Status;
pub use self::subject::Subject;
pub use self::verdict::Verdict;
pub use self::verify::{Verified, VerifyOverall};
pub use self::whole::Report;
pub(crate) use self::whole::ReportView;
