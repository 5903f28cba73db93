//! Removes the latches that carry no information, and recognises assignments that were written as constraints.
//!
//! The reachable states of the result correspond one to one to those of the original.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::{Aig, Gate, Latch, LeafKind, Lit, Rewrite, System, Walker};

/// Beyond this many node visits, a search for simplifications is given up. It would cost more than it could save.
const MAX_WORK: u64 = 20_000_000;

/// Returns the simpler system, and the substitutions that carry a literal over to it, to be applied in order.
/// `derived` lists the latches that always equal their `init`.
pub fn simplify(aig: &mut Aig, system: &System, derived: &[usize]) -> (System, [Rewrite; 2]) {
    let mut definitions = Rewrite::default();
    for latch in derived.iter().map(|&index| system.latches[index]) {
        definitions.replace(latch.now, latch.init.unwrap_or_default());
        definitions.replace(latch.next, latch.step.unwrap_or_default());
    }
    let mut system = without(aig, system, derived.iter().copied(), &mut definitions);
    recognise_initial_values(aig, &mut system);
    recognise_functions(aig, &mut system);
    recognise_invariants(aig, &mut system);
    let mut merges = Rewrite::default();
    let copies = redundant_latches(aig, &system);
    for &(index, (now, next)) in &copies {
        merges.replace(system.latches[index].now, now);
        merges.replace(system.latches[index].next, next);
    }
    (without(aig, &system, copies.iter().map(|copy| copy.0), &mut merges), [definitions, merges])
}

fn without(aig: &mut Aig, system: &System, latches: impl Iterator<Item = usize>, rewrite: &mut Rewrite) -> System {
    let removed: FxHashSet<usize> = latches.collect();
    let mut rest = system.clone();
    if removed.is_empty() {
        return rest;
    }
    rest.latches =
        (0..).zip(&system.latches).filter(|(index, _)| !removed.contains(index)).map(|(_, latch)| *latch).collect();
    // A register that loses a bit is fully assigned or has had its bounds enforced, so they hold without being asked for.
    let touched: FxHashSet<u32> =
        removed.iter().filter_map(|&index| Some(aig.leaf(system.latches[index].now)?.register)).collect();
    rest.bounds.retain(|bounds| !touched.contains(&bounds.register));
    rest.map(|lit| rewrite.apply(aig, lit))
}

/// Moves the bounds of the registers in which `changed` got a function to the ordinary constraints, since the function
/// may well break them.
fn enforce_bounds(aig: &Aig, system: &mut System, changed: &[Lit], next: bool) {
    let registers: FxHashSet<u32> = changed.iter().filter_map(|&leaf| Some(aig.leaf(leaf)?.register)).collect();
    for bounds in system.bounds.iter_mut().filter(|bounds| registers.contains(&bounds.register)) {
        if next {
            system.trans.extend(Some(std::mem::replace(&mut bounds.next, Lit::TRUE)).filter(|&lit| lit != Lit::TRUE));
        } else {
            system.init.push(bounds.now);
        }
    }
}

fn recognise_initial_values(aig: &mut Aig, system: &mut System) {
    let free = system.latches.iter().enumerate().filter(|(_, latch)| latch.init.is_none());
    let mut free: FxHashMap<usize, usize> = free.map(|(index, latch)| (latch.now.node(), index)).collect();
    let (mut fixed, mut constants) = (Vec::new(), Rewrite::default());
    system.init = aig.conjuncts(system.init.drain(..));
    for &lit in &system.init {
        if let Some(index) = free.remove(&lit.node()) {
            system.latches[index].init = Some(Lit::constant(!lit.is_negated()));
            fixed.push(lit);
        }
    }
    enforce_bounds(aig, system, &fixed, false);
    for latch in &system.latches {
        latch.init.filter(|value| value.is_constant()).inspect(|&value| constants.fix(latch.now, value));
    }
    system.init = system.init.iter().map(|&lit| constants.apply(aig, lit)).filter(|&lit| lit != Lit::TRUE).collect();
    for index in 0..system.latches.len() {
        system.latches[index].init = system.latches[index].init.map(|value| constants.apply(aig, value));
    }
}

/// Turns each conjunct `next(x) = f` of TRANS into the next-state function of x, unless f depends on `next(x)`.
fn recognise_functions(aig: &mut Aig, system: &mut System) {
    let latch_of: FxHashMap<usize, usize> =
        (0..).zip(&system.latches).map(|(index, latch)| (latch.next.node(), index)).collect();
    let (mut walker, mut defined) = (Walker::default(), Vec::new());
    let reads_next = reads_next(aig);
    for conjunct in aig.conjuncts(std::mem::take(&mut system.trans)) {
        let (a, b) = aig.as_equality(conjunct).unwrap_or((conjunct, Lit::TRUE));
        let definition = [(a, b), (b, a)].into_iter().find_map(|(leaf, value)| {
            let index = *latch_of.get(&leaf.node()).filter(|&&index| system.latches[index].step.is_none())?;
            let (mut pending, mut circular) = (vec![value], false);
            walker.restart();
            while let Some(root) = pending.pop().filter(|_| !circular) {
                walker.walk(aig, reads_next[root.node()].then_some(root), |lit, _| {
                    circular |= lit == leaf.positive();
                    pending.extend(latch_of.get(&lit.node()).and_then(|&other| system.latches[other].step));
                });
                circular |= walker.visited > MAX_WORK && reads_next[root.node()];
            }
            (!circular).then_some((index, leaf, value))
        });
        match definition {
            Some((index, leaf, value)) => {
                system.latches[index].step = Some(value.negated_if(leaf.is_negated()));
                defined.push(leaf);
            }
            None => system.trans.push(conjunct),
        }
    }
    enforce_bounds(aig, system, &defined, true);
}

/// A conjunct of TRANS that reads only the next state, and that holds at the start too, holds in every state.
fn recognise_invariants(aig: &mut Aig, system: &mut System) {
    let (mut to_now, mut at_start, mut walker) = (Rewrite::default(), Rewrite::default(), Walker::default());
    for latch in &system.latches {
        to_now.fix(latch.next, latch.now);
        latch.init.filter(|value| value.is_constant()).inspect(|&value| at_start.fix(latch.now, value));
    }
    for &conjunct in &system.trans {
        if walker.visited < MAX_WORK
            && walker.leaves(aig, [conjunct]).iter().all(|(_, leaf)| leaf.kind == LeafKind::Next)
        {
            let condition = to_now.apply(aig, conjunct);
            if at_start.apply(aig, condition) == Lit::TRUE && !system.known.contains(&condition) {
                system.known.push(condition);
            }
        }
    }
}

/// For each node, whether it depends on a next-state leaf.
fn reads_next(aig: &Aig) -> Vec<bool> {
    let mut reads = Vec::with_capacity(aig.len());
    for node in 0..aig.len() {
        reads.push(match aig.gate(Lit::of(node)) {
            Gate::And(left, right) => reads[left.node()] || reads[right.node()],
            Gate::Leaf(leaf) => leaf.kind == LeafKind::Next,
            Gate::False => false,
        });
    }
    reads
}

/// The latches that always equal a constant or another latch, each with the current and next literals to use instead.
///
/// It assumes that all latches with a constant initial value stay at it, and splits the classes until equal classes
/// have identical next-state circuits.
fn redundant_latches(aig: &Aig, system: &System) -> Vec<(usize, (Lit, Lit))> {
    let candidates: Vec<(usize, Latch, bool)> = (0..)
        .zip(&system.latches)
        .filter(|(_, latch)| latch.step.is_some() && latch.init.is_some_and(Lit::is_constant))
        .map(|(index, latch)| (index, *latch, latch.init == Some(Lit::TRUE)))
        .collect();
    // For each candidate, the first of its class, or `None` in the class of the constant.
    let mut leaders: Vec<Option<usize>> = vec![None; candidates.len()];
    let stand_in = |at: usize, leader: Option<usize>| {
        let (now, next, flipped) = leader.map_or((Lit::FALSE, Lit::FALSE, false), |leader| {
            let (_, latch, starts_true) = candidates[leader];
            (latch.now, latch.next, starts_true)
        });
        (now.negated_if(flipped != candidates[at].2), next.negated_if(flipped != candidates[at].2))
    };
    let (mut rewrite, mut work) = (Rewrite::default(), 0);
    while work < MAX_WORK / 10 {
        let followers = || (0..candidates.len()).filter(|&at| leaders[at] != Some(at));
        rewrite.reset();
        followers().for_each(|at| rewrite.replace(candidates[at].1.now, stand_in(at, leaders[at]).0));
        let shared: FxHashSet<Option<usize>> = followers().map(|at| leaders[at]).collect();
        let (mut scratch, mut classes) = (Aig::default(), FxHashMap::from_iter([((None, Lit::FALSE), None)]));
        let refine = |(at, (_, latch, starts_true)): (usize, &(usize, Latch, bool))| {
            if !shared.contains(&leaders[at]) {
                return Some(at);
            }
            let step = rewrite.copy(aig, &mut scratch, latch.step.unwrap_or_default()).negated_if(*starts_true);
            *classes.entry((leaders[at], step)).or_insert(Some(at))
        };
        let refined: Vec<Option<usize>> = candidates.iter().enumerate().map(refine).collect();
        if refined == leaders {
            return followers().map(|at| (candidates[at].0, stand_in(at, leaders[at]))).collect();
        }
        work += (rewrite.size() + candidates.len()) as u64;
        leaders = refined;
    }
    Vec::new()
}
