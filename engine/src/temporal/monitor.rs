//! A circuit that runs beside the system, and leaves it exactly the fair runs that satisfy an LTL formula.
//!
//! Each subformula is *demanded* on some steps. Demands flow from the root to the atoms, where they become
//! constraints; a latch carries each demand that is put off. The monitor guesses only where it cannot see.
//!
//! This is a symbolic tableau as in Clarke, Grumberg and Hamaguchi, "Another look at LTL model checking" (1994), but with
//! implications where they have equivalences, which negation normal form allows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::counter::Counter;
use crate::circuit::chain::Chain;
use crate::circuit::{Aig, Countdown, Formulas, Latch, LeafKind, Lit, Path, PathId, System, vector};

#[derive(Clone, Debug)]
pub struct Monitor {
    pub system: System,
    /// Holds once nothing is demanded any more, so that every continuation satisfies the formula.
    pub done: Lit,
    /// Every run that satisfies the formula can reach `done`.
    pub always_finishes: bool,
    /// It never guesses, so it adds no branching to the system.
    pub is_deterministic: bool,
}

struct Builder<'a> {
    aig: &'a mut Aig,
    formulas: &'a Formulas,
    monitor: Monitor,
    demands: FxHashMap<PathId, Lit>,
    /// The subformulas that may be demanded on more than one step of a run.
    repeated: FxHashSet<PathId>,
}

impl Monitor {
    pub fn new(aig: &mut Aig, formulas: &Formulas, root: PathId) -> Monitor {
        let monitor =
            Monitor { system: System::default(), done: Lit::TRUE, always_finishes: true, is_deterministic: true };
        let mut builder =
            Builder { aig, formulas, monitor, demands: FxHashMap::default(), repeated: FxHashSet::default() };

        let starting = builder.start(root);
        for id in formulas.subpaths(root).into_iter().rev() {
            let demand = builder.demands.get(&id).copied().unwrap_or(Lit::FALSE);
            let starts = starting.contains(&id);
            if demand != Lit::FALSE || starts {
                builder.note_repeats(id, starts && demand != Lit::FALSE);
                builder.pass_on(id, demand, starts);
            }
        }
        builder.monitor
    }
}

impl Builder<'_> {
    /// Demands `root` on the first step. Returns the subformulas whose own latch can carry that demand.
    fn start(&mut self, root: PathId) -> FxHashSet<PathId> {
        let mut starting = FxHashSet::default();
        let mut first_step = None;
        let mut pending = vec![root];

        while let Some(id) = pending.pop() {
            match self.formulas[id] {
                Path::And(a, b) => pending.extend([a, b]),
                Path::Release(never, body) if self.formulas.path_atom(never) == Some(Lit::FALSE) => {
                    self.monitor.done = Lit::FALSE;
                    self.monitor.always_finishes = false;
                    self.repeated.insert(body);
                    self.demand(body, Lit::TRUE);
                }
                Path::Until(..) | Path::Release(..) => {
                    starting.insert(id);
                }
                _ => {
                    let first = *first_step.get_or_insert_with(|| {
                        let latch = Latch::single(self.aig, true);
                        self.carry(latch, Lit::FALSE)
                    });
                    self.demand(id, first);
                }
            }
        }
        starting
    }

    fn demand(&mut self, id: PathId, when: Lit) {
        let demand = self.demands.entry(id).or_insert(Lit::FALSE);
        if *demand != Lit::FALSE {
            self.repeated.insert(id);
        }
        *demand = self.aig.or(*demand, when);
    }

    /// Completes a latch that holds a demand for the next step.
    fn carry(&mut self, latch: Latch, step: Lit) -> Lit {
        self.monitor.system.latches.push(Latch { step: Some(step), ..latch });
        self.monitor.done = self.aig.and(self.monitor.done, !latch.now);
        latch.now
    }

    fn guess(&mut self) -> Lit {
        self.monitor.is_deterministic = false;
        self.aig.add_free(LeafKind::Choice)
    }

    /// Lets `id` meet `demand` where it can. Returns where the demand remains.
    fn unless(&mut self, id: PathId, demand: Lit) -> Lit {
        let met = match self.formulas[id] {
            Path::Atom(lit) => return self.aig.and(demand, !lit),
            Path::And(first, _) if let Some(needed) = self.formulas.path_atom(first) => {
                let guess = self.guess();
                self.aig.and(needed, guess)
            }
            Path::Or(first, _) if let Some(enough) = self.formulas.path_atom(first) => {
                let guess = self.guess();
                self.aig.or(enough, guess)
            }
            _ => self.guess(),
        };

        let tried = self.aig.and(demand, met);
        self.demand(id, tried);
        self.aig.and(demand, !met)
    }

    fn require(&mut self, when: Lit, condition: Lit) {
        let constraint = self.aig.implies(when, condition);
        self.monitor.system.trans.push(constraint);
    }

    /// A latch that remembers whether a formula was promised on the step before, in case the future asks for it.
    /// Returns where the formula is promised, and the latch.
    fn memory(&mut self, init: bool, demand: Lit) -> (Lit, Lit) {
        let guess = self.guess();
        let promised = self.aig.or(demand, guess);
        let latch = Latch { step: Some(promised), ..Latch::single(self.aig, init) };
        self.monitor.system.latches.push(latch);
        (promised, latch.now)
    }

    /// Marks the operands of `id` that may be demanded on more than one step.
    fn note_repeats(&mut self, id: PathId, is_demanded_twice: bool) {
        let path = self.formulas[id];
        if is_demanded_twice || self.repeated.contains(&id) {
            self.repeated.extend(path.operands());
            return;
        }

        match path {
            Path::Yesterday(..) | Path::Since(..) | Path::Triggered(..) => self.repeated.extend(path.operands()),
            Path::Until(hold, _) | Path::Release(_, hold) | Path::Countdown(Countdown { stay: hold, .. }) => {
                self.repeated.insert(hold);
            }
            Path::Atom(_) | Path::And(..) | Path::Or(..) | Path::Next(_) => {}
        }
    }

    /// Counts the steps since the one demand that implies all the others: for a deadline the oldest, else the newest.
    fn count(&mut self, Countdown { stay, exit, last, steps }: Countdown<PathId>, demand: Lit) {
        let pending = Latch::single(self.aig, false);
        let counter = Counter::up_to(self.aig, steps);
        let goes_on = if last == exit { Lit::TRUE } else { !demand };
        let elapsed = counter.value_if(self.aig, goes_on);

        let demand = self.aig.or(demand, pending.now);
        let has_time = vector::below(self.aig, &elapsed, steps.into());
        let expired = self.aig.and(demand, !has_time);
        let running = self.aig.and(demand, has_time);
        self.demand(last, expired);
        let waiting = self.unless(exit, running);
        self.demand(stay, waiting);
        self.carry(pending, waiting);
        self.monitor.system.latches.extend(counter.counting(self.aig, &elapsed, Lit::TRUE, waiting));
    }

    /// Counts the links that the strictest demand has passed: of untils the newest, and of releases the oldest.
    fn follow(&mut self, chain: &Chain, demand: Lit, starts: bool) {
        let Chain { is_strong, stay, passes: [even, odd], rest, .. } = *chain;
        let last_link = chain.links.len() as u32 - 1;
        let pending = Latch::single(self.aig, starts);
        let counter = Counter::up_to(self.aig, last_link);
        let passed = counter.value_if(self.aig, if is_strong { !demand } else { Lit::TRUE });

        // A step on which both conditions hold passes every link.
        let is_new = demand;
        let demand = self.aig.or(demand, pending.now);
        let passes = self.aig.mux(passed[0], odd, even);
        let is_last = !vector::below(self.aig, &passed, last_link.into());
        let passes_last = self.aig.and(passes, is_last);
        let passes_all = self.aig.and(even, odd);
        let is_through = self.aig.or(passes_last, passes_all);
        let mut waiting = self.aig.and(demand, !is_through);

        self.repeated.insert(rest);
        if is_strong {
            // Only new demands may keep the count from ever ending. Each is met if both conditions and the rest recur.
            self.require(waiting, stay);
            self.demand(rest, demand);
            for condition in [is_new, even, odd] {
                let gets_on = self.aig.implies(waiting, condition);
                self.monitor.system.justice.push(gets_on);
            }
        } else {
            let hands_over = self.aig.and(demand, is_through);
            self.demand(rest, hands_over);
            waiting = self.aig.and(waiting, stay);
            self.monitor.always_finishes = false;
        }
        self.carry(pending, waiting);
        self.monitor.system.latches.extend(counter.counting(self.aig, &passed, passes, waiting));
    }

    /// Demands for exact moments do not imply each other, so each takes a latch of its own on every step.
    fn queue(&mut self, Countdown { stay, exit, last, steps }: Countdown<PathId>, demand: Lit) {
        let mut latches = Vec::new();
        for _ in 0..steps {
            if self.aig.has_stopped() {
                return;
            }
            latches.push(Latch::single(self.aig, false));
        }

        let mut ages: Vec<Lit> = [demand].into_iter().chain(latches.iter().map(|latch| latch.now)).collect();
        let expired = ages.pop().expect("the new demand is among the ages");
        self.demand(last, expired);

        let running = self.aig.any(ages.iter().copied());
        let waiting = self.unless(exit, running);
        self.demand(stay, waiting);

        for (latch, age) in latches.into_iter().zip(ages) {
            let step = self.aig.and(age, waiting);
            self.carry(latch, step);
        }
    }

    /// Meets `demand` for `id` by demands on its operands. With `starts`, it is also demanded on the first step.
    fn pass_on(&mut self, id: PathId, demand: Lit, starts: bool) {
        if let Some(chain) = Chain::at(self.formulas, id) {
            return self.follow(&chain, demand, starts);
        }
        match self.formulas[id] {
            Path::Atom(lit) => self.require(demand, lit),
            Path::And(a, b) => {
                self.demand(a, demand);
                self.demand(b, demand);
            }
            Path::Or(a, b) => {
                let remaining = self.unless(a, demand);
                self.demand(b, remaining);
            }
            Path::Next(a) => {
                let latch = Latch::single(self.aig, false);
                let later = self.carry(latch, demand);
                self.demand(a, later);
            }
            Path::Until(hold, goal) => {
                let latch = Latch::single(self.aig, starts);
                let demand = self.aig.or(demand, latch.now);
                let waiting = self.unless(goal, demand);
                self.demand(hold, waiting);
                self.carry(latch, waiting);
                self.monitor.system.justice.push(!latch.now);
            }
            Path::Release(release, hold) => {
                let latch = Latch::single(self.aig, starts);
                let demand = self.aig.or(demand, latch.now);
                self.demand(hold, demand);
                let bound = self.unless(release, demand);
                self.carry(latch, bound);
                self.monitor.always_finishes = false;
            }
            Path::Countdown(countdown) => {
                let is_exact = countdown.last != countdown.stay && countdown.last != countdown.exit;
                if is_exact && self.repeated.contains(&id) {
                    self.queue(countdown, demand);
                } else {
                    self.count(countdown, demand);
                }
            }
            Path::Yesterday(a, at_start) => {
                let (promised, before) = self.memory(at_start, Lit::FALSE);
                self.demand(a, promised);
                self.require(demand, before);
            }
            Path::Since(hold, goal) => {
                let (promised, before) = self.memory(false, demand);
                let earlier = self.unless(goal, promised);
                self.demand(hold, earlier);
                self.require(earlier, before);
            }
            Path::Triggered(release, hold) => {
                let (promised, before) = self.memory(true, demand);
                self.demand(hold, promised);
                let earlier = self.unless(release, promised);
                self.require(earlier, before);
            }
        }
    }
}
