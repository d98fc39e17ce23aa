// RUN: sylvite opt %s | FileCheck %s
// RUN: sylvite opt %s | sylvite opt | FileCheck %s
// RUN: sylvite opt %s --mlir-print-op-generic | sylvite opt | FileCheck %s

// The builtin types and attributes, locations, and the names of values.

!pixel = vector<4xui8>
#tiles = affine_map<(i, j)[n] -> (i floordiv 4, j mod n)>
#somewhere = loc("kernel.c":3:9)

func.func private @scalars(i1, i0, si7, ui64, i1000, index, none, bf16, f16, tf32, f32, f64, f80, f128)
func.func private @small_floats(f8E5M2, f8E4M3, f8E4M3FN, f8E5M2FNUZ, f8E4M3FNUZ, f8E4M3B11FNUZ, f8E3M4, f8E8M0FNU, f6E2M3FN, f6E3M2FN, f4E2M1FN)
func.func private @vectors(vector<f32>, vector<2 x 3 x i1>, vector<[4]xindex>, vector<2x[4]x[8]xf16>, !pixel)
func.func private @tensors(tensor<f32>, tensor<*xi8>, tensor<?x0x4xcomplex<f32>>, tensor<0xf32>, tensor<4xvector<2xi8>, "packed">)
func.func private @layouts(memref<4x?xf32, strided<[?, -1], offset: ?>>, memref<f32, strided<[], offset: 3>>, memref<8x8xf32, #tiles>, memref<4xf32, affine_map<(i) -> (i)>>)
func.func private @spaces(memref<4xf32, 0>, memref<4xf32, 3>, memref<*xf32, 1 : i32>, memref<2xmemref<f32>, "fast">, memref<4xf32, strided<[2]>, #gpu.address_space<workgroup>>)
func.func private @composites(tuple<>, tuple<i32, tuple<f32>>, complex<i8>, () -> (), (i32) -> (() -> i32)) -> ((i1) -> i1)
func.func private @"name with \22quotes\22 \F0"(i32 {test.small}, f32) -> (i1 {test.flag = false}) attributes {note = "x"}

func.func @attributes() {
  "test.integers"() {a = 0, b = -1 : i8, c = 255 : i8, d = 255 : ui8, e = 0x7f : si8, f = true, g = 1 : i1, h = 18446744073709551615 : ui64, i = -170141183460469231731687303715884105728 : i128, j = 4 : index, k = 1 : ui1} : () -> ()
  "test.wide"() {a = 340282366920938463463374607431768211456 : i200, b = -3 : i200} : () -> ()
  "test.floats"() {a = 1.0, b = -0.0 : f32, c = 0.1 : f32, d = 0.123456789 : f32, e = 3.40282347e38 : f32, f = 1.0e-310, g = 0x7FC00000 : f32, h = 16777217.0, i = 2. : f16, j = 1.0e10 : f16} : () -> ()
  "test.other_floats"() {a = 0.3 : bf16, b = 1.5 : f8E4M3FN, c = 1.0 : f80, d = 0.5 : f128, e = 3.0 : f4E2M1FN, f = 0x7F : f8E4M3FN, g = 1.234567e-5 : f32, h = 1234.5678} : () -> ()
  "test.strings"() {a = "", b = "tab\t\"quote\"\\ \0A é", c = "typed" : i32, "odd name" = unit, bare} : () -> ()
  "test.nested"() {a = [], b = [1, 2.0, [3 : i8], {x = i32}], c = @outer::@"in ner"::@leaf, d = () -> i32, e = {}} : () -> ()
  "test.arrays"() {a = array<i32>, b = array<i1: true, false>, c = array<i8: -128, 127>, d = array<f32: 1.5, -2.0>, e = array<i64: 9223372036854775807>, f = array<f64: 0x7FF0000000000000>} : () -> ()
  "test.dense"() {a = dense<1> : tensor<2x2xi32>, b = dense<[[1, 2], [3, -4]]> : tensor<2x2xi8>, c = dense<[true, false]> : vector<2xi1>, d = dense<> : tensor<0xf32>, e = dense<[0.5, 0.5]> : vector<2xf16>, f = dense<[255, 0]> : tensor<2xui8>} : () -> ()
  "test.other_dense"() {a = dense<"0x01000200"> : tensor<2xi16>, b = dense<(1, 2)> : tensor<complex<i32>>, c = dense<["a", "b"]> : tensor<2x!llvm.ptr>, d = dense<7> : vector<index>, e = dense<"0x05"> : tensor<3xi1>} : () -> ()
  "test.sparse"() {a = sparse<[[0, 1], [2, 3]], [5, 6]> : tensor<3x4xi32>, b = sparse<> : tensor<4xi32>} : () -> ()
  "test.affine"() {a = affine_map<() -> ()>, b = affine_map<(i, j)[n] -> (2 + i, j * 0, 3 * n * i, i - j - 1, -i, i + i, (i * 8) floordiv 4, 7 mod 4, i ceildiv 1, i - 2 * j, n + i)>} : () -> ()
  "test.sets"() {a = affine_set<(i)[n] : (i >= 0, n - i - 1 >= 0, i mod 2 == 0)>, b = affine_set<(i) : (i <= 4)>, c = affine_set<() : ()>} : () -> ()
  "test.foreign"() {a = #test.thing<[1, "a>"], (x) -> y>, b = #test<"raw">, c = !test.handle<4 x ?>, d = distinct[0]<1 : i32>, e = strided<[1]>} : () -> ()
  return
}

func.func @locations(%x: i32 loc("x")) {
  "test.op"() : () -> () loc(unknown)
  "test.op"() : () -> () loc("file":1:2 to 3:4)
  "test.op"() : () -> () loc(callsite("inner"("file":1:2) at fused<"why">["a", #somewhere]))
  return loc(#later)
} loc(#somewhere)

func.func @names() -> i32 {
  %pair:2, %last = "test.three"() <{kept = 1}> : () -> (i32, i32, f32)
  "test.graph"() ({
    "test.use"(%defined_later, %last) : (i32, f32) -> ()
    %defined_later = "test.value"() : () -> i32
  }, {
  ^entry(%a-b.c$: i8):
  }, {}) : () -> ()
  cf.br ^second
^third:
  return %sum : i32
^unreachable:
  %self = arith.addi %self, %sum : i32
  cf.br ^third
^second:
  %sum = arith.addi %pair#0, %pair#1 : i32
  cf.br ^third
}

module @inner attributes {test.level = 2} {
  %early = arith.addi %late, %late : i8
  %late = arith.constant 1 : i8
  %cast:2 = unrealized_conversion_cast %late : i8 to f32, i1
  func.func nested @attributes()
}

#later = loc("kernel.c":9:1)

// CHECK: #map = affine_map<(d0, d1)[s0] -> (d0 floordiv 4, d1 mod s0)>
// CHECK-NEXT: #map1 = affine_map<() -> ()>
// CHECK-NEXT: #map2 = affine_map<(d0, d1)[s0] -> (d0 + 2, 0, d0 * (s0 * 3), d0 - d1 - 1, -d0, d0 * 2, d0 * 2, 3, d0, d0 - d1 * 2, d0 + s0)>
// CHECK-NEXT: #set = affine_set<(d0)[s0] : (d0 >= 0, -d0 + s0 - 1 >= 0, d0 mod 2 == 0)>
// CHECK-NEXT: #set1 = affine_set<(d0) : (-d0 + 4 >= 0)>
// CHECK-NEXT: #set2 = affine_set<() : (0 == 0)>
// CHECK-NEXT: module {
// CHECK-NEXT: func.func private @scalars(i1, i0, si7, ui64, i1000, index, none, bf16, f16, tf32, f32, f64, f80, f128)
// CHECK-NEXT: func.func private @small_floats(f8E5M2, f8E4M3, f8E4M3FN, f8E5M2FNUZ, f8E4M3FNUZ, f8E4M3B11FNUZ, f8E3M4, f8E8M0FNU, f6E2M3FN, f6E3M2FN, f4E2M1FN)
// CHECK-NEXT: func.func private @vectors(vector<f32>, vector<2x3xi1>, vector<[4]xindex>, vector<2x[4]x[8]xf16>, vector<4xui8>)
// CHECK-NEXT: func.func private @tensors(tensor<f32>, tensor<*xi8>, tensor<?x0x4xcomplex<f32>>, tensor<0xf32>, tensor<4xvector<2xi8>, "packed">)
// CHECK-NEXT: func.func private @layouts(memref<4x?xf32, strided<[?, -1], offset: ?>>, memref<f32, strided<[], offset: 3>>, memref<8x8xf32, #map>, memref<4xf32>)
// CHECK-NEXT: func.func private @spaces(memref<4xf32>, memref<4xf32, 3>, memref<*xf32, 1 : i32>, memref<2xmemref<f32>, "fast">, memref<4xf32, strided<[2]>, #gpu.address_space<workgroup>>)
// CHECK-NEXT: func.func private @composites(tuple<>, tuple<i32, tuple<f32>>, complex<i8>, () -> (), (i32) -> (() -> i32)) -> ((i1) -> i1)
// CHECK-NEXT: func.func private @"name with \22quotes\22 \F0"(i32 {test.small}, f32) -> (i1 {test.flag = false}) attributes {note = "x"}
// CHECK-NEXT: func.func @attributes() {
// CHECK-NEXT: "test.integers"() {a = 0 : i64, b = -1 : i8, c = -1 : i8, d = 255 : ui8, e = 127 : si8, f = true, g = true, h = 18446744073709551615 : ui64, i = -170141183460469231731687303715884105728 : i128, j = 4 : index, k = 1 : ui1} : () -> ()
// CHECK-NEXT: "test.wide"() {a = 340282366920938463463374607431768211456 : i200, b = -3 : i200} : () -> ()
// CHECK-NEXT: "test.floats"() {a = 1.000000e+00 : f64, b = -0.000000e+00 : f32, c = 1.000000e-01 : f32, d = 0.123456791 : f32, e = 3.40282347E+38 : f32, f = 1.000000e-310 : f64, g = 0x7FC00000 : f32, h = 0x4170000010000000 : f64, i = 2.000000e+00 : f16, j = 0x7C00 : f16} : () -> ()
// CHECK-NEXT: "test.other_floats"() {a = 3.007810e-01 : bf16, b = 1.500000e+00 : f8E4M3FN, c = 1.000000e+00 : f80, d = 5.000000e-01 : f128, e = 3.000000e+00 : f4E2M1FN, f = 0x7F : f8E4M3FN, g = 1.23456703E-5 : f32, h = 1234.5678 : f64} : () -> ()
// CHECK-NEXT: "test.strings"() {a = "", b = "tab\09\22quote\22\\ \0A \C3\A9", bare, c = "typed" : i32, "odd name"} : () -> ()
// CHECK-NEXT: "test.nested"() {a = [], b = [1, 2.000000e+00, [3 : i8], {x = i32}], c = @outer::@"in ner"::@leaf, d = () -> i32, e = {}} : () -> ()
// CHECK-NEXT: "test.arrays"() {a = array<i32>, b = array<i1: true, false>, c = array<i8: -128, 127>, d = array<f32: 1.500000e+00, -2.000000e+00>, e = array<i64: 9223372036854775807>, f = array<f64: 0x7FF0000000000000>} : () -> ()
// CHECK-NEXT{LITERAL}: "test.dense"() {a = dense<1> : tensor<2x2xi32>, b = dense<[[1, 2], [3, -4]]> : tensor<2x2xi8>, c = dense<[true, false]> : vector<2xi1>, d = dense<> : tensor<0xf32>, e = dense<5.000000e-01> : vector<2xf16>, f = dense<[255, 0]> : tensor<2xui8>} : () -> ()
// CHECK-NEXT: "test.other_dense"() {a = dense<[1, 2]> : tensor<2xi16>, b = dense<(1,2)> : tensor<complex<i32>>, c = dense<["a", "b"]> : tensor<2x!llvm.ptr>, d = dense<7> : vector<index>, e = dense<[true, false, true]> : tensor<3xi1>} : () -> ()
// CHECK-NEXT{LITERAL}: "test.sparse"() {a = sparse<[[0, 1], [2, 3]], [5, 6]> : tensor<3x4xi32>, b = sparse<> : tensor<4xi32>} : () -> ()
// CHECK-NEXT: "test.affine"() {a = #map1, b = #map2} : () -> ()
// CHECK-NEXT: "test.sets"() {a = #set, b = #set1, c = #set2} : () -> ()
// CHECK-NEXT: "test.foreign"() {a = #test.thing<[1, "a>"], (x) -> y>, b = #test<"raw">, c = !test.handle<4 x ?>, d = distinct[0]<1 : i32>, e = strided<[1]>} : () -> ()
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @locations(%arg0: i32) {
// CHECK-NEXT: "test.op"() : () -> ()
// CHECK-NEXT: "test.op"() : () -> ()
// CHECK-NEXT: "test.op"() : () -> ()
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @names() -> i32 {
// CHECK-NEXT: %0:3 = "test.three"() <{kept = 1 : i64}> : () -> (i32, i32, f32)
// CHECK-NEXT: "test.graph"() ({
// CHECK-NEXT: "test.use"(%3, %0#2) : (i32, f32) -> ()
// CHECK-NEXT: %3 = "test.value"() : () -> i32
// CHECK-NEXT: }, {
// CHECK-NEXT: ^bb0(%arg0: i8):
// CHECK-NEXT: }, {
// CHECK-NEXT: }) : () -> ()
// CHECK-NEXT: cf.br ^bb3
// CHECK-NEXT: ^bb1:  // 2 preds: ^bb2, ^bb3
// CHECK-NEXT: return %2 : i32
// CHECK-NEXT: ^bb2:  // no predecessors
// CHECK-NEXT: %1 = arith.addi %1, %2 : i32
// CHECK-NEXT: cf.br ^bb1
// CHECK-NEXT: ^bb3:  // pred: ^bb0
// CHECK-NEXT: %2 = arith.addi %0#0, %0#1 : i32
// CHECK-NEXT: cf.br ^bb1
// CHECK-NEXT: }
// CHECK-NEXT: module @inner attributes {test.level = 2 : i64} {
// CHECK-NEXT: %0 = arith.addi %c1_i8, %c1_i8 : i8
// CHECK-NEXT: %c1_i8 = arith.constant 1 : i8
// CHECK-NEXT: %1:2 = unrealized_conversion_cast %c1_i8 : i8 to f32, i1
// CHECK-NEXT: func.func nested @attributes()
// CHECK-NEXT: }
// CHECK-NEXT: }
