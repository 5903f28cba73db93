//! Types, values, and the sets of values that variables range over.

use std::sync::Arc;

use num_bigint::BigUint;

use crate::syntax::{Op, SymbolId, Word};

/// The type of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// `TRUE` or `FALSE`.
    Bool,
    /// An integer.
    Int,
    /// A name in an enumeration.
    Symbol,
    /// Symbols and integers together.
    Mixed,
    /// A vector of bits.
    Word {
        /// The number of bits.
        width: u32,
        /// Whether they are read in two's complement.
        signed: bool,
    },
}

impl Type {
    /// The narrowest type that holds the values of both.
    pub fn join(self, other: Type) -> Option<Type> {
        let enumerable = |found| matches!(found, Type::Int | Type::Symbol | Type::Mixed);
        if self == other {
            Some(self)
        } else if enumerable(self) && enumerable(other) {
            Some(Type::Mixed)
        } else {
            None
        }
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

/// The value of a variable or an expression on one step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// `TRUE` or `FALSE`.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A name in an enumeration.
    Symbol(SymbolId),
    /// A vector of bits.
    Word(Arc<Word>),
}

/// The values that a variable can take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain {
    /// `FALSE` and `TRUE`.
    Boolean,
    /// Consecutive integers.
    Range {
        /// The least.
        low: i64,
        /// The greatest.
        high: i64,
    },
    /// An enumeration of symbols, integers or both.
    Values(Arc<[Value]>),
    /// Every word of one type.
    Word {
        /// The number of bits.
        width: u32,
        /// Whether they are read in two's complement.
        signed: bool,
    },
}

impl Domain {
    /// The domain of these values: a range if they are consecutive integers.
    pub fn of(values: Vec<Value>) -> Domain {
        let is_consecutive =
            |pair: &[Value]| matches!(pair, [Value::Int(a), Value::Int(b)] if a.checked_add(1) == Some(*b));
        match (values.first(), values.last()) {
            (Some(&Value::Int(low)), Some(&Value::Int(high))) if values.windows(2).all(is_consecutive) => {
                Domain::Range { low, high }
            }
            _ => Domain::Values(values.into()),
        }
    }

    /// The narrowest type that holds its values.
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

    /// Whether `value` is one of its values.
    pub fn contains(&self, value: &Value) -> bool {
        match (self, value) {
            (Domain::Boolean, Value::Bool(_)) => true,
            (Domain::Range { low, high }, Value::Int(number)) => (low..=high).contains(&number),
            (Domain::Values(values), _) => values.contains(value),
            (Domain::Word { width, signed }, Value::Word(word)) => (word.width, word.signed) == (*width, *signed),
            _ => false,
        }
    }

    /// Its value, if it has exactly one.
    pub fn only_value(&self) -> Option<Value> {
        match self {
            Domain::Range { low, high } if low == high => Some(Value::Int(*low)),
            Domain::Values(values) if values.len() == 1 => Some(values[0].clone()),
            _ => None,
        }
    }

    /// The first of its values, or for a word zero.
    pub fn first_value(&self) -> Value {
        match *self {
            Domain::Boolean => Value::Bool(false),
            Domain::Range { low, .. } => Value::Int(low),
            Domain::Values(ref values) => values[0].clone(),
            Domain::Word { width, signed } => Value::Word(Arc::new(Word { bits: BigUint::ZERO, width, signed })),
        }
    }

    /// Its values, unless it is a word or has more than `most`.
    pub fn values(&self, most: usize) -> Option<Vec<Value>> {
        if self.size() > most.into() {
            return None;
        }
        match self {
            Domain::Boolean => Some(vec![Value::Bool(false), Value::Bool(true)]),
            Domain::Range { low, high } => Some((*low..=*high).map(Value::Int).collect()),
            Domain::Values(values) => Some(values.to_vec()),
            Domain::Word { .. } => None,
        }
    }

    /// The number of its values.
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

impl From<Value> for Op {
    /// The literal for a value.
    fn from(value: Value) -> Op {
        match value {
            Value::Bool(truth) => Op::Bool(truth),
            Value::Int(number) => Op::Int(number),
            Value::Symbol(id) => Op::Symbol(id),
            Value::Word(word) => Op::Word(word),
        }
    }
}
