//! `check`: the properties in an SMV file, with NuSMV's verdicts and the model's problems beside them.

use std::path::Path;

use specpat_engine::model::{Model, Property};
use specpat_engine::syntax::ast::Kind;
use specpat_engine::{ByFormula, Checker, Error, Examination, Health, Options, Query, Semantics, Verdict as Outcome};

use super::workspace::{Workspace, not_encoded, unless_invalid};
use crate::input::{self, BadInput};
use crate::report::{Answer, CheckedProperty, Place, PropertyKind, Report, Subject, Verdict};
use crate::words::evidence::{self, Evidence};
use crate::words::health::HealthReport;

impl Workspace {
    /// Checks the properties in an SMV file. `finish` is handed the checker when its work is done.
    pub fn check(
        &mut self,
        path: &Path,
        count_states: bool,
        finish: impl FnOnce(Checker),
    ) -> Result<Report<CheckedProperty>, BadInput> {
        let model = input::read_model(path, &mut self.sources)?;
        let file = path.display().to_string();
        let properties = model.properties.clone();

        let ledger = self.ledger::<CheckedProperty>();
        let mut open = Vec::new();
        for (number, property) in properties.iter().enumerate() {
            let result = self.unchecked(number, property);
            open.push((property, ledger.announce(result.clone()), result));
        }

        let (mut checker, queries) = match unless_invalid(self.prepared(model, &properties))? {
            Ok(prepared) => prepared,
            Err(stop) => {
                for (_, ticket, mut result) in open {
                    result.give_up(&stop);
                    ledger.post(ticket, result);
                }
                ledger.amend(|report| report.undecided.push(not_encoded(&stop)));
                return Ok(ledger.close());
            }
        };

        let health = examine(&mut checker, &properties);
        let mut findings = Report::default();
        let mut faults = HealthReport {
            health: &health,
            model: checker.model(),
            file: &file,
            sources: &self.sources,
            report: &mut findings,
        };
        faults.start();
        faults.dead_end("As in NuSMV, CTL and LTL properties ignore the runs that end this way.");
        faults.trap("As in NuSMV, CTL and LTL properties ignore the runs that go there.", &[]);
        faults.runs(&[]);
        ledger.append(findings);

        let outcomes = checker.check(&queries);
        for (property, ticket, mut result) in open {
            record(&mut result, property, &outcomes[&property.formula], &health);
            ledger.post(ticket, result);
        }

        if properties.is_empty() {
            let note = format!("{file} has no properties, so only its runs were examined.");
            ledger.amend(|report| report.notes.push(note));
        }
        if count_states {
            let reachable = checker.reachable(false);
            ledger.amend(|report| match reachable {
                Ok(reachable) => report.overall.reachable_states = Some(reachable.states.to_string()),
                Err(stop) => report.undecided.push(format!("The number of reachable states is unknown: {stop}.")),
            });
        }
        finish(checker);
        Ok(ledger.close())
    }

    /// One property of an SMV file, by its number from 0, as a binary AIGER circuit whose output is true in a bad state.
    pub fn aiger(&mut self, path: &Path, number: usize) -> Result<Vec<u8>, BadInput> {
        let model = input::read_model(path, &mut self.sources)?;
        let Some(property) = model.properties.get(number).cloned() else {
            let count = model.properties.len();
            return Err(format!("there is no property {number}; the model has {count}, numbered from 0").into());
        };
        let prepared = unless_invalid(self.prepared(model, std::slice::from_ref(&property)))?;
        let (mut checker, queries) = prepared.map_err(|stop| format!("the model was not encoded: {stop}"))?;
        let circuit = checker.aiger(&queries[&property.formula]);
        circuit.map_err(|_| "only a property that a single run can refute has an AIGER form".to_string().into())
    }

    /// A checker with NuSMV's semantics.
    pub(super) fn plain_checker(&self, model: Model) -> Result<Checker, Error> {
        Checker::new(model, Options { semantics: Semantics::default(), ..self.options.clone() })
    }

    fn prepared(&self, model: Model, properties: &[Property]) -> Result<(Checker, ByFormula<Query>), Error> {
        let mut checker = self.plain_checker(model)?;
        let queries = checker.prepare(properties.iter().map(|property| &property.formula))?;
        Ok((checker, queries))
    }

    fn unchecked(&self, number: usize, property: &Property) -> CheckedProperty {
        let mut formula = property.written.to_string();
        if !property.instance.is_empty() {
            formula += &format!(" IN {}", property.instance);
        }
        let subject = Subject {
            id: property.name.clone().unwrap_or_else(|| number.to_string()),
            place: Some(Place::of(property.written.span(), &self.sources)),
            formula: Some(formula),
            ..Subject::default()
        };
        let kind = match property.kind {
            Kind::Ctl => PropertyKind::Ctl,
            Kind::Compute => PropertyKind::Compute,
            Kind::Ltl => PropertyKind::Ltl,
            Kind::Psl => PropertyKind::Psl,
            Kind::Invariant => PropertyKind::Invariant,
        };
        CheckedProperty::new(subject, kind)
    }
}

fn examine(checker: &mut Checker, properties: &[Property]) -> Health {
    // A model that is known to get stuck has failed already, and invariants do not care whether any run goes on.
    if properties.iter().all(|property| property.kind == Kind::Invariant) {
        let health = checker.health(Examination::DeadEnds);
        if health.known_dead_end().is_some() {
            return health;
        }
    }
    checker.health(Examination::Runs)
}

fn record(result: &mut CheckedProperty, property: &Property, outcome: &Outcome, health: &Health) {
    let lacks_run = health.lacks_start() || (property.kind != Kind::Invariant && health.has_run == Some(Ok(false)));
    match outcome {
        Outcome::Holds(_) if lacks_run => {
            result.conclude(Verdict::Vacuous, "It holds only because the model has no run.")
        }
        Outcome::Holds(_) => result.answer = Some(Answer::Verdict(Verdict::Holds)),
        Outcome::Fails(found) => {
            let Evidence { run, reason } = evidence::failure(found, &property.formula, None);
            result.answer = Some(Answer::Verdict(Verdict::Fails));
            result.trace = Some(run);
            result.reason = reason;
        }
        Outcome::Distance(distance) => result.answer = Some(Answer::Value(*distance)),
        Outcome::Unknown(stop) => result.give_up(stop),
    }
}
