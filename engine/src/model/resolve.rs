//! Turns names into references, and arrays into their cells.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::behaviour::{PendingProperty, Property};
use super::eval::Evaluator;
use super::formula::{Formula, Logic};
use super::names::{Binding, EntryId, Key, MAIN, Meaning};
use super::signature::Signature;
use super::term::{Term, Uses};
use super::value::{Type, Value};
use crate::source::{Checked, Diagnostic, Diagnostics, Span};
use crate::stack::deep;
use crate::syntax::ast::{self, Kind, Section};
use crate::syntax::{DefineId, Edge, Expr, Function, Op};

/// While names are still being added, each piece of advice has to sort them anew.
const MAX_ADVISED_ERRORS: usize = 100;

/// An error has been recorded.
#[derive(Clone, Copy, Debug)]
pub(super) struct Failed;

pub(super) type Resolved<T> = Result<T, Failed>;

pub(super) struct Resolver<'a> {
    /// It is owned while it is being built, and borrowed once it is finished.
    pub signature: Cow<'a, Signature>,
    pub errors: Vec<Diagnostic>,
    /// What has been worked out here about the names of a finished signature.
    pub local_bindings: FxHashMap<EntryId, Binding>,
    /// The meanings of shared subtrees, by address. Each tree is kept, so that its address is not used again.
    shared: FxHashMap<(usize, EntryId), (Expr, Resolved<Meaning>)>,
    /// The value of each constant definition that has been asked for, if it has one.
    numbers: FxHashMap<DefineId, Option<i64>>,
    /// The places that have an error. Each instance of a module would report it again.
    faulty: FxHashSet<Span>,
    /// The parts that have been made beyond those in the text.
    pub repeated_parts: u64,
    /// The parts of each named set, with the sets in it written out.
    pub set_sizes: FxHashMap<DefineId, u64>,
    /// The arrays whose cells are all names or constants, by address. Each is kept, so that its address is not used again.
    pub plain_arrays: FxHashMap<usize, Arc<[Meaning]>>,
    /// Whether a limit on the whole has been passed.
    pub has_given_up: bool,
}

impl Signature {
    /// Resolves and types a formula. Parts of `written` may have been resolved against this signature before.
    pub fn formula(self: &Arc<Self>, written: &Expr, logic: Logic) -> Checked<Formula> {
        let expr = self.resolving(|resolver| resolver.formula(written, MAIN, logic))?;
        Ok(Formula::trusted(self, expr, logic))
    }

    /// Resolves and types an expression of any type.
    pub fn term(&self, written: &Expr) -> Checked<Term> {
        self.resolving(|resolver| resolver.scalar(written, MAIN))
    }

    /// The value of an integer expression that reads no variable.
    pub fn constant(&self, written: &Expr) -> Checked<i64> {
        self.resolving(|resolver| resolver.constant(written, MAIN))
    }

    /// Resolves and types a property that was not in the model's file.
    pub fn property(self: &Arc<Self>, written: &ast::Property) -> Checked<Property> {
        Ok(self.resolving(|resolver| resolver.property(written, MAIN))?.over(self))
    }

    fn resolving<T>(&self, work: impl FnOnce(&mut Resolver<'_>) -> Resolved<T>) -> Checked<T> {
        let mut resolver = Resolver::over(self);
        let result = work(&mut resolver);
        let errors = Diagnostics::from(resolver.errors);
        match result {
            Ok(value) => errors.or(value),
            Err(Failed) => Err(errors),
        }
    }
}

impl<'a> Resolver<'a> {
    /// A resolver that only reads `signature`.
    pub fn over(signature: &'a Signature) -> Resolver<'a> {
        Resolver::new(Cow::Borrowed(signature))
    }

    /// A resolver that adds to `signature`.
    pub fn extending(signature: Signature) -> Resolver<'a> {
        Resolver::new(Cow::Owned(signature))
    }

    fn new(signature: Cow<'a, Signature>) -> Resolver<'a> {
        Resolver {
            signature,
            errors: Vec::new(),
            local_bindings: FxHashMap::default(),
            shared: FxHashMap::default(),
            numbers: FxHashMap::default(),
            faulty: FxHashSet::default(),
            repeated_parts: 0,
            set_sizes: FxHashMap::default(),
            plain_arrays: FxHashMap::default(),
            has_given_up: false,
        }
    }

    pub fn is_building(&self) -> bool {
        matches!(self.signature, Cow::Owned(_))
    }

    pub fn building(&mut self) -> &mut Signature {
        assert!(self.is_building(), "a finished signature gets no further names");
        self.signature.to_mut()
    }

    pub fn finish(self) -> (Arc<Signature>, Diagnostics) {
        (Arc::new(self.signature.into_owned()), self.errors.into())
    }
}

impl Resolver<'_> {
    pub fn fail<T>(&mut self, error: Diagnostic) -> Resolved<T> {
        if !self.has_given_up && self.faulty.insert(error.span) {
            self.errors.push(error);
        }
        Err(Failed)
    }

    /// Whether an error at `span` would be shown, and so is worth a search for advice.
    pub fn wants_advice(&self, span: Span) -> bool {
        self.errors.len() < MAX_ADVISED_ERRORS && !self.faulty.contains(&span)
    }

    pub fn property(&mut self, written: &ast::Property, mut scope: EntryId) -> Resolved<PendingProperty> {
        let name = written.name.as_ref().map(|name| self.signature.names.qualified(scope, &name.to_string()));
        if let Some(context) = &written.context {
            let Meaning::Instance(instance) = self.meaning(context, scope)? else {
                return self.fail(Diagnostic::new(context.span(), format!("`{context}` is not a module instance")));
            };
            scope = instance;
        }

        let mut plain = written.formula.clone();
        let logic = match written.kind {
            Kind::Ctl => Logic::Ctl,
            Kind::Ltl => Logic::Ltl,
            Kind::Invariant => Logic::Invariant,
            Kind::Compute => Logic::Compute,
            Kind::Psl => {
                plain = self.without_psl(&plain, scope)?;
                let branches = plain.any(&|op| matches!(op, Op::Temporal(found) if found.quantifier.is_some()));
                if branches { Logic::Ctl } else { Logic::Ltl }
            }
        };
        let resolved = self.formula(&plain, scope, logic)?;
        Ok(PendingProperty { kind: written.kind, name, written: written.formula.clone(), resolved, logic, scope })
    }

    fn formula(&mut self, written: &Expr, scope: EntryId, logic: Logic) -> Resolved<Expr> {
        let (allowed, place) = match logic {
            Logic::Ctl => (Uses::CTL, "a CTL property"),
            Logic::Compute => (Uses::CTL, "COMPUTE"),
            Logic::Ltl => (Uses::LTL | Uses::MOVE | Uses::EDGE, "an LTL property"),
            Logic::Invariant => (Uses::MOVE, "an invariant"),
        };
        if logic == Logic::Compute && !matches!(written.op(), Op::Shortest | Op::Longest) {
            return self.fail(Diagnostic::new(written.span(), "COMPUTE takes `MIN [from, to]` or `MAX [from, to]`"));
        }
        self.condition(written, scope, allowed, place)
    }

    pub fn constraint(&mut self, section: Section, written: &Expr, scope: EntryId) -> Resolved<Expr> {
        let (allowed, place) = match section {
            Section::Init => (Uses::NOTHING, "INIT"),
            Section::Invar => (Uses::NOTHING, "INVAR"),
            Section::Trans => (Uses::MOVE, "TRANS"),
            Section::Justice => (Uses::INPUT, "a fairness condition"),
        };
        self.condition(written, scope, allowed, place)
    }

    pub fn compassion(&mut self, demand: &Expr, answer: &Expr, scope: EntryId) -> Resolved<(Expr, Expr)> {
        let demand = self.condition(demand, scope, Uses::INPUT, "COMPASSION");
        let answer = self.condition(answer, scope, Uses::INPUT, "COMPASSION");
        Ok((demand?, answer?))
    }

    fn condition(&mut self, written: &Expr, scope: EntryId, allowed: Uses, place: &str) -> Resolved<Expr> {
        let term = self.scalar(written, scope)?;
        self.require(&term, Type::Bool)?;
        self.allow(&term, allowed, place)?;
        Ok(term.expr)
    }

    pub fn constant(&mut self, written: &Expr, scope: EntryId) -> Resolved<i64> {
        let term = self.scalar(written, scope)?;
        self.constant_value(&term)
    }

    pub fn constant_value(&mut self, term: &Term) -> Resolved<i64> {
        self.require(term, Type::Int)?;
        if let Op::Int(number) = term.expr.op() {
            return Ok(*number);
        }
        if term.uses != Uses::NOTHING {
            return self.fail(Diagnostic::new(term.expr.span(), "this must be a constant, but it reads a variable"));
        }
        let with_numbers = self.with_numbers(&term.expr);
        let value = Evaluator::new(&self.signature, &[], &[]).value(&with_numbers);
        match value {
            Ok(Value::Int(number)) => Ok(number),
            Ok(_) => Err(Failed),
            Err(fault) => self.fail(fault.explain(&self.signature)),
        }
    }

    /// The constant `expr` with the value of each integer definition put in. An evaluator that meets a definition makes
    /// room for all of them, which would be quadratic for a bound such as `N - 1` in each of many instances.
    fn with_numbers(&mut self, expr: &Expr) -> Expr {
        expr.rewrite(&mut |node| match *node.op() {
            Op::Define(id) if let Some(number) = self.number_of(id) => node.beside(Op::Int(number), []),
            _ => node,
        })
    }

    fn number_of(&mut self, id: DefineId) -> Option<i64> {
        if let Some(&known) = self.numbers.get(&id) {
            return known;
        }
        let define = self.signature.define(id);
        if define.ty != Type::Int || !define.is_constant_number() {
            return None;
        }

        let body = define.body.clone();
        let body = deep(|| self.with_numbers(&body));
        let value = Evaluator::new(&self.signature, &[], &[]).value(&body);
        let number = if let Ok(Value::Int(number)) = value { Some(number) } else { None };
        self.numbers.insert(id, number);
        number
    }

    pub fn scalar(&mut self, written: &Expr, scope: EntryId) -> Resolved<Term> {
        let meaning = self.meaning(written, scope)?;
        self.as_scalar(meaning, written)
    }

    pub fn as_scalar(&mut self, meaning: Meaning, written: &Expr) -> Resolved<Term> {
        let what = match meaning {
            Meaning::Scalar(term) => return Ok(term),
            Meaning::Array { .. } => "an array; name one of its cells",
            Meaning::Instance(_) => "a module instance; name one of its variables",
        };
        self.fail(Diagnostic::new(written.span(), format!("`{written}` is {what}")))
    }

    pub fn meaning(&mut self, written: &Expr, scope: EntryId) -> Resolved<Meaning> {
        // Parsed text shares nothing, and a model's text is large.
        if self.is_building() || !written.is_shared() {
            return self.work_out(written, scope);
        }
        let key = (written.address(), scope);
        if let Some((_, known)) = self.shared.get(&key) {
            return known.clone();
        }
        let meaning = self.work_out(written, scope);
        self.shared.insert(key, (written.clone(), meaning.clone()));
        meaning
    }

    fn work_out(&mut self, written: &Expr, scope: EntryId) -> Resolved<Meaning> {
        if self.has_given_up {
            return Err(Failed);
        }

        let meaning = deep(|| match written.op() {
            Op::Name(name) => self.name(written, name, scope),
            Op::SelfInstance => Ok(Meaning::Instance(scope)),
            Op::Field(field) => self.field(written, field, scope),
            Op::Index => self.index(written, scope),
            Op::Array => {
                let array = Meaning::Array { low: 0, cells: self.operands(written, scope)?.into_iter().collect() };
                self.pay_for_cells(&array, 0, written.span())?;
                Ok(array)
            }
            op => {
                let operands = self.operands(written, scope)?;
                self.distribute(op, written, operands)
            }
        })?;
        if let Meaning::Scalar(term) = &meaning {
            self.pay_for(term)?;
        }
        Ok(meaning)
    }

    /// Resolves every operand even if one fails, so that all of their errors are reported.
    fn operands(&mut self, written: &Expr, scope: EntryId) -> Resolved<SmallVec<[Meaning; 2]>> {
        let found: SmallVec<[Meaning; 2]> =
            written.args().iter().filter_map(|arg| self.meaning(arg, scope).ok()).collect();
        if found.len() == written.args().len() { Ok(found) } else { Err(Failed) }
    }

    /// Applies `op`, cell by cell where its operands are arrays.
    fn distribute(&mut self, op: &Op, written: &Expr, operands: SmallVec<[Meaning; 2]>) -> Resolved<Meaning> {
        let shape = |meaning: &Meaning| match meaning {
            Meaning::Array { low, cells } => Some((*low, cells.len())),
            _ => None,
        };
        let passes_arrays = |position: usize| match op {
            Op::NextState | Op::Edge(Edge::Prev | Edge::Changes) | Op::Eq | Op::Ne => true,
            Op::Ite | Op::Cell { .. } => position > 0,
            Op::Case => position % 2 == 1,
            _ => false,
        };
        let arrays = || operands.iter().enumerate().filter(|&(position, _)| passes_arrays(position));
        let Some((low, length)) = arrays().find_map(|(_, operand)| shape(operand)) else {
            let mut terms = SmallVec::new();
            for (position, operand) in operands.into_iter().enumerate() {
                terms.push(self.as_scalar(operand, written.args().get(position).unwrap_or(written))?);
            }
            return self.apply(op, written, terms).map(Meaning::Scalar);
        };

        if arrays().any(|(_, operand)| shape(operand).map(|(_, length)| length) != Some(length)) {
            return self.fail(Diagnostic::new(written.span(), "these must be arrays of the same size"));
        }

        // Each cell gets the operator, and with it every operand that is no array.
        let mut parts = 1;
        for operand in &operands {
            parts += if let Meaning::Scalar(term) = operand { term.expr.size() } else { 1 };
        }
        self.repeat(parts.saturating_mul(length as u64), written.span())?;

        let mut cells = SmallVec::new();
        for cell in 0..length {
            let pick = |(position, operand): (usize, &Meaning)| match operand {
                Meaning::Array { cells, .. } if passes_arrays(position) => cells[cell].clone(),
                _ => operand.clone(),
            };
            cells.push(self.distribute(op, written, operands.iter().enumerate().map(pick).collect())?);
        }

        match op {
            Op::Eq => self.distribute(&Op::And, written, cells),
            Op::Ne | Op::Edge(Edge::Changes) => self.distribute(&Op::Or, written, cells),
            _ => Ok(Meaning::Array { low, cells: cells.into_iter().collect() }),
        }
    }

    fn name(&mut self, written: &Expr, name: &Arc<str>, scope: EntryId) -> Resolved<Meaning> {
        let names = &self.signature.names;
        match (names.child(scope, Key::Field(name.clone())), names.symbols.get(name).copied()) {
            (Some(entry), None) => self.used_at(entry, written),
            (None, Some(symbol)) => {
                Ok(Meaning::Scalar(Term::constant(written.beside(Op::Symbol(symbol), []), Type::Symbol)))
            }
            (Some(entry), Some(_)) => {
                let declared = names.entry(entry).span;
                let message = format!("`{name}` is both a name in this module and a value of an enumeration");
                let error = Diagnostic::new(written.span(), message).related(declared, "declared here");
                self.fail(error.help("the values of enumerations are global; rename one of the two"))
            }
            (None, None) => self.undeclared(written, name, scope),
        }
    }

    fn undeclared(&mut self, written: &Expr, name: &str, scope: EntryId) -> Resolved<Meaning> {
        let names = &self.signature.names;
        let advice = if scope != MAIN && names.child(MAIN, Key::Field(name.into())).is_some() {
            Some(format!("`{name}` belongs to `main`; pass it to this module as a parameter"))
        } else if self.wants_advice(written.span()) {
            names.advice(scope, name)
        } else {
            None
        };
        self.fail(Diagnostic::new(written.span(), format!("`{written}` is not declared")).maybe_help(advice))
    }

    /// The meaning of `entry`, pointing at its use and not at its declaration.
    fn used_at(&mut self, entry: EntryId, written: &Expr) -> Resolved<Meaning> {
        self.force(entry).map(|meaning| relocated(meaning, written))
    }

    /// The instance or array that `path` names. Instances do not clash with symbols.
    pub fn container(&mut self, path: &Expr, scope: EntryId) -> Resolved<Meaning> {
        match path.op() {
            Op::Name(name) if let Some(entry) = self.signature.names.child(scope, Key::Field(name.clone())) => {
                self.force(entry)
            }
            _ => self.meaning(path, scope),
        }
    }

    fn field(&mut self, written: &Expr, field: &Arc<str>, scope: EntryId) -> Resolved<Meaning> {
        let base = &written.args()[0];
        if self.signature.names.has_dotted_symbols {
            let path: Arc<str> = written.to_string().into();
            if self.signature.names.symbols.contains_key(&path) {
                return self.name(written, &path, scope);
            }
        }
        let Meaning::Instance(instance) = self.container(base, scope)? else {
            return self.fail(Diagnostic::new(written.span(), format!("`{base}` is not a module instance")));
        };
        match self.signature.names.child(instance, Key::Field(field.clone())) {
            Some(entry) => self.used_at(entry, written),
            None => self.undeclared(written, field, instance),
        }
    }

    fn index(&mut self, written: &Expr, scope: EntryId) -> Resolved<Meaning> {
        let base = &written.args()[0];
        // Both are resolved before either fails, so that the errors of both are reported.
        let container = self.container(base, scope);
        let index = self.scalar(&written.args()[1], scope);
        let container = container?;
        let mut index = index?;
        if matches!(index.ty, Type::Word { .. }) {
            index = self.apply(&Op::Call(Function::ToInt), &written.args()[1], [index].into_iter().collect())?;
        }

        match container {
            Meaning::Instance(instance) => {
                let index = self.constant_value(&index)?;
                match self.signature.names.child(instance, Key::Index(index)) {
                    Some(entry) => self.used_at(entry, written),
                    None => self.fail(Diagnostic::new(written.span(), format!("`{base}[{index}]` is not declared"))),
                }
            }
            Meaning::Array { low, cells } => {
                if index.uses == Uses::NOTHING {
                    let offset = self.constant_value(&index)?.checked_sub(low).and_then(|at| usize::try_from(at).ok());
                    if let Some(cell) = offset.and_then(|offset| cells.get(offset)) {
                        return Ok(relocated(cell.clone(), written));
                    }
                }
                self.repeat(cells.len() as u64, written.span())?;
                let operands = [Meaning::Scalar(index)].into_iter().chain(cells.iter().cloned()).collect();
                self.distribute(&Op::Cell { low }, written, operands)
            }
            Meaning::Scalar(term) => {
                let index = &written.args()[1];
                let help = matches!(term.ty, Type::Word { .. })
                    .then(|| format!("select one bit of a word with `{base}[{index}:{index}]`"));
                self.fail(Diagnostic::new(written.span(), format!("`{base}` is not an array")).maybe_help(help))
            }
        }
    }
}

fn relocated(meaning: Meaning, written: &Expr) -> Meaning {
    match meaning {
        Meaning::Scalar(term) => {
            let expr = written.beside(term.expr.op().clone(), term.expr.args().iter().cloned());
            Meaning::Scalar(Term { expr, ..term })
        }
        other => other,
    }
}
