//! Reorders by sifting: each slot in turn moves through the order, and stays where the diagram was smallest.
//!
//! It works on a copy with reference counts and a plain list of nodes per variable. A swap hashes only the nodes of the
//! upper variable, in a scratch table that stays in the processor's cache.
//!
//! See Rudell, "Dynamic variable ordering for ordered binary decision diagrams" (1993).

use super::store::{BOTTOM, Edge, Node, hash};
use crate::budget::{Meter, Searched};

/// The work units for looking at a node in a swap, and for rebuilding one.
const SCAN_COST: u64 = 4;
const REBUILD_COST: u64 = 25;

/// The slots that are sifted whatever the allowance, and the most that gains can earn in advance.
const FIRST_CREDIT: f64 = 6.0;
const MAX_CREDIT: f64 = 30.0;

/// A slot turns back once the diagram has grown by this much.
const MAX_GROWTH_PERCENT: usize = 10;

#[derive(Clone, Copy)]
struct Counted {
    /// The level at which the variable started.
    var: u32,
    low: Edge,
    high: Edge,
    references: u32,
}

pub struct Sifter {
    nodes: Vec<Counted>,
    free: Vec<u32>,
    by_var: Vec<Vec<u32>>,
    /// The slots from the top, each named by the position at which it started.
    order: Vec<u32>,
    size: usize,
    scratch: Vec<u32>,
    movers: Vec<u32>,
    pub work: u64,
}

impl Sifter {
    /// All of `nodes` must be live.
    pub fn new(nodes: &[Node], roots: impl Iterator<Item = Edge>, slots: usize) -> Sifter {
        let counted = |node: &Node| Counted { var: node.level, low: node.low, high: node.high, references: 0 };
        let mut copy: Vec<Counted> = nodes.iter().map(counted).collect();
        let mut by_var = vec![Vec::new(); slots * 2];
        for (index, node) in (0..).zip(nodes).skip(1) {
            by_var[node.level as usize].push(index);
        }
        for edge in nodes.iter().flat_map(|node| [node.low, node.high]).chain(roots) {
            copy[edge.index()].references += 1;
        }

        let order = (0..slots as u32).collect();
        let size = nodes.len();
        Sifter { nodes: copy, free: Vec::new(), by_var, order, size, scratch: Vec::new(), movers: Vec::new(), work: 0 }
    }

    pub fn order(&self) -> impl Iterator<Item = usize> {
        self.order.iter().map(|&slot| slot as usize)
    }

    fn weight(&self, slot: u32) -> usize {
        self.by_var[slot as usize * 2].len() + self.by_var[slot as usize * 2 + 1].len()
    }

    /// Sifts the heaviest slots first, for as long as `allowance` lasts or the moves keep paying for themselves.
    /// The diagram is valid even if it is stopped.
    pub fn sift(&mut self, allowance: u64, budget: &Meter) -> Searched<()> {
        let mut slots = self.order.clone();
        slots.retain(|&slot| self.weight(slot) > 0);
        slots.sort_by_key(|&slot| std::cmp::Reverse(self.weight(slot)));
        // Moves that may still be made beyond the allowance. Each costs one, and earns some back for what it gains.
        let mut credit = FIRST_CREDIT;
        for &slot in &slots {
            if self.work > allowance && credit <= 0.0 {
                break;
            }
            let size = self.size;
            self.sift_slot(slot, budget)?;
            let gain = (size - self.size) as f64 / size as f64;
            credit = (credit - 1.0 + gain * slots.len() as f64 * 2.0).clamp(0.0, MAX_CREDIT);
        }
        Ok(())
    }

    fn sift_slot(&mut self, slot: u32, budget: &Meter) -> Searched<()> {
        let start = self.order.iter().position(|&found| found == slot).expect("every slot has a position");
        let last = self.order.len() - 1;
        let mut position = start;
        let mut best_size = self.size;
        let mut best_position = start;

        // The slot goes to the nearer end first.
        for end in if start * 2 > last { [last, 0] } else { [0, last] } {
            let mut smallest = self.size;
            while position != end {
                let upper = if end > position { position } else { position - 1 };
                position = if end > position { position + 1 } else { position - 1 };
                self.swap_slots(upper, budget)?;
                smallest = smallest.min(self.size);
                if self.size < best_size {
                    best_size = self.size;
                    best_position = position;
                }
                let is_new_ground = if end == 0 { position < start } else { position > start };
                if is_new_ground && self.size > smallest + smallest * MAX_GROWTH_PERCENT / 100 {
                    break;
                }
            }
        }

        for upper in (best_position..position).rev().chain(position..best_position) {
            self.swap_slots(upper, budget)?;
        }
        Ok(())
    }

    fn swap_slots(&mut self, upper: usize, budget: &Meter) -> Searched<()> {
        let before = self.work;
        let a = self.order[upper] * 2;
        let b = self.order[upper + 1] * 2;
        for (above, below) in [(a + 1, b), (a, b), (a + 1, b + 1), (a, b + 1)] {
            self.swap(above, below);
        }
        self.order.swap(upper, upper + 1);
        self.work += 20;
        budget.spend(self.work - before)
    }

    /// Moves the variable `x` below its neighbour `y`. Every node keeps its index and its function.
    fn swap(&mut self, x: u32, y: u32) {
        if self.by_var[x as usize].is_empty() || self.by_var[y as usize].is_empty() {
            return;
        }

        let mut stayers = std::mem::take(&mut self.by_var[x as usize]);
        let mut movers = std::mem::take(&mut self.movers);
        self.work += stayers.len() as u64 * SCAN_COST;
        stayers.retain(|&index| {
            let node = self.nodes[index as usize];
            let moves = self.nodes[node.low.index()].var == y || self.nodes[node.high.index()].var == y;
            if moves {
                movers.push(index);
            }
            !moves
        });
        if !movers.is_empty() {
            self.work +=
                movers.len() as u64 * REBUILD_COST + (stayers.len() + self.by_var[y as usize].len()) as u64 * SCAN_COST;
            self.scratch.clear();
            self.scratch.resize(((stayers.len() + movers.len() * 2) * 2).next_power_of_two(), 0);
            for &index in &stayers {
                let place = self.place(self.nodes[index as usize].low, self.nodes[index as usize].high);
                self.scratch[place] = index;
            }
            for &index in &movers {
                self.rebuild(index, x, y, &mut stayers);
            }
            self.release_orphans(y);
            self.by_var[y as usize].append(&mut movers);
        }
        self.by_var[x as usize] = stayers;
        self.movers = movers;
    }

    /// Where the node with these children is in the scratch table, or where it would go.
    #[inline(always)]
    fn place(&self, low: Edge, high: Edge) -> usize {
        let mask = self.scratch.len() - 1;
        let mut place = hash(low.0, high.0, 0) as usize & mask;
        loop {
            let index = self.scratch[place] as usize;
            if index == 0 || (self.nodes[index].low == low && self.nodes[index].high == high) {
                return place;
            }
            place = (place + 1) & mask;
        }
    }

    #[inline(always)]
    fn rebuild(&mut self, index: u32, x: u32, y: u32, lower: &mut Vec<u32>) {
        let old = self.nodes[index as usize];
        let [(low0, low1), (high0, high1)] = [old.low, old.high].map(|edge| {
            let child = &mut self.nodes[edge.index()];
            child.references -= 1;
            let negated = edge.is_negated();
            if child.var == y { (child.low.negated_if(negated), child.high.negated_if(negated)) } else { (edge, edge) }
        });
        let (low, high) = (self.reference(x, low0, high0, lower), self.reference(x, low1, high1, lower));
        let node = &mut self.nodes[index as usize];
        (node.var, node.low, node.high) = (y, low, high);
    }

    /// A new reference to the node of `var` with these children.
    #[inline(always)]
    fn reference(&mut self, var: u32, low: Edge, high: Edge, list: &mut Vec<u32>) -> Edge {
        let mut edge = low;
        if low != high {
            let negated = high.is_negated();
            let (low, high) = (low.negated_if(negated), high.negated_if(negated));
            let place = self.place(low, high);
            if self.scratch[place] == 0 {
                let node = Counted { var, low, high, references: 0 };
                let index = self.free.pop().unwrap_or_else(|| {
                    self.nodes.push(node);
                    self.nodes.len() as u32 - 1
                });
                self.nodes[index as usize] = node;
                self.nodes[low.index()].references += 1;
                self.nodes[high.index()].references += 1;
                self.scratch[place] = index;
                list.push(index);
                self.size += 1;
            }
            edge = Edge(self.scratch[place] << 1).negated_if(negated);
        }
        self.nodes[edge.index()].references += 1;
        edge
    }

    /// Frees the nodes of `var` that nothing refers to. Their children live on, under the nodes that replaced them.
    fn release_orphans(&mut self, var: u32) {
        self.by_var[var as usize].retain(|&index| {
            let node = self.nodes[index as usize];
            if node.references == 0 {
                self.nodes[node.low.index()].references -= 1;
                self.nodes[node.high.index()].references -= 1;
                self.free.push(index);
                self.size -= 1;
            }
            node.references > 0
        });
    }

    /// Writes the diagram back, children first. Returns the new index of each node.
    pub fn write(self, nodes: &mut Vec<Node>) -> Vec<u32> {
        let mut index_of = vec![0; self.nodes.len()];
        nodes.clear();
        nodes.push(Node { level: BOTTOM, low: Edge::TRUE, high: Edge::TRUE });
        for level in (0..self.order.len() * 2).rev() {
            for &index in &self.by_var[self.order[level / 2] as usize * 2 + level % 2] {
                let Counted { low, high, .. } = self.nodes[index as usize];
                index_of[index as usize] = nodes.len() as u32;
                let [low, high] = [low, high].map(|edge| edge.moved_to(index_of[edge.index()]));
                nodes.push(Node { level: level as u32, low, high });
            }
        }
        index_of
    }
}
