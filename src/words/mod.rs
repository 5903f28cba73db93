//! Requirements in words.

pub mod english;
