//! Shares many small questions among the cores.

use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError};
use std::thread;

use specpat_engine::Budget;

/// The budget for one of many questions. With one job the engines take turns by counted work, so its answer is the
/// same however many cores there are.
pub(super) fn for_one_core(budget: &Budget) -> Budget {
    Budget { jobs: 1, progress: None, ..budget.clone() }
}

/// The answer for each of `questions`, in their order. Up to `jobs` threads each take the next that is open.
pub(super) fn answer_all<Q, A: Send>(
    questions: impl IntoIterator<Item = Q, IntoIter: ExactSizeIterator + Send>,
    jobs: usize,
    answer: impl Fn(Q) -> A + Sync,
) -> Vec<A> {
    let questions = questions.into_iter();
    let threads = jobs.min(questions.len());
    let open = Mutex::new(questions.enumerate());
    let take = || open.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        let mut answers = Vec::new();
        while let Some((number, question)) = take() {
            answers.push((number, answer(question)));
        }
        answers
    };

    let mut answers = thread::scope(|scope| {
        // If a thread cannot be started, the others take its share.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (1..threads).map_while(spawn).collect();

        let mut answers = work();
        for helper in helpers {
            answers.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        answers
    });
    answers.sort_by_key(|&(number, _)| number);
    answers.into_iter().map(|(_, answer)| answer).collect()
}

/// As [`answer_all`], for questions that can use several cores themselves. Each is told how many it has.
///
/// A few get all the cores one after the other, since one of them may well take most of the time.
pub(super) fn share_cores<Q: Send, A: Send>(
    questions: Vec<Q>,
    jobs: usize,
    answer: impl Fn(Q, usize) -> A + Sync,
) -> Vec<A> {
    if questions.len() < 2 * jobs {
        return questions.into_iter().map(|question| answer(question, jobs)).collect();
    }
    answer_all(questions, jobs, |question| answer(question, 1))
}
