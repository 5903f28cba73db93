//! Traces for waveform viewers. Each has a scope of its own, and a step takes one unit of time.

use std::io::{self, Write};

use crate::report::{Cell, Consistency, ReportView, Run};

struct Signal {
    name: String,
    values: Vec<Cell>,
}

/// A viewer splits at white space, and takes a word that starts with `$` for a command.
fn word(text: &str) -> String {
    let word: String = text
        .chars()
        .map(|letter| if letter.is_ascii_graphic() && !"$\\".contains(letter) { letter } else { '_' })
        .collect();
    if word.is_empty() { "-".to_string() } else { word }
}

fn signals(run: &Run) -> Vec<Signal> {
    let columns = [&run.steps, &run.inputs, &run.conditions].into_iter().flat_map(|table| {
        table
            .names
            .iter()
            .enumerate()
            .map(|(at, name)| (name.to_string(), table.rows.iter().map(|row| row[at].clone()).collect()))
    });
    let steps = 0..run.steps.rows.len();
    let in_loop = run
        .loop_start
        .map(|start| ("(loop)".to_string(), steps.clone().map(|step| Cell::Bool(step >= start)).collect()));
    let marks = run.marks.iter().map(|mark| {
        (format!("({})", mark.kind.label()), steps.clone().map(|step| Cell::Bool(step == mark.step)).collect())
    });
    // Brackets after a name would select bits.
    columns
        .chain(in_loop)
        .chain(marks)
        .map(|(name, values)| Signal { name: word(&name).replace('[', "(").replace(']', ")"), values })
        .collect()
}

pub fn write(report: &ReportView<'_>, out: &mut dyn Write) -> io::Result<()> {
    let problems = report
        .problems
        .iter()
        .filter_map(|problem| Some((crate::report::json::name_of(problem.kind), problem.trace.as_ref()?)));
    let results =
        report.results.iter().flat_map(|finding| finding.runs().map(|run| (finding.subject().id.clone(), run)));
    let witness = match report.overall.consistency {
        Some(Consistency::Witness(run)) => Some(("witness".to_string(), &**run)),
        _ => None,
    };
    writeln!(out, "$version specpat $end\n$timescale 1 s $end")?;
    let (mut all, mut scopes) = (Vec::new(), rustc_hash::FxHashMap::<String, usize>::default());
    for (name, run) in problems.chain(results).chain(witness) {
        let uses = scopes.entry(word(&name)).and_modify(|uses| *uses += 1).or_insert(1);
        writeln!(
            out,
            "$scope module {}{} $end",
            word(&name),
            if *uses > 1 { format!("({uses})") } else { String::new() }
        )?;
        for signal in signals(run) {
            let kind = match signal.values.first() {
                _ if !signal
                    .values
                    .windows(2)
                    .all(|pair| std::mem::discriminant(&pair[0]) == std::mem::discriminant(&pair[1])) =>
                {
                    "string 1"
                }
                Some(Cell::Bool(_)) => "wire 1",
                Some(Cell::Int(_)) => "integer 64",
                _ => "string 1",
            };
            writeln!(out, "$var {kind} v{} {} $end", all.len(), signal.name)?;
            all.push((all.len(), kind, signal.values));
        }
        writeln!(out, "$upscope $end")?;
    }
    writeln!(out, "$enddefinitions $end")?;
    for step in 0.. {
        writeln!(out, "#{step}")?;
        for (code, kind, values) in
            all.iter().filter(|(.., values)| step == 0 || values.get(step) != values.get(step - 1))
        {
            match (values.get(step), *kind) {
                (value, "string 1") => {
                    writeln!(out, "s{} v{code}", word(&value.map(Cell::to_string).unwrap_or_default()))
                }
                (Some(Cell::Bool(truth)), _) => writeln!(out, "{}v{code}", u8::from(*truth)),
                (Some(Cell::Int(number)), _) => writeln!(out, "b{number:b} v{code}"),
                (_, kind) => writeln!(out, "{}v{code}", if kind == "wire 1" { "x" } else { "bx " }),
            }?;
        }
        all.retain(|(.., values)| step < values.len());
        if all.is_empty() {
            break;
        }
    }
    Ok(())
}
