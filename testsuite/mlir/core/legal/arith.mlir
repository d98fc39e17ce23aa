// RUN: sylvite opt %s | FileCheck %s
// RUN: sylvite opt %s | sylvite opt | FileCheck %s
// RUN: sylvite opt %s --mlir-print-op-generic | sylvite opt | FileCheck %s

// Every op of `arith` and `math`.

func.func @constants() {
  %0 = arith.constant -7 : i32
  %1 = arith.constant 0 : index
  %2 = arith.constant 0 : index
  %3 = arith.constant false
  %4 = arith.constant {test.hot} 2.5 : f64
  %5 = arith.constant dense<1> : vector<[4]xi8>
  %6 = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  return
}

func.func @integers(%a: i32, %v: vector<4xindex>, %t: tensor<?xi8>) {
  %0 = arith.addi %a, %a overflow<nsw, nuw> : i32
  %1 = arith.subi %v, %v overflow<none> : vector<4xindex>
  %2 = arith.muli %t, %t overflow<nuw> : tensor<?xi8>
  %3 = arith.shli %a, %a : i32
  %4 = arith.divsi %a, %a : i32
  %5 = arith.divui %a, %a : i32
  %6 = arith.ceildivsi %a, %a : i32
  %7 = arith.ceildivui %a, %a : i32
  %8 = arith.floordivsi %a, %a : i32
  %9 = arith.remsi %a, %a : i32
  %10 = arith.remui %a, %a : i32
  return
}

func.func @bits(%a: i16, %v: vector<i64>, %t: tensor<4xi8>, %u: tensor<?xi8>) {
  %0 = arith.andi %a, %a : i16
  %1 = arith.ori %v, %v : vector<i64>
  %2 = arith.xori %t, %t {test.hot} : tensor<4xi8>
  %3 = arith.shrsi %a, %a : i16
  %4 = arith.shrui %a, %a : i16
  %5 = arith.minsi %a, %a : i16
  %6 = arith.minui %a, %a : i16
  %7 = arith.maxsi %a, %a : i16
  %8 = arith.maxui %a, %a : i16
  %9:2 = arith.addui_extended %t, %t : tensor<4xi8>, tensor<4xi1>
  %10:2 = arith.mulsi_extended %a, %a : i16
  %11:2 = arith.mului_extended %v, %v : vector<i64>
  return
}

func.func @floats(%x: f32, %v: vector<2x[4]xf16>) {
  %0 = arith.addf %x, %x fastmath<fast> : f32
  %1 = arith.subf %v, %v fastmath<nnan, ninf> : vector<2x[4]xf16>
  %2 = arith.mulf %x, %x {fastmath = #arith.fastmath<contract>} : f32
  %3 = arith.divf %x, %x : f32
  %4 = arith.remf %x, %x : f32
  %5 = arith.minimumf %x, %x : f32
  %6 = arith.maximumf %x, %x : f32
  %7 = arith.minnumf %x, %x : f32
  %8 = arith.maxnumf %x, %x : f32
  %9 = arith.negf %x : f32
  return
}

func.func @casts(%a: i16, %x: f32, %v: vector<4xi32>, %m: memref<4xi32>, %t: tensor<2xf16>) {
  %0 = arith.extsi %a : i16 to i17
  %1 = arith.extui %v : vector<4xi32> to vector<4xi64>
  %2 = arith.trunci %a : i16 to i1
  %3 = arith.extf %t fastmath<none> : tensor<2xf16> to tensor<2xf32>
  %4 = arith.truncf %x downward fastmath<afn> : f32 to bf16
  %5 = arith.sitofp %a : i16 to f64
  %6 = arith.uitofp %v : vector<4xi32> to vector<4xf16>
  %7 = arith.fptosi %x : f32 to i8
  %8 = arith.fptoui %x : f32 to i64
  %9 = arith.index_cast %m : memref<4xi32> to memref<4xindex>
  %10 = arith.index_castui %a : i16 to index
  %11 = arith.bitcast %v : vector<4xi32> to vector<4xf32>
  return
}

func.func @choices(%a: index, %v: vector<4xf32>, %m: memref<f32>) {
  %0 = arith.cmpi ule, %a, %a : index
  %1 = arith.cmpi "ne", %a, %a : index
  %2 = arith.cmpf uno, %v, %v fastmath<nsz> : vector<4xf32>
  %3 = arith.cmpf true, %v, %v : vector<4xf32>
  %4 = arith.select %0, %v, %v : vector<4xf32>
  %5 = arith.select %2, %v, %v : vector<4xi1>, vector<4xf32>
  %6 = arith.select %1, %m, %m : memref<f32>
  return
}

func.func @powers(%x: f32, %v: vector<4xf64>, %a: i32, %n: vector<4xi8>) {
  %0 = math.powf %x, %x : f32
  %1 = math.fpowi %v, %n fastmath<afn> : vector<4xf64>, vector<4xi8>
  %2 = math.ipowi %a, %a : i32
  %3 = math.atan2 %x, %x : f32
  %4 = math.copysign %v, %v : vector<4xf64>
  %5 = math.fma %x, %x, %x fastmath<contract> : f32
  %6 = math.absi %n : vector<4xi8>
  %7 = math.ctpop %a : i32
  %8 = math.ctlz %a : i32
  %9 = math.cttz %a : i32
  return
}

func.func @functions(%x: f32) {
  %0 = math.absf %x : f32
  %1 = math.floor %x : f32
  %2 = math.ceil %x : f32
  %3 = math.round %x : f32
  %4 = math.roundeven %x : f32
  %5 = math.trunc %x : f32
  %6 = math.sqrt %x : f32
  %7 = math.rsqrt %x : f32
  %8 = math.cbrt %x : f32
  %9 = math.exp %x : f32
  %10 = math.exp2 %x : f32
  %11 = math.expm1 %x : f32
  %12 = math.log %x : f32
  %13 = math.log2 %x : f32
  %14 = math.log10 %x : f32
  %15 = math.log1p %x : f32
  %16 = math.sin %x : f32
  %17 = math.cos %x : f32
  %18 = math.tan %x : f32
  %19 = math.asin %x : f32
  %20 = math.acos %x : f32
  %21 = math.atan %x : f32
  %22 = math.sinh %x : f32
  %23 = math.cosh %x : f32
  %24 = math.tanh %x : f32
  %25 = math.asinh %x : f32
  %26 = math.acosh %x : f32
  %27 = math.atanh %x : f32
  %28 = math.erf %x : f32
  return
}

// CHECK: module {
// CHECK-NEXT: func.func @constants() {
// CHECK-NEXT: %c-7_i32 = arith.constant -7 : i32
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c0_0 = arith.constant 0 : index
// CHECK-NEXT: %false = arith.constant false
// CHECK-NEXT: %cst = arith.constant {test.hot} 2.500000e+00 : f64
// CHECK-NEXT: %cst_1 = arith.constant dense<1> : vector<[4]xi8>
// CHECK-NEXT: %cst_2 = arith.constant dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @integers(%arg0: i32, %arg1: vector<4xindex>, %arg2: tensor<?xi8>) {
// CHECK-NEXT: %0 = arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
// CHECK-NEXT: %1 = arith.subi %arg1, %arg1 : vector<4xindex>
// CHECK-NEXT: %2 = arith.muli %arg2, %arg2 overflow<nuw> : tensor<?xi8>
// CHECK-NEXT: %3 = arith.shli %arg0, %arg0 : i32
// CHECK-NEXT: %4 = arith.divsi %arg0, %arg0 : i32
// CHECK-NEXT: %5 = arith.divui %arg0, %arg0 : i32
// CHECK-NEXT: %6 = arith.ceildivsi %arg0, %arg0 : i32
// CHECK-NEXT: %7 = arith.ceildivui %arg0, %arg0 : i32
// CHECK-NEXT: %8 = arith.floordivsi %arg0, %arg0 : i32
// CHECK-NEXT: %9 = arith.remsi %arg0, %arg0 : i32
// CHECK-NEXT: %10 = arith.remui %arg0, %arg0 : i32
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @bits(%arg0: i16, %arg1: vector<i64>, %arg2: tensor<4xi8>, %arg3: tensor<?xi8>) {
// CHECK-NEXT: %0 = arith.andi %arg0, %arg0 : i16
// CHECK-NEXT: %1 = arith.ori %arg1, %arg1 : vector<i64>
// CHECK-NEXT: %2 = arith.xori %arg2, %arg2 {test.hot} : tensor<4xi8>
// CHECK-NEXT: %3 = arith.shrsi %arg0, %arg0 : i16
// CHECK-NEXT: %4 = arith.shrui %arg0, %arg0 : i16
// CHECK-NEXT: %5 = arith.minsi %arg0, %arg0 : i16
// CHECK-NEXT: %6 = arith.minui %arg0, %arg0 : i16
// CHECK-NEXT: %7 = arith.maxsi %arg0, %arg0 : i16
// CHECK-NEXT: %8 = arith.maxui %arg0, %arg0 : i16
// CHECK-NEXT: %sum, %overflow = arith.addui_extended %arg2, %arg2 : tensor<4xi8>, tensor<4xi1>
// CHECK-NEXT: %low, %high = arith.mulsi_extended %arg0, %arg0 : i16
// CHECK-NEXT: %low_0, %high_1 = arith.mului_extended %arg1, %arg1 : vector<i64>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @floats(%arg0: f32, %arg1: vector<2x[4]xf16>) {
// CHECK-NEXT: %0 = arith.addf %arg0, %arg0 fastmath<fast> : f32
// CHECK-NEXT: %1 = arith.subf %arg1, %arg1 fastmath<nnan,ninf> : vector<2x[4]xf16>
// CHECK-NEXT: %2 = arith.mulf %arg0, %arg0 fastmath<contract> : f32
// CHECK-NEXT: %3 = arith.divf %arg0, %arg0 : f32
// CHECK-NEXT: %4 = arith.remf %arg0, %arg0 : f32
// CHECK-NEXT: %5 = arith.minimumf %arg0, %arg0 : f32
// CHECK-NEXT: %6 = arith.maximumf %arg0, %arg0 : f32
// CHECK-NEXT: %7 = arith.minnumf %arg0, %arg0 : f32
// CHECK-NEXT: %8 = arith.maxnumf %arg0, %arg0 : f32
// CHECK-NEXT: %9 = arith.negf %arg0 : f32
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @casts(%arg0: i16, %arg1: f32, %arg2: vector<4xi32>, %arg3: memref<4xi32>, %arg4: tensor<2xf16>) {
// CHECK-NEXT: %0 = arith.extsi %arg0 : i16 to i17
// CHECK-NEXT: %1 = arith.extui %arg2 : vector<4xi32> to vector<4xi64>
// CHECK-NEXT: %2 = arith.trunci %arg0 : i16 to i1
// CHECK-NEXT: %3 = arith.extf %arg4 fastmath<none> : tensor<2xf16> to tensor<2xf32>
// CHECK-NEXT: %4 = arith.truncf %arg1 downward fastmath<afn> : f32 to bf16
// CHECK-NEXT: %5 = arith.sitofp %arg0 : i16 to f64
// CHECK-NEXT: %6 = arith.uitofp %arg2 : vector<4xi32> to vector<4xf16>
// CHECK-NEXT: %7 = arith.fptosi %arg1 : f32 to i8
// CHECK-NEXT: %8 = arith.fptoui %arg1 : f32 to i64
// CHECK-NEXT: %9 = arith.index_cast %arg3 : memref<4xi32> to memref<4xindex>
// CHECK-NEXT: %10 = arith.index_castui %arg0 : i16 to index
// CHECK-NEXT: %11 = arith.bitcast %arg2 : vector<4xi32> to vector<4xf32>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @choices(%arg0: index, %arg1: vector<4xf32>, %arg2: memref<f32>) {
// CHECK-NEXT: %0 = arith.cmpi ule, %arg0, %arg0 : index
// CHECK-NEXT: %1 = arith.cmpi ne, %arg0, %arg0 : index
// CHECK-NEXT: %2 = arith.cmpf uno, %arg1, %arg1 fastmath<nsz> : vector<4xf32>
// CHECK-NEXT: %3 = arith.cmpf true, %arg1, %arg1 : vector<4xf32>
// CHECK-NEXT: %4 = arith.select %0, %arg1, %arg1 : vector<4xf32>
// CHECK-NEXT: %5 = arith.select %2, %arg1, %arg1 : vector<4xi1>, vector<4xf32>
// CHECK-NEXT: %6 = arith.select %1, %arg2, %arg2 : memref<f32>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @powers(%arg0: f32, %arg1: vector<4xf64>, %arg2: i32, %arg3: vector<4xi8>) {
// CHECK-NEXT: %0 = math.powf %arg0, %arg0 : f32
// CHECK-NEXT: %1 = math.fpowi %arg1, %arg3 fastmath<afn> : vector<4xf64>, vector<4xi8>
// CHECK-NEXT: %2 = math.ipowi %arg2, %arg2 : i32
// CHECK-NEXT: %3 = math.atan2 %arg0, %arg0 : f32
// CHECK-NEXT: %4 = math.copysign %arg1, %arg1 : vector<4xf64>
// CHECK-NEXT: %5 = math.fma %arg0, %arg0, %arg0 fastmath<contract> : f32
// CHECK-NEXT: %6 = math.absi %arg3 : vector<4xi8>
// CHECK-NEXT: %7 = math.ctpop %arg2 : i32
// CHECK-NEXT: %8 = math.ctlz %arg2 : i32
// CHECK-NEXT: %9 = math.cttz %arg2 : i32
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @functions(%arg0: f32) {
// CHECK-NEXT: %0 = math.absf %arg0 : f32
// CHECK-NEXT: %1 = math.floor %arg0 : f32
// CHECK-NEXT: %2 = math.ceil %arg0 : f32
// CHECK-NEXT: %3 = math.round %arg0 : f32
// CHECK-NEXT: %4 = math.roundeven %arg0 : f32
// CHECK-NEXT: %5 = math.trunc %arg0 : f32
// CHECK-NEXT: %6 = math.sqrt %arg0 : f32
// CHECK-NEXT: %7 = math.rsqrt %arg0 : f32
// CHECK-NEXT: %8 = math.cbrt %arg0 : f32
// CHECK-NEXT: %9 = math.exp %arg0 : f32
// CHECK-NEXT: %10 = math.exp2 %arg0 : f32
// CHECK-NEXT: %11 = math.expm1 %arg0 : f32
// CHECK-NEXT: %12 = math.log %arg0 : f32
// CHECK-NEXT: %13 = math.log2 %arg0 : f32
// CHECK-NEXT: %14 = math.log10 %arg0 : f32
// CHECK-NEXT: %15 = math.log1p %arg0 : f32
// CHECK-NEXT: %16 = math.sin %arg0 : f32
// CHECK-NEXT: %17 = math.cos %arg0 : f32
// CHECK-NEXT: %18 = math.tan %arg0 : f32
// CHECK-NEXT: %19 = math.asin %arg0 : f32
// CHECK-NEXT: %20 = math.acos %arg0 : f32
// CHECK-NEXT: %21 = math.atan %arg0 : f32
// CHECK-NEXT: %22 = math.sinh %arg0 : f32
// CHECK-NEXT: %23 = math.cosh %arg0 : f32
// CHECK-NEXT: %24 = math.tanh %arg0 : f32
// CHECK-NEXT: %25 = math.asinh %arg0 : f32
// CHECK-NEXT: %26 = math.acosh %arg0 : f32
// CHECK-NEXT: %27 = math.atanh %arg0 : f32
// CHECK-NEXT: %28 = math.erf %arg0 : f32
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: }
