//! State sets as bitmaps over a graph that lists every reachable state.
//!
//! It does not care how awkward the encoding is, and each fixpoint takes time linear in the graph.

mod graph;
mod program;

use fixedbitset::FixedBitSet;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use self::graph::Graph;
use self::program::{Gates, transpose};
use super::space::{Route, Space, Target};
use crate::budget::{Budget, Searched, Stop};
use crate::circuit::{Aig, BitTrace, Lit, System};

/// The edges of the graph, grouped by one of their ends.
#[derive(Default)]
struct Adjacency {
    starts: Vec<u32>,
    /// The other end of each edge, and the justice conditions that it meets.
    others: Vec<u32>,
    marks: Vec<u32>,
}

impl Adjacency {
    fn new(graph: &Graph, nodes: usize, ends: impl Fn(graph::Edge) -> (u32, u32)) -> Adjacency {
        let mut starts = vec![0u32; nodes + 2];
        graph.edges.iter().for_each(|&edge| starts[ends(edge).0 as usize + 2] += 1);
        (2..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let (mut others, mut marks) = (vec![0; graph.edges.len()], vec![0; graph.marks.len()]);
        for (index, &edge) in graph.edges.iter().enumerate() {
            let place = &mut starts[ends(edge).0 as usize + 1];
            others[*place as usize] = ends(edge).1;
            graph.marks.get(index).inspect(|&&mark| marks[*place as usize] = mark);
            *place += 1;
        }
        Adjacency { starts, others, marks }
    }

    fn of(&self, node: usize) -> &[u32] {
        &self.others[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    /// The other ends of those edges of `node` that meet the conditions in `mark`.
    fn marked(&self, node: usize, mark: u32) -> impl Iterator<Item = usize> {
        let places = self.starts[node] as usize..self.starts[node + 1] as usize;
        places.filter(move |&place| mark == 0 || self.marks[place] & mark != 0).map(|place| self.others[place] as usize)
    }
}

pub struct Explicit {
    graph: Graph,
    /// For each latch that a condition has read: a number of states, and its value in each of them.
    columns: Vec<(usize, Vec<u64>)>,
    /// Once the graph is complete: the blocks after each state, and the states before each block.
    links: Option<(Adjacency, Adjacency)>,
    justice: FxHashMap<usize, FixedBitSet>,
}

impl Explicit {
    pub fn len(&self) -> usize {
        self.graph.len()
    }

    fn links(&self) -> Searched<&(Adjacency, Adjacency)> {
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
            let stale: Vec<usize> =
                latches.iter().copied().filter(|&latch| latch / 64 == word && self.columns[latch].0 < states).collect();
            let Some(first) = stale.iter().map(|&latch| self.columns[latch].0 / 64).min() else { continue };
            stale.iter().for_each(|&latch| self.columns[latch].1.resize(states.div_ceil(64), 0));
            for group in first..states.div_ceil(64) {
                let mut square = [0; 64];
                square.iter_mut().zip(group * 64..states).for_each(|(row, state)| *row = self.graph.word(state, word));
                transpose(&mut square);
                stale.iter().for_each(|&latch| self.columns[latch].1[group] = square[latch % 64]);
            }
            stale.iter().for_each(|&latch| self.columns[latch].0 = states);
        }
    }

    /// The states found so far in which `lit`, of the machine's graph, holds.
    fn evaluate(&mut self, lit: Lit) -> Searched<FixedBitSet> {
        let (states, groups) = (self.len(), self.len().div_ceil(64));
        const CHUNK: usize = 16;
        let circuit = Gates::new(&self.graph.machine.aig, &[], &[lit]);
        let latches =
            circuit.inputs.iter().map(|&leaf| self.graph.machine.latch_of(leaf)).collect::<Option<Vec<usize>>>();
        let columns = latches.ok_or(Stop::Internal("a condition reads more than the state".to_string()))?;
        self.fill_columns(&columns);
        let mut values = vec![[0u64; CHUNK]; 1 + columns.len() + circuit.gates.len()];
        let read = |values: &[[u64; CHUNK]], literal: u32| {
            values[literal as usize / 2].map(|bits| bits ^ u64::from(literal & 1).wrapping_neg())
        };
        let mut result = Vec::with_capacity(groups + CHUNK);
        for start in (0..groups).step_by(CHUNK) {
            let length = CHUNK.min(groups - start);
            values[1..]
                .iter_mut()
                .zip(&columns)
                .for_each(|(value, &latch)| value[..length].copy_from_slice(&self.columns[latch].1[start..][..length]));
            for (node, &(a, b)) in (1 + columns.len()..).zip(&circuit.gates) {
                let (a, b) = (read(&values, a), read(&values, b));
                values[node] = std::array::from_fn(|at| a[at] & b[at]);
            }
            result.extend(read(&values, circuit.outputs[0]));
            self.graph.budget.spend(values.len() as u64 * 6)?;
        }
        result.truncate(groups);
        result.last_mut().into_iter().for_each(|last| *last &= u64::MAX >> (groups * 64 - states));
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
        blocks.extend(set.ones().filter_map(|state| self.graph.block_of(state)));
        blocks
    }
}

impl Space for Explicit {
    type Set = FixedBitSet;
    type State = usize;

    fn new(aig: &Aig, system: &System, budget: &Budget) -> Searched<Self> {
        let (graph, columns) = (Graph::new(aig, system, budget)?, vec![(0, Vec::new()); system.latches.len()]);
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
            self.links =
                Some((after, Adjacency::new(&self.graph, self.graph.parents.len(), |edge| (edge.block, edge.from))));
            self.charge(self.graph.edges.len() * 4)?;
        }
        let mut all = self.none();
        all.insert_range(..);
        Ok(all)
    }

    fn count(&mut self) -> Searched<BigUint> {
        self.reachable()?;
        Ok((self.len() - self.graph.twins().into_iter().flatten().count()).into())
    }

    fn diameter(&mut self) -> Searched<usize> {
        // The last layer does not count if it only meets initial states again.
        let mut new = self.reachable()?;
        self.graph.twins().into_iter().flatten().for_each(|twin| new.remove(twin));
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
        self.charge(0).map(|()| a & b)
    }

    fn or(&mut self, a: &FixedBitSet, b: &FixedBitSet) -> Searched<FixedBitSet> {
        self.charge(0).map(|()| a | b)
    }

    fn minus(&mut self, a: &FixedBitSet, b: &FixedBitSet) -> Searched<FixedBitSet> {
        let mut rest = a.clone();
        rest.difference_with(b);
        self.charge(0).map(|()| rest)
    }

    fn is_empty(&self, set: &FixedBitSet) -> bool {
        set.is_clear()
    }

    fn before(&mut self, set: &FixedBitSet, within: &FixedBitSet, via: Option<usize>) -> Searched<FixedBitSet> {
        let (mark, sources) = self.demand(via)?;
        let (after, blocks, mut found) = (&self.links()?.0, self.blocks_of(set), self.none());
        found.extend(within.ones().filter(|&state| after.marked(state, mark).any(|block| blocks[block])));
        sources.inspect(|sources| found.intersect_with(sources));
        self.charge(within.count_ones(..) * 3).map(|()| found)
    }

    fn until(&mut self, hold: &FixedBitSet, goal: &FixedBitSet) -> Searched<FixedBitSet> {
        let (mut open, mut entered) = (self.minus(hold, goal)?, self.blocks_of(goal));
        let (before, mut pending, mut edges) = (&self.links()?.1, entered.ones().collect::<Vec<_>>(), 0);
        while let Some(block) = pending.pop() {
            edges += before.of(block).len() + 2;
            for &state in before.of(block) {
                if open[state as usize] {
                    open.remove(state as usize);
                    pending.extend(self.graph.block_of(state as usize).filter(|&block| !entered.put(block)));
                }
            }
        }
        self.charge(edges)?;
        self.minus(&(hold | goal), &open)
    }

    fn forever(&mut self, hold: &FixedBitSet) -> Searched<FixedBitSet> {
        let ((after, before), blocks) = (self.links()?, self.blocks_of(hold));
        let (mut staying, mut members, mut exits) = (hold.clone(), vec![0u32; blocks.len()], vec![0u32; self.len()]);
        let (mut stranded, mut edges) = (Vec::new(), 0);
        for state in hold.ones() {
            self.graph.block_of(state).inspect(|&block| members[block] += 1);
            exits[state] = after.of(state).iter().filter(|&&block| blocks[block as usize]).count() as u32;
            stranded.extend((exits[state] == 0).then_some(state));
            edges += after.of(state).len() + 2;
        }
        while let Some(state) = stranded.pop() {
            staying.remove(state);
            let Some(block) = self.graph.block_of(state) else { continue };
            members[block] -= 1;
            for &earlier in before.of(block).iter().filter(|&&earlier| members[block] == 0 && hold[earlier as usize]) {
                exits[earlier as usize] -= 1;
                stranded.extend((exits[earlier as usize] == 0).then_some(earlier as usize));
            }
        }
        self.charge(edges).map(|()| staying)
    }

    fn pick(&mut self, set: &FixedBitSet) -> usize {
        set.minimum().unwrap_or_default()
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
        let mark = self.demand(via)?.0;
        Ok(self.links()?.0.marked(*state, mark).flat_map(|block| self.graph.members(block)).find(|&later| into[later]))
    }

    fn path_from_start(&mut self, to: &FixedBitSet) -> Searched<Vec<usize>> {
        let nearest = self.pick(to);
        Ok(self.path_to(nearest))
    }

    fn path(&mut self, from: &usize, within: &FixedBitSet, to: &FixedBitSet) -> Searched<Route<Self>> {
        let after = &self.links()?.0;
        // Each state with the place in the queue of the one before it.
        let (mut queue, mut entered) = (vec![(*from, 0)], FixedBitSet::with_capacity(self.graph.parents.len()));
        let mut head = 0;
        while !to[queue[queue.len() - 1].0] {
            let Some(&(state, _)) = queue.get(head) else {
                self.charge(queue.len() * 4)?;
                return Ok(Err(self.singleton(&queue[queue.len() - 1].0)));
            };
            let blocks = after.of(state).iter().filter(|&&block| !entered.put(block as usize));
            for later in
                blocks.flat_map(|&block| self.graph.members(block as usize)).filter(|&later| within[later] || to[later])
            {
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
        self.charge(queue.len() * 4).map(|()| Ok(path))
    }

    fn spell(&mut self, run: &[(usize, Option<usize>)]) -> Searched<BitTrace> {
        let mut steps: Vec<rustc_hash::FxHashSet<Lit>> = Vec::new();
        for (at, &(state, via)) in run.iter().enumerate() {
            let latches = (0..)
                .zip(&self.graph.machine.latches)
                .filter(|(latch, _)| self.graph.word(state, latch / 64) >> (latch % 64) & 1 == 1);
            steps.push(latches.map(|(_, latch)| latch.0).collect());
            if let Some(&(following, _)) = run.get(at + 1).filter(|_| self.graph.machine.has_visible_inputs()) {
                let mark = self.demand(via)?.0;
                steps[at].extend(self.graph.inputs(state, following, mark)?);
            }
        }
        Ok(self.graph.machine.trace(run.len(), |step, leaf| steps[step].contains(&leaf)))
    }
}
