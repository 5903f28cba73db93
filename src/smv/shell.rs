//! Reads commands from scripts and from the user.

use std::io::{self, BufRead, IsTerminal, Write};
use std::path::Path;
use std::time::Instant;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use specpat_engine::spelling::did_you_mean;

use super::commands::{ShellCommand, ShellLine};
use super::failure::{Done, Failure};
use super::interpreter::Interpreter;
use crate::input;

const PROMPT: &str = "NuSMV > ";
const MAX_NESTING: usize = 32;

/// What ends a line of commands early.
pub enum Interruption {
    Quit,
    /// The error has been printed.
    Failed,
}

pub struct Shell<'a> {
    interpreter: Interpreter,
    out: &'a mut dyn Write,
    grammar: clap::Command,
    /// Line editing and history, where the input is a terminal.
    editor: Option<DefaultEditor>,
    history: Vec<String>,
    /// The number of scripts that are running.
    nesting: usize,
    started: Instant,
}

/// The commands on a line, which `;` separates and `#` ends, unless they are quoted.
fn commands(line: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut quote = None;
    let mut start = 0;
    let mut end = line.len();
    for (at, letter) in line.char_indices() {
        match (quote, letter) {
            (Some(open), _) if open == letter => quote = None,
            (None, '"' | '\'') => quote = Some(letter),
            (None, ';') => {
                found.push(&line[start..at]);
                start = at + 1;
            }
            (None, '#') if at == start || line[..at].ends_with(char::is_whitespace) => {
                end = at;
                break;
            }
            _ => {}
        }
    }
    found.push(&line[start..end]);
    found
}

/// The next line of input, or `None` at its end.
fn read_line(editor: &mut Option<DefaultEditor>, prompt: &str) -> Option<String> {
    if let Some(editor) = editor {
        return match editor.readline(prompt) {
            Err(ReadlineError::Interrupted) => Some(String::new()),
            line => line.ok(),
        };
    }

    write!(io::stdout(), "{prompt}").ok()?;
    io::stdout().flush().ok()?;
    let mut line = Vec::new();
    io::stdin().lock().read_until(b'\n', &mut line).ok()?;
    if line.is_empty() { None } else { Some(String::from_utf8_lossy(&line).into_owned()) }
}

impl<'a> Shell<'a> {
    pub fn new(interpreter: Interpreter, out: &'a mut dyn Write) -> Shell<'a> {
        let editor = if io::stdin().is_terminal() { DefaultEditor::new().ok() } else { None };
        let grammar = ShellLine::command();
        Shell { interpreter, out, grammar, editor, history: Vec::new(), nesting: 0, started: Instant::now() }
    }

    pub fn quits_on_failure(&self) -> bool {
        self.interpreter.settings.is_on("on_failure_script_quits")
    }

    /// Takes commands until `quit` or the end of the input.
    pub fn interact(&mut self) {
        // The commands may come from a file. This program promises no output in advance, so this cannot fail.
        _ = input::protection::protect(Path::new("/dev/stdin"));

        while let Some(line) = read_line(&mut self.editor, PROMPT) {
            if let Some(editor) = &mut self.editor {
                _ = editor.add_history_entry(&line);
            }
            self.history.push(line.trim().to_string());

            if let Err(Interruption::Quit) = self.run_line(&line) {
                return;
            }
        }
    }

    /// Runs the commands in a file, up to the first that fails.
    pub fn run_script(&mut self, path: &Path) -> Result<(), Interruption> {
        let file = match input::read(path, &mut self.interpreter.sources) {
            Ok((file, _)) => file,
            Err(error) => return self.reported(Err(error.into())),
        };
        if self.nesting >= MAX_NESTING {
            return self.reported(Err(format!("`{}` runs itself again and again", path.display()).into()));
        }

        let text = self.interpreter.sources.text(file).clone();
        self.nesting += 1;
        let outcome = self.run_lines(&text, path);
        self.nesting -= 1;
        outcome
    }

    fn run_lines(&mut self, text: &str, path: &Path) -> Result<(), Interruption> {
        for (number, line) in (1..).zip(text.lines()) {
            let outcome = self.run_line(line);
            if let Err(Interruption::Failed) = outcome {
                anstream::eprintln!("aborting 'source {0}' at {0}:{number}", path.display());
            }
            outcome?;
        }
        Ok(())
    }

    fn run_line(&mut self, line: &str) -> Result<(), Interruption> {
        for command in commands(line) {
            if !command.trim().is_empty() {
                self.run_command(command)?;
            }
        }
        Ok(())
    }

    fn run_command(&mut self, text: &str) -> Result<(), Interruption> {
        // A backslash is an ordinary character here, as in a Windows path.
        let Some(words) = shlex::split(&text.trim().replace('\\', "\\\\")) else {
            return self.reported(Err("a quote is not closed".into()));
        };
        let matches = self.grammar.try_get_matches_from_mut(&words);
        let command = match matches.and_then(|matches| ShellLine::from_arg_matches(&matches)) {
            Ok(ShellLine { command }) => command,
            Err(error) => {
                let outcome = self.help_or_refuse(&error, &words);
                return self.reported(outcome);
            }
        };

        let outcome = match command {
            ShellCommand::Quit { .. } => return Err(Interruption::Quit),
            ShellCommand::Source { file } => return self.run_script(&file),
            ShellCommand::Model(command) => {
                let mut ask = |prompt: &str| read_line(&mut self.editor, prompt);
                self.interpreter.execute(&command, &mut ask, self.out)
            }
            ShellCommand::Set { name: Some(name), value } => {
                self.interpreter.settings.set(&name, &value).map_err(Failure::from)
            }
            ShellCommand::Set { name: None, .. } => self.show_settings(),
            ShellCommand::Unset { names } => {
                for name in names {
                    self.interpreter.settings.unset(&name);
                }
                Ok(())
            }
            ShellCommand::Echo { words } => self.say(&words.join(" ")),
            ShellCommand::Time => self.say(&format!("elapse: {:.2} seconds", self.started.elapsed().as_secs_f64())),
            ShellCommand::History => self.show_history(),
        };
        self.reported(outcome)
    }

    /// Answers words that are no command to carry out. To clap, a request for help is an error too.
    fn help_or_refuse(&mut self, error: &clap::Error, words: &[String]) -> Done {
        if error.kind() == ErrorKind::InvalidSubcommand {
            let advice = did_you_mean(&words[0], self.grammar.get_subcommands().map(clap::Command::get_name));
            let advice = advice.as_deref().unwrap_or("`help` lists the commands");
            return Err(format!("unknown command '{}'; {advice}", words[0]).into());
        }
        if error.use_stderr() {
            return Err(error.to_string().trim_start_matches("error: ").trim_end().into());
        }
        Ok(write!(self.out, "{error}")?)
    }

    fn say(&mut self, line: &str) -> Done {
        Ok(writeln!(self.out, "{line}")?)
    }

    fn show_settings(&mut self) -> Done {
        for (name, value) in self.interpreter.settings.all() {
            writeln!(self.out, "{name:50}\"{value}\"")?;
        }
        Ok(())
    }

    fn show_history(&mut self) -> Done {
        for (number, line) in (1..).zip(&self.history) {
            writeln!(self.out, "{number}\t{line}")?;
        }
        Ok(())
    }

    /// Ends a command: flushes its output, and prints its error.
    fn reported(&mut self, outcome: Done) -> Result<(), Interruption> {
        let flushed = self.out.flush().map_err(Failure::from);
        if let Err(Failure(error)) = outcome.and(flushed) {
            anstream::eprintln!("{}", error.render(&self.interpreter.sources));
            return Err(Interruption::Failed);
        }
        Ok(())
    }
}
