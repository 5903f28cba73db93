//! Everything about a requirement but its conditions. This is all that a template sees.

use std::sync::Arc;

use super::{Kind, Pattern};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Extent {
    #[default]
    Global,
    Before,
    After,
    Between,
    AfterUntil,
    While,
}

impl Extent {
    pub const ALL: [Extent; 6] =
        [Extent::Global, Extent::Before, Extent::After, Extent::Between, Extent::AfterUntil, Extent::While];

    pub fn name(self) -> &'static str {
        ["global", "before", "after", "between", "after_until", "while"][self as usize]
    }

    /// The keys that spell it in a catalog, each with its hole: `Q` opens a segment and `R` closes it.
    pub fn keys(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Extent::Global => &[],
            Extent::Before => &[("before", "R")],
            Extent::After => &[("after", "Q")],
            Extent::Between => &[("between", "Q"), ("and", "R")],
            Extent::AfterUntil => &[("after", "Q"), ("until", "R")],
            Extent::While => &[("while", "Q")],
        }
    }

    pub fn opens(self) -> bool {
        !matches!(self, Extent::Global | Extent::Before)
    }

    pub fn closes(self) -> bool {
        !matches!(self, Extent::Global | Extent::After)
    }

    /// Whether a segment counts only if it is closed.
    pub fn must_end(self) -> bool {
        matches!(self, Extent::Before | Extent::Between)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scope {
    pub extent: Extent,
    /// `start: excluded`.
    pub late: bool,
    /// `end: included`.
    pub long: bool,
}

impl Scope {
    /// Each extent as it is, and with all the boundary options that it takes.
    pub fn samples() -> impl Iterator<Item = Scope> {
        let moved =
            Extent::ALL[1..].iter().map(|&extent| Scope { extent, late: extent.opens(), long: extent.closes() });
        Extent::ALL.into_iter().map(|extent| Scope { extent, ..Scope::default() }).chain(moved)
    }
}

/// What an entry gives under one key of its pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Absent,
    /// So many conditions.
    Links(usize),
    Number(u32),
    Window(u32, u32),
}

#[derive(Clone, Debug)]
pub struct Shape {
    pub pattern: Arc<Pattern>,
    pub scope: Scope,
    /// One for each of the pattern's keys.
    pub arguments: Vec<Argument>,
}

impl Shape {
    pub fn argument(&self, key: &str) -> Argument {
        self.pattern.key(key).map_or(Argument::Absent, |at| self.arguments[at])
    }

    /// The name of the hole for each condition under `key`.
    pub fn holes(&self, key: &str) -> Vec<String> {
        match self.argument(key) {
            Argument::Links(1) => vec![key.to_string()],
            Argument::Links(length) => (1..=length).map(|link| format!("{key}_{link}")).collect(),
            _ => Vec::new(),
        }
    }

    /// The holes that must occur, in this order, for a run to put it to the test.
    pub fn premise(&self) -> Vec<String> {
        self.pattern.premise.as_ref().map(|key| self.holes(key)).unwrap_or_default()
    }

    /// Each example of `pattern` in each scope that it takes, and the first three with the boundary options too.
    pub fn samples(pattern: &Arc<Pattern>) -> impl Iterator<Item = Shape> {
        pattern.examples.iter().enumerate().flat_map(|(number, arguments)| {
            let scopes = Scope::samples().take(if !pattern.is_scoped {
                1
            } else if number < 3 {
                usize::MAX
            } else {
                Extent::ALL.len()
            });
            scopes.map(|scope| Shape { pattern: pattern.clone(), scope, arguments: arguments.clone() })
        })
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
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
        let Scope { extent, late, long } = self.scope;
        write!(
            out,
            ".{}{}{}",
            extent.name(),
            if late { ".start_excluded" } else { "" },
            if long { ".end_included" } else { "" }
        )
    }
}
