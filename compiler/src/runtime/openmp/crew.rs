//! Threads for teams. Unlike the iterations of the pool's loops, the members of a team wait for
//! each other, so each needs a thread to itself.

use std::sync::Mutex;
use std::sync::mpsc::{Sender, channel};

use crate::abi::WORKER_STACK_BYTES;
use crate::runtime::lock;

type Work<'a> = &'a (dyn Fn(usize) + Sync);

struct Order {
    work: Work<'static>,
    number: usize,
    /// Dropped when the work is done.
    done: Sender<()>,
}

static IDLE: Mutex<Vec<Sender<Order>>> = Mutex::new(Vec::new());

/// The calling thread, and others that are reserved for it.
pub(super) struct Crew(Vec<Sender<Order>>);

impl Crew {
    /// It is smaller than `size` only if the system refuses more threads.
    pub(super) fn hire(size: usize) -> Self {
        Self(
            (1..size)
                .map_while(|_| lock(&IDLE).pop().or_else(start_thread))
                .collect(),
        )
    }

    pub(super) fn size(&self) -> usize {
        self.0.len() + 1
    }

    /// Calls `work` on every thread with its number, of which the caller's is 0. It must not unwind.
    pub(super) fn run(self, work: Work) {
        // SAFETY: this function returns only when every order, and so every use of `work`, is over.
        let shared = unsafe { std::mem::transmute::<Work<'_>, Work<'static>>(work) };
        let (done, all_done) = channel();
        for (number, thread) in (1..).zip(&self.0) {
            thread
                .send(Order {
                    work: shared,
                    number,
                    done: done.clone(),
                })
                .expect("a crew's threads never end");
        }
        drop(done);
        work(0);
        all_done.iter().for_each(drop);
        lock(&IDLE).extend(self.0.into_iter().rev());
    }
}

fn start_thread() -> Option<Sender<Order>> {
    let (sender, orders) = channel();
    let serve = move || {
        for Order { work, number, done } in orders {
            work(number);
            drop(done);
        }
    };
    let builder = std::thread::Builder::new().name("sylvite-team".to_owned());
    builder
        .stack_size(WORKER_STACK_BYTES)
        .spawn(serve)
        .ok()
        .map(|_| sender)
}
