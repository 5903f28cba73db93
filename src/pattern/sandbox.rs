//! Runs templates. A user's own can read nothing but the built-in macros, and only for so long.

use std::sync::Arc;

use minijinja::{Environment, Error, UndefinedBehavior, Value};

use super::built_in::PARTS;
use super::definition::Pattern;

/// A unit pays for one step or for 64 bytes, so this bounds both time and memory.
const USERS_FUEL: u64 = 1_000_000;

pub struct Sandbox {
    environment: Environment<'static>,
    /// The patterns that have been compiled. Each is known to the environment by its index.
    compiled: Vec<Arc<Pattern>>,
}

impl Default for Sandbox {
    fn default() -> Sandbox {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment
            .set_loader(|name| Ok(PARTS.iter().find(|(known, _)| *known == name).map(|(_, text)| text.to_string())));
        Sandbox { environment, compiled: Vec::new() }
    }
}

impl Sandbox {
    /// Whether an error lies in a pattern's own text, as opposed to a part that it imports.
    pub fn is_in_pattern(error: &Error) -> bool {
        error.name().is_some_and(|name| PARTS.iter().all(|(part, _)| *part != name))
    }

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
        self.environment.get_template(name)?.render(context)
    }
}
