//! What the machine allows the programs.

/// Most of the memory that the machine or the container has, so that a search ends in `unknown` before it is killed.
pub fn default_memory_limit() -> Option<usize> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let total = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);

    // Stacks and the allocator reserve far more address space than they fill.
    #[cfg(unix)]
    let total = rlimit::Resource::AS.get_soft().map_or(total, |space| total.min(space / 2));

    // A total of 0 means that it is not known.
    let limit = usize::try_from(total / 5 * 4).ok()?;
    if limit > 0 { Some(limit) } else { None }
}
