//! Concrete paths through sets of states.

use super::reachable::Symbolic;
use crate::bdd::{Bdd, Stage, Var};
use crate::budget::{Searched, Stop};
use crate::circuit::BitTrace;
use crate::search::space::{Route, Space};

type State = Vec<bool>;

fn broken() -> Stop {
    Stop::Internal("a state in a diagram has no path to it".to_string())
}

impl Symbolic {
    /// A shortest path from an initial state to one of those that `hits` picks out of a ring.
    pub(super) fn shortest_path(&mut self, hits: impl Fn(&mut Self, &Bdd) -> Searched<Bdd>) -> Searched<Vec<State>> {
        for distance in 0.. {
            if distance == self.rings.len() && !self.add_ring()? {
                break;
            }
            let found = hits(self, &self.rings[distance].clone())?;
            if !found.is_false() {
                let last = self.pick(&found);
                let rings = self.rings[..distance].to_vec();
                return self.trace_back(last, &rings);
            }
        }
        Err(broken())
    }

    /// A path with a state in each of `rings`, and then `last`.
    fn trace_back(&mut self, last: State, rings: &[Bdd]) -> Searched<Vec<State>> {
        let mut path = vec![last];
        for ring in rings.iter().rev() {
            let earlier = self.predecessor(&path[path.len() - 1], ring)?;
            path.push(earlier);
        }
        path.reverse();
        Ok(path)
    }

    fn predecessor(&mut self, later: &State, ring: &Bdd) -> Searched<State> {
        let target = self.singleton(later);
        for index in 0..self.diagrams.relations.len() {
            let mut earlier = self.diagrams.preimage(index, &target, None)?;
            earlier = self.and(&earlier, ring)?;
            if !earlier.is_false() {
                // Values that need not differ stay alike, which makes a trace easier to read.
                return Ok(self.diagrams.manager.pick(&earlier, later));
            }
        }
        Err(broken())
    }

    pub(super) fn route(&mut self, from: &State, within: &Bdd, to: &Bdd) -> Searched<Route<Self>> {
        let mut rings = Vec::new();
        let mut ring = self.singleton(from);
        let mut seen = ring.clone();
        while !self.diagrams.manager.intersects(&ring, to)? {
            let inner = self.and(&ring, within)?;
            let image = self.diagrams.image(&inner)?;
            ring = self.minus(&image, &seen)?;
            if !self.diagrams.manager.intersects(&ring, within)? && !self.diagrams.manager.intersects(&ring, to)? {
                return Ok(Err(inner));
            }
            seen = self.or(&seen, &ring)?;
            rings.push(inner);
        }

        let found = self.and(&ring, to)?;
        let last = self.diagrams.manager.pick(&found, from);
        self.trace_back(last, &rings).map(Ok)
    }

    pub(super) fn successor(&mut self, state: &State, into: &Bdd, via: Option<usize>) -> Searched<Option<State>> {
        let source = self.singleton(state);
        for index in 0..self.diagrams.relations.len() {
            let demand = self.diagrams.demand(via, index)?;
            let start = self.and(&source, &demand)?;
            let image = self.diagrams.relations[index].image(&mut self.diagrams.manager, &start)?;
            let found = self.and(&image, into)?;
            if !found.is_false() {
                return Ok(Some(self.diagrams.manager.pick(&found, state)));
            }
        }
        Ok(None)
    }

    pub(super) fn with_inputs(&mut self, run: &[(State, Option<usize>)]) -> Searched<BitTrace> {
        let layout = self.diagrams.layout;
        let mut steps: Vec<Vec<bool>> = Vec::new();
        for (at, (state, via)) in run.iter().enumerate() {
            let mut values = state[..layout.latches].to_vec();
            if layout.first_choice > layout.latches
                && let Some((following, _)) = run.get(at + 1)
            {
                let inputs = self.inputs(state, following, *via, steps.last().map_or(&[], |last| last))?;
                values.extend(&inputs[layout.latches..layout.first_choice]);
            }
            values.resize(layout.first_choice, false);
            steps.push(values);
        }
        Ok(BitTrace { leaves: self.diagrams.sources.clone(), steps, loop_start: None })
    }

    /// Values for the slots of the inputs that lead from `state` to `following`.
    fn inputs(
        &mut self,
        state: &State,
        following: &State,
        via: Option<usize>,
        preferred: &[bool],
    ) -> Searched<Vec<bool>> {
        let latches = 0..self.diagrams.layout.latches;
        let ends =
            || latches.clone().flat_map(|slot| [(Var::now(slot), state[slot]), (Var::next(slot), following[slot])]);
        let manager = &mut self.diagrams.manager;
        let fix = Stage { relation: manager.minterm(ends()), cube: manager.cube(ends().map(|(var, _)| var)) };

        for index in 0..self.diagrams.relations.len() {
            let changes = &self.diagrams.relations[index].changes;
            if latches.clone().any(|slot| state[slot] != following[slot] && !changes[slot]) {
                continue;
            }

            let demand = self.diagrams.demand(via, index)?;
            let relation = &self.diagrams.relations[index];
            let manager = &mut self.diagrams.manager;
            let mut inputs = manager.minterm(relation.selected_by.iter().copied());
            for condition in [&demand].into_iter().chain(relation.clusters()) {
                let allowed = manager.and_exists(condition, &fix)?;
                inputs = manager.and(&inputs, &allowed)?;
            }
            if !inputs.is_false() {
                return Ok(manager.pick(&inputs, preferred));
            }
        }
        Err(broken())
    }
}
