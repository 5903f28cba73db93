//! A test case as plain data, and the way from there to the engine's types.

use std::fmt;

use specpat_engine::model::{Formula, Logic, Model};
use specpat_engine::source::{Sources, Span};
use specpat_engine::syntax::ast::{Kind, Moment, Section};
use specpat_engine::syntax::{Expr, Modality, Op, Origin, Temporal, parse_condition, parse_property};
use specpat_engine::{Budget, Checker, DeadEnds, Engine, Method, Options, Semantics, Stop, Tuning, Verdict};

/// Every design has these variables.
pub const VARIABLES: &str = "VAR p : boolean; q : boolean; n : 0..2; IVAR i : boolean;";

pub fn read(text: &str) -> Model {
    let file = Sources::default().add("test.smv", text);
    Model::read(text, file).unwrap_or_else(|errors| panic!("{errors:?} in\n{text}"))
}

pub fn parse(text: &str) -> Expr {
    parse_condition(text, Origin::Within(Span::default())).unwrap_or_else(|error| panic!("{error:?} in {text}"))
}

/// The verdicts on the properties in a model's own text.
pub fn check_text(text: &str, options: Options) -> Vec<Verdict> {
    let model = read(text);
    let mut checker = Checker::new(model.clone(), options).unwrap();
    let queries = checker.prepare(model.properties.iter().map(|property| &property.formula)).unwrap();
    checker.check(&queries).into_iter().collect()
}

#[derive(Clone, Debug)]
pub enum Statement {
    Assign { variable: &'static str, moment: Moment, value: String },
    Constrain { section: Section, condition: String },
    Compassion { demand: String, answer: String },
}

impl fmt::Display for Statement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Statement::Assign { variable, moment, value } => match moment {
                Moment::Init => write!(out, "ASSIGN init({variable}) := {value};"),
                Moment::Next => write!(out, "ASSIGN next({variable}) := {value};"),
                Moment::Always => write!(out, "ASSIGN {variable} := {value};"),
            },
            Statement::Constrain { section, condition } => match section {
                Section::Init => write!(out, "INIT {condition}"),
                Section::Invar => write!(out, "INVAR {condition}"),
                Section::Trans => write!(out, "TRANS {condition}"),
                Section::Justice => write!(out, "JUSTICE {condition}"),
            },
            Statement::Compassion { demand, answer } => write!(out, "COMPASSION ({demand}, {answer})"),
        }
    }
}

/// A model over [`VARIABLES`].
#[derive(Clone)]
pub struct Design {
    pub statements: Vec<Statement>,
    /// The statements of each process. The first one is scheduled fairly.
    pub processes: Vec<Vec<Statement>>,
}

impl Design {
    /// Its text, with `preamble` at the top of the main module.
    pub fn text(&self, preamble: &str) -> String {
        let mut text = format!("MODULE main {preamble}\n{VARIABLES}\n");
        for statement in &self.statements {
            text += &format!("{statement}\n");
        }

        let mut modules = String::new();
        for (number, statements) in self.processes.iter().enumerate() {
            text += &format!("VAR task{number} : process Task{number}(p, q, n);\n");
            modules += &format!("MODULE Task{number}(p, q, n)\n");
            for statement in statements {
                modules += &format!("{statement}\n");
            }
        }
        if !self.processes.is_empty() {
            text += "FAIRNESS task0.running\n";
        }
        text + &modules
    }

    pub fn model(&self) -> Model {
        read(&self.text(""))
    }
}

impl fmt::Debug for Design {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\n{}", self.text(""))
    }
}

#[derive(Clone)]
pub struct Property {
    pub logic: Logic,
    pub text: String,
}

impl Property {
    pub fn written(&self) -> Expr {
        if self.logic == Logic::Compute {
            return parse_property(Kind::Compute, &self.text, Origin::Within(Span::default())).unwrap().formula;
        }
        parse(&self.text)
    }

    /// As it is written, but with each bounded operator spelled out step by step.
    pub fn unrolled(&self) -> Expr {
        self.written().rewrite(&mut |node| {
            let Op::Temporal(Temporal { quantifier, modality, window: Some(window) }) = *node.op() else { return node };
            let goal = node.args().last().expect("a temporal operator has an operand");
            let join = if modality == Modality::Always { Op::And } else { Op::Or };

            let mut rest = goal.clone();
            for offset in (0..window.to).rev() {
                rest = node.temporal(quantifier, Modality::Next, [rest]);
                if modality.is_binary() {
                    rest = node.args()[0].and(&rest);
                }
                if offset >= window.from {
                    rest = goal.binary(join.clone(), &rest);
                }
            }
            rest
        })
    }

    pub fn formula(&self, model: &Model) -> Formula {
        model.signature().formula(&self.written(), self.logic).unwrap()
    }
}

impl fmt::Debug for Property {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?} `{}`", self.logic, self.text)
    }
}

/// All that a verdict may depend on.
#[derive(Clone, Debug)]
pub struct Case {
    pub design: Design,
    pub dead_ends: DeadEnds,
    pub assumptions: Vec<Property>,
    pub properties: Vec<Property>,
}

impl Case {
    /// A checker for `model` under this case's semantics.
    pub fn checker(&self, model: &Model, setup: Setup) -> Checker {
        let assumptions = self.assumptions.iter().map(|assumption| assumption.formula(model)).collect();
        let semantics = Semantics { dead_ends: self.dead_ends, assumptions };
        Checker::new(model.clone(), Options { semantics, ..setup.options() }).unwrap()
    }

    pub fn formulas(&self, model: &Model) -> Vec<Formula> {
        self.properties.iter().map(|property| property.formula(model)).collect()
    }
}

/// What no verdict may depend on.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub engine: Option<Engine>,
    pub jobs: usize,
    pub has_minimal_tuning: bool,
    pub always_loop: bool,
}

impl Setup {
    /// With one job turns are counted in work, so that a race is repeatable.
    pub const RACE: Setup = Setup { engine: None, jobs: 1, has_minimal_tuning: false, always_loop: false };

    pub fn only(engine: Engine) -> Setup {
        Setup { engine: Some(engine), ..Setup::RACE }
    }

    pub fn minimal(self) -> Setup {
        Setup { has_minimal_tuning: true, ..self }
    }

    pub fn options(self) -> Options {
        Options {
            method: Method { engine: self.engine, always_loop: self.always_loop },
            budget: Budget { jobs: self.jobs, ..Budget::default() },
            tuning: if self.has_minimal_tuning { Tuning::minimal() } else { Tuning::default() },
            ..Options::default()
        }
    }

    /// Whether it decides every formula.
    pub fn is_complete(self) -> bool {
        self.engine.is_none_or(Engine::works_on_sets)
    }

    /// Whether it may leave a formula of this logic undecided for this reason.
    pub fn excuses(self, stop: &Stop, logic: Logic) -> bool {
        match stop {
            Stop::Bound(_) => matches!(self.engine, Some(Engine::Induction(_) | Engine::Bmc(_))),
            Stop::Unsupported(_) => !self.is_complete() && matches!(logic, Logic::Ctl | Logic::Compute),
            _ => false,
        }
    }
}
