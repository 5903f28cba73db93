//! Prints large numbers as NuSMV does.

use specpat_engine::BigUint;

/// This much more in a logarithm turns 9.999995 into 10, which is what it rounds to in six digits.
const ROUNDING: f64 = 2.2e-7;

/// Such as `6 (2^2.58496)`.
pub fn magnitude(count: &BigUint) -> String {
    if *count == BigUint::ZERO {
        return "0 (2^-inf)".to_string();
    }

    let digits = count.to_string();
    let fraction: f64 = format!("0.{digits}").parse().expect("these are digits");
    let logarithm = fraction.log10() + digits.len() as f64;

    // Nine decimals are kept, so that a power of two gets a whole number of bits.
    let billionths_of_bits = (logarithm.max(0.0) / 2f64.log10() * 1e9).round();
    format!("{} (2^{})", six_digits(logarithm), six_digits(billionths_of_bits.log10() - 9.0))
}

/// C's `%g`: six significant digits. `logarithm` is to the base 10, so that it can go beyond a float.
fn six_digits(logarithm: f64) -> String {
    if logarithm == f64::NEG_INFINITY {
        return "0".to_string();
    }

    let exponent = (logarithm + ROUNDING).floor();
    if exponent < 6.0 {
        decimal(10f64.powf(logarithm), (5.0 - exponent) as usize)
    } else {
        format!("{}e+{exponent:02}", decimal(10f64.powf(logarithm - exponent), 5))
    }
}

/// The number with at most this many decimals.
fn decimal(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_print_as_in_nusmv() {
        let cases: [(u64, &str); 6] = [
            (0, "0 (2^-inf)"),
            (1, "1 (2^0)"),
            (6, "6 (2^2.58496)"),
            (1000, "1000 (2^9.96578)"),
            (1 << 20, "1.04858e+06 (2^20)"),
            (9_999_999, "1e+07 (2^23.2535)"),
        ];
        for (count, text) in cases {
            assert_eq!(magnitude(&count.into()), text);
        }
    }
}
