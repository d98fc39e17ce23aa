// RUN: sylvite opt %s --mlir-version 22 --split-input-file --verify-diagnostics

// Each rule of the `affine` dialect.

func.func @loaded_subscript(%m: memref<8xf32>) {
  affine.for %a = 0 to 8 {
    %b = arith.muli %a, %a : index
    // expected-error @below {{operand cannot be used as a dimension id}}
    %r = affine.load %m[%b] : memref<8xf32>
  }
  return
}

// -----

func.func @counter_as_symbol() {
  affine.for %a = 0 to 8 {
    // expected-error @below {{operand cannot be used as a symbol}}
    affine.for %b = 0 to %a {
    }
  }
  return
}

// -----

func.func @counter_as_symbol_of_apply() {
  affine.for %a = 0 to 8 {
    // expected-error @below {{dimensional operand cannot be used as a symbol}}
    %r = affine.apply affine_map<()[x] -> (x + 1)>()[%a]
  }
  return
}

// -----

func.func @carried_value_as_dimension(%s: f32, %m: memref<8xf32>, %i: index) {
  %r = affine.for %a = 0 to 8 iter_args(%b = %i) -> index {
    // expected-error @below {{operand cannot be used as a dimension id}}
    affine.store %s, %m[%b] : memref<8xf32>
    affine.yield %b : index
  }
  return
}

// -----

func.func @symbol_as_dimension(%i: index) {
  // expected-error @below {{dimension or symbol index mismatch}}
  %r = affine.apply affine_map<(d)[x] -> (d + x)>(%i, %i)
  return
}

// -----

func.func @too_few_operands(%i: index) {
  // expected-error @below {{operand count and affine map dimension and symbol count must match}}
  %r = affine.max affine_map<(d, e) -> (d, e)>(%i)
  return
}

// -----

func.func @no_result(%i: index) {
  // expected-error @below {{affine map expect at least one result}}
  %r = affine.min affine_map<(d) -> ()>(%i)
  return
}

// -----

func.func @short_basis(%i: index) {
  // expected-error @below {{should return an index for each basis element and up to one extra index}}
  %r:3 = affine.delinearize_index %i into (4) : index, index, index
  return
}

// -----

func.func @empty_digit(%i: index) {
  // expected-error @below {{no basis element may be statically non-positive}}
  %r:2 = affine.delinearize_index %i into (4, 0) : index, index
  return
}

// -----

func.func @other_element(%m: memref<8xf32>, %i: index) {
  // expected-error @below {{requires memref and vector types of the same elemental type}}
  %r = affine.vector_load %m[%i] : memref<8xf32>, vector<2xf16>
  return
}

// -----

func.func @two_subscripts(%s: f32, %m: memref<8xf32>, %i: index) {
  // expected-error @below {{affine map num results must equal memref rank}}
  affine.store %s, %m[%i, 0] : memref<8xf32>
  return
}

// -----

func.func @one_stride(%m: memref<8xf32>, %i: index, %mi: memref<i32>) {
  // expected-error @below {{expected two stride related operands}}
  affine.dma_start %m[0], %m[4], %mi[], %i, %i : memref<8xf32>, memref<8xf32>, memref<i32>
  return
}

// -----

func.func @no_choice() {
  // expected-error @below {{lower loop bound affine map with multiple results requires 'max' prefix}}
  affine.for %a = affine_map<() -> (0, 1)>() to 8 {
  }
  return
}

// -----

func.func @backwards() {
  // expected-error @below {{expected step to be representable as a positive signed integer}}
  affine.for %a = 8 to 0 step -2 {
  }
  return
}

// -----

func.func @yields_another_type(%s: f32) {
  %r = affine.for %a = 0 to 8 iter_args(%b = %s) -> f32 {
    // expected-error @below {{types mismatch between yield op and its parent}}
    affine.yield %a : index
  }
  return
}

// -----

func.func @no_else(%s: f32, %i: index) {
  // expected-error @below {{along control flow edge from parent to parent: region branch point has 0 operands, but region successor needs 1 inputs}}
  // expected-note @below {{region branch point}}
  %r = affine.if affine_set<(d) : (d >= 0)>(%i) -> f32 {
    affine.yield %s : f32
  }
  return
}

// -----

func.func @too_few_bounds() {
  // expected-error @below {{the number of region arguments (2) and the number of map groups for lower (2) and upper bound (1), and the number of steps (2) must all match}}
  affine.parallel (%a, %b) = (0, 0) to (4) {
  }
  return
}

// -----

func.func @unsuited_reduction(%s: f32) {
  // expected-error @below {{result type cannot match reduction attribute}}
  %r = affine.parallel (%a) = (0) to (4) reduce ("muli") -> f32 {
    affine.yield %s : f32
  }
  return
}
