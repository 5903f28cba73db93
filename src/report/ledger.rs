//! The results of a command that is still at work, kept where another thread can read them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use specpat_engine::Stop;

use super::analyze::Analyzed;
use super::check::CheckedProperty;
use super::crosscheck::Crosschecked;
use super::diff::Compared;
use super::finding::{Finding, View};
use super::problem::Problem;
use super::status::undecided_because;
use super::verify::Verified;
use super::whole::Report;

/// A report in the making. Clones share it, and any thread may write to it.
///
/// A command [announces](Ledger::announce) each result as soon as it knows the subject, [posts](Ledger::post) it once
/// it is final, [amends](Ledger::amend) the rest of the report as it learns more, and returns what
/// [`close`](Ledger::close) gives it. If it overruns a limit, the program [cuts it short](Ledger::cut_short) and
/// publishes what stands here. So nothing may be posted that could still turn out to be wrong.
///
/// Results are moved in and out, so no trace is copied.
pub struct Ledger<R: Finding>(Arc<Mutex<Book<R>>>);

/// The place of one result in a [`Ledger`].
#[derive(Clone, Copy, Debug)]
pub struct Ticket(usize);

/// A result that can be left open.
pub trait Pending: Finding<Overall: Send> + Send + 'static {
    /// Makes it unknown, because the run has ended.
    fn abandon(&mut self, stop: &Stop);
}

/// What has come into a [`Ledger`] since the last look.
pub struct News<'a> {
    /// The new problems.
    pub problems: &'a [Problem],
    /// The results that have been posted for the first time.
    pub results: Vec<View<'a>>,
    /// The number of results that have been posted in all.
    pub posted: usize,
    /// The number of results that have been announced in all.
    pub announced: usize,
}

struct Book<R: Finding> {
    report: Report<R>,
    /// Whether each result of the report has been posted.
    is_posted: Vec<bool>,
    /// The results in the order in which they were first posted.
    postings: Vec<Ticket>,
    postings_seen: usize,
    problems_seen: usize,
    writes: u64,
    is_closed: bool,
}

impl<R: Finding> Default for Ledger<R> {
    fn default() -> Ledger<R> {
        Ledger(Arc::new(Mutex::new(Book {
            report: Report::default(),
            is_posted: Vec::new(),
            postings: Vec::new(),
            postings_seen: 0,
            problems_seen: 0,
            writes: 0,
            is_closed: false,
        })))
    }
}

impl<R: Finding> Clone for Ledger<R> {
    fn clone(&self) -> Ledger<R> {
        Ledger(self.0.clone())
    }
}

/// The command's side.
impl<R: Finding> Ledger<R> {
    /// Adds a result that is still unknown. The report has its results in the order of these calls.
    pub fn announce(&self, unknown: R) -> Ticket {
        let mut book = self.write();
        book.report.results.push(unknown);
        book.is_posted.push(false);
        Ticket(book.is_posted.len() - 1)
    }

    /// A result as it stands, unless the ledger is closed.
    pub fn get(&self, ticket: Ticket) -> Option<R>
    where
        R: Clone,
    {
        self.read().report.results.get(ticket.0).cloned()
    }

    /// Puts a final result in the place of the announced one. A later post replaces it, as to add a remark.
    pub fn post(&self, ticket: Ticket, result: R) {
        let mut book = self.write();
        if book.is_closed {
            return;
        }

        book.report.results[ticket.0] = result;
        if !std::mem::replace(&mut book.is_posted[ticket.0], true) {
            book.postings.push(ticket);
        }
    }

    /// Adds problems, open questions, notes or what is said overall, or changes results where they stand.
    ///
    /// `change` holds the lock that the watchdog needs, so it must not search. It must not add or remove a result.
    pub fn amend(&self, change: impl FnOnce(&mut Report<R>)) {
        let mut book = self.write();
        if !book.is_closed {
            change(&mut book.report);
        }
    }

    /// Moves in what `findings` has beside its results and its overall part.
    pub fn append(&self, findings: Report<R>) {
        self.amend(|report| {
            report.problems.extend(findings.problems);
            report.undecided.extend(findings.undecided);
            report.notes.extend(findings.notes);
        });
    }

    /// The finished report. No limit is enforced from here on, so this is a command's last step.
    pub fn close(self) -> Report<R> {
        let mut book = self.write();
        book.is_closed = true;
        std::mem::take(&mut book.report)
    }

    fn write(&self) -> MutexGuard<'_, Book<R>> {
        let mut book = self.read();
        book.writes += 1;
        book
    }

    /// The results of a command that has panicked are still good.
    fn read(&self) -> MutexGuard<'_, Book<R>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The watcher's side.
impl<R: Pending> Ledger<R> {
    /// A number that grows whenever the command writes anything.
    pub fn writes(&self) -> u64 {
        self.read().writes
    }

    /// Shows `read` what is new, unless the ledger is closed. The command waits meanwhile.
    pub fn news<T>(&self, read: impl FnOnce(News<'_>) -> T) -> Option<T> {
        let book = &mut *self.read();
        if book.is_closed {
            return None;
        }

        let Report { problems, results, .. } = &book.report;
        let first_problem = std::mem::replace(&mut book.problems_seen, problems.len());
        let first_posting = std::mem::replace(&mut book.postings_seen, book.postings.len());
        Some(read(News {
            problems: problems.get(first_problem..).unwrap_or_default(),
            results: book.postings[first_posting..].iter().map(|ticket| results[ticket.0].view()).collect(),
            posted: book.postings.len(),
            announced: results.len(),
        }))
    }

    /// Closes the ledger under the command's hands, unless the command has closed it. What has not been posted is
    /// unknown because of `stop`, and the report is never a pass.
    pub fn cut_short(&self, stop: &Stop) -> Option<Report<R>> {
        let mut book = self.read();
        if std::mem::replace(&mut book.is_closed, true) {
            return None;
        }

        let mut report = std::mem::take(&mut book.report);
        for (position, result) in report.results.iter_mut().enumerate() {
            if !book.is_posted[position] {
                result.abandon(stop);
            }
        }

        let is_blank = book.postings.is_empty() && report.problems.is_empty();
        let outcome = if is_blank { "Nothing was decided" } else { "The run was cut short" };
        report.undecided.push(format!("{outcome}: {stop}."));
        Some(report)
    }
}

impl Pending for Verified {
    fn abandon(&mut self, stop: &Stop) {
        self.give_up(stop);
    }
}

impl Pending for CheckedProperty {
    fn abandon(&mut self, stop: &Stop) {
        self.give_up(stop);
    }
}

impl Pending for Analyzed {
    fn abandon(&mut self, stop: &Stop) {
        self.leave_open(undecided_because(stop));
    }
}

impl Pending for Compared {
    fn abandon(&mut self, stop: &Stop) {
        self.give_up(stop);
    }
}

impl Pending for Crosschecked {
    fn abandon(&mut self, stop: &Stop) {
        self.give_up(stop);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Status, Subject, Verdict};

    fn open(id: &str) -> Verified {
        Verified::new(Subject { id: id.to_string(), ..Subject::default() }, Verdict::Holds)
    }

    fn decided(id: &str, verdict: Verdict) -> Verified {
        Verified { verdict: Some(verdict), ..open(id) }
    }

    #[test]
    fn results_keep_the_order_of_their_announcement() {
        let ledger = Ledger::default();
        let [first, second] = ["A", "B"].map(|id| ledger.announce(open(id)));
        ledger.post(second, decided("B", Verdict::Fails));
        ledger.post(first, decided("A", Verdict::Holds));

        let verdicts: Vec<_> = ledger.close().results.iter().map(|result| result.verdict).collect();
        assert_eq!(verdicts, [Some(Verdict::Holds), Some(Verdict::Fails)]);
    }

    #[test]
    fn a_run_that_is_cut_short_keeps_its_findings() {
        let ledger = Ledger::default();
        let [first, second] = ["A", "B"].map(|id| ledger.announce(open(id)));
        ledger.post(second, decided("B", Verdict::Fails));

        let report = ledger.cut_short(&Stop::Memory).unwrap();
        ledger.post(first, decided("A", Verdict::Holds));

        assert_eq!(report.status(), Status::Failed);
        assert_eq!(report.results[0].reason.as_deref(), Some("Undecided: the memory limit was reached."));
        assert_eq!(report.results[1].verdict, Some(Verdict::Fails));
    }

    #[test]
    fn a_run_that_is_cut_short_never_passes() {
        let blank = Ledger::<Verified>::default().cut_short(&Stop::Interrupted).unwrap();
        assert_eq!(blank.undecided, ["Nothing was decided: the run was interrupted."]);

        let ledger = Ledger::default();
        ledger.post(ledger.announce(open("A")), decided("A", Verdict::Holds));
        assert_eq!(ledger.cut_short(&Stop::Interrupted).unwrap().status(), Status::Undecided);
    }

    #[test]
    fn a_finished_command_is_not_cut_short() {
        let ledger = Ledger::<Verified>::default();
        ledger.clone().close();

        assert!(ledger.cut_short(&Stop::Timeout).is_none());
    }

    #[test]
    fn a_result_is_news_once() {
        let ledger = Ledger::default();
        let [_, second] = ["A", "B"].map(|id| ledger.announce(open(id)));
        let counts = || ledger.news(|news| (news.results.len(), news.posted, news.announced));

        ledger.post(second, decided("B", Verdict::Holds));
        assert_eq!(counts(), Some((1, 1, 2)));
        ledger.post(second, decided("B", Verdict::Holds));
        assert_eq!(counts(), Some((0, 1, 2)));
    }
}
