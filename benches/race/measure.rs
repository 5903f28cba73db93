//! Times a program: wall clock, processor time and peak memory.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

/// A program is stopped after this long, and charged only that.
pub const LIMIT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Measurement {
    pub wall: f64,
    pub cpu: f64,
    pub megabytes: u64,
    /// `None` if it was stopped.
    pub output: Option<String>,
}

fn once(command: &mut Command, scratch: &Path, limit: Duration) -> std::io::Result<Measurement> {
    let (path, started) = (scratch.join("output"), Instant::now());
    let mut child = command.stdin(Stdio::null()).stdout(File::create(&path)?).stderr(Stdio::null()).spawn()?;
    let (usage, finished) = loop {
        if let Some(usage) = child.try_wait4()? {
            break (usage.rusage, true);
        }
        if started.elapsed() > limit {
            child.kill()?;
            break (child.wait4()?.rusage, false);
        }
        std::thread::sleep(started.elapsed() / 200);
    };
    let (wall, cpu) = (started.elapsed().as_secs_f64(), (usage.utime + usage.stime).as_secs_f64());
    let output = finished.then(|| std::fs::read_to_string(&path)).transpose()?;
    Ok(Measurement { wall, cpu, megabytes: usage.maxrss >> 20, output })
}

/// The run with the median wall time of five, or a single run if it is slow. Fails if the program is not installed.
pub fn measure(command: &mut Command, scratch: &Path, limit: Duration) -> std::io::Result<Measurement> {
    let mut runs = vec![once(command, scratch, limit)?];
    if runs[0].wall < 0.5 {
        for _ in 0..4 {
            runs.push(once(command, scratch, limit)?);
        }
    }
    runs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
    Ok(runs.swap_remove(runs.len() / 2))
}
