// RUN: sylvite opt %s --mlir-version 22 --split-input-file --verify-diagnostics

// Each rule of the `tensor` dialect.

func.func @extra_size(%i: index) {
  // expected-error @below {{incorrect number of dynamic sizes, has 1, expected 0}}
  %r = tensor.empty(%i) : tensor<4xf32>
  return
}

// -----

func.func @too_few_elements(%s: f32) {
  // expected-error @below {{number of operands and types do not match: got 2 operands and 3 types}}
  %r = tensor.from_elements %s, %s : tensor<3xf32>
  return
}

// -----

func.func @too_few_indices(%s: f32, %i: index, %tt: tensor<4x8xf32>) {
  // expected-error @below {{incorrect number of indices}}
  %r = tensor.insert %s into %tt[%i] : tensor<4x8xf32>
  return
}

// -----

func.func @short_border(%s: f32, %t: tensor<8xf32>) {
  // expected-error @below {{specified type 'tensor<10xf32>' does not match the inferred type 'tensor<11xf32>'}}
  %r = tensor.pad %t low[1] high[2] {
  ^at(%a: index):
    tensor.yield %s : f32
  } : tensor<8xf32> to tensor<10xf32>
  return
}

// -----

func.func @other_element() {
  // expected-error @below {{body must be terminated with a `yield` operation of the tensor element type}}
  %r = tensor.generate {
  ^at(%a: index):
    tensor.yield %a : index
  } : tensor<8xf32>
  return
}

// -----

func.func @other_size(%t: tensor<8xf32>) {
  // expected-error @below {{operand type 'tensor<8xf32>' and result type 'tensor<9xf32>' are cast incompatible}}
  %r = tensor.cast %t : tensor<8xf32> to tensor<9xf32>
  return
}

// -----

func.func @other_rank(%i: index, %t: tensor<8xf32>) {
  %shape = tensor.from_elements %i : tensor<1xindex>
  // expected-error @below {{length of shape operand differs from the result's tensor rank}}
  %r = tensor.reshape %t(%shape) : (tensor<8xf32>, tensor<1xindex>) -> tensor<2x4xf32>
  return
}

// -----

func.func @other_product(%t: tensor<8xf32>) {
  // expected-error @below {{expected dimension 0 of collapsed type to be static value of 9}}
  %r = tensor.expand_shape %t [[0, 1]] output_shape [3, 3] : tensor<8xf32> into tensor<3x3xf32>
  return
}

// -----

func.func @groups_out_of_order(%tt: tensor<4x8xf32>) {
  // expected-error @below {{expected reassociation map #0 to be valid and contiguous.}}
  %r = tensor.collapse_shape %tt [[1, 0]] : tensor<4x8xf32> into tensor<32xf32>
  return
}

// -----

func.func @other_sum(%t: tensor<8xf32>) {
  // expected-error @below {{result type 'tensor<8xf32>'does not match inferred shape 'tensor<16xf32>' static sizes}}
  %r = tensor.concat dim(0) %t, %t : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @other_slice(%tt: tensor<4x8xf32>) {
  // expected-error @below {{expected type to be 'tensor<2x2xf32>' or a rank-reduced version. (size mismatch)}}
  %r = tensor.extract_slice %tt[0, 0] [2, 2] [1, 1] : tensor<4x8xf32> to tensor<4xf32>
  return
}

// -----

func.func @slice_outside(%t: tensor<8xf32>, %tt: tensor<4x8xf32>) {
  // expected-error @below {{slice along dimension 1 runs out-of-bounds: 8 >= 8}}
  %r = tensor.insert_slice %t into %tt[0, 1] [1, 8] [1, 1] : tensor<8xf32> into tensor<4x8xf32>
  return
}

// -----

func.func @outside_a_thread(%t: tensor<8xf32>) {
  // expected-error @below {{expected InParallelOpInterface parent, got:}}
  tensor.parallel_insert_slice %t into %t[0] [8] [1] : tensor<8xf32> into tensor<8xf32>
  return
}

// -----

func.func @gathered_shape(%tt: tensor<4x8xf32>, %at: tensor<2x1xindex>) {
  // expected-error @below {{result type mismatch: expected 'tensor<2x4x1xf32>' or its rank-reduced variant 'tensor<2x4xf32>' (got: 'tensor<2x8xf32>')}}
  %r = tensor.gather %tt[%at] gather_dims([1]) : (tensor<4x8xf32>, tensor<2x1xindex>) -> tensor<2x8xf32>
  return
}
