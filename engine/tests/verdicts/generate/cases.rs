//! Designs together with their semantics and properties, and the setups to check them in.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use specpat_engine::model::Logic;
use specpat_engine::{DeadEnds, Engine};

use super::designs::{design, one_way};
use super::formulas::{self, Text};
use crate::case::{Case, Design, Property, Setup};

pub fn property(logic: Logic, text: Text) -> impl Strategy<Value = Property> {
    text.prop_map(move |text| Property { logic, text })
}

fn any_property() -> impl Strategy<Value = Property> {
    prop_oneof![
        1 => property(Logic::Invariant, formulas::invariant()),
        3 => property(Logic::Ctl, formulas::ctl(4)),
        5 => property(Logic::Ltl, formulas::ltl(4)),
        2 => property(Logic::Compute, formulas::distance()),
    ]
}

fn linear_property() -> impl Strategy<Value = Property> {
    prop_oneof![property(Logic::Ltl, formulas::ltl(3)), property(Logic::Ctl, formulas::linear_ctl())]
}

fn case(
    design: impl Strategy<Value = Design>,
    assumptions: std::ops::RangeInclusive<usize>,
    properties: impl Strategy<Value = Property>,
) -> impl Strategy<Value = Case> {
    let dead_ends = select(&[DeadEnds::Drop, DeadEnds::Repeat]);
    let assumptions = vec(property(Logic::Ltl, formulas::assumption()), assumptions);
    (design, dead_ends, assumptions, vec(properties, 1..=8))
        .prop_map(|(design, dead_ends, assumptions, properties)| Case { design, dead_ends, assumptions, properties })
}

/// Cases in which fairness or an assumption is likely to hide a run. An assumption may be among the properties.
pub fn with_hidden_runs() -> impl Strategy<Value = Case> {
    let dead_ends = prop_oneof![1 => Just(DeadEnds::Drop), 5 => Just(DeadEnds::Repeat)];
    let design = prop_oneof![4 => one_way(), 1 => design()];
    let assumption = prop_oneof![3 => formulas::pattern(), 1 => formulas::assumption()].boxed();
    // The reference's graph grows with each step that an assumption looks ahead, so a second one is simple.
    let pair = vec![
        property(Logic::Ltl, assumption.clone()).boxed(),
        property(Logic::Ltl, formulas::simple_pattern()).boxed(),
    ];
    let assumptions = prop_oneof![3 => vec(property(Logic::Ltl, assumption), 0..=1), 1 => pair];
    let one_property = prop_oneof![
        4 => property(Logic::Ltl, formulas::pattern()),
        2 => property(Logic::Ltl, formulas::ltl(2)),
        1 => property(Logic::Ctl, formulas::linear_ctl()),
    ];
    let properties = vec(one_property, 1..=6);
    (design, dead_ends, assumptions, properties).prop_map(|(design, dead_ends, assumptions, mut properties)| {
        properties.extend(assumptions.first().cloned());
        Case { design, dead_ends, assumptions, properties }
    })
}

/// Cases that the reference can judge: beside assumptions, they have only properties with a linear reading.
pub fn for_the_reference() -> impl Strategy<Value = Case> {
    prop_oneof![
        4 => case(design(), 0..=0, any_property()),
        1 => case(one_way(), 0..=0, any_property()),
        2 => case(design(), 1..=2, linear_property()),
        2 => with_hidden_runs(),
    ]
}

/// Any property beside any semantics.
pub fn over(design: impl Strategy<Value = Design>) -> impl Strategy<Value = Case> {
    case(design, 0..=1, any_property())
}

/// One of `engines`, where `None` is the race, under either tuning.
pub fn setup(engines: &[Option<Engine>]) -> impl Strategy<Value = Setup> + use<> {
    (select(engines.to_vec()), any::<bool>(), any::<bool>()).prop_map(|(engine, has_minimal_tuning, always_loop)| {
        Setup { engine, has_minimal_tuning, always_loop, ..Setup::RACE }
    })
}
