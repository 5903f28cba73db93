//! The SMV language as text: reading it into trees, and printing trees.

pub mod ast;
mod display;
mod expr;
mod expression;
mod lexer;
mod module;
mod op;
mod parser;
mod print;
mod psl;
mod splice;
mod word;

pub use expr::Expr;
pub use expression::MAX_BOUND;
pub use lexer::is_reserved;
pub use op::{DefineId, Edge, Function, Modality, Op, Psl, Quantifier, SymbolId, Temporal, VarId, Window};
pub(crate) use parser::parse_program;
pub use parser::{Origin, parse_condition, parse_expression, parse_property, parse_template, parse_type};
pub use print::{Style, print};
pub use splice::with_properties;
pub use word::Word;
