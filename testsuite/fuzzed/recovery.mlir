// RUN: not sylvite check %s --split-input-file --error-format short 2>&1 | FileCheck %s --implicit-check-not error:

// A value that is lost with a broken symbol is not blamed.
// CHECK: error: custom op 'func.func' expected valid '@'-identifier
%sum = arith.addi %lost, %lost : i32
func.func 7

// -----

// Reading on inside a broken function meets the same mistake again.
// CHECK-DAG: error: use of undeclared SSA value name
// CHECK-DAG: error: expected operation name in quotes
func.func @outer() {
func.func @inner() {
    scf.yield %a : i32
  })
