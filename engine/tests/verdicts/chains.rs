//! Formulas that count, which are checked with a register, against the same formulas in a form that hides the chain.

use proptest::prelude::*;
use proptest::sample::select;
use specpat_engine::model::Logic;
use specpat_engine::{Checker, Claim, Engine, LtlSolver, Options, Pool, Satisfied, Verdict};

use crate::answer::{Answer, Answers};
use crate::case::{Property, Setup, VARIABLES, check_text, read};
use crate::generate::formulas::{one_of, state};
use crate::generate::{cases, designs};
use crate::runner::for_all;

/// A nest of one `link`, in which `#` stands for the two conditions in turn, `$` for the end, and `@` for the rest.
#[derive(Clone, Debug)]
struct Nest {
    context: &'static str,
    link: &'static str,
    conditions: [String; 2],
    innermost: &'static str,
    end: String,
    links: usize,
}

impl Nest {
    /// With `hides`, each link is written with a needless second operand, after which none is like a chain's.
    fn property(&self, hides: bool) -> Property {
        let mut text = self.innermost.replace('$', &self.end);
        for number in 0..self.links {
            let rest = if hides { format!("({text} & (X p | X !p))") } else { text };
            text = self.link.replace('#', &self.conditions[number % 2]).replace('$', &self.end).replace('@', &rest);
        }
        Property { logic: Logic::Ltl, text: self.context.replace('@', &text) }
    }
}

fn nest() -> impl Strategy<Value = Nest> {
    let context = select(&["@", "!@", "G (q -> @)", "G (q -> !@)", "F (q & @)", "F (q & !@)"][..]);
    let link = select(
        &[
            "(# W @)",
            "(# U @)",
            "(# U (@ | (# & $)))",
            "(# W (@ | (# & $)))",
            "(!$ U (# & @))",
            "(!$ U (# & !$ & @))",
            "($ V (# | @))",
        ][..],
    );
    let counted = one_of(&["p", "i", "(n = 0)"]).prop_map(|condition| [format!("(!{condition})"), condition]);
    let conditions = prop_oneof![3 => counted, 1 => [state(), state()]];
    let end = one_of(&["FALSE", "(n = 2)", "(q & n = 1)"]);
    let innermost = select(&["$", "$", "($ V !p)", "(($ V !p) & F $)"][..]);
    (context, link, conditions, innermost, end, 1..13usize).prop_map(
        |(context, link, conditions, innermost, end, links)| Nest { context, link, conditions, innermost, end, links },
    )
}

fn formula(property: &Property, model: &specpat_engine::model::Model) -> specpat_engine::model::Formula {
    let origin = specpat_engine::syntax::Origin::Within(Default::default());
    let written = specpat_engine::syntax::parse_template(&property.text, origin).unwrap();
    model.signature().formula(&written, Logic::Ltl).unwrap()
}

#[test]
fn registers_agree_with_a_latch_for_each_link() {
    let setup = cases::setup(&[None, Some(Engine::Bdd), Some(Engine::Explicit)]);
    let answers =
        for_all("chains", 150, (designs::design(), nest(), setup), |(design, nest, setup), answers: &mut Answers| {
            let model = design.model();
            let answer = |hides: bool, options: Options| {
                let mut checker = Checker::new(model.clone(), options).unwrap();
                let queries = checker.prepare([&formula(&nest.property(hides), &model)]).unwrap();
                Answer::from(&checker.check(&queries)[0])
            };
            let counted = answer(false, setup.options());
            prop_assert_eq!(
                &counted,
                &answer(true, Options { semantics: setup.options().semantics, ..Setup::RACE.options() })
            );
            answers.count(&counted);
            Ok(())
        });
    answers.assert_both_verdicts(25);
}

#[test]
fn no_run_tells_a_chain_from_its_plain_form() {
    let model = read(&format!("MODULE main {VARIABLES}"));
    let options = Setup::RACE.options();
    for_all("free chains", 60, nest(), |nest, _: &mut ()| {
        let mut pool = Pool::default();
        let [counted, plain] = [false, true].map(|hides| pool.add(formula(&nest.property(hides), &model)));
        let solver = LtlSolver::new(model.signature(), pool, &options).unwrap();
        for (kept, broken) in [(counted, plain), (plain, counted)] {
            let found = solver.satisfy(&[Claim::against(broken)], &[kept], &options.budget).unwrap();
            prop_assert!(matches!(found, Satisfied::Never(_)));
        }
        Ok(())
    });
}

#[test]
fn a_long_count_is_exact() {
    let at_least =
        |times: usize| format!("{}TRUE{}", "F (n mod 2 = 1 & F (n mod 2 = 0 & ".repeat(times), "))".repeat(times));
    let text = format!(
        "MODULE main VAR n : 0..600; ASSIGN init(n) := 0; next(n) := min(n + 1, 600); LTLSPEC {} LTLSPEC {}",
        at_least(300),
        at_least(301)
    );
    let verdicts = check_text(&text, Options::default());
    assert!(matches!(verdicts[..], [Verdict::Holds(_), Verdict::Fails(_)]), "{verdicts:?}");
}
