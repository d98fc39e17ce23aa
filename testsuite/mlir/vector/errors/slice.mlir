// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Strided slices.

func.func @list_lengths(%v: vector<3x5xf32>) {
  // expected-error @below {{expected offsets, sizes and strides attributes of same size}}
  vector.extract_strided_slice %v {offsets = [0, 0], sizes = [2], strides = [1, 1]} : vector<3x5xf32> to vector<2x5xf32>
  return
}

// -----

func.func @too_many_offsets(%v: vector<5xf32>) {
  // expected-error @below {{expected offsets attribute of rank no greater than vector rank}}
  vector.extract_strided_slice %v {offsets = [0, 0], sizes = [2, 1], strides = [1, 1]} : vector<5xf32> to vector<2xf32>
  return
}

// -----

func.func @offset_before_size(%v: vector<3x5xf32>) {
  // expected-error @below {{expected offsets dimension 1 to be confined to [0, 5)}}
  vector.extract_strided_slice %v {offsets = [0, 5], sizes = [0, 1], strides = [1, 1]} : vector<3x5xf32> to vector<2x1xf32>
  return
}

// -----

func.func @empty_size(%v: vector<3x5xf32>) {
  // expected-error @below {{expected sizes dimension 0 to be confined to [1, 4)}}
  vector.extract_strided_slice %v {offsets = [0], sizes = [0], strides = [2]} : vector<3x5xf32> to vector<2x5xf32>
  return
}

// -----

func.func @stride(%v: vector<3x5xf32>) {
  // expected-error @below {{expected strides to be confined to [1, 2)}}
  vector.extract_strided_slice %v {offsets = [2], sizes = [2], strides = [0]} : vector<3x5xf32> to vector<2x5xf32>
  return
}

// -----

func.func @ends_outside(%v: vector<3x5xf32>) {
  // expected-error @below {{expected sum(offsets, sizes) dimension 1 to be confined to [1, 6)}}
  vector.extract_strided_slice %v {offsets = [0, 3], sizes = [3, 3], strides = [1, 1]} : vector<3x5xf32> to vector<3x3xf32>
  return
}

// -----

func.func @result(%v: vector<3x5xf32>) {
  // expected-error @below {{expected result type to be 'vector<2x5xf32>'}}
  vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<3x5xf32> to vector<2xf32>
  return
}

// -----

func.func @result_keeps_flags(%v: vector<3x[5]xf32>) {
  // expected-error @below {{expected result type to be 'vector<2x[5]xf32>'}}
  vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<3x[5]xf32> to vector<2x5xf32>
  return
}

// -----

func.func @cuts_scalable(%v: vector<[4]xf32>) {
  // expected-error @below {{expected size at idx=0 to match the corresponding base size from the input vector (2 vs 4)}}
  vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<[4]xf32> to vector<[2]xf32>
  return
}

// -----

func.func @narrow_offsets(%v: vector<5xf32>) {
  // expected-error @below {{attribute 'offsets' failed to satisfy constraint: 64-bit integer array attribute}}
  vector.extract_strided_slice %v {offsets = [0 : i32], sizes = [2], strides = [1]} : vector<5xf32> to vector<2xf32>
  return
}

// -----

func.func @insert_offset_count(%v: vector<2xf32>, %v2: vector<3x5xf32>) {
  // expected-error @below {{expected offsets of same size as destination vector rank}}
  vector.insert_strided_slice %v, %v2 {offsets = [0], strides = []} : vector<2xf32> into vector<3x5xf32>
  return
}

// -----

func.func @insert_stride_count(%v: vector<2xf32>, %v2: vector<3x5xf32>) {
  // expected-error @below {{expected strides of same size as source vector rank}}
  vector.insert_strided_slice %v, %v2 {offsets = [0, 0], strides = [1, 1]} : vector<2xf32> into vector<3x5xf32>
  return
}

// -----

func.func @insert_rank(%v: vector<1x2xf32>, %v2: vector<5xf32>) {
  // expected-error @below {{expected source rank to be no greater than destination rank}}
  vector.insert_strided_slice %v, %v2 {offsets = [0], strides = [1, 1]} : vector<1x2xf32> into vector<5xf32>
  return
}

// -----

func.func @insert_offset(%v: vector<2xf32>, %v2: vector<3x5xf32>) {
  // expected-error @below {{expected offsets dimension 0 to be confined to [0, 3)}}
  vector.insert_strided_slice %v, %v2 {offsets = [-1, 0], strides = [2]} : vector<2xf32> into vector<3x5xf32>
  return
}

// -----

func.func @insert_stride(%v: vector<2xf32>, %v2: vector<3x5xf32>) {
  // expected-error @below {{expected strides to be confined to [1, 2)}}
  vector.insert_strided_slice %v, %v2 {offsets = [0, 4], strides = [2]} : vector<2xf32> into vector<3x5xf32>
  return
}

// -----

func.func @insert_ends_outside(%v: vector<2xf32>, %v2: vector<3x5xf32>) {
  // expected-error @below {{expected sum(offsets, source vector shape) dimension 1 to be confined to [1, 6)}}
  vector.insert_strided_slice %v, %v2 {offsets = [0, 4], strides = [1]} : vector<2xf32> into vector<3x5xf32>
  return
}

// -----

func.func @insert_flags(%v: vector<4xf32>, %v2: vector<3x[4]xf32>) {
  // expected-error @below {{mismatching scalable flags (at source vector idx=0)}}
  vector.insert_strided_slice %v, %v2 {offsets = [0, 0], strides = [1]} : vector<4xf32> into vector<3x[4]xf32>
  return
}

// -----

func.func @insert_part_of_scalable(%v: vector<[2]xf32>, %v2: vector<3x[4]xf32>) {
  // expected-error @below {{expected size at idx=0 to match the corresponding base size from the input vector (2 vs 4)}}
  vector.insert_strided_slice %v, %v2 {offsets = [0, 0], strides = [1]} : vector<[2]xf32> into vector<3x[4]xf32>
  return
}

// -----

func.func @insert_converts(%v: vector<2xf16>, %v2: vector<5xf32>) {
  // expected-error @below {{operand #0 and result have same element type}}
  vector.insert_strided_slice %v, %v2 {offsets = [0], strides = [1]} : vector<2xf16> into vector<5xf32>
  return
}
