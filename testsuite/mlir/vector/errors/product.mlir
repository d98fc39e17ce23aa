// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Outer products, fused multiply-adds and flattened matrices.

func.func @lhs_matrix(%v: vector<3x1xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{expected 1-d vector for operand #1}}
  vector.outerproduct %v, %v2 : vector<3x1xf32>, vector<5xf32>
  return
}

// -----

func.func @rhs_matrix(%v: vector<3xf32>, %v2: vector<5x1xf32>) {
  // expected-error @below {{expected 1-d vector for operand #2}}
  vector.outerproduct %v, %v2 : vector<3xf32>, vector<5x1xf32>
  return
}

// -----

func.func @flat_result(%v: vector<3xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{expected 2-d vector result}}
  "vector.outerproduct"(%v, %v2) : (vector<3xf32>, vector<5xf32>) -> vector<15xf32>
  return
}

// -----

func.func @rows(%v: vector<3xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{expected #1 operand dim to match result dim #1}}
  "vector.outerproduct"(%v, %v2) : (vector<3xf32>, vector<5xf32>) -> vector<5x3xf32>
  return
}

// -----

func.func @columns(%v: vector<3xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{expected #2 operand dim to match result dim #2}}
  "vector.outerproduct"(%v, %v2) : (vector<3xf32>, vector<5xf32>) -> vector<3x3xf32>
  return
}

// -----

func.func @scaling_gives_matrix(%v: vector<3xf32>, %x: f32) {
  // expected-error @below {{expected 1-d vector result}}
  "vector.outerproduct"(%v, %x) : (vector<3xf32>, f32) -> vector<3x1xf32>
  return
}

// -----

func.func @scaling_changes_length(%v: vector<3xf32>, %x: f32) {
  // expected-error @below {{expected #1 operand dim to match result dim #1}}
  "vector.outerproduct"(%v, %x) : (vector<3xf32>, f32) -> vector<4xf32>
  return
}

// -----

func.func @acc(%v: vector<3xf32>, %v2: vector<5xf32>, %v3: vector<3x5xf64>) {
  // expected-error @below {{expected operand #3 of same type as result type}}
  "vector.outerproduct"(%v, %v2, %v3) : (vector<3xf32>, vector<5xf32>, vector<3x5xf64>) -> vector<3x5xf32>
  return
}

// -----

func.func @kind(%v: vector<3xi32>, %x: i32) {
  // expected-error @below {{unsupported outerproduct type}}
  vector.outerproduct %v, %x {kind = #vector.kind<minnumf>} : vector<3xi32>, i32
  return
}

// -----

func.func @scalable_rows(%v: vector<[3]xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{expected either both or only #2 operand dim to be scalable}}
  vector.outerproduct %v, %v2 : vector<[3]xf32>, vector<5xf32>
  return
}

// -----

func.func @rhs_element(%v: vector<3xf32>, %v2: vector<5xf16>) {
  // expected-error @below {{failed to verify that rhs operand and result have same element type}}
  vector.outerproduct %v, %v2 : vector<3xf32>, vector<5xf16>
  return
}

// -----

func.func @one_operand(%v: vector<3xf32>) {
  // expected-error @below {{expected at least 2 operands}}
  vector.outerproduct %v : vector<3xf32>, vector<5xf32>
  return
}

// -----

func.func @scalar_lhs(%x: f32, %v: vector<5xf32>) {
  // expected-error @below {{expected vector type for operand #1}}
  vector.outerproduct %x, %v : f32, vector<5xf32>
  return
}

// -----

func.func @fma_of_integers(%v: vector<5xi32>) {
  // expected-error @below {{operand #0 must be vector of floating-point values, but got 'vector<5xi32>'}}
  vector.fma %v, %v, %v : vector<5xi32>
  return
}

// -----

func.func @fma_types(%v: vector<5xf32>, %v2: vector<5xf64>) {
  // expected-error @below {{all of {lhs, rhs, acc, result} have same type}}
  "vector.fma"(%v, %v, %v2) : (vector<5xf32>, vector<5xf32>, vector<5xf64>) -> vector<5xf32>
  return
}

// -----

func.func @unsigned_matrix(%v: vector<6xui8>) {
  // expected-error @below {{operand #0 must be fixed-length vector of signless integer or signed integer or index or floating-point values of ranks 1}}
  vector.flat_transpose %v {rows = 2 : i32, columns = 3 : i32} : vector<6xui8> -> vector<6xui8>
  return
}

// -----

func.func @wide_extent(%v: vector<6xf32>) {
  // expected-error @below {{attribute 'rows' failed to satisfy constraint: 32-bit signless integer attribute}}
  vector.flat_transpose %v {rows = 2, columns = 3 : i32} : vector<6xf32> -> vector<6xf32>
  return
}

// -----

func.func @product_widens(%v: vector<6xi8>, %v2: vector<3xi8>) {
  // expected-error @below {{lhs operand and result have same element type}}
  vector.matrix_multiply %v, %v2 {lhs_rows = 2 : i32, lhs_columns = 3 : i32, rhs_columns = 1 : i32} : (vector<6xi8>, vector<3xi8>) -> vector<2xi32>
  return
}
