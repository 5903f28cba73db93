//! Puts the values of `for_each` into the text of an expression, so that each means what it would on its own.
//!
//! The text is cut into words: runs of the letters of a name and of placeholders. A placeholder that is a word by itself
//! becomes an operand, in parentheses unless it parses as one name or constant. A longer word, such as `req_{n}`, is
//! joined if that makes one name or constant. Otherwise its pieces stay apart, and the parser judges them.

use std::sync::Arc;

use specpat_engine::model::{Logic, Signature};
use specpat_engine::source::{Diagnostic, FileId, Span};
use specpat_engine::syntax::{Expr, Op, Origin, is_reserved, parse_condition};

/// One value of a `for_each` list.
pub struct Filler {
    pub text: String,
    /// Whether YAML has joined several lines to make it.
    pub is_folded: bool,
    /// The text as one operand or keyword, if it is either.
    operand: Option<String>,
}

impl Filler {
    pub fn new(text: String, is_folded: bool) -> Filler {
        let operand = if is_single(&text) { Some(text.clone()) } else { parsed(&text).map(|_| format!("({text})")) };
        Filler { text, is_folded, operand }
    }
}

/// A placeholder such as `{n}`, with the value that it has in one entry.
#[derive(Clone, Copy)]
pub struct Substitution<'a> {
    pub placeholder: &'a str,
    pub value: &'a Filler,
}

/// A part of a word.
#[derive(Clone, Copy)]
enum WordPart<'a> {
    Letters(&'a str),
    /// A `-` between two other parts, which SMV reads as a letter of the name.
    Hyphen,
    Value(Substitution<'a>),
}

impl<'a> WordPart<'a> {
    fn written(self) -> &'a str {
        match self {
            WordPart::Letters(letters) => letters,
            WordPart::Hyphen => "-",
            WordPart::Value(substitution) => substitution.placeholder,
        }
    }

    fn filled(self) -> &'a str {
        match self {
            WordPart::Value(substitution) => &substitution.value.text,
            WordPart::Letters(_) | WordPart::Hyphen => self.written(),
        }
    }
}

/// Fills in the texts of one entry.
pub struct Splicer<'a> {
    pub substitutions: &'a [Substitution<'a>],
    /// The declared names, which tell `{k}-1` the difference from `{side}-light` the name.
    pub signature: Option<&'a Arc<Signature>>,
}

impl<'a> Splicer<'a> {
    /// The text with each value put in as it is.
    pub fn prose(&self, written: &str) -> String {
        let mut text = String::new();
        let mut rest = written;
        while let Some(open) = rest.find('{') {
            let (replaced, replacement) = match self.substitution_at(&rest[open..]) {
                Some(Substitution { placeholder, value }) => (placeholder, value.text.as_str()),
                None => ("{", "{"),
            };
            text += &rest[..open];
            text += replacement;
            rest = &rest[open + replaced.len()..];
        }
        text + rest
    }

    /// The text of an expression, which stands at `span`, with each value put in.
    pub fn expression(&self, written: &'a str, span: Span) -> Result<String, Box<Diagnostic>> {
        if self.substitutions.iter().any(|substitution| substitution.placeholder == written.trim()) {
            return Ok(self.prose(written));
        }

        let mut text = String::new();
        let mut rest = written;
        while let Some(first) = rest.chars().next() {
            let word = self.word_at(rest);
            if word.is_empty() {
                let other = &rest[..quoted_length(rest).unwrap_or(first.len_utf8())];
                text += &self.prose(other);
                rest = &rest[other.len()..];
                continue;
            }

            let is_field = text.ends_with('.') && !text.ends_with("..");
            text += &self.filled_word(&word, is_field, span)?;
            rest = &rest[word.iter().map(|part| part.written().len()).sum()..];

            // A name would swallow the start of `->` or `--`.
            if matches!(word.last(), Some(WordPart::Value(_))) && rest.starts_with('-') {
                text.push(' ');
            }
        }
        Ok(text)
    }

    fn substitution_at(&self, text: &str) -> Option<Substitution<'a>> {
        self.substitutions.iter().copied().find(|substitution| text.starts_with(substitution.placeholder))
    }

    /// The letters or the placeholder that `text` starts with.
    fn part_at(&self, text: &'a str) -> Option<WordPart<'a>> {
        match text.find(|letter| !is_letter(letter)).unwrap_or(text.len()) {
            0 => self.substitution_at(text).map(WordPart::Value),
            length => Some(WordPart::Letters(&text[..length])),
        }
    }

    /// The word that `text` starts with, which may be empty.
    fn word_at(&self, mut text: &'a str) -> Vec<WordPart<'a>> {
        let mut word = Vec::new();
        loop {
            let part = match text.strip_prefix('-') {
                Some(after) if self.part_at(after).is_some() && can_go_on_as_name(&word) => Some(WordPart::Hyphen),
                _ => self.part_at(text),
            };
            let Some(part) = part else { return word };
            word.push(part);
            text = &text[part.written().len()..];
        }
    }

    fn filled_word(&self, word: &[WordPart<'_>], is_field: bool, span: Span) -> Result<String, Box<Diagnostic>> {
        let joined = joined(word);
        if !word.iter().any(|part| matches!(part, WordPart::Value(_))) {
            return Ok(joined);
        }
        if word.len() == 1 || !is_single(&joined) {
            return apart(word, span);
        }

        // Only `{k}-1` and `G{p}` have a second reading, as a difference and as an operator with its operand.
        let is_plausible_apart = match word {
            _ if is_field => return Ok(joined),
            [WordPart::Value(_), WordPart::Hyphen, next, ..] => is_numeric(next.filled()),
            [first, next @ WordPart::Value(_), ..] if is_reserved(first.filled()) => !is_numeric(next.filled()),
            _ => return Ok(joined),
        };
        let Ok(apart) = apart(word, span) else { return Ok(joined) };
        let is_meaningful_apart = match self.signature {
            Some(signature) => resolves(&apart, signature),
            None => is_plausible_apart && parsed(&apart).is_some(),
        };
        if !is_meaningful_apart {
            return Ok(joined);
        }
        if self.signature.is_some_and(|signature| !resolves(&joined, signature)) {
            return Ok(apart);
        }

        let written: String = word.iter().map(|part| part.written()).collect();
        let error = Diagnostic::new(span, format!("`{written}` could be `{apart}` or the name `{joined}`"));
        Err(error.help("put spaces around the operator, or list the whole names in `for_each`").into())
    }
}

fn joined(word: &[WordPart<'_>]) -> String {
    word.iter().map(|part| part.filled()).collect()
}

/// The word with each value as an operand of its own.
fn apart(word: &[WordPart<'_>], span: Span) -> Result<String, Box<Diagnostic>> {
    let mut tokens = Vec::new();
    for run in word.chunk_by(|one, next| !matches!((one, next), (WordPart::Value(_), _) | (_, WordPart::Value(_)))) {
        match run {
            [WordPart::Value(Substitution { placeholder, value })] => {
                let Some(operand) = &value.operand else {
                    let message =
                        format!("`{}` is not an expression, so it cannot stand for `{placeholder}`", value.text);
                    return Err(Diagnostic::new(span, message).into());
                };
                tokens.push(operand.clone());
            }
            [WordPart::Hyphen, subtrahend @ ..] if !subtrahend.is_empty() => {
                tokens.push(format!("- {}", joined(subtrahend)));
            }
            [minuend @ .., WordPart::Hyphen] if !minuend.is_empty() => tokens.push(format!("{} -", joined(minuend))),
            _ => tokens.push(joined(run)),
        }
    }
    Ok(tokens.join(" "))
}

/// Whether a `-` after this would be part of a name, as it is not after a number or a `]`.
fn can_go_on_as_name(word: &[WordPart<'_>]) -> bool {
    // The hyphen before has been asked about, and plain letters change nothing.
    if let [.., WordPart::Hyphen, WordPart::Letters(_)] = word {
        return true;
    }

    let text = joined(word);
    !text.is_empty() && !is_numeric(&text) && is_single(&format!("{text}-a"))
}

/// The length of the name in double quotes that `text` starts with.
fn quoted_length(text: &str) -> Option<usize> {
    Some(text.strip_prefix('"')?.find('"')? + 2)
}

/// Whether a name can hold this anywhere but at its start. It can hold `-` too, which needs more care.
fn is_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '$' | '#')
}

fn is_numeric(text: &str) -> bool {
    text.starts_with(|letter: char| letter.is_ascii_digit())
}

fn parsed(text: &str) -> Option<Expr> {
    parse_condition(text, Origin::At(FileId::default(), 0)).ok()
}

/// Whether `text` is one keyword, one constant, or one name with its fields and indices, and nothing else.
fn is_single(text: &str) -> bool {
    // Keywords and plain names need no parse, which counts in a large family.
    if text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|letter| is_letter(letter) || letter == '-')
    {
        return true;
    }

    if text.starts_with(|first: char| ('1'..='9').contains(&first)) && text.parse::<u16>().is_ok() {
        return true;
    }

    let is_atom = |expr: Expr| {
        matches!(expr.op(), Op::Name(_) | Op::Field(_) | Op::Index | Op::Int(_) | Op::Word(_))
            && expr.span().range() == (0..text.len())
    };
    parsed(text).is_some_and(is_atom)
}

fn resolves(text: &str, signature: &Arc<Signature>) -> bool {
    parsed(text).is_some_and(|expr| {
        signature.term(&expr).is_ok()
            || [Logic::Ltl, Logic::Ctl].iter().any(|&logic| signature.formula(&expr, logic).is_ok())
    })
}
