//! Binary decision diagrams with complement edges, built for reachability.
//!
//! Variables come in *slots* of two adjacent levels, for the current and the next value of a bit. Nodes are only ever
//! appended, so children precede their parents; a collection between operations slides the live ones together. An
//! operation that outgrows its allowance is abandoned, and run again after collecting and perhaps reordering.

mod apply;
mod collect;
mod query;
mod saturate;
mod sift;
mod store;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use self::apply::Mode;
pub use self::saturate::Local;
use self::store::{Cache, Edge, Store};
use crate::budget::{Budget, Searched, Stop};
use crate::tuning::Tuning;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(u32);

impl Var {
    pub fn now(slot: usize) -> Var {
        Var(slot as u32 * 2)
    }

    pub fn next(slot: usize) -> Var {
        Var(slot as u32 * 2 + 1)
    }

    pub fn slot(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_next(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A function. It keeps its nodes alive, and follows them when they move.
#[derive(Clone, Debug)]
pub struct Bdd {
    root: Option<Arc<AtomicU32>>,
    negated: bool,
}

impl Bdd {
    pub const TRUE: Bdd = Bdd { root: None, negated: false };
    pub const FALSE: Bdd = Bdd { root: None, negated: true };

    fn edge(&self) -> Edge {
        Edge(self.root.as_ref().map_or(0, |root| root.load(Relaxed))).negated_if(self.negated)
    }

    pub fn is_false(&self) -> bool {
        self.root.is_none() && self.negated
    }

    pub fn is_true(&self) -> bool {
        self.root.is_none() && !self.negated
    }

    pub fn not(&self) -> Bdd {
        self.negated_if(true)
    }

    pub fn negated_if(&self, negate: bool) -> Bdd {
        Bdd { root: self.root.clone(), negated: self.negated != negate }
    }
}

impl PartialEq for Bdd {
    fn eq(&self, other: &Bdd) -> bool {
        self.edge() == other.edge()
    }
}

/// One stage of an image: conjoin `relation`, then quantify the variables of `cube`.
#[derive(Clone, Debug)]
pub struct Stage {
    pub relation: Bdd,
    pub cube: Bdd,
}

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

pub struct Manager {
    store: Store,
    cache: Cache,
    roots: Vec<Arc<AtomicU32>>,
    /// The place of each slot in the order, and the slot at each place.
    position_of: Vec<u32>,
    slot_at: Vec<u32>,
    budget: Budget,
    statistics: Statistics,
    limits: collect::Limits,
    next_poll: u64,
    stop: Option<Stop>,
    /// What an abandoned operation had finished. Reordering should see it, as it is what grew too large.
    partial: Vec<Edge>,
    marks: query::Marks,
}

/// The work units that one step of an operation is charged.
const STEP_COST: u64 = 25;

impl Manager {
    /// `order` lists the slots from the top.
    pub fn new(order: Vec<u32>, budget: &Budget) -> Manager {
        let mut position_of = vec![0; order.len()];
        (0..).zip(&order).for_each(|(position, &slot)| position_of[slot as usize] = position);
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
            limits: collect::Limits::new(tuning),
            next_poll: tuning.poll_steps,
            stop: None,
            partial: Vec::new(),
            marks: query::Marks::default(),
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

    fn var_at(&self, level: u32) -> Var {
        Var(self.slot_at[level as usize / 2] * 2 + (level & 1))
    }

    fn handle(&mut self, edge: Edge) -> Bdd {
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
    fn must_stop(&mut self) -> bool {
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

    /// Runs an operation to its end, or until it has taken `max_steps`.
    fn attempt<const N: usize>(
        &mut self,
        operands: [&Bdd; N],
        max_steps: Option<u64>,
        operation: impl Fn(&mut Manager, [Edge; N]) -> Edge,
    ) -> Searched<Option<Bdd>> {
        self.budget.spend(STEP_COST * 2)?;
        self.tidy_if_due()?;
        loop {
            self.limits.last_step = max_steps.map_or(u64::MAX, |steps| self.statistics.steps + steps);
            let result = operation(self, operands.map(Bdd::edge));
            let gave_up = self.statistics.steps > std::mem::replace(&mut self.limits.last_step, u64::MAX);
            if result != Edge::ABANDONED {
                return Ok(Some(self.handle(result)));
            }
            if self.stop.is_some() || gave_up {
                self.partial.clear();
                return self.stop.take().map_or(Ok(None), Err);
            }
            self.make_room()?;
        }
    }

    fn run<const N: usize>(
        &mut self,
        operands: [&Bdd; N],
        operation: impl Fn(&mut Manager, [Edge; N]) -> Edge,
    ) -> Searched<Bdd> {
        self.attempt(operands, None, operation)?.ok_or(Stop::Effort)
    }

    /// The conjunction of `literals`, whose variables must differ.
    pub fn minterm(&mut self, literals: impl IntoIterator<Item = (Var, bool)>) -> Bdd {
        let mut levels: Vec<(u32, bool)> = literals.into_iter().map(|(var, value)| (self.level(var), value)).collect();
        levels.sort_unstable();
        let edge = levels.into_iter().rev().fold(Edge::TRUE, |rest, (level, value)| {
            if value { self.store.node(level, Edge::FALSE, rest) } else { self.store.node(level, rest, Edge::FALSE) }
        });
        self.handle(edge)
    }

    /// A set of variables, in the form that quantifiers take.
    pub fn cube(&mut self, vars: impl IntoIterator<Item = Var>) -> Bdd {
        self.minterm(vars.into_iter().map(|var| (var, true)))
    }

    pub fn and(&mut self, a: &Bdd, b: &Bdd) -> Searched<Bdd> {
        self.run([a, b], |manager, [a, b]| manager.conjoin(a, b))
    }

    /// The conjunction, unless it takes more than about `max_steps` to build.
    pub fn small_and(&mut self, a: &Bdd, b: &Bdd, max_steps: u64) -> Searched<Option<Bdd>> {
        self.attempt([a, b], Some(max_steps), |manager, [a, b]| manager.conjoin(a, b))
    }

    pub fn or(&mut self, a: &Bdd, b: &Bdd) -> Searched<Bdd> {
        Ok(self.and(&a.not(), &b.not())?.not())
    }

    pub fn minus(&mut self, a: &Bdd, b: &Bdd) -> Searched<Bdd> {
        self.and(a, &b.not())
    }

    pub fn ite(&mut self, select: &Bdd, then: &Bdd, otherwise: &Bdd) -> Searched<Bdd> {
        self.run([select, then, otherwise], |manager, [f, g, h]| manager.choose(f, g, h))
    }

    pub fn exists(&mut self, f: &Bdd, cube: &Bdd) -> Searched<Bdd> {
        self.and_exists(f, &Stage { relation: Bdd::TRUE, cube: cube.clone() })
    }

    pub fn and_exists(&mut self, set: &Bdd, stage: &Stage) -> Searched<Bdd> {
        self.run([set, &stage.relation, &stage.cube], |manager, [f, g, cube]| {
            manager.product::<{ Mode::PLAIN }>(f, g, cube)
        })
    }

    /// As `and_exists`, and the next variable of each slot in the cube becomes the current one.
    pub fn forward(&mut self, set: &Bdd, stage: &Stage) -> Searched<Bdd> {
        self.run([set, &stage.relation, &stage.cube], |manager, [f, g, cube]| {
            manager.product::<{ Mode::FORWARD }>(f, g, cube)
        })
    }

    /// As `and_exists`, with `set` read in the next state wherever the cube has a next variable.
    pub fn backward(&mut self, set: &Bdd, stage: &Stage) -> Searched<Bdd> {
        self.run([set, &stage.relation, &stage.cube], |manager, [f, g, cube]| {
            manager.product::<{ Mode::BACKWARD }>(f, g, cube)
        })
    }

    /// `set` read in the next state, wherever `cube` has a next variable.
    pub fn primed(&mut self, set: &Bdd, cube: &Bdd) -> Searched<Bdd> {
        self.run([set, cube], |manager, [f, cube]| manager.prime(f, cube))
    }

    /// A function that agrees with `f` wherever `care` holds, and is usually smaller.
    pub fn restrict(&mut self, f: &Bdd, care: &Bdd) -> Searched<Bdd> {
        self.run([f, care], |manager, [f, care]| manager.simplify(f, care))
    }

    pub fn intersects(&mut self, a: &Bdd, b: &Bdd) -> Searched<bool> {
        Ok(self.run([a, b], |manager, [a, b]| manager.meet(a, b))?.is_true())
    }
}
