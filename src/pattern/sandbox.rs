//! Runs templates. A user's own can read nothing but the built-in macros, and only for so long.

use std::collections::BTreeMap;
use std::sync::Arc;

use minijinja::{Environment, Error, ErrorKind, UndefinedBehavior, Value};
use rustc_hash::FxHashMap;

use super::built_in::PARTS;
use super::confinement::Confined;
use super::definition::Pattern;

/// A unit pays for one step or for 64 bytes, so this bounds both time and memory.
const USERS_FUEL: u64 = 1_000_000;

/// A family over a bound makes thousands of texts, of which none is asked for again.
const MAX_KEPT: usize = 2_000;

/// The template engine, with the patterns that it has seen.
pub struct Sandbox {
    environment: Environment<'static>,
    /// The patterns that have been compiled. Each is known to the environment by its index.
    compiled: Vec<Compiled>,
    must_end: bool,
    /// Shapes that differ only in their scope, or only in their pattern, ask for many of the same texts.
    rendered: FxHashMap<Request, String>,
}

/// All that a rendering depends on.
#[derive(PartialEq, Eq, Hash)]
struct Request {
    template: String,
    must_end: bool,
    context: Context,
}

/// The variables of a template.
pub type Context = BTreeMap<String, Value>;

struct Compiled {
    pattern: Arc<Pattern>,
    /// A built-in pattern is trusted, and has none.
    confinement: Option<Confined>,
}

fn part_named(name: &str) -> Option<&'static str> {
    PARTS.iter().find(|(known, _)| *known == name).map(|&(_, text)| text)
}

impl Default for Sandbox {
    fn default() -> Sandbox {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_loader(|name| Ok(part_named(name).map(str::to_string)));
        Sandbox { environment, compiled: Vec::new(), must_end: false, rendered: FxHashMap::default() }
    }
}

impl Sandbox {
    /// Whether an error lies in a pattern's own text, as opposed to a part that it imports.
    pub fn is_in_pattern(error: &Error) -> bool {
        error.name().is_some_and(|name| part_named(name).is_none())
    }

    /// Says whether a segment counts only if it ends. These are globals, since a macro cannot see the context.
    pub fn set_must_end(&mut self, must_end: bool) {
        self.must_end = must_end;
        self.environment.add_global("W", if must_end { "U" } else { "W" });
        self.environment.add_global("must_end", must_end);
    }

    /// Renders one of the built-in parts.
    pub fn part(&mut self, name: &str, context: Context) -> Result<String, Error> {
        self.trusted(name.to_string(), context)
    }

    /// Renders a pattern, which is compiled on its first use.
    pub fn pattern(&mut self, pattern: &Arc<Pattern>, context: Context) -> Result<String, Error> {
        let index = match self.compiled.iter().position(|known| Arc::ptr_eq(&known.pattern, pattern)) {
            Some(index) => index,
            None => self.compile(pattern)?,
        };
        let name = index.to_string();
        match &self.compiled[index].confinement {
            Some(confined) => {
                confined.run(&mut self.environment, |environment| render(environment, &name, Some(USERS_FUEL), context))
            }
            None => self.trusted(name, context),
        }
    }

    /// Renders a built-in template, unless it has been rendered so before.
    fn trusted(&mut self, template: String, context: Context) -> Result<String, Error> {
        let request = Request { template, must_end: self.must_end, context };
        if let Some(text) = self.rendered.get(&request) {
            return Ok(text.clone());
        }

        let text = render(&mut self.environment, &request.template, None, request.context.clone())?;
        if self.rendered.len() < MAX_KEPT {
            self.rendered.insert(request, text.clone());
        }
        Ok(text)
    }

    fn compile(&mut self, pattern: &Arc<Pattern>) -> Result<usize, Error> {
        let index = self.compiled.len();
        let name = index.to_string();

        let mut confinement = None;
        if pattern.file.is_some() {
            let confined = Confined::new(&pattern.template).map_err(|refusal| {
                let line = pattern.template[..refusal.offset].matches('\n').count() + 1;
                Error::new(ErrorKind::InvalidOperation, format!("{} (line {line})", refusal.reason))
            })?;
            let source = confined.source.clone();
            confined.run(&mut self.environment, |environment| environment.add_template_owned(name, source))?;
            confinement = Some(confined);
        } else {
            self.environment.add_template_owned(name, pattern.template.clone())?;
        }

        self.compiled.push(Compiled { pattern: pattern.clone(), confinement });
        Ok(index)
    }
}

fn render(environment: &mut Environment<'_>, name: &str, fuel: Option<u64>, context: Context) -> Result<String, Error> {
    environment.set_fuel(fuel);
    environment.get_template(name)?.render(Value::from(context))
}
