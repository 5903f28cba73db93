//! Printing a tree and parsing the text gives the same tree.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngAlgorithm, RngSeed};
use specpat_engine::source::{Sources, Span};
use specpat_engine::syntax::{Expr, Function, Modality, Op, Origin, Quantifier, Temporal, Window, parse_template};

const WINDOWS: [Option<Window>; 2] = [None, Some(Window { from: 1, to: 3 })];
const QUANTIFIERS: [Option<Quantifier>; 2] = [Some(Quantifier::All), Some(Quantifier::Exists)];

fn temporal(quantifier: Option<Quantifier>, modality: Modality, window: Option<Window>) -> Op {
    Op::Temporal(Temporal { quantifier, modality, window })
}

fn leaves() -> Vec<Op> {
    vec![Op::Name("a".into()), Op::Name("b-1".into()), Op::Name("\"x y\"".into()), Op::Int(7), Op::Bool(true)]
}

fn unary_operators() -> Vec<Op> {
    let mut operators = vec![Op::Not, Op::Neg, Op::NextState, Op::Field("f".into())];
    operators.push(temporal(None, Modality::Next, None));
    for window in WINDOWS {
        operators.push(temporal(None, Modality::Always, window));
        operators.push(temporal(None, Modality::Once, window));
    }
    for quantifier in QUANTIFIERS {
        operators.push(temporal(quantifier, Modality::Next, None));
        operators.extend(WINDOWS.map(|window| temporal(quantifier, Modality::Eventually, window)));
    }
    operators
}

fn binary_operators() -> Vec<Op> {
    let mut operators = vec![Op::And, Op::Or, Op::Xor, Op::Xnor, Op::Implies, Op::Iff, Op::Eq, Op::Ne, Op::Lt, Op::Ge];
    operators.extend([Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Mod, Op::Shl, Op::Concat, Op::Call(Function::Max)]);
    operators.extend([Op::Union, Op::In, Op::Range, Op::Set, Op::Case, Op::Index]);
    operators.push(temporal(None, Modality::Release, None));
    operators.push(temporal(None, Modality::WeakUntil, None));
    for window in WINDOWS {
        operators.push(temporal(None, Modality::Until, window));
        operators.push(temporal(None, Modality::Since, window));
        operators.extend(QUANTIFIERS.map(|quantifier| temporal(quantifier, Modality::Until, window)));
    }
    operators
}

fn trees(depth: usize) -> BoxedStrategy<Expr> {
    let leaf = select(leaves()).prop_map(|op| Expr::new(op, Vec::new(), Span::default()));
    if depth == 0 {
        return leaf.boxed();
    }

    let operand = trees(depth - 1);
    let node = |operators: Vec<Op>, arity: usize| {
        let parts = (select(operators), vec(operand.clone(), arity));
        parts.prop_map(|(op, operands)| Expr::new(op, operands, Span::default()))
    };
    prop_oneof![
        1 => leaf,
        3 => node(unary_operators(), 1),
        5 => node(binary_operators(), 2),
        1 => node(vec![Op::And, Op::Or, Op::Ite, Op::Slice, Op::Set], 3),
    ]
    .boxed()
}

fn parse(text: &str) -> Result<Expr, String> {
    let file = Sources::default().add("test", "");
    parse_template(text, Origin::At(file, 0)).map_err(|error| error.message)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8_000,
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn print_then_parse_is_the_identity(tree in trees(4)) {
        let text = tree.to_string();
        prop_assert_eq!(parse(&text), Ok(tree), "{}", text);
    }
}

#[test]
fn a_numbered_field_never_reads_as_a_real_number() {
    for text in ["5 .2", "(5).2.1", "a.2.5E5"] {
        assert!(parse(text).is_err(), "{text}");
    }
    for text in ["a .2", "a[5].2"] {
        assert!(parse(text).is_ok(), "{text}");
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let text = format!("{}a{}", "!(b & ".repeat(80_000), ")".repeat(80_000));
    assert_eq!(parse(&text).unwrap().to_string(), text);

    for too_deep in ["!".repeat(300_000) + "a", "a".to_string() + &" + a".repeat(300_000)] {
        assert!(parse(&too_deep).is_err_and(|message| message.contains("250000 deep")));
    }
}
