//! The SMV language as text: reading it into trees, and printing trees.

pub mod ast;
mod expr;
mod expression;
mod lexer;
mod module;
mod parser;
mod print;
mod psl;
mod word;

pub use expr::{DefineId, Expr, Function, Modality, Op, Psl, Quantifier, SymbolId, Temporal, VarId, Window};
pub use parser::{Origin, parse_expression, parse_program, parse_property, parse_template, parse_type};
pub use print::{Style, print};
pub use word::Word;
