// RUN: sylvite opt %s --mlir-version 22 --split-input-file --verify-diagnostics

// What MLIR 22 refuses in `arith`, `cf`, `scf` and `memref`, and its words for it.

func.func @compares_floats(%s: f32) {
  // expected-error @below {{'lhs' must be signless-integer-like, but got 'f32'}}
  %r = arith.cmpi eq, %s, %s : f32
  return
}

// -----

func.func @changes_encoding(%left: tensor<2xf16, "left">) {
  // expected-error @below {{operand type 'tensor<2xf16, "left">' and result type 'tensor<2xf32, "right">' are cast incompatible}}
  %r = arith.extf %left : tensor<2xf16, "left"> to tensor<2xf32, "right">
  return
}

// -----

func.func @scales_to_same_width(%s: f32) {
  // expected-error @below {{operand types 'f32', 'f32' and result type 'f32' are cast incompatible}}
  %r = arith.scaling_extf %s, %s : f32, f32 to f32
  return
}

// -----

func.func @one_weight(%c: i1) {
  // expected-error @below {{expects number of branch weights to match number of successors: 1 vs 2}}
  cf.cond_br %c weights([3]), ^end, ^end
^end:
  return
}

// -----

func.func @zero_weights(%c: i1) {
  // expected-error @below {{branch weights cannot all be zero}}
  cf.cond_br %c weights([0, 0]), ^end, ^end
^end:
  return
}

// -----

func.func @yields_nothing() {
  // expected-error @below {{along control flow edge from Operation scf.yield to parent: region branch point has 0 operands, but region successor needs 1 inputs}}
  %r = scf.execute_region -> f32 {
    // expected-note @below {{region branch point}}
    scf.yield
  }
  return
}

// -----

func.func @yields_another_type(%i: index) {
  // expected-error @below {{along control flow edge from Operation memref.alloca_scope.return to parent: successor operand type #0 'index' should match successor input type #0 'f32'}}
  %r = memref.alloca_scope -> (f32) {
    // expected-note @below {{region branch point}}
    memref.alloca_scope.return %i : index
  }
  return
}

// -----

func.func @reduces_without_region(%i: index) {
  scf.parallel (%a) = (%i) to (%i) step (%i) {
    // expected-error @below {{expects number of reduction regions: 0 to be the same as number of reduction operands: 1}}
    scf.reduce(%a : index)
  }
  return
}

// -----

func.func @not_shared(%t: tensor<8xf32>) {
  %r = scf.forall (%a) in (1) shared_outs(%o = %t) -> tensor<8xf32> {
    scf.forall.in_parallel {
      // expected-error @below {{may only insert into an output block argument}}
      tensor.parallel_insert_slice %t into %t[0] [8] [1] : tensor<8xf32> into tensor<8xf32>
    }
  }
  return
}

// -----

func.func @two_masks() {
  // expected-error @below {{"mapping" supports at most one device masking attribute}}
  scf.forall (%a) in (4) {
  } {mapping = [#gpu.thread<linear_dim_0>, #gpu.mask<5>, #gpu.mask<6>]}
  return
}

// -----

func.func @odd_alignment() {
  // expected-error @below {{attribute 'alignment' failed to satisfy constraint: 64-bit signless integer attribute whose value is positive and whose value is a power of two > 0}}
  %r = memref.alloc() {alignment = 24} : memref<4xf32>
  return
}

// -----

func.func @missing_size() {
  // expected-error @below {{incorrect number of dynamic sizes, has 0, expected 1}}
  %r = memref.alloca() : memref<?xf32>
  return
}

// -----

func.func @starts_outside(%m: memref<8xf32>) {
  // expected-error @below {{offset 0 is out-of-bounds: 8 >= 8}}
  %r = memref.subview %m[8] [1] [1] : memref<8xf32> to memref<1xf32, strided<[1], offset: 8>>
  return
}

// -----

func.func @ends_outside(%m: memref<8xf32>) {
  // expected-error @below {{slice along dimension 0 runs out-of-bounds: 8 >= 8}}
  %r = memref.subview %m[0] [5] [2] : memref<8xf32> to memref<5xf32, strided<[2]>>
  return
}

// -----

func.func @subview_type(%m: memref<8xf32>) {
  // expected-error @below {{expected result type to be 'memref<2xf32, strided<[1]>>' or a rank-reduced version. (mismatch of result sizes), but got 'memref<3xf32>'}}
  %r = memref.subview %m[0] [2] [1] : memref<8xf32> to memref<3xf32>
  return
}

// -----

func.func @distinct_types(%m: memref<8xf32>) {
  // expected-error @below {{operand types and result types must match}}
  %r = "memref.distinct_objects"(%m) : (memref<8xf32>) -> memref<?xf32>
  return
}

// -----

func.func @xor_of_floats(%s: f32, %m: memref<8xf32>, %i: index) {
  // expected-error @below {{with kind 'xori' expects an integer type}}
  %r = memref.atomic_rmw xori %s, %m[%i] : (f32, memref<8xf32>) -> f32
  return
}

// -----

func.func @index_to_index(%i: index) {
  // expected-error @below {{operand type 'index' and result type 'index' are cast incompatible}}
  %r = index.castu %i : index to index
  return
}

// -----

// expected-error @below {{no_inline and always_inline attributes are incompatible}}
llvm.func @torn() attributes {always_inline, no_inline} { llvm.return }
func.func @inlined_both_ways() {
  %r = ub.poison : f32
  return
}

// -----

// Each function has its say.
func.func @first() {
  // expected-error @below {{integer return type must be signless}}
  %r = arith.constant 1 : ui8
  return
}
func.func @second(%m: memref<*xi32>) {
  // expected-error @below {{operand #0 must be signless-integer-like or memref of signless-integer}}
  %r = arith.index_cast %m : memref<*xi32> to memref<*xindex>
  return
}
func.func @third(%x: f16, %scale: vector<2xf32>) {
  // expected-error @below {{are cast incompatible}}
  %r = arith.scaling_extf %x, %scale : f16, vector<2xf32> to vector<2xf32>
  return
}
func.func @fourth() {
  // expected-error @below {{region branch point has 0 operands, but region successor needs 1 inputs}}
  %r = scf.execute_region -> f32 {
    // expected-note @below {{region branch point}}
    vector.yield
  }
  return
}
func.func @fifth(%m: memref<4xf32>) {
  // expected-error @below {{result #0 must be vector of any type values, but got 'vector<f32>'}}
  %r = affine.vector_load %m[0] : memref<4xf32>, vector<f32>
  return
}

// -----

// expected-error @below {{expected 'true' or 'false' values for i1 type}}
#flags = array<i1: 1, 0>

// -----

// expected-error @below {{elements literal must be a shaped type}}
#table = dense<1>
  : i32

// -----

// expected-error @below {{parsed 3 elements, but type ('tensor<2xcomplex<i8>>') expected 4 elements}}
#table = dense<[(1, 2), 3]> : tensor<2xcomplex<i8>>

// -----

// expected-error @below {{invalid integer width}}
!word = i5000000000

// -----

// expected-error @below {{attribute 'operandSegmentSizes' occurs more than once}}
scf.forall (%i) in (8) {
} {operandSegmentSizes = array<i32: 0, 0, 0, 0>}

// -----

func.func @bound_is_the_counter() {
  // expected-error @+2 {{region entry argument '%k' is already in use}}
  // expected-note @+1 {{previously referenced here}}
  affine.for %k = 0 to %k {
  }
  return
}

// -----

func.func @unknown_flag(%j: i32) {
  // expected-error @below {{'overflowFlags' failed to satisfy constraint: LLVM integer overflow flags}}
  %sum = "llvm.add"(%j, %j) <{overflowFlags = 4 : i32}> : (i32, i32) -> i32
  return
}
