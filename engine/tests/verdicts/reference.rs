//! A checker that is too simple to be wrong: it tries every valuation, and works on sets of numbered nodes.

use std::collections::BTreeSet;

use specpat_engine::model::{Domain, Evaluator, Logic, Model, Value};
use specpat_engine::syntax::ast::{Moment, Role, Section};
use specpat_engine::syntax::{Expr, Modality, Op, Quantifier};

type Nodes = Vec<bool>;

/// A node is a state together with the inputs of the step that leaves it.
#[derive(Clone, Default)]
struct Graph {
    values: Vec<Vec<Value>>,
    initial: Nodes,
    successors: Vec<Vec<usize>>,
    justice: Vec<Nodes>,
    compassion: Vec<(Nodes, Nodes)>,
}

fn both(a: &Nodes, b: &Nodes, combine: impl Fn(bool, bool) -> bool) -> Nodes {
    a.iter().zip(b).map(|(&a, &b)| combine(a, b)).collect()
}

fn not(a: &Nodes) -> Nodes {
    a.iter().map(|a| !a).collect()
}

fn fixpoint(mut set: Nodes, step: impl Fn(&Nodes) -> Nodes) -> Nodes {
    loop {
        let next = step(&set);
        if next == set {
            return set;
        }
        set = next;
    }
}

impl Graph {
    fn before(&self, set: &Nodes) -> Nodes {
        self.successors.iter().map(|targets| targets.iter().any(|&target| set[target])).collect()
    }

    fn until(&self, hold: &Nodes, goal: &Nodes) -> Nodes {
        fixpoint(goal.clone(), |set| both(set, &both(hold, &self.before(set), |a, b| a && b), |a, b| a || b))
    }

    fn always(&self, hold: &Nodes) -> Nodes {
        let core = fixpoint(hold.clone(), |set| {
            let reaches = |goal: &Nodes| self.until(set, &both(set, goal, |a, b| a && b));
            let demands = self
                .justice
                .iter()
                .map(reaches)
                .chain(self.compassion.iter().map(|(p, q)| both(p, &reaches(q), |p, q| !p || q)));
            demands.fold(both(set, &self.before(set), |a, b| a && b), |kept, met| both(&kept, &met, |a, b| a && b))
        });
        self.until(hold, &core)
    }

    fn fair(&self) -> Nodes {
        self.always(&vec![true; self.values.len()])
    }
}

pub struct Reference<'a> {
    model: &'a Model,
    graph: Graph,
}

impl<'a> Reference<'a> {
    pub fn new(model: &'a Model) -> Self {
        let values_of = |domain: &Domain| match domain {
            Domain::Boolean => vec![Value::Bool(false), Value::Bool(true)],
            Domain::Range { low, high } => (*low..=*high).map(Value::Int).collect(),
            Domain::Values(values) => values.to_vec(),
            Domain::Word { .. } => unreachable!("the generator makes no words"),
        };
        let extend = |rows: Vec<Vec<Value>>, domain| {
            rows.iter()
                .flat_map(|row| values_of(domain).into_iter().map(|value| [&row[..], &[value]].concat()))
                .collect()
        };
        let mut values: Vec<Vec<Value>> =
            model.variables.iter().map(|variable| &variable.domain).fold(vec![Vec::new()], extend);
        let obeys = |moment, section, now: &[Value], next: &[Value]| {
            let (mut evaluator, assigned) =
                (Evaluator::new(model, now, next), if moment == Moment::Next { next } else { now });
            model
                .assignments
                .iter()
                .filter(|found| found.moment == moment)
                .all(|found| evaluator.allows(&found.value, &assigned[found.var.index()]).unwrap())
                && model.constraints_in(section).all(|condition| evaluator.truth(condition).unwrap())
        };
        values.retain(|state| obeys(Moment::Always, Section::Invar, state, &[]));
        let initial = values.iter().map(|state| obeys(Moment::Init, Section::Init, state, &[])).collect();
        let successors = values
            .iter()
            .map(|now| {
                (0..values.len()).filter(|&next| obeys(Moment::Next, Section::Trans, now, &values[next])).collect()
            })
            .collect();
        let mut reference = Reference { model, graph: Graph { values, initial, successors, ..Graph::default() } };
        reference.graph.justice =
            model.constraints_in(Section::Justice).map(|condition| reference.atom(condition)).collect();
        reference.graph.compassion =
            model.compassion.iter().map(|(demand, answer)| (reference.atom(demand), reference.atom(answer))).collect();
        reference
    }

    fn atom(&self, condition: &Expr) -> Nodes {
        self.graph.values.iter().map(|state| Evaluator::new(self.model, state, &[]).truth(condition).unwrap()).collect()
    }

    fn state(&self, node: usize) -> String {
        let values = self.graph.values[node]
            .iter()
            .zip(&self.model.variables)
            .filter(|(_, variable)| variable.role != Role::Input);
        values.map(|(value, _)| self.model.show(value) + " ").collect()
    }

    /// The nodes whose state is that of a node in `set`.
    fn for_some_input(&self, set: &Nodes) -> Nodes {
        let states: BTreeSet<String> = (0..set.len()).filter(|&node| set[node]).map(|node| self.state(node)).collect();
        (0..set.len()).map(|node| states.contains(&self.state(node))).collect()
    }

    fn reachable(&self) -> Vec<usize> {
        let mut found: Vec<usize> = (0..self.graph.values.len()).filter(|&node| self.graph.initial[node]).collect();
        while let Some(&new) =
            found.iter().flat_map(|&node| &self.graph.successors[node]).find(|node| !found.contains(node))
        {
            found.push(new);
        }
        found
    }

    pub fn count(&self) -> usize {
        self.reachable().into_iter().map(|node| self.state(node)).collect::<BTreeSet<_>>().len()
    }

    pub fn has_dead_end(&self) -> bool {
        let moving = self.for_some_input(&self.graph.successors.iter().map(|targets| !targets.is_empty()).collect());
        self.reachable().into_iter().any(|node| !moving[node])
    }

    pub fn holds(&self, formula: &Expr, logic: Logic) -> bool {
        match logic {
            Logic::Invariant => self.reachable().into_iter().all(|node| self.atom(formula)[node]),
            Logic::Ltl => self.holds_on_all_paths(formula),
            _ => {
                let (fair, satisfied) = (self.graph.fair(), self.ctl(formula));
                (0..fair.len()).all(|node| !self.graph.initial[node] || !fair[node] || satisfied[node])
            }
        }
    }

    fn ctl(&self, formula: &Expr) -> Nodes {
        let (graph, args) = (&self.graph, || formula.args().iter().map(|arg| self.ctl(arg)).collect::<Vec<Nodes>>());
        let Op::Temporal(temporal) = formula.op() else {
            return if formula.is_temporal() { connective(formula.op(), &args()) } else { self.atom(formula) };
        };
        let (args, all) = (args(), vec![true; graph.values.len()]);
        let fairly = |set: &Nodes| both(set, &graph.fair(), |a, b| a && b);
        let (a, b, exists) = (&args[0], &args[args.len() - 1], temporal.quantifier == Some(Quantifier::Exists));
        let found = self.for_some_input(&match (exists, temporal.modality) {
            (true, Modality::Next) => graph.before(&fairly(a)),
            (true, Modality::Eventually) => graph.until(&all, &fairly(a)),
            (true, Modality::Always) => graph.always(a),
            (true, _) => graph.until(a, &fairly(b)),
            (false, Modality::Next) => graph.before(&fairly(&not(a))),
            (false, Modality::Eventually) => graph.always(&not(a)),
            (false, Modality::Always) => graph.until(&all, &fairly(&not(a))),
            (false, _) => {
                both(&graph.until(&not(b), &fairly(&both(a, b, |a, b| !a && !b))), &graph.always(&not(b)), |a, b| {
                    a || b
                })
            }
        });
        if exists { found } else { not(&found) }
    }

    fn holds_on_all_paths(&self, formula: &Expr) -> bool {
        let mut product = Reference { model: self.model, graph: self.graph.clone() };
        let (satisfied, fair) = (product.label(formula), product.graph.fair());
        (0..fair.len()).all(|node| !product.graph.initial[node] || !fair[node] || satisfied[node])
    }

    /// The textbook tableau: each temporal operator doubles the graph with a guess at its neighbour's truth.
    fn label(&mut self, formula: &Expr) -> Nodes {
        if !formula.is_temporal() {
            return self.atom(formula);
        }
        let args: Vec<Nodes> = formula.args().iter().map(|arg| self.label(arg)).collect();
        let size = self.graph.values.len();
        // Node `n` of a smaller graph is every node `n + k * its size` of a larger one.
        let args: Vec<Nodes> = args.iter().map(|arg| arg.iter().copied().cycle().take(size).collect()).collect();
        let Op::Temporal(temporal) = formula.op() else { return connective(formula.op(), &args) };
        let (a, b, modality) = (&args[0].repeat(2), &args[args.len() - 1].repeat(2), temporal.modality);
        let guess: Nodes = (0..2 * size).map(|node| node >= size).collect();
        let truth_at = |node: usize| match modality {
            Modality::Next | Modality::Yesterday => guess[node],
            Modality::Eventually | Modality::Once => a[node] || guess[node],
            Modality::Always => a[node] && guess[node],
            Modality::Release => b[node] && (a[node] || guess[node]),
            _ => b[node] || (a[node] && guess[node]),
        };
        let truth: Nodes = (0..2 * size).map(truth_at).collect();
        let guessed = if matches!(modality, Modality::Next | Modality::Yesterday) { a } else { &truth };
        let agrees = |from: usize, to: usize| {
            if modality.is_past() { guess[to] == guessed[from] } else { guess[from] == guessed[to] }
        };
        let graph = &mut self.graph;
        let targets = |from: usize| {
            graph.successors[from % size]
                .iter()
                .flat_map(|&to| [to, to + size])
                .filter(|&to| agrees(from, to))
                .collect()
        };
        graph.successors = (0..2 * size).map(targets).collect();
        graph.values.extend_from_within(..);
        graph.initial =
            both(&graph.initial.repeat(2), &guess, |initial, guess| initial && !(guess && modality.is_past()));
        graph
            .justice
            .iter_mut()
            .chain(graph.compassion.iter_mut().flat_map(|(p, q)| [p, q]))
            .for_each(|set| *set = set.repeat(2));
        match modality {
            Modality::Eventually | Modality::Until => graph.justice.push(both(&truth, b, |holds, goal| !holds || goal)),
            Modality::Always | Modality::Release => graph.justice.push(both(&truth, b, |holds, kept| holds || !kept)),
            _ => {}
        }
        truth
    }
}

fn connective(op: &Op, args: &[Nodes]) -> Nodes {
    match op {
        Op::Not => not(&args[0]),
        Op::And => both(&args[0], &args[1], |a, b| a && b),
        Op::Or => both(&args[0], &args[1], |a, b| a || b),
        Op::Implies => both(&args[0], &args[1], |a, b| !a || b),
        _ => both(&args[0], &args[1], |a, b| a == b),
    }
}
