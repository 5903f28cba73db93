//! Says what never happens, where a requirement is never put to the test.

use crate::catalog::Body;
use crate::pattern::{Extent, Role};
use crate::spec::{Cause, Condition, Premise, Requirement};

/// A clause for no run meeting `premise`.
pub fn missing(requirement: &Requirement, premise: &Premise) -> String {
    let extent = extent(requirement);
    let within = if extent == Extent::Global { "" } else { " within its scope" };
    let triggers = requirement.conditions().iter().filter(|condition| condition.role == Role::Premise);
    let sequence = triggers.map(|trigger| format!("`{}`", trigger.written)).collect::<Vec<_>>().join(", later ");

    match &premise.cause {
        Cause::Antecedent(left) => {
            let together = if sequence.is_empty() { String::new() } else { format!(" together with {sequence}") };
            format!("the left side of its implication, `{left}`, never holds{together}{within}")
        }
        Cause::Trigger if !sequence.is_empty() => format!("no run has {sequence}{within}"),
        Cause::Trigger if extent == Extent::Between => {
            "its scope never opens and then closes with a step between".to_string()
        }
        Cause::Trigger => "its scope never covers a step".to_string(),
    }
}

/// The conditions without which no run tests the requirement, each with a clause for its never holding at all.
pub fn needed_conditions(requirement: &Requirement) -> Vec<(&Condition, String)> {
    let mut needed = Vec::new();
    for condition in requirement.conditions() {
        let effect = match condition.role {
            Role::Opener => ", so its scope never opens",
            Role::Closer if extent(requirement).must_end() => ", so its scope never closes",
            Role::Premise => "",
            Role::Closer | Role::Demanded | Role::Forbidden | Role::Awaited | Role::Counted => continue,
        };
        needed.push((condition, format!("`{}` never holds{effect}", condition.written)));
    }
    needed
}

fn extent(requirement: &Requirement) -> Extent {
    match &requirement.entry().body {
        Body::Pattern { shape, .. } => shape.scope.extent,
        Body::Raw { .. } => Extent::Global,
    }
}
