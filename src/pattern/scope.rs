//! Scopes, which cut a run into the segments that a pattern speaks of.

/// The hole for the condition that opens a segment.
pub const OPENER: &str = "Q";
/// The hole for the condition that closes it.
pub const CLOSER: &str = "R";

/// The kind of a scope.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Extent {
    /// The whole run.
    #[default]
    Global,
    /// Up to the first closer, if that comes.
    Before,
    /// From the first opener on.
    After,
    /// From each opener to the next closer, if that comes.
    Between,
    /// From each opener to the next closer, or forever.
    AfterUntil,
    /// Each stretch of steps on which a condition holds.
    While,
}

impl Extent {
    /// Every kind, with `Global` first.
    pub const ALL: [Extent; 6] =
        [Extent::Global, Extent::Before, Extent::After, Extent::Between, Extent::AfterUntil, Extent::While];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Extent::Global => "global",
            Extent::Before => "before",
            Extent::After => "after",
            Extent::Between => "between",
            Extent::AfterUntil => "after_until",
            Extent::While => "while",
        }
    }

    /// The keys that spell it in a catalog, each with its hole.
    pub(crate) fn keys(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Extent::Global => &[],
            Extent::Before => &[("before", CLOSER)],
            Extent::After => &[("after", OPENER)],
            Extent::Between => &[("between", OPENER), ("and", CLOSER)],
            Extent::AfterUntil => &[("after", OPENER), ("until", CLOSER)],
            Extent::While => &[("while", OPENER)],
        }
    }

    /// Whether a condition marks the start of a segment.
    pub(crate) fn opens(self) -> bool {
        !matches!(self, Extent::Global | Extent::Before)
    }

    /// Whether a segment can end.
    pub(crate) fn closes(self) -> bool {
        !matches!(self, Extent::Global | Extent::After)
    }

    /// Whether a segment counts only if it ends.
    pub(crate) fn must_end(self) -> bool {
        matches!(self, Extent::Before | Extent::Between)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scope {
    pub extent: Extent,
    /// A segment begins on the step after its opener.
    pub start_excluded: bool,
    /// The step of its closer is still part of it.
    pub end_included: bool,
}

impl Scope {
    /// Each extent with its default boundaries.
    pub fn plain() -> impl Iterator<Item = Scope> {
        Extent::ALL.into_iter().map(|extent| Scope { extent, ..Scope::default() })
    }

    /// Each extent that has a boundary, with all of them moved.
    pub fn moved() -> impl Iterator<Item = Scope> {
        let moved = |&extent: &Extent| Scope { extent, start_excluded: extent.opens(), end_included: extent.closes() };
        Extent::ALL[1..].iter().map(moved)
    }
}
