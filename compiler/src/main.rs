//! The `sylvite` command.

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    grow_heaps_in_large_steps();
    sylvite::cli::main()
}

/// glibc otherwise grows each thread's heap by a system call for every page, which is a noticeable
/// part of a compilation. Pages that are never touched take no memory.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn grow_heaps_in_large_steps() {
    // SAFETY: this only changes a setting, before there is a second thread.
    unsafe { libc::mallopt(libc::M_TOP_PAD, 8 << 20) };
}
