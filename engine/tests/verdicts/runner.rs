//! Runs a property test on the same cases every time.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestCaseResult, TestRng, TestRunner};

/// Tests with different seeds see different cases.
///
/// Returns what the cases have tallied, so that the caller can assert that they reached what they were meant to.
pub fn for_all<S: Strategy, Tally: Default>(
    seed: &str,
    cases: u32,
    strategy: S,
    test: impl Fn(S::Value, &mut Tally) -> TestCaseResult,
) -> Tally {
    let mut bytes = [0; 32];
    for (position, byte) in seed.bytes().enumerate() {
        bytes[position % bytes.len()] ^= byte;
    }

    let config = ProptestConfig { cases, failure_persistence: None, ..ProptestConfig::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &bytes));

    let tally = RefCell::default();
    if let Err(failure) = runner.run(&strategy, |case| test(case, &mut tally.borrow_mut())) {
        panic!("{failure}");
    }
    tally.into_inner()
}
