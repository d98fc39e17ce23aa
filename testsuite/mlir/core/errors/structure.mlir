// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Mistakes in blocks, regions, dominance and symbols.

// expected-error @below <<empty block: expect at least a terminator>>
func.func @f(%x: i32) {
}

// -----

func.func @f() {
  // expected-error @below <<block with no terminator>>
  %x = arith.constant 1 : i32
}

// -----

func.func @f() {
  // expected-error @below <<'func.return' op must be the last operation in the parent block>>
  return
  return
}

// -----

func.func @f() {
  // expected-error @below <<operation with block successors must terminate its parent block>>
  cf.br ^next
  return
^next:
  return
}

// -----

// expected-error @below <<entry block of region may not have predecessors>>
func.func @f() {
^entry:
  cf.br ^entry
}

// -----

// expected-error @below <<'builtin.module' op expects region #0 to have 0 or 1 blocks>>
module {
^first:
^second:
}

// -----

// expected-error @below <<'memref.alloca_scope' op expects a non-empty block>>
"memref.alloca_scope"() ({
^entry:
}) : () -> ()

// -----

// expected-error @below <<'builtin.module' op region should have no arguments>>
module {
^entry(%x: i32):
}

// -----

func.func @f() {
  // expected-error @below <<'scf.yield' op expects parent op to be one of 'scf.execute_region, scf.for, scf.if, scf.index_switch, scf.while'>>
  scf.yield
}

// -----

// expected-error @below <<'memref.alloca_scope' op expects regions to end with 'memref.alloca_scope.return', found 'omp.terminator'>>
// expected-note @below <<in custom textual format, the absence of terminator implies 'memref.alloca_scope.return'>>
memref.alloca_scope {
  omp.terminator
}

// -----

func.func @f() {
  // expected-error @below <<operand #0 does not dominate this use>>
  %y = arith.addi %x, %x : i32
  // expected-note @below <<operand defined here (op in the same block)>>
  %x = arith.constant 1 : i32
  return
}

// -----

%x = arith.constant 1 : i32
// expected-note @below <<required by region isolation constraints>>
func.func @f() -> i32 {
  // expected-error @below <<'func.return' op using value defined outside the region>>
  return %x : i32
}

// -----

// expected-error @below <<unregistered operation 'arith.const' found in dialect ('arith') that does not allow unknown operations>>
%x = "arith.const"() <{value = 1 : i32}> : () -> i32

// -----

// expected-note @below <<see existing symbol definition here>>
func.func private @f()
// expected-error @below <<redefinition of symbol named 'f'>>
func.func private @f(i32)

// -----

// expected-error @below <<'memref.global' op visibility expected to be one of ["public", "private", "nested"], but got "hidden">>
memref.global "hidden" @table : memref<f32>

// -----

// expected-error @below <<'func.func' op symbol declaration cannot have public visibility>>
func.func @f()

// -----

func.func @f() {
  // expected-error @below <<'func.func' op symbol's parent must have the SymbolTable trait>>
  func.func private @g()
  return
}

// -----

func.func @f() {
  // expected-error @below <<branch has 0 operands for successor #0, but target block has 1>>
  cf.br ^next
^next(%x: i32):
  return
}

// -----

func.func @f(%y: i64) {
  // expected-error @below <<type mismatch for bb argument #0 of successor #0>>
  cf.br ^next(%y : i64)
^next(%x: i32):
  return
}

// -----

// expected-error @below <<'scf.execute_region' op  region control flow edge from Region #0 to parent results: source has 0 operands, but target successor needs 1>>
%x = scf.execute_region -> i32 {
  scf.yield
}

// -----

// expected-error @below <<'scf.execute_region' op  along control flow edge from Region #0 to parent results: source type #0 'i64' should match input type #0 'i32'>>
%x = scf.execute_region -> i32 {
  %y = arith.constant 1 : i64
  scf.yield %y : i64
}

// -----

// expected-error @below <<'scf.execute_region' op  along control flow edgefrom Region #0 to parent results operands mismatch between return-like terminators>>
scf.execute_region {
  %y = arith.constant 1 : i32
  scf.yield
^other:
  scf.yield %y : i32
}
