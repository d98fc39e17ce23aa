// RUN: sylvite opt %s | FileCheck %s
// RUN: sylvite opt %s | sylvite opt | FileCheck %s
// RUN: sylvite opt %s --mlir-print-op-generic | sylvite opt | FileCheck %s

// Every op of `func`, `cf` and `scf`.

func.func private @pair(i32) -> (i32, f32)

func.func @calls(%a: i32) -> f32 attributes {no_inline} {
  %0:2 = call @pair(%a) {no_inline} : (i32) -> (i32, f32)
  %f = constant @pair : (i32) -> (i32, f32)
  %1:2 = call_indirect %f(%0#0) : (i32) -> (i32, f32)
  return %1#1 : f32
}

func.func @branches(%c: i1, %a: i8, %x: f32) -> f32 {
  cf.assert %c, "must hold"
  cf.cond_br %c, ^loop(%a : i8), ^end(%x : f32)
^loop(%b: i8):
  cf.switch %b : i8, [
    default: ^end(%x : f32),
    -1: ^loop(%a : i8),
    7: ^other
  ]
^other:
  cf.switch %a : i8, [default: ^last]
^last:
  cf.br ^end(%x : f32)
^end(%y: f32):
  return %y : f32
}

func.func @counted(%n: index, %a: i32, %x: f32) {
  scf.for %i = %n to %n step %n {
  } {test.unroll = 2}
  %0:2 = scf.for %i = %a to %a step %a iter_args(%sum = %x, %last = %a) -> (f32, i32) : i32 {
    scf.yield %sum, %i : f32, i32
  }
  return
}

func.func @conditional(%c: i1, %n: index, %x: f32) {
  scf.if %c {
  }
  %0 = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %x : f32
  }
  %1 = scf.index_switch %n -> f32
  case 2 {
    scf.yield %x : f32
  }
  case -5 {
    scf.yield %0 : f32
  }
  default {
    scf.yield %x : f32
  }
  scf.index_switch %n default {}
  return
}

func.func @open_ended(%c: i1, %n: index, %x: f32) {
  %0:2 = scf.while (%a = %x) : (f32) -> (index, f32) {
    scf.condition(%c) %n, %a : index, f32
  } do {
  ^next(%i: index, %b: f32):
    scf.yield %b : f32
  } attributes {test.hot}
  %1 = scf.execute_region -> f32 {
    cf.cond_br %c, ^first, ^second
  ^first:
    scf.yield %x : f32
  ^second:
    scf.yield %0#1 : f32
  }
  return
}

func.func @parallel(%n: index, %x: f32) {
  %one = arith.constant 1 : index
  %0:2 = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%one, %n) init (%x, %n) -> (f32, index) {
    scf.reduce(%x, %i : f32, index) {
    ^sum(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }, {
    ^least(%a: index, %b: index):
      scf.reduce.return %b : index
    }
  }
  return
}

func.func @grids(%n: index, %t: tensor<?xf32>) {
  scf.forall (%i, %j) in (%n, 8) {
  } {mapping = [#gpu.block<y>, #gpu.block<x>]}
  %0 = scf.forall (%i) = (2) to (%n) step (4) shared_outs(%shared = %t) -> tensor<?xf32> {
    scf.forall.in_parallel {
    }
  }
  return
}

// CHECK: module {
// CHECK-NEXT: func.func private @pair(i32) -> (i32, f32)
// CHECK-NEXT: func.func @calls(%arg0: i32) -> f32 attributes {no_inline} {
// CHECK-NEXT: %0:2 = call @pair(%arg0) {no_inline} : (i32) -> (i32, f32)
// CHECK-NEXT: %f = constant @pair : (i32) -> (i32, f32)
// CHECK-NEXT: %1:2 = call_indirect %f(%0#0) : (i32) -> (i32, f32)
// CHECK-NEXT: return %1#1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: func.func @branches(%arg0: i1, %arg1: i8, %arg2: f32) -> f32 {
// CHECK-NEXT: cf.assert %arg0, "must hold"
// CHECK-NEXT: cf.cond_br %arg0, ^bb1(%arg1 : i8), ^bb4(%arg2 : f32)
// CHECK-NEXT: ^bb1(%0: i8):  // 2 preds: ^bb0, ^bb1
// CHECK-NEXT: cf.switch %0 : i8, [
// CHECK-NEXT: default: ^bb4(%arg2 : f32),
// CHECK-NEXT: -1: ^bb1(%arg1 : i8),
// CHECK-NEXT: 7: ^bb2
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb2:  // pred: ^bb1
// CHECK-NEXT: cf.switch %arg1 : i8, [
// CHECK-NEXT: default: ^bb3
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb3:  // pred: ^bb2
// CHECK-NEXT: cf.br ^bb4(%arg2 : f32)
// CHECK-NEXT: ^bb4(%1: f32):  // 3 preds: ^bb0, ^bb1, ^bb3
// CHECK-NEXT: return %1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: func.func @counted(%arg0: index, %arg1: i32, %arg2: f32) {
// CHECK-NEXT: scf.for %arg3 = %arg0 to %arg0 step %arg0 {
// CHECK-NEXT: } {test.unroll = 2 : i64}
// CHECK-NEXT: %0:2 = scf.for %arg3 = %arg1 to %arg1 step %arg1 iter_args(%arg4 = %arg2, %arg5 = %arg1) -> (f32, i32)  : i32 {
// CHECK-NEXT: scf.yield %arg4, %arg3 : f32, i32
// CHECK-NEXT: }
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @conditional(%arg0: i1, %arg1: index, %arg2: f32) {
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT: }
// CHECK-NEXT: %0 = scf.if %arg0 -> (f32) {
// CHECK-NEXT: scf.yield %arg2 : f32
// CHECK-NEXT: } else {
// CHECK-NEXT: scf.yield %arg2 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %1 = scf.index_switch %arg1 -> f32
// CHECK-NEXT: case 2 {
// CHECK-NEXT: scf.yield %arg2 : f32
// CHECK-NEXT: }
// CHECK-NEXT: case -5 {
// CHECK-NEXT: scf.yield %0 : f32
// CHECK-NEXT: }
// CHECK-NEXT: default {
// CHECK-NEXT: scf.yield %arg2 : f32
// CHECK-NEXT: }
// CHECK-NEXT: scf.index_switch %arg1
// CHECK-NEXT: default {
// CHECK-NEXT: }
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @open_ended(%arg0: i1, %arg1: index, %arg2: f32) {
// CHECK-NEXT: %0:2 = scf.while (%arg3 = %arg2) : (f32) -> (index, f32) {
// CHECK-NEXT: scf.condition(%arg0) %arg1, %arg3 : index, f32
// CHECK-NEXT: } do {
// CHECK-NEXT: ^bb0(%arg3: index, %arg4: f32):
// CHECK-NEXT: scf.yield %arg4 : f32
// CHECK-NEXT: } attributes {test.hot}
// CHECK-NEXT: %1 = scf.execute_region -> f32 {
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT: ^bb1:  // pred: ^bb0
// CHECK-NEXT: scf.yield %arg2 : f32
// CHECK-NEXT: ^bb2:  // pred: ^bb0
// CHECK-NEXT: scf.yield %0#1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @parallel(%arg0: index, %arg1: f32) {
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %0:2 = scf.parallel (%arg2, %arg3) = (%arg0, %arg0) to (%arg0, %arg0) step (%c1, %arg0) init (%arg1, %arg0) -> (f32, index) {
// CHECK-NEXT: scf.reduce(%arg1, %arg2 : f32, index) {
// CHECK-NEXT: ^bb0(%arg4: f32, %arg5: f32):
// CHECK-NEXT: scf.reduce.return %arg4 : f32
// CHECK-NEXT: }, {
// CHECK-NEXT: ^bb0(%arg4: index, %arg5: index):
// CHECK-NEXT: scf.reduce.return %arg5 : index
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @grids(%arg0: index, %arg1: tensor<?xf32>) {
// CHECK-NEXT: scf.forall (%arg2, %arg3) in (%arg0, 8) {
// CHECK-NEXT: } {mapping = [#gpu.block<y>, #gpu.block<x>]}
// CHECK-NEXT: %0 = scf.forall (%arg2) = (2) to (%arg0) step (4) shared_outs(%arg3 = %arg1) -> (tensor<?xf32>) {
// CHECK-NEXT: scf.forall.in_parallel {
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: }
