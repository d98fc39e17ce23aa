// RUN: sylvite opt %s --split-input-file --verify-diagnostics
// Atomic reads, writes, updates and captures.

func.func @read_with_contention_hints(%p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.read' op the hints omp_sync_hint_uncontended and omp_sync_hint_contended cannot be combined}}
  omp.atomic.read %q = %p hint(contended, uncontended, speculative, nonspeculative) : !llvm.ptr, !llvm.ptr, i32
  return
}

// -----

func.func @read_with_speculation_hints(%p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.read' op the hints omp_sync_hint_nonspeculative and omp_sync_hint_speculative cannot be combined.}}
  omp.atomic.read %q = %p hint(nonspeculative, speculative) : !llvm.ptr, !llvm.ptr, i32
  return
}

// -----

func.func @read_with_unknown_hint(%p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.read' none is not a valid hint}}
  omp.atomic.read %q = %p hint(contended, none) : !llvm.ptr, !llvm.ptr, i32
  return
}

// -----

func.func @read_with_two_hints(%p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.read' `hint` clause can appear at most once in the expansion of the oilist directive}}
  omp.atomic.read %q = %p hint(none) hint(contended) : !llvm.ptr, !llvm.ptr, i32
  return
}

// -----

func.func @read_with_unknown_order(%p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.read' invalid clause value: 'consume'}}
  omp.atomic.read %q = %p memory_order(consume) : !llvm.ptr, !llvm.ptr, i32
  return
}

// -----

func.func @read_with_two_orders(%p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.read' `memory_order` clause can appear at most once in the expansion of the oilist directive}}
  omp.atomic.read %q = %p memory_order(relaxed) memory_order(relaxed) : !llvm.ptr, !llvm.ptr, i32
  return
}

// -----

func.func @read_with_release(%p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{memory-order must not be acq_rel or release for atomic reads}}
  omp.atomic.read %q = %p memory_order(release) : !llvm.ptr, !llvm.ptr, i32
  return
}

// -----

func.func @read_with_acq_rel(%p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{memory-order must not be acq_rel or release for atomic reads}}
  omp.atomic.read %q = %p memory_order(acq_rel) : !llvm.ptr, !llvm.ptr, i32
  return
}

// -----

func.func @write_with_contention_hints(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.write' op the hints omp_sync_hint_uncontended and omp_sync_hint_contended cannot be combined}}
  omp.atomic.write %p = %i hint(contended, uncontended, speculative, nonspeculative) : !llvm.ptr, i32
  return
}

// -----

func.func @write_with_speculation_hints(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.write' op the hints omp_sync_hint_nonspeculative and omp_sync_hint_speculative cannot be combined.}}
  omp.atomic.write %p = %i hint(nonspeculative, speculative) : !llvm.ptr, i32
  return
}

// -----

func.func @write_with_unknown_hint(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.write' none is not a valid hint}}
  omp.atomic.write %p = %i hint(contended, none) : !llvm.ptr, i32
  return
}

// -----

func.func @write_with_two_hints(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.write' `hint` clause can appear at most once in the expansion of the oilist directive}}
  omp.atomic.write %p = %i hint(none) hint(contended) : !llvm.ptr, i32
  return
}

// -----

func.func @write_with_unknown_order(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.write' invalid clause value: 'consume'}}
  omp.atomic.write %p = %i memory_order(consume) : !llvm.ptr, i32
  return
}

// -----

func.func @write_with_two_orders(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.write' `memory_order` clause can appear at most once in the expansion of the oilist directive}}
  omp.atomic.write %p = %i memory_order(relaxed) memory_order(relaxed) : !llvm.ptr, i32
  return
}

// -----

func.func @write_with_acquire(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{memory-order must not be acq_rel or acquire for atomic writes}}
  omp.atomic.write %p = %i memory_order(acquire) : !llvm.ptr, i32
  return
}

// -----

func.func @write_with_acq_rel(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{memory-order must not be acq_rel or acquire for atomic writes}}
  omp.atomic.write %p = %i memory_order(acq_rel) : !llvm.ptr, i32
  return
}

// -----

func.func @update_with_contention_hints(%p: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.update' op the hints omp_sync_hint_uncontended and omp_sync_hint_contended cannot be combined}}
  omp.atomic.update hint(contended, uncontended, speculative, nonspeculative) %p : !llvm.ptr {
  ^entry(%old: i32):
    omp.yield(%old : i32)
  }
  return
}

// -----

func.func @update_with_speculation_hints(%p: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.update' op the hints omp_sync_hint_nonspeculative and omp_sync_hint_speculative cannot be combined.}}
  omp.atomic.update hint(nonspeculative, speculative) %p : !llvm.ptr {
  ^entry(%old: i32):
    omp.yield(%old : i32)
  }
  return
}

// -----

func.func @update_with_unknown_hint(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.update' none is not a valid hint}}
  omp.atomic.update hint(contended, none) %p : !llvm.ptr {
  ^entry(%old: i32):
    omp.yield(%old : i32)
  }
  return
}

// -----

func.func @update_with_two_hints(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.update' `hint` clause can appear at most once in the expansion of the oilist directive}}
  omp.atomic.update hint(none) hint(contended) %p : !llvm.ptr {
  ^entry(%old: i32):
    omp.yield(%old : i32)
  }
  return
}

// -----

func.func @update_with_unknown_order(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.update' invalid clause value: 'consume'}}
  omp.atomic.update memory_order(consume) %p : !llvm.ptr {
  ^entry(%old: i32):
    omp.yield(%old : i32)
  }
  return
}

// -----

func.func @update_with_two_orders(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.update' `memory_order` clause can appear at most once in the expansion of the oilist directive}}
  omp.atomic.update memory_order(relaxed) memory_order(relaxed) %p : !llvm.ptr {
  ^entry(%old: i32):
    omp.yield(%old : i32)
  }
  return
}

// -----

func.func @update_with_acquire(%p: !llvm.ptr) {
  // expected-error @below {{memory-order must not be acq_rel or acquire for atomic updates}}
  omp.atomic.update memory_order(acquire) %p : !llvm.ptr {
  ^entry(%old: i32):
    omp.yield(%old : i32)
  }
  return
}

// -----

func.func @update_with_acq_rel(%p: !llvm.ptr) {
  // expected-error @below {{memory-order must not be acq_rel or acquire for atomic updates}}
  omp.atomic.update memory_order(acq_rel) %p : !llvm.ptr {
  ^entry(%old: i32):
    omp.yield(%old : i32)
  }
  return
}

// -----

func.func @capture_with_contention_hints(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.capture' op the hints omp_sync_hint_uncontended and omp_sync_hint_contended cannot be combined}}
  omp.atomic.capture hint(contended, uncontended, speculative, nonspeculative) {
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.write %p = %i : !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_with_speculation_hints(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.capture' op the hints omp_sync_hint_nonspeculative and omp_sync_hint_speculative cannot be combined.}}
  omp.atomic.capture hint(nonspeculative, speculative) {
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.write %p = %i : !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_with_unknown_hint(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.capture' none is not a valid hint}}
  omp.atomic.capture hint(contended, none) {
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.write %p = %i : !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_with_two_hints(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.capture' `hint` clause can appear at most once in the expansion of the oilist directive}}
  omp.atomic.capture hint(none) hint(contended) {
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.write %p = %i : !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_with_unknown_order(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.capture' invalid clause value: 'consume'}}
  omp.atomic.capture memory_order(consume) {
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.write %p = %i : !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_with_two_orders(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.capture' `memory_order` clause can appear at most once in the expansion of the oilist directive}}
  omp.atomic.capture memory_order(relaxed) memory_order(relaxed) {
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.write %p = %i : !llvm.ptr, i32
  }
  return
}

// -----

func.func @read_into_itself(%q: !llvm.ptr) {
  // expected-error @below {{read and write must not be to the same location for atomic reads}}
  omp.atomic.read %q = %q : !llvm.ptr, !llvm.ptr, i32
  return
}

// -----

func.func @read_from_integer(%i: i32, %q: !llvm.ptr) {
  // expected-error @below {{custom op 'omp.atomic.read' invalid kind of type specified}}
  omp.atomic.read %q = %i : !llvm.ptr, i32, i32
  return
}

// -----

func.func @write_to_unranked(%x: f32, %um: memref<*xf32>) {
  // expected-error @below {{custom op 'omp.atomic.write' invalid kind of type specified}}
  omp.atomic.write %um = %x : memref<*xf32>, f32
  return
}

// -----

func.func @update_of_integer(%i: i32) {
  // expected-error @below {{custom op 'omp.atomic.update' invalid kind of type specified}}
  omp.atomic.update %i : i32 {
  ^entry(%old: i32):
    omp.yield(%old : i32)
  }
  return
}

// -----

func.func @write_of_another_type(%i: i32, %mf: memref<f32>) {
  // expected-error @below {{address must dereference to value type}}
  omp.atomic.write %mf = %i : memref<f32>, i32
  return
}

// -----

func.func @update_of_another_type(%mf: memref<f32>) {
  // expected-error @below {{the type of the operand must be a pointer type whose element type is the same as that of the region argument}}
  omp.atomic.update %mf : memref<f32> {
  ^entry(%old: i32):
    omp.yield(%old : i32)
  }
  return
}

// -----

func.func @update_ends_with_terminator(%p: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.update' op expects regions to end with 'omp.yield', found 'omp.terminator'}}
  // expected-note @below {{in custom textual format, the absence of terminator implies 'omp.yield'}}
  omp.atomic.update %p : !llvm.ptr {
  ^entry(%old: i32):
    omp.terminator
  }
  return
}

// -----

func.func @update_yields_nothing(%p: !llvm.ptr) {
  // expected-error @below {{only updated value must be returned}}
  omp.atomic.update %p : !llvm.ptr {
  ^entry(%old: i32):
  }
  return
}

// -----

func.func @update_yields_two(%p: !llvm.ptr) {
  // expected-error @below {{only updated value must be returned}}
  omp.atomic.update %p : !llvm.ptr {
  ^entry(%old: i32):
    omp.yield(%old, %old : i32, i32)
  }
  return
}

// -----

func.func @update_yields_another_type(%x: f32, %p: !llvm.ptr) {
  // expected-error @below {{input and yielded value must have the same type}}
  omp.atomic.update %p : !llvm.ptr {
  ^entry(%old: i32):
    omp.yield(%x : f32)
  }
  return
}

// -----

func.func @update_takes_nothing(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{the region must accept exactly one argument}}
  omp.atomic.update %p : !llvm.ptr {
    omp.yield(%i : i32)
  }
  return
}

// -----

func.func @update_takes_two(%p: !llvm.ptr) {
  // expected-error @below {{the region must accept exactly one argument}}
  omp.atomic.update %p : !llvm.ptr {
  ^entry(%old: i32, %other: i32):
    omp.yield(%old : i32)
  }
  return
}

// -----

func.func @update_without_block(%p: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.update' op region #0 ('region') failed to verify constraint: region with 1 blocks}}
  "omp.atomic.update"(%p) ({
  }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @update_with_two_blocks(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.update' op expects region #0 to have 0 or 1 blocks}}
  omp.atomic.update %p : !llvm.ptr {
  ^entry(%old: i32):
    omp.yield(%old : i32)
  ^second:
    omp.yield(%i : i32)
  }
  return
}

// -----

func.func @capture_of_one_op(%p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{expected three operations in atomic.capture region (one terminator, and two atomic ops)}}
  omp.atomic.capture {
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_of_three_ops(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{expected three operations in atomic.capture region (one terminator, and two atomic ops)}}
  omp.atomic.capture {
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.write %p = %i : !llvm.ptr, i32
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_of_two_reads(%p: !llvm.ptr, %q: !llvm.ptr) {
  omp.atomic.capture {
    // expected-error @below {{invalid sequence of operations in the capture region}}
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_of_write_then_read(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  omp.atomic.capture {
    // expected-error @below {{invalid sequence of operations in the capture region}}
    omp.atomic.write %p = %i : !llvm.ptr, i32
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_of_update_then_write(%i: i32, %p: !llvm.ptr) {
  omp.atomic.capture {
    // expected-error @below {{invalid sequence of operations in the capture region}}
    omp.atomic.update %p : !llvm.ptr {
    ^entry(%old: i32):
      omp.yield(%old : i32)
    }
    omp.atomic.write %p = %i : !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_of_a_flush(%p: !llvm.ptr, %q: !llvm.ptr) {
  omp.atomic.capture {
    // expected-error @below {{invalid sequence of operations in the capture region}}
    omp.flush
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_of_update_and_another_read(%p: !llvm.ptr, %q: !llvm.ptr, %m: memref<i32>) {
  omp.atomic.capture {
    // expected-error @below {{updated variable in atomic.update must be captured in second operation}}
    omp.atomic.update %m : memref<i32> {
    ^entry(%old: i32):
      omp.yield(%old : i32)
    }
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_of_read_and_another_update(%p: !llvm.ptr, %q: !llvm.ptr, %m: memref<i32>) {
  omp.atomic.capture {
    // expected-error @below {{captured variable in atomic.read must be updated in second operation}}
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.update %m : memref<i32> {
    ^entry(%old: i32):
      omp.yield(%old : i32)
    }
  }
  return
}

// -----

func.func @capture_of_read_and_another_write(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  omp.atomic.capture {
    // expected-error @below {{captured variable in atomic.read must be updated in second operation}}
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.write %q = %i : !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_of_inner_hint(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.capture' op operations inside capture region must not have hint clause}}
  omp.atomic.capture {
    omp.atomic.read %q = %p memory_order(relaxed) : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.write %p = %i hint(none) : !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_of_inner_order(%p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.capture' op operations inside capture region must not have memory_order clause}}
  omp.atomic.capture {
    omp.atomic.update memory_order(seq_cst) %p : !llvm.ptr {
    ^entry(%old: i32):
      omp.yield(%old : i32)
    }
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
  }
  return
}

// -----

func.func @capture_of_two_blocks(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.capture' op expects region #0 to have 0 or 1 blocks}}
  omp.atomic.capture {
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.write %p = %i : !llvm.ptr, i32
    omp.terminator
  ^second:
    omp.terminator
  }
  return
}

// -----

func.func @capture_of_another_terminator(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{'omp.atomic.capture' op expects regions to end with 'omp.terminator', found 'llvm.unreachable'}}
  // expected-note @below {{in custom textual format, the absence of terminator implies 'omp.terminator'}}
  omp.atomic.capture {
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.write %p = %i : !llvm.ptr, i32
    llvm.unreachable
  }
  return
}

// -----

func.func @capture_without_block() {
  // expected-error @below {{'omp.atomic.capture' op region #0 ('region') failed to verify constraint: region with 1 blocks}}
  "omp.atomic.capture"() ({
  }) : () -> ()
  return
}
