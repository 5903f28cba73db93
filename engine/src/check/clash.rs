//! Assumptions that the environment can keep one by one, but not together.
//!
//! A client that holds `req` until `ack`, and that drops `req` again and again, can do both only if the design answers.
//! Together the two assume what a requirement is there to prove: the specification is not well separated, in the words
//! of Klein and Pnueli, "Revisiting synthesis of GR(1) specifications" (2010).
//!
//! The monitors here give way instead. One is released for good on a step where some input would keep it, and some
//! would keep its rivals, but none does both. What it waits for is excused while its rivals rule that out,
//! or leave no choice of its inputs.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::Circuit;
use super::clauses::{Clause, Given};
use super::runs::dead_ends;
use super::unseen::Blind;
use super::watch::Watch;
use crate::budget::{Meter, Searched};
use crate::circuit::{Aig, BitTrace, Latch, LeafKind, Lit, Rewrite, System, Walker};
use crate::reduce::Cones;

/// How to see on a run that a clause has given way.
#[derive(Clone)]
pub struct Yield {
    /// The sources of the clause and of its rivals.
    pub sources: BTreeSet<Given>,
    /// A latch that stays set once the clause is released.
    pub is_released: Option<Lit>,
    /// For each thing that it waits for, a latch that says that it has just come.
    pub has_come: Vec<Lit>,
}

impl Yield {
    pub fn shows_on(&self, run: &BitTrace) -> bool {
        let cycle = &run.steps[run.loop_start.unwrap_or(run.steps.len() - 1)..];
        let recurs = |latch: &Lit| {
            let column = run.leaves.iter().position(|leaf| leaf == latch);
            column.is_some_and(|column| cycle.iter().any(|step| step[column]))
        };
        self.is_released.iter().any(recurs) || !self.has_come.iter().all(recurs)
    }
}

/// Monitors for `clauses` that give way to the rivals which come before them in `order`.
pub fn yielding(
    circuit: &mut Circuit,
    clauses: &[Clause],
    order: &[usize],
    meter: &Meter,
) -> Searched<(Vec<Watch>, Vec<Yield>)> {
    let Circuit { aig, simplified, .. } = circuit;
    let monitors: Vec<System> = clauses.iter().map(|clause| clause.watch.beside_model(aig, Blind::default())).collect();
    let mut inputs = Inputs::new(aig, simplified, &monitors, meter);

    let mut watches: Vec<Watch> = clauses.iter().map(|clause| clause.watch.clone()).collect();
    let mut yields = Vec::new();
    // For each clause, that this step keeps it or that it is released.
    let mut is_met = FxHashMap::default();
    for &number in order {
        let is_kept = aig.all(monitors[number].trans.iter().copied());
        let earlier = aig.all(clauses[number].rivals.iter().filter_map(|rival| is_met.get(rival).copied()));
        let clashes = inputs.clash(aig, is_kept, earlier)?;

        let mut is_released = Lit::FALSE;
        let mut latch = None;
        if clashes != Lit::FALSE {
            let released = release(aig, &mut watches[number].system, clashes);
            is_released = released.step.expect("it has just been given a function");
            inputs.system.latches.push(released);
            latch = Some(released.now);
        }
        is_met.insert(number, aig.or(is_released, is_kept));

        let involved = clauses[number].rivals.iter().chain([&number]);
        let sources = involved.map(|&clause| clauses[clause].source).collect();
        yields.push(Yield { sources, is_released: latch, has_come: Vec::new() });
    }

    for (&number, signs) in order.iter().zip(&mut yields) {
        // Where a monitor guesses, one of its waits may stand for another that is up to the design.
        let Clause { watch, reads_design, .. } = &clauses[number];
        if !watch.system.has_fairness() || (*reads_design && !watch.is_deterministic) {
            continue;
        }
        let rivals = aig.all(clauses[number].rivals.iter().map(|rival| is_met[rival]));

        let ruled_out = inputs.ruled_out(aig, &clauses[number], &monitors[number], is_met[&number], rivals)?;
        signs.has_come = excuse_waits(aig, &mut watches[number].system, ruled_out);
    }

    yields.retain(|signs| signs.is_released.is_some() || !signs.has_come.is_empty());
    Ok((watches, yields))
}

/// Lets each wait of `monitor` last forever, if it is then always `ruled_out`. Returns the latches for those waits.
fn excuse_waits(aig: &mut Aig, monitor: &mut System, ruled_out: Vec<Lit>) -> Vec<Lit> {
    let mut latches = Vec::new();
    for (awaited, is_ruled_out) in std::mem::take(&mut monitor.justice).into_iter().zip(ruled_out) {
        if is_ruled_out == Lit::FALSE {
            monitor.justice.push(awaited);
            continue;
        }
        let has_come = Latch { step: Some(awaited), ..Latch::single(aig, false) };
        monitor.latches.push(has_come);
        monitor.compassion.push((!is_ruled_out, has_come.now));
        latches.push(has_come.now);
    }
    latches
}

/// Makes `monitor` allow everything from the first step with `condition` on. The latch remembers that.
fn release(aig: &mut Aig, monitor: &mut System, condition: Lit) -> Latch {
    let mut released = Latch::single(aig, false);
    let is_released = aig.or(released.now, condition);
    released.step = Some(is_released);

    monitor.release(aig, is_released, is_released);
    monitor.excuse(aig, is_released);
    monitor.latches.push(released);
    released
}

/// Asks what the inputs of one step can bring about. A variable that the model leaves free is an input too.
struct Inputs<'a> {
    /// The latches of the model and of the monitors, with no constraints.
    system: System,
    as_inputs: Rewrite,
    /// Puts a free leaf in the place of every other latch of the model.
    any_design: Rewrite,
    /// For each free latch, what its type and the invariants say of the input in its place.
    facts: FxHashMap<Lit, Vec<Lit>>,
    meter: &'a Meter,
}

impl<'a> Inputs<'a> {
    fn new(aig: &mut Aig, model: &System, monitors: &[System], meter: &'a Meter) -> Inputs<'a> {
        let mut system = System { latches: model.latches.clone(), bounds: model.bounds.clone(), ..System::default() };
        for monitor in monitors {
            system.latches.extend(&monitor.latches);
        }

        let free: FxHashSet<Lit> = model.free_latches(aig).into_iter().collect();
        let mut as_inputs = Rewrite::default();
        for &latch in &free {
            as_inputs.fix(latch, aig.add_free(LeafKind::Input));
        }
        let mut any_design = Rewrite::default();
        for latch in model.latches.iter().filter(|latch| !free.contains(&latch.now)) {
            any_design.fix(latch.now, aig.add_free(LeafKind::Choice));
        }
        let mut facts = FxHashMap::<Lit, Vec<Lit>>::default();
        let mut walker = Walker::default();
        for fact in model.facts() {
            for (latch, _) in walker.leaves(aig, [fact]).into_iter().filter(|(leaf, _)| free.contains(leaf)) {
                facts.entry(latch).or_default().push(as_inputs.apply(aig, fact));
            }
        }
        Inputs { system, as_inputs, any_design, facts, meter }
    }

    /// The states in which some inputs meet `one`, and some `other`, but none both.
    fn clash(&mut self, aig: &mut Aig, one: Lit, other: Lit) -> Searched<Lit> {
        if one.is_constant() || other.is_constant() {
            return Ok(Lit::FALSE);
        }
        let both = aig.and(one, other);
        let parts = [self.can_meet(aig, one)?, self.can_meet(aig, other)?, !self.can_meet(aig, both)?];
        Ok(aig.all(parts))
    }

    /// For each wait of a clause's `monitor`, the states in which no step that meets the `rivals` can end it.
    fn ruled_out(
        &mut self,
        aig: &mut Aig,
        clause: &Clause,
        monitor: &System,
        is_met: Lit,
        rivals: Lit,
    ) -> Searched<Vec<Lit>> {
        let rivals = self.now_and_next(aig, rivals)?;
        let is_forced = self.forced(aig, &clause.inputs, rivals)?;
        let mut one_step_on = monitor.one_step_on();

        let mut ruled_out = Vec::new();
        for &awaited in &monitor.justice {
            // A wait that the design could end is a demand on the design, which its author has made knowingly.
            let ends_wait = one_step_on.apply(aig, awaited);
            let ends_wait = self.any_design.apply(aig, ends_wait);
            let comes = aig.and(is_met, ends_wait);

            let mut is_ruled_out = self.clash(aig, comes, rivals)?;
            if is_forced != Lit::FALSE {
                let can_come = self.can_step(aig, vec![comes, rivals])?;
                let is_forced_to_wait = aig.and(is_forced, !can_come);
                is_ruled_out = aig.or(is_ruled_out, is_forced_to_wait);
            }
            ruled_out.push(is_ruled_out);
        }
        Ok(ruled_out)
    }

    /// That a step meets `condition`, and that the next one still can. A registered input is settled a step ahead.
    fn now_and_next(&mut self, aig: &mut Aig, condition: Lit) -> Searched<Lit> {
        if condition.is_constant() {
            return Ok(condition);
        }
        let can_be_met = self.can_step(aig, vec![condition])?;
        let mut one_step_on = Rewrite::default();
        for latch in &self.system.latches {
            one_step_on.fix(latch.now, latch.next);
        }
        let can_be_met_next = one_step_on.apply(aig, can_be_met);
        Ok(aig.and(condition, can_be_met_next))
    }

    /// The states in which `condition` leaves each of `inputs` one value at most, on this step or on the next.
    fn forced(&mut self, aig: &mut Aig, inputs: &[Lit], condition: Lit) -> Searched<Lit> {
        let mut all_forced = Lit::constant(!condition.is_constant());
        for &input in inputs {
            if all_forced == Lit::FALSE {
                break;
            }
            let next = self.system.latches.iter().find(|latch| latch.now == input).map(|latch| latch.next);
            let mut is_open = Lit::TRUE;
            for value in [input, !input] {
                let with_value = aig.and(condition, value);
                let is_allowed = self.can_meet(aig, with_value)?;
                is_open = aig.and(is_open, is_allowed);
            }
            // What is allowed next depends on the inputs that this step has in fact.
            for value in next.into_iter().flat_map(|next| [next, !next]) {
                let is_allowed = self.can_step(aig, vec![condition, value])?;
                is_open = aig.and(is_open, is_allowed);
            }
            all_forced = aig.and(all_forced, !is_open);
        }
        Ok(all_forced)
    }

    fn can_meet(&mut self, aig: &mut Aig, condition: Lit) -> Searched<Lit> {
        let mut constraints = vec![self.as_inputs.apply(aig, condition)];
        for (leaf, _) in Walker::default().leaves(aig, [condition]) {
            constraints.extend(self.facts.get(&leaf).into_iter().flatten());
        }
        self.can_step(aig, constraints)
    }

    fn can_step(&mut self, aig: &mut Aig, constraints: Vec<Lit>) -> Searched<Lit> {
        self.system.trans = constraints;
        let part = Cones::new(aig, &self.system).constrained_part();
        Ok(!dead_ends(aig, &part, self.meter)?)
    }
}
