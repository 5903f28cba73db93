//! Formulas as text, from small grammars. A *form* is a text with `@` for each operand.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::Union;

pub type Text = BoxedStrategy<String>;

pub const CONNECTIVES: &[&str] = &["!@", "@ & @", "@ | @", "@ -> @", "@ <-> @", "@ xor @"];
const CHOICES: &[&str] = &["@ ? @ : @", "case @ : @; @ : @; TRUE : @; esac"];
const FUTURE: &[&str] = &["G @", "F @", "X @", "G @", "F @", "G F @", "@ U @", "@ V @"];
const PAST: &[&str] = &["Y @", "Z @", "O @", "H @", "@ S @", "@ T @"];
const EDGES: &[&str] = &["rises(@)", "falls(@)", "changes(@)", "prev(@)"];
const BRANCHING: &[&str] = &["AG @", "AF @", "AX @", "EG @", "EF @", "EX @", "A [@ U @]", "E [@ U @]"];

pub fn one_of(texts: &'static [&'static str]) -> Text {
    select(texts).prop_map(String::from).boxed()
}

/// The form with its operands in order, and in parentheses.
pub fn fill(form: &'static str, operands: &[&Text]) -> Text {
    let operands: Vec<Text> = operands.iter().copied().cloned().collect();
    let filled = move |operands: Vec<String>| {
        let mut text = format!("({form})");
        for operand in operands {
            text = text.replacen('@', &operand, 1);
        }
        text
    };
    operands.prop_map(filled).boxed()
}

/// Up to `size` of the forms, nested in any way over the leaves. The size bounds the cost of the reference's tableau.
pub fn nested(leaf: Text, forms: &[&[&'static str]], size: usize) -> Text {
    let mut by_size = vec![leaf];
    for below in 0..size {
        let mut larger = Vec::new();
        for form in forms.concat() {
            let arity = form.matches('@').count();
            let mut operands: Vec<&Text> = (0..arity).map(|position| &by_size[(below + position) / arity]).collect();
            larger.push(fill(form, &operands));
            operands.reverse();
            larger.push(fill(form, &operands));
        }
        by_size.push(prop_oneof![1 => by_size[below].clone(), 3 => Union::new(larger)].boxed());
    }
    by_size.pop().expect("it has at least the leaves")
}

/// A condition on one state.
pub fn state() -> Text {
    one_of(&["p", "q", "(!p)", "(!q)", "(n = 0)", "(n < 2)", "(n != 1)", "(p = q)", "(p & n = 2)", "(q | n = 1)"])
}

/// A condition that may also read the input, and the steps before and after.
fn step() -> Text {
    let number = one_of(&[
        "n",
        "1",
        "prev(n)",
        "next(n)",
        "prev(prev(n))",
        "next(prev(n))",
        "((prev(n) + 1) mod 3)",
        "(rises(p) ? n : 1)",
    ]);
    let edge = nested(prop_oneof![4 => state(), 1 => one_of(&["i"])].boxed(), &[EDGES], 2);
    prop_oneof![
        10 => state(),
        1 => one_of(&["i", "changes(n)", "changes(prev(n))", "changes(n + toint(p))"]),
        2 => edge.clone(),
        1 => fill("@ = @", &[&edge, &edge]),
        1 => fill("next(@)", &[&nested(state(), &[EDGES], 2)]),
        1 => fill("@ = @", &[&number, &number]),
        1 => fill("@ < @", &[&number, &number]),
    ]
    .boxed()
}

pub fn ltl(size: usize) -> Text {
    nested(step(), &[FUTURE, FUTURE, CONNECTIVES, PAST, EDGES, CHOICES], size)
}

/// Most of these speak of the whole run, as real assumptions do.
pub fn assumption() -> Text {
    let body = ltl(1);
    prop_oneof![fill("G @", &[&body]), fill("G F @", &[&step()]), fill("G (@ -> @)", &[&state(), &body]), ltl(2)]
        .boxed()
}

/// A condition on one step, which may read its move.
fn event() -> Text {
    let moves = one_of(&["next(p)", "(!next(q))", "next(n < 2)", "rises(p)", "(!changes(n))"]);
    prop_oneof![8 => state(), 2 => one_of(&["i", "(!i)"]), 2 => moves].boxed()
}

/// The shapes that requirements and assumptions usually have.
pub fn pattern() -> Text {
    const SHAPES: &[&str] = &[
        "G @",
        "G !@",
        "G (@ -> @)",
        "G (@ -> @)",
        "G (@ -> X @)",
        "G (@ -> X X @)",
        "G (@ -> F @)",
        "G (@ -> G @)",
        "G (@ -> O @)",
        "G (@ -> (@ U @))",
        "G (@ -> (X @ | X X @))",
        "G F @",
        "F G @",
        "F @",
        "G @ | G F @",
    ];
    let event = event();
    let shapes = SHAPES.iter().map(|shape| fill(shape, &vec![&event; shape.matches('@').count()]));
    let bounded = ["G (@ -> F [0,3] @)", "G (@ -> G [1,3] @)"].map(|shape| fill(shape, &[&state(), &state()]));
    let handshake = one_of(&["G (p -> (p U q))", "G (i -> (i U p))"]);
    prop_oneof![14 => Union::new(shapes), 1 => Union::new(bounded), 1 => handshake].boxed()
}

pub fn simple_pattern() -> Text {
    let now = prop_oneof![3 => state(), 1 => one_of(&["i", "(!i)"])].boxed();
    prop_oneof![fill("G (@ -> @)", &[&now, &now]), fill("G F @", &[&now])].boxed()
}

pub fn ctl(size: usize) -> Text {
    nested(state(), &[BRANCHING, BRANCHING, CONNECTIVES, CHOICES], size)
}

/// CTL that says the same as LTL once its quantifiers are left out.
pub fn linear_ctl() -> Text {
    let state = state();
    let innermost = prop_oneof![state.clone(), fill("AF @", &[&state]), fill("A [@ U @]", &[&state, &state])];
    nested(innermost.boxed(), &[&["AG @", "AX @", "@ & @", "p -> @", "n = 1 | @", "AG (q -> @)"]], 2)
}

pub fn invariant() -> Text {
    fill("@ | @", &[&state(), &state()])
}

pub fn distance() -> Text {
    let ends = (one_of(&["MIN", "MAX"]), ctl(1), prop_oneof![3 => state(), 1 => ctl(1)]);
    ends.prop_map(|(extreme, from, to)| format!("{extreme} [{from}, {to}]")).boxed()
}
