//! The runs that have not broken an assumption: those that some run of free signals begins with, and then meets it.

use std::sync::LazyLock;

use specpat_engine::syntax::Expr;

use super::graph::{Graph, Guess, Nodes, and, as_nodes};
use super::{linear, states};
use crate::case::{VARIABLES, read};

/// Any values may follow any others here.
static FREE: LazyLock<Graph> = LazyLock::new(|| states::graph(&read(&format!("MODULE main {VARIABLES}"))));

/// The label of the nodes whose input the model can take, and which breaks no assumption.
pub const MOVES: &str = "moves";

const ORIGIN: &str = "origin";

/// The values of the signals on one step: those of the state, and then the input.
type Letter = [i64; STATE_SIGNALS + 1];
const STATE_SIGNALS: usize = 3;

fn letter(graph: &Graph, node: usize) -> Letter {
    ["p", "q", "n", "i"].map(|name| graph.labels[name][node])
}

/// The graph whose paths are those of `graph` that do not break `assumption`. Its states tell apart the histories
/// that leave different continuations, and it has no other branching than `graph`.
pub fn restricted(graph: &Graph, assumption: &Expr) -> Graph {
    let free = &*FREE;
    let letters: Vec<Letter> = free.nodes().map(|node| letter(free, node)).collect();
    let meeting = linear::restricted(free, assumption);
    let hopeful = meeting.fair();
    let having = |wanted: &Letter| meeting.nodes().map(|node| letter(&meeting, node) == *wanted).collect();
    let by_letter: Vec<Nodes> = letters.iter().map(having).collect();

    // A history is known by the nodes in which a run that meets the assumption can be after it.
    let mut histories = vec![and(&meeting.initial, &hopeful)];
    let mut extended: Vec<Vec<Option<i64>>> = Vec::new();
    while let Some(history) = histories.get(extended.len()).cloned() {
        let mut row = Vec::new();
        for nodes in &by_letter {
            let longer = and(&meeting.after(&and(&history, nodes)), &hopeful);
            row.push(longer.contains(&true).then(|| number(&mut histories, longer) as i64));
        }
        extended.push(row);
    }

    let column = |node| letters.iter().position(|other| *other == letter(graph, node)).expect("signals are free");
    let columns: Vec<usize> = graph.nodes().map(column).collect();
    let after = |guess: Guess| extended[guess.value as usize][columns[guess.node]];

    // A state is reached before its input is given, and is unbroken if any input would leave it so.
    let is_unbroken = |guess: Guess| {
        let state = &letters[columns[guess.node]][..STATE_SIGNALS];
        let mut row = letters.iter().zip(&extended[guess.value as usize]);
        row.any(|(letter, longer)| letter.starts_with(state) && longer.is_some())
    };

    let mut product = graph.clone();
    product.labels.insert(ORIGIN.to_string(), graph.nodes().map(|node| node as i64).collect());
    let before = product.split(
        &(0..histories.len() as i64).collect(),
        |start| start.value == 0 && is_unbroken(start),
        |from, to| after(from) == Some(to.value) && is_unbroken(to),
    );

    let origins = product.labels.remove(ORIGIN).expect("it has just been added");
    let is_allowed = |node: usize| after(Guess { node: origins[node] as usize, value: before[node] }).is_some();
    let moves = and(&as_nodes(&product.labels[MOVES]), &product.nodes().map(is_allowed).collect());
    product.set_label(MOVES, &moves);
    for node in product.nodes() {
        product.states[node] = product.states[node] * histories.len() + before[node] as usize;
    }
    product
}

/// The position of `set` in `known`, to which it is added if it is new.
fn number(known: &mut Vec<Nodes>, set: Nodes) -> usize {
    if let Some(position) = known.iter().position(|other| *other == set) {
        return position;
    }
    known.push(set);
    known.len() - 1
}
