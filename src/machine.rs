//! What the machine allows the programs, and how much of it they use.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// The address space that glibc reserves for each arena of its allocator. Every thread takes one, up to a maximum.
const ARENA_BYTES: usize = 64 << 20;

/// The memory of this process, in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Memory {
    /// What it has filled.
    pub resident: usize,
    /// The address space that it has taken.
    pub reserved: usize,
}

/// The memory of this process. It is 0 where the system does not tell.
pub fn memory_in_use() -> Memory {
    match memory_stats::memory_stats() {
        Some(used) => Memory { resident: used.physical_mem, reserved: used.virtual_mem },
        None => Memory::default(),
    }
}

/// The limit on the address space of this process, as `ulimit -v` sets it.
#[cfg(unix)]
pub fn address_space() -> Option<usize> {
    let bytes = rlimit::Resource::AS.get_soft().ok()?;
    if bytes == rlimit::INFINITY { None } else { usize::try_from(bytes).ok() }
}

#[cfg(not(unix))]
pub fn address_space() -> Option<usize> {
    None
}

/// The memory at which searches end in `unknown`: what is `wanted`, or else most of what the machine or the control
/// group has. It always stays clear of a limit on address space, past which an allocation would abort the program.
pub fn memory_limit(wanted: Option<usize>) -> Option<usize> {
    let filled = wanted.or_else(|| Some(available_memory()? / 5 * 4));
    // A table that grows reserves twice what it has filled.
    let reserved = address_space().map(|space| space / 5 * 2);
    filled.into_iter().chain(reserved).min()
}

/// The least of the machine's memory and the limits of the control groups that this process is in.
fn available_memory() -> Option<usize> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());

    // A container may show only the root of its groups.
    let group = own_group(&mut system).or_else(|| system.cgroup_limits());
    let total = group.map_or(system.total_memory(), |limits| limits.total_memory);

    // A total of 0 means that it is not known.
    usize::try_from(total).ok().filter(|&bytes| bytes > 0)
}

fn own_group(system: &mut System) -> Option<sysinfo::CGroupLimits> {
    let pid = sysinfo::get_current_pid().ok()?;
    let only_this = ProcessesToUpdate::Some(&[pid]);
    system.refresh_processes_specifics(only_this, false, ProcessRefreshKind::nothing().without_tasks());
    system.process(pid)?.cgroup_limits()
}

/// As many of the `wanted` jobs as have room for their threads in the address space. This may start the program anew,
/// so it comes before anything is read or written.
pub fn make_room_for_jobs(wanted: usize) -> usize {
    /// A job is a thread that races four engines, each on a thread of its own.
    const THREADS_PER_JOB: usize = 5;
    /// The stacks of a job take a small part of this.
    const SPACE_PER_JOB: usize = 128 << 20;

    let Some(space) = address_space() else { return wanted };
    let jobs = wanted.min(space / SPACE_PER_JOB).max(1);

    let arenas = (space / 4 / ARENA_BYTES).max(1);
    if jobs * THREADS_PER_JOB >= arenas {
        restart_with_arenas(arenas);
    }
    jobs
}

/// Replaces this process by one whose threads share so many arenas. glibc reads that number only as a program starts.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn restart_with_arenas(arenas: usize) {
    use std::os::unix::process::CommandExt;

    const SETTING: &str = "MALLOC_ARENA_MAX";

    if std::env::var_os(SETTING).is_none()
        && let Ok(program) = std::env::current_exe()
    {
        // If this fails, the program goes on as it is.
        _ = std::process::Command::new(program)
            .args(std::env::args_os().skip(1))
            .env(SETTING, arenas.to_string())
            .exec();
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn restart_with_arenas(_arenas: usize) {}
