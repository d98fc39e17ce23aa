// RUN: sylvite opt %s --split-input-file --verify-diagnostics
// What the declarations of the ops, types and attributes imply.

// expected-error @below {{unknown attribute `colour` in dialect `omp`}}
module @unknown_attribute attributes {test.value = #omp.colour<red>} {
}

// -----

// expected-error @below {{unknown attribute `colour` in dialect `omp`}}
module @unknown_enumeration attributes {test.value = #omp<colour red>} {
}

// -----

// expected-error @below {{duplicate or unknown struct parameter name: verbose}}
module @unknown_parameter attributes {test.value = #omp.flags<verbose = true>} {
}

// -----

// expected-error @below {{duplicate or unknown struct parameter name: device_type}}
module @repeated_parameter attributes {test.value = #omp.declaretarget<device_type = (any), device_type = (host)>} {
}

// -----

// expected-error @below {{duplicate or unknown struct parameter name: major}}
module @unknown_version_parameter attributes {test.value = #omp.version<major = 5>} {
}

// -----

// Differs from MLIR: it adds a second error at the same place.
// expected-error @below {{expected valid keyword}}
module @missing_parameter attributes {test.value = #omp.version<>} {
}

// -----

// expected-error @below {{unknown  type `lock` in dialect `omp`}}
module @unknown_type attributes {test.value = !omp.lock} {
}

// -----

func.func @two_conditions(%c: i1) {
  // expected-error @below {{'omp.parallel' op operand group starting at #0 requires 0 or 1 element, but found 2}}
  "omp.parallel"(%c, %c) <{operandSegmentSizes = array<i32: 0, 0, 2, 0, 0, 0>}> ({
    omp.terminator
  }) : (i1, i1) -> ()
  return
}

// -----

func.func @condition_is_i32(%i: i32) {
  // expected-error @below {{'omp.parallel' op operand #0 must be 1-bit signless integer, but got 'i32'}}
  "omp.parallel"(%i) <{operandSegmentSizes = array<i32: 0, 0, 1, 0, 0, 0>}> ({
    omp.terminator
  }) : (i32) -> ()
  return
}

// -----

func.func @final_is_i32(%i: i32) {
  // expected-error @below {{'omp.task' op operand #0 must be 1-bit signless integer, but got 'i32'}}
  "omp.task"(%i) <{operandSegmentSizes = array<i32: 0, 0, 0, 1, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : (i32) -> ()
  return
}

// -----

func.func @threads_are_floats(%x: f32) {
  // expected-error @below {{'omp.parallel' op operand #0 must be integer or index, but got 'f32'}}
  "omp.parallel"(%x) <{operandSegmentSizes = array<i32: 0, 0, 0, 1, 0, 0>}> ({
    omp.terminator
  }) : (f32) -> ()
  return
}

// -----

func.func @priority_is_index(%idx: index) {
  // expected-error @below {{'omp.task' op operand #0 must be integer, but got 'index'}}
  omp.task priority(%idx : index) {
    omp.terminator
  }
  return
}

// -----

func.func @step_is_i64(%i: i32, %n: i64, %p: !llvm.ptr) {
  // expected-error @below {{'omp.wsloop' op operand #1 must be variadic of 32-bit signless integer, but got 'i64'}}
  "omp.wsloop"(%p, %n) <{operandSegmentSizes = array<i32: 0, 0, 1, 1, 0, 0, 0>}> ({
    omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
      omp.yield
    }
  }) : (!llvm.ptr, i64) -> ()
  return
}

// -----

func.func @flush_of_integer(%i: i32) {
  // expected-error @below {{'omp.flush' op operand #0 must be variadic of OpenMP-compatible variable type, but got 'i32'}}
  omp.flush(%i : i32)
  return
}

// -----

func.func @depend_on_unranked(%um: memref<*xf32>) {
  // expected-error @below {{'omp.task' op operand #0 must be variadic of OpenMP-compatible variable type, but got 'memref<*xf32>'}}
  omp.task depend(taskdependin -> %um : memref<*xf32>) {
    omp.terminator
  }
  return
}

// -----

func.func @detach_of_integer(%i: i32) {
  // expected-error @below {{'omp.task' op operand #0 must be OpenMP-compatible variable type, but got 'i32'}}
  omp.task detach(%i : i32) {
    omp.terminator
  }
  return
}

// -----

func.func @atomic_address_is_integer(%i: i32, %j: i32) {
  // expected-error @below {{'omp.atomic.write' op operand #0 must be OpenMP-compatible variable type, but got 'i32'}}
  "omp.atomic.write"(%i, %j) : (i32, i32) -> ()
  return
}

// -----

func.func @bounds_are_integers(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.map.info' op operand #1 must be variadic of Type for representing omp map clause bounds information, but got 'i32'}}
  %r = "omp.map.info"(%p, %i) <{var_type = i32, operandSegmentSizes = array<i32: 1, 0, 0, 1>}> : (!llvm.ptr, i32) -> !llvm.ptr
  return
}

// -----

func.func @info_result_is_integer(%p: !llvm.ptr) {
  // expected-error @below {{'omp.map.info' op result #0 must be OpenMP-compatible variable type, but got 'i32'}}
  %r = "omp.map.info"(%p) <{var_type = i32, operandSegmentSizes = array<i32: 1, 0, 0, 0>}> : (!llvm.ptr) -> i32
  return
}

// -----

func.func @bounds_result_is_integer(%i: i32) {
  // expected-error @below {{'omp.map.bounds' op result #0 must be Type for representing omp map clause bounds information, but got 'i32'}}
  %r = "omp.map.bounds"(%i) <{operandSegmentSizes = array<i32: 0, 0, 1, 0, 0>}> : (i32) -> i32
  return
}

// -----

func.func @construct_is_missing() {
  // expected-error @below {{'omp.cancellation_point' op requires attribute 'cancel_directive'}}
  "omp.cancellation_point"() : () -> ()
  return
}

// -----

func.func @element_type_is_missing(%p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.read' op requires attribute 'element_type'}}
  "omp.atomic.read"(%p, %q) : (!llvm.ptr, !llvm.ptr) -> ()
  return
}

// -----

func.func @hint_is_i32(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.write' op attribute 'hint' failed to satisfy constraint: 64-bit signless integer attribute}}
  "omp.atomic.write"(%p, %i) <{hint = 1 : i32}> : (!llvm.ptr, i32) -> ()
  return
}

// -----

func.func @symbols_are_numbers() {
  // expected-error @below {{'omp.parallel' op attribute 'private_syms' failed to satisfy constraint: symbol ref array attribute}}
  "omp.parallel"() <{private_syms = [1], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : () -> ()
  return
}

// -----

func.func @hint_in_dictionary_is_i32(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.write' 'omp.atomic.write' op attribute 'hint' failed to satisfy constraint: 64-bit signless integer attribute}}
  omp.atomic.write %p = %i : !llvm.ptr, i32 {hint = 1 : i32}
  return
}

// -----

func.func @symbols_in_dictionary_are_numbers() {
  omp.parallel {
    omp.terminator
  // expected-error @below {{custom op 'omp.parallel' 'omp.parallel' op attribute 'private_syms' failed to satisfy constraint: symbol ref array attribute}}
  } {private_syms = [1]}
  return
}

// -----

func.func @hint_is_a_string(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{invalid properties {hint = "none"} for op omp.atomic.write: Invalid attribute `hint` in property conversion: "none"}}
  "omp.atomic.write"(%p, %i) <{hint = "none"}> : (!llvm.ptr, i32) -> ()
  return
}

// -----

func.func @barrier_has_a_result() {
  // expected-error @below {{'omp.barrier' op requires zero results}}
  %r = "omp.barrier"() : () -> i32
  return
}

// -----

func.func @barrier_has_an_operand(%i: i32) {
  // expected-error @below {{'omp.barrier' op requires zero operands}}
  "omp.barrier"(%i) : (i32) -> ()
  return
}

// -----

func.func @write_has_one_operand(%p: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.write' op expected 2 operands, but found 1}}
  "omp.atomic.write"(%p) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @master_has_no_region() {
  // expected-error @below {{'omp.master' op requires one region}}
  "omp.master"() : () -> ()
  return
}

// -----

func.func @taskyield_has_a_region() {
  // expected-error @below {{'omp.taskyield' op requires zero regions}}
  "omp.taskyield"() ({
  }) : () -> ()
  return
}

// -----

func.func @no_terminator() {
  omp.master {
    // expected-error @below {{block with no terminator}}
    omp.flush
  }
  return
}

// -----

func.func @terminator_comes_early() {
  omp.master {
    // expected-error @below {{'omp.terminator' op must be the last operation in the parent block}}
    omp.terminator
    omp.terminator
  }
  return
}

// -----

func.func @lock_in_function() {
  // expected-error @below {{'omp.critical.declare' op symbol's parent must have the SymbolTable trait}}
  omp.critical.declare @inner
  return
}

// -----

func.func @unknown_custom_op() {
  // expected-error @below {{custom op 'omp.tile' is unknown}}
  omp.tile
  return
}

// -----

func.func @unknown_generic_op() {
  // expected-error @below {{unregistered operation 'omp.tile' found in dialect ('omp') that does not allow unknown operations}}
  "omp.tile"() : () -> ()
  return
}

// -----

func.func @empty_block() {
  // expected-error @below {{empty block: expect at least a terminator}}
  omp.master {
  ^entry:
  }
  return
}

// -----

func.func @negative_segment() {
  // expected-error @below {{'omp.target_update' op 'operandSegmentSizes' attribute cannot have negative elements}}
  "omp.target_update"() <{operandSegmentSizes = array<i32: 0, -1, 1, 0>}> : () -> ()
  return
}

// -----

func.func @short_segment_list() {
  // expected-error @below {{invalid properties {operandSegmentSizes = array<i32: 0, 0>} for op omp.target_update: size mismatch in attribute conversion: 2 vs 4}}
  "omp.target_update"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> ()
  return
}

// -----

// expected-note @below {{see existing symbol definition here}}
omp.critical.declare @privatizer_redefines_a_lock
// expected-error @below {{redefinition of symbol named 'privatizer_redefines_a_lock'}}
omp.private {type = private} @privatizer_redefines_a_lock : i32 alloc {
^entry(%a: i32):
  omp.yield(%a : i32)
}

// -----

// Differs from MLIR: it adds a second error at the same place.
// expected-error @below {{integer value too large}}
module @huge_parameter attributes {test.value = #omp.version<version = 5000000000>} {
}
