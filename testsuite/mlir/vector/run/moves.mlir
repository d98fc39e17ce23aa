// RUN: sylvite run %s | FileCheck %s --match-full-lines
// RUN: sylvite run %s --backend cranelift | FileCheck %s --match-full-lines

// Ops that move lanes, on vectors that arrive through calls.

func.func @moves(%v: vector<2x3xi32>, %row: vector<3xi32>, %i: index, %j: index) {
  %transposed = vector.transpose %v, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  // CHECK: ( ( 1, 4 ), ( 2, 5 ), ( 3, 6 ) )
  vector.print %transposed : vector<3x2xi32>
  %column = vector.extract_strided_slice %v {offsets = [0, 2], sizes = [2, 1], strides = [1, 1]} : vector<2x3xi32> to vector<2x1xi32>
  %stretched = vector.broadcast %column : vector<2x1xi32> to vector<1x2x2xi32>
  // CHECK-NEXT: ( ( ( 3, 3 ), ( 6, 6 ) ) )
  vector.print %stretched : vector<1x2x2xi32>
  %lane = vector.extract %v[%i, %j] : i32 from vector<2x3xi32>
  // CHECK-NEXT: 6
  vector.print %lane : i32
  %second = vector.extract %v[%i] : vector<3xi32> from vector<2x3xi32>
  // CHECK-NEXT: ( 4, 5, 6 )
  vector.print %second : vector<3xi32>
  %replaced = vector.insert %row, %v[%i] : vector<3xi32> into vector<2x3xi32>
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( -7, 8, 9 ) )
  vector.print %replaced : vector<2x3xi32>
  %marked = vector.insert %lane, %v[0, %i] : i32 into vector<2x3xi32>
  // CHECK-NEXT: ( ( 1, 6, 3 ), ( 4, 5, 6 ) )
  vector.print %marked : vector<2x3xi32>
  %even, %odd = vector.deinterleave %transposed : vector<3x2xi32> -> vector<3x1xi32>
  %swapped = vector.interleave %odd, %even : vector<3x1xi32> -> vector<3x2xi32>
  // CHECK-NEXT: ( ( 4, 1 ), ( 5, 2 ), ( 6, 3 ) )
  vector.print %swapped : vector<3x2xi32>
  %halves = vector.bitcast %row : vector<3xi32> to vector<6xui16>
  // CHECK-NEXT: ( 65529, 65535, 8, 0, 9, 0 )
  vector.print %halves : vector<6xui16>
  %wrapped = vector.broadcast %lane : i32 to vector<i32>
  // CHECK-NEXT: ( 6 )
  vector.print %wrapped : vector<i32>
  %mask = vector.create_mask %i, %j : vector<2x3xi1>
  // CHECK-NEXT: ( ( 1, 1, 0 ), ( 0, 0, 0 ) )
  vector.print %mask : vector<2x3xi1>
  return
}

// Each worker's share is a block, and the ids say which.
func.func @shares(%id: index) {
  %whole = arith.constant dense<[10, 11, 12, 13, 14, 15]> : vector<6xi8>
  %share = vector.extract_map %whole[%id] : vector<6xi8> to vector<2xi8>
  %doubled = arith.addi %share, %share : vector<2xi8>
  %new = vector.insert_map %doubled, %whole[%id] : vector<2xi8> into vector<6xi8>
  // CHECK-NEXT: ( 10, 11, 24, 26, 14, 15 )
  vector.print %new : vector<6xi8>
  return
}

func.func @scalable() {
  %scale = vector.vscale
  // CHECK-NEXT: 1
  vector.print %scale : index
  %steps = vector.step : vector<[4]xindex>
  %upper = vector.scalable.extract %steps[2] : vector<2xindex> from vector<[4]xindex>
  %both = vector.scalable.insert %upper, %steps[0] : vector<2xindex> into vector<[4]xindex>
  %rows = vector.broadcast %both : vector<[4]xindex> to vector<2x[4]xindex>
  // CHECK-NEXT: ( ( 2, 3, 2, 3 ), ( 2, 3, 2, 3 ) )
  vector.print %rows : vector<2x[4]xindex>
  return
}

func.func @main() {
  %v = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %row = arith.constant dense<[-7, 8, 9]> : vector<3xi32>
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  call @moves(%v, %row, %one, %two) : (vector<2x3xi32>, vector<3xi32>, index, index) -> ()
  call @shares(%one) : (index) -> ()
  call @scalable() : () -> ()
  return
}
// Differs from MLIR: `extract_map` and `insert_map` are kept, in the syntax of MLIR 20.
