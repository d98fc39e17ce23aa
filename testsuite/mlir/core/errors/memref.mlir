// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// The rules of `memref`.

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.alloc' op dimension operand count does not equal memref dynamic dimension count>>
  %n = memref.alloc() : memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.alloc' op symbol operand count does not equal memref symbol count: expected 1, got 0>>
  %n = memref.alloc() : memref<4xf32, strided<[?]>>
  return
}

// -----

// expected-error @below <<'memref.alloca' op requires an ancestor op with AutomaticAllocationScope trait>>
%n = memref.alloca() : memref<f32>

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<missing dimension operand for result type 'memref<?xi8>'>>
  %n = memref.realloc %bytes : memref<64xi8> to memref<?xi8>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.assume_alignment' op alignment must be power of 2>>
  memref.assume_alignment %m, 12 : memref<4x8xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.load' op incorrect number of indices for load, expected 2 but got 1>>
  %y = memref.load %m[%i] : memref<4x8xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<custom op 'memref.prefetch' rw specifier has to be 'read' or 'write'>>
  memref.prefetch %bytes[%i], load, locality<3>, data : memref<64xi8>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.atomic_rmw' op with kind 'addi' expects an integer type>>
  %y = memref.atomic_rmw addi %x, %m[%i, %i] : (f32, memref<4x8xf32>) -> f32
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.generic_atomic_rmw' op expected single number of entry block arguments>>
  %y = memref.generic_atomic_rmw %m[%i, %i] : memref<4x8xf32> {
    memref.atomic_yield %x : f32
  }
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  %y = memref.generic_atomic_rmw %m[%i, %i] : memref<4x8xf32> {
  ^bb0(%old: f32):
    // expected-error @below <<body of 'memref.generic_atomic_rmw' should contain only operations with no side effects>>
    %z = memref.load %m[%i, %i] : memref<4x8xf32>
    memref.atomic_yield %z : f32
  }
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  %y = memref.generic_atomic_rmw %m[%i, %i] : memref<4x8xf32> {
  ^bb0(%old: f32):
    // expected-error @below <<'memref.atomic_yield' op types mismatch between yield op: 'index' and its parent: 'f32'>>
    memref.atomic_yield %i : index
  }
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<different element types specified for source type 'memref<4x8xf32>' and result memref type 'memref<32xi32>'>>
  %n = memref.reinterpret_cast %m to offset: [0], sizes: [32], strides: [1] : memref<4x8xf32> to memref<32xi32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<expected result type with offset = 8 instead of 0>>
  %n = memref.reinterpret_cast %m to offset: [8], sizes: [8], strides: [1] : memref<4x8xf32> to memref<8xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<expected result type to have strided layout but found 'memref<8xf32, affine_map<(d0) -> (d0 mod 2)>>'>>
  %n = memref.reinterpret_cast %m to offset: [0], sizes: [8], strides: [1] : memref<4x8xf32> to memref<8xf32, affine_map<(i) -> (i mod 2)>>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<expected mixed sizes rank to match mixed strides rank (2 vs 1) so the rank of the result type is well-formed.>>
  %n = memref.subview %m[0, 0] [4, 8] [1] : memref<4x8xf32> to memref<4x8xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<expected offsets to be non-negative, but got -1>>
  %n = memref.subview %bytes[-1] [8] [1] : memref<64xi8> to memref<8xi8>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<different memory spaces specified for base memref type 'memref<64xi8>' and subview memref type 'memref<8xi8, 1>'>>
  %n = memref.subview %bytes[0] [8] [1] : memref<64xi8> to memref<8xi8, 1>
  return
}

// -----

!tiled = memref<8xi8, affine_map<(i) -> (i mod 2)>>
func.func @f(%m: !tiled) {
  // expected-error @below <<base type 'memref<8xi8, affine_map<(d0) -> (d0 mod 2)>>' is not strided>>
  %n = memref.subview %m[0] [4] [1] : !tiled to memref<4xi8>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<expected result type to be 'memref<2x4xf32, strided<[8, 1], offset: 8>>' or a rank-reduced version. (mismatch of result layout)>>
  %n = memref.subview %m[1, 0] [2, 4] [1, 1] : memref<4x8xf32> to memref<2x4xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<unsupported map for result memref type 'memref<4xf32, strided<[2]>>'>>
  %n = memref.view %bytes[%i][] : memref<64xi8> to memref<4xf32, strided<[2]>>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<incorrect number of size operands for type 'memref<?xf32>'>>
  %n = memref.view %bytes[%i][] : memref<64xi8> to memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.transpose' op expected a permutation map>>
  %n = memref.transpose %m (i, j) -> (j, j) : memref<4x8xf32> to memref<8x4xf32, strided<[1, 8]>>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.transpose' op result type 'memref<8x4xf32>' is not equivalent to the canonical transposed input type 'memref<8x4xf32, affine_map<(d0, d1) -> (d0 + d1 * 8)>>'>>
  %n = memref.transpose %m (i, j) -> (j, i) : memref<4x8xf32> to memref<8x4xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.reshape' op length of shape operand differs from the result's memref rank>>
  %n = memref.reshape %m(%bytes) : (memref<4x8xf32>, memref<64xi8>) -> memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.collapse_shape' op has source rank 1 and result rank 2. This is not a collapse (1 < 2).>>
  %n = memref.collapse_shape %bytes [[0, 1]] : memref<64xi8> into memref<8x8xi8>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.collapse_shape' op collapsed dim size (24) must equal reassociation group size (32)>>
  %n = memref.collapse_shape %m [[0, 1]] : memref<4x8xf32> into memref<24xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.collapse_shape' op expected collapsed type to be 'memref<32xf32>' but found 'memref<32xf32, strided<[2]>>'>>
  %n = memref.collapse_shape %m [[0, 1]] : memref<4x8xf32> into memref<32xf32, strided<[2]>>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.expand_shape' op invalid output shape provided at pos 0>>
  %n = memref.expand_shape %bytes [[0, 1]] output_shape [4, 16] : memref<64xi8> into memref<8x8xi8>
  return
}

// -----

!padded = memref<4x8xf32, strided<[10, 1]>>
func.func @f(%m: !padded) {
  // expected-error @below <<'memref.collapse_shape' op invalid source layout map or collapsing non-contiguous dims>>
  %n = memref.collapse_shape %m [[0, 1]] : !padded into memref<32xf32>
  return
}

// -----

// expected-error @below <<custom op 'memref.global' type should be static shaped memref, but got 'memref<?xf32>'>>
memref.global @table : memref<?xf32>

// -----

// expected-error @below <<custom op 'memref.global' initial value should be a unit or elements attribute>>
memref.global @table : memref<2xi32> = [1, 2]

// -----

// expected-error @below <<'memref.global' op initial value expected to be of type 'tensor<2xi32>', but was of type 'tensor<3xi32>'>>
"memref.global"() <{sym_name = "table", type = memref<2xi32>, initial_value = dense<1> : tensor<3xi32>}> : () -> ()

// -----

// expected-error @below <<alignment attribute value 12 is not a power of 2>>
memref.global @table : memref<2xi32> {alignment = 12}

// -----

// expected-error @below <<'memref.get_global' op 'table' does not reference a valid global memref>>
%m = memref.get_global @table : memref<2xi32>

// -----

memref.global @table : memref<2xi32>
// expected-error @below <<'memref.get_global' op result type 'memref<4xi32>' does not match type 'memref<2xi32>' of the global memref @table>>
%m = memref.get_global @table : memref<4xi32>

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.dma_start' op expected source indices to be of index type>>
  memref.dma_start %m[%i], %m[%i, %i], %i, %bytes[%i] : memref<4x8xf32>, memref<4x8xf32>, memref<64xi8>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  // expected-error @below <<'memref.dma_wait' op expected tagIndices to have the same number of elements as the tagMemRef rank, expected 1, but got 0>>
  memref.dma_wait %bytes[], %i : memref<64xi8>
  return
}

// -----

func.func @f(%g: memref<8xf32, strided<[2]>>) {
  // expected-error @below <<unsupported layout for source memref type 'memref<8xf32, strided<[2]>>'>>
  %n = memref.realloc %g : memref<8xf32, strided<[2]>> to memref<8xf32>
  return
}

// -----

func.func @f(%b: memref<64xi8>) {
  // expected-error @below <<unsupported layout for result memref type 'memref<8xi8, strided<[2]>>'>>
  %n = memref.realloc %b : memref<64xi8> to memref<8xi8, strided<[2]>>
  return
}

// -----

func.func @f(%b: memref<64xi8>) {
  // expected-error @below <<different memory spaces specified for source memref type 'memref<64xi8>' and result memref type 'memref<8xi8, 1>'>>
  %n = memref.realloc %b : memref<64xi8> to memref<8xi8, 1>
  return
}

// -----

func.func @f(%b: memref<64xi8>) {
  // expected-error @below <<different element types specified for source memref type 'memref<64xi8>' and result memref type 'memref<8xi16>'>>
  %n = memref.realloc %b : memref<64xi8> to memref<8xi16>
  return
}

// -----

func.func @f(%b: memref<64xi8>, %i: index) {
  // expected-error @below <<unnecessary dimension operand for result type 'memref<8xi8>'>>
  %n = memref.realloc %b(%i) : memref<64xi8> to memref<8xi8>
  return
}

// -----

func.func @f(%b: memref<64xi8>) {
  // expected-error @below <<'memref.assume_alignment' op attribute 'alignment' failed to satisfy constraint: 32-bit signless integer attribute whose value is positive>>
  memref.assume_alignment %b, 0 : memref<64xi8>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %i: index, %x: f32) {
  // expected-error @below <<'memref.store' op store index operand count not equal to memref rank>>
  memref.store %x, %m[%i] : memref<4x8xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %i: index) {
  // expected-error @below <<'memref.prefetch' op too few indices>>
  memref.prefetch %m[%i], read, locality<1>, data : memref<4x8xf32>
  return
}

// -----

func.func @f(%b: memref<64xi8>, %i: index) {
  // expected-error @below <<'memref.prefetch' op attribute 'localityHint' failed to satisfy constraint: 32-bit signless integer attribute whose minimum value is 0 whose maximum value is 3>>
  memref.prefetch %b[%i], read, locality<4>, data : memref<64xi8>
  return
}

// -----

func.func @f(%b: memref<64xi8>, %i: index) {
  // expected-error @below <<custom op 'memref.prefetch' cache type has to be 'data' or 'instr'>>
  memref.prefetch %b[%i], read, locality<1>, code : memref<64xi8>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %i: index, %x: f32) {
  // expected-error @below <<'memref.atomic_rmw' op expects the number of subscripts to be equal to memref rank>>
  %y = memref.atomic_rmw addf %x, %m[%i] : (f32, memref<4x8xf32>) -> f32
  return
}

// -----

func.func @f(%i: index, %z: memref<f32>) {
  // expected-error @below <<'memref.dim' op operand #0 must be unranked.memref of any type values or non-0-ranked.memref of any type values, but got 'memref<f32>'>>
  %y = memref.dim %z, %i : memref<f32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @below <<'memref.cast' op operand type 'memref<4x8xf32>' and result type 'memref<4x9xf32>' are cast incompatible>>
  %n = memref.cast %m : memref<4x8xf32> to memref<4x9xf32>
  return
}

// -----

func.func @f(%u: memref<*xf32>) {
  // expected-error @below <<'memref.cast' op operand type 'memref<*xf32>' and result type 'memref<*xf32>' are cast incompatible>>
  %n = memref.cast %u : memref<*xf32> to memref<*xf32>
  return
}

// -----

func.func @f(%g: memref<8xf32, strided<[2]>>) {
  // expected-error @below <<'memref.cast' op operand type 'memref<8xf32, strided<[2]>>' and result type 'memref<8xf32>' are cast incompatible>>
  %n = memref.cast %g : memref<8xf32, strided<[2]>> to memref<8xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @below <<'memref.memory_space_cast' op operand type 'memref<4x8xf32>' and result type 'memref<?x8xf32, 1>' are cast incompatible>>
  %n = memref.memory_space_cast %m : memref<4x8xf32> to memref<?x8xf32, 1>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %b: memref<64xi8>) {
  // expected-error @below <<'memref.copy' op requires the same element type for all operands>>
  memref.copy %m, %b : memref<4x8xf32> to memref<64xi8>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %g: memref<8xf32, strided<[2]>>) {
  // expected-error @below <<'memref.copy' op requires the same shape for all operands>>
  memref.copy %m, %g : memref<4x8xf32> to memref<8xf32, strided<[2]>>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %i: index) {
  // expected-error @below <<expected result type with size = dynamic instead of 8 in dim = 0>>
  %n = memref.reinterpret_cast %m to offset: [0], sizes: [%i], strides: [1] : memref<4x8xf32> to memref<8xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @below <<expected result type with stride = 2 instead of 1 in dim = 0>>
  %n = memref.reinterpret_cast %m to offset: [0], sizes: [8], strides: [2] : memref<4x8xf32> to memref<8xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @below <<expected 1 offset values, got 2>>
  %n = memref.reinterpret_cast %m to offset: [0, 0], sizes: [4, 8], strides: [8, 1] : memref<4x8xf32> to memref<4x8xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @below <<different memory spaces specified for source type 'memref<4x8xf32>' and result memref type 'memref<8xf32, 1>'>>
  %n = memref.reinterpret_cast %m to offset: [0], sizes: [8], strides: [1] : memref<4x8xf32> to memref<8xf32, 1>
  return
}

// -----

func.func @f(%b: memref<64xi8>) {
  // expected-error @below <<expected result rank to be smaller or equal to the source rank.>>
  %n = memref.subview %b[0] [8] [1] : memref<64xi8> to memref<8x1xi8>
  return
}

// -----

func.func @f(%b: memref<64xi8>) {
  // expected-error @below <<expected result type to be 'memref<8xi8, strided<[1]>>' or a rank-reduced version. (mismatch of result sizes)>>
  %n = memref.subview %b[0] [8] [1] : memref<64xi8> to memref<4xi8>
  return
}

// -----

func.func @f(%b: memref<64xi8>) {
  // expected-error @below <<expected result element type to be 'i8'>>
  %n = memref.subview %b[0] [8] [1] : memref<64xi8> to memref<8xi16>
  return
}

// -----

func.func @f(%b: memref<64xi8>) {
  // expected-error @below <<expected sizes to be non-negative, but got -8>>
  %n = memref.subview %b[0] [-8] [1] : memref<64xi8> to memref<8xi8>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @below <<expected result type to be 'memref<4x1xf32, strided<[8, 1]>>' or a rank-reduced version. (mismatch of result layout)>>
  %n = memref.subview %m[0, 0] [4, 1] [1, 1] : memref<4x8xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%b: memref<64xi8>, %i: index) {
  // expected-error @below <<different memory spaces specified for base memref type 'memref<64xi8>' and view memref type 'memref<4xf32, 1>'>>
  %n = memref.view %b[%i][] : memref<64xi8> to memref<4xf32, 1>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @below <<'memref.transpose' op expected a permutation map of same rank as the input>>
  %n = memref.transpose %m (i) -> (i) : memref<4x8xf32> to memref<4x8xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %s: memref<?xindex>) {
  // expected-error @below <<'memref.reshape' op cannot use shape operand with dynamic length to reshape to statically-ranked memref type>>
  %n = memref.reshape %m(%s) : (memref<4x8xf32>, memref<?xindex>) -> memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %s: memref<?xindex>) {
  // expected-error @below <<'memref.reshape' op element types of source and destination memref types should be the same>>
  %n = memref.reshape %m(%s) : (memref<4x8xf32>, memref<?xindex>) -> memref<*xi32>
  return
}

// -----

func.func @f(%s: memref<?xindex>, %g: memref<8xf32, strided<[2]>>) {
  // expected-error @below <<'memref.reshape' op source memref type should have identity affine map>>
  %n = memref.reshape %g(%s) : (memref<8xf32, strided<[2]>>, memref<?xindex>) -> memref<*xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @below <<'memref.collapse_shape' op reassociation indices must be contiguous>>
  %n = memref.collapse_shape %m [[1, 0]] : memref<4x8xf32> into memref<32xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @below <<'memref.collapse_shape' op reassociation index 2 is out of bounds>>
  %n = memref.collapse_shape %m [[0, 1, 2]] : memref<4x8xf32> into memref<32xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @below <<'memref.collapse_shape' op expanded rank (2) inconsistent with number of reassociation indices (1)>>
  %n = memref.collapse_shape %m [[0]] : memref<4x8xf32> into memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @below <<'memref.collapse_shape' op invalid number of reassociation groups: found 2, expected 1>>
  %n = memref.collapse_shape %m [[0], [1]] : memref<4x8xf32> into memref<32xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @below <<'memref.collapse_shape' op collapsed dim (0) must be dynamic if and only if reassociation group is dynamic>>
  %n = memref.collapse_shape %m [[0, 1]] : memref<4x8xf32> into memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @below <<'memref.collapse_shape' op rank 0 memrefs can only be extended/collapsed with/from ones>>
  %n = memref.collapse_shape %m [] : memref<4x8xf32> into memref<f32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @below <<'memref.expand_shape' op has source rank 2 and result rank 1. This is not an expansion (2 > 1).>>
  %n = memref.expand_shape %m [[0, 1]] output_shape [32] : memref<4x8xf32> into memref<32xf32>
  return
}

// -----

func.func @f(%g: memref<8xf32, strided<[2]>>) {
  // expected-error @below <<'memref.expand_shape' op expected expanded type to be 'memref<2x4xf32, strided<[8, 2]>>' but found 'memref<2x4xf32>'>>
  %n = memref.expand_shape %g [[0, 1]] output_shape [2, 4] : memref<8xf32, strided<[2]>> into memref<2x4xf32>
  return
}

// -----

func.func @f(%b: memref<64xi8>) {
  // expected-error @below <<'memref.expand_shape' op expected number of static shape bounds to be equal to the output rank (2) but found 1 inputs instead>>
  %n = memref.expand_shape %b [[0, 1]] output_shape [8] : memref<64xi8> into memref<8x8xi8>
  return
}

// -----

func.func @f(%b: memref<64xi8>, %i: index) {
  // expected-error @below <<custom op 'memref.dma_start' expected two stride related operands>>
  memref.dma_start %b[%i], %b[%i], %i, %b[%i], %i : memref<64xi8>, memref<64xi8>, memref<64xi8>
  return
}

// -----

func.func @f(%b: memref<64xi8>, %i: index) {
  // expected-error @below <<custom op 'memref.dma_start' fewer/more types expected>>
  memref.dma_start %b[%i], %b[%i], %i, %b[%i] : memref<64xi8>, memref<64xi8>
  return
}

// -----

func.func @f(%b: memref<64xi8>, %i: index) {
  // expected-error @below <<'memref.dma_start' op incorrect number of operands>>
  memref.dma_start %b[%i], %b[%i], %i, %b[%i, %i] : memref<64xi8>, memref<64xi8>, memref<64xi8>
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @below <<'memref.dma_start' op expected source to be of memref type>>
  "memref.dma_start"(%i, %i, %i, %i) : (index, index, index, index) -> ()
  return
}

// -----

func.func @f(%b: memref<64xi8>) {
  // expected-error @below <<'memref.extract_strided_metadata' op inferred type(s) 'memref<i8>', 'index', 'index', 'index' are incompatible with return type(s) of operation 'memref<i8>', 'index', 'index'>>
  // expected-error @below <<'memref.extract_strided_metadata' op failed to infer returned types>>
  %r:3 = memref.extract_strided_metadata %b : memref<64xi8> -> memref<i8>, index, index
  return
}
