//! Frees dead nodes, and decides when reordering is worth its cost.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::manager::{Limits, Manager, STEP_COST, grown};
use super::sift::Sifter;
use super::store::{Edge, Node};
use crate::budget::Searched;

impl Manager {
    pub(super) fn tidy_if_due(&mut self) -> Searched<()> {
        if self.store.len() > self.limits.collect_at { self.tidy() } else { Ok(()) }
    }

    /// Follows an abandoned operation, which gets at least twice the room on its next try.
    pub(super) fn make_room(&mut self) -> Searched<()> {
        let room = self.limits.abandon_at * 2;
        let partial: Vec<_> = std::mem::take(&mut self.partial).into_iter().map(|edge| self.handle(edge)).collect();
        self.tidy()?;
        drop(partial);
        self.limits.abandon_at = self.limits.abandon_at.max(room);
        Ok(())
    }

    pub(super) fn tidy(&mut self) -> Searched<()> {
        let before = self.store.len();
        self.statistics.peak_nodes = self.statistics.peak_nodes.max(before);
        self.statistics.collections += 1;
        let index_of = self.compact();
        let outcome = match self.reordering_allowance() {
            Some(allowance) => self.reorder(allowance),
            None => {
                self.cache.relocate(&index_of);
                Ok(())
            }
        };

        let live = self.store.len();
        let tuning = self.budget.tuning();
        // Each collection costs the cache its dead results, so the longer the run, the rarer they get.
        let floor = (self.statistics.steps as usize / 16).min(tuning.max_idle_nodes).max(tuning.first_collection);
        self.limits.collect_at = grown(live, tuning.collection_growth).max(floor);
        self.limits.abandon_at = grown(self.limits.collect_at, tuning.abandon_growth);
        self.store.rehash(self.store.table_size().min(self.limits.collect_at * 4));
        outcome.and(self.budget.spend(before as u64 * 8))
    }

    /// Slides the live nodes together. Returns the new index of each node, or 0.
    fn compact(&mut self) -> Vec<u32> {
        self.roots.retain(|root| Arc::strong_count(root) > 1);
        let nodes = &mut self.store.nodes;
        let mut index_of = vec![0u32; nodes.len()];

        // Children precede their parents, so one pass down marks every live node.
        for root in &self.roots {
            index_of[Edge(root.load(Relaxed)).index()] = 1;
        }
        for index in (1..nodes.len()).rev() {
            if index_of[index] != 0 {
                index_of[nodes[index].low.index()] = 1;
                index_of[nodes[index].high.index()] = 1;
            }
        }

        index_of[0] = 0;
        let mut kept = 1;
        for index in 1..nodes.len() {
            if index_of[index] != 0 {
                let Node { level, low, high } = nodes[index];
                nodes[kept] = Node {
                    level,
                    low: low.moved_to(index_of[low.index()]),
                    high: high.moved_to(index_of[high.index()]),
                };
                index_of[index] = kept as u32;
                kept += 1;
            }
        }
        nodes.truncate(kept);
        self.move_roots(&index_of);
        index_of
    }

    fn move_roots(&self, index_of: &[u32]) {
        for root in &self.roots {
            let edge = Edge(root.load(Relaxed));
            root.store(edge.moved_to(index_of[edge.index()]).0, Relaxed);
        }
    }

    /// The work that reordering may do now, if it has earned enough to achieve something.
    fn reordering_allowance(&self) -> Option<u64> {
        let Limits { settled_size, settled_steps, share, .. } = self.limits;
        let live = self.store.len();
        let tuning = self.budget.tuning();
        let earned = (self.statistics.steps - settled_steps) * STEP_COST * share / 100;
        let full_pass = live as u64 * self.slots() as u64 * tuning.sifting_cost;
        let has_grown = live > (settled_size * 2).max(tuning.always_sift_nodes);
        let is_due = live > tuning.never_sift_nodes && (has_grown || earned > full_pass);
        if is_due { Some(earned) } else { None }
    }

    pub(super) fn reorder(&mut self, allowance: u64) -> Searched<()> {
        let before = self.store.len();
        self.cache.clear();
        self.budget.reserve(before * 40)?;
        let roots = self.roots.iter().map(|root| Edge(root.load(Relaxed)));
        let mut sifter = Sifter::new(&self.store.nodes, roots, self.slots());
        let outcome = sifter.sift(allowance, &self.budget);
        self.statistics.reorderings += 1;
        self.statistics.reordering_work += sifter.work;

        self.slot_at = sifter.order().map(|position| self.slot_at[position]).collect();
        for (position, &slot) in (0..).zip(&self.slot_at) {
            self.position_of[slot as usize] = position;
        }
        let index_of = sifter.write(&mut self.store.nodes);
        self.move_roots(&index_of);

        let after = self.store.len();
        let limits = &mut self.limits;
        limits.share = match after * 100 / before {
            0..70 => (limits.share * 2).clamp(100, 400),
            70..88 => limits.share,
            _ => (limits.share / 2).max(5),
        };
        limits.settled_size = after;
        limits.settled_steps = self.statistics.steps;
        outcome
    }
}
