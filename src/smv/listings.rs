//! What the shell can say about a model: its properties, variables, states and dead ends.

use std::io::Write;

use specpat_engine::BigUint;
use specpat_engine::model::{Domain, Model, Value};
use specpat_engine::syntax::ast::Role;

use super::checks::echo;
use super::session::{Done, Entry, Session};

/// Ranges up to this size are listed value by value, as NuSMV does.
const MAX_LISTED_RANGE: u64 = 200;
const MAX_LISTED_STATES: usize = 100_000;

/// C's `%g`: six significant digits. `logarithm` is to the base 10, so that it can go beyond a float.
fn six_digits(logarithm: f64) -> String {
    if logarithm == f64::NEG_INFINITY {
        return "0".to_string();
    }
    let trimmed = |text: String| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_string() } else { text }
    };
    let exponent = (logarithm + 2.2e-7).floor();
    if exponent < 6.0 {
        trimmed(format!("{:.*}", (5.0 - exponent) as usize, 10f64.powf(logarithm)))
    } else {
        format!("{}e+{exponent:02}", trimmed(format!("{:.5}", 10f64.powf(logarithm - exponent))))
    }
}

/// Such as `6 (2^2.58496)`.
fn magnitude(count: &BigUint) -> String {
    let digits = count.to_string();
    let logarithm = format!("0.{digits}").parse::<f64>().unwrap_or(0.0).log10() + digits.len() as f64;
    let bits = if *count == BigUint::ZERO {
        "-inf".to_string()
    } else {
        six_digits((logarithm.max(0.0) / 2f64.log10() * 1e9).round().log10() - 9.0)
    };
    format!("{} (2^{bits})", six_digits(logarithm))
}

pub fn write_state(model: &Model, state: &[Value], indent: &str, out: &mut dyn Write) -> std::io::Result<()> {
    model
        .state_variables()
        .try_for_each(|var| writeln!(out, "{indent}{} = {}", model.variable(var).name, model.show(&state[var.index()])))
}

fn domain_text(model: &Model, domain: &Domain) -> String {
    match *domain {
        Domain::Range { low, high } if high.abs_diff(low) < MAX_LISTED_RANGE => {
            model.show_domain(&Domain::Values((low..=high).map(Value::Int).collect()))
        }
        _ => model.show_domain(domain),
    }
}

impl Session {
    pub fn show_properties(&mut self, is_shown: impl Fn(usize, &Entry) -> bool, out: &mut dyn Write) -> Done {
        let entries = &self.go()?.entries;
        writeln!(out, "**** PROPERTY LIST [ Type, Status, Counter-example Number, Name ] ****")?;
        writeln!(out, "--------------------------  PROPERTY LIST  -------------------------")?;
        for (number, entry) in entries.iter().enumerate().filter(|(number, entry)| is_shown(*number, entry)) {
            let kind = ["CTL", "Quantitative", "LTL", "PSL", "Invar"][entry.property.kind as usize];
            let (trace, name) =
                (entry.trace.map_or("N/A".to_string(), |trace| trace.to_string()), entry.property.name.as_deref());
            writeln!(
                out,
                "{number:03} :{}\n  [{kind:15}{:15}{trace:7}{}]",
                echo(&entry.property),
                entry.status,
                name.unwrap_or("N/A")
            )?;
        }
        Ok(())
    }

    /// With no `roles`, all variables are shown.
    pub fn show_variables(&mut self, roles: &[Role], out: &mut dyn Write) -> Done {
        let model = self.go()?.checker.model();
        let with_role = |role| model.variables().iter().filter(move |variable| variable.role == role);
        let is_shown = |role: &Role| roles.is_empty() || roles.contains(role);
        for (role, name) in [(Role::Input, "Input"), (Role::State, "State"), (Role::Frozen, "Frozen")]
            .into_iter()
            .filter(|(role, _)| is_shown(role))
        {
            writeln!(out, "Number of {name} Variables: {}", with_role(role).count())?;
            let mut counts = indexmap::IndexMap::<String, usize>::new();
            with_role(role).for_each(|variable| *counts.entry(domain_text(model, &variable.domain)).or_default() += 1);
            counts.iter().try_for_each(|(domain, count)| writeln!(out, "{count:5}: {domain}"))?;
        }
        for variable in model.variables().iter().filter(|variable| is_shown(&variable.role)) {
            writeln!(out, "  {} : {}", variable.name, domain_text(model, &variable.domain))?;
        }
        let [frozen, input, state] = [Role::Frozen, Role::Input, Role::State]
            .map(|role| with_role(role).map(|found| found.domain.bits()).sum::<usize>());
        Ok(writeln!(out, "Number of bits: {} ({frozen} frozen, {input} input, {state} state)", frozen + input + state)?)
    }

    pub fn show_reachable(&mut self, out: &mut dyn Write) -> Done {
        let checker = &mut self.go()?.checker;
        let (reachable, model) = (checker.reachable(true)?, checker.model());
        let all: BigUint = model.state_variables().map(|var| model.variable(var).domain.size()).product();
        writeln!(out, "system diameter: {}", reachable.diameter.unwrap_or_default())?;
        Ok(writeln!(out, "reachable states: {} out of {}", magnitude(&reachable.states), magnitude(&all))?)
    }

    pub fn list_reachable(&mut self, out: &mut dyn Write) -> Done {
        let checker = &mut self.go()?.checker;
        if checker.reachable(false)?.states > MAX_LISTED_STATES.into() {
            return Err(format!("there are more than {MAX_LISTED_STATES} states, too many to list").into());
        }
        let (variables, mut states): (Vec<_>, _) =
            (checker.model().state_variables().collect(), indexmap::IndexMap::new());
        for visited in 0.. {
            let from: Option<Vec<Value>> = match usize::checked_sub(visited, 1).map(|at| states.get_index(at)) {
                Some(None) => break,
                found => found.flatten().map(|(_, state)| Vec::clone(state)),
            };
            for step in checker.stepper(None).moves(from.as_deref(), None, usize::MAX)? {
                states
                    .entry(variables.iter().map(|var| step.to[var.index()].clone()).collect::<Vec<_>>())
                    .or_insert(step.to);
            }
        }
        for (number, state) in (1..).zip(states.values()) {
            writeln!(out, "  ------- State {number:4} ------")?;
            write_state(checker.model(), state, "  ", out)?;
        }
        Ok(writeln!(out, "  -------------------------")?)
    }

    pub fn check_fsm(&mut self, out: &mut dyn Write) -> Done {
        const RULE: &str = "##########################################################";
        let checker = &mut self.go()?.checker;
        writeln!(out, "\n{RULE}")?;
        match checker.any_dead_end()? {
            None => writeln!(out, "The transition relation is total: No deadlock state exists")?,
            Some(state) => {
                writeln!(out, "The transition relation is not total. A state without\nsuccessors is:")?;
                write_state(checker.model(), &state, "", out)?;
                let dead_end =
                    checker.health(specpat_engine::Examination::DeadEnds).dead_end.expect("it was looked for")?;
                match dead_end.and_then(|found| found.run.trace().steps.last().cloned()) {
                    Some(state) => {
                        writeln!(out, "The transition relation is not deadlock-free.\nA deadlock state is:")?;
                        write_state(checker.model(), &state, "", out)?;
                    }
                    None => writeln!(
                        out,
                        "However, all the states without successors are\nnon-reachable, so the machine is deadlock-free."
                    )?,
                }
            }
        }
        Ok(writeln!(out, "{RULE}")?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_print_as_in_nusmv() {
        let cases: [(u64, &str); 6] = [
            (0, "0 (2^-inf)"),
            (1, "1 (2^0)"),
            (6, "6 (2^2.58496)"),
            (1000, "1000 (2^9.96578)"),
            (1 << 20, "1.04858e+06 (2^20)"),
            (9_999_999, "1e+07 (2^23.2535)"),
        ];
        for (count, text) in cases {
            assert_eq!(magnitude(&count.into()), text);
        }
    }
}
