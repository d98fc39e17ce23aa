// RUN: sylvite opt %s --mlir-version 22 --split-input-file --verify-diagnostics

// What MLIR 22 refuses and MLIR 20 does not, or not in these words.

func.func @not_a_vector(%v: vector<4xf32>) {
  // expected-error @below {{invalid kind of type specified: expected builtin.vector, but found 'i128'}}
  %r = vector.bitcast %v : vector<4xf32> to i128
  return
}

// -----

func.func @extract_0d(%v: vector<4xf32>) {
  // expected-error @below {{expected a scalar instead of a 0-d vector as the result type}}
  %r = vector.extract %v[1] : vector<f32> from vector<4xf32>
  return
}

// -----

func.func @insert_0d(%v: vector<4xf32>, %z: vector<f32>) {
  // expected-error @below {{expected a scalar instead of a 0-d vector as the source operand}}
  %r = vector.insert %z, %v[1] : vector<f32> into vector<4xf32>
  return
}

// -----

func.func @extract_of_15(%v: vector<4xf32>, %s: f32) {
  %r = vector.extract %v[1] : vector<4xf32>
  // expected-error @below {{expected 'from'}}
  %u = arith.negf %s : f32
  return
}

// -----

func.func @dropped_op(%s: f32) {
  // expected-error @below {{is unknown}}
  %r = vector.splat %s : vector<4xf32>
  return
}

// -----

func.func @cast_element(%w: vector<2x3xf32>) {
  // expected-error @below {{has different source and result element types}}
  %r = vector.shape_cast %w : vector<2x3xf32> to vector<6xi32>
  return
}

// -----

func.func @cast_count(%w: vector<2x3xf32>) {
  // expected-error @below {{has different number of elements at source (6) and result (5)}}
  %r = vector.shape_cast %w : vector<2x3xf32> to vector<5xf32>
  return
}

// -----

func.func @cast_scalable(%sv: vector<[4]xf32>) {
  // expected-error @below {{has different number of scalable dims at source (1) and result (0)}}
  %r = vector.shape_cast %sv : vector<[4]xf32> to vector<4xf32>
  return
}

// -----

func.func @alignment(%m: memref<8xf32>, %i: index) {
  // expected-error @below {{attribute 'alignment' failed to satisfy constraint: 64-bit signless integer attribute whose value is positive and whose value is a power of two > 0}}
  %r = vector.load %m[%i] {alignment = 12} : memref<8xf32>, vector<4xf32>
  return
}

// -----

func.func @load_rank(%m: memref<8xf32>, %i: index) {
  // expected-error @below {{destination memref has lower rank than the result vector}}
  %r = vector.load %m[%i] : memref<8xf32>, vector<2x3xf32>
  return
}

// -----

func.func @store_rank(%w: vector<2x3xf32>, %m: memref<8xf32>, %i: index) {
  // expected-error @below {{source memref has lower rank than the vector to store}}
  vector.store %w, %m[%i] : memref<8xf32>, vector<2x3xf32>
  return
}

// -----

func.func @scatter_base(%v: vector<4xf32>, %i: index, %k: vector<4xi1>, %ix: vector<4xi32>) {
  // expected-error @below {{operand #0 must be Tensor or MemRef of any type values, but got 'vector<4xf32>'}}
  vector.scatter %v[%i] [%ix], %k, %v : vector<4xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @no_default_map(%s: f32, %m: memref<8xf32>, %i: index) {
  // expected-error @below {{expected a custom permutation_map when rank(source) != rank(destination)}}
  %r = vector.transfer_read %m[%i], %s : memref<8xf32>, vector<2x3xf32>
  return
}

// -----

func.func @kind_as_string(%v: vector<4xf32>) {
  // expected-error @below {{expected 'kind' attribute of type CombiningKind (e.g. 'vector.kind<add>')}}
  %r = vector.outerproduct %v, %v {kind = "mul"} : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @yields_another(%v: vector<4xf32>, %s: f32, %k: vector<4xi1>) {
  // expected-error @below {{expects all the results from the MaskableOpInterface to match all the values returned by the terminator}}
  %r = vector.mask %k {
    %sum = vector.reduction <add>, %v : vector<4xf32> into f32
    vector.yield %s : f32
  } : vector<4xi1> -> f32
  return
}

// -----

func.func @too_few_results(%v: vector<4xf32>) {
  // expected-error @below {{failed to verify that shaped type 'source' matches 'elements' element count and types}}
  %r = "vector.to_elements"(%v) : (vector<4xf32>) -> f32
  return
}

// -----

// Differs from MLIR: it has no such limit.
func.func @too_many_lanes(%huge: vector<70000xi8>) {
  // expected-error @below {{'vector<70000xi8>' has more than the limit of 65536 lanes}}
  vector.to_elements %huge : vector<70000xi8>
  return
}

// -----

func.func @scalable_elements(%s: f32) {
  // expected-error @below {{'dest' must be fixed-length vector of any type values, but got 'vector<[1]xf32>'}}
  %r = vector.from_elements %s : vector<[1]xf32>
  return
}

// -----

func.func @halves_first(%v: vector<4xf32>) {
  // expected-error @below {{failed to verify that the trailing dimension of the results is half the width of source trailing dimension}}
  %a, %b = "vector.deinterleave"(%v) : (vector<4xf32>) -> (vector<4xf32>, vector<2xf32>)
  return
}

// -----

func.func @uneven_share(%v: vector<4xf32>, %i: index) {
  // expected-error @below {{expected expanded vector dimension #0 (4) to be a multipler of the distributed vector dimension (3)}}
  %r = gpu.warp_execute_on_lane_0(%i)[4] -> (vector<3xf32>) {
    gpu.yield %v : vector<4xf32>
  }
  return
}

// -----

func.func @share_of_another_warp(%v: vector<4xf32>, %i: index) {
  // expected-error @below {{incompatible distribution dimensions from 'vector<4xf32>' to 'vector<2xf32>' with warp size = 4}}
  %r = gpu.warp_execute_on_lane_0(%i)[4] -> (vector<2xf32>) {
    gpu.yield %v : vector<4xf32>
  }
  return
}
