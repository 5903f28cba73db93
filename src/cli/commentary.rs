//! What a long run says on standard error: its results as they are decided, and a sign of life.

use std::cmp::Reverse;
use std::time::Duration;

use bytesize::ByteSize;

use crate::report::json::{name_of, value_of, verdict_of};
use crate::report::{News, View};

/// A run that is over by then says nothing.
const QUIET_FOR: Duration = Duration::from_secs(2);
const RESULTS_EVERY: Duration = Duration::from_secs(1);
const HEARTBEAT_EVERY: Duration = Duration::from_secs(15);

/// Beyond this many results at a time, the rest are counted.
const MAX_LISTED: usize = 10;

pub struct Commentary {
    next_results: Duration,
    /// There is none where a progress line shows that the run is alive.
    next_heartbeat: Option<Duration>,
}

impl Commentary {
    pub fn new(has_heartbeat: bool) -> Commentary {
        Commentary { next_results: QUIET_FOR, next_heartbeat: has_heartbeat.then_some(HEARTBEAT_EVERY) }
    }

    /// Whether it is time to look at the news, when the run has lasted for `elapsed`.
    pub fn is_due(&self, elapsed: Duration) -> bool {
        elapsed >= self.next_results
    }

    /// The lines about `news`. `resident` is the memory in use.
    pub fn lines(&mut self, elapsed: Duration, resident: usize, news: News<'_>) -> Vec<String> {
        self.next_results = elapsed + RESULTS_EVERY;

        let mut lines = Vec::new();
        for problem in news.problems.iter().take(MAX_LISTED) {
            lines.push(format!("failed     {}: {}", problem.file.escape_debug(), spoken(&name_of(problem.kind))));
        }
        if news.problems.len() > MAX_LISTED {
            lines.push(format!("and {} more problems", news.problems.len() - MAX_LISTED));
        }
        lines.extend(result_lines(news.results));

        if self.next_heartbeat.is_some_and(|due| elapsed >= due) {
            self.next_heartbeat = Some(elapsed + HEARTBEAT_EVERY);
            let counts = match news.announced {
                0 => "no results yet".to_string(),
                announced => format!("{} of {announced} results are in", news.posted),
            };
            lines.push(format!("still working: {counts}, {} of memory", ByteSize(resident as u64).display().si()));
        }
        lines.into_iter().map(|line| format!("[{:4} s] {line}", elapsed.as_secs())).collect()
    }
}

/// The worst results come first.
fn result_lines(mut results: Vec<View<'_>>) -> Vec<String> {
    results.sort_by_key(|result| Reverse(result.status()));
    let (listed, rest) = results.split_at(results.len().min(MAX_LISTED));

    let mut lines = Vec::new();
    for &result in listed {
        let found = match verdict_of(result) {
            Some(verdict) => spoken(&name_of(verdict)),
            None => name_of(value_of(result)),
        };
        lines.push(format!("{:9}  {}: {found}", name_of(result.status()), result.subject().id.escape_debug()));
    }

    if !rest.is_empty() {
        let count = |alike: &[View<'_>]| format!("{} {}", alike.len(), name_of(alike[0].status()));
        let counts: Vec<String> = rest.chunk_by(|a, b| a.status() == b.status()).map(count).collect();
        lines.push(format!("and {} more: {}", rest.len(), counts.join(", ")));
    }
    lines
}

fn spoken(name: &str) -> String {
    name.replace('_', " ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Ledger, Place, Problem, ProblemKind, Subject, Verdict, Verified};

    fn open(id: &str) -> Verified {
        Verified::new(Subject { id: id.to_string(), ..Subject::default() }, Verdict::Holds)
    }

    fn decide(ledger: &Ledger<Verified>, id: &str, verdict: Verdict) {
        ledger.post(ledger.announce(open(id)), Verified { verdict: Some(verdict), ..open(id) });
    }

    fn said_at(seconds: u64, commentary: &mut Commentary, ledger: &Ledger<Verified>) -> Vec<String> {
        let elapsed = Duration::from_secs(seconds);
        if !commentary.is_due(elapsed) {
            return Vec::new();
        }
        ledger.news(|news| commentary.lines(elapsed, 25_000_000, news)).unwrap()
    }

    #[test]
    fn a_long_run_tells_each_result_once_and_shows_that_it_is_alive() {
        let mut commentary = Commentary::new(true);
        let ledger = Ledger::default();
        ledger.announce(open("HARD"));
        decide(&ledger, "EASY", Verdict::Holds);
        decide(&ledger, "WRONG\n", Verdict::Fails);
        let place = Place { file: "m.smv".to_string(), line: 1 };
        ledger.amend(|report| report.problems.push(Problem::at(ProblemKind::NoFairPath, place, String::new())));

        let said: Vec<String> = (0..40).flat_map(|second| said_at(second, &mut commentary, &ledger)).collect();

        assert_eq!(
            said,
            [
                "[   2 s] failed     m.smv: no fair path",
                "[   2 s] failed     WRONG\\n: fails",
                "[   2 s] passed     EASY: holds",
                "[  15 s] still working: 2 of 3 results are in, 25.0 MB of memory",
                "[  30 s] still working: 2 of 3 results are in, 25.0 MB of memory",
            ]
        );
    }

    #[test]
    fn a_flood_of_results_is_counted_and_hides_no_failure() {
        let ledger = Ledger::default();
        for number in 0..5000 {
            decide(&ledger, &format!("R{number}"), if number < 4988 { Verdict::Holds } else { Verdict::Vacuous });
        }

        let said = said_at(20, &mut Commentary::new(false), &ledger);

        assert_eq!(said[0], "[  20 s] failed     R4988: vacuous");
        assert_eq!(said[MAX_LISTED..], ["[  20 s] and 4990 more: 2 failed, 4988 passed"]);
    }
}
