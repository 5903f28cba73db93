//! Writes a Kripke structure as an SMV model, and has the checker confirm that it tells two formulas apart.

use specpat_engine::model::{Model, Trace, Value};
use specpat_engine::source::Sources;
use specpat_engine::{Checker, Searched, Stop, Verdict as Outcome};

use super::Pair;
use crate::pattern::without_weak_until;

/// State 0 is the initial one.
pub struct Structure {
    pub states: Vec<Vec<Value>>,
    pub successors: Vec<Vec<usize>>,
}

impl Structure {
    pub fn of_run(trace: &Trace) -> Structure {
        let successors = (0..trace.steps.len()).map(|step| vec![trace.successor(step).unwrap_or(step)]).collect();
        Structure { states: trace.steps.clone(), successors }
    }
}

impl Pair<'_> {
    fn write(&self, structure: &Structure) -> String {
        let model = self.checker.model();
        let is_taken = |name: &str| {
            model.variables.iter().map(|found| &found.name).chain(&model.symbols).any(|known| known.starts_with(name))
        };
        let at =
            (0..).map(|extra| format!("state{}", "_".repeat(extra))).find(|name| !is_taken(name)).unwrap_or_default();
        let cases = |values: Vec<String>| {
            let arm = |(state, value)| {
                if state + 1 == structure.states.len() {
                    format!("TRUE : {value};")
                } else {
                    format!("{at} = {state} : {value};")
                }
            };
            format!("case {} esac", values.into_iter().enumerate().map(arm).collect::<Vec<_>>().join(" "))
        };
        let set = |targets: &Vec<usize>| {
            format!("{{{}}}", targets.iter().map(usize::to_string).collect::<Vec<_>>().join(", "))
        };
        // NuSMV refuses to assign a variable that has only one value.
        let mut text = format!("MODULE main\nVAR {at} : 0..{};\n", structure.states.len().max(2) - 1);
        text += &format!(
            "ASSIGN\n  init({at}) := 0;\n  next({at}) := {};\n",
            cases(structure.successors.iter().map(set).collect())
        );
        let symbols: indexmap::IndexSet<&str> = model.declared_symbols().collect();
        if !symbols.is_empty() {
            text += &format!("CONSTANTS {};\n", symbols.into_iter().collect::<Vec<_>>().join(", "));
        }
        for var in model.support([self.ltl.expr(), self.ctl.expr()]) {
            let values = structure.states.iter().map(|state| model.show(&state[var.index()])).collect();
            text += &format!("DEFINE {} := {};\n", model.variable(var).name, cases(values));
        }
        let [ctl, ltl] = [self.ctl, self.ltl].map(|formula| without_weak_until(&model.spelled_out(formula.expr())));
        text + &format!("CTLSPEC {ctl}\nLTLSPEC {ltl}\n")
    }

    /// The model's text, if the two formulas get different verdicts on it.
    pub fn confirmed(&self, structure: &Structure) -> Searched<Option<String>> {
        let text = self.write(structure);
        let unreadable = |_| Stop::Unsupported("no model could be written for these conditions");
        let model = Model::read(&text, Sources::default().add("witness", "")).map_err(unreadable)?;
        let formulas: Vec<_> = model.properties.iter().map(|property| property.formula.clone()).collect();
        let mut checker = Checker::new(model, self.options.clone()).map_err(unreadable)?;
        let queries = checker.prepare(&formulas).map_err(unreadable)?;
        Ok(match &checker.check(&queries)[..] {
            [Outcome::Holds(_), Outcome::Fails(_)] => {
                Some(format!("-- Here the CTL formula holds and the LTL formula fails.\n{text}"))
            }
            [Outcome::Fails(_), Outcome::Holds(_)] => {
                Some(format!("-- Here the LTL formula holds and the CTL formula fails.\n{text}"))
            }
            _ => None,
        })
    }
}
