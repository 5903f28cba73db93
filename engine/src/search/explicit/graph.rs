//! Lists the reachable states, breadth first.
//!
//! Latches that take a fresh value on every step, whatever the state, are *late*. The states that differ only in them
//! form a block and have the same predecessors, so an edge leads from a state to a whole block.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::program::{LANES, Outcome, Program, bit};
use crate::budget::{Meter, Searched, Stop};
use crate::circuit::{Aig, Gate, LeafKind, Lit, Machine, System, Walker};

const MAX_STATES: usize = 12_000_000;
const MAX_EDGES: usize = 60_000_000;
/// With more initial states or late valuations than this, or more work for each state, diagrams do better.
const MAX_FAN: usize = 1 << 16;

/// In a race, the graph may take `Tuning::free_graph_bytes` at once, and then about 25 MB more for each second.
const WAIT_PER_BYTE: u64 = 40;

const TOO_LARGE: Stop = Stop::Unsupported("the model has too many states or inputs to list them one by one");

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: u32,
    pub block: u32,
}

pub struct Graph {
    pub machine: Machine,
    /// The words in one state. It has a bit for each latch.
    pub words: usize,
    /// States are numbered from these on, and then block by block.
    initial: Vec<u64>,
    initial_states: usize,
    lates: Vec<u64>,
    late_inputs: Vec<Vec<Lit>>,
    cores: Vec<u64>,
    table: HashTable<u32>,
    /// For each block, a predecessor on a shortest path.
    pub parents: Vec<u32>,
    pub edges: Vec<Edge>,
    /// For each edge, the conditions of `on_steps` that it meets.
    pub marks: Vec<u32>,
    /// The justice conditions that read inputs, by their index.
    pub on_steps: Vec<usize>,
    pub justice: Vec<Lit>,
    program: Program,
    /// The states before `queued` have been handed to the program, and those before `expanded` have all their edges.
    queued: usize,
    pub expanded: usize,
    /// The first state after each layer.
    pub layers: Vec<usize>,
    lanes_run: usize,
    failure: Option<Stop>,
    pub budget: Meter,
}

/// The distinct valuations of `outputs` under `constraint`, each with inputs that give it.
fn valuations(aig: &Aig, outputs: &[Lit], constraint: Lit, budget: &Meter) -> Searched<(Vec<u64>, Vec<Vec<Lit>>)> {
    let mut program = Program::new(aig, &[], outputs, constraint);
    let leaves = program.inputs().to_vec();
    let mut seen = FxHashSet::default();
    let mut rows = Vec::new();
    let mut inputs = Vec::new();
    let mut batches = 0;

    program.add(0, []);
    while program.waiting() > 0 {
        let work = program.run(|outcome| {
            if seen.insert(outcome.outputs.to_vec()) {
                rows.extend(outcome.outputs);
                inputs.push(true_inputs(&leaves, &outcome));
            }
        });
        budget.spend(work)?;

        batches += 1;
        if inputs.len() > MAX_FAN || batches > MAX_FAN / 8 {
            return Err(TOO_LARGE);
        }
    }
    Ok((rows, inputs))
}

fn true_inputs(leaves: &[Lit], outcome: &Outcome<'_>) -> Vec<Lit> {
    (0..).zip(leaves).filter(|&(at, _)| bit(outcome.inputs, at)).map(|(_, &leaf)| leaf).collect()
}

/// For each of `roots`, whether it shares no input, however indirectly, with anything that reads the state or is `pinned`.
fn independent(aig: &Aig, roots: &[Lit], pinned: &[Lit]) -> Vec<bool> {
    let mut has_input = vec![false; aig.len()];
    let mut has_state = vec![false; aig.len()];
    for node in 1..aig.len() {
        match aig.gate(Lit::of(node)) {
            Gate::False => {}
            Gate::Leaf(leaf) if leaf.kind == LeafKind::Now => has_state[node] = true,
            Gate::Leaf(_) => has_input[node] = true,
            Gate::And(left, right) => {
                has_state[node] = has_state[left.node()] || has_state[right.node()];
                has_input[node] = has_input[left.node()] || has_input[right.node()];
            }
        }
    }

    let mut parts = UnionFind::<usize>::new(aig.len());
    Walker::default().walk(aig, roots.iter().chain(pinned).copied(), |lit, gate| {
        let Gate::And(left, right) = gate else { return };
        for operand in [left, right] {
            if has_input[operand.node()] {
                parts.union(lit.node(), operand.node());
            }
        }
    });

    let tied = roots.iter().filter(|root| has_state[root.node()]).chain(pinned);
    let tied: FxHashSet<usize> = tied.map(|root| parts.find_mut(root.node())).collect();
    roots.iter().map(|root| has_input[root.node()] && !tied.contains(&parts.find_mut(root.node()))).collect()
}

impl Graph {
    pub fn new(source: &Aig, system: &System, budget: &Meter) -> Searched<Graph> {
        let mut machine = Machine::new(source, system);
        budget.spend(machine.aig.len() as u64 * 50)?;

        let justice: Vec<Lit> = system.justice.iter().map(|&lit| machine.import(source, lit)).collect();
        let on_steps: Vec<usize> =
            (0..justice.len()).filter(|&at| Walker::default().reads_step(&machine.aig, justice[at])).collect();
        let marks: Vec<Lit> = on_steps.iter().map(|&at| justice[at]).collect();

        let (now, mut next): (Vec<Lit>, Vec<Lit>) = machine.latches.iter().copied().unzip();
        let words = now.len().div_ceil(64).max(1);
        next.resize(words * 64, Lit::FALSE);

        let conjuncts = machine.aig.conjuncts([machine.step]);
        let is_late = independent(&machine.aig, &[&next[..], &conjuncts].concat(), &marks);
        let [(early, early_step), (late, late_step)] = [false, true].map(|wanted| {
            let outputs: Vec<Lit> =
                next.iter().zip(&is_late).map(|(&lit, &late)| if late == wanted { lit } else { Lit::FALSE }).collect();
            let constraints = conjuncts.iter().zip(&is_late[next.len()..]).filter(|(_, late)| **late == wanted);
            (outputs, machine.aig.all(constraints.map(|(&lit, _)| lit)))
        });
        let program = Program::new(&machine.aig, &now, &[early, marks].concat(), early_step);

        let mut graph = Graph {
            machine,
            words,
            on_steps,
            justice,
            program,
            initial: Vec::new(),
            initial_states: 0,
            lates: Vec::new(),
            late_inputs: Vec::new(),
            cores: Vec::new(),
            table: HashTable::new(),
            parents: Vec::new(),
            edges: Vec::new(),
            marks: Vec::new(),
            queued: 0,
            expanded: 0,
            layers: Vec::new(),
            lanes_run: 0,
            failure: None,
            budget: budget.clone(),
        };
        match graph.seed(now, &late, late_step) {
            Err(TOO_LARGE) => graph.failure = Some(TOO_LARGE),
            other => other?,
        }
        Ok(graph)
    }

    /// Lists the valuations of the late latches, and the initial states.
    fn seed(&mut self, mut now: Vec<Lit>, late: &[Lit], late_step: Lit) -> Searched<()> {
        // A mark has one bit for each condition.
        if self.on_steps.len() > 32 {
            return Err(TOO_LARGE);
        }

        let (fixed, rest) = self.machine.split_init();
        let fixed: FxHashSet<Lit> = fixed.into_iter().collect();
        for leaf in &mut now {
            if fixed.contains(leaf) {
                *leaf = Lit::TRUE;
            } else if fixed.contains(&!*leaf) {
                *leaf = Lit::FALSE;
            }
        }
        now.resize(self.words * 64, Lit::FALSE);

        (self.lates, self.late_inputs) = valuations(&self.machine.aig, late, late_step, &self.budget)?;
        self.initial = valuations(&self.machine.aig, &now, rest, &self.budget)?.0;
        self.initial_states = self.initial.len() / self.words;
        Ok(())
    }

    pub fn initial_states(&self) -> usize {
        self.initial_states
    }

    pub fn block_size(&self) -> usize {
        self.late_inputs.len()
    }

    pub fn len(&self) -> usize {
        self.initial_states() + self.parents.len() * self.block_size()
    }

    pub fn members(&self, block: usize) -> std::ops::Range<usize> {
        let first = self.initial_states() + block * self.block_size();
        first..first + self.block_size()
    }

    pub fn block_of(&self, state: usize) -> Option<usize> {
        let offset = state.checked_sub(self.initial_states)?;
        Some(if self.block_size() == 1 { offset } else { offset / self.block_size() })
    }

    pub fn word(&self, state: usize, word: usize) -> u64 {
        match self.block_of(state) {
            None => self.initial[state * self.words + word],
            Some(block) => {
                self.cores[block * self.words + word]
                    | self.lates[(state - self.members(block).start) * self.words + word]
            }
        }
    }

    /// The state in a block that has the same values as each initial state, where there is one.
    pub fn twins(&self) -> Vec<Option<usize>> {
        let mut late_mask = vec![0; self.words];
        for late in self.lates.chunks(self.words) {
            for (mask, word) in late_mask.iter_mut().zip(late) {
                *mask |= word;
            }
        }

        let member: FxHashMap<&[u64], usize> = self.lates.chunks(self.words).zip(0..).collect();
        let twin = |state: &[u64]| {
            let (core, late): (Vec<u64>, Vec<u64>) =
                state.iter().zip(&late_mask).map(|(word, mask)| (word & !mask, word & mask)).unzip();
            let block = self.table.find(FxBuildHasher.hash_one(&core[..]), |&block| {
                self.cores[block as usize * self.words..][..self.words] == core
            })?;
            Some(self.members(*block as usize).start + member.get(&late[..])?)
        };
        self.initial.chunks(self.words).map(twin).collect()
    }

    pub fn is_complete(&self) -> bool {
        self.expanded == self.len() && self.failure.is_none()
    }

    /// Finds the successors of the next layer of states.
    pub fn expand(&mut self) -> Searched<()> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        if self.layers.last().is_none_or(|&end| end == self.expanded) {
            self.layers.push(self.len());
        }

        let end = self.layers[self.layers.len() - 1];
        let mut state = Vec::new();
        while self.queued < end || self.program.waiting() > 0 {
            while self.queued < end && self.program.waiting() < LANES {
                state.extend((0..self.words).map(|word| self.word(self.queued, word)));
                self.program.add(self.queued as u32, state.drain(..));
                self.queued += 1;
            }
            self.run_batch()?;
        }

        self.expanded = end;
        if self.is_complete() {
            self.budget.let_others_lead(0);
        }
        Ok(())
    }

    fn run_batch(&mut self) -> Searched<()> {
        let Graph { program, table, cores, parents, edges, marks, words, .. } = self;
        let words = *words;
        let before = edges.len();
        // If the late latches can take no value, no state has a successor.
        let is_blocked = self.late_inputs.is_empty();

        self.lanes_run += program.waiting().min(LANES);
        let work = program.run(|Outcome { tag: from, outputs, .. }| {
            if is_blocked {
                return;
            }
            let (core, mark) = outputs.split_at(words);
            let stored = |block: &u32| &cores[*block as usize * words..][..words];
            let entry = table.entry(
                FxBuildHasher.hash_one(core),
                |block| stored(block).iter().eq(core),
                |block| FxBuildHasher.hash_one(stored(block)),
            );
            let block = *entry.or_insert(parents.len() as u32).get();
            if block as usize == parents.len() {
                parents.push(from);
                cores.extend_from_slice(core);
            }

            // A run may take the same edge again with other inputs, so one edge can stand for several.
            let mark = mark.first().map(|&mark| mark as u32);
            let mut recent = edges.iter().rev().take(8).take_while(|edge| edge.from == from);
            if let Some(back) = recent.position(|edge| edge.block == block) {
                if let Some(mark) = mark {
                    marks[edges.len() - 1 - back] |= mark;
                }
            } else {
                edges.push(Edge { from, block });
                marks.extend(mark);
            }
        });

        if self.len() > MAX_STATES || self.edges.len() > MAX_EDGES || self.lanes_run > (self.queued + 8) * MAX_FAN {
            (self.cores, self.table, self.parents, self.edges, self.marks) = Default::default();
            self.failure = Some(TOO_LARGE);
            return Err(TOO_LARGE);
        }

        // Most graphs that grow large are beaten by another engine, so beyond some size it grows only as those take long.
        let bytes = self.cores.len() * 8 + self.parents.len() * 12 + self.edges.len() * 8 + self.marks.len() * 4;
        self.budget.let_others_lead(bytes.saturating_sub(self.budget.tuning().free_graph_bytes) as u64 * WAIT_PER_BYTE);
        if self.parents.len() + LANES > self.table.capacity() {
            self.budget.reserve(self.table.capacity() * 10)?;
        }
        self.budget.spend(work + (self.edges.len() - before) as u64 * 30)
    }

    /// The inputs that are true on a step from `from` to `to` that meets the conditions in `mark`.
    pub fn inputs(&mut self, from: usize, to: usize, mark: u32) -> Searched<Vec<Lit>> {
        let missing = || Stop::Internal("an edge of the state graph has no inputs".to_string());
        let block = self.block_of(to).ok_or_else(missing)?;
        let state: Vec<u64> = (0..self.words).map(|word| self.word(from, word)).collect();
        let leaves = self.program.inputs().to_vec();

        // An interrupted layer may have left lanes behind; it is finished first.
        if self.program.waiting() > 0 {
            self.expand()?;
        }

        self.program.add(0, state);
        let core = &self.cores[block * self.words..][..self.words];
        let mut found = None;
        while found.is_none() && self.program.waiting() > 0 {
            self.program.run(|outcome| {
                let (reached, marks) = outcome.outputs.split_at(self.words);
                let meets_mark = marks.first().is_none_or(|&marks| marks as u32 & mark == mark);
                if found.is_none() && reached == core && meets_mark {
                    found = Some(true_inputs(&leaves, &outcome));
                }
            });
        }
        self.program.clear();

        let mut inputs = found.ok_or_else(missing)?;
        inputs.extend(&self.late_inputs[to - self.members(block).start]);
        Ok(inputs)
    }
}
