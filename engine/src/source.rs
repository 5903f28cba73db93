//! Source text, positions in it, and the errors that point at them.

use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, bytes: std::ops::Range<usize>) -> Span {
        Span { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

struct File {
    name: String,
    text: Arc<str>,
    line_starts: std::sync::OnceLock<Vec<u32>>,
}

/// The texts that spans refer to. The engine reads no files itself.
#[derive(Default)]
pub struct Sources {
    files: Vec<File>,
}

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<Arc<str>>) -> FileId {
        self.files.push(File { name: name.into(), text: text.into(), line_starts: Default::default() });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].name
    }

    pub fn text(&self, file: FileId) -> &Arc<str> {
        &self.files[file.0 as usize].text
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| &*file.text)
    }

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

/// An error in the user's input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    /// A second place that belongs to the same error, with its label.
    pub related: Option<(Span, String)>,
    /// Set if nothing is known to be wrong, and a limit that the user set has ended the work on it.
    pub stop: Option<crate::Stop>,
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { span, message: message.into(), help: None, related: None, stop: None }
    }

    /// That `what` could not be finished.
    pub(crate) fn unfinished(span: Span, what: &str, stop: crate::Stop) -> Diagnostic {
        let error = Diagnostic::new(span, format!("{what}: {stop}"));
        Diagnostic { stop: Some(stop).filter(|stop| !matches!(stop, crate::Stop::Unsupported(_))), ..error }
    }

    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    pub fn maybe_help(self, help: Option<impl Into<String>>) -> Diagnostic {
        Diagnostic { help: help.map(Into::into).or(self.help), ..self }
    }

    pub fn related(self, span: Span, label: impl Into<String>) -> Diagnostic {
        Diagnostic { related: Some((span, label.into())), ..self }
    }
}

/// Puts errors in file order, and keeps one of those that every instance of a module repeats.
pub fn in_order(mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    errors.sort_by_key(|error| error.span);
    errors.dedup_by_key(|error| error.span);
    errors
}

/// "did you mean ...?" for the candidate that `typed` most likely misspells.
pub fn did_you_mean<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let lower = typed.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= typed.len().div_ceil(3) && distance < typed.len())
        .min()
        .map(|(_, candidate)| format!("did you mean `{candidate}`?"))
}

/// Runs one level of a recursion whose depth the input decides, on more stack if need be.
#[inline]
pub fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 8 << 20, level)
}
