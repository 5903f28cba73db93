//! A model that has exactly the given runs.

use super::lasso::{ATOMS, Lasso};

/// An atom, and the positions at which it holds.
type Atom = (char, Vec<usize>);

/// With the runs laid end to end: where each starts, the position after each, and the atoms.
pub fn layout(runs: &[Lasso]) -> (Vec<usize>, Vec<usize>, Vec<Atom>) {
    let mut starts = Vec::new();
    let mut successors = Vec::new();
    for run in runs {
        let first = successors.len();
        starts.push(first);
        successors.extend(first + 1..first + run.steps.len());
        successors.push(first + run.loop_start);
    }

    let steps: Vec<&Vec<char>> = runs.iter().flat_map(|run| &run.steps).collect();
    let positions = |atom| (0..steps.len()).filter(|&position| steps[position].contains(&atom)).collect();
    let atoms = ATOMS.map(|atom| (atom, positions(atom)));

    (starts, successors, atoms.into())
}

fn set(members: &[usize]) -> String {
    let members: Vec<String> = members.iter().map(usize::to_string).collect();
    format!("{{{}}}", members.join(", "))
}

pub fn smv(runs: &[Lasso]) -> String {
    let (starts, successors, atoms) = layout(runs);

    let mut text = format!("MODULE main VAR at : 0..{};\n", successors.len() - 1);
    text += &format!("ASSIGN init(at) := {}; next(at) := case ", set(&starts));
    for (from, to) in successors.iter().enumerate() {
        text += &format!("at = {from} : {to}; ");
    }

    text += "esac;\nDEFINE ";
    for (atom, positions) in &atoms {
        if positions.is_empty() {
            text += &format!("{atom} := FALSE;\n");
        } else {
            text += &format!("{atom} := at in {};\n", set(positions));
        }
    }
    text
}
