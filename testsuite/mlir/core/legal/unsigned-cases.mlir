// A negative case of an unsigned flag wraps.
// RUN: sylvite opt %s --mlir-print-op-generic | FileCheck %s
// CHECK: case_values = dense<253> : vector<1xui8>

func.func @choose(%flag: ui8) {
  cf.switch %flag : ui8, [default: ^done, -3: ^done]
^done:
  return
}
