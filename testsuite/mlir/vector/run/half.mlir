// RUN: sylvite run %s | FileCheck %s --match-full-lines
// RUN: sylvite run %s --backend cranelift | FileCheck %s --match-full-lines

// Floats of 16 bits.

func.func @f(%v: vector<2x3xf16>, %b: vector<4xbf16>) {
  %a = arith.constant dense<1.0> : vector<2xf16>
  %r = vector.multi_reduction <maxnumf>, %v, %a [1] : vector<2x3xf16> to vector<2xf16>
  // CHECK: ( 2.5, 1 )
  vector.print %r : vector<2xf16>
  %s = vector.reduction <add>, %b : vector<4xbf16> into bf16
  // CHECK-NEXT: 6
  vector.print %s : bf16
  %c = vector.bitcast %b : vector<4xbf16> to vector<2xf32>
  // CHECK-NEXT: ( 1.50195, 1.50195 )
  vector.print %c : vector<2xf32>
  %d = vector.bitcast %c : vector<2xf32> to vector<4xf16>
  // CHECK-NEXT: ( 1.9375, 1.9375, 1.9375, 1.9375 )
  vector.print %d : vector<4xf16>
  return
}

func.func @main() {
  %v = arith.constant dense<[[1.5, 2.5, 0.5], [0.25, 0.5, -3.0]]> : vector<2x3xf16>
  %b = arith.constant dense<1.5> : vector<4xbf16>
  call @f(%v, %b) : (vector<2x3xf16>, vector<4xbf16>) -> ()
  return
}
