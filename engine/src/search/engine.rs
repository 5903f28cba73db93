//! The names of the searches.

/// A method of search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Fixpoints over binary decision diagrams.
    Bdd,
    /// Lists the reachable states one by one.
    Explicit,
    /// Looks for an inductive invariant with a SAT solver. It is also called PDR.
    Ic3,
    /// Bounded model checking together with k-induction, up to this many steps.
    Induction(usize),
    /// Bounded model checking alone, up to this many steps. It proves nothing.
    Bmc(usize),
}

impl Engine {
    /// The word for it in options and reports.
    pub fn name(self) -> &'static str {
        match self {
            Engine::Bdd => "bdd",
            Engine::Explicit => "explicit",
            Engine::Ic3 => "ic3",
            Engine::Induction(_) => "induction",
            Engine::Bmc(_) => "bmc",
        }
    }

    /// Whether it answers every kind of task, and takes up interrupted work where it left off.
    pub fn works_on_sets(self) -> bool {
        matches!(self, Engine::Bdd | Engine::Explicit)
    }
}
