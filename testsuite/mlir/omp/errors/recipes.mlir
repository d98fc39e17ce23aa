// RUN: sylvite opt %s --split-input-file --verify-diagnostics
// Declarations of reductions and privatizers.

// expected-error @below {{'omp.declare_reduction' op expects alloc region to yield a value of the reduction type}}
omp.declare_reduction @alloc_yields_nothing : i32 alloc {
  omp.yield
} init {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects two arguments to the initializer region when an allocation region is used}}
omp.declare_reduction @alloc_with_one_init_argument : i32 alloc {
^entry(%a: i32):
  omp.yield(%a : i32)
} init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects one argument to the initializer region when no allocation region is used}}
omp.declare_reduction @two_init_arguments_without_alloc : i32 init {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects initializer region argument to match the reduction type}}
omp.declare_reduction @init_takes_a_float : i32 alloc {
^entry(%a: i32):
  omp.yield(%a : i32)
} init {
^entry(%a: i32, %b: f32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects initializer region to yield a value of the reduction type}}
omp.declare_reduction @init_yields_two : i32 init {
^entry(%a: i32):
  cf.br ^end
^end:
  omp.yield(%a, %a : i32, i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects reduction region with two arguments of the reduction type}}
omp.declare_reduction @combiner_takes_one : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects reduction region with two arguments of the reduction type}}
omp.declare_reduction @combiner_takes_a_float : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: f32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects reduction region to yield a value of the reduction type}}
omp.declare_reduction @combiner_yields_nothing : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects atomic reduction region with two arguments of the same type}}
omp.declare_reduction @atomic_takes_two_types : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
} atomic {
^entry(%a: !llvm.ptr, %b: memref<i32>):
  omp.yield
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects atomic reduction region arguments to be accumulators containing the reduction type}}
omp.declare_reduction @atomic_takes_values : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
} atomic {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects atomic reduction region arguments to be accumulators containing the reduction type}}
omp.declare_reduction @atomic_takes_other_memrefs : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
} atomic {
^entry(%a: memref<f32>, %b: memref<f32>):
  omp.yield
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects cleanup region with one argument of the reduction type}}
omp.declare_reduction @cleanup_takes_a_pointer : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
} cleanup {
^entry(%a: !llvm.ptr):
  omp.yield
}

// -----

// expected-error @below {{'omp.declare_reduction' op region #0 ('allocRegion') failed to verify constraint: region with at most 1 blocks}}
omp.declare_reduction @alloc_has_two_blocks : i32 alloc {
^entry(%a: i32):
  cf.br ^end
^end:
  omp.yield(%a : i32)
} init {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects non-empty initializer region}}
omp.declare_reduction @init_is_empty : i32 init {
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects one or two arguments to the initializer region}}
omp.declare_reduction @init_takes_nothing : i32 init {
  omp.yield
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects one or two arguments to the initializer region}}
omp.declare_reduction @init_takes_three : i32 init {
^entry(%a: i32, %b: i32, %d: i32):
  omp.yield(%a : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{'omp.declare_reduction' op expects non-empty reduction region}}
omp.declare_reduction @combiner_is_empty : i32 init {
^entry(%a: i32):
  omp.yield(%a : i32)
} combiner {
}

// -----

%outside = arith.constant 1 : i32
// expected-note @below {{required by region isolation constraints}}
omp.declare_reduction @reduction_uses_outer_value : i32 init {
^entry(%a: i32):
  // expected-error @below {{'omp.yield' op using value defined outside the region}}
  omp.yield(%outside : i32)
} combiner {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

omp.private {type = private} @alloc_yields_none : i32 alloc {
^entry(%a: i32):
  // expected-error @below {{Invalid yielded value. Expected type: 'i32', got: None}}
  omp.yield
}

// -----

omp.private {type = private} @alloc_yields_two : i32 alloc {
^entry(%a: i32):
  // expected-error @below {{Invalid yielded value. Expected type: 'i32', got: 'i32', 'i32'}}
  omp.yield(%a, %a : i32, i32)
}

// -----

omp.private {type = firstprivate} @copy_yields_a_float : i32 alloc {
^entry(%a: i32):
  omp.yield(%a : i32)
} copy {
^entry(%a: f32, %b: i32):
  // expected-error @below {{Invalid yielded value. Expected type: 'i32', got: 'f32'}}
  omp.yield(%a : f32)
}

// -----

omp.private {type = private} @dealloc_yields : i32 alloc {
^entry(%a: i32):
  omp.yield(%a : i32)
} dealloc {
^entry(%a: i32):
  // expected-error @below {{Did not expect any values to be yielded.}}
  omp.yield(%a : i32)
}

// -----

omp.private {type = private} @exit_is_a_terminator : i32 alloc {
^entry(%a: i32):
  cf.br ^end
^end:
  // expected-error @below {{expected exit block terminator to be an `omp.yield` op.}}
  omp.terminator
}

// -----

// expected-error @below {{`alloc`: expected 1 region arguments, got: 2}}
omp.private {type = private} @alloc_takes_two : i32 alloc {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{`copy`: expected 2 region arguments, got: 1}}
omp.private {type = firstprivate} @copy_takes_one : i32 alloc {
^entry(%a: i32):
  omp.yield(%a : i32)
} copy {
^entry(%a: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{`dealloc`: expected 1 region arguments, got: 0}}
omp.private {type = private} @dealloc_takes_none : i32 alloc {
^entry(%a: i32):
  omp.yield(%a : i32)
} dealloc {
  omp.yield
}

// -----

// expected-error @below {{`private` clauses require only an `alloc` region.}}
omp.private {type = private} @private_copies : i32 alloc {
^entry(%a: i32):
  omp.yield(%a : i32)
} copy {
^entry(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{`firstprivate` clauses require both `alloc` and `copy` regions.}}
omp.private {type = firstprivate} @firstprivate_does_not_copy : i32 alloc {
^entry(%a: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{'omp.private' op region #0 ('alloc_region') failed to verify constraint: region with at least 1 blocks}}
omp.private {type = private} @alloc_is_empty : i32 alloc {
}

// -----

// expected-error @below {{custom op 'omp.private' expected ::mlir::omp::DataSharingClauseType to be one of: private, firstprivate}}
// expected-error @below {{custom op 'omp.private' failed to parse DataSharingClauseTypeAttr parameter 'value' which is to be a `::mlir::omp::DataSharingClauseType`}}
omp.private {type = lastprivate} @unknown_kind : i32 alloc {
^entry(%a: i32):
  omp.yield(%a : i32)
}

// -----

%outside = arith.constant 1 : i32
// expected-note @below {{required by region isolation constraints}}
omp.private {type = private} @privatizer_uses_outer_value : i32 alloc {
^entry(%a: i32):
  // expected-error @below {{'omp.yield' op using value defined outside the region}}
  omp.yield(%outside : i32)
}
