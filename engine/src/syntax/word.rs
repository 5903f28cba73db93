//! Bit vectors of any width.

use num_bigint::{BigInt, BigUint};

/// A value of a `word` type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    /// Its bits, read as an unsigned number.
    pub bits: BigUint,
    /// The number of bits, from 1 to [`Word::MAX_WIDTH`].
    pub width: u32,
    /// Whether it is read in two's complement.
    pub signed: bool,
}

impl Word {
    /// Wider words are refused: their circuits would not fit in memory.
    pub const MAX_WIDTH: u32 = 1 << 16;

    /// The word that holds the low `width` bits of `value` in two's complement.
    pub fn wrapping(value: BigInt, width: u32, signed: bool) -> Word {
        let mask = (BigInt::from(1) << width) - 1;
        let masked: BigInt = value & mask;
        Word { bits: masked.into_parts().1, width, signed }
    }

    /// Whether it is signed, and its top bit is set.
    pub fn is_negative(&self) -> bool {
        self.signed && self.bits.bit(u64::from(self.width) - 1)
    }

    /// The integer that it stands for.
    pub fn value(&self) -> BigInt {
        let bits = BigInt::from(self.bits.clone());
        if self.is_negative() { bits - (BigInt::from(1) << self.width) } else { bits }
    }

    /// Reads a literal such as `0ub4_1010`, whose shape the lexer has checked.
    pub(super) fn parse(text: &str) -> Result<Word, String> {
        let signed = text.starts_with("0s");
        let rest = text[1..].trim_start_matches(['u', 's']);
        let (radix, digit_bits) = match rest.as_bytes()[0].to_ascii_lowercase() {
            b'b' => (2, 1),
            b'o' => (8, 3),
            b'h' => (16, 4),
            _ => (10, 0),
        };

        let (width, digits) = rest[1..].split_once('_').expect("the lexer requires an underscore");
        let digits = digits.replace('_', "");
        let width = if width.is_empty() { digits.len() * digit_bits } else { width.parse().unwrap_or(usize::MAX) };
        if !(1..=Word::MAX_WIDTH as usize).contains(&width) {
            return Err(format!("`{text}` needs a width from 1 to {}, as in `0ud8_5`", Word::MAX_WIDTH));
        }

        let Some(bits) = BigUint::parse_bytes(digits.as_bytes(), radix) else {
            return Err(format!("`{text}` has a digit that base {radix} does not"));
        };
        let signed_overflow = signed && radix == 10 && bits > BigUint::from(1u8) << (width - 1);
        if bits.bits() > width as u64 || signed_overflow {
            return Err(format!("`{text}` does not fit in {width} bits"));
        }
        Ok(Word { bits, width: width as u32, signed })
    }
}

impl std::fmt::Display for Word {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sign = if self.is_negative() { "-" } else { "" };
        let signedness = if self.signed { 's' } else { 'u' };
        write!(out, "{sign}0{signedness}d{}_{}", self.width, self.value().magnitude())
    }
}
