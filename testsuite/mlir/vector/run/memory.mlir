// RUN: sylvite run %s | FileCheck %s --match-full-lines
// RUN: sylvite run %s --backend cranelift | FileCheck %s --match-full-lines

memref.global "private" @grid : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>

func.func @transfers(%m: memref<?x?xi32>, %zero: index, %two: index) {
  %pad = arith.constant -1 : i32
  %corner = vector.transfer_read %m[%two, %two], %pad : memref<?x?xi32>, vector<2x3xi32>
  // CHECK: ( ( 22, 23, -1 ), ( -1, -1, -1 ) )
  vector.print %corner : vector<2x3xi32>
  // The mask is in the order of the memref.
  %mask = arith.constant dense<[[true, false], [true, true], [false, true]]> : vector<3x2xi1>
  %turned = vector.transfer_read %m[%zero, %two], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<?x?xi32>, vector<2x3xi32>
  // CHECK-NEXT: ( ( 2, 12, -1 ), ( -1, 13, 23 ) )
  vector.print %turned : vector<2x3xi32>
  %columns = vector.transfer_read %m[%zero, %two], %pad {permutation_map = affine_map<(i, j) -> (0, i)>} : memref<?x?xi32>, vector<2x4xi32>
  // CHECK-NEXT: ( ( 2, 12, 22, -1 ), ( 2, 12, 22, -1 ) )
  vector.print %columns : vector<2x4xi32>
  %some = vector.constant_mask [1, 2] : vector<2x3xi1>
  %passed = vector.mask %some, %turned { vector.transfer_read %m[%zero, %zero], %pad : memref<?x?xi32>, vector<2x3xi32> } : vector<2x3xi1> -> vector<2x3xi32>
  // CHECK-NEXT: ( ( 0, 1, -1 ), ( -1, 13, 23 ) )
  vector.print %passed : vector<2x3xi32>
  vector.transfer_write %turned, %m[%two, %two] : vector<2x3xi32>, memref<?x?xi32>
  %all = vector.load %m[%zero, %zero] : memref<?x?xi32>, vector<3x4xi32>
  // CHECK-NEXT: ( ( 0, 1, 2, 3 ), ( 10, 11, 12, 13 ), ( 20, 21, 2, 12 ) )
  vector.print %all : vector<3x4xi32>
  return
}

func.func @packing(%m: memref<?x?xi32>, %zero: index, %mask: vector<4xi1>) {
  %other = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  %expanded = vector.expandload %m[%zero, %zero], %mask, %other : memref<?x?xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  // CHECK-NEXT: ( -1, 0, -3, 1 )
  vector.print %expanded : vector<4xi32>
  vector.compressstore %m[%zero, %zero], %mask, %other : memref<?x?xi32>, vector<4xi1>, vector<4xi32>
  %row = vector.load %m[%zero, %zero] : memref<?x?xi32>, vector<4xi32>
  // CHECK-NEXT: ( -2, -4, 2, 3 )
  vector.print %row : vector<4xi32>
  return
}

func.func @memrefs_of_vectors(%grid: memref<3x4xi32>, %two: index) {
  %rows = vector.type_cast %grid : memref<3x4xi32> to memref<3xvector<4xi32>>
  %last = memref.load %rows[%two] : memref<3xvector<4xi32>>
  // CHECK-NEXT: ( 20, 21, 2, 12 )
  vector.print %last : vector<4xi32>
  %copy = memref.alloc() : memref<3xvector<4xi32>>
  memref.store %last, %copy[%two] : memref<3xvector<4xi32>>
  %pad = arith.constant dense<[5, 6, 7, 8]> : vector<4xi32>
  %past_end = vector.transfer_read %copy[%two], %pad : memref<3xvector<4xi32>>, vector<2x4xi32>
  // CHECK-NEXT: ( ( 20, 21, 2, 12 ), ( 5, 6, 7, 8 ) )
  vector.print %past_end : vector<2x4xi32>
  memref.dealloc %copy : memref<3xvector<4xi32>>
  return
}

func.func @main() {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %mask = arith.constant dense<[false, true, false, true]> : vector<4xi1>
  %grid = memref.get_global @grid : memref<3x4xi32>
  %m = memref.cast %grid : memref<3x4xi32> to memref<?x?xi32>
  call @transfers(%m, %zero, %two) : (memref<?x?xi32>, index, index) -> ()
  call @packing(%m, %zero, %mask) : (memref<?x?xi32>, index, vector<4xi1>) -> ()
  call @memrefs_of_vectors(%grid, %two) : (memref<3x4xi32>, index) -> ()
  return
}
