//! Writes a task as a binary AIGER circuit whose one output is true in a bad state.

use rustc_hash::FxHashMap;

use super::question::question;
use crate::budget::{Meter, Searched};
use crate::circuit::{Aig, LeafKind, Lit, Rewrite};
use crate::search::task::{Context, Task};

/// It uses no constraints and only latches that start at zero, which every tool reads alike.
pub fn aiger(context: Context<'_>, task: &Task) -> Searched<Vec<u8>> {
    let safety = question(context, task, &Meter::default())?;
    let mut machine = safety.machine;
    let mut bad = safety.bad;
    let initial: FxHashMap<Lit, bool> = safety.initial.iter().map(|lit| (lit.positive(), !lit.is_negated())).collect();
    let unset: Vec<Lit> =
        machine.latches.iter().map(|&(now, _)| now).filter(|now| !initial.contains_key(now)).collect();

    if machine.step != Lit::TRUE {
        // No state counts as bad once the constraint has been broken.
        let (index, broken) = machine.add_latch();
        machine.latches[index].1 = machine.aig.or(broken, !machine.step);
        bad = machine.aig.and(bad, !broken);
    }
    let started = if unset.is_empty() { Lit::TRUE } else { machine.delayed(Lit::TRUE) };

    // Inputs come first in the file, then latches, then gates, so the copy is made in that order.
    let mut aig = Aig::default();
    let mut copy = Rewrite::default();
    for leaf in machine.aig.all_leaves().filter(|&leaf| machine.is_input(leaf)) {
        copy.fix(leaf, aig.add_free(LeafKind::Input));
    }
    let first_values: Vec<(Lit, Lit)> = unset.into_iter().map(|now| (now, aig.add_free(LeafKind::Input))).collect();
    let inputs = aig.len() - 1;

    // A latch that starts true is stored negated.
    let starts_true = |now: Lit| initial.get(&now) == Some(&true);
    for &(now, _) in &machine.latches {
        copy.fix(now, aig.add_free(LeafKind::Now).negated_if(starts_true(now)));
    }

    // A latch that may start with any value reads an input of its own on the first step.
    let started = copy.copy(&machine.aig, &mut aig, started);
    for (now, first) in first_values {
        let stored = copy.copy(&machine.aig, &mut aig, now);
        copy.fix(now, aig.mux(started, stored, first));
    }

    let mut next_values = Vec::new();
    for &(now, next) in &machine.latches {
        next_values.push(copy.copy(&machine.aig, &mut aig, next.negated_if(starts_true(now))));
    }
    let output = copy.copy(&machine.aig, &mut aig, bad);
    Ok(file(&aig, inputs, &next_values, output))
}

/// The nodes of `aig` must be `inputs` inputs, then a latch for each of `next_values`, then gates.
fn file(aig: &Aig, inputs: usize, next_values: &[Lit], output: Lit) -> Vec<u8> {
    let number = |lit: Lit| lit.node() * 2 + usize::from(lit.is_negated());
    let last = aig.len() - 1;
    let latches = next_values.len();
    let gates = last - inputs - latches;

    let mut bytes = format!("aig {last} {inputs} {latches} 1 {gates}\n").into_bytes();
    for &root in next_values.iter().chain([&output]) {
        bytes.extend(format!("{}\n", number(root)).bytes());
    }

    for gate in (1..=last).map(Lit::of) {
        let Some((smaller, larger)) = aig.operands(gate) else { continue };
        for mut delta in [number(gate) - number(larger), number(larger) - number(smaller)] {
            while delta >= 0x80 {
                bytes.push(delta as u8 | 0x80);
                delta >>= 7;
            }
            bytes.push(delta as u8);
        }
    }
    bytes
}
