// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Ops that do not match their declarations.

%x = arith.constant 1 : i32
// expected-error @below <<'arith.addi' op expected 2 operands, but found 1>>
%y = "arith.addi"(%x) : (i32) -> i32

// -----

// expected-error @below <<'arith.constant' op requires attribute 'value'>>
%x = "arith.constant"() : () -> i32

// -----

// expected-error @below <<'memref.alloc' op attribute 'alignment' failed to satisfy constraint: 64-bit signless integer attribute whose minimum value is 0>>
%m = "memref.alloc"() <{alignment = -8}> : () -> memref<f32>

// -----

%x = arith.constant 1.0 : f32
// expected-error @below <<'arith.addi' op operand #0 must be signless-integer-like, but got 'f32'>>
%y = arith.addi %x, %x : f32

// -----

func.func @f(%m: memref<4xf32>, %n: index) {
  // expected-error @below <<'memref.realloc' op operand group starting at #1 requires 0 or 1 element, but found 2>>
  %r = "memref.realloc"(%m, %n, %n) : (memref<4xf32>, index, index) -> memref<?xf32>
  return
}

// -----

// expected-error @below <<'arith.constant' op failed to verify that all of {value, result} have same type>>
%x = "arith.constant"() <{value = 1 : i32}> : () -> i64

// -----

// expected-error @below <<'builtin.module' op region #0 ('bodyRegion') failed to verify constraint: region with 1 blocks>>
"builtin.module"() ({}) : () -> ()

// -----

// expected-error @below <<'memref.alloc' op 'operandSegmentSizes' attribute cannot have negative elements>>
%m = "memref.alloc"() <{operandSegmentSizes = array<i32: 1, -1>}> : () -> memref<f32>

// -----

// expected-error @below <<'memref.alloc' op operand count (0) does not match with the total size (1) specified in attribute 'operandSegmentSizes'>>
%m = "memref.alloc"() <{operandSegmentSizes = array<i32: 1, 0>}> : () -> memref<f32>

// -----

%x = arith.constant 1 : i32
// expected-error @below <<'arith.addi' op requires the same type for all operands and results>>
%y = "arith.addi"(%x, %x) : (i32, i32) -> i64

// -----

func.func @f(%v: vector<4xi8>) {
  // expected-error @below <<'arith.addui_extended' op if an operand is non-scalar, then all results must be non-scalar>>
  %w:2 = arith.addui_extended %v, %v : vector<4xi8>, i1
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below <<'memref.extract_strided_metadata' op inferred type(s) 'memref<f32>', 'index', 'index', 'index' are incompatible with return type(s) of operation 'memref<i8>', 'index', 'index', 'index'>>
  // expected-error @below <<'memref.extract_strided_metadata' op failed to infer returned types>>
  %r:4 = memref.extract_strided_metadata %m : memref<4xf32> -> memref<i8>, index, index, index
  return
}

// -----

%x = arith.constant 1 : i32
// expected-error @below <<'arith.extsi' op operand type 'i32' and result type 'i16' are cast incompatible>>
%y = arith.extsi %x : i32 to i16

// -----

// expected-error @below <<'builtin.module' op can only contain attributes with dialect-prefixed names, found: 'fast'>>
module attributes {fast} {
}

// -----

// expected-error @below <<'builtin.unrealized_conversion_cast' op expected at least one result for cast operation>>
"builtin.unrealized_conversion_cast"() : () -> ()

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below <<custom op 'memref.subview' expected integer value>>
  // expected-error @below <<custom op 'memref.subview' expected SSA value or integer>>
  %v = memref.subview %m[?] [4] [1] : memref<4xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below <<expected 1 offset values, got 2>>
  %v = memref.subview %m[0, 0] [4, 1] [1, 1] : memref<4xf32> to memref<4xf32>
  return
}

// -----

// expected-error @below <<expected 1 dynamic upper bound values>>
scf.forall (%i) in (-9223372036854775808) {
}
