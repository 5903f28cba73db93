//! A first variable order, from the structure of the circuit. Sifting improves on it later.
//!
//! Bits of one variable stay together, and wide variables that meet are interleaved. These *blocks* are arranged so
//! that those which occur in one part of the relation lie close, with wide data below the control that steers it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::Leaf;

/// The search for a better arrangement stops after about this many steps, or this many passes over the blocks.
const MAX_WORK: usize = 3_000_000;
const MAX_PASSES: usize = 4;

/// Variables that meet are interleaved from this width on.
const INTERLEAVED_BITS: u32 = 4;

/// Interleaved variables count as data if they are this wide, or this many.
const DATA_BITS: u32 = 6;
const DATA_REGISTERS: usize = 8;

/// What carrying information up a level costs, where carrying it down costs 1.
const UPWARD_COST: f64 = 4.0;

/// One part of the relation: the slots that it reads, in the order of a depth-first walk, and one that it defines.
pub struct Part {
    pub reads: Vec<usize>,
    pub defines: Option<usize>,
}

/// Blocks that exchange information, which a diagram has to carry across every level between them.
struct Net {
    blocks: Vec<usize>,
    /// Where the information comes from. Carrying it upward costs more than carrying it down.
    source: Option<usize>,
    weight: f64,
}

/// `slots` has a leaf for each slot. Returns the slots from the top.
pub fn static_order(slots: &[Leaf], parts: &[Part]) -> Vec<u32> {
    let (blocks, is_data) = blocks(slots);
    let mut block_of = vec![0; slots.len()];
    for (block, members) in blocks.iter().enumerate() {
        for &slot in members {
            block_of[slot] = block;
        }
    }
    let nets = nets(parts, &block_of, &blocks);

    // The search starts from the cheapest of five arrangements.
    let declared: Vec<usize> = (0..blocks.len()).collect();
    let mut seen = FxHashSet::default();
    let read = parts.iter().flat_map(|part| &part.reads).map(|&slot| block_of[slot]);
    let walked: Vec<usize> = read.chain(0..blocks.len()).filter(|&block| seen.insert(block)).collect();
    let pulled = [pulled_together(declared.clone(), &nets), pulled_together(walked, &nets)];
    let reversed = pulled.clone().map(|order| order.into_iter().rev().collect());
    let costed = [declared].into_iter().chain(pulled).chain(reversed).map(|order| (cost(&order, &nets), order));
    let (_, cheapest) = costed.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are five arrangements");

    let mut order = improved(cheapest, &nets);
    order.sort_by_key(|&block| is_data[block]);
    let mut order: Vec<u32> = order.into_iter().flat_map(|block| &blocks[block]).map(|&slot| slot as u32).collect();
    // The slots that the user has placed come first.
    order.sort_by_key(|&slot| slots[slot as usize].place.unwrap_or(u32::MAX));
    order
}

/// A net for each part, and one for each block with the blocks whose next value it steers.
fn nets(parts: &[Part], block_of: &[usize], blocks: &[Vec<usize>]) -> Vec<Net> {
    let mut together = BTreeMap::<Vec<usize>, f64>::new();
    let mut readers = vec![BTreeSet::new(); blocks.len()];
    for part in parts {
        let members: BTreeSet<usize> = part.reads.iter().map(|&slot| block_of[slot]).collect();
        if let Some(slot) = part.defines {
            for &member in &members {
                readers[member].extend([member, block_of[slot]]);
            }
        }
        if members.len() > 1 {
            // A definition is also counted in the steering nets.
            let share = if part.defines.is_some() { 0.5 } else { 1.0 };
            let weight = share / (members.len() as f64 - 1.0).sqrt();
            *together.entry(members.into_iter().collect()).or_default() += weight;
        }
    }

    let mut nets: Vec<Net> =
        together.into_iter().map(|(blocks, weight)| Net { blocks, source: None, weight }).collect();
    for (source, readers) in readers.into_iter().enumerate() {
        if readers.len() > 1 {
            let weight = (blocks[source].len() as f64).sqrt();
            nets.push(Net { blocks: readers.into_iter().collect(), source: Some(source), weight });
        }
    }
    nets
}

/// The slots of each block from the top, in the order of declaration, and whether each block is wide data.
fn blocks(slots: &[Leaf]) -> (Vec<Vec<usize>>, Vec<bool>) {
    let mut widths = FxHashMap::<u32, (u32, FxHashSet<u32>)>::default();
    for leaf in slots.iter().filter(|leaf| leaf.bit != u32::MAX) {
        let (width, registers) = widths.entry(leaf.family).or_default();
        *width = (*width).max(leaf.bit + 1);
        registers.insert(leaf.register);
    }
    let is_wide = |family| {
        widths.get(&family).is_some_and(|(width, registers)| *width >= INTERLEAVED_BITS && registers.len() > 1)
    };
    let is_bulky =
        |(width, registers): &(u32, FxHashSet<u32>)| *width >= DATA_BITS || registers.len() >= DATA_REGISTERS;

    let mut by_register: Vec<usize> = (0..slots.len()).collect();
    by_register.sort_by_key(|&slot| slots[slot].register);
    let mut blocks = Vec::<Vec<usize>>::new();
    let mut is_data = Vec::new();
    let mut index = FxHashMap::default();
    for slot in by_register {
        let Leaf { register, family, .. } = slots[slot];
        let wide = is_wide(family);
        let at = *index.entry((wide, if wide { family } else { register })).or_insert(blocks.len());
        if at == blocks.len() {
            blocks.push(Vec::new());
            is_data.push(wide && is_bulky(&widths[&family]));
        }
        blocks[at].push(slot);
    }

    for block in &mut blocks {
        block.sort_by_key(|&slot| (Reverse(slots[slot].bit), slots[slot].register, Reverse(slot)));
    }
    (blocks, is_data)
}

fn positions(order: &[usize]) -> Vec<usize> {
    let mut position = vec![0; order.len()];
    for (at, &block) in order.iter().enumerate() {
        position[block] = at;
    }
    position
}

impl Net {
    /// Adds what it carries across each gap to `steps`, as differences. Gap `g` lies above the blocks at `g` and later.
    fn carry(&self, place: impl Fn(usize) -> usize, sign: f64, steps: &mut [f64]) {
        let mut top = usize::MAX;
        let mut bottom = 0;
        for &block in &self.blocks {
            top = top.min(place(block));
            bottom = bottom.max(place(block));
        }

        let source = self.source.map_or(top, place);
        let weight = self.weight * sign;
        steps[top] += weight * UPWARD_COST;
        steps[source] += weight - weight * UPWARD_COST;
        steps[bottom] -= weight;
    }
}

/// The cost of each gap, from the differences in what is carried. Wide places cost more than in proportion.
fn gap_costs(steps: &[f64]) -> impl Iterator<Item = f64> {
    steps.iter().scan(0.0, |width, step| {
        *width += step;
        Some(*width * *width)
    })
}

fn cost(order: &[usize], nets: &[Net]) -> f64 {
    let position = positions(order);
    let mut steps = vec![0.0; order.len()];
    for net in nets {
        net.carry(|block| position[block], 1.0, &mut steps);
    }
    gap_costs(&steps).sum()
}

/// Moves each block in turn to the place where the order costs least.
fn improved(mut order: Vec<usize>, nets: &[Net]) -> Vec<usize> {
    let count = order.len();
    let pins: usize = nets.iter().map(|net| net.blocks.len()).sum();
    let mut work = 0;
    let mut unmoved = 0;
    for block in (0..count).cycle().take(count * MAX_PASSES) {
        work += pins + count * 4;
        if work > MAX_WORK || unmoved == count {
            break;
        }

        let position = positions(&order);
        let from = position[block];
        let costs = costs_of_places(block, position, nets);
        let mut to = from;
        for place in 0..count {
            if costs[place] < costs[to] - 1e-6 {
                to = place;
            }
        }

        order.remove(from);
        order.insert(to, block);
        unmoved = if to == from { unmoved + 1 } else { 0 };
    }
    order
}

/// What the order would cost with `block` at each place, relative to having it at the top.
fn costs_of_places(block: usize, mut position: Vec<usize>, nets: &[Net]) -> Vec<f64> {
    // The other blocks move to the places from 1 on, which leaves room for this one at both ends.
    let count = position.len();
    let from = position[block];
    for place in &mut position {
        *place += usize::from(*place < from);
    }

    // Their gaps are measured once with this block below them all, and once with it above.
    position[block] = count;
    let mut below = vec![0.0; count + 1];
    for net in nets {
        net.carry(|block| position[block], 1.0, &mut below);
    }
    let mut above = below.clone();
    for net in nets.iter().filter(|net| net.blocks.binary_search(&block).is_ok()) {
        net.carry(|block| position[block], -1.0, &mut above);
        net.carry(|other| if other == block { 0 } else { position[other] }, 1.0, &mut above);
    }

    let mut relative = 0.0;
    let mut costs = vec![0.0];
    for (as_above, as_below) in gap_costs(&above).zip(gap_costs(&below).skip(1)).take(count - 1) {
        relative += as_below - as_above;
        costs.push(relative);
    }
    costs
}

/// Moves every block toward the centre of its nets, a few times over. It untangles what single moves cannot.
///
/// This is FORCE, from Aloul, Markov and Sakallah, "FORCE: a fast and easy-to-implement variable-ordering heuristic"
/// (2003).
fn pulled_together(mut order: Vec<usize>, nets: &[Net]) -> Vec<usize> {
    for _ in 0..(order.len().max(1).ilog2() * 3) {
        // Each block has a weighted sum of centres and a sum of weights. A slight pull keeps a lone block in its place.
        let position = positions(&order);
        let mut pulls: Vec<(f64, f64)> = position.iter().map(|&at| (at as f64 * 1e-3, 1e-3)).collect();
        for net in nets {
            let size = net.blocks.len() as f64;
            let centre = net.blocks.iter().map(|&block| position[block]).sum::<usize>() as f64 / size;
            let pull = net.weight / size;
            for &block in &net.blocks {
                let (centres, weights) = &mut pulls[block];
                *centres += centre * pull;
                *weights += pull;
            }
        }

        let target = |block: usize| pulls[block].0 / pulls[block].1;
        order.sort_by(|&a, &b| target(a).total_cmp(&target(b)));
    }
    order
}
