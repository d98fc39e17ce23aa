// RUN: sylvite opt %s --mlir-version 22 --mlir-print-local-scope | FileCheck %s
// RUN: sylvite opt %s --mlir-version 22 --mlir-print-op-generic | sylvite opt --mlir-version 22 --mlir-print-local-scope | FileCheck %s
// RUN: sylvite opt %s --mlir-version 22 | sylvite opt --mlir-version 22 --mlir-print-local-scope | FileCheck %s

// What MLIR 22 has gained.

// CHECK-LABEL: @lanes(
// CHECK: vector.to_elements %arg0 : vector<4xf32>
// CHECK: vector.from_elements %0#3, %0#0 : vector<2xf32>
func.func @lanes(%v: vector<4xf32>) {
  %e:4 = vector.to_elements %v : vector<4xf32>
  %r = vector.from_elements %e#3, %e#0 : vector<2xf32>
  return
}

// CHECK-LABEL: @any_regrouping(
// CHECK: vector.shape_cast %arg0 : vector<2x3xf32> to vector<3x1x2xf32>
func.func @any_regrouping(%w: vector<2x3xf32>) {
  %r = vector.shape_cast %w : vector<2x3xf32> to vector<3x1x2xf32>
  return
}

// CHECK-LABEL: @aligned(
// CHECK: vector.maskedload %arg1[%arg2], %arg3, %arg0 {alignment = 16 : i64} : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
func.func @aligned(%v: vector<4xf32>, %m: memref<8xf32>, %i: index, %k: vector<4xi1>) {
  %r = vector.maskedload %m[%i], %k, %v {alignment = 16} : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return
}

// CHECK-LABEL: @scatters(
// CHECK: vector.scatter %arg2[%arg3] [%arg8], %arg7, %arg1 : memref<8xf32>, vector<2x3xi32>, vector<2x3xi1>, vector<2x3xf32>
// CHECK: vector.scatter %arg6[%arg3] [%arg5], %arg4, %arg0 : tensor<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<8xf32>
func.func @scatters(%v: vector<4xf32>, %w: vector<2x3xf32>, %m: memref<8xf32>, %i: index, %k: vector<4xi1>, %ix: vector<4xi32>, %t: tensor<8xf32>, %k2: vector<2x3xi1>, %ix2: vector<2x3xi32>) {
  vector.scatter %m[%i] [%ix2], %k2, %w : memref<8xf32>, vector<2x3xi32>, vector<2x3xi1>, vector<2x3xf32>
  %r = vector.scatter %t[%i] [%ix], %k, %v : tensor<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<8xf32>
  return
}

// CHECK-LABEL: @pointers(
// CHECK: vector.broadcast %arg0 : !llvm.ptr to vector<4x!llvm.ptr>
func.func @pointers(%p: !llvm.ptr) {
  %r = vector.broadcast %p : !llvm.ptr to vector<4x!llvm.ptr>
  return
}

// CHECK-LABEL: @warp(
// CHECK: gpu.lane_id
// CHECK: gpu.warp_execute_on_lane_0(%0)[6] -> (vector<1x1xf32>) {
// CHECK: gpu.yield %arg0 : vector<2x3xf32>
func.func @warp(%w: vector<2x3xf32>) {
  %id = gpu.lane_id
  %r = gpu.warp_execute_on_lane_0(%id)[6] -> (vector<1x1xf32>) {
    gpu.yield %w : vector<2x3xf32>
  }
  return
}
