// RUN: sylvite opt %s --split-input-file --verify-diagnostics
// Tasks, task loops and task groups.

func.func @task_repeats_detach(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.task' `detach` clause can appear at most once in the expansion of the oilist directive}}
  omp.task detach(%p : !llvm.ptr) detach(%p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @task_repeats_allocate_later(%n: i64, %p: !llvm.ptr, %m: memref<i32>) {
  // expected-error @below {{custom op 'omp.task' `allocate` clause can appear at most once in the expansion of the oilist directive}}
  omp.task allocate(%n : i64 -> %p : !llvm.ptr) depend(taskdependin -> %p : !llvm.ptr, taskdependinoutset -> %m : memref<i32>) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @task_with_a_foreign_clause() {
  // expected-error @below {{expected '{' to begin a region}}
  omp.task collapse(2) {
    omp.terminator
  }
  return
}

// -----

func.func @task_segments_do_not_add_up() {
  // expected-error @below {{'omp.task' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'}}
  "omp.task"() <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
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
func.func @task_clauses_out_of_order(%n: i64, %p: !llvm.ptr) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.task in_reduction(@sum %p -> %in_reduction : !llvm.ptr) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @task_binds_what_it_does_not_take(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.task' invalid `host_eval` format}}
  omp.task host_eval(%p -> %host_eval : !llvm.ptr) {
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
func.func @task_has_a_type_too_many(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.task' invalid `in_reduction` format}}
  omp.task in_reduction(@sum %p -> %in_reduction : i32, !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @task_lacks_block_argument(%p: !llvm.ptr) {
  // expected-error @below {{'omp.task' op expected at least 1 entry block argument(s)}}
  "omp.task"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0, 0, 0>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @task_in_reduction_lacks_symbols(%p: !llvm.ptr) {
  // expected-error @below {{'omp.task' op expected as many reduction symbol references as reduction variables}}
  "omp.task"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0, 0, 0>}> ({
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
func.func @task_in_reduction_has_a_symbol_too_many(%p: !llvm.ptr) {
  // expected-error @below {{'omp.task' op expected as many reduction symbol references as reduction variables}}
  "omp.task"(%p) <{in_reduction_syms = [@sum, @sum], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0, 0, 0>}> ({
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
func.func @task_in_reduction_has_a_flag_too_many(%p: !llvm.ptr) {
  // expected-error @below {{expected as many reduction variable by reference attributes as reduction variables}}
  "omp.task"(%p) <{in_reduction_byref = array<i1: true, false>, in_reduction_syms = [@sum], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0, 0, 0>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @task_in_reduction_symbols_alone() {
  // expected-error @below {{'omp.task' op unexpected reduction symbol references}}
  "omp.task"() <{in_reduction_syms = [], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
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
func.func @task_in_reduction_repeats_a_variable(%p: !llvm.ptr) {
  // expected-error @below {{'omp.task' op accumulator variable used more than once}}
  omp.task in_reduction(@sum %p -> %a, @missing %p -> %b : !llvm.ptr, !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

omp.critical.declare @lock
func.func @task_in_reduction_names_a_lock(%p: !llvm.ptr) {
  // expected-error @below {{'omp.task' op expected symbol reference @lock to point to a reduction declaration}}
  omp.task in_reduction(@lock %p -> %a : !llvm.ptr) {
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
func.func @task_in_reduction_into_another_type(%m: memref<i32>) {
  // expected-error @below {{'omp.task' op expected accumulator ('memref<i32>') to be the same type as reduction declaration ('!llvm.ptr')}}
  omp.task in_reduction(@atomic_sum %m -> %a : memref<i32>) {
    omp.terminator
  }
  return
}

// -----

func.func @taskloop_repeats_untied(%i: i32) {
  // expected-error @below {{custom op 'omp.taskloop' `untied` clause can appear at most once in the expansion of the oilist directive}}
  omp.taskloop untied untied {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @taskloop_repeats_allocate_later(%c: i1, %i: i32, %n: i64, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.taskloop' `allocate` clause can appear at most once in the expansion of the oilist directive}}
  omp.taskloop allocate(%n : i64 -> %p : !llvm.ptr) final(%c) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @taskloop_with_a_foreign_clause(%i: i32) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.taskloop collapse(2) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @taskloop_without_allocator(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{expected equal sizes for allocate and allocator variables}}
  "omp.taskloop"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @taskloop_segments_do_not_add_up(%i: i32) {
  // expected-error @below {{'omp.taskloop' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'}}
  "omp.taskloop"() <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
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
func.func @taskloop_clauses_out_of_order(%i: i32, %n: i64, %p: !llvm.ptr) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.taskloop in_reduction(@sum %p -> %in_reduction : !llvm.ptr) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @taskloop_binds_what_it_does_not_take(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.taskloop' invalid `host_eval` format}}
  omp.taskloop host_eval(%p -> %host_eval : !llvm.ptr) {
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
func.func @taskloop_has_a_type_too_many(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.taskloop' invalid `in_reduction` format}}
  omp.taskloop in_reduction(@sum %p -> %in_reduction : i32, !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @taskloop_lacks_block_argument(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.taskloop' op expected at least 1 entry block argument(s)}}
  "omp.taskloop"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0, 0, 0, 0>}> ({
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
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
func.func @taskloop_with_unknown_modifier(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.taskloop' invalid `reduction` format}}
  omp.taskloop reduction(mod: prefix, @sum %p -> %a : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @taskloop_in_reduction_lacks_symbols(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.taskloop' op expected as many reduction symbol references as reduction variables}}
  "omp.taskloop"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0, 0, 0, 0>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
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
func.func @taskloop_in_reduction_has_a_symbol_too_many(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.taskloop' op expected as many reduction symbol references as reduction variables}}
  "omp.taskloop"(%p) <{in_reduction_syms = [@sum, @sum], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0, 0, 0, 0>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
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
func.func @taskloop_in_reduction_has_a_flag_too_many(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{expected as many reduction variable by reference attributes as reduction variables}}
  "omp.taskloop"(%p) <{in_reduction_byref = array<i1: true, false>, in_reduction_syms = [@sum], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0, 0, 0, 0>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @taskloop_in_reduction_symbols_alone(%i: i32) {
  // expected-error @below {{'omp.taskloop' op unexpected reduction symbol references}}
  "omp.taskloop"() <{in_reduction_syms = [], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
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
func.func @taskloop_in_reduction_repeats_a_variable(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.taskloop' op accumulator variable used more than once}}
  omp.taskloop in_reduction(@sum %p -> %a, @missing %p -> %b : !llvm.ptr, !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

omp.critical.declare @lock
func.func @taskloop_in_reduction_names_a_lock(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.taskloop' op expected symbol reference @lock to point to a reduction declaration}}
  omp.taskloop in_reduction(@lock %p -> %a : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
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
func.func @taskloop_in_reduction_into_another_type(%i: i32, %m: memref<i32>) {
  // expected-error @below {{'omp.taskloop' op expected accumulator ('memref<i32>') to be the same type as reduction declaration ('!llvm.ptr')}}
  omp.taskloop in_reduction(@atomic_sum %m -> %a : memref<i32>) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @taskloop_reduction_lacks_symbols(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.taskloop' op expected as many reduction symbol references as reduction variables}}
  "omp.taskloop"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0, 1>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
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
func.func @taskloop_reduction_has_a_symbol_too_many(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.taskloop' op expected as many reduction symbol references as reduction variables}}
  "omp.taskloop"(%p) <{reduction_syms = [@sum, @sum], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0, 1>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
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
func.func @taskloop_reduction_has_a_flag_too_many(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{expected as many reduction variable by reference attributes as reduction variables}}
  "omp.taskloop"(%p) <{reduction_byref = array<i1: true, false>, reduction_syms = [@sum], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0, 1>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @taskloop_reduction_symbols_alone(%i: i32) {
  // expected-error @below {{'omp.taskloop' op unexpected reduction symbol references}}
  "omp.taskloop"() <{reduction_syms = [], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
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
func.func @taskloop_reduction_repeats_a_variable(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.taskloop' op accumulator variable used more than once}}
  omp.taskloop reduction(@sum %p -> %a, @missing %p -> %b : !llvm.ptr, !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

omp.critical.declare @lock
func.func @taskloop_reduction_names_a_lock(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.taskloop' op expected symbol reference @lock to point to a reduction declaration}}
  omp.taskloop reduction(@lock %p -> %a : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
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
func.func @taskloop_reduction_into_another_type(%i: i32, %m: memref<i32>) {
  // expected-error @below {{'omp.taskloop' op expected accumulator ('memref<i32>') to be the same type as reduction declaration ('!llvm.ptr')}}
  omp.taskloop reduction(@atomic_sum %m -> %a : memref<i32>) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @taskgroup_repeats_allocate(%n: i64, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.taskgroup' `allocate` clause can appear at most once in the expansion of the oilist directive}}
  omp.taskgroup allocate(%n : i64 -> %p : !llvm.ptr) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @taskgroup_with_a_foreign_clause() {
  // expected-error @below {{expected '{' to begin a region}}
  omp.taskgroup collapse(2) {
    omp.terminator
  }
  return
}

// -----

func.func @taskgroup_segments_do_not_add_up() {
  // expected-error @below {{'omp.taskgroup' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'}}
  "omp.taskgroup"() <{operandSegmentSizes = array<i32: 1, 0, 0>}> ({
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
func.func @taskgroup_clauses_out_of_order(%n: i64, %p: !llvm.ptr) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.taskgroup task_reduction(@sum %p -> %task_reduction : !llvm.ptr) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @taskgroup_binds_what_it_does_not_take(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.taskgroup' invalid `host_eval` format}}
  omp.taskgroup host_eval(%p -> %host_eval : !llvm.ptr) {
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
func.func @taskgroup_has_a_type_too_many(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.taskgroup' invalid `task_reduction` format}}
  omp.taskgroup task_reduction(@sum %p -> %task_reduction : i32, !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @taskgroup_lacks_block_argument(%p: !llvm.ptr) {
  // expected-error @below {{'omp.taskgroup' op expected at least 1 entry block argument(s)}}
  "omp.taskgroup"(%p) <{operandSegmentSizes = array<i32: 0, 0, 1>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @taskgroup_task_reduction_lacks_symbols(%p: !llvm.ptr) {
  // expected-error @below {{'omp.taskgroup' op expected as many reduction symbol references as reduction variables}}
  "omp.taskgroup"(%p) <{operandSegmentSizes = array<i32: 0, 0, 1>}> ({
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
func.func @taskgroup_task_reduction_has_a_symbol_too_many(%p: !llvm.ptr) {
  // expected-error @below {{'omp.taskgroup' op expected as many reduction symbol references as reduction variables}}
  "omp.taskgroup"(%p) <{task_reduction_syms = [@sum, @sum], operandSegmentSizes = array<i32: 0, 0, 1>}> ({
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
func.func @taskgroup_task_reduction_has_a_flag_too_many(%p: !llvm.ptr) {
  // expected-error @below {{expected as many reduction variable by reference attributes as reduction variables}}
  "omp.taskgroup"(%p) <{task_reduction_byref = array<i1: true, false>, task_reduction_syms = [@sum], operandSegmentSizes = array<i32: 0, 0, 1>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @taskgroup_task_reduction_symbols_alone() {
  // expected-error @below {{'omp.taskgroup' op unexpected reduction symbol references}}
  "omp.taskgroup"() <{task_reduction_syms = [], operandSegmentSizes = array<i32: 0, 0, 0>}> ({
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
func.func @taskgroup_task_reduction_repeats_a_variable(%p: !llvm.ptr) {
  // expected-error @below {{'omp.taskgroup' op accumulator variable used more than once}}
  omp.taskgroup task_reduction(@sum %p -> %a, @missing %p -> %b : !llvm.ptr, !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

omp.critical.declare @lock
func.func @taskgroup_task_reduction_names_a_lock(%p: !llvm.ptr) {
  // expected-error @below {{'omp.taskgroup' op expected symbol reference @lock to point to a reduction declaration}}
  omp.taskgroup task_reduction(@lock %p -> %a : !llvm.ptr) {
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
func.func @taskgroup_task_reduction_into_another_type(%m: memref<i32>) {
  // expected-error @below {{'omp.taskgroup' op expected accumulator ('memref<i32>') to be the same type as reduction declaration ('!llvm.ptr')}}
  omp.taskgroup task_reduction(@atomic_sum %m -> %a : memref<i32>) {
    omp.terminator
  }
  return
}

// -----

func.func @taskloop_is_empty() {
  // expected-error @below {{'omp.taskloop' op loop wrapper does not contain exactly one nested op}}
  omp.taskloop {
  ^entry:
  }
  return
}

// -----

func.func @taskloop_has_a_terminator(%i: i32) {
  // expected-error @below {{'omp.taskloop' op loop wrapper does not contain exactly one nested op}}
  omp.taskloop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
    omp.terminator
  }
  return
}

// -----

func.func @taskloop_holds_no_loop() {
  // expected-error @below {{'omp.taskloop' op op nested in loop wrapper is not another loop wrapper or `omp.loop_nest`}}
  omp.taskloop {
    omp.barrier
  }
  return
}

// -----

func.func @taskloop_has_two_blocks(%i: i32) {
  // expected-error @below {{'omp.taskloop' op expects region #0 to have 0 or 1 blocks}}
  omp.taskloop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  ^second:
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @task_depend_lacks_kinds(%p: !llvm.ptr) {
  // expected-error @below {{'omp.task' op expected as many depend values as depend variables}}
  "omp.task"(%p) <{operandSegmentSizes = array<i32: 0, 0, 1, 0, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @task_depend_kinds_alone() {
  // expected-error @below {{'omp.task' op unexpected depend values}}
  "omp.task"() <{depend_kinds = [#omp<clause_task_depend(taskdependout)>], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : () -> ()
  return
}

// -----

func.func @task_with_a_short_segment_list(%p: !llvm.ptr) {
  // expected-error @below {{'omp.task' op operand count (1) does not match with the total size (0) specified in attribute 'operandSegmentSizes'}}
  "omp.task"(%p) ({
    omp.terminator
  }) {operandSegmentSizes = array<i32: 0, 0, 1, 0>} : (!llvm.ptr) -> ()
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
func.func @reduction_without_group(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{if a reduction clause is present on the taskloop directive, the nogroup clause must not be specified}}
  omp.taskloop nogroup reduction(@sum %p -> %reduction : !llvm.ptr) {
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
func.func @reduced_twice(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{the same list item cannot appear in both a reduction and an in_reduction clause}}
  omp.taskloop in_reduction(@sum %p -> %in_reduction : !llvm.ptr) reduction(@sum %p -> %reduction : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @divided_twice(%i: i32, %n: i64, %idx: index) {
  // expected-error @below {{the grainsize clause and num_tasks clause are mutually exclusive and may not appear on the same taskloop directive}}
  omp.taskloop num_tasks(%idx : index) grainsize(%n : i64) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @taskloop_around_distribute(%i: i32) {
  // expected-error @below {{only supported nested wrapper is 'omp.simd'}}
  omp.taskloop {
    omp.distribute {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    }
  } {omp.composite}
  return
}

// -----

func.func @taskloop_unmarked(%i: i32) {
  // expected-error @below {{'omp.composite' attribute missing from composite wrapper}}
  omp.taskloop {
    omp.simd {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    } {omp.composite}
  }
  return
}

// -----

func.func @taskloop_marked_alone(%i: i32) {
  // expected-error @below {{'omp.composite' attribute present in non-composite wrapper}}
  omp.taskloop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  } {omp.composite}
  return
}

// -----

func.func @taskwait_repeats_nowait() {
  // expected-error @below {{custom op 'omp.taskwait' `nowait` clause can appear at most once in the expansion of the oilist directive}}
  omp.taskwait nowait nowait
  return
}
