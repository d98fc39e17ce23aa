//! Keeps track of process groups, so that they can be ended together.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use libc::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
use signal_hook::iterator::Signals;

use super::system;

/// How long a program has between SIGTERM and SIGKILL to end the groups that it made itself.
const GRACE: Duration = Duration::from_millis(100);

const BUSY_RETRIES: usize = 50;

static ALL_LEADERS: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());
static INTERRUPTION: AtomicI32 = AtomicI32::new(0);

/// The process groups of one job.
///
/// Leaders are reaped only when this is dropped, so the system cannot give their numbers to
/// strangers while we might still signal them.
pub(crate) struct Groups {
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    leaders: Vec<Child>,
    is_ended: bool,
}

impl Groups {
    pub(crate) fn new() -> Self {
        Groups {
            state: Mutex::default(),
        }
    }

    /// Starts `command` as the leader of a new group, and gives its process id.
    pub(crate) fn spawn(&self, mut command: Command) -> io::Result<u32> {
        let mut started = command.process_group(0).spawn();
        // A script that a test has just written stays open in another thread's new child until
        // that child starts its own program.
        for _ in 0..BUSY_RETRIES {
            if !started
                .as_ref()
                .is_err_and(|error| error.kind() == io::ErrorKind::ExecutableFileBusy)
            {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
            started = command.spawn();
        }
        let child = started?;
        let leader = child.id();
        lock(&ALL_LEADERS).insert(leader);
        let mut state = lock(&self.state);
        state.leaders.push(child);
        if state.is_ended || interruption().is_some() {
            system::signal_group(leader, SIGKILL);
        }
        Ok(leader)
    }

    /// Ends every group, and any that is started later.
    pub(crate) fn end(&self) {
        lock(&self.state).is_ended = true;
        self.signal(SIGTERM);
    }

    pub(crate) fn is_ended(&self) -> bool {
        lock(&self.state).is_ended
    }

    pub(crate) fn signal(&self, signal: i32) {
        for leader in &lock(&self.state).leaders {
            system::signal_group(leader.id(), signal);
        }
    }
}

impl Drop for Groups {
    fn drop(&mut self) {
        if self.is_ended() || interruption().is_some() {
            self.signal(SIGKILL);
        }
        for leader in &mut lock(&self.state).leaders {
            lock(&ALL_LEADERS).remove(&leader.id());
            // Neither can fail in a way that matters: the leader is ours, and already done with.
            let _ = leader.kill().and_then(|()| leader.wait());
        }
    }
}

/// Makes Ctrl-C, SIGTERM and SIGHUP end all groups and set [`interruption`], so that the program
/// can tidy up. A second signal ends it at once.
pub(crate) fn catch_interrupts() -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::Builder::new().spawn(move || {
        for signal in &mut signals {
            if INTERRUPTION.swap(signal, Ordering::SeqCst) != 0 {
                std::process::exit(128 + signal);
            }
            signal_all(SIGTERM);
            std::thread::sleep(GRACE);
            signal_all(SIGKILL);
        }
    })?;
    Ok(())
}

/// The signal that asked this program to stop, if one did.
pub(crate) fn interruption() -> Option<i32> {
    Some(INTERRUPTION.load(Ordering::SeqCst)).filter(|&signal| signal != 0)
}

fn signal_all(signal: i32) {
    for &leader in lock(&ALL_LEADERS).iter() {
        system::signal_group(leader, signal);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
