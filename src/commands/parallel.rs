//! Shares many small questions among the cores.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use specpat_engine::Budget;

/// The budget for one of many questions. With one job the engines take turns by counted work, so its answer is the
/// same however many cores there are.
pub(super) fn for_one_core(budget: &Budget) -> Budget {
    Budget { jobs: 1, progress: None, ..budget.clone() }
}

/// The answer for each of `questions`, in their order. Up to `jobs` threads each take the next that is open.
pub(super) fn answer_all<Q: Sync, A: Send>(questions: &[Q], jobs: usize, answer: impl Fn(&Q) -> A + Sync) -> Vec<A> {
    let taken = AtomicUsize::new(0);
    let work = || {
        let mut answers = Vec::new();
        loop {
            let number = taken.fetch_add(1, Ordering::Relaxed);
            let Some(question) = questions.get(number) else { return answers };
            answers.push((number, answer(question)));
        }
    };

    let mut answers = thread::scope(|scope| {
        // If a thread cannot be started, the others take its share.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (1..jobs.min(questions.len())).map_while(spawn).collect();

        let mut answers = work();
        for helper in helpers {
            answers.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        answers
    });
    answers.sort_by_key(|&(number, _)| number);
    answers.into_iter().map(|(_, answer)| answer).collect()
}
