//! Scalable models of the kinds that users write.

mod control;
mod hardware;
mod logic;
mod protocols;
mod puzzles;

pub struct Entry {
    pub name: String,
    pub text: String,
    /// Kept aside while the engine's heuristics were chosen.
    pub held_out: bool,
}

/// A name, a generator, and a size.
type Family = (&'static str, fn(usize) -> String, usize);

const TUNED: &[Family] = &[
    ("elevator", control::elevator, 12),
    ("plc-line", control::plc_line, 5),
    ("scheduler", control::scheduler, 5),
    ("philosophers", protocols::philosophers, 16),
    ("bakery", protocols::bakery, 4),
    ("election", protocols::election, 6),
    ("slide", puzzles::slide, 3),
    ("hanoi", puzzles::hanoi, 10),
    ("warehouse", puzzles::warehouse, 7),
    ("fifo", hardware::fifo, 6),
    ("pipeline", hardware::pipeline, 4),
    ("multiplier", hardware::multiplier, 7),
    ("requirements", logic::requirements, 24),
];

const HELD_OUT: &[Family] = &[
    ("crossings", control::crossings, 6),
    ("plc-tanks", control::plc_tanks, 4),
    ("cache", protocols::cache, 7),
    ("window", protocols::window, 4),
    ("knight", puzzles::knight, 5),
    ("ferry", puzzles::ferry, 14),
    ("arbiter", hardware::arbiter, 24),
    ("handshakes", logic::handshakes, 10),
];

/// Word-level designs that are too wide for diagrams, each with one invariant.
const WIDE: &[Family] = &[
    ("fifo-data", hardware::fifo_data, 8),
    ("gray", hardware::gray, 14),
    ("credits", hardware::credits, 8),
    ("accumulators", hardware::accumulators, 24),
    ("bypass", hardware::bypass, 16),
    ("arbiter-mutex", hardware::arbiter_mutex, 32),
    ("lock-bug", hardware::lock, 12),
    ("checksum-bug", hardware::checksum, 24),
    ("fifo-bug", hardware::fifo_bug, 16),
];

fn entries(families: &[Family], held_out: bool) -> impl Iterator<Item = Entry> {
    families.iter().map(move |(name, generate, size)| Entry {
        name: format!("{name}-{size}"),
        text: generate(*size),
        held_out,
    })
}

pub fn models() -> Vec<Entry> {
    entries(TUNED, false).chain(entries(HELD_OUT, true)).collect()
}

pub fn circuits() -> Vec<Entry> {
    entries(WIDE, false).collect()
}

/// The text of `part` for each of `items`, with `separator` between.
fn join<T>(items: impl IntoIterator<Item = T>, separator: &str, part: impl FnMut(T) -> String) -> String {
    items.into_iter().map(part).collect::<Vec<_>>().join(separator)
}

fn lines<T>(items: impl IntoIterator<Item = T>, line: impl FnMut(T) -> String) -> String {
    join(items, "\n", line) + "\n"
}

/// The pairs of different numbers below `count`, each once.
fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)))
}
