//! The graph of a model, by trying every valuation and every pair of them.

use specpat_engine::model::{Evaluator, Model, Value};
use specpat_engine::syntax::Expr;
use specpat_engine::syntax::ast::{Moment, Section};

use super::graph::{Graph, Nodes};

/// The reachable nodes.
pub fn graph(model: &Model) -> Graph {
    let mut valuations = valuations(model);
    valuations.retain(|now| obeys(model, Moment::Always, now, &[]));

    let mut graph = Graph::default();
    for now in &valuations {
        let follows = |&next: &usize| obeys(model, Moment::Next, now, &valuations[next]);
        graph.successors.push((0..valuations.len()).filter(follows).collect());
        graph.initial.push(obeys(model, Moment::Init, now, &[]));

        let is_same_state = |other: &Vec<Value>| model.state_variables().all(|id| other[id.index()] == now[id.index()]);
        graph.states.push(valuations.iter().position(is_same_state).expect("it is among them"));

        for id in model.variable_ids() {
            let number = match now[id.index()] {
                Value::Bool(truth) => truth.into(),
                Value::Int(number) => number,
                // This is the choice of a process, which no formula reads.
                Value::Symbol(_) | Value::Word(_) => continue,
            };
            graph.labels.entry(model.variable(id).name.to_string()).or_default().push(number);
        }
    }

    let satisfying = |condition: &Expr| -> Nodes {
        valuations.iter().map(|now| Evaluator::new(model, now, &[]).truth(condition).unwrap()).collect()
    };
    graph.justice = model.constraints_in(Section::Justice).map(satisfying).collect();
    for (demand, answer) in model.compassion() {
        graph.compassion.push((satisfying(demand), satisfying(answer)));
    }

    graph.start_in(&graph.all());
    graph
}

fn valuations(model: &Model) -> Vec<Vec<Value>> {
    let mut rows = vec![Vec::new()];
    for variable in model.variables() {
        let mut longer = Vec::new();
        for value in variable.domain.values(8).expect("a design has small types") {
            for row in &rows {
                longer.push([row.clone(), vec![value.clone()]].concat());
            }
        }
        rows = longer;
    }
    rows
}

/// Whether the assignments and the constraints of one moment are met.
fn obeys(model: &Model, moment: Moment, now: &[Value], next: &[Value]) -> bool {
    let (section, assigned) = match moment {
        Moment::Init => (Section::Init, now),
        Moment::Always => (Section::Invar, now),
        Moment::Next => (Section::Trans, next),
    };
    let mut evaluator = Evaluator::new(model, now, next);
    for assignment in model.assignments() {
        if assignment.moment == moment
            && !evaluator.allows(&assignment.value, &assigned[assignment.var.index()]).unwrap()
        {
            return false;
        }
    }
    model.constraints_in(section).all(|condition| evaluator.truth(condition).unwrap())
}
