//! The solver's interface.

use std::sync::Arc;
use std::time::Instant;

use super::pool::{Claim, FormulaId, Members, Pool};
use super::question::{CHEAP_LENGTH, Example, Question, Satisfied};
use super::repair::Base;
use super::signals::Signals;
use crate::budget::{Searched, Stop};
use crate::check::{Budget, Circuit, Error, Options};
use crate::circuit::Valuation;
use crate::model::{Abstraction, Formula, Model, Signature, Steps, Trace, without_edges};
use crate::replay::Timeline;
use crate::search::Engine;
use crate::syntax::ast::Role;
use crate::syntax::{Expr, Op};
use crate::tuning::Tuning;

/// Answers whether LTL formulas can hold together, when every signal may take any of its values on any step.
///
/// It works on the [`Abstraction`] of its formulas, so a model's definitions are signals too. A run on which one of
/// those leaves a claim without a value, as a divisor of zero does, does not count.
///
/// Threads may ask it at the same time. With a budget of one job, no answer depends on the other questions.
pub struct LtlSolver {
    /// The signature of its traces, in which every variable is part of the state.
    signature: Arc<Signature>,
    members: Members,
    engine: Option<Engine>,
    tuning: Tuning,
    quiet: Base,
    /// The run from which a search starts, if that is not the quiet one.
    start: Option<Base>,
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

        let circuit = Circuit::new(Model::free(free), &options.budget)?;
        let members = Members::new(formulas, circuit, &options.budget)?;
        Ok(LtlSolver {
            signature: all_state,
            quiet: Base::new(Signals::quiet(), &members),
            start: None,
            members,
            engine: options.method.engine,
            tuning: options.tuning,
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
    pub fn satisfy(&self, goals: &[Claim], given: &[FormulaId], budget: &Budget) -> Searched<Satisfied> {
        self.question(budget).answer(goals, given)
    }

    /// A run that meets all of `claims`, as short and as quiet as can be, if there is any.
    pub fn tidy_run(&self, claims: &[Claim], budget: &Budget) -> Searched<Option<Trace>> {
        let question = Question { is_tidy: true, ..self.question(budget) };
        match question.answer(claims, &[])? {
            Satisfied::By(example) => self.trace(&example, claims.iter().copied()).map(Some),
            Satisfied::Never(_) => Ok(None),
        }
    }

    /// Makes later searches start from `example`. They are quick where only a few of its signals have to change.
    pub fn start_from(&mut self, example: &Example) {
        // Each search would have to write a long run out.
        if example.changes.shape.len() <= 4 * CHEAP_LENGTH {
            self.start = Some(Base::new(example.changes.over(&example.base), &self.members));
        }
    }

    /// The run in the signature's values. It is replayed against `claims` first.
    pub fn trace(&self, example: &Example, claims: impl IntoIterator<Item = Claim>) -> Searched<Trace> {
        let Circuit { aig, encoder, .. } = &self.members.circuit;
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

        let mut loop_start = signals.shape.stem;
        if let Some(stretch) = &signals.stretch {
            steps = steps.picked(stretch.positions());
            loop_start = stretch.start(loop_start) as usize;
        }
        let trace = Trace::of(self.signature.clone(), steps, Some(loop_start)).tightened();

        for claim in claims {
            let truth = Timeline::on_trace(&trace, self.formula(claim.formula)).and_then(|timeline| timeline.at(0));
            if truth != Some(claim.holds) {
                return Err(Stop::Internal("a run that was found breaks a formula".to_string()));
            }
        }
        Ok(trace)
    }

    fn question<'a>(&'a self, budget: &'a Budget) -> Question<'a> {
        Question {
            members: &self.members,
            engine: self.engine,
            tuning: self.tuning,
            quiet: &self.quiet,
            start: self.start.as_ref().unwrap_or(&self.quiet),
            budget,
            meter: budget.meter(),
            started: Instant::now(),
            is_tidy: false,
        }
    }
}
