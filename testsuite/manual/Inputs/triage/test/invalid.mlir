// RUN: mlir-opt %s --verify-diagnostics

func.func @rows_differ(%a: vector<2x2xf32>, %b: vector<2x4xf32>) {

  // expected-error @below {{mismatch}}
  %0 = vector.shuffle %a, %b [0, 1] : vector<2x2xf32>, vector<2x4xf32>
  return
}
