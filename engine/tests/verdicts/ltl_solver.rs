//! Consistency and minimal conflicts, against the checker on a model that allows every run.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use specpat_engine::model::{Formula, Logic};
use specpat_engine::source::Span;
use specpat_engine::{Checker, Claim, Engine, FormulaId, LtlSolver, Pool, Satisfied};

use crate::case::{Property, Setup, VARIABLES, read};
use crate::generate::cases;
use crate::generate::formulas::{assumption, ltl, nested, one_of, state};
use crate::runner::for_all;

/// How a formula of the pool takes part in a question.
#[derive(Clone, Copy, Debug)]
enum Part {
    Absent,
    Given,
    Goal { holds: bool },
}

#[derive(Clone, Debug)]
struct Entry {
    property: Property,
    /// Its part in each of the questions, which one solver answers in a row.
    parts: [Part; QUESTIONS],
}

const QUESTIONS: usize = 3;

fn entry() -> impl Strategy<Value = Entry> {
    let bounded = nested(state(), &[&["G @", "F @", "!@", "F [1,4] @", "G [0,9] @"]], 2);
    // These need a loop of several steps.
    let periodic = one_of(&["G next(n) = (n + 1) mod 3", "G (p xor X p)", "G (q -> X !q) & G F q"]);
    let text = prop_oneof![2 => ltl(3), 3 => assumption(), 2 => bounded, 1 => periodic];
    let part = prop_oneof![
        1 => Just(Part::Absent),
        4 => Just(Part::Given),
        1 => any::<bool>().prop_map(|holds| Part::Goal { holds }),
    ];
    (cases::property(Logic::Ltl, text.boxed()), proptest::array::uniform(part))
        .prop_map(|(property, parts)| Entry { property, parts })
}

struct Oracle {
    checker: Checker,
    formulas: BTreeMap<FormulaId, Formula>,
}

impl Oracle {
    fn is_possible(&mut self, claims: &[Claim]) -> bool {
        let mut all = Formula::constant(self.checker.model().signature(), true, Span::default());
        for claim in claims {
            let formula = &self.formulas[&claim.formula];
            all = if claim.holds { all.and(formula) } else { all.and(&formula.negated()) };
        }
        let queries = self.checker.prepare([&all.negated()]).unwrap();
        self.checker.can_fail(&queries)[0].clone().unwrap()
    }
}

fn claims(goals: &[Claim], given: &[FormulaId]) -> Vec<Claim> {
    goals.iter().copied().chain(given.iter().copied().map(Claim::that)).collect()
}

#[derive(Debug, Default)]
struct Tally {
    examples: usize,
    conflicts: usize,
    conflicts_of_several: usize,
}

#[test]
fn examples_are_real_and_conflicts_are_minimal() {
    let model = read(&format!("MODULE main {VARIABLES}"));
    let trials = (vec(entry(), 1..=6), cases::setup(&[None]), proptest::bool::weighted(0.2));

    let tally = for_all("solver", 120, trials, |(entries, setup, wants_tidy_runs), tally: &mut Tally| {
        let checker = Checker::new(model.clone(), Setup::only(Engine::Bdd).options()).unwrap();
        let mut oracle = Oracle { checker, formulas: BTreeMap::new() };
        let mut pool = Pool::default();
        let mut members = Vec::new();
        for Entry { property, parts } in entries {
            let formula = property.formula(&model);
            let id = pool.add(formula.clone());
            oracle.formulas.insert(id, formula);
            members.push((id, parts));
        }

        let options = setup.options();
        let mut solver = LtlSolver::new(model.signature(), pool, &options).unwrap();
        for question in 0..QUESTIONS {
            let mut goals = Vec::new();
            let mut given = Vec::new();
            for &(formula, parts) in &members {
                match parts[question] {
                    Part::Absent => {}
                    Part::Given => given.push(formula),
                    Part::Goal { holds } => goals.push(Claim { formula, holds }),
                }
            }
            let all = claims(&goals, &given);
            let is_possible = oracle.is_possible(&all);

            if wants_tidy_runs {
                prop_assert_eq!(solver.tidy_run(&all, &options.budget).unwrap().is_some(), is_possible);
            }
            match solver.satisfy(&goals, &given, &options.budget).unwrap() {
                Satisfied::By(example) => {
                    prop_assert!(is_possible, "{:?} has no example", all);
                    prop_assert_eq!(solver.trace(&example, all).err(), None);
                    solver.start_from(&example);
                    tally.examples += 1;
                }
                Satisfied::Never(blamed) => {
                    prop_assert!(blamed.iter().all(|formula| given.contains(formula)), "{:?} is not given", blamed);
                    prop_assert!(!oracle.is_possible(&claims(&goals, &blamed)), "{:?} is no conflict", blamed);
                    for position in 0..blamed.len() {
                        let mut fewer = blamed.clone();
                        fewer.remove(position);
                        prop_assert!(oracle.is_possible(&claims(&goals, &fewer)), "{:?} is not minimal", blamed);
                    }
                    tally.conflicts += 1;
                    tally.conflicts_of_several += usize::from(blamed.len() > 1);
                }
            }
        }
        Ok(())
    });
    assert!(tally.examples > 80 && tally.conflicts > 30 && tally.conflicts_of_several > 5, "{tally:?}");
}
