//! Removes the latches that carry no information, and recognises assignments that were written as constraints.
//!
//! The reachable states of the result correspond one to one to those of the original. Equal latches are
//! found by the fixpoint of van Eijk and Jess, "Detection of equivalent state variables in finite state machine
//! verification" (1995), with structural hashing as the test for equality.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::{Aig, Gate, LeafKind, Lit, Rewrite, System, Walker};

/// Beyond this many node visits, a search for simplifications is given up. It would cost more than it could save.
const MAX_WORK: u64 = 20_000_000;

/// Returns the simpler system, and the substitutions that carry a literal over to it, to be applied in order.
/// `derived` lists the latches that always equal their `init`.
pub fn simplify(aig: &mut Aig, system: &System, derived: &[usize]) -> (System, [Rewrite; 2]) {
    let mut definitions = Rewrite::default();
    for latch in derived.iter().map(|&index| system.latches[index]) {
        definitions.replace(latch.now, latch.init.expect("a derived latch has an initial function"));
        definitions.replace(latch.next, latch.step.expect("a derived latch has a next-state function"));
    }
    let mut system = without(aig, system, derived.iter().copied(), &mut definitions);

    recognise_initial_values(aig, &mut system);
    recognise_functions(aig, &mut system);
    recognise_invariants(aig, &mut system);

    let mut merges = Rewrite::default();
    let redundant = redundant_latches(aig, &system);
    for found in &redundant {
        merges.replace(system.latches[found.index].now, found.now);
        merges.replace(system.latches[found.index].next, found.next);
    }
    let system = without(aig, &system, redundant.iter().map(|found| found.index), &mut merges);
    (system, [definitions, merges])
}

/// `system` without `latches`, whose leaves `rewrite` replaces.
fn without(aig: &mut Aig, system: &System, latches: impl Iterator<Item = usize>, rewrite: &mut Rewrite) -> System {
    let removed: FxHashSet<usize> = latches.collect();
    let mut rest = system.clone();
    if removed.is_empty() {
        return rest;
    }

    rest.latches =
        (0..).zip(&system.latches).filter(|(index, _)| !removed.contains(index)).map(|(_, latch)| *latch).collect();
    // A register that loses a bit is fully assigned or has had its bounds enforced, so they hold without being asked for.
    let touched: FxHashSet<u32> = removed.iter().map(|&index| system.latches[index].register(aig)).collect();
    rest.bounds.retain(|bounds| !touched.contains(&bounds.register));
    rest.map(|lit| rewrite.apply(aig, lit))
}

/// Moves the bounds of the registers in which the latches `changed` got a function to the ordinary constraints, since
/// the function may well break them.
fn enforce_bounds(aig: &Aig, system: &mut System, changed: &[usize], next: bool) {
    let registers: FxHashSet<u32> = changed.iter().map(|&index| system.latches[index].register(aig)).collect();
    for bounds in system.bounds.iter_mut().filter(|bounds| registers.contains(&bounds.register)) {
        if !next {
            system.init.push(bounds.now);
        } else if bounds.next != Lit::TRUE {
            system.trans.push(bounds.next);
            bounds.next = Lit::TRUE;
        }
    }
}

/// Replaces each latch that starts at a constant by that constant.
fn initial_constants(system: &System) -> Rewrite {
    let mut constants = Rewrite::default();
    for latch in &system.latches {
        if let Some(value) = latch.init
            && value.is_constant()
        {
            constants.fix(latch.now, value);
        }
    }
    constants
}

/// Turns each conjunct `x` or `!x` of INIT into the initial value of x.
fn recognise_initial_values(aig: &mut Aig, system: &mut System) {
    let free = system.latches.iter().enumerate().filter(|(_, latch)| latch.init.is_none());
    let mut free: FxHashMap<usize, usize> = free.map(|(index, latch)| (latch.now.node(), index)).collect();

    let mut fixed = Vec::new();
    system.init = aig.conjuncts(system.init.drain(..));
    for &lit in &system.init {
        if let Some(index) = free.remove(&lit.node()) {
            system.latches[index].init = Some(Lit::constant(!lit.is_negated()));
            fixed.push(index);
        }
    }
    enforce_bounds(aig, system, &fixed, false);

    let mut constants = initial_constants(system);
    system.init = system.init.iter().map(|&lit| constants.apply(aig, lit)).filter(|&lit| lit != Lit::TRUE).collect();
    for latch in &mut system.latches {
        latch.init = latch.init.map(|value| constants.apply(aig, value));
    }
}

/// Finds out whether a new next-state function would depend on itself.
struct CycleCheck {
    /// The latch of each next leaf.
    latch_of: FxHashMap<usize, usize>,
    reads_next: Vec<bool>,
    walker: Walker,
}

impl CycleCheck {
    /// Whether `value` reads the next leaf `leaf`, perhaps through other functions. When work runs out, it says yes.
    fn is_circular(&mut self, aig: &Aig, system: &System, leaf: Lit, value: Lit) -> bool {
        let mut pending = vec![value];
        self.walker.restart();
        while let Some(root) = pending.pop() {
            if !self.reads_next[root.node()] {
                continue;
            }

            let mut reads_leaf = false;
            self.walker.walk(aig, [root], |lit, _| {
                reads_leaf |= lit == leaf.positive();
                if let Some(&other) = self.latch_of.get(&lit.node()) {
                    pending.extend(system.latches[other].step);
                }
            });
            if reads_leaf || self.walker.visited > MAX_WORK {
                return true;
            }
        }
        false
    }
}

/// Turns each conjunct `next(x) = f` of TRANS into the next-state function of x, unless f depends on `next(x)`.
fn recognise_functions(aig: &mut Aig, system: &mut System) {
    let latch_of = (0..).zip(&system.latches).map(|(index, latch)| (latch.next.node(), index)).collect();
    let mut check = CycleCheck { latch_of, reads_next: reads_next(aig), walker: Walker::default() };

    let mut defined = Vec::new();
    'conjuncts: for conjunct in aig.conjuncts(std::mem::take(&mut system.trans)) {
        let (a, b) = aig.as_equality(conjunct).unwrap_or((conjunct, Lit::TRUE));
        for (leaf, value) in [(a, b), (b, a)] {
            if let Some(&index) = check.latch_of.get(&leaf.node())
                && system.latches[index].step.is_none()
                && !check.is_circular(aig, system, leaf, value)
            {
                system.latches[index].step = Some(value.negated_if(leaf.is_negated()));
                defined.push(index);
                continue 'conjuncts;
            }
        }
        system.trans.push(conjunct);
    }
    enforce_bounds(aig, system, &defined, true);
}

/// A conjunct of TRANS that reads only the next state, and that holds at the start too, holds in every state.
fn recognise_invariants(aig: &mut Aig, system: &mut System) {
    let mut at_start = initial_constants(system);
    let mut to_now = Rewrite::default();
    for latch in &system.latches {
        to_now.fix(latch.next, latch.now);
    }

    let mut walker = Walker::default();
    for &conjunct in &system.trans {
        if walker.visited >= MAX_WORK {
            break;
        }
        if walker.leaves(aig, [conjunct]).iter().any(|(_, leaf)| leaf.kind != LeafKind::Next) {
            continue;
        }

        let condition = to_now.apply(aig, conjunct);
        if at_start.apply(aig, condition) == Lit::TRUE && !system.known.contains(&condition) {
            system.known.push(condition);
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

/// A latch that starts at a constant and has a next-state function.
struct Candidate {
    index: usize,
    now: Lit,
    next: Lit,
    step: Lit,
    starts_true: bool,
}

/// The first candidate of a class of equal or opposite latches, or `None` for the class of the constants.
type Leader = Option<usize>;

/// A latch that can go, with the current and next literals to use instead.
struct Redundant {
    index: usize,
    now: Lit,
    next: Lit,
}

/// What stands for `follower` in the class of `leader`.
fn stand_in(follower: &Candidate, leader: Option<&Candidate>) -> Redundant {
    let Some(leader) = leader else {
        let value = Lit::constant(follower.starts_true);
        return Redundant { index: follower.index, now: value, next: value };
    };
    let is_opposite = leader.starts_true != follower.starts_true;
    Redundant {
        index: follower.index,
        now: leader.now.negated_if(is_opposite),
        next: leader.next.negated_if(is_opposite),
    }
}

/// The latches that always equal a constant or another latch.
///
/// It assumes that all latches with a constant initial value stay at it, and splits the classes until equal classes
/// have identical next-state circuits.
fn redundant_latches(aig: &Aig, system: &System) -> Vec<Redundant> {
    let mut candidates = Vec::new();
    for (index, latch) in system.latches.iter().enumerate() {
        if let (Some(init), Some(step)) = (latch.init, latch.step)
            && init.is_constant()
        {
            candidates.push(Candidate {
                index,
                now: latch.now,
                next: latch.next,
                step,
                starts_true: init == Lit::TRUE,
            });
        }
    }

    let mut leaders: Vec<Leader> = vec![None; candidates.len()];
    let mut rewrite = Rewrite::default();
    let mut work = 0;
    while work < MAX_WORK / 10 {
        rewrite.reset();
        let mut redundant = Vec::new();
        let mut has_followers = FxHashSet::default();
        for (at, candidate) in candidates.iter().enumerate() {
            if leaders[at] != Some(at) {
                let found = stand_in(candidate, leaders[at].map(|leader| &candidates[leader]));
                rewrite.replace(candidate.now, found.now);
                redundant.push(found);
                has_followers.insert(leaders[at]);
            }
        }

        // Under that assumption, the members of a class stay together if their circuits are the same node.
        let mut scratch = Aig::default();
        let mut classes = FxHashMap::from_iter([((None, Lit::FALSE), None)]);
        let mut refined: Vec<Leader> = Vec::with_capacity(candidates.len());
        for (at, candidate) in candidates.iter().enumerate() {
            if has_followers.contains(&leaders[at]) {
                let step = rewrite.copy(aig, &mut scratch, candidate.step).negated_if(candidate.starts_true);
                refined.push(*classes.entry((leaders[at], step)).or_insert(Some(at)));
            } else {
                refined.push(Some(at));
            }
        }

        if refined == leaders {
            return redundant;
        }
        work += (rewrite.size() + candidates.len()) as u64;
        leaders = refined;
    }
    Vec::new()
}
