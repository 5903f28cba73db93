//! The steps of a run, packed so that a long one takes no more bits than its variables have.

use std::sync::Arc;

use super::packing::Packing;
use super::signature::Signature;
use super::value::Value;
use crate::syntax::VarId;

/// For each step, a value for every variable of a signature.
#[derive(Clone)]
pub struct Steps {
    packing: Arc<Packing>,
    rows: Vec<u64>,
    length: usize,
    /// The first variable that was given a value outside its type.
    stray: Option<VarId>,
}

impl Steps {
    pub(crate) fn new(signature: &Signature) -> Steps {
        let pack = || Arc::new(Packing::new(signature.variables.iter().map(|variable| &variable.domain)));
        Steps { packing: signature.packing.0.get_or_init(pack).clone(), rows: Vec::new(), length: 0, stray: None }
    }

    /// The number of steps.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether there is no step.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The value of one variable. It panics if there is no such step.
    pub fn value(&self, step: usize, var: VarId) -> Value {
        self.packing.get(self.row(step), var)
    }

    /// The values of all variables, by [`VarId::index`]. It panics if there is no such step.
    pub fn state(&self, step: usize) -> Vec<Value> {
        let row = self.row(step);
        (0..self.packing.len()).map(|index| self.packing.get(row, VarId(index as u32))).collect()
    }

    /// The values on the last step, if there is one.
    pub fn last(&self) -> Option<Vec<Value>> {
        self.length.checked_sub(1).map(|step| self.state(step))
    }

    /// The values on each step in turn.
    pub fn iter(&self) -> impl Iterator<Item = Vec<Value>> {
        (0..self.length).map(|step| self.state(step))
    }

    /// The bits of a step. They are equal exactly if the values are.
    pub(crate) fn row(&self, step: usize) -> &[u64] {
        assert!(step < self.length, "the run has this step");
        &self.rows[step * self.packing.words..][..self.packing.words]
    }

    /// A variable that was given a value outside its type, and has the first of its own there instead.
    pub(crate) fn stray(&self) -> Option<VarId> {
        self.stray
    }

    pub(crate) fn push(&mut self, state: &[Value]) {
        assert_eq!(state.len(), self.packing.len(), "a step has a value for every variable");
        let start = self.rows.len();
        self.rows.resize(start + self.packing.words, 0);
        self.length += 1;

        for (var, value) in (0..).map(VarId).zip(state) {
            if !self.packing.put(&mut self.rows[start..], var, value) {
                self.stray.get_or_insert(var);
            }
        }
    }

    pub(crate) fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
        self.rows.truncate(self.length * self.packing.words);
    }

    /// These of the steps, in this order. One may come several times.
    pub(crate) fn picked(&self, steps: impl IntoIterator<Item = usize>) -> Steps {
        let mut picked = Steps { packing: self.packing.clone(), rows: Vec::new(), length: 0, stray: self.stray };
        for step in steps {
            picked.rows.extend_from_slice(self.row(step));
            picked.length += 1;
        }
        picked
    }
}

impl PartialEq for Steps {
    fn eq(&self, other: &Steps) -> bool {
        self.iter().eq(other.iter())
    }
}

impl std::fmt::Debug for Steps {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_list().entries(self.iter()).finish()
    }
}
