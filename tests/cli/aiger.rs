//! `aiger`. The test reads the binary AIGER format and simulates the circuit.

use crate::Folder;
use crate::limits::COUNTER;

/// A literal is twice its variable, plus one if it is negated. Variable 0 is false; inputs, latches and gates follow.
struct Circuit {
    inputs: usize,
    /// The literal of the next value of each latch.
    latches: Vec<usize>,
    output: usize,
    gates: Vec<[usize; 2]>,
}

/// Takes a line of text off `bytes`, and returns the numbers in it.
fn take_line(bytes: &mut &[u8]) -> Vec<usize> {
    let end = bytes.iter().position(|&byte| byte == b'\n').unwrap();
    let line = String::from_utf8_lossy(&bytes[..end]);
    *bytes = &bytes[end + 1..];
    line.split(' ').filter_map(|word| word.parse().ok()).collect()
}

/// Takes a number off `bytes`. It has seven bits to a byte, the lowest first, and a high bit says that more follow.
fn take_number(bytes: &mut &[u8]) -> usize {
    let byte = bytes[0];
    *bytes = &bytes[1..];
    if byte < 0x80 { usize::from(byte) } else { usize::from(byte & 0x7f) | take_number(bytes) << 7 }
}

fn value_of(literal: usize, values: &[bool]) -> bool {
    values[literal / 2] != (literal % 2 == 1)
}

impl Circuit {
    fn read(mut bytes: &[u8]) -> Circuit {
        let [last_variable, inputs, latch_count, 1, _] = take_line(&mut bytes)[..] else {
            panic!("the header should announce one output")
        };
        let latches = (0..latch_count).map(|_| take_line(&mut bytes)[0]).collect();
        let output = take_line(&mut bytes)[0];

        let mut gates = Vec::new();
        for variable in 1 + inputs + latch_count..=last_variable {
            let left = 2 * variable - take_number(&mut bytes);
            let right = left - take_number(&mut bytes);
            gates.push([left, right]);
        }
        Circuit { inputs, latches, output, gates }
    }

    /// The first of `steps` at which the output is true, while every input stays false.
    fn first_bad_step(&self, steps: usize) -> Option<usize> {
        let mut state = vec![false; self.latches.len()];
        for step in 0..steps {
            let mut values = vec![false; 1 + self.inputs];
            values.extend(state);
            for &[left, right] in &self.gates {
                values.push(value_of(left, &values) && value_of(right, &values));
            }

            if value_of(self.output, &values) {
                return Some(step);
            }
            state = self.latches.iter().map(|&next| value_of(next, &values)).collect();
        }
        None
    }
}

#[test]
fn the_output_first_becomes_true_where_the_property_fails() {
    let folder = Folder::with(&[("m.smv", COUNTER)]);

    assert_eq!(folder.specpat(&["aiger", "m.smv", "--property", "1", "--output", "m.aig"]).code, 0);

    let circuit = Circuit::read(&std::fs::read(folder.0.path().join("m.aig")).unwrap());
    assert_eq!(circuit.first_bad_step(40), Some(20));
}

#[test]
fn a_property_that_no_single_run_can_refute_is_refused() {
    let folder = Folder::with(&[("m.smv", COUNTER)]);

    assert_eq!(folder.specpat(&["aiger", "m.smv", "--property", "0", "--output", "m.aig"]).code, 2);
}
