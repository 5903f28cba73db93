//! LTL on the runs of one fixed shape, as a circuit over the value of each signal on each step.
//!
//! Fixpoints take two passes around the loop, as in Latvala, Biere, Heljanko and Junttila, "Simple bounded LTL model
//! checking" (2004).

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::circuit::chain::Chain;
use crate::circuit::{Aig, Countdown, Formulas, Latch, Lit, Path, PathId};
use crate::stack::deep;

/// A run of `stem` steps, and then a loop of `period` steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub stem: usize,
    pub period: usize,
}

impl Shape {
    pub fn len(self) -> usize {
        self.stem + self.period
    }

    /// The position of any step, however late.
    pub fn position(self, step: usize) -> usize {
        if step < self.len() { step } else { self.stem + (step - self.stem) % self.period }
    }
}

/// A literal for each position.
type Column = Rc<[Lit]>;

/// Makes the column of a leaf of the source graph. With constants, the circuit folds to its value.
type Leaves<'a> = dyn FnMut(&mut Aig, Lit) -> Vec<Lit> + 'a;

pub struct Lasso<'a> {
    pub aig: Aig,
    shape: Shape,
    source: &'a Aig,
    formulas: &'a Formulas,
    leaves: Box<Leaves<'a>>,
    gates: FxHashMap<usize, Column>,
    /// With each column, the condition that what the formula remembers repeats with the loop.
    paths: FxHashMap<PathId, (Column, Lit)>,
}

impl<'a> Lasso<'a> {
    pub fn new(
        source: &'a Aig,
        formulas: &'a Formulas,
        shape: Shape,
        leaves: impl FnMut(&mut Aig, Lit) -> Vec<Lit> + 'a,
    ) -> Self {
        debug_assert!(shape.period > 0, "a lasso has a loop");
        let gates = FxHashMap::from_iter([(0, vec![Lit::FALSE; shape.len()].into())]);
        Lasso {
            aig: Aig::default(),
            shape,
            source,
            formulas,
            leaves: Box::new(leaves),
            gates,
            paths: FxHashMap::default(),
        }
    }

    fn column(&mut self, mut value: impl FnMut(&mut Aig, usize) -> Lit) -> Column {
        (0..self.shape.len()).map(|at| value(&mut self.aig, at)).collect()
    }

    /// The column of a node, whatever the sign of `lit`.
    pub fn node(&mut self, lit: Lit) -> Column {
        if let Some(known) = self.gates.get(&lit.node()) {
            return known.clone();
        }
        let column = match self.source.operands(lit) {
            Some((left, right)) => {
                let (a, b) = deep(|| (self.node(left), self.node(right)));
                self.column(|aig, at| {
                    aig.and(a[at].negated_if(left.is_negated()), b[at].negated_if(right.is_negated()))
                })
            }
            None => (self.leaves)(&mut self.aig, lit.positive()).into(),
        };
        self.gates.insert(lit.node(), column.clone());
        column
    }

    fn signed(&mut self, lit: Lit) -> Column {
        self.node(lit).iter().map(|value| value.negated_if(lit.is_negated())).collect()
    }

    /// The condition that `lit` holds on every step.
    pub fn always(&mut self, lit: Lit) -> Lit {
        let values = self.signed(lit);
        self.aig.all(values.iter().copied())
    }

    /// Makes the next leaf of `latch` look one step ahead. It must come before anything reads that leaf.
    pub fn link(&mut self, latch: &Latch) {
        let now = self.node(latch.now);
        let shape = self.shape;
        let later = self.column(|_, at| now[shape.position(at + 1)]);
        self.gates.insert(latch.next.node(), later);
    }

    /// The condition that `latch` takes the values that its functions give it.
    pub fn obeys(&mut self, latch: &Latch) -> Lit {
        let now = self.node(latch.now);
        let mut parts = Vec::new();
        if let Some(init) = latch.init.map(|init| self.signed(init)) {
            parts.push(self.aig.same(now[0], init[0]));
        }
        if let Some(step) = latch.step.map(|step| self.signed(step)) {
            parts.extend((0..now.len()).map(|at| self.aig.same(now[self.shape.position(at + 1)], step[at])));
        }
        self.aig.all(parts)
    }

    /// The condition that the run satisfies `id`.
    pub fn holds(&mut self, id: PathId) -> Lit {
        let (values, repeats) = self.path(id);
        self.aig.and(values[0], repeats)
    }

    fn path(&mut self, id: PathId) -> (Column, Lit) {
        if let Some(known) = self.paths.get(&id) {
            return known.clone();
        }

        let shape = self.shape;
        if let Some(chain) = Chain::at(self.formulas, id) {
            // A run that passes more links than it has steps goes round its loop for them, and can do so forever.
            let spare_pairs = chain.links.len().saturating_sub(shape.len() + 3) / 2;
            if spare_pairs > 0 {
                return self.path(chain.links[2 * spare_pairs]);
            }
        }

        let path = self.formulas[id];
        let (args, repeats): (Vec<Column>, Vec<Lit>) =
            deep(|| path.operands().map(|operand| self.path(operand)).unzip());
        let mut repeats = self.aig.all(repeats);

        // Release and triggered are until and since with every value negated.
        let is_dual = matches!(path, Path::Release(..) | Path::Triggered(..));
        let unfold = |aig: &mut Aig, at: usize, beyond: Lit| {
            let waits = aig.and(args[0][at].negated_if(is_dual), beyond.negated_if(is_dual));
            aig.or(args[1][at].negated_if(is_dual), waits).negated_if(is_dual)
        };

        let values = match path {
            Path::Atom(lit) => self.signed(lit),
            Path::And(..) => self.column(|aig, at| aig.and(args[0][at], args[1][at])),
            Path::Or(..) => self.column(|aig, at| aig.or(args[0][at], args[1][at])),
            Path::Next(_) => self.column(|_, at| args[0][shape.position(at + 1)]),
            Path::Countdown(timed) => self.countdown(timed, &args),
            Path::Until(..) | Path::Release(..) => {
                // A first pass around the loop finds the value at its start, which its last step needs.
                let mut values = vec![Lit::FALSE; shape.len()];
                let mut beyond = Lit::constant(is_dual);
                for at in (0..shape.len()).chain(shape.stem..shape.len()).rev() {
                    beyond = unfold(&mut self.aig, at, beyond);
                    values[at] = beyond;
                }
                values.into()
            }
            Path::Yesterday(..) | Path::Since(..) | Path::Triggered(..) => {
                let mut memory = vec![Lit::constant(is_dual || matches!(path, Path::Yesterday(_, true)))];
                let is_shift = args.len() == 1;
                for at in 0..shape.len() {
                    memory.push(if is_shift { args[0][at] } else { unfold(&mut self.aig, at, memory[at]) });
                }
                let closes = self.aig.same(memory[shape.stem], memory[shape.len()]);
                repeats = self.aig.and(repeats, closes);
                memory[usize::from(!is_shift)..][..shape.len()].into()
            }
        };
        self.paths.insert(id, (values.clone(), repeats));
        (values, repeats)
    }

    /// Covers the steps by stretches of 1, 2, 4 and so on.
    fn countdown(&mut self, timed: Countdown<PathId>, args: &[Column]) -> Column {
        let shape = self.shape;
        let mut stays = args[0].clone();
        let mut exits = args[1].clone();
        let mut values = args[2].clone();

        // Where it only matters whether something comes in time, one pass over the whole run has seen everything.
        let is_monotone = timed.last == timed.exit || timed.last == timed.stay;
        let steps = if is_monotone {
            (timed.steps as usize).min(shape.len().next_power_of_two())
        } else {
            timed.steps as usize
        };

        for power in 0..=steps.ilog2() {
            let later = |at: usize| shape.position(at + (1 << power));
            let mut extended = |rest: &Column| {
                self.column(|aig, at| {
                    let waits = aig.and(stays[at], rest[later(at)]);
                    aig.or(exits[at], waits)
                })
            };
            if steps >> power & 1 == 1 {
                values = extended(&values);
            }
            exits = extended(&exits);
            stays = self.column(|aig, at| aig.and(stays[at], stays[later(at)]));
        }
        values
    }
}
