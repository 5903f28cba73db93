//! Types, the values of variables, and runs made of them.

use std::sync::Arc;

use num_bigint::BigUint;

use crate::syntax::{SymbolId, VarId, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    Int,
    Symbol,
    /// Symbols and integers together.
    Mixed,
    Word {
        width: u32,
        signed: bool,
    },
}

impl Type {
    /// The narrowest type that holds the values of both.
    pub fn join(self, other: Type) -> Option<Type> {
        let enumerable = |found| matches!(found, Type::Int | Type::Symbol | Type::Mixed);
        if self == other { Some(self) } else { (enumerable(self) && enumerable(other)).then_some(Type::Mixed) }
    }

    /// Whether a variable of this type can be given a value of the other.
    pub fn accepts(self, other: Type) -> bool {
        self.join(other) == Some(self)
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Type::Bool => write!(out, "a boolean"),
            Type::Int => write!(out, "an integer"),
            Type::Symbol => write!(out, "a symbol"),
            Type::Mixed => write!(out, "a symbol or an integer"),
            Type::Word { width, signed: true } => write!(out, "a signed word[{width}]"),
            Type::Word { width, signed: false } => write!(out, "an unsigned word[{width}]"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Symbol(SymbolId),
    Word(Arc<Word>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain {
    Boolean,
    Range { low: i64, high: i64 },
    Values(Arc<[Value]>),
    Word { width: u32, signed: bool },
}

impl Domain {
    pub fn value_type(&self) -> Type {
        match self {
            Domain::Boolean => Type::Bool,
            Domain::Range { .. } => Type::Int,
            Domain::Word { width, signed } => Type::Word { width: *width, signed: *signed },
            Domain::Values(values) => match values.iter().filter(|value| matches!(value, Value::Int(_))).count() {
                0 => Type::Symbol,
                integers if integers == values.len() => Type::Int,
                _ => Type::Mixed,
            },
        }
    }

    pub fn contains(&self, value: &Value) -> bool {
        match (self, value) {
            (Domain::Boolean, Value::Bool(_)) => true,
            (Domain::Range { low, high }, Value::Int(number)) => (low..=high).contains(&number),
            (Domain::Values(values), _) => values.contains(value),
            (Domain::Word { width, signed }, Value::Word(word)) => (word.width, word.signed) == (*width, *signed),
            _ => false,
        }
    }

    pub fn only_value(&self) -> Option<Value> {
        match self {
            Domain::Range { low, high } if low == high => Some(Value::Int(*low)),
            Domain::Values(values) if values.len() == 1 => Some(values[0].clone()),
            _ => None,
        }
    }

    /// Its values, unless it is a word or has more than `most`.
    pub fn values(&self, most: usize) -> Option<Vec<Value>> {
        match self {
            _ if self.size() > most.into() => None,
            Domain::Boolean => Some(vec![Value::Bool(false), Value::Bool(true)]),
            Domain::Range { low, high } => Some((*low..=*high).map(Value::Int).collect()),
            Domain::Values(values) => Some(values.to_vec()),
            Domain::Word { .. } => None,
        }
    }

    pub fn size(&self) -> BigUint {
        match self {
            Domain::Boolean => 2u8.into(),
            Domain::Range { low, high } => BigUint::from(high.abs_diff(*low)) + 1u8,
            Domain::Values(values) => values.len().into(),
            Domain::Word { width, .. } => BigUint::from(1u8) << *width,
        }
    }

    /// The number of bits that it takes to tell the values apart.
    pub fn bits(&self) -> usize {
        (self.size() - 1u8).bits() as usize
    }
}

/// A run. Each step has a value for every variable; its inputs are those of the move that leaves it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    pub steps: Vec<Vec<Value>>,
    /// Where the run goes on after the last step, if it is infinite.
    pub loop_start: Option<usize>,
    /// Variables with no bearing on the verdict that would take too long to return to their value at `loop_start`.
    pub drifting: Vec<VarId>,
}

impl Trace {
    /// The same infinite run with the shortest loop, entered as early as possible.
    pub fn tightened(mut self) -> Trace {
        let Some(mut start) = self.loop_start.filter(|_| self.drifting.is_empty()) else { return self };
        let cycle = &self.steps[start..];
        let repeats =
            |period: &usize| cycle.len().is_multiple_of(*period) && cycle[*period..] == cycle[..cycle.len() - period];
        self.steps.truncate(start + (1..cycle.len()).find(repeats).unwrap_or(cycle.len()));
        while start > 0 && self.steps.last() == Some(&self.steps[start - 1]) {
            self.steps.pop();
            start -= 1;
        }
        Trace { loop_start: Some(start), ..self }
    }

    pub fn successor(&self, step: usize) -> Option<usize> {
        if step + 1 < self.steps.len() { Some(step + 1) } else { self.loop_start }
    }
}
