// RUN: sylvite run %s --mlir-version 15 | FileCheck %s --match-full-lines
// In MLIR 15, the mask of a transfer lies as its vector does, and not as the memory does.

memref.global @table : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>

func.func @main() {
  %zero = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %table = memref.get_global @table : memref<2x3xi32>
  %on = arith.constant dense<[[true, false], [true, true], [false, true]]> : vector<3x2xi1>
  // CHECK: ( ( 1, -1 ), ( 2, 5 ), ( -1, 6 ) )
  %turned = vector.transfer_read %table[%zero, %zero], %pad, %on {permutation_map = affine_map<(y, x) -> (x, y)>} : memref<2x3xi32>, vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>
  // CHECK-NEXT: ( ( 10, 30, 3 ), ( 4, 40, 60 ) )
  %new = arith.constant dense<[[10, 20], [30, 40], [50, 60]]> : vector<3x2xi32>
  vector.transfer_write %new, %table[%zero, %zero], %on {permutation_map = affine_map<(y, x) -> (x, y)>} : vector<3x2xi32>, memref<2x3xi32>
  %all = vector.transfer_read %table[%zero, %zero], %pad : memref<2x3xi32>, vector<2x3xi32>
  vector.print %all : vector<2x3xi32>
  return
}
