// RUN: sylvite opt %s --isolate-accumulators --promote-allocas --remove-dead-code | FileCheck %s

// CHECK-LABEL: @in_a_buffer
// CHECK: scf.if
// CHECK-NEXT: %[[FIRST:.*]] = vector.load
// CHECK-NEXT: %[[LAST:.*]] = scf.for {{.*}} iter_args(%{{.*}} = %[[FIRST]])
// CHECK-NEXT: vector.load
// CHECK-NEXT: arith.addf
// CHECK-NEXT: scf.yield
// CHECK: vector.store %[[LAST]]
func.func @in_a_buffer(%terms: memref<?xf32>, %sums: memref<?xf32>, %n: index) attributes {sylvite.distinct} {
  scf.for %i = %n to %n step %n {
    %term = vector.load %terms[%i] : memref<?xf32>, vector<4xf32>
    %old = vector.load %sums[%n] : memref<?xf32>, vector<4xf32>
    %new = arith.addf %old, %term : vector<4xf32>
    vector.store %new, %sums[%n] : memref<?xf32>, vector<4xf32>
  }
  return
}

// The loop may read the accumulator as a term.
// CHECK-LABEL: @also_read
// CHECK-NOT: iter_args
func.func @also_read(%memory: memref<?xf32>, %n: index) {
  scf.for %i = %n to %n step %n {
    %term = memref.load %memory[%i] : memref<?xf32>
    memref.store %term, %memory[%n] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @across_slots
// CHECK-NOT: memref.alloca
// CHECK: %[[HIGH:.*]] = scf.if
// CHECK: vector.shuffle %{{.*}}, %[[HIGH]] [1, 2]
func.func @across_slots(%a: vector<2xi32>, %b: vector<2xi32>, %condition: i1) -> vector<2xi32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %tile = memref.alloca() : memref<4xi32>
  vector.store %a, %tile[%zero] : memref<4xi32>, vector<2xi32>
  vector.store %a, %tile[%two] : memref<4xi32>, vector<2xi32>
  scf.if %condition {
    vector.store %b, %tile[%two] : memref<4xi32>, vector<2xi32>
  }
  %middle = vector.load %tile[%one] : memref<4xi32>, vector<2xi32>
  return %middle : vector<2xi32>
}

// CHECK-LABEL: @indexed
// CHECK: memref.alloca
func.func @indexed(%at: index) -> i32 {
  %table = memref.alloca() : memref<4xi32>
  %entry = memref.load %table[%at] : memref<4xi32>
  return %entry : i32
}
