//! The result of an export, and the file that it makes.

use indexmap::IndexMap;
use serde::Serialize;
use specpat_engine::source::Diagnostic;

use super::target::Dialect;
use crate::report::{Place, Verdict};

/// One entry in a dialect.
#[derive(Serialize)]
pub struct Compiled {
    /// Its id in the catalog.
    pub id: String,
    /// Its LTL form, without the assumptions.
    pub ltl: Option<String>,
    /// Its CTL form.
    pub ctl: Option<String>,
    /// The id as a name that the target allows.
    pub name: String,
    /// The requirement in its author's words.
    pub text: Option<String>,
    /// Its tags in the catalog.
    pub tags: Vec<String>,
    /// Where the catalog says that it comes from.
    pub source: Option<String>,
    /// The verdict that the catalog expects.
    pub expect: Verdict,
    /// Where it is written.
    #[serde(flatten)]
    pub place: Place,
    /// What it demands, in one sentence.
    pub meaning: String,
    /// Why the dialect cannot say it.
    pub refused: Option<String>,
    /// What stands for it in the file, assumptions included.
    pub statement: String,
}

/// A catalog in a dialect.
#[derive(Serialize)]
pub struct Export {
    /// The version of the JSON form.
    pub version: u32,
    /// The language of the formulas and statements.
    pub dialect: Dialect,
    /// The requirements, in the order of the catalog.
    pub results: Vec<Compiled>,
    /// The assumptions, in the order of the catalog.
    pub assumptions: Vec<Compiled>,
    /// The names that had to change.
    pub renamed: IndexMap<String, String>,
    #[serde(skip)]
    pub(super) frame: Frame,
    /// An error for each entry that was refused.
    #[serde(skip)]
    pub refusals: Vec<Diagnostic>,
}

/// What a file has beside its statements.
pub(super) enum Frame {
    /// Nothing: each statement is one line.
    Bare,
    /// Comments that start with `mark` above each statement, and all statements between `start` and `end`.
    Commented { mark: &'static str, start: String, end: String },
}

impl Frame {
    /// Comments, and nothing before or after the statements.
    pub fn commented(mark: &'static str) -> Frame {
        Frame::Commented { mark, start: String::new(), end: String::new() }
    }
}

impl Export {
    /// The file for the tool. For NuSMV it can be appended to the module `main`.
    pub fn text(&self) -> String {
        match &self.frame {
            Frame::Bare => {
                let entries = self.assumptions.iter().chain(&self.results);
                entries.map(|entry| format!("{}\n", entry.statement)).collect()
            }
            Frame::Commented { mark, start, end } => {
                let mut file = String::new();
                for (old, new) in &self.renamed {
                    file += &format!("{mark} Renamed: {} is {new}\n", one_line(old));
                }

                file += start;
                for entry in &self.assumptions {
                    file += &entry.paragraph(mark, "It is assumed, and so is a premise of each formula below.");
                }
                for entry in &self.results {
                    file += &entry.paragraph(mark, "It has no form in this logic.");
                }
                format!("{}\n{end}", file.trim_end())
            }
        }
    }
}

impl Compiled {
    /// Its comments, its statement and a blank line. `why_empty` stands in for an empty statement.
    fn paragraph(&self, mark: &str, why_empty: &str) -> String {
        let comment = |text: &str| format!("{mark} {}\n", one_line(text));

        let mut lines = comment(&format!("{}: {}", self.id, self.text.as_ref().unwrap_or(&self.meaning)));
        if self.expect != Verdict::Holds {
            lines += &comment(&format!("The catalog expects: {}.", self.expect.word()));
        }

        if let Some(reason) = &self.refused {
            lines += &comment(&format!("LEFT OUT: {reason}."));
        } else if self.statement.is_empty() {
            lines += &comment(why_empty);
        } else {
            lines += &self.statement;
            lines += "\n";
        }
        lines + "\n"
    }
}

/// A user's text on one line. A final backslash would make the C preprocessor take in the next line too.
pub(super) fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_control() || letter.is_whitespace());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if line.ends_with('\\') { line + " ." } else { line }
}
