//! What dead ends, traps and assumptions mean. No other part of the reference knows.

use specpat_engine::DeadEnds;
use specpat_engine::model::Logic;
use specpat_engine::syntax::Modality;

use super::certain::{GIVEN, SEEN};
use super::graph::{Graph, Guess, Nodes, and, as_nodes, not, or};
use super::linear;
use super::unbroken::{self, MOVES};
use crate::case::{Case, parse};

/// The label of the nodes whose state has no successor in the model.
const DEAD: &str = "dead";

/// What a formula is a claim about.
pub enum Reading {
    /// The reachable states of the model as it is written.
    EveryState,
    /// The runs that count, one by one. Path quantifiers are left out.
    EveryRun,
    /// The initial states from which a run that counts starts.
    EveryStart,
    Distance,
}

pub fn reading(logic: Logic, case: &Case) -> Reading {
    let assumes = !case.assumptions.is_empty();
    match logic {
        Logic::Ltl => Reading::EveryRun,
        Logic::Ctl if assumes => Reading::EveryRun,
        Logic::Ctl => Reading::EveryStart,
        Logic::Invariant | Logic::Compute if assumes => panic!("the reference has no rule for this beside assumptions"),
        Logic::Invariant => Reading::EveryState,
        Logic::Compute => Reading::Distance,
    }
}

/// The runs that count, and what is wrong with the model.
pub struct Runs {
    /// Its fair paths are the infinite runs that count.
    pub whole: Graph,
    /// Its fair paths are the finite runs that count, each followed by steps that are not seen.
    pub finite: Option<Graph>,
    pub has_run: bool,
    /// The number of states on a shortest run to a dead end that is a problem.
    pub dead_end: Option<usize>,
    /// The same for a trap.
    pub trap: Option<usize>,
}

pub fn runs_that_count(model: &Graph, case: &Case) -> Runs {
    let mut unbroken = model.clone();
    unbroken.set_label(DEAD, &model.dead_ends());
    unbroken.set_label(MOVES, &model.before(&model.all()));
    for assumption in &case.assumptions {
        unbroken = unbroken::restricted(&unbroken, &assumption.unrolled());
    }
    let dead = as_nodes(&unbroken.labels[DEAD]);
    unbroken.set_label(SEEN, &unbroken.all());
    unbroken.set_label(GIVEN, &not(&dead));

    let proper = meeting_assumptions(&unbroken, case);
    let repeats = case.dead_ends == DeadEnds::Repeat;
    let has_run = proper.has_fair_path() || (repeats && dead.contains(&true));
    if !has_run {
        return Runs { whole: proper, finite: None, has_run, dead_end: model.depth(&model.dead_ends()), trap: None };
    }

    let traps = traps(&unbroken, &proper, &dead);
    Runs {
        whole: if repeats { with_endings(&unbroken, &dead, &traps, case) } else { proper },
        finite: (repeats && !case.assumptions.is_empty()).then(|| prefixes(&unbroken)),
        has_run,
        dead_end: unbroken.depth(&dead),
        trap: unbroken.depth(&traps),
    }
}

fn meeting_assumptions(graph: &Graph, case: &Case) -> Graph {
    let mut graph = graph.clone();
    for assumption in &case.assumptions {
        graph = linear::restricted(&graph, &assumption.unrolled());
    }
    graph
}

/// The states with an endless path, but with none that is fair in `proper` and none to a dead end.
fn traps(unbroken: &Graph, proper: &Graph, dead: &Nodes) -> Nodes {
    let fair = proper.fair();
    let with_fair_path = proper.states_of(proper.nodes().filter(|&node| fair[node]));
    let is_fair = unbroken.states.iter().map(|state| with_fair_path.contains(state)).collect();
    let may_end = unbroken.for_some_input(&unbroken.until(&unbroken.all(), dead));

    let without_fairness = Graph { justice: Vec::new(), compassion: Vec::new(), ..unbroken.clone() };
    let is_endless = unbroken.for_some_input(&without_fairness.fair());
    and(&is_endless, &not(&or(&is_fair, &may_end)))
}

/// A dead end steps to itself. A run that reaches one, or a trap, owes nothing more to fairness and the assumptions.
fn with_endings(unbroken: &Graph, dead: &Nodes, traps: &Nodes, case: &Case) -> Graph {
    let mut graph = unbroken.clone();
    for node in graph.nodes().filter(|&node| dead[node]) {
        graph.successors[node] = vec![node];
    }

    let ending = or(dead, traps);
    for condition in &mut graph.justice {
        *condition = or(condition, &ending);
    }
    for (_, answer) in &mut graph.compassion {
        *answer = or(answer, &ending);
    }

    graph.set_label("ending", &ending);
    let ends = parse("ending").under(Modality::Eventually);
    for assumption in &case.assumptions {
        graph = linear::restricted(&graph, &ends.or(&assumption.unrolled()));
    }
    graph
}

/// A finite run ends with a state, or with an input that the model can take there.
fn prefixes(unbroken: &Graph) -> Graph {
    const WITH_INPUT: i64 = 0;
    const WITHOUT_INPUT: i64 = 1;
    const OVER: i64 = 2;

    let mut graph = Graph { justice: Vec::new(), compassion: Vec::new(), ..unbroken.clone() };
    for node in graph.nodes() {
        graph.successors[node].push(node);
    }
    let may_step = |from: Guess, to: Guess| {
        if to.value == OVER {
            return to.node == from.node && (from.value != WITH_INPUT || unbroken.labels[MOVES][from.node] == 1);
        }
        from.value == WITH_INPUT && unbroken.successors[from.node].contains(&to.node)
    };
    let phases = graph.split(&[WITH_INPUT, WITHOUT_INPUT, OVER].into(), |start| start.value != OVER, may_step);

    let in_phase = |wanted: i64| -> Nodes { phases.iter().map(|&phase| phase == wanted).collect() };
    graph.set_label(SEEN, &not(&in_phase(OVER)));
    graph.set_label(GIVEN, &in_phase(WITH_INPUT));
    graph.justice.push(in_phase(OVER));
    graph
}
