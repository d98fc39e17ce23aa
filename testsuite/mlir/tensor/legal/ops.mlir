// RUN: sylvite opt %s --mlir-version 22 --mlir-print-local-scope | FileCheck %s
// RUN: sylvite opt %s --mlir-version 22 --mlir-print-op-generic | sylvite opt --mlir-version 22 --mlir-print-local-scope | FileCheck %s
// RUN: sylvite opt %s --mlir-version 22 | sylvite opt --mlir-version 22 --mlir-print-local-scope | FileCheck %s

// Each op of the `tensor` dialect.

// CHECK-LABEL: @making(
// CHECK: tensor.empty(%arg1) : tensor<?x2xf32>
// CHECK: tensor.splat %arg0[%arg1] : tensor<?xf32>
// CHECK: tensor.from_elements %arg0, %arg0 : tensor<2xf32>
// CHECK: tensor.generate %arg1 {
// CHECK: tensor.yield %arg2 : index
// CHECK: } : tensor<?xindex>
func.func @making(%s: f32, %i: index) {
  %a = tensor.empty(%i) : tensor<?x2xf32>
  %b = tensor.splat %s[%i] : tensor<?xf32>
  %d = tensor.from_elements %s, %s : tensor<2xf32>
  %e = tensor.generate %i {
  ^at(%x: index):
    tensor.yield %x : index
  } : tensor<?xindex>
  return
}

// CHECK-LABEL: @elements(
// CHECK: tensor.extract %arg1[%arg0] : tensor<8xf32>
// CHECK: tensor.insert %extracted into %arg1[%arg0] : tensor<8xf32>
// CHECK: tensor.dim %arg1, %arg0 : tensor<8xf32>
// CHECK: tensor.rank %arg1 : tensor<8xf32>
func.func @elements(%i: index, %t: tensor<8xf32>) {
  %a = tensor.extract %t[%i] : tensor<8xf32>
  %b = tensor.insert %a into %t[%i] : tensor<8xf32>
  %d = tensor.dim %t, %i : tensor<8xf32>
  %e = tensor.rank %t : tensor<8xf32>
  return
}

// CHECK-LABEL: @border(
// CHECK: tensor.pad %arg2 nofold low[%arg1] high[2] {
// CHECK: tensor.yield %arg0 : f32
// CHECK: } : tensor<8xf32> to tensor<?xf32>
func.func @border(%s: f32, %i: index, %t: tensor<8xf32>) {
  %r = tensor.pad %t nofold low[%i] high[2] {
  ^at(%a: index):
    tensor.yield %s : f32
  } : tensor<8xf32> to tensor<?xf32>
  return
}

// CHECK-LABEL: @shapes(
// CHECK: tensor.cast %arg1 : tensor<8xf32> to tensor<*xf32>
// CHECK: tensor.bitcast %arg1 : tensor<8xf32> to tensor<8xi32>
// CHECK: tensor.expand_shape %arg1 {{\[}}[0, 1]] output_shape [2, 4] : tensor<8xf32> into tensor<2x4xf32>
// CHECK: tensor.collapse_shape %arg2 {{\[}}[0, 1]] : tensor<4x8xf32> into tensor<32xf32>
// CHECK: tensor.concat dim(0) %arg1, %collapsed : (tensor<8xf32>, tensor<32xf32>) -> tensor<40xf32>
// CHECK: tensor.from_elements %arg0 : tensor<1xindex>
// CHECK: tensor.reshape %arg2(%from_elements) : (tensor<4x8xf32>, tensor<1xindex>) -> tensor<?xf32>
func.func @shapes(%i: index, %t: tensor<8xf32>, %tt: tensor<4x8xf32>) {
  %a = tensor.cast %t : tensor<8xf32> to tensor<*xf32>
  %b = tensor.bitcast %t : tensor<8xf32> to tensor<8xi32>
  %d = tensor.expand_shape %t [[0, 1]] output_shape [2, 4] : tensor<8xf32> into tensor<2x4xf32>
  %e = tensor.collapse_shape %tt [[0, 1]] : tensor<4x8xf32> into tensor<32xf32>
  %f = tensor.concat dim(0) %t, %e : (tensor<8xf32>, tensor<32xf32>) -> tensor<40xf32>
  %shape = tensor.from_elements %i : tensor<1xindex>
  %g = tensor.reshape %tt(%shape) : (tensor<4x8xf32>, tensor<1xindex>) -> tensor<?xf32>
  return
}

// CHECK-LABEL: @slices(
// CHECK: tensor.extract_slice %arg1[%arg0, 0] [1, 8] [1, 1] : tensor<4x8xf32> to tensor<8xf32>
// CHECK: tensor.insert_slice %extracted_slice into %arg1[3, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<4x8xf32>
// CHECK: tensor.gather %arg1[%arg2] gather_dims([0]) : (tensor<4x8xf32>, tensor<2x1xindex>) -> tensor<2x8xf32>
// CHECK: tensor.scatter %gather into %arg1[%arg2] scatter_dims([0]) unique : (tensor<2x8xf32>, tensor<4x8xf32>, tensor<2x1xindex>) -> tensor<4x8xf32>
func.func @slices(%i: index, %tt: tensor<4x8xf32>, %at: tensor<2x1xindex>) {
  %a = tensor.extract_slice %tt[%i, 0] [1, 8] [1, 1] : tensor<4x8xf32> to tensor<8xf32>
  %b = tensor.insert_slice %a into %tt[3, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<4x8xf32>
  %d = tensor.gather %tt[%at] gather_dims([0]) : (tensor<4x8xf32>, tensor<2x1xindex>) -> tensor<2x8xf32>
  %e = tensor.scatter %d into %tt[%at] scatter_dims([0]) unique : (tensor<2x8xf32>, tensor<4x8xf32>, tensor<2x1xindex>) -> tensor<4x8xf32>
  return
}
