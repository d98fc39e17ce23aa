// A fixed-point op stays where the machine has it, and is written out where it does not.
// RUN: sylvite opt %s --target aarch64-unknown-linux-gnu --simplify --narrow-integers --legalize-operations \
// RUN:     --legalize-vectors --number-values --remove-dead-code -o %t
// RUN: FileCheck %s <%t
// RUN: sylvite opt %t --vector-bytes 0 --all-passes | FileCheck %s --check-prefix NONE --implicit-check-not sylvite.

// NONE: @bytes

// CHECK-LABEL: @bytes
// CHECK-NEXT: sylvite.avg_ceil %arg0, %arg1 : vector<16xi8>
// CHECK-NEXT: return
func.func @bytes(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %one = arith.constant dense<1> : vector<16xi16>
  %wide_a = arith.extui %a : vector<16xi8> to vector<16xi16>
  %wide_b = arith.extui %b : vector<16xi8> to vector<16xi16>
  %sum = arith.addi %wide_a, %wide_b : vector<16xi16>
  %rounded = arith.addi %one, %sum : vector<16xi16>
  %half = arith.shrsi %rounded, %one : vector<16xi16>
  %mean = arith.trunci %half : vector<16xi16> to vector<16xi8>
  return %mean : vector<16xi8>
}

// CHECK-LABEL: @words
// CHECK-NEXT: %[[ABOVE:.*]] = arith.maxui %arg0, %arg1 : vector<4xi32>
// CHECK-NEXT: arith.subi %[[ABOVE]], %arg1
func.func @words(%a: vector<4xi32>, %b: vector<4xi32>) -> vector<4xi32> {
  %zero = arith.constant dense<0> : vector<4xi64>
  %wide_a = arith.extui %a : vector<4xi32> to vector<4xi64>
  %wide_b = arith.extui %b : vector<4xi32> to vector<4xi64>
  %difference = arith.subi %wide_a, %wide_b : vector<4xi64>
  %clamped = arith.maxsi %difference, %zero : vector<4xi64>
  %result = arith.trunci %clamped : vector<4xi64> to vector<4xi32>
  return %result : vector<4xi32>
}

// The narrowing does the clamps.
// CHECK-LABEL: @clamped
// CHECK-NEXT: sylvite.packsi %arg0, %arg1
// CHECK-NEXT: sylvite.packsi %arg2, %arg3
// CHECK-NEXT: sylvite.packui
// CHECK-NEXT: return
func.func @clamped(%a: vector<16xi32>) -> vector<16xi8> {
  %least = arith.constant dense<0> : vector<16xi32>
  %greatest = arith.constant dense<255> : vector<16xi32>
  %above = arith.maxsi %a, %least : vector<16xi32>
  %clamped = arith.minsi %above, %greatest : vector<16xi32>
  %result = arith.trunci %clamped : vector<16xi32> to vector<16xi8>
  return %result : vector<16xi8>
}
