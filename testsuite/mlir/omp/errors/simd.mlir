// RUN: sylvite opt %s --split-input-file --verify-diagnostics
// SIMD, distribute and workshare loops.

func.func @simd_repeats_simdlen(%i: i32) {
  // expected-error @below {{custom op 'omp.simd' `simdlen` clause can appear at most once in the expansion of the oilist directive}}
  omp.simd simdlen(8) simdlen(8) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @simd_repeats_aligned_later(%c: i1, %i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.simd' `aligned` clause can appear at most once in the expansion of the oilist directive}}
  omp.simd aligned(%p : !llvm.ptr -> 16 : i64) if(%c) aligned(%p : !llvm.ptr -> 16 : i64) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @simd_with_a_foreign_clause(%i: i32) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.simd collapse(2) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @simd_with_unknown_order(%i: i32) {
  // expected-error @below {{custom op 'omp.simd' invalid clause value: 'serial'}}
  omp.simd order(serial) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @simd_with_unknown_order_after_modifier(%i: i32) {
  // expected-error @below {{custom op 'omp.simd' invalid clause value: 'serial'}}
  omp.simd order(reproducible:serial) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @simd_segments_do_not_add_up(%i: i32) {
  // expected-error @below {{'omp.simd' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'}}
  "omp.simd"() <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0, 0>}> ({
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
func.func @simd_clauses_out_of_order(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.simd private(@own %p -> %private : !llvm.ptr) aligned(%p : !llvm.ptr -> 16 : i64) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @simd_binds_what_it_does_not_take(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.simd' invalid `host_eval` format}}
  omp.simd host_eval(%p -> %host_eval : !llvm.ptr) {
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
func.func @simd_has_a_type_too_many(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.simd' invalid `private` format}}
  omp.simd private(@own %p -> %private : i32, !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @simd_lacks_block_argument(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.simd' op expected at least 1 entry block argument(s)}}
  "omp.simd"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0>}> ({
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
func.func @simd_with_unknown_modifier(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.simd' invalid `reduction` format}}
  omp.simd reduction(mod: prefix, @sum %p -> %a : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @simd_is_empty() {
  // expected-error @below {{'omp.simd' op loop wrapper does not contain exactly one nested op}}
  omp.simd {
  ^entry:
  }
  return
}

// -----

func.func @simd_has_a_terminator(%i: i32) {
  // expected-error @below {{'omp.simd' op loop wrapper does not contain exactly one nested op}}
  omp.simd {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
    omp.terminator
  }
  return
}

// -----

func.func @simd_holds_no_loop() {
  // expected-error @below {{'omp.simd' op op nested in loop wrapper is not another loop wrapper or `omp.loop_nest`}}
  omp.simd {
    omp.barrier
  }
  return
}

// -----

func.func @simd_has_two_blocks(%i: i32) {
  // expected-error @below {{'omp.simd' op expects region #0 to have 0 or 1 blocks}}
  omp.simd {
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

func.func @distribute_repeats_order(%i: i32) {
  // expected-error @below {{custom op 'omp.distribute' `order` clause can appear at most once in the expansion of the oilist directive}}
  omp.distribute order(concurrent) order(concurrent) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @distribute_repeats_allocate_later(%i: i32, %n: i64, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.distribute' `allocate` clause can appear at most once in the expansion of the oilist directive}}
  omp.distribute allocate(%n : i64 -> %p : !llvm.ptr) dist_schedule_static allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @distribute_with_a_foreign_clause(%i: i32) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.distribute collapse(2) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @distribute_with_unknown_order(%i: i32) {
  // expected-error @below {{custom op 'omp.distribute' invalid clause value: 'serial'}}
  omp.distribute order(serial) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @distribute_with_unknown_order_after_modifier(%i: i32) {
  // expected-error @below {{custom op 'omp.distribute' invalid clause value: 'serial'}}
  omp.distribute order(reproducible:serial) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @distribute_without_allocator(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{expected equal sizes for allocate and allocator variables}}
  "omp.distribute"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>}> ({
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @distribute_segments_do_not_add_up(%i: i32) {
  // expected-error @below {{'omp.distribute' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'}}
  "omp.distribute"() <{operandSegmentSizes = array<i32: 1, 0, 0, 0>}> ({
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
func.func @distribute_clauses_out_of_order(%i: i32, %n: i64, %p: !llvm.ptr) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.distribute private(@own %p -> %private : !llvm.ptr) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @distribute_binds_what_it_does_not_take(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.distribute' invalid `host_eval` format}}
  omp.distribute host_eval(%p -> %host_eval : !llvm.ptr) {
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
func.func @distribute_has_a_type_too_many(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.distribute' invalid `private` format}}
  omp.distribute private(@own %p -> %private : i32, !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @distribute_lacks_block_argument(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.distribute' op expected at least 1 entry block argument(s)}}
  "omp.distribute"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 1>}> ({
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @distribute_is_empty() {
  // expected-error @below {{'omp.distribute' op loop wrapper does not contain exactly one nested op}}
  omp.distribute {
  ^entry:
  }
  return
}

// -----

func.func @distribute_has_a_terminator(%i: i32) {
  // expected-error @below {{'omp.distribute' op loop wrapper does not contain exactly one nested op}}
  omp.distribute {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
    omp.terminator
  }
  return
}

// -----

func.func @distribute_holds_no_loop() {
  // expected-error @below {{'omp.distribute' op op nested in loop wrapper is not another loop wrapper or `omp.loop_nest`}}
  omp.distribute {
    omp.barrier
  }
  return
}

// -----

func.func @distribute_has_two_blocks(%i: i32) {
  // expected-error @below {{'omp.distribute' op expects region #0 to have 0 or 1 blocks}}
  omp.distribute {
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

func.func @workshare_loop_wrapper_has_a_terminator(%i: i32) {
  omp.workshare {
    // expected-error @below {{'omp.workshare.loop_wrapper' op loop wrapper does not contain exactly one nested op}}
    omp.workshare.loop_wrapper {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @workshare_loop_wrapper_holds_no_loop() {
  omp.workshare {
    // expected-error @below {{'omp.workshare.loop_wrapper' op op nested in loop wrapper is not another loop wrapper or `omp.loop_nest`}}
    omp.workshare.loop_wrapper {
      omp.barrier
    }
    omp.terminator
  }
  return
}

// -----

func.func @workshare_loop_wrapper_has_two_blocks(%i: i32) {
  omp.workshare {
    // expected-error @below {{'omp.workshare.loop_wrapper' op expects region #0 to have 0 or 1 blocks}}
    omp.workshare.loop_wrapper {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    ^second:
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

// -----

func.func @workshare_loop_alone(%i: i32) {
  // expected-error @below {{must be nested in an omp.workshare}}
  omp.workshare.loop_wrapper {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @workshare_loop_around_simd(%i: i32) {
  omp.workshare {
    // expected-error @below {{cannot be composite}}
    omp.workshare.loop_wrapper {
      omp.simd {
        omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
          omp.yield
        }
      } {omp.composite}
    }
    omp.terminator
  }
  return
}

// -----

func.func @simd_around_distribute(%i: i32) {
  // expected-error @below {{'omp.simd' op must wrap an 'omp.loop_nest' directly}}
  omp.simd {
    omp.distribute {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    }
  }
  return
}

// -----

func.func @aligned_lacks_arrow(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{expected '->'}}
  omp.simd aligned(%p : !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @aligned_lacks_alignments(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.simd' op expected as many alignment values as aligned variables}}
  "omp.simd"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0, 0>}> ({
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @alignment_is_zero(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.simd' op alignment should be greater than 0}}
  omp.simd aligned(%p : !llvm.ptr -> 0) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @alignment_is_negative(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{'omp.simd' op alignment should be greater than 0}}
  omp.simd aligned(%p : !llvm.ptr -> 8, %q : !llvm.ptr -> -8) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @alignments_alone(%i: i32) {
  // expected-error @below {{'omp.simd' op unexpected alignment values attribute}}
  "omp.simd"() <{alignments = [], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0>}> ({
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }) : () -> ()
  return
}

// -----

func.func @alignment_is_i32(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.simd' op attribute 'alignments' failed to satisfy constraint: 64-bit integer array attribute}}
  omp.simd aligned(%p : !llvm.ptr -> 8 : i32) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @aligned_twice(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.simd' op aligned variable used more than once}}
  omp.simd aligned(%p : !llvm.ptr -> 0, %p : !llvm.ptr -> 8) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @nontemporal_twice(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{'omp.simd' op nontemporal variable used more than once}}
  omp.simd nontemporal(%p, %q, %p : !llvm.ptr, !llvm.ptr, !llvm.ptr) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @simdlen_is_zero(%i: i32) {
  // expected-error @below {{'omp.simd' op attribute 'simdlen' failed to satisfy constraint: 64-bit signless integer attribute whose value is positive}}
  omp.simd simdlen(0) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @safelen_is_zero(%i: i32) {
  // expected-error @below {{'omp.simd' op attribute 'safelen' failed to satisfy constraint: 64-bit signless integer attribute whose value is positive}}
  omp.simd safelen(0) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @simdlen_exceeds_safelen(%i: i32) {
  // expected-error @below {{'omp.simd' op simdlen clause and safelen clause are both present, but the simdlen value is not less than or equal to safelen value}}
  omp.simd simdlen(9) safelen(8) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @simd_unmarked_inside(%i: i32) {
  omp.wsloop {
    // expected-error @below {{'omp.composite' attribute missing from composite wrapper}}
    omp.simd {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    }
  } {omp.composite}
  return
}

// -----

func.func @simd_marked_alone(%i: i32) {
  // expected-error @below {{'omp.composite' attribute present in non-composite wrapper}}
  omp.simd {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  } {omp.composite}
  return
}

// -----

func.func @chunk_without_static(%i: i32, %idx: index) {
  // expected-error @below {{'omp.distribute' op chunk size set without dist_schedule_static being present}}
  omp.distribute dist_schedule_chunk_size(%idx : index) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

func.func @distribute_wsloop_outside_parallel(%i: i32) {
  // expected-error @below {{an 'omp.wsloop' nested wrapper is only allowed when 'omp.parallel' is the direct parent}}
  omp.distribute {
    omp.wsloop {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    } {omp.composite}
  } {omp.composite}
  return
}

// -----

func.func @distribute_around_taskloop(%i: i32) {
  // expected-error @below {{only supported nested wrappers are 'omp.simd' and 'omp.wsloop'}}
  omp.distribute {
    omp.taskloop {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    }
  } {omp.composite}
  return
}

// -----

func.func @distribute_unmarked(%i: i32) {
  // expected-error @below {{'omp.composite' attribute missing from composite wrapper}}
  omp.distribute {
    omp.simd {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        omp.yield
      }
    } {omp.composite}
  }
  return
}

// -----

func.func @distribute_marked_alone(%i: i32) {
  // expected-error @below {{'omp.composite' attribute present in non-composite wrapper}}
  omp.distribute {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  } {omp.composite}
  return
}
