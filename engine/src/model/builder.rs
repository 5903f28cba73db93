//! Builds signatures and models from values, with no SMV text. They are checked as those in a file are.

use std::sync::Arc;

use super::assign::{Assignments, Place};
use super::behaviour::{Constraint, Model};
use super::names::{Binding, EntryId, Key, MAIN, Meaning};
use super::resolve::Resolver;
use super::signature::{Signature, Variable};
use super::value::{Domain, Value};
use crate::source::{Checked, Diagnostic, Diagnostics};
use crate::syntax::ast::{Declared, Moment, Role, Section};
use crate::syntax::{Expr, Op};

/// Gathers the names of a [`Signature`]. Errors are kept until [`build`](SignatureBuilder::build).
pub struct SignatureBuilder {
    resolver: Resolver<'static>,
    /// The names whose meaning has yet to be worked out.
    pending: Vec<EntryId>,
}

impl Default for SignatureBuilder {
    fn default() -> SignatureBuilder {
        SignatureBuilder::extending(Signature::default())
    }
}

impl SignatureBuilder {
    fn extending(signature: Signature) -> SignatureBuilder {
        SignatureBuilder { resolver: Resolver::extending(signature), pending: Vec::new() }
    }

    /// The value that a name stands for in enumerations.
    pub fn symbol(&mut self, name: &str) -> Value {
        Value::Symbol(self.resolver.declare_symbol(&name.into()))
    }

    /// Adds a signal, whose name may be any text. Returns an expression that reads it.
    pub fn variable(&mut self, variable: Variable) -> Expr {
        let (name, span) = (variable.name.clone(), variable.span);
        let unresolved = Expr::leaf(Op::Name(name.clone()), span);
        let is_empty = match &variable.domain {
            Domain::Boolean => false,
            Domain::Range { low, high } => low > high,
            Domain::Values(values) => values.is_empty(),
            Domain::Word { width, .. } => self.resolver.width((*width).into(), span).is_err(),
        };
        if is_empty {
            self.resolver.errors.push(Diagnostic::new(span, format!("`{name}` can take no value")));
            return unresolved;
        }

        let Ok(term) = self.resolver.add_variable(variable) else { return unresolved };
        let reference = term.expr.clone();
        self.resolver.add_entry(MAIN, Key::Field(name), span, Binding::Known(Meaning::Scalar(term))).ok();
        reference
    }

    /// Adds a signal or an array as SMV would declare it. `name` may be a path, such as `cabin.call[2]`.
    pub fn declare(&mut self, name: &Expr, declared: Declared, role: Role) {
        self.pending.extend(self.resolver.declare_variable(name, role, &declared.into(), MAIN));
    }

    /// Adds a definition, which is a fact and no part of a design. Definitions may refer to each other in any order.
    pub fn define(&mut self, name: &Expr, body: &Expr) {
        self.pending.extend(self.resolver.declare_define(name, body, MAIN));
    }

    /// The signature, or every error in it.
    pub fn build(self) -> Checked<Arc<Signature>> {
        let (signature, errors) = self.build_what_is_sound();
        errors.or(signature)
    }

    fn build_what_is_sound(mut self) -> (Arc<Signature>, Diagnostics) {
        let inherited = self.resolver.signature.defines.len();
        for entry in self.pending {
            self.resolver.force(entry).ok();
        }

        // A module's parameter is worked out on its first use, which may be here, but is still the model's.
        for define in &mut self.resolver.building().defines[inherited..] {
            define.is_design = define.is_parameter;
        }
        self.resolver.finish()
    }
}

impl Model {
    /// The same behaviour over a signature with further definitions, each a name and a body, and without properties.
    ///
    /// A definition with an error is left out, so that the caller can go on to look for other errors. A formula that
    /// uses it is refused with no message of its own.
    pub fn with_definitions(mut self, definitions: &[(Expr, Expr)]) -> (Model, Diagnostics) {
        // The properties share the signature, which would otherwise have to be copied.
        self.properties.clear();

        let mut builder = SignatureBuilder::extending(Arc::unwrap_or_clone(self.signature));
        for (name, body) in definitions {
            builder.define(name, body);
        }
        let (signature, errors) = builder.build_what_is_sound();
        (Model { signature, ..self }, errors)
    }
}

/// Gives the variables of a [`Signature`] their behaviour. Errors are kept until [`build`](ModelBuilder::build).
///
/// ```
/// use specpat_engine::model::{Domain, Logic, ModelBuilder, SignatureBuilder, Variable};
/// use specpat_engine::syntax::ast::{Moment, Role};
/// use specpat_engine::{Checker, Options, Verdict};
///
/// let mut names = SignatureBuilder::default();
/// let lamp = names.variable(Variable::new("lamp", Domain::Boolean, Role::State));
/// let signature = names.build()?;
///
/// let mut blinker = ModelBuilder::new(&signature);
/// blinker.assign(&lamp, Moment::Next, &lamp.negated());
///
/// let mut checker = Checker::new(blinker.build()?, Options::default())?;
/// let queries = checker.prepare([&signature.formula(&lamp.eventually().always(), Logic::Ltl)?])?;
/// assert!(matches!(checker.check(&queries)[0], Verdict::Holds(_)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ModelBuilder<'a> {
    resolver: Resolver<'a>,
    assignments: Assignments,
    model: Model,
}

impl<'a> ModelBuilder<'a> {
    /// A model that allows anything so far.
    pub fn new(signature: &'a Arc<Signature>) -> ModelBuilder<'a> {
        ModelBuilder {
            resolver: Resolver::over(signature),
            assignments: Assignments::default(),
            model: Model::free(signature.clone()),
        }
    }

    /// Gives a variable its first value, its next one, or that of every state. `value` may be a set to choose from.
    pub fn assign(&mut self, variable: &Expr, moment: Moment, value: &Expr) {
        self.assignments.add(&mut self.resolver, variable, moment, value, value.span(), Place::MAIN).ok();
    }

    /// Adds a constraint.
    pub fn constrain(&mut self, section: Section, condition: &Expr) {
        if let Ok(condition) = self.resolver.constraint(section, condition, MAIN) {
            self.model.constraints.push(Constraint { section, condition });
        }
    }

    /// Lets only those runs count on which `answer` recurs if `demand` does.
    pub fn add_compassion(&mut self, demand: &Expr, answer: &Expr) {
        self.model.compassion.extend(self.resolver.compassion(demand, answer, MAIN));
    }

    /// The model, or every error in it.
    pub fn build(mut self) -> Checked<Model> {
        self.model.assignments = self.assignments.finish(&mut self.resolver, &[]);
        Diagnostics::from(self.resolver.errors).or(self.model)
    }
}
