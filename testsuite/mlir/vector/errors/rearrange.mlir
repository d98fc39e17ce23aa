// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Broadcasts, shuffles and transposes.

func.func @broadcast_drops_dimension(%v: vector<1x5xf32>) {
  // expected-error @below {{source rank higher than destination rank}}
  vector.broadcast %v : vector<1x5xf32> to vector<5xf32>
  return
}

// -----

func.func @leftmost_mismatch(%v: vector<2x4xf32>) {
  // expected-error @below {{dimension mismatch (2 vs. 3)}}
  vector.broadcast %v : vector<2x4xf32> to vector<7x3x5xf32>
  return
}

// -----

func.func @fixed_to_scalable(%v: vector<4xf32>) {
  // expected-error @below {{dimension mismatch (4 vs. [4])}}
  vector.broadcast %v : vector<4xf32> to vector<[4]xf32>
  return
}

// -----

func.func @scalable_one_does_not_stretch(%v: vector<[1]xf32>) {
  // expected-error @below {{dimension mismatch ([1] vs. [4])}}
  vector.broadcast %v : vector<[1]xf32> to vector<[4]xf32>
  return
}

// -----

func.func @broadcast_tensor(%t: tensor<2x3x5xf32>) {
  // expected-error @below {{source type is not a vector}}
  vector.broadcast %t : tensor<2x3x5xf32> to vector<5xf32>
  return
}

// -----

func.func @broadcast_converts(%x: i32) {
  // expected-error @below {{source operand and result have same element type}}
  vector.broadcast %x : i32 to vector<5xf32>
  return
}

// -----

func.func @splat_converts(%x: f64) {
  // expected-error @below {{operand type matches element type of result}}
  "vector.splat"(%x) : (f64) -> vector<5xf32>
  return
}

// -----

func.func @splat_unsigned(%x: ui8) {
  // expected-error @below {{operand #0 must be integer/index/float type, but got 'ui8'}}
  vector.splat %x : vector<5xui8>
  return
}

// -----

func.func @step_of_integers() {
  // expected-error @below {{result #0 must be vector of index values of ranks 1}}
  vector.step : vector<5xi32>
  return
}

// -----

func.func @too_few_elements(%x: f32) {
  // expected-error @below {{number of operands and types do not match: got 2 operands and 3 types}}
  vector.from_elements %x, %x : vector<3xf32>
  return
}

// -----

func.func @element_of_other_type(%x: f32, %x2: f16) {
  // expected-error @below {{operand types match result element type}}
  "vector.from_elements"(%x, %x2) : (f32, f16) -> vector<2xf32>
  return
}

// -----

func.func @scalable_from_elements(%x: f32) {
  // expected-error @below {{'result' must be fixed-length vector of any type values}}
  vector.from_elements %x : vector<[1]xf32>
  return
}

// -----

func.func @shuffle_ranks(%v: vector<3x5xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{rank mismatch}}
  vector.shuffle %v, %v2 [0] : vector<3x5xf32>, vector<5xf32>
  return
}

// -----

func.func @shuffle_0d_with_1d(%v: vector<f32>, %v2: vector<5xf32>) {
  // expected-error @below {{rank mismatch}}
  vector.shuffle %v, %v2 [0] : vector<f32>, vector<5xf32>
  return
}

// -----

func.func @shuffle_rows(%v: vector<3x5xf32>, %v2: vector<3x4xf32>) {
  // expected-error @below {{dimension mismatch}}
  vector.shuffle %v, %v2 [0] : vector<3x5xf32>, vector<3x4xf32>
  return
}

// -----

func.func @empty_mask(%v: vector<3xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{invalid mask length}}
  vector.shuffle %v, %v2 [] : vector<3xf32>, vector<5xf32>
  return
}

// -----

func.func @mask_length(%v: vector<3xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{mask length mismatch}}
  "vector.shuffle"(%v, %v2) <{mask = array<i64: 0, 1>}> : (vector<3xf32>, vector<5xf32>) -> vector<3xf32>
  return
}

// -----

func.func @mask_past_end(%v: vector<3xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{mask index #2 out of range}}
  vector.shuffle %v, %v2 [7, 8] : vector<3xf32>, vector<5xf32>
  return
}

// -----

func.func @mask_negative(%v: vector<3xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{mask index #1 out of range}}
  vector.shuffle %v, %v2 [-2] : vector<3xf32>, vector<5xf32>
  return
}

// -----

func.func @mask_of_0d(%v: vector<f32>) {
  // expected-error @below {{mask index #3 out of range}}
  vector.shuffle %v, %v [0, 1, 2] : vector<f32>, vector<f32>
  return
}

// -----

func.func @shuffle_scalable(%v: vector<[4]xf32>) {
  // expected-error @below {{operand #0 must be fixed-length vector of any type values}}
  vector.shuffle %v, %v [0] : vector<[4]xf32>, vector<[4]xf32>
  return
}

// -----

func.func @shuffle_elements(%v: vector<3xf32>, %v2: vector<3xi32>) {
  // expected-error @below {{second operand v2 and result have same element type}}
  vector.shuffle %v, %v2 [0] : vector<3xf32>, vector<3xi32>
  return
}

// -----

func.func @interleave_result(%v: vector<3x5xf32>) {
  // expected-error @below {{type of 'result' is double the width of the inputs}}
  vector.interleave %v, %v : vector<3x5xf32> -> vector<6x5xf32>
  return
}

// -----

func.func @deinterleave_odd(%v: vector<2x5xf32>) {
  // expected-error @below {{the trailing dimension of the source vector has an even number of elements}}
  vector.deinterleave %v : vector<2x5xf32> -> vector<2x2xf32>
  return
}

// -----

func.func @deinterleave_result(%v: vector<[6]xf32>) {
  // expected-error @below {{the trailing dimension of the results is half the width of source trailing dimension}}
  vector.deinterleave %v : vector<[6]xf32> -> vector<3xf32>
  return
}

// -----

func.func @transpose_rank(%v: vector<3x5xf32>) {
  // expected-error @below {{vector result rank mismatch: 3}}
  vector.transpose %v, [1, 0] : vector<3x5xf32> to vector<5x3x1xf32>
  return
}

// -----

func.func @transpose_length(%v: vector<3x5xf32>) {
  // expected-error @below {{transposition length mismatch: 3}}
  vector.transpose %v, [1, 0, 2] : vector<3x5xf32> to vector<5x3xf32>
  return
}

// -----

func.func @transpose_negative(%v: vector<3x5xf32>) {
  // expected-error @below {{transposition index out of range: -1}}
  vector.transpose %v, [1, -1] : vector<3x5xf32> to vector<5x3xf32>
  return
}

// -----

func.func @transpose_repeats(%v: vector<3x5xf32>) {
  // expected-error @below {{duplicate position index: 1}}
  vector.transpose %v, [1, 1] : vector<3x5xf32> to vector<5x5xf32>
  return
}

// -----

func.func @size_before_later_entry(%v: vector<2x3x5xf32>) {
  // expected-error @below {{dimension size mismatch at: 2}}
  vector.transpose %v, [2, 9, 0] : vector<2x3x5xf32> to vector<3x5x2xf32>
  return
}
