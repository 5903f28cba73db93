//! Circuits against the evaluator: random expressions of every type, on random values.

use fastrand::Rng;

use super::system::{Encoding, encode};
use crate::circuit::{Aig, Lit, Valuation};
use crate::model::{Evaluator, Logic, Model};
use crate::source::Sources;
use crate::syntax::{Origin, parse_expression};

const MODEL: &str = "MODULE main
VAR p : boolean; q : boolean; n : -3..4; m : 2..7; sparse : {-1, 3, 8}; s : {a, b, c}; t : {c, d, 2};
  u : unsigned word[3]; v : unsigned word[3]; x : signed word[3]; y : signed word[3]; row : array 1..3 of 0..2;
DEFINE some := {n, 1} union 3..5;";

#[rustfmt::skip]
const GRAMMAR: [(char, &[&str]); 6] = [
    ('B', &["p", "q", "TRUE", "!B", "(B & B)", "(B | B | B)", "(B -> B)", "(B xor B)", "(B <-> B)", "(I < I)", "(I >= I)", "(I = I)",
        "(I != I)", "(E = E)", "(t = I)", "(E in {a, 2, d})", "(I in some)", "({I, I} in 0..3)", "(U <= U)", "(S > S)", "(U = U)",
        "(S = S)", "bool(I)", "bool(U[1:1])", "(B ? B : B)", "(I in (B ? {1, 2} : 3..6))"]),
    ('I', &["n", "m", "sparse", "2", "-3", "0", "(I + I)", "(I - I)", "(I * I)", "(I / I)", "(I mod I)", "(- I)", "abs(I)", "min(I, I)",
        "max(I, I)", "toint(U)", "toint(S)", "toint(B)", "count(B, B, B)", "row[I]", "(B ? I : I)", "case B : I; B : I; esac"]),
    ('E', &["t", "(p ? s : t)", "(q ? d : 2)", "(B ? E : E)", "(B ? I : t)", "case B : s; B : E; TRUE : c; esac"]),
    ('U', &["u", "v", "0ud3_5", "(U + U)", "(U - U)", "(U * U)", "(U / U)", "(U mod U)", "(U & U)", "(U xnor U)", "(U -> U)", "!U",
        "(U << I)", "(U >> U)", "unsigned(S)", "(U[2:1] :: word1(B))", "resize(extend(U, 2) * 0ud5_3, 3)", "min(U, U)", "(B ? U : U)"]),
    ('S', &["x", "y", "-0sd3_2", "(S + S)", "(S * S)", "(S / S)", "(S mod S)", "(- S)", "(S >> I)", "signed(U)", "abs(S)", "max(S, S)",
        "extend(resize(S, 2), 1)", "resize(extend(S, 3) * 0sd6_5, 3)"]),
    ('T', &["B", "(I = m)", "(U = u)", "(S < y)"]),
];

/// Expands each lone capital letter. The first three forms of a type have none, which ends the recursion.
fn expand(form: &str, depth: usize, random: &mut Rng) -> String {
    let part = |word: &str| {
        let Some((_, forms)) = GRAMMAR.iter().find(|(letter, _)| word == letter.to_string()) else {
            return word.to_string();
        };
        expand(forms[random.usize(..if depth == 0 { 3 } else { forms.len() })], depth.saturating_sub(1), random)
    };
    let letters: Vec<char> = form.chars().collect();
    let words = letters.chunk_by(|a, b| a.is_ascii_uppercase() && b.is_ascii_uppercase()).map(String::from_iter);
    words.collect::<Vec<_>>().iter().map(String::as_str).map(part).collect()
}

#[test]
fn circuits_agree_with_the_evaluator_on_values_and_faults() {
    let file = Sources::default().add("test", MODEL);
    let model = Model::read(MODEL, file).unwrap();
    let mut aig = Aig::default();
    let Encoding { mut encoder, system, .. } = encode(&model, &mut aig);

    let mut random = Rng::with_seed(1);
    let mut valuation = Valuation::default();
    let mut outcomes = [0; 3];
    for _ in 0..4000 {
        let text = expand("T", 4, &mut random);
        let formula =
            model.signature().formula(&parse_expression(&text, Origin::At(file, 0)).unwrap(), Logic::Invariant);
        let expr = formula.unwrap_or_else(|errors| panic!("{text}: {errors:?}")).expr().clone();
        let holds = encoder.condition(&model, &mut aig, &expr);
        let fault = encoder.risks.pop().map_or(Lit::FALSE, |risk| risk.fault);
        for _ in 0..150 {
            valuation.restart(&aig);
            for latch in &system.latches {
                valuation.set(latch.now, random.bool());
            }
            if system.facts().all(|fact| valuation.get(&aig, fact)) {
                let state = encoder.decode(false, |bit| valuation.get(&aig, bit));
                let expected = Evaluator::new(&model, &state, &[]).truth(&expr).ok();
                assert_eq!(
                    (!valuation.get(&aig, fault)).then(|| valuation.get(&aig, holds)),
                    expected,
                    "{text} on {state:?}"
                );
                outcomes[expected.map_or(2, usize::from)] += 1;
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 1000), "false, true and fault must all occur: {outcomes:?}");
}
