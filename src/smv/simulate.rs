//! Walks through the model step by step.

use std::io::Write;

use specpat_engine::Move;
use specpat_engine::model::{Formula, Trace, Value};

use super::commands::{Choice, PickState, Simulate};
use super::listings::write_state;
use super::session::{Done, Loaded, Session};
use super::traces::{Plugin, SIMULATION, Stored};

/// An interactive choice offers at most this many states.
const MAX_OFFERED: usize = 200;

const NO_CURRENT_STATE: &str = "there is no current state; use `pick_state` first";

/// Reads the user's answer to a prompt.
pub type Ask<'a> = &'a mut dyn FnMut(&str) -> Option<String>;

impl Session {
    fn choose(
        &mut self,
        from: Option<&[Value]>,
        constraint: Option<&Formula>,
        choice: &Choice,
        ask: Ask<'_>,
        out: &mut dyn Write,
    ) -> Done<Option<Move>> {
        let checker = &mut self.go()?.checker;
        let seed = choice.random.then(|| fastrand::u64(..));
        let mut moves =
            checker.stepper(seed).moves(from, constraint, if choice.interactive { MAX_OFFERED + 1 } else { 1 })?;
        if !choice.interactive || moves.is_empty() {
            return Ok(moves.pop());
        }
        if moves.len() > MAX_OFFERED {
            return Err(
                format!("there are more than {MAX_OFFERED} choices; narrow them down with `-c CONSTRAINT`").into()
            );
        }
        let model = checker.model();
        writeln!(out, "\n***************  AVAILABLE STATES  *************")?;
        for (number, step) in moves.iter().enumerate() {
            writeln!(out, "\n  ================= State =================\n  {number}) -------------------------")?;
            write_state(model, &step.to, "  ", out)?;
            let inputs = model
                .variables()
                .iter()
                .zip(&step.from)
                .filter(|(variable, _)| variable.role == specpat_engine::syntax::ast::Role::Input);
            inputs
                .into_iter()
                .try_for_each(|(variable, value)| writeln!(out, "  {} = {}", variable.name, model.show(value)))?;
        }
        writeln!(out)?;
        out.flush()?;
        loop {
            let answer = ask(&format!("Choose a state from the above (0-{}): ", moves.len() - 1))
                .ok_or("no state was chosen")?;
            let only = (moves.len() == 1 && answer.trim().is_empty()).then_some(0);
            if let Some(number) = answer.trim().parse().ok().filter(|&number| number < moves.len()).or(only) {
                writeln!(out, "\nChosen state is: {number}")?;
                return Ok(Some(moves.swap_remove(number)));
            }
        }
    }

    pub fn pick_state(&mut self, command: &PickState, ask: Ask<'_>, out: &mut dyn Write) -> Done {
        command.choice.seed.into_iter().for_each(fastrand::seed);
        let constraint = command.choice.constraint.as_ref().map(|text| self.constraint(text, false)).transpose()?;
        let start = self
            .choose(None, constraint.as_ref(), &command.choice, ask, out)?
            .ok_or("no initial state satisfies the constraints")?;
        let Loaded { checker, traces, current, .. } = self.go()?;
        let index = traces.len();
        traces.push(Stored {
            trace: Trace::new(checker.model().signature().clone(), vec![start.to], None),
            description: SIMULATION,
        });
        *current = Some((index, 0));
        if command.verbose { self.write_trace(index, Some(Plugin::Changes), None, out) } else { Ok(()) }
    }

    pub fn simulate(&mut self, command: &Simulate, ask: Ask<'_>, out: &mut dyn Write) -> Done {
        command.choice.seed.into_iter().for_each(fastrand::seed);
        let constraints = [(&command.choice.constraint, true), (&command.transition, false)];
        let constraint = constraints
            .into_iter()
            .find_map(|(text, about_next)| Some(self.constraint(text.as_ref()?, about_next)))
            .transpose()?;
        let steps = command.steps.or(command.count).or(self.settings.number("default_simulation_steps")).unwrap_or(1);
        let Loaded { traces, current, .. } = self.go()?;
        let (mut index, first) = current.ok_or(NO_CURRENT_STATE)?;
        let mut run = traces[index].trace.steps[..=first].to_vec();
        // Going on from the middle of a trace, or from a counterexample, must not change that trace.
        if traces[index].description != SIMULATION || first + 1 < traces[index].trace.steps.len() {
            index = traces.len();
        }
        writeln!(out, "********  Simulation Starting From State {}.{}   ********", index + 1, first + 1)?;
        for taken in 0..steps {
            let Some(Move { from, to }) =
                self.choose(run.last().map(Vec::as_slice), constraint.as_ref(), &command.choice, ask, out)?
            else {
                writeln!(out, "No future state exists: simulation stopped at step {taken}.")?;
                break;
            };
            run.splice(run.len() - 1.., [from, to]);
        }
        let Loaded { checker, traces, current, .. } = self.go()?;
        *current = Some((index, run.len() - 1));
        traces.splice(
            index..traces.len().min(index + 1),
            [Stored { trace: Trace::new(checker.model().signature().clone(), run, None), description: SIMULATION }],
        );
        let plugin = [(command.verbose, Plugin::Everything), (command.print, Plugin::Changes)]
            .into_iter()
            .find(|(is_chosen, _)| *is_chosen);
        plugin.map_or(Ok(()), |(_, plugin)| self.write_trace(index, Some(plugin), Some(first..usize::MAX), out))
    }

    /// `label` is a trace's number and a state's, such as `2.5`.
    pub fn goto_state(&mut self, label: &str, out: &mut dyn Write) -> Done {
        let Loaded { traces, current, .. } = self.go()?;
        let index = |text: &str| text.parse::<usize>().ok()?.checked_sub(1);
        let place = label.split_once('.').and_then(|(trace, step)| {
            let (number, step) = (index(trace)?, index(step)?);
            let trace = &traces.get(number)?.trace;
            Some((
                number,
                if step == trace.steps.len() { trace.loop_start? } else { trace.steps.get(step).map(|_| step)? },
            ))
        });
        *current = Some(place.ok_or(format!("there is no state {label}"))?);
        self.print_current_state(true, out)
    }

    pub fn print_current_state(&mut self, verbose: bool, out: &mut dyn Write) -> Done {
        let Loaded { checker, traces, current, .. } = self.go()?;
        let (index, step) = current.ok_or(NO_CURRENT_STATE)?;
        writeln!(out, "Current state is {}.{}", index + 1, step + 1)?;
        if verbose {
            write_state(checker.model(), &traces[index].trace.steps[step], "", out)?;
        }
        Ok(())
    }
}
