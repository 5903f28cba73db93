//! Requirements as specification patterns: compiled to LTL and CTL, proved equivalent, and checked against SMV models.

pub mod analysis;
pub mod catalog;
pub mod cli;
pub mod export;
pub mod input;
pub mod pattern;
pub mod render;
pub mod report;
pub mod smv;
