//! `specpat-smv`, which stands in for the NuSMV program: its flags, its shell, its output and its exit codes.

mod checks;
mod commands;
mod execute;
mod flags;
mod listings;
mod load;
mod session;
mod settings;
mod shell;
mod simulate;
mod traces;

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use specpat_engine::model::Logic;

use self::checks::Method;
use self::execute::{ALL_KINDS, to_file};
use self::session::{Done, Failure, Session, warn};
use self::shell::{Interruption, Shell};

const BAD_FLAG: u8 = 255;

/// The setting that skips each kind of property.
const IGNORE: [&str; 5] = ["ignore_spec", "ignore_compute", "ignore_ltlspec", "ignore_pslspec", "ignore_invar"];

pub fn main() -> ExitCode {
    let flags = match flags::parse(std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()))
    {
        Ok(flags) if !flags.help => flags,
        Ok(_) => {
            anstream::println!("{}", flags::USAGE);
            return ExitCode::SUCCESS;
        }
        Err(message) => {
            anstream::eprintln!("error: {message}");
            return BAD_FLAG.into();
        }
    };
    let (mut session, mut out) = (Session::new(flags.settings), BufWriter::with_capacity(1 << 16, std::io::stdout()));
    let banner = writeln!(out, "*** This is specpat-smv {}, standing in for NuSMV 2.7.0\n", env!("CARGO_PKG_VERSION"));
    if flags.script.is_none() && !session.settings.is_on("interactive") {
        let result = banner.map_err(Failure::from).and_then(|()| batch(&mut session, &mut out));
        let Err(Failure(error)) = out.flush().map_err(Failure::from).and(result) else { return ExitCode::SUCCESS };
        anstream::eprintln!("{}\n\nAborting batch mode", error.render(&session.sources));
        return ExitCode::FAILURE;
    }
    if banner.and_then(|()| out.flush()).is_err() {
        return ExitCode::FAILURE;
    }
    let mut shell = Shell::new(session, &mut out);
    match flags.script.map_or(Ok(()), |script| shell.run_script(&script)) {
        Err(Interruption::Failed) if shell.quits_on_failure() => return ExitCode::FAILURE,
        Err(Interruption::Quit) => {}
        _ => shell.interact(),
    }
    ExitCode::SUCCESS
}

fn batch(session: &mut Session, out: &mut dyn Write) -> Done {
    session.go()?;
    if session.settings.is_on("list_properties") {
        return session.show_properties(|_, _| true, out);
    }
    if session.settings.is_on("check_fsm") {
        session.check_fsm(out)?;
    }
    let kinds: Vec<_> = ALL_KINDS.into_iter().filter(|&kind| !session.settings.is_on(IGNORE[kind as usize])).collect();
    let mut numbers =
        session.settings.number("prop_no").map_or_else(|| session.unchecked(&kinds), |number| Ok(vec![number]))?;
    let mut method = Method::Complete;
    if session.settings.is_on("bmc_mode") {
        method = Method::Classic(session.settings.number("bmc_length").unwrap_or_default());
        let entries = &session.go()?.entries;
        let branches = |at: &mut usize| {
            entries.get(*at).is_some_and(|entry| matches!(entry.property.formula.logic(), Logic::Ctl | Logic::Compute))
        };
        if let skipped @ 1.. = numbers.extract_if(.., branches).count() {
            warn(format!("-bmc skips {skipped} CTL or COMPUTE properties."));
        }
    }
    session.check(&numbers, method, out)?;
    if session.settings.is_on("print_reachable") {
        session.show_reachable(out)?;
    }
    match session.settings.get("output_order_file").map(std::path::PathBuf::from) {
        Some(path) => to_file(&path, |out| session.write_order(out)),
        None => Ok(()),
    }
}
