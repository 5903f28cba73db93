//! State sets as bitmaps over a graph that lists every reachable state.
//!
//! It does not care how awkward the encoding is, and each fixpoint takes time linear in the graph, as in Clarke,
//! Emerson and Sistla, "Automatic verification of finite-state concurrent systems using temporal logic specifications"
//! (1986).

mod adjacency;
mod graph;
mod program;

use fixedbitset::FixedBitSet;
use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use self::adjacency::Adjacency;
use self::graph::Graph;
use self::program::{Gates, transpose};
use super::space::{Route, Space, Target};
use crate::budget::{Meter, Searched, Stop};
use crate::circuit::{Aig, BitTrace, Lit, System};

/// The groups of 64 states that a condition is evaluated on at once.
const CHUNK: usize = 16;

/// The edges of a complete graph, in both directions.
struct Links {
    /// The blocks after each state.
    after: Adjacency,
    /// The states before each block.
    before: Adjacency,
}

/// The value of one latch in each of the first `states` states.
#[derive(Clone, Default)]
struct Column {
    states: usize,
    bits: Vec<u64>,
}

pub struct Explicit {
    graph: Graph,
    /// A column for each latch. It is filled when a condition reads it.
    columns: Vec<Column>,
    links: Option<Links>,
    justice: FxHashMap<usize, FixedBitSet>,
}

impl Explicit {
    pub fn len(&self) -> usize {
        self.graph.len()
    }

    fn links(&self) -> Searched<&Links> {
        self.links.as_ref().ok_or_else(|| Stop::Internal("the state graph is not complete".to_string()))
    }

    fn none(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.len())
    }

    /// Charges a pass over one bitmap, and over `edges` edges.
    fn charge(&self, edges: usize) -> Searched<()> {
        self.graph.budget.spend((self.len() / 64 + edges * 3) as u64)
    }

    /// Brings the columns of `latches` up to date.
    fn fill_columns(&mut self, latches: &[usize]) {
        let states = self.len();
        for word in 0..self.graph.words {
            let is_stale = |&latch: &usize| latch / 64 == word && self.columns[latch].states < states;
            let stale: Vec<usize> = latches.iter().copied().filter(is_stale).collect();
            let Some(first) = stale.iter().map(|&latch| self.columns[latch].states / 64).min() else { continue };
            for &latch in &stale {
                self.columns[latch].states = states;
                self.columns[latch].bits.resize(states.div_ceil(64), 0);
            }

            for group in first..states.div_ceil(64) {
                let mut square = [0; 64];
                for (row, state) in square.iter_mut().zip(group * 64..states) {
                    *row = self.graph.word(state, word);
                }
                transpose(&mut square);
                for &latch in &stale {
                    self.columns[latch].bits[group] = square[latch % 64];
                }
            }
        }
    }

    /// The states found so far in which `lit`, of the machine's graph, holds.
    fn evaluate(&mut self, lit: Lit) -> Searched<FixedBitSet> {
        let circuit = Gates::new(&self.graph.machine.aig, &[], &[lit]);
        let latches: Option<Vec<usize>> =
            circuit.inputs.iter().map(|&leaf| self.graph.machine.latch_of(leaf)).collect();
        let latches = latches.ok_or_else(|| Stop::Internal("a condition reads more than the state".to_string()))?;
        self.fill_columns(&latches);

        let states = self.len();
        let groups = states.div_ceil(64);
        let mut values = vec![[0u64; CHUNK]; 1 + latches.len() + circuit.gates.len()];
        let read = |values: &[[u64; CHUNK]], literal: u32| {
            values[literal as usize / 2].map(|bits| bits ^ u64::from(literal & 1).wrapping_neg())
        };
        let mut result = Vec::with_capacity(groups + CHUNK);
        for start in (0..groups).step_by(CHUNK) {
            let length = CHUNK.min(groups - start);
            for (value, &latch) in values[1..].iter_mut().zip(&latches) {
                value[..length].copy_from_slice(&self.columns[latch].bits[start..][..length]);
            }
            for (node, &(a, b)) in (1 + latches.len()..).zip(&circuit.gates) {
                let (a, b) = (read(&values, a), read(&values, b));
                values[node] = std::array::from_fn(|at| a[at] & b[at]);
            }
            result.extend(read(&values, circuit.outputs[0]));
            self.graph.budget.spend(values.len() as u64 * 6)?;
        }

        // The bits beyond the last state have to be clear.
        result.truncate(groups);
        if let Some(last) = result.last_mut() {
            *last &= u64::MAX >> (groups * 64 - states);
        }
        let halves = |bits: u64| (0..64).step_by(usize::BITS as usize).map(move |shift| (bits >> shift) as usize);
        Ok(FixedBitSet::with_capacity_and_blocks(states, result.into_iter().flat_map(halves)))
    }

    /// The mark that a step `via` needs, and the states that it may leave if that is all that the condition reads.
    fn demand(&mut self, via: Option<usize>) -> Searched<(u32, Option<FixedBitSet>)> {
        let Some(via) = via else { return Ok((0, None)) };
        if let Some(at) = self.graph.on_steps.iter().position(|&index| index == via) {
            return Ok((1 << at, None));
        }
        if !self.justice.contains_key(&via) {
            let states = self.evaluate(self.graph.justice[via])?;
            self.justice.insert(via, states);
        }
        Ok((0, self.justice.get(&via).cloned()))
    }

    fn path_to(&self, last: usize) -> Vec<usize> {
        let parent = |&state: &usize| self.graph.block_of(state).map(|block| self.graph.parents[block] as usize);
        let mut path: Vec<usize> = std::iter::successors(Some(last), parent).collect();
        path.reverse();
        path
    }

    /// The blocks that have a member in `set`.
    fn blocks_of(&self, set: &FixedBitSet) -> FixedBitSet {
        let mut blocks = FixedBitSet::with_capacity(self.graph.parents.len());
        // The states come in order, so a division is needed only on entering another block.
        let mut block_ends = self.graph.initial_states();
        for state in set.ones() {
            if state >= block_ends
                && let Some(block) = self.graph.block_of(state)
            {
                blocks.insert(block);
                block_ends = self.graph.members(block).end;
            }
        }
        blocks
    }
}

impl Space for Explicit {
    type Set = FixedBitSet;
    type State = usize;

    fn new(aig: &Aig, system: &System, budget: &Meter) -> Searched<Self> {
        let graph = Graph::new(aig, system, budget)?;
        let columns = vec![Column::default(); system.latches.len()];
        Ok(Explicit { graph, columns, links: None, justice: FxHashMap::default() })
    }

    fn find(&mut self, aig: &Aig, target: Target, _: bool) -> Searched<Option<Vec<usize>>> {
        loop {
            // States are numbered by their distance, so the first that qualifies is a nearest.
            let goal = self.len() + self.len() / 2;
            while !self.graph.is_complete() && (self.len() <= goal) {
                self.graph.expand()?;
            }

            let first = match target {
                Target::Condition(lit) => {
                    let lit = self.graph.machine.import(aig, lit);
                    self.evaluate(lit)?.minimum()
                }
                Target::DeadEnd => {
                    let mut moving = self.none();
                    moving.extend(self.graph.edges.iter().map(|edge| edge.from as usize));
                    moving.zeroes().next().filter(|&state| state < self.graph.expanded)
                }
            };
            if first.is_some() || self.graph.is_complete() {
                return Ok(first.map(|state| self.path_to(state)));
            }
        }
    }

    fn reachable(&mut self) -> Searched<FixedBitSet> {
        while !self.graph.is_complete() {
            self.graph.expand()?;
        }

        if self.links.is_none() {
            self.graph.budget.reserve(self.graph.edges.len() * 16)?;
            let after = Adjacency::new(&self.graph, self.len(), |edge| (edge.from, edge.block));
            let before = Adjacency::new(&self.graph, self.graph.parents.len(), |edge| (edge.block, edge.from));
            self.links = Some(Links { after, before });
            self.charge(self.graph.edges.len() * 4)?;
        }

        let mut all = self.none();
        all.insert_range(..);
        Ok(all)
    }

    fn is_explored(&self) -> bool {
        self.graph.is_complete()
    }

    fn count(&mut self) -> Searched<BigUint> {
        self.reachable()?;
        Ok((self.len() - self.graph.twins().into_iter().flatten().count()).into())
    }

    fn diameter(&mut self) -> Searched<usize> {
        // The last layer does not count if it only meets initial states again.
        let mut new = self.reachable()?;
        for twin in self.graph.twins().into_iter().flatten() {
            new.remove(twin);
        }
        Ok(new.maximum().map_or(0, |last| self.graph.layers.partition_point(|&end| end <= last) + 1))
    }

    fn initial(&mut self) -> FixedBitSet {
        let mut initial = self.none();
        initial.insert_range(..self.graph.initial_states());
        initial
    }

    fn atom(&mut self, aig: &Aig, lit: Lit) -> Searched<FixedBitSet> {
        let lit = self.graph.machine.import(aig, lit);
        self.evaluate(lit)
    }

    fn and(&mut self, a: &FixedBitSet, b: &FixedBitSet) -> Searched<FixedBitSet> {
        self.charge(0)?;
        Ok(a & b)
    }

    fn or(&mut self, a: &FixedBitSet, b: &FixedBitSet) -> Searched<FixedBitSet> {
        self.charge(0)?;
        Ok(a | b)
    }

    fn minus(&mut self, a: &FixedBitSet, b: &FixedBitSet) -> Searched<FixedBitSet> {
        let mut rest = a.clone();
        rest.difference_with(b);
        self.charge(0)?;
        Ok(rest)
    }

    fn is_empty(&self, set: &FixedBitSet) -> bool {
        set.is_clear()
    }

    fn before(&mut self, set: &FixedBitSet, within: &FixedBitSet, via: Option<usize>) -> Searched<FixedBitSet> {
        let (mark, sources) = self.demand(via)?;
        let after = &self.links()?.after;
        let blocks = self.blocks_of(set);

        let mut found = self.none();
        found.extend(within.ones().filter(|&state| after.marked(state, mark).any(|block| blocks[block])));
        if let Some(sources) = sources {
            found.intersect_with(&sources);
        }
        self.charge(within.count_ones(..) * 3)?;
        Ok(found)
    }

    fn until(&mut self, hold: &FixedBitSet, goal: &FixedBitSet) -> Searched<FixedBitSet> {
        let mut open = self.minus(hold, goal)?;
        let before = &self.links()?.before;

        let mut entered = self.blocks_of(goal);
        let mut pending: Vec<usize> = entered.ones().collect();
        let mut edges = 0;
        while let Some(block) = pending.pop() {
            edges += before.of(block).len() + 2;
            for &state in before.of(block) {
                let state = state as usize;
                if !open[state] {
                    continue;
                }
                open.remove(state);
                if let Some(block) = self.graph.block_of(state)
                    && !entered.put(block)
                {
                    pending.push(block);
                }
            }
        }

        self.charge(edges)?;
        self.minus(&(hold | goal), &open)
    }

    fn forever(&mut self, hold: &FixedBitSet) -> Searched<FixedBitSet> {
        let Links { after, before } = self.links()?;
        let blocks = self.blocks_of(hold);

        // Each block counts its members that are left, and each state its edges to blocks that have some.
        let mut members = vec![0u32; blocks.len()];
        let mut exits = vec![0u32; self.len()];
        let mut stranded = Vec::new();
        let mut edges = 0;
        for state in hold.ones() {
            if let Some(block) = self.graph.block_of(state) {
                members[block] += 1;
            }
            exits[state] = after.of(state).iter().filter(|&&block| blocks[block as usize]).count() as u32;
            if exits[state] == 0 {
                stranded.push(state);
            }
            edges += after.of(state).len() + 2;
        }

        let mut staying = hold.clone();
        while let Some(state) = stranded.pop() {
            staying.remove(state);
            let Some(block) = self.graph.block_of(state) else { continue };
            members[block] -= 1;
            if members[block] > 0 {
                continue;
            }
            for &earlier in before.of(block) {
                let earlier = earlier as usize;
                if hold[earlier] {
                    exits[earlier] -= 1;
                    if exits[earlier] == 0 {
                        stranded.push(earlier);
                    }
                }
            }
        }

        self.charge(edges)?;
        Ok(staying)
    }

    fn pick(&mut self, set: &FixedBitSet) -> usize {
        set.minimum().expect("a state is picked only from a set that has one")
    }

    fn contains(&self, set: &FixedBitSet, state: &usize) -> bool {
        set[*state]
    }

    fn singleton(&mut self, state: &usize) -> FixedBitSet {
        let mut set = self.none();
        set.insert(*state);
        if *state < self.graph.initial_states() {
            set.extend(self.graph.twins()[*state]);
        }
        set
    }

    fn step(&mut self, state: &usize, into: &FixedBitSet, via: Option<usize>) -> Searched<Option<usize>> {
        let (mark, _) = self.demand(via)?;
        let blocks = self.links()?.after.marked(*state, mark);
        Ok(blocks.flat_map(|block| self.graph.members(block)).find(|&later| into[later]))
    }

    fn path_from_start(&mut self, to: &FixedBitSet) -> Searched<Vec<usize>> {
        let nearest = self.pick(to);
        Ok(self.path_to(nearest))
    }

    fn path(&mut self, from: &usize, within: &FixedBitSet, to: &FixedBitSet) -> Searched<Route<Self>> {
        let after = &self.links()?.after;

        // The queue has each state with the place in it of the one before.
        let mut queue = vec![(*from, 0)];
        let mut entered = FixedBitSet::with_capacity(self.graph.parents.len());
        let mut head = 0;
        while !to[queue[queue.len() - 1].0] {
            let Some(&(state, _)) = queue.get(head) else {
                self.charge(queue.len() * 4)?;
                return Ok(Err(self.singleton(&queue[queue.len() - 1].0)));
            };
            let blocks = after.of(state).iter().filter(|&&block| !entered.put(block as usize));
            let successors = blocks.flat_map(|&block| self.graph.members(block as usize));
            for later in successors.filter(|&later| within[later] || to[later]) {
                queue.push((later, head));
                if to[later] {
                    break;
                }
            }
            head += 1;
        }

        let places = std::iter::successors(Some(queue.len() - 1), |&place| (place > 0).then(|| queue[place].1));
        let mut path: Vec<usize> = places.map(|place| queue[place].0).collect();
        path.reverse();
        self.charge(queue.len() * 4)?;
        Ok(Ok(path))
    }

    fn spell(&mut self, run: &[(usize, Option<usize>)]) -> Searched<BitTrace> {
        let mut steps = Vec::new();
        for (at, &(state, via)) in run.iter().enumerate() {
            let mut true_leaves = FxHashSet::default();
            for (index, &(now, _)) in self.graph.machine.latches.iter().enumerate() {
                if self.graph.word(state, index / 64) >> (index % 64) & 1 == 1 {
                    true_leaves.insert(now);
                }
            }

            if self.graph.machine.has_visible_inputs()
                && let Some(&(following, _)) = run.get(at + 1)
            {
                let (mark, _) = self.demand(via)?;
                true_leaves.extend(self.graph.inputs(state, following, mark)?);
            }
            steps.push(true_leaves);
        }
        Ok(self.graph.machine.trace(run.len(), |step, leaf| steps[step].contains(&leaf)))
    }
}
