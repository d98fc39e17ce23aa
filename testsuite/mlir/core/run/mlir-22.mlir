// RUN: sylvite run %s --mlir-version 22 | FileCheck %s --match-full-lines
// The ops that MLIR 22 adds, and the index and ub dialects.

func.func @positive(%n: index) -> index {
  %zero = index.constant 0
  %is_positive = index.cmp sgt(%n, %zero)
  cf.cond_br %is_positive, ^good, ^bad
^good:
  return %n : index
^bad:
  ub.unreachable
}

func.func @main() {
  %low = index.constant -7
  %two = index.constant 2
  %zero = index.constant 0
  // CHECK: -4
  %floor = index.floordivs %low, %two
  %narrow = index.casts %floor : index to i8
  vector.print %narrow : i8
  // CHECK-NEXT: 252
  %wide = index.castu %narrow : i8 to index
  %checked = func.call @positive(%wide) : (index) -> index
  vector.print %checked : index

  // CHECK-NEXT: ( ( 0, 0 ), ( 1, 0 ) )
  // CHECK-NEXT: ( ( 0, 1 ), ( 0, 0 ) )
  // CHECK-NEXT: ( ( 1, 0 ), ( 0, 1 ) )
  // CHECK-NEXT: ( ( 1, 0 ), ( 0, 0 ) )
  %floats = arith.constant dense<[[1.5, 0xFF800000], [0x7FC00000, 0x00000001]]> : vector<2x2xf32>
  %nan = math.isnan %floats : vector<2x2xf32>
  %inf = math.isinf %floats : vector<2x2xf32>
  %finite = math.isfinite %floats : vector<2x2xf32>
  %normal = math.isnormal %floats : vector<2x2xf32>
  vector.print %nan : vector<2x2xi1>
  vector.print %inf : vector<2x2xi1>
  vector.print %finite : vector<2x2xi1>
  vector.print %normal : vector<2x2xi1>

  // CHECK-NEXT: ( 1, 0.997495, 0.0707372, 0.0338949 )
  %lanes:4 = vector.to_elements %floats : vector<2x2xf32>
  %one = arith.constant 1.0 : f32
  %clamped = math.clampf %lanes#0 to [%lanes#1, %one] : f32
  %sin, %cos = math.sincos %lanes#0 : f32
  %tail = math.erfc %lanes#0 : f32
  %some = vector.from_elements %clamped, %sin, %cos, %tail : vector<4xf32>
  vector.print %some : vector<4xf32>

  // CHECK-NEXT: ( 0, 0, 2, 1 )
  %block = memref.alloca() : memref<4xi32>
  %aligned = memref.assume_alignment %block, 4 : memref<4xi32>
  %m = memref.distinct_objects %aligned : memref<4xi32>
  %zeros = arith.constant dense<0> : vector<4xi32>
  vector.store %zeros, %m[%zero] : memref<4xi32>, vector<4xi32>
  %offsets = arith.constant dense<[[3, 2], [1, 0]]> : vector<2x2xi32>
  %values = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %mask = arith.constant dense<[[true, true], [false, true]]> : vector<2x2xi1>
  vector.scatter %m[%zero] [%offsets], %mask, %values : memref<4xi32>, vector<2x2xi32>, vector<2x2xi1>, vector<2x2xi32>
  %four = arith.constant 4 : i32
  %old = memref.atomic_rmw xori %four, %m[%zero] : (i32, memref<4xi32>) -> i32
  %all = vector.load %block[%zero] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>

  // CHECK-NEXT: ( 4, 4 )
  %any = ub.poison : vector<2xi32>
  %half = vector.insert %old, %any[0] : i32 into vector<2xi32>
  %whole = vector.insert %old, %half[1] : i32 into vector<2xi32>
  vector.print %whole : vector<2xi32>

  // As signed, neither loop would run.
  // CHECK-NEXT: 100
  // CHECK-NEXT: -106
  %from = arith.constant 100 : i8
  %to = arith.constant 200 : i8
  %by = arith.constant 50 : i8
  scf.for unsigned %i = %from to %to step %by : i8 {
    vector.print %i : i8
  }
  // CHECK-NEXT: 9223372036854775807
  // CHECK-NEXT: 9223372036854775809
  %top = index.constant 9223372036854775807
  %three = index.constant 3
  %past = index.add %top, %three
  scf.for unsigned %i = %top to %past step %two {
    vector.print %i : index
  }
  return
}
