// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Loads and stores.

func.func @load_stride(%m: memref<8x8xf32, strided<[1, 8]>>, %i: index) {
  // expected-error @below {{most minor memref dim must have unit stride}}
  vector.load %m[%i, %i] : memref<8x8xf32, strided<[1, 8]>>, vector<5xi32>
  return
}

// -----

func.func @load_dynamic_stride(%m: memref<8xf32, strided<[?]>>, %i: index) {
  // expected-error @below {{most minor memref dim must have unit stride}}
  vector.load %m[%i] : memref<8xf32, strided<[?]>>, vector<[1]xf32>
  return
}

// -----

func.func @store_unstrided(%v: vector<5xf32>, %m: memref<8xf32, affine_map<(i) -> (i floordiv 2)>>, %i: index) {
  // expected-error @below {{most minor memref dim must have unit stride}}
  vector.store %v, %m[%i] : memref<8xf32, affine_map<(i) -> (i floordiv 2)>>, vector<5xf32>
  return
}

// -----

func.func @load_other_vector(%m: memref<8xvector<4xf32>>, %i: index) {
  // expected-error @below {{base memref and result vector types should match}}
  vector.load %m[%i] : memref<8xvector<4xf32>>, vector<5xf32>
  return
}

// -----

func.func @load_converts(%m: memref<8xf16>) {
  // expected-error @below {{base and result element types should match}}
  vector.load %m[] : memref<8xf16>, vector<5xf32>
  return
}

// -----

func.func @load_indices(%m: memref<f32>, %i: index) {
  // expected-error @below {{requires 0 indices}}
  vector.load %m[%i] : memref<f32>, vector<f32>
  return
}

// -----

func.func @store_other_vector(%v: vector<1x4xf32>, %m: memref<8xvector<4xf32>>, %i: index) {
  // expected-error @below {{base memref and valueToStore vector types should match}}
  vector.store %v, %m[%i] : memref<8xvector<4xf32>>, vector<1x4xf32>
  return
}

// -----

func.func @store_converts(%v: vector<5xi64>, %m: memref<8xindex>, %i: index) {
  // expected-error @below {{base and valueToStore element type should match}}
  vector.store %v, %m[%i] : memref<8xindex>, vector<5xi64>
  return
}

// -----

func.func @store_indices(%v: vector<5xf32>, %m: memref<8x8xf32>, %i: index) {
  // expected-error @below {{requires 2 indices}}
  vector.store %v, %m[%i] : memref<8x8xf32>, vector<5xf32>
  return
}

// -----

func.func @maskedload_converts(%m: memref<?xf16>, %i: index, %mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{base and result element type should match}}
  vector.maskedload %m[%i], %mask, %v : memref<?xf16>, vector<5xi1>, vector<5xf32> into vector<5xf32>
  return
}

// -----

func.func @maskedload_indices(%m: memref<?xf32>, %i: index, %mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{requires 1 indices}}
  vector.maskedload %m[%i, %i], %mask, %v : memref<?xf32>, vector<5xi1>, vector<5xf32> into vector<5xf32>
  return
}

// -----

func.func @maskedload_mask(%m: memref<?x?xf32>, %i: index, %mask: vector<3x4xi1>, %v: vector<3x5xf32>) {
  // expected-error @below {{expected result shape to match mask shape}}
  vector.maskedload %m[%i, %i], %mask, %v : memref<?x?xf32>, vector<3x4xi1>, vector<3x5xf32> into vector<3x5xf32>
  return
}

// -----

func.func @maskedload_pass_thru(%m: memref<?xf32>, %i: index, %mask: vector<5xi1>, %v: vector<[5]xf32>) {
  // expected-error @below {{expected pass_thru of same type as result type}}
  vector.maskedload %m[%i], %mask, %v : memref<?xf32>, vector<5xi1>, vector<[5]xf32> into vector<5xf32>
  return
}

// -----

func.func @mask_of_bytes(%m: memref<?xf32>, %i: index, %v: vector<5xi8>, %v2: vector<5xf32>) {
  // expected-error @below {{operand #2 must be vector of 1-bit signless integer values}}
  vector.maskedload %m[%i], %v, %v2 : memref<?xf32>, vector<5xi8>, vector<5xf32> into vector<5xf32>
  return
}

// -----

func.func @maskedstore_converts(%m: memref<?xvector<5xf32>>, %i: index, %mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{base and valueToStore element type should match}}
  vector.maskedstore %m[%i], %mask, %v : memref<?xvector<5xf32>>, vector<5xi1>, vector<5xf32>
  return
}

// -----

func.func @maskedstore_indices(%m: memref<?xf32>, %mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{requires 1 indices}}
  vector.maskedstore %m[], %mask, %v : memref<?xf32>, vector<5xi1>, vector<5xf32>
  return
}

// -----

func.func @maskedstore_mask(%m: memref<?xf32>, %i: index, %mask: vector<5x1xi1>, %v: vector<5xf32>) {
  // expected-error @below {{expected valueToStore shape to match mask shape}}
  vector.maskedstore %m[%i], %mask, %v : memref<?xf32>, vector<5x1xi1>, vector<5xf32>
  return
}

// -----

func.func @gather_from_vector(%v: vector<9xf32>, %i: index, %v2: vector<5xi32>, %mask: vector<5xi1>, %v3: vector<5xf32>) {
  // expected-error @below {{requires base to be a memref or ranked tensor type}}
  vector.gather %v[%i][%v2], %mask, %v3 : vector<9xf32>, vector<5xi32>, vector<5xi1>, vector<5xf32> into vector<5xf32>
  return
}

// -----

func.func @gather_converts(%t: tensor<9xf64>, %i: index, %v: vector<5xi32>, %mask: vector<5xi1>, %v2: vector<5xf32>) {
  // expected-error @below {{base and result element type should match}}
  vector.gather %t[%i][%v], %mask, %v2 : tensor<9xf64>, vector<5xi32>, vector<5xi1>, vector<5xf32> into vector<5xf32>
  return
}

// -----

func.func @gather_indices(%t: tensor<9x9xf32>, %i: index, %v: vector<5xi32>, %mask: vector<5xi1>, %v2: vector<5xf32>) {
  // expected-error @below {{requires 2 indices}}
  vector.gather %t[%i][%v], %mask, %v2 : tensor<9x9xf32>, vector<5xi32>, vector<5xi1>, vector<5xf32> into vector<5xf32>
  return
}

// -----

func.func @gather_offsets(%m: memref<9xf32>, %i: index, %v: vector<3x4xi32>, %mask: vector<3x4xi1>, %v2: vector<3x5xf32>) {
  // expected-error @below {{expected result dim to match indices dim}}
  vector.gather %m[%i][%v], %mask, %v2 : memref<9xf32>, vector<3x4xi32>, vector<3x4xi1>, vector<3x5xf32> into vector<3x5xf32>
  return
}

// -----

func.func @gather_mask(%m: memref<9xf32>, %i: index, %v: vector<3x5xi32>, %mask: vector<3x4xi1>, %v2: vector<3x5xf32>) {
  // expected-error @below {{expected result dim to match mask dim}}
  vector.gather %m[%i][%v], %mask, %v2 : memref<9xf32>, vector<3x5xi32>, vector<3x4xi1>, vector<3x5xf32> into vector<3x5xf32>
  return
}

// -----

func.func @gather_pass_thru(%m: memref<9xf32>, %i: index, %v: vector<5xi32>, %mask: vector<5xi1>, %v2: vector<4xf32>) {
  // expected-error @below {{expected pass_thru of same type as result type}}
  vector.gather %m[%i][%v], %mask, %v2 : memref<9xf32>, vector<5xi32>, vector<5xi1>, vector<4xf32> into vector<5xf32>
  return
}

// -----

func.func @float_offsets(%m: memref<9xf32>, %i: index, %v: vector<5xf32>, %mask: vector<5xi1>) {
  // expected-error @below {{operand #2 must be vector of integer or index values}}
  vector.gather %m[%i][%v], %mask, %v : memref<9xf32>, vector<5xf32>, vector<5xi1>, vector<5xf32> into vector<5xf32>
  return
}

// -----

func.func @scatter_converts(%m: memref<9xi32>, %i: index, %v: vector<5xi32>, %mask: vector<5xi1>, %v2: vector<5xf32>) {
  // expected-error @below {{base and valueToStore element type should match}}
  vector.scatter %m[%i][%v], %mask, %v2 : memref<9xi32>, vector<5xi32>, vector<5xi1>, vector<5xf32>
  return
}

// -----

func.func @scatter_indices(%m: memref<9x9x9xf32>, %i: index, %v: vector<5xi32>, %mask: vector<5xi1>, %v2: vector<5xf32>) {
  // expected-error @below {{requires 3 indices}}
  vector.scatter %m[%i][%v], %mask, %v2 : memref<9x9x9xf32>, vector<5xi32>, vector<5xi1>, vector<5xf32>
  return
}

// -----

func.func @scatter_offsets(%m: memref<9xf32>, %i: index, %v: vector<4xindex>, %mask: vector<4xi1>, %v2: vector<5xf32>) {
  // expected-error @below {{expected valueToStore dim to match indices dim}}
  vector.scatter %m[%i][%v], %mask, %v2 : memref<9xf32>, vector<4xindex>, vector<4xi1>, vector<5xf32>
  return
}

// -----

func.func @scatter_mask(%m: memref<9xf32>, %i: index, %v: vector<5xindex>, %mask: vector<4xi1>, %v2: vector<5xf32>) {
  // expected-error @below {{expected valueToStore dim to match mask dim}}
  vector.scatter %m[%i][%v], %mask, %v2 : memref<9xf32>, vector<5xindex>, vector<4xi1>, vector<5xf32>
  return
}

// -----

func.func @scatter_matrix(%m: memref<9xf32>, %i: index, %v: vector<3x5xi32>, %mask: vector<3x5xi1>, %v2: vector<3x5xf32>) {
  // expected-error @below {{operand #2 must be vector of integer or index values of ranks 1}}
  vector.scatter %m[%i][%v], %mask, %v2 : memref<9xf32>, vector<3x5xi32>, vector<3x5xi1>, vector<3x5xf32>
  return
}

// -----

func.func @expandload_converts(%m: memref<9xi32>, %i: index, %mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{base and result element type should match}}
  vector.expandload %m[%i], %mask, %v : memref<9xi32>, vector<5xi1>, vector<5xf32> into vector<5xf32>
  return
}

// -----

func.func @expandload_indices(%m: memref<9x9xf32>, %i: index, %mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{requires 2 indices}}
  vector.expandload %m[%i], %mask, %v : memref<9x9xf32>, vector<5xi1>, vector<5xf32> into vector<5xf32>
  return
}

// -----

func.func @expandload_mask(%m: memref<9xf32>, %i: index, %mask: vector<4xi1>, %v: vector<5xf32>) {
  // expected-error @below {{expected result dim to match mask dim}}
  vector.expandload %m[%i], %mask, %v : memref<9xf32>, vector<4xi1>, vector<5xf32> into vector<5xf32>
  return
}

// -----

func.func @expandload_pass_thru(%m: memref<9xf32>, %i: index, %mask: vector<5xi1>, %v: vector<5xf16>) {
  // expected-error @below {{expected pass_thru of same type as result type}}
  vector.expandload %m[%i], %mask, %v : memref<9xf32>, vector<5xi1>, vector<5xf16> into vector<5xf32>
  return
}

// -----

func.func @expandload_scalable(%m: memref<9xf32>, %i: index, %mask: vector<[4]xi1>, %v: vector<[4]xf32>) {
  // expected-error @below {{operand #2 must be fixed-length vector of 1-bit signless integer values}}
  vector.expandload %m[%i], %mask, %v : memref<9xf32>, vector<[4]xi1>, vector<[4]xf32> into vector<[4]xf32>
  return
}

// -----

func.func @compressstore_converts(%m: memref<9xi32>, %i: index, %mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{base and valueToStore element type should match}}
  vector.compressstore %m[%i], %mask, %v : memref<9xi32>, vector<5xi1>, vector<5xf32>
  return
}

// -----

func.func @compressstore_indices(%m: memref<9xf32>, %i: index, %mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{requires 1 indices}}
  vector.compressstore %m[%i, %i], %mask, %v : memref<9xf32>, vector<5xi1>, vector<5xf32>
  return
}

// -----

func.func @compressstore_mask(%m: memref<9xf32>, %i: index, %mask: vector<2x5xi1>, %v: vector<3x5xf32>) {
  // expected-error @below {{expected valueToStore dim to match mask dim}}
  vector.compressstore %m[%i], %mask, %v : memref<9xf32>, vector<2x5xi1>, vector<3x5xf32>
  return
}
