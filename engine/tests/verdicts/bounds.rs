//! Bounded operators, which are checked with counters, against the same formulas written out step by step.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::Union;
use specpat_engine::model::Logic;
use specpat_engine::{Checker, Engine, Options};

use crate::answer::{Answer, Answers};
use crate::case::{Property, check_text, read};
use crate::generate::formulas::{CONNECTIVES, fill, nested, state};
use crate::generate::{cases, designs};
use crate::runner::for_all;

const LINEAR: &[&str] =
    &["G @", "F @", "@ U @", "F [0,4] @", "G [0,3] @", "F [2,5] @", "G [3,4] @", "@ U [0,5] @", "@ U [3,3] @"];
const BRANCHING: &[&str] = &[
    "AG @",
    "EF @",
    "A [@ U @]",
    "ABF 0..4 @",
    "ABG 1..3 @",
    "EBF 2..9 @",
    "EBG 0..7 @",
    "A [@ BU 1..4 @]",
    "E [@ BU 5..6 @]",
];

fn property() -> impl Strategy<Value = Property> {
    prop_oneof![
        cases::property(Logic::Ltl, nested(state(), &[LINEAR, LINEAR, CONNECTIVES], 3)),
        cases::property(Logic::Ctl, nested(state(), &[BRANCHING, BRANCHING, CONNECTIVES], 3)),
    ]
}

#[test]
fn counters_agree_with_unrolling() {
    agree_with_unrolling("bounds", property());
}

fn agree_with_unrolling(seed: &str, property: impl Strategy<Value = Property>) {
    let setup = cases::setup(&[Some(Engine::Bdd), Some(Engine::Explicit), Some(Engine::Bmc(12))]);
    let trials = (designs::design(), vec(property, 1..=6), setup);

    let answers = for_all(seed, 200, trials, |(design, properties, setup), answers: &mut Answers| {
        let model = design.model();
        let mut checker = Checker::new(model.clone(), setup.options()).unwrap();
        for property in &properties {
            let counted = property.formula(&model);
            let written_out = model.signature().formula(&property.unrolled(), property.logic).unwrap();
            let queries = checker.prepare([&counted, &written_out]).unwrap();
            let verdicts = checker.check(&queries);

            match (Answer::from(&verdicts[&counted]), Answer::from(&verdicts[&written_out])) {
                (Answer::Unknown(stop), _) | (_, Answer::Unknown(stop)) => {
                    prop_assert!(setup.excuses(&stop, property.logic), "{:?} for {:?}", stop, property);
                }
                (answer, expected) => {
                    prop_assert_eq!(&answer, &expected, "{:?}", property);
                    answers.count(&answer);
                }
            }
        }
        Ok(())
    });
    answers.assert_both_verdicts(100);
}

#[test]
fn bounds_that_run_together_agree_with_unrolling() {
    const FORMS: &[&str] = &[
        "G (@ -> (F [0,5] @ | F [0,4] @))",
        "G (@ -> ((!p U [0,6] @) | (!p U [0,3] p)))",
        "G (@ -> (G [3,5] @ | F [4,4] @))",
        "G (@ -> X (@ -> (@ U [3,6] @)))",
    ];
    let forms = FORMS.iter().map(|form| fill(form, &vec![&state(); form.matches('@').count()]));
    let property = cases::property(Logic::Ltl, Union::new(forms).boxed());
    agree_with_unrolling("together", property);
}

#[test]
fn a_large_bound_is_exact() {
    let model = read(
        "MODULE main VAR n : 0..6; ASSIGN init(n) := 0; next(n) := (n + 1) mod 7;
        LTLSPEC F [70000,70000] n = 0 LTLSPEC F [70001,70006] n = 0
        SPEC ABF 70001..70007 n = 0 SPEC EBG 0..70000 n < 6",
    );
    let mut checker = Checker::new(model.clone(), Options::default()).unwrap();
    let queries = checker.prepare(model.properties.iter().map(|property| &property.formula)).unwrap();
    assert_eq!(*checker.can_fail(&queries), [Ok(false), Ok(true), Ok(false), Ok(true)]);
}

#[test]
fn a_long_look_back_agrees_with_unrolling() {
    let mut properties = String::new();
    for (from, to) in [(0, 17), (0, 32), (3, 21)] {
        let mut unrolled = "q".to_string();
        for offset in (0..to).rev() {
            unrolled = format!("({}(p & Y {unrolled}))", if offset >= from { "q | " } else { "" });
        }
        properties += &format!("LTLSPEC G ((p S [{from},{to}] q) <-> {unrolled})\n");
    }

    // Each signal changes at most twice, which keeps the unrolled forms small.
    let phase = |name: &str| format!("VAR {name} : 0..2; ASSIGN next({name}) := {{{name}, min({name} + 1, 2)}};");
    let text = format!("MODULE main {} {} DEFINE p := i != 1; q := j = 1; {properties}", phase("i"), phase("j"));
    for verdict in check_text(&text, Options::default()) {
        assert_eq!(Answer::from(&verdict), Answer::Holds);
    }
}
