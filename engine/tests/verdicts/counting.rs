//! Which runs count, in cases that the generators cannot write or seldom do.

use specpat_engine::model::Logic;
use specpat_engine::{Checker, DeadEnds, Examination, Options, Semantics};

use crate::answer::{Answer, Findings};
use crate::case::{Property, Setup, read};

fn judged(design: &str, assumption: &str, property: &str) -> (Answer, Findings) {
    let model = read(&format!("MODULE main {design}"));
    let formula = |text: &str| Property { logic: Logic::Ltl, text: text.to_string() }.formula(&model);
    let semantics = Semantics { dead_ends: DeadEnds::Repeat, assumptions: vec![formula(assumption)] };
    let mut checker = Checker::new(model.clone(), Options { semantics, ..Setup::RACE.options() }).unwrap();

    let queries = checker.prepare([&formula(property)]).unwrap();
    (Answer::from(&checker.check(&queries)[0]), checker.health(Examination::Runs).into())
}

#[test]
fn a_next_value_that_breaks_an_assumption_shows_no_failure() {
    assert_eq!(judged("VAR p : boolean;", "G p", "G next(p)").0, Answer::Holds);
}

#[test]
fn an_input_shows_a_failure_even_if_its_effect_breaks_an_assumption() {
    let design = "IVAR i : boolean; VAR p : boolean; ASSIGN init(p) := FALSE; next(p) := i;";
    for assumption in ["G !p", "G !next(p)", "G !changes(p)"] {
        assert_eq!(judged(design, assumption, "G !i").0, Answer::Fails, "{assumption}");
    }
    assert_eq!(judged(design, "G !i", "G !i").0, Answer::Holds);
}

#[test]
fn what_is_assumed_holds_even_if_the_answer_is_a_constant() {
    let design = "VAR req : boolean; ack : boolean; ASSIGN init(ack) := FALSE; next(ack) := ack;";
    for answer in ["X ack", "next(ack)", "X X ack", "X F [0,5] ack", "X F ack"] {
        let formula = format!("G (req -> {answer})");
        let expected = if answer == "X F ack" { Answer::Fails } else { Answer::Holds };
        assert_eq!(judged(design, &formula, &formula).0, expected, "{formula}");
    }
}

#[test]
fn an_assumption_knows_that_a_next_value_is_the_value_on_the_next_step() {
    let (answer, findings) =
        judged("VAR req : boolean; n : 0..2;", "G (req -> n < 2 & (next(n < 2) U n = 2))", "G !req");
    assert_eq!(answer, Answer::Holds);
    assert_eq!(findings.trap, Some(None));
}

#[test]
fn a_definition_is_a_free_signal_to_an_assumption() {
    let design = "VAR req : boolean; n : 0..3; DEFINE alarm := n > 5; INIT !req";
    let (answer, findings) = judged(design, "G (req -> F alarm)", "G !req");
    assert_eq!(answer, Answer::Fails);
    assert_eq!(findings.trap, Some(Some(2)));

    let (answer, findings) = judged(design, "G (req -> F n > 5)", "G !req");
    assert_eq!(answer, Answer::Holds);
    assert_eq!(findings.trap, Some(None));
}
