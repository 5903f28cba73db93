//! A checker's answers, without the parts that may differ from one search to another.

use specpat_engine::{Distance, Health, Stop, Verdict};

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Holds,
    Fails,
    Distance(Distance),
    Unknown(Stop),
}

impl From<&Verdict> for Answer {
    fn from(verdict: &Verdict) -> Answer {
        match verdict {
            Verdict::Holds(_) => Answer::Holds,
            Verdict::Fails(_) => Answer::Fails,
            Verdict::Distance(distance) => Answer::Distance(*distance),
            Verdict::Unknown(stop) => Answer::Unknown(stop.clone()),
        }
    }
}

/// What an examination says. A question that lies beyond its level is `None`.
#[derive(Debug, PartialEq)]
pub struct Findings {
    pub has_start: bool,
    /// The number of states on a shortest run to a dead end, if there is one.
    pub dead_end: Option<Option<usize>>,
    pub has_run: Option<bool>,
    /// The number of states on a shortest run to a trap, if there is one.
    pub trap: Option<Option<usize>>,
}

impl From<Health> for Findings {
    fn from(health: Health) -> Findings {
        let dead_end = health.dead_end.map(|found| found.expect("there is no limit"));
        let trap = health.trap.map(|found| found.expect("there is no limit"));
        Findings {
            has_start: health.missing_start.expect("there is no limit").is_none(),
            dead_end: dead_end.map(|found| found.map(|dead_end| dead_end.run.trace().steps.len())),
            has_run: health.has_run.map(|found| found.expect("there is no limit")),
            trap: trap.map(|found| found.map(|trap| trap.run.trace().steps.len())),
        }
    }
}

/// How often each answer was given.
#[derive(Debug, Default)]
pub struct Answers {
    pub holds: usize,
    pub fails: usize,
    pub finite: usize,
    pub infinite: usize,
    pub undefined: usize,
    pub unknown: usize,
}

impl Answers {
    pub fn count(&mut self, answer: &Answer) {
        match answer {
            Answer::Holds => self.holds += 1,
            Answer::Fails => self.fails += 1,
            Answer::Distance(Distance::Steps(_)) => self.finite += 1,
            Answer::Distance(Distance::Infinite) => self.infinite += 1,
            Answer::Distance(Distance::Undefined) => self.undefined += 1,
            Answer::Unknown(_) => self.unknown += 1,
        }
    }

    pub fn assert_both_verdicts(&self, least: usize) {
        assert!(self.holds >= least && self.fails >= least, "{self:?}");
    }
}
