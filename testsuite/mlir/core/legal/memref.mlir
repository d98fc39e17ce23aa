// RUN: sylvite opt %s | FileCheck %s
// RUN: sylvite opt %s | sylvite opt | FileCheck %s
// RUN: sylvite opt %s --mlir-print-op-generic | sylvite opt | FileCheck %s

// Every op of `memref`.

memref.global @outside : memref<4xi32>
memref.global "private" constant @table : memref<2x2xf32> = dense<[[1.0, 2.0], [3.0, 4.0]]> {alignment = 64}
memref.global "public" @scratch : memref<f64, 1> = uninitialized

func.func @lifetimes(%n: index) {
  %0 = memref.alloc(%n)[%n, %n] {alignment = 0} : memref<?x4xf32, strided<[?, 1], offset: ?>>
  %1 = memref.alloc()[%n] : memref<4xf32, affine_map<(i)[s] -> (i + s)>>
  %2 = memref.alloca(%n) : memref<?xi8, 2>
  %3 = memref.realloc %2(%n) {alignment = 8} : memref<?xi8, 2> to memref<?xi8, 2>
  %4 = memref.realloc %3 : memref<?xi8, 2> to memref<16xi8, 2>
  memref.assume_alignment %4, 16 : memref<16xi8, 2>
  memref.dealloc %4 : memref<16xi8, 2>
  %5 = memref.alloca_scope -> index {
    memref.alloca_scope.return %n : index
  }
  %6 = memref.get_global @table : memref<2x2xf32>
  return
}

func.func @elements(%m: memref<4x?xf32>, %c: memref<i32>, %u: memref<*xf32>, %i: index) {
  %0 = memref.load %m[%i, %i] {nontemporal = true} : memref<4x?xf32>
  memref.store %0, %m[%i, %i] : memref<4x?xf32>
  memref.prefetch %m[%i, %i], write, locality<0>, instr : memref<4x?xf32>
  %1 = memref.atomic_rmw maximumf %0, %m[%i, %i] : (f32, memref<4x?xf32>) -> f32
  %2 = memref.generic_atomic_rmw %c[] : memref<i32> {
  ^update(%old: i32):
    %new = arith.divsi %old, %old : i32
    memref.atomic_yield %new : i32
  }
  %3 = memref.dim %u, %i : memref<*xf32>
  %4 = memref.rank %c : memref<i32>
  return
}

func.func @casts(%m: memref<4x8xf32>, %i: index) {
  %0 = memref.cast %m : memref<4x8xf32> to memref<?x8xf32, strided<[?, 1], offset: ?>>
  %1 = memref.cast %m : memref<4x8xf32> to memref<*xf32>
  %2 = memref.memory_space_cast %1 : memref<*xf32> to memref<*xf32, 3>
  %3 = memref.reinterpret_cast %1 to offset: [%i], sizes: [2, %i], strides: [%i, 1] : memref<*xf32> to memref<2x?xf32, strided<[?, 1], offset: ?>>
  %4 = memref.extract_aligned_pointer_as_index %m : memref<4x8xf32> -> index
  %5:6 = memref.extract_strided_metadata %m : memref<4x8xf32> -> memref<f32>, index, index, index, index, index
  return
}

func.func @views(%m: memref<4x8xf32>, %d: memref<?x?x4xi16, 1>, %bytes: memref<64xi8>, %i: index) {
  %0 = memref.subview %m[1, 2] [2, 3] [1, 2] : memref<4x8xf32> to memref<2x3xf32, strided<[8, 2], offset: 10>>
  %1 = memref.subview %m[0, %i] [4, 1] [1, 1] : memref<4x8xf32> to memref<4xf32, strided<[8], offset: ?>>
  %2 = memref.subview %d[0, 0, 0] [1, %i, 1] [1, 1, 1] : memref<?x?x4xi16, 1> to memref<?x1xi16, strided<[4, 1]>, 1>
  %3 = memref.subview %m[2, 0] [1, 1] [1, 1] : memref<4x8xf32> to memref<f32, affine_map<() -> (16)>>
  %4 = memref.view %bytes[%i][%i] : memref<64xi8> to memref<?x2xf64>
  %5 = memref.transpose %d (i, j, k) -> (k, i, j) : memref<?x?x4xi16, 1> to memref<4x?x?xi16, strided<[1, ?, 4]>, 1>
  return
}

func.func @shapes(%m: memref<4x8xf32, strided<[16, 2], offset: 5>>, %d: memref<?xi8>, %one: memref<1x1xi8>, %shape: memref<2xindex>, %i: index) {
  %0 = memref.collapse_shape %m [[0, 1]] : memref<4x8xf32, strided<[16, 2], offset: 5>> into memref<32xf32, strided<[2], offset: 5>>
  %1 = memref.expand_shape %m [[0], [1, 2]] output_shape [4, 2, 4] : memref<4x8xf32, strided<[16, 2], offset: 5>> into memref<4x2x4xf32, strided<[16, 8, 2], offset: 5>>
  %2 = memref.expand_shape %d [[0, 1]] output_shape [%i, 4] : memref<?xi8> into memref<?x4xi8>
  %3 = memref.collapse_shape %one [] : memref<1x1xi8> into memref<i8>
  %4 = memref.reshape %d(%shape) : (memref<?xi8>, memref<2xindex>) -> memref<?x?xi8>
  return
}

func.func @transfers(%m: memref<4x8xf32>, %near: memref<?x8xf32, 1>, %tag: memref<1xi32>, %i: index) {
  memref.copy %m, %near : memref<4x8xf32> to memref<?x8xf32, 1>
  memref.dma_start %m[%i, %i], %near[%i, %i], %i, %tag[%i], %i, %i : memref<4x8xf32>, memref<?x8xf32, 1>, memref<1xi32>
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  return
}

// CHECK: #map = affine_map<(d0)[s0] -> (d0 + s0)>
// CHECK-NEXT: #map1 = affine_map<() -> (16)>
// CHECK-NEXT: module {
// CHECK-NEXT: memref.global @outside : memref<4xi32>
// CHECK-NEXT{LITERAL}: memref.global "private" constant @table : memref<2x2xf32> = dense<[[1.000000e+00, 2.000000e+00], [3.000000e+00, 4.000000e+00]]> {alignment = 64 : i64}
// CHECK-NEXT: memref.global "public" @scratch : memref<f64, 1> = uninitialized
// CHECK-NEXT: func.func @lifetimes(%arg0: index) {
// CHECK-NEXT: %alloc = memref.alloc(%arg0)[%arg0, %arg0] {alignment = 0 : i64} : memref<?x4xf32, strided<[?, 1], offset: ?>>
// CHECK-NEXT: %alloc_0 = memref.alloc()[%arg0] : memref<4xf32, #map>
// CHECK-NEXT: %alloca = memref.alloca(%arg0) : memref<?xi8, 2>
// CHECK-NEXT: %0 = memref.realloc %alloca(%arg0) {alignment = 8 : i64} : memref<?xi8, 2> to memref<?xi8, 2>
// CHECK-NEXT: %1 = memref.realloc %0 : memref<?xi8, 2> to memref<16xi8, 2>
// CHECK-NEXT: memref.assume_alignment %1, 16 : memref<16xi8, 2>
// CHECK-NEXT: memref.dealloc %1 : memref<16xi8, 2>
// CHECK-NEXT: %2 = memref.alloca_scope  -> (index) {
// CHECK-NEXT: memref.alloca_scope.return %arg0 : index
// CHECK-NEXT: }
// CHECK-NEXT: %3 = memref.get_global @table : memref<2x2xf32>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @elements(%arg0: memref<4x?xf32>, %arg1: memref<i32>, %arg2: memref<*xf32>, %arg3: index) {
// CHECK-NEXT: %0 = memref.load %arg0[%arg3, %arg3] {nontemporal = true} : memref<4x?xf32>
// CHECK-NEXT: memref.store %0, %arg0[%arg3, %arg3] : memref<4x?xf32>
// CHECK-NEXT: memref.prefetch %arg0[%arg3, %arg3], write, locality<0>, instr : memref<4x?xf32>
// CHECK-NEXT: %1 = memref.atomic_rmw maximumf %0, %arg0[%arg3, %arg3] : (f32, memref<4x?xf32>) -> f32
// CHECK-NEXT: %2 = memref.generic_atomic_rmw %arg1[] : memref<i32> {
// CHECK-NEXT: ^bb0(%arg4: i32):
// CHECK-NEXT: %4 = arith.divsi %arg4, %arg4 : i32
// CHECK-NEXT: memref.atomic_yield %4 : i32
// CHECK-NEXT: }
// CHECK-NEXT: %dim = memref.dim %arg2, %arg3 : memref<*xf32>
// CHECK-NEXT: %3 = memref.rank %arg1 : memref<i32>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @casts(%arg0: memref<4x8xf32>, %arg1: index) {
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<4x8xf32> to memref<?x8xf32, strided<[?, 1], offset: ?>>
// CHECK-NEXT: %cast_0 = memref.cast %arg0 : memref<4x8xf32> to memref<*xf32>
// CHECK-NEXT: %memspacecast = memref.memory_space_cast %cast_0 : memref<*xf32> to memref<*xf32, 3>
// CHECK-NEXT: %reinterpret_cast = memref.reinterpret_cast %cast_0 to offset: [%arg1], sizes: [2, %arg1], strides: [%arg1, 1] : memref<*xf32> to memref<2x?xf32, strided<[?, 1], offset: ?>>
// CHECK-NEXT: %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<4x8xf32> -> index
// CHECK-NEXT: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<4x8xf32> -> memref<f32>, index, index, index, index, index
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @views(%arg0: memref<4x8xf32>, %arg1: memref<?x?x4xi16, 1>, %arg2: memref<64xi8>, %arg3: index) {
// CHECK-NEXT: %subview = memref.subview %arg0[1, 2] [2, 3] [1, 2] : memref<4x8xf32> to memref<2x3xf32, strided<[8, 2], offset: 10>>
// CHECK-NEXT: %subview_0 = memref.subview %arg0[0, %arg3] [4, 1] [1, 1] : memref<4x8xf32> to memref<4xf32, strided<[8], offset: ?>>
// CHECK-NEXT: %subview_1 = memref.subview %arg1[0, 0, 0] [1, %arg3, 1] [1, 1, 1] : memref<?x?x4xi16, 1> to memref<?x1xi16, strided<[4, 1]>, 1>
// CHECK-NEXT: %subview_2 = memref.subview %arg0[2, 0] [1, 1] [1, 1] : memref<4x8xf32> to memref<f32, #map1>
// CHECK-NEXT: %view = memref.view %arg2[%arg3][%arg3] : memref<64xi8> to memref<?x2xf64>
// CHECK-NEXT: %transpose = memref.transpose %arg1 (d0, d1, d2) -> (d2, d0, d1) : memref<?x?x4xi16, 1> to memref<4x?x?xi16, strided<[1, ?, 4]>, 1>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @shapes(%arg0: memref<4x8xf32, strided<[16, 2], offset: 5>>, %arg1: memref<?xi8>, %arg2: memref<1x1xi8>, %arg3: memref<2xindex>, %arg4: index) {
// CHECK-NEXT{LITERAL}: %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<4x8xf32, strided<[16, 2], offset: 5>> into memref<32xf32, strided<[2], offset: 5>>
// CHECK-NEXT{LITERAL}: %expand_shape = memref.expand_shape %arg0 [[0], [1, 2]] output_shape [4, 2, 4] : memref<4x8xf32, strided<[16, 2], offset: 5>> into memref<4x2x4xf32, strided<[16, 8, 2], offset: 5>>
// CHECK-NEXT{LITERAL}: %expand_shape_0 = memref.expand_shape %arg1 [[0, 1]] output_shape [%arg4, 4] : memref<?xi8> into memref<?x4xi8>
// CHECK-NEXT: %collapse_shape_1 = memref.collapse_shape %arg2 [] : memref<1x1xi8> into memref<i8>
// CHECK-NEXT: %reshape = memref.reshape %arg1(%arg3) : (memref<?xi8>, memref<2xindex>) -> memref<?x?xi8>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @transfers(%arg0: memref<4x8xf32>, %arg1: memref<?x8xf32, 1>, %arg2: memref<1xi32>, %arg3: index) {
// CHECK-NEXT: memref.copy %arg0, %arg1 : memref<4x8xf32> to memref<?x8xf32, 1>
// CHECK-NEXT: memref.dma_start %arg0[%arg3, %arg3], %arg1[%arg3, %arg3], %arg3, %arg2[%arg3], %arg3, %arg3 : memref<4x8xf32>, memref<?x8xf32, 1>, memref<1xi32>
// CHECK-NEXT: memref.dma_wait %arg2[%arg3], %arg3 : memref<1xi32>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: }
