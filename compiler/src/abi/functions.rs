//! The functions of the runtime that compiled code may call.

use sylvite_verifier::ir::Type;

/// The start of each symbol of the runtime.
pub(crate) const PREFIX: &str = "sylvite_";
/// The function that takes the address of a call's words, and calls the pipeline.
pub(crate) const ENTRY: &str = "sylvite_entry";
/// The function through which a pipeline's checks fail. Lowering defines it in each module.
pub(crate) const FAIL: &str = "sylvite_fail";

macro_rules! runtime_functions {
    ($($(#[$doc:meta])* $function:ident = $symbol:ident($($input:ident),*) $(-> $result:ident)?;)*) => {
        /// An `index` that names memory is its address.
        ///
        /// Those that run outlined code start with `(code, context, context_bytes)`. They call
        /// `code(context, ...)`, or do so with a copy of the context, and pass it as many more
        /// words as they took.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum RuntimeFn {
            $($(#[$doc])* $function,)*
        }

        impl RuntimeFn {
            pub(crate) fn symbol(self) -> &'static str {
                match self {
                    $(Self::$function => stringify!($symbol),)*
                }
            }

            pub(crate) fn named(symbol: &str) -> Option<Self> {
                match symbol {
                    $(stringify!($symbol) => Some(Self::$function),)*
                    _ => None,
                }
            }

            /// Its function type.
            pub(crate) fn ty(self) -> Type {
                match self {
                    $(Self::$function => Type::function(&[$(Type::$input),*], &[$(Type::$result)?]),)*
                }
            }
        }
    };
}

runtime_functions! {
    /// `(bytes)` gives a block that is aligned to [`super::ALIGNMENT`], or null.
    Alloc = sylvite_alloc(INDEX) -> INDEX;
    /// `(block)`, which may be null.
    Free = sylvite_free(INDEX);
    /// `(code.., begin, end)` runs ranges that together cover `begin..end`, on any threads.
    ParallelFor = sylvite_parallel_for(INDEX, INDEX, INDEX, INDEX, INDEX);
    /// `(key, key_bytes, data, bytes)` copies the entry with that key into `data` and gives 1, or
    /// gives 0. Keys are unique among the pipelines of one file.
    CacheLoad = sylvite_cache_load(INDEX, INDEX, INDEX, INDEX) -> I32;
    /// `(key, key_bytes, data, bytes)` offers an entry.
    CacheStore = sylvite_cache_store(INDEX, INDEX, INDEX, INDEX);
    /// `(path, descriptor)` writes a `.npy` file and gives 0. The path ends with a zero byte.
    Dump = sylvite_dump(INDEX, INDEX) -> I32;
    /// `(template, values, count)` prints a line. [`super::print`] describes the template.
    Print = sylvite_print(INDEX, INDEX, INDEX);
    /// `(func)`: the thread turns to the func with this number, or with -1 to none.
    ProfileSwitch = sylvite_profile_switch(INDEX);
    /// `(func, change)` counts the heap memory that a func takes or gives back.
    ProfileBytes = sylvite_profile_bytes(INDEX, INDEX);

    /// `(status, descriptor, type, rank, check)` fails one of the checks from `check` on, unless the
    /// descriptor is sound. Only objects and C have it and the next four, as Rust's types do their work.
    CheckArray = sylvite_check_array(INDEX, INDEX, INDEX, INDEX, INDEX);
    /// `(status, descriptor, check)` fails if the array's elements overlap each other.
    CheckOutput = sylvite_check_output(INDEX, INDEX, INDEX);
    /// `(status, descriptor, descriptor, check)` fails if the arrays overlap.
    CheckDisjoint = sylvite_check_disjoint(INDEX, INDEX, INDEX, INDEX);
    /// `(bits, bits)` gives 1 if the processor has these features.
    HasFeatures = sylvite_has_features(INDEX, INDEX) -> I32;
    /// `(status, templates, error)` gives 0, or words the failure in `error` and gives 1.
    Report = sylvite_report(INDEX, INDEX, INDEX) -> I32;

    /// `(status, buffer, data, bytes, has_contents)` names the host's memory until it is released.
    /// Like the other GPU functions, it does nothing once a run has failed.
    GpuShare = sylvite_gpu_share(INDEX, INDEX, INDEX, INDEX, I32);
    /// `(status, buffer)`, even after a failure.
    GpuRelease = sylvite_gpu_release(INDEX, INDEX);
    /// `(status, buffer)` comes before the host reads or writes it.
    GpuToHost = sylvite_gpu_to_host(INDEX, INDEX);
    /// `(status, buffer)` comes after the host has written it.
    GpuHostWrote = sylvite_gpu_host_wrote(INDEX, INDEX);
    /// `(status, kernel, words)`, where the words are the grid and then the scalars.
    GpuLaunch = sylvite_gpu_launch(INDEX, INDEX, INDEX);

    /// `(site)` names the op whose call comes next, in case that fails.
    Visit = sylvite_visit(INDEX);
    /// Ends the program, since the assertion that was last visited is false.
    Abort = sylvite_abort();
    PrintI64 = sylvite_print_i64(I64);
    PrintU64 = sylvite_print_u64(I64);
    PrintF64 = sylvite_print_f64(F64);
    /// `(text, bytes)`
    PrintText = sylvite_print_text(INDEX, INDEX);
    /// `(format, words, count)`
    Printf = sylvite_printf(INDEX, INDEX, INDEX) -> I32;
    /// `(address, bytes)`
    AtomicLoad = sylvite_atomic_load(INDEX, INDEX) -> INDEX;

    /// `(code.., is_active, threads)`
    OmpParallel = sylvite_omp_parallel(INDEX, INDEX, INDEX, INDEX, INDEX);
    /// `(code.., teams, thread_limit)`
    OmpTeams = sylvite_omp_teams(INDEX, INDEX, INDEX, INDEX, INDEX);
    /// `(code.., thread_limit, 0)`
    OmpTarget = sylvite_omp_target(INDEX, INDEX, INDEX, INDEX, INDEX);
    /// `(code.., begin, end, mode, chunk)`
    OmpLoop = sylvite_omp_loop(INDEX, INDEX, INDEX, INDEX, INDEX, INDEX, INDEX);
    /// `(code.., may_defer, is_final)`
    OmpTask = sylvite_omp_task(INDEX, INDEX, INDEX, INDEX, INDEX);
    OmpBarrier = sylvite_omp_barrier();
    OmpFlush = sylvite_omp_flush();
    OmpSingle = sylvite_omp_single() -> INDEX;
    /// `(is_source, address)`
    OmpBroadcast = sylvite_omp_broadcast(INDEX, INDEX) -> INDEX;
    /// `(number)`
    OmpIsThread = sylvite_omp_is_thread(INDEX) -> INDEX;
    /// `(kind, cancels)`
    OmpCancel = sylvite_omp_cancel(INDEX, INDEX) -> INDEX;
    /// `(original, bytes)`
    OmpThreadprivate = sylvite_omp_threadprivate(INDEX, INDEX) -> INDEX;
    /// `(lock)`
    OmpLock = sylvite_omp_lock(INDEX);
    /// `(lock)`
    OmpUnlock = sylvite_omp_unlock(INDEX);
    OmpOrderedBegin = sylvite_omp_ordered_begin();
    OmpOrderedEnd = sylvite_omp_ordered_end();
    /// `(iteration)`
    OmpSink = sylvite_omp_sink(INDEX);
    OmpSource = sylvite_omp_source();
    /// `(address, writes)`
    OmpDepend = sylvite_omp_depend(INDEX, INDEX);
    /// `(block)`
    OmpAdopt = sylvite_omp_adopt(INDEX);
    OmpAwaitDependences = sylvite_omp_await_dependences();
    OmpTaskwait = sylvite_omp_taskwait();
    OmpTaskyield = sylvite_omp_taskyield();
    OmpGroupBegin = sylvite_omp_group_begin();
    OmpGroupEnd = sylvite_omp_group_end();
    /// `(iterations, grainsize, tasks)`
    OmpTaskCount = sylvite_omp_task_count(INDEX, INDEX, INDEX) -> INDEX;
}
