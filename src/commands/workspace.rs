//! What the commands share.

use std::any::Any;

use specpat_engine::source::Sources;
use specpat_engine::{Budget, Error, Options, Stop};

use crate::input::BadInput;
use crate::pattern::Library;
use crate::report::{Finding, Ledger, Pending, Report};

/// The work for a question that only adds a remark or saves time, and so is not worth a long wait.
pub(super) const BRIEF_EFFORT: u64 = 500_000_000;

/// The files that have been read, and the limits on each search. Its methods are the commands that read catalogs or
/// models; [`export`](crate::export::export) and [`merge`](crate::report::merge) work on what they return.
#[derive(Default)]
pub struct Workspace {
    /// What [`BadInput::render`] needs to show an error in its place.
    pub sources: Sources,
    /// The budget and the method for each search. The semantics are up to each command.
    pub options: Options,
    pub(super) library: Library,
    /// The [`Ledger`] that somebody watches, for whichever type of result.
    watched: Option<Box<dyn Any + Send + Sync>>,
}

impl Workspace {
    /// The ledger in which the next command that gives results of type `R` records them as it goes.
    pub fn watch<R: Pending>(&mut self) -> Ledger<R> {
        let ledger = Ledger::default();
        self.watched = Some(Box::new(ledger.clone()));
        ledger
    }

    /// The ledger for a command that starts now, which asks for it once.
    pub(super) fn ledger<R: Pending>(&mut self) -> Ledger<R> {
        match self.watched.take().map(|watched| watched.downcast()) {
            Some(Ok(watched)) => *watched,
            None | Some(Err(_)) => Ledger::default(),
        }
    }
}

/// The work for each search in each round of turns. The last round, if there is one, has no such limit.
pub(super) fn turns(budget: &Budget) -> impl Iterator<Item = Option<u64>> + use<> {
    const FIRST_TURN: u64 = 500_000_000;

    // A question that is paused starts its time anew, so the turns stay far shorter than that.
    let longest = budget.timeout.map_or(u64::MAX, |timeout| u64::try_from(timeout.as_nanos() / 8).unwrap_or(u64::MAX));
    let growing = std::iter::successors(Some(FIRST_TURN), |work| work.checked_mul(6));
    growing.take_while(move |&work| work <= longest).map(Some).chain([None])
}

/// Tells bad input, which ends a command, from a limit, which only leaves it undecided.
pub(super) fn unless_invalid<T>(result: Result<T, Error>) -> Result<Result<T, Stop>, BadInput> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Error::Stopped(stop)) => Ok(Err(stop)),
        Err(Error::Invalid(errors)) => Err(errors.into()),
    }
}

/// The report of a command whose formulas could not be encoded within the limits.
pub(super) fn nothing_decided<R: Finding>(stop: &Stop) -> Report<R> {
    Report { undecided: vec![format!("Nothing was decided: {stop}.")], ..Report::default() }
}

pub(super) fn not_encoded(stop: &Stop) -> String {
    format!("The model could not be encoded: {stop}.")
}
