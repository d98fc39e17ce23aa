// RUN: sylvite opt %s --mlir-version 22 --mlir-print-local-scope | FileCheck %s
// RUN: sylvite opt %s --mlir-version 22 --mlir-print-op-generic | sylvite opt --mlir-version 22 --mlir-print-local-scope | FileCheck %s
// RUN: sylvite opt %s --mlir-version 22 | sylvite opt --mlir-version 22 --mlir-print-local-scope | FileCheck %s

// Each op of the `affine` dialect.

// CHECK-LABEL: @indices(
// CHECK: affine.apply affine_map<(d0)[s0] -> (d0 * 2 + s0)>(%arg0)[%arg0]
// CHECK: affine.min affine_map<(d0) -> (d0, 4)>(%0)
// CHECK: affine.delinearize_index %1 into (%arg0, 4) : index, index
// CHECK: affine.linearize_index disjoint [%2#1, %2#0] by (8) : index
func.func @indices(%i: index) {
  %a = affine.apply affine_map<(d)[x] -> (d * 2 + x)>(%i)[%i]
  %b = affine.min affine_map<(d) -> (d, 4)>(%a)
  %d:2 = affine.delinearize_index %b into (%i, 4) : index, index
  %e = affine.linearize_index disjoint [%d#1, %d#0] by (8) : index
  return
}

// CHECK-LABEL: @accesses(
// CHECK: affine.load %arg0[%arg1 floordiv 2 + 1] : memref<8xf32>
// CHECK: affine.store %0, %arg0[symbol(%arg1) - 1] : memref<8xf32>
// CHECK: affine.vector_load %arg0[4] : memref<8xf32>, vector<4xf32>
// CHECK: affine.vector_store %1, %arg0[0] : memref<8xf32>, vector<4xf32>
// CHECK: affine.prefetch %arg0[%arg1], write, locality<2>, data : memref<8xf32>
func.func @accesses(%m: memref<8xf32>, %i: index) {
  %a = affine.load %m[%i floordiv 2 + 1] : memref<8xf32>
  affine.store %a, %m[symbol(%i) - 1] : memref<8xf32>
  %b = affine.vector_load %m[4] : memref<8xf32>, vector<4xf32>
  affine.vector_store %b, %m[0] : memref<8xf32>, vector<4xf32>
  affine.prefetch %m[%i], write, locality<2>, data : memref<8xf32>
  return
}

// CHECK-LABEL: @transfers(
// CHECK: affine.dma_start %arg0[%arg1], %arg0[%arg1 + 4], %arg2[], %arg1, %arg1, %arg1 : memref<8xf32>, memref<8xf32>, memref<i32>
// CHECK: affine.dma_wait %arg2[], %arg1 : memref<i32>
func.func @transfers(%m: memref<8xf32>, %i: index, %mi: memref<i32>) {
  affine.dma_start %m[%i], %m[%i + 4], %mi[], %i, %i, %i : memref<8xf32>, memref<8xf32>, memref<i32>
  affine.dma_wait %mi[], %i : memref<i32>
  return
}

// CHECK-LABEL: @loops(
// CHECK: affine.for %arg2 = max affine_map<()[s0] -> (0, s0 - 4)>()[%arg1] to %arg1 step 2 iter_args(%arg3 = %arg0) -> (f32) {
// CHECK: arith.addi %arg1, %arg1 : index
// CHECK: affine.for %arg4 = affine_map<(d0) -> (d0)>(%arg2) to %1 {
// CHECK: affine.yield %arg3 : f32
func.func @loops(%s: f32, %i: index) {
  %r = affine.for %a = max affine_map<()[x] -> (0, x - 4)>()[%i] to %i step 2 iter_args(%b = %s) -> (f32) {
    %twice = arith.addi %i, %i : index
    affine.for %d = affine_map<(d) -> (d)>(%a) to %twice {
    }
    affine.yield %b : f32
  }
  return
}

// CHECK-LABEL: @tests(
// CHECK: affine.if affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)>(%arg1)[%arg1] -> f32 {
// CHECK: affine.yield %arg0 : f32
// CHECK: } else {
// CHECK: affine.yield %arg0 : f32
func.func @tests(%s: f32, %i: index) {
  %r = affine.if affine_set<(d)[x] : (d - x >= 0, d mod 2 == 0)>(%i)[%i] -> f32 {
    affine.yield %s : f32
  } else {
    affine.yield %s : f32
  }
  return
}

// CHECK-LABEL: @nests(
// CHECK: affine.parallel (%arg2, %arg3) = (0, max(%arg1, 2)) to (min(4, %arg1), 6) step (1, 2) reduce ("mulf") -> (f32) {
// CHECK: affine.yield %arg0 : f32
func.func @nests(%s: f32, %i: index) {
  %r = affine.parallel (%a, %b) = (0, max(%i, 2)) to (min(4, %i), 6) step (1, 2) reduce ("mulf") -> f32 {
    affine.yield %s : f32
  }
  return
}
