//! The circuit forms of values, and conversions between them.

use std::sync::Arc;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::number::Number;
use crate::circuit::vector::{self, Bits};
use crate::circuit::{Aig, Lit};
use crate::model::{Domain, Value};
use crate::syntax::Word;

/// A number with more values than this is not spelled out beside symbols.
const MAX_SPELLED_OUT: u128 = 256;

pub struct Enumeration {
    values: Arc<[Value]>,
    codes: FxHashMap<Value, usize>,
}

/// How the values of a variable are laid out in bits.
#[derive(Clone)]
pub enum Coding {
    Bool,
    /// The distance from `low`.
    Range {
        low: i64,
        high: i64,
    },
    /// The position in the list. Variables with the same values share one list, so they compare bit by bit.
    Listed(Arc<Enumeration>),
    Word {
        width: u32,
        signed: bool,
    },
}

pub fn sorted(values: &[Value]) -> Arc<[Value]> {
    let mut values = values.to_vec();
    values.sort_by_key(|value| match value {
        Value::Int(number) => (0, *number),
        Value::Symbol(symbol) => (1, symbol.index() as i64),
        Value::Bool(_) | Value::Word(_) => (2, 0),
    });
    values.into()
}

pub fn word_bits(word: &Word) -> Bits {
    (0..word.width).map(|bit| Lit::constant(word.bits.bit(bit.into()))).collect()
}

impl Coding {
    pub fn of(domain: &Domain) -> Coding {
        match *domain {
            Domain::Boolean => Coding::Bool,
            Domain::Range { low, high } => Coding::Range { low, high },
            Domain::Word { width, signed } => Coding::Word { width, signed },
            Domain::Values(ref values) => Coding::Listed(Arc::new(Enumeration {
                values: values.clone(),
                codes: values.iter().cloned().zip(0..).collect(),
            })),
        }
    }

    /// The number of values, where some bit patterns may be unused.
    pub fn size(&self) -> Option<i128> {
        match self {
            Coding::Range { low, high } => Some(i128::from(*high) - i128::from(*low) + 1),
            Coding::Listed(list) => Some(list.values.len() as i128),
            Coding::Bool | Coding::Word { .. } => None,
        }
    }

    pub fn signal(&self, bits: &Bits) -> Signal {
        match *self {
            Coding::Bool => Signal::Bool(bits[0]),
            Coding::Range { low, high } => Signal::Int(Number::from_offset(bits.clone(), low.into(), high.into())),
            Coding::Listed(ref list) => Signal::Listed(bits.clone(), list.clone()),
            Coding::Word { signed, .. } => Signal::Word(bits.clone(), signed),
        }
    }

    pub fn decode(&self, bits: impl DoubleEndedIterator<Item = bool>) -> Value {
        if let Coding::Word { width, signed } = *self {
            let mut number = BigUint::ZERO;
            for (position, bit) in (0..).zip(bits) {
                number.set_bit(position, bit);
            }
            return Value::Word(Arc::new(Word { bits: number, width, signed }));
        }

        let code = bits.rev().fold(0u64, |code, bit| code << 1 | u64::from(bit));
        match self {
            Coding::Bool => Value::Bool(code == 1),
            Coding::Range { low, .. } => Value::Int(low.wrapping_add_unsigned(code)),
            // An unused pattern becomes a value of no type, which replay refuses.
            Coding::Listed(list) => list.values.get(code as usize).cloned().unwrap_or(Value::Bool(false)),
            Coding::Word { .. } => unreachable!("words are decoded above"),
        }
    }

    /// The constant bits of a value that belongs to this coding.
    pub fn pattern(&self, value: &Value, width: usize) -> Bits {
        match (self, value) {
            (_, Value::Word(word)) => word_bits(word),
            (Coding::Range { low, .. }, Value::Int(number)) => {
                vector::constant(i128::from(*number) - i128::from(*low), width)
            }
            (Coding::Listed(list), _) => vector::constant(list.codes.get(value).map_or(0, |&code| code as i128), width),
            _ => vector::constant((*value == Value::Bool(true)).into(), width),
        }
    }

    /// `signal` in this coding, and the condition under which it is one of the coding's values.
    pub fn store(&self, aig: &mut Aig, signal: &Signal, width: usize) -> (Bits, Lit) {
        match (self, signal) {
            (_, Signal::Bool(bit)) => ([*bit].into_iter().collect(), Lit::TRUE),
            (_, Signal::Word(bits, _)) => (bits.clone(), Lit::TRUE),
            (Coding::Listed(list), Signal::Listed(bits, other)) if Arc::ptr_eq(list, other) => {
                (bits.clone(), Lit::TRUE)
            }
            (_, Signal::Either(either)) => {
                let (wide, wide_fits) = self.store(aig, &either.wide, width);
                let (other, other_fits) = self.store(aig, &either.other, width);
                (vector::mux(aig, either.is_wide, &wide, &other), aig.mux(either.is_wide, wide_fits, other_fits))
            }
            (Coding::Listed(list), _) => {
                let (entries, has_others) = signal.table_within(aig, list);
                let mut bits = vector::constant(0, width);
                for (value, guard) in &entries {
                    let code = list.codes[value];
                    for bit in (0..width).filter(|bit| code >> bit & 1 == 1) {
                        bits[bit] = aig.or(bits[bit], *guard);
                    }
                }
                let fits = if has_others { aig.any(entries.iter().map(|&(_, guard)| guard)) } else { Lit::TRUE };
                (bits, fits)
            }
            (Coding::Range { low, high }, _) => {
                let number = signal.number(aig);
                (number.relative_to(aig, (*low).into(), width), number.within(aig, (*low).into(), (*high).into()))
            }
            (Coding::Bool | Coding::Word { .. }, _) => unreachable!("typing assigns only booleans and words to those"),
        }
    }
}

#[derive(Clone)]
pub enum Signal {
    Bool(Lit),
    Int(Number),
    /// Bits, and whether they are signed.
    Word(Bits, bool),
    Listed(Bits, Arc<Enumeration>),
    /// Each value with the condition under which it is taken. Exactly one condition holds.
    Table(SmallVec<[(Value, Lit); 1]>),
    Either(Arc<Either>),
}

/// A symbol, or a number of a range that is too wide for a table.
pub struct Either {
    is_wide: Lit,
    /// An integer, which is the value where `is_wide` holds.
    wide: Signal,
    /// A table, which has the value elsewhere.
    other: Signal,
}

impl Either {
    fn test(&self, aig: &mut Aig, test: impl Fn(&mut Aig, &Signal) -> Lit) -> Lit {
        let if_wide = test(aig, &self.wide);
        let otherwise = test(aig, &self.other);
        aig.mux(self.is_wide, if_wide, otherwise)
    }
}

#[derive(Clone)]
pub struct Encoded {
    pub signal: Signal,
    /// Where the expression has no value.
    pub fault: Lit,
    /// A variable whose bits line up with those of this value.
    pub family: Option<u32>,
}

impl Encoded {
    pub fn plain(signal: Signal) -> Encoded {
        Encoded { signal, fault: Lit::FALSE, family: None }
    }

    pub fn truth(&self) -> Lit {
        self.signal.truth()
    }
}

fn has_code(aig: &mut Aig, bits: &[Lit], code: usize) -> Lit {
    aig.all(bits.iter().enumerate().rev().map(|(bit, lit)| lit.negated_if(code >> bit & 1 == 0)))
}

impl Signal {
    pub fn truth(&self) -> Lit {
        let Signal::Bool(lit) = self else { unreachable!("typing has made sure that this is a boolean") };
        *lit
    }

    /// Its bits, and whether they are signed.
    pub fn word(&self) -> (&[Lit], bool) {
        let Signal::Word(bits, signed) = self else { unreachable!("typing has made sure that this is a word") };
        (bits, *signed)
    }

    /// Each integer or symbol that this can be, with the condition under which it is.
    fn table(&self, aig: &mut Aig) -> Vec<(Value, Lit)> {
        match self {
            Signal::Table(entries) => entries.to_vec(),
            Signal::Listed(bits, list) => {
                list.values.iter().cloned().zip(0..).map(|(v, code)| (v, has_code(aig, bits, code))).collect()
            }
            Signal::Int(number) => {
                number.values().map(|value| (Value::Int(value), self.is(aig, &Value::Int(value)))).collect()
            }
            Signal::Bool(_) | Signal::Word(..) => unreachable!("typing never mixes these with integers or symbols"),
            Signal::Either(_) => unreachable!("a wide number is taken apart from the symbols beside it"),
        }
    }

    /// The entries of the table that `list` has, without spelling out a wide range. Also whether there may be others.
    fn table_within(&self, aig: &mut Aig, list: &Enumeration) -> (Vec<(Value, Lit)>, bool) {
        if let Signal::Int(_) = self {
            return (list.values.iter().map(|value| (value.clone(), self.is(aig, value))).collect(), true);
        }

        let mut entries = self.table(aig);
        let before = entries.len();
        entries.retain(|(value, _)| list.codes.contains_key(value));
        let has_others = entries.len() < before;
        (entries, has_others)
    }

    /// Whether this is the integer or symbol `value`.
    fn is(&self, aig: &mut Aig, value: &Value) -> Lit {
        match (self, value) {
            (Signal::Listed(bits, list), _) => {
                list.codes.get(value).map_or(Lit::FALSE, |&code| has_code(aig, bits, code))
            }
            (Signal::Table(entries), _) => {
                entries.iter().find(|entry| entry.0 == *value).map_or(Lit::FALSE, |entry| entry.1)
            }
            (Signal::Either(either), _) => either.test(aig, |aig, part| part.is(aig, value)),
            (Signal::Int(number), Value::Int(other)) => number.equals(aig, &Number::constant((*other).into())),
            _ => Lit::FALSE,
        }
    }

    /// The integer that this is. Where it is a symbol, the result means nothing.
    pub fn number(&self, aig: &mut Aig) -> Number {
        match self {
            Signal::Int(number) => number.clone(),
            Signal::Bool(bit) => Number::from_offset([*bit].into_iter().collect(), 0, 1),
            Signal::Word(..) => unreachable!("a word becomes an integer only through `toint`"),
            Signal::Either(either) => {
                let arms = [either.wide.number(aig), either.other.number(aig)];
                Number::first_of(aig, &[either.is_wide], &arms)
            }
            Signal::Listed(..) | Signal::Table(_) => {
                let mut entries = Vec::new();
                for (value, guard) in self.table(aig) {
                    if let Value::Int(number) = value {
                        entries.push((number, guard));
                    }
                }
                if entries.is_empty() { Number::constant(0) } else { Number::from_table(aig, &entries) }
            }
        }
    }

    pub fn in_range(&self, aig: &mut Aig, low: i64, high: i64) -> Lit {
        if let Signal::Int(number) = self {
            return number.within(aig, low.into(), high.into());
        }
        if let Signal::Either(either) = self {
            return either.test(aig, |aig, part| part.in_range(aig, low, high));
        }
        let inside = |(value, _): &(Value, Lit)| matches!(value, Value::Int(number) if (low..=high).contains(number));
        let guards: Vec<Lit> = self.table(aig).into_iter().filter(inside).map(|(_, guard)| guard).collect();
        aig.any(guards)
    }

    pub fn equals(&self, aig: &mut Aig, other: &Signal) -> Lit {
        match (self, other) {
            (Signal::Bool(a), Signal::Bool(b)) => aig.same(*a, *b),
            (Signal::Word(a, _), Signal::Word(b, _)) => vector::equal(aig, a, b),
            (Signal::Int(a), Signal::Int(b)) => a.equals(aig, b),
            (Signal::Either(either), any) | (any, Signal::Either(either)) => {
                either.test(aig, |aig, part| part.equals(aig, any))
            }
            (Signal::Table(one), any) | (any, Signal::Table(one)) if one.len() == 1 => any.is(aig, &one[0].0),
            // Bit by bit, so that `next(x) = ...` in TRANS can be recognised as the definition of x.
            (Signal::Listed(bits, list), any) | (any, Signal::Listed(bits, list)) => {
                let (stored, fits) = Coding::Listed(list.clone()).store(aig, any, bits.len());
                let same = vector::equal(aig, bits, &stored);
                aig.and(same, fits)
            }
            (Signal::Table(entries), any) | (any, Signal::Table(entries)) => {
                let mut equal = Lit::FALSE;
                for (value, guard) in entries {
                    let matches = any.is(aig, value);
                    let both = aig.and(*guard, matches);
                    equal = aig.or(equal, both);
                }
                equal
            }
            _ => unreachable!("typing compares booleans and words only with their like"),
        }
    }

    /// The value of the first arm whose guard holds, and of the last arm if none does.
    pub fn first_of(aig: &mut Aig, guards: &[Lit], arms: &[Signal]) -> Signal {
        let bits_of = |arm: &Signal| match (arm, &arms[0]) {
            (Signal::Bool(bit), _) => Some([*bit].into_iter().collect()),
            (Signal::Word(bits, _), _) => Some(bits.clone()),
            (Signal::Listed(bits, list), Signal::Listed(_, first)) if Arc::ptr_eq(list, first) => Some(bits.clone()),
            _ => None,
        };
        if let Some(alike) = arms.iter().map(bits_of).collect::<Option<Vec<Bits>>>() {
            let bits = vector::first_of(aig, guards, alike);
            return match &arms[0] {
                Signal::Word(_, signed) => Signal::Word(bits, *signed),
                Signal::Listed(_, list) => Signal::Listed(bits, list.clone()),
                _ => Signal::Bool(bits[0]),
            };
        }

        if arms.iter().all(Signal::is_integer) {
            let numbers: Vec<Number> = arms.iter().map(|arm| arm.number(aig)).collect();
            return Signal::Int(Number::first_of(aig, guards, &numbers));
        }
        match arms.iter().find_map(Signal::wide_part) {
            Some(filler) => Signal::first_of_wide(aig, guards, arms, filler),
            None => Signal::first_of_tables(aig, guards, arms),
        }
    }

    /// As `first_of`, with the wide numbers selected apart from the other values. `filler` is one of those numbers.
    fn first_of_wide(aig: &mut Aig, guards: &[Lit], arms: &[Signal], filler: &Signal) -> Signal {
        let mut flags = Vec::new();
        let mut numbers = Vec::new();
        let mut others = Vec::new();
        for arm in arms {
            let (is_wide, other) = match arm {
                Signal::Either(either) => (either.is_wide, either.other.clone()),
                _ if arm.wide_part().is_some() => (Lit::TRUE, Signal::Table(SmallVec::new())),
                _ => (Lit::FALSE, arm.clone()),
            };
            flags.push(Signal::Bool(is_wide));
            numbers.push(arm.wide_part().unwrap_or(filler).clone());
            others.push(other);
        }

        Signal::Either(Arc::new(Either {
            is_wide: Signal::first_of(aig, guards, &flags).truth(),
            wide: Signal::first_of(aig, guards, &numbers),
            other: Signal::first_of_tables(aig, guards, &others),
        }))
    }

    /// The number that this is or can be, if that is too wide to spell out.
    fn wide_part(&self) -> Option<&Signal> {
        match self {
            Signal::Int(number) if number.count() > MAX_SPELLED_OUT => Some(self),
            Signal::Either(either) => Some(&either.wide),
            _ => None,
        }
    }

    /// As `first_of`, for arms that have no coding in common.
    fn first_of_tables(aig: &mut Aig, guards: &[Lit], arms: &[Signal]) -> Signal {
        let mut entries = SmallVec::<[(Value, Lit); 1]>::new();
        let mut position = FxHashMap::default();
        let mut none_before = Lit::TRUE;
        for (index, arm) in arms.iter().enumerate() {
            let guard = if index + 1 < arms.len() { guards[index] } else { Lit::TRUE };
            let taken = aig.and(none_before, guard);
            none_before = aig.and(none_before, !guard);

            for (value, condition) in arm.table(aig) {
                let at = *position.entry(value.clone()).or_insert(entries.len());
                if at == entries.len() {
                    entries.push((value, Lit::FALSE));
                }
                let both = aig.and(taken, condition);
                entries[at].1 = aig.or(entries[at].1, both);
            }
        }
        Signal::Table(entries)
    }

    fn is_integer(&self) -> bool {
        match self {
            Signal::Listed(_, list) => list.values.iter().all(|value| matches!(value, Value::Int(_))),
            _ => matches!(self, Signal::Int(_)),
        }
    }
}
