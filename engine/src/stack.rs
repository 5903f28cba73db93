//! Room for recursions whose depth the input decides.

/// Runs one level of such a recursion, on more stack if need be.
#[inline]
pub fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 8 << 20, level)
}
