//! Source text, positions in it, and the errors that point at them.

use std::fmt;
use std::sync::{Arc, OnceLock};

/// One text among the [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The file.
    pub file: FileId,
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

impl Span {
    /// These bytes of `file`.
    pub fn new(file: FileId, bytes: std::ops::Range<usize>) -> Span {
        Span { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }

    /// Its bytes, for indexing the file's text.
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

struct File {
    name: String,
    text: Arc<str>,
    line_starts: OnceLock<Vec<u32>>,
}

/// The texts that spans refer to. The engine reads no files itself.
#[derive(Default)]
pub struct Sources {
    files: Vec<File>,
}

impl Sources {
    /// Adds a text, under the name that messages give it.
    ///
    /// A CR that ends a line by itself is kept as an LF, so that no reader needs to know of it. No byte moves.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<Arc<str>>) -> FileId {
        self.files.push(File {
            name: name.into(),
            text: without_lone_returns(text.into()),
            line_starts: OnceLock::new(),
        });
        FileId(self.files.len() as u32 - 1)
    }

    /// The name of a file.
    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].name
    }

    /// The text of a file.
    pub fn text(&self, file: FileId) -> &Arc<str> {
        &self.files[file.0 as usize].text
    }

    /// Every text, in the order in which they were added.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| &*file.text)
    }

    /// The text at `span`.
    pub fn slice(&self, span: Span) -> &str {
        self.text(span.file).get(span.range()).unwrap_or("")
    }

    /// The line on which `span` starts, from 1.
    pub fn line(&self, span: Span) -> usize {
        let file = &self.files[span.file.0 as usize];
        let starts =
            file.line_starts.get_or_init(|| file.text.match_indices('\n').map(|(at, _)| at as u32 + 1).collect());
        starts.partition_point(|&start| start <= span.start) + 1
    }
}

fn without_lone_returns(text: Arc<str>) -> Arc<str> {
    if text.match_indices('\r').all(|(at, _)| text[at..].starts_with("\r\n")) {
        return text;
    }
    let stretches: Vec<String> = text.split("\r\n").map(|stretch| stretch.replace('\r', "\n")).collect();
    stretches.join("\r\n").into()
}

/// An error in the user's input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Where it is.
    pub span: Span,
    /// What is wrong.
    pub message: String,
    /// The likely fix.
    pub help: Option<String>,
    /// A second place that belongs to the same error, with its label.
    pub related: Option<(Span, String)>,
}

impl Diagnostic {
    /// An error with no advice.
    pub fn new(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { span, message: message.into(), help: None, related: None }
    }

    /// Adds the likely fix.
    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    /// Adds the likely fix, if there is one.
    pub fn maybe_help(self, help: Option<impl Into<String>>) -> Diagnostic {
        Diagnostic { help: help.map(Into::into).or(self.help), ..self }
    }

    /// Adds a second place.
    pub fn related(self, span: Span, label: impl Into<String>) -> Diagnostic {
        Diagnostic { related: Some((span, label.into())), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.message)?;
        match &self.help {
            Some(help) => write!(out, " ({help})"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Diagnostic {}

/// Errors in file order. Of those at one place, as each instance of a module repeats them, only the first is kept.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

/// A value, or all that is wrong with the input for it.
pub type Checked<T> = Result<T, Diagnostics>;

impl Diagnostics {
    /// `value`, unless there are errors.
    pub fn or<T>(self, value: T) -> Checked<T> {
        if self.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<Vec<Diagnostic>> for Diagnostics {
    fn from(mut errors: Vec<Diagnostic>) -> Diagnostics {
        errors.sort_by_key(|error| error.span);
        errors.dedup_by_key(|error| error.span);
        Diagnostics(errors)
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(error: Diagnostic) -> Diagnostics {
        Diagnostics(vec![error])
    }
}

impl From<Box<Diagnostic>> for Diagnostics {
    fn from(error: Box<Diagnostic>) -> Diagnostics {
        Diagnostics(vec![*error])
    }
}

impl std::ops::Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.iter().map(Diagnostic::to_string).collect();
        out.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Diagnostics {}
