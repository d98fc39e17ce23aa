// RUN: sylvite opt %s --split-input-file --verify-diagnostics > %t.custom
// RUN: sylvite opt %t.custom --split-input-file --mlir-print-op-generic > %t.generic
// RUN: sylvite opt %t.generic --split-input-file | diff %t.custom -
// Each op with every clause that it takes, written in reverse order, and with none.

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @parallel_with_all_clauses(%c: i1, %i: i32, %n: i64, %p: !llvm.ptr) {
  omp.parallel proc_bind(close) num_threads(%i : i32) if(%c) allocate(%n : i64 -> %p : !llvm.ptr) private(@own %p -> %private : !llvm.ptr) reduction(@sum %p -> %reduction : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @parallel_with_none() {
  omp.parallel {
    omp.terminator
  }
  return
}

// -----

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @teams_with_all_clauses(%c: i1, %i: i32, %j: i32, %n: i64, %p: !llvm.ptr) {
  omp.teams thread_limit(%i : i32) num_teams(%i : i32 to %j : i32) if(%c) allocate(%n : i64 -> %p : !llvm.ptr) private(@own %p -> %private : !llvm.ptr) reduction(@sum %p -> %reduction : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @teams_with_none() {
  omp.teams {
    omp.terminator
  }
  return
}

// -----

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @sections_with_all_clauses(%n: i64, %p: !llvm.ptr) {
  omp.sections nowait allocate(%n : i64 -> %p : !llvm.ptr) private(@own %p -> %private : !llvm.ptr) reduction(@sum %p -> %reduction : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @sections_with_none() {
  omp.sections {
    omp.terminator
  }
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
llvm.func @copy(!llvm.ptr, !llvm.ptr)
func.func @single_with_all_clauses(%n: i64, %p: !llvm.ptr) {
  omp.single nowait copyprivate(%p -> @copy : !llvm.ptr) allocate(%n : i64 -> %p : !llvm.ptr) private(@own %p -> %private : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @single_with_none() {
  omp.single {
    omp.terminator
  }
  return
}

// -----

func.func @workshare_with_all_clauses() {
  omp.workshare nowait {
    omp.terminator
  }
  return
}

// -----

func.func @workshare_with_none() {
  omp.workshare {
    omp.terminator
  }
  return
}

// -----

func.func @masked_with_all_clauses(%i: i32) {
  omp.masked filter(%i : i32) {
    omp.terminator
  }
  return
}

// -----

func.func @masked_with_none() {
  omp.masked {
    omp.terminator
  }
  return
}

// -----

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @wsloop_with_all_clauses(%i: i32, %n: i64, %p: !llvm.ptr, %m: memref<i32>) {
  omp.wsloop schedule(static) ordered(0) order(concurrent) nowait linear(%m = %i : memref<i32>) allocate(%n : i64 -> %p : !llvm.ptr) private(@own %p -> %private : !llvm.ptr) reduction(@sum %p -> %reduction : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @wsloop_with_none(%i: i32) {
  omp.wsloop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @simd_with_all_clauses(%c: i1, %i: i32, %p: !llvm.ptr, %m: memref<i32>) {
  omp.simd simdlen(8) safelen(8) order(concurrent) nontemporal(%p : !llvm.ptr) linear(%m = %i : memref<i32>) if(%c) aligned(%p : !llvm.ptr -> 16 : i64) private(@own %p -> %private : !llvm.ptr) reduction(@sum %p -> %reduction : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @simd_with_none(%i: i32) {
  omp.simd {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @distribute_with_all_clauses(%i: i32, %n: i64, %idx: index, %p: !llvm.ptr) {
  omp.distribute order(concurrent) dist_schedule_chunk_size(%idx : index) dist_schedule_static allocate(%n : i64 -> %p : !llvm.ptr) private(@own %p -> %private : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @distribute_with_none(%i: i32) {
  omp.distribute {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @loop_with_all_clauses(%i: i32, %p: !llvm.ptr) {
  omp.loop order(concurrent) bind(thread) private(@own %p -> %private : !llvm.ptr) reduction(@sum %p -> %reduction : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @loop_with_none(%i: i32) {
  omp.loop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @task_with_all_clauses(%c: i1, %i: i32, %n: i64, %p: !llvm.ptr, %q: !llvm.ptr, %m: memref<i32>) {
  omp.task detach(%p : !llvm.ptr) untied priority(%i : i32) mergeable if(%c) final(%c) depend(taskdependin -> %p : !llvm.ptr, taskdependinoutset -> %m : memref<i32>) allocate(%n : i64 -> %p : !llvm.ptr) in_reduction(@sum %q -> %in_reduction : !llvm.ptr) private(@own %p -> %private : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @task_with_none() {
  omp.task {
    omp.terminator
  }
  return
}

// -----

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @taskloop_with_all_clauses(%c: i1, %i: i32, %n: i64, %p: !llvm.ptr, %q: !llvm.ptr) {
  omp.taskloop untied priority(%i : i32) mergeable if(%c) grainsize(%n : i64) final(%c) allocate(%n : i64 -> %p : !llvm.ptr) in_reduction(@sum %q -> %in_reduction : !llvm.ptr) private(@own %p -> %private : !llvm.ptr) reduction(@sum %p -> %reduction : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @taskloop_with_none(%i: i32) {
  omp.taskloop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
func.func @taskgroup_with_all_clauses(%n: i64, %p: !llvm.ptr) {
  omp.taskgroup allocate(%n : i64 -> %p : !llvm.ptr) task_reduction(@sum %p -> %task_reduction : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @taskgroup_with_none() {
  omp.taskgroup {
    omp.terminator
  }
  return
}

// -----

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @target_with_all_clauses(%c: i1, %i: i32, %n: i64, %p: !llvm.ptr, %q: !llvm.ptr, %m: memref<i32>, %u: ui8) {
  omp.target thread_limit(%i : i32) nowait is_device_ptr(%m : memref<i32>) if(%c) has_device_addr(%p : !llvm.ptr) device(%u : ui8) depend(taskdependin -> %p : !llvm.ptr, taskdependinoutset -> %m : memref<i32>) ompx_bare allocate(%n : i64 -> %p : !llvm.ptr) host_eval(%p -> %host_eval : !llvm.ptr) in_reduction(@sum %q -> %in_reduction : !llvm.ptr) private(@own %p -> %private : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @target_with_none() {
  omp.target {
    omp.terminator
  }
  return
}

// -----

func.func @target_data_with_all_clauses(%c: i1, %p: !llvm.ptr, %u: ui8) {
  omp.target_data if(%c) device(%u : ui8) use_device_addr(%p -> %use_device_addr : !llvm.ptr) use_device_ptr(%p -> %use_device_ptr : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @ordered_region_with_all_clauses() {
  omp.ordered.region par_level_simd {
    omp.terminator
  }
  return
}

// -----

func.func @ordered_region_with_none() {
  omp.ordered.region {
    omp.terminator
  }
  return
}

// -----

func.func @schedule_static(%i: i32) {
  omp.wsloop schedule(static = %i : i32) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @schedule_dynamic(%i: i32, %idx: index) {
  omp.wsloop schedule(dynamic = %idx : index, monotonic) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @schedule_guided(%i: i32) {
  omp.wsloop schedule(guided, nonmonotonic, simd) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @schedule_auto(%i: i32) {
  omp.wsloop schedule(auto, simd) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @schedule_runtime(%i: i32) {
  omp.wsloop schedule(runtime, none) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @order_reproducible(%i: i32) {
  omp.simd order(reproducible:concurrent) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @order_unconstrained(%i: i32) {
  omp.simd order(unconstrained:concurrent) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @upper_bound_of_teams_alone(%n: i64) {
  omp.teams num_teams(to %n : i64) {
    omp.terminator
  }
  return
}

// -----

func.func @odd_alignment(%i: i32, %p: !llvm.ptr, %m: memref<i32>) {
  omp.simd aligned(%p : !llvm.ptr -> 3, %m : memref<i32> -> 1) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
func.func @task_count_without_group(%i: i32, %idx: index, %p: !llvm.ptr) {
  omp.taskloop nogroup num_tasks(%idx : index) in_reduction(@sum %p -> %in_reduction : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
omp.declare_reduction @atomic_sum : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
} atomic {
^entry(%a: !llvm.ptr, %b: !llvm.ptr):
  omp.yield
}
func.func @reductions_by_reference(%p: !llvm.ptr, %m: memref<i32>) {
  omp.parallel reduction(mod: task, byref @sum %m -> %a, @atomic_sum %p -> %b : memref<i32>, !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @simd_reduction_is_unchecked(%i: i32, %p: !llvm.ptr) {
  omp.simd reduction(@nobody %p -> %a : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @task_private_is_unchecked(%x: f32) {
  omp.task private(@nobody %x -> %a : f32) {
    omp.terminator
  }
  return
}

// -----

omp.private {type = firstprivate} @copied : i32 alloc {
^entry(%a: i32):
  omp.yield(%a : i32)
} copy {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
func.func @firstprivate_value(%i: i32) {
  omp.parallel private(@copied %i -> %a : i32) {
    omp.terminator
  }
  return
}

// -----

llvm.func @copy(!llvm.ptr, !llvm.ptr)
func.func private @assign(memref<i32>, memref<i32>) -> i1
func.func @copy_function_with_a_result(%p: !llvm.ptr, %m: memref<i32>) {
  omp.single copyprivate(%m -> @assign : memref<i32>, %p -> @copy : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

omp.critical.declare @lock
func.func @plain_ops(%p: !llvm.ptr, %m: memref<i32>) {
  omp.barrier
  omp.flush
  omp.flush(%p, %m : !llvm.ptr, memref<i32>)
  omp.taskyield
  omp.taskwait
  omp.taskwait nowait depend(taskdependin -> %p : !llvm.ptr, taskdependinoutset -> %m : memref<i32>)
  %t = omp.threadprivate %m : memref<i32> -> memref<i32>
  omp.master {
    omp.terminator
  }
  omp.critical {
    omp.terminator
  }
  omp.critical(@lock) {
    omp.terminator
  }
  omp.master {
  }
  return
}

// -----

module @attributes attributes {omp.flags = #omp.flags<no_gpu_lib = true, debug_kind = 3, openmp_device_version = 50>, omp.requires = #omp<clause_requires unified_address|reverse_offload>, omp.version = #omp.version<version = 52>, test.none = #omp.flags<>, test.sharing = #omp<data_sharing_type {type = firstprivate}>} {
  func.func private @on_device() attributes {omp.declare_target = #omp.declaretarget<capture_clause = (enter), device_type = (nohost)>}
}

// -----

omp.critical.declare @hints hint(speculative, contended, contended)
omp.critical.declare @unhinted hint(none)
