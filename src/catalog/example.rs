//! The runs that an entry says it `accepts` and `rejects`.

use specpat_engine::model::{Checked, Evaluator, Model, Trace, Uses, Value};
use specpat_engine::source::{Diagnostic, Span};
use specpat_engine::syntax::{Expr, Op, VarId};

use crate::yaml::{self, Node, Reader};

#[derive(Debug)]
pub struct Example {
    pub span: Span,
    pub is_accepted: bool,
    /// The values that each step sets. The others stay as they were.
    steps: Vec<Vec<(Expr, Expr)>>,
    loop_start: usize,
}

impl Reader {
    pub(super) fn examples(&mut self, list: Option<&Node>, is_accepted: bool) -> Vec<Example> {
        list.map_or(&[][..], Node::items).iter().filter_map(|node| self.run(node, is_accepted)).collect()
    }

    fn run(&mut self, node: &Node, is_accepted: bool) -> Option<Example> {
        let (steps, loop_node) = match &*node.value {
            yaml::Value::Map(pairs) if pairs.iter().any(|(key, _)| key.is("steps")) => {
                let mut fields = self.fields(node, "a run")?;
                let found = (fields.take("steps")?.items(), fields.take("loop"));
                self.finish(fields, "a run");
                found
            }
            yaml::Value::List(steps) => (&steps[..], None),
            _ => (&[][..], None),
        };
        let Some(last) = steps.len().checked_sub(1) else {
            let help = "write each run as a list of steps, as in `- [{call: true, open: false}, {open: true}]`";
            return self.fail(Diagnostic::new(node.span, "this is not a run").help(help));
        };
        let loop_start = match loop_node
            .filter(|node| !node.is_blank() && node.text().is_none_or(|text| text.text != "null"))
        {
            None => last,
            Some(node) => {
                (self.text(node, "loop")?.text.parse().ok().filter(|&start| start <= last)).or_else(|| {
                    self.fail(Diagnostic::new(node.span, format!("`loop` is the number of a step, from 0 to {last}")))
                })?
            }
        };
        let step = |node: &Node| {
            let pairs = self.pairs(node, "a step")?.iter();
            pairs.map(|(name, value)| Some((self.name(name)?, self.value(value, &name.text)?))).collect()
        };
        Some(Example {
            span: node.span,
            is_accepted,
            steps: steps.iter().map(step).collect::<Option<_>>()?,
            loop_start,
        })
    }

    /// `true` and `false` are read as YAML and JSON write them, so that a reported trace can be pasted in.
    fn value(&mut self, node: &Node, name: &str) -> Option<Expr> {
        let truth = node.text().and_then(|text| text.text.to_lowercase().parse().ok());
        truth.map(|truth| Expr::leaf(Op::Bool(truth), node.span)).or_else(|| self.expression(node, name))
    }
}

impl Example {
    /// The run, in which only the variables in `read` have a meaning. Its first step must set all of those.
    pub fn trace(&self, model: &mut Model, read: &[VarId]) -> Checked<Trace> {
        let (mut state, mut steps) = (vec![None; model.variables.len()], Vec::new());
        for step in &self.steps {
            for (name, written) in step {
                let Op::Var(var) = *model.expression(name)?.0.op() else {
                    return Err(vec![Diagnostic::new(
                        name.span(),
                        format!("a run sets variables, and `{name}` is none"),
                    )]);
                };
                let ((value, _, uses), domain) = (model.expression(written)?, &model.variable(var).domain);
                let value =
                    (uses == Uses::NOTHING).then(|| Evaluator::new(model, &[], &[]).value(&value).ok()).flatten();
                let error = || {
                    Diagnostic::new(
                        written.span(),
                        format!("`{name}` is never `{written}`: its type is {}", model.show_domain(domain)),
                    )
                };
                state[var.index()] = Some(value.filter(|value| domain.contains(value)).ok_or_else(|| vec![error()])?);
            }
            if let Some(unset) = read.iter().find(|var| state[var.index()].is_none()) {
                let error =
                    Diagnostic::new(self.span, format!("this run gives `{}` no value", model.variable(*unset).name));
                return Err(vec![error.help("the first step sets every variable that the entry reads")]);
            }
            steps.push(state.iter().map(|value| value.clone().unwrap_or(Value::Bool(false))).collect());
        }
        Ok(Trace { steps, loop_start: Some(self.loop_start), drifting: Vec::new() })
    }
}
