//! Says why a requirement is vacuous, and how to state the intent if it is meant as it is.

use specpat_engine::model::{Domain, Formula, Signal};
use specpat_engine::syntax::{Expr, Op};

use crate::catalog::Body;
use crate::pattern::{Extent, Role};
use crate::report::Verdict;
use crate::spec::{Cause, Part, Premise, Requirement};

/// A sentence gives the types of at most this many signals.
const MAX_TYPES: usize = 3;

/// The reason for a requirement whose `premise` no run meets, as `clause` says.
pub fn untested(requirement: &Requirement, premise: &Premise, clause: &str) -> String {
    let advice = match &premise.cause {
        Cause::Trigger => "If that is intended, add `expect: vacuous`.".to_string(),
        Cause::Length => "Tighten the bound or widen the scope, or else add `expect: vacuous`.".to_string(),
        Cause::Antecedent(part) | Cause::Forbidden(part) if part.is_on_first_step && !part.written.is_temporal() => {
            "To ask it on every step, write `G (...)` around it, or in CTL `AG (...)`. Or else add `expect: vacuous`."
                .to_string()
        }
        Cause::Antecedent(part) => {
            format!("If that is intended, {}, or add `expect: vacuous`.", forbid_alone(requirement, part))
        }
        Cause::Forbidden(part) => {
            let is_plain_pattern = part.role.is_some() && requirement.condition(Role::Premise).is_none();
            let means = if is_plain_pattern { "`when` in a `universality`" } else { "`->`" };
            let forbid = forbid_alone(requirement, part);
            format!("If that is intended, {forbid}, name the trigger with {means}, or add `expect: vacuous`.")
        }
    };
    with_advice(requirement, format!("It is never put to the test: {clause}."), &advice)
}

fn forbid_alone(requirement: &Requirement, part: &Part) -> String {
    let is_everywhere =
        !part.is_narrowed && extent(requirement) == Extent::Global && requirement.condition(Role::Premise).is_none();
    format!("forbid `{}` alone{}", plain(&part.written), if is_everywhere { "" } else { " in that place" })
}

/// The reason for a requirement whose `formula` follows from the types of its signals and these `assumptions`.
pub fn unbreakable(requirement: &Requirement, formula: &Formula, assumptions: &[&Requirement]) -> String {
    let ids: Vec<&str> = assumptions.iter().map(|assumption| assumption.entry().id.as_str()).collect();
    if !ids.is_empty() {
        let noun = if ids.len() == 1 { "assumption" } else { "assumptions" };
        let reason = format!("No design could break it: it follows from the {noun} {}.", ids.join(", "));
        return with_advice(requirement, reason, "Assume less or demand more, or else add `expect: vacuous`.");
    }

    let types = types(formula);
    let given = if types.is_empty() { String::new() } else { format!(" ({})", types.join(", ")) };
    let reason = format!("No design could break it: `{formula}` is true whatever its signals do{given}.");
    with_advice(requirement, reason, "Tighten the condition or the bound, or else add `expect: vacuous`.")
}

fn with_advice(requirement: &Requirement, reason: String, advice: &str) -> String {
    if requirement.entry().expect == Verdict::Vacuous { reason } else { format!("{reason} {advice}") }
}

/// The types of the first few variables in `formula` that are not booleans.
fn types(formula: &Formula) -> Vec<String> {
    let signature = formula.signature();
    let mut types = Vec::new();
    for signal in formula.signals() {
        let Signal::Variable(var) = signal else { continue };
        let variable = signature.variable(var);
        if variable.domain != Domain::Boolean && types.len() < MAX_TYPES {
            types.push(format!("`{}` is {}", variable.name, signature.show_domain(&variable.domain)));
        }
    }
    types
}

/// A clause for no run meeting `premise`.
pub fn missing(requirement: &Requirement, premise: &Premise) -> String {
    let extent = extent(requirement);
    let within = if extent == Extent::Global { "" } else { " within its scope" };
    let triggers = requirement.conditions().iter().filter(|condition| condition.role == Role::Premise);
    let sequence = triggers.map(|trigger| format!("`{}`", trigger.written)).collect::<Vec<_>>().join(", later ");
    let place = |part: &Part| {
        if part.is_on_first_step {
            " on the first step"
        } else if part.is_narrowed || !sequence.is_empty() || part.role == Some(Role::Awaited) {
            " where it is asked"
        } else {
            within
        }
    };

    match &premise.cause {
        Cause::Antecedent(part) => {
            format!("the left side of its implication, `{}`, never holds{}", part.written, place(part))
        }
        Cause::Forbidden(part) => {
            let fact = match plain(&part.written) {
                forbidden if *forbidden.op() == Op::Not => format!("`{}` always holds", forbidden.args()[0]),
                forbidden => format!("`{forbidden}` never holds"),
            };
            format!("{fact}{}, so the rest of that condition plays no part", place(part))
        }
        Cause::Length if requirement.forms().ltl.as_ref().is_some_and(|ltl| ltl.expr().as_truth().is_some()) => {
            "it demands nothing of a stretch that ends, and its scope has no others".to_string()
        }
        Cause::Length => {
            let awaited = requirement.condition(Role::Awaited).map(|condition| format!("`{}`", condition.written));
            format!("its scope always closes before {} is due", awaited.as_deref().unwrap_or("anything"))
        }
        Cause::Trigger if !sequence.is_empty() => format!("no run has {sequence}{within}"),
        Cause::Trigger if extent == Extent::Between => {
            "its scope never opens and then closes with a step between".to_string()
        }
        Cause::Trigger => "its scope never covers a step".to_string(),
    }
}

/// The expression with no `!!` at its top.
fn plain(mut expr: &Expr) -> &Expr {
    while *expr.op() == Op::Not && *expr.args()[0].op() == Op::Not {
        expr = &expr.args()[0].args()[0];
    }
    expr
}

/// For each condition without which no run tests the requirement: that it never holds, as a formula and as a clause.
pub fn needed_conditions(requirement: &Requirement) -> Vec<(Formula, String)> {
    let mut needed = Vec::new();
    for condition in requirement.conditions() {
        let effect = match condition.role {
            Role::Opener => ", so its scope never opens",
            Role::Closer if extent(requirement).must_end() => ", so its scope never closes",
            Role::Premise => "",
            Role::Closer | Role::Demanded | Role::Forbidden | Role::Awaited | Role::Counted => continue,
        };
        needed.push((condition.formula.never(), format!("`{}` never holds{effect}", condition.written)));
    }
    needed
}

fn extent(requirement: &Requirement) -> Extent {
    match &requirement.entry().body {
        Body::Pattern { shape, .. } => shape.scope.extent,
        Body::Raw { .. } => Extent::Global,
    }
}
