// RUN: sylvite opt %s --split-input-file --verify-diagnostics
// Target regions and data mapping.

func.func @target_repeats_thread_limit(%i: i32) {
  // expected-error @below {{custom op 'omp.target' `thread_limit` clause can appear at most once in the expansion of the oilist directive}}
  omp.target thread_limit(%i : i32) thread_limit(%i : i32) {
    omp.terminator
  }
  return
}

// -----

func.func @target_repeats_allocate_later(%n: i64, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.target' `allocate` clause can appear at most once in the expansion of the oilist directive}}
  omp.target allocate(%n : i64 -> %p : !llvm.ptr) ompx_bare allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @target_with_a_foreign_clause() {
  // expected-error @below {{expected '{' to begin a region}}
  omp.target collapse(2) {
    omp.terminator
  }
  return
}

// -----

func.func @target_segments_do_not_add_up() {
  // expected-error @below {{'omp.target' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'}}
  "omp.target"() <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : () -> ()
  return
}

// -----

func.func @target_clauses_out_of_order(%n: i64, %p: !llvm.ptr) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.target host_eval(%p -> %host_eval : !llvm.ptr) allocate(%n : i64 -> %p : !llvm.ptr) {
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
func.func @target_binds_what_it_does_not_take(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.target' invalid `reduction` format}}
  omp.target reduction(@sum %p -> %reduction : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @target_has_a_type_too_many(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.target' invalid `host_eval` format}}
  omp.target host_eval(%p -> %host_eval : i32, !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @target_lacks_block_argument(%p: !llvm.ptr) {
  // expected-error @below {{'omp.target' op expected at least 1 entry block argument(s)}}
  "omp.target"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @target_data_repeats_if(%c: i1) {
  // expected-error @below {{custom op 'omp.target_data' `if` clause can appear at most once in the expansion of the oilist directive}}
  omp.target_data if(%c) if(%c) {
    omp.terminator
  }
  return
}

// -----

func.func @target_data_repeats_device_later(%c: i1, %u: ui8) {
  // expected-error @below {{custom op 'omp.target_data' `device` clause can appear at most once in the expansion of the oilist directive}}
  omp.target_data device(%u : ui8) if(%c) device(%u : ui8) {
    omp.terminator
  }
  return
}

// -----

func.func @target_data_segments_do_not_add_up() {
  // expected-error @below {{'omp.target_data' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'}}
  "omp.target_data"() <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : () -> ()
  return
}

// -----

func.func @target_data_binds_what_it_does_not_take(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.target_data' invalid `host_eval` format}}
  omp.target_data host_eval(%p -> %host_eval : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @target_data_has_a_type_too_many(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.target_data' invalid `use_device_addr` format}}
  omp.target_data use_device_addr(%p -> %use_device_addr : i32, !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @target_data_lacks_block_argument(%p: !llvm.ptr) {
  // expected-error @below {{'omp.target_data' op expected at least 1 entry block argument(s)}}
  "omp.target_data"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 1, 0>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @target_depend_lacks_kinds(%p: !llvm.ptr) {
  // expected-error @below {{'omp.target' op expected as many depend values as depend variables}}
  "omp.target"(%p) <{operandSegmentSizes = array<i32: 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @target_depend_kinds_alone() {
  // expected-error @below {{'omp.target' op unexpected depend values}}
  "omp.target"() <{depend_kinds = [#omp<clause_task_depend(taskdependout)>], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : () -> ()
  return
}

// -----

func.func @target_maps_delete(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(delete) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{to, from, tofrom and alloc map types are permitted}}
  omp.target map_entries(%e -> %a : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @target_data_maps_to_delete(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(to, delete) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{to, from, tofrom and alloc map types are permitted}}
  omp.target_data map_entries(%e : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @target_enter_data_maps_from(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(from) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{to and alloc map types are permitted}}
  omp.target_enter_data map_entries(%e : !llvm.ptr)
  return
}

// -----

func.func @target_enter_data_maps_delete(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(delete) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{to and alloc map types are permitted}}
  omp.target_enter_data map_entries(%e : !llvm.ptr)
  return
}

// -----

func.func @target_exit_data_maps_tofrom(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{from, release and delete map types are permitted}}
  omp.target_exit_data map_entries(%e : !llvm.ptr)
  return
}

// -----

func.func @target_update_maps_alloc(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(alloc) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{at least one of to or from map types must be specified, other map types are not permitted}}
  omp.target_update map_entries(%e : !llvm.ptr)
  return
}

// -----

func.func @target_update_maps_to_delete(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(to, delete) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{at least one of to or from map types must be specified, other map types are not permitted}}
  omp.target_update map_entries(%e : !llvm.ptr)
  return
}

// -----

func.func @target_update_maps_always_to(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(always, to) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{present, mapper and iterator map type modifiers are permitted}}
  omp.target_update map_entries(%e : !llvm.ptr)
  return
}

// -----

func.func @target_update_maps_close_from(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(close, from) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{present, mapper and iterator map type modifiers are permitted}}
  omp.target_update map_entries(%e : !llvm.ptr)
  return
}

// -----

func.func @target_update_maps_implicit_to(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(implicit, to) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{present, mapper and iterator map type modifiers are permitted}}
  omp.target_update map_entries(%e : !llvm.ptr)
  return
}

// -----

func.func @target_update_maps_tofrom(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{either to or from map types can be specified, not both}}
  omp.target_update map_entries(%e : !llvm.ptr)
  return
}

// -----

func.func @target_enter_data_depend_lacks_kinds(%p: !llvm.ptr) {
  // expected-error @below {{'omp.target_enter_data' op expected as many depend values as depend variables}}
  "omp.target_enter_data"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>}> : (!llvm.ptr) -> ()
  return
}

// -----

func.func @target_enter_data_depend_kinds_alone() {
  // expected-error @below {{'omp.target_enter_data' op unexpected depend values}}
  "omp.target_enter_data"() <{depend_kinds = [#omp<clause_task_depend(taskdependout)>], operandSegmentSizes = array<i32: 0, 0, 0, 0>}> : () -> ()
  return
}

// -----

func.func @target_enter_data_repeats_nowait(%c: i1) {
  // expected-error @below {{custom op 'omp.target_enter_data' `nowait` clause can appear at most once in the expansion of the oilist directive}}
  omp.target_enter_data nowait if(%c) nowait
  return
}

// -----

func.func @target_enter_data_with_overridden_segments(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(present) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{'omp.target_enter_data' op expected as many depend values as depend variables}}
  omp.target_enter_data map_entries(%e : !llvm.ptr) {operandSegmentSizes = array<i32: 1, 0, 0, 0>}
  return
}

// -----

func.func @target_enter_data_segments_do_not_add_up() {
  // expected-error @below {{'omp.target_enter_data' op operand count (0) does not match with the total size (2) specified in attribute 'operandSegmentSizes'}}
  "omp.target_enter_data"() <{operandSegmentSizes = array<i32: 0, 0, 0, 2>}> : () -> ()
  return
}

// -----

func.func @target_exit_data_depend_lacks_kinds(%p: !llvm.ptr) {
  // expected-error @below {{'omp.target_exit_data' op expected as many depend values as depend variables}}
  "omp.target_exit_data"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>}> : (!llvm.ptr) -> ()
  return
}

// -----

func.func @target_exit_data_depend_kinds_alone() {
  // expected-error @below {{'omp.target_exit_data' op unexpected depend values}}
  "omp.target_exit_data"() <{depend_kinds = [#omp<clause_task_depend(taskdependout)>], operandSegmentSizes = array<i32: 0, 0, 0, 0>}> : () -> ()
  return
}

// -----

func.func @target_exit_data_repeats_nowait(%c: i1) {
  // expected-error @below {{custom op 'omp.target_exit_data' `nowait` clause can appear at most once in the expansion of the oilist directive}}
  omp.target_exit_data nowait if(%c) nowait
  return
}

// -----

func.func @target_exit_data_with_overridden_segments(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(present) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{'omp.target_exit_data' op expected as many depend values as depend variables}}
  omp.target_exit_data map_entries(%e : !llvm.ptr) {operandSegmentSizes = array<i32: 1, 0, 0, 0>}
  return
}

// -----

func.func @target_exit_data_segments_do_not_add_up() {
  // expected-error @below {{'omp.target_exit_data' op operand count (0) does not match with the total size (2) specified in attribute 'operandSegmentSizes'}}
  "omp.target_exit_data"() <{operandSegmentSizes = array<i32: 0, 0, 0, 2>}> : () -> ()
  return
}

// -----

func.func @target_update_depend_lacks_kinds(%p: !llvm.ptr) {
  // expected-error @below {{'omp.target_update' op expected as many depend values as depend variables}}
  "omp.target_update"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>}> : (!llvm.ptr) -> ()
  return
}

// -----

func.func @target_update_depend_kinds_alone() {
  // expected-error @below {{'omp.target_update' op unexpected depend values}}
  "omp.target_update"() <{depend_kinds = [#omp<clause_task_depend(taskdependout)>], operandSegmentSizes = array<i32: 0, 0, 0, 0>}> : () -> ()
  return
}

// -----

func.func @target_update_repeats_nowait(%c: i1) {
  // expected-error @below {{custom op 'omp.target_update' `nowait` clause can appear at most once in the expansion of the oilist directive}}
  omp.target_update nowait if(%c) nowait
  return
}

// -----

func.func @target_update_with_overridden_segments(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(present) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{'omp.target_update' op expected as many depend values as depend variables}}
  omp.target_update map_entries(%e : !llvm.ptr) {operandSegmentSizes = array<i32: 1, 0, 0, 0>}
  return
}

// -----

func.func @target_update_segments_do_not_add_up() {
  // expected-error @below {{'omp.target_update' op operand count (0) does not match with the total size (2) specified in attribute 'operandSegmentSizes'}}
  "omp.target_update"() <{operandSegmentSizes = array<i32: 0, 0, 0, 2>}> : () -> ()
  return
}

// -----

func.func @update_goes_both_ways(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
  %f = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(from) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{either to or from map types can be specified, not both}}
  omp.target_update map_entries(%e, %f : !llvm.ptr, !llvm.ptr)
  return
}

// -----

func.func @target_data_without_data(%c: i1) {
  // expected-error @below {{At least one of map, use_device_ptr_vars, or use_device_addr_vars operand must be present}}
  omp.target_data if(%c) {
    omp.terminator
  }
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @private_maps_too_long(%p: !llvm.ptr) {
  // expected-error @below {{sizes of `private` operand range and `private_maps` attribute mismatch}}
  "omp.target"(%p) <{private_maps = array<i64: 0, 1>, private_syms = [@own], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @two_leagues() {
  // expected-error @below {{target containing multiple 'omp.teams' nested ops}}
  omp.target {
    omp.teams {
      omp.terminator
    }
    omp.teams {
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @target_uses_outer_value(%p: !llvm.ptr) {
  // expected-note @below {{required by region isolation constraints}}
  omp.target {
    // expected-error @below {{'omp.flush' op using value defined outside the region}}
    omp.flush(%p : !llvm.ptr)
    omp.terminator
  }
  return
}

// -----

func.func @host_value_in_arithmetic(%i: i32) {
  // expected-error @below {{'omp.target' op host_eval argument illegal use in 'arith.addi' operation}}
  omp.target host_eval(%i -> %h : i32) {
    %d = arith.addi %h, %h : i32
    omp.terminator
  }
  return
}

// -----

func.func @host_value_as_allocator(%i: i32) {
  // expected-error @below {{'omp.target' op host_eval argument only legal as 'num_teams' and 'thread_limit' in 'omp.teams'}}
  omp.target host_eval(%i -> %h : i32) {
    omp.teams allocate(%h : i32 -> %h : i32) {
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @host_value_in_lone_parallel(%i: i32) {
  // expected-error @below {{'omp.target' op host_eval argument only legal as 'num_threads' in 'omp.parallel' when representing target SPMD}}
  omp.target host_eval(%i -> %h : i32) {
    omp.parallel num_threads(%h : i32) {
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @host_value_without_teams(%i: i32) {
  // expected-error @below {{'omp.target' op host_eval argument only legal as 'num_threads' in 'omp.parallel' when representing target SPMD}}
  omp.target host_eval(%i -> %h : i32) {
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
  return
}

// -----

func.func @host_value_in_lone_wsloop(%i: i32) {
  // expected-error @below {{'omp.target' op host_eval argument only legal as loop bounds and steps in 'omp.loop_nest' when representing target SPMD or Generic-SPMD}}
  omp.target host_eval(%i -> %h : i32) {
    omp.wsloop {
      omp.loop_nest (%k) : i32 = (%h) to (%h) step (%h) {
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

// -----

func.func @host_value_beside_a_barrier(%i: i32) {
  // expected-error @below {{'omp.target' op host_eval argument only legal as loop bounds and steps in 'omp.loop_nest' when representing target SPMD or Generic-SPMD}}
  omp.target host_eval(%i -> %h : i32) {
    omp.teams {
      omp.barrier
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

// -----

func.func @host_value_in_a_cycle(%i: i32) {
  // expected-error @below {{'omp.target' op host_eval argument only legal as loop bounds and steps in 'omp.loop_nest' when representing target SPMD or Generic-SPMD}}
  omp.target host_eval(%i -> %h : i32) {
    omp.teams {
      %go = arith.constant true
      cf.br ^again
    ^again:
      omp.distribute {
        omp.loop_nest (%k) : i32 = (%h) to (%h) step (%h) {
          omp.yield
        }
      }
      cf.cond_br %go, ^again, ^end
    ^end:
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @host_value_in_a_skipped_block(%i: i32) {
  // expected-error @below {{'omp.target' op host_eval argument only legal as loop bounds and steps in 'omp.loop_nest' when representing target SPMD or Generic-SPMD}}
  omp.target host_eval(%i -> %h : i32) {
    omp.teams {
      %go = arith.constant true
      cf.cond_br %go, ^work, ^end
    ^work:
      omp.distribute {
        omp.loop_nest (%k) : i32 = (%h) to (%h) step (%h) {
          omp.yield
        }
      }
      cf.br ^end
    ^end:
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @bounds_repeat_extent(%i: i32, %j: i32) {
  // expected-error @below {{custom op 'omp.map.bounds' `extent` clause can appear at most once in the expansion of the oilist directive}}
  %b = omp.map.bounds extent(%i : i32) extent(%j : i32)
  return
}

// -----

func.func @bounds_without_end(%i: i32, %j: i32) {
  // expected-error @below {{expected extent or upperbound.}}
  %b = omp.map.bounds lower_bound(%i : i32) stride(%j : i32)
  return
}

// -----

func.func @info_repeats_capture(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.map.info' `capture` clause can appear at most once in the expansion of the oilist directive}}
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(to) capture(ByRef) capture(This) -> !llvm.ptr
  return
}

// -----

func.func @info_of_integer(%i: i32) {
  // expected-error @below {{custom op 'omp.map.info' invalid kind of type specified}}
  %e = omp.map.info var_ptr(%i : i32, i32) -> !llvm.ptr
  return
}

// -----

func.func @info_gives_integer(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.map.info' invalid kind of type specified}}
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) -> i32
  return
}

// -----

func.func @bounds_segments_do_not_add_up() {
  // expected-error @below {{'omp.map.bounds' op operand count (0) does not match with the total size (2) specified in attribute 'operandSegmentSizes'}}
  %r = "omp.map.bounds"() <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 0>}> : () -> !omp.map_bounds_ty
  return
}

// -----

func.func @info_segments_do_not_add_up() {
  // expected-error @below {{'omp.map.info' op expected 1 or more operands, but found 0}}
  %r = "omp.map.info"() <{var_type = i32, operandSegmentSizes = array<i32: 1, 0, 0, 0>}> : () -> !llvm.ptr
  return
}
