//! A model that is built from values, against the same model as text.

use proptest::prelude::*;
use specpat_engine::model::{Domain, Model, ModelBuilder, SignatureBuilder, Variable};
use specpat_engine::syntax::ast::Role;
use specpat_engine::{BigUint, Examination};

use crate::answer::{Answer, Answers, Findings};
use crate::case::{Case, Design, Setup, Statement, parse};
use crate::generate::{cases, designs};
use crate::runner::for_all;

fn build(design: &Design) -> Model {
    let mut names = SignatureBuilder::default();
    names.variable(Variable::new("p", Domain::Boolean, Role::State));
    names.variable(Variable::new("q", Domain::Boolean, Role::State));
    names.variable(Variable::new("n", Domain::Range { low: 0, high: 2 }, Role::State));
    names.variable(Variable::new("i", Domain::Boolean, Role::Input));
    let signature = names.build().unwrap();

    let mut builder = ModelBuilder::new(&signature);
    for statement in &design.statements {
        match statement {
            Statement::Assign { variable, moment, value } => builder.assign(&parse(variable), *moment, &parse(value)),
            Statement::Constrain { section, condition } => builder.constrain(*section, &parse(condition)),
            Statement::Compassion { demand, answer } => builder.add_compassion(&parse(demand), &parse(answer)),
        }
    }
    builder.build().unwrap()
}

#[derive(Debug, PartialEq)]
struct Outcome {
    answers: Vec<Answer>,
    findings: Findings,
    states: BigUint,
}

fn outcome(case: &Case, model: &Model) -> Outcome {
    let mut checker = case.checker(model, Setup::RACE);
    let queries = checker.prepare(&case.formulas(model)).unwrap();
    Outcome {
        answers: checker.check(&queries).iter().map(Answer::from).collect(),
        findings: checker.health(Examination::Runs).into(),
        states: checker.reachable(false).unwrap().states,
    }
}

#[test]
fn a_built_model_gets_the_verdicts_of_its_text() {
    let answers = for_all("builder", 80, cases::over(designs::without_processes()), |case, answers: &mut Answers| {
        let built = outcome(&case, &build(&case.design));
        prop_assert_eq!(&built, &outcome(&case, &case.design.model()));
        for answer in &built.answers {
            answers.count(answer);
        }
        Ok(())
    });
    answers.assert_both_verdicts(100);
}
