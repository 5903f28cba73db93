//! The solver's interface, and its search through the shapes of lassos.

use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::pool::{Claim, FormulaId, Members, Pool};
use super::repair::{Attempt, Repair};
use super::signals::Signals;
use crate::budget::{Meter, Searched, Stop};
use crate::check::{Budget, Circuit, Error, Options, Searcher};
use crate::circuit::{Lit, Path, Valuation};
use crate::model::{Abstraction, Formula, Model, Signature, Steps, Trace, without_edges};
use crate::replay::Timeline;
use crate::search::{Engine, Shape};
use crate::syntax::ast::Role;
use crate::syntax::{Expr, Op};

/// Up to this many steps, trying a longer run is cheaper than asking the complete engines.
const CHEAP_LENGTH: usize = 64;
/// Up to this many, every shorter run is tried for a tidy example.
const TIDY_LENGTH: usize = 16;

/// A run that meets some claims. [`LtlSolver::trace`] spells it out.
pub struct Example {
    changes: Signals,
    base: Arc<Signals>,
}

/// Whether some run meets a set of claims.
pub enum Satisfied {
    /// This one does.
    By(Example),
    /// No run does. These of the given formulas are to blame, and none of them can be left out.
    Never(Vec<FormulaId>),
}

/// Answers whether LTL formulas can hold together, when every signal may take any of its values on any step.
///
/// It works on the [`Abstraction`] of its formulas, so a model's definitions are signals too. A run on which one of
/// those leaves a claim without a value, as a divisor of zero does, does not count.
pub struct LtlSolver {
    /// The signature of its traces, in which every variable is part of the state.
    signature: Arc<Signature>,
    /// In its model the variables are inputs where they can be, so that its searches have only monitors for state.
    searcher: Searcher,
    members: Members,
    engine: Option<Engine>,
    /// The run from which a search starts, and the claims known to be true or false of it.
    base: Arc<Signals>,
    on_base: FxHashMap<Claim, bool>,
}

/// One question, with its limits.
struct Question<'a> {
    budget: &'a Budget,
    meter: Meter,
    started: Instant,
    is_tidy: bool,
}

impl LtlSolver {
    /// A solver for formulas over `signature`. Of the `options`, the budget for encoding them, the engine and the
    /// tuning apply.
    pub fn new(signature: &Arc<Signature>, pool: Pool, options: &Options) -> Result<LtlSolver, Error> {
        let abstraction = Abstraction::new(signature, &pool.0);
        let all_state = abstraction.signature().with_roles(|_| Role::State);
        let mut formulas = Vec::new();
        for formula in pool.0 {
            let formula = Formula::trusted(&all_state, formula.over(signature), formula.logic());
            let plain = without_edges(formula.expr(), Some(&all_state))?;
            formulas.push((formula, plain));
        }

        // Only a variable that is compared across two steps has to be remembered.
        let roots = formulas.iter().map(|(_, plain)| plain);
        let bodies = all_state.reach(roots.clone()).facts.into_iter().map(|id| &all_state.define(id).body);
        let parts = roots.chain(bodies).flat_map(Expr::parts);
        let remembered = all_state.support(parts.filter(|part| *part.op() == Op::NextState));
        let free = all_state.with_roles(|var| if remembered.contains(&var) { Role::State } else { Role::Input });

        let mut circuit = Circuit::new(Model::free(free), &options.budget)?;
        let members = Members::new(formulas, &mut circuit, &options.budget)?;
        Ok(LtlSolver {
            signature: all_state,
            searcher: Searcher::new(circuit, options.tuning),
            members,
            engine: options.method.engine,
            base: Signals::quiet().into(),
            on_base: FxHashMap::default(),
        })
    }

    /// The formula with this id, over the signature of the traces.
    pub fn formula(&self, id: FormulaId) -> &Formula {
        &self.members[id].formula
    }

    /// Equal for formulas that differ only in how they are written.
    pub fn fingerprint(&self, formula: FormulaId) -> impl Eq + std::hash::Hash + use<> {
        self.members.path(Claim::that(formula))
    }

    /// Whether some run meets all of `goals`, and every formula of `given`.
    pub fn satisfy(&mut self, goals: &[Claim], given: &[FormulaId], budget: &Budget) -> Searched<Satisfied> {
        self.answer(goals, given, &Question { budget, meter: budget.meter(), started: Instant::now(), is_tidy: false })
    }

    /// A run that meets all of `claims`, as short and as quiet as can be, if there is any.
    pub fn tidy_run(&mut self, claims: &[Claim], budget: &Budget) -> Searched<Option<Trace>> {
        let question = Question { budget, meter: budget.meter(), started: Instant::now(), is_tidy: true };
        match self.answer(claims, &[], &question)? {
            Satisfied::By(example) => self.trace(&example, claims.iter().copied()).map(Some),
            Satisfied::Never(_) => Ok(None),
        }
    }

    /// Makes later searches start from `example`. They are quick where only a few of its signals have to change.
    pub fn start_from(&mut self, example: &Example) {
        self.base = example.changes.over(&example.base).into();
        self.on_base.clear();
    }

    /// The run in the signature's values. It is replayed against `claims` first.
    pub fn trace(&self, example: &Example, claims: impl IntoIterator<Item = Claim>) -> Searched<Trace> {
        let Circuit { aig, encoder, .. } = &self.searcher.circuit;
        let signals = example.changes.over(&example.base);
        let mut valuation = Valuation::default();
        let mut steps = Steps::new(&self.signature);
        for at in 0..signals.shape.len() {
            valuation.restart(aig);
            for leaf in signals.true_at(at) {
                valuation.set(leaf, true);
            }
            steps.push(&encoder.decode(false, |bit| valuation.get(aig, bit)));
        }
        let trace = Trace::of(self.signature.clone(), steps, Some(signals.shape.stem)).tightened();

        for claim in claims {
            let truth = Timeline::on_trace(&trace, self.formula(claim.formula)).and_then(|timeline| timeline.at(0));
            if truth != Some(claim.holds) {
                return Err(Stop::Internal("a run that was found breaks a formula".to_string()));
            }
        }
        Ok(trace)
    }

    fn repair<'a>(&'a self, question: &'a Question<'_>) -> Repair<'a> {
        Repair {
            circuit: &self.searcher.circuit,
            members: &self.members,
            base: &self.base,
            on_base: &self.on_base,
            meter: &question.meter,
            is_tidy: question.is_tidy,
        }
    }

    fn answer(&mut self, goals: &[Claim], given: &[FormulaId], question: &Question<'_>) -> Searched<Satisfied> {
        let mut claims: Vec<Claim> = goals.iter().copied().chain(given.iter().copied().map(Claim::that)).collect();
        self.judge_base(&claims, question);

        let starts_afresh = self.base.is_quiet();
        let mut shape = if starts_afresh && !question.is_tidy { Shape { stem: 2, period: 2 } } else { self.base.shape };
        loop {
            let blamed = match self.repair(question).attempt(&claims, shape)? {
                Attempt::Found(mut changes) => {
                    if starts_afresh && question.is_tidy {
                        changes = self.shortest(&claims, shape, question)?.unwrap_or(changes);
                    }
                    return Ok(Satisfied::By(Example { changes, base: self.base.clone() }));
                }
                Attempt::Blamed(blamed) => self.repair(question).minimal(goals, blamed, shape)?,
            };

            let suspects = [goals, &blamed].concat();
            match self.larger_shape(&suspects, shape, question)? {
                Some(larger) => shape = larger,
                None => return Ok(Satisfied::Never(blamed.into_iter().map(|claim| claim.formula).collect())),
            }
            // What was hard to meet once is best met first.
            claims.sort_by_key(|claim| !suspects.contains(claim));
        }
    }

    fn judge_base(&mut self, claims: &[Claim], question: &Question<'_>) {
        let new: Vec<Claim> = claims.iter().copied().filter(|claim| !self.on_base.contains_key(claim)).collect();
        let broken = self.repair(question).broken(&new, &Signals::none(self.base.shape));
        self.on_base.extend(new.into_iter().map(|claim| (claim, true)));
        self.on_base.extend(broken.into_iter().map(|claim| (claim, false)));
    }

    /// A run of the smallest shape that has one, if that is no larger than `known`.
    fn shortest(&self, claims: &[Claim], known: Shape, question: &Question<'_>) -> Searched<Option<Signals>> {
        let repair = self.repair(question);
        for length in 1..=known.len().min(TIDY_LENGTH) {
            for period in 1..=length.min(known.period) {
                let shape = Shape { stem: length - period, period };
                if repair.fits(claims, shape)?
                    && let Attempt::Found(changes) = repair.attempt(claims, shape)?
                {
                    return Ok(Some(changes));
                }
            }
        }
        Ok(None)
    }

    /// A shape for `claims` that also fits every run of the shape `known`. `None` if no run at all meets them.
    fn larger_shape(&mut self, claims: &[Claim], known: Shape, question: &Question<'_>) -> Searched<Option<Shape>> {
        let longer = |stem: usize, turns: usize| Shape { stem: known.stem.max(stem), period: known.period * turns };
        for guess in [longer((known.stem * 2).max(2), 2), longer((known.stem * 4).max(6), 4)] {
            if guess.len() <= CHEAP_LENGTH && self.repair(question).fits(claims, guess)? {
                return Ok(Some(guess));
            }
        }
        let Some(found) = self.decide(claims, question)? else { return Ok(None) };

        // The found run fits a loop of so many turns, with room for what looks back to settle. Fewer may do.
        let mut turns = 1;
        while !(known.period * turns).is_multiple_of(found.period) {
            turns += 1;
        }
        let stem = (known.stem * 2).max(found.len());
        for fewer in 1..turns.min(4) {
            if self.repair(question).fits(claims, longer(stem, fewer))? {
                return Ok(Some(longer(stem, fewer)));
            }
        }
        Ok(Some(longer(stem, turns)))
    }

    /// The shape of a run that meets `claims`, by the complete engines.
    fn decide(&mut self, claims: &[Claim], question: &Question<'_>) -> Searched<Option<Shape>> {
        let Circuit { aig, formulas, .. } = &mut self.searcher.circuit;
        let mut all = formulas.path(aig, Path::Atom(Lit::TRUE));
        for &claim in claims {
            all = formulas.path(aig, Path::And(all, self.members.path(claim)));
        }

        let budget = Budget { progress: None, ..question.budget.after(question.started.elapsed()) };
        let Some(run) = self.searcher.find_lasso(all, self.engine, &budget)? else { return Ok(None) };
        let stem = run.loop_start.ok_or_else(|| Stop::Internal("an engine found a run without a loop".to_string()))?;
        Ok(Some(Shape { stem, period: run.steps.len() - stem }))
    }
}
