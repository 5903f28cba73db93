//! Strategies for test cases. Each is put together from smaller ones, so that a failure shrinks part by part.

pub mod cases;
pub mod designs;
pub mod formulas;
