//! The runs that an entry says it `accepts` and `rejects`.

use specpat_engine::source::{Diagnostic, Span};
use specpat_engine::syntax::{Expr, Op};

use crate::yaml::{Node, Reader, Value};

#[derive(Debug)]
pub struct Example {
    pub span: Span,
    pub is_accepted: bool,
    /// The names and values that each step sets. The others stay as they were.
    pub steps: Vec<Vec<(Expr, Expr)>>,
    pub loop_start: usize,
}

pub fn read_examples(reader: &mut Reader, list: Option<&Node>, is_accepted: bool) -> Vec<Example> {
    list.map_or(&[][..], Node::items).iter().filter_map(|node| read_example(reader, node, is_accepted)).collect()
}

fn read_example(reader: &mut Reader, node: &Node, is_accepted: bool) -> Option<Example> {
    let mut loop_node = None;
    let step_nodes = match &*node.value {
        Value::Map(pairs) if pairs.iter().any(|(key, _)| key.is("steps")) => {
            let mut fields = reader.fields(node, "a run")?;
            let steps = fields.take("steps")?.items();
            loop_node = fields.take("loop");
            reader.finish(fields, "a run");
            steps
        }
        Value::List(steps) => steps,
        _ => &[],
    };
    let Some(last) = step_nodes.len().checked_sub(1) else {
        let help = "write each run as a list of steps, as in `- [{call: true, open: false}, {open: true}]`";
        return reader.fail(Diagnostic::new(node.span, "this is not a run").help(help));
    };
    let loop_start = loop_node.map_or(Some(last), |node| read_loop(reader, node, last))?;

    let mut steps = Vec::new();
    for step_node in step_nodes {
        let mut step = Vec::new();
        for (name, value) in reader.pairs(step_node, "a step")? {
            step.push((reader.name(name)?, read_value(reader, value, &name.text)?));
        }
        steps.push(step);
    }
    Some(Example { span: node.span, is_accepted, steps, loop_start })
}

fn read_loop(reader: &mut Reader, node: &Node, last: usize) -> Option<usize> {
    if node.is_blank() || node.text().is_some_and(|text| text.text == "null") {
        return Some(last);
    }
    match reader.text(node, "loop")?.text.parse() {
        Ok(start) if start <= last => Some(start),
        _ => reader.fail(Diagnostic::new(node.span, format!("`loop` is the number of a step, from 0 to {last}"))),
    }
}

/// `true` and `false` are read as YAML and JSON write them, so that a reported trace can be pasted in.
fn read_value(reader: &mut Reader, node: &Node, name: &str) -> Option<Expr> {
    match node.text().and_then(|text| text.text.to_lowercase().parse().ok()) {
        Some(truth) => Some(Expr::leaf(Op::Bool(truth), node.span)),
        None => reader.expression(node, name),
    }
}
