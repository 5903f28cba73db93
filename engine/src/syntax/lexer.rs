//! Splits text into tokens. Keywords are names here: what is reserved depends on the logic being read.

use logos::{FilterResult, Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f\u{a0}\u{feff}\x1a]+")]
#[logos(skip(r"--[^\n\r]*", allow_greedy = true))]
pub(super) enum Class {
    #[regex(r"[A-Za-z_][A-Za-z0-9_$#\-]*")]
    #[regex(r#""[^"\n]*""#)]
    Name,
    #[regex("[0-9]+")]
    Number,
    #[regex("0[us]?[bBoOdDhH][0-9]*_[0-9a-fA-F][0-9a-fA-F_]*")]
    Word,
    #[regex(r"[0-9]+\.[0-9]+([eE][+\-]?[0-9]+)?")]
    #[regex("[fF]'[0-9]+/[0-9]+")]
    Real,
    #[regex("@[A-Za-z_][A-Za-z0-9_]*")]
    Hole,
    #[regex(r"[()\[\]{}+\-*/=<>.|&!?,:;^%~@]")]
    #[regex(r":=|::|\.\.|<<|>>|!=|<=|>=|->|<->|==|&&|\|\||\|->|\|=>|<>|=>")]
    Sign,
    #[token("/--", block_comment)]
    UnclosedComment,
    Stray,
    End,
}

fn block_comment(lexer: &mut Lexer<'_, Class>) -> FilterResult<(), ()> {
    match lexer.remainder().find("--/") {
        Some(length) => {
            lexer.bump(length + 3);
            FilterResult::Skip
        }
        None => FilterResult::Emit(()),
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

#[derive(Clone)]
pub(super) struct Tokens<'a> {
    lexer: Lexer<'a, Class>,
    end_of_last: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Tokens { lexer: Class::lexer(text), end_of_last: 0 }
    }

    /// The next token; `End` forever once the text is used up.
    pub fn next(&mut self) -> Token<'a> {
        let Some(class) = self.lexer.next() else {
            return Token { class: Class::End, text: "", start: self.end_of_last };
        };
        let token =
            Token { class: class.unwrap_or(Class::Stray), text: self.lexer.slice(), start: self.lexer.span().start };
        self.end_of_last = token.end();
        if token.class == Class::UnclosedComment {
            self.lexer.bump(self.lexer.remainder().len());
        }
        token
    }
}

/// Whether `text` begins a section of a module.
#[rustfmt::skip]
pub(super) fn is_section(text: &str) -> bool {
    matches!(
        text,
        "MODULE" | "VAR" | "IVAR" | "FROZENVAR" | "DEFINE" | "MDEFINE" | "CONSTANTS" | "ASSIGN" | "INIT" | "INVAR"
            | "TRANS" | "FAIRNESS" | "JUSTICE" | "COMPASSION" | "ISA" | "FUN" | "SPEC" | "CTLSPEC" | "LTLSPEC"
            | "PSLSPEC" | "INVARSPEC" | "COMPUTE"
    )
}

/// Whether SMV keeps `text` from being a name.
#[rustfmt::skip]
pub fn is_reserved(text: &str) -> bool {
    is_section(text)
        || matches!(
            text,
            "NAME" | "IN" | "MIN" | "MAX" | "TRUE" | "FALSE" | "READ" | "WRITE" | "CONSTARRAY" | "CONSTRAINT" | "ITYPE"
                | "SIMPWFF" | "NEXTWFF" | "CTLWFF" | "LTLWFF" | "COMPWFF" | "COMPID" | "typeof" | "process" | "array"
                | "of" | "boolean" | "word" | "Word" | "case" | "esac" | "mod" | "next" | "init" | "self" | "union"
                | "in" | "xor" | "xnor" | "abs" | "min" | "max" | "bool" | "toint" | "word1" | "signed" | "unsigned"
                | "extend" | "resize" | "sizeof" | "uwconst" | "swconst" | "count" | "EX" | "AX" | "EF" | "AF" | "EG"
                | "AG" | "EBF" | "ABF" | "EBG" | "ABG" | "BU" | "A" | "E" | "F" | "G" | "H" | "O" | "S" | "T" | "U"
                | "V" | "X" | "Y" | "Z"
        )
}
