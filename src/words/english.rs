//! Says in English what an entry demands.
//!
//! A pattern brings its own sentence. A raw formula is worded operator by operator, with its conditions quoted.

use specpat_engine::syntax::{Expr, Modality, Op, Quantifier, Temporal, Window};

use crate::catalog::{Body, Entry};
use crate::pattern::capitalised;
use crate::stack::deep;

/// A choice repeats its guard, so nested choices can grow without measure. Beyond this many bytes, a formula is quoted.
const MAX_LENGTH: usize = 16_000_000;

/// What an entry demands, in one sentence.
pub fn meaning(entry: &Entry) -> String {
    match &entry.body {
        Body::Pattern { templates, .. } => templates.meaning.fill(|hole| entry.quoted(hole)),
        Body::Raw { ltl, ctl } => {
            let mut clauses = Vec::new();
            if let Some(ltl) = ltl {
                clauses.push(format!("at the start of every run: {}", wording(&ltl.written)));
            }
            if let Some(ctl) = ctl {
                clauses.push(format!("in every initial state: {}", wording(&ctl.written)));
            }
            capitalised(&clauses.join("; and ")) + "."
        }
    }
}

/// A formula as a clause. It is quoted whole if any part of it has no wording.
pub fn wording(formula: &Expr) -> String {
    let mut writer = Writer::default();
    match writer.clause(formula) {
        Ok(()) => writer.out,
        Err(NoWording) => quoted(formula),
    }
}

fn quoted(formula: &Expr) -> String {
    format!("`{formula}` holds")
}

struct NoWording;

type Worded = Result<(), NoWording>;

#[derive(Default)]
struct Writer {
    out: String,
}

impl Writer {
    fn clause(&mut self, formula: &Expr) -> Worded {
        if self.out.len() > MAX_LENGTH {
            return Err(NoWording);
        }
        if !formula.is_temporal() {
            self.out += &quoted(formula);
            return Ok(());
        }

        deep(|| match (formula.op(), formula.args()) {
            (Op::Not, [a]) => self.operand("it is not so that ", a),
            (Op::And, operands) => self.list(operands, " and "),
            (Op::Or, operands) => self.list(operands, " or "),
            (Op::Iff | Op::Xnor, operands) => self.list(operands, " exactly if "),
            (Op::Implies, [a, b]) => {
                self.operand("if ", a)?;
                self.operand(", then ", b)
            }
            (Op::Xor, [a, b]) => {
                self.operand("either ", a)?;
                self.operand(" or ", b)?;
                self.out += ", but not both";
                Ok(())
            }
            (Op::Ite, [guard, then, otherwise]) => self.choice(guard, then, otherwise),
            (Op::Case, [_, value]) => self.clause(value),
            (Op::Case, [guard, value, rest @ ..]) => self.choice(guard, value, &formula.with_args(rest.to_vec())),
            (&Op::Temporal(temporal), operands) => self.temporal(temporal, operands),
            // Any other operator takes values, and here it is given a formula.
            _ => Err(NoWording),
        })
    }

    /// Writes `lead`, then a clause that runs to the end of the one around it.
    fn rest(&mut self, lead: &str, formula: &Expr) -> Worded {
        self.out += lead;
        self.clause(formula)
    }

    /// Writes `lead`, then a clause in parentheses unless it is a quoted condition.
    fn operand(&mut self, lead: &str, formula: &Expr) -> Worded {
        self.out += lead;
        if !formula.is_temporal() {
            return self.clause(formula);
        }

        self.rest("(", formula)?;
        self.out += ")";
        Ok(())
    }

    fn list(&mut self, operands: &[Expr], separator: &str) -> Worded {
        for (position, operand) in operands.iter().enumerate() {
            self.operand(if position == 0 { "" } else { separator }, operand)?;
        }
        Ok(())
    }

    fn choice(&mut self, guard: &Expr, then: &Expr, otherwise: &Expr) -> Worded {
        self.list(&[guard.and(then), guard.negated().and(otherwise)], " or ")
    }

    fn temporal(&mut self, Temporal { quantifier, modality, window }: Temporal, operands: &[Expr]) -> Worded {
        self.out += match quantifier {
            Some(Quantifier::All) => "in every run from there, ",
            Some(Quantifier::Exists) => "in some run from there, ",
            None => "",
        };

        let a = &operands[0];
        let b = &operands[operands.len() - 1];
        let steps = window.map(|Window { from, to }| format!("{from} to {to} steps"));
        match (modality, steps) {
            (Modality::Next, _) => self.rest("at the next step, ", a),
            (Modality::Eventually, None) => self.rest("then or at some later step, ", a),
            (Modality::Eventually, Some(steps)) => self.rest(&format!("at some step from {steps} later, "), a),
            (Modality::Always, None) => self.rest("at every step from then on, ", a),
            (Modality::Always, Some(steps)) => self.rest(&format!("at every step from {steps} later, "), a),
            (Modality::Until, None) => self.list(operands, " until, then or later, "),
            (Modality::Until, Some(steps)) => self.list(operands, &format!(" until, {steps} later, ")),
            (Modality::WeakUntil, _) => self.list(&[a.until(b), a.always()], " or "),
            (Modality::Release, _) => {
                self.operand("", b)?;
                self.operand(" forever, or up to and including a step at which ", a)
            }
            // `Y TRUE` is an idiom for "this is not the first step", which words would only hide.
            (Modality::Yesterday, _) if a.as_truth() == Some(true) => Err(NoWording),
            (Modality::Yesterday, _) => self.rest("there is a step before, and at it ", a),
            (Modality::WeakYesterday, _) => self.rest("at the step before, if there is one, ", a),
            (Modality::Once, None) => self.rest("then or at some earlier step, ", a),
            (Modality::Once, Some(steps)) => self.rest(&format!("at some step from {steps} earlier, "), a),
            (Modality::Historically, None) => self.rest("then and at every earlier step, ", a),
            (Modality::Historically, Some(steps)) => self.rest(&format!("at every step from {steps} earlier, "), a),
            (Modality::Since, None) => self.list(operands, " at every step after one, then or earlier, at which "),
            (Modality::Since, Some(steps)) => {
                self.list(operands, &format!(" at every step after one, {steps} earlier, at which "))
            }
            (Modality::Triggered, _) => {
                self.operand("", b)?;
                self.operand(" since the start, or since and including a step at which ", a)
            }
        }
    }
}
