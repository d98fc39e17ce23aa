// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Teams of a given size, of one thread, and inside other teams.

llvm.func @tally(%p: !llvm.ptr, %n: i32) {
  %old = llvm.atomicrmw add %p, %n monotonic : !llvm.ptr, i32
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

llvm.func @omp_get_thread_num() -> i32

llvm.func @omp_get_num_threads() -> i32

llvm.func @omp_get_level() -> i32

func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  %y = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %y : i32, !llvm.ptr
  omp.parallel num_threads(%c4 : i32) {
    %me = llvm.call @omp_get_thread_num() : () -> i32
    llvm.call @tally(%x, %me) : (!llvm.ptr, i32) -> ()
    %all = llvm.call @omp_get_num_threads() : () -> i32
    llvm.call @tally(%y, %all) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  %no = arith.constant false
  omp.parallel if(%no) num_threads(%c4 : i32) {
    llvm.call @tally(%x, %c1) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%c4 : i32) {
    omp.parallel num_threads(%c4 : i32) {
      %level = llvm.call @omp_get_level() : () -> i32
      llvm.call @tally(%x, %level) : (!llvm.ptr, i32) -> ()
      omp.terminator
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%c4 : i32) {
    llvm.call @tally(%x, %c1) : (!llvm.ptr, i32) -> ()
    omp.barrier
    omp.flush
    %seen = llvm.load %x : !llvm.ptr -> i32
    llvm.call @tally(%y, %seen) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  return
}

// CHECK: 6
// CHECK-NEXT: 16
// CHECK-NEXT: 1
// CHECK-NEXT: 8
// CHECK-NEXT: 4
// CHECK-NEXT: 16
