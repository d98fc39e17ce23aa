// RUN: sylvite run %s | FileCheck %s --match-full-lines
// RUN: sylvite run %s --backend cranelift | FileCheck %s --match-full-lines

// Views of memrefs of vectors, memrefs of rank 0, and strides.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %f = arith.constant 7.0 : f32
  %m = memref.alloc(%c1) : memref<?x4xvector<2x3xf32>>
  %v = vector.splat %f : vector<2x3xf32>
  memref.store %v, %m[%c0, %c1] : memref<?x4xvector<2x3xf32>>
  %s = memref.subview %m[0, 1] [1, 2] [1, 1] : memref<?x4xvector<2x3xf32>> to memref<2xvector<2x3xf32>, strided<[1], offset: 1>>
  %l = vector.load %s[%c0] : memref<2xvector<2x3xf32>, strided<[1], offset: 1>>, vector<2x3xf32>
  // CHECK: ( ( 7, 7, 7 ), ( 7, 7, 7 ) )
  vector.print %l : vector<2x3xf32>
  %z = memref.alloca() : memref<f32>
  memref.store %f, %z[] : memref<f32>
  %a = vector.transfer_read %z[], %f : memref<f32>, vector<1xf32>
  // CHECK-NEXT: ( 7 )
  vector.print %a : vector<1xf32>
  %b = vector.load %z[] : memref<f32>, vector<f32>
  // CHECK-NEXT: ( 7 )
  vector.print %b : vector<f32>
  %zz = memref.alloca() : memref<vector<3xf32>>
  %row = vector.extract %v[0] : vector<3xf32> from vector<2x3xf32>
  memref.store %row, %zz[] : memref<vector<3xf32>>
  %sc = vector.type_cast %zz : memref<vector<3xf32>> to memref<3xf32>
  %st = memref.subview %sc[0] [2] [2] : memref<3xf32> to memref<2xf32, strided<[2]>>
  %n = arith.constant -1.0 : f32
  %r = vector.transfer_read %st[%c0], %n : memref<2xf32, strided<[2]>>, vector<3xf32>
  // CHECK-NEXT: ( 7, 7, -1 )
  vector.print %r : vector<3xf32>
  return
}
