//! Evaluates one CTL formula on many tiny structures, by labelling their states with its subformulas.
//!
//! A set of states is one machine word, so a structure costs far less here than building a checker for it would.

use super::form::Form;
use super::runs::Valuation;
use crate::budget::{Searched, Stop};
use crate::stack::deep;
use crate::syntax::{Expr, Modality, Quantifier, Temporal, Window};

/// A set of states, one bit each.
pub type States = u32;

const NONE: States = 0;
const ALL: States = !0;

/// A state of a structure, in which state 0 is the initial one.
#[derive(Clone, Copy)]
pub struct State {
    pub successors: States,
    /// Its place in the list of valuations.
    pub valuation: usize,
}

/// A subformula. Its operands are given by their places among the earlier ones.
enum Step {
    /// The atom's truth under each valuation.
    Atom(Vec<bool>),
    Not(usize),
    And(Vec<usize>),
    Or(Vec<usize>),
    Implies(usize, usize),
    Iff(usize, usize),
    Xor(usize, usize),
    Next(Quantifier, usize),
    Always(Quantifier, Option<Window>, usize),
    /// Without `hold`, it is `F`.
    Until {
        quantifier: Quantifier,
        window: Option<Window>,
        hold: Option<usize>,
        goal: usize,
        is_weak: bool,
    },
}

pub struct Labelling {
    steps: Vec<Step>,
    /// The states in which each step holds, kept here to save an allocation for each structure.
    labels: Vec<States>,
}

impl Labelling {
    pub fn new(ctl: &Expr, atoms: &[Expr], valuations: &[Valuation]) -> Searched<Labelling> {
        let mut labelling = Labelling { steps: Vec::new(), labels: Vec::new() };
        labelling.compile(ctl, atoms, valuations)?;
        Ok(labelling)
    }

    fn compile(&mut self, formula: &Expr, atoms: &[Expr], valuations: &[Valuation]) -> Searched<usize> {
        let mut operands = Vec::new();
        if formula.is_temporal() {
            for arg in formula.args() {
                operands.push(deep(|| self.compile(arg, atoms, valuations))?);
            }
        }

        let not_ctl = || Stop::Internal("a CTL formula has an operator that CTL lacks".to_string());
        let step = match Form::of(formula) {
            Form::Condition => {
                let atom = atoms.iter().position(|atom| atom == formula).expect("each condition is an atom");
                Step::Atom(valuations.iter().map(|valuation| valuation.truths[atom]).collect())
            }
            Form::Not => Step::Not(operands[0]),
            Form::And => Step::And(operands),
            Form::Or => Step::Or(operands),
            Form::Implies => Step::Implies(operands[0], operands[1]),
            Form::Iff => Step::Iff(operands[0], operands[1]),
            Form::Xor => Step::Xor(operands[0], operands[1]),
            Form::Temporal(temporal) => temporal_step(temporal, &operands).ok_or_else(not_ctl)?,
            Form::Other => return Err(not_ctl()),
        };
        self.steps.push(step);
        Ok(self.steps.len() - 1)
    }

    /// Whether the formula holds in the initial state.
    pub fn holds(&mut self, graph: &[State]) -> bool {
        self.labels.clear();
        for step in &self.steps {
            let labels = &self.labels;
            let label = match *step {
                Step::Atom(ref truths) => select(graph, |state| truths[state.valuation]),
                Step::Not(operand) => !labels[operand],
                Step::And(ref operands) => operands.iter().fold(ALL, |set, &operand| set & labels[operand]),
                Step::Or(ref operands) => operands.iter().fold(NONE, |set, &operand| set | labels[operand]),
                Step::Implies(left, right) => !labels[left] | labels[right],
                Step::Iff(left, right) => !(labels[left] ^ labels[right]),
                Step::Xor(left, right) => labels[left] ^ labels[right],
                Step::Next(quantifier, operand) => before(graph, quantifier, labels[operand]),
                Step::Always(quantifier, window, operand) => {
                    let (delay, rounds) = extent(graph, window);
                    let within = repeat(rounds, ALL, |set| labels[operand] & before(graph, quantifier, set));
                    repeat(delay, within, |set| before(graph, quantifier, set))
                }
                Step::Until { quantifier, window, hold, goal, is_weak } => {
                    let (delay, rounds) = extent(graph, window);
                    let hold = hold.map_or(ALL, |hold| labels[hold]);
                    let wait = |set| hold & before(graph, quantifier, set);
                    let within = repeat(rounds, if is_weak { ALL } else { NONE }, |set| labels[goal] | wait(set));
                    repeat(delay, within, wait)
                }
            };
            self.labels.push(label);
        }
        contains(*self.labels.last().expect("a formula has at least one step"), 0)
    }
}

/// `None` if the operator is not one of CTL.
fn temporal_step(Temporal { quantifier, modality, window }: Temporal, operands: &[usize]) -> Option<Step> {
    use Modality::*;

    let quantifier = quantifier?;
    Some(match modality {
        Next => Step::Next(quantifier, operands[0]),
        Always => Step::Always(quantifier, window, operands[0]),
        Eventually => Step::Until { quantifier, window, hold: None, goal: operands[0], is_weak: false },
        Until | WeakUntil => {
            let is_weak = modality == WeakUntil;
            Step::Until { quantifier, window, hold: Some(operands[0]), goal: operands[1], is_weak }
        }
        Release | Yesterday | WeakYesterday | Once | Historically | Since | Triggered => return None,
    })
}

pub fn contains(set: States, state: usize) -> bool {
    (set >> state) & 1 == 1
}

fn select(graph: &[State], test: impl Fn(&State) -> bool) -> States {
    let mut set = NONE;
    for (number, state) in graph.iter().enumerate() {
        set |= States::from(test(state)) << number;
    }
    set
}

/// `AX set` or `EX set`.
fn before(graph: &[State], quantifier: Quantifier, set: States) -> States {
    match quantifier {
        Quantifier::All => select(graph, |state| state.successors & !set == NONE),
        Quantifier::Exists => select(graph, |state| state.successors & set != NONE),
    }
}

/// The steps before a window opens, and the steps in it. With no window, one round for each state reaches the fixpoint.
fn extent(graph: &[State], window: Option<Window>) -> (u32, u32) {
    window.map_or((0, graph.len() as u32), |window| (window.from, window.to - window.from + 1))
}

fn repeat(rounds: u32, start: States, round: impl Fn(States) -> States) -> States {
    (0..rounds).fold(start, |set, _| round(set))
}
