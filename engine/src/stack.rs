//! Room for recursions whose depth the input decides.

/// Runs one level of such a recursion, on more stack if need be.
#[inline]
pub fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 8 << 20, level)
}

/// The bytes of stack for a search on diagrams, whose operations recurse as deep as there are variables.
///
/// A small search fits into what any thread has left, and so maps no memory.
pub fn for_diagrams(variables: usize) -> usize {
    const LEAST: usize = 1 << 20;
    const PER_VARIABLE: usize = 1 << 10;
    const MOST: usize = 256 << 20;

    (LEAST + variables * PER_VARIABLE).min(MOST)
}
