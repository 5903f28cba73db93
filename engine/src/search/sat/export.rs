//! Writes a task as a binary AIGER circuit whose one output is true in a bad state.

use rustc_hash::FxHashMap;

use super::question;
use crate::budget::{Budget, Searched};
use crate::circuit::{Aig, LeafKind, Lit, Rewrite};
use crate::search::{Context, Task};

/// It uses no constraints and only latches that start at zero, which every tool reads alike.
pub fn aiger(context: Context<'_>, task: &Task) -> Searched<Vec<u8>> {
    let safety = question(context, task, &Budget::default())?;
    let mut machine = safety.machine;
    let mut bad = safety.bad;
    let initial: FxHashMap<Lit, bool> = safety.initial.iter().map(|lit| (lit.positive(), !lit.is_negated())).collect();
    let originals = machine.latches.clone();
    if machine.step != Lit::TRUE {
        let (index, broken) = machine.add_latch();
        machine.latches[index].1 = machine.aig.or(broken, !machine.step);
        bad = machine.aig.and(bad, !broken);
    }
    let needs_start = originals.iter().any(|latch| !initial.contains_key(&latch.0));
    let started = if needs_start { machine.delayed(Lit::TRUE) } else { Lit::TRUE };

    // Inputs come first in the file, then latches, then gates, so the copy is made in that order.
    let (mut aig, mut copy) = (Aig::default(), Rewrite::default());
    let inputs: Vec<Lit> = machine.aig.all_leaves().filter(|&leaf| machine.is_input(leaf)).collect();
    inputs.iter().for_each(|&leaf| copy.fix(leaf, aig.add_free(LeafKind::Input)));
    let unset = originals.iter().map(|latch| latch.0).filter(|now| !initial.contains_key(now));
    let first_values: Vec<(Lit, Lit)> = unset.map(|now| (now, aig.add_free(LeafKind::Input))).collect();
    let input_count = aig.len() - 1;
    let starts_true = |now: &Lit| initial.get(now) == Some(&true);
    machine
        .latches
        .iter()
        .for_each(|(now, _)| copy.fix(*now, aig.add_free(LeafKind::Now).negated_if(starts_true(now))));
    let started = copy.copy(&machine.aig, &mut aig, started);
    for (now, first) in first_values {
        let stored = copy.copy(&machine.aig, &mut aig, now);
        copy.fix(now, aig.mux(started, stored, first));
    }
    let roots = machine.latches.iter().map(|(now, next)| next.negated_if(starts_true(now))).chain([bad]);
    let roots: Vec<Lit> = roots.map(|lit| copy.copy(&machine.aig, &mut aig, lit)).collect();

    let number = |lit: Lit| lit.node() * 2 + usize::from(lit.is_negated());
    let (last, latches) = (aig.len() - 1, machine.latches.len());
    let mut bytes = format!("aig {last} {input_count} {latches} 1 {}\n", last - input_count - latches).into_bytes();
    roots.into_iter().for_each(|root| bytes.extend(format!("{}\n", number(root)).bytes()));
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
    Ok(bytes)
}
