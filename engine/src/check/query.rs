//! Questions to a checker, and their answers.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::budget::Stop;
use crate::circuit::{Formulas, Lit, PathId, TreeId};
use crate::model::Formula;
use crate::replay::Counterexample;
use crate::search::{Distance, Engine};
use crate::source::{Diagnostic, Diagnostics, Span};

/// Why a model or a formula could not be encoded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The input is at fault.
    Invalid(Diagnostics),
    /// Nothing is known to be wrong, but the budget has ended the work.
    Stopped(Stop),
}

impl Error {
    /// That `what` could not be finished. A size that no budget would allow is the input's fault.
    pub(super) fn unfinished(span: Span, what: &str, stop: Stop) -> Error {
        match stop {
            Stop::Unsupported(_) => Error::Invalid(Diagnostic::new(span, format!("{what}: {stop}")).into()),
            _ => Error::Stopped(stop),
        }
    }

    /// Why a formula that has been accepted before could not be encoded again.
    pub(super) fn into_stop(self) -> Stop {
        match self {
            Error::Invalid(_) => Stop::Unsupported("the formula is too large to judge on runs that are cut short"),
            Error::Stopped(stop) => stop,
        }
    }
}

impl From<Diagnostics> for Error {
    fn from(errors: Diagnostics) -> Error {
        Error::Invalid(errors)
    }
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Error {
        Error::Stopped(stop)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Invalid(errors) => errors.fmt(out),
            Error::Stopped(stop) => stop.fmt(out),
        }
    }
}

impl std::error::Error for Error {}

/// What a model makes of a formula.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// This engine has proved it.
    Holds(Engine),
    /// This run breaks it.
    Fails(Counterexample),
    /// The result of COMPUTE.
    Distance(Distance),
    /// It is undecided, for this reason.
    Unknown(Stop),
}

/// A formula in the form that the engines take. Asking any checker but the one that prepared it panics.
#[derive(Clone, Debug)]
pub struct Query {
    pub(super) checker: u64,
    pub(crate) formula: Formula,
    pub(crate) lowered: Lowered,
}

#[derive(Clone, Copy, Debug)]
pub enum Lowered {
    Invariant {
        bad: Lit,
    },
    /// `over_states` says the same as `fails`, and is checked instead.
    Ltl {
        holds: PathId,
        fails: PathId,
        over_states: Option<PathId>,
    },
    /// An LTL formula that has been adapted to one set of runs.
    Violation {
        fails: PathId,
        over_states: Option<PathId>,
    },
    Ctl {
        fails: TreeId,
    },
    Distance {
        from: TreeId,
        to: TreeId,
        longest: bool,
    },
}

impl Lowered {
    pub fn atoms(self, formulas: &Formulas) -> Vec<Lit> {
        match self {
            Lowered::Invariant { bad } => vec![bad],
            Lowered::Ltl { fails, over_states, .. } | Lowered::Violation { fails, over_states } => {
                formulas.path_atoms(over_states.unwrap_or(fails))
            }
            Lowered::Ctl { fails } => formulas.tree_atoms(fails),
            Lowered::Distance { from, to, .. } => [formulas.tree_atoms(from), formulas.tree_atoms(to)].concat(),
        }
    }
}

/// One value for each formula that was given. Index it by the formula, or use it as a slice in the order given.
#[derive(Clone, Debug)]
pub struct ByFormula<T> {
    values: Vec<T>,
    positions: FxHashMap<Formula, usize>,
}

impl<T> ByFormula<T> {
    /// The value for `formula`, if that was given.
    pub fn of(&self, formula: &Formula) -> Option<&T> {
        self.positions.get(formula).map(|&position| &self.values[position])
    }
}

impl<T> FromIterator<(Formula, T)> for ByFormula<T> {
    fn from_iter<I: IntoIterator<Item = (Formula, T)>>(pairs: I) -> ByFormula<T> {
        let mut all = ByFormula { values: Vec::new(), positions: FxHashMap::default() };
        for (formula, value) in pairs {
            all.positions.insert(formula, all.values.len());
            all.values.push(value);
        }
        all
    }
}

impl<T> std::ops::Index<&Formula> for ByFormula<T> {
    type Output = T;

    fn index(&self, formula: &Formula) -> &T {
        self.of(formula).expect("this formula was among those given")
    }
}

impl<T> std::ops::Index<usize> for ByFormula<T> {
    type Output = T;

    fn index(&self, position: usize) -> &T {
        &self.values[position]
    }
}

impl<T> std::ops::Deref for ByFormula<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.values
    }
}

impl<T> IntoIterator for ByFormula<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.values.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a ByFormula<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.values.iter()
    }
}
