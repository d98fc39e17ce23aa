// RUN: sylvite opt %s --mlir-version 15 --split-input-file --verify-diagnostics

// The rules that MLIR 15 had and later releases relaxed.

func.func @scalable_survives(%sv: vector<[4]xf32>) {
  // expected-error @below {{destination type 'vector<[4]xf32>' is incompatible with source type 'vector<[4]xf32>'}}
  %r = vector.multi_reduction <add>, %sv, %sv [] : vector<[4]xf32> to vector<[4]xf32>
  return
}

// -----

func.func @reduces_0d(%z: vector<f32>) {
  // expected-error @below {{operand #0 must be vector of any type values, but got 'vector<f32>'}}
  %r = vector.reduction <add>, %z : vector<f32> into f32
  return
}

// -----

func.func @later_kind(%v: vector<4xf32>) {
  // expected-error @below {{Unknown combining kind: maxnumf}}
  %r = vector.reduction <maxnumf>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @three_operands(%v: vector<4xf32>, %s: f32) {
  // expected-error @below {{unsupported number of operands}}
  %r = vector.reduction <add>, %v, %s, %s : vector<4xf32> into f32
  return
}

// -----

func.func @scalable_contraction(%s: f32) {
  %rows = vector.splat %s : vector<4x[4]xf32>
  %acc = vector.splat %s : vector<[4]xf32>
  // expected-error @below {{invalid accumulator/result vector shape, expected: 'vector<4xf32>'}}
  %r = vector.contract {indexing_maps = [affine_map<(a, b) -> (a, b)>, affine_map<(a, b) -> (a, b)>, affine_map<(a, b) -> (a)>], iterator_types = ["parallel", "reduction"]} %rows, %rows, %acc : vector<4x[4]xf32>, vector<4x[4]xf32> into vector<[4]xf32>
  return
}

// -----

func.func @extract_poison(%v: vector<4xf32>) {
  // expected-error @below {{expected position attribute #1 to be a non-negative integer smaller than the corresponding vector dimension}}
  %r = vector.extract %v[-1] : vector<4xf32>
  return
}

// -----

func.func @insert_poison(%v: vector<4xf32>, %s: f32) {
  // expected-error @below {{expected position attribute #1 to be a non-negative integer smaller than the corresponding dest vector dimension}}
  %r = vector.insert %s, %v[-1] : f32 into vector<4xf32>
  return
}

// -----

func.func @dynamic_position(%v: vector<4xf32>, %i: index) {
  // expected-error @below {{expected attribute value}}
  %r = vector.extract %v[%i] : vector<4xf32>
  return
}

// -----

func.func @shuffle_0d(%z: vector<f32>) {
  // expected-error @below {{operand #0 must be vector of any type values, but got 'vector<f32>'}}
  %r = "vector.shuffle"(%z, %z) {mask = [0]} : (vector<f32>, vector<f32>) -> vector<1xf32>
  return
}

// -----

func.func @shuffle_poison(%v: vector<4xf32>) {
  // expected-error @below {{mask index #2 out of range}}
  %r = vector.shuffle %v, %v [0, -1] : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @scalable_slice(%sv: vector<[4]xf32>) {
  // expected-error @below {{expected result type to be 'vector<4xf32>'}}
  %r = vector.extract_strided_slice %sv {offsets = [0], sizes = [4], strides = [1]} : vector<[4]xf32> to vector<[4]xf32>
  return
}

// -----

func.func @broadcast_out_of_bounds(%s: f32, %m: memref<8xf32>, %i: index) {
  // expected-error @below {{requires broadcast dimensions to be in-bounds}}
  %r = vector.transfer_read %m[%i], %s {in_bounds = [false], permutation_map = affine_map<(d) -> (0)>} : memref<8xf32>, vector<4xf32>
  return
}

// -----

func.func @one_strided_lane(%i: index) {
  %g = memref.alloc() : memref<8xf32, offset: 0, strides: [2]>
  // expected-error @below {{most minor memref dim must have unit stride}}
  %r = vector.load %g[%i] : memref<8xf32, offset: 0, strides: [2]>, vector<1xf32>
  return
}

// -----

func.func @full_scalable_mask() {
  // expected-error @below {{expected mask dim sizes for scalable masks to be 0}}
  %r = vector.constant_mask [4] : vector<[4]xi1>
  return
}

// -----

func.func @masked_matrix(%w: vector<2x3xf32>, %m: memref<8xf32>, %i: index, %k2: vector<2x3xi1>) {
  // expected-error @below {{operand #2 must be vector of 1-bit signless integer values of ranks 1, but got 'vector<2x3xi1>'}}
  %r = vector.maskedload %m[%i], %k2, %w : memref<8xf32>, vector<2x3xi1>, vector<2x3xf32> into vector<2x3xf32>
  return
}

// -----

func.func @mask_in_memory_order(%m: memref<?x?xf32>, %i: index, %s: f32) {
  // expected-note @below {{prior use here}}
  %on = vector.constant_mask [1, 1] : vector<3x2xi1>
  // expected-error @below {{'vector<2x3xi1>' vs 'vector<3x2xi1>'}}
  %r = vector.transfer_read %m[%i, %i], %s, %on {permutation_map = affine_map<(y, x) -> (x, y)>} : memref<?x?xf32>, vector<2x3xf32>
  return
}

// -----

// expected-error @below {{expected non-function type}}
func.func private @scalable_first(vector<[2]x4xf32>)

// -----

// expected-error @below {{missing ']' closing set of scalable dimensions}}
func.func private @open_list(vector<[2x4xf32>)

// -----

// expected-error @below {{expected attribute value}}
func.func private @later_layout(memref<4xf32, strided<[2]>>)

// -----

// expected-error @below {{invalid memref stride}}
func.func private @stands_still(memref<4xf32, offset: 0, strides: [0]>)

// -----

func.func @position_twice(%v: vector<4xf32>) {
  // expected-error @below {{attribute 'position' occurs more than once}}
  %r = vector.extract %v[0] {position = [1]} : vector<4xf32>
  return
}

// -----

func.func @no_dictionary(%v: vector<4xf32>) {
  // expected-error @below {{expected ':'}}
  %r = vector.reduction <add>, %v {note} : vector<4xf32> into f32
  return
}
