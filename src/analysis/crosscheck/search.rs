//! Tries small branching structures, drawn from a fixed seed, for one on which two formulas differ.
//!
//! The two are known to agree on single paths, so a quick CTL evaluator can stand in for both: once on the structure,
//! and once on each of its short paths. It only proposes; the checker confirms.

use std::time::Instant;

use specpat_engine::model::Evaluator;
use specpat_engine::source::deep;
use specpat_engine::syntax::{Expr, Modality, Op, Quantifier, Temporal};
use specpat_engine::{Searched, Stop};

use super::Pair;
use super::witness::Structure;

const TRIALS: usize = 300_000;
const MAX_CANDIDATES: usize = 200;
const LONGEST_PATH: usize = 7;

/// A set of states, one bit each.
type States = u32;

struct Step {
    op: Op,
    /// Earlier steps; for an atom, its number.
    operands: Vec<usize>,
}

/// For each state: its successors, and its valuation.
type Graph = [(States, usize)];

struct Quick {
    steps: Vec<Step>,
    /// The truth of each atom under each valuation.
    truths: Vec<Vec<bool>>,
    values: Vec<States>,
}

impl Quick {
    fn compile(&mut self, formula: &Expr, atoms: &[Expr]) -> usize {
        let step = match atoms.iter().position(|atom| atom == formula) {
            Some(atom) => Step { op: Op::Bool(true), operands: vec![atom] },
            None => Step {
                op: formula.op().clone(),
                operands: formula.args().iter().map(|arg| deep(|| self.compile(arg, atoms))).collect(),
            },
        };
        self.steps.push(step);
        self.steps.len() - 1
    }

    /// Whether the formula holds in the first state.
    fn holds(&mut self, graph: &Graph) -> bool {
        let select = |test: &dyn Fn(&(States, usize)) -> bool| {
            (0..).zip(graph).fold(0, |set, (at, state)| set | States::from(test(state)) << at)
        };
        self.values.clear();
        for Step { op, operands } in &self.steps {
            let value = |position: usize| self.values[operands[position]];
            let set = match *op {
                Op::Bool(_) => select(&|state| self.truths[state.1][operands[0]]),
                Op::Not => !value(0),
                Op::And => (0..operands.len()).fold(!0, |set, position| set & value(position)),
                Op::Or => (0..operands.len()).fold(0, |set, position| set | value(position)),
                Op::Implies => !value(0) | value(1),
                Op::Xor => value(0) ^ value(1),
                Op::Temporal(Temporal { quantifier, modality, window }) => {
                    let all = quantifier == Some(Quantifier::All);
                    let before =
                        |set: States| select(&|state| if all { state.0 & !set == 0 } else { state.0 & set != 0 });
                    let (hold, goal, start) = match modality {
                        Modality::Next => (0, before(value(0)), 0),
                        Modality::Eventually => (!0, value(0), 0),
                        Modality::Always => (value(0), 0, !0),
                        Modality::Until => (value(0), value(1), 0),
                        _ => (value(0), value(1), !0),
                    };
                    let (from, rounds) =
                        window.map_or((0, graph.len() as u32), |window| (window.from, window.to - window.from + 1));
                    let within = (0..rounds).fold(start, |set, _| goal | hold & before(set));
                    (0..from).fold(
                        within,
                        |set, _| if modality == Modality::Always { before(set) } else { hold & before(set) },
                    )
                }
                _ => !(value(0) ^ value(1)),
            };
            self.values.push(set);
        }
        self.values.last().is_some_and(|set| set & 1 == 1)
    }

    /// Whether the formula holds on every short lasso of `graph` that starts with `path`.
    fn holds_on_paths(&mut self, graph: &Graph, path: &mut Vec<usize>) -> bool {
        let successors = graph[path[path.len() - 1]].0;
        let mut lasso: Vec<(States, usize)> =
            (1..).zip(&*path).map(|(next, &state)| (1 << next, graph[state].1)).collect();
        let closes = (0..path.len()).filter(|&back| successors >> path[back] & 1 == 1).all(|back| {
            lasso[path.len() - 1].0 = 1 << back;
            self.holds(&lasso)
        });
        closes
            && (0..graph.len()).filter(|&next| successors >> next & 1 == 1).all(|next| {
                path.push(next);
                let holds = path.len() > LONGEST_PATH || self.holds_on_paths(graph, path);
                path.pop();
                holds
            })
    }
}

/// `is_universal` says that the CTL formula can only be the stronger of the two.
pub fn separate(pair: &mut Pair<'_>, is_universal: bool) -> Searched<Option<String>> {
    let (atoms, started) = (pair.atoms(), Instant::now());
    let (valuations, _) = pair.starts(&pair.ctl.expr().beside(Op::Bool(true), []))?;
    let truths_in = |state: &Vec<_>| {
        atoms.iter().map(|atom| Evaluator::new(pair.checker.model(), state, &[]).truth(atom).unwrap_or(false)).collect()
    };
    let mut quick = Quick { steps: Vec::new(), truths: valuations.iter().map(truths_in).collect(), values: Vec::new() };
    quick.compile(pair.ctl.expr(), &atoms);
    let (mut random, mut candidates) = (fastrand::Rng::with_seed(0), 0);
    for trial in 0..TRIALS {
        if pair.options.timeout.is_some_and(|timeout| started.elapsed() > timeout) {
            return Err(Stop::Timeout);
        }
        // Small structures come first, so that the witness is easy to read.
        let size = 2
            + usize::from(trial > TRIALS / 30)
            + usize::from(trial > TRIALS / 2)
            + usize::from(trial > TRIALS * 5 / 6);
        let graph: Vec<(States, usize)> = (0..size)
            .map(|_| (1 << random.usize(..size) | 1 << random.usize(..size), random.usize(..valuations.len())))
            .collect();
        let ctl = quick.holds(&graph);
        if (ctl && is_universal) || quick.holds_on_paths(&graph, &mut vec![0]) == ctl {
            continue;
        }
        let successors =
            graph.iter().map(|state| (0..size).filter(|next| state.0 >> next & 1 == 1).collect()).collect();
        let witness = pair.confirmed(&Structure {
            states: graph.iter().map(|state| valuations[state.1].clone()).collect(),
            successors,
        })?;
        candidates += 1;
        if witness.is_some() || candidates == MAX_CANDIDATES {
            return Ok(witness);
        }
    }
    Ok(None)
}
