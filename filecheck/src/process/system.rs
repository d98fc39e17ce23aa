//! The system calls that the standard library does not wrap.
#![allow(unsafe_code)]

use std::io::{self, PipeReader};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use super::Ending;

/// Something that `setrlimit` can limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resource {
    AddressSpace,
    OpenFiles,
    Stack,
    FileSize,
}

/// Settings that a child process takes on before it starts its program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Restrictions {
    /// `u64::MAX` lifts a limit.
    pub(crate) limits: Vec<(Resource, u64)>,
    pub(crate) umask: Option<u16>,
}

impl Restrictions {
    pub(crate) fn is_empty(&self) -> bool {
        self.limits.is_empty() && self.umask.is_none()
    }

    pub(crate) fn impose_on(&self, command: &mut Command) {
        // Without a hook, the standard library can use the faster `posix_spawn`.
        if !self.is_empty() {
            let restrictions = self.clone();
            // SAFETY: the hook neither allocates nor locks; it only makes system calls.
            unsafe { command.pre_exec(move || restrictions.take_on()) };
        }
    }

    fn take_on(&self) -> io::Result<()> {
        if let Some(mask) = self.umask {
            // SAFETY: `umask` accepts any value and touches no memory.
            unsafe { libc::umask(libc::mode_t::from(mask)) };
        }
        for &(resource, amount) in &self.limits {
            let resource = match resource {
                Resource::AddressSpace => libc::RLIMIT_AS,
                Resource::OpenFiles => libc::RLIMIT_NOFILE,
                Resource::Stack => libc::RLIMIT_STACK,
                Resource::FileSize => libc::RLIMIT_FSIZE,
            };
            let amount = if amount == u64::MAX {
                libc::RLIM_INFINITY
            } else {
                amount as libc::rlim_t
            };
            let limit = libc::rlimit {
                rlim_cur: amount,
                rlim_max: amount,
            };
            // SAFETY: `limit` is a valid `rlimit` that outlives the call.
            if unsafe { libc::setrlimit(resource, &limit) } != 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(())
    }
}

pub(super) fn signal_group(leader: u32, signal: i32) {
    // SAFETY: `killpg` touches no memory. It fails harmlessly if the group is gone.
    unsafe { libc::killpg(leader as libc::pid_t, signal) };
}

/// How the child `process` ended, or `None` if it has not. It is left unreaped.
pub(super) fn ending(process: u32, block: bool) -> io::Result<Option<Ending>> {
    let flags = libc::WEXITED | libc::WNOWAIT | if block { 0 } else { libc::WNOHANG };
    // SAFETY: `siginfo_t` is plain data, valid when zeroed, and `waitid` writes only to it.
    // Its fields for a child are read after that, and stay zero if no child has ended.
    let (result, code, child, status) = unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        let result = libc::waitid(libc::P_PID, process as libc::id_t, &mut info, flags);
        (result, info.si_code, info.si_pid(), info.si_status())
    };
    allow_interruption(result)?;
    let ending = if code == libc::CLD_EXITED {
        Ending::Exit
    } else {
        Ending::Signal
    };
    Ok((child != 0).then(|| ending(status)))
}

/// Waits until some of `pipes` can be read without blocking, and gives their indices.
pub(super) fn readable(
    pipes: &[Option<PipeReader>],
    timeout: Option<Duration>,
) -> io::Result<Vec<usize>> {
    let descriptors = pipes
        .iter()
        .map(|pipe| pipe.as_ref().map_or(-1, AsRawFd::as_raw_fd));
    let mut polls: Vec<_> = descriptors
        .map(|fd| libc::pollfd {
            fd,
            events: libc::POLLIN,
            revents: 0,
        })
        .collect();
    let milliseconds = timeout.map_or(-1, |time| time.as_millis().min(1_000_000) as i32 + 1);
    // SAFETY: the pointer and length describe `polls`, which outlives the call.
    let result = unsafe { libc::poll(polls.as_mut_ptr(), polls.len() as _, milliseconds) };
    allow_interruption(result)?;
    Ok((0..polls.len())
        .filter(|&index| polls[index].revents != 0)
        .collect())
}

/// A call cut short by a signal has simply found nothing yet.
fn allow_interruption(result: i32) -> io::Result<()> {
    let error = io::Error::last_os_error();
    if result < 0 && error.kind() != io::ErrorKind::Interrupted {
        Err(error)
    } else {
        Ok(())
    }
}
