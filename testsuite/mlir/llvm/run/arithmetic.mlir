// RUN: sylvite run %s | FileCheck %s --match-full-lines
// Arithmetic, comparisons and conversions.

func.func @main() {
  %c3 = arith.constant 3 : i32
  %a = llvm.mlir.constant(-17 : i32) : i32
  %f = llvm.mlir.constant(-7.5 : f32) : f32
  %g = llvm.mlir.constant(2.0 : f32) : f32
  %add = llvm.add %a, %c3 : i32
  vector.print %add : i32
  %sub = llvm.sub %a, %c3 : i32
  vector.print %sub : i32
  %mul = llvm.mul %a, %c3 : i32
  vector.print %mul : i32
  %sdiv = llvm.sdiv %a, %c3 : i32
  vector.print %sdiv : i32
  %udiv = llvm.udiv %a, %c3 : i32
  vector.print %udiv : i32
  %srem = llvm.srem %a, %c3 : i32
  vector.print %srem : i32
  %urem = llvm.urem %a, %c3 : i32
  vector.print %urem : i32
  %and = llvm.and %a, %c3 : i32
  vector.print %and : i32
  %or = llvm.or %a, %c3 : i32
  vector.print %or : i32
  %xor = llvm.xor %a, %c3 : i32
  vector.print %xor : i32
  %shl = llvm.shl %a, %c3 : i32
  vector.print %shl : i32
  %lshr = llvm.lshr %a, %c3 : i32
  vector.print %lshr : i32
  %ashr = llvm.ashr %a, %c3 : i32
  vector.print %ashr : i32
  %smax = llvm.intr.smax(%a, %c3) : (i32, i32) -> i32
  vector.print %smax : i32
  %smin = llvm.intr.smin(%a, %c3) : (i32, i32) -> i32
  vector.print %smin : i32
  %umax = llvm.intr.umax(%a, %c3) : (i32, i32) -> i32
  vector.print %umax : i32
  %umin = llvm.intr.umin(%a, %c3) : (i32, i32) -> i32
  vector.print %umin : i32
  %fadd = llvm.fadd %f, %g : f32
  vector.print %fadd : f32
  %fsub = llvm.fsub %f, %g : f32
  vector.print %fsub : f32
  %fmul = llvm.fmul %f, %g : f32
  vector.print %fmul : f32
  %fdiv = llvm.fdiv %f, %g : f32
  vector.print %fdiv : f32
  %frem = llvm.frem %f, %g : f32
  vector.print %frem : f32
  %less = llvm.icmp "ult" %a, %c3 : i32
  %below = llvm.fcmp "olt" %f, %g : f32
  %first = llvm.select %less, %a, %c3 : i1, i32
  %second = llvm.select %below, %a, %c3 : i1, i32
  vector.print %first : i32
  vector.print %second : i32
  %sext = llvm.sext %a : i32 to i64
  vector.print %sext : i64
  %zext = llvm.zext %a : i32 to i64
  vector.print %zext : i64
  %trunc = llvm.trunc %udiv : i32 to i8
  vector.print %trunc : i8
  %uitofp = llvm.uitofp %a : i32 to f64
  vector.print %uitofp : f64
  %fptosi = llvm.fptosi %f : f32 to i32
  vector.print %fptosi : i32
  %fpext = llvm.fpext %f : f32 to f64
  vector.print %fpext : f64
  %bitcast = llvm.bitcast %g : f32 to i32
  vector.print %bitcast : i32
  return
}

// CHECK: -14
// CHECK-NEXT: -20
// CHECK-NEXT: -51
// CHECK-NEXT: -5
// CHECK-NEXT: 1431655759
// CHECK-NEXT: -2
// CHECK-NEXT: 2
// CHECK-NEXT: 3
// CHECK-NEXT: -17
// CHECK-NEXT: -20
// CHECK-NEXT: -136
// CHECK-NEXT: 536870909
// CHECK-NEXT: -3
// CHECK-NEXT: 3
// CHECK-NEXT: -17
// CHECK-NEXT: -17
// CHECK-NEXT: 3
// CHECK-NEXT: -5.5
// CHECK-NEXT: -9.5
// CHECK-NEXT: -15
// CHECK-NEXT: -3.75
// CHECK-NEXT: -1.5
// CHECK-NEXT: 3
// CHECK-NEXT: -17
// CHECK-NEXT: -17
// CHECK-NEXT: 4294967279
// CHECK-NEXT: 79
// CHECK-NEXT: 4.29497e+09
// CHECK-NEXT: -7
// CHECK-NEXT: -7.5
// CHECK-NEXT: 1073741824
