// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Rules that MLIR 20 rewords, in the words and syntax of MLIR 15.

func.func @extract_too_deep(%v: vector<5xf32>) {
  // expected-error @below {{expected position attribute of rank smaller than vector rank}}
  vector.extract %v[0, 0] : vector<5xf32>
  return
}

// -----

func.func @extract_past_end(%v: vector<3x5xf32>) {
  // expected-error @below {{expected position attribute #1 to be a non-negative integer smaller than the corresponding vector dimension}}
  vector.extract %v[3] : vector<3x5xf32>
  return
}

// -----

func.func @generic_extract_past_end(%v: vector<3x5xf32>) {
  // expected-error @below {{expected position attribute #2 to be a non-negative integer}}
  "vector.extract"(%v) {position = [0, 5]} : (vector<3x5xf32>) -> f32
  return
}

// -----

func.func @insert_too_deep(%x: f32, %v: vector<5xf32>) {
  // expected-error @below {{expected position attribute of rank smaller than dest vector rank}}
  vector.insert %x, %v[0, 0] : f32 into vector<5xf32>
  return
}

// -----

func.func @too_many_offsets(%v: vector<5xf32>) {
  // expected-error @below {{expected offsets attribute of rank smaller than vector rank}}
  vector.extract_strided_slice %v {offsets = [0, 0], sizes = [2, 1], strides = [1, 1]} : vector<5xf32> to vector<2xf32>
  return
}

// -----

func.func @inserted_rank(%v: vector<1x2xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{expected source rank to be smaller than destination rank}}
  vector.insert_strided_slice %v, %v2 {offsets = [0], strides = [1, 1]} : vector<1x2xf32> into vector<5xf32>
  return
}

// -----

func.func @bounds_length(%m: memref<9xf32>, %i: index, %x: f32) {
  // expected-error @below {{expects the optional in_bounds attr of same rank as permutation_map results: affine_map<(d0) -> (d0)> vs inBounds of size: 2}}
  vector.transfer_read %m[%i], %x {in_bounds = [true, true]} : memref<9xf32>, vector<5xf32>
  return
}

// -----

func.func @maskedload_mask(%m: memref<?xf32>, %i: index, %mask: vector<4xi1>, %v: vector<5xf32>) {
  // expected-error @below {{expected result dim to match mask dim}}
  vector.maskedload %m[%i], %mask, %v : memref<?xf32>, vector<4xi1>, vector<5xf32> into vector<5xf32>
  return
}

// -----

func.func @maskedstore_mask(%m: memref<?xf32>, %i: index, %mask: vector<4xi1>, %v: vector<5xf32>) {
  // expected-error @below {{expected valueToStore dim to match mask dim}}
  vector.maskedstore %m[%i], %mask, %v : memref<?xf32>, vector<4xi1>, vector<5xf32>
  return
}

// -----

func.func @scalable_mask() {
  // expected-error @below {{expected mask dim sizes for scalable masks to be 0}}
  vector.constant_mask [2] : vector<[4]xi1>
  return
}

// -----

func.func @minf_of_integers(%v: vector<5xi32>) {
  // expected-error @below {{unsupported reduction type ''i32'' for kind 'minf'}}
  vector.reduction <minf>, %v : vector<5xi32> into i32
  return
}

// -----

func.func @generic_transpose(%v: vector<3x3xf32>) {
  // expected-error @below {{duplicate position index: 0}}
  "vector.transpose"(%v) {transp = [0, 0]} : (vector<3x3xf32>) -> vector<3x3xf32>
  return
}

// -----

func.func @generic_shuffle(%v: vector<3xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{mask length mismatch}}
  "vector.shuffle"(%v, %v2) {mask = [0, 1]} : (vector<3xf32>, vector<5xf32>) -> vector<3xf32>
  return
}

// -----

func.func @generic_padding(%m: memref<9xf32>, %i: index, %x: i32) {
  // expected-error @below {{requires formal padding and source of the same elemental type}}
  "vector.transfer_read"(%m, %i, %x) {operand_segment_sizes = dense<[1, 1, 1, 0]> : vector<4xi32>, permutation_map = affine_map<(i) -> (i)>} : (memref<9xf32>, index, i32) -> vector<4xf32>
  return
}
