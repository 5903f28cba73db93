//! A set of runs, as a transition system and what is known about it.

use super::circuit::Circuit;
use crate::budget::{Meter, Searched};
use crate::circuit::{Aig, Lit, PathId, System};
use crate::reduce::{Cone, repeat_dead_ends};
use crate::search::dead_end_circuit;
use crate::temporal::{Monitor, Observers};

pub struct Runs {
    /// The model's own latches come first, then observers and the monitors of assumptions.
    pub system: System,
    /// How many of the circuit's observers are in `system`.
    observers: usize,
    /// Every reachable state is known to have a successor.
    pub never_end: bool,
    /// The states that repeat forever, if dead ends do.
    pub resting: Option<Lit>,
    /// An assumption's monitor guesses, which adds branching that CTL could see.
    pub are_guessed: bool,
    /// The views of `system` that further tasks may join, each with its cone.
    pub shared_views: Vec<(usize, Cone)>,
}

impl Runs {
    /// The runs of the model as it is written.
    pub fn of(circuit: &Circuit) -> Runs {
        Runs {
            system: circuit.simplified.clone(),
            observers: 0,
            never_end: circuit.simplified.trans.is_empty(),
            resting: None,
            are_guessed: false,
            shared_views: Vec::new(),
        }
    }

    /// The runs of the model if a state with no successor repeats forever.
    pub fn with_dead_ends_repeated(circuit: &mut Circuit, meter: &Meter) -> Searched<Runs> {
        let mut runs = Runs::of(circuit);
        let dead = dead_ends(&mut circuit.aig, &runs.system, meter)?;
        repeat_dead_ends(&mut circuit.aig, &mut runs.system, dead);
        Ok(Runs { never_end: true, resting: Some(dead), ..runs })
    }

    /// Keeps only the runs that satisfy `assumption`.
    pub fn assume(&mut self, circuit: &mut Circuit, assumption: PathId) {
        let monitor = Monitor::new(&mut circuit.aig, &circuit.formulas, assumption);
        self.system.extend(&monitor.system);
        self.never_end = false;
        self.are_guessed |= !monitor.is_deterministic;
    }

    /// Takes in the observers that formulas have added since the last call.
    pub fn observe(&mut self, observers: &Observers) {
        self.system.latches.extend(&observers.latches[self.observers..]);
        self.observers = observers.latches.len();
    }

    /// Whether every reachable state is known to have a fair path.
    pub fn are_all_fair(&self) -> bool {
        self.never_end && !self.system.has_fairness()
    }
}

/// The condition that a state has no successor.
pub fn dead_ends(aig: &mut Aig, system: &System, meter: &Meter) -> Searched<Lit> {
    let circuit = dead_end_circuit(aig, system, meter)?;
    Ok(circuit(&mut |leaf, then, otherwise| aig.mux(leaf, then, otherwise)))
}
