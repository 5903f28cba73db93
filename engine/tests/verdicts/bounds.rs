//! Bounded operators, which are checked with counters, against the same formulas written out step by step.

use specpat_engine::model::Logic;
use specpat_engine::syntax::{Expr, Modality, Op, Origin, Temporal, parse_expression};
use specpat_engine::{Checker, Engine, Options, Stop, Verdict};

use crate::{generate, load};

fn unrolled(formula: &Expr) -> Expr {
    formula.rewrite(&mut |node| {
        let Op::Temporal(Temporal { quantifier, modality, window: Some(window) }) = *node.op() else { return node };
        let (goal, hold) = (&node.args()[node.args().len() - 1], node.args().first().filter(|_| modality.is_binary()));
        (0..window.to).rev().fold(goal.clone(), |later, offset| {
            let waits = node
                .beside(Op::And, hold.cloned().into_iter().chain([node.temporal(quantifier, Modality::Next, [later])]));
            let join = if modality == Modality::Always { Op::And } else { Op::Or };
            if offset < window.from { waits } else { node.beside(join, [goal.clone(), waits]) }
        })
    })
}

#[test]
fn counters_agree_with_unrolling() {
    let linear = (["G", "F", "!", "F [0,4]", "G [0,3]", "F [2,5]", "G [3,4]"], ["a U b", "a U [0,5] b", "a U [3,3] b"]);
    let branching = (
        ["AG", "EF", "!", "ABF 0..4", "ABG 1..3", "EBF 2..9", "EBG 0..7"],
        ["A [a U b]", "A [a BU 1..4 b]", "E [a BU 5..6 b]"],
    );
    let mut decided = [0, 0];
    for seed in 0..300 {
        let (text, random) = (generate::model(seed), &mut fastrand::Rng::with_seed(seed));
        let (mut model, _) = load(&text);
        let mut pairs = Vec::new();
        for (logic, (unary, binary)) in [(Logic::Ltl, linear), (Logic::Ctl, branching)] {
            for depth in 1..=3 {
                let written = generate::formula(random, depth, &unary, &binary);
                let written = parse_expression(&written, Origin::Within(Default::default())).unwrap();
                pairs.extend([unrolled(&written), written].map(|form| model.formula(&form, logic).unwrap()));
            }
        }
        let engine = [Engine::Bdd, Engine::Explicit, Engine::Bmc(12)][seed as usize % 3];
        let mut checker = Checker::new(model.clone(), Options { engine: Some(engine), ..Options::default() }).unwrap();
        let queries = checker.prepare(&pairs).unwrap();
        for (verdicts, forms) in checker.check(&queries).chunks(2).zip(pairs.chunks(2)) {
            match verdicts {
                [Verdict::Holds(_), Verdict::Holds(_)] => decided[0] += 1,
                [Verdict::Fails(_), Verdict::Fails(_)] => decided[1] += 1,
                [Verdict::Unknown(Stop::Bound(_) | Stop::Unsupported(_)), _]
                | [_, Verdict::Unknown(Stop::Bound(_) | Stop::Unsupported(_))]
                    if !engine.works_on_sets() => {}
                _ => panic!("{verdicts:?} for {} in\n{text}", model.spelled_out(forms[1].expr())),
            }
        }
    }
    assert!(decided.iter().all(|&count| count > 300), "{decided:?}");
}

#[test]
fn a_large_bound_is_exact() {
    let model = "MODULE main VAR n : 0..6; ASSIGN init(n) := 0; next(n) := (n + 1) mod 7;
        LTLSPEC F [70000,70000] n = 0 LTLSPEC F [70001,70006] n = 0 SPEC ABF 70001..70007 n = 0 SPEC EBG 0..70000 n < 6";
    let (model, formulas) = load(model);
    let mut checker = Checker::new(model, Options::default()).unwrap();
    let queries = checker.prepare(&formulas).unwrap();
    let holds: Vec<bool> = checker.can_fail(&queries).into_iter().map(|fails| !fails.unwrap()).collect();
    assert_eq!(holds, [true, false, true, false]);
}
