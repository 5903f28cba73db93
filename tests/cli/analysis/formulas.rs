//! Random LTL formulas over `p` and `q`, with edges under every operator, and what they mean on a lasso.

use std::fmt::{self, Display};

use proptest::prelude::*;
use proptest::sample::select;

use crate::oracle::Lasso;

/// No formula here looks further back than this, so from this many steps into a loop its values repeat.
const MEMORY: usize = 8;

#[derive(Clone, Debug)]
pub enum Ltl {
    Atom(char),
    Unary(&'static str, Box<Ltl>),
    Binary(Box<Ltl>, &'static str, Box<Ltl>),
    Choice(Box<[Ltl; 3]>),
}

/// Up to `depth` operators over `leaves`.
fn nested(
    leaves: impl Strategy<Value = Ltl> + 'static,
    depth: u32,
    unary: &'static [&'static str],
    binary: &'static [&'static str],
) -> BoxedStrategy<Ltl> {
    let grow = move |inner: BoxedStrategy<Ltl>| {
        prop_oneof![
            5 => (select(unary), inner.clone()).prop_map(|(op, operand)| Ltl::Unary(op, operand.into())),
            3 => (inner.clone(), select(binary), inner.clone()).prop_map(|(a, op, b)| Ltl::Binary(a.into(), op, b.into())),
            1 => [inner.clone(), inner.clone(), inner].prop_map(|parts| Ltl::Choice(parts.into())),
        ]
    };
    leaves.prop_recursive(depth, 16, 2, grow).boxed()
}

pub fn formulas() -> BoxedStrategy<Ltl> {
    let atoms = select(&['p', 'q'][..]).prop_map(Ltl::Atom);
    let past = nested(atoms, 2, &["!", "rises", "falls", "changes", "prev"], &["&", "|", "="]);
    let ahead = past.clone().prop_map(|condition| Ltl::Unary("next", condition.into()));
    let unary = &["!", "X", "F", "G", "Y", "F [1,3]", "G [0,2]"];
    nested(prop_oneof![3 => past, 1 => ahead], 3, unary, &["&", "|", "->", "<->", "U", "V"])
}

/// Every lasso of at most three steps.
pub fn short_lassos() -> Vec<Lasso> {
    let states = [vec![], vec!['p'], vec!['q'], vec!['p', 'q']];
    let mut lassos = Vec::new();
    for length in 1..=3 {
        for code in 0..1usize << (2 * length) {
            let steps: Vec<Vec<char>> = (0..length).map(|step| states[code >> (2 * step) & 3].clone()).collect();
            lassos.extend((0..length).map(|loop_start| Lasso { steps: steps.clone(), loop_start }));
        }
    }
    lassos
}

impl Ltl {
    pub fn holds_on(&self, run: &Lasso) -> bool {
        self.at(run, 0)
    }

    fn at(&self, run: &Lasso, step: usize) -> bool {
        let period = run.steps.len() - run.loop_start;
        let mut future = step..step.max(run.loop_start + MEMORY) + period;
        match self {
            Ltl::Atom(atom) => {
                let position = step.checked_sub(run.loop_start).map_or(step, |late| run.loop_start + late % period);
                run.steps[position].contains(atom)
            }
            Ltl::Unary(op, operand) => {
                let at = |step| operand.at(run, step);
                let before = step.saturating_sub(1);
                match *op {
                    "!" => !at(step),
                    "rises" => at(step) && (step == 0 || !at(before)),
                    "falls" => !at(step) && at(before),
                    "changes" => at(step) != at(before),
                    "prev" => at(before),
                    "Y" => step > 0 && at(before),
                    "next" | "X" => at(step + 1),
                    "F" => future.any(at),
                    "G" => future.all(at),
                    "F [1,3]" => (step + 1..=step + 3).any(at),
                    "G [0,2]" => (step..=step + 2).all(at),
                    _ => panic!("`{op}` is no operator"),
                }
            }
            Ltl::Binary(left, op, right) => {
                let left = |step| left.at(run, step);
                let right = |step| right.at(run, step);
                match *op {
                    "&" => left(step) && right(step),
                    "|" => left(step) || right(step),
                    "->" => !left(step) || right(step),
                    "=" | "<->" => left(step) == right(step),
                    "U" => future.find(|&later| right(later) || !left(later)).is_some_and(right),
                    "V" => future.find(|&later| left(later) || !right(later)).is_none_or(right),
                    _ => panic!("`{op}` is no operator"),
                }
            }
            Ltl::Choice(parts) => {
                let [guard, then, otherwise] = &**parts;
                if guard.at(run, step) { then.at(run, step) } else { otherwise.at(run, step) }
            }
        }
    }

    /// A formula that says the same with other operators.
    pub fn respelled(&self) -> Ltl {
        let unary = |op, operand: Ltl| Ltl::Unary(op, operand.into());
        let binary = |left: Ltl, op, right: Ltl| Ltl::Binary(left.into(), op, right.into());
        let not = |operand: &Ltl| unary("!", operand.respelled());
        match self {
            Ltl::Atom(_) => self.clone(),
            Ltl::Unary("G", operand) => unary("!", unary("F", not(operand))),
            Ltl::Unary("next", operand) => unary("X", operand.respelled()),
            Ltl::Unary("falls", operand) => binary(not(operand), "&", unary("prev", operand.respelled())),
            Ltl::Unary("changes", operand) => binary(not(operand), "=", unary("prev", operand.respelled())),
            Ltl::Unary(op, operand) => unary(op, operand.respelled()),
            Ltl::Binary(left, "->", right) => binary(not(left), "|", right.respelled()),
            Ltl::Binary(left, "V", right) => unary("!", binary(not(left), "U", not(right))),
            Ltl::Binary(left, op, right) => binary(left.respelled(), op, right.respelled()),
            Ltl::Choice(parts) => {
                let [guard, then, otherwise] = &**parts;
                let taken = binary(guard.respelled(), "&", then.respelled());
                binary(taken, "|", binary(not(guard), "&", otherwise.respelled()))
            }
        }
    }
}

impl Display for Ltl {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ltl::Atom(atom) => write!(out, "{atom}"),
            Ltl::Unary(op, operand) => write!(out, "({op} ({operand}))"),
            Ltl::Binary(left, op, right) => write!(out, "({left} {op} {right})"),
            Ltl::Choice(parts) => write!(out, "({} ? {} : {})", parts[0], parts[1], parts[2]),
        }
    }
}
