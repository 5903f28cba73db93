//! Printing a tree and parsing the text gives the same tree.

use fastrand::Rng;
use specpat_engine::source::{Sources, Span};
use specpat_engine::syntax::{Expr, Function, Modality, Op, Origin, Quantifier, Temporal, Window, parse_template};

fn tree(random: &mut Rng, depth: usize) -> Expr {
    use Modality::*;
    let temporal = |quantifier, modality, window| Op::Temporal(Temporal { quantifier, modality, window });
    let window = random.bool().then_some(Window { from: 1, to: 3 });
    let quantifier = Some(if random.bool() { Quantifier::All } else { Quantifier::Exists });
    let leaves = [Op::Name("a".into()), Op::Name("b-1".into()), Op::Name("\"x y\"".into()), Op::Int(7), Op::Bool(true)];
    #[rustfmt::skip]
    let binary = [
        Op::And, Op::Or, Op::Xor, Op::Xnor, Op::Implies, Op::Iff, Op::Eq, Op::Ne, Op::Lt, Op::Ge, Op::Add, Op::Sub, Op::Mul, Op::Div,
        Op::Mod, Op::Shl, Op::Concat, Op::Union, Op::In, Op::Range, Op::Set, Op::Case, Op::Index, Op::Call(Function::Max),
        temporal(None, Until, window), temporal(None, Release, None), temporal(None, WeakUntil, None),
        temporal(None, Since, window), temporal(quantifier, Until, window),
    ];
    #[rustfmt::skip]
    let unary = [
        Op::Not, Op::Neg, Op::NextState, Op::Field("f".into()), temporal(None, Next, None), temporal(None, Always, window),
        temporal(None, Once, window), temporal(quantifier, Next, None), temporal(quantifier, Eventually, window),
    ];
    let (ops, arity): (&[Op], usize) = match random.u8(..if depth == 0 { 1 } else { 10 }) {
        0 => (&leaves, 0),
        1..=3 => (&unary, 1),
        4 => (&[Op::And, Op::Or, Op::Ite, Op::Slice, Op::Set], 3),
        _ => (&binary, 2),
    };
    let op = ops[random.usize(..ops.len())].clone();
    Expr::new(op, (0..arity).map(|_| tree(random, depth - 1)).collect::<Vec<_>>(), Span::default())
}

#[test]
fn print_then_parse_is_the_identity() {
    let (mut random, file) = (Rng::with_seed(1), Sources::default().add("test", ""));
    for _ in 0..20_000 {
        let original = tree(&mut random, 4);
        let text = original.to_string();
        assert_eq!(parse_template(&text, Origin::At(file, 0)).map_err(|error| error.message), Ok(original), "{text}");
    }
}

#[test]
fn a_numbered_field_never_reads_as_a_real_number() {
    let reads = |text| parse_template(text, Origin::Within(Default::default())).is_ok();
    assert_eq!(["5 .2", "(5).2.1", "a.2.5E5", "a .2", "a[5].2"].map(reads), [false, false, false, true, true]);
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let text = format!("{}a{}", "!(b & ".repeat(80_000), ")".repeat(80_000));
    let parsed = parse_template(&text, Origin::At(Sources::default().add("test", ""), 0)).unwrap();
    assert_eq!(parsed.to_string(), text);
    for endless in ["!".repeat(300_000) + "a", "a".to_string() + &" + a".repeat(300_000)] {
        assert!(
            parse_template(&endless, Origin::Within(Default::default()))
                .is_err_and(|error| error.message.contains("250000 deep"))
        );
    }
}
