// RUN: sylvite opt %s --number-values | FileCheck %s

// CHECK-LABEL: @commuted
// CHECK-NEXT: %[[SUM:.*]] = arith.addi
// CHECK-NEXT: return %[[SUM]], %[[SUM]]
func.func @commuted(%a: i32, %b: i32) -> (i32, i32) {
  %first = arith.addi %a, %b : i32
  %second = arith.addi %b, %a : i32
  return %first, %second : i32, i32
}

// A store to the next element spoils nothing, and what it stored needs no load.
// CHECK-LABEL: @neighbours
// CHECK: %[[LOADED:.*]] = memref.load
// CHECK-NEXT: memref.store %[[STORED:[a-z0-9]*]],
// CHECK-NEXT: return %[[LOADED]], %[[STORED]]
func.func @neighbours(%memory: memref<?xi32>, %at: index, %value: i32) -> (i32, i32) {
  %one = arith.constant 1 : index
  %next = arith.addi %at, %one : index
  %before = memref.load %memory[%at] : memref<?xi32>
  memref.store %value, %memory[%next] : memref<?xi32>
  %after = memref.load %memory[%at] : memref<?xi32>
  %stored = memref.load %memory[%next] : memref<?xi32>
  return %after, %stored : i32, i32
}

// CHECK-LABEL: @may_alias
// CHECK: memref.store
// CHECK-NEXT: memref.load
func.func @may_alias(%a: memref<?xi32>, %b: memref<?xi32>, %at: index, %value: i32) -> i32 {
  %before = memref.load %a[%at] : memref<?xi32>
  memref.store %value, %b[%at] : memref<?xi32>
  %after = memref.load %a[%at] : memref<?xi32>
  return %after : i32
}

// CHECK-LABEL: @distinct
// CHECK: memref.store
// CHECK-NEXT: return
func.func @distinct(%a: memref<?xi32>, %b: memref<?xi32>, %at: index, %value: i32) -> i32 attributes {sylvite.distinct} {
  %before = memref.load %a[%at] : memref<?xi32>
  memref.store %value, %b[%at] : memref<?xi32>
  %after = memref.load %a[%at] : memref<?xi32>
  return %after : i32
}

// CHECK-LABEL: @written_later_in_the_loop
// CHECK: scf.for
// CHECK-NEXT: memref.load
func.func @written_later_in_the_loop(%memory: memref<?xi32>, %at: index) {
  %before = memref.load %memory[%at] : memref<?xi32>
  scf.for %i = %at to %at step %at {
    %inside = memref.load %memory[%at] : memref<?xi32>
    memref.store %inside, %memory[%i] : memref<?xi32>
  }
  return
}

// A gather is repeated only after a write to its memory.
// CHECK-LABEL: @gathers
// CHECK: %[[FIRST:.*]] = vector.gather
// CHECK-NEXT: memref.store
// CHECK-NEXT: memref.store
// CHECK-NEXT: %[[LAST:.*]] = vector.gather
// CHECK-NEXT: return %[[FIRST]], %[[FIRST]], %[[LAST]]
func.func @gathers(%a: memref<?xi32>, %b: memref<?xi32>, %at: index, %value: i32, %offsets: vector<8xi32>, %mask: vector<8xi1>)
    -> (vector<8xi32>, vector<8xi32>, vector<8xi32>) attributes {sylvite.distinct} {
  %first = vector.gather %a[%at] [%offsets], %mask, %offsets : memref<?xi32>, vector<8xi32>, vector<8xi1>, vector<8xi32> into vector<8xi32>
  memref.store %value, %b[%at] : memref<?xi32>
  %same = vector.gather %a[%at] [%offsets], %mask, %offsets : memref<?xi32>, vector<8xi32>, vector<8xi1>, vector<8xi32> into vector<8xi32>
  memref.store %value, %a[%at] : memref<?xi32>
  %last = vector.gather %a[%at] [%offsets], %mask, %offsets : memref<?xi32>, vector<8xi32>, vector<8xi1>, vector<8xi32> into vector<8xi32>
  return %first, %same, %last : vector<8xi32>, vector<8xi32>, vector<8xi32>
}
