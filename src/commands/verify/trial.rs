//! A requirement while it is being judged.

use specpat_engine::Stop;

use crate::report::{Ticket, Verdict, Verified};
use crate::spec::Requirement;

pub struct Trial<'a> {
    pub requirement: &'a Requirement,
    /// The place of the requirement in its job.
    pub place: usize,
    pub ticket: Ticket,
    pub result: Verified,
    /// Whether one of its questions has had its turn, and is to be asked again.
    pub is_paused: bool,
}

impl Trial<'_> {
    /// Whether nothing has been found against it so far.
    pub fn holds(&self) -> bool {
        self.result.verdict == Some(Verdict::Holds)
    }

    pub fn give_up(&mut self, stop: &Stop) {
        self.result.give_up(stop);
        self.is_paused = *stop == Stop::Paused;
    }

    /// Gives up on one that no run breaks, with the `question` that is still open.
    pub fn leave_open(&mut self, question: &str, stop: &Stop) {
        self.give_up(stop);
        self.result.reason = Some(format!("No run breaks it, but {question} is undecided: {stop}."));
    }
}
