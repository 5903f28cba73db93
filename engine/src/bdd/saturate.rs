//! Saturation: closes a set under many local events from the bottom of the diagram up.
//!
//! For interleaved processes the sets on the way stay close to the final one in size, where those of a breadth-first
//! search can be larger by orders of magnitude. See Ciardo, Lüttgen and Siminiceanu, "Saturation: an efficient
//! iteration strategy for symbolic state-space generation" (2001).

use rustc_hash::FxHashMap;

use super::apply::Mode;
use super::handle::{Bdd, Stage, Var};
use super::manager::Manager;
use super::store::Edge;
use crate::budget::Searched;

/// An event for [`Manager::saturate`].
pub struct Local<'a> {
    /// The stages of its forward image.
    pub stages: &'a [Stage],
    /// The state variables that it reads or writes.
    pub touches: &'a [Var],
}

struct Saturation {
    /// The top level and the stages of each event, highest first.
    events: Vec<(u32, Vec<(Edge, Edge)>)>,
    closed: FxHashMap<(Edge, usize), Edge>,
    /// Once set, every call returns what it has so far, which is still a set of reachable states.
    abandoned: bool,
}

impl Manager {
    /// Adds states that `events` reach to `set`. Returns whether it got to the end; if not, call it again.
    pub fn saturate(&mut self, set: &mut Bdd, events: &[Local<'_>]) -> Searched<bool> {
        self.tidy_if_due()?;
        // A collection between two tries takes back the room that the first one earned, and the second would fail alike.
        self.limits.abandon_at = self.limits.abandon_at.max(std::mem::take(&mut self.limits.stalled_room));

        let describe = |event: &Local<'_>| {
            let top = event.touches.iter().map(|&var| self.level(var) & !1).min()?;
            Some((top, event.stages.iter().map(|stage| (stage.relation.edge(), stage.cube.edge())).collect()))
        };
        let mut events: Vec<_> = events.iter().filter_map(describe).collect();
        events.sort_by_key(|event| event.0);

        let mut saturation = Saturation { events, closed: FxHashMap::default(), abandoned: false };
        let result = self.close(&mut saturation, set.edge(), 0);
        let has_grown = result != set.edge();
        *set = self.handle(result);
        if saturation.abandoned {
            self.partial.clear();
            if let Some(stop) = self.stop.take() {
                return Err(stop);
            }
            self.make_room()?;
            if !has_grown {
                self.limits.stalled_room = self.limits.abandon_at;
            }
        }
        Ok(!saturation.abandoned)
    }

    /// Closes `set` under the events from `first` on.
    fn close(&mut self, saturation: &mut Saturation, set: Edge, first: usize) -> Edge {
        if set.is_constant() || first == saturation.events.len() || saturation.abandoned {
            return set;
        }
        if let Some(known) = saturation.closed.get(&(set, first)) {
            return *known;
        }
        saturation.abandoned = self.must_stop();

        let node = self.store.open(set);
        let (top, _) = saturation.events[first];
        let result = if node.level < top {
            let low = self.close(saturation, node.low, first);
            let high = self.close(saturation, node.high, first);
            self.store.node(node.level, low, high)
        } else {
            let lower = first + saturation.events[first..].partition_point(|event| event.0 == top);
            let mut closed = self.close(saturation, set, lower);
            let mut event = first;
            let mut quiet = 0;
            while quiet < lower - first && !saturation.abandoned {
                let grown = self.fire(saturation, closed, event, lower);
                quiet = if grown == closed { quiet + 1 } else { 0 };
                event = if event + 1 == lower { first } else { event + 1 };
                closed = grown;
            }
            closed
        };
        saturation.closed.extend([((set, first), result), ((result, first), result)]);
        result
    }

    /// `set` and its image under one event, closed under the events from `lower` on.
    fn fire(&mut self, saturation: &mut Saturation, set: Edge, event: usize, lower: usize) -> Edge {
        let stages = &saturation.events[event].1;
        let mut image = set;
        for (index, &(relation, cube)) in stages.iter().enumerate() {
            if image != Edge::ABANDONED {
                image = if index + 1 == stages.len() {
                    self.product::<{ Mode::FORWARD }>(image, relation, cube)
                } else {
                    self.product::<{ Mode::PLAIN }>(image, relation, cube)
                };
            }
        }
        let union = if image == Edge::ABANDONED { image } else { self.disjoin(set, image) };
        if union == Edge::ABANDONED {
            saturation.abandoned = true;
            return set;
        }
        if union == set { set } else { self.close(saturation, union, lower) }
    }
}
