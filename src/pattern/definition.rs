//! A pattern as its file defines it: the keys that its header declares, and a template.

use specpat_engine::source::FileId;

/// What an entry gives under a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One condition.
    Condition,
    /// Conditions in a sequence.
    List,
    /// A whole number.
    Number,
    /// `N`, or `[earliest, latest]`.
    Window,
}

/// The part that a condition plays in a requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It opens the scope.
    Opener,
    /// It closes the scope.
    Closer,
    /// It must occur for a run to put the requirement to the test.
    Premise,
    /// It must hold on every step that the requirement asks about.
    Demanded,
    /// It must not hold there.
    Forbidden,
    /// It has to come at some step, as a response or a cause does.
    Awaited,
    /// Its occurrences are counted, and there may well be none.
    Counted,
}

impl Role {
    /// Whether a requirement is pointless if the condition can never occur.
    pub fn must_occur(self) -> bool {
        match self {
            Role::Opener | Role::Closer | Role::Premise | Role::Demanded | Role::Awaited => true,
            Role::Forbidden | Role::Counted => false,
        }
    }
}

/// A key that the entries of a pattern take.
#[derive(Debug)]
#[non_exhaustive]
pub struct Key {
    /// Its name.
    pub name: String,
    /// What it takes.
    pub kind: Kind,
    /// Whether it may be left out.
    pub is_optional: bool,
    /// For a number its values, and for a list its lengths.
    pub range: std::ops::RangeInclusive<u32>,
    /// The role of its conditions, if the header gives one. Otherwise the template shows it.
    pub role: Option<Role>,
}

/// What an entry gives under one key, its conditions aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Argument {
    Absent,
    /// So many conditions.
    Links(usize),
    Number(u32),
    Window(u32, u32),
}

/// A built-in pattern, or a user's own.
#[derive(Debug, Default)]
pub struct Pattern {
    /// The name that entries call it by.
    pub name: String,
    /// What it says, in one sentence.
    pub summary: String,
    /// Its boundary cases.
    pub notes: Vec<String>,
    /// Its keys.
    pub keys: Vec<Key>,
    /// Exactly one of these keys must be given.
    pub one_of: Vec<String>,
    /// The first key of a pair may only be given with the second.
    pub needs: Vec<(String, String)>,
    /// Whether it takes a scope.
    pub is_scoped: bool,
    /// Arguments with which it is proved and shown. There is at least one set.
    pub(crate) examples: Vec<Vec<Argument>>,
    /// The file of a user's own pattern.
    pub(crate) file: Option<FileId>,
    pub(super) template: String,
}

impl Pattern {
    /// The text of its file.
    pub fn definition(&self) -> &str {
        &self.template
    }

    pub(crate) fn key(&self, name: &str) -> Option<usize> {
        self.keys.iter().position(|key| key.name == name)
    }

    /// Why a set of keys does not fit, if it does not.
    pub(crate) fn objection(&self, is_given: impl Fn(&str) -> bool) -> Option<String> {
        let name = &self.name;
        if let Some(key) = self.keys.iter().find(|key| !key.is_optional && !is_given(&key.name)) {
            return Some(format!("the pattern `{name}` needs `{}`", key.name));
        }
        if let Some((key, partner)) = self.needs.iter().find(|(key, partner)| is_given(key) && !is_given(partner)) {
            return Some(format!("in `{name}`, `{key}` needs `{partner}`"));
        }
        if !self.one_of.is_empty() && self.one_of.iter().filter(|key| is_given(key)).count() != 1 {
            return Some(format!("`{name}` needs exactly one of `{}`", self.one_of.join("`, `")));
        }
        None
    }
}
