// RUN: sylvite opt %s --mlir-version 22 --mlir-print-local-scope | FileCheck %s
// RUN: sylvite opt %s --mlir-version 22 --mlir-print-op-generic | sylvite opt --mlir-version 22 --mlir-print-local-scope | FileCheck %s
// RUN: sylvite opt %s --mlir-version 22 | sylvite opt --mlir-version 22 --mlir-print-local-scope | FileCheck %s

// What MLIR 22 has gained outside `vector` and `omp`, and the `index` and `ub` dialects.

// CHECK-LABEL: @flags(
// CHECK: arith.divsi %arg0, %arg0 exact : i32
// CHECK: arith.shrui %arg0, %arg0 exact : i32
// CHECK: arith.trunci %arg0 overflow<nsw> : i32 to i8
func.func @flags(%j: i32) {
  %a = arith.divsi %j, %j exact : i32
  %b = arith.shrui %j, %j exact : i32
  %d = arith.trunci %j overflow<nsw> : i32 to i8
  return
}

// CHECK-LABEL: @scaling(
// CHECK: arith.scaling_extf %arg1, %arg1 : f16, f16 to f32
// CHECK: arith.scaling_truncf %arg0, %arg0 toward_zero : f32, f32 to f16
func.func @scaling(%s: f32, %h: f16) {
  %a = arith.scaling_extf %h, %h : f16, f16 to f32
  %b = arith.scaling_truncf %s, %s toward_zero : f32, f32 to f16
  return
}

// CHECK-LABEL: @math(
// CHECK: math.sincos %arg1 : f32
// CHECK: math.clampf %arg1 to [%sin, %cos] : f32
// CHECK: math.isnan %arg0 : vector<4xf32>
// CHECK: math.erfc %arg1 : f32
func.func @math(%v: vector<4xf32>, %s: f32) {
  %a, %b = math.sincos %s : f32
  %d = math.clampf %s to [%a, %b] : f32
  %e = math.isnan %v : vector<4xf32>
  %f = math.erfc %s : f32
  return
}

// CHECK-LABEL: @weights(
// CHECK: cf.cond_br %arg0 weights([7, 1]), ^bb1, ^bb1
func.func @weights(%c: i1) {
  cf.cond_br %c weights([7, 1]), ^end, ^end
^end:
  return
}

// CHECK-LABEL: @loops(
// CHECK: scf.for unsigned %arg1 = %arg0 to %arg0 step %arg0  : i32 {
// CHECK: scf.execute_region no_inline {
// CHECK: scf.yield
func.func @loops(%j: i32) {
  scf.for unsigned %a = %j to %j step %j : i32 {
  }
  scf.execute_region no_inline {
    scf.yield
  }
  return
}

// CHECK-LABEL: @promises(
// CHECK: memref.assume_alignment %arg0, 32 : memref<8xf32>
// CHECK: memref.distinct_objects %assume_align, %arg1 : memref<8xf32>, memref<8xf32, strided<[2]>>
func.func @promises(%m: memref<8xf32>, %ms: memref<8xf32, strided<[2]>>) {
  %a = memref.assume_alignment %m, 32 : memref<8xf32>
  %b:2 = memref.distinct_objects %a, %ms : memref<8xf32>, memref<8xf32, strided<[2]>>
  return
}

// CHECK-LABEL: @renumbered_kinds(
// CHECK: memref.atomic_rmw andi %arg0, %arg1[] : (i32, memref<i32>) -> i32
// CHECK: memref.atomic_rmw andi %arg0, %arg1[] : (i32, memref<i32>) -> i32
// CHECK: memref.atomic_rmw xori %arg0, %arg1[] : (i32, memref<i32>) -> i32
func.func @renumbered_kinds(%j: i32, %mi: memref<i32>) {
  %a = memref.atomic_rmw andi %j, %mi[] : (i32, memref<i32>) -> i32
  %b = "memref.atomic_rmw"(%j, %mi) <{kind = 2 : i64}> : (i32, memref<i32>) -> i32
  %d = memref.atomic_rmw xori %j, %mi[] : (i32, memref<i32>) -> i32
  return
}

// CHECK-LABEL: @index(
// CHECK: index.constant -3
// CHECK: index.floordivs %arg0, %idx-3
// CHECK: index.cmp ult(%idx-3, %0)
// CHECK: index.casts %0 : index to i8
// CHECK: index.sizeof
// CHECK: index.bool.constant true
func.func @index(%i: index) {
  %a = index.constant -3
  %b = index.floordivs %i, %a
  %d = index.cmp ult(%a, %b)
  %e = index.casts %b : index to i8
  %f = index.sizeof
  %g = index.bool.constant true
  return
}

// CHECK-LABEL: @undefined(
// CHECK: ub.poison : vector<4xf32>
// CHECK: cf.cond_br %arg0, ^bb1, ^bb2
// CHECK: ub.unreachable
func.func @undefined(%c: i1) {
  %a = ub.poison : vector<4xf32>
  cf.cond_br %c, ^never, ^end
^never:
  ub.unreachable
^end:
  return
}

// CHECK-LABEL: @flags_of_llvm(
// CHECK: llvm.add %arg0, %arg0 overflow<nuw> : i32
// CHECK: llvm.getelementptr inbounds|nuw %arg1[1]
// CHECK: llvm.getelementptr nusw %arg1[2]
// CHECK: llvm.getelementptr %arg1[3]
func.func @flags_of_llvm(%j: i32, %p: !llvm.ptr) {
  %sum = "llvm.add"(%j, %j) <{overflowFlags = 2 : i32}> : (i32, i32) -> i32
  %a = llvm.getelementptr nuw|inbounds %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %b = llvm.getelementptr nusw %p[2] : (!llvm.ptr) -> !llvm.ptr, i32
  %c = llvm.getelementptr %p[3] : (!llvm.ptr) -> !llvm.ptr, i32
  return
}

// CHECK-LABEL: @line_break(
// CHECK: vector.print punctuation <newline>
// CHECK: %c4_vscale = arith.muli %vscale, %c4 : index
func.func @line_break() {
  vector.print punctuation <newline>
  %scale = vector.vscale
  %four = arith.constant 4 : index
  %lanes = arith.muli %scale, %four : index
  return
}

// CHECK-LABEL: @case_with_an_argument(
// CHECK: default {
// CHECK-NEXT: ^bb0(%arg1: i64):
func.func @case_with_an_argument(%i: index) {
  scf.index_switch %i default {
  ^entry(%unused: i64):
    scf.yield
  }
  return
}
