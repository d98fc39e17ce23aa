// RUN: sylvite opt %s --split-input-file --verify-diagnostics
// Where MLIR 20 crashes, fails without a message, or reports an error and carries on.

// Differs from MLIR: it reports this and succeeds.
func.func @target_maps_an_allocation(%i: i32) {
  %e = llvm.alloca %i x i32 : (i32) -> !llvm.ptr
  // expected-error @below {{map argument is not a map entry operation}}
  omp.target map_entries(%e -> %a : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @target_maps_an_argument(%p: !llvm.ptr) {
  // expected-error @below {{missing map operation}}
  omp.target map_entries(%p -> %a : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

// Differs from MLIR: it reports this and succeeds.
func.func @target_entry_lacks_capture(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(present) capture(ByName) -> !llvm.ptr
  // expected-error @below {{missing map capture type for map operand}}
  omp.target map_entries(%e -> %a : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @target_entry_lacks_map_type(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{missing map type for map operand}}
  omp.target map_entries(%e -> %a : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

// Differs from MLIR: it reports this and succeeds.
func.func @target_data_maps_an_allocation(%i: i32) {
  %e = llvm.alloca %i x i32 : (i32) -> !llvm.ptr
  // expected-error @below {{map argument is not a map entry operation}}
  omp.target_data map_entries(%e : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @target_data_maps_an_argument(%p: !llvm.ptr) {
  // expected-error @below {{missing map operation}}
  omp.target_data map_entries(%p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

// Differs from MLIR: it reports this and succeeds.
func.func @target_data_entry_lacks_capture(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(present) capture(ByName) -> !llvm.ptr
  // expected-error @below {{missing map capture type for map operand}}
  omp.target_data map_entries(%e : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @target_data_entry_lacks_map_type(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{missing map type for map operand}}
  omp.target_data map_entries(%e : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

// Differs from MLIR: it reports this and succeeds.
func.func @target_enter_data_maps_an_allocation(%i: i32) {
  %e = llvm.alloca %i x i32 : (i32) -> !llvm.ptr
  // expected-error @below {{map argument is not a map entry operation}}
  omp.target_enter_data map_entries(%e : !llvm.ptr)
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @target_enter_data_maps_an_argument(%p: !llvm.ptr) {
  // expected-error @below {{missing map operation}}
  omp.target_enter_data map_entries(%p : !llvm.ptr)
  return
}

// -----

// Differs from MLIR: it reports this and succeeds.
func.func @target_enter_data_entry_lacks_capture(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(present) capture(ByName) -> !llvm.ptr
  // expected-error @below {{missing map capture type for map operand}}
  omp.target_enter_data map_entries(%e : !llvm.ptr)
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @target_enter_data_entry_lacks_map_type(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{missing map type for map operand}}
  omp.target_enter_data map_entries(%e : !llvm.ptr)
  return
}

// -----

// Differs from MLIR: it reports this and succeeds.
func.func @target_exit_data_maps_an_allocation(%i: i32) {
  %e = llvm.alloca %i x i32 : (i32) -> !llvm.ptr
  // expected-error @below {{map argument is not a map entry operation}}
  omp.target_exit_data map_entries(%e : !llvm.ptr)
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @target_exit_data_maps_an_argument(%p: !llvm.ptr) {
  // expected-error @below {{missing map operation}}
  omp.target_exit_data map_entries(%p : !llvm.ptr)
  return
}

// -----

// Differs from MLIR: it reports this and succeeds.
func.func @target_exit_data_entry_lacks_capture(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(present) capture(ByName) -> !llvm.ptr
  // expected-error @below {{missing map capture type for map operand}}
  omp.target_exit_data map_entries(%e : !llvm.ptr)
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @target_exit_data_entry_lacks_map_type(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{missing map type for map operand}}
  omp.target_exit_data map_entries(%e : !llvm.ptr)
  return
}

// -----

// Differs from MLIR: it reports this and succeeds.
func.func @target_update_maps_an_allocation(%i: i32) {
  %e = llvm.alloca %i x i32 : (i32) -> !llvm.ptr
  // expected-error @below {{map argument is not a map entry operation}}
  omp.target_update map_entries(%e : !llvm.ptr)
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @target_update_maps_an_argument(%p: !llvm.ptr) {
  // expected-error @below {{missing map operation}}
  omp.target_update map_entries(%p : !llvm.ptr)
  return
}

// -----

// Differs from MLIR: it reports this and succeeds.
// Differs from MLIR: it goes on after this error, and reports more.
func.func @target_update_entry_lacks_capture(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(present) capture(ByName) -> !llvm.ptr
  // expected-error @below {{missing map capture type for map operand}}
  omp.target_update map_entries(%e : !llvm.ptr)
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @target_update_entry_lacks_map_type(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) capture(ByRef) -> !llvm.ptr
  // expected-error @below {{missing map type for map operand}}
  omp.target_update map_entries(%e : !llvm.ptr)
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @workshare_loop_is_empty() {
  omp.workshare {
    // expected-error @below {{loop wrapper does not contain exactly one nested op}}
    omp.workshare.loop_wrapper {
    }
    omp.terminator
  }
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @wsloop_has_no_block() {
  // expected-error @below {{loop wrapper does not contain exactly one nested op}}
  omp.wsloop {
  }
  return
}

// -----

// Differs from MLIR: it fails with no message.
func.func @order_lacks_colon(%i: i32) {
  // expected-error @below {{expected ':'}}
  omp.loop order(reproducible concurrent) {
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }
  return
}

// -----

// Differs from MLIR: it fails with no message.
func.func @unknown_depend_kind(%p: !llvm.ptr) {
  // expected-error @below {{invalid clause value: 'in'}}
  omp.task depend(in -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

// Differs from MLIR: it names another clause.
// Differs from MLIR: it names the wrong clause.
func.func @device_pointer_lacks_a_type(%p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{invalid `use_device_ptr` format}}
  omp.target_data use_device_ptr(%p -> %a, %q -> %b : !llvm.ptr) {
    omp.terminator
  }
  return
}
