//! Which LTL formulas can hold together, over a model's variables and without its behaviour.
//!
//! A SAT solver looks for a run of one fixed shape. Where there is none, a minimal set of formulas is to blame, and
//! that is small enough for the complete engines: they either prove the conflict, or say which shape it takes.

mod repair;

use rustc_hash::{FxHashMap, FxHashSet};

use self::repair::{Attempt, Signals};
use super::{Checker, Lowered, Options};
use crate::budget::{Budget, Searched, Stop};
use crate::circuit::{Latch, LeafKind, Lit, Path, PathId, Valuation, Walker};
use crate::model::{Checked, Formula, Model, Trace};
use crate::reduce::Cones;
use crate::replay::Timeline;
use crate::search::{Answer, Evidence, Shape};
use crate::syntax::ast::Role;
use crate::syntax::{Expr, Op};

/// Up to this many steps, trying a longer run is cheaper than asking the complete engines.
const CHEAP_LENGTH: usize = 64;
/// Up to this many, every shorter run is tried for a tidy example.
const TIDY_LENGTH: usize = 16;

/// That the formula with this index holds, or that it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Claim {
    pub formula: usize,
    pub holds: bool,
}

impl Claim {
    pub fn that(formula: usize) -> Claim {
        Claim { formula, holds: true }
    }

    pub fn against(formula: usize) -> Claim {
        Claim { formula, holds: false }
    }
}

/// A run that meets some claims. [`Theory::trace`] spells it out.
pub struct Example {
    changes: Signals,
    base: std::rc::Rc<Signals>,
}

pub enum Satisfied {
    By(Example),
    /// No run does. These formulas of the pool are to blame, and none of them can be left out.
    Never(Vec<usize>),
}

/// A formula with what it reads.
struct Member {
    expr: Expr,
    /// For each value of [`Claim::holds`].
    paths: [PathId; 2],
    latches: Vec<Latch>,
    bounds: Vec<Lit>,
    /// The leaves of its signals.
    leaves: Vec<Lit>,
}

pub struct Theory {
    /// The variables, all of them state variables.
    model: Model,
    /// In its model they are inputs where they can be, so that its searches have only monitors for state.
    checker: Checker,
    members: Vec<Member>,
    readers: FxHashMap<Lit, Vec<usize>>,
    /// The run from which a search starts, and the claims known to be true or false of it.
    base: std::rc::Rc<Signals>,
    on_base: FxHashMap<Claim, bool>,
    /// Whether examples should be as short and as quiet as can be, at some cost in time.
    pub is_tidy: bool,
}

impl Model {
    /// The same names and types, with any value allowed on any step.
    pub fn without_behaviour(mut self) -> Model {
        (self.assignments, self.constraints, self.compassion, self.properties) = Default::default();
        self.variables.iter_mut().for_each(|variable| variable.role = Role::State);
        self
    }
}

impl Theory {
    /// `formulas` are in LTL, and were resolved against `model`. Claims refer to them by index.
    pub fn new(model: Model, formulas: &[Formula], options: Options) -> Checked<Theory> {
        let model = model.without_behaviour();
        let mut ahead = Vec::new();
        for expr in formulas.iter().map(Formula::expr).chain(model.defines.iter().map(|define| &define.body)) {
            expr.visit(&mut |part| ahead.extend((*part.op() == Op::NextState).then(|| part.clone())));
        }
        let (remembered, mut free) = (model.support(&ahead), model.clone());
        model
            .variable_ids()
            .filter(|var| !remembered.contains(var))
            .for_each(|var| free.variables[var.index()].role = Role::Input);
        let mut checker = Checker::new(free, Options { progress: None, ..options })?;
        let queries = checker.prepare(formulas)?;
        checker.planner.expected.clear();

        let Checker { aig, system, .. } = &checker;
        let (mut cones, mut walker) = (Cones::new(aig, system), Walker::default());
        let nothing = cones.of_constraints(false);
        let mut member = |query: &super::Query| {
            let Lowered::Ltl { holds, fails, .. } = query.lowered else { return None };
            let atoms = checker.formulas.path_atoms(holds);
            let latches: Vec<Latch> =
                cones.grown(&nothing, atoms.iter().copied()).ones().map(|at| system.latches[at]).collect();
            let registers: FxHashSet<u32> =
                latches.iter().filter_map(|latch| Some(aig.leaf(latch.now)?.register)).collect();
            let bounds = system
                .bounds
                .iter()
                .filter(|bounds| registers.contains(&bounds.register))
                .map(|bounds| bounds.now)
                .collect();
            let roots =
                atoms.into_iter().chain(latches.iter().flat_map(|latch| [latch.now].into_iter().chain(latch.step)));
            let leaves = walker
                .leaves(aig, roots)
                .into_iter()
                .filter(|(_, leaf)| leaf.kind != LeafKind::Next)
                .map(|(lit, _)| lit);
            Some(Member {
                expr: query.formula.expr().clone(),
                paths: [fails, holds],
                leaves: leaves.collect(),
                latches,
                bounds,
            })
        };
        let not_linear =
            |query: &super::Query| vec![crate::source::Diagnostic::new(query.formula.expr().span(), "this is not LTL")];
        let members: Vec<Member> =
            queries.iter().map(|query| member(query).ok_or_else(|| not_linear(query))).collect::<Checked<_>>()?;
        let mut readers = FxHashMap::<Lit, Vec<usize>>::default();
        for (index, member) in members.iter().enumerate() {
            member.leaves.iter().for_each(|&leaf| readers.entry(leaf).or_default().push(index));
        }
        Ok(Theory {
            model,
            checker,
            members,
            readers,
            base: Signals::quiet().into(),
            on_base: FxHashMap::default(),
            is_tidy: false,
        })
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn options_mut(&mut self) -> &mut Options {
        &mut self.checker.options
    }

    /// Equal for formulas that differ only in how they are written.
    pub fn fingerprint(&self, formula: usize) -> impl Eq + std::hash::Hash + use<> {
        self.members[formula].paths[1]
    }

    /// Whether some run meets all of `goals`, and every formula of `pool`.
    pub fn satisfy(&mut self, goals: &[Claim], pool: &[usize]) -> Searched<Satisfied> {
        let (budget, started) = (self.checker.options.budget(), std::time::Instant::now());
        let mut claims: Vec<Claim> =
            goals.iter().copied().chain(pool.iter().map(|&formula| Claim::that(formula))).collect();
        self.judge_base(&claims);
        let mut shape = self.base.shape;
        if !self.is_tidy && self.base.is_quiet() {
            shape = Shape { stem: 2, period: 2 };
        }
        loop {
            let blamed = match self.repair(&claims, shape, &budget)? {
                Attempt::Found(changes) if self.is_tidy && self.base.is_quiet() => {
                    let changes = self.shortest(&claims, shape, &budget)?.unwrap_or(changes);
                    return Ok(Satisfied::By(Example { changes, base: self.base.clone() }));
                }
                Attempt::Found(changes) => return Ok(Satisfied::By(Example { changes, base: self.base.clone() })),
                Attempt::Blamed(blamed) => self.minimal(goals, blamed, shape, &budget)?,
            };
            let suspects = [goals, &blamed].concat();
            match self.shape_for(&suspects, shape, &budget, started)? {
                Some(larger) => shape = larger,
                None => return Ok(Satisfied::Never(blamed.into_iter().map(|claim| claim.formula).collect())),
            }
            // What was hard to meet once is best met first.
            claims.sort_by_key(|claim| !suspects.contains(claim));
        }
    }

    /// A run of the smallest shape that has one, if that is smaller than `known`.
    fn shortest(&self, claims: &[Claim], known: Shape, budget: &Budget) -> Searched<Option<Signals>> {
        let shapes = (1..=known.len().min(TIDY_LENGTH))
            .flat_map(|length| (1..=length).map(move |period| Shape { stem: length - period, period }));
        for shape in shapes.filter(|shape| shape.period <= known.period) {
            if self.fits(claims, shape, budget)?
                && let Attempt::Found(changes) = self.repair(claims, shape, budget)?
            {
                return Ok(Some(changes));
            }
        }
        Ok(None)
    }

    /// A shape for `claims` that also fits every run of the shape `known`. `None` if no run at all meets them.
    fn shape_for(
        &mut self,
        claims: &[Claim],
        known: Shape,
        budget: &Budget,
        started: std::time::Instant,
    ) -> Searched<Option<Shape>> {
        let longer = |stem: usize, turns: usize| Shape { stem: known.stem.max(stem), period: known.period * turns };
        let guesses = [longer((known.stem * 2).max(2), 2), longer((known.stem * 4).max(6), 4)];
        for guess in guesses.into_iter().filter(|guess| guess.len() <= CHEAP_LENGTH) {
            if self.fits(claims, guess, budget)? {
                return Ok(Some(guess));
            }
        }
        let Some(found) = self.decide(claims, started)? else { return Ok(None) };
        // The found run fits the last of these, with room for what looks back to settle.
        let turns = (1..).find(|turns| (known.period * turns).is_multiple_of(found.period)).unwrap_or(1);
        let stem = (known.stem * 2).max(found.len());
        for turns in [1, 2, 3].into_iter().filter(|&fewer| fewer < turns) {
            if self.fits(claims, longer(stem, turns), budget)? {
                return Ok(Some(longer(stem, turns)));
            }
        }
        Ok(Some(longer(stem, turns)))
    }

    /// The shape of a run that meets `claims`, by the complete engines.
    fn decide(&mut self, claims: &[Claim], started: std::time::Instant) -> Searched<Option<Shape>> {
        let checker = &mut self.checker;
        let anything = checker.formulas.path(&mut checker.aig, Path::Atom(Lit::TRUE));
        let paths = claims.iter().map(|claim| self.members[claim.formula].paths[usize::from(claim.holds)]);
        let all = paths.fold(anything, |so_far, path| checker.formulas.path(&mut checker.aig, Path::And(so_far, path)));
        let request = checker.request_run(None, Some(all), checker.formulas.path_atoms(all), Evidence::Lasso);
        let (tasks, timeout) = (checker.place(vec![Ok(request)], Evidence::Lasso), checker.options.timeout);
        checker.options.timeout = timeout.map(|timeout| timeout.saturating_sub(started.elapsed()));
        let answer = checker.run(checker.options.engine, tasks).swap_remove(0);
        checker.options.timeout = timeout;
        checker.forget_views();
        match answer?.0 {
            Answer::No => Ok(None),
            Answer::Yes(Some(run)) if let Some(stem) = run.loop_start => {
                Ok(Some(Shape { stem, period: run.steps.len() - stem }))
            }
            _ => Err(Stop::Internal("an engine found a run without a loop".to_string())),
        }
    }

    /// Makes later searches start from `example`. They are quick where a few of its signals have to change.
    pub fn start_from(&mut self, example: &Example) {
        self.base = example.changes.over(&example.base).into();
        self.on_base.clear();
    }

    /// The run in the model's values. It is replayed against `claims` first.
    pub fn trace(&self, example: &Example, claims: impl IntoIterator<Item = Claim>) -> Searched<Trace> {
        let (Checker { aig, encoder, .. }, signals) = (&self.checker, example.changes.over(&example.base));
        let mut valuation = Valuation::default();
        let mut step = |at: usize| {
            valuation.restart(aig);
            signals.true_at(at).for_each(|leaf| valuation.set(leaf, true));
            encoder.decode(false, |bit| valuation.get(aig, bit))
        };
        let steps = (0..signals.shape.len()).map(&mut step).collect();
        let trace = Trace { steps, loop_start: Some(signals.shape.stem), drifting: Vec::new() }.tightened();
        let is_met = |claim: Claim| {
            Timeline::on_trace(&self.model, &trace, &self.members[claim.formula].expr)
                .is_some_and(|truth| truth.at(0) == Some(claim.holds))
        };
        match claims.into_iter().all(is_met) {
            true => Ok(trace),
            false => Err(Stop::Internal("a run that was found breaks a formula".to_string())),
        }
    }
}
