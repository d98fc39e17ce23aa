// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Contractions.

func.func @factors_differ(%v: vector<5xf16>, %v2: vector<5xf32>, %x: f32) {
  // expected-error @below {{failed to verify that lhs and rhs have same element type}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v2, %x : vector<5xf16>, vector<5xf32> into f32
  return
}

// -----

func.func @acc_differs(%v: vector<5xf32>, %x: f64) {
  // expected-error @below {{third operand acc and result have same element type}}
  "vector.contract"(%v, %v, %x) <{indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = [#vector.iterator_type<reduction>]}> : (vector<5xf32>, vector<5xf32>, f64) -> f32
  return
}

// -----

func.func @signed_elements(%v: vector<5xsi8>, %x: i32) {
  // expected-error @below {{only supports signless integer types}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<5xsi8>, vector<5xsi8> into i32
  return
}

// -----

func.func @four_maps(%v: vector<5xf32>, %x: f32) {
  // expected-error @below {{expected an indexing map for each vector operand}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<5xf32>, vector<5xf32> into f32
  return
}

// -----

func.func @unused_symbol(%v: vector<5xf32>, %x: f32) {
  // expected-error @below {{expected indexing map 2 to have no symbols}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k)[s] -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<5xf32>, vector<5xf32> into f32
  return
}

// -----

func.func @map_inputs(%v: vector<5xf32>, %x: f32) {
  // expected-error @below {{expected indexing map 1 to have 1 number of inputs}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(j, k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<5xf32>, vector<5xf32> into f32
  return
}

// -----

func.func @scalar_acc_with_output(%v: vector<5xf32>, %x: f32) {
  // expected-error @below {{expected indexing map 2 to have 0 number of outputs}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> (k)>], iterator_types = ["reduction"]} %v, %v, %x : vector<5xf32>, vector<5xf32> into f32
  return
}

// -----

func.func @constant_result(%v: vector<5xf32>, %x: f32) {
  // expected-error @below {{expected indexing map 0 to be a projected permutation of its inputs}}
  vector.contract {indexing_maps = [affine_map<(k) -> (0)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<5xf32>, vector<5xf32> into f32
  return
}

// -----

func.func @first_map_is_judged_first(%v: vector<5x5xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{expected indexing map 0 to be a projected permutation of its inputs}}
  vector.contract {indexing_maps = [affine_map<(j, k) -> (k, k)>, affine_map<(j, k)[s] -> (k)>, affine_map<(j, k) -> (j)>], iterator_types = ["parallel", "reduction"]} %v, %v2, %v2 : vector<5x5xf32>, vector<5xf32> into vector<5xf32>
  return
}

// -----

func.func @reduction_in_one_factor(%v: vector<3x5xf32>, %v2: vector<3xf32>) {
  // expected-error @below {{expected at least one contracting dimension pair}}
  vector.contract {indexing_maps = [affine_map<(j, k) -> (j, k)>, affine_map<(j, k) -> (j)>, affine_map<(j, k) -> (j)>], iterator_types = ["parallel", "reduction"]} %v, %v2, %v2 : vector<3x5xf32>, vector<3xf32> into vector<3xf32>
  return
}

// -----

func.func @contracting_before_batch(%v: vector<3x5xf32>, %v2: vector<2x4xf32>, %v3: vector<3xf32>) {
  // expected-error @below {{invalid contracting dimension map}}
  vector.contract {indexing_maps = [affine_map<(j, k) -> (j, k)>, affine_map<(j, k) -> (j, k)>, affine_map<(j, k) -> (j)>], iterator_types = ["parallel", "reduction"]} %v, %v2, %v3 : vector<3x5xf32>, vector<2x4xf32> into vector<3xf32>
  return
}

// -----

func.func @batch_sizes(%v: vector<3x5xf32>, %v2: vector<5x2xf32>, %v3: vector<3xf32>) {
  // expected-error @below {{invalid batch dimension map}}
  vector.contract {indexing_maps = [affine_map<(j, k) -> (j, k)>, affine_map<(j, k) -> (k, j)>, affine_map<(j, k) -> (j)>], iterator_types = ["parallel", "reduction"]} %v, %v2, %v3 : vector<3x5xf32>, vector<5x2xf32> into vector<3xf32>
  return
}

// -----

func.func @scalar_is_due(%v: vector<5xf32>, %v2: vector<f32>) {
  // expected-error @below {{invalid accumulator/result vector shape}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %v2 : vector<5xf32>, vector<5xf32> into vector<f32>
  return
}

// -----

func.func @vector_is_due(%v: vector<3x5xf32>, %v2: vector<5xf32>, %x: f32) {
  // expected-error @below {{invalid accumulator/result vector shape}}
  vector.contract {indexing_maps = [affine_map<(j, k) -> (j, k)>, affine_map<(j, k) -> (k)>, affine_map<(j, k) -> ()>], iterator_types = ["reduction", "reduction"]} %v, %v2, %x : vector<3x5xf32>, vector<5xf32> into f32
  return
}

// -----

func.func @iterator_only_in_result(%v: vector<3x5xf32>, %v2: vector<5xf32>, %v3: vector<3x2xf32>) {
  // expected-error @below {{expected all dimensions to be either a LHS or a RHS dimension}}
  vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]} %v, %v2, %v3 : vector<3x5xf32>, vector<5xf32> into vector<3x2xf32>
  return
}

// -----

func.func @result_transposed(%v: vector<3x5xi8>, %v2: vector<5x2xi8>, %v3: vector<3x2xi32>) {
  // expected-error @below {{invalid accumulator/result vector shape, expected: 'vector<2x3xi32>'}}
  vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (j, i)>], iterator_types = ["parallel", "parallel", "reduction"]} %v, %v2, %v3 : vector<3x5xi8>, vector<5x2xi8> into vector<3x2xi32>
  return
}

// -----

func.func @scalable_flags_come_from_result(%v: vector<3x5xf32>, %v2: vector<5xf32>, %v3: vector<[4]xf32>) {
  // expected-error @below {{expected: 'vector<[3]xf32>'}}
  vector.contract {indexing_maps = [affine_map<(j, k) -> (j, k)>, affine_map<(j, k) -> (k)>, affine_map<(j, k) -> (j)>], iterator_types = ["parallel", "reduction"]} %v, %v2, %v3 : vector<3x5xf32>, vector<5xf32> into vector<[4]xf32>
  return
}

// -----

func.func @kind(%v: vector<5xf32>, %x: f32) {
  // expected-error @below {{unsupported contraction type}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<maxsi>} %v, %v, %x : vector<5xf32>, vector<5xf32> into f32
  return
}

// -----

func.func @unknown_iterator(%v: vector<5xf32>, %x: f32) {
  // expected-error @below {{unexpected iterator_type (window)}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["window"]} %v, %v, %x : vector<5xf32>, vector<5xf32> into f32
  return
}

// -----

func.func @one_mask(%v: vector<5xf32>, %x: f32, %mask: vector<5xi1>) {
  // expected-error @below {{expected zero or exactly 2 vector mask operands}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x, %mask : vector<5xf32>, vector<5xf32> into f32
  return
}
