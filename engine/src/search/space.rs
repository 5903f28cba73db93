//! What CTL needs from a representation of state sets. Diagrams and explicit graphs both provide it.

use num_bigint::BigUint;

use crate::budget::{Meter, Searched};
use crate::circuit::{Aig, BitTrace, Lit, System};

#[derive(Clone, Copy)]
pub enum Target {
    Condition(Lit),
    DeadEnd,
}

/// A path, or else states that are as far from its start as any.
pub type Route<S> = Result<Vec<<S as Space>::State>, <S as Space>::Set>;

/// All sets hold reachable states only. A *via* is the index of a justice condition that a step must satisfy.
pub trait Space: Sized {
    type Set: Clone + PartialEq;
    type State: Clone + Eq + std::hash::Hash;

    fn new(aig: &Aig, system: &System, budget: &Meter) -> Searched<Self>;

    /// Explores only until it meets `target`. Gives a shortest path there, or an empty one if that is not wanted.
    fn find(&mut self, aig: &Aig, target: Target, want_path: bool) -> Searched<Option<Vec<Self::State>>>;
    fn reachable(&mut self) -> Searched<Self::Set>;
    /// Whether all reachable states have been found.
    fn is_explored(&self) -> bool;
    fn count(&mut self) -> Searched<BigUint>;
    /// The number of layers that a breadth-first search takes.
    fn diameter(&mut self) -> Searched<usize>;

    // The rest may be used once `reachable` has succeeded.
    fn initial(&mut self) -> Self::Set;
    fn atom(&mut self, aig: &Aig, lit: Lit) -> Searched<Self::Set>;
    fn and(&mut self, a: &Self::Set, b: &Self::Set) -> Searched<Self::Set>;
    fn or(&mut self, a: &Self::Set, b: &Self::Set) -> Searched<Self::Set>;
    fn minus(&mut self, a: &Self::Set, b: &Self::Set) -> Searched<Self::Set>;
    fn is_empty(&self, set: &Self::Set) -> bool;

    /// The states of `within` that have a step into `set`.
    fn before(&mut self, set: &Self::Set, within: &Self::Set, via: Option<usize>) -> Searched<Self::Set>;
    /// The states with a path through `hold` to `goal`.
    fn until(&mut self, hold: &Self::Set, goal: &Self::Set) -> Searched<Self::Set>;
    /// The states with an infinite path through `hold`.
    fn forever(&mut self, hold: &Self::Set) -> Searched<Self::Set>;

    fn pick(&mut self, set: &Self::Set) -> Self::State;
    fn contains(&self, set: &Self::Set, state: &Self::State) -> bool;
    /// The states of the reachable set that have the same values as `state`.
    fn singleton(&mut self, state: &Self::State) -> Self::Set;
    /// A successor of `state` in `into`, if there is one.
    fn step(&mut self, state: &Self::State, into: &Self::Set, via: Option<usize>) -> Searched<Option<Self::State>>;
    /// A shortest path from an initial state to `to`, which must not be empty.
    fn path_from_start(&mut self, to: &Self::Set) -> Searched<Vec<Self::State>>;
    /// A shortest path from `from` through `within` to `to`, both ends included.
    fn path(&mut self, from: &Self::State, within: &Self::Set, to: &Self::Set) -> Searched<Route<Self>>;
    /// Spells out a run, finding inputs for each step. Every state but the last has the via of the step that leaves it.
    fn spell(&mut self, run: &[(Self::State, Option<usize>)]) -> Searched<BitTrace>;
}
