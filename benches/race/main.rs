//! Races specpat on its own model families: against NuSMV, and on wide circuits against ABC, where those are on the PATH.
//!
//! `cargo bench --bench race [-- FILTER]`. The models are left in `target/tmp/race`.

mod families;
mod measure;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use self::families::Entry;
use self::measure::{LIMIT, Measurement, measure};

const SPECPAT: &str = env!("CARGO_BIN_EXE_specpat");

/// NuSMV is charged for the best of these on each model.
const NUSMV_FLAGS: [&[&str]; 4] = [&["-dynamic", "-coi", "-df"], &["-dynamic"], &["-coi"], &[]];

/// The numbers of properties that hold and that fail.
type Tally = (usize, usize);

struct Race {
    scratch: PathBuf,
    /// Each speed-up, under the name of its group.
    ratios: Vec<(&'static str, f64)>,
    disagreements: usize,
}

fn tally(run: &Measurement, holds: &[&str], fails: &[&str]) -> Option<Tally> {
    let count =
        |marks: &[&str]| run.output.as_ref().map(|output| marks.iter().map(|mark| output.matches(mark).count()).sum());
    Some((count(holds)?, count(fails)?))
}

fn cells(run: &Measurement) -> String {
    format!("{}{:.3} | {:.3} | {}", if run.output.is_some() { "" } else { ">" }, run.wall, run.cpu, run.megabytes)
}

impl Race {
    fn write(&self, entry: &Entry) -> std::io::Result<PathBuf> {
        let path = self.scratch.join(format!("{}.smv", entry.name));
        std::fs::write(&path, &entry.text).map(|()| path)
    }

    fn ours(&self, path: &Path, flags: &[&str]) -> std::io::Result<(Measurement, Option<Tally>)> {
        let run = measure(
            Command::new(SPECPAT).arg("check").arg(path).args(["--format", "json"]).args(flags),
            &self.scratch,
            LIMIT,
        )?;
        let found = tally(&run, &[r#""verdict":"holds""#, r#""verdict":"vacuous""#], &[r#""verdict":"fails""#]);
        Ok((run, found))
    }

    fn row(
        &mut self,
        group: &'static str,
        name: &str,
        ours: (Measurement, Option<Tally>),
        peer: Option<(Measurement, Option<Tally>, String)>,
    ) {
        print!("| {name} | {} |", cells(&ours.0));
        let Some((theirs, answers, how)) = peer else { return println!(" | | | | |") };
        let differs = ours.1.zip(answers).is_some_and(|(ours, theirs)| ours != theirs);
        self.disagreements += usize::from(differs);
        self.ratios.push((group, theirs.wall / ours.0.wall));
        println!(
            " {} | {how} | {:.1}x{} |",
            cells(&theirs),
            theirs.wall / ours.0.wall,
            if differs { " DISAGREE" } else { "" }
        );
    }

    fn against_nusmv(&mut self, entry: &Entry) -> std::io::Result<()> {
        let (path, mut best) = (self.write(entry)?, None::<(Measurement, Option<Tally>, String)>);
        for flags in NUSMV_FLAGS {
            // A run that is already slower than the best cannot win, so it need not finish.
            let limit = best.as_ref().map_or(LIMIT, |best| Duration::from_secs_f64(best.0.wall));
            let Ok(run) = measure(Command::new("NuSMV").args(flags).arg(&path), &self.scratch, limit) else { break };
            let found = tally(&run, &[" is true\n"], &[" is false\n"]);
            if found != Some((0, 0)) && best.as_ref().is_none_or(|best| found.is_some() && run.wall < best.0.wall) {
                best = Some((run, found, flags.join(" ")));
            }
        }
        let (group, mark) =
            if entry.held_out { ("held out, against NuSMV", " (held out)") } else { ("tuned, against NuSMV", "") };
        self.ours(&path, &[]).map(|ours| self.row(group, &format!("{}{mark}", entry.name), ours, best))
    }

    fn against_abc(&mut self, entry: &Entry) -> std::io::Result<()> {
        let path = self.write(entry)?;
        Command::new(SPECPAT).arg("aiger").arg(&path).arg("--output").arg(self.scratch.join("circuit.aig")).status()?;
        let engines = [("IC3, against ABC", "ic3", "pdr"), ("BMC, against ABC", "bmc", "bmc3")];
        for (group, ours, theirs) in engines.into_iter().take(if entry.name.contains("-bug") { 2 } else { 1 }) {
            let mut abc = Command::new("berkeley-abc");
            let run = measure(
                abc.current_dir(&self.scratch).args(["-c", &format!("read circuit.aig; {theirs}")]),
                &self.scratch,
                LIMIT,
            );
            let peer = run
                .ok()
                .map(|run| (run.clone(), tally(&run, &["Property proved"], &["was asserted"]), theirs.to_string()));
            let run = self.ours(&path, &["--engine", ours])?;
            self.row(group, &format!("{} ({ours})", entry.name), run, peer);
        }
        Ok(())
    }
}

fn main() -> std::io::Result<ExitCode> {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with("--")).unwrap_or_default();
    let mut race =
        Race { scratch: Path::new(env!("CARGO_TARGET_TMPDIR")).join("race"), ratios: Vec::new(), disagreements: 0 };
    std::fs::create_dir_all(&race.scratch)?;
    println!(
        "| Model | Wall s | CPU s | MB | Peer: wall s | CPU s | MB | Peer's flags | Speed-up |\n|{}",
        " --- |".repeat(9)
    );
    let is_chosen = |entry: &&Entry| entry.name.contains(&filter);
    families::models().iter().filter(is_chosen).try_for_each(|entry| race.against_nusmv(entry))?;
    families::circuits().iter().filter(is_chosen).try_for_each(|entry| race.against_abc(entry))?;
    println!();
    race.ratios.sort_by_key(|&(group, _)| group);
    for group in race.ratios.chunk_by(|a, b| a.0 == b.0) {
        let mean = (group.iter().map(|(_, ratio)| ratio.ln()).sum::<f64>() / group.len() as f64).exp();
        let worst = group.iter().map(|&(_, ratio)| ratio).fold(f64::MAX, f64::min);
        println!("{}: {mean:.1}x as a geometric mean, {worst:.1}x at worst", group[0].0);
    }
    Ok(if race.disagreements == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
