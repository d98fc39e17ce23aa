// RUN: sylvite opt %s --split-input-file --verify-diagnostics
// Ordered loops, scans, critical regions and cancellation.

func.func @ordered_outside_loop(%n: i64) {
  // expected-error @below {{'omp.ordered' op must be nested inside of a loop}}
  omp.ordered depend_type(dependsink) depend_vec(%n : i64) {doacross_num_loops = 1 : i64}
  return
}

// -----

func.func @ordered_in_taskloop(%i: i32, %n: i64) {
  omp.taskloop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{'omp.ordered' op must be nested inside of a worksharing, simd or worksharing simd loop}}
      omp.ordered depend_type(dependsink) depend_vec(%n : i64) {doacross_num_loops = 1 : i64}
      omp.yield
    }
  }
  return
}

// -----

func.func @ordered_in_unordered_loop(%i: i32, %n: i64) {
  omp.wsloop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{'omp.ordered' op the enclosing worksharing-loop region must have an ordered clause}}
      omp.ordered depend_type(dependsink) depend_vec(%n : i64) {doacross_num_loops = 1 : i64}
      omp.yield
    }
  }
  return
}

// -----

func.func @ordered_with_wrong_parameter(%i: i32, %n: i64) {
  omp.wsloop ordered(0) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{'omp.ordered' op the enclosing loop's ordered clause must have a parameter present}}
      omp.ordered depend_type(dependsink) depend_vec(%n : i64) {doacross_num_loops = 1 : i64}
      omp.yield
    }
  }
  return
}

// -----

func.func @ordered_region_in_taskloop(%i: i32) {
  omp.taskloop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{'omp.ordered.region' op must be nested inside of a worksharing, simd or worksharing simd loop}}
      omp.ordered.region {
        omp.terminator
      }
      omp.yield
    }
  }
  return
}

// -----

func.func @ordered_region_in_unordered_loop(%i: i32) {
  omp.wsloop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{'omp.ordered.region' op the enclosing worksharing-loop region must have an ordered clause}}
      omp.ordered.region {
        omp.terminator
      }
      omp.yield
    }
  }
  return
}

// -----

func.func @ordered_region_with_wrong_parameter(%i: i32) {
  omp.wsloop ordered(1) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{'omp.ordered.region' op the enclosing loop's ordered clause must not have a parameter present}}
      omp.ordered.region {
        omp.terminator
      }
      omp.yield
    }
  }
  return
}

// -----

func.func @depths_differ(%i: i32, %n: i64) {
  omp.wsloop ordered(2) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{'omp.ordered' op number of variables in depend clause does not match number of iteration variables in the doacross loop}}
      omp.ordered depend_type(dependsink) depend_vec(%n : i64) {doacross_num_loops = 1 : i64}
      omp.yield
    }
  }
  return
}

// -----

func.func @depth_is_absent(%i: i32) {
  omp.wsloop ordered(1) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{'omp.ordered' op number of variables in depend clause does not match number of iteration variables in the doacross loop}}
      omp.ordered
      omp.yield
    }
  }
  return
}

// -----

func.func @ordered_in_lone_simd(%i: i32, %n: i64) {
  omp.simd {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{'omp.ordered' op number of variables in depend clause does not match number of iteration variables in the doacross loop}}
      omp.ordered depend_type(dependsink) depend_vec(%n : i64) {doacross_num_loops = 1 : i64}
      omp.yield
    }
  }
  return
}

// -----

func.func @depth_is_negative(%n: i64) {
  // expected-error @below {{custom op 'omp.ordered' 'omp.ordered' op attribute 'doacross_num_loops' failed to satisfy constraint: 64-bit signless integer attribute whose minimum value is 0}}
  omp.ordered depend_type(dependsink) depend_vec(%n : i64) {doacross_num_loops = -1 : i64}
  return
}

// -----

func.func @depth_is_negative_in_properties() {
  // expected-error @below {{'omp.ordered' op attribute 'doacross_num_loops' failed to satisfy constraint: 64-bit signless integer attribute whose minimum value is 0}}
  "omp.ordered"() <{doacross_num_loops = -1 : i64}> : () -> ()
  return
}

// -----

func.func @unknown_depend_type() {
  // expected-error @below {{custom op 'omp.ordered' expected ::mlir::omp::ClauseDepend to be one of: dependsource, dependsink}}
  // expected-error @below {{custom op 'omp.ordered' failed to parse ClauseDependAttr parameter 'value' which is to be a `::mlir::omp::ClauseDepend`}}
  omp.ordered depend_type(dependall)
  return
}

// -----

func.func @ordered_region_repeats_par_level_simd() {
  // expected-error @below {{custom op 'omp.ordered.region' `par_level_simd` clause can appear at most once in the expansion of the oilist directive}}
  omp.ordered.region par_level_simd par_level_simd {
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
func.func @scan_without_direction(%i: i32, %p: !llvm.ptr) {
  omp.wsloop reduction(mod: inscan, @sum %p -> %a : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{Exactly one of EXCLUSIVE or INCLUSIVE clause is expected}}
      omp.scan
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
func.func @scan_both_ways(%i: i32, %p: !llvm.ptr) {
  omp.wsloop reduction(mod: inscan, @sum %p -> %a : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{Exactly one of EXCLUSIVE or INCLUSIVE clause is expected}}
      omp.scan inclusive(%a : !llvm.ptr) exclusive(%a : !llvm.ptr)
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
func.func @scan_without_inscan(%i: i32, %p: !llvm.ptr) {
  omp.wsloop reduction(mod: task, @sum %p -> %a : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{SCAN directive needs to be enclosed within a parent worksharing loop construct or SIMD construct with INSCAN reduction modifier}}
      omp.scan inclusive(%a : !llvm.ptr)
      omp.yield
    }
  }
  return
}

// -----

func.func @scan_outside_loop(%p: !llvm.ptr) {
  // expected-error @below {{SCAN directive needs to be enclosed within a parent worksharing loop construct or SIMD construct with INSCAN reduction modifier}}
  omp.scan exclusive(%p : !llvm.ptr)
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
func.func @scan_repeats_inclusive(%i: i32, %p: !llvm.ptr) {
  omp.wsloop reduction(mod: inscan, @sum %p -> %a : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{custom op 'omp.scan' `inclusive` clause can appear at most once in the expansion of the oilist directive}}
      omp.scan inclusive(%a : !llvm.ptr) inclusive(%a : !llvm.ptr)
      omp.yield
    }
  }
  return
}

// -----

func.func @scan_segments_do_not_add_up() {
  // expected-error @below {{'omp.scan' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'}}
  "omp.scan"() <{operandSegmentSizes = array<i32: 1, 0>}> : () -> ()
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
func.func @lock_is_a_reduction() {
  // expected-error @below {{'omp.critical' op expected symbol reference @sum to point to a critical declaration}}
  omp.critical(@sum) {
    omp.terminator
  }
  return
}

// -----

func.func @lock_is_missing() {
  // expected-error @below {{'omp.critical' op expected symbol reference @nobody to point to a critical declaration}}
  omp.critical(@nobody) {
    omp.terminator
  }
  return
}

// -----

// expected-error @below {{'omp.critical.declare' op the hints omp_sync_hint_uncontended and omp_sync_hint_contended cannot be combined}}
omp.critical.declare @contention_hints hint(contended, uncontended, speculative, nonspeculative)

// -----

// expected-error @below {{'omp.critical.declare' op the hints omp_sync_hint_nonspeculative and omp_sync_hint_speculative cannot be combined.}}
omp.critical.declare @speculation_hints hint(nonspeculative, speculative)

// -----

// expected-error @below {{custom op 'omp.critical.declare' none is not a valid hint}}
omp.critical.declare @unknown_hint hint(contended, none)

// -----

// expected-error @below {{custom op 'omp.critical.declare' `hint` clause can appear at most once in the expansion of the oilist directive}}
omp.critical.declare @two_hints hint(none) hint(contended)

// -----

func.func @cancel_parallel_under_if(%c: i1) {
  omp.parallel {
    scf.if %c {
      // expected-error @below {{'omp.cancel' op cancel parallel must appear inside a parallel region}}
      omp.cancel cancellation_construct_type(parallel)
    }
    omp.terminator
  }
  return
}

// -----

func.func @cancel_sections_in_single() {
  omp.single {
    // expected-error @below {{'omp.cancel' op cancel sections must appear inside a sections region}}
    omp.cancel cancellation_construct_type(sections)
    omp.terminator
  }
  return
}

// -----

func.func @cancel_loop_in_simd(%i: i32) {
  omp.simd {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{'omp.cancel' op cancel loop must appear inside a worksharing-loop region}}
      omp.cancel cancellation_construct_type(loop)
      omp.yield
    }
  }
  return
}

// -----

func.func @cancel_loop_in_function() {
  // expected-error @below {{'omp.cancel' op cancel loop must appear inside a worksharing-loop region}}
  omp.cancel cancellation_construct_type(loop)
  return
}

// -----

func.func @cancel_of_unknown_construct() {
  // expected-error @below {{custom op 'omp.cancel' invalid clause value: 'task'}}
  omp.cancel cancellation_construct_type(task)
  return
}

// -----

func.func @cancellation_point_parallel_under_if(%c: i1) {
  omp.parallel {
    scf.if %c {
      // expected-error @below {{'omp.cancellation_point' op cancellation point parallel must appear inside a parallel region}}
      omp.cancellation_point cancellation_construct_type(parallel)
    }
    omp.terminator
  }
  return
}

// -----

func.func @cancellation_point_sections_in_single() {
  omp.single {
    // expected-error @below {{'omp.cancellation_point' op cancellation point sections must appear inside a sections region}}
    omp.cancellation_point cancellation_construct_type(sections)
    omp.terminator
  }
  return
}

// -----

func.func @cancellation_point_loop_in_simd(%i: i32) {
  omp.simd {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{'omp.cancellation_point' op cancellation point loop must appear inside a worksharing-loop region}}
      omp.cancellation_point cancellation_construct_type(loop)
      omp.yield
    }
  }
  return
}

// -----

func.func @cancellation_point_loop_in_function() {
  // expected-error @below {{'omp.cancellation_point' op cancellation point loop must appear inside a worksharing-loop region}}
  omp.cancellation_point cancellation_construct_type(loop)
  return
}

// -----

func.func @cancellation_point_of_unknown_construct() {
  // expected-error @below {{custom op 'omp.cancellation_point' invalid clause value: 'task'}}
  omp.cancellation_point cancellation_construct_type(task)
  return
}

// -----

func.func @cancelled_loop_has_nowait(%i: i32) {
  omp.wsloop ordered(0) nowait {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{A worksharing construct that is canceled must not have a nowait clause}}
      omp.cancel cancellation_construct_type(loop)
      omp.yield
    }
  }
  return
}

// -----

func.func @cancelled_loop_is_ordered(%i: i32) {
  omp.wsloop ordered(0) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      // expected-error @below {{A worksharing construct that is canceled must not have an ordered clause}}
      omp.cancel cancellation_construct_type(loop)
      omp.yield
    }
  }
  return
}

// -----

func.func @cancelled_sections_have_nowait() {
  omp.sections nowait {
    omp.section {
      // expected-error @below {{A sections construct that is canceled must not have a nowait clause}}
      omp.cancel cancellation_construct_type(sections)
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @cancel_repeats_if(%c: i1) {
  // expected-error @below {{custom op 'omp.cancel' `if` clause can appear at most once in the expansion of the oilist directive}}
  omp.cancel cancellation_construct_type(taskgroup) if(%c) if(%c)
  return
}

// -----

func.func @threadprivate_changes_type(%p: !llvm.ptr) {
  // expected-error @below {{'omp.threadprivate' op failed to verify that all of {sym_addr, tls_addr} have same type}}
  %t = omp.threadprivate %p : !llvm.ptr -> memref<i32>
  return
}

// -----

func.func @threadprivate_of_integer(%i: i32) {
  // expected-error @below {{custom op 'omp.threadprivate' invalid kind of type specified}}
  %t = omp.threadprivate %i : i32 -> i32
  return
}
