//! The values of leaves along a lasso.

use rustc_hash::FxHashMap;

use super::shape::{Shape, Stretch};
use crate::circuit::Lit;

#[derive(Clone)]
pub(super) struct Signals {
    pub shape: Shape,
    /// Without one, each position is one step.
    pub stretch: Option<Stretch>,
    /// A leaf that is not listed is false throughout.
    pub values: FxHashMap<Lit, Vec<bool>>,
}

impl Signals {
    pub fn none(shape: Shape) -> Signals {
        Signals { shape, stretch: None, values: FxHashMap::default() }
    }

    /// The run on which nothing ever happens.
    pub fn quiet() -> Signals {
        Signals::none(Shape { stem: 0, period: 1 })
    }

    pub fn is_quiet(&self) -> bool {
        self.shape.len() == 1 && self.values.is_empty()
    }

    /// The values of `leaf` on the same run, written out to `shape`.
    pub fn column(&self, leaf: Lit, shape: Shape) -> Vec<bool> {
        let values = self.values.get(&leaf);
        (0..shape.len()).map(|at| values.is_some_and(|values| values[self.shape.position(at)])).collect()
    }

    /// These signals, and those of `base` that are not among them.
    pub fn over(&self, base: &Signals) -> Signals {
        let written_out = base.values.keys().map(|&leaf| (leaf, base.column(leaf, self.shape)));
        let values = written_out.chain(self.values.clone()).collect();
        Signals { shape: self.shape, stretch: self.stretch.clone(), values }
    }

    pub fn true_at(&self, position: usize) -> impl Iterator<Item = Lit> {
        self.values.iter().filter(move |(_, values)| values[position]).map(|(&leaf, _)| leaf)
    }
}
