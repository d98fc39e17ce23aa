// RUN: sylvite opt %s --target x86_64-unknown-linux-gnu --legalize-vectors --number-values --remove-dead-code | FileCheck %s
// RUN: sylvite opt %s --target x86_64-unknown-linux-gnu --vector-bytes 32 --legalize-vectors | FileCheck %s --check-prefix WIDE
// RUN: sylvite opt %s --target riscv64gc-unknown-linux-gnu --legalize-vectors | FileCheck %s --check-prefix NONE

// NONE-NOT: vector
// NONE: arith.addf %{{.*}} : f32
// NONE-NOT: vector

// CHECK-LABEL: @seven_lanes(%{{.*}}: vector<4xf32>, %{{.*}}: vector<2xf32>, %{{.*}}: f32) -> (vector<4xf32>, vector<2xf32>, f32)
// CHECK-NEXT: arith.addf {{.*}} : vector<4xf32>
// CHECK-NEXT: arith.addf {{.*}} : vector<2xf32>
// CHECK-NEXT: arith.addf {{.*}} : f32
func.func @seven_lanes(%a: vector<7xf32>) -> vector<7xf32> {
  %sum = arith.addf %a, %a : vector<7xf32>
  return %sum : vector<7xf32>
}

// A load is cut so that each piece extends straight from memory.
// CHECK-LABEL: @extend
// CHECK-COUNT-4: vector.load {{.*}} vector<4xi8>
// CHECK-COUNT-4: arith.extui {{.*}} : vector<4xi8> to vector<4xi32>
// WIDE-LABEL: @extend
// WIDE-COUNT-2: arith.extui {{.*}} : vector<8xi8> to vector<8xi32>
func.func @extend(%memory: memref<?xi8>, %at: index) -> vector<16xi32> {
  %bytes = vector.load %memory[%at] : memref<?xi8>, vector<16xi8>
  %wide = arith.extui %bytes : vector<16xi8> to vector<16xi32>
  return %wide : vector<16xi32>
}

// A mask travels as integers, and is narrowed to the lanes that it selects.
// CHECK-LABEL: @mask
// CHECK: arith.cmpf olt, {{.*}} : vector<4xf32>
// CHECK: arith.extsi {{.*}} : vector<4xi1> to vector<4xi32>
// CHECK: sylvite.packsi {{.*}} -> vector<8xi16>
// CHECK: arith.select {{.*}} : vector<8xi1>, vector<8xi16>
func.func @mask(%a: vector<8xf32>, %b: vector<8xf32>, %c: vector<8xi16>, %d: vector<8xi16>) -> vector<8xi16> {
  %less = arith.cmpf olt, %a, %b : vector<8xf32>
  %chosen = arith.select %less, %c, %d : vector<8xi1>, vector<8xi16>
  return %chosen : vector<8xi16>
}

// What the machine lacks is done in wider lanes, or else one lane at a time.
// CHECK-LABEL: @lacking
// CHECK-COUNT-2: arith.muli {{.*}} : vector<8xi16>
// CHECK-COUNT-16: arith.divui {{.*}} : i8
func.func @lacking(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %product = arith.muli %a, %b : vector<16xi8>
  %quotient = arith.divui %product, %b : vector<16xi8>
  return %quotient : vector<16xi8>
}

// CHECK-LABEL: @carried
// CHECK: scf.for {{.*}} -> (vector<4xi32>, vector<4xi32>)
func.func @carried(%start: vector<8xi32>, %count: index) -> vector<8xi32> {
  %end = scf.for %i = %count to %count step %count iter_args(%value = %start) -> vector<8xi32> {
    %twice = arith.addi %value, %value : vector<8xi32>
    scf.yield %twice : vector<8xi32>
  }
  return %end : vector<8xi32>
}
