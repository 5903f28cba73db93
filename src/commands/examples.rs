//! Tests each entry against the runs that it says it accepts and rejects.

use specpat_engine::Timeline;
use specpat_engine::source::{Checked, Diagnostic, Diagnostics, Sources};

use crate::report::{Place, Problem, ProblemKind};
use crate::spec::Spec;
use crate::words::evidence::{Evidence, sketch};

pub fn wrong_examples(spec: &Spec, sources: &Sources) -> Checked<Vec<Problem>> {
    let mut problems = Vec::new();
    let mut errors = Vec::new();
    for requirement in spec.entries() {
        let Some(formula) = &requirement.forms().linear else { continue };
        for example in requirement.examples() {
            let Some(truth) = Timeline::on_trace(&example.trace, formula).and_then(|timeline| timeline.at(0)) else {
                errors.push(Diagnostic::new(example.span, "a condition has no value on this run"));
                continue;
            };
            if truth == example.is_accepted {
                continue;
            }

            let id = &requirement.entry().id;
            let Evidence { run, reason } = sketch(&example.trace, formula, requirement);
            let message = match reason {
                _ if !example.is_accepted => format!("`{id}` should reject this run, but accepts it."),
                Some(reason) => format!("`{id}` should accept this run, but rejects it. {reason}"),
                None => format!("`{id}` should accept this run, but rejects it."),
            };
            let problem = Problem::at(ProblemKind::WrongExample, Place::of(example.span, sources), message);
            problems.push(Problem { trace: Some(run), ..problem });
        }
    }
    Diagnostics::from(errors).or(problems)
}
