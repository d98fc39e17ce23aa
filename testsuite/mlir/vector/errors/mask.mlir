// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Masks, and printing.

func.func @constant_0d_length() {
  // expected-error @below {{array attr must have length 1 for 0-D vectors}}
  vector.constant_mask [0, 0] : vector<i1>
  return
}

// -----

func.func @constant_0d_size() {
  // expected-error @below {{mask dim size must be either 0 or 1 for 0-D vectors}}
  vector.constant_mask [-1] : vector<i1>
  return
}

// -----

func.func @constant_length() {
  // expected-error @below {{must specify array attr of size equal vector result rank}}
  vector.constant_mask [1, 2, 3] : vector<3x5xi1>
  return
}

// -----

func.func @constant_too_large() {
  // expected-error @below {{array attr of size out of bounds of vector result dimension size}}
  vector.constant_mask [4, 5] : vector<3x5xi1>
  return
}

// -----

func.func @constant_negative() {
  // expected-error @below {{array attr of size out of bounds of vector result dimension size}}
  vector.constant_mask [-1] : vector<5xi1>
  return
}

// -----

func.func @constant_one_zero() {
  // expected-error @below {{expected all mask dim sizes to be zeros, as a result of conjunction with zero mask dim}}
  vector.constant_mask [2, 0] : vector<3x5xi1>
  return
}

// -----

func.func @scalable_before_zeros() {
  // expected-error @below {{only supports 'none set' or 'all set' scalable dimensions}}
  vector.constant_mask [0, 2] : vector<3x[4]xi1>
  return
}

// -----

func.func @constant_of_bytes() {
  // expected-error @below {{result #0 must be vector of 1-bit signless integer values}}
  vector.constant_mask [1] : vector<5xi8>
  return
}

// -----

func.func @create_0d() {
  // expected-error @below {{must specify exactly one operand for 0-D create_mask}}
  vector.create_mask : vector<i1>
  return
}

// -----

func.func @create_count(%i: index) {
  // expected-error @below {{must specify an operand for each result vector dimension}}
  vector.create_mask %i, %i : vector<5xi1>
  return
}

// -----

func.func @two_ops(%mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{expects only one operation to mask}}
  vector.mask %mask { vector.reduction <add>, %v : vector<5xf32> into f32 vector.reduction <mul>, %v : vector<5xf32> into f32 } : vector<5xi1> -> f32
  return
}

// -----

func.func @no_yield(%mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{expects a terminator within the mask region}}
  "vector.mask"(%mask) ({ %r = vector.reduction <add>, %v : vector<5xf32> into f32 }) : (vector<5xi1>) -> f32
  return
}

// -----

func.func @result_left_out(%mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{expects number of results to match mask region yielded values}}
  vector.mask %mask { vector.reduction <add>, %v : vector<5xf32> into f32 } : vector<5xi1>
  return
}

// -----

func.func @arithmetic(%mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{expects a MaskableOpInterface within the mask region}}
  vector.mask %mask { arith.negf %v : vector<5xf32> } : vector<5xi1> -> vector<5xf32>
  return
}

// -----

func.func @yields_nothing(%mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{expects number of results to match maskable operation number of results}}
  "vector.mask"(%mask) ({ %r = vector.reduction <add>, %v : vector<5xf32> into f32 vector.yield }) : (vector<5xi1>) -> ()
  return
}

// -----

func.func @result_type(%mask: vector<5xi1>, %v: vector<5xf32>) {
  // expected-error @below {{expects result type to match maskable operation result type}}
  vector.mask %mask { vector.reduction <add>, %v : vector<5xf32> into f32 } : vector<5xi1> -> f64
  return
}

// -----

func.func @mask_of_result(%mask: vector<3xi1>, %v: vector<3x5xf32>, %v2: vector<3xf32>) {
  // expected-error @below {{expects a 'vector<3x5xi1>' mask for the maskable operation}}
  vector.mask %mask { vector.multi_reduction <add>, %v, %v2 [1] : vector<3x5xf32> to vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  return
}

// -----

func.func @mask_of_iteration_space(%mask: vector<5x3xi1>, %v: vector<5x3xf32>, %v2: vector<5xf32>, %v3: vector<3xf32>) {
  // expected-error @below {{expects a 'vector<3x5xi1>' mask for the maskable operation}}
  vector.mask %mask { vector.contract {indexing_maps = [affine_map<(j, k) -> (k, j)>, affine_map<(j, k) -> (k)>, affine_map<(j, k) -> (j)>], iterator_types = ["parallel", "reduction"]} %v, %v2, %v3 : vector<5x3xf32>, vector<5xf32> into vector<3xf32> } : vector<5x3xi1> -> vector<3xf32>
  return
}

// -----

func.func @passthru_of_reduction(%mask: vector<5xi1>, %x: f32, %v: vector<5xf32>) {
  // expected-error @below {{doesn't expect a passthru argument for this maskable operation}}
  vector.mask %mask, %x { vector.reduction <add>, %v : vector<5xf32> into f32 } : vector<5xi1> -> f32
  return
}

// -----

func.func @passthru_type(%mask: vector<5xi1>, %x: f32, %m: memref<9xf32>, %i: index) {
  // expected-error @below {{expects passthru type to match result type}}
  "vector.mask"(%mask, %x) ({ %r = vector.transfer_read %m[%i], %x : memref<9xf32>, vector<5xf32> vector.yield %r : vector<5xf32> }) : (vector<5xi1>, f32) -> vector<5xf32>
  return
}

// -----

func.func @string_with_punctuation() {
  // expected-error @below {{`source` or `punctuation` are not set when printing strings}}
  vector.print str "sum" punctuation <comma>
  return
}

// -----

func.func @print_memref(%m: memref<5xf32>) {
  // expected-error @below {{operand #0 must be , but got 'memref<5xf32>'}}
  vector.print %m : memref<5xf32>
  return
}
