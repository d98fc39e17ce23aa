// `sylvite_parallel_for` on POSIX threads.
//
// The pool starts at the first parallel loop, and serves one loop at a time. A loop that finds it
// busy, being nested or from another caller, runs on its own thread. The workers end when the
// object is unloaded, and the child of a `fork` starts its own.

// The words of its state. Whoever sets the first owns the rest of these.
%BUSY = 0
%IS_REGISTERED = 1
// The process that has the workers.
%OWNER = 2
%WORKERS = 3
%TASK = 4
%CONTEXT = 5
%NEXT = 6
%END = 7
%CHUNK = 8
// Under the mutex: the count of loops, the number of the one that workers may join or else 0, the
// workers that are in it, and whether they must end.
%LOOPS = 9
%OPEN = 10
%GUESTS = 11
%IS_ENDING = 12
// None of these systems needs more than 64 bytes for a mutex or a condition, or 8 for a handle.
%MUTEX = 16
%WAKE = 32
%DONE = 48
%HANDLES = 64

memref.global "private" @sylvite_pool_state : memref<1088xindex> = dense<0>

func.func private @atol(index) -> index
func.func private @getenv(index) -> index
func.func private @getpid() -> i32
func.func private @pthread_attr_destroy(index) -> i32
func.func private @pthread_attr_init(index) -> i32
func.func private @pthread_attr_setstacksize(index, index) -> i32
func.func private @pthread_cond_broadcast(index) -> i32
func.func private @pthread_cond_init(index, index) -> i32
func.func private @pthread_cond_wait(index, index) -> i32
func.func private @pthread_create(index, index, (index) -> index, index) -> i32
func.func private @pthread_join(index, index) -> i32
func.func private @pthread_mutex_init(index, index) -> i32
func.func private @pthread_mutex_lock(index) -> i32
func.func private @pthread_mutex_unlock(index) -> i32

func.func private @sylvite_pool() -> index {
  %global = memref.get_global @sylvite_pool_state : memref<1088xindex>
  %pool = memref.extract_aligned_pointer_as_index %global : memref<1088xindex> -> index
  return %pool : index
}

func.func private @sylvite_process() -> index {
  %number = call @getpid() : () -> i32
  %process = arith.index_cast %number : i32 to index
  return %process : index
}

// This needs no handler for `fork`, which some systems would go on calling after `dlclose`.
func.func private @sylvite_is_started(%pool: index) -> i1 {
  %owner = call @sylvite_get(%pool, %OWNER) : (index, index) -> index
  %process = call @sylvite_process() : () -> index
  %is_started = arith.cmpi eq, %owner, %process : index
  return %is_started : i1
}

func.func private @sylvite_lock(%pool: index) {
  %mutex = call @sylvite_at(%pool, %MUTEX) : (index, index) -> index
  %error = call @pthread_mutex_lock(%mutex) : (index) -> i32
  return
}

func.func private @sylvite_unlock(%pool: index) {
  %mutex = call @sylvite_at(%pool, %MUTEX) : (index, index) -> index
  %error = call @pthread_mutex_unlock(%mutex) : (index) -> i32
  return
}

func.func private @sylvite_wait(%pool: index, %position: index) {
  %condition = call @sylvite_at(%pool, %position) : (index, index) -> index
  %mutex = call @sylvite_at(%pool, %MUTEX) : (index, index) -> index
  %error = call @pthread_cond_wait(%condition, %mutex) : (index, index) -> i32
  return
}

func.func private @sylvite_wake(%pool: index, %position: index) {
  %condition = call @sylvite_at(%pool, %position) : (index, index) -> index
  %error = call @pthread_cond_broadcast(%condition) : (index) -> i32
  return
}

// Takes chunks of the loop until there are none.
func.func private @sylvite_work(%pool: index) {
  %task = call @sylvite_get(%pool, %TASK) : (index, index) -> index
  %context = call @sylvite_get(%pool, %CONTEXT) : (index, index) -> index
  %end = call @sylvite_get(%pool, %END) : (index, index) -> index
  %chunk = call @sylvite_get(%pool, %CHUNK) : (index, index) -> index
  %code = builtin.unrealized_conversion_cast %task : index to (index, index, index) -> ()
  %words = builtin.unrealized_conversion_cast %pool : index to memref<16xi64>
  %claim = arith.index_cast %chunk : index to i64
  %past = scf.while : () -> index {
    %claimed = memref.atomic_rmw addi %claim, %words[%NEXT] : (i64, memref<16xi64>) -> i64
    %begin = arith.index_cast %claimed : i64 to index
    %is_more = arith.cmpi slt, %begin, %end : index
    scf.condition(%is_more) %begin : index
  } do {
  ^bb0(%begin: index):
    %after = arith.addi %begin, %chunk : index
    %last = arith.minsi %after, %end : index
    func.call_indirect %code(%context, %begin, %last) : (index, index, index) -> ()
    scf.yield
  }
  return
}

func.func private @sylvite_worker(%pool: index) -> index {
  call @sylvite_lock(%pool) : (index) -> ()
  %last = scf.while (%seen = %c0) : (index) -> index {
    %is_ending = func.call @sylvite_get(%pool, %IS_ENDING) : (index, index) -> index
    %goes_on = arith.cmpi eq, %is_ending, %c0 : index
    scf.condition(%goes_on) %seen : index
  } do {
  ^bb0(%seen: index):
    %open = func.call @sylvite_get(%pool, %OPEN) : (index, index) -> index
    %is_new = arith.cmpi ugt, %open, %seen : index
    scf.if %is_new {
      %minus_one = arith.constant -1 : index
      %more = func.call @sylvite_add(%pool, %GUESTS, %c1) : (index, index, index) -> index
      func.call @sylvite_unlock(%pool) : (index) -> ()
      func.call @sylvite_work(%pool) : (index) -> ()
      func.call @sylvite_lock(%pool) : (index) -> ()
      %fewer = func.call @sylvite_add(%pool, %GUESTS, %minus_one) : (index, index, index) -> index
      func.call @sylvite_wake(%pool, %DONE) : (index, index) -> ()
    } else {
      func.call @sylvite_wait(%pool, %WAKE) : (index, index) -> ()
    }
    %latest = arith.maxui %open, %seen : index
    scf.yield %latest : index
  }
  call @sylvite_unlock(%pool) : (index) -> ()
  return %c0 : index
}

// `SYLVITE_THREADS` if that is a positive number, and else the processors that the process may use.
func.func private @sylvite_thread_count() -> index {
  %setting = call @getenv(%"SYLVITE_THREADS") : (index) -> index
  %is_set = arith.cmpi ne, %setting, %c0 : index
  %text = arith.select %is_set, %setting, %"" : index
  %asked = call @atol(%text) : (index) -> index
  %is_positive = arith.cmpi sgt, %asked, %c0 : index
  %processors = call @sylvite_processors() : () -> index
  %wanted = arith.select %is_positive, %asked, %processors : index
  %count = arith.minsi %wanted, %MOST_THREADS : index
  return %count : index
}

// A worker that cannot be started only leaves more to the others.
func.func private @sylvite_start_pool(%pool: index) {
  %was_registered = call @sylvite_exchange(%pool, %IS_REGISTERED, %c1) : (index, index, index) -> index
  %is_first = arith.cmpi eq, %was_registered, %c0 : index
  scf.if %is_first {
    %end = func.constant @sylvite_end_pool : () -> ()
    func.call @sylvite_on_unload(%end) : (() -> ()) -> ()
  }
  %mutex = call @sylvite_at(%pool, %MUTEX) : (index, index) -> index
  %wake = call @sylvite_at(%pool, %WAKE) : (index, index) -> index
  %done = call @sylvite_at(%pool, %DONE) : (index, index) -> index
  %mutex_error = call @pthread_mutex_init(%mutex, %c0) : (index, index) -> i32
  %wake_error = call @pthread_cond_init(%wake, %c0) : (index, index) -> i32
  %done_error = call @pthread_cond_init(%done, %c0) : (index, index) -> i32
  %space = memref.alloca() : memref<16xindex>
  %attributes = memref.extract_aligned_pointer_as_index %space : memref<16xindex> -> index
  %attributes_error = call @pthread_attr_init(%attributes) : (index) -> i32
  %size_error = call @pthread_attr_setstacksize(%attributes, %WORKER_STACK_BYTES) : (index, index) -> i32
  %worker = func.constant @sylvite_worker : (index) -> index
  %handles = call @sylvite_at(%pool, %HANDLES) : (index, index) -> index
  %threads = call @sylvite_thread_count() : () -> index
  %workers = scf.for %thread = %c1 to %threads step %c1 iter_args(%started = %c0) -> index {
    %handle = func.call @sylvite_at(%handles, %started) : (index, index) -> index
    %error = func.call @pthread_create(%handle, %attributes, %worker, %pool) : (index, index, (index) -> index, index) -> i32
    %none = arith.constant 0 : i32
    %has_started = arith.cmpi eq, %error, %none : i32
    %more = arith.addi %started, %c1 : index
    %next = arith.select %has_started, %more, %started : index
    scf.yield %next : index
  }
  %destroy_error = call @pthread_attr_destroy(%attributes) : (index) -> i32
  call @sylvite_set(%pool, %WORKERS, %workers) : (index, index, index) -> ()
  %process = call @sylvite_process() : () -> index
  call @sylvite_set(%pool, %OWNER, %process) : (index, index, index) -> ()
  return
}

// It leaves the pool busy, so later loops run alone. If it is busy already, the process is exiting
// in the middle of a loop, which must not be waited for.
func.func private @sylvite_end_pool() {
  %pool = call @sylvite_pool() : () -> index
  %was_busy = call @sylvite_exchange(%pool, %BUSY, %c1) : (index, index, index) -> index
  %was_free = arith.cmpi eq, %was_busy, %c0 : index
  %is_started = call @sylvite_is_started(%pool) : (index) -> i1
  %is_idle = arith.andi %is_started, %was_free : i1
  scf.if %is_idle {
    func.call @sylvite_lock(%pool) : (index) -> ()
    func.call @sylvite_set(%pool, %IS_ENDING, %c1) : (index, index, index) -> ()
    func.call @sylvite_unlock(%pool) : (index) -> ()
    func.call @sylvite_wake(%pool, %WAKE) : (index, index) -> ()
    %handles = func.call @sylvite_at(%pool, %HANDLES) : (index, index) -> index
    %workers = func.call @sylvite_get(%pool, %WORKERS) : (index, index) -> index
    scf.for %worker = %c0 to %workers step %c1 {
      %handle = func.call @sylvite_get(%handles, %worker) : (index, index) -> index
      %error = func.call @pthread_join(%handle, %c0) : (index, index) -> i32
    }
  }
  return
}

// Opens the loop to the workers, works on it, and waits for those that joined.
func.func private @sylvite_share_loop(%pool: index) {
  call @sylvite_lock(%pool) : (index) -> ()
  %number = call @sylvite_add(%pool, %LOOPS, %c1) : (index, index, index) -> index
  call @sylvite_set(%pool, %OPEN, %number) : (index, index, index) -> ()
  call @sylvite_unlock(%pool) : (index) -> ()
  call @sylvite_wake(%pool, %WAKE) : (index, index) -> ()
  call @sylvite_work(%pool) : (index) -> ()
  call @sylvite_lock(%pool) : (index) -> ()
  call @sylvite_set(%pool, %OPEN, %c0) : (index, index, index) -> ()
  scf.while : () -> () {
    %guests = func.call @sylvite_get(%pool, %GUESTS) : (index, index) -> index
    %has_guests = arith.cmpi ne, %guests, %c0 : index
    scf.condition(%has_guests)
  } do {
    func.call @sylvite_wait(%pool, %DONE) : (index, index) -> ()
    scf.yield
  }
  call @sylvite_unlock(%pool) : (index) -> ()
  return
}

func.func private @sylvite_parallel_for(%task: index, %context: index, %context_bytes: index, %begin: index, %end: index) {
  %pool = call @sylvite_pool() : () -> index
  %count = arith.subi %end, %begin : index
  %is_short = arith.cmpi sle, %count, %c1 : index
  %is_alone = scf.if %is_short -> i1 {
    scf.yield %is_short : i1
  } else {
    %was_busy = func.call @sylvite_exchange(%pool, %BUSY, %c1) : (index, index, index) -> index
    %is_taken = arith.cmpi ne, %was_busy, %c0 : index
    scf.yield %is_taken : i1
  }
  scf.if %is_alone {
    %code = builtin.unrealized_conversion_cast %task : index to (index, index, index) -> ()
    func.call_indirect %code(%context, %begin, %end) : (index, index, index) -> ()
  } else {
    %is_started = func.call @sylvite_is_started(%pool) : (index) -> i1
    scf.if %is_started {
    } else {
      func.call @sylvite_start_pool(%pool) : (index) -> ()
    }
    // More chunks even out the threads' loads, and fewer cost less to hand out.
    %workers = func.call @sylvite_get(%pool, %WORKERS) : (index, index) -> index
    %threads = arith.addi %workers, %c1 : index
    %chunks = arith.muli %threads, %c8 : index
    %share = arith.divui %count, %chunks : index
    %chunk = arith.maxui %share, %c1 : index
    func.call @sylvite_set(%pool, %TASK, %task) : (index, index, index) -> ()
    func.call @sylvite_set(%pool, %CONTEXT, %context) : (index, index, index) -> ()
    func.call @sylvite_set(%pool, %NEXT, %begin) : (index, index, index) -> ()
    func.call @sylvite_set(%pool, %END, %end) : (index, index, index) -> ()
    func.call @sylvite_set(%pool, %CHUNK, %chunk) : (index, index, index) -> ()
    func.call @sylvite_share_loop(%pool) : (index) -> ()
    %was_busy = func.call @sylvite_exchange(%pool, %BUSY, %c0) : (index, index, index) -> index
  }
  return
}
