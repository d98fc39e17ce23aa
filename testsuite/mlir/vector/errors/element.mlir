// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Reading and replacing lanes.

func.func @extractelement_0d(%v: vector<f32>, %i: index) {
  // expected-error @below {{expected position to be empty with 0-D vector}}
  vector.extractelement %v[%i : index] : vector<f32>
  return
}

// -----

func.func @extractelement_matrix(%v: vector<3x5xf32>) {
  // expected-error @below {{unexpected >1 vector rank}}
  vector.extractelement %v[] : vector<3x5xf32>
  return
}

// -----

func.func @extractelement_1d(%v: vector<1xf32>) {
  // expected-error @below {{expected position for 1-D vector}}
  vector.extractelement %v[] : vector<1xf32>
  return
}

// -----

func.func @float_position(%v: vector<5xf32>, %x: f32) {
  // expected-error @below {{operand #1 must be signless integer or index, but got 'f32'}}
  vector.extractelement %v[%x : f32] : vector<5xf32>
  return
}

// -----

func.func @extractelement_converts(%v: vector<f32>) {
  // expected-error @below {{result type matches element type of vector operand}}
  "vector.extractelement"(%v) : (vector<f32>) -> f64
  return
}

// -----

func.func @insertelement_0d(%x: f32, %v: vector<f32>, %x2: i8) {
  // expected-error @below {{expected position to be empty with 0-D vector}}
  vector.insertelement %x, %v[%x2 : i8] : vector<f32>
  return
}

// -----

func.func @insertelement_matrix(%x: f32, %v: vector<3x5xf32>, %i: index) {
  // expected-error @below {{unexpected >1 vector rank}}
  vector.insertelement %x, %v[%i : index] : vector<3x5xf32>
  return
}

// -----

func.func @insertelement_1d(%x: f32, %v: vector<5xf32>) {
  // expected-error @below {{expected position for 1-D vector}}
  vector.insertelement %x, %v[] : vector<5xf32>
  return
}

// -----

func.func @extract_too_deep(%v: vector<3x5xf32>, %i: index) {
  // expected-error @below {{expected position attribute of rank no greater than vector rank}}
  vector.extract %v[0, 0, %i] : f32 from vector<3x5xf32>
  return
}

// -----

func.func @extract_past_end(%v: vector<3x5xf32>, %i: index) {
  // expected-error @below {{expected position attribute #2 to be a non-negative integer smaller than the corresponding vector dimension or poison (-1)}}
  vector.extract %v[%i, 5] : f32 from vector<3x5xf32>
  return
}

// -----

func.func @extract_negative(%v: vector<3x5xf32>) {
  // expected-error @below {{expected position attribute #1 to be a non-negative integer}}
  vector.extract %v[-2, 7] : f32 from vector<3x5xf32>
  return
}

// -----

func.func @extract_converts(%v: vector<3x5xf32>) {
  // expected-error @below {{failed to verify that operand and result have same element type}}
  vector.extract %v[0] : vector<5xi32> from vector<3x5xf32>
  return
}

// -----

func.func @extract_result(%v: vector<3x5xf32>) {
  // expected-error @below {{inferred type(s) 'vector<5xf32>' are incompatible with return type(s) of operation 'vector<3xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  vector.extract %v[0] : vector<3xf32> from vector<3x5xf32>
  return
}

// -----

func.func @extract_spare_operand(%v: vector<5xf32>, %i: index) {
  // expected-error @below {{mismatch between dynamic and static positions}}
  "vector.extract"(%v, %i) <{static_position = array<i64: 1>}> : (vector<5xf32>, index) -> f32
  return
}

// -----

func.func @insert_too_deep(%x: f32, %v: vector<5xf32>) {
  // expected-error @below {{expected position attribute of rank no greater than dest vector rank}}
  vector.insert %x, %v[0, 0] : f32 into vector<5xf32>
  return
}

// -----

func.func @insert_row_too_shallow(%v: vector<5xf32>, %v2: vector<2x3x5xf32>) {
  // expected-error @below {{expected position attribute rank + source rank to match dest vector rank}}
  vector.insert %v, %v2[0] : vector<5xf32> into vector<2x3x5xf32>
  return
}

// -----

func.func @insert_scalar_too_shallow(%x: f32, %v: vector<3x5xf32>, %i: index) {
  // expected-error @below {{expected position attribute rank to match the dest vector rank}}
  vector.insert %x, %v[%i] : f32 into vector<3x5xf32>
  return
}

// -----

func.func @insert_past_end(%x: f32, %v: vector<3x5xf32>) {
  // expected-error @below {{expected position attribute #2 to be a non-negative integer smaller than the corresponding dest vector dimension}}
  vector.insert %x, %v[2, 5] : f32 into vector<3x5xf32>
  return
}

// -----

func.func @insert_converts(%x: f16, %v: vector<5xf32>) {
  // expected-error @below {{failed to verify that source operand and result have same element type}}
  vector.insert %x, %v[2] : f16 into vector<5xf32>
  return
}

// -----

func.func @part_misaligned(%v: vector<[8]xf32>) {
  // expected-error @below {{position is a multiple of the result length.}}
  vector.scalable.extract %v[3] : vector<2xf32> from vector<[8]xf32>
  return
}

// -----

func.func @part_of_fixed(%v: vector<8xf32>) {
  // expected-error @below {{operand #0 must be  of ranks 1, but got 'vector<8xf32>'}}
  vector.scalable.extract %v[0] : vector<2xf32> from vector<8xf32>
  return
}

// -----

func.func @inserted_part_misaligned(%v: vector<[4]xf32>, %v2: vector<[8]xf32>) {
  // expected-error @below {{position is a multiple of the source length.}}
  vector.scalable.insert %v, %v2[2] : vector<[4]xf32> into vector<[8]xf32>
  return
}

// -----

func.func @inserted_part_converts(%v: vector<4xi32>, %v2: vector<[8]xf32>) {
  // expected-error @below {{all of {source, dest} have same element type}}
  vector.scalable.insert %v, %v2[0] : vector<4xi32> into vector<[8]xf32>
  return
}
