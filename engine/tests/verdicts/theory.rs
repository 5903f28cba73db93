//! Consistency and minimal conflicts, against checking every subset on a model that allows every run.

use specpat_engine::model::{Formula, Logic};
use specpat_engine::syntax::{Expr, Op, Origin, parse_expression};
use specpat_engine::{Checker, Claim, Engine, Options, Satisfied, Theory};

use crate::{generate, load};

#[test]
fn conflicts_are_real_and_minimal() {
    let (unary, binary) =
        (["G", "G", "G F", "F", "X", "!", "Y", "O", "F [1,4]", "G [0,9]"], ["a U b", "a V b", "a S b"]);
    let mut seen = [0, 0];
    for seed in 0..150 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (mut model, _) = load("MODULE main VAR p : boolean; q : boolean; n : 0..2;");
        let mut texts: Vec<String> = [1, 2, 2, 3].map(|depth| generate::formula(random, depth, &unary, &binary)).into();
        texts.push(
            ["G next(n) = (n + 1) mod 3", "G (p xor X p)", "G (q -> X !q) & G F q"][seed as usize % 3].to_string(),
        );
        let written: Vec<Expr> =
            texts.iter().map(|text| parse_expression(text, Origin::Within(Default::default())).unwrap()).collect();
        let formulas: Vec<Formula> =
            written.iter().map(|formula| model.formula(formula, Logic::Ltl).unwrap()).collect();
        let mut checker =
            Checker::new(model.clone(), Options { engine: Some(Engine::Bdd), ..Options::default() }).unwrap();
        let mut is_possible = |goals: &[Claim], pool: &[usize]| {
            let signed = |claim: &Claim| {
                if claim.holds { written[claim.formula].clone() } else { written[claim.formula].negated() }
            };
            let parts = goals
                .iter()
                .map(signed)
                .chain(pool.iter().map(|&at| written[at].clone()))
                .chain([written[0].beside(Op::Bool(true), [])]);
            let never = checker.model_mut().formula(&written[0].beside(Op::And, parts).negated(), Logic::Ltl).unwrap();
            let queries = checker.prepare([&never]).unwrap();
            checker.can_fail(&queries)[0].clone().unwrap()
        };
        let mut theory = Theory::new(model, &formulas, Options::default()).unwrap();
        theory.is_tidy = seed % 5 == 0;
        for (goals, pool) in
            [(&[][..], &[0, 1, 2, 3, 4][..]), (&[Claim::against(0)], &[1, 2, 3, 4]), (&[Claim::against(3)], &[0, 1])]
        {
            match theory.satisfy(goals, pool).unwrap() {
                Satisfied::By(example) => {
                    assert!(is_possible(goals, pool), "{texts:?}");
                    theory.trace(&example, goals.iter().copied().chain(pool.iter().copied().map(Claim::that))).unwrap();
                    theory.start_from(&example);
                    seen[0] += 1;
                }
                Satisfied::Never(blamed) => {
                    assert!(!is_possible(goals, &blamed), "{texts:?} {blamed:?}");
                    let without = |at: usize| [&blamed[..at], &blamed[at + 1..]].concat();
                    assert!((0..blamed.len()).all(|at| is_possible(goals, &without(at))), "{texts:?} {blamed:?}");
                    seen[1] += 1;
                }
            }
        }
    }
    assert!(seen.iter().all(|&count| count > 80), "{seen:?}");
}
