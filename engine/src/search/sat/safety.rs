//! A machine with a bad state, whose initial states are a plain cube.
//!
//! A fair loop becomes a bad state as in Biere, Artho and Schuppan, "Liveness checking as safety checking" (2002).

use rustc_hash::FxHashSet;

use crate::circuit::{BitTrace, LeafKind, Lit, Machine, Valuation};

pub struct Safety {
    pub machine: Machine,
    /// True literals of latches, sorted. The other latches start with any value.
    pub initial: Vec<Lit>,
    pub bad: Lit,
    /// Under liveness-to-safety: holds once the start of the loop has been passed, and where the loop has closed.
    lasso: Option<(Lit, Lit)>,
}

/// The leaves that are true on each step of a run to a bad state. Latches count on the first step only.
pub type Witness = Vec<Vec<Lit>>;

/// A new latch that remembers whether `lit` has held. Returns that for the steps before this one, and including it.
fn sticky(machine: &mut Machine, lit: Lit) -> (Lit, Lit) {
    let (index, before) = machine.add_latch();
    let including_now = machine.aig.or(before, lit);
    machine.latches[index].1 = including_now;
    (before, including_now)
}

impl Safety {
    pub fn reach(mut machine: Machine, mut bad: Lit) -> Safety {
        let (mut initial, rest) = machine.split_init();
        if rest != Lit::TRUE {
            // The rest of the initial condition becomes a constraint on the first step.
            let started = machine.delayed(Lit::TRUE);
            let is_legal = machine.aig.or(started, rest);
            bad = machine.aig.and(bad, is_legal);
            machine.step = machine.aig.and(machine.step, is_legal);
            initial.push(!started);
        }
        initial.sort_unstable();
        Safety { machine, initial, bad, lasso: None }
    }

    /// Bad once a fair loop has closed, or once `done` holds. The machine guesses where the loop starts, copies the
    /// state there, and notes which conditions it has seen since.
    pub fn fair_loop(mut machine: Machine, justice: Vec<Lit>, compassion: Vec<(Lit, Lit)>, done: Lit) -> Safety {
        let state: Vec<Lit> = machine.latches.iter().map(|latch| latch.0).collect();
        let begins = machine.aig.add_free(LeafKind::Choice);
        let (has_begun, in_loop) = sticky(&mut machine, begins);
        let seen = |machine: &mut Machine, lit: Lit| {
            let counts = machine.aig.and(in_loop, lit);
            sticky(machine, counts).0
        };

        let mut conditions = vec![has_begun];
        for lit in justice {
            conditions.push(seen(&mut machine, lit));
        }
        for (demand, answer) in compassion {
            let demanded = seen(&mut machine, demand);
            let answered = seen(&mut machine, answer);
            conditions.push(machine.aig.implies(demanded, answered));
        }
        for now in state {
            let (index, copy) = machine.add_latch();
            machine.latches[index].1 = machine.aig.mux(has_begun, copy, now);
            conditions.push(machine.aig.same(copy, now));
        }

        let closed = machine.aig.all(conditions);
        let bad = machine.aig.or(closed, done);
        Safety { lasso: Some((has_begun, closed)), ..Safety::reach(machine, bad) }
    }

    /// Simulates `witness`. If that closes a loop, the repeated last state is left out.
    pub fn trace(&self, witness: &Witness) -> BitTrace {
        let Machine { aig, latches, .. } = &self.machine;
        let first = witness[0].iter().chain(&self.initial).copied();
        let mut true_leaves: Vec<Lit> = first.filter(|&lit| !self.machine.is_input(lit) && !lit.is_negated()).collect();

        let mut valuation = Valuation::default();
        let mut steps = Vec::<FxHashSet<Lit>>::new();
        let mut before_loop = 0;
        let mut is_closed = false;
        for inputs in witness {
            true_leaves.extend(inputs.iter().filter(|&&leaf| self.machine.is_input(leaf)));
            valuation.restart(aig);
            for &leaf in &true_leaves {
                valuation.set(leaf, true);
            }
            steps.push(true_leaves.iter().copied().collect());

            if let Some((has_begun, closed)) = self.lasso {
                before_loop += usize::from(!valuation.get(aig, has_begun));
                is_closed = valuation.get(aig, closed);
            }
            true_leaves = latches.iter().filter(|&&(_, next)| valuation.get(aig, next)).map(|&(now, _)| now).collect();
        }

        let length = steps.len() - usize::from(is_closed);
        let mut trace = self.machine.trace(length, |step, leaf| steps[step].contains(&leaf));
        if is_closed {
            trace.loop_start = Some(before_loop - 1);
        }
        trace
    }
}
