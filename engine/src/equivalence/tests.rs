//! Tests of the prover through its interface.

use super::{Agreement, compare, compare_templates};
use crate::check::{Budget, Options, Semantics};
use crate::model::{Formula, Logic, Model};
use crate::source::Sources;
use crate::syntax::{Expr, Origin, parse_template};

const ONLY_CTL_HOLDS: &str = "-- Here the CTL formula holds and the LTL formula fails.\nMODULE main\n";
const ONLY_LTL_HOLDS: &str = "-- Here the LTL formula holds and the CTL formula fails.\nMODULE main\n";

fn parse(text: &str) -> Expr {
    parse_template(text, Origin::Within(Default::default())).unwrap()
}

fn formulas(ltl: &str, ctl: &str) -> (Formula, Formula) {
    let text = "MODULE main VAR p : boolean; q : boolean; FROZENVAR mode : {on, off};";
    let model = Model::read(text, Sources::default().add("model", text)).unwrap();
    let formula = |text, logic| model.signature().formula(&parse(text), logic).unwrap();
    (formula(ltl, Logic::Ltl), formula(ctl, Logic::Ctl))
}

fn of_formulas(ltl: &str, ctl: &str) -> Agreement {
    let pairs = [formulas(ltl, ctl)];
    compare(&pairs, &Options::default()).unwrap()[&pairs[0]].clone().unwrap()
}

fn of_templates(ltl: &str, ctl: &str) -> Agreement {
    let pairs = [(parse(ltl), parse(ctl))];
    compare_templates(&pairs, &Options::default()).unwrap()[&pairs[0]].clone().unwrap()
}

fn witness(agreement: Agreement) -> String {
    let Agreement::Different { witness } = agreement else { panic!("the two were proved equivalent") };
    witness
}

#[test]
fn formulas_that_are_linear_by_their_shape_are_equivalent() {
    assert_eq!(of_formulas("G (p -> F q)", "AG (p -> AF q)"), Agreement::Equivalent);
    assert_eq!(of_templates("!@p W @q", "!E [!@q U (@p & !@q)]"), Agreement::Equivalent);
}

#[test]
fn a_choice_that_the_state_settles_is_equivalent() {
    assert_eq!(of_formulas("(p & X q) | (!p & G q)", "(p & AX q) | (!p & AG q)"), Agreement::Equivalent);
    assert_eq!(of_templates("!@p U (@p & X @q)", "A [!@p U (@p & AX @q)]"), Agreement::Equivalent);
}

#[test]
fn a_single_run_tells_formulas_apart() {
    assert!(witness(of_formulas("G p", "AF p")).starts_with(ONLY_CTL_HOLDS));
    assert!(witness(of_templates("F @p", "AG @p")).starts_with(ONLY_LTL_HOLDS));
}

#[test]
fn only_a_branching_structure_tells_some_formulas_apart() {
    for agreement in [of_formulas("F G p", "AF AG p"), of_templates("F G @p", "AF AG @p")] {
        let witness = witness(agreement);
        assert!(witness.starts_with(ONLY_LTL_HOLDS), "{witness}");
        assert!(witness.contains("DEFINE p := case"), "{witness}");
    }
    assert!(witness(of_formulas("X p | X q", "AX p | AX q")).starts_with(ONLY_LTL_HOLDS));
    assert!(witness(of_formulas("F p", "EF p")).starts_with(ONLY_CTL_HOLDS));
}

#[test]
fn a_frozen_variable_may_change() {
    assert!(witness(of_formulas("G mode = on", "mode = on")).contains("CONSTANTS on, off;"));
}

#[test]
fn assumptions_are_ignored() {
    let pairs = [formulas("G p", "AF p")];
    let semantics = Semantics { assumptions: vec![pairs[0].0.clone()], ..Semantics::default() };
    let outcomes = compare(&pairs, &Options { semantics, ..Options::default() }).unwrap();
    assert!(matches!(outcomes[&pairs[0]], Ok(Agreement::Different { .. })));
}

#[test]
fn a_large_bound_is_compared_exactly() {
    assert_eq!(of_templates("G (@p -> F [5,900] @s)", "AG (@p -> ABF 5..900 @s)"), Agreement::Equivalent);
    assert_eq!(of_formulas("F [0,12] p", "ABF 0..12 p"), Agreement::Equivalent);
    assert!(witness(of_templates("F [0,12] @s", "ABF 0..13 @s")).starts_with(ONLY_CTL_HOLDS));
}

#[test]
fn each_pair_keeps_its_answer_when_the_proofs_are_spread() {
    let pair = |number: usize| {
        let ctl = if number.is_multiple_of(3) { "AF" } else { "AG" };
        (parse(&format!("G @p{number}")), parse(&format!("{ctl} @p{number}")))
    };
    let pairs: Vec<_> = (0..40).chain(0..5).map(pair).collect();
    let options = Options { budget: Budget { jobs: 2, ..Budget::default() }, ..Options::default() };
    let outcomes = compare_templates(&pairs, &options).unwrap();

    assert_eq!(outcomes.len(), 40);
    for number in 0..40 {
        let agreement = outcomes[&pair(number)].clone().unwrap();
        assert_eq!(agreement == Agreement::Equivalent, !number.is_multiple_of(3));
    }
}
