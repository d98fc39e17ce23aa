// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// The rules of `func` and `cf`.

func.func @f(%x: i32) {
  // expected-error @below <<'cf.switch' op caseOperands count (0) does not match with the total size (1) specified in attribute 'case_operand_segments'>>
  "cf.switch"(%x)[^end, ^end] <{operandSegmentSizes = array<i32: 1, 0, 0>,
    case_values = dense<7> : vector<1xi32>, case_operand_segments = array<i32: 1>}> : (i32) -> ()
^end:
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below <<'cf.switch' op 'flag' type ('i32') should match case value type ('i64')>>
  "cf.switch"(%x)[^end, ^end] <{operandSegmentSizes = array<i32: 1, 0, 0>,
    case_values = dense<7> : vector<1xi64>, case_operand_segments = array<i32: 0>}> : (i32) -> ()
^end:
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below <<'cf.switch' op number of case values (2) should match number of case destinations (1)>>
  "cf.switch"(%x)[^end, ^end] <{operandSegmentSizes = array<i32: 1, 0, 0>,
    case_values = dense<[7, 8]> : vector<2xi32>, case_operand_segments = array<i32: 0>}> : (i32) -> ()
^end:
  return
}

// -----

// expected-error @below <<custom op 'func.func' expected SSA identifier>>
func.func private @f(%x: i32, i32)

// -----

// expected-error @below <<custom op 'func.func' expected non-empty function body>>
func.func private @f() {}

// -----

// expected-error @below <<'func.func' op expects argument attribute array to have the same number of elements as the number of function arguments, got 0, but expected 1>>
func.func private @f(i32) attributes {arg_attrs = []}

// -----

// expected-error @below <<'func.func' op arguments may only have dialect attributes>>
func.func private @f(i32 {small})

// -----

// expected-error @below <<'func.func' op entry block must have 1 arguments to match function signature>>
func.func @f(i32) {
  return
}

// -----

// expected-error @below <<'func.func' op type of entry block argument #0('i64') must match the type of the corresponding argument in function signature('i32')>>
func.func @f(i32) {
^entry(%x: i64):
  return
}

// -----

// expected-error @below <<custom op 'func.func' 'sym_visibility' is an inferred attribute and should not be specified in the explicit attribute dictionary>>
func.func @f() attributes {sym_visibility = "private"}

// -----

func.func @f(%x: i32) -> i32 {
  // expected-error @below <<'func.return' op has 0 operands, but enclosing function (@f) returns 1>>
  return
}

// -----

func.func @f(%x: i64) -> i32 {
  // expected-error @below <<type of return operand 0 ('i64') doesn't match function result type ('i32') in function @f>>
  return %x : i64
}

// -----

// expected-error @below <<'func.call' op 'start' does not reference a valid function>>
func.call @start() : () -> ()

// -----

func.func private @f() -> i32
// expected-error @below <<'func.call' op incorrect number of results for callee>>
func.call @f() : () -> ()

// -----

func.func private @f(i32)
%x = arith.constant 1 : i64
// expected-error @below <<'func.call' op operand type mismatch: expected operand type 'i32', but provided 'i64' for operand number 0>>
func.call @f(%x) : (i64) -> ()

// -----

func.func private @f() -> i32
// expected-error @below <<'func.call' op result type mismatch at index 0>>
// expected-note @below <<op result types: 'i64'>>
// expected-note @below <<function result types: 'i32'>>
%x = func.call @f() : () -> i64

// -----

func.func @f(%g: () -> i32) {
  // expected-error @below <<'func.call_indirect' op failed to verify that callee result types match result types>>
  "func.call_indirect"(%g) : (() -> i32) -> ()
  return
}

// -----

// expected-error @below <<'func.constant' op reference to undefined function 'f'>>
%g = func.constant @f : () -> ()

// -----

func.func private @f(i32)
// expected-error @below <<'func.constant' op reference to function with mismatched type>>
%g = func.constant @f : () -> ()
