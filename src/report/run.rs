//! A run as a report shows it: a trace, with what is known about the part that it plays.

use std::sync::Arc;
use std::time::Duration;

use specpat_engine::model::Trace;
use specpat_engine::syntax::VarId;
use specpat_engine::syntax::ast::Role;

use super::column::{Column, Condition};
use super::mark::Mark;

/// A [`Trace`], with a choice of its variables and with notes on its steps.
#[derive(Clone, Debug)]
pub struct Run {
    /// This is boxed so that the many results without a run stay small.
    trace: Box<Trace>,
    /// The variables that are shown at every step.
    state: Vec<VarId>,
    /// The variables that are shown at the steps that a move leaves.
    inputs: Vec<VarId>,
    conditions: Vec<Condition>,
    /// The steps that play a part in the requirement.
    pub marks: Vec<Mark>,
    /// The names of the variables that the requirement reads. A short table has only these, if there are any.
    pub focus: Vec<Arc<str>>,
    /// What the run shows, where that is not a failure.
    pub caption: Option<String>,
}

impl Run {
    /// Shows all the variables of a trace. The inputs are shown apart, since they belong to the moves.
    pub fn new(trace: &Trace) -> Run {
        let signature = &trace.signature;
        let (inputs, state) = signature.variable_ids().partition(|&var| signature.variable(var).role == Role::Input);

        Run::showing(trace.clone(), state, inputs)
    }

    /// Shows only these variables of a trace, each at every step.
    pub fn of(trace: &Trace, variables: impl IntoIterator<Item = VarId>) -> Run {
        Run::showing(trace.clone(), variables.into_iter().collect(), Vec::new())
    }

    pub(super) fn showing(trace: Trace, state: Vec<VarId>, inputs: Vec<VarId>) -> Run {
        Run {
            trace: Box::new(trace),
            state,
            inputs,
            conditions: Vec::new(),
            marks: Vec::new(),
            focus: Vec::new(),
            caption: None,
        }
    }

    /// Shows a condition beside the variables. `truth` gives its value at a step, if it has one there.
    pub fn add_condition(&mut self, name: &str, truth: impl Fn(usize) -> Option<bool>) {
        let truth = (0..self.length()).map(truth).collect();
        self.conditions.push(Condition { name: name.to_string(), truth });
    }

    /// The same run, with a sentence on what it shows.
    pub fn captioned(self, caption: &str) -> Run {
        Run { caption: Some(caption.to_string()), ..self }
    }

    /// The values. A run that was read from JSON has only the variables that were shown, and its words are symbols.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    pub(crate) fn length(&self) -> usize {
        self.trace.steps.len()
    }

    pub(crate) fn times(&self) -> Option<&[Duration]> {
        self.trace.times.as_deref()
    }

    pub(crate) fn loop_start(&self) -> Option<usize> {
        self.trace.loop_start
    }

    pub(crate) fn is_in_loop(&self, step: usize) -> bool {
        self.trace.loop_start.is_some_and(|start| step >= start)
    }

    /// The names of the variables that do not repeat with the loop.
    pub(crate) fn drifting(&self) -> impl Iterator<Item = &str> {
        self.trace.drifting.iter().map(|&var| &*self.trace.signature.variable(var).name)
    }

    pub(crate) fn state(&self) -> impl Iterator<Item = Column<'_>> {
        self.state.iter().map(|&var| Column::Variable { trace: &self.trace, var, length: self.length() })
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = Column<'_>> {
        self.inputs.iter().map(|&var| Column::Variable { trace: &self.trace, var, length: self.trace.moves() })
    }

    pub(crate) fn conditions(&self) -> impl Iterator<Item = Column<'_>> {
        self.conditions.iter().map(Column::Condition)
    }
}
