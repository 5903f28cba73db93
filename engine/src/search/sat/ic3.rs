//! IC3, also called PDR: strengthens a sequence of frames with lemmas until one of them is an inductive invariant.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::safety::{Safety, Witness};
use crate::budget::{Budget, Searched, Stop};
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
    budget: &'a Budget,
}

fn is_subset(small: &[Lit], large: &[Lit]) -> bool {
    let mut rest = large.iter();
    small.len() <= large.len() && small.iter().all(|lit| rest.find(|other| *other >= lit) == Some(lit))
}

fn negated(cube: &[Lit]) -> Vec<Lit> {
    cube.iter().map(|&lit| !lit).collect()
}

pub fn decide(safety: &Safety, budget: &Budget) -> Searched<Option<Witness>> {
    let machine = &safety.machine;
    let (activity, valuation, walker) = (vec![0.0; machine.latches.len()], Valuation::default(), Walker::default());
    let mut ic3 = Ic3 { safety, machine, aig: &machine.aig, frames: Vec::new(), activity, valuation, walker, budget };
    loop {
        let top = ic3.frames.len();
        ic3.frames.push(Frame { lemmas: Vec::new(), solver: ic3.solver(top), questions: 0 });
        if let Some(level) = ic3.propagate()? {
            let invariant: Vec<Cube> = ic3.frames.drain(level..).flat_map(|frame| frame.lemmas).collect();
            return ic3.confirm(&invariant).map(|()| None);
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
    fn solver(&self, level: usize) -> Solver {
        let mut solver = Solver::new(self.budget);
        let given = if level == 0 { &self.safety.initial } else { &self.machine.facts };
        given.iter().for_each(|&lit| solver.require(self.aig, lit));
        let lemmas = self.frames.iter().skip(level).flat_map(|frame| &frame.lemmas).filter(|_| level > 0);
        lemmas.for_each(|lemma| solver.add_clause(self.aig, negated(lemma)));
        solver
    }

    fn latch(&self, lit: Lit) -> usize {
        self.machine.latch_of(lit).unwrap_or_default()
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
        if self.frames[level - 1].questions > self.budget.tuning().solver_questions {
            (self.frames[level - 1].solver, self.frames[level - 1].questions) = (self.solver(level - 1), 0);
        }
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
            core.extend(ordered.iter().find(|&&lit| self.excludes_start(lit)));
            core.sort_unstable();
        }
        Ok(Some(core))
    }

    /// Widens the solution in the solver of `level` to all the states in which its inputs make `targets` true.
    fn lift(&mut self, level: usize, targets: &[Lit], successor: Option<usize>) -> Obligation {
        let (aig, solver, valuation) = (self.aig, &self.frames[level].solver, &mut self.valuation);
        let mut obligation = Obligation { cube: Vec::new(), inputs: Vec::new(), successor };
        valuation.restart(aig);
        for (leaf, _) in self.walker.leaves(aig, targets.iter().copied()) {
            valuation.set(leaf, solver.value(leaf));
            obligation.inputs.extend((self.machine.is_input(leaf) && solver.value(leaf)).then_some(leaf));
        }
        let (mut pending, mut justified) = (targets.to_vec(), rustc_hash::FxHashSet::default());
        while let Some(lit) = pending.pop() {
            match aig.operands(lit) {
                _ if lit.is_constant() || !justified.insert(lit) => {}
                None => obligation.cube.extend((!self.machine.is_input(lit)).then_some(lit)),
                Some((left, right)) if !lit.is_negated() => pending.extend([left, right]),
                Some((left, right)) => {
                    let reasons = [!left, !right].into_iter().filter(|&reason| valuation.get(aig, reason));
                    pending.extend(
                        reasons.min_by_key(|reason| !(justified.contains(reason) || self.machine.is_input(*reason))),
                    );
                }
            }
        }
        obligation.cube.sort_unstable();
        obligation
    }

    /// Shows that `first` cannot be reached in `top` steps, or finds a run to it.
    fn block(&mut self, first: Obligation, top: usize) -> Searched<Option<Witness>> {
        let (mut obligations, mut queue) = (vec![first], BinaryHeap::from([(Reverse(top), 0)]));
        while let Some((Reverse(level), index)) = queue.pop() {
            let cube = obligations[index].cube.clone();
            if self.has_start(&cube) {
                let chain = std::iter::successors(Some(&obligations[index]), |found| {
                    found.successor.map(|at| &obligations[at])
                });
                let mut witness: Witness = chain.map(|found| found.inputs.clone()).collect();
                witness[0].extend(cube.into_iter().filter(|lit| !lit.is_negated()));
                return Ok(Some(witness));
            }
            let covered = (level..=top).rfind(|&at| self.frames[at].lemmas.iter().any(|lemma| is_subset(lemma, &cube)));
            let holds_to = match covered {
                Some(level) => level,
                None => match self.blocked(&cube, level)? {
                    Some(core) => self.learn(core, level)?,
                    None => {
                        obligations.push(self.lift(level - 1, &self.step_into(&cube), Some(index)));
                        queue.extend([(Reverse(level), index), (Reverse(level - 1), obligations.len() - 1)]);
                        continue;
                    }
                },
            };
            queue.extend((holds_to < top).then_some((Reverse(holds_to + 1), index)));
        }
        Ok(None)
    }

    /// Generalises `cube`, which is blocked at `level`, and adds it to the last frame that it holds in. Returns that.
    fn learn(&mut self, mut cube: Cube, mut level: usize) -> Searched<usize> {
        let mut candidates = cube.clone();
        candidates.sort_by(|&a, &b| self.activity[self.latch(a)].total_cmp(&self.activity[self.latch(b)]));
        let mut failures = 0;
        for lit in candidates {
            let smaller: Cube = cube.iter().copied().filter(|&other| other != lit).collect();
            if smaller.len() < cube.len() && failures < self.budget.tuning().failed_drops && !self.has_start(&smaller) {
                (cube, failures) = self.blocked(&smaller, level)?.map_or((cube, failures + 1), |core| (core, 0));
            }
        }
        while level + 1 < self.frames.len()
            && let Some(core) = self.blocked(&cube, level + 1)?
        {
            (cube, level) = (core, level + 1);
        }
        self.activity.iter_mut().for_each(|activity| *activity *= 0.99);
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
        self.machine.facts.iter().for_each(|&fact| solver.require(self.aig, fact));
        lemmas.iter().for_each(|lemma| solver.add_clause(self.aig, negated(lemma)));
        let mut is_sound = solver.solve(self.aig, [self.safety.bad])? == Sat::No;
        for lemma in lemmas {
            is_sound = is_sound && !self.has_start(lemma) && solver.solve(self.aig, self.step_into(lemma))? == Sat::No;
        }
        if is_sound { Ok(()) } else { Err(Stop::Internal("the invariant that IC3 found is not inductive".to_string())) }
    }
}
