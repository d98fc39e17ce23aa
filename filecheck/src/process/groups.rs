//! Keeps track of process groups, so that they can be ended together.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustix::process::Signal;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use tempfile::TempDir;

use super::system;
use super::watchdog::Watchdog;

/// How long a program has between SIGTERM and SIGKILL to end the groups that it made itself.
const GRACE: Duration = Duration::from_millis(100);

const BUSY_RETRIES: usize = 50;

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    leaders: BTreeSet::new(),
    watchdog: None,
});
static INTERRUPTION: AtomicI32 = AtomicI32::new(0);

/// The groups of all jobs.
struct Registry {
    leaders: BTreeSet<u32>,
    watchdog: Option<Watchdog>,
}

impl Registry {
    fn publish(&self) -> io::Result<()> {
        let watchdog = self.watchdog.as_ref();
        watchdog.map_or(Ok(()), |it| it.watch_groups(&self.leaders))
    }
}

/// The process groups of one job. Dropping it kills whatever the job has left running.
///
/// Our children are reaped only then, so the system cannot give their numbers to strangers while
/// we might still signal them.
pub(crate) struct Groups {
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    leaders: Vec<u32>,
    children: Vec<Child>,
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
        lock(&self.state).children.push(child);
        self.adopt(leader).map(|()| leader)
    }

    /// Adds a group that exists already.
    pub(crate) fn adopt(&self, leader: u32) -> io::Result<()> {
        let mut state = lock(&self.state);
        let mut registry = lock(&REGISTRY);
        state.leaders.push(leader);
        registry.leaders.insert(leader);
        if state.is_ended || interruption().is_some() {
            system::signal_group(leader, Signal::KILL);
        }
        registry.publish()
    }

    /// Asks every group to end, and kills any that is started later.
    pub(crate) fn end(&self) {
        lock(&self.state).is_ended = true;
        self.signal(Signal::TERM);
    }

    pub(crate) fn is_ended(&self) -> bool {
        lock(&self.state).is_ended
    }

    pub(crate) fn kill(&self) {
        self.signal(Signal::KILL);
    }

    fn signal(&self, signal: Signal) {
        for &leader in &lock(&self.state).leaders {
            system::signal_group(leader, signal);
        }
    }
}

impl Drop for Groups {
    fn drop(&mut self) {
        self.kill();
        let mut state = lock(&self.state);
        if !state.leaders.is_empty() {
            let mut registry = lock(&REGISTRY);
            registry.leaders.retain(|it| !state.leaders.contains(it));
            // The list only shrinks, so there is room for it.
            let _ = registry.publish();
        }
        for child in &mut state.children {
            // Neither can fail in a way that matters: the child is ours, and already done with.
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// While this lives, no way of ending the program leaves a group or a temporary folder behind.
#[must_use]
pub(crate) struct Supervisor(());

impl Supervisor {
    /// Also makes Ctrl-C, SIGTERM and SIGHUP end all groups and set [`interruption`], so that the
    /// program can report what it has. A second signal ends it at once.
    pub(crate) fn start() -> Result<Self, String> {
        catch_interrupts().map_err(|error| format!("cannot catch signals: {error}"))?;
        let watchdog = Watchdog::start(&std::env::temp_dir()).map_err(|error| {
            let folder = std::env::temp_dir();
            format!(
                "cannot start /bin/sh with a file in `{}`: {error}",
                folder.display()
            )
        })?;
        lock(&REGISTRY).watchdog = Some(watchdog);
        Ok(Supervisor(()))
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        lock(&REGISTRY).watchdog = None;
    }
}

/// A new folder, which is removed when it is dropped or when the program ends.
pub(crate) fn temporary_folder() -> io::Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("sylvite-").tempdir()?;
    if let Some(watchdog) = &lock(&REGISTRY).watchdog {
        watchdog.watch_folder(&folder)?;
    }
    Ok(folder)
}

/// The signal that asked this program to stop, if one did.
pub(crate) fn interruption() -> Option<i32> {
    Some(INTERRUPTION.load(Ordering::SeqCst)).filter(|&signal| signal != 0)
}

fn catch_interrupts() -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::Builder::new().spawn(move || {
        for signal in &mut signals {
            if INTERRUPTION.swap(signal, Ordering::SeqCst) != 0 {
                std::process::exit(128 + signal);
            }
            signal_all(Signal::TERM);
            std::thread::sleep(GRACE);
            signal_all(Signal::KILL);
        }
    })?;
    Ok(())
}

fn signal_all(signal: Signal) {
    for &leader in &lock(&REGISTRY).leaders {
        system::signal_group(leader, signal);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
