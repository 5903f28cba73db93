//! Walks through the model step by step.

use std::io::{self, Write};

use specpat_engine::Move;
use specpat_engine::model::{Formula, Model, Trace, Value};
use specpat_engine::syntax::ast::Role;

use super::commands::{ChoiceOptions, PickState, Simulate};
use super::failure::Done;
use super::interpreter::{Interpreter, Loaded, StateLabel};
use super::listings::write_state;
use super::traces::{ALL_STATES, Plugin, StoredTrace, TraceKind};

/// An interactive choice offers at most this many states.
const MAX_OFFERED: usize = 200;

const NO_CURRENT_STATE: &str = "there is no current state; use `pick_state` first";

/// Reads the user's answer to a prompt.
pub type Ask<'a> = &'a mut dyn FnMut(&str) -> Option<String>;

impl Interpreter {
    /// A move from the state `from`, or a start without one. It is `None` if the constraint leaves no move.
    fn choose(
        &mut self,
        from: Option<&[Value]>,
        constraint: Option<&Formula>,
        options: &ChoiceOptions,
        ask: Ask<'_>,
        out: &mut dyn Write,
    ) -> Done<Option<Move>> {
        let checker = &mut self.go()?.checker;
        let seed = options.random.then(|| fastrand::u64(..));
        let limit = if options.interactive { MAX_OFFERED + 1 } else { 1 };
        let mut moves = checker.stepper(seed).moves(from, constraint, limit)?;
        if !options.interactive || moves.is_empty() {
            return Ok(moves.pop());
        }
        if moves.len() > MAX_OFFERED {
            let message = format!("there are more than {MAX_OFFERED} choices; narrow them down with `-c CONSTRAINT`");
            return Err(message.into());
        }

        offer(checker.model(), &moves, out)?;
        let number = ask_for_number(moves.len(), ask)?;
        writeln!(out, "\nChosen state is: {number}")?;
        Ok(Some(moves.swap_remove(number)))
    }

    pub fn pick_state(&mut self, command: &PickState, ask: Ask<'_>, out: &mut dyn Write) -> Done {
        command.choice.seed_randomness();
        let constraint = match &command.choice.constraint {
            Some(text) => Some(self.constraint(text, false)?),
            None => None,
        };
        let start = self.choose(None, constraint.as_ref(), &command.choice, ask, out)?;
        let start = start.ok_or("no initial state satisfies the constraints")?;

        let loaded = self.go()?;
        let index = loaded.traces.len();
        loaded.store_simulation(index, vec![start.to]);
        if command.verbose {
            self.write_trace(index, Some(Plugin::Changes), ALL_STATES, out)?;
        }
        Ok(())
    }

    pub fn simulate(&mut self, command: &Simulate, ask: Ask<'_>, out: &mut dyn Write) -> Done {
        command.choice.seed_randomness();
        let constraint = match (&command.choice.constraint, &command.transition) {
            (Some(text), _) => Some(self.constraint(text, true)?),
            (None, Some(text)) => Some(self.constraint(text, false)?),
            (None, None) => None,
        };
        let default_steps = self.settings.number_or_default("default_simulation_steps");
        let steps = command.steps.or(command.count).unwrap_or(default_steps);

        let Loaded { traces, current, .. } = self.go()?;
        let mut start = current.ok_or(NO_CURRENT_STATE)?;
        let StoredTrace { trace, kind } = &traces[start.trace];
        let mut run: Vec<_> = trace.steps.iter().take(start.step + 1).collect();
        // Going on from the middle of a trace, or from a counterexample, must not change that trace.
        if *kind != TraceKind::Simulation || run.len() < trace.steps.len() {
            start.trace = traces.len();
        }

        writeln!(out, "********  Simulation Starting From State {start}   ********")?;
        for taken in 0..steps {
            let last = run.last_mut().expect("a run has a first step");
            let Some(Move { from, to }) = self.choose(Some(last), constraint.as_ref(), &command.choice, ask, out)?
            else {
                writeln!(out, "No future state exists: simulation stopped at step {taken}.")?;
                break;
            };
            // The state that is left gains the inputs of the move.
            *last = from;
            run.push(to);
        }
        self.go()?.store_simulation(start.trace, run);

        if command.verbose || command.print {
            let plugin = if command.verbose { Plugin::Everything } else { Plugin::Changes };
            self.write_trace(start.trace, Some(plugin), start.step..usize::MAX, out)?;
        }
        Ok(())
    }

    /// `label` is a trace's number and a state's, such as `2.5`.
    pub fn goto_state(&mut self, label: &str, out: &mut dyn Write) -> Done {
        let loaded = self.go()?;
        let state = loaded.labelled(label).ok_or_else(|| format!("there is no state {label}"))?;
        loaded.current = Some(state);
        self.print_current_state(true, out)
    }

    pub fn print_current_state(&mut self, verbose: bool, out: &mut dyn Write) -> Done {
        let Loaded { checker, traces, current, .. } = self.go()?;
        let current = current.ok_or(NO_CURRENT_STATE)?;
        writeln!(out, "Current state is {current}")?;
        if verbose {
            write_state(checker.model(), &traces[current.trace].trace.steps.state(current.step), "", out)?;
        }
        Ok(())
    }
}

impl Loaded {
    /// Makes `steps` the trace at `index`, which may be a new one, and its last state the current one.
    fn store_simulation(&mut self, index: usize, steps: Vec<Vec<Value>>) {
        self.current = Some(StateLabel { trace: index, step: steps.len() - 1 });

        let trace = Trace::new(self.checker.model().signature().clone(), steps, None);
        let stored = StoredTrace { trace, kind: TraceKind::Simulation };
        match self.traces.get_mut(index) {
            Some(earlier) => *earlier = stored,
            None => self.traces.push(stored),
        }
    }

    /// The state with this label. The last of a lasso is the one where its loop starts.
    fn labelled(&self, label: &str) -> Option<StateLabel> {
        let index = |number: &str| number.parse::<usize>().ok()?.checked_sub(1);
        let (trace, state) = label.split_once('.')?;
        let trace = index(trace)?;
        let moves = index(state)?;

        let run = &self.traces.get(trace)?.trace;
        if moves > run.moves() {
            return None;
        }
        Some(StateLabel { trace, step: run.step_at(moves)? })
    }
}

impl ChoiceOptions {
    fn seed_randomness(&self) {
        if let Some(seed) = self.seed {
            fastrand::seed(seed);
        }
    }
}

fn offer(model: &Model, moves: &[Move], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n***************  AVAILABLE STATES  *************")?;
    for (number, step) in moves.iter().enumerate() {
        writeln!(out, "\n  ================= State =================\n  {number}) -------------------------")?;
        write_state(model, &step.to, "  ", out)?;
        for (variable, value) in model.variables().iter().zip(&step.from) {
            if variable.role == Role::Input {
                writeln!(out, "  {} = {}", variable.name, model.show(value))?;
            }
        }
    }
    writeln!(out)?;
    out.flush()
}

/// Asks until the answer is a number below `count`. If there is only one, an empty answer takes it.
fn ask_for_number(count: usize, ask: Ask<'_>) -> Done<usize> {
    let prompt = format!("Choose a state from the above (0-{}): ", count - 1);
    loop {
        let answer = ask(&prompt).ok_or("no state was chosen")?;
        match answer.trim().parse() {
            Ok(number) if number < count => return Ok(number),
            _ if count == 1 && answer.trim().is_empty() => return Ok(0),
            _ => {}
        }
    }
}
