//! Describes the dead ends of a system as a circuit, for the searches that cannot quantify over successors.

use rustc_hash::{FxHashMap, FxHashSet};

use super::system::Diagrams;
use crate::bdd::Bdd;
use crate::budget::{Meter, Searched};
use crate::circuit::{Aig, Latch, Lit, System, Walker};

type Mux<'a> = &'a mut dyn FnMut(Lit, Lit, Lit) -> Lit;

/// The states with no successor, as a circuit that `mux` builds from a state leaf and two literals.
/// It is exact on the reachable states.
pub fn dead_end_circuit(aig: &Aig, system: &System, budget: &Meter) -> Searched<impl FnOnce(Mux<'_>) -> Lit + use<>> {
    // One step is all that matters, so a latch needs its function only if a constraint looks at its next value.
    let steps: FxHashMap<Lit, Lit> =
        system.latches.iter().filter_map(|latch| Some((latch.next, latch.step?))).collect();
    let mut walker = Walker::default();
    let mut read = FxHashSet::default();
    let mut pending = system.trans.clone();
    while let Some(root) = pending.pop() {
        walker.walk(aig, [root], |lit, _| {
            if let Some(&step) = steps.get(&lit)
                && read.insert(lit)
            {
                pending.push(step);
            }
        });
    }

    let one_step = |latch: &Latch| {
        let step = if read.contains(&latch.next) { latch.step } else { None };
        Latch { init: None, step, ..*latch }
    };
    let system = System {
        latches: system.latches.iter().map(one_step).collect(),
        bounds: system.bounds.clone(),
        trans: system.trans.clone(),
        known: system.known.clone(),
        ..System::default()
    };

    let mut diagrams = Diagrams::new(aig, &system, budget)?;
    diagrams.prepare()?;
    let plausible = diagrams.plausible()?;
    let dead = diagrams.stuck(&Bdd::TRUE, &plausible, None)?;
    let dead = diagrams.manager.restrict(&dead, &plausible)?;
    Ok(move |mux: Mux<'_>| {
        diagrams.manager.fold(
            &dead,
            Lit::TRUE,
            |lit| !lit,
            |var, low, high| mux(diagrams.sources[var.slot()], high, low),
        )
    })
}
