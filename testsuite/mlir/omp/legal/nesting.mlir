// RUN: sylvite opt %s --split-input-file --verify-diagnostics > %t.custom
// RUN: sylvite opt %t.custom --split-input-file --mlir-print-op-generic > %t.generic
// RUN: sylvite opt %t.generic --split-input-file | diff %t.custom -
// Constructs nested as closely to each rule as it allows.

func.func @wsloop_simd(%i: i32) {
  omp.wsloop {
    omp.simd {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    } {omp.composite}
  } {omp.composite}
  return
}

// -----

func.func @distribute_simd(%i: i32) {
  omp.distribute {
    omp.simd {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    } {omp.composite}
  } {omp.composite}
  return
}

// -----

func.func @taskloop_simd(%i: i32) {
  omp.taskloop {
    omp.simd {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    } {omp.composite}
  } {omp.composite}
  return
}

// -----

func.func @distribute_parallel_for_simd(%i: i32) {
  omp.teams {
    omp.parallel {
      %d = arith.addi %i, %i : i32
      omp.distribute {
        omp.wsloop {
          omp.simd {
            omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
              omp.yield
            }
          } {omp.composite}
        } {omp.composite}
      } {omp.composite}
      omp.terminator
    } {omp.composite}
    omp.terminator
  }
  return
}

// -----

func.func @marked_loop(%i: i32) {
  omp.loop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  } {omp.composite}
  return
}

// -----

func.func @workshare_loop_at_depth(%i: i32) {
  omp.workshare {
    omp.single {
      omp.workshare.loop_wrapper {
        omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @collapsed_inclusive_nest(%idx: index) {
  omp.wsloop {
    omp.loop_nest (%k, %l) : index = (%idx, %idx) to (%idx, %idx) inclusive step (%idx, %idx) {
      cf.br ^end
    ^end:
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
func.func @sections_with_reduction(%p: !llvm.ptr) {
  omp.sections reduction(@sum %p -> %reduction : !llvm.ptr) {
    omp.section {
    ^entry(%a: !llvm.ptr):
      omp.terminator
    }
    omp.section {
    ^entry(%a: i32, %extra: f32):
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @doacross(%i: i32, %n: i64) {
  omp.wsloop ordered(2) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.ordered depend_type(dependsink) depend_vec(%n : i64) {doacross_num_loops = 2 : i64}
      omp.ordered depend_type(dependsource) depend_vec(%n, %n : i64, i64) {doacross_num_loops = 2 : i64}
      omp.yield
    }
  }
  return
}

// -----

func.func @ordered_regions(%c: i1, %i: i32) {
  omp.ordered.region {
    omp.terminator
  }
  omp.simd {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.ordered.region par_level_simd {
        omp.terminator
      }
      omp.yield
    }
  }
  omp.wsloop ordered(0) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      scf.if %c {
        omp.ordered.region {
          omp.terminator
        }
      }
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
func.func @scans(%i: i32, %x: f32, %p: !llvm.ptr) {
  omp.wsloop reduction(mod: inscan, @sum %p -> %a : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.scan inclusive(%a : !llvm.ptr)
      omp.yield
    }
  }
  omp.wsloop reduction(mod: inscan, @sum %p -> %a : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.scan exclusive(%x : f32)
      omp.yield
    }
  }
  return
}

// -----

func.func @cancellation(%c: i1, %i: i32) {
  omp.parallel {
    omp.cancel cancellation_construct_type(parallel) if(%c)
    omp.cancellation_point cancellation_construct_type(parallel)
    omp.terminator
  }
  omp.wsloop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.cancel cancellation_construct_type(loop)
      omp.cancellation_point cancellation_construct_type(loop)
      omp.yield
    }
  }
  omp.wsloop nowait {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.cancellation_point cancellation_construct_type(loop)
      omp.yield
    }
  }
  omp.sections {
    omp.section {
      omp.cancel cancellation_construct_type(sections)
      omp.cancellation_point cancellation_construct_type(sections)
      omp.terminator
    }
    omp.terminator
  }
  omp.cancel cancellation_construct_type(taskgroup)
  return
}

// -----

func.func @atomics(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr, %m: memref<i32>, %mf: memref<f32>) {
  omp.atomic.read %q = %p memory_order(acquire) hint(uncontended, speculative) : !llvm.ptr, !llvm.ptr, i32
  omp.atomic.write %p = %i memory_order(release) : !llvm.ptr, i32
  omp.atomic.update hint(contended) memory_order(seq_cst) %m : memref<i32> {
  ^entry(%old: i32):
    omp.yield(%old : i32)
  }
  omp.atomic.read %mf = %m : memref<f32>, memref<i32>, i64
  omp.atomic.capture memory_order(acq_rel) hint(nonspeculative) {
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.write %p = %i : !llvm.ptr, i32
  }
  omp.atomic.capture {
    omp.atomic.update %p : !llvm.ptr {
    ^entry(%old: i32):
      omp.yield(%old : i32)
    }
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.terminator
  }
  omp.atomic.capture {
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.update %p : !llvm.ptr {
    ^entry(%old: i32):
      omp.yield(%old : i32)
    }
  }
  return
}

// -----

omp.declare_reduction @reduction_with_every_region : i32 attributes {test.note} alloc {
^entry(%a: i32, %ignored: f32):
  omp.yield(%a : i32)
} init {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
} atomic {
^entry(%a: memref<i32>, %b: memref<i32>):
  omp.yield
} cleanup {
^entry(%a: i32):
  omp.yield(%a : i32)
}

// -----

omp.private {type = firstprivate} @privatizer_with_every_region : i32 alloc {
^entry(%a: i32):
  cf.br ^end
^end:
  omp.yield(%a : i32)
} copy {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
} dealloc {
^entry(%a: f32):
  omp.yield
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @maps(%i: i32, %n: i64, %idx: index, %p: !llvm.ptr, %q: !llvm.ptr) {
  %b = omp.map.bounds stride(%i : i32) upper_bound(%n : i64) start_idx(%i : i32) lower_bound(%idx : index) {stride_in_bytes = true}
  %l = omp.map.bounds extent(%i : i32)
  %e = omp.map.info var_ptr(%p : !llvm.ptr, !llvm.array<4 x i32>) bounds(%b, %l) capture(ByCopy) map_clauses(tofrom, present, close, implicit, always) var_ptr_ptr(%q : !llvm.ptr) -> !llvm.ptr {name = "row"}
  %s = omp.map.info var_ptr(%q : !llvm.ptr, !llvm.struct<(i32, ptr)>) map_clauses(alloc) capture(This) members(%e, %e : [0], [1, 2] : !llvm.ptr, !llvm.ptr) -> !llvm.ptr {partial_map = true}
  omp.target map_entries(%e -> %a, %s -> %d : !llvm.ptr, !llvm.ptr) private(@own %p -> %o [map_idx=1], @own %q -> %r : !llvm.ptr, !llvm.ptr) {
    omp.terminator
  }
  omp.target_data map_entries(%e : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @data_movement(%c: i1, %p: !llvm.ptr, %q: !llvm.ptr, %m: memref<i32>, %u: ui8) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
  %f = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(from, delete) capture(ByRef) -> !llvm.ptr
  %back = omp.map.info var_ptr(%q : !llvm.ptr, i32) map_clauses(present, from) capture(ByRef) -> !llvm.ptr
  omp.target_enter_data nowait map_entries(%e : !llvm.ptr) if(%c) device(%u : ui8) depend(taskdependin -> %p : !llvm.ptr, taskdependinoutset -> %m : memref<i32>)
  omp.target_exit_data map_entries(%f : !llvm.ptr)
  omp.target_update map_entries(%e, %back, %e : !llvm.ptr, !llvm.ptr, !llvm.ptr)
  return
}

// -----

llvm.func @tick()
func.func @host_values_in_kernels(%i: i32) {
  omp.target host_eval(%i -> %h : i32) {
    omp.teams num_teams(%h : i32 to %h : i32) thread_limit(%h : i32) {
      omp.parallel num_threads(%h : i32) {
        omp.distribute {
          omp.wsloop {
            omp.loop_nest (%k) : i32 = (%h) to (%h) step (%h) {
              omp.yield
            }
          } {omp.composite}
        } {omp.composite}
        omp.terminator
      } {omp.composite}
      omp.terminator
    }
    omp.terminator
  }
  omp.target host_eval(%i -> %h : i32) {
    omp.teams {
      omp.parallel num_threads(%h : i32) {
        omp.distribute {
          omp.wsloop {
            omp.simd {
              omp.loop_nest (%k) : i32 = (%h) to (%h) step (%h) {
                omp.yield
              }
            } {omp.composite}
          } {omp.composite}
        } {omp.composite}
        omp.terminator
      } {omp.composite}
      omp.terminator
    }
    omp.terminator
  }
  omp.target host_eval(%i -> %h : i32) {
    omp.teams {
      llvm.call @tick() : () -> ()
      cf.br ^work
    ^work:
      omp.distribute {
        omp.loop_nest (%k) : i32 = (%h) to (%h) step (%h) {
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}
