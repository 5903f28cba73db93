//! LTL by a tableau. Each operator that looks at another step splits the nodes by a guess at its own value, in such a
//! way that every guess on a fair path is right.

use std::collections::BTreeSet;

use specpat_engine::syntax::{Edge, Expr, Modality, Op};

use super::graph::{Graph, Guess, Values, as_nodes, not, or};
use super::operators;

/// The graph whose fair paths are those of `graph` that satisfy `formula`.
pub fn restricted(graph: &Graph, formula: &Expr) -> Graph {
    let mut product = graph.clone();
    let label = label(&mut product, formula);
    product.start_in(&as_nodes(&product.labels[&label]));
    product
}

/// Labels the nodes with the values of `expr`, and returns the name of that label.
fn label(graph: &mut Graph, expr: &Expr) -> String {
    if let Some(simpler) = by_definition(expr) {
        return label(graph, &simpler);
    }

    // Guessing twice at one subformula would square the size of the graph.
    let name = expr.to_string();
    if graph.labels.contains_key(&name) {
        return name;
    }

    // A later operand may split the nodes, so no values are read until all are labelled.
    let names: Vec<String> = expr.args().iter().map(|operand| label(graph, operand)).collect();
    let operands: Vec<Values> = names.iter().map(|name| graph.labels[name].clone()).collect();

    let values = match expr.op() {
        Op::NextState => next(graph, &operands[0]),
        Op::Edge(Edge::Prev) => previous(graph, &operands[0], &operands[0]),
        Op::Temporal(temporal) => match temporal.modality {
            Modality::Next => next(graph, &operands[0]),
            Modality::Yesterday => previous(graph, &operands[0], &vec![0; operands[0].len()]),
            Modality::Until => until(graph, &operands[0], &operands[1]),
            Modality::Since => since(graph, &operands[0], &operands[1]),
            modality => unreachable!("{modality:?} is defined by the others"),
        },
        op => operators::apply(graph, op, &operands),
    };

    graph.labels.insert(name.clone(), values);
    name
}

/// `expr` in terms of simpler operators, unless its own is a basic one.
pub fn by_definition(expr: &Expr) -> Option<Expr> {
    let operand = expr.args().first()?;
    let binary = |modality, left: Expr, right: Expr| expr.temporal(None, modality, [left, right]);
    let dual = |modality| expr.temporal(None, modality, expr.args().iter().map(Expr::negated)).negated();
    let yesterday = || operand.under(Modality::Yesterday);

    match expr.op() {
        Op::Edge(edge) => match edge {
            Edge::Rises => Some(operand.and(&yesterday().negated())),
            Edge::Falls => Some(operand.negated().and(&yesterday())),
            Edge::Changes => Some(operand.binary(Op::Ne, &expr.beside(Op::Edge(Edge::Prev), [operand.clone()]))),
            Edge::Prev => None,
        },
        Op::Temporal(temporal) => match temporal.modality {
            Modality::Eventually => Some(binary(Modality::Until, expr.truth(true), operand.clone())),
            Modality::Once => Some(binary(Modality::Since, expr.truth(true), operand.clone())),
            Modality::Always => Some(dual(Modality::Eventually)),
            Modality::Historically => Some(dual(Modality::Once)),
            Modality::Release => Some(dual(Modality::Until)),
            Modality::Triggered => Some(dual(Modality::Since)),
            Modality::WeakYesterday => Some(dual(Modality::Yesterday)),
            Modality::WeakUntil => panic!("only templates can write this"),
            Modality::Next | Modality::Yesterday | Modality::Until | Modality::Since => None,
        },
        _ => None,
    }
}

fn next(graph: &mut Graph, operand: &Values) -> Values {
    let values = operand.iter().copied().collect();
    graph.split(&values, |_| true, |from, to| from.value == operand[to.node])
}

fn previous(graph: &mut Graph, operand: &Values, at_start: &Values) -> Values {
    let values = operand.iter().chain(at_start).copied().collect();
    graph.split(&values, |start| start.value == at_start[start.node], |from, to| to.value == operand[from.node])
}

/// Whether the guess `here` follows from the operands there, and from the guess at the neighbouring step.
fn unfolds(hold: &Values, goal: &Values, here: Guess, neighbour: Guess) -> bool {
    here.value == goal[here.node] | (hold[here.node] & neighbour.value)
}

fn until(graph: &mut Graph, hold: &Values, goal: &Values) -> Values {
    // The goal goes in as a condition of justice before the split, which carries it over to the new nodes.
    graph.justice.push(as_nodes(goal));
    let truth = graph.split(&BTreeSet::from([0, 1]), |_| true, |from, to| unfolds(hold, goal, from, to));

    // No path may put off forever a goal that it has promised.
    let goal = graph.justice.pop().expect("it has just been added");
    graph.justice.push(or(&goal, &not(&as_nodes(&truth))));
    truth
}

fn since(graph: &mut Graph, hold: &Values, goal: &Values) -> Values {
    let may_start = |start: Guess| start.value == goal[start.node];
    graph.split(&BTreeSet::from([0, 1]), may_start, |from, to| unfolds(hold, goal, to, from))
}
