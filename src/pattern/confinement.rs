//! Keeps a user's template from overflowing the stack.
//!
//! The template engine bounds steps and memory, but parses, prints, compares and drops nested things by recursion. So
//! the depth of values is bounded here, and the template gets a stack for that depth.
//!
//! A value gains a level only through a bracket or an operator in the text. Loops forget their variables and macros
//! return text, so each of those acts on it at most once for each level of recursion. The exception is an assignment
//! to a namespace, which is rewritten to store a plain copy of bounded depth.

use std::ops::Range;

use minijinja::machinery::{Token, tokenize};
use minijinja::value::ValueKind;
use minijinja::{Environment, Error, ErrorKind, State, Value};

const MAX_TOKENS: usize = 20_000;
const MAX_STORED_DEPTH: usize = 100;

/// The engine's own limit, in its own units: a macro takes about six.
const MAX_RECURSION: usize = 500;
/// A long template gets less recursion, so that no value is deeper than this.
const MAX_DEPTH: usize = 100_000;

const STACK_PER_LEVEL: usize = if cfg!(debug_assertions) { 4 << 10 } else { 1 << 10 };
/// The stack for the engine's own recursion.
const BASE_STACK: usize = 16 << 20;

/// The function that copies what a namespace stores.
const STORE: &str = "specpat_stored";

/// A template that can be run safely.
pub struct Confined {
    pub source: String,
    /// What has been added to the user's text, as ranges of `source`.
    insertions: Vec<Range<usize>>,
    tokens: usize,
    /// The tokens that can put a value into another.
    nesting_tokens: usize,
}

/// Why a template is not run at all.
pub struct Refusal {
    pub reason: String,
    /// The place in the user's text.
    pub offset: usize,
}

/// How far a tag has been read.
#[derive(Clone, Copy)]
enum Progress {
    Start,
    /// The left side of a `set`.
    Target {
        is_field: bool,
    },
    /// The right side of an assignment to a namespace.
    Stored,
    Other,
}

impl Confined {
    pub fn new(text: &str) -> Result<Confined, Refusal> {
        let mut confined = Confined { source: String::new(), insertions: Vec::new(), tokens: 0, nesting_tokens: 0 };
        let mut progress = Progress::Other;
        let mut previous_end = 0;

        // The engine reports a syntax error itself, and then runs nothing.
        for (token, span) in tokenize(text, false, Default::default()).map_while(Result::ok) {
            let refuse = |reason: String| Err(Refusal { reason, offset: span.start_offset as usize });
            confined.tokens += 1;
            confined.nesting_tokens += usize::from(can_nest(&token));
            if confined.tokens > MAX_TOKENS {
                return refuse(format!("a template can have at most {MAX_TOKENS} words and signs in its tags"));
            }

            progress = match (progress, token) {
                (_, Token::Ident(STORE)) => return refuse(format!("the name `{STORE}` is reserved")),
                (_, Token::BlockStart) => Progress::Start,
                (Progress::Start, Token::Ident("set")) => Progress::Target { is_field: false },
                (Progress::Target { .. }, Token::Dot) => Progress::Target { is_field: true },
                (Progress::Target { is_field: true }, Token::Pipe) => {
                    return refuse("filter this block into a variable, and assign that to the namespace".to_string());
                }
                (Progress::Target { is_field: true }, Token::Assign) => {
                    confined.insert(text, span.end_offset as usize, &format!(" {STORE}(("));
                    Progress::Stored
                }
                (Progress::Stored, Token::BlockEnd) => {
                    confined.insert(text, previous_end, "))");
                    Progress::Other
                }
                (Progress::Start, _) | (_, Token::BlockEnd) => Progress::Other,
                (Progress::Target { .. }, Token::Assign | Token::Pipe) => Progress::Other,
                (progress, _) => progress,
            };
            previous_end = span.end_offset as usize;
        }

        confined.insert(text, text.len(), "");
        Ok(confined)
    }

    /// Copies `text` up to `offset`, and then adds `addition`.
    fn insert(&mut self, text: &str, offset: usize, addition: &str) {
        self.source += &text[self.original_offset(self.source.len())..offset];
        self.insertions.push(self.source.len()..self.source.len() + addition.len());
        self.source += addition;
    }

    /// The place in the user's text for one in `source`. Lines are the same in both.
    pub fn original_offset(&self, offset: usize) -> usize {
        let added = |insertion: &Range<usize>| offset.clamp(insertion.start, insertion.end) - insertion.start;
        offset - self.insertions.iter().map(added).sum::<usize>()
    }

    /// Lets `work` compile or render this template in `environment`.
    pub fn run<'e, T>(&self, environment: &mut Environment<'e>, work: impl FnOnce(&mut Environment<'e>) -> T) -> T {
        let recursion = MAX_RECURSION.min(MAX_DEPTH / self.nesting_tokens.max(1));
        environment.set_recursion_limit(recursion);
        environment.add_function(STORE, |state: &State<'_, '_>, value: Value| plain_copy(state, &value, 0));

        let depth = self.tokens + recursion * self.nesting_tokens;
        let outcome = stacker::grow(BASE_STACK + depth * STACK_PER_LEVEL, || work(environment));
        environment.set_recursion_limit(MAX_RECURSION);
        outcome
    }
}

fn can_nest(token: &Token<'_>) -> bool {
    use Token::{BraceOpen, BracketOpen, Comma, Mul, ParenOpen, Pipe, Plus};
    matches!(token, BracketOpen | ParenOpen | BraceOpen | Comma | Pipe | Plus | Mul)
}

/// The value as lists, maps and scalars. Any other object could hide further values, or the namespace itself.
fn plain_copy(state: &State<'_, '_>, value: &Value, depth: usize) -> Result<Value, Error> {
    if value.as_object().is_none() {
        return Ok(value.clone());
    }
    if depth >= MAX_STORED_DEPTH {
        let message = format!("a value in a namespace can be nested at most {MAX_STORED_DEPTH} deep");
        return Err(Error::new(ErrorKind::InvalidOperation, message));
    }

    let mut items = Vec::new();
    let mut pairs = Vec::new();
    for item in value.try_iter()? {
        state.consume_fuel(1)?;
        let copy = plain_copy(state, &item, depth + 1)?;
        if value.kind() == ValueKind::Map {
            pairs.push((copy, plain_copy(state, &value.get_item(&item)?, depth + 1)?));
        } else {
            items.push(copy);
        }
    }
    Ok(if value.kind() == ValueKind::Map { Value::from_pairs(pairs) } else { Value::from(items) })
}
