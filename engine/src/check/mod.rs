//! The checker. What counts as a run is settled here, once, for every engine: LTL and CTL range over fair infinite
//! paths, and invariants over reachable states.

mod confirm;
mod faults;
mod health;
mod plan;
mod race;
mod step;
mod theory;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::health::DeadEnd;
use self::plan::Planner;
use self::race::Portfolio;
pub use self::race::{EngineStatistics, Progress};
pub use self::step::{Move, Stepper};
pub use self::theory::{Claim, Example, Satisfied, Theory};
use crate::budget::{Budget, Searched, Stop, Terms};
use crate::circuit::{Aig, Formulas, Leaf, LeafKind, Lit, PathId, Rewrite, System, Tree, TreeId, Walker};
use crate::encode::{Encoder, encode};
use crate::model::{Checked, Formula, Logic, Model, Uses};
use crate::reduce::{Restorer, simplify};
use crate::replay::{Counterexample, Rejection, Replay};
use crate::search::{self, Answer, Distance, Engine, Evidence, Task};
use crate::source::Diagnostic;
use crate::syntax::{Expr, Op, VarId};
use crate::temporal::{Lowering, Monitor, Observers};

const LONG_BOUND: u32 = 50;

#[derive(Clone)]
pub struct Options {
    /// Without one, the engines race.
    pub engine: Option<Engine>,
    /// The number of cores to use. With 1, every run gives the same traces.
    pub jobs: usize,
    /// For each property.
    pub timeout: Option<Duration>,
    /// In bytes, for the whole process.
    pub max_memory: Option<usize>,
    /// Whether the counterexample to an LTL property must end in a loop even where a prefix shows the failure.
    pub always_loop: bool,
    /// Once this is set, every open question ends as unknown.
    pub interrupt: Option<Arc<AtomicBool>>,
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Default for Options {
    fn default() -> Options {
        let jobs = std::thread::available_parallelism().map_or(1, usize::from);
        Options {
            engine: None,
            jobs,
            timeout: None,
            max_memory: None,
            always_loop: false,
            interrupt: None,
            progress: None,
        }
    }
}

impl Options {
    fn terms(&self) -> Terms {
        let deadline = self.timeout.and_then(|timeout| std::time::Instant::now().checked_add(timeout));
        Terms { deadline, max_memory: self.max_memory, interrupt: self.interrupt.clone(), ..Terms::default() }
    }

    /// The allowance for a piece of work outside the race.
    fn budget(&self) -> Budget {
        let budget = Budget::default();
        budget.set_terms(self.terms());
        budget
    }
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Holds(Engine),
    Fails(Counterexample),
    /// The result of COMPUTE.
    Distance(Distance),
    Unknown(Stop),
}

/// A formula in the form that the engines take. It belongs to the checker that prepared it.
#[derive(Clone, Debug)]
pub struct Query {
    formula: Formula,
    lowered: Lowered,
}

#[derive(Clone, Copy, Debug)]
enum Lowered {
    Invariant {
        bad: Lit,
    },
    /// `over_states` says the same as `fails`, and is checked instead.
    Ltl {
        holds: PathId,
        fails: PathId,
        over_states: Option<PathId>,
    },
    Ctl {
        fails: TreeId,
    },
    Distance {
        from: TreeId,
        to: TreeId,
        longest: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Reachable {
    pub states: BigUint,
    /// The number of layers in a breadth-first search, if it was asked for.
    pub diameter: Option<usize>,
}

pub struct Checker {
    model: Model,
    options: Options,
    aig: Aig,
    encoder: Encoder,
    /// The model as encoded, with a latch for every bit of every state variable.
    encoded: System,
    /// What is searched: the model simplified, then observers and assumptions.
    system: System,
    /// The latches of `system` that are the model's own.
    own_latches: usize,
    simplifications: [Rewrite; 2],
    observers: Observers,
    formulas: Formulas,
    planner: Planner,
    portfolio: Portfolio,
    replay: Replay,
    restorer: Restorer,
    runs: Runs,
    /// Why encoding a formula was broken off. What the encoder remembers cannot be trusted after that.
    damage: Option<Stop>,
}

/// What is known about the runs of the system being searched.
#[derive(Default)]
struct Runs {
    /// Every reachable state has a successor.
    never_end: bool,
    /// The states that repeat forever, if dead ends do.
    resting: Option<Lit>,
    /// An assumption's monitor guesses, which adds branching that CTL could see.
    are_guessed: bool,
    /// Why no property can be judged, if dead ends were to repeat but could not be worked out.
    obstacle: Option<Stop>,
}

impl Checker {
    /// Encodes the model. It is refused if an assignment or a constraint can be without a value.
    pub fn new(model: Model, options: Options) -> Checked<Checker> {
        let (mut aig, mut observers) = (Aig::default(), Observers::default());
        let place = model.variables.first().map(|variable| variable.span).unwrap_or_default();
        let unfinished = |stop| vec![Diagnostic::unfinished(place, "the model was not encoded", stop)];
        let mut encoding = aig.within(options.budget(), |aig| encode(&model, aig)).map_err(unfinished)?;
        faults::rule_out(&model, &mut encoding.encoder, &mut aig, &options.budget())?;
        let simpler = aig.within(options.budget(), |aig| simplify(aig, &encoding.system, &encoding.derived));
        let (mut system, mut simplifications) = simpler.map_err(unfinished)?;
        for (demand, answer) in encoding.compassion {
            // What recurs on steps also recurs, one step later, in states.
            let [demand, answer] = [demand, answer].map(|lit| {
                let lit = simplified(&mut simplifications, &mut aig, lit);
                if Walker::default().reads_step(&aig, lit) { observers.yesterday(&mut aig, lit) } else { lit }
            });
            system.compassion.push((demand, answer));
        }
        let (own_latches, runs) =
            (system.latches.len(), Runs { never_end: system.trans.is_empty(), ..Runs::default() });
        system.latches.append(&mut observers.latches);
        Ok(Checker {
            model,
            options,
            aig,
            encoder: encoding.encoder,
            encoded: encoding.system,
            system,
            own_latches,
            simplifications,
            observers,
            formulas: Formulas::default(),
            planner: Planner::default(),
            portfolio: Portfolio::default(),
            replay: Replay::default(),
            restorer: Restorer::default(),
            runs,
            damage: None,
        })
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// For resolving further formulas and definitions.
    pub fn model_mut(&mut self) -> &mut Model {
        &mut self.model
    }

    pub fn options_mut(&mut self) -> &mut Options {
        &mut self.options
    }

    pub fn statistics(&self) -> Vec<EngineStatistics> {
        self.portfolio.statistics()
    }

    /// Makes the diagrams start from this order of variables, or of single bits of them. The rest go below.
    pub fn set_variable_order(&mut self, order: &[(VarId, Option<u32>)]) {
        let places: FxHashMap<(u32, Option<u32>), u32> =
            order.iter().map(|&(var, bit)| (var.0, bit)).zip(0..).collect();
        let place = |leaf: &Leaf| {
            [Some(leaf.bit), None, Some(0)].into_iter().find_map(|bit| places.get(&(leaf.register, bit)).copied())
        };
        self.aig.annotate(|leaf| leaf.place = place(leaf));
    }

    /// The bits of the model's variables: first in the order that the largest diagrams ended with, then the rest.
    pub fn variable_order(&self) -> Vec<(VarId, u32)> {
        let leaves = self
            .portfolio
            .variable_order()
            .into_iter()
            .chain(self.aig.all_leaves())
            .filter_map(|lit| self.aig.leaf(lit));
        let bits = leaves
            .filter(|leaf| leaf.kind != LeafKind::Choice && (leaf.register as usize) < self.model.variables.len());
        let mut seen = FxHashSet::default();
        bits.map(|leaf| (VarId(leaf.register), leaf.bit)).filter(|&bit| seen.insert(bit)).collect()
    }

    /// The number of state bits as declared, and after simplification.
    pub fn state_bits(&self) -> (usize, usize) {
        (self.encoded.latches.len(), self.own_latches)
    }

    /// Lowers formulas, and refuses those with a condition that can be without a value.
    ///
    /// Preparing all formulas before the first search lets the checker share its work among them.
    pub fn prepare<'a>(&mut self, formulas: impl IntoIterator<Item = &'a Formula>) -> Checked<Vec<Query>> {
        let mut query = |formula: &Formula| {
            let mut aig = std::mem::take(&mut self.aig);
            let lowered = aig.within(self.options.budget(), |aig| self.lower(aig, formula));
            (self.aig, self.damage) = (aig, self.damage.take().or(lowered.clone().err()));
            match self.damage.clone().map_or(lowered, Err) {
                Ok(lowered) => Ok(Query { formula: formula.clone(), lowered }),
                Err(stop) => Err(vec![Diagnostic::unfinished(formula.expr().span(), "this was not encoded", stop)]),
            }
        };
        let queries: Vec<Query> = formulas.into_iter().map(&mut query).collect::<Checked<_>>()?;
        self.system.latches.append(&mut self.observers.latches);
        faults::rule_out(&self.model, &mut self.encoder, &mut self.aig, &self.options.budget())?;
        self.planner.expected.extend(queries.iter().map(|query| query.lowered));
        Ok(queries)
    }

    fn lower(&mut self, aig: &mut Aig, formula: &Formula) -> Lowered {
        let Checker { model, encoder, simplifications, observers, formulas, .. } = self;
        let mut condition = |aig: &mut Aig, expr: &Expr| {
            let lit = encoder.condition(model, aig, expr);
            simplified(simplifications, aig, lit)
        };
        let expr = formula.expr();
        if formula.logic() == Logic::Invariant {
            let bad = !condition(aig, expr);
            let is_about_steps = model.first_use(expr, Uses::INPUT | Uses::NEXT).is_some();
            return Lowered::Invariant { bad: if is_about_steps { observers.yesterday(aig, bad) } else { bad } };
        }
        let mut lowering = Lowering::new(aig, formulas, observers, &mut condition);
        match (formula.logic(), expr.args()) {
            (Logic::Compute, [from, to]) => Lowered::Distance {
                from: lowering.tree(from),
                to: lowering.tree(to),
                longest: *expr.op() == Op::Longest,
            },
            (Logic::Ltl, _) => {
                let [holds, fails] = lowering.path(expr);
                // A monitor would have to count the whole bound, while fixpoints over states soon repeat.
                let is_long = expr.any(&|op| matches!(op, Op::Temporal(found) if found.window.is_some_and(|window| window.to > LONG_BOUND)));
                let needs_states = is_long && model.first_use(expr, Uses::INPUT | Uses::NEXT).is_some();
                Lowered::Ltl { holds, fails, over_states: needs_states.then(|| lowering.over_states(fails)).flatten() }
            }
            _ => {
                let holds = lowering.tree(expr);
                Lowered::Ctl { fails: lowering.grow(Tree::Not(holds)) }
            }
        }
    }

    /// From now on, only the runs that satisfy these LTL formulas count. Formulas in other logics are ignored.
    pub fn assume(&mut self, assumptions: &[Query]) {
        for Query { formula, lowered } in assumptions {
            let Lowered::Ltl { holds, .. } = *lowered else { continue };
            let monitor = Monitor::new(&mut self.aig, &self.formulas, holds);
            self.system.extend(&monitor.system);
            self.replay.assumptions.push(formula.expr().clone());
            self.runs.never_end = false;
            self.runs.are_guessed |= !monitor.is_deterministic;
            self.forget_views();
        }
    }

    fn forget_views(&mut self) {
        self.planner.forget();
        self.portfolio.forget();
    }

    fn run(&mut self, engine: Option<Engine>, tasks: Vec<Searched<Task>>) -> Vec<Searched<(Answer, Engine)>> {
        if let Some(stop) = &self.damage {
            return vec![Err(stop.clone()); tasks.len()];
        }
        self.encoder.mark_families(&mut self.aig);
        let context = search::Context { aig: &self.aig, formulas: &self.formulas, views: &self.planner.views };
        self.portfolio.run(context, tasks, &Options { engine, ..self.options.clone() })
    }

    /// Decides each query. A failure comes with a counterexample that has been replayed on the model.
    pub fn check(&mut self, queries: &[Query]) -> Vec<Verdict> {
        let mut verdicts = vec![Verdict::Unknown(Stop::Cancelled); queries.len()];
        let mut open: Vec<usize> = (0..queries.len()).collect();
        for evidence in [Evidence::Prefix, Evidence::Lasso] {
            let tasks = self.plan(open.iter().map(|&at| queries[at].lowered), evidence);
            let answers = self.run(self.options.engine, tasks);
            for (at, answer) in std::mem::take(&mut open).into_iter().zip(answers) {
                let formula = &queries[at].formula;
                verdicts[at] = match answer {
                    Ok((Answer::No, engine)) => Verdict::Holds(engine),
                    Ok((Answer::Distance(distance), _)) => Verdict::Distance(distance),
                    Ok((Answer::Yes(Some(bits)), _)) => match self.refutation(&bits, formula) {
                        Ok(found) => {
                            let lacks_loop = formula.logic() == Logic::Ltl && found.trace().loop_start.is_none();
                            open.extend((self.options.always_loop && lacks_loop).then_some(at));
                            Verdict::Fails(found)
                        }
                        Err(Rejection::TooShort) => {
                            open.push(at);
                            Verdict::Unknown(Stop::Internal("a counterexample ends before the failure".to_string()))
                        }
                        Err(Rejection::Wrong(reason)) => Verdict::Unknown(Stop::Internal(reason)),
                    },
                    Ok(_) => Verdict::Unknown(Stop::Internal("an engine answered another question".to_string())),
                    // A confirmed failure stands, even if no loop could be found to go with it.
                    Err(_) if matches!(verdicts[at], Verdict::Fails(_)) => continue,
                    Err(stop) => Verdict::Unknown(stop),
                };
            }
        }
        verdicts
    }

    /// Whether each query is false, without the cost of showing why.
    pub fn can_fail(&mut self, queries: &[Query]) -> Vec<Searched<bool>> {
        let tasks = self.plan(queries.iter().map(|query| query.lowered), Evidence::Nothing);
        let answers = self.run(self.options.engine, tasks).into_iter();
        answers.map(|answer| answer.map(|(answer, _)| matches!(answer, Answer::Yes(_)))).collect()
    }

    /// The engine for questions that only those which work on sets are sure to answer.
    fn complete_engine(&self) -> Option<Engine> {
        self.options.engine.filter(|engine| engine.works_on_sets())
    }

    /// Counts the reachable states of the model. It must come before `assume`.
    pub fn reachable(&mut self, diameter: bool) -> Searched<Reachable> {
        let task = self.plan_count(diameter);
        match self.run(self.complete_engine(), vec![Ok(task)]).swap_remove(0)? {
            (Answer::Count { states, diameter }, _) => Ok(Reachable { states, diameter }),
            _ => Err(Stop::Internal("an engine answered another question".to_string())),
        }
    }

    /// The query as a binary AIGER file, whose output can become true exactly if the query fails.
    pub fn aiger(&mut self, query: &Query) -> Searched<Vec<u8>> {
        let task = self.plan([query.lowered].into_iter(), Evidence::Prefix).swap_remove(0)?;
        search::aiger(search::Context { aig: &self.aig, formulas: &self.formulas, views: &self.planner.views }, &task)
    }
}

fn simplified(simplifications: &mut [Rewrite; 2], aig: &mut Aig, lit: Lit) -> Lit {
    simplifications.iter_mut().fold(lit, |lit, rewrite| rewrite.apply(aig, lit))
}
