// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// The ops that only MLIR 15 has.

func.func @extract_map_rank(%v: vector<3x20xf32>, %i: index) {
  // expected-error @below {{expected source and destination vectors of same rank}}
  vector.extract_map %v[%i] : vector<3x20xf32> to vector<5xf32>
  return
}

// -----

func.func @extract_map_remainder(%v: vector<20xf32>, %i: index) {
  // expected-error @below {{source vector dimensions must be a multiple of destination vector dimensions}}
  vector.extract_map %v[%i] : vector<20xf32> to vector<3xf32>
  return
}

// -----

func.func @extract_map_ids(%v: vector<6x20xf32>, %i: index) {
  // expected-error @below {{expected number of ids must match the number of dimensions distributed}}
  vector.extract_map %v[%i] : vector<6x20xf32> to vector<3x5xf32>
  return
}

// -----

func.func @insert_map_rank(%v: vector<1x5xf32>, %v2: vector<20xf32>, %i: index) {
  // expected-error @below {{expected source and destination vectors of same rank}}
  vector.insert_map %v, %v2[%i] : vector<1x5xf32> into vector<20xf32>
  return
}

// -----

func.func @insert_map_remainder(%v: vector<40xf32>, %v2: vector<20xf32>, %i: index) {
  // expected-error @below {{destination vector size must be a multiple of source vector size}}
  vector.insert_map %v, %v2[%i] : vector<40xf32> into vector<20xf32>
  return
}

// -----

func.func @insert_map_ids(%v: vector<3x5xf32>, %v2: vector<3x20xf32>, %i: index) {
  // expected-error @below {{expected number of ids must match the number of dimensions distributed}}
  vector.insert_map %v, %v2[%i, %i] : vector<3x5xf32> into vector<3x20xf32>
  return
}

// -----

func.func @reshape_input_rank(%v: vector<5x4xf32>, %i: index) {
  // expected-error @below {{invalid input shape for vector type 'vector<5x4xf32>'}}
  vector.reshape %v, [%i, %i], [%i], [4] : vector<5x4xf32> to vector<5x4xf32>
  return
}

// -----

func.func @reshape_output_rank(%v: vector<6x4xf32>, %i: index) {
  // expected-error @below {{invalid output shape for vector type 'vector<2x3x4xf32>'}}
  vector.reshape %v, [%i], [%i], [4] : vector<6x4xf32> to vector<2x3x4xf32>
  return
}

// -----

func.func @reshape_input_size(%v: vector<3x8xf32>, %i: index) {
  // expected-error @below {{fixed vector size must match input vector for dim 0}}
  vector.reshape %v, [%i], [%i], [4] : vector<3x8xf32> to vector<6x4xf32>
  return
}

// -----

func.func @reshape_output_size(%v: vector<6x4xf32>, %i: index) {
  // expected-error @below {{fixed vector size must match output vector for dim 0}}
  vector.reshape %v, [%i], [%i], [4] : vector<6x4xf32> to vector<3x8xf32>
  return
}

// -----

func.func @reshape_count(%v: vector<2x4xf32>) {
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  // expected-error @below {{product of input and output shape sizes must match}}
  vector.reshape %v, [%c5], [%c7], [4] : vector<2x4xf32> to vector<2x4xf32>
  return
}

// -----

func.func @contract_mask_rank(%v: vector<5xf32>, %x: f32, %mask: vector<5xi1>, %mask2: vector<5x1xi1>) {
  // expected-error @below {{invalid vector mask rank}}
  "vector.contract"(%v, %v, %x, %mask, %mask2) {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} : (vector<5xf32>, vector<5xf32>, f32, vector<5xi1>, vector<5x1xi1>) -> f32
  return
}

// -----

func.func @warp_arguments(%i: index, %x: f32) {
  // expected-error @below {{expected same number op arguments and block arguments.}}
  vector.warp_execute_on_lane_0(%i)[8] args(%x : f32) {
  }
  return
}

// -----

func.func @warp_results(%i: index, %x: f32) {
  // expected-error @below {{expected same number of yield operands and return values.}}
  vector.warp_execute_on_lane_0(%i)[8] {
    vector.yield %x : f32
  }
  return
}

// -----

func.func @warp_scalar(%i: index, %v: vector<8xf32>) {
  // expected-error @below {{expected vector type for distributed operands.}}
  vector.warp_execute_on_lane_0(%i)[8] -> (f32) {
    vector.yield %v : vector<8xf32>
  }
  return
}

// -----

func.func @warp_argument_before_result(%i: index, %v: vector<1xf32>) {
  // expected-error @below {{expected distributed vectors to have same rank and element type.}}
  vector.warp_execute_on_lane_0(%i)[8] args(%v : vector<1xf32>) -> (f32) {
  ^entry(%whole: vector<8xi32>):
    vector.yield %whole : vector<8xi32>
  }
  return
}

// -----

func.func @warp_two_dimensions(%i: index, %v: vector<8x16xf32>) {
  // expected-error @below {{expected only one dimension to be distributed from 'vector<8x16xf32>' to 'vector<1x2xf32>'}}
  vector.warp_execute_on_lane_0(%i)[8] -> (vector<1x2xf32>) {
    vector.yield %v : vector<8x16xf32>
  }
  return
}

// -----

func.func @warp_sizes(%i: index, %v: vector<16xf32>) {
  // expected-error @below {{incompatible distribution dimensions from 'vector<16xf32>' to 'vector<4xf32>'}}
  vector.warp_execute_on_lane_0(%i)[8] -> (vector<4xf32>) {
    vector.yield %v : vector<16xf32>
  }
  return
}
