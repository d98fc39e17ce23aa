// RUN: sylvite opt %s --split-input-file --verify-diagnostics
// Worksharing loops, loop nests and `omp.loop`.

func.func @wsloop_repeats_schedule(%i: i32) {
  // expected-error @below {{custom op 'omp.wsloop' `schedule` clause can appear at most once in the expansion of the oilist directive}}
  omp.wsloop schedule(static) schedule(static) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @wsloop_repeats_allocate_later(%i: i32, %n: i64, %p: !llvm.ptr, %m: memref<i32>) {
  // expected-error @below {{custom op 'omp.wsloop' `allocate` clause can appear at most once in the expansion of the oilist directive}}
  omp.wsloop allocate(%n : i64 -> %p : !llvm.ptr) linear(%m = %i : memref<i32>) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @wsloop_with_a_foreign_clause(%i: i32) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.wsloop collapse(2) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @wsloop_with_unknown_order(%i: i32) {
  // expected-error @below {{custom op 'omp.wsloop' invalid clause value: 'serial'}}
  omp.wsloop order(serial) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @wsloop_with_unknown_order_after_modifier(%i: i32) {
  // expected-error @below {{custom op 'omp.wsloop' invalid clause value: 'serial'}}
  omp.wsloop order(reproducible:serial) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @wsloop_segments_do_not_add_up(%i: i32) {
  // expected-error @below {{'omp.wsloop' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'}}
  "omp.wsloop"() <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0, 0>}> ({
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }) : () -> ()
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @wsloop_clauses_out_of_order(%i: i32, %n: i64, %p: !llvm.ptr) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.wsloop private(@own %p -> %private : !llvm.ptr) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @wsloop_binds_what_it_does_not_take(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.wsloop' invalid `host_eval` format}}
  omp.wsloop host_eval(%p -> %host_eval : !llvm.ptr) {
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
func.func @wsloop_has_a_type_too_many(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.wsloop' invalid `private` format}}
  omp.wsloop private(@own %p -> %private : i32, !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @wsloop_lacks_block_argument(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.wsloop' op expected at least 1 entry block argument(s)}}
  "omp.wsloop"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 0, 0>}> ({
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
func.func @wsloop_with_unknown_modifier(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.wsloop' invalid `reduction` format}}
  omp.wsloop reduction(mod: prefix, @sum %p -> %a : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @wsloop_reduction_lacks_symbols(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.wsloop' op expected as many reduction symbol references as reduction variables}}
  "omp.wsloop"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0>}> ({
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
func.func @wsloop_reduction_has_a_symbol_too_many(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.wsloop' op expected as many reduction symbol references as reduction variables}}
  "omp.wsloop"(%p) <{reduction_syms = [@sum, @sum], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0>}> ({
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
func.func @wsloop_reduction_has_a_flag_too_many(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{expected as many reduction variable by reference attributes as reduction variables}}
  "omp.wsloop"(%p) <{reduction_byref = array<i1: true, false>, reduction_syms = [@sum], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @wsloop_reduction_symbols_alone(%i: i32) {
  // expected-error @below {{'omp.wsloop' op unexpected reduction symbol references}}
  "omp.wsloop"() <{reduction_syms = [], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0>}> ({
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
func.func @wsloop_reduction_repeats_a_variable(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.wsloop' op accumulator variable used more than once}}
  omp.wsloop reduction(@sum %p -> %a, @missing %p -> %b : !llvm.ptr, !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

omp.critical.declare @lock
func.func @wsloop_reduction_names_a_lock(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.wsloop' op expected symbol reference @lock to point to a reduction declaration}}
  omp.wsloop reduction(@lock %p -> %a : !llvm.ptr) {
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
func.func @wsloop_reduction_into_another_type(%i: i32, %m: memref<i32>) {
  // expected-error @below {{'omp.wsloop' op expected accumulator ('memref<i32>') to be the same type as reduction declaration ('!llvm.ptr')}}
  omp.wsloop reduction(@atomic_sum %m -> %a : memref<i32>) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @wsloop_is_empty() {
  // expected-error @below {{'omp.wsloop' op loop wrapper does not contain exactly one nested op}}
  omp.wsloop {
  ^entry:
  }
  return
}

// -----

func.func @wsloop_has_a_terminator(%i: i32) {
  // expected-error @below {{'omp.wsloop' op loop wrapper does not contain exactly one nested op}}
  omp.wsloop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
    omp.terminator
  }
  return
}

// -----

func.func @wsloop_holds_no_loop() {
  // expected-error @below {{'omp.wsloop' op op nested in loop wrapper is not another loop wrapper or `omp.loop_nest`}}
  omp.wsloop {
    omp.barrier
  }
  return
}

// -----

func.func @wsloop_has_two_blocks(%i: i32) {
  // expected-error @below {{'omp.wsloop' op expects region #0 to have 0 or 1 blocks}}
  omp.wsloop {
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

func.func @loop_repeats_order(%i: i32) {
  // expected-error @below {{custom op 'omp.loop' `order` clause can appear at most once in the expansion of the oilist directive}}
  omp.loop order(concurrent) order(concurrent) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @loop_repeats_bind_later(%i: i32) {
  // expected-error @below {{custom op 'omp.loop' `bind` clause can appear at most once in the expansion of the oilist directive}}
  omp.loop bind(thread) order(concurrent) bind(thread) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @loop_with_a_foreign_clause(%i: i32) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.loop collapse(2) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @loop_with_unknown_order(%i: i32) {
  // expected-error @below {{custom op 'omp.loop' invalid clause value: 'serial'}}
  omp.loop order(serial) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @loop_with_unknown_order_after_modifier(%i: i32) {
  // expected-error @below {{custom op 'omp.loop' invalid clause value: 'serial'}}
  omp.loop order(reproducible:serial) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @loop_segments_do_not_add_up(%i: i32) {
  // expected-error @below {{'omp.loop' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'}}
  "omp.loop"() <{operandSegmentSizes = array<i32: 1, 0>}> ({
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }) : () -> ()
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @loop_clauses_out_of_order(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.loop private(@own %p -> %private : !llvm.ptr) bind(thread) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @loop_binds_what_it_does_not_take(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.loop' invalid `host_eval` format}}
  omp.loop host_eval(%p -> %host_eval : !llvm.ptr) {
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
func.func @loop_has_a_type_too_many(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.loop' invalid `private` format}}
  omp.loop private(@own %p -> %private : i32, !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @loop_lacks_block_argument(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.loop' op expected at least 1 entry block argument(s)}}
  "omp.loop"(%p) <{operandSegmentSizes = array<i32: 1, 0>}> ({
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
func.func @loop_with_unknown_modifier(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.loop' invalid `reduction` format}}
  omp.loop reduction(mod: prefix, @sum %p -> %a : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @loop_reduction_lacks_symbols(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.loop' op expected as many reduction symbol references as reduction variables}}
  "omp.loop"(%p) <{operandSegmentSizes = array<i32: 0, 1>}> ({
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
func.func @loop_reduction_has_a_symbol_too_many(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.loop' op expected as many reduction symbol references as reduction variables}}
  "omp.loop"(%p) <{reduction_syms = [@sum, @sum], operandSegmentSizes = array<i32: 0, 1>}> ({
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
func.func @loop_reduction_has_a_flag_too_many(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{expected as many reduction variable by reference attributes as reduction variables}}
  "omp.loop"(%p) <{reduction_byref = array<i1: true, false>, reduction_syms = [@sum], operandSegmentSizes = array<i32: 0, 1>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @loop_reduction_symbols_alone(%i: i32) {
  // expected-error @below {{'omp.loop' op unexpected reduction symbol references}}
  "omp.loop"() <{reduction_syms = [], operandSegmentSizes = array<i32: 0, 0>}> ({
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
func.func @loop_reduction_repeats_a_variable(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.loop' op accumulator variable used more than once}}
  omp.loop reduction(@sum %p -> %a, @missing %p -> %b : !llvm.ptr, !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

omp.critical.declare @lock
func.func @loop_reduction_names_a_lock(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.loop' op expected symbol reference @lock to point to a reduction declaration}}
  omp.loop reduction(@lock %p -> %a : !llvm.ptr) {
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
func.func @loop_reduction_into_another_type(%i: i32, %m: memref<i32>) {
  // expected-error @below {{'omp.loop' op expected accumulator ('memref<i32>') to be the same type as reduction declaration ('!llvm.ptr')}}
  omp.loop reduction(@atomic_sum %m -> %a : memref<i32>) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @loop_is_empty() {
  // expected-error @below {{'omp.loop' op loop wrapper does not contain exactly one nested op}}
  omp.loop {
  ^entry:
  }
  return
}

// -----

func.func @loop_has_a_terminator(%i: i32) {
  // expected-error @below {{'omp.loop' op loop wrapper does not contain exactly one nested op}}
  omp.loop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
    omp.terminator
  }
  return
}

// -----

func.func @loop_holds_no_loop() {
  // expected-error @below {{'omp.loop' op op nested in loop wrapper is not another loop wrapper or `omp.loop_nest`}}
  omp.loop {
    omp.barrier
  }
  return
}

// -----

func.func @loop_has_two_blocks(%i: i32) {
  // expected-error @below {{'omp.loop' op expects region #0 to have 0 or 1 blocks}}
  omp.loop {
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

func.func @schedule_unknown_kind(%i: i32) {
  // expected-error @below {{custom op 'omp.wsloop'  expected schedule kind}}
  omp.wsloop schedule(fair) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @schedule_chunk_after_auto(%i: i32) {
  // expected-error @below {{expected ')'}}
  omp.wsloop schedule(auto = %i : i32) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @schedule_chunk_after_runtime(%i: i32) {
  // expected-error @below {{expected ')'}}
  omp.wsloop schedule(runtime = %i : i32) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @schedule_three_modifiers(%i: i32) {
  // expected-error @below {{custom op 'omp.wsloop'  unexpected modifier(s)}}
  omp.wsloop schedule(dynamic, a, b, c) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @schedule_unknown_modifier(%i: i32) {
  // expected-error @below {{custom op 'omp.wsloop'  unknown modifier type: rising}}
  omp.wsloop schedule(dynamic, rising) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @schedule_simd_first(%i: i32) {
  // expected-error @below {{custom op 'omp.wsloop'  incorrect modifier order}}
  omp.wsloop schedule(dynamic, simd, monotonic) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @schedule_simd_twice(%i: i32) {
  // expected-error @below {{custom op 'omp.wsloop'  incorrect modifier order}}
  omp.wsloop schedule(dynamic, simd, simd) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @schedule_no_simd_second(%i: i32) {
  // expected-error @below {{custom op 'omp.wsloop'  incorrect modifier order}}
  omp.wsloop schedule(guided, none, monotonic) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @ordered_is_negative(%i: i32) {
  // expected-error @below {{'omp.wsloop' op attribute 'ordered' failed to satisfy constraint: 64-bit signless integer attribute whose minimum value is 0}}
  omp.wsloop ordered(-1) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @wsloop_around_distribute(%i: i32) {
  // expected-error @below {{only supported nested wrapper is 'omp.simd'}}
  omp.wsloop {
    omp.distribute {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    }
  } {omp.composite}
  return
}

// -----

func.func @wsloop_unmarked_around_simd(%i: i32) {
  // expected-error @below {{'omp.composite' attribute missing from composite wrapper}}
  omp.wsloop {
    omp.simd {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    } {omp.composite}
  }
  return
}

// -----

func.func @wsloop_marked_alone(%i: i32) {
  // expected-error @below {{'omp.composite' attribute present in non-composite wrapper}}
  omp.wsloop {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  } {omp.composite}
  return
}

// -----

func.func @wsloop_unmarked_inside(%i: i32) {
  omp.distribute {
    // expected-error @below {{'omp.composite' attribute missing from composite wrapper}}
    omp.wsloop {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    }
  } {omp.composite}
  return
}

// -----

func.func @unknown_bind(%i: i32) {
  // expected-error @below {{custom op 'omp.loop' invalid clause value: 'league'}}
  omp.loop bind(league) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @loop_inside_wrapper(%i: i32) {
  omp.wsloop {
    // expected-error @below {{`omp.loop` expected to be a standalone loop wrapper}}
    omp.loop {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    }
  } {omp.composite}
  return
}

// -----

func.func @loop_around_wrapper(%i: i32) {
  // expected-error @below {{`omp.loop` expected to be a standalone loop wrapper}}
  omp.loop {
    omp.simd {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    } {omp.composite}
  }
  return
}

// -----

func.func @nest_of_no_loops() {
  omp.wsloop {
    // expected-error @below {{'omp.loop_nest' op must represent at least one loop}}
    "omp.loop_nest"() ({
      omp.yield
    }) : () -> ()
  }
  return
}

// -----

func.func @nest_with_a_counter_too_many(%i: i32) {
  omp.wsloop {
    // expected-error @below {{'omp.loop_nest' op number of range arguments and IVs do not match}}
    "omp.loop_nest"(%i, %i, %i) ({
    ^body(%k: i32, %l: i32):
      omp.yield
    }) : (i32, i32, i32) -> ()
  }
  return
}

// -----

func.func @counter_of_another_type(%i: i32) {
  omp.wsloop {
    // expected-error @below {{'omp.loop_nest' op range argument type does not match corresponding IV type}}
    "omp.loop_nest"(%i, %i, %i) ({
    ^body(%k: index):
      omp.yield
    }) : (i32, i32, i32) -> ()
  }
  return
}

// -----

func.func @step_of_another_type(%i: i32, %n: i64) {
  omp.wsloop {
    // expected-error @below {{'omp.loop_nest' op failed to verify that all of {loop_lower_bounds, loop_upper_bounds, loop_steps} have same type}}
    "omp.loop_nest"(%i, %i, %n) ({
    ^body(%k: i32):
      omp.yield
    }) : (i32, i32, i64) -> ()
  }
  return
}

// -----

func.func @bounds_are_floats(%x: f32) {
  omp.wsloop {
    // expected-error @below {{'omp.loop_nest' op operand #0 must be variadic of integer or index, but got 'f32'}}
    "omp.loop_nest"(%x, %x, %x) ({
    ^body(%k: f32):
      omp.yield
    }) : (f32, f32, f32) -> ()
  }
  return
}

// -----

func.func @nest_without_wrapper(%i: i32) {
  // expected-error @below {{'omp.loop_nest' op expects parent op to be a loop wrapper}}
  omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
    omp.yield
  }
  return
}

// -----

func.func @too_few_upper_bounds(%i: i32, %j: i32) {
  omp.wsloop {
    // expected-error @below {{custom op 'omp.loop_nest' expected 2 operands}}
    omp.loop_nest (%k, %l) : i32 = (%i, %i) to (%j) step (%i, %i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @too_many_steps(%i: i32, %j: i32) {
  omp.wsloop {
    // expected-error @below {{custom op 'omp.loop_nest' expected 1 operands}}
    omp.loop_nest (%k) : i32 = (%i) to (%j) step (%i, %i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @yield_in_parallel() {
  omp.parallel {
    // expected-error @below {{'omp.yield' op expects parent op to be one of 'omp.atomic.update, omp.declare_reduction, omp.loop_nest, omp.private'}}
    omp.yield
  }
  return
}
