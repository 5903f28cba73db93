//! Finds a run that is long but changes only a few times, at a cost that does not depend on its length.
//!
//! A SAT solver picks the values at a few positions, and with them the gaps between positions that the bounds need.
//! Those are difference constraints, which Bellman and Ford's algorithm solves. If they contradict each other, the
//! solver is told which do, and tries again.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::lasso::{Clock, Lasso, free_leaves};
use super::pool::{Claim, Members};
use super::shape::{Gap, Shape, Stretch};
use crate::budget::{Meter, Searched};
use crate::circuit::{Aig, Lit, Valuation};
use crate::sat::{Sat, Solver};

/// The stems and periods to try with a loop of single steps, and then with a long one.
const WITH_SHORT_LOOP: [(usize, usize); 6] = [(2, 1), (3, 1), (4, 1), (6, 1), (6, 2), (10, 4)];
const WITH_LONG_LOOP: [(usize, usize); 3] = [(1, 3), (3, 6), (6, 8)];

/// The work for the whole search. It grows with the bounds, as does that of counting their steps instead.
const LEAST_WORK: u64 = 50_000_000;
const WORK_PER_STEP: u64 = 1_000_000;
const MOST_WORK: u64 = 1_000_000_000;

/// The work that it takes to evaluate one gate.
const WORK_PER_GATE: u64 = 5;

/// One shape gets at most this many tries.
const MAX_TRIES: usize = 150;

/// A stretch on which some run meets `claims`, if one is found. `bounds` are their long bounds, and are not none.
pub(super) fn find_stretch(
    members: &Members,
    claims: &[Claim],
    bounds: &BTreeSet<u32>,
    meter: &Meter,
) -> Searched<Option<Stretch>> {
    let longest = *bounds.last().expect("there is a long bound");
    let last_work = meter.work() + (LEAST_WORK + WORK_PER_STEP * u64::from(longest)).min(MOST_WORK);

    // A loop is either free to be as long as all its waits, or is held to one of the bounds.
    let ample = bounds.iter().map(|&steps| 2 * (i64::from(steps) + 8)).sum();
    let turns: Vec<i64> = bounds.iter().map(|&steps| i64::from(steps) + 1).chain([ample]).collect();

    let mut plans = Vec::new();
    for (stem, period) in WITH_SHORT_LOOP {
        plans.push((Shape { stem, period }, period as i64));
    }
    for (stem, period) in WITH_LONG_LOOP {
        plans.extend(turns.iter().map(|&turn| (Shape { stem, period }, turn)));
    }
    plans.sort_by_key(|(shape, turn)| shape.len() + if *turn > shape.period as i64 { 4 } else { 0 });

    for (shape, turn) in plans {
        if meter.work() > last_work {
            break;
        }
        if let Some(stretch) = find_on(members, claims, shape, turn, meter)? {
            return Ok(Some(stretch));
        }
    }
    Ok(None)
}

/// A stretch of this shape, whose loop takes `turn` steps.
fn find_on(members: &Members, claims: &[Claim], shape: Shape, turn: i64, meter: &Meter) -> Searched<Option<Stretch>> {
    let mut lasso = Lasso::new(members, shape, Some(Clock::Open(BTreeMap::new())), meter, free_leaves(shape));
    let mut parts = Vec::new();
    for &claim in claims {
        parts.push(lasso.meets(members, claim)?);
    }
    let Lasso { mut aig, clock: Some(Clock::Open(gaps)), .. } = lasso else { unreachable!("its clock stays open") };
    let whole = aig.all(parts);

    let mut solver = Solver::new(meter);
    solver.require(&aig, whole);
    for _ in 0..MAX_TRIES {
        if solver.solve(&aig, [])? == Sat::No {
            break;
        }

        let needed = needed_gaps(&aig, whole, &gaps, &solver, meter)?;
        match earliest(shape, turn, &needed) {
            Ok(stretch) => return Ok(Some(stretch)),
            Err(clash) => solver.add_clause(&aig, clash.iter().map(|gap| !gaps[gap])),
        }
    }
    Ok(None)
}

/// Gaps with which the signals of a solution make `whole` true, and of which none can be left out.
fn needed_gaps(aig: &Aig, whole: Lit, gaps: &BTreeMap<Gap, Lit>, solver: &Solver, meter: &Meter) -> Searched<Vec<Gap>> {
    let true_leaves: Vec<Lit> = aig.all_leaves().filter(|&leaf| solver.value(leaf)).collect();
    let with_only = |kept: &[Gap]| {
        let mut valuation = Valuation::default();
        valuation.restart(aig);
        for &leaf in &true_leaves {
            valuation.set(leaf, true);
        }
        for &lit in gaps.values() {
            valuation.set(lit, false);
        }
        for gap in kept {
            valuation.set(gaps[gap], true);
        }
        meter.spend(aig.len() as u64 * WORK_PER_GATE).map(|()| valuation)
    };

    // A walk through what the gaps make true finds the few that are worth a closer look.
    let mut needed: Vec<Gap> = gaps.keys().copied().filter(|gap| solver.value(gaps[gap])).collect();
    let mut with_all = with_only(&needed)?;
    let mut with_none = with_only(&[])?;
    let mut reasons = FxHashSet::default();
    let mut pending = vec![whole];
    while let Some(lit) = pending.pop() {
        if with_none.get(aig, lit) || !reasons.insert(lit) {
            continue;
        }
        match aig.operands(lit) {
            Some((left, right)) if lit.is_negated() => {
                pending.push(if with_all.get(aig, !left) { !left } else { !right })
            }
            Some((left, right)) => pending.extend([left, right]),
            None => {}
        }
    }
    needed.retain(|gap| reasons.contains(&gaps[gap]));

    // Those that force a long wait come first, and so are dropped first.
    for gap in needed.clone() {
        let rest: Vec<Gap> = needed.iter().copied().filter(|&other| other != gap).collect();
        if with_only(&rest)?.get(aig, whole) {
            needed = rest;
        }
    }
    Ok(needed)
}

/// The stretch with `gaps` in which each position begins as early as it can, or else some gaps that none has.
fn earliest(shape: Shape, turn: i64, gaps: &[Gap]) -> Result<Stretch, Vec<Gap>> {
    let in_order = (0..shape.len()).map(|at| Gap { from: at + 1, to: at, most: -1 });
    let all: Vec<Gap> = in_order.chain(gaps.iter().copied()).collect();
    let mut stretch = Stretch { shape, starts: vec![0; shape.len()], turn };

    // For each position, the gap that has last put it off.
    let mut causes = vec![None; shape.len()];
    let mut moved = None;
    for _ in 0..=shape.len() {
        moved = None;
        for &gap in &all {
            let excess = stretch.start(gap.to) - stretch.start(gap.from) - gap.most;
            if excess > 0 {
                let position = shape.position(gap.from);
                stretch.starts[position] += excess;
                causes[position] = Some(gap);
                moved = Some(position);
            }
        }
    }
    let Some(moved) = moved else { return Ok(stretch) };

    // What still moves after so many rounds is pushed by a cycle, into which its causes lead.
    let cause = |position: usize| causes[position].expect("a position that is pushed by a cycle has a cause");
    let pushes = std::iter::successors(Some(cause(moved)), |gap| Some(cause(shape.position(gap.to))));
    let cycle: BTreeSet<Gap> = pushes.skip(shape.len()).take(shape.len()).collect();
    Err(cycle.into_iter().filter(|gap| gaps.contains(gap)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_met_or_are_shown_to_clash() {
        let shape = Shape { stem: 2, period: 2 };
        let every_stretch: Vec<Stretch> = (0..12 * 12 * 4)
            .map(|code| [1 + code % 12, 1 + code / 12 % 12, 1 + code / 144])
            .map(|[a, b, c]| Stretch { shape, starts: vec![0, a, a + b, a + b + c], turn: 5 })
            .collect();

        let mut random = fastrand::Rng::with_seed(2);
        let mut clashes = 0;
        for _ in 0..1000 {
            let mut random_gap = || Gap { from: random.usize(..6), to: random.usize(..6), most: random.i64(-6..9) };
            let gaps = [random_gap(), random_gap(), random_gap()];
            match earliest(shape, 5, &gaps) {
                Ok(stretch) => {
                    assert!(gaps.iter().all(|&gap| stretch.has(gap)));
                    assert!(stretch.starts[0] == 0 && (0..4).all(|at| stretch.start(at) < stretch.start(at + 1)));
                }
                Err(clash) => {
                    assert!(!every_stretch.iter().any(|stretch| clash.iter().all(|&gap| stretch.has(gap))));
                    clashes += 1;
                }
            }
        }
        assert!((100..900).contains(&clashes), "{clashes}");
    }
}
