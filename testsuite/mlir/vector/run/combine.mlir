// RUN: sylvite run %s | FileCheck %s --match-full-lines
// RUN: sylvite run %s --backend cranelift | FileCheck %s --match-full-lines

#matrix_product = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

func.func @products(%a: vector<2x3xi8>, %acc: vector<2x2xi32>) {
  // The factors are widened before they are multiplied.
  %wide = vector.contract #matrix_product %a, %a, %acc : vector<2x3xi8>, vector<2x3xi8> into vector<2x2xi32>
  // CHECK: ( ( 10014, -371 ), ( -371, 78 ) )
  vector.print %wide : vector<2x2xi32>
  %first_two = vector.constant_mask [1, 2, 2] : vector<2x2x3xi1>
  %masked = vector.mask %first_two {
    vector.contract #matrix_product %a, %a, %acc : vector<2x3xi8>, vector<2x3xi8> into vector<2x2xi32>
  } : vector<2x2x3xi1> -> vector<2x2xi32>
  // CHECK-NEXT: ( ( 10005, -389 ), ( 1, 1 ) )
  vector.print %masked : vector<2x2xi32>
  // Flat matrices lie column by column: this is [1 3 5; 2 4 6] times the column [1 10 100].
  %matrix = arith.constant dense<[1, 2, 3, 4, 5, 6]> : vector<6xi32>
  %column = arith.constant dense<[1, 10, 100]> : vector<3xi32>
  %product = vector.matrix_multiply %matrix, %column {lhs_rows = 2 : i32, lhs_columns = 3 : i32, rhs_columns = 1 : i32} : (vector<6xi32>, vector<3xi32>) -> vector<2xi32>
  // CHECK-NEXT: ( 531, 642 )
  vector.print %product : vector<2xi32>
  %transposed = vector.flat_transpose %matrix {rows = 2 : i32, columns = 3 : i32} : vector<6xi32> -> vector<6xi32>
  // CHECK-NEXT: ( 1, 3, 5, 2, 4, 6 )
  vector.print %transposed : vector<6xi32>
  return
}

func.func @reductions(%v: vector<4xf32>, %a: vector<2x3xi8>) {
  // From left to right, the first 1 is lost beside 1e8 and the second is not.
  %sum = vector.reduction <add>, %v : vector<4xf32> into f32
  // CHECK-NEXT: 1
  vector.print %sum : f32
  %third = arith.constant dense<[false, false, true, false]> : vector<4xi1>
  %largest = vector.mask %third { vector.reduction <maximumf>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  // CHECK-NEXT: -1e+08
  vector.print %largest : f32
  %start = arith.constant dense<0> : vector<3xi8>
  %unsigned = vector.multi_reduction <maxui>, %a, %start [0] : vector<2x3xi8> to vector<3xi8>
  // CHECK-NEXT: ( -100, 5, 6 )
  vector.print %unsigned : vector<3xi8>
  %initial = arith.constant dense<[1, 2]> : vector<2xi8>
  %before, %last = vector.scan <add>, %a, %initial {inclusive = false, reduction_dim = 1} : vector<2x3xi8>, vector<2xi8>
  // CHECK-NEXT: ( ( 1, -99, -97 ), ( 2, 6, 11 ) )
  vector.print %before : vector<2x3xi8>
  // CHECK-NEXT: ( -97, 11 )
  vector.print %last : vector<2xi8>
  return
}

func.func @main() {
  %a = arith.constant dense<[[-100, 2, 3], [4, 5, 6]]> : vector<2x3xi8>
  %acc = arith.constant dense<1> : vector<2x2xi32>
  %v = arith.constant dense<[1.0e8, 1.0, -1.0e8, 1.0]> : vector<4xf32>
  call @products(%a, %acc) : (vector<2x3xi8>, vector<2x2xi32>) -> ()
  call @reductions(%v, %a) : (vector<4xf32>, vector<2x3xi8>) -> ()
  return
}
