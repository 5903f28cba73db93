//! State sets as binary decision diagrams.

mod build;
mod dead_ends;
mod events;
mod order;
mod paths;
mod relation;
mod system;

use num_bigint::BigUint;

pub use self::dead_ends::dead_end_circuit;
use self::system::Diagrams;
use super::space::{Route, Space, Target};
use crate::bdd::{self, Bdd, Local};
use crate::budget::{Budget, Searched};
use crate::circuit::{Aig, BitTrace, Lit, System};

pub struct Symbolic {
    diagrams: Diagrams,
    /// The states at each distance from the start, as far as they have been needed, and their union.
    rings: Vec<Bdd>,
    within_rings: Bdd,
    /// The nodes in the rings that the search for reachable states has kept.
    ring_nodes: usize,
    /// Reached states that include all those whose successors have not been added yet.
    frontier: Bdd,
    /// The states known to be reachable, and whether there are no others.
    reached: Bdd,
    is_complete: bool,
    is_simplified: bool,
}

impl Symbolic {
    pub fn statistics(&self) -> bdd::Statistics {
        self.diagrams.manager.statistics()
    }

    pub fn variable_order(&self) -> Vec<Lit> {
        let mut slots: Vec<usize> = (0..self.diagrams.sources.len()).collect();
        slots.sort_by_key(|&slot| self.diagrams.manager.level(bdd::Var::now(slot)));
        slots.into_iter().map(|slot| self.diagrams.sources[slot]).collect()
    }

    fn start(&mut self) -> Searched<()> {
        if self.rings.is_empty() {
            self.diagrams.prepare()?;
            self.reached = self.diagrams.initial()?;
            (self.within_rings, self.frontier) = (self.reached.clone(), self.reached.clone());
            self.rings.push(self.reached.clone());
        }
        Ok(())
    }

    /// Adds a ring, unless there are no more.
    fn add_ring(&mut self) -> Searched<bool> {
        if self.is_complete && self.within_rings == self.reached {
            return Ok(false);
        }
        let image = self.diagrams.image(&self.rings[self.rings.len() - 1])?;
        let ring = self.diagrams.manager.minus(&image, &self.within_rings)?;
        self.within_rings = self.diagrams.manager.or(&self.within_rings, &ring)?;
        let grew = !ring.is_false();
        self.rings.extend(grew.then_some(ring));
        Ok(grew)
    }

    /// Finds more reachable states. Returns a set that holds all the new ones.
    fn advance(&mut self) -> Searched<Bdd> {
        if self.diagrams.relations.len() > 1 {
            let relations = self.diagrams.relations.iter();
            let events: Vec<Local<'_>> =
                relations.map(|found| Local { stages: &found.forward, touches: &found.touches }).collect();
            self.is_complete = self.diagrams.manager.saturate(&mut self.reached, &events)?;
            return Ok(self.reached.clone());
        }
        let image = self.diagrams.image(&self.frontier)?;
        let manager = &mut self.diagrams.manager;
        let (ring, reached) = (manager.minus(&image, &self.reached)?, manager.or(&image, &self.reached)?);
        self.frontier = manager.restrict(&ring, &self.reached.not())?;
        if self.within_rings == self.reached && self.ring_nodes < manager.tuning().ring_nodes && !ring.is_false() {
            self.ring_nodes += manager.size(&ring);
            self.within_rings = reached.clone();
            self.rings.push(ring.clone());
        }
        (self.reached, self.is_complete) = (reached, ring.is_false());
        Ok(ring)
    }

    /// The states of `among` that `wanted` describes, or without it those that are dead ends.
    fn hits(&mut self, wanted: Option<&Bdd>, among: &Bdd) -> Searched<Bdd> {
        match wanted {
            Some(wanted) if self.diagrams.manager.intersects(wanted, among)? => {
                self.diagrams.manager.and(wanted, among)
            }
            Some(_) => Ok(Bdd::FALSE),
            None => self.diagrams.stuck(&Bdd::TRUE, among, None),
        }
    }

    /// Readies the relations for backward search, which never leaves the reachable states.
    fn simplify(&mut self) -> Searched<()> {
        if !self.is_simplified
            && let [relation] = &mut self.diagrams.relations[..]
        {
            relation.assume(&mut self.diagrams.manager, &self.reached)?;
        }
        self.is_simplified = true;
        Ok(())
    }
}

impl Space for Symbolic {
    type Set = Bdd;
    /// A value for each slot.
    type State = Vec<bool>;

    fn new(aig: &Aig, system: &System, budget: &Budget) -> Searched<Self> {
        let diagrams = Diagrams::new(aig, system, budget)?;
        Ok(Symbolic {
            diagrams,
            rings: Vec::new(),
            within_rings: Bdd::FALSE,
            ring_nodes: 0,
            frontier: Bdd::FALSE,
            reached: Bdd::FALSE,
            is_complete: false,
            is_simplified: false,
        })
    }

    fn find(&mut self, aig: &Aig, target: Target, want_path: bool) -> Searched<Option<Vec<Vec<bool>>>> {
        self.start()?;
        let wanted = match target {
            Target::Condition(lit) => Some(self.diagrams.condition(aig, lit)?),
            // With many events, the dead ends among all states can be far more complex than those among the reachable.
            Target::DeadEnd if self.diagrams.relations.len() > 1 => None,
            Target::DeadEnd => Some(self.diagrams.plausible().and_then(|states| self.hits(None, &states))?),
        };
        let mut found = self.hits(wanted.as_ref(), &self.reached.clone())?;
        while found.is_false() {
            if self.is_complete || wanted.as_ref().is_some_and(Bdd::is_false) {
                return Ok(None);
            }
            let new = self.advance()?;
            found = self.hits(wanted.as_ref(), &new)?;
        }
        if !want_path {
            return Ok(Some(Vec::new()));
        }
        // Dead ends take work to find in each ring, unless all of them are known already.
        let wanted = if self.is_complete && wanted.is_none() { Some(found) } else { wanted };
        self.shortest_path(|this, ring| this.hits(wanted.as_ref(), ring)).map(Some)
    }

    fn reachable(&mut self) -> Searched<Bdd> {
        self.start()?;
        while !self.is_complete {
            self.advance()?;
        }
        Ok(self.reached.clone())
    }

    fn count(&mut self) -> Searched<BigUint> {
        let states = self.reachable()?;
        Ok(self.diagrams.manager.count(&states, self.diagrams.layout.latches))
    }

    fn diameter(&mut self) -> Searched<usize> {
        self.start()?;
        while self.add_ring()? {}
        Ok(self.rings.iter().filter(|ring| !ring.is_false()).count())
    }

    fn initial(&mut self) -> Bdd {
        self.rings[0].clone()
    }

    fn atom(&mut self, aig: &Aig, lit: Lit) -> Searched<Bdd> {
        let condition = self.diagrams.condition(aig, lit)?;
        self.diagrams.manager.and(&condition, &self.reached)
    }

    fn and(&mut self, a: &Bdd, b: &Bdd) -> Searched<Bdd> {
        self.diagrams.manager.and(a, b)
    }

    fn or(&mut self, a: &Bdd, b: &Bdd) -> Searched<Bdd> {
        self.diagrams.manager.or(a, b)
    }

    fn minus(&mut self, a: &Bdd, b: &Bdd) -> Searched<Bdd> {
        self.diagrams.manager.minus(a, b)
    }

    fn is_empty(&self, set: &Bdd) -> bool {
        set.is_false()
    }

    fn before(&mut self, set: &Bdd, within: &Bdd, via: Option<usize>) -> Searched<Bdd> {
        self.simplify()?;
        // The successors of reachable states are reachable, so the target may be anything elsewhere.
        let target = self.smaller(set)?;
        let stuck = self.diagrams.stuck(&target, within, via)?;
        self.minus(within, &stuck)
    }

    fn until(&mut self, hold: &Bdd, goal: &Bdd) -> Searched<Bdd> {
        self.simplify()?;
        let (mut found, mut open) = (goal.clone(), self.minus(hold, goal)?);
        let events = self.diagrams.relations.len();
        let (mut frontier, mut index, mut quiet) = (goal.clone(), 0, 0);
        while quiet < events && !open.is_false() {
            let target = if events == 1 { self.smaller(&frontier)? } else { frontier.clone() };
            let new = self.diagrams.preimage(index, &target, None).and_then(|earlier| self.and(&earlier, &open))?;
            (index, quiet) = ((index + 1) % events, if new.is_false() { quiet + 1 } else { 0 });
            (found, open) = (self.or(&found, &new)?, self.minus(&open, &new)?);
            // With several events, each goes on from all that the ones before it have found.
            frontier = if events == 1 { new } else { found.clone() };
        }
        Ok(found)
    }

    fn forever(&mut self, hold: &Bdd) -> Searched<Bdd> {
        let mut states = hold.clone();
        loop {
            let staying = self.before(&states, &states, None)?;
            if staying == states {
                return Ok(states);
            }
            states = staying;
        }
    }

    fn pick(&mut self, set: &Bdd) -> Vec<bool> {
        self.diagrams.manager.pick(set, &[])
    }

    fn contains(&self, set: &Bdd, state: &Vec<bool>) -> bool {
        self.diagrams.manager.holds(set, |var| state[var.slot()])
    }

    fn singleton(&mut self, state: &Vec<bool>) -> Bdd {
        self.diagrams.manager.minterm((0..self.diagrams.layout.latches).map(|slot| (bdd::Var::now(slot), state[slot])))
    }

    fn step(&mut self, state: &Vec<bool>, into: &Bdd, via: Option<usize>) -> Searched<Option<Vec<bool>>> {
        self.successor(state, into, via)
    }

    fn path_from_start(&mut self, to: &Bdd) -> Searched<Vec<Vec<bool>>> {
        self.shortest_path(|this, ring| this.hits(Some(to), ring))
    }

    fn path(&mut self, from: &Vec<bool>, within: &Bdd, to: &Bdd) -> Searched<Route<Self>> {
        self.route(from, within, to)
    }

    fn spell(&mut self, run: &[(Vec<bool>, Option<usize>)]) -> Searched<BitTrace> {
        self.with_inputs(run)
    }
}

impl Symbolic {
    /// `set`, or something smaller that agrees with it on the reachable states.
    fn smaller(&mut self, set: &Bdd) -> Searched<Bdd> {
        self.diagrams.manager.restrict(set, &self.reached)
    }
}
