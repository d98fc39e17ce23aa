// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Transfers.

func.func @read_indices(%m: memref<?x?xf32>, %i: index, %x: f32) {
  // expected-error @below {{requires 2 indices}}
  vector.transfer_read %m[%i], %x {masked} : memref<?x?xf32>, vector<5xf32>
  return
}

// -----

func.func @write_indices(%v: vector<5xf32>, %t: tensor<?xf32>, %i: index) {
  // expected-error @below {{requires 1 indices}}
  vector.transfer_write %v, %t[%i, %i] : vector<5xf32>, tensor<?xf32>
  return
}

// -----

func.func @old_masked_attribute(%v: vector<5xf32>, %m: memref<?xf32>, %i: index) {
  // expected-error @below {{masked attribute has been removed. Use in_bounds instead.}}
  vector.transfer_write %v, %m[%i] {masked = [true]} : vector<5xf32>, memref<?xf32>
  return
}

// -----

func.func @generic_read_of_vector(%v: vector<9xf32>, %i: index, %x: f32) {
  // expected-error @below {{requires source to be a memref or ranked tensor type}}
  "vector.transfer_read"(%v, %i, %x) <{in_bounds = [true], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(i) -> (i)>}> : (vector<9xf32>, index, f32) -> vector<5xf32>
  return
}

// -----

func.func @read_of_vector(%v: vector<9xf32>, %i: index, %x: f32) {
  // expected-error @below {{requires memref or ranked tensor type}}
  vector.transfer_read %v[%i], %x : vector<9xf32>, vector<5xf32>
  return
}

// -----

func.func @write_to_unranked(%v: vector<5xf32>, %t: tensor<*xf32>, %i: index) {
  // expected-error @below {{requires memref or ranked tensor type}}
  vector.transfer_write %v, %t[%i] : vector<5xf32>, tensor<*xf32>
  return
}

// -----

func.func @read_of_scalar(%m: memref<9xf32>, %i: index, %x: f32) {
  // expected-error @below {{requires vector type}}
  vector.transfer_read %m[%i], %x : memref<9xf32>, f32
  return
}

// -----

func.func @write_of_scalar(%x: f32, %m: memref<9xf32>, %i: index) {
  // expected-error @below {{requires vector type}}
  vector.transfer_write %x, %m[%i] : f32, memref<9xf32>
  return
}

// -----

func.func @one_type(%m: memref<9xf32>, %i: index, %x: f32) {
  // expected-error @below {{requires two types}}
  vector.transfer_read %m[%i], %x : memref<9xf32>
  return
}

// -----

func.func @partial_held_row(%m: memref<9xvector<4xf32>>, %i: index, %v: vector<4xf32>) {
  // expected-error @below {{to be an integral multiple of the bitwidth of the minor 1-D vector of the source}}
  vector.transfer_read %m[%i], %v : memref<9xvector<4xf32>>, vector<3x6xf32>
  return
}

// -----

func.func @held_rank(%v: vector<4xf32>, %m: memref<9xvector<2x4xf32>>, %i: index) {
  // expected-error @below {{requires source vector element and vector result ranks to match.}}
  vector.transfer_write %v, %m[%i] {permutation_map = affine_map<(i) -> ()>} : vector<4xf32>, memref<9xvector<2x4xf32>>
  return
}

// -----

func.func @map_counts_held_dimension(%v: vector<4xf32>, %m: memref<9xvector<4xf32>>, %i: index) {
  // expected-error @below {{requires a permutation_map with result dims of the same rank as the vector type}}
  vector.transfer_write %v, %m[%i] {permutation_map = affine_map<(i) -> (i)>} : vector<4xf32>, memref<9xvector<4xf32>>
  return
}

// -----

func.func @mask_of_vectors(%m: memref<9xvector<4xf32>>, %i: index, %v: vector<4xf32>, %mask: vector<3xi1>) {
  // expected-error @below {{does not support masks with vector element type}}
  vector.transfer_read %m[%i], %v, %mask : memref<9xvector<4xf32>>, vector<3x4xf32>
  return
}

// -----

func.func @generic_mask_of_vectors(%v: vector<3x4xf32>, %m: memref<9xvector<4xf32>>, %i: index, %mask: vector<3xi1>) {
  // expected-error @below {{'vector.transfer_write' op does not support masks with vector element type}}
  "vector.transfer_write"(%v, %m, %i, %mask) <{in_bounds = [true], operandSegmentSizes = array<i32: 1, 1, 1, 1>, permutation_map = affine_map<(i) -> (i)>}> : (vector<3x4xf32>, memref<9xvector<4xf32>>, index, vector<3xi1>) -> ()
  return
}

// -----

func.func @partial_element(%m: memref<9xindex>, %i: index) {
  // expected-error @below {{to be an integral multiple of the bitwidth of the source element type}}
  vector.transfer_read %m[%i], %i : memref<9xindex>, vector<3xi32>
  return
}

// -----

func.func @map_results(%m: memref<9x9xf32>, %i: index, %x: f32) {
  // expected-error @below {{requires a permutation_map with result dims of the same rank as the vector type}}
  vector.transfer_read %m[%i, %i], %x {permutation_map = affine_map<(i, j) -> (i, j)>} : memref<9x9xf32>, vector<5xf32>
  return
}

// -----

func.func @masked_map_results(%m: memref<9x9xf32>, %i: index, %x: f32, %mask: vector<5xi1>) {
  // expected-error @below {{expected the same rank for the vector and the results of the permutation map}}
  vector.transfer_read %m[%i, %i], %x, %mask {permutation_map = affine_map<(i, j) -> (i, j)>} : memref<9x9xf32>, vector<5xf32>
  return
}

// -----

func.func @map_symbols(%m: memref<9xf32>, %i: index, %x: f32) {
  // expected-error @below {{requires permutation_map without symbols}}
  vector.transfer_read %m[%i], %x {permutation_map = affine_map<(i)[s] -> (i)>} : memref<9xf32>, vector<5xf32>
  return
}

// -----

func.func @map_inputs(%v: vector<5xf32>, %m: memref<9xf32>, %i: index) {
  // expected-error @below {{requires a permutation_map with input dims of the same rank as the source type}}
  vector.transfer_write %v, %m[%i] {permutation_map = affine_map<(i, j) -> (j)>} : vector<5xf32>, memref<9xf32>
  return
}

// -----

func.func @mask_in_vector_order(%m: memref<9x9xf32>, %i: index, %x: f32, %mask: vector<3x5xi1>) {
  // expected-error @below {{inferred mask type ('vector<5x3xi1>') and mask operand type ('vector<3x5xi1>') don't match}}
  "vector.transfer_read"(%m, %i, %i, %x, %mask) <{in_bounds = [true, true], operandSegmentSizes = array<i32: 1, 2, 1, 1>, permutation_map = affine_map<(i, j) -> (j, i)>}> : (memref<9x9xf32>, index, index, f32, vector<3x5xi1>) -> vector<3x5xf32>
  return
}

// -----

func.func @bounds_length(%m: memref<9x9xf32>, %i: index, %x: f32) {
  // expected-error @below {{expects the in_bounds attr of same rank as permutation_map results: affine_map<(d0, d1) -> (d1)> vs inBounds of size: 2}}
  vector.transfer_read %m[%i, %i], %x {in_bounds = [true, true]} : memref<9x9xf32>, vector<5xf32>
  return
}

// -----

func.func @bounds_of_integers(%m: memref<9xf32>, %i: index, %x: f32) {
  // expected-error @below {{attribute 'in_bounds' failed to satisfy constraint: 1-bit boolean array attribute}}
  vector.transfer_read %m[%i], %x {in_bounds = [1]} : memref<9xf32>, vector<5xf32>
  return
}

// -----

func.func @scalar_pads_vectors(%m: memref<9xvector<4xf32>>, %i: index, %x: f32) {
  // expected-error @below {{requires source element type and padding type to match.}}
  "vector.transfer_read"(%m, %i, %x) <{in_bounds = [], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(i) -> ()>}> : (memref<9xvector<4xf32>>, index, f32) -> vector<4xf32>
  return
}

// -----

func.func @vector_pads_scalars(%m: memref<9xf32>, %i: index, %v: vector<4xf32>) {
  // expected-error @below {{requires valid padding vector elemental type}}
  "vector.transfer_read"(%m, %i, %v) <{in_bounds = [true], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(i) -> (i)>}> : (memref<9xf32>, index, vector<4xf32>) -> vector<4xf32>
  return
}

// -----

func.func @padding_converts(%m: memref<9xf32>, %i: index, %x: i32) {
  // expected-error @below {{requires formal padding and source of the same elemental type}}
  "vector.transfer_read"(%m, %i, %x) <{in_bounds = [true], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(i) -> (i)>}> : (memref<9xf32>, index, i32) -> vector<4xf32>
  return
}

// -----

func.func @constant_one(%m: memref<9xf32>, %i: index, %x: f32) {
  // expected-error @below {{requires a projected permutation_map (at most one dim or the zero constant can appear in each result)}}
  vector.transfer_read %m[%i], %x {permutation_map = affine_map<(i) -> (1)>} : memref<9xf32>, vector<5xf32>
  return
}

// -----

func.func @sum_of_dimensions(%v: vector<5xf32>, %m: memref<9x9xf32>, %i: index) {
  // expected-error @below {{requires a projected permutation_map (at most one dim or the zero constant can appear in each result)}}
  vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(i, j) -> (i + j)>} : vector<5xf32>, memref<9x9xf32>
  return
}

// -----

func.func @diagonal(%m: memref<9x9xf32>, %i: index, %x: f32) {
  // expected-error @below {{requires a permutation_map that is a permutation (found one dim used more than once)}}
  vector.transfer_read %m[%i, %i], %x {permutation_map = affine_map<(i, j) -> (i, i)>} : memref<9x9xf32>, vector<3x5xf32>
  return
}

// -----

func.func @write_broadcasts(%v: vector<3x5xf32>, %m: memref<9xf32>, %i: index) {
  // expected-error @below {{should not have broadcast dimensions}}
  vector.transfer_write %v, %m[%i] {permutation_map = affine_map<(i) -> (0, i)>} : vector<3x5xf32>, memref<9xf32>
  return
}

// -----

func.func @tensor_without_result(%v: vector<5xf32>, %t: tensor<9xf32>, %i: index) {
  // expected-error @below {{expected the number of tensor results (0) to be equal to the number of output tensors (1)}}
  "vector.transfer_write"(%v, %t, %i) <{in_bounds = [true], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(i) -> (i)>}> : (vector<5xf32>, tensor<9xf32>, index) -> ()
  return
}

// -----

func.func @tensor_changes_type(%v: vector<5xf32>, %t: tensor<9xf32>, %i: index) {
  // expected-error @below {{expected type of operand #1 ('tensor<9xf32>') to match type of corresponding result ('tensor<?xf32>')}}
  "vector.transfer_write"(%v, %t, %i) <{in_bounds = [true], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(i) -> (i)>}> : (vector<5xf32>, tensor<9xf32>, index) -> tensor<?xf32>
  return
}
