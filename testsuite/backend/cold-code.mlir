// `@main` has no loop, so on x86-64 it is baseline code. Each result is the same from Cranelift alone.
// RUN: sylvite run %s | FileCheck %s --match-full-lines
// RUN: sylvite run %s --backend cranelift | FileCheck %s --match-full-lines

func.func @hide(%a: i8, %b: i16, %c: i32, %d: i64, %e: f32, %f: f64, %g: i8, %h: i16, %i: i32, %j: i64) -> i64 {
  %wide = arith.extsi %g : i8 to i64
  %last = arith.extsi %i : i32 to i64
  %whole = arith.fptosi %f : f64 to i64
  %some = arith.addi %wide, %last : i64
  %more = arith.muli %some, %j : i64
  %all = arith.addi %more, %whole : i64
  return %all : i64
}

func.func @main() {
  %a0 = arith.constant -3 : i8
  %b0 = arith.constant 9 : i16
  %c0 = arith.constant -30 : i32
  %d0 = arith.constant 4 : i64
  %e0 = arith.constant 1.5 : f32
  %f0 = arith.constant 25.0 : f64
  %d = func.call @hide(%a0, %b0, %c0, %d0, %e0, %f0, %a0, %b0, %c0, %d0) : (i8, i16, i32, i64, f32, f64, i8, i16, i32, i64) -> i64
  vector.print %d : i64 // CHECK: -107

  %x8 = arith.trunci %d : i64 to i8
  %k8 = arith.constant 110 : i8
  %y8 = arith.addi %x8, %k8 : i8
  %subi8 = arith.subi %x8, %y8 : i8
  vector.print %subi8 : i8 // CHECK-NEXT: -110
  %muli8 = arith.muli %x8, %y8 : i8
  vector.print %muli8 : i8 // CHECK-NEXT: -65
  %divsi8 = arith.divsi %x8, %y8 : i8
  vector.print %divsi8 : i8 // CHECK-NEXT: -35
  %remsi8 = arith.remsi %x8, %y8 : i8
  vector.print %remsi8 : i8 // CHECK-NEXT: -2
  %divui8 = arith.divui %x8, %y8 : i8
  vector.print %divui8 : i8 // CHECK-NEXT: 49
  %remui8 = arith.remui %x8, %y8 : i8
  vector.print %remui8 : i8 // CHECK-NEXT: 2
  %shli8 = arith.shli %x8, %y8 : i8
  vector.print %shli8 : i8 // CHECK-NEXT: -88
  %shrsi8 = arith.shrsi %x8, %y8 : i8
  vector.print %shrsi8 : i8 // CHECK-NEXT: -14
  %shrui8 = arith.shrui %x8, %y8 : i8
  vector.print %shrui8 : i8 // CHECK-NEXT: 18
  %minsi8 = arith.minsi %x8, %y8 : i8
  vector.print %minsi8 : i8 // CHECK-NEXT: -107
  %minui8 = arith.minui %x8, %y8 : i8
  vector.print %minui8 : i8 // CHECK-NEXT: 3
  %maxsi8 = arith.maxsi %x8, %y8 : i8
  vector.print %maxsi8 : i8 // CHECK-NEXT: 3
  %maxui8 = arith.maxui %x8, %y8 : i8
  vector.print %maxui8 : i8 // CHECK-NEXT: -107
  %andi8 = arith.andi %x8, %y8 : i8
  vector.print %andi8 : i8 // CHECK-NEXT: 1
  %ori8 = arith.ori %x8, %y8 : i8
  vector.print %ori8 : i8 // CHECK-NEXT: -105
  %xori8 = arith.xori %x8, %y8 : i8
  vector.print %xori8 : i8 // CHECK-NEXT: -106
  %slt8 = arith.cmpi slt, %x8, %y8 : i8
  vector.print %slt8 : i1 // CHECK-NEXT: 1
  %ult8 = arith.cmpi ult, %x8, %y8 : i8
  vector.print %ult8 : i1 // CHECK-NEXT: 0

  %k64 = arith.constant 110 : i64
  %y64 = arith.addi %d, %k64 : i64
  %subi64 = arith.subi %d, %y64 : i64
  vector.print %subi64 : i64 // CHECK-NEXT: -110
  %muli64 = arith.muli %d, %y64 : i64
  vector.print %muli64 : i64 // CHECK-NEXT: -321
  %divsi64 = arith.divsi %d, %y64 : i64
  vector.print %divsi64 : i64 // CHECK-NEXT: -35
  %remsi64 = arith.remsi %d, %y64 : i64
  vector.print %remsi64 : i64 // CHECK-NEXT: -2
  %divui64 = arith.divui %d, %y64 : i64
  vector.print %divui64 : i64 // CHECK-NEXT: 6148914691236517169
  %remui64 = arith.remui %d, %y64 : i64
  vector.print %remui64 : i64 // CHECK-NEXT: 2
  %shli64 = arith.shli %d, %y64 : i64
  vector.print %shli64 : i64 // CHECK-NEXT: -856
  %shrsi64 = arith.shrsi %d, %y64 : i64
  vector.print %shrsi64 : i64 // CHECK-NEXT: -14
  %shrui64 = arith.shrui %d, %y64 : i64
  vector.print %shrui64 : i64 // CHECK-NEXT: 2305843009213693938
  %minsi64 = arith.minsi %d, %y64 : i64
  vector.print %minsi64 : i64 // CHECK-NEXT: -107
  %minui64 = arith.minui %d, %y64 : i64
  vector.print %minui64 : i64 // CHECK-NEXT: 3
  %maxsi64 = arith.maxsi %d, %y64 : i64
  vector.print %maxsi64 : i64 // CHECK-NEXT: 3
  %maxui64 = arith.maxui %d, %y64 : i64
  vector.print %maxui64 : i64 // CHECK-NEXT: -107
  %andi64 = arith.andi %d, %y64 : i64
  vector.print %andi64 : i64 // CHECK-NEXT: 1
  %ori64 = arith.ori %d, %y64 : i64
  vector.print %ori64 : i64 // CHECK-NEXT: -105
  %xori64 = arith.xori %d, %y64 : i64
  vector.print %xori64 : i64 // CHECK-NEXT: -106
  %slt64 = arith.cmpi slt, %d, %y64 : i64
  vector.print %slt64 : i1 // CHECK-NEXT: 1
  %ult64 = arith.cmpi ult, %d, %y64 : i64
  vector.print %ult64 : i1 // CHECK-NEXT: 0

  %magnitude = math.absi %x8 : i8
  vector.print %magnitude : i8 // CHECK-NEXT: 107
  %low, %high = arith.mului_extended %d, %y64 : i64
  vector.print %high : i64 // CHECK-NEXT: 2
  %single = arith.sitofp %d : i64 to f32
  %ratio = arith.divf %single, %e0 : f32
  %negated = arith.negf %ratio : f32
  vector.print %negated : f32 // CHECK-NEXT: 71.3333
  %is_above = arith.cmpf ogt, %negated, %single : f32
  %first, %second = scf.if %is_above -> (f32, f32) {
    scf.yield %single, %negated : f32, f32
  } else {
    scf.yield %negated, %single : f32, f32
  }
  %gap = arith.subf %first, %second : f32
  vector.print %gap : f32 // CHECK-NEXT: -178.333
  return
}
