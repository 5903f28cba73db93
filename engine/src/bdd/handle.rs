//! What the users of a manager hold: variables, functions, and the stages of an image.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::store::Edge;

/// The current or the next value of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub(super) u32);

impl Var {
    pub fn now(slot: usize) -> Var {
        Var(slot as u32 * 2)
    }

    pub fn next(slot: usize) -> Var {
        Var(slot as u32 * 2 + 1)
    }

    pub fn slot(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_next(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A function. It keeps its nodes alive, and follows them when they move.
#[derive(Clone, Debug)]
pub struct Bdd {
    pub(super) root: Option<Arc<AtomicU32>>,
    pub(super) negated: bool,
}

impl Bdd {
    pub const TRUE: Bdd = Bdd { root: None, negated: false };
    pub const FALSE: Bdd = Bdd { root: None, negated: true };

    pub(super) fn edge(&self) -> Edge {
        Edge(self.root.as_ref().map_or(0, |root| root.load(Relaxed))).negated_if(self.negated)
    }

    pub fn is_false(&self) -> bool {
        self.root.is_none() && self.negated
    }

    pub fn is_true(&self) -> bool {
        self.root.is_none() && !self.negated
    }

    pub fn not(&self) -> Bdd {
        self.negated_if(true)
    }

    pub fn negated_if(&self, negate: bool) -> Bdd {
        Bdd { root: self.root.clone(), negated: self.negated != negate }
    }
}

impl PartialEq for Bdd {
    fn eq(&self, other: &Bdd) -> bool {
        self.edge() == other.edge()
    }
}

/// One stage of an image: conjoin `relation`, then quantify the variables of `cube`.
#[derive(Clone, Debug)]
pub struct Stage {
    pub relation: Bdd,
    pub cube: Bdd,
}
