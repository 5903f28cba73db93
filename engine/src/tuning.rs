//! The thresholds at which the searches change their ways.

/// Thresholds that decide how the engines spend their time and memory. They affect speed, and which of several valid
/// traces is found, but no verdict.
///
/// *Work* is counted in units of about a nanosecond. A *step* is one recursive call of a BDD operation that the cache
/// could not answer.
///
/// The defaults suit real models. [`Tuning::minimal`] is for tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tuning {
    /// The work that one engine may spend on a task before the race starts. It settles small models without threads.
    pub sprint: u64,
    /// The work that a SAT engine gives a task before it first moves on to the next.
    pub first_effort: u64,
    /// The same for an engine that works on sets of states.
    pub first_effort_on_sets: u64,
    /// The work between two looks at the limits, at which a search can be cancelled or lose its turn.
    pub poll_work: u64,
    /// The least work for which a search keeps a core. Turns grow longer as the run does.
    pub shortest_turn: u64,

    /// The steps between two polls within a BDD operation, at which it can be abandoned.
    pub poll_steps: u64,
    /// The entries that the unique table and the cache of results start with, rounded up to a power of two.
    pub first_table_entries: usize,
    /// The cache grows as readily as if there were at least this many nodes.
    pub cache_floor: usize,
    /// No garbage is collected until there are this many nodes.
    pub first_collection: usize,
    /// However long the run, a diagram with few live nodes is collected at this size.
    pub max_idle_nodes: usize,
    /// The growth since the last collection, in percent of the live nodes, that brings on the next.
    pub collection_growth: usize,
    /// The growth beyond that, in percent, at which an operation is abandoned, to be run again after a collection.
    pub abandon_growth: usize,
    /// A diagram of at most this many live nodes is never sifted.
    pub never_sift_nodes: usize,
    /// A diagram of more live nodes than this is sifted whenever it doubles.
    pub always_sift_nodes: usize,
    /// The expected work of sifting, per node and slot. Between those two sizes, the operations must earn it first.
    pub sifting_cost: u64,

    /// Conjuncts of a transition relation are merged into a cluster until it has this many nodes.
    pub cluster_nodes: usize,
    /// The steps that each conjunction may take when all clusters are merged for backward search.
    pub monolithic_steps: u64,
    /// A relation is split into events, and saturated, if they change at most this percentage of what the whole does.
    pub event_percent: usize,
    /// Breadth-first rings are kept up to this many nodes. They save a second search for a trace, but slow down every
    /// collection.
    pub ring_nodes: usize,
    /// The sets of subformulas are kept for later tasks until there are more than this many.
    pub kept_sets: usize,
    /// The work that a small system spends in all on making traces shorter. A large one gets a tenth.
    pub shortening_work: u64,
    /// A loop is preferred to a finite trace that waits out a bound of more steps than this.
    pub long_wait: u32,

    /// The bytes that an explicit state graph may take before it has to wait for the other engines of a race.
    pub free_graph_bytes: usize,

    /// IC3 rebuilds a solver after this many temporary clauses, which pile up in it.
    pub solver_questions: usize,
    /// IC3 stops generalising a lemma once this many literals in a row could not be dropped.
    pub failed_drops: usize,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning {
            sprint: 700_000,
            first_effort: 3_000_000,
            first_effort_on_sets: 100_000_000,
            poll_work: 30_000,
            shortest_turn: 500_000,
            poll_steps: 512,
            first_table_entries: 1 << 11,
            cache_floor: 1 << 14,
            first_collection: 1 << 15,
            max_idle_nodes: 500_000,
            collection_growth: 200,
            abandon_growth: 100,
            never_sift_nodes: 4000,
            always_sift_nodes: 20_000,
            sifting_cost: 60,
            cluster_nodes: 5000,
            monolithic_steps: 100_000,
            event_percent: 60,
            ring_nodes: 20_000,
            kept_sets: 600,
            shortening_work: 3_000_000,
            long_wait: 50,
            free_graph_bytes: 32 << 20,
            solver_questions: 500,
            failed_drops: 8,
        }
    }
}

impl Tuning {
    /// Thresholds so low that a model of a dozen states takes the paths that otherwise only large models reach:
    /// collection, sifting, abandoned operations, several clusters, rebuilt solvers, changes of turn and cancellation.
    pub fn minimal() -> Tuning {
        Tuning {
            sprint: 1,
            first_effort: 1000,
            first_effort_on_sets: 1000,
            poll_work: 1,
            shortest_turn: 100,
            poll_steps: 1,
            first_table_entries: 2,
            cache_floor: 1,
            first_collection: 4,
            max_idle_nodes: 4,
            collection_growth: 25,
            abandon_growth: 5,
            never_sift_nodes: 0,
            always_sift_nodes: 0,
            sifting_cost: 1,
            cluster_nodes: 4,
            monolithic_steps: 16,
            event_percent: 90,
            ring_nodes: 4,
            kept_sets: 1,
            shortening_work: 2000,
            long_wait: 1,
            free_graph_bytes: 0,
            solver_questions: 1,
            failed_drops: 1,
        }
    }
}
