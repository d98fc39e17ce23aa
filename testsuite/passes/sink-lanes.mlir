// RUN: sylvite opt %s --sink-lanes | FileCheck %s

// CHECK-LABEL: @lanes_wait_for_their_vector
// CHECK-NEXT:  memref.load
// CHECK-NEXT:  vector.from_elements
// CHECK-NEXT:  memref.load
// CHECK-NEXT:  vector.from_elements
func.func @lanes_wait_for_their_vector(%table: memref<?xi32>, %i: index, %j: index) -> (vector<2xi32>, vector<2xi32>) {
  %a = memref.load %table[%i] : memref<?xi32>
  %b = memref.load %table[%j] : memref<?xi32>
  %first = vector.from_elements %a, %a : vector<2xi32>
  %second = vector.from_elements %b, %a : vector<2xi32>
  return %first, %second : vector<2xi32>, vector<2xi32>
}

// CHECK-LABEL: @no_load_passes_a_store
// CHECK-NEXT:  memref.load
// CHECK-NEXT:  memref.store
// CHECK-NEXT:  vector.from_elements
func.func @no_load_passes_a_store(%table: memref<?xi32>, %i: index, %new: i32) -> vector<2xi32> {
  %old = memref.load %table[%i] : memref<?xi32>
  memref.store %new, %table[%i] : memref<?xi32>
  %both = vector.from_elements %old, %new : vector<2xi32>
  return %both : vector<2xi32>
}
