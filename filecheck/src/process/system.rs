//! The system calls that the standard library does not wrap.

use std::io::{self, PipeReader};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::Mode;
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{self, Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions};

use super::Ending;

/// The longest wait that every system's `poll` takes.
const LONGEST_POLL: Duration = Duration::from_secs(1000);

/// Settings that a child process takes on before it starts its program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Restrictions {
    /// `u64::MAX` lifts a limit.
    pub(crate) limits: Vec<(Resource, u64)>,
    pub(crate) umask: Option<u16>,
}

impl Restrictions {
    /// At most `bytes` of address space, if there is a limit.
    pub(crate) fn memory(bytes: Option<u64>) -> Self {
        Restrictions {
            limits: Vec::from_iter(bytes.map(|bytes| (Resource::As, bytes))),
            umask: None,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.limits.is_empty() && self.umask.is_none()
    }

    #[allow(unsafe_code)]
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
            process::umask(Mode::from_bits_truncate(mask.into()));
        }
        for &(resource, amount) in &self.limits {
            let amount = Some(amount).filter(|&amount| amount != u64::MAX);
            let limit = Rlimit {
                current: amount,
                maximum: amount,
            };
            process::setrlimit(resource, limit)?;
        }
        Ok(())
    }
}

fn pid(process: u32) -> Result<Pid, Errno> {
    let raw = process.try_into().ok();
    raw.and_then(Pid::from_raw).ok_or(Errno::SRCH)
}

pub(super) fn signal_group(leader: u32, signal: Signal) {
    // It fails harmlessly if the group is gone.
    let _ = pid(leader).and_then(|leader| process::kill_process_group(leader, signal));
}

/// How our `child` ended, or `None` if it has not. It is left unreaped.
pub(super) fn ending(child: u32, block: bool) -> io::Result<Option<Ending>> {
    let mut options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    options.set(WaitIdOptions::NOHANG, !block);
    let status = retry_on_intr(|| process::waitid(WaitId::Pid(pid(child)?), options))?;
    Ok(status.and_then(|status| {
        let signal = status.terminating_signal().map(Ending::Signal);
        signal.or(status.exit_status().map(Ending::Exit))
    }))
}

/// Waits until some of `pipes` can be read without blocking, and gives their indices.
pub(super) fn readable(
    pipes: &[Option<PipeReader>],
    timeout: Option<Duration>,
) -> io::Result<Vec<usize>> {
    let (indices, mut polls): (Vec<_>, Vec<_>) = pipes
        .iter()
        .enumerate()
        .filter_map(|(index, pipe)| Some((index, PollFd::new(pipe.as_ref()?, PollFlags::IN))))
        .unzip();
    let timeout = timeout.and_then(|time| Timespec::try_from(time.min(LONGEST_POLL)).ok());
    match poll(&mut polls, timeout.as_ref()) {
        // A call cut short by a signal has simply found nothing yet.
        Ok(_) | Err(Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let polled = indices.into_iter().zip(polls);
    let ready = polled.filter(|(_, poll)| !poll.revents().is_empty());
    Ok(ready.map(|(index, _)| index).collect())
}
