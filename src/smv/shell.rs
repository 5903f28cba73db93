//! Reads commands from scripts and from the user.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::time::Instant;

use clap::{CommandFactory, FromArgMatches};

use super::commands::{Command, Line};
use super::session::{Done, Failure, Session};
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
    session: Session,
    out: &'a mut dyn Write,
    grammar: clap::Command,
    /// Line editing and history, where the input is a terminal.
    editor: Option<rustyline::DefaultEditor>,
    history: Vec<String>,
    nesting: usize,
    started: Instant,
}

/// The commands on a line, which `;` separates and `#` ends, unless they are quoted.
fn commands(line: &str) -> Vec<&str> {
    let (mut quote, mut start, mut found) = (None, 0, Vec::new());
    for (at, letter) in line.char_indices() {
        match (quote, letter) {
            (Some(open), _) if open == letter => quote = None,
            (None, '"' | '\'') => quote = Some(letter),
            (None, ';') => found.push(&line[std::mem::replace(&mut start, at + 1)..at]),
            (None, '#') if line[start..at].ends_with(char::is_whitespace) || at == start => {
                return [found, vec![&line[start..at]]].concat();
            }
            _ => {}
        }
    }
    [found, vec![&line[start..]]].concat()
}

fn read_line(editor: &mut Option<rustyline::DefaultEditor>, prompt: &str) -> Option<String> {
    let Some(editor) = editor else {
        let mut line = Vec::new();
        write!(std::io::stdout(), "{prompt}").and_then(|()| std::io::stdout().flush()).ok()?;
        let length = std::io::BufRead::read_until(&mut std::io::stdin().lock(), b'\n', &mut line).ok()?;
        return (length > 0).then(|| String::from_utf8_lossy(&line).into_owned());
    };
    match editor.readline(prompt) {
        Err(rustyline::error::ReadlineError::Interrupted) => Some(String::new()),
        line => line.ok(),
    }
}

impl<'a> Shell<'a> {
    pub fn new(session: Session, out: &'a mut dyn Write) -> Shell<'a> {
        let editor = std::io::stdin().is_terminal().then(|| rustyline::DefaultEditor::new().ok()).flatten();
        Shell {
            session,
            out,
            grammar: Line::command(),
            editor,
            history: Vec::new(),
            nesting: 0,
            started: Instant::now(),
        }
    }

    pub fn quits_on_failure(&self) -> bool {
        self.session.settings.is_on("on_failure_script_quits")
    }

    fn reported(&mut self, result: Done) -> Result<(), Interruption> {
        let flushed = self.out.flush().map_err(Failure::from);
        result.and(flushed).map_err(|Failure(error)| {
            anstream::eprintln!("{}", error.render(&self.session.sources));
            Interruption::Failed
        })
    }

    pub fn run_script(&mut self, path: &Path) -> Result<(), Interruption> {
        let file = match input::read(path, &mut self.session.sources) {
            Ok((file, _)) if self.nesting < MAX_NESTING => file,
            Ok(_) => return self.reported(Err(format!("`{}` runs itself again and again", path.display()).into())),
            Err(error) => return self.reported(Err(error.into())),
        };
        let text = self.session.sources.text(file).clone();
        self.nesting += 1;
        let result = (1..).zip(text.lines()).try_for_each(|(number, line)| {
            self.run_line(line).inspect_err(|interruption| {
                if let Interruption::Failed = interruption {
                    anstream::eprintln!("aborting 'source {0}' at {0}:{number}", path.display());
                }
            })
        });
        self.nesting -= 1;
        result
    }

    /// Takes commands until `quit` or the end of the input.
    pub fn interact(&mut self) {
        while let Some(line) = read_line(&mut self.editor, PROMPT) {
            self.editor.iter_mut().for_each(|editor| _ = editor.add_history_entry(&line));
            self.history.push(line.trim().to_string());
            if let Err(Interruption::Quit) = self.run_line(&line) {
                return;
            }
        }
    }

    fn run_line(&mut self, line: &str) -> Result<(), Interruption> {
        commands(line)
            .into_iter()
            .filter(|command| !command.trim().is_empty())
            .try_for_each(|command| self.run_command(command))
    }

    fn run_command(&mut self, text: &str) -> Result<(), Interruption> {
        // A backslash is an ordinary character here, as in a Windows path.
        let Some(words) = shlex::split(&text.trim().replace('\\', "\\\\")) else {
            return self.reported(Err("a quote is not closed".into()));
        };
        let result = match self
            .grammar
            .try_get_matches_from_mut(&words)
            .and_then(|found| Line::from_arg_matches(&found))
        {
            Err(error) if error.kind() == clap::error::ErrorKind::InvalidSubcommand => {
                let advice = specpat_engine::spelling::did_you_mean(
                    &words[0],
                    self.grammar.get_subcommands().map(clap::Command::get_name),
                );
                Err(format!(
                    "unknown command '{}'; {}",
                    words[0],
                    advice.as_deref().unwrap_or("`help` lists the commands")
                )
                .into())
            }
            Err(error) if error.use_stderr() => Err(error.to_string().trim_start_matches("error: ").trim_end().into()),
            Err(help) => write!(self.out, "{help}").map_err(Failure::from),
            Ok(Line { command }) => match command {
                Command::Quit { .. } => return Err(Interruption::Quit),
                Command::Source { file } => return self.run_script(&file),
                Command::Time => writeln!(self.out, "elapse: {:.2} seconds", self.started.elapsed().as_secs_f64())
                    .map_err(Failure::from),
                Command::History => (1..)
                    .zip(&self.history)
                    .try_for_each(|(number, line)| writeln!(self.out, "{number}\t{line}"))
                    .map_err(Failure::from),
                command => self.session.execute(&command, &mut |prompt| read_line(&mut self.editor, prompt), self.out),
            },
        };
        self.reported(result)
    }
}
