//! A checker keeps what it learns, but each call must give what it would give as the first.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use specpat_engine::model::Formula;
use specpat_engine::{BigUint, ByFormula, Checker, Engine, Examination, Query, Searched};

use crate::answer::{Answer, Answers, Findings};
use crate::generate::{cases, designs};
use crate::runner::for_all;

/// Each index picks one of the case's properties.
#[derive(Clone, Debug)]
enum Call {
    Health(Examination),
    Reachable { diameter: bool },
    Prepare(Vec<Index>),
    Check(Vec<Index>),
    CanFail(Vec<Index>),
}

#[derive(Debug, PartialEq)]
enum Reply {
    Health(Findings),
    Reachable { states: BigUint, diameter: Option<usize> },
    Prepared,
    Answers(Vec<Answer>),
    CanFail(Vec<Searched<bool>>),
}

fn call() -> impl Strategy<Value = Call> {
    let picks = || vec(any::<Index>(), 1..=3);
    prop_oneof![
        2 => select(&[Examination::Start, Examination::DeadEnds, Examination::Runs]).prop_map(Call::Health),
        1 => any::<bool>().prop_map(|diameter| Call::Reachable { diameter }),
        1 => picks().prop_map(Call::Prepare),
        3 => picks().prop_map(Call::Check),
        2 => picks().prop_map(Call::CanFail),
    ]
}

struct Session<'a> {
    checker: Checker,
    formulas: &'a [Formula],
    prepared: Vec<ByFormula<Query>>,
}

impl Session<'_> {
    /// A formula is prepared only once, so that its query has to outlast the calls in between.
    fn queries(&mut self, picks: &[Index]) -> Vec<Query> {
        let mut queries = Vec::new();
        for pick in picks {
            let formula = pick.get(self.formulas);
            if self.query(formula).is_none() {
                self.prepared.push(self.checker.prepare([formula]).unwrap());
            }
            queries.push(self.query(formula).expect("it has been prepared").clone());
        }
        queries
    }

    fn query(&self, formula: &Formula) -> Option<&Query> {
        self.prepared.iter().find_map(|queries| queries.of(formula))
    }

    fn reply(&mut self, call: &Call) -> Reply {
        match call {
            Call::Health(level) => Reply::Health(self.checker.health(*level).into()),
            Call::Reachable { diameter } => {
                let reachable = self.checker.reachable(*diameter).unwrap();
                Reply::Reachable { states: reachable.states, diameter: reachable.diameter }
            }
            Call::Prepare(picks) => {
                self.queries(picks);
                Reply::Prepared
            }
            Call::Check(picks) => {
                let queries = self.queries(picks);
                Reply::Answers(self.checker.check(&queries).iter().map(Answer::from).collect())
            }
            Call::CanFail(picks) => {
                let queries = self.queries(picks);
                Reply::CanFail(self.checker.can_fail(&queries).to_vec())
            }
        }
    }
}

#[test]
fn earlier_calls_change_no_answer() {
    let setup = cases::setup(&[None, Some(Engine::Bdd), Some(Engine::Explicit)]);
    let trials = (cases::over(designs::design()), setup, vec(call(), 2..=8));

    let answers = for_all("call order", 150, trials, |(case, setup, calls), answers: &mut Answers| {
        let model = case.design.model();
        let formulas = case.formulas(&model);
        let fresh = || Session { checker: case.checker(&model, setup), formulas: &formulas, prepared: Vec::new() };

        let mut session = fresh();
        for call in &calls {
            let reply = session.reply(call);
            prop_assert_eq!(&reply, &fresh().reply(call), "{:?}", call);
            if let Reply::Answers(given) = reply {
                for answer in &given {
                    answers.count(answer);
                }
            }
        }
        Ok(())
    });
    answers.assert_both_verdicts(100);
}
