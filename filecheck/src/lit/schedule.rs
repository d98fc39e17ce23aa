//! Runs tests on a pool of threads, and ends those that take too long.
//!
//! Workers take tests from a shared board and send back outcomes. The calling thread watches the
//! clock. A tool that hangs in-process cannot be killed, so its thread is abandoned and replaced.

use std::collections::{BTreeMap, VecDeque};
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::discovery::Test;
use super::execute::{Context, Execution};
use super::outcome::{Code, Outcome};
use crate::process::{self, Groups, time_limit};

/// How often the clock is looked at.
const TICK: Duration = Duration::from_millis(20);
/// How long after SIGTERM a test gets SIGKILL.
const KILL_AFTER: Duration = Duration::from_millis(200);
/// How long after SIGTERM the thread of a test is given up.
const ABANDON_AFTER: Duration = Duration::from_secs(2);

struct Pool {
    tests: Vec<Arc<Test>>,
    context: Arc<Context>,
    board: Mutex<Board>,
    /// Signalled when a test ends, which may make room in its parallelism group.
    room: Condvar,
}

struct Board {
    waiting: VecDeque<usize>,
    running: BTreeMap<usize, Running>,
}

struct Running {
    groups: Arc<Groups>,
    since: Instant,
    worker: usize,
    /// When it was told to stop.
    ended_at: Option<Instant>,
}

/// Runs `tests[index]` for each of `order`, and passes each outcome to `finished`.
///
/// Returns early if `finished` breaks, on an interrupt, or when `--max-time` is up.
pub(super) fn run(
    tests: &[Arc<Test>],
    order: &[usize],
    workers: usize,
    context: &Arc<Context>,
    mut finished: impl FnMut(usize, Outcome) -> ControlFlow<()>,
) -> std::io::Result<()> {
    let board = Mutex::new(Board {
        waiting: order.iter().copied().collect(),
        running: BTreeMap::new(),
    });
    let pool = Arc::new(Pool {
        tests: tests.to_vec(),
        context: context.clone(),
        board,
        room: Condvar::new(),
    });
    let (sender, outcomes) = mpsc::channel();
    (0..workers).try_for_each(|worker| pool.add_worker(worker, &sender))?;
    let (start, max_time) = (
        Instant::now(),
        context.options.max_time.and_then(time_limit),
    );
    let mut remaining = order.len();
    while remaining > 0 && max_time.is_none_or(|limit| start.elapsed() < limit) {
        let received = outcomes.recv_timeout(TICK);
        if process::interruption().is_some() {
            break;
        }
        if let Ok((index, outcome)) = received {
            remaining -= 1;
            if finished(index, outcome).is_break() {
                break;
            }
        }
        pool.enforce_time_limits(&sender)?;
    }
    pool.stop();
    Ok(())
}

impl Pool {
    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add_worker(
        self: &Arc<Self>,
        worker: usize,
        sender: &Sender<(usize, Outcome)>,
    ) -> std::io::Result<()> {
        let (pool, sender) = (self.clone(), sender.clone());
        let work = move || {
            while let Some((index, outcome)) = pool.run_next(worker) {
                if sender.send((index, outcome)).is_err() {
                    break;
                }
            }
        };
        super::tools::thread().spawn(work).map(drop)
    }

    /// `None` when no test is left, or when this worker has been given up.
    fn run_next(&self, worker: usize) -> Option<(usize, Outcome)> {
        let (groups, start) = (Arc::new(Groups::new()), Instant::now());
        let index = self.take(Running {
            groups: groups.clone(),
            since: start,
            worker,
            ended_at: None,
        })?;
        let restart_clock = || {
            self.board()
                .running
                .entry(index)
                .and_modify(|running| running.since = Instant::now());
        };
        let (test, context, start) = (&self.tests[index], &self.context, Instant::now());
        let execution = Execution {
            test,
            context,
            groups: &groups,
            restart_clock: &restart_clock,
        };
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| execution.run()));
        let mut outcome =
            outcome.unwrap_or_else(|_| Outcome::new(Code::Unresolved, "the runner itself failed"));
        let running = self.board().running.remove(&index)?;
        self.room.notify_all();
        if running.ended_at.is_some() {
            outcome = self.timed_out(index, outcome);
        }
        Some((
            index,
            Outcome {
                start,
                elapsed: start.elapsed(),
                worker,
                ..outcome
            },
        ))
    }

    /// Takes the first waiting test whose parallelism group has room.
    fn take(&self, running: Running) -> Option<usize> {
        let mut board = self.board();
        while !board.waiting.is_empty() {
            let group = |index: &usize| self.tests[*index].config.parallelism.as_ref();
            let has_room = |index: &usize| {
                group(index).is_none_or(|own| {
                    board
                        .running
                        .keys()
                        .filter(|other| group(other) == Some(own))
                        .count()
                        < own.1.max(1)
                })
            };
            if let Some(position) = board.waiting.iter().position(has_room) {
                let index = board.waiting.remove(position)?;
                board.running.insert(
                    index,
                    Running {
                        since: Instant::now(),
                        ..running
                    },
                );
                return Some(index);
            }
            board = self
                .room
                .wait(board)
                .unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn time_limit(&self, index: usize) -> Option<Duration> {
        self.context
            .options
            .timeout
            .map_or(self.tests[index].config.timeout, time_limit)
    }

    fn timed_out(&self, index: usize, outcome: Outcome) -> Outcome {
        let seconds = self.time_limit(index).unwrap_or_default().as_secs_f64();
        let output = format!(
            "Timeout: Reached timeout of {seconds} seconds\n{}",
            outcome.output
        );
        Outcome {
            code: Code::Timeout,
            output,
            ..outcome
        }
    }

    fn enforce_time_limits(
        self: &Arc<Self>,
        sender: &Sender<(usize, Outcome)>,
    ) -> std::io::Result<()> {
        let mut board = self.board();
        for (&index, running) in &mut board.running {
            match running.ended_at {
                Some(time) if time.elapsed() > KILL_AFTER => running.groups.kill(),
                None if self
                    .time_limit(index)
                    .is_some_and(|limit| running.since.elapsed() > limit) =>
                {
                    running.groups.end();
                    running.ended_at = Some(Instant::now());
                }
                _ => {}
            }
        }
        let is_stuck = |_: &usize, it: &mut Running| {
            it.ended_at.is_some_and(|at| at.elapsed() > ABANDON_AFTER)
        };
        for (index, Running { since, worker, .. }) in board.running.extract_if(.., is_stuck) {
            let stuck = Outcome::new(
                Code::Timeout,
                "A command could not be stopped, and was left behind.",
            );
            let stuck = Outcome {
                start: since,
                elapsed: since.elapsed(),
                worker,
                ..stuck
            };
            sender
                .send((index, self.timed_out(index, stuck)))
                .map_err(std::io::Error::other)?;
            self.add_worker(worker, sender)?;
        }
        Ok(())
    }

    /// Starts no more tests, and ends those that are running.
    fn stop(&self) {
        let mut board = self.board();
        board.waiting.clear();
        board
            .running
            .values()
            .for_each(|running| running.groups.end());
        let waited = self
            .room
            .wait_timeout_while(board, KILL_AFTER, |board| !board.running.is_empty());
        let (board, _) = waited.unwrap_or_else(PoisonError::into_inner);
        board
            .running
            .values()
            .for_each(|running| running.groups.kill());
    }
}
