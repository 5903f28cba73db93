//! Everything about a requirement but its conditions. This is all that a template sees.

use std::fmt;
use std::sync::Arc;

use super::definition::{Argument, Kind, Pattern, Role};
use super::scope::Scope;

/// So many of a pattern's examples are also tried with the boundaries of each scope moved.
const EXAMPLES_WITH_MOVED_BOUNDARIES: usize = 3;

#[derive(Clone, Debug)]
pub struct Shape {
    pub pattern: Arc<Pattern>,
    pub scope: Scope,
    /// One for each of the pattern's keys.
    pub arguments: Vec<Argument>,
}

impl Shape {
    /// The name of the hole for each condition under `key`.
    pub fn holes(&self, key: &str) -> Vec<String> {
        match self.pattern.key(key).map(|at| self.arguments[at]) {
            Some(Argument::Links(1)) => vec![key.to_string()],
            Some(Argument::Links(length)) => (1..=length).map(|link| format!("{key}_{link}")).collect(),
            _ => Vec::new(),
        }
    }

    /// The holes for the conditions of all keys.
    pub fn all_holes(&self) -> Vec<String> {
        self.pattern.keys.iter().flat_map(|key| self.holes(&key.name)).collect()
    }

    /// The holes that must occur, in this order, for a run to put it to the test.
    pub fn premise(&self) -> Vec<String> {
        let key = self.pattern.keys.iter().find(|key| key.role == Some(Role::Premise));
        key.map_or(Vec::new(), |key| self.holes(&key.name))
    }

    /// The examples of `pattern` in the scopes that it takes.
    pub fn samples(pattern: &Arc<Pattern>) -> Vec<Shape> {
        let mut shapes = Vec::new();
        for (number, arguments) in pattern.examples.iter().enumerate() {
            let scopes: Vec<Scope> = if !pattern.is_scoped {
                vec![Scope::default()]
            } else if number < EXAMPLES_WITH_MOVED_BOUNDARIES {
                Scope::plain().chain(Scope::moved()).collect()
            } else {
                Scope::plain().collect()
            };
            for scope in scopes {
                shapes.push(Shape { pattern: pattern.clone(), scope, arguments: arguments.clone() });
            }
        }
        shapes
    }
}

/// Two patterns are the same only if they are one object. A shape keeps its pattern alive, so the address is safe to use.
impl PartialEq for Shape {
    fn eq(&self, other: &Shape) -> bool {
        Arc::ptr_eq(&self.pattern, &other.pattern) && self.scope == other.scope && self.arguments == other.arguments
    }
}

impl Eq for Shape {}

impl std::hash::Hash for Shape {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (Arc::as_ptr(&self.pattern), self.scope, &self.arguments).hash(state);
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.pattern.name)?;
        for (key, argument) in self.pattern.keys.iter().zip(&self.arguments) {
            match *argument {
                Argument::Links(length) if key.kind == Kind::List => write!(out, ".{}_{length}", key.name)?,
                Argument::Links(_) if key.is_optional => write!(out, ".{}", key.name)?,
                Argument::Number(number) | Argument::Window(0, number) => write!(out, ".{}_{number}", key.name)?,
                Argument::Window(first, last) => write!(out, ".{}_{first}_to_{last}", key.name)?,
                Argument::Links(_) | Argument::Absent => {}
            }
        }

        write!(out, ".{}", self.scope.extent.name())?;
        if self.scope.start_excluded {
            write!(out, ".start_excluded")?;
        }
        if self.scope.end_included {
            write!(out, ".end_included")?;
        }
        Ok(())
    }
}
