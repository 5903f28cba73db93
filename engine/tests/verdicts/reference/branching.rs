//! CTL by labelling, as in Clarke, Emerson and Sistla (1986), and COMPUTE by stepping forward.

use specpat_engine::Distance;
use specpat_engine::syntax::{Expr, Modality, Op, Quantifier};

use super::graph::{Graph, Nodes, Values, and, as_nodes, as_values, not, or};
use super::operators;

/// Whether it holds in every initial state that has a fair path.
pub fn holds(graph: &Graph, formula: &Expr) -> bool {
    let starts = and(&graph.initial, &graph.fair());
    !and(&starts, &not(&satisfying(graph, formula))).contains(&true)
}

pub fn satisfying(graph: &Graph, formula: &Expr) -> Nodes {
    as_nodes(&values(graph, formula))
}

fn values(graph: &Graph, expr: &Expr) -> Values {
    let operands: Vec<Values> = expr.args().iter().map(|operand| values(graph, operand)).collect();
    let Op::Temporal(temporal) = expr.op() else { return operators::apply(graph, expr.op(), &operands) };

    let first = as_nodes(&operands[0]);
    let last = as_nodes(&operands[operands.len() - 1]);
    let fair = graph.fair();
    let next = |goal: &Nodes| graph.before(&and(goal, &fair));
    let until = |hold: &Nodes, goal: &Nodes| graph.until(hold, &and(goal, &fair));

    // These have a path that shows an existential formula to be true, or a universal one to be false.
    let quantifier = temporal.quantifier.expect("the formula is in CTL");
    let with_path = match (quantifier, temporal.modality) {
        (Quantifier::Exists, Modality::Next) => next(&first),
        (Quantifier::Exists, Modality::Eventually) => until(&graph.all(), &first),
        (Quantifier::Exists, Modality::Always) => graph.always(&first),
        (Quantifier::Exists, Modality::Until) => until(&first, &last),
        (Quantifier::All, Modality::Next) => next(&not(&first)),
        (Quantifier::All, Modality::Eventually) => graph.always(&not(&first)),
        (Quantifier::All, Modality::Always) => until(&graph.all(), &not(&first)),
        (Quantifier::All, Modality::Until) => {
            or(&until(&not(&last), &not(&or(&first, &last))), &graph.always(&not(&last)))
        }
        (_, modality) => panic!("CTL has no {modality:?}"),
    };

    let with_path = graph.for_some_input(&with_path);
    match quantifier {
        Quantifier::Exists => as_values(&with_path),
        Quantifier::All => as_values(&not(&with_path)),
    }
}

/// `MIN [from, to]` or `MAX [from, to]`, over the reachable states that have a fair path.
pub fn distance(graph: &Graph, question: &Expr) -> Distance {
    let is_longest = *question.op() == Op::Longest;
    let fair = graph.fair();
    let mut frontier = and(&satisfying(graph, &question.args()[0]), &fair);
    let goal = and(&satisfying(graph, &question.args()[1]), &fair);
    if is_longest && !(frontier.contains(&true) && goal.contains(&true)) {
        return Distance::Undefined;
    }

    // A path with more steps than there are nodes has gone round a loop.
    for steps in 0..=graph.nodes().len() as u64 {
        let on_the_way = and(&frontier, &not(&goal));
        let has_arrived = if is_longest { !on_the_way.contains(&true) } else { on_the_way != frontier };
        if has_arrived {
            return Distance::Steps(steps);
        }
        frontier = and(&graph.after(&on_the_way), &fair);
    }
    Distance::Infinite
}
