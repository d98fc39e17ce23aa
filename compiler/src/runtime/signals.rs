//! Turns the signals that a program's own instructions raise into faults. Only the command line
//! runs programs, so a host of the library keeps its handlers.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, sigaction, siginfo_t, ucontext_t};

use super::fault::{Fault, SITE, Trap, fail};

const SIGNALS: [c_int; 6] = [SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP];
/// A fault this near to the stack pointer is the end of the stack, since large frames are probed.
const STACK_REACH: usize = 64 << 10;
const NULL_REACH: usize = 4096;

static EARLIER: OnceLock<[sigaction; SIGNALS.len()]> = OnceLock::new();

/// The standard library has given each thread a spare stack, on which the handler runs.
pub(crate) fn catch_traps() {
    // SAFETY: zeros are a valid action, and `handle` has the type that `SA_SIGINFO` asks for.
    let install = |signal| unsafe {
        let [mut action, mut earlier]: [sigaction; 2] = std::mem::zeroed();
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        sigaction(signal, &action, &mut earlier);
        earlier
    };
    EARLIER.get_or_init(|| SIGNALS.map(install));
}

extern "C" fn handle(signal: c_int, information: &siginfo_t, context: *const c_void) {
    // SAFETY: the system passes a `ucontext_t`, and an address with each signal that uses it here.
    let (registers, accessed) =
        unsafe { (registers(&*context.cast()), information.si_addr().addr()) };
    let is_near_stack = registers.is_some_and(|[_, stack]| stack.abs_diff(accessed) < STACK_REACH);
    fail(Fault::Trap {
        kind: match signal {
            SIGABRT => Trap::Abort,
            SIGBUS | SIGSEGV if is_near_stack => Trap::StackOverflow,
            // An address that the processor cannot even represent comes with another code, and as 0.
            SIGSEGV if accessed < NULL_REACH && information.si_code <= 2 => Trap::NullAccess,
            SIGBUS | SIGSEGV => Trap::Access,
            _ => Trap::Arithmetic,
        },
        address: registers.map(|[instruction, _]| instruction),
        site: SITE.get(),
    });
    // The signal is not a program's. It comes again, to whoever would have had it.
    let mut earlier = SIGNALS.iter().zip(EARLIER.get().into_iter().flatten());
    if let Some((_, action)) = earlier.find(|&(&known, _)| known == signal) {
        // SAFETY: it was in place before.
        unsafe { sigaction(signal, action, std::ptr::null_mut()) };
    }
}

/// The program counter and the stack pointer.
fn registers(context: &ucontext_t) -> Option<[usize; 2]> {
    let machine = &context.uc_mcontext;
    let registers = cfg_select! {
        all(target_os = "linux", target_arch = "x86_64") => {
            Some([libc::REG_RIP, libc::REG_RSP].map(|number| machine.gregs[number as usize]))
        }
        all(target_os = "linux", target_arch = "aarch64") => Some([machine.pc, machine.sp]),
        all(target_os = "macos", target_arch = "x86_64") => {
            // SAFETY: the system's context points to the registers.
            unsafe { machine.as_ref() }.map(|it| [it.__ss.__rip, it.__ss.__rsp])
        }
        all(target_os = "macos", target_arch = "aarch64") => {
            // SAFETY: the system's context points to the registers.
            unsafe { machine.as_ref() }.map(|it| [it.__ss.__pc, it.__ss.__sp])
        }
        _ => Some(machine).and(None::<[u64; 2]>),
    };
    registers.map(|pair| pair.map(|value| value as usize))
}
