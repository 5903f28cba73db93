//! A first variable order, from the structure of the circuit. Sifting improves on it later.
//!
//! Bits of one variable stay together, and wide variables that meet are interleaved. These *blocks* are arranged so
//! that those which occur in one part of the relation lie close, with wide data below the control that steers it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::Leaf;

/// Blocks that occur together, and how much it matters that they lie close.
struct Net {
    blocks: Vec<usize>,
    weight: f64,
}

/// `slots` has a leaf for each slot, and each of `parts` lists the slots of one part of the relation, in the order of a
/// depth-first walk. Returns the slots from the top.
pub fn static_order(slots: &[Leaf], parts: &[Vec<usize>]) -> Vec<u32> {
    let (blocks, is_data) = blocks(slots);
    let mut block_of = vec![0; slots.len()];
    (0..).zip(&blocks).for_each(|(block, members)| members.iter().for_each(|&slot| block_of[slot] = block));
    let mut nets = BTreeMap::<Vec<usize>, f64>::new();
    for part in parts {
        let mut members: Vec<usize> = part.iter().map(|&slot| block_of[slot]).collect();
        members.sort_unstable();
        members.dedup();
        if members.len() > 1 {
            let weight = 1.0 / (members.len() as f64 - 1.0).powf(crate::knob("NETPOW", 10) as f64 / 10.0);
            *nets.entry(members).or_default() += weight;
        }
    }
    let nets: Vec<Net> = nets.into_iter().map(|(blocks, weight)| Net { blocks, weight }).collect();
    let declared: Vec<usize> = (0..blocks.len()).collect();
    let mut seen = FxHashSet::default();
    let walked: Vec<usize> = parts.iter().flatten().map(|&slot| block_of[slot]).chain(0..blocks.len()).filter(|&block| seen.insert(block)).collect();
    let mut order = match crate::knob("ORDER", 0) {
        1 => declared,
        2 => walked,
        _ => {
            let (first, second) = (pulled_together(declared, &nets), pulled_together(walked, &nets));
            if second.0 < first.0 { second.1 } else { first.1 }
        }
    };
    if crate::knob("FLIP", 0) == 1 { order.reverse(); }
    order.sort_by_key(|&block| is_data[block]);
    let mut order: Vec<u32> = order.into_iter().flat_map(|block| &blocks[block]).map(|&slot| slot as u32).collect();
    order.sort_by_key(|&slot| slots[slot as usize].place.unwrap_or(u32::MAX));
    order
}

/// The slots of each block from the top, in the order of declaration, and whether each block is wide data.
fn blocks(slots: &[Leaf]) -> (Vec<Vec<usize>>, Vec<bool>) {
    let mut widths = FxHashMap::<u32, (u32, FxHashSet<u32>)>::default();
    for leaf in slots.iter().filter(|leaf| leaf.bit != u32::MAX) {
        let (width, registers) = widths.entry(leaf.family).or_default();
        *width = (*width).max(leaf.bit + 1);
        registers.insert(leaf.register);
    }
    let is_wide = |family| widths.get(&family).is_some_and(|(width, registers)| *width >= crate::knob("WIDE", 4) as u32 && registers.len() > 1);
    let mut by_register: Vec<usize> = (0..slots.len()).collect();
    by_register.sort_by_key(|&slot| slots[slot].register);
    let (mut blocks, mut is_data, mut index) = (Vec::<Vec<usize>>::new(), Vec::new(), FxHashMap::default());
    for slot in by_register {
        let Leaf { register, family, .. } = slots[slot];
        let wide = is_wide(family);
        let at = *index.entry((wide, if wide { family } else { register })).or_insert(blocks.len());
        if at == blocks.len() {
            blocks.push(Vec::new());
            is_data.push(wide && widths[&family].0 >= crate::knob("DATA", 6) as u32);
        }
        blocks[at].push(slot);
    }
    for block in &mut blocks {
        block.sort_by_key(|&slot| (Reverse(slots[slot].bit), slots[slot].register, Reverse(slot)));
    }
    (blocks, is_data)
}

fn positions(order: &[usize]) -> Vec<f64> {
    let mut position = vec![0.0; order.len()];
    order.iter().enumerate().for_each(|(at, &block)| position[block] = at as f64);
    position
}

fn total_span(position: &[f64], nets: &[Net]) -> f64 {
    let span = |net: &Net| {
        let places = net.blocks.iter().map(|&block| position[block]);
        places.clone().fold(0.0, f64::max) - places.fold(f64::MAX, f64::min)
    };
    nets.iter().map(|net| span(net) * net.weight).sum()
}

/// Moves each block to the centre of its nets, again and again. Returns the best order seen, with its total span.
fn pulled_together(mut order: Vec<usize>, nets: &[Net]) -> (f64, Vec<usize>) {
    let mut position = positions(&order);
    let mut best = (total_span(&position, nets) * crate::knob("STICK", 100) as f64 / 100.0, order.clone());
    let mut stale = 0;
    for _ in 0..100 {
        let mut pulls: Vec<(f64, f64)> = position.iter().map(|&at| (at * 1e-3, 1e-3)).collect();
        for net in nets {
            let centre = net.blocks.iter().map(|&block| position[block]).sum::<f64>() / net.blocks.len() as f64;
            net.blocks.iter().for_each(|&block| pulls[block] = (pulls[block].0 + centre * net.weight, pulls[block].1 + net.weight));
        }
        order.sort_by(|&a, &b| (pulls[a].0 / pulls[a].1).total_cmp(&(pulls[b].0 / pulls[b].1)));
        position = positions(&order);
        let span = total_span(&position, nets);
        stale += 1;
        if span < best.0 {
            (best, stale) = ((span, order.clone()), 0);
        } else if stale == 5 {
            break;
        }
    }
    best
}
