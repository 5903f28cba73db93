//! Frees the definitions of a model, so that a question about requirements alone takes nothing from the design.
//!
//! Each such definition gets a fresh variable for its body, as in localization reduction (Kurshan, "Computer-Aided
//! Verification of Coordinating Processes", 1994). All ids stay as they are, so a formula carries over unchanged.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::eval::Evaluator;
use super::formula::Formula;
use super::signature::{Signal, Signature, Variable};
use super::term::Uses;
use super::value::{Domain, Type, Value};
use crate::syntax::ast::Role;
use crate::syntax::{DefineId, Expr, Op, SymbolId, VarId};

/// The value of a freed symbol that stands for all those which nothing names. No text can spell it.
const OTHER_SYMBOL: &str = "(other)";

/// A freed integer has at least this many bits, its sign included.
const MIN_BITS: u32 = 32;
/// The bits that it has beyond the largest number in play, its sign included.
const SPARE_BITS: u32 = 3;

/// A signature in which the model's definitions that some formulas read may take any value of their kind.
///
/// The catalog's definitions, constant numbers and sets keep their meaning.
pub struct Abstraction {
    source: Arc<Signature>,
    signature: Arc<Signature>,
}

impl Abstraction {
    /// Frees each definition among the [`signals`](Formula::signals) of `formulas`, which are over `source`.
    pub fn new<'a>(source: &Arc<Signature>, formulas: impl IntoIterator<Item = &'a Formula>) -> Abstraction {
        let mut roots: Vec<Expr> = formulas.into_iter().map(|formula| formula.over(source)).collect();
        let reach = source.reach(&roots);

        let mut freed = Vec::new();
        for &signal in &reach.signals {
            if let Signal::Definition(id) = signal {
                freed.push(id);
            }
        }
        if freed.is_empty() {
            return Abstraction { source: source.clone(), signature: source.clone() };
        }

        // A constant may be worked out from a definition that is about to be freed.
        let mut signature = Signature::clone(source);
        for &id in &reach.facts {
            let define = &mut signature.defines[id.index()];
            if define.is_constant_number()
                && let Ok(value) = Evaluator::new(source, &[], &[]).value(&define.body)
            {
                define.body = define.body.beside(value.into(), []);
            }
            roots.push(define.body.clone());
        }

        let numbers = Numbers::in_play(&signature, &reach.facts, &roots);
        for id in freed {
            free(&mut signature, id, &numbers);
        }
        signature.update_uses();
        Abstraction { source: source.clone(), signature: Arc::new(signature) }
    }

    /// The signature with the fresh variables, which come after the others.
    pub fn signature(&self) -> &Arc<Signature> {
        &self.signature
    }

    /// The same formula over the new signature. It may read only the signals of those that this was made for.
    pub fn apply(&self, formula: &Formula) -> Formula {
        Formula::trusted(&self.signature, formula.over(&self.source), formula.logic())
    }
}

/// Gives a definition a fresh variable for its body.
fn free(signature: &mut Signature, id: DefineId, numbers: &Numbers) {
    let domain = match signature.define(id).ty {
        Type::Bool => Domain::Boolean,
        Type::Word { width, signed } => Domain::Word { width, signed },
        Type::Int => numbers.range(),
        Type::Symbol => Domain::Values(any_symbol(signature).collect()),
        Type::Mixed => Domain::Values(any_symbol(signature).chain(numbers.samples()).collect()),
    };

    let var = VarId(signature.variables.len() as u32);
    let define = &mut signature.defines[id.index()];
    let role = if define.uses.any_of(Uses::MOVE) { Role::Input } else { Role::State };
    let variable = Variable::new(define.name.clone(), domain, role);
    signature.variables.push(Variable { span: define.body.span(), is_freed: true, ..variable });
    define.body = define.body.beside(Op::Var(var), []);
    define.is_design = false;
}

/// Every symbol, and one more.
fn any_symbol(signature: &mut Signature) -> impl Iterator<Item = Value> + use<> {
    if !signature.symbols.iter().any(|symbol| &**symbol == OTHER_SYMBOL) {
        signature.symbols.push(OTHER_SYMBOL.into());
    }
    (0..signature.symbols.len() as u32).map(|index| Value::Symbol(SymbolId(index)))
}

/// The numbers with which a freed definition may be compared.
struct Numbers {
    /// Those that are written, and those that bound or list the values of a variable.
    named: BTreeSet<i64>,
    /// The bits of the largest that arithmetic can make of them.
    bits: u32,
}

impl Numbers {
    /// `roots` has the formulas, and the bodies of the `facts` that they read.
    fn in_play(signature: &Signature, facts: &BTreeSet<DefineId>, roots: &[Expr]) -> Numbers {
        let mut numbers = Numbers { named: BTreeSet::from([0]), bits: 0 };
        let mut fact_bits = FxHashMap::default();
        for &id in facts {
            let bits = numbers.measure(signature, &signature.define(id).body, &fact_bits);
            fact_bits.insert(id, bits);
        }
        for root in roots {
            let bits = numbers.measure(signature, root, &fact_bits);
            numbers.bits = numbers.bits.max(bits);
        }
        numbers
    }

    /// Notes the numbers in `expr`, and returns the bits that it takes to go beyond them.
    fn measure(&mut self, signature: &Signature, expr: &Expr, fact_bits: &FxHashMap<DefineId, u32>) -> u32 {
        expr.fold(&mut |node, operands: &[u32]| {
            let largest = operands.iter().copied().max().unwrap_or(0);
            let divides = || node.args().iter().any(|arg| signature.unfolded(arg).any(&|op| *op == Op::Div));
            let bits = match node.op() {
                Op::Int(number) => self.note(*number),
                Op::Word(word) => word.width,
                Op::Var(var) => self.note_domain(&signature.variable(*var).domain),
                Op::Define(id) => fact_bits.get(id).copied().unwrap_or(0),
                Op::Add | Op::Sub => largest + 1,
                Op::Mul | Op::Div | Op::Concat => operands.iter().sum(),
                // `n / 1000 > 5` compares `n` with a product.
                Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::In if divides() => operands.iter().sum(),
                _ => largest,
            };
            bits.min(i64::BITS)
        })
    }

    fn note(&mut self, number: i64) -> u32 {
        self.named.insert(number);
        i64::BITS - number.unsigned_abs().leading_zeros()
    }

    fn note_domain(&mut self, domain: &Domain) -> u32 {
        match domain {
            Domain::Boolean => 0,
            Domain::Range { low, high } => self.note(*low).max(self.note(*high)),
            Domain::Word { width, .. } => *width,
            Domain::Values(values) => {
                let mut bits = 0;
                for value in values.iter() {
                    if let Value::Int(number) = value {
                        bits = bits.max(self.note(*number));
                    }
                }
                bits
            }
        }
    }

    /// The values of a freed integer.
    fn range(&self) -> Domain {
        let unused = i64::BITS - (self.bits + SPARE_BITS).clamp(MIN_BITS, i64::BITS);
        Domain::Range { low: i64::MIN >> unused, high: i64::MAX >> unused }
    }

    /// The integers for a definition that may be a symbol too, and so is only ever tested for equality.
    fn samples(&self) -> impl Iterator<Item = Value> + use<> {
        let mut samples = self.named.clone();
        samples.extend(self.named.iter().map(|number| number.saturating_add(1)));
        samples.into_iter().map(Value::Int)
    }
}
