//! `specpat-smv`, which stands in for the NuSMV program: its flags, its shell, its output and its exit codes.

mod batch;
mod checks;
mod commands;
mod counts;
mod execute;
mod failure;
mod flags;
mod interpreter;
mod listings;
mod load;
mod properties;
mod settings;
mod shell;
mod simulate;
mod traces;

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use self::failure::{Done, Failure};
use self::interpreter::Interpreter;
use self::shell::{Interruption, Shell};

const BAD_FLAG: u8 = 255;
const BUFFER: usize = 1 << 16;

/// Runs the program on the arguments of this process.
pub fn main() -> ExitCode {
    let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    let flags = match flags::parse(arguments) {
        Ok(flags) => flags,
        Err(message) => {
            anstream::eprintln!("error: {message}");
            return BAD_FLAG.into();
        }
    };
    if flags.help {
        anstream::println!("{}", flags::USAGE);
        return ExitCode::SUCCESS;
    }

    if let Some(model) = flags.settings.get("input_file") {
        // A script could write to the model before it reads it. No output has been promised, so this cannot fail.
        _ = crate::input::protection::protect(Path::new(model));
    }

    let interpreter = Interpreter::new(flags.settings);
    let mut out = BufWriter::with_capacity(BUFFER, io::stdout());
    if flags.script.is_some() || interpreter.settings.is_on("interactive") {
        run_shell(interpreter, flags.script.as_deref(), &mut out)
    } else {
        run_batch(interpreter, &mut out)
    }
}

fn write_banner(out: &mut dyn Write) -> Done {
    Ok(writeln!(out, "*** This is specpat-smv {}, standing in for NuSMV 2.7.0\n", env!("CARGO_PKG_VERSION"))?)
}

fn run_batch(mut interpreter: Interpreter, out: &mut dyn Write) -> ExitCode {
    let outcome = write_banner(out).and_then(|()| interpreter.run_batch(out));
    let flushed = out.flush().map_err(Failure::from);
    if let Err(Failure(error)) = flushed.and(outcome) {
        anstream::eprintln!("{}\n\nAborting batch mode", error.render(&interpreter.sources));
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run_shell(interpreter: Interpreter, script: Option<&Path>, out: &mut dyn Write) -> ExitCode {
    if write_banner(out).is_err() || out.flush().is_err() {
        return ExitCode::FAILURE;
    }

    let mut shell = Shell::new(interpreter, out);
    if let Some(script) = script {
        match shell.run_script(script) {
            Err(Interruption::Quit) => return ExitCode::SUCCESS,
            Err(Interruption::Failed) if shell.quits_on_failure() => return ExitCode::FAILURE,
            Err(Interruption::Failed) | Ok(()) => {}
        }
    }
    shell.interact();
    ExitCode::SUCCESS
}
