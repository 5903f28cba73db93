//! LTL on the runs of one fixed shape, as a circuit over the value of each signal at each position.
//!
//! Fixpoints take two passes around the loop, as in Latvala, Biere, Heljanko and Junttila, "Simple bounded LTL model
//! checking" (2004).
//!
//! With a [`Clock`], a position stands for any number of steps, and the circuit is as small for a bound of a million as
//! for one of twenty. Its value for a formula then says that this holds on each of those steps. That is enough for the
//! formula to hold, since it is in negation normal form, but a run may have to be cut into more positions to show it.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::pool::{Claim, Members};
use super::shape::{Gap, Shape, Stretch};
use crate::budget::{Meter, Searched};
use crate::circuit::chain::Chain;
use crate::circuit::{Aig, Countdown, Formulas, Latch, LeafKind, Lit, Path, PathId};
use crate::stack::deep;

/// The work that it takes to make the literal for one position.
const WORK_PER_POSITION: u64 = 20;

/// A literal for each position.
type Column = Rc<[Lit]>;

/// Makes the column of a leaf of the source graph. With constants, the circuit folds to its value.
type Leaves<'a> = dyn FnMut(&mut Aig, Lit) -> Vec<Lit> + 'a;

/// Says how many steps the positions stand for.
pub(super) enum Clock<'a> {
    Fixed(&'a Stretch),
    /// That is still open. Each gap that is asked about has a literal, and the circuit is monotone in those.
    Open(BTreeMap<Gap, Lit>),
}

pub(super) struct Lasso<'a> {
    pub aig: Aig,
    /// Without one, each position is one step.
    pub clock: Option<Clock<'a>>,
    shape: Shape,
    source: &'a Aig,
    formulas: &'a Formulas,
    leaves: Box<Leaves<'a>>,
    gates: FxHashMap<usize, Column>,
    /// With each column, the condition that what the formula remembers repeats with the loop.
    paths: FxHashMap<PathId, (Column, Lit)>,
    meter: &'a Meter,
}

/// Leaves that may have any value at each position of `shape`.
pub(super) fn free_leaves(shape: Shape) -> impl FnMut(&mut Aig, Lit) -> Vec<Lit> {
    move |aig, _| (0..shape.len()).map(|_| aig.add_free(LeafKind::Choice)).collect()
}

impl<'a> Lasso<'a> {
    pub fn new(
        members: &'a Members,
        shape: Shape,
        clock: Option<Clock<'a>>,
        meter: &'a Meter,
        leaves: impl FnMut(&mut Aig, Lit) -> Vec<Lit> + 'a,
    ) -> Self {
        debug_assert!(shape.period > 0, "a lasso has a loop");
        Lasso {
            aig: Aig::default(),
            clock,
            shape,
            source: &members.circuit.aig,
            formulas: &members.circuit.formulas,
            leaves: Box::new(leaves),
            gates: FxHashMap::from_iter([(0, vec![Lit::FALSE; shape.len()].into())]),
            paths: FxHashMap::default(),
            meter,
        }
    }

    /// The condition that the run meets `claim`.
    pub fn meets(&mut self, members: &Members, claim: Claim) -> Searched<Lit> {
        let member = &members[claim.formula];
        for latch in &member.latches {
            self.link(latch)?;
        }

        let (values, repeats) = self.path(members.path(claim))?;
        let mut parts = vec![self.aig.and(values[0], repeats)];
        for latch in &member.latches {
            parts.push(self.obeys(latch)?);
        }
        for bounds in &member.bounds {
            let is_inside = self.signed(bounds.now)?;
            parts.push(self.aig.all(is_inside.iter().copied()));
        }
        Ok(self.aig.all(parts))
    }

    /// The column of a node, whatever the sign of `lit`.
    pub fn node(&mut self, lit: Lit) -> Searched<Column> {
        if let Some(known) = self.gates.get(&lit.node()) {
            return Ok(known.clone());
        }
        let column = match self.source.operands(lit) {
            Some((left, right)) => {
                let a = deep(|| self.node(left))?;
                let b = deep(|| self.node(right))?;
                self.column(|this, at| {
                    this.aig.and(a[at].negated_if(left.is_negated()), b[at].negated_if(right.is_negated()))
                })?
            }
            None => (self.leaves)(&mut self.aig, lit.positive()).into(),
        };
        self.gates.insert(lit.node(), column.clone());
        Ok(column)
    }

    fn charge(&self) -> Searched<()> {
        self.meter.spend(self.shape.len() as u64 * WORK_PER_POSITION)
    }

    fn column(&mut self, mut value: impl FnMut(&mut Self, usize) -> Lit) -> Searched<Column> {
        self.charge()?;
        Ok((0..self.shape.len()).map(|at| value(self, at)).collect())
    }

    fn signed(&mut self, lit: Lit) -> Searched<Column> {
        Ok(self.node(lit)?.iter().map(|value| value.negated_if(lit.is_negated())).collect())
    }

    fn has_gap(&mut self, gap: Gap) -> Lit {
        // Each position has at least one step.
        let moves = gap.to as i64 - gap.from as i64;
        if moves >= 0 && gap.most < moves {
            return Lit::FALSE;
        }
        if moves <= 0 && gap.most >= moves {
            return Lit::TRUE;
        }

        match &mut self.clock {
            None => Lit::constant(moves <= gap.most),
            Some(Clock::Fixed(stretch)) => Lit::constant(stretch.has(gap)),
            Some(Clock::Open(gaps)) => *gaps.entry(gap).or_insert_with(|| self.aig.add_free(LeafKind::Choice)),
        }
    }

    /// The condition that `lit` holds, or that position `at` is a single step.
    fn unless_single(&mut self, at: usize, lit: Lit) -> Lit {
        let is_single = self.has_gap(Gap { from: at, to: at + 1, most: 1 });
        self.aig.or(is_single, lit)
    }

    /// Makes the next leaf of `latch` look one position ahead. It must come before anything reads that leaf.
    fn link(&mut self, latch: &Latch) -> Searched<()> {
        let now = self.node(latch.now)?;
        let later = self.column(|this, at| now[this.shape.position(at + 1)])?;
        self.gates.insert(latch.next.node(), later);
        Ok(())
    }

    /// The condition that `latch` takes the values that its functions give it.
    fn obeys(&mut self, latch: &Latch) -> Searched<Lit> {
        let now = self.node(latch.now)?;
        let later = self.node(latch.next)?;
        let mut parts = Vec::new();
        if let Some(init) = latch.init {
            let init = self.signed(init)?;
            parts.push(self.aig.same(now[0], init[0]));
        }
        if let Some(step) = latch.step {
            let step = self.signed(step)?;
            parts.extend((0..now.len()).map(|at| self.aig.same(later[at], step[at])));
        }

        // The steps of a position are alike only if they all have the same next state.
        if self.clock.is_some() {
            for at in 0..now.len() {
                let stays = self.aig.same(now[at], later[at]);
                parts.push(self.unless_single(at, stays));
            }
        }
        Ok(self.aig.all(parts))
    }

    fn path(&mut self, id: PathId) -> Searched<(Column, Lit)> {
        if let Some(known) = self.paths.get(&id) {
            return Ok(known.clone());
        }
        if let Some(chain) = Chain::at(self.formulas, id) {
            // A run that passes more links than it has positions goes round its loop for them, and can do so forever.
            let spare_pairs = chain.links.len().saturating_sub(self.shape.len() + 3) / 2;
            if spare_pairs > 0 {
                return self.path(chain.links[2 * spare_pairs]);
            }
        }

        let path = self.formulas[id];
        let mut args = Vec::new();
        let mut repeats = Lit::TRUE;
        for operand in path.operands() {
            let (values, operand_repeats) = deep(|| self.path(operand))?;
            args.push(values);
            repeats = self.aig.and(repeats, operand_repeats);
        }

        let values = match path {
            Path::Atom(lit) => self.signed(lit)?,
            Path::And(..) => self.column(|this, at| this.aig.and(args[0][at], args[1][at]))?,
            Path::Or(..) => self.column(|this, at| this.aig.or(args[0][at], args[1][at]))?,
            Path::Next(_) => {
                self.column(|this, at| this.shifted(&args[0], at, args[0][this.shape.position(at + 1)]))?
            }
            Path::Countdown(timed) if self.clock.is_some() => {
                self.column(|this, at| this.countdown_by_clock(timed.steps.into(), &args, at))?
            }
            Path::Countdown(timed) => self.countdown(timed, &args)?,
            Path::Until(..) | Path::Release(..) => self.waiting(path, &args)?,
            Path::Yesterday(..) | Path::Since(..) | Path::Triggered(..) => {
                let (values, closes) = self.looking_back(path, &args)?;
                repeats = self.aig.and(repeats, closes);
                values
            }
        };
        self.paths.insert(id, (values.clone(), repeats));
        Ok((values, repeats))
    }

    /// That `values` hold one step on, or back, from each step of a position. From one end, that is `beside`.
    fn shifted(&mut self, values: &Column, at: usize, beside: Lit) -> Lit {
        let inside = self.unless_single(at, values[at]);
        self.aig.and(inside, beside)
    }

    /// The value of an until or a since at one position, from its value `beyond`. Their duals negate every value.
    fn unfolded(&mut self, path: Path, args: &[Column], at: usize, beyond: Lit) -> Lit {
        let is_dual = matches!(path, Path::Release(..) | Path::Triggered(..));
        let waits = self.aig.and(args[0][at].negated_if(is_dual), beyond.negated_if(is_dual));
        self.aig.or(args[1][at].negated_if(is_dual), waits).negated_if(is_dual)
    }

    fn waiting(&mut self, path: Path, args: &[Column]) -> Searched<Column> {
        self.charge()?;
        let length = self.shape.len();
        let mut values = vec![Lit::FALSE; length];

        // A first pass around the loop finds the value at its start, which its last position needs.
        let mut beyond = Lit::constant(matches!(path, Path::Release(..)));
        for at in (0..length).chain(self.shape.stem..length).rev() {
            beyond = self.unfolded(path, args, at, beyond);
            values[at] = beyond;
        }
        Ok(values.into())
    }

    /// The column of a past operator, and the condition that its memory repeats with the loop.
    fn looking_back(&mut self, path: Path, args: &[Column]) -> Searched<(Column, Lit)> {
        let mut memory = vec![Lit::constant(matches!(path, Path::Triggered(..) | Path::Yesterday(_, true)))];
        let values = self.column(|this, at| {
            let before = memory[at];
            if let Path::Yesterday(..) = path {
                memory.push(args[0][at]);
                return this.shifted(&args[0], at, before);
            }
            memory.push(this.unfolded(path, args, at, before));
            memory[at + 1]
        })?;
        Ok((values, self.aig.same(memory[self.shape.stem], memory[self.shape.len()])))
    }

    /// Covers the steps by stretches of 1, 2, 4 and so on.
    fn countdown(&mut self, timed: Countdown<PathId>, args: &[Column]) -> Searched<Column> {
        let shape = self.shape;
        let mut stays = args[0].clone();
        let mut exits = args[1].clone();
        let mut values = args[2].clone();

        // Where it only matters whether something comes in time, one pass over the whole run has seen everything.
        let mut steps = timed.steps as usize;
        if timed.last == timed.exit || timed.last == timed.stay {
            steps = steps.min(shape.len().next_power_of_two());
        }

        for power in 0..=steps.ilog2() {
            let later = |at: usize| shape.position(at + (1 << power));
            let mut extended = |rest: &Column| {
                self.column(|this, at| {
                    let waits = this.aig.and(stays[at], rest[later(at)]);
                    this.aig.or(exits[at], waits)
                })
            };
            if steps >> power & 1 == 1 {
                values = extended(&values)?;
            }
            exits = extended(&exits)?;
            stays = self.column(|this, at| this.aig.and(stays[at], stays[later(at)]))?;
        }
        Ok(values)
    }

    /// That a countdown holds from every step of position `at`. It follows them for one whole turn of the loop.
    fn countdown_by_clock(&mut self, steps: i64, args: &[Column], at: usize) -> Lit {
        let [stay, exit, last] = args else { unreachable!("a countdown has three operands") };
        let horizon = at.max(self.shape.stem) + self.shape.period;
        let have_all_expired = |moves| Gap { from: moves, to: at + 1, most: -steps };

        // What is still running then may expire anywhere in the loop.
        let is_over = self.has_gap(have_all_expired(horizon));
        let may_expire = self.aig.all(last[self.shape.stem..].iter().copied());
        let mut is_met = self.aig.or(is_over, may_expire);

        for moves in (at..horizon).rev() {
            let position = self.shape.position(moves);
            let is_over = self.has_gap(have_all_expired(moves));
            let none_expires = self.has_gap(Gap { from: at, to: moves + 1, most: steps });

            let expiring_are_met = self.aig.or(none_expires, last[position]);
            let waits = self.aig.and(stay[position], is_met);
            let running_are_met = self.aig.or(exit[position], waits);
            let both = self.aig.and(expiring_are_met, running_are_met);
            is_met = self.aig.or(is_over, both);
        }
        is_met
    }
}
