//! Evaluates a circuit for hundreds of states at once, and finds the input values that matter in each.
//!
//! Inputs start unknown. Where an output stays unknown, the lane is split on inputs that it depends on, so a state
//! costs about as much as it has successors, however many inputs the circuit has.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::circuit::{Aig, Gate, LeafKind, Lit, Walker};

const WORDS: usize = 4;
pub const LANES: usize = WORDS * 64;
/// A lane is split on at most this many inputs at a time.
const MAX_SPLIT: usize = 4;

type Lanes = [u64; WORDS];

#[inline(always)]
fn zip(a: Lanes, b: Lanes, combine: impl Fn(u64, u64) -> u64) -> Lanes {
    std::array::from_fn(|word| combine(a[word], b[word]))
}

pub fn bit(words: &[u64], at: usize) -> bool {
    words[at / 64] >> (at % 64) & 1 == 1
}

/// Mirrors a square of bits in its diagonal.
pub fn transpose(rows: &mut [u64; 64]) {
    let mut mask = u64::from(u32::MAX);
    for width in [32, 16, 8, 4, 2, 1] {
        for block in rows.chunks_exact_mut(width * 2) {
            let (low, high) = block.split_at_mut(width);
            for (low, high) in low.iter_mut().zip(high) {
                let moved = (*low >> width ^ *high) & mask;
                *low ^= moved << width;
                *high ^= moved;
            }
        }
        mask ^= mask << (width / 2);
    }
}

/// Gates in order. Node 0 is false, and the leaves follow it.
pub struct Gates {
    pub gates: Vec<(u32, u32)>,
    pub outputs: Vec<u32>,
    /// The leaves that were not given.
    pub inputs: Vec<Lit>,
}

impl Gates {
    /// The nodes are those of `given`, then the inputs, then the gates. A literal is twice its node, plus one if negated.
    pub fn new(aig: &Aig, given: &[Lit], outputs: &[Lit]) -> Gates {
        let mut index: FxHashMap<Lit, u32> = [Lit::FALSE].iter().chain(given).copied().zip(0..).collect();
        let mut inputs = Vec::new();
        let mut gates = Vec::new();
        Walker::default().walk(aig, outputs.iter().copied(), |lit, gate| match gate {
            Gate::And(left, right) => gates.push((lit, left, right)),
            _ if index.contains_key(&lit) => {}
            _ => inputs.push(lit),
        });

        // Real inputs steer more than choices do, so they are split on first.
        inputs.sort_by_key(|&lit| {
            aig.leaf(lit).map(|leaf| (leaf.kind != LeafKind::Input, leaf.register, Reverse(leaf.bit)))
        });
        gates.sort_unstable();
        index.extend(inputs.iter().copied().chain(gates.iter().map(|gate| gate.0)).zip(given.len() as u32 + 1..));

        let literal = |lit: Lit| index[&lit.positive()] * 2 + u32::from(lit.is_negated());
        let outputs = outputs.iter().map(|&lit| literal(lit)).collect();
        Gates {
            gates: gates.iter().map(|&(_, left, right)| (literal(left), literal(right))).collect(),
            outputs,
            inputs,
        }
    }
}

/// A lane whose outputs are all known.
pub struct Outcome<'a> {
    pub tag: u32,
    pub outputs: &'a [u64],
    /// The inputs that are true. Those that do not matter are false.
    pub inputs: &'a [u64],
}

pub struct Program {
    circuit: Gates,
    given: usize,
    /// Inputs of one group are split on together.
    groups: Vec<u32>,
    /// Each lane still to be run: a tag, the given bits, the inputs that are true, and those that are false.
    pending: Vec<u64>,
    batch: Vec<u64>,
    /// For each literal, the lanes in which it is known to be true.
    truth: Vec<Lanes>,
    needed: Vec<Lanes>,
    /// Scratch space with a row for each lane: its outputs, and the inputs that it needs.
    output_rows: Vec<u64>,
    needed_rows: Vec<u64>,
}

impl Program {
    /// Lanes in which `constraint` is false are dropped.
    pub fn new(aig: &Aig, given: &[Lit], outputs: &[Lit], constraint: Lit) -> Program {
        let circuit = Gates::new(aig, given, &[outputs, &[constraint]].concat());
        let group = |&lit: &Lit| match aig.leaf(lit) {
            Some(leaf) if leaf.kind != LeafKind::Choice => leaf.register,
            _ => u32::MAX,
        };
        let groups = circuit.inputs.iter().map(group).collect();

        let nodes = 1 + given.len() + circuit.inputs.len() + circuit.gates.len();
        let mut truth = vec![[0; WORDS]; nodes * 2];
        truth[1] = [u64::MAX; WORDS];
        let needed = vec![[0; WORDS]; nodes];
        Program {
            circuit,
            given: given.len(),
            groups,
            pending: Vec::new(),
            batch: Vec::new(),
            truth,
            needed,
            output_rows: Vec::new(),
            needed_rows: Vec::new(),
        }
    }

    pub fn inputs(&self) -> &[Lit] {
        &self.circuit.inputs
    }

    fn given_words(&self) -> usize {
        self.given.div_ceil(64)
    }

    fn input_words(&self) -> usize {
        self.groups.len().div_ceil(64)
    }

    fn stride(&self) -> usize {
        1 + self.given_words() + 2 * self.input_words()
    }

    pub fn waiting(&self) -> usize {
        self.pending.len() / self.stride()
    }

    pub fn add(&mut self, tag: u32, given: impl IntoIterator<Item = u64>) {
        let start = self.pending.len();
        self.pending.push(tag.into());
        self.pending.extend(given.into_iter().take(self.given.div_ceil(64)));
        self.pending.resize(start + self.stride(), 0);

        // With few inputs, trying all their values is cheaper than finding out which matter.
        if (1..=MAX_SPLIT).contains(&self.groups.len()) {
            let lane = self.pending.split_off(start);
            let inputs: [usize; MAX_SPLIT] = std::array::from_fn(|input| input);
            split(&mut self.pending, &lane, 1, &inputs[..self.groups.len()]);
        }
    }

    pub fn clear(&mut self) {
        self.pending.clear();
    }

    /// Runs one batch of lanes, and returns the work that this took.
    pub fn run(&mut self, mut found: impl FnMut(Outcome<'_>)) -> u64 {
        let stride = self.stride();
        let count = self.waiting().min(LANES);
        self.batch.clear();
        self.batch.extend(self.pending.drain(self.pending.len() - count * stride..));
        self.load(count);

        let first_gate = self.needed.len() - self.circuit.gates.len();
        for (node, &(a, b)) in (first_gate..).zip(&self.circuit.gates) {
            let (a, b) = (a as usize, b as usize);
            self.truth[2 * node] = zip(self.truth[a], self.truth[b], |a, b| a & b);
            self.truth[2 * node + 1] = zip(self.truth[a ^ 1], self.truth[b ^ 1], |a, b| a | b);
        }

        let (outputs, constraint) = self.circuit.outputs.split_at(self.circuit.outputs.len() - 1);
        let used: Lanes = std::array::from_fn(|word| {
            u64::MAX.checked_shl(count.saturating_sub(word * 64) as u32).map_or(u64::MAX, |unused| !unused)
        });
        let alive = zip(used, self.truth[constraint[0] as usize ^ 1], |used, dead| used & !dead);
        let mut unsure = [0; WORDS];
        for &output in &self.circuit.outputs {
            unsure = zip(unsure, unknown(&self.truth, output), |a, b| a | b);
        }
        let open = zip(alive, unsure, |a, b| a & b);
        let settled = zip(alive, unsure, |a, b| a & !b);

        let output_words = outputs.len().div_ceil(64);
        let input_words = self.input_words();
        unload(&mut self.output_rows, settled, outputs.len(), |at| self.truth[outputs[at] as usize]);
        for lane in lanes_of(settled) {
            let record = &self.batch[lane * stride..][..stride];
            let outputs = &self.output_rows[lane * output_words..][..output_words];
            let inputs = &record[stride - 2 * input_words..][..input_words];
            found(Outcome { tag: record[0] as u32, outputs, inputs });
        }

        let splits = open != [0; WORDS];
        if splits {
            self.split_open(open);
        }
        let work_per_gate = if splits { 6 } else { 3 };
        (self.circuit.gates.len() * work_per_gate + count * (stride + output_words) * 10 + 300) as u64
    }

    /// Turns the rows of the batch into one set of lanes per leaf.
    fn load(&mut self, count: usize) {
        let stride = self.stride();
        let true_inputs = 1 + self.given_words();
        let false_inputs = true_inputs + self.input_words();
        // Each part of a row has its first word, its number of leaves, its first node, and the sign that it gives them.
        let parts = [
            (1, self.given, 1, 0),
            (true_inputs, self.groups.len(), 1 + self.given, 0),
            (false_inputs, self.groups.len(), 1 + self.given, 1),
        ];
        for (offset, leaves, first_node, negated) in parts {
            for word in 0..leaves.div_ceil(64) {
                for group in 0..count.div_ceil(64) {
                    let mut square = [0; 64];
                    for (row, lane) in square.iter_mut().zip(self.batch[group * 64 * stride..].chunks_exact(stride)) {
                        *row = lane[offset + word];
                    }
                    transpose(&mut square);
                    for (leaf, lanes) in (word * 64..leaves).zip(square) {
                        self.truth[2 * (first_node + leaf) + negated][group] = lanes;
                    }
                }
            }
        }

        // A given bit is always known.
        for node in 1..=self.given {
            self.truth[2 * node + 1] = self.truth[2 * node].map(|lanes| !lanes);
        }
    }

    /// Splits each of the `open` lanes on inputs that keep an output unknown.
    fn split_open(&mut self, open: Lanes) {
        let truth = &self.truth;
        let needed = &mut self.needed;
        needed.fill([0; WORDS]);
        let need = |needed: &mut [Lanes], literal: u32, lanes: Lanes| {
            let node = &mut needed[literal as usize / 2];
            *node = zip(*node, zip(lanes, unknown(truth, literal), |a, b| a & b), |a, b| a | b);
        };
        for &output in &self.circuit.outputs {
            need(needed, output, open);
        }
        let first_gate = needed.len() - self.circuit.gates.len();
        for (gate, &(a, b)) in self.circuit.gates.iter().enumerate().rev() {
            let lanes = needed[first_gate + gate];
            if lanes != [0; WORDS] {
                need(needed, a, lanes);
                need(needed, b, lanes);
            }
        }

        unload(&mut self.needed_rows, open, self.groups.len(), |at| self.needed[1 + self.given + at]);
        let stride = self.stride();
        let words = self.input_words();
        for lane in lanes_of(open) {
            let mut inputs = ones(&self.needed_rows[lane * words..][..words]).peekable();
            let group = inputs.peek().map(|&first| self.groups[first]);
            let chosen: SmallVec<[usize; MAX_SPLIT]> =
                inputs.take_while(|&input| Some(self.groups[input]) == group).take(MAX_SPLIT).collect();
            split(&mut self.pending, &self.batch[lane * stride..][..stride], words, &chosen);
        }
    }
}

#[inline(always)]
fn unknown(truth: &[Lanes], literal: u32) -> Lanes {
    zip(truth[literal as usize], truth[literal as usize ^ 1], |yes, no| !(yes | no))
}

fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(word, &bits)| {
        std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)))
            .take_while(|&rest| rest != 0)
            .map(move |rest| word * 64 + rest.trailing_zeros() as usize)
    })
}

fn lanes_of(lanes: Lanes) -> SmallVec<[usize; LANES]> {
    ones(&lanes).collect()
}

/// Turns one set of lanes per signal into one row of bits per lane, for the `wanted` lanes at least.
fn unload(rows: &mut Vec<u64>, wanted: Lanes, signals: usize, signal: impl Fn(usize) -> Lanes) {
    let words = signals.div_ceil(64);
    rows.resize(LANES * words, 0);
    for word in 0..words {
        for group in (0..WORDS).filter(|&group| wanted[group] != 0) {
            let mut square = [0; 64];
            for (row, at) in square.iter_mut().zip(word * 64..signals) {
                *row = signal(at)[group];
            }
            transpose(&mut square);
            for (lane, &row) in square.iter().enumerate() {
                rows[(group * 64 + lane) * words + word] = row;
            }
        }
    }
}

/// Appends a copy of `lane` for each valuation of `inputs`.
fn split(pending: &mut Vec<u64>, lane: &[u64], input_words: usize, inputs: &[usize]) {
    for values in 0..1usize << inputs.len() {
        pending.extend_from_slice(lane);
        let end = pending.len();
        for (at, input) in inputs.iter().enumerate() {
            pending[end - input_words * (1 + (values >> at & 1)) + input / 64] |= 1 << (input % 64);
        }
    }
}
