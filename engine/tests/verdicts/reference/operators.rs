//! The operators that look at one node only.

use specpat_engine::syntax::{Function, Op};

use super::graph::{Graph, Values};

pub fn apply(graph: &Graph, op: &Op, operands: &[Values]) -> Values {
    let at = |node: usize| {
        if let Op::Name(name) = op {
            return graph.labels[&**name][node];
        }
        let operands: Vec<i64> = operands.iter().map(|values| values[node]).collect();
        value(op, &operands)
    };
    graph.nodes().map(at).collect()
}

fn value(op: &Op, operands: &[i64]) -> i64 {
    match (op, operands) {
        (&Op::Bool(truth), []) => truth.into(),
        (&Op::Int(number), []) => number,
        (Op::Call(Function::ToInt), &[truth]) => truth,
        (Op::Not, [truth]) => 1 - truth,
        (Op::And, _) => (!operands.contains(&0)).into(),
        (Op::Or, _) => operands.contains(&1).into(),
        (Op::Implies, [left, right]) => (left <= right).into(),
        (Op::Iff | Op::Eq, [left, right]) => (left == right).into(),
        (Op::Xor | Op::Ne, [left, right]) => (left != right).into(),
        (Op::Lt, [left, right]) => (left < right).into(),
        (Op::Add, [left, right]) => left + right,
        (Op::Mod, [left, right]) => left % right,
        (Op::Ite, &[1, then, _]) => then,
        (Op::Ite, &[0, _, otherwise]) => otherwise,
        (Op::Case, &[1, value, ..]) => value,
        (Op::Case, [0, _, later @ ..]) => value(op, later),
        _ => panic!("the reference has no {op:?} of {operands:?}"),
    }
}
