//! Every engine against an explicit-state reference, on small random models.

mod bounds;
mod generate;
mod reference;
mod theory;

use specpat_engine::model::{Formula, Model};
use specpat_engine::source::Sources;
use specpat_engine::{Checker, Engine, Options, Stop, Verdict};

use self::reference::Reference;

fn load(text: &str) -> (Model, Vec<Formula>) {
    let model =
        Model::read(text, Sources::default().add("test", text)).unwrap_or_else(|errors| panic!("{text}\n{errors:?}"));
    let formulas = model.properties.iter().map(|property| property.formula.clone()).collect();
    (model, formulas)
}

fn agrees_with_the_reference(engine: Option<Engine>, seeds: std::ops::Range<u64>) {
    let mut decided = [0, 0];
    for seed in seeds {
        let text = generate::model(seed);
        let (model, formulas) = load(&text);
        let reference = Reference::new(&model);
        let mut checker =
            Checker::new(model.clone(), Options { engine, always_loop: seed % 3 == 0, ..Options::default() }).unwrap();
        let queries = checker.prepare(&formulas).unwrap();
        // The checker takes shortcuts once it knows that there is no dead end, so it is tried with and without that.
        if seed % 2 == 0 {
            assert_eq!(checker.dead_end().unwrap().is_some(), reference.has_dead_end(), "{text}");
        }
        for (formula, verdict) in formulas.iter().zip(checker.check(&queries)) {
            let holds = match verdict {
                Verdict::Unknown(Stop::Unsupported(_) | Stop::Bound(_))
                    if engine.is_some_and(|engine| !engine.works_on_sets()) =>
                {
                    continue;
                }
                Verdict::Holds(_) => true,
                Verdict::Fails(_) => false,
                other => panic!("{other:?} for {} in\n{text}", model.spelled_out(formula.expr())),
            };
            assert_eq!(
                holds,
                reference.holds(formula.expr(), formula.logic()),
                "{} in\n{text}",
                model.spelled_out(formula.expr())
            );
            decided[usize::from(holds)] += 1;
        }
        assert_eq!(checker.reachable(false).unwrap().states, reference.count().into(), "{text}");
    }
    assert!(decided[0] > 100 && (decided[1] > 100 || matches!(engine, Some(Engine::Bmc(_)))), "{decided:?}");
}

#[test]
fn the_race_agrees() {
    agrees_with_the_reference(None, 0..200);
}

#[test]
fn diagrams_agree() {
    agrees_with_the_reference(Some(Engine::Bdd), 200..500);
}

#[test]
fn explicit_search_agrees() {
    agrees_with_the_reference(Some(Engine::Explicit), 500..800);
}

#[test]
fn ic3_agrees() {
    agrees_with_the_reference(Some(Engine::Ic3), 800..950);
}

#[test]
fn induction_agrees() {
    agrees_with_the_reference(Some(Engine::Induction(10)), 950..1050);
}

#[test]
fn bounded_search_agrees() {
    agrees_with_the_reference(Some(Engine::Bmc(10)), 1050..1150);
}

#[test]
fn one_job_always_gives_the_same_trace() {
    // Large enough for the engines to change turns many times before one of them gets there.
    let text = "MODULE main IVAR step : 1..3; VAR a : 0..999; b : 0..999;
        ASSIGN init(a) := 0; init(b) := 0; next(a) := (a + step) mod 1000; next(b) := (b + a) mod 1000;
        INVARSPEC !(a = 150 & b = 777) LTLSPEC G F (a = 5 & b = 5)";
    let traces = || {
        let (model, formulas) = load(text);
        let mut checker = Checker::new(model, Options { jobs: 1, ..Options::default() }).unwrap();
        let queries = checker.prepare(&formulas).unwrap();
        let trace =
            |verdict| if let Verdict::Fails(found) = verdict { found.trace().clone() } else { panic!("{verdict:?}") };
        checker.check(&queries).into_iter().map(trace).collect::<Vec<_>>()
    };
    assert_eq!(traces(), traces());
}
