//! The solver's ways round counting the steps of a long bound, against a checker that counts them.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use specpat_engine::model::{Formula, Logic, Model};
use specpat_engine::{Checker, Claim, LtlSolver, Pool, Satisfied};

use crate::case::{Property, Setup, VARIABLES, read};
use crate::generate::formulas::{Text, fill, one_of};
use crate::runner::for_all;

fn formula(text: &str, model: &Model) -> Formula {
    Property { logic: Logic::Ltl, text: text.to_string() }.formula(model)
}

/// Whether some run meets all of `texts`. The run that the solver gives is replayed.
fn is_satisfiable(texts: &[String], model: &Model) -> bool {
    let options = Setup::RACE.options();
    let mut pool = Pool::default();
    let given: Vec<_> = texts.iter().map(|text| pool.add(formula(text, model))).collect();
    let solver = LtlSolver::new(model.signature(), pool, &options).unwrap();
    match solver.satisfy(&[], &given, &options.budget).unwrap() {
        Satisfied::By(example) => {
            solver.trace(&example, given.into_iter().map(Claim::that)).unwrap();
            true
        }
        Satisfied::Never(_) => false,
    }
}

/// Formulas in which `#` stands for a window. They read few signals, so that they often meet.
fn timed(forms: &'static [&'static str], windows: &'static [&'static str]) -> Text {
    let condition = one_of(&["q", "q", "(!q)", "(!q)", "(!p)", "rises(q)", "(X q)", "(Y !q)"]);
    let filled = select(forms).prop_flat_map(move |form| fill(form, &[&condition]));
    (filled, select(windows)).prop_map(|(text, window)| text.replace('#', window)).boxed()
}

#[test]
fn waiting_out_a_bound_agrees_with_counting_it() {
    const WINDOWS: &[&str] = &["[0,17]", "[0,18]", "[0,19]", "[0,25]", "[2,20]"];
    const LATE_WINDOWS: &[&str] = &["[0,17]", "[0,18]", "[0,19]", "[0,25]", "[17,17]", "[18,18]", "[18,37]"];
    let once =
        timed(&["F (p & G # @)", "F (p & F # @)", "F (p & X G # @)", "p & G # @", "F (p & (p U # @))"], LATE_WINDOWS);
    let always = timed(&["G (p -> F # @)", "G (p -> G # @)", "G (rises(p) -> G # @)", "G F # @", "G F G # @"], WINDOWS);
    let plain = one_of(&["G F q", "G F !q", "G F p", "F G !p", "G (q -> X !q)", "!q"]);

    let model = read(&format!("MODULE main {VARIABLES}"));
    let trials = (vec(once, 1..=2), vec(always, 0..=2), vec(plain, 0..=2));
    let tally = for_all("long bounds", 150, trials, |(once, always, plain), tally: &mut [usize; 2]| {
        let texts = [once, always, plain].concat();
        let mut checker = Checker::new(model.clone(), Setup::RACE.options()).unwrap();
        let queries = checker.prepare([&formula(&format!("!({})", texts.join(" & ")), &model)]).unwrap();
        let expected = checker.can_fail(&queries)[0].clone().unwrap();

        prop_assert_eq!(is_satisfiable(&texts, &model), expected);
        tally[usize::from(expected)] += 1;
        Ok(())
    });
    assert!(tally.iter().all(|&count| count > 25), "{tally:?}");
}

#[test]
fn one_step_in_a_hundred_thousand_makes_the_difference() {
    let model = read(&format!("MODULE main {VARIABLES}"));
    let pairs = [
        ("G (p -> F [100000,100000] q)", "F (p & G [0,#] !q)", 99_999),
        ("G (p -> F [0,100000] q)", "F (p & X G [0,#] !q) & G (p -> !q)", 99_998),
        ("G (p -> F [500,100000] q)", "F (p & G [500,#] !q)", 99_999),
        ("G F [0,100000] !q & G F rises(q)", "G (rises(q) -> G [0,#] q)", 99_999),
    ];
    for (first, second, longest) in pairs {
        let with = |steps: u32| [first.to_string(), second.replace('#', &steps.to_string())];
        assert!(is_satisfiable(&with(longest), &model), "{first}");
        assert!(!is_satisfiable(&with(longest + 1), &model), "{first}");
    }
}

#[test]
fn deadlines_that_follow_one_another_add_up() {
    let model = read(&format!("MODULE main {VARIABLES}"));
    for (first, second) in [(20, 30), (17, 19), (30_000, 20_000)] {
        let too_late = |steps: u32| {
            let relay = format!("G (p -> F [0,{first}] q) & G (q -> F [0,{second}] i)");
            [relay, format!("F (p & G [0,{steps}] !i)")]
        };
        assert!(is_satisfiable(&too_late(first + second - 1), &model));
        assert!(!is_satisfiable(&too_late(first + second), &model));
    }
}
