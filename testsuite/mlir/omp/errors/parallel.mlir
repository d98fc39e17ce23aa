// RUN: sylvite opt %s --split-input-file --verify-diagnostics
// Teams of threads, and the clauses that they take.

func.func @parallel_repeats_proc_bind() {
  // expected-error @below {{custom op 'omp.parallel' `proc_bind` clause can appear at most once in the expansion of the oilist directive}}
  omp.parallel proc_bind(close) proc_bind(close) {
    omp.terminator
  }
  return
}

// -----

func.func @parallel_repeats_allocate_later(%c: i1, %n: i64, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.parallel' `allocate` clause can appear at most once in the expansion of the oilist directive}}
  omp.parallel allocate(%n : i64 -> %p : !llvm.ptr) if(%c) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @parallel_with_a_foreign_clause() {
  // expected-error @below {{expected '{' to begin a region}}
  omp.parallel collapse(2) {
    omp.terminator
  }
  return
}

// -----

func.func @parallel_without_allocator(%p: !llvm.ptr) {
  // expected-error @below {{expected equal sizes for allocate and allocator variables}}
  "omp.parallel"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @parallel_segments_do_not_add_up() {
  // expected-error @below {{'omp.parallel' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'}}
  "omp.parallel"() <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : () -> ()
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @parallel_clauses_out_of_order(%n: i64, %p: !llvm.ptr) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.parallel private(@own %p -> %private : !llvm.ptr) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @parallel_binds_what_it_does_not_take(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.parallel' invalid `host_eval` format}}
  omp.parallel host_eval(%p -> %host_eval : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @parallel_has_a_type_too_many(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.parallel' invalid `private` format}}
  omp.parallel private(@own %p -> %private : i32, !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @parallel_lacks_block_argument(%p: !llvm.ptr) {
  // expected-error @below {{'omp.parallel' op expected at least 1 entry block argument(s)}}
  "omp.parallel"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 0>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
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
func.func @parallel_with_unknown_modifier(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.parallel' invalid `reduction` format}}
  omp.parallel reduction(mod: prefix, @sum %p -> %a : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @parallel_reduction_lacks_symbols(%p: !llvm.ptr) {
  // expected-error @below {{'omp.parallel' op expected as many reduction symbol references as reduction variables}}
  "omp.parallel"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.terminator
  }) : (!llvm.ptr) -> ()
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
func.func @parallel_reduction_has_a_symbol_too_many(%p: !llvm.ptr) {
  // expected-error @below {{'omp.parallel' op expected as many reduction symbol references as reduction variables}}
  "omp.parallel"(%p) <{reduction_syms = [@sum, @sum], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.terminator
  }) : (!llvm.ptr) -> ()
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
func.func @parallel_reduction_has_a_flag_too_many(%p: !llvm.ptr) {
  // expected-error @below {{expected as many reduction variable by reference attributes as reduction variables}}
  "omp.parallel"(%p) <{reduction_byref = array<i1: true, false>, reduction_syms = [@sum], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @parallel_reduction_symbols_alone() {
  // expected-error @below {{'omp.parallel' op unexpected reduction symbol references}}
  "omp.parallel"() <{reduction_syms = [], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : () -> ()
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
func.func @parallel_reduction_repeats_a_variable(%p: !llvm.ptr) {
  // expected-error @below {{'omp.parallel' op accumulator variable used more than once}}
  omp.parallel reduction(@sum %p -> %a, @missing %p -> %b : !llvm.ptr, !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

omp.critical.declare @lock
func.func @parallel_reduction_names_a_lock(%p: !llvm.ptr) {
  // expected-error @below {{'omp.parallel' op expected symbol reference @lock to point to a reduction declaration}}
  omp.parallel reduction(@lock %p -> %a : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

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
func.func @parallel_reduction_into_another_type(%m: memref<i32>) {
  // expected-error @below {{'omp.parallel' op expected accumulator ('memref<i32>') to be the same type as reduction declaration ('!llvm.ptr')}}
  omp.parallel reduction(@atomic_sum %m -> %a : memref<i32>) {
    omp.terminator
  }
  return
}

// -----

func.func @teams_repeats_thread_limit(%i: i32) {
  // expected-error @below {{custom op 'omp.teams' `thread_limit` clause can appear at most once in the expansion of the oilist directive}}
  omp.teams thread_limit(%i : i32) thread_limit(%i : i32) {
    omp.terminator
  }
  return
}

// -----

func.func @teams_repeats_allocate_later(%c: i1, %n: i64, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.teams' `allocate` clause can appear at most once in the expansion of the oilist directive}}
  omp.teams allocate(%n : i64 -> %p : !llvm.ptr) if(%c) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @teams_with_a_foreign_clause() {
  // expected-error @below {{expected '{' to begin a region}}
  omp.teams collapse(2) {
    omp.terminator
  }
  return
}

// -----

func.func @teams_without_allocator(%p: !llvm.ptr) {
  // expected-error @below {{expected equal sizes for allocate and allocator variables}}
  "omp.teams"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @teams_segments_do_not_add_up() {
  // expected-error @below {{'omp.teams' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'}}
  "omp.teams"() <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : () -> ()
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @teams_clauses_out_of_order(%n: i64, %p: !llvm.ptr) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.teams private(@own %p -> %private : !llvm.ptr) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @teams_binds_what_it_does_not_take(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.teams' invalid `host_eval` format}}
  omp.teams host_eval(%p -> %host_eval : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @teams_has_a_type_too_many(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.teams' invalid `private` format}}
  omp.teams private(@own %p -> %private : i32, !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @teams_lacks_block_argument(%p: !llvm.ptr) {
  // expected-error @below {{'omp.teams' op expected at least 1 entry block argument(s)}}
  "omp.teams"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0, 0>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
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
func.func @teams_with_unknown_modifier(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.teams' invalid `reduction` format}}
  omp.teams reduction(mod: prefix, @sum %p -> %a : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @teams_reduction_lacks_symbols(%p: !llvm.ptr) {
  // expected-error @below {{'omp.teams' op expected as many reduction symbol references as reduction variables}}
  "omp.teams"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 1, 0>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.terminator
  }) : (!llvm.ptr) -> ()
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
func.func @teams_reduction_has_a_symbol_too_many(%p: !llvm.ptr) {
  // expected-error @below {{'omp.teams' op expected as many reduction symbol references as reduction variables}}
  "omp.teams"(%p) <{reduction_syms = [@sum, @sum], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 1, 0>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.terminator
  }) : (!llvm.ptr) -> ()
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
func.func @teams_reduction_has_a_flag_too_many(%p: !llvm.ptr) {
  // expected-error @below {{expected as many reduction variable by reference attributes as reduction variables}}
  "omp.teams"(%p) <{reduction_byref = array<i1: true, false>, reduction_syms = [@sum], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 1, 0>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @teams_reduction_symbols_alone() {
  // expected-error @below {{'omp.teams' op unexpected reduction symbol references}}
  "omp.teams"() <{reduction_syms = [], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : () -> ()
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
func.func @teams_reduction_repeats_a_variable(%p: !llvm.ptr) {
  // expected-error @below {{'omp.teams' op accumulator variable used more than once}}
  omp.teams reduction(@sum %p -> %a, @missing %p -> %b : !llvm.ptr, !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

omp.critical.declare @lock
func.func @teams_reduction_names_a_lock(%p: !llvm.ptr) {
  // expected-error @below {{'omp.teams' op expected symbol reference @lock to point to a reduction declaration}}
  omp.teams reduction(@lock %p -> %a : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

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
func.func @teams_reduction_into_another_type(%m: memref<i32>) {
  // expected-error @below {{'omp.teams' op expected accumulator ('memref<i32>') to be the same type as reduction declaration ('!llvm.ptr')}}
  omp.teams reduction(@atomic_sum %m -> %a : memref<i32>) {
    omp.terminator
  }
  return
}

// -----

func.func @unknown_proc_bind() {
  // expected-error @below {{custom op 'omp.parallel' invalid clause value: 'far'}}
  omp.parallel proc_bind(far) {
    omp.terminator
  }
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @private_of_another_type(%m: memref<i32>) {
  // expected-error @below {{type mismatch between a private variable and its privatizer op, var type: 'memref<i32>' vs. privatizer op type: '!llvm.ptr'}}
  omp.parallel private(@own %m -> %a : memref<i32>) {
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
func.func @firstprivate_of_another_type(%n: i64) {
  // expected-error @below {{type mismatch between a firstprivate variable and its privatizer op, var type: 'i64' vs. privatizer op type: 'i32'}}
  omp.parallel private(@copied %n -> %a : i64) {
    omp.terminator
  }
  return
}

// -----

func.func @privatizer_is_missing(%p: !llvm.ptr) {
  // expected-error @below {{failed to lookup privatizer op with symbol: '@nobody'}}
  omp.parallel private(@nobody %p -> %a : !llvm.ptr) {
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
func.func @privatizer_is_a_reduction(%i: i32) {
  // expected-error @below {{failed to lookup privatizer op with symbol: '@sum'}}
  omp.parallel private(@sum %i -> %a : i32) {
    omp.terminator
  }
  return
}

// -----

func.func @private_lacks_symbols(%p: !llvm.ptr) {
  // expected-error @below {{inconsistent number of private variables and privatizer op symbols, private vars: 1 vs. privatizer op symbols: 0}}
  "omp.parallel"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 0>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @private_symbols_alone() {
  // expected-error @below {{inconsistent number of private variables and privatizer op symbols, private vars: 0 vs. privatizer op symbols: 1}}
  "omp.parallel"() <{private_syms = [@own], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : () -> ()
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @private_by_reference(%p: !llvm.ptr) {
  // expected-error @below {{expected attribute value}}
  // expected-error @below {{custom op 'omp.parallel' invalid `private` format}}
  omp.parallel private(byref @own %p -> %a : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @private_lacks_arrow(%p: !llvm.ptr) {
  // expected-error @below {{expected '->'}}
  // expected-error @below {{custom op 'omp.parallel' invalid `private` format}}
  omp.parallel private(@own %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @private_names_a_number(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.parallel' invalid kind of attribute specified}}
  // expected-error @below {{custom op 'omp.parallel' invalid `private` format}}
  omp.parallel private(3 %p -> %a : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @composite_without_distribute() {
  // expected-error @below {{'omp.composite' attribute present in non-composite operation}}
  omp.parallel {
    omp.terminator
  } {omp.composite}
  return
}

// -----

func.func @distribute_without_composite(%i: i32) {
  // expected-error @below {{'omp.composite' attribute missing from composite operation}}
  omp.parallel {
    omp.distribute {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

// -----

func.func @barrier_in_composite(%i: i32) {
  // expected-error @below {{unexpected OpenMP operation inside of composite 'omp.parallel'}}
  omp.parallel {
    omp.barrier
    omp.distribute {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    }
    omp.terminator
  } {omp.composite}
  return
}

// -----

func.func @two_distributes_in_composite(%i: i32) {
  // expected-error @below {{unexpected OpenMP operation inside of composite 'omp.parallel'}}
  omp.parallel {
    omp.distribute {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    }
    omp.distribute {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    }
    omp.terminator
  } {omp.composite}
  return
}

// -----

func.func @teams_in_parallel() {
  omp.parallel {
    // expected-error @below {{expected to be nested inside of omp.target or not nested in any OpenMP dialect operations}}
    omp.teams {
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @teams_deep_in_target() {
  omp.target {
    scf.execute_region {
      // expected-error @below {{expected to be nested inside of omp.target or not nested in any OpenMP dialect operations}}
      omp.teams {
        omp.terminator
      }
      scf.yield
    }
    omp.terminator
  }
  return
}

// -----

func.func @teams_lower_bound_alone(%i: i32) {
  // expected-error @below {{expected num_teams upper bound to be defined if the lower bound is defined}}
  "omp.teams"(%i) <{operandSegmentSizes = array<i32: 0, 0, 0, 1, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : (i32) -> ()
  return
}

// -----

func.func @teams_bounds_differ(%i: i32, %n: i64) {
  // expected-error @below {{expected num_teams upper bound and lower bound to be the same type}}
  omp.teams num_teams(%i : i32 to %n : i64) {
    omp.terminator
  }
  return
}
