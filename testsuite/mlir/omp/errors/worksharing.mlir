// RUN: sylvite opt %s --split-input-file --verify-diagnostics
// Sections, single, workshare and masked.

func.func @sections_repeats_nowait() {
  // expected-error @below {{custom op 'omp.sections' `nowait` clause can appear at most once in the expansion of the oilist directive}}
  omp.sections nowait nowait {
    omp.terminator
  }
  return
}

// -----

func.func @sections_repeats_allocate_later(%n: i64, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.sections' `allocate` clause can appear at most once in the expansion of the oilist directive}}
  omp.sections allocate(%n : i64 -> %p : !llvm.ptr) nowait allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @sections_with_a_foreign_clause() {
  // expected-error @below {{expected '{' to begin a region}}
  omp.sections collapse(2) {
    omp.terminator
  }
  return
}

// -----

func.func @sections_without_allocator(%p: !llvm.ptr) {
  // expected-error @below {{expected equal sizes for allocate and allocator variables}}
  "omp.sections"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @sections_segments_do_not_add_up() {
  // expected-error @below {{'omp.sections' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'}}
  "omp.sections"() <{operandSegmentSizes = array<i32: 1, 0, 0, 0>}> ({
    omp.terminator
  }) : () -> ()
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @sections_clauses_out_of_order(%n: i64, %p: !llvm.ptr) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.sections private(@own %p -> %private : !llvm.ptr) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @sections_binds_what_it_does_not_take(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.sections' invalid `host_eval` format}}
  omp.sections host_eval(%p -> %host_eval : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @sections_has_a_type_too_many(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.sections' invalid `private` format}}
  omp.sections private(@own %p -> %private : i32, !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @sections_lacks_block_argument(%p: !llvm.ptr) {
  // expected-error @below {{'omp.sections' op expected at least 1 entry block argument(s)}}
  "omp.sections"(%p) <{operandSegmentSizes = array<i32: 0, 0, 1, 0>}> ({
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
func.func @sections_with_unknown_modifier(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.sections' invalid `reduction` format}}
  omp.sections reduction(mod: prefix, @sum %p -> %a : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @sections_reduction_lacks_symbols(%p: !llvm.ptr) {
  // expected-error @below {{'omp.sections' op expected as many reduction symbol references as reduction variables}}
  "omp.sections"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 1>}> ({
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
func.func @sections_reduction_has_a_symbol_too_many(%p: !llvm.ptr) {
  // expected-error @below {{'omp.sections' op expected as many reduction symbol references as reduction variables}}
  "omp.sections"(%p) <{reduction_syms = [@sum, @sum], operandSegmentSizes = array<i32: 0, 0, 0, 1>}> ({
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
func.func @sections_reduction_has_a_flag_too_many(%p: !llvm.ptr) {
  // expected-error @below {{expected as many reduction variable by reference attributes as reduction variables}}
  "omp.sections"(%p) <{reduction_byref = array<i1: true, false>, reduction_syms = [@sum], operandSegmentSizes = array<i32: 0, 0, 0, 1>}> ({
  ^entry(%a0: !llvm.ptr):
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @sections_reduction_symbols_alone() {
  // expected-error @below {{'omp.sections' op unexpected reduction symbol references}}
  "omp.sections"() <{reduction_syms = [], operandSegmentSizes = array<i32: 0, 0, 0, 0>}> ({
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
func.func @sections_reduction_repeats_a_variable(%p: !llvm.ptr) {
  // expected-error @below {{'omp.sections' op accumulator variable used more than once}}
  omp.sections reduction(@sum %p -> %a, @missing %p -> %b : !llvm.ptr, !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

omp.critical.declare @lock
func.func @sections_reduction_names_a_lock(%p: !llvm.ptr) {
  // expected-error @below {{'omp.sections' op expected symbol reference @lock to point to a reduction declaration}}
  omp.sections reduction(@lock %p -> %a : !llvm.ptr) {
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
func.func @sections_reduction_into_another_type(%m: memref<i32>) {
  // expected-error @below {{'omp.sections' op expected accumulator ('memref<i32>') to be the same type as reduction declaration ('!llvm.ptr')}}
  omp.sections reduction(@atomic_sum %m -> %a : memref<i32>) {
    omp.terminator
  }
  return
}

// -----

func.func @single_repeats_nowait() {
  // expected-error @below {{custom op 'omp.single' `nowait` clause can appear at most once in the expansion of the oilist directive}}
  omp.single nowait nowait {
    omp.terminator
  }
  return
}

// -----

llvm.func @copy(!llvm.ptr, !llvm.ptr)
func.func @single_repeats_allocate_later(%n: i64, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.single' `allocate` clause can appear at most once in the expansion of the oilist directive}}
  omp.single allocate(%n : i64 -> %p : !llvm.ptr) copyprivate(%p -> @copy : !llvm.ptr) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @single_with_a_foreign_clause() {
  // expected-error @below {{expected '{' to begin a region}}
  omp.single collapse(2) {
    omp.terminator
  }
  return
}

// -----

func.func @single_without_allocator(%p: !llvm.ptr) {
  // expected-error @below {{expected equal sizes for allocate and allocator variables}}
  "omp.single"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @single_segments_do_not_add_up() {
  // expected-error @below {{'omp.single' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'}}
  "omp.single"() <{operandSegmentSizes = array<i32: 1, 0, 0, 0>}> ({
    omp.terminator
  }) : () -> ()
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @single_clauses_out_of_order(%n: i64, %p: !llvm.ptr) {
  // expected-error @below {{expected '{' to begin a region}}
  omp.single private(@own %p -> %private : !llvm.ptr) allocate(%n : i64 -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @single_binds_what_it_does_not_take(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.single' invalid `host_eval` format}}
  omp.single host_eval(%p -> %host_eval : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

omp.private {type = private} @own : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  omp.yield(%a : !llvm.ptr)
}
func.func @single_has_a_type_too_many(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.single' invalid `private` format}}
  omp.single private(@own %p -> %private : i32, !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @single_lacks_block_argument(%p: !llvm.ptr) {
  // expected-error @below {{'omp.single' op expected at least 1 entry block argument(s)}}
  "omp.single"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 1>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @workshare_repeats_nowait() {
  // expected-error @below {{custom op 'omp.workshare' `nowait` clause can appear at most once in the expansion of the oilist directive}}
  omp.workshare nowait nowait {
    omp.terminator
  }
  return
}

// -----

func.func @workshare_with_a_foreign_clause() {
  // expected-error @below {{expected '{' to begin a region}}
  omp.workshare collapse(2) {
    omp.terminator
  }
  return
}

// -----

func.func @masked_repeats_filter(%i: i32) {
  // expected-error @below {{custom op 'omp.masked' `filter` clause can appear at most once in the expansion of the oilist directive}}
  omp.masked filter(%i : i32) filter(%i : i32) {
    omp.terminator
  }
  return
}

// -----

func.func @masked_with_a_foreign_clause() {
  // expected-error @below {{expected '{' to begin a region}}
  omp.masked collapse(2) {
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
func.func @section_lacks_argument(%p: !llvm.ptr) {
  omp.sections reduction(@sum %p -> %reduction : !llvm.ptr) {
    // expected-error @below {{'omp.section' op expected at least 1 entry block argument(s)}}
    omp.section {
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @section_alone() {
  // expected-error @below {{'omp.section' op expects parent op 'omp.sections'}}
  omp.section {
    omp.terminator
  }
  return
}

// -----

func.func @stray_in_sections() {
  // expected-error @below {{'omp.sections' op expected omp.section op or terminator op inside region}}
  omp.sections {
    omp.flush
    omp.terminator
  }
  return
}

// -----

func.func @sections_without_block() {
  // expected-error @below {{'omp.sections' op region #0 ('region') failed to verify constraint: region with 1 blocks}}
  omp.sections {
  }
  return
}

// -----

func.func @sections_with_two_blocks() {
  // expected-error @below {{'omp.sections' op region #0 ('region') failed to verify constraint: region with 1 blocks}}
  omp.sections {
    omp.terminator
  ^second:
    omp.terminator
  }
  return
}

// -----

func.func @copyprivate_lacks_function(%p: !llvm.ptr) {
  // expected-error @below {{'omp.single' op inconsistent number of copyprivate vars (= 1) and functions (= 0), both must be equal}}
  "omp.single"(%p) <{operandSegmentSizes = array<i32: 0, 0, 1, 0>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}

// -----

omp.critical.declare @lock
func.func @copy_function_is_a_lock(%p: !llvm.ptr) {
  // expected-error @below {{'omp.single' op expected symbol reference @lock to point to a copy function}}
  omp.single copyprivate(%p -> @lock : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func private @assign(!llvm.ptr)
func.func @copy_function_takes_one(%p: !llvm.ptr) {
  // expected-error @below {{'omp.single' op expected copy function @assign to have 2 operands}}
  omp.single copyprivate(%p -> @assign : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func private @assign(!llvm.ptr, i32)
func.func @copy_function_takes_two_types(%p: !llvm.ptr) {
  // expected-error @below {{'omp.single' op expected copy function @assign arguments to have the same type}}
  omp.single copyprivate(%p -> @assign : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func private @assign(memref<i32>, memref<i32>)
func.func @copy_function_takes_another_type(%p: !llvm.ptr) {
  // expected-error @below {{'omp.single' op expected copy function arguments' type ('memref<i32>') to be the same as copyprivate variable's type ('!llvm.ptr')}}
  omp.single copyprivate(%p -> @assign : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @filter_is_a_float(%x: f32) {
  // expected-error @below {{'omp.masked' op operand #0 must be integer or index, but got 'f32'}}
  omp.masked filter(%x : f32) {
    omp.terminator
  }
  return
}

// -----

func.func @two_filters(%i: i32, %j: i32) {
  // expected-error @below {{'omp.masked' op operand group starting at #0 requires 0 or 1 element, but found 2}}
  "omp.masked"(%i, %j) ({
    omp.terminator
  }) : (i32, i32) -> ()
  return
}
