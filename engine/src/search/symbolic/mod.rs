//! State sets as binary decision diagrams.
//!
//! See Burch, Clarke, McMillan, Dill and Hwang, "Symbolic model checking: 10^20 states and beyond" (1992).

mod build;
mod dead_ends;
mod events;
mod order;
mod paths;
mod reachable;
mod relation;
mod system;

use num_bigint::BigUint;
use rustc_hash::FxHashSet;

pub use self::dead_ends::dead_end_circuit;
pub use self::reachable::Symbolic;
use self::system::Diagrams;
use super::space::{Route, Space, Target};
use crate::bdd::{self, Bdd};
use crate::budget::{Meter, Searched};
use crate::circuit::{Aig, BitTrace, Lit, System};

impl Symbolic {
    /// A circuit for `set` with the `hidden` latches quantified away. It is exact on `care`.
    pub fn as_circuit(&mut self, aig: &mut Aig, set: &Bdd, care: &Bdd, hidden: &FxHashSet<Lit>) -> Searched<Lit> {
        let Diagrams { manager, sources, layout, .. } = &mut self.diagrams;
        let slots = (0..layout.latches).filter(|&slot| hidden.contains(&sources[slot]));
        let cube = manager.cube(slots.map(bdd::Var::now));
        let set = manager.exists(set, &cube)?;
        let care = manager.exists(care, &cube)?;
        if care.is_false() {
            return Ok(Lit::FALSE);
        }
        let set = manager.restrict(&set, &care)?;
        Ok(manager.fold(&set, Lit::TRUE, |lit| !lit, |var, low, high| aig.mux(sources[var.slot()], high, low)))
    }
}

impl Space for Symbolic {
    type Set = Bdd;
    /// A value for each slot.
    type State = Vec<bool>;

    fn new(aig: &Aig, system: &System, budget: &Meter) -> Searched<Self> {
        Diagrams::new(aig, system, budget).map(Symbolic::unexplored)
    }

    fn find(&mut self, aig: &Aig, target: Target, want_path: bool) -> Searched<Option<Vec<Vec<bool>>>> {
        self.start()?;
        let wanted = match target {
            Target::Condition(lit) => Some(self.diagrams.condition(aig, lit)?),
            // With many events, the dead ends among all states can be far more complex than those among the reachable.
            Target::DeadEnd if self.diagrams.relations.len() > 1 => None,
            Target::DeadEnd => {
                let plausible = self.diagrams.plausible()?;
                Some(self.hits(None, &plausible)?)
            }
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

    fn is_explored(&self) -> bool {
        self.is_complete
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
        let mut found = goal.clone();
        let mut open = self.minus(hold, goal)?;
        let mut frontier = goal.clone();

        // The events take turns until none of them finds a new state.
        let events = self.diagrams.relations.len();
        let mut index = 0;
        let mut quiet = 0;
        while quiet < events && !open.is_false() {
            let target = if events == 1 { self.smaller(&frontier)? } else { frontier.clone() };
            let mut new = self.diagrams.preimage(index, &target, None)?;
            new = self.and(&new, &open)?;
            index = (index + 1) % events;
            quiet = if new.is_false() { quiet + 1 } else { 0 };

            found = self.or(&found, &new)?;
            open = self.minus(&open, &new)?;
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
