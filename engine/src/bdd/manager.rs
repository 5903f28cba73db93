//! The state that all operations share, and the poll at which an operation can be abandoned.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use super::handle::{Bdd, Var};
use super::store::{self, Cache, Edge, Store};
use crate::budget::{Meter, Stop};
use crate::tuning::Tuning;

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub peak_nodes: usize,
    pub steps: u64,
    pub collections: u64,
    pub reorderings: u64,
    pub reordering_work: u64,
}

impl Statistics {
    pub fn add(&mut self, other: Statistics) {
        self.peak_nodes = self.peak_nodes.max(other.peak_nodes);
        self.steps += other.steps;
        self.collections += other.collections;
        self.reorderings += other.reorderings;
        self.reordering_work += other.reordering_work;
    }
}

/// When to collect, to abandon an operation and to reorder.
pub struct Limits {
    /// Between operations, collect once there are this many nodes.
    pub(super) collect_at: usize,
    /// Within an operation, give up once there are this many.
    pub(super) abandon_at: usize,
    /// The room owed to a saturation whose last try was abandoned before it found a new state, or else 0.
    pub(super) stalled_room: usize,
    pub(super) last_step: u64,
    /// The live nodes after the last reordering, and the steps taken by then.
    pub(super) settled_size: usize,
    pub(super) settled_steps: u64,
    /// The share of the operations' work that reordering may use, in percent. It follows what reordering gains.
    pub(super) share: u64,
}

pub(super) fn grown(nodes: usize, percent: usize) -> usize {
    nodes + nodes * percent / 100
}

impl Limits {
    pub fn new(tuning: &Tuning) -> Limits {
        let collect_at = tuning.first_collection;
        let abandon_at = grown(collect_at, tuning.abandon_growth);
        Limits {
            collect_at,
            abandon_at,
            stalled_room: 0,
            last_step: u64::MAX,
            settled_size: 0,
            settled_steps: 0,
            share: 100,
        }
    }
}

/// The nodes that a traversal has seen are those marked with its round.
#[derive(Default)]
pub struct Marks {
    pub(super) seen: Vec<u32>,
    pub(super) round: u32,
}

pub struct Manager {
    pub(super) store: Store,
    pub(super) cache: Cache,
    pub(super) roots: Vec<Arc<AtomicU32>>,
    /// The place of each slot in the order, and the slot at each place.
    pub(super) position_of: Vec<u32>,
    pub(super) slot_at: Vec<u32>,
    pub(super) budget: Meter,
    pub(super) statistics: Statistics,
    pub(super) limits: Limits,
    next_poll: u64,
    pub(super) stop: Option<Stop>,
    /// What an abandoned operation had finished. Reordering should see it, as it is what grew too large.
    pub(super) partial: Vec<Edge>,
    pub(super) marks: Marks,
}

/// The work units that one step of an operation is charged.
pub(super) const STEP_COST: u64 = 25;

impl Manager {
    /// `order` lists the slots from the top.
    pub fn new(order: Vec<u32>, budget: &Meter) -> Manager {
        let mut position_of = vec![0; order.len()];
        for (position, &slot) in (0..).zip(&order) {
            position_of[slot as usize] = position;
        }
        debug_assert!((0..).zip(&order).all(|(at, &slot)| position_of[slot as usize] == at), "no slot is listed twice");

        let tuning = budget.tuning();
        let entries = tuning.first_table_entries.max(2).next_power_of_two();
        Manager {
            store: Store::new(entries),
            cache: Cache::new(entries, tuning.cache_floor),
            roots: Vec::new(),
            position_of,
            slot_at: order,
            budget: budget.clone(),
            statistics: Statistics::default(),
            limits: Limits::new(tuning),
            next_poll: tuning.poll_steps,
            stop: None,
            partial: Vec::new(),
            marks: Marks::default(),
        }
    }

    pub fn statistics(&self) -> Statistics {
        Statistics { peak_nodes: self.statistics.peak_nodes.max(self.store.len()), ..self.statistics }
    }

    pub fn tuning(&self) -> &Tuning {
        self.budget.tuning()
    }

    pub fn slots(&self) -> usize {
        self.slot_at.len()
    }

    pub fn level(&self, var: Var) -> u32 {
        self.position_of[var.slot()] * 2 + (var.0 & 1)
    }

    pub(super) fn var_at(&self, level: u32) -> Var {
        Var(self.slot_at[level as usize / 2] * 2 + (level & 1))
    }

    pub(super) fn handle(&mut self, edge: Edge) -> Bdd {
        if edge.is_constant() {
            return Bdd { root: None, negated: edge == Edge::FALSE };
        }
        if self.roots.len() == self.roots.capacity() {
            self.roots.retain(|root| Arc::strong_count(root) > 1);
            self.roots.reserve(self.roots.len().max(1024));
        }
        let root = Arc::new(AtomicU32::new(edge.0));
        self.roots.push(root.clone());
        Bdd { root: Some(root), negated: false }
    }

    /// Counts one step of an operation, and says whether the operation has to be abandoned.
    #[inline(always)]
    pub(super) fn must_stop(&mut self) -> bool {
        self.statistics.steps += 1;
        self.statistics.steps >= self.next_poll && self.poll()
    }

    #[cold]
    fn poll(&mut self) -> bool {
        let poll_steps = self.tuning().poll_steps;
        self.next_poll = self.statistics.steps + poll_steps;
        let room = self.store.bytes_to_grow() + self.cache.bytes_to_grow(self.store.len(), poll_steps);
        self.stop = self.budget.spend(poll_steps * STEP_COST).and_then(|()| self.budget.reserve(room)).err();
        if self.store.len() >= store::MAX_NODES {
            self.stop = Some(Stop::Memory);
        }
        if self.stop.is_none() {
            self.cache.grow_if_due(self.store.len());
        }
        self.stop.is_some()
            || self.store.len() > self.limits.abandon_at
            || self.statistics.steps > self.limits.last_step
    }
}
