//! The operators of SMV, LTL, CTL and PSL.

use std::sync::Arc;

use super::word::Word;

macro_rules! index_type {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// Its place in its signature's list, from 0.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

index_type!(
    /// A variable of a signature.
    VarId,
    /// A definition of a signature.
    DefineId,
    /// A symbolic constant of a signature.
    SymbolId
);

/// What a node of an expression is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `TRUE` or `FALSE`.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A word constant.
    Word(Arc<Word>),

    // These are gone once names are resolved.
    /// A name as it is written.
    Name(Arc<str>),
    /// `self`.
    SelfInstance,
    /// A parameter of a pattern template, written `@name`.
    Hole(Arc<str>),
    /// `instance.name`.
    Field(Arc<str>),
    /// `array[index]`.
    Index,
    /// `[first, second, ...]`.
    Array,
    /// An operator that only PSL has.
    Psl(Psl),

    // These come of resolving names.
    /// A variable.
    Var(VarId),
    /// A definition.
    Define(DefineId),
    /// A value of an enumeration.
    Symbol(SymbolId),
    /// An index, then the cells of an array.
    Cell {
        /// The index of the first cell.
        low: i64,
    },

    /// `!`.
    Not,
    /// `&`, with any number of operands.
    And,
    /// `|`, with any number of operands.
    Or,
    /// `xor`.
    Xor,
    /// `xnor`.
    Xnor,
    /// `->`.
    Implies,
    /// `<->`.
    Iff,
    /// `=`.
    Eq,
    /// `!=`.
    Ne,
    /// `<`.
    Lt,
    /// `<=`.
    Le,
    /// `>`.
    Gt,
    /// `>=`.
    Ge,
    /// `-` before one operand.
    Neg,
    /// `+`.
    Add,
    /// `-` between two operands.
    Sub,
    /// `*`.
    Mul,
    /// `/`, which rounds toward zero.
    Div,
    /// `mod`.
    Mod,
    /// `<<`.
    Shl,
    /// `>>`.
    Shr,
    /// `::`.
    Concat,
    /// A word, then its highest and lowest selected bit.
    Slice,
    /// `{first, second, ...}`.
    Set,
    /// `low..high`.
    Range,
    /// `union`.
    Union,
    /// `in`.
    In,
    /// Guards and values, alternating.
    Case,
    /// `guard ? then : otherwise`.
    Ite,
    /// `next(..)`.
    NextState,
    /// A built-in function.
    Call(Function),
    /// A function that looks one step back.
    Edge(Edge),
    /// An LTL or CTL operator.
    Temporal(Temporal),
    /// `MIN [from, to]`.
    Shortest,
    /// `MAX [from, to]`.
    Longest,
}

impl Op {
    /// Whether temporal formulas may be its operands.
    pub fn is_connective(&self) -> bool {
        matches!(self, Op::Not | Op::And | Op::Or | Op::Xor | Op::Xnor | Op::Implies | Op::Iff)
    }

    /// Whether the operand at `position` has the opposite polarity: making it truer makes the whole falser.
    pub fn negates(&self, position: usize) -> bool {
        matches!((self, position), (Op::Not | Op::Implies, 0))
    }
}

/// SMV's built-in functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// `abs`.
    Abs,
    /// `min`.
    Min,
    /// `max`.
    Max,
    /// `bool`.
    Bool,
    /// `toint`.
    ToInt,
    /// `word1`.
    Word1,
    /// `signed`.
    Signed,
    /// `unsigned`.
    Unsigned,
    /// `extend`.
    Extend,
    /// `resize`.
    Resize,
    /// `sizeof`.
    SizeOf,
    /// `uwconst`.
    UnsignedConstant,
    /// `swconst`.
    SignedConstant,
    /// `count`.
    Count,
}

/// Each function with its name and its number of arguments, where that is fixed.
pub(super) const FUNCTIONS: [(Function, &str, Option<usize>); 14] = [
    (Function::Abs, "abs", Some(1)),
    (Function::Min, "min", Some(2)),
    (Function::Max, "max", Some(2)),
    (Function::Bool, "bool", Some(1)),
    (Function::ToInt, "toint", Some(1)),
    (Function::Word1, "word1", Some(1)),
    (Function::Signed, "signed", Some(1)),
    (Function::Unsigned, "unsigned", Some(1)),
    (Function::Extend, "extend", Some(2)),
    (Function::Resize, "resize", Some(2)),
    (Function::SizeOf, "sizeof", Some(1)),
    (Function::UnsignedConstant, "uwconst", Some(2)),
    (Function::SignedConstant, "swconst", Some(2)),
    (Function::Count, "count", None),
];

/// The functions with which a requirement looks one step back. A model cannot use them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    /// It holds, and did not on the step before. On the first step, it holds.
    Rises,
    /// It does not hold, and did on the step before. That is false on the first step.
    Falls,
    /// It differs from the step before. That is false on the first step.
    Changes,
    /// Its value on the step before. On the first step, its value there.
    Prev,
}

pub(super) const EDGES: [(Edge, &str); 4] =
    [(Edge::Rises, "rises"), (Edge::Falls, "falls"), (Edge::Changes, "changes"), (Edge::Prev, "prev")];

/// CTL's path quantifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    /// `A`: on every path.
    All,
    /// `E`: on some path.
    Exists,
}

impl Quantifier {
    /// The other quantifier.
    pub fn dual(self) -> Quantifier {
        match self {
            Quantifier::All => Quantifier::Exists,
            Quantifier::Exists => Quantifier::All,
        }
    }
}

/// What a temporal operator says of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Modality {
    /// `X`.
    Next,
    /// `F`.
    Eventually,
    /// `G`.
    Always,
    /// `U`.
    Until,
    /// `V`.
    Release,
    /// `W`, which only templates can write.
    WeakUntil,
    /// `Y`, which is false on the first step.
    Yesterday,
    /// `Z`, which is true on the first step.
    WeakYesterday,
    /// `O`.
    Once,
    /// `H`.
    Historically,
    /// `S`.
    Since,
    /// `T`.
    Triggered,
}

pub(super) const MODALITIES: [(Modality, &str); 12] = [
    (Modality::Next, "X"),
    (Modality::Eventually, "F"),
    (Modality::Always, "G"),
    (Modality::Until, "U"),
    (Modality::Release, "V"),
    (Modality::WeakUntil, "W"),
    (Modality::Yesterday, "Y"),
    (Modality::WeakYesterday, "Z"),
    (Modality::Once, "O"),
    (Modality::Historically, "H"),
    (Modality::Since, "S"),
    (Modality::Triggered, "T"),
];

impl Modality {
    /// Whether it stands between two operands.
    pub fn is_binary(self) -> bool {
        use Modality::*;
        matches!(self, Until | Release | WeakUntil | Since | Triggered)
    }

    /// Whether it looks back.
    pub fn is_past(self) -> bool {
        use Modality::*;
        matches!(self, Yesterday | WeakYesterday | Once | Historically | Since | Triggered)
    }

    /// The letter with which SMV writes it.
    pub fn letter(self) -> &'static str {
        let row = MODALITIES.iter().find(|(modality, _)| *modality == self);
        row.expect("every modality has a letter").1
    }
}

/// Steps from now, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    /// The nearest step.
    pub from: u32,
    /// The farthest step.
    pub to: u32,
}

/// An LTL operator, or with a quantifier a CTL operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Temporal {
    /// The paths that a CTL operator ranges over.
    pub quantifier: Option<Quantifier>,
    /// What it says of a path.
    pub modality: Modality,
    /// The steps that a bounded operator looks at.
    pub window: Option<Window>,
}

/// PSL's own operators. Flattening rewrites them to LTL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Psl {
    /// `always`.
    Always,
    /// `never`.
    Never,
    /// `eventually!`.
    Eventually,
    /// The `X` and `next` family. Its operands are an optional event, an optional count or range, and the property.
    Next {
        /// The keyword.
        spelling: &'static str,
        /// Whether it has an event.
        event: bool,
        /// Whether it has a count or a range.
        counted: bool,
    },
    /// The `until` family.
    Until {
        /// Whether the right side must come.
        strong: bool,
        /// Whether the left side holds on that step too.
        inclusive: bool,
    },
    /// The `before` family.
    Before {
        /// Whether the left side must come.
        strong: bool,
        /// Whether both may come on one step.
        inclusive: bool,
    },
    /// Its operands are the name, the property, then the values or ranges (none for `boolean`).
    Replicate {
        /// Whether it is `forall`, as opposed to `forany`.
        all: bool,
    },
    /// A condition as a sequence of one step.
    Step,
    /// `;`.
    Then,
    /// `:`.
    Fuse,
    /// `|` between sequences.
    Either,
    /// `&` or `&&` between sequences.
    Both {
        /// Whether it is `&&`.
        same_length: bool,
    },
    /// A sequence and an optional count.
    Repeat {
        /// Whether it is `[+]`, as opposed to `[*]`.
        at_least_once: bool,
    },
    /// A sequence, and what must hold from its last step or from the one after.
    Suffix {
        /// Whether that is from its last step.
        overlapping: bool,
    },
}

impl Psl {
    pub(crate) fn is_sequence(self) -> bool {
        matches!(self, Psl::Step | Psl::Then | Psl::Fuse | Psl::Either | Psl::Both { .. } | Psl::Repeat { .. })
    }
}
