// RUN: sylvite opt %s --mlir-version 15 --mlir-print-local-scope | FileCheck %s
// RUN: sylvite opt %s --mlir-version 15 --mlir-print-op-generic | sylvite opt --mlir-version 15 --mlir-print-local-scope | FileCheck %s
// RUN: sylvite opt %s --mlir-version 15 | sylvite opt --mlir-version 15 --mlir-print-local-scope | FileCheck %s

// MLIR 15's own forms are printed too.

// CHECK-LABEL: @positions(
// CHECK: vector.extract %arg0[1] : vector<2x3xf32>
// CHECK: vector.insert %arg1, %arg0 [1, 2] : f32 into vector<2x3xf32>
// CHECK: vector.transpose %arg0, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
func.func @positions(%w: vector<2x3xf32>, %s: f32) {
  %r = vector.extract %w[1] : vector<2x3xf32>
  %u = vector.insert %s, %w [1, 2] : f32 into vector<2x3xf32>
  %x = vector.transpose %w, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  return
}

// CHECK-LABEL: @kinds(
// CHECK: vector.reduction <maxf>, %arg0, %arg1 : vector<4xf32> into f32
// CHECK: arith.minf %arg1, %arg1 : f32
// CHECK: math.abs %arg1 : f32
func.func @kinds(%v: vector<4xf32>, %s: f32) {
  %r = vector.reduction <maxf>, %v, %s : vector<4xf32> into f32
  %u = arith.minf %s, %s : f32
  %x = math.abs %s : f32
  return
}

// CHECK-LABEL: @scalable(
// CHECK: vector.splat %arg0 : vector<2x[4x8]xf32>
func.func @scalable(%s: f32) {
  %r = vector.splat %s : vector<2x[4x8]xf32>
  return
}

// CHECK-LABEL: @broadcast_without_flags(
// CHECK: vector.transfer_read %arg1[%arg2], %arg0 {permutation_map = affine_map<(d0) -> (0)>} : memref<8xf32>, vector<4xf32>
func.func @broadcast_without_flags(%s: f32, %m: memref<8xf32>, %i: index) {
  %r = vector.transfer_read %m[%i], %s {permutation_map = affine_map<(d) -> (0)>} : memref<8xf32>, vector<4xf32>
  return
}

// CHECK-LABEL: @inferred_types_are_fixed(
// CHECK: vector.extract %arg0[1] : vector<2x[4]xf32>
// CHECK: vector.outerproduct %arg1, %arg1 : vector<[4]xf32>, vector<[4]xf32>
// CHECK: "vector.outerproduct"(%arg1, %arg1)
// CHECK: "vector.reduction"(%arg1) {kind = #vector.kind<add>, note = [:i32 1, 2]}
func.func @inferred_types_are_fixed(%w: vector<2x[4]xf32>, %v: vector<[4]xf32>) -> (vector<4xf32>, vector<4x4xf32>) {
  %row = vector.extract %w[1] : vector<2x[4]xf32>
  %square = vector.outerproduct %v, %v : vector<[4]xf32>, vector<[4]xf32>
  %spelt = "vector.outerproduct"(%v, %v) {kind = #vector.kind<add>} : (vector<[4]xf32>, vector<[4]xf32>) -> vector<[4x4]xf32>
  %sum = "vector.reduction"(%v) {kind = #vector.kind<add>, note = [:i32 1, 2]} : (vector<[4]xf32>) -> f32
  return %row, %square : vector<4xf32>, vector<4x4xf32>
}
