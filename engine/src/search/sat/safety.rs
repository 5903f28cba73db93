//! A machine with a bad state, whose initial states are a plain cube.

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

impl Safety {
    pub fn reach(mut machine: Machine, bad: impl FnOnce(&mut Machine) -> Lit) -> Safety {
        let mut bad = bad(&mut machine);
        let (mut initial, rest) = machine.split_init();
        if rest != Lit::TRUE {
            let started = machine.delayed(Lit::TRUE);
            let is_legal = machine.aig.or(started, rest);
            (bad, machine.step) = (machine.aig.and(bad, is_legal), machine.aig.and(machine.step, is_legal));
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
        let sticky = |machine: &mut Machine, lit: Lit| {
            let (index, before) = machine.add_latch();
            machine.latches[index].1 = machine.aig.or(before, lit);
            (before, machine.latches[index].1)
        };
        let (has_begun, in_loop) = sticky(&mut machine, begins);
        let seen = |machine: &mut Machine, lit: Lit| {
            let counts = machine.aig.and(in_loop, lit);
            sticky(machine, counts).0
        };
        let mut conditions = vec![has_begun];
        conditions.extend(justice.into_iter().map(|lit| seen(&mut machine, lit)));
        for (demand, answer) in compassion {
            let (demanded, answered) = (seen(&mut machine, demand), seen(&mut machine, answer));
            conditions.push(machine.aig.implies(demanded, answered));
        }
        for now in state {
            let (index, copy) = machine.add_latch();
            machine.latches[index].1 = machine.aig.mux(has_begun, copy, now);
            conditions.push(machine.aig.same(copy, now));
        }
        let closed = machine.aig.all(conditions);
        Safety { lasso: Some((has_begun, closed)), ..Safety::reach(machine, |machine| machine.aig.or(closed, done)) }
    }

    pub fn trace(&self, witness: &Witness) -> BitTrace {
        let Machine { aig, latches, .. } = &self.machine;
        let (mut valuation, mut steps) = (Valuation::default(), Vec::<FxHashSet<Lit>>::new());
        let mut state: Vec<Lit> = witness[0]
            .iter()
            .chain(&self.initial)
            .copied()
            .filter(|&lit| !self.machine.is_input(lit) && !lit.is_negated())
            .collect();
        let (mut before_loop, mut is_closed) = (0, false);
        for inputs in witness {
            state.extend(inputs.iter().filter(|&&leaf| self.machine.is_input(leaf)));
            valuation.restart(aig);
            state.iter().for_each(|&leaf| valuation.set(leaf, true));
            steps.push(state.iter().copied().collect());
            if let Some((has_begun, closed)) = self.lasso {
                before_loop += usize::from(!valuation.get(aig, has_begun));
                is_closed = valuation.get(aig, closed);
            }
            state = latches.iter().filter(|latch| valuation.get(aig, latch.1)).map(|latch| latch.0).collect();
        }
        let trace = self.machine.trace(steps.len() - usize::from(is_closed), |step, leaf| steps[step].contains(&leaf));
        BitTrace { loop_start: is_closed.then(|| before_loop - 1), ..trace }
    }
}
