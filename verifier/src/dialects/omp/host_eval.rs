//! Values that the host computes for a target region, which may only give the shape of its launch.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Binding, Distribute, Loop, LoopNest, Parallel, Simd, Teams, Wsloop, is_omp};
use crate::diag::Span;
use crate::ir::{Block, Check, Module, Op, SINCE_22, Trait, Value, fail, require};

/// How much of a target region's launch is known before it starts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kernel {
    Generic,
    /// `teams distribute`.
    TeamsLoop,
    /// `teams distribute parallel for`.
    ThreadsLoop,
    /// `parallel for`.
    OneTeam,
}

pub(super) fn host_values_shape_the_kernel(target: Op<'_>) -> Check {
    let arguments = Binding::HOST_EVAL.arguments(target);
    if arguments.is_empty() {
        return Ok(());
    }
    let mut users: FxHashMap<_, _> = arguments
        .iter()
        .map(|&argument| (argument, Vec::new()))
        .collect();
    collect_users(target, &mut users);
    let kernel = kernel_of(target);
    // MLIR visits the latest use first.
    arguments.iter().try_for_each(|argument| {
        users[argument]
            .iter()
            .rev()
            .try_for_each(|&user| use_is_legal(target, kernel, *argument, user))
    })
}

/// In the order in which the ops end.
fn collect_users<'m>(op: Op<'m>, users: &mut FxHashMap<Value, Vec<Op<'m>>>) {
    for child in op.children() {
        collect_users(child, users);
        for operand in child.operands() {
            users
                .get_mut(operand)
                .into_iter()
                .for_each(|list| list.push(child));
        }
    }
}

fn use_is_legal(target: Op<'_>, kernel: Kernel, argument: Value, user: Op<'_>) -> Check {
    let (at, used) = (target.span(), user.use_span(argument));
    let is_in = |field: &str| user.operands_named(field).contains(&argument);
    match user.code() {
        Teams::CODE => require(
            ["num_teams_lower", "num_teams_upper", "thread_limit"]
                .into_iter()
                .any(is_in),
            || HostValueInTeams { at, used },
        ),
        Parallel::CODE => require(
            matches!(kernel, Kernel::ThreadsLoop | Kernel::OneTeam) && is_in("num_threads"),
            || HostValueInParallel { at, used },
        ),
        LoopNest::CODE => require(
            matches!(kernel, Kernel::TeamsLoop | Kernel::ThreadsLoop),
            || HostValueInLoop { at, used },
        ),
        _ => fail(HostValueElsewhere {
            at,
            used,
            user: user.name().to_owned(),
        }),
    }
}

fn kernel_of(target: Op<'_>) -> Kernel {
    let nested: Vec<_> = std::iter::successors(sole_construct(target), |&outer| {
        sole_construct(outer).filter(|_| !outer.is(LoopNest::DEF))
    })
    .map(Op::code)
    .collect();
    let without_simd = match nested[..] {
        [ref outer @ .., Simd::CODE, LoopNest::CODE] | [ref outer @ .., LoopNest::CODE] => outer,
        _ => return Kernel::Generic,
    };
    match without_simd {
        [Teams::CODE, Distribute::CODE] => Kernel::TeamsLoop,
        [Teams::CODE, Parallel::CODE, Distribute::CODE, Wsloop::CODE] => Kernel::ThreadsLoop,
        _ if !target.is_in(SINCE_22) => Kernel::Generic,
        [Teams::CODE, Loop::CODE] => Kernel::ThreadsLoop,
        [Parallel::CODE, Wsloop::CODE] => Kernel::OneTeam,
        _ => Kernel::Generic,
    }
}

/// The only OpenMP op in `outer`, if it has a region and runs exactly once each time `outer` does.
fn sole_construct(outer: Op<'_>) -> Option<Op<'_>> {
    let mut constructs = outer
        .children()
        .filter(|&child| is_omp(child) && !child.has(Trait::Terminator));
    let (only, None) = (constructs.next()?, constructs.next()) else {
        return None;
    };
    let (module, block) = (outer.module, only.block()?);
    let entry = module.entry_block(module.region_of(block)?)?;
    let repeats = reachable(module, successors(module, block), None).contains(&block);
    let is_skipped = reachable(module, &[entry], Some(block))
        .iter()
        .any(|&other| successors(module, other).is_empty());
    (!only.regions().is_empty() && !repeats && !is_skipped).then_some(only)
}

fn successors(module: &Module, block: Block) -> &[Block] {
    module.last_op(block).map_or(&[], Op::successors)
}

fn reachable(module: &Module, starts: &[Block], avoided: Option<Block>) -> FxHashSet<Block> {
    let (mut seen, mut pending) = (FxHashSet::default(), starts.to_vec());
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && seen.insert(block) {
            pending.extend(successors(module, block));
        }
    }
    seen
}

crate::diagnostics! {
    /// A `host_eval` value never reaches the device. It can only size the launch: as a number of
    /// teams or threads, or as a bound of the loop that is shared among them.
    error O0841 HostValueElsewhere { at: Span, used: Span, user: String }
        message "op host_eval argument illegal use in '{user}' operation"
        at at
        label used "used on the device here"
        help "pass the value through `map_entries` too, and use that"
        wrong (evaluating!("%twice = arith.addi %h, %h : i32"))
        right (evaluating!("omp.teams num_teams(to %h : i32) { omp.terminator }"))

    /// The host needs to know the number of teams and their size, and no other clause of `omp.teams`.
    error O0842 HostValueInTeams { at: Span, used: Span }
        message "op host_eval argument only legal as 'num_teams' and 'thread_limit' in 'omp.teams'"
        at at
        label used "used in another clause here"
        help "pass the value through `map_entries` too, and use that"
        wrong (evaluating!("omp.teams allocate(%h : i32 -> %h : i32) { omp.terminator }"))
        right (evaluating!("omp.teams thread_limit(%h : i32) { omp.terminator }"))

    /// The host chooses the number of threads only when the whole region is one
    /// `teams distribute parallel for`.
    error O0843 HostValueInParallel { at: Span, used: Span }
        message "op host_eval argument only legal as 'num_threads' in 'omp.parallel' when representing target SPMD"
        at at
        label used "used here"
        help "nest `omp.teams`, `omp.parallel`, `omp.distribute` and `omp.wsloop` with no other OpenMP op beside them, or map the value"
        wrong (evaluating!("omp.parallel num_threads(%h : i32) { omp.terminator }"))
        right (evaluating!("omp.teams thread_limit(%h : i32) { omp.terminator }"))

    /// The host counts a loop's iterations only when the whole region is one `teams distribute`,
    /// with or without `parallel for`.
    error O0844 HostValueInLoop { at: Span, used: Span }
        message "op host_eval argument only legal as loop bounds and steps in 'omp.loop_nest' when representing target SPMD or Generic-SPMD"
        in SINCE_22 "op host_eval argument only legal as loop bounds and steps in 'omp.loop_nest' when trip count must be evaluated in the host"
        at at
        label used "used here"
        help "nest `omp.teams` and `omp.distribute` around the loop with no other OpenMP op beside them, or map the value"
        wrong (evaluating!("omp.wsloop {", "  omp.loop_nest (%k) : i32 = (%h) to (%h) step (%h) { omp.yield }", "}"))
        right (evaluating!("omp.teams { omp.distribute {", "  omp.loop_nest (%k) : i32 = (%h) to (%h) step (%h) { omp.yield }", "} omp.terminator }"))
}
