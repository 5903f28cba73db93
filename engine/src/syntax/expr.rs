//! The expression tree. Nodes are immutable and may be shared, and every traversal here enters a shared node once.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use smallvec::SmallVec;

use super::op::{Modality, Op, Quantifier, Temporal};
use crate::source::Span;
use crate::stack::deep;

struct Node {
    op: Op,
    args: SmallVec<[Expr; 2]>,
    span: Span,
    depth: u32,
    /// It covers the operands, so that hashing a tree does not walk it.
    hash: u32,
    is_temporal: bool,
    has_edge: bool,
}

impl Drop for Node {
    fn drop(&mut self) {
        if !self.args.is_empty() {
            deep(|| self.args.clear());
        }
    }
}

/// An expression or a formula as a tree. Equality and hashing ignore spans.
#[derive(Clone)]
pub struct Expr(Arc<Node>);

impl Expr {
    /// A node of `op` over `args`, written at `span`.
    pub fn new(op: Op, args: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
        let args: SmallVec<[Expr; 2]> = args.into_iter().collect();
        let mut is_temporal = matches!(op, Op::Temporal(_) | Op::Psl(_));
        let mut has_edge = matches!(op, Op::Edge(_));
        let mut depth = 0;
        let mut hasher = FxHasher::default();

        op.hash(&mut hasher);
        for Expr(arg) in &args {
            is_temporal |= arg.is_temporal;
            has_edge |= arg.has_edge;
            depth = depth.max(arg.depth + 1);
            hasher.write_u32(arg.hash);
        }

        Expr(Arc::new(Node { op, args, span, depth, hash: hasher.finish() as u32, is_temporal, has_edge }))
    }

    /// A node with no operands.
    pub fn leaf(op: Op, span: Span) -> Expr {
        Expr::new(op, [], span)
    }

    /// The operator at the top.
    pub fn op(&self) -> &Op {
        &self.0.op
    }

    /// Its operands.
    pub fn args(&self) -> &[Expr] {
        &self.0.args
    }

    /// Where it is written.
    pub fn span(&self) -> Span {
        self.0.span
    }

    /// Whether an LTL, CTL or PSL operator occurs in it.
    pub fn is_temporal(&self) -> bool {
        self.0.is_temporal
    }

    /// Whether `rises`, `falls`, `changes` or `prev` occurs in it.
    pub fn has_edge(&self) -> bool {
        self.0.has_edge
    }

    /// Its value, if it is `TRUE` or `FALSE`.
    pub fn as_truth(&self) -> Option<bool> {
        if let Op::Bool(truth) = *self.op() { Some(truth) } else { None }
    }

    /// The number of operators on the longest way down.
    pub(super) fn depth(&self) -> u32 {
        self.0.depth
    }

    /// Identifies this node among those alive, for caches over trees that share subtrees.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// Whether a walk could come here twice, and would then do more than look at a leaf.
    pub(crate) fn is_shared(&self) -> bool {
        !self.args().is_empty() && Arc::strong_count(&self.0) > 1
    }
}

/// Builders. Each new node gets the span of `self`.
impl Expr {
    /// A node of `op` over `args`.
    pub fn beside(&self, op: Op, args: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::new(op, args, self.span())
    }

    /// The same operator over other operands. If they are the very same, so is the node.
    pub fn with_args(&self, args: impl IntoIterator<Item = Expr>) -> Expr {
        let args: SmallVec<[Expr; 2]> = args.into_iter().collect();
        if args.iter().map(Expr::address).eq(self.args().iter().map(Expr::address)) {
            return self.clone();
        }
        self.beside(self.op().clone(), args)
    }

    /// `TRUE` or `FALSE`.
    pub fn truth(&self, truth: bool) -> Expr {
        self.beside(Op::Bool(truth), [])
    }

    /// `self op other`.
    pub fn binary(&self, op: Op, other: &Expr) -> Expr {
        self.beside(op, [self.clone(), other.clone()])
    }

    /// `!self`.
    pub fn negated(&self) -> Expr {
        self.beside(Op::Not, [self.clone()])
    }

    /// `self & other`.
    pub fn and(&self, other: &Expr) -> Expr {
        self.binary(Op::And, other)
    }

    /// `self | other`.
    pub fn or(&self, other: &Expr) -> Expr {
        self.binary(Op::Or, other)
    }

    /// `self -> other`.
    pub fn implies(&self, other: &Expr) -> Expr {
        self.binary(Op::Implies, other)
    }

    /// `self <-> other`.
    pub fn iff(&self, other: &Expr) -> Expr {
        self.binary(Op::Iff, other)
    }

    /// An unbounded temporal operator over `args`.
    pub fn temporal(
        &self,
        quantifier: Option<Quantifier>,
        modality: Modality,
        args: impl IntoIterator<Item = Expr>,
    ) -> Expr {
        self.beside(Op::Temporal(Temporal { quantifier, modality, window: None }), args)
    }

    /// An unbounded LTL operator over `self`.
    pub fn under(&self, modality: Modality) -> Expr {
        self.temporal(None, modality, [self.clone()])
    }

    /// `X self`.
    pub fn next(&self) -> Expr {
        self.under(Modality::Next)
    }

    /// `F self`.
    pub fn eventually(&self) -> Expr {
        self.under(Modality::Eventually)
    }

    /// `G self`.
    pub fn always(&self) -> Expr {
        self.under(Modality::Always)
    }

    /// `self U goal`.
    pub fn until(&self, goal: &Expr) -> Expr {
        self.temporal(None, Modality::Until, [self.clone(), goal.clone()])
    }
}

/// Traversals.
impl Expr {
    /// Computes a value from the leaves up: `combine` sees each node with the values of its operands.
    pub fn fold<T: Clone>(&self, combine: &mut impl FnMut(&Expr, &[T]) -> T) -> T {
        self.fold_with(combine, &mut FxHashMap::default())
    }

    fn fold_with<T: Clone>(&self, combine: &mut impl FnMut(&Expr, &[T]) -> T, known: &mut FxHashMap<usize, T>) -> T {
        if self.args().is_empty() {
            return combine(self, &[]);
        }
        let is_shared = self.is_shared();
        if is_shared && let Some(value) = known.get(&self.address()) {
            return value.clone();
        }

        let operands: SmallVec<[T; 3]> = deep(|| self.args().iter().map(|arg| arg.fold_with(combine, known)).collect());
        let value = combine(self, &operands);
        if is_shared {
            known.insert(self.address(), value.clone());
        }
        value
    }

    /// Rebuilds the tree from the leaves up: `replace` sees each node with its operands rewritten.
    pub fn rewrite(&self, replace: &mut impl FnMut(Expr) -> Expr) -> Expr {
        self.fold(&mut |node, args: &[Expr]| replace(node.with_args(args.iter().cloned())))
    }

    /// The formula without `W`, which SMV cannot write.
    pub fn without_weak_until(&self) -> Expr {
        self.rewrite(&mut |node| {
            let Op::Temporal(Temporal { quantifier, modality: Modality::WeakUntil, .. }) = *node.op() else {
                return node;
            };
            let (hold, goal) = (&node.args()[0], &node.args()[1]);
            if quantifier == Some(Quantifier::All) {
                let neither = hold.negated().and(&goal.negated());
                return node.temporal(Some(Quantifier::Exists), Modality::Until, [goal.negated(), neither]).negated();
            }
            let reaches = node.temporal(quantifier, Modality::Until, [hold.clone(), goal.clone()]);
            reaches.or(&node.temporal(quantifier, Modality::Always, [hold.clone()]))
        })
    }

    /// The number of its nodes, with a shared one counted wherever it occurs.
    pub fn size(&self) -> u64 {
        self.fold(&mut |_, operands: &[u64]| operands.iter().copied().fold(1, u64::saturating_add))
    }

    /// Its nodes, each before its operands, from left to right.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        let mut pending: SmallVec<[&Expr; 16]> = smallvec::smallvec![self];
        let mut seen = FxHashSet::default();
        std::iter::from_fn(move || {
            loop {
                let part = pending.pop()?;
                if !part.is_shared() || seen.insert(part.address()) {
                    pending.extend(part.args().iter().rev());
                    return Some(part);
                }
            }
        })
    }

    /// Shows `see` each of its [`parts`](Expr::parts).
    pub fn visit(&self, see: &mut impl FnMut(&Expr)) {
        for part in self.parts() {
            see(part);
        }
    }

    /// Whether any of its operators passes `test`.
    pub fn any(&self, test: &impl Fn(&Op) -> bool) -> bool {
        self.parts().any(|part| test(part.op()))
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        if Arc::ptr_eq(&self.0, &other.0) {
            return true;
        }
        if self.0.hash != other.0.hash {
            return false;
        }

        let mut pending: SmallVec<[(&Expr, &Expr); 16]> = smallvec::smallvec![(self, other)];
        let mut compared = FxHashSet::default();
        while let Some((left, right)) = pending.pop() {
            if Arc::ptr_eq(&left.0, &right.0) {
                continue;
            }
            if left.op() != right.op() || left.args().len() != right.args().len() {
                return false;
            }
            if !left.is_shared() || compared.insert((left.address(), right.address())) {
                pending.extend(left.args().iter().zip(right.args()));
            }
        }
        true
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.0.hash);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A tree of 2^100 leaves, in 101 nodes.
    fn doubled(leaf: Op) -> Expr {
        let mut tree = Expr::leaf(leaf, Span::default());
        for _ in 0..100 {
            tree = tree.and(&tree);
        }
        tree
    }

    #[test]
    fn traversals_keep_shared_subtrees_shared() {
        let tree = doubled(Op::Bool(true));
        let flipped = tree.rewrite(&mut |node| if node.as_truth().is_some() { node.truth(false) } else { node });

        assert!(flipped == doubled(Op::Bool(false)));
        assert!(flipped != tree);
        assert_eq!(flipped.parts().filter(|part| *part.op() == Op::And).count(), 100);
        assert_eq!(tree.rewrite(&mut |node| node).address(), tree.address());
    }
}
