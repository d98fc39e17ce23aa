// RUN: sylvite opt %s --target aarch64-apple-darwin --emulate-half --expand-math --simplify --narrow-integers \
// RUN:     --divide-by-constants --expand-arith --contract-fma --remove-dead-code | FileCheck %s
// RUN: sylvite opt %s --all-passes --mlir-timing 2>&1 >%t | FileCheck %s --check-prefix TIME

// TIME: ms outline-parallel
// TIME: ms legalize-vectors

// CHECK-LABEL: @third
// CHECK: arith.constant dense<-21845>
// CHECK-NEXT: arith.mului_extended
// CHECK-NOT: arith.divui
func.func @third(%a: vector<8xi16>) -> vector<8xi16> {
  %three = arith.constant dense<3> : vector<8xi16>
  %quotient = arith.divui %a, %three : vector<8xi16>
  return %quotient : vector<8xi16>
}

// The lower clamp is needless, and the rest never leaves bytes.
// CHECK-LABEL: @saturating_sum
// CHECK-NOT: xi32>
// CHECK: sylvite.sat_addui %arg0, %arg1 : vector<16xi8>
// CHECK-NEXT: return
func.func @saturating_sum(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %least = arith.constant dense<0> : vector<16xi32>
  %greatest = arith.constant dense<255> : vector<16xi32>
  %wide_a = arith.extui %a : vector<16xi8> to vector<16xi32>
  %wide_b = arith.extui %b : vector<16xi8> to vector<16xi32>
  %sum = arith.addi %wide_a, %wide_b : vector<16xi32>
  %above = arith.maxsi %least, %sum : vector<16xi32>
  %clamped = arith.minsi %above, %greatest : vector<16xi32>
  %result = arith.trunci %clamped : vector<16xi32> to vector<16xi8>
  return %result : vector<16xi8>
}

// CHECK-LABEL: @narrow_product
// CHECK: arith.muli {{.*}} : vector<16xi16>
// CHECK: arith.shrui {{.*}} : vector<16xi16>
func.func @narrow_product(%a: vector<16xi8>) -> vector<16xi8> {
  %seven = arith.constant dense<7> : vector<16xi32>
  %wide = arith.extui %a : vector<16xi8> to vector<16xi32>
  %square = arith.muli %wide, %wide : vector<16xi32>
  %scaled = arith.shrsi %square, %seven : vector<16xi32>
  %result = arith.trunci %scaled : vector<16xi32> to vector<16xi8>
  return %result : vector<16xi8>
}

// CHECK-LABEL: @only_where_allowed
// CHECK: math.fma
// CHECK-NEXT: arith.addf
func.func @only_where_allowed(%a: f32, %b: f32) -> (f32, f32) {
  %product = arith.mulf %a, %b fastmath<contract> : f32
  %loose = arith.addf %product, %a fastmath<fast> : f32
  %strict = arith.addf %product, %b : f32
  return %loose, %strict : f32, f32
}

// CHECK-LABEL: @expanded
// CHECK-NOT: math.exp
// CHECK-NOT: arith.maximumf
// CHECK: arith.bitcast {{.*}} : i16 to f16
func.func @expanded(%a: f16) -> f16 {
  %power = math.exp %a : f16
  %greater = arith.maximumf %power, %a : f16
  return %greater : f16
}
