// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Differs from MLIR: it crashes.
func.func @no_iterators(%v: vector<5xf32>, %x: f32) {
  // expected-error @below {{expected "iterator_types" array attribute}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]} %v, %v, %x : vector<5xf32>, vector<5xf32> into f32
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @passthru_without_result(%mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{expects a result if passthru operand is provided}}
  vector.mask %mask, %v { } : vector<5xi1>
  return
}

// -----

// Differs from MLIR: 15 ignores a lone mask, and 20 counts the operands.
func.func @one_mask(%v: vector<5xf32>, %x: f32, %mask: vector<5xi1>) {
  // expected-error @below {{invalid number of vector masks specified}}
  "vector.contract"(%v, %v, %x, %mask) {
    indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]
  } : (vector<5xf32>, vector<5xf32>, f32, vector<5xi1>) -> f32
  return
}
