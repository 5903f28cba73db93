//! Designs together with their semantics and properties, and the setups to check them in.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use specpat_engine::model::Logic;
use specpat_engine::{DeadEnds, Engine};

use super::designs::design;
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

/// Cases that the reference can judge: beside assumptions, they have only properties with a linear reading.
pub fn for_the_reference() -> impl Strategy<Value = Case> {
    prop_oneof![2 => case(design(), 0..=0, any_property()), 1 => case(design(), 1..=2, linear_property())]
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
