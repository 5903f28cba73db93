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

pub fn design() -> impl Strategy<Value = Design> {
    prop_oneof![4 => without_processes(), 1 => with_processes()]
}
