//! Runs templates. A user's own can read nothing but the built-in macros, and only for so long.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use minijinja::machinery::{Token, tokenize};
use minijinja::value::ValueKind;
use minijinja::{Environment, Error, ErrorKind, UndefinedBehavior, Value};
use specpat_engine::source::{Diagnostic, FileId, Span};

use super::Pattern;
use super::definition::files;

const MAX_TEMPLATE_BYTES: usize = 16_000;
const MAX_OUTPUT_BYTES: usize = 16_000_000;
const USERS_FUEL: u64 = 100_000;

const PARTS: &[(&str, &str)] = files![
    "macros",
    "tested",
    "scopes/global",
    "scopes/before",
    "scopes/after",
    "scopes/between",
    "scopes/after_until",
    "scopes/while"
];

/// Refuses the operators with which a few steps could build a huge text, since fuel counts steps and not bytes.
pub fn inspect(text: &str, file: FileId) -> Result<(), Box<Diagnostic>> {
    if text.len() > MAX_TEMPLATE_BYTES {
        return Err(Diagnostic::new(
            Span::new(file, 0..0),
            format!("a pattern's file has at most {MAX_TEMPLATE_BYTES} bytes"),
        )
        .into());
    }
    let tokens: Vec<_> = tokenize(text, false, Default::default()).map_while(Result::ok).collect();
    let grows = |pair: &&[(Token<'_>, _)]| match (&pair[0].0, &pair[1].0) {
        (Token::Plus, Token::Int(_)) => false,
        (operator, _) => matches!(operator, Token::Plus | Token::Mul | Token::Pow | Token::Tilde),
    };
    tokens.windows(2).find(grows).map_or(Ok(()), |pair| {
        let span = Span::new(file, pair[0].1.start_offset as usize..pair[0].1.end_offset as usize);
        let error = Diagnostic::new(span, "a pattern cannot use this operator");
        Err(error
            .help("write pieces of text one after the other, and repeat them with `for`; `+` adds a plain number")
            .into())
    })
}

pub struct Sandbox {
    environment: Environment<'static>,
    written: Arc<AtomicUsize>,
    /// The patterns that have been compiled. Each is known to the environment by its index.
    compiled: Vec<Arc<Pattern>>,
}

impl Default for Sandbox {
    fn default() -> Sandbox {
        let (mut environment, written) = (Environment::empty(), Arc::new(AtomicUsize::new(0)));
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment
            .set_loader(|name| Ok(PARTS.iter().find(|(known, _)| *known == name).map(|(_, text)| text.to_string())));
        environment.add_function("range", minijinja::functions::range);
        environment.add_filter("length", minijinja::filters::length);
        environment.add_test("none", minijinja::tests::is_none);
        let counter = written.clone();
        environment.set_formatter(move |out, _, value| {
            let refuse = |why| Err(Error::new(ErrorKind::InvalidOperation, why));
            if !matches!(value.kind(), ValueKind::String | ValueKind::Number) {
                return refuse("only a text or a number can be written");
            }
            if counter.fetch_add(value.as_str().map_or(1, str::len), Relaxed) > MAX_OUTPUT_BYTES {
                return refuse("the formula grows too large");
            }
            Ok(write!(out, "{value}")?)
        });
        Sandbox { environment, written, compiled: Vec::new() }
    }
}

impl Sandbox {
    /// Macros see only what is set here.
    pub fn set_must_end(&mut self, must_end: bool) {
        self.environment.add_global("W", if must_end { "U" } else { "W" });
        self.environment.add_global("must_end", must_end);
    }

    pub fn part(&mut self, name: &str, context: Value) -> Result<String, Error> {
        self.render(name, None, context)
    }

    pub fn pattern(&mut self, pattern: &Arc<Pattern>, context: Value) -> Result<String, Error> {
        let known = self.compiled.iter().position(|known| Arc::ptr_eq(known, pattern));
        let name = known.unwrap_or(self.compiled.len()).to_string();
        if known.is_none() {
            self.environment.add_template_owned(name.clone(), pattern.template.clone())?;
            self.compiled.push(pattern.clone());
        }
        self.render(&name, pattern.file.map(|_| USERS_FUEL), context)
    }

    fn render(&mut self, name: &str, fuel: Option<u64>, context: Value) -> Result<String, Error> {
        self.environment.set_fuel(fuel);
        self.written.store(0, Relaxed);
        self.environment.get_template(name)?.render(context)
    }
}
