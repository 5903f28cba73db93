//! Finds the constraints that leave a model without a start, or a state without a successor.
//!
//! This works on the model as encoded, so it also confirms what an engine has found on the simplified one.

use super::circuit::Circuit;
use crate::budget::{Meter, Searched, Stop};
use crate::circuit::{Lit, System};
use crate::model::Value;
use crate::sat::{Sat, Solver};
use crate::source::Span;
use crate::syntax::ast::Section;
use crate::syntax::{Expr, Op};

/// One conjunct of a constraint.
struct Suspect {
    holds: Lit,
    span: Span,
}

impl Circuit {
    /// A minimal set of constraints that no initial state meets.
    pub fn start_blockers(&mut self, meter: &Meter) -> Searched<Vec<Span>> {
        let suspects = self.suspects(|section, conjunct| match section {
            Section::Init | Section::Invar => Some(conjunct.clone()),
            Section::Trans | Section::Justice => None,
        });
        let given = self.unconstrained().initial_conjuncts(&mut self.aig);
        self.minimal_core(given, suspects, meter)
    }

    /// A minimal set of constraints that no step from `state` meets.
    pub fn step_blockers(&mut self, state: &[Value], meter: &Meter) -> Searched<Vec<Span>> {
        let suspects = self.suspects(|section, conjunct| match section {
            Section::Trans => Some(conjunct.clone()),
            Section::Invar => Some(conjunct.beside(Op::NextState, [conjunct.clone()])),
            Section::Init | Section::Justice => None,
        });
        let mut given = self.unconstrained().step_conjuncts(&mut self.aig);
        given.extend(self.encoder.state_pattern(&self.model, state));
        self.minimal_core(given, suspects, meter)
    }

    /// The model with its assignments only.
    fn unconstrained(&self) -> System {
        System { init: Vec::new(), trans: self.encoder.circular.clone(), ..self.encoded.clone() }
    }

    /// The conjuncts of all constraints, from the last to the first, each as `demand` reads it.
    fn suspects(&mut self, demand: impl Fn(Section, &Expr) -> Option<Expr>) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        let mut pending: Vec<(Section, &Expr)> =
            self.model.constraints.iter().map(|constraint| (constraint.section, &constraint.condition)).collect();
        while let Some((section, condition)) = pending.pop() {
            if *condition.op() == Op::And {
                pending.extend(condition.args().iter().map(|conjunct| (section, conjunct)));
            } else if let Some(demanded) = demand(section, condition) {
                let holds = self.encoder.condition(&self.model, &mut self.aig, &demanded);
                suspects.push(Suspect { holds, span: demanded.span() });
            }
        }

        // A conjunct alone may lack a value where the whole does not, and the whole has been checked.
        self.encoder.risks.clear();
        suspects
    }

    /// Shrinks the solver's core by leaving out one suspect at a time.
    fn minimal_core(&self, given: Vec<Lit>, mut suspects: Vec<Suspect>, meter: &Meter) -> Searched<Vec<Span>> {
        let mut solver = Solver::new(meter);
        for lit in given {
            solver.require(&self.aig, lit);
        }
        if solver.solve(&self.aig, suspects.iter().map(|suspect| suspect.holds))? == Sat::Yes {
            return Err(Stop::Internal("a state that was taken for a dead end has a successor".to_string()));
        }
        suspects.retain(|suspect| solver.needed(suspect.holds));

        let mut needed = Vec::new();
        while let Some(suspect) = suspects.pop() {
            let others = suspects.iter().chain(&needed).map(|other| other.holds);
            if solver.solve(&self.aig, others)? == Sat::Yes {
                needed.push(suspect);
            }
        }
        Ok(needed.into_iter().map(|suspect| suspect.span).collect())
    }
}
