//! Conditions that are well typed, but that nobody means. Each would make a requirement pass unnoticed.

use specpat_engine::model::{Domain, Evaluator, Signature, Uses, Value, Variable};
use specpat_engine::source::Diagnostic;
use specpat_engine::spelling::did_you_mean;
use specpat_engine::syntax::{Edge, Expr, Op};

/// An error does not list a longer enumeration.
const MAX_LISTED: usize = 100;

/// Where nothing declares the names, `true` would pass for one.
pub fn misspelt_truths(written: &Expr, errors: &mut Vec<Diagnostic>) {
    for part in written.parts() {
        if let Op::Name(name) = part.op()
            && (name.eq_ignore_ascii_case("true") || name.eq_ignore_ascii_case("false"))
        {
            let error = Diagnostic::new(part.span(), format!("`{name}` would be a signal"));
            errors.push(error.help(format!("write `{}`", name.to_uppercase())));
        }
    }
}

/// Finds the tests of a variable for a value that it cannot have.
pub fn impossible_tests(signature: &Signature, resolved: &Expr, errors: &mut Vec<Diagnostic>) {
    for test in resolved.parts() {
        let (Op::Eq | Op::Ne | Op::In, [left, right]) = (test.op(), test.args()) else { continue };
        for (subject, other) in [(left, right), (right, left)] {
            if let Some(variable) = tested_variable(signature, subject) {
                impossible_values(signature, variable, other, errors);
            }
        }
    }
}

/// The variable that `subject` reads on some step. The cells of an array share one type, so the first stands for all.
fn tested_variable<'a>(signature: &'a Signature, mut subject: &'a Expr) -> Option<&'a Variable> {
    loop {
        subject = signature.unfolded(subject);
        subject = match *subject.op() {
            Op::Var(var) => return Some(signature.variable(var)),
            Op::NextState | Op::Edge(Edge::Prev) => &subject.args()[0],
            Op::Cell { .. } => &subject.args()[1],
            _ => return None,
        };
    }
}

fn impossible_values(signature: &Signature, variable: &Variable, values: &Expr, errors: &mut Vec<Diagnostic>) {
    let mut members = vec![values];
    while let Some(member) = members.pop() {
        if let Op::Set | Op::Union = member.op() {
            members.extend(member.args());
        } else if signature.first_use(member, Uses::STATE | Uses::INPUT).is_none()
            && let Ok(value) = Evaluator::new(signature, &[], &[]).value(member)
            && !variable.domain.contains(&value)
        {
            let help = likely_member(signature, &variable.domain, &value);
            let domain = match &variable.domain {
                Domain::Values(values) if values.len() > MAX_LISTED => format!("a list of {} values", values.len()),
                domain => signature.show_domain(domain),
            };
            let message = format!("`{}` is never `{}`: its type is {domain}", variable.name, signature.show(&value));
            errors.push(Diagnostic::new(member.span(), message).maybe_help(help));
        }
    }
}

fn likely_member(signature: &Signature, domain: &Domain, typed: &Value) -> Option<String> {
    let Domain::Values(values) = domain else { return None };
    let name = |value: &Value| if let Value::Symbol(id) = value { Some(&**signature.symbol(*id)) } else { None };
    did_you_mean(&signature.show(typed), values.iter().filter_map(name))
}
