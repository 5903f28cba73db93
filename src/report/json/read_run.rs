//! Reads a run from JSON. The file has no model, so the trace gets a signature that is made from its names and values.

use std::sync::Arc;
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use specpat_engine::model::{Domain, SignatureBuilder, Trace, Value, Variable};
use specpat_engine::syntax::VarId;
use specpat_engine::syntax::ast::Role;

use crate::report::column::NO_VALUE;
use crate::report::mark::Mark;
use crate::report::run::Run;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    steps: Table,
    inputs: Table,
    /// These are whole nanoseconds.
    times: Option<Vec<u64>>,
    #[serde(rename = "loop")]
    loop_start: Option<usize>,
    drifting: Vec<String>,
    conditions: Table,
    marks: Vec<Mark>,
    focus: Vec<Arc<str>>,
    caption: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Scalar {
    Bool(bool),
    Int(i64),
    Text(String),
}

/// A list with one object for each step, turned into a list of values for each name.
#[derive(Default)]
struct Table {
    columns: IndexMap<String, Vec<Scalar>>,
    length: usize,
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Table, D::Error> {
        let rows = Vec::<IndexMap<String, Scalar>>::deserialize(deserializer)?;
        let names = rows.first().into_iter().flat_map(IndexMap::keys);
        let mut table = Table { columns: names.map(|name| (name.clone(), Vec::new())).collect(), length: rows.len() };

        for row in rows {
            if !row.keys().eq(table.columns.keys()) {
                return Err(D::Error::custom("the steps of a trace must have the same variables"));
            }
            for (column, value) in table.columns.values_mut().zip(row.into_values()) {
                column.push(value);
            }
        }
        Ok(table)
    }
}

impl<'de> Deserialize<'de> for Run {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Run, D::Error> {
        run(Fields::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

fn run(fields: Fields) -> Result<Run, String> {
    let trace = trace(&fields)?;
    if !fields.inputs.columns.is_empty() && fields.inputs.length != trace.moves() {
        return Err("a trace must have inputs for each of its moves".to_string());
    }
    if !fields.conditions.columns.is_empty() && fields.conditions.length != trace.steps.len() {
        return Err("a trace must have conditions for each of its steps".to_string());
    }

    let state = variables(&trace, |name| fields.steps.columns.contains_key(name));
    let inputs = variables(&trace, |name| fields.inputs.columns.contains_key(name));
    let mut run = Run::showing(trace, state, inputs);

    for (name, values) in &fields.conditions.columns {
        let truth = values.iter().map(truth).collect::<Result<Vec<_>, _>>()?;
        run.add_condition(name, |step| truth[step]);
    }
    run.marks = fields.marks;
    run.focus = fields.focus;
    run.caption = fields.caption;
    Ok(run)
}

fn truth(value: &Scalar) -> Result<Option<bool>, String> {
    match value {
        Scalar::Bool(truth) => Ok(Some(*truth)),
        Scalar::Text(text) if text == NO_VALUE => Ok(None),
        Scalar::Int(_) | Scalar::Text(_) => Err(format!("a condition must be true, false or \"{NO_VALUE}\"")),
    }
}

fn variables(trace: &Trace, is_named: impl Fn(&str) -> bool) -> Vec<VarId> {
    trace.signature.variable_ids().filter(|&var| is_named(&trace.signature.variable(var).name)).collect()
}

fn trace(fields: &Fields) -> Result<Trace, String> {
    let length = fields.steps.length;
    if fields.loop_start.is_some_and(|start| start >= length) {
        return Err("the loop of a trace must start at one of its steps".to_string());
    }

    let mut draft = Draft { names: SignatureBuilder::default(), steps: vec![Vec::new(); length] };
    for (name, values) in &fields.steps.columns {
        draft.add(name, Role::State, values)?;
    }
    for (name, values) in &fields.inputs.columns {
        draft.add(name, Role::Input, values)?;
    }
    // A run may say that a variable drifts, and not show it.
    for name in &fields.drifting {
        if !fields.steps.columns.contains_key(name) && !fields.inputs.columns.contains_key(name) {
            draft.add(name, Role::State, &[Scalar::Text(NO_VALUE.to_string())])?;
        }
    }

    let signature = draft.names.build().map_err(|_| "a trace names a variable twice, or has too many")?;
    let mut trace = Trace::new(signature, draft.steps, fields.loop_start);
    for name in &fields.drifting {
        let named = variables(&trace, |other| other == name);
        trace.drifting.extend(named);
    }

    let Some(times) = &fields.times else { return Ok(trace) };
    if times.len() != length || !times.is_sorted() {
        return Err("a trace must have one time for each step, and in order".to_string());
    }
    Ok(trace.with_times(times.iter().copied().map(Duration::from_nanos).collect()))
}

/// A trace, as it grows by one variable at a time.
struct Draft {
    names: SignatureBuilder,
    steps: Vec<Vec<Value>>,
}

impl Draft {
    /// Adds a variable. If its values end before the steps do, as those of an input may, it keeps the last.
    fn add(&mut self, name: &str, role: Role, scalars: &[Scalar]) -> Result<(), String> {
        let values: Vec<Value> = scalars.iter().map(|scalar| self.value(scalar)).collect();
        let domain = domain(&values).ok_or_else(|| format!("`{name}` is a boolean at only some steps of a trace"))?;
        self.names.variable(Variable::new(name, domain, role));

        let last = values.last().expect("a table takes its names from its first row");
        for (step, row) in self.steps.iter_mut().enumerate() {
            row.push(values.get(step).unwrap_or(last).clone());
        }
        Ok(())
    }

    fn value(&mut self, scalar: &Scalar) -> Value {
        match scalar {
            Scalar::Bool(truth) => Value::Bool(*truth),
            Scalar::Int(number) => Value::Int(*number),
            Scalar::Text(text) => self.names.symbol(text),
        }
    }
}

/// The smallest domain with these values. There is none for booleans together with other values.
fn domain(values: &[Value]) -> Option<Domain> {
    let is_boolean = |value: &Value| matches!(value, Value::Bool(_));
    if values.iter().all(is_boolean) {
        return Some(Domain::Boolean);
    }
    if values.iter().any(is_boolean) {
        return None;
    }

    let distinct: IndexSet<&Value> = values.iter().collect();
    Some(Domain::Values(distinct.into_iter().cloned().collect()))
}
