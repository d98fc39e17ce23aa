// RUN: sylvite run %s | FileCheck %s --match-full-lines
// RUN: sylvite run %s --backend cranelift | FileCheck %s --match-full-lines

// A use may come before its definition in the text.

func.func @main() {
  %v = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  cf.br ^b2
^b1:
  // CHECK: ( ( 1, 3 ), ( 2, 4 ) )
  vector.print %t : vector<2x2xi32>
  return
^b2:
  %t = vector.transpose %v, [1, 0] : vector<2x2xi32> to vector<2x2xi32>
  cf.br ^b1
}
