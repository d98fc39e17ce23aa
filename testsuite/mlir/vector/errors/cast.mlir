// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Shape casts, bit casts and type casts.

func.func @shape_cast_converts(%v: vector<3x5xf32>) {
  // expected-error @below {{source/result vectors must have same element type}}
  vector.shape_cast %v : vector<3x5xf32> to vector<15xi32>
  return
}

// -----

func.func @lane_count(%v: vector<f32>) {
  // expected-error @below {{source/result number of elements must match}}
  vector.shape_cast %v : vector<f32> to vector<2xf32>
  return
}

// -----

func.func @splits_across_dimensions(%v: vector<6x5xf32>) {
  // expected-error @below {{invalid shape cast}}
  vector.shape_cast %v : vector<6x5xf32> to vector<2x5x3xf32>
  return
}

// -----

func.func @merges_across_dimensions(%v: vector<2x5x3xf32>) {
  // expected-error @below {{invalid shape cast}}
  vector.shape_cast %v : vector<2x5x3xf32> to vector<6x5xf32>
  return
}

// -----

func.func @scalable_count(%v: vector<[2]x[4]xf32>) {
  // expected-error @below {{different number of scalable dims at source (2) and result (1)}}
  vector.shape_cast %v : vector<[2]x[4]xf32> to vector<[8]xf32>
  return
}

// -----

func.func @bitcast_rank(%v: vector<f32>) {
  // expected-error @below {{all of {source, result} have same rank}}
  vector.bitcast %v : vector<f32> to vector<1xi32>
  return
}

// -----

func.func @bitcast_outer_size(%v: vector<3x4x2xf32>) {
  // expected-error @below {{dimension size mismatch at: 1}}
  vector.bitcast %v : vector<3x4x2xf32> to vector<3x2x4xf32>
  return
}

// -----

func.func @bitcast_0d(%v: vector<index>) {
  // expected-error @below {{source/result bitwidth of the 0-D vector element types must be equal}}
  vector.bitcast %v : vector<index> to vector<i32>
  return
}

// -----

func.func @bitcast_row(%v: vector<3x5xi8>) {
  // expected-error @below {{source/result bitwidth of the minor 1-D vectors must be equal}}
  vector.bitcast %v : vector<3x5xi8> to vector<3x1xi32>
  return
}

// -----

func.func @operand_with_offset(%m: memref<3x5xf32, strided<[5, 1], offset: 2>>) {
  // expected-error @below {{expects operand to be a memref with identity layout}}
  vector.type_cast %m : memref<3x5xf32, strided<[5, 1], offset: 2>> to memref<vector<3x5xf32>>
  return
}

// -----

func.func @result_with_strides(%m: memref<2x3x5xf32>) {
  // expected-error @below {{expects result to be a memref with identity layout}}
  vector.type_cast %m : memref<2x3x5xf32> to memref<2x3xvector<5xf32>, strided<[3, 1]>>
  return
}

// -----

func.func @memory_space(%m: memref<5xf32, 1>) {
  // expected-error @below {{expects result in same memory space}}
  vector.type_cast %m : memref<5xf32, 1> to memref<vector<5xf32>>
  return
}

// -----

func.func @scalar_type(%m: memref<3xvector<5xf32>>) {
  // expected-error @below {{expects result and operand with same underlying scalar type: 'memref<3x5xi32>'}}
  vector.type_cast %m : memref<3xvector<5xf32>> to memref<3x5xi32>
  return
}

// -----

func.func @joined_shape(%m: memref<3x5xf32>) {
  // expected-error @below {{expects concatenated result and operand shapes to be equal: 'memref<5xvector<3xf32>>'}}
  vector.type_cast %m : memref<3x5xf32> to memref<5xvector<3xf32>>
  return
}

// -----

func.func @dynamic_operand(%m: memref<?xf32>) {
  // expected-error @below {{operand #0 must be statically shaped memref of any type values}}
  vector.type_cast %m : memref<?xf32> to memref<vector<5xf32>>
  return
}
