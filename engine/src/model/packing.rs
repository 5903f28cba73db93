//! Packs the values of a signature's variables into bits, each into as few as its domain needs.

use std::sync::{Arc, OnceLock};

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::value::{Domain, Value};
use crate::syntax::{VarId, Word};

/// An enumeration with more values than this gets an index.
const MAX_SEARCHED: usize = 16;

/// Where each variable lies in a row of bits.
pub(super) struct Packing {
    fields: Vec<Field>,
    /// The number of words in a row.
    pub words: usize,
}

/// A packing that is made when it is first needed. A copy starts afresh, since it may be given other variables.
#[derive(Default)]
pub(super) struct LazyPacking(pub OnceLock<Arc<Packing>>);

impl Clone for LazyPacking {
    fn clone(&self) -> LazyPacking {
        LazyPacking::default()
    }
}

struct Field {
    domain: Domain,
    offset: usize,
    width: usize,
    /// The position of each value of a long enumeration.
    index: Option<Arc<FxHashMap<Value, usize>>>,
}

impl Packing {
    pub fn new<'a>(domains: impl IntoIterator<Item = &'a Domain>) -> Packing {
        // The cells of an array share their enumeration, and so its index.
        let mut indexes = FxHashMap::<*const Value, Arc<FxHashMap<Value, usize>>>::default();
        let mut fields = Vec::new();
        let mut offset = 0;

        for domain in domains {
            let mut index = None;
            if let Domain::Values(values) = domain
                && values.len() > MAX_SEARCHED
            {
                let positions = || Arc::new(values.iter().cloned().zip(0..).collect());
                index = Some(indexes.entry(values.as_ptr()).or_insert_with(positions).clone());
            }

            let width = domain.bits();
            fields.push(Field { domain: domain.clone(), offset, width, index });
            offset += width;
        }
        Packing { fields, words: offset.div_ceil(64) }
    }

    /// The number of variables.
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// Puts `value` into a row that has none for `var` yet. Returns whether it is one that `var` can take.
    pub fn put(&self, row: &mut [u64], var: VarId, value: &Value) -> bool {
        let Field { domain, offset, index, .. } = &self.fields[var.index()];
        let code = match (domain, value) {
            (Domain::Values(values), _) => {
                let position = match index {
                    Some(index) => index.get(value).copied(),
                    None => values.iter().position(|member| member == value),
                };
                let Some(position) = position else { return false };
                position as u64
            }
            _ if !domain.contains(value) => return false,
            (Domain::Range { low, .. }, Value::Int(number)) => number.abs_diff(*low),
            (_, Value::Word(word)) => {
                for (position, digit) in word.bits.iter_u64_digits().enumerate() {
                    put_bits(row, offset + 64 * position, digit);
                }
                return true;
            }
            _ => u64::from(*value == Value::Bool(true)),
        };
        put_bits(row, *offset, code);
        true
    }

    pub fn get(&self, row: &[u64], var: VarId) -> Value {
        let Field { ref domain, offset, width, .. } = self.fields[var.index()];
        match *domain {
            Domain::Boolean => Value::Bool(get_bits(row, offset, 1) == 1),
            Domain::Range { low, .. } => Value::Int(low.wrapping_add_unsigned(get_bits(row, offset, width))),
            Domain::Values(ref values) => values[get_bits(row, offset, width) as usize].clone(),
            Domain::Word { signed, .. } => {
                let digit = |start: usize| get_bits(row, offset + start, (width - start).min(32)) as u32;
                let bits = BigUint::new((0..width).step_by(32).map(digit).collect());
                Value::Word(Arc::new(Word { bits, width: width as u32, signed }))
            }
        }
    }
}

/// Sets the ones of `bits` from `offset` on.
pub(crate) fn put_bits(words: &mut [u64], offset: usize, bits: u64) {
    let spread = u128::from(bits) << (offset % 64);
    for (position, part) in [spread as u64, (spread >> 64) as u64].into_iter().enumerate() {
        if part != 0 {
            words[offset / 64 + position] |= part;
        }
    }
}

/// The `width` bits from `offset` on, which are at most 64.
pub(crate) fn get_bits(words: &[u64], offset: usize, width: usize) -> u64 {
    if width == 0 {
        return 0;
    }
    let low = u128::from(words[offset / 64]);
    let high = u128::from(words[(offset + width - 1) / 64]);
    ((high << 64 | low) >> (offset % 64)) as u64 & (u64::MAX >> (64 - width))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_value_comes_back_at_every_offset() {
        let word = |value: i128, width| Value::Word(Arc::new(Word::wrapping(value.into(), width, true)));
        let squares = |count: i64| Domain::Values((0..count).map(|root| Value::Int(root * root)).collect());
        let variables = [
            (Domain::Range { low: i64::MIN, high: i64::MAX }, Value::Int(i64::MAX)),
            (Domain::Range { low: 7, high: 7 }, Value::Int(7)),
            (Domain::Range { low: -5, high: 3 }, Value::Int(-2)),
            (squares(3), Value::Int(4)),
            (squares(100), Value::Int(81)),
            (Domain::Word { width: 150, signed: true }, word(-(1 << 100), 150)),
            (Domain::Word { width: 3, signed: true }, word(0, 3)),
            (Domain::Boolean, Value::Bool(true)),
        ];

        for padding in 0..64 {
            let all: Vec<_> =
                std::iter::repeat_n(&(Domain::Boolean, Value::Bool(false)), padding).chain(&variables).collect();
            let packing = Packing::new(all.iter().map(|(domain, _)| domain));
            let mut row = vec![0; packing.words];
            for (var, (_, value)) in (0..).map(VarId).zip(&all) {
                assert!(!packing.put(&mut row, var, &word(1, 2)));
                assert!(packing.put(&mut row, var, value));
            }
            for (var, (_, value)) in (0..).map(VarId).zip(&all) {
                assert_eq!(packing.get(&row, var), *value);
            }
        }
    }
}
