//! The ways in which a program that is written in IR fails.
//!
//! Compiled code cannot be unwound. So a thread that fails says why, and then sleeps for good with
//! all that it holds.

use std::cell::Cell;

use super::try_with_run;

/// A site is the number of an op. It is that of the last call out of compiled code, unless it says.
#[derive(Clone, Debug)]
pub(crate) enum Fault {
    Assertion {
        site: Option<usize>,
    },
    Trap {
        kind: Trap,
        /// Of the instruction, where the system tells it.
        address: Option<usize>,
        site: Option<usize>,
    },
    /// Each thread is waiting, at one of these sites or at the end of its region.
    Deadlock {
        sites: Vec<usize>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(unix), expect(dead_code, reason = "only signals report traps"))]
pub(crate) enum Trap {
    Arithmetic,
    Access,
    NullAccess,
    StackOverflow,
    Abort,
}

thread_local! {
    /// The op whose call this thread is in.
    pub(super) static SITE: Cell<Option<usize>> = const { Cell::new(None) };
}

pub(super) extern "C" fn sylvite_visit(site: usize) {
    SITE.set(Some(site));
}

pub(super) extern "C" fn sylvite_abort() {
    fail(Fault::Assertion { site: SITE.get() });
}

/// Returns only if the thread is not running a program.
pub(super) fn fail(fault: Fault) {
    if try_with_run(|run, _| run.console.map(|console| (console.fail)(fault)))
        .flatten()
        .is_some()
    {
        loop {
            std::thread::sleep(std::time::Duration::MAX);
        }
    }
}
