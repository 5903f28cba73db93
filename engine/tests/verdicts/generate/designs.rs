//! Small models, in each of the styles that the engines treat differently.

use proptest::collection::vec;
use proptest::prelude::*;
use specpat_engine::syntax::ast::{Moment, Section};

use super::formulas::{Text, fill, one_of, state};
use crate::case::{Design, Statement};

type Statements = BoxedStrategy<Vec<Statement>>;

fn assign(variable: &'static str, moment: Moment, value: Text) -> BoxedStrategy<Statement> {
    value.prop_map(move |value| Statement::Assign { variable, moment, value }).boxed()
}

fn constrain(section: Section, condition: Text) -> BoxedStrategy<Statement> {
    condition.prop_map(move |condition| Statement::Constrain { section, condition }).boxed()
}

fn update(variable: &'static str, guard: Text) -> BoxedStrategy<Statement> {
    let value = if variable == "n" {
        one_of(&["(n + 1) mod 3", "0", "n", "{0, 2}", "1..2"])
    } else {
        one_of(&["!p", "q", "n = 1", "{TRUE, FALSE}", "FALSE"])
    };
    assign(variable, Moment::Next, fill("case @ : @; TRUE : @; esac", &[&guard, &value, &value]))
}

fn functional() -> Statements {
    vec![update("p", one_of(&["i"])), update("q", state()), update("n", state())].boxed()
}

fn partly_free() -> Statements {
    let derived = one_of(&["n = 1", "!p", "n = 0 ? {TRUE, FALSE} : p"]);
    vec![update("n", state()), assign("q", Moment::Always, derived)].boxed()
}

/// Its `n + 1` leaves the type, which makes a dead end.
fn equations() -> Statements {
    let number = one_of(&["n + 1", "2 - n", "(n + toint(i)) mod 3"]);
    let truth = one_of(&["p", "next(p)", "q"]);
    let step = fill("next(p) = (i xor q) & next(n) = @ & next(q) = @", &[&number, &truth]);
    vec![constrain(Section::Trans, step)].boxed()
}

fn events() -> Statements {
    let form = "(@ & next(p) = !p & next(q) = q & next(n) = n) \
              | (@ & next(p) = p & next(q) = !q & next(n) = n) \
              | (@ & next(p) = p & next(q) = q & next(n) != n)";
    vec![constrain(Section::Trans, fill(form, &[&state(), &state(), &state()]))].boxed()
}

/// A start, and constraints that may leave dead ends, unfair states or no run at all.
fn constraints() -> Statements {
    let state = state();
    let further = prop_oneof![
        2 => constrain(Section::Justice, state.clone()),
        1 => constrain(Section::Justice, fill("i & @", &[&state])),
        1 => constrain(Section::Invar, fill("@ | @", &[&state, &state])),
        2 => constrain(Section::Trans, fill("@ -> next(@)", &[&state, &state])),
        1 => constrain(Section::Trans, fill("@ -> i", &[&state])),
        1 => (state.clone(), state.clone()).prop_map(|(demand, answer)| Statement::Compassion { demand, answer }),
    ];
    let start = vec![assign("n", Moment::Init, one_of(&["0", "{0, 2}"])), constrain(Section::Init, state)];
    (start, vec(further, 0..=2)).prop_map(|(start, further)| [start, further].concat()).boxed()
}

pub fn without_processes() -> impl Strategy<Value = Design> {
    let behaviour = prop_oneof![functional(), partly_free(), equations(), events()];
    (constraints(), behaviour).prop_map(|(constraints, behaviour)| Design {
        statements: [constraints, behaviour].concat(),
        processes: Vec::new(),
    })
}

fn with_processes() -> impl Strategy<Value = Design> {
    let first = vec![update("q", state()), update("n", state())];
    let second = vec![update("n", state()), assign("p", Moment::Next, one_of(&["!p"]))];
    (constraints(), vec![first, second]).prop_map(|(statements, processes)| Design { statements, processes })
}

/// A design in which `n` only grows, so that what is possible early may be so no longer. Its last value may be a dead
/// end, and `q` may stick or be constant.
pub fn one_way() -> impl Strategy<Value = Design> {
    let state = state();
    let guard = prop_oneof![3 => one_of(&["i", "(!i)", "(i & p)"]), 1 => state.clone()].boxed();
    let behaviour = vec![
        assign("n", Moment::Init, one_of(&["0"])),
        assign("q", Moment::Init, one_of(&["FALSE", "FALSE", "TRUE"])),
        assign("n", Moment::Next, fill("n = 0 & @ ? 1 : n = 1 & @ ? 2 : n", &[&guard, &one_of(&["TRUE", "i", "p"])])),
        assign("p", Moment::Next, one_of(&["{TRUE, FALSE}", "i", "n = 0 ? {TRUE, FALSE} : p", "n < 2 & !p", "n = 1"])),
        assign("q", Moment::Next, one_of(&["q", "p", "q | n = 1", "n = 0 & i", "n = 2", "{TRUE, FALSE}"])),
    ];
    let late = one_of(&["n = 2", "n > 0", "q"]);
    let further = prop_oneof![
        2 => constrain(Section::Trans, one_of(&["n < 2", "n < 2 | p", "n = 1 -> !q"])),
        1 => constrain(Section::Trans, fill("@ -> i", &[&state])),
        2 => constrain(Section::Justice, prop_oneof![4 => state.clone(), 1 => fill("i & @", &[&state])].boxed()),
        3 => (late, state).prop_map(|(demand, answer)| Statement::Compassion { demand, answer }),
    ];
    (behaviour, vec(further, 0..=2))
        .prop_map(|(behaviour, further)| Design { statements: [behaviour, further].concat(), processes: Vec::new() })
}

pub fn design() -> impl Strategy<Value = Design> {
    prop_oneof![4 => without_processes(), 1 => with_processes()]
}
