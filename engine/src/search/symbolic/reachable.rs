//! Finds the reachable states: breadth first under one relation, and by saturation under several.
//!
//! The frontier is simplified against the states already reached, as in Coudert and Madre, "A unified framework for the
//! formal verification of sequential circuits" (1990).

use super::system::Diagrams;
use crate::bdd::{self, Bdd, Local};
use crate::budget::Searched;
use crate::circuit::Lit;

/// A system as diagrams, and what is known so far about its reachable states.
pub struct Symbolic {
    pub(super) diagrams: Diagrams,
    /// The states at each distance from the start, as far as they have been needed, and their union.
    pub(super) rings: Vec<Bdd>,
    within_rings: Bdd,
    /// The nodes in the rings that the search for reachable states has kept.
    ring_nodes: usize,
    /// Reached states that include all those whose successors have not been added yet.
    frontier: Bdd,
    /// The states known to be reachable, and whether there are no others.
    pub(super) reached: Bdd,
    pub(super) is_complete: bool,
    is_simplified: bool,
}

impl Symbolic {
    pub(super) fn unexplored(diagrams: Diagrams) -> Symbolic {
        Symbolic {
            diagrams,
            rings: Vec::new(),
            within_rings: Bdd::FALSE,
            ring_nodes: 0,
            frontier: Bdd::FALSE,
            reached: Bdd::FALSE,
            is_complete: false,
            is_simplified: false,
        }
    }

    pub fn statistics(&self) -> bdd::Statistics {
        self.diagrams.manager.statistics()
    }

    pub fn variable_order(&self) -> Vec<Lit> {
        let mut slots: Vec<usize> = (0..self.diagrams.sources.len()).collect();
        slots.sort_by_key(|&slot| self.diagrams.manager.level(bdd::Var::now(slot)));
        slots.into_iter().map(|slot| self.diagrams.sources[slot]).collect()
    }

    /// Builds the relations and the initial states, unless that has been done.
    pub(super) fn start(&mut self) -> Searched<()> {
        if self.rings.is_empty() {
            self.diagrams.prepare()?;
            self.reached = self.diagrams.initial()?;
            self.within_rings = self.reached.clone();
            self.frontier = self.reached.clone();
            self.rings.push(self.reached.clone());
        }
        Ok(())
    }

    /// Adds a ring, unless there are no more.
    pub(super) fn add_ring(&mut self) -> Searched<bool> {
        if self.is_complete && self.within_rings == self.reached {
            return Ok(false);
        }

        let image = self.diagrams.image(self.rings.last().expect("`start` has made the first ring"))?;
        let ring = self.diagrams.manager.minus(&image, &self.within_rings)?;
        self.within_rings = self.diagrams.manager.or(&self.within_rings, &ring)?;
        if ring.is_false() {
            return Ok(false);
        }
        self.rings.push(ring);
        Ok(true)
    }

    /// Finds more reachable states. Returns a set that holds all the new ones.
    pub(super) fn advance(&mut self) -> Searched<Bdd> {
        if self.diagrams.relations.len() > 1 {
            let relations = self.diagrams.relations.iter();
            let events: Vec<Local<'_>> =
                relations.map(|found| Local { stages: &found.forward, touches: &found.touches }).collect();
            self.is_complete = self.diagrams.manager.saturate(&mut self.reached, &events)?;
            return Ok(self.reached.clone());
        }

        let image = self.diagrams.image(&self.frontier)?;
        let manager = &mut self.diagrams.manager;
        let ring = manager.minus(&image, &self.reached)?;
        let reached = manager.or(&image, &self.reached)?;
        self.frontier = manager.restrict(&ring, &self.reached.not())?;

        if self.within_rings == self.reached && self.ring_nodes < manager.tuning().ring_nodes && !ring.is_false() {
            self.ring_nodes += manager.size(&ring);
            self.within_rings = reached.clone();
            self.rings.push(ring.clone());
        }
        self.reached = reached;
        self.is_complete = ring.is_false();
        Ok(ring)
    }

    /// The states of `among` that `wanted` describes, or without it those that are dead ends.
    pub(super) fn hits(&mut self, wanted: Option<&Bdd>, among: &Bdd) -> Searched<Bdd> {
        match wanted {
            Some(wanted) if self.diagrams.manager.intersects(wanted, among)? => {
                self.diagrams.manager.and(wanted, among)
            }
            Some(_) => Ok(Bdd::FALSE),
            None => self.diagrams.stuck(&Bdd::TRUE, among, None),
        }
    }

    /// Readies the relations for backward search, which never leaves the reachable states.
    pub(super) fn simplify(&mut self) -> Searched<()> {
        if !self.is_simplified
            && let [relation] = &mut self.diagrams.relations[..]
        {
            relation.assume(&mut self.diagrams.manager, &self.reached)?;
        }
        self.is_simplified = true;
        Ok(())
    }

    /// `set`, or something smaller that agrees with it on the reachable states.
    pub(super) fn smaller(&mut self, set: &Bdd) -> Searched<Bdd> {
        self.diagrams.manager.restrict(set, &self.reached)
    }
}
