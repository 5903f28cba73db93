//! Formulas and sentences with holes, which is what a pattern gives for one shape.

use rustc_hash::FxHashMap;
use specpat_engine::syntax::{Expr, Op};

use super::definition::Role;

/// The hole for what has to occur in [`Templates::unasked`], and in [`Templates::untested`] if the pattern has no premise.
pub const PREMISE: &str = "premise";

/// A formula with holes.
#[derive(Clone, Debug)]
pub struct Skeleton(pub Expr);

impl Skeleton {
    /// Puts a tree into each hole. No text is spliced, so a condition always keeps its own grouping.
    pub fn fill(&self, condition: &impl Fn(&str) -> Option<Expr>) -> Expr {
        self.0.rewrite(&mut |node| match (node.op(), node.args()) {
            (Op::Hole(name), _) => condition(name).unwrap_or(node),
            (Op::Not, [inner]) if *inner.op() == Op::Not => inner.args()[0].clone(),
            _ => node,
        })
    }

    pub(super) fn with(self, hole: &str, part: &Expr) -> Skeleton {
        Skeleton(self.fill(&|name| (name == hole).then(|| part.clone())))
    }
}

/// Plain words with holes.
#[derive(Debug)]
pub struct Sentence(pub(super) String);

impl Sentence {
    pub(super) fn new(text: &str) -> Sentence {
        Sentence(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    pub fn fill(&self, words: impl Fn(&str) -> String) -> String {
        let mut pieces = self.0.split('@');
        let mut filled = pieces.next().expect("splitting gives at least one piece").to_string();
        for piece in pieces {
            let is_outside_name = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
            let (hole, rest) = piece.split_at(piece.find(is_outside_name).unwrap_or(piece.len()));
            filled += &words(hole);
            filled += rest;
        }
        filled
    }
}

pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// What a pattern asks of one segment, in LTL.
#[derive(Debug)]
pub struct Segment {
    /// From the segment's first step.
    pub whole: Skeleton,
    /// Of each of its steps, if it asks the same of all.
    pub each_step: Option<Skeleton>,
}

/// All that a pattern gives for one shape.
#[derive(Debug)]
pub struct Templates {
    pub ltl: Option<Skeleton>,
    pub ctl: Option<Skeleton>,
    /// LTL which says that no segment has the pattern's premise. The next two are in CTL if the pattern has no LTL form.
    pub untested: Skeleton,
    /// That every segment ends before anything has to come, if the pattern only waits and that can be so.
    pub too_short: Option<Skeleton>,
    /// For each hole that is demanded, forbidden or awaited: that [`PREMISE`] holds on no step on which it is asked.
    pub unasked: FxHashMap<String, Skeleton>,
    pub segment: Option<Segment>,
    /// The role of each hole, those of the scope included.
    pub roles: FxHashMap<String, Role>,
    pub meaning: Sentence,
    /// How a segment breaks it, with the further holes `at`, `by` and `in_time`.
    pub failure: Sentence,
}
