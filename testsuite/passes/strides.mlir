// RUN: sylvite opt %s --merge-strided-loads --interleave-stores --remove-dead-code | FileCheck %s

// CHECK-LABEL: @swap_pairs
// CHECK-NEXT: vector.load {{.*}} vector<8xi8>
// CHECK-NOT: vector.load
// CHECK: %[[DENSE:.*]] = vector.shuffle {{.*}} [0, 4, 1, 5, 2, 6, 3, 7]
// CHECK-NEXT: vector.store %[[DENSE]]
// CHECK-NEXT: return
func.func @swap_pairs(%memory: memref<?xi8>, %at: index) {
  %one = arith.constant 1 : index
  %offsets = arith.constant dense<[0, 2, 4, 6]> : vector<4xi32>
  %all = arith.constant dense<true> : vector<4xi1>
  %next = arith.addi %at, %one : index
  %from_first = vector.load %memory[%at] : memref<?xi8>, vector<7xi8>
  %even = vector.shuffle %from_first, %from_first [0, 2, 4, 6] : vector<7xi8>, vector<7xi8>
  %from_second = vector.load %memory[%next] : memref<?xi8>, vector<7xi8>
  %odd = vector.shuffle %from_second, %from_second [0, 2, 4, 6] : vector<7xi8>, vector<7xi8>
  vector.scatter %memory[%next][%offsets], %all, %even : memref<?xi8>, vector<4xi32>, vector<4xi1>, vector<4xi8>
  vector.scatter %memory[%at][%offsets], %all, %odd : memref<?xi8>, vector<4xi32>, vector<4xi1>, vector<4xi8>
  return
}

// CHECK-LABEL: @with_gaps
// CHECK: vector.scatter
func.func @with_gaps(%memory: memref<?xi8>, %at: index, %value: vector<4xi8>) {
  %offsets = arith.constant dense<[0, 2, 4, 6]> : vector<4xi32>
  %all = arith.constant dense<true> : vector<4xi1>
  vector.scatter %memory[%at][%offsets], %all, %value : memref<?xi8>, vector<4xi32>, vector<4xi1>, vector<4xi8>
  return
}
