// RUN: sylvite run %s | FileCheck %s --match-full-lines

memref.global "private" constant @grid : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>
memref.global "private" @total : memref<f32> = dense<1.5>

func.func @corner(%any: memref<?x?xi32, strided<[?, ?], offset: ?>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %any, %c0 : memref<?x?xi32, strided<[?, ?], offset: ?>>
  %last = arith.subi %rows, %c1 : index
  %element = memref.load %any[%last, %c1] : memref<?x?xi32, strided<[?, ?], offset: ?>>
  vector.print %element : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %grid = memref.get_global @grid : memref<3x4xi32>
  %part = memref.subview %grid[1, %c1] [2, 2] [1, 2] : memref<3x4xi32> to memref<2x2xi32, strided<[4, 2], offset: ?>>
  %any_part = memref.cast %part : memref<2x2xi32, strided<[4, 2], offset: ?>> to memref<?x?xi32, strided<[?, ?], offset: ?>>
  // CHECK: 23
  func.call @corner(%any_part) : (memref<?x?xi32, strided<[?, ?], offset: ?>>) -> ()
  %turned = memref.transpose %grid (i, j) -> (j, i) : memref<3x4xi32> to memref<4x3xi32, strided<[1, 4]>>
  %any_turned = memref.cast %turned : memref<4x3xi32, strided<[1, 4]>> to memref<?x?xi32, strided<[?, ?], offset: ?>>
  // CHECK-NEXT: 13
  func.call @corner(%any_turned) : (memref<?x?xi32, strided<[?, ?], offset: ?>>) -> ()
  %column = memref.subview %grid[0, 2] [3, 1] [1, 1] : memref<3x4xi32> to memref<3xi32, strided<[4], offset: 2>>
  %in_column = memref.load %column[%c1] : memref<3xi32, strided<[4], offset: 2>>
  // CHECK-NEXT: 12
  vector.print %in_column : i32
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %part : memref<2x2xi32, strided<[4, 2], offset: ?>> -> memref<i32>, index, index, index, index, index
  // CHECK-NEXT: 5
  vector.print %offset : index

  %copy = memref.alloca(%c3, %c4) : memref<?x?xi32>
  memref.copy %grid, %copy : memref<3x4xi32> to memref<?x?xi32>
  %flat = memref.collapse_shape %copy [[0, 1]] : memref<?x?xi32> into memref<?xi32>
  %run = vector.load %flat[%c3] : memref<?xi32>, vector<7xi32>
  // CHECK-NEXT: ( 3, 10, 11, 12, 13, 20, 21 )
  vector.print %run : vector<7xi32>
  %pairs = memref.expand_shape %flat [[0, 1]] output_shape [%c4, 3] : memref<?xi32> into memref<?x3xi32>
  %in_pairs = memref.load %pairs[%c3, %c1] : memref<?x3xi32>
  // CHECK-NEXT: 22
  vector.print %in_pairs : i32

  %bytes = memref.alloc() : memref<16xi8>
  %words = memref.view %bytes[%c4][] : memref<16xi8> to memref<3xi32>
  %all_ones = arith.constant -1 : i32
  memref.store %all_ones, %words[%c0] : memref<3xi32>
  %more = memref.realloc %bytes : memref<16xi8> to memref<4000xi8>
  %byte = memref.load %more[%c4] : memref<4000xi8>
  // CHECK-NEXT: -1
  vector.print %byte : i8
  memref.dealloc %more : memref<4000xi8>

  %total = memref.get_global @total : memref<f32>
  %term = arith.constant 2.25 : f32
  %old = memref.atomic_rmw addf %term, %total[] : (f32, memref<f32>) -> f32
  %new = memref.load %total[] : memref<f32>
  // CHECK-NEXT: 1.5
  vector.print %old : f32
  // CHECK-NEXT: 3.75
  vector.print %new : f32
  return
}
