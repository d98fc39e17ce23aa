// RUN: sylvite run %s | FileCheck %s --match-full-lines
// Loops, tests, subscripts and digits, on negative numbers too.

func.func @main() {
  %m = memref.alloca() : memref<8xindex>
  %zero = arith.constant 0 : index
  %low = arith.constant -7 : index
  %six = arith.constant 6 : index
  affine.for %i = 0 to 8 {
    %square = arith.muli %i, %i : index
    affine.store %square, %m[7 - %i] : memref<8xindex>
  }
  // CHECK: ( 36, 25, 16, 9 )
  %row = affine.vector_load %m[1] : memref<8xindex>, vector<4xindex>
  vector.print %row : vector<4xindex>
  // The counter takes 1, 3 and 5.
  // CHECK-NEXT: 56
  %sum = affine.for %i = max affine_map<()[s] -> (s, 1)>()[%low] to min affine_map<()[s] -> (s, 8)>()[%six] step 2 iter_args(%a = %zero) -> index {
    %v = affine.load %m[%i] : memref<8xindex>
    %b = arith.addi %a, %v : index
    affine.yield %b : index
  }
  vector.print %sum : index
  // -7 mod 4 is 1, floordiv is -2 and ceildiv is -1.
  // CHECK-NEXT: 79
  %mixed = affine.apply affine_map<(d) -> ((d mod 4) * 100 + (d floordiv 4) * 10 + d ceildiv 4)>(%low)
  vector.print %mixed : index
  // CHECK-NEXT: 0
  // CHECK-NEXT: 6
  // CHECK-NEXT: 0
  affine.for %i = 1 to 4 {
    %picked = affine.if affine_set<(d) : (d mod 2 == 0, d - 1 >= 0)>(%i) -> index {
      affine.yield %six : index
    } else {
      affine.yield %zero : index
    }
    vector.print %picked : index
  }
  // CHECK-NEXT: 140
  // CHECK-NEXT: 61
  %both:2 = affine.parallel (%i, %j) = (0, 0) to (2, min(4, 9)) reduce ("addi", "ori") -> (i64, i64) {
    %v = affine.load %m[%i * 4 + %j] : memref<8xindex>
    %w = arith.index_cast %v : index to i64
    affine.yield %w, %w : i64, i64
  }
  vector.print %both#0 : i64
  vector.print %both#1 : i64
  // CHECK-NEXT: ( 2, 1, 1 )
  // CHECK-NEXT: 79
  %digits:3 = affine.delinearize_index %mixed into (%six, 6) : index, index, index
  %shown = vector.from_elements %digits#0, %digits#1, %digits#2 : vector<3xindex>
  vector.print %shown : vector<3xindex>
  %back = affine.linearize_index [%digits#0, %digits#1, %digits#2] by (3, %six, 6) : index
  vector.print %back : index
  return
}
