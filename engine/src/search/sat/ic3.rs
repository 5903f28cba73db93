//! IC3, also called PDR: strengthens a sequence of frames with lemmas until one of them is an inductive invariant.
//!
//! See Bradley, "SAT-based model checking without unrolling" (2011). The queue of obligations and the frames that store
//! each lemma once follow Eén, Mishchenko and Brayton, "Efficient implementation of property directed reachability"
//! (2011).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::safety::{Safety, Witness};
use crate::budget::{Meter, Searched, Stop};
use crate::circuit::{Aig, Lit, Machine, Valuation, Walker};
use crate::sat::{Sat, Solver};

/// A set of states, as sorted literals of latches. As a lemma, it is a set that cannot be reached.
type Cube = Vec<Lit>;

/// Covers the states that can be reached in at most as many steps as its index.
struct Frame {
    /// The lemmas that hold up to this frame and no further.
    lemmas: Vec<Cube>,
    solver: Solver,
    questions: usize,
}

/// States that lead to a bad one.
struct Obligation {
    cube: Cube,
    /// The inputs that are true on the step that leaves them.
    inputs: Vec<Lit>,
    successor: Option<usize>,
}

struct Ic3<'a> {
    safety: &'a Safety,
    machine: &'a Machine,
    aig: &'a Aig,
    frames: Vec<Frame>,
    /// For each latch, how often it has been in a lemma lately.
    activity: Vec<f32>,
    valuation: Valuation,
    walker: Walker,
    budget: &'a Meter,
}

fn is_subset(small: &[Lit], large: &[Lit]) -> bool {
    debug_assert!(small.is_sorted() && large.is_sorted(), "cubes are sorted");
    let mut rest = large.iter();
    small.len() <= large.len() && small.iter().all(|lit| rest.find(|other| *other >= lit) == Some(lit))
}

fn negated(cube: &[Lit]) -> Vec<Lit> {
    cube.iter().map(|&lit| !lit).collect()
}

/// The run from an initial state of the obligation at `start`, through its successors, to a bad state.
fn witness(obligations: &[Obligation], start: usize) -> Witness {
    let first = &obligations[start];
    let chain = std::iter::successors(Some(first), |found| found.successor.map(|at| &obligations[at]));
    let mut witness: Witness = chain.map(|found| found.inputs.clone()).collect();
    witness[0].extend(first.cube.iter().filter(|lit| !lit.is_negated()));
    witness
}

/// A run to a bad state, or `None` if an invariant excludes them all.
pub fn decide(safety: &Safety, budget: &Meter) -> Searched<Option<Witness>> {
    let machine = &safety.machine;
    let mut ic3 = Ic3 {
        safety,
        machine,
        aig: &machine.aig,
        frames: Vec::new(),
        activity: vec![0.0; machine.latches.len()],
        valuation: Valuation::default(),
        walker: Walker::default(),
        budget,
    };

    loop {
        let top = ic3.frames.len();
        ic3.frames.push(Frame { lemmas: Vec::new(), solver: ic3.solver(top), questions: 0 });
        if let Some(level) = ic3.propagate()? {
            let invariant: Vec<Cube> = ic3.frames.drain(level..).flat_map(|frame| frame.lemmas).collect();
            ic3.confirm(&invariant)?;
            return Ok(None);
        }

        while ic3.frames[top].solver.solve(ic3.aig, [safety.bad])? == Sat::Yes {
            let first = ic3.lift(top, &[safety.bad], None);
            if let Some(witness) = ic3.block(first, top)? {
                return Ok(Some(witness));
            }
        }
    }
}

impl Ic3<'_> {
    /// A fresh solver for the frame at `level`. Frame 0 is the initial states.
    fn solver(&self, level: usize) -> Solver {
        let mut solver = Solver::new(self.budget);
        if level == 0 {
            for &lit in &self.safety.initial {
                solver.require(self.aig, lit);
            }
            return solver;
        }

        for &fact in &self.machine.facts {
            solver.require(self.aig, fact);
        }
        for lemma in self.frames[level..].iter().flat_map(|frame| &frame.lemmas) {
            solver.add_clause(self.aig, negated(lemma));
        }
        solver
    }

    fn latch(&self, lit: Lit) -> usize {
        self.machine.latch_of(lit).expect("a cube holds only latches")
    }

    fn next(&self, lit: Lit) -> Lit {
        self.machine.latches[self.latch(lit)].1.negated_if(lit.is_negated())
    }

    /// What a step into `cube` has to satisfy.
    fn step_into(&self, cube: &[Lit]) -> Vec<Lit> {
        cube.iter().map(|&lit| self.next(lit)).chain([self.machine.step]).collect()
    }

    fn excludes_start(&self, lit: Lit) -> bool {
        self.safety.initial.binary_search(&!lit).is_ok()
    }

    fn has_start(&self, cube: &[Lit]) -> bool {
        !cube.iter().any(|&lit| self.excludes_start(lit))
    }

    /// Whether no state of the frame before `level`, outside `cube`, steps into it. If so, gives the part that matters.
    fn blocked(&mut self, cube: &[Lit], level: usize) -> Searched<Option<Cube>> {
        debug_assert!(level > 0, "frame 0 has no frame before it");
        if self.frames[level - 1].questions > self.budget.tuning().solver_questions {
            self.frames[level - 1].solver = self.solver(level - 1);
            self.frames[level - 1].questions = 0;
        }

        // The constraint on steps is assumed first, and then the most active latches.
        let mut ordered = cube.to_vec();
        ordered.sort_by(|&a, &b| self.activity[self.latch(b)].total_cmp(&self.activity[self.latch(a)]));
        let mut assumptions = self.step_into(&ordered);
        assumptions.rotate_right(1);

        let frame = &mut self.frames[level - 1];
        frame.questions += 1;
        if frame.solver.solve_with(self.aig, assumptions, &negated(cube))? == Sat::Yes {
            return Ok(None);
        }

        let solver = &self.frames[level - 1].solver;
        let mut core: Cube = cube.iter().copied().filter(|&lit| solver.needed(self.next(lit))).collect();
        if self.has_start(&core) {
            // A lemma must not exclude an initial state.
            core.extend(ordered.iter().find(|&&lit| self.excludes_start(lit)));
            core.sort_unstable();
        }
        Ok(Some(core))
    }

    /// Widens the solution in the solver of `level` to all the states in which its inputs make `targets` true.
    fn lift(&mut self, level: usize, targets: &[Lit], successor: Option<usize>) -> Obligation {
        let solver = &self.frames[level].solver;
        let mut inputs = Vec::new();
        self.valuation.restart(self.aig);
        for (leaf, _) in self.walker.leaves(self.aig, targets.iter().copied()) {
            let value = solver.value(leaf);
            self.valuation.set(leaf, value);
            if value && self.machine.is_input(leaf) {
                inputs.push(leaf);
            }
        }
        Obligation { cube: self.justify(targets), inputs, successor }
    }

    /// Literals of latches that, with the inputs of the current valuation, suffice to make `targets` true.
    fn justify(&mut self, targets: &[Lit]) -> Cube {
        let mut cube = Cube::new();
        let mut pending = targets.to_vec();
        let mut justified = FxHashSet::default();
        while let Some(lit) = pending.pop() {
            if lit.is_constant() || !justified.insert(lit) {
                continue;
            }
            match self.aig.operands(lit) {
                None if self.machine.is_input(lit) => {}
                None => cube.push(lit),
                Some((left, right)) if !lit.is_negated() => pending.extend([left, right]),
                Some((left, right)) => {
                    // One false operand is enough, and one that adds nothing to the cube is best.
                    let is_free = |reason: Lit| justified.contains(&reason) || self.machine.is_input(reason);
                    let reasons = [!left, !right].into_iter().filter(|&reason| self.valuation.get(self.aig, reason));
                    let reason = reasons.min_by_key(|&reason| !is_free(reason));
                    pending.push(reason.expect("a false gate has a false operand"));
                }
            }
        }
        cube.sort_unstable();
        cube
    }

    /// Shows that `first` cannot be reached in `top` steps, or finds a run to it.
    fn block(&mut self, first: Obligation, top: usize) -> Searched<Option<Witness>> {
        let mut obligations = vec![first];
        let mut queue = BinaryHeap::from([(Reverse(top), 0)]);
        while let Some((Reverse(level), index)) = queue.pop() {
            let cube = obligations[index].cube.clone();
            if self.has_start(&cube) {
                return Ok(Some(witness(&obligations, index)));
            }

            let covered = (level..=top).rfind(|&at| self.frames[at].lemmas.iter().any(|lemma| is_subset(lemma, &cube)));
            let holds_to = if let Some(level) = covered {
                level
            } else if let Some(core) = self.blocked(&cube, level)? {
                self.learn(core, level)?
            } else {
                let predecessor = self.lift(level - 1, &self.step_into(&cube), Some(index));
                queue.push((Reverse(level), index));
                queue.push((Reverse(level - 1), obligations.len()));
                obligations.push(predecessor);
                continue;
            };

            if holds_to < top {
                queue.push((Reverse(holds_to + 1), index));
            }
        }
        Ok(None)
    }

    /// Drops literals from `cube`, the least active first, for as long as it stays blocked at `level`.
    fn generalise(&mut self, mut cube: Cube, level: usize) -> Searched<Cube> {
        let mut candidates = cube.clone();
        candidates.sort_by(|&a, &b| self.activity[self.latch(a)].total_cmp(&self.activity[self.latch(b)]));

        let mut failures = 0;
        for lit in candidates {
            if failures >= self.budget.tuning().failed_drops {
                break;
            }
            let smaller: Cube = cube.iter().copied().filter(|&other| other != lit).collect();
            if smaller.len() == cube.len() || self.has_start(&smaller) {
                continue;
            }

            if let Some(core) = self.blocked(&smaller, level)? {
                cube = core;
                failures = 0;
            } else {
                failures += 1;
            }
        }
        Ok(cube)
    }

    /// Generalises `cube`, which is blocked at `level`, and adds it to the last frame that it holds in. Returns that.
    fn learn(&mut self, cube: Cube, mut level: usize) -> Searched<usize> {
        let mut cube = self.generalise(cube, level)?;
        while level + 1 < self.frames.len()
            && let Some(core) = self.blocked(&cube, level + 1)?
        {
            cube = core;
            level += 1;
        }

        for activity in &mut self.activity {
            *activity *= 0.99;
        }
        for &lit in &cube {
            let latch = self.latch(lit);
            self.activity[latch] += 1.0;
        }

        self.add_lemma(cube, 1, level);
        Ok(level)
    }

    /// The solvers before `from` have the lemma already.
    fn add_lemma(&mut self, cube: Cube, from: usize, level: usize) {
        for (at, frame) in self.frames.iter_mut().enumerate().take(level + 1).skip(1) {
            frame.lemmas.retain(|lemma| !is_subset(&cube, lemma));
            if at >= from {
                frame.solver.add_clause(self.aig, negated(&cube));
            }
        }
        self.frames[level].lemmas.push(cube);
    }

    /// Moves each lemma as far on as it holds. Returns the first level whose frame is inductive, if there is one.
    fn propagate(&mut self) -> Searched<Option<usize>> {
        for level in 1..self.frames.len() - 1 {
            for lemma in self.frames[level].lemmas.clone() {
                if self.frames[level].lemmas.contains(&lemma)
                    && let Some(core) = self.blocked(&lemma, level + 1)?
                {
                    let from = if core.len() < lemma.len() { 1 } else { level + 1 };
                    self.add_lemma(core, from, level + 1);
                }
            }
            if self.frames[level].lemmas.is_empty() {
                return Ok(Some(level));
            }
        }
        Ok(None)
    }

    /// Checks with a fresh solver that `lemmas` hold at the start, survive every step, and exclude the bad states.
    fn confirm(&self, lemmas: &[Cube]) -> Searched<()> {
        let mut solver = Solver::new(self.budget);
        for &fact in &self.machine.facts {
            solver.require(self.aig, fact);
        }
        for lemma in lemmas {
            solver.add_clause(self.aig, negated(lemma));
        }

        let mut is_sound = solver.solve(self.aig, [self.safety.bad])? == Sat::No;
        for lemma in lemmas {
            is_sound = is_sound && !self.has_start(lemma) && solver.solve(self.aig, self.step_into(lemma))? == Sat::No;
        }
        if is_sound { Ok(()) } else { Err(Stop::Internal("the invariant that IC3 found is not inductive".to_string())) }
    }
}
