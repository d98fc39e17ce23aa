//! Tasks: a queue for each team, dependences among siblings, and task groups.
//!
//! A thread that waits inside a task runs only tasks that it waits for. That keeps its stack
//! shallow, and it never starts one that needs a lock which the suspended task holds.

use std::collections::VecDeque;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use rustc_hash::FxHashMap;

use super::team::{State, aligned_copy};
use super::{Closure, Member, RegionCode};
use crate::runtime::fault::SITE;
use crate::runtime::with_run;

/// With this many unfinished tasks for each thread, a new one is run at once by its maker.
const MOST_PENDING: usize = 256;
/// Into how many tasks for each thread a task loop is divided, unless it says.
const TASKS_PER_THREAD: i64 = 10;

type TaskId = u64;

#[derive(Default)]
struct Group {
    outer: Option<Arc<Group>>,
    unfinished: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Group {
    fn is_cancelled(&self) -> bool {
        std::iter::successors(Some(self), |group| group.outer.as_deref())
            .any(|group| group.is_cancelled.load(SeqCst))
    }
}

/// The latest children that use one address.
#[derive(Default)]
struct Accesses {
    writer: Option<TaskId>,
    readers: Vec<TaskId>,
}

/// The task that a thread is running.
#[derive(Default)]
pub(super) struct Frame {
    /// Counts those that are unfinished, and tells this task's children from others.
    children: Arc<AtomicUsize>,
    group: Option<Arc<Group>>,
    pub is_final: bool,
    accesses: FxHashMap<usize, Accesses>,
    /// For the next child: addresses with whether it writes them, and blocks to free after it.
    dependences: Vec<(usize, bool)>,
    storage: Vec<usize>,
}

impl Frame {
    pub(super) fn cancel_group(&self, cancels: bool) -> bool {
        self.group.as_ref().is_some_and(|group| {
            group.is_cancelled.fetch_or(cancels, SeqCst) || group.is_cancelled()
        })
    }

    /// The children that the next one must follow. If it is deferred, it is recorded as `id`.
    fn take_predecessors(&mut self, id: Option<TaskId>) -> Vec<TaskId> {
        let mut predecessors = Vec::new();
        for (address, writes) in self.dependences.drain(..) {
            let accesses = self.accesses.entry(address).or_default();
            predecessors.extend(accesses.writer);
            if writes {
                predecessors.append(&mut accesses.readers);
                accesses.writer = id;
            } else {
                accesses.readers.extend(id);
            }
        }
        predecessors.retain(|&other| Some(other) != id);
        predecessors
    }
}

pub(super) struct Task {
    code: RegionCode,
    context: Vec<u128>,
    siblings: Arc<AtomicUsize>,
    group: Option<Arc<Group>>,
    is_final: bool,
    storage: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Queue {
    made: TaskId,
    ready: VecDeque<(TaskId, Task)>,
    /// Each with the number of its unfinished predecessors.
    blocked: FxHashMap<TaskId, (Task, usize)>,
    /// Every unfinished task, with those that wait for it.
    followers: FxHashMap<TaskId, Vec<TaskId>>,
}

impl Queue {
    pub(super) fn is_idle(&self) -> bool {
        self.followers.is_empty()
    }

    fn add(&mut self, task: Task, parent: &mut Frame) {
        self.made += 1;
        let (id, mut awaited) = (self.made, 0);
        for predecessor in parent.take_predecessors(Some(id)) {
            if let Some(followers) = self.followers.get_mut(&predecessor) {
                followers.push(id);
                awaited += 1;
            }
        }
        self.followers.insert(id, Vec::new());
        task.counters()
            .for_each(|counter| _ = counter.fetch_add(1, SeqCst));
        match awaited {
            0 => self.ready.push_back((id, task)),
            _ => drop(self.blocked.insert(id, (task, awaited))),
        }
    }

    fn finish(&mut self, id: TaskId, task: &Task) {
        task.counters()
            .for_each(|counter| _ = counter.fetch_sub(1, SeqCst));
        for follower in self.followers.remove(&id).unwrap_or_default() {
            match self.blocked.remove(&follower) {
                Some((task, 1)) => self.ready.push_back((follower, task)),
                Some((task, awaited)) => drop(self.blocked.insert(follower, (task, awaited - 1))),
                None => {}
            }
        }
    }

    fn take(&mut self, suits: impl Fn(&Task) -> bool) -> Option<(TaskId, Task)> {
        self.ready
            .remove(self.ready.iter().position(|(_, task)| suits(task))?)
    }
}

impl Task {
    fn counters(&self) -> impl Iterator<Item = &AtomicUsize> {
        self.group
            .iter()
            .map(|group| &group.unfinished)
            .chain([&*self.siblings])
    }
}

impl Member {
    /// Runs ready tasks that suit, or else sleeps, until the team's state is as wanted.
    pub(super) fn work_until(
        &self,
        suits: impl Fn(&Task) -> bool,
        mut is_done: impl FnMut(&mut State) -> bool,
    ) {
        let monitor = &self.team.state;
        let mut state = monitor.lock();
        while !is_done(&mut state) {
            state = match state.tasks.take(&suits) {
                Some((id, task)) => {
                    drop(state);
                    self.run_task(&task);
                    monitor.update(|state| state.tasks.finish(id, &task));
                    monitor.lock()
                }
                None => monitor.sleep(state),
            };
        }
    }

    fn run_task(&self, task: &Task) {
        if !self.team.is_cancelled() && !task.group.as_deref().is_some_and(Group::is_cancelled) {
            let outer = self.task.replace(Frame {
                group: task.group.clone(),
                is_final: task.is_final,
                ..Frame::default()
            });
            let site = SITE.get();
            // SAFETY: the context is a copy of the one that was made for the code.
            unsafe { Closure::new(task.code, task.context.as_ptr().cast()) }.call();
            SITE.set(site);
            self.task.replace(outer);
        }
        let blocks = task
            .storage
            .iter()
            .filter_map(|&block| NonNull::new(std::ptr::with_exposed_provenance_mut(block)));
        with_run(|run, _| blocks.for_each(|block| run.heap.free(block)));
    }

    fn help_children_until(&self, is_done: impl FnMut(&mut State) -> bool) {
        let children = self.task.borrow().children.clone();
        self.work_until(|task| Arc::ptr_eq(&task.siblings, &children), is_done);
    }

    fn await_dependences(&self) {
        let mut awaited = self.task.borrow_mut().take_predecessors(None);
        self.help_children_until(|state| {
            awaited.retain(|id| state.tasks.followers.contains_key(id));
            awaited.is_empty()
        });
    }
}

/// Makes a task, with the dependences and the storage that were announced since the last one.
pub(super) unsafe extern "C" fn sylvite_omp_task(
    code: RegionCode,
    context: *const u8,
    bytes: usize,
    may_defer: i64,
    is_final: i64,
) {
    let member = Member::current();
    let mut parent = member.task.borrow_mut();
    let task = Task {
        code,
        // SAFETY: compiled code passes the context with its size.
        context: aligned_copy(unsafe { std::slice::from_raw_parts(context, bytes) }),
        siblings: parent.children.clone(),
        group: parent.group.clone(),
        is_final: parent.is_final || is_final != 0,
        storage: std::mem::take(&mut parent.storage),
    };
    let team = &member.team;
    let is_deferred = may_defer != 0 && !parent.is_final && team.size > 1;
    if is_deferred && team.state.lock().tasks.followers.len() < MOST_PENDING * team.size {
        return team
            .state
            .update(|state| state.tasks.add(task, &mut parent));
    }
    drop(parent);
    member.await_dependences();
    member.run_task(&task);
}

pub(super) extern "C" fn sylvite_omp_depend(address: usize, writes: i64) {
    Member::current()
        .task
        .borrow_mut()
        .dependences
        .push((address, writes != 0));
}

/// Gives the next task a block from `sylvite_alloc`, which is freed when it ends.
pub(super) extern "C" fn sylvite_omp_adopt(block: usize) {
    Member::current().task.borrow_mut().storage.push(block);
}

/// Waits for the tasks that one with the announced dependences would follow.
pub(super) extern "C" fn sylvite_omp_await_dependences() {
    Member::current().await_dependences();
}

pub(super) extern "C" fn sylvite_omp_taskwait() {
    let member = Member::current();
    let children = member.task.borrow().children.clone();
    member.help_children_until(|_| children.load(SeqCst) == 0);
    member.task.borrow_mut().accesses.clear();
}

/// Runs one child, if one is ready.
pub(super) extern "C" fn sylvite_omp_taskyield() {
    let member = Member::current();
    let children = member.task.borrow().children.clone();
    let mut has_run = false;
    member.help_children_until(|state| {
        std::mem::replace(&mut has_run, true)
            || !state
                .tasks
                .ready
                .iter()
                .any(|(_, task)| Arc::ptr_eq(&task.siblings, &children))
    });
    std::thread::yield_now();
}

pub(super) extern "C" fn sylvite_omp_group_begin() {
    let member = Member::current();
    let mut frame = member.task.borrow_mut();
    frame.group = Some(Arc::new(Group {
        outer: frame.group.take(),
        ..Group::default()
    }));
}

pub(super) extern "C" fn sylvite_omp_group_end() {
    let member = Member::current();
    let children = member.task.borrow().children.clone();
    let Some(group) = member.task.borrow_mut().group.take() else {
        return;
    };
    // A task of the group may depend on a sibling that was made before the group.
    let suits = |task: &Task| {
        Arc::ptr_eq(&task.siblings, &children)
            || task
                .group
                .as_ref()
                .is_some_and(|own| Arc::ptr_eq(own, &group))
    };
    member.work_until(suits, |_| group.unfinished.load(SeqCst) == 0);
    member.task.borrow_mut().group = group.outer.clone();
}

/// How many tasks a task loop makes, which is at least one. A clause that is absent is 0.
pub(super) extern "C" fn sylvite_omp_task_count(
    iterations: i64,
    grainsize: i64,
    tasks: i64,
) -> i64 {
    let wanted = match (grainsize, tasks) {
        (1.., _) => iterations / grainsize,
        (_, 1..) => tasks,
        _ => Member::current().team.size as i64 * TASKS_PER_THREAD,
    };
    wanted.min(iterations).max(1)
}
