//! Writes a Kripke structure as an SMV model, and has a checker confirm that it tells two formulas apart.

use crate::budget::{Searched, Stop};
use crate::check::{Checker, Error, Options, Verdict};
use crate::model::{Formula, Model, Signature, Trace, Value};
use crate::source::Sources;

const UNWRITABLE: Stop = Stop::Unsupported("no model could be written for these conditions");

/// A Kripke structure, in which state 0 is the initial one.
pub struct Structure {
    pub states: Vec<Vec<Value>>,
    pub successors: Vec<Vec<usize>>,
}

impl Structure {
    /// A finite run stays in its last state.
    pub fn of_run(trace: &Trace) -> Structure {
        let successors = (0..trace.steps.len()).map(|step| vec![trace.successor(step).unwrap_or(step)]).collect();
        Structure { states: trace.steps.iter().collect(), successors }
    }
}

/// The two formulas to compare, over one signature.
pub struct Pair {
    pub ltl: Formula,
    pub ctl: Formula,
}

impl Pair {
    /// The structure as the text of a model, if the two formulas get different verdicts on that text.
    pub fn witness(&self, structure: &Structure, options: &Options) -> Searched<Option<String>> {
        let text = self.write(structure);
        let model = Model::read(&text, Sources::default().add("witness", "")).map_err(|_| UNWRITABLE)?;
        let [ctl, ltl] = &model.properties[..] else { return Err(UNWRITABLE) };
        let (ctl, ltl) = (ctl.formula.clone(), ltl.formula.clone());

        let stop = |error| match error {
            Error::Invalid(_) => UNWRITABLE,
            Error::Stopped(stop) => stop,
        };
        // The order is of another model's variables.
        let options = Options { variable_order: Vec::new(), ..options.clone() };
        let mut checker = Checker::new(model, options).map_err(stop)?;
        let queries = checker.prepare([&ctl, &ltl]).map_err(stop)?;
        let verdicts = checker.check(&queries);

        let (holds, fails) = match (&verdicts[&ctl], &verdicts[&ltl]) {
            (Verdict::Holds(_), Verdict::Fails(_)) => ("CTL", "LTL"),
            (Verdict::Fails(_), Verdict::Holds(_)) => ("LTL", "CTL"),
            _ => return Ok(None),
        };
        Ok(Some(format!("-- Here the {holds} formula holds and the {fails} formula fails.\n{text}")))
    }

    /// One variable numbers the states, and each signal is a definition over it.
    fn write(&self, structure: &Structure) -> String {
        let signature = self.ltl.signature();
        let counter = unused_name(signature);

        // NuSMV refuses to assign a variable that has only one value.
        let highest = structure.states.len().max(2) - 1;
        let moves = by_state(&counter, structure.successors.iter().map(|targets| set_of(targets)));
        let mut text = format!("MODULE main\nVAR {counter} : 0..{highest};\n");
        text += &format!("ASSIGN\n  init({counter}) := 0;\n  next({counter}) := {moves};\n");

        let symbols: Vec<&str> = signature.declared_symbols().collect();
        if !symbols.is_empty() {
            text += &format!("CONSTANTS {};\n", symbols.join(", "));
        }
        for var in signature.support([self.ltl.expr(), self.ctl.expr()]) {
            let values = structure.states.iter().map(|state| signature.show(&state[var.index()]));
            text += &format!("DEFINE {} := {};\n", signature.variable(var).name, by_state(&counter, values));
        }

        let in_smv = |formula: &Formula| signature.spelled_out(formula.expr()).without_weak_until();
        text + &format!("CTLSPEC {}\nLTLSPEC {}\n", in_smv(&self.ctl), in_smv(&self.ltl))
    }
}

/// A name with which no variable or symbol starts.
fn unused_name(signature: &Signature) -> String {
    let names = signature.variables().iter().map(|variable| &variable.name).chain(&signature.symbols);
    let mut name = "state".to_string();
    while names.clone().any(|known| known.starts_with(&name)) {
        name.push('_');
    }
    name
}

/// A `case` with one value for each state.
fn by_state(counter: &str, values: impl ExactSizeIterator<Item = String>) -> String {
    let states = values.len();
    let mut text = "case ".to_string();
    for (state, value) in values.enumerate() {
        let guard = if state + 1 == states { "TRUE".to_string() } else { format!("{counter} = {state}") };
        text += &format!("{guard} : {value}; ");
    }
    text + "esac"
}

fn set_of(states: &[usize]) -> String {
    let members: Vec<String> = states.iter().map(usize::to_string).collect();
    format!("{{{}}}", members.join(", "))
}
