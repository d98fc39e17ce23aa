// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Reductions and scans.

func.func @keeps_the_reduced_dimension(%v: vector<3x5xf32>, %v2: vector<3xf32>) {
  // expected-error @below {{destination type 'vector<3xf32>' is incompatible with source type 'vector<3x5xf32>'}}
  vector.multi_reduction <add>, %v, %v2 [0] : vector<3x5xf32> to vector<3xf32>
  return
}

// -----

func.func @all_reduced_is_a_scalar(%v: vector<3x5xi32>, %v2: vector<i32>) {
  // expected-error @below {{destination type 'vector<i32>' is incompatible}}
  vector.multi_reduction <mul>, %v, %v2 [0, 1] : vector<3x5xi32> to vector<i32>
  return
}

// -----

func.func @drops_scalable_flag(%v: vector<3x[5]xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{destination type 'vector<5xf32>' is incompatible with source type 'vector<3x[5]xf32>'}}
  vector.multi_reduction <add>, %v, %v2 [0] : vector<3x[5]xf32> to vector<5xf32>
  return
}

// -----

func.func @converts_elements(%v: vector<3x5xf32>, %v2: vector<5xf64>) {
  // expected-error @below {{failed to verify that source operand and result have same element type}}
  vector.multi_reduction <add>, %v, %v2 [0] : vector<3x5xf32> to vector<5xf64>
  return
}

// -----

func.func @acc_is_not_result(%v: vector<3x5xf32>, %x: f32) {
  // expected-error @below {{failed to verify that all of {dest, acc} have same type}}
  "vector.multi_reduction"(%v, %x) <{kind = #vector.kind<add>, reduction_dims = array<i64: 0>}> : (vector<3x5xf32>, f32) -> vector<5xf32>
  return
}

// -----

func.func @multi_reduction_of_0d(%v: vector<f32>, %x: f32) {
  // expected-error @below {{operand #0 must be vector of any type values, but got 'vector<f32>'}}
  vector.multi_reduction <add>, %v, %x [] : vector<f32> to f32
  return
}

// -----

func.func @reduction_of_matrix(%v: vector<3x5xf32>) {
  // expected-error @below {{unsupported reduction rank: 2}}
  vector.reduction <add>, %v : vector<3x5xf32> into f32
  return
}

// -----

func.func @rank_comes_before_kind(%v: vector<1x1x5xf32>) {
  // expected-error @below {{unsupported reduction rank: 3}}
  vector.reduction <xor>, %v : vector<1x1x5xf32> into f32
  return
}

// -----

func.func @bitwise_on_floats(%v: vector<5xf32>) {
  // expected-error @below {{unsupported reduction type ''f32'' for kind 'xor'}}
  vector.reduction <xor>, %v : vector<5xf32> into f32
  return
}

// -----

func.func @float_kind_on_index(%v: vector<5xindex>) {
  // expected-error @below {{unsupported reduction type ''index'' for kind 'minnumf'}}
  vector.reduction <minnumf>, %v : vector<5xindex> into index
  return
}

// -----

func.func @reduction_widens(%v: vector<5xi8>) {
  // expected-error @below {{failed to verify that source operand and result have same element type}}
  vector.reduction <add>, %v : vector<5xi8> into i32
  return
}

// -----

func.func @reduction_acc(%v: vector<5xi8>, %x: i32) {
  // expected-error @below {{failed to verify that dest and acc have the same type}}
  "vector.reduction"(%v, %x) <{kind = #vector.kind<add>}> : (vector<5xi8>, i32) -> i8
  return
}

// -----

func.func @reduction_without_kind(%v: vector<5xi8>) {
  // expected-error @below {{requires attribute 'kind'}}
  "vector.reduction"(%v) : (vector<5xi8>) -> i8
  return
}

// -----

func.func @scan_past_rank(%v: vector<3x5xi32>, %v2: vector<3xi32>) {
  // expected-error @below {{reduction dimension 2 has to be less than 2}}
  vector.scan <add>, %v, %v2 {inclusive = true, reduction_dim = 2} : vector<3x5xi32>, vector<3xi32>
  return
}

// -----

func.func @scan_initial_rank(%v: vector<5xi32>, %v2: vector<1xi32>) {
  // expected-error @below {{initial value rank 1 has to be equal to 0}}
  vector.scan <add>, %v, %v2 {inclusive = true, reduction_dim = 0} : vector<5xi32>, vector<1xi32>
  return
}

// -----

func.func @scan_initial_shape(%v: vector<3x5xi32>, %v2: vector<3xi32>) {
  // expected-error @below {{incompatible input/initial value shapes}}
  vector.scan <add>, %v, %v2 {inclusive = false, reduction_dim = 0} : vector<3x5xi32>, vector<3xi32>
  return
}

// -----

func.func @scan_negative_dimension(%v: vector<3x3xi32>, %v2: vector<3xi32>) {
  // expected-error @below {{incompatible input/initial value shapes}}
  vector.scan <add>, %v, %v2 {inclusive = false, reduction_dim = -1} : vector<3x3xi32>, vector<3xi32>
  return
}

// -----

func.func @scan_kind(%v: vector<3x5xi32>, %v2: vector<3xi32>) {
  // expected-error @below {{unsupported reduction type 'i32' for kind 'maximumf'}}
  vector.scan <maximumf>, %v, %v2 {inclusive = true, reduction_dim = 1} : vector<3x5xi32>, vector<3xi32>
  return
}

// -----

func.func @scan_without_inclusive(%v: vector<3x5xi32>, %v2: vector<3xi32>) {
  // expected-error @below {{requires attribute 'inclusive'}}
  vector.scan <add>, %v, %v2 {reduction_dim = 1} : vector<3x5xi32>, vector<3xi32>
  return
}
