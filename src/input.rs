//! Reads the user's files, and words what is wrong with them.

pub(crate) mod protection;

use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use specpat_engine::model::Model;
use specpat_engine::source::{Diagnostic, Diagnostics, FileId, Sources, Span};

const MAX_FILE_BYTES: usize = 100_000_000;

/// Errors beyond this many are only counted.
pub(crate) const MAX_SHOWN: usize = 100;

/// Input that cannot be judged. Nothing has been checked when this is returned.
#[derive(Debug, Default)]
pub struct BadInput {
    /// Errors at a place in a file.
    pub diagnostics: Vec<Diagnostic>,
    /// Errors that have no place in a file.
    pub messages: Vec<String>,
}

impl From<Vec<Diagnostic>> for BadInput {
    fn from(diagnostics: Vec<Diagnostic>) -> BadInput {
        BadInput { diagnostics, messages: Vec::new() }
    }
}

impl From<Diagnostics> for BadInput {
    fn from(diagnostics: Diagnostics) -> BadInput {
        Vec::from_iter(diagnostics).into()
    }
}

impl From<Diagnostic> for BadInput {
    fn from(diagnostic: Diagnostic) -> BadInput {
        vec![diagnostic].into()
    }
}

impl From<Box<Diagnostic>> for BadInput {
    fn from(diagnostic: Box<Diagnostic>) -> BadInput {
        vec![*diagnostic].into()
    }
}

impl From<String> for BadInput {
    fn from(message: String) -> BadInput {
        BadInput { diagnostics: Vec::new(), messages: vec![message] }
    }
}

/// One error to a line, without their places. [`BadInput::render`] shows those.
impl fmt::Display for BadInput {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.messages.iter().cloned().chain(self.diagnostics.iter().map(Diagnostic::to_string));
        out.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for BadInput {}

impl BadInput {
    /// All the values, or else the errors of all the results.
    pub(crate) fn collect<T>(results: impl IntoIterator<Item = Result<T, BadInput>>) -> Result<Vec<T>, BadInput> {
        let mut values = Vec::new();
        let mut errors: Option<BadInput> = None;
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(bad) => {
                    let errors = errors.get_or_insert_default();
                    errors.diagnostics.extend(bad.diagnostics);
                    errors.messages.extend(bad.messages);
                }
            }
        }

        match errors {
            Some(errors) => Err(errors),
            None => Ok(values),
        }
    }

    /// The errors with their source lines, in terminal colours.
    pub fn render(&self, sources: &Sources) -> String {
        let mut parts = Vec::new();
        for message in &self.messages {
            parts.push(Renderer::styled().render(&[Group::with_title(Level::ERROR.primary_title(message))]));
        }
        for diagnostic in self.diagnostics.iter().take(MAX_SHOWN) {
            parts.push(render(diagnostic, sources));
        }
        if self.diagnostics.len() > MAX_SHOWN {
            parts.push(format!("... and {} more errors", self.diagnostics.len() - MAX_SHOWN));
        }
        parts.join("\n\n")
    }
}

/// The lines at `span`, and its place among them. The renderer would go through all of a large file for each error.
fn excerpt(span: Span, sources: &Sources) -> (Snippet<'_, Annotation<'_>>, Range<usize>) {
    let text = sources.text(span.file);
    let place = span.range();

    // An error at the very end of the file is shown on the line before.
    let before = &text.as_bytes()[..place.start.min(text.len()).saturating_sub(1)];
    let start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
    let after = text.as_bytes().get(place.end..).unwrap_or_default();
    let end = after.iter().position(|&byte| byte == b'\n').map_or(text.len(), |at| place.end + at + 1);

    let line = sources.line(Span::new(span.file, start..end));
    let lines = Snippet::source(&text[start..end]).line_start(line).path(sources.name(span.file));
    (lines, place.start - start..place.end - start)
}

fn render(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let (lines, place) = excerpt(diagnostic.span, sources);
    let mut group =
        Level::ERROR.primary_title(&diagnostic.message).element(lines.annotation(AnnotationKind::Primary.span(place)));
    if let Some((span, label)) = &diagnostic.related {
        let (lines, place) = excerpt(*span, sources);
        group = group.element(lines.annotation(AnnotationKind::Context.span(place).label(label)));
    }
    if let Some(help) = &diagnostic.help {
        group = group.element(Level::HELP.message(help));
    }
    Renderer::styled().render(&[group])
}

/// Adds a file as text: UTF-8, or UTF-16 after a byte order mark. Also says whether any bytes were neither.
pub(crate) fn read(path: &Path, sources: &mut Sources) -> Result<(FileId, bool), String> {
    protection::protect(path)?;

    let cannot_read = |error| format!("cannot read `{}`: {error}", path.display());
    let file = std::fs::File::open(path).map_err(cannot_read)?;

    // One byte beyond the limit shows that the file is too large, even if it never ends.
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(cannot_read)?;
    add(path, &bytes, sources)
}

/// As [`read`], for a file in which every character counts. The inner error says that it is not UTF-8.
pub(crate) fn read_text(path: &Path, sources: &mut Sources) -> Result<Result<FileId, Box<Diagnostic>>, String> {
    let (file, is_damaged) = read(path, sources)?;
    let text = sources.text(file);

    // UTF-16 without a byte order mark can pass for UTF-8, but is full of NULs.
    let replaced = if is_damaged { text.find(char::REPLACEMENT_CHARACTER) } else { None };
    let Some(at) = replaced.or_else(|| text.find('\0')) else { return Ok(Ok(file)) };

    let error = Diagnostic::new(Span::new(file, at..at), "this file is not UTF-8");
    Ok(Err(error.help("save it as UTF-8, so that no character is lost").into()))
}

/// As [`read`], for contents that have come from elsewhere.
pub(crate) fn add(path: &Path, bytes: &[u8], sources: &mut Sources) -> Result<(FileId, bool), String> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(format!("`{}` is larger than the limit of {} MB", path.display(), MAX_FILE_BYTES / 1_000_000));
    }
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    Ok((sources.add(path.display().to_string(), &*text), is_damaged))
}

/// Bytes of another encoding are harmless in the comments of a model, and a syntax error anywhere else.
pub(crate) fn read_model(path: &Path, sources: &mut Sources) -> Result<Model, BadInput> {
    let (file, _) = read(path, sources)?;
    Ok(Model::read(sources.text(file), file)?)
}
