//! The operations on functions. One that outgrows its allowance is run again after collecting and perhaps reordering.

use super::apply::Mode;
use super::handle::{Bdd, Stage, Var};
use super::manager::{Manager, STEP_COST};
use super::store::Edge;
use crate::budget::{Searched, Stop};

impl Manager {
    /// Runs an operation to its end, or until it has taken `max_steps`.
    fn attempt<const N: usize>(
        &mut self,
        operands: [&Bdd; N],
        max_steps: Option<u64>,
        operation: impl Fn(&mut Manager, [Edge; N]) -> Edge,
    ) -> Searched<Option<Bdd>> {
        self.budget.spend(STEP_COST * 2)?;
        self.tidy_if_due()?;
        loop {
            self.limits.last_step = max_steps.map_or(u64::MAX, |steps| self.statistics.steps + steps);
            let result = operation(self, operands.map(Bdd::edge));
            let gave_up = self.statistics.steps > std::mem::replace(&mut self.limits.last_step, u64::MAX);
            if result != Edge::ABANDONED {
                return Ok(Some(self.handle(result)));
            }
            if self.stop.is_some() || gave_up {
                self.partial.clear();
                return self.stop.take().map_or(Ok(None), Err);
            }
            self.make_room()?;
        }
    }

    fn run<const N: usize>(
        &mut self,
        operands: [&Bdd; N],
        operation: impl Fn(&mut Manager, [Edge; N]) -> Edge,
    ) -> Searched<Bdd> {
        self.attempt(operands, None, operation)?.ok_or(Stop::Effort)
    }

    /// The conjunction of `literals`, whose variables must differ.
    pub fn minterm(&mut self, literals: impl IntoIterator<Item = (Var, bool)>) -> Bdd {
        let mut levels: Vec<(u32, bool)> = literals.into_iter().map(|(var, value)| (self.level(var), value)).collect();
        levels.sort_unstable();
        debug_assert!(levels.is_sorted_by(|a, b| a.0 < b.0), "the variables of a minterm differ");

        let mut edge = Edge::TRUE;
        for (level, value) in levels.into_iter().rev() {
            edge = if value {
                self.store.node(level, Edge::FALSE, edge)
            } else {
                self.store.node(level, edge, Edge::FALSE)
            };
        }
        self.handle(edge)
    }

    /// A set of variables, in the form that quantifiers take.
    pub fn cube(&mut self, vars: impl IntoIterator<Item = Var>) -> Bdd {
        self.minterm(vars.into_iter().map(|var| (var, true)))
    }

    /// Whether `f` is a conjunction of variables, none of them negated.
    fn is_cube(&self, f: &Bdd) -> bool {
        let mut edge = f.edge();
        while !edge.is_constant() {
            let node = self.store.open(edge);
            if node.low != Edge::FALSE {
                return false;
            }
            edge = node.high;
        }
        edge == Edge::TRUE
    }

    /// The relational product of `set` and `stage`, renamed as `MODE` says.
    fn through<const MODE: u32>(&mut self, set: &Bdd, stage: &Stage) -> Searched<Bdd> {
        debug_assert!(self.is_cube(&stage.cube));
        self.run([set, &stage.relation, &stage.cube], |manager, [f, g, cube]| manager.product::<MODE>(f, g, cube))
    }

    pub fn and(&mut self, a: &Bdd, b: &Bdd) -> Searched<Bdd> {
        self.run([a, b], |manager, [a, b]| manager.conjoin(a, b))
    }

    /// The conjunction, unless it takes more than about `max_steps` to build.
    pub fn small_and(&mut self, a: &Bdd, b: &Bdd, max_steps: u64) -> Searched<Option<Bdd>> {
        self.attempt([a, b], Some(max_steps), |manager, [a, b]| manager.conjoin(a, b))
    }

    pub fn or(&mut self, a: &Bdd, b: &Bdd) -> Searched<Bdd> {
        Ok(self.and(&a.not(), &b.not())?.not())
    }

    pub fn minus(&mut self, a: &Bdd, b: &Bdd) -> Searched<Bdd> {
        self.and(a, &b.not())
    }

    pub fn ite(&mut self, select: &Bdd, then: &Bdd, otherwise: &Bdd) -> Searched<Bdd> {
        self.run([select, then, otherwise], |manager, [f, g, h]| manager.choose(f, g, h))
    }

    pub fn exists(&mut self, f: &Bdd, cube: &Bdd) -> Searched<Bdd> {
        self.and_exists(f, &Stage { relation: Bdd::TRUE, cube: cube.clone() })
    }

    pub fn and_exists(&mut self, set: &Bdd, stage: &Stage) -> Searched<Bdd> {
        self.through::<{ Mode::PLAIN }>(set, stage)
    }

    /// As `and_exists`, and the next variable of each slot in the cube becomes the current one.
    pub fn forward(&mut self, set: &Bdd, stage: &Stage) -> Searched<Bdd> {
        self.through::<{ Mode::FORWARD }>(set, stage)
    }

    /// As `and_exists`, with `set` read in the next state wherever the cube has a next variable.
    pub fn backward(&mut self, set: &Bdd, stage: &Stage) -> Searched<Bdd> {
        self.through::<{ Mode::BACKWARD }>(set, stage)
    }

    /// `set` read in the next state, wherever `cube` has a next variable.
    pub fn primed(&mut self, set: &Bdd, cube: &Bdd) -> Searched<Bdd> {
        debug_assert!(self.is_cube(cube));
        self.run([set, cube], |manager, [f, cube]| manager.prime(f, cube))
    }

    /// A function that agrees with `f` wherever `care` holds, and is usually smaller: Coudert and Madre's restrict.
    pub fn restrict(&mut self, f: &Bdd, care: &Bdd) -> Searched<Bdd> {
        self.run([f, care], |manager, [f, care]| manager.simplify(f, care))
    }

    pub fn intersects(&mut self, a: &Bdd, b: &Bdd) -> Searched<bool> {
        Ok(self.run([a, b], |manager, [a, b]| manager.meet(a, b))?.is_true())
    }
}
