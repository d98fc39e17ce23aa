// RUN: sylvite run %s | FileCheck %s --match-full-lines
// Structs, arrays, globals and pointers to functions.

llvm.func @add(%p: !llvm.ptr, %n: i32) {
  %v = llvm.load %p : !llvm.ptr -> i32
  %r = llvm.add %v, %n : i32
  llvm.store %r, %p : i32, !llvm.ptr
  llvm.return
}

// Prints a variable, and clears it.
func.func @show(%p: !llvm.ptr) {
  %v = llvm.load %p : !llvm.ptr -> i32
  vector.print %v : i32
  %z = llvm.mlir.zero : i32
  llvm.store %z, %p : i32, !llvm.ptr
  return
}

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global internal constant @format("%03d|%.2f|%-4s|%lld%%\0A\00")
llvm.mlir.global internal constant @word("ab\00")
llvm.mlir.global internal @primes(dense<[2, 3, 5]> : tensor<3xi32>) : !llvm.array<3 x i32>
llvm.mlir.global internal @record() : !llvm.struct<(i8, f64, array<2 x i16>, ptr)> {
  %0 = llvm.mlir.zero : !llvm.struct<(i8, f64, array<2 x i16>, ptr)>
  %real = llvm.mlir.constant(2.5 : f64) : f64
  %shorts = llvm.mlir.constant(dense<[4, -9]> : tensor<2xi16>) : !llvm.array<2 x i16>
  %table = llvm.mlir.addressof @primes : !llvm.ptr
  %1 = llvm.insertvalue %real, %0[1] : !llvm.struct<(i8, f64, array<2 x i16>, ptr)>
  %2 = llvm.insertvalue %shorts, %1[2] : !llvm.struct<(i8, f64, array<2 x i16>, ptr)>
  %3 = llvm.insertvalue %table, %2[3] : !llvm.struct<(i8, f64, array<2 x i16>, ptr)>
  llvm.return %3 : !llvm.struct<(i8, f64, array<2 x i16>, ptr)>
}

func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %c10 = arith.constant 10 : i32
  %c100 = arith.constant 100 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  %g = llvm.mlir.addressof @record : !llvm.ptr
  %whole = llvm.load %g : !llvm.ptr -> !llvm.struct<(i8, f64, array<2 x i16>, ptr)>
  %slot = llvm.alloca %c3 x !llvm.struct<(i8, f64, array<2 x i16>, ptr)> : (i32) -> !llvm.ptr
  %second = llvm.getelementptr %slot[%c1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, f64, array<2 x i16>, ptr)>
  llvm.store %whole, %second : !llvm.struct<(i8, f64, array<2 x i16>, ptr)>, !llvm.ptr
  %short = llvm.getelementptr %slot[1, 2, %c1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, f64, array<2 x i16>, ptr)>
  %s = llvm.load %short : !llvm.ptr -> i16
  vector.print %s : i16
  %from = llvm.ptrtoint %slot : !llvm.ptr to i64
  %to = llvm.ptrtoint %short : !llvm.ptr to i64
  %offset = llvm.sub %to, %from : i64
  vector.print %offset : i64
  %real = llvm.extractvalue %whole[1] : !llvm.struct<(i8, f64, array<2 x i16>, ptr)>
  vector.print %real : f64
  %table = llvm.extractvalue %whole[3] : !llvm.struct<(i8, f64, array<2 x i16>, ptr)>
  %entry = llvm.getelementptr %table[2] : (!llvm.ptr) -> !llvm.ptr, i32
  func.call @show(%entry) : (!llvm.ptr) -> ()
  func.call @show(%entry) : (!llvm.ptr) -> ()
  %code = llvm.mlir.addressof @add : !llvm.ptr
  llvm.call %code(%x, %c7) : !llvm.ptr, (!llvm.ptr, i32) -> ()
  %sub = llvm.atomicrmw sub %x, %c3 monotonic : !llvm.ptr, i32
  vector.print %sub : i32
  %_or = llvm.atomicrmw _or %x, %c3 monotonic : !llvm.ptr, i32
  vector.print %_or : i32
  %nand = llvm.atomicrmw nand %x, %c10 monotonic : !llvm.ptr, i32
  vector.print %nand : i32
  %umin = llvm.atomicrmw umin %x, %c100 monotonic : !llvm.ptr, i32
  vector.print %umin : i32
  %_xor = llvm.atomicrmw _xor %x, %c7 monotonic : !llvm.ptr, i32
  vector.print %_xor : i32
  %uinc_wrap = llvm.atomicrmw uinc_wrap %x, %c100 monotonic : !llvm.ptr, i32
  vector.print %uinc_wrap : i32
  %udec_wrap = llvm.atomicrmw udec_wrap %x, %c10 monotonic : !llvm.ptr, i32
  vector.print %udec_wrap : i32
  %max = llvm.atomicrmw max %x, %c3 monotonic : !llvm.ptr, i32
  vector.print %max : i32
  %xchg = llvm.atomicrmw xchg %x, %c1 monotonic : !llvm.ptr, i32
  vector.print %xchg : i32
  %last = llvm.load %x atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  vector.print %last : i32
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %word = llvm.mlir.addressof @word : !llvm.ptr
  %count = llvm.call @printf(%format, %c7, %real, %word, %offset) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, f64, !llvm.ptr, i64) -> i32
  vector.print %count : i32
  return
}

// CHECK: -9
// CHECK-NEXT: 50
// CHECK-NEXT: 2.5
// CHECK-NEXT: 5
// CHECK-NEXT: 0
// CHECK-NEXT: 7
// CHECK-NEXT: 4
// CHECK-NEXT: 7
// CHECK-NEXT: -3
// CHECK-NEXT: 100
// CHECK-NEXT: 99
// CHECK-NEXT: 100
// CHECK-NEXT: 10
// CHECK-NEXT: 10
// CHECK-NEXT: 1
// CHECK-NEXT: 007|2.50|ab  |50%
// CHECK-NEXT: 18
