//! Graphs with fairness, and the textbook fixpoints over them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;

/// For each node, whether it is a member.
pub type Nodes = Vec<bool>;

/// For each node, a number. A truth is 0 or 1.
pub type Values = Vec<i64>;

pub fn not(set: &Nodes) -> Nodes {
    set.iter().map(|member| !member).collect()
}

pub fn and(left: &Nodes, right: &Nodes) -> Nodes {
    left.iter().zip(right).map(|(left, right)| left & right).collect()
}

pub fn or(left: &Nodes, right: &Nodes) -> Nodes {
    left.iter().zip(right).map(|(left, right)| left | right).collect()
}

pub fn as_nodes(values: &Values) -> Nodes {
    values.iter().map(|&value| value != 0).collect()
}

pub fn as_values(set: &Nodes) -> Values {
    set.iter().map(|&member| member.into()).collect()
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

/// A node of a graph, with a guess at some value there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Guess {
    pub node: usize,
    pub value: i64,
}

/// A node is a state together with the inputs of the step that leaves it.
#[derive(Clone, Default)]
pub struct Graph {
    pub initial: Nodes,
    pub successors: Vec<Vec<usize>>,
    pub justice: Vec<Nodes>,
    pub compassion: Vec<(Nodes, Nodes)>,
    /// Nodes that differ only in their inputs have the same number here.
    pub states: Vec<usize>,
    /// The values of the variables, and of the subformulas that have been worked out, by their text.
    pub labels: BTreeMap<String, Values>,
}

impl Graph {
    pub fn nodes(&self) -> Range<usize> {
        0..self.successors.len()
    }

    pub fn all(&self) -> Nodes {
        vec![true; self.successors.len()]
    }

    pub fn set_label(&mut self, name: &str, set: &Nodes) {
        self.labels.insert(name.to_string(), as_values(set));
    }

    pub fn states_of(&self, nodes: impl Iterator<Item = usize>) -> BTreeSet<usize> {
        nodes.map(|node| self.states[node]).collect()
    }

    /// The nodes whose state is that of a node in `set`.
    pub fn for_some_input(&self, set: &Nodes) -> Nodes {
        let states = self.states_of(self.nodes().filter(|&node| set[node]));
        self.states.iter().map(|state| states.contains(state)).collect()
    }

    /// The nodes whose state has no successor under any input.
    pub fn dead_ends(&self) -> Nodes {
        not(&self.for_some_input(&self.before(&self.all())))
    }

    pub fn before(&self, set: &Nodes) -> Nodes {
        self.successors.iter().map(|targets| targets.iter().any(|&target| set[target])).collect()
    }

    pub fn after(&self, set: &Nodes) -> Nodes {
        let mut targets = vec![false; set.len()];
        for node in self.nodes().filter(|&node| set[node]) {
            for &target in &self.successors[node] {
                targets[target] = true;
            }
        }
        targets
    }

    pub fn until(&self, hold: &Nodes, goal: &Nodes) -> Nodes {
        fixpoint(goal.clone(), |set| or(set, &and(hold, &self.before(set))))
    }

    /// The nodes with a fair path that stays in `hold`.
    pub fn always(&self, hold: &Nodes) -> Nodes {
        let core = fixpoint(hold.clone(), |set| {
            let reaches = |goal: &Nodes| self.until(set, &and(set, goal));
            let mut kept = and(set, &self.before(set));
            for condition in &self.justice {
                kept = and(&kept, &reaches(condition));
            }
            for (demand, answer) in &self.compassion {
                kept = and(&kept, &or(&not(demand), &reaches(answer)));
            }
            kept
        });
        self.until(hold, &core)
    }

    pub fn fair(&self) -> Nodes {
        self.always(&self.all())
    }

    pub fn has_fair_path(&self) -> bool {
        and(&self.initial, &self.fair()).contains(&true)
    }

    /// The layers of a breadth-first search, in which a node is new again at each time of a clock with this period.
    pub fn layers(&self, period: usize) -> Vec<Vec<usize>> {
        let mut layers = Vec::new();
        let mut seen = BTreeSet::new();
        let mut frontier = self.initial.clone();
        loop {
            let time = layers.len() % period;
            let layer: Vec<usize> = self.nodes().filter(|&node| frontier[node] && seen.insert((node, time))).collect();
            if layer.is_empty() {
                return layers;
            }
            layers.push(layer);
            frontier = self.after(&frontier);
        }
    }

    /// The number of nodes on a shortest path from a start into `set`.
    pub fn depth(&self, set: &Nodes) -> Option<usize> {
        self.layers(1).iter().position(|layer| layer.iter().any(|&node| set[node])).map(|moves| moves + 1)
    }

    /// Splits each node into one for each of `values`, and keeps those that can be reached. Returns their values.
    pub fn split(
        &mut self,
        values: &BTreeSet<i64>,
        may_start: impl Fn(Guess) -> bool,
        may_step: impl Fn(Guess, Guess) -> bool,
    ) -> Values {
        let guesses_at = |node: usize| values.iter().map(move |&value| Guess { node, value });
        let starts = self.nodes().filter(|&node| self.initial[node]).flat_map(guesses_at);
        let mut found: Vec<Guess> = starts.filter(|&guess| may_start(guess)).collect();
        let start_count = found.len();

        let mut numbers: FxHashMap<Guess, usize> = found.iter().copied().zip(0..).collect();
        let mut successors = Vec::new();
        while let Some(&from) = found.get(successors.len()) {
            let mut targets = Vec::new();
            for to in self.successors[from.node].iter().copied().flat_map(guesses_at) {
                if !may_step(from, to) {
                    continue;
                }
                let number = *numbers.entry(to).or_insert(found.len());
                if number == found.len() {
                    found.push(to);
                }
                targets.push(number);
            }
            successors.push(targets);
        }

        *self = Graph {
            initial: (0..found.len()).map(|node| node < start_count).collect(),
            successors,
            justice: self.justice.iter().map(|condition| lift(condition, &found)).collect(),
            compassion: self.compassion.iter().map(|pair| (lift(&pair.0, &found), lift(&pair.1, &found))).collect(),
            states: lift(&self.states, &found),
            labels: self.labels.iter().map(|(name, values)| (name.clone(), lift(values, &found))).collect(),
        };
        found.iter().map(|guess| guess.value).collect()
    }

    /// Keeps only the initial nodes in `starts`, and what they can reach.
    pub fn start_in(&mut self, starts: &Nodes) {
        self.split(&[0].into(), |start| starts[start.node], |_, _| true);
    }
}

/// Gives each guess what its node had.
fn lift<T: Copy>(by_node: &[T], guesses: &[Guess]) -> Vec<T> {
    guesses.iter().map(|guess| by_node[guess.node]).collect()
}
