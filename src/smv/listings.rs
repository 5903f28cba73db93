//! What the shell can say about a model: its properties, variables, states and dead ends.

use std::io::{self, Write};

use indexmap::IndexMap;
use specpat_engine::model::{Domain, Model, Value, Variable};
use specpat_engine::syntax::ast::Role;
use specpat_engine::{BigUint, Checker, Examination};

use super::counts::magnitude;
use super::failure::Done;
use super::interpreter::Interpreter;
use super::properties::{ListedProperty, kind_name};

/// Ranges up to this size are listed value by value, as NuSMV does.
const MAX_LISTED_RANGE: u64 = 200;
const MAX_LISTED_STATES: usize = 100_000;

pub fn write_state(model: &Model, state: &[Value], indent: &str, out: &mut dyn Write) -> io::Result<()> {
    for id in model.state_variables() {
        writeln!(out, "{indent}{} = {}", model.variable(id).name, model.show(&state[id.index()]))?;
    }
    Ok(())
}

fn domain_text(model: &Model, domain: &Domain) -> String {
    match *domain {
        Domain::Range { low, high } if high.abs_diff(low) < MAX_LISTED_RANGE => {
            model.show_domain(&Domain::Values((low..=high).map(Value::Int).collect()))
        }
        _ => model.show_domain(domain),
    }
}

fn with_role(model: &Model, role: Role) -> impl Iterator<Item = &Variable> {
    model.variables().iter().filter(move |variable| variable.role == role)
}

/// The reachable states, in the order of a breadth-first search.
fn reachable_states(checker: &mut Checker) -> Done<Vec<Vec<Value>>> {
    let variables: Vec<_> = checker.model().state_variables().collect();

    // A move also gives values to the inputs, which do not make another state.
    let mut states = IndexMap::<Vec<Value>, Vec<Value>>::new();
    let mut moves = checker.stepper(None).moves(None, None, usize::MAX)?;
    for visited in 0.. {
        for step in moves {
            let key = variables.iter().map(|id| step.to[id.index()].clone()).collect();
            states.entry(key).or_insert(step.to);
        }
        let Some((_, state)) = states.get_index(visited) else { break };
        moves = checker.stepper(None).moves(Some(state), None, usize::MAX)?;
    }
    Ok(states.into_values().collect())
}

impl Interpreter {
    pub fn show_properties(&mut self, is_shown: impl Fn(usize, &ListedProperty) -> bool, out: &mut dyn Write) -> Done {
        let properties = &self.go()?.properties;
        writeln!(out, "**** PROPERTY LIST [ Type, Status, Counter-example Number, Name ] ****")?;
        writeln!(out, "--------------------------  PROPERTY LIST  -------------------------")?;

        for (number, listed) in properties.iter().enumerate() {
            if !is_shown(number, listed) {
                continue;
            }
            let kind = kind_name(listed.property.kind);
            let trace = listed.trace.map_or("N/A".to_string(), |trace| trace.to_string());
            let name = listed.property.name.as_deref().unwrap_or("N/A");
            writeln!(out, "{number:03} :{}", listed.echo())?;
            writeln!(out, "  [{kind:15}{:15}{trace:7}{name}]", listed.status)?;
        }
        Ok(())
    }

    pub fn show_variables(&mut self, is_shown: impl Fn(Role) -> bool, out: &mut dyn Write) -> Done {
        let model = self.go()?.checker.model();
        for (role, name) in [(Role::Input, "Input"), (Role::State, "State"), (Role::Frozen, "Frozen")] {
            if !is_shown(role) {
                continue;
            }
            let mut counts = IndexMap::<String, usize>::new();
            for variable in with_role(model, role) {
                *counts.entry(domain_text(model, &variable.domain)).or_default() += 1;
            }

            writeln!(out, "Number of {name} Variables: {}", with_role(model, role).count())?;
            for (domain, count) in counts {
                writeln!(out, "{count:5}: {domain}")?;
            }
        }

        for variable in model.variables().iter().filter(|variable| is_shown(variable.role)) {
            writeln!(out, "  {} : {}", variable.name, domain_text(model, &variable.domain))?;
        }

        let bits = |role| with_role(model, role).map(|variable| variable.domain.bits()).sum::<usize>();
        let [frozen, input, state] = [Role::Frozen, Role::Input, Role::State].map(bits);
        let all = frozen + input + state;
        Ok(writeln!(out, "Number of bits: {all} ({frozen} frozen, {input} input, {state} state)")?)
    }

    pub fn count_reachable(&mut self, out: &mut dyn Write) -> Done {
        let checker = &mut self.go()?.checker;
        let reachable = checker.reachable(true)?;
        let model = checker.model();
        let all: BigUint = model.state_variables().map(|id| model.variable(id).domain.size()).product();

        writeln!(out, "system diameter: {}", reachable.diameter.expect("it has been asked for"))?;
        Ok(writeln!(out, "reachable states: {} out of {}", magnitude(&reachable.states), magnitude(&all))?)
    }

    pub fn list_reachable(&mut self, out: &mut dyn Write) -> Done {
        let checker = &mut self.go()?.checker;
        if checker.reachable(false)?.states > MAX_LISTED_STATES.into() {
            return Err(format!("there are more than {MAX_LISTED_STATES} states, too many to list").into());
        }

        for (number, state) in (1..).zip(reachable_states(checker)?) {
            writeln!(out, "  ------- State {number:4} ------")?;
            write_state(checker.model(), &state, "  ", out)?;
        }
        Ok(writeln!(out, "  -------------------------")?)
    }

    pub fn check_fsm(&mut self, out: &mut dyn Write) -> Done {
        const RULE: &str = "##########################################################";
        let checker = &mut self.go()?.checker;
        writeln!(out, "\n{RULE}")?;

        let Some(state) = checker.any_dead_end()? else {
            return Ok(writeln!(out, "The transition relation is total: No deadlock state exists\n{RULE}")?);
        };
        writeln!(out, "The transition relation is not total. A state without\nsuccessors is:")?;
        write_state(checker.model(), &state, "", out)?;

        if let Some(reached) = checker.health(Examination::DeadEnds).dead_end.expect("it was looked for")? {
            let state = reached.run.trace().steps.last().expect("a run has a first step");
            writeln!(out, "The transition relation is not deadlock-free.\nA deadlock state is:")?;
            write_state(checker.model(), &state, "", out)?;
        } else {
            writeln!(out, "However, all the states without successors are")?;
            writeln!(out, "non-reachable, so the machine is deadlock-free.")?;
        }
        Ok(writeln!(out, "{RULE}")?)
    }
}
