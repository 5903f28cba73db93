//! A set of runs, as a transition system and what is known about it.

use super::circuit::Circuit;
use super::query::Lowered;
use super::unseen::{Blind, Cut, Unseen, finite_part};
use super::watch::Watch;
use crate::budget::{Meter, Searched};
use crate::circuit::{Aig, BitTrace, Latch, Lit, System};
use crate::model::Trace;
use crate::reduce::{Cone, repeat_dead_ends};
use crate::replay::Ending;
use crate::search::dead_end_circuit;
use crate::temporal::{Observers, witnessed_by_a_path};

/// The conditions that say how a run ends. Each is false where the runs cannot end that way.
#[derive(Clone, Copy, Default)]
pub struct Endings {
    /// The state is a dead end, which repeats forever.
    pub rests: Lit,
    /// No fair run goes on from here.
    pub is_trapped: Lit,
    pub cut: Cut,
    /// The run is cut short in this state, before an input is given.
    pub lacks_input: Lit,
}

#[derive(Clone)]
pub struct Runs {
    /// The model's own latches come first, then observers and the monitors of assumptions.
    pub system: System,
    /// How many of the circuit's observers are in `system`.
    observers: usize,
    /// Every reachable state is known to have a successor.
    pub never_end: bool,
    /// An assumption's monitor guesses, which adds branching that CTL could see.
    pub are_guessed: bool,
    pub endings: Endings,
    /// The step before was a dead end, and broke no assumption. It is false if there are no assumptions.
    pub has_rested: Lit,
    unseen: Unseen,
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
            are_guessed: false,
            endings: Endings::default(),
            has_rested: Lit::FALSE,
            unseen: Unseen::default(),
            shared_views: Vec::new(),
        }
    }

    /// The runs that break no assumption. The fair ones also meet them all, or else end in a dead end.
    ///
    /// The states with `rests` repeat forever, and must be just the dead ends. If it is false, dead ends stay so.
    pub fn unbroken(circuit: &mut Circuit, rests: Lit, assumptions: &[Watch]) -> Runs {
        Runs::ending(circuit, Endings { rests, ..Endings::default() }, assumptions)
    }

    /// The finite runs that break no assumption. Each goes on as an infinite run of which no more is seen.
    pub fn prefixes(circuit: &mut Circuit, rests: Lit, assumptions: &[Watch]) -> Runs {
        let aig = &mut circuit.aig;
        let last = Latch { init: None, ..Latch::single(aig, false) };
        let over = Latch::single(aig, false);
        let mut latches = vec![last, Latch { step: Some(aig.or(over.now, last.now)), ..over }];

        // A state can show a failure even if every input there would break an assumption.
        let mut lacks_input = Lit::FALSE;
        if assumptions.iter().flat_map(|watch| &watch.conditions).any(|condition| condition.reads_input) {
            let early = Latch { init: None, ..Latch::single(aig, false) };
            lacks_input = aig.and(last.now, early.now);
            latches.push(early);
        }

        let cut = Cut { is_last: last.now, is_over: over.now };
        let endings = Endings { rests, cut, lacks_input, ..Endings::default() };
        let mut runs = Runs::ending(circuit, endings, assumptions);
        runs.system.latches.extend(latches);
        runs.system.justice.clear();
        runs.system.compassion.clear();
        runs
    }

    fn ending(circuit: &mut Circuit, endings: Endings, assumptions: &[Watch]) -> Runs {
        let Endings { rests, cut: Cut { is_last, is_over }, lacks_input, .. } = endings;
        let mut runs = Runs { endings, ..Runs::of(circuit) };
        let aig = &mut circuit.aig;
        let to_inputs = aig.or(rests, lacks_input);
        runs.unseen = Unseen::new(Blind { to_inputs, to_next_values: is_last }, is_over);

        if rests != Lit::FALSE {
            repeat_dead_ends(aig, &mut runs.system, rests);
            runs.never_end = true;
        }
        if rests != Lit::FALSE && !assumptions.is_empty() {
            let rested = Latch { step: Some(rests), ..Latch::single(aig, false) };
            runs.system.latches.push(rested);
            runs.has_rested = rested.now;
        }

        // The assumptions bind up to and including the first step in a dead end, or the last that is seen.
        let is_released = aig.or(runs.has_rested, is_over);
        let is_ending = aig.or(rests, is_over);
        let blind = Blind { to_inputs, to_next_values: aig.or(rests, is_last) };
        for watch in assumptions {
            let mut monitor = watch.beside_model(aig, blind);
            monitor.release(aig, is_released, is_ending);
            monitor.excuse(aig, rests);

            runs.system.extend(&monitor);
            runs.never_end = false;
            runs.are_guessed |= !watch.is_deterministic;
        }
        runs
    }

    /// A copy that may be changed, since it shares no view with these runs.
    pub fn detached(&self) -> Runs {
        Runs { shared_views: Vec::new(), ..self.clone() }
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

    /// One of these runs in the model's values, as far as it is seen, and why it counts.
    pub fn decode(&self, circuit: &mut Circuit, bits: &BitTrace, meter: &Meter) -> Searched<(Trace, Ending)> {
        let Endings { rests, is_trapped, cut, lacks_input } = self.endings;
        let (mut trace, [rests, is_trapped, last, lacks_input]) =
            circuit.decode(&self.system, [rests, is_trapped, cut.is_last, lacks_input], bits, meter)?;

        let mut ending = if is_trapped.is_some() { Ending::Trap } else { Ending::Fair };
        if let Some(last) = last {
            // An input that is seen leads to one more state, which may be what breaks an assumption.
            trace = trace.prefix(if lacks_input == Some(last) { last + 1 } else { last + 2 });
            ending = Ending::CutShort(last + 1);
        } else if self.are_finite() {
            ending = Ending::CutShort(trace.steps.len());
        }

        let trace = trace.tightened();
        match rests {
            Some(step) if !self.are_finite() || step + 1 < trace.steps.len() => {
                let step = step.min(trace.steps.len() - 1);
                Ok((trace, Ending::DeadEnd(step)))
            }
            _ => Ok((trace, ending)),
        }
    }

    pub fn are_finite(&self) -> bool {
        self.endings.cut.is_over != Lit::FALSE
    }

    /// A query as it is to be asked of these runs, so that it fails only by what they show.
    /// `None` if it is plain that none of them breaks it.
    pub fn adapted(&mut self, circuit: &mut Circuit, query: Lowered) -> Option<Lowered> {
        let Circuit { aig, formulas, observers, .. } = circuit;
        let are_finite = self.are_finite();
        let (original, over_states) = match query {
            Lowered::Ltl { fails, over_states, .. } | Lowered::Violation { fails, over_states } => (fails, over_states),
            Lowered::Ctl { fails } if are_finite => (witnessed_by_a_path(aig, formulas, fails), None),
            Lowered::Invariant { .. } | Lowered::Distance { .. } if are_finite => return None,
            Lowered::Ctl { .. } | Lowered::Invariant { .. } | Lowered::Distance { .. } => return Some(query),
        };

        let mut fails = if are_finite { finite_part(aig, formulas, original, self.endings.cut) } else { original };
        fails = self.unseen.certain(aig, formulas, observers, fails);
        if are_finite && formulas.path_atom(fails) == Some(Lit::FALSE) {
            return None;
        }
        if fails == original && !are_finite {
            return Some(query);
        }
        let over_states = over_states.and_then(|_| circuit.over_states(fails));
        Some(Lowered::Violation { fails, over_states })
    }
}

/// The condition that a state has no successor.
pub fn dead_ends(aig: &mut Aig, system: &System, meter: &Meter) -> Searched<Lit> {
    let circuit = dead_end_circuit(aig, system, meter)?;
    Ok(circuit(&mut |leaf, then, otherwise| aig.mux(leaf, then, otherwise)))
}
