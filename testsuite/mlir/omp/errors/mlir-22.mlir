// RUN: sylvite opt %s --mlir-version 22 --split-input-file --verify-diagnostics

// What MLIR 22 refuses and MLIR 20 does not, or not in these words.

func.func @collapses_too_many(%j: i32) {
  omp.wsloop {
    // expected-error @below {{collapse value is larger than the number of loops}}
    omp.loop_nest (%a) : i32 = (%j) to (%j) step (%j) collapse(3) { omp.yield }
  }
  return
}

// -----

func.func @tiles_too_many(%j: i32) {
  omp.wsloop {
    // expected-error @below {{too few canonical loops for tile dimensions}}
    omp.loop_nest (%a) : i32 = (%j) to (%j) step (%j) tiles(8, 8) { omp.yield }
  }
  return
}

// -----

func.func @unknown_privatizer(%p: !llvm.ptr, %j: i32) {
  // expected-error @below {{Cannot find privatizer '@absent'}}
  omp.simd private(@absent %p -> %a : !llvm.ptr) {
    omp.loop_nest (%iv) : i32 = (%j) to (%j) step (%j) { omp.yield }
  }
  return
}

// -----

omp.private {type = firstprivate} @first : i32 copy {
^entry(%from: !llvm.ptr, %to: !llvm.ptr):
  omp.yield(%to : !llvm.ptr)
}
func.func @firstprivate_lanes(%p: !llvm.ptr, %j: i32) {
  // expected-error @below {{FIRSTPRIVATE cannot be used with SIMD}}
  omp.simd private(@first %p -> %a : !llvm.ptr) {
    omp.loop_nest (%iv) : i32 = (%j) to (%j) step (%j) { omp.yield }
  }
  return
}

// -----

// expected-error @below {{Region argument type mismatch: got 'i32' expected '!llvm.ptr'.}}
omp.private {type = private} @own : i32 init {
^entry(%mold: !llvm.ptr, %own: i32):
  omp.yield(%mold : !llvm.ptr)
}
func.func @privatizer_arguments() {
  omp.barrier
  return
}

// -----

// expected-error @below {{`firstprivate` clauses require at least a `copy` region.}}
omp.private {type = firstprivate} @first : i32
func.func @firstprivate_without_copy() {
  omp.barrier
  return
}

// -----

func.func @linear_types(%p: !llvm.ptr, %j: i32) {
  // expected-error @below {{Ill-formed type attributes for linear variables}}
  omp.wsloop linear(%p = %j : !llvm.ptr) {
    omp.loop_nest (%iv) : i32 = (%j) to (%j) step (%j) { omp.yield }
  } {linear_var_types = [i32, i64]}
  return
}

// -----

func.func @orphaned() {
  // expected-error @below {{Orphaned cancellation point}}
  omp.cancellation_point cancellation_construct_type(loop)
  return
}

// -----

func.func @cancels_group_from_team() {
  omp.parallel {
    // expected-error @below {{cancel taskgroup must appear inside a task region}}
    omp.cancel cancellation_construct_type(taskgroup)
    omp.terminator
  }
  return
}

// -----

func.func @modifier(%j: i32, %n: i64) {
  // expected-error @below {{invalid num_tasks modifier : 'exact'}}
  omp.taskloop num_tasks(exact, %n : i64) {
    omp.loop_nest (%iv) : i32 = (%j) to (%j) step (%j) { omp.yield }
  }
  return
}

// -----

func.func @two_distributions(%j: i32) {
  // expected-error @below {{multiple 'omp.distribute' nested inside of 'omp.parallel'}}
  omp.parallel {
    omp.distribute { omp.loop_nest (%iv) : i32 = (%j) to (%j) step (%j) { omp.yield } }
    omp.distribute { omp.loop_nest (%iv) : i32 = (%j) to (%j) step (%j) { omp.yield } }
    omp.terminator
  } {omp.composite}
  return
}

// -----

func.func @barrier_in_workdistribute(%c: i1) {
  omp.teams {
    // expected-error @below {{explicit barriers are not allowed in workdistribute region}}
    omp.workdistribute {
      scf.if %c { omp.barrier }
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @workdistribute_alone() {
  // expected-error @below {{workdistribute must be nested under teams}}
  omp.workdistribute { omp.terminator }
  return
}

// -----

func.func @unknown_mapper(%p: !llvm.ptr) {
  // expected-error @below {{invalid mapper id}}
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(to) capture(ByRef) mapper(@absent) -> !llvm.ptr
  return
}

// -----

// expected-error @below {{expected terminator to be a DeclareMapperInfoOp}}
omp.declare_mapper @parts : i32 { omp.terminator }
func.func @mapper_terminator() {
  omp.barrier
  return
}

// -----

func.func @bare_device_address(%p: !llvm.ptr) {
  // expected-error @below {{'has_device_addr' arguments must be defined by 'omp.map.info' ops}}
  omp.target has_device_addr(%p -> %a : !llvm.ptr) { omp.terminator }
  return
}

// -----

func.func @odd_alignment(%p: !llvm.ptr) {
  // expected-error @below {{ALIGN value : 48 must be power of 2}}
  omp.allocate_dir(%p : !llvm.ptr) align(48)
  return
}

// -----

func.func @host_bound_of_one_team(%j: i32) {
  // expected-error @below {{host_eval argument only legal as loop bounds and steps in 'omp.loop_nest' when trip count must be evaluated in the host}}
  omp.target host_eval(%j -> %count : i32) {
    omp.parallel {
      omp.wsloop {
        omp.loop_nest (%a) : i32 = (%count) to (%count) step (%count) { omp.yield }
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @counter_type(%j: i32) {
  // expected-error @below {{Region argument must be the same type as the trip count}}
  "omp.canonical_loop"(%j) ({ ^body(%a: i8): omp.terminator }) : (i32) -> ()
  return
}

// -----

func.func @no_generator() {
  // expected-error @below {{CLI has no generator}}
  %loop = omp.new_cli
  // expected-note @below {{see consumer here}}
  omp.unroll_heuristic(%loop)
  return
}

// -----

func.func @two_consumers(%j: i32) {
  %outer = omp.new_cli
  // expected-error @below {{CLI must have at most one consumer}}
  %inner = omp.new_cli
  omp.canonical_loop(%outer) %y : i32 in range(%j) {
    omp.canonical_loop(%inner) %x : i32 in range(%j) {
      omp.terminator
    }
    omp.terminator
  }
  // expected-note @below {{second consumer here}}
  omp.unroll_heuristic(%inner)
  // expected-note @below {{first consumer here}}
  omp.tile <- (%inner) sizes(%j : i32)
  return
}

// -----

func.func @one_size(%j: i32) {
  %outer = omp.new_cli
  %inner = omp.new_cli
  omp.canonical_loop(%outer) %y : i32 in range(%j) {
    omp.canonical_loop(%inner) %x : i32 in range(%j) {
      omp.terminator
    }
    omp.terminator
  }
  // expected-error @below {{there must be one tile size for each applyee}}
  omp.tile <- (%outer, %inner) sizes(%j : i32)
  return
}

// -----

func.func @triangle(%j: i32) {
  %outer = omp.new_cli
  %inner = omp.new_cli
  omp.canonical_loop(%outer) %y : i32 in range(%j) {
    omp.canonical_loop(%inner) %x : i32 in range(%y) {
      omp.terminator
    }
    omp.terminator
  }
  // expected-error @below {{tiled loop nest must be rectangular}}
  omp.tile <- (%outer, %inner) sizes(%j, %j : i32, i32)
  return
}
