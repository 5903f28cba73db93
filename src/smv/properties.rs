//! The list of properties, and NuSMV's words for their kinds and results.

use std::fmt;

use specpat_engine::model::Property;
use specpat_engine::syntax::ast::Kind;
use specpat_engine::syntax::{Style, print};
use specpat_engine::{Distance, Query};

use crate::report::json::{name_of, value_of};
use crate::report::{Answer, CheckedProperty, PropertyKind, Subject, View};

pub const ALL_KINDS: [Kind; 5] = [Kind::Ctl, Kind::Compute, Kind::Ltl, Kind::Psl, Kind::Invariant];

/// What `show_property` calls a kind.
pub fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Ctl => "CTL",
        Kind::Compute => "Quantitative",
        Kind::Ltl => "LTL",
        Kind::Psl => "PSL",
        Kind::Invariant => "Invar",
    }
}

/// The setting that makes batch mode skip a kind.
pub const fn skipping_setting(kind: Kind) -> &'static str {
    match kind {
        Kind::Ctl => "ignore_spec",
        Kind::Compute => "ignore_compute",
        Kind::Ltl => "ignore_ltlspec",
        Kind::Psl => "ignore_pslspec",
        Kind::Invariant => "ignore_invar",
    }
}

/// What is known of a property so far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PropertyStatus {
    Unchecked,
    True,
    False,
    Computed(Distance),
}

impl fmt::Display for PropertyStatus {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            PropertyStatus::Unchecked => out.pad("Unchecked"),
            PropertyStatus::True => out.pad("True"),
            PropertyStatus::False => out.pad("False"),
            PropertyStatus::Computed(distance) => out.pad(&distance_name(distance)),
        }
    }
}

/// The value of a COMPUTE, in the words that `specpat check` reports it in.
fn distance_name(distance: Distance) -> String {
    let mut result = CheckedProperty::new(Subject::default(), PropertyKind::Compute);
    result.answer = Some(Answer::Value(distance));
    name_of(value_of(View::Check(&result)).expect("its answer is a value"))
}

/// A property of the model, or one that was typed in. Its number is its place in the list.
pub struct ListedProperty {
    pub property: Property,
    pub query: Query,
    pub status: PropertyStatus,
    /// The number of its counterexample, from 1.
    pub trace: Option<usize>,
}

impl ListedProperty {
    pub fn new(query: Query, property: Property) -> ListedProperty {
        ListedProperty { property, query, status: PropertyStatus::Unchecked, trace: None }
    }

    /// The property as NuSMV echoes it.
    pub fn echo(&self) -> String {
        let formula = print(&self.property.written, Style::Nusmv);
        let instance = &self.property.instance;
        if instance.is_empty() { format!("{formula} ") } else { format!("{formula} IN {instance}") }
    }
}
