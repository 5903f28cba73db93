//! Runs templates. A user's own can read nothing but the built-in macros, and only for so long.

use std::sync::Arc;

use minijinja::{Environment, Error, UndefinedBehavior, Value};

use super::built_in::PARTS;
use super::definition::Pattern;

/// A unit pays for one step or for 64 bytes, so this bounds both time and memory.
const USERS_FUEL: u64 = 1_000_000;

/// The template engine, with the patterns that it has seen.
pub struct Sandbox {
    environment: Environment<'static>,
    /// The patterns that have been compiled. Each is known to the environment by its index.
    compiled: Vec<Arc<Pattern>>,
}

fn part_named(name: &str) -> Option<&'static str> {
    PARTS.iter().find(|(known, _)| *known == name).map(|&(_, text)| text)
}

impl Default for Sandbox {
    fn default() -> Sandbox {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_loader(|name| Ok(part_named(name).map(str::to_string)));
        Sandbox { environment, compiled: Vec::new() }
    }
}

impl Sandbox {
    /// Whether an error lies in a pattern's own text, as opposed to a part that it imports.
    pub fn is_in_pattern(error: &Error) -> bool {
        error.name().is_some_and(|name| part_named(name).is_none())
    }

    /// Says whether a segment counts only if it ends. These are globals, since a macro cannot see the context.
    pub fn set_must_end(&mut self, must_end: bool) {
        self.environment.add_global("W", if must_end { "U" } else { "W" });
        self.environment.add_global("must_end", must_end);
    }

    /// Renders one of the built-in parts.
    pub fn part(&mut self, name: &str, context: Value) -> Result<String, Error> {
        self.render(name, None, context)
    }

    /// Renders a pattern, which is compiled on its first use.
    pub fn pattern(&mut self, pattern: &Arc<Pattern>, context: Value) -> Result<String, Error> {
        let index = match self.compiled.iter().position(|known| Arc::ptr_eq(known, pattern)) {
            Some(index) => index,
            None => self.compile(pattern)?,
        };
        let fuel = if pattern.file.is_some() { Some(USERS_FUEL) } else { None };
        self.render(&index.to_string(), fuel, context)
    }

    fn compile(&mut self, pattern: &Arc<Pattern>) -> Result<usize, Error> {
        let index = self.compiled.len();
        self.environment.add_template_owned(index.to_string(), pattern.template.clone())?;
        self.compiled.push(pattern.clone());
        Ok(index)
    }

    fn render(&mut self, name: &str, fuel: Option<u64>, context: Value) -> Result<String, Error> {
        self.environment.set_fuel(fuel);
        self.environment.get_template(name)?.render(context)
    }
}
