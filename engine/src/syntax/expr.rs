//! The one expression tree, used for parsed text, pattern skeletons and flattened models alike.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Word;
use crate::source::{Span, deep};

macro_rules! index_type {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
index_type!(VarId, DefineId, SymbolId);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Bool(bool),
    Int(i64),
    Word(Arc<Word>),

    // Only before flattening.
    Name(Arc<str>),
    SelfInstance,
    /// A parameter of a pattern template, written `@name`.
    Hole(Arc<str>),
    Field(Arc<str>),
    Index,
    Array,
    Psl(Psl),
    Edge(Edge),

    // Only after flattening.
    Var(VarId),
    Define(DefineId),
    Symbol(SymbolId),
    /// An index, then the cells of an array whose first cell has the index `low`.
    Cell {
        low: i64,
    },

    Not,
    /// `And` and `Or` take any number of operands.
    And,
    Or,
    Xor,
    Xnor,
    Implies,
    Iff,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Neg,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Shl,
    Shr,
    Concat,
    /// A word, then its highest and lowest selected bit.
    Slice,
    Set,
    Range,
    Union,
    In,
    /// Guards and values, alternating.
    Case,
    Ite,
    NextState,
    Call(Function),
    Temporal(Temporal),
    /// `MIN [from, to]` and `MAX [from, to]`.
    Shortest,
    Longest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Abs,
    Min,
    Max,
    Bool,
    ToInt,
    Word1,
    Signed,
    Unsigned,
    Extend,
    Resize,
    SizeOf,
    UnsignedConstant,
    SignedConstant,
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

/// The functions with which a catalog's conditions look one step back. A model cannot use them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    Rises,
    Falls,
    Changes,
    Prev,
}

pub(super) const EDGES: [(Edge, &str); 4] =
    [(Edge::Rises, "rises"), (Edge::Falls, "falls"), (Edge::Changes, "changes"), (Edge::Prev, "prev")];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    All,
    Exists,
}

impl Quantifier {
    pub fn dual(self) -> Quantifier {
        if self == Quantifier::All { Quantifier::Exists } else { Quantifier::All }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Modality {
    Next,
    Eventually,
    Always,
    Until,
    Release,
    WeakUntil,
    Yesterday,
    WeakYesterday,
    Once,
    Historically,
    Since,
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
    pub fn is_binary(self) -> bool {
        use Modality::*;
        matches!(self, Until | Release | WeakUntil | Since | Triggered)
    }

    pub fn is_past(self) -> bool {
        use Modality::*;
        matches!(self, Yesterday | WeakYesterday | Once | Historically | Since | Triggered)
    }

    pub fn letter(self) -> &'static str {
        MODALITIES[self as usize].1
    }
}

/// Steps from now, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    pub from: u32,
    pub to: u32,
}

/// An LTL operator, or with a quantifier a CTL operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Temporal {
    pub quantifier: Option<Quantifier>,
    pub modality: Modality,
    pub window: Option<Window>,
}

/// PSL's own operators. Flattening rewrites them to LTL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Psl {
    Always,
    Never,
    Eventually,
    /// The `X` and `next` family, by its spelling. Operands: an optional event, a count or range, the property.
    Next {
        spelling: &'static str,
        event: bool,
        counted: bool,
    },
    Until {
        strong: bool,
        inclusive: bool,
    },
    Before {
        strong: bool,
        inclusive: bool,
    },
    /// Operands: the name, the property, then the values or ranges (none for `boolean`).
    Replicate {
        all: bool,
    },
    /// A condition as a sequence of one step.
    Step,
    Then,
    Fuse,
    Either,
    Both {
        same_length: bool,
    },
    /// A sequence and an optional count.
    Repeat {
        at_least_once: bool,
    },
    /// A sequence, and what must hold from its last step or from the one after.
    Suffix {
        overlapping: bool,
    },
}

impl Psl {
    pub fn is_sequence(self) -> bool {
        matches!(self, Psl::Step | Psl::Then | Psl::Fuse | Psl::Either | Psl::Both { .. } | Psl::Repeat { .. })
    }
}

struct Node {
    op: Op,
    args: SmallVec<[Expr; 2]>,
    span: Span,
    is_temporal: bool,
    depth: u32,
}

impl Drop for Node {
    fn drop(&mut self) {
        if !self.args.is_empty() {
            deep(|| self.args.clear());
        }
    }
}

/// An immutable, shared tree. Equality and hashing ignore spans.
#[derive(Clone)]
pub struct Expr(Arc<Node>);

impl Expr {
    pub fn new(op: Op, args: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
        let args: SmallVec<[Expr; 2]> = args.into_iter().collect();
        let is_temporal = matches!(op, Op::Temporal(_) | Op::Psl(_)) || args.iter().any(Expr::is_temporal);
        let depth = args.iter().map(|arg| arg.0.depth + 1).max().unwrap_or(0);
        Expr(Arc::new(Node { op, args, span, is_temporal, depth }))
    }

    pub fn leaf(op: Op, span: Span) -> Expr {
        Expr::new(op, [], span)
    }

    pub fn op(&self) -> &Op {
        &self.0.op
    }

    pub fn args(&self) -> &[Expr] {
        &self.0.args
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    /// The number of operators on the longest way down.
    pub(super) fn depth(&self) -> u32 {
        self.0.depth
    }

    /// Identifies this node among those alive, for caches over trees that share subtrees.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// A node of `op` over `args`, at the place of this one.
    pub fn beside(&self, op: Op, args: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::new(op, args, self.span())
    }

    pub fn negated(&self) -> Expr {
        self.beside(Op::Not, [self.clone()])
    }

    /// An unbounded temporal operator over `args`, at the place of this node.
    pub fn temporal(
        &self,
        quantifier: Option<Quantifier>,
        modality: Modality,
        args: impl IntoIterator<Item = Expr>,
    ) -> Expr {
        self.beside(Op::Temporal(Temporal { quantifier, modality, window: None }), args)
    }

    /// Rebuilds the tree from the leaves up; `replace` sees each node after its operands.
    pub fn rewrite(&self, replace: &mut impl FnMut(Expr) -> Expr) -> Expr {
        if self.args().is_empty() {
            return replace(self.clone());
        }
        let rebuilt = deep(|| self.beside(self.op().clone(), self.args().iter().map(|arg| arg.rewrite(replace))));
        replace(rebuilt)
    }

    pub fn visit(&self, see: &mut impl FnMut(&Expr)) {
        see(self);
        deep(|| self.args().iter().for_each(|arg| arg.visit(see)));
    }

    pub fn any(&self, test: &impl Fn(&Op) -> bool) -> bool {
        test(self.op()) || deep(|| self.args().iter().any(|arg| arg.any(test)))
    }

    pub fn is_temporal(&self) -> bool {
        self.0.is_temporal
    }
}

impl Op {
    /// Whether temporal formulas may be its operands.
    pub fn is_connective(&self) -> bool {
        matches!(self, Op::Not | Op::And | Op::Or | Op::Xor | Op::Xnor | Op::Implies | Op::Iff)
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.op() == other.op() && deep(|| self.args() == other.args()))
    }
}

impl Eq for Expr {}

impl std::hash::Hash for Expr {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.op().hash(state);
        deep(|| self.args().hash(state));
    }
}

impl std::fmt::Display for Expr {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&super::print(self, super::Style::Readable))
    }
}

impl std::fmt::Debug for Expr {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "`{self}`")
    }
}
