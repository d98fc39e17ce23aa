// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Each thread keeps its own copy of a global from one team to the next.
// No oracle: mlir-runner 20 aborts on this, so the results are worked out from the OpenMP specification.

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
llvm.mlir.global internal @counter(0 : i32) : i32

func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  %g = llvm.mlir.addressof @counter : !llvm.ptr
  omp.parallel num_threads(%c4 : i32) {
    %me = llvm.call @omp_get_thread_num() : () -> i32
    %own = omp.threadprivate %g : !llvm.ptr -> !llvm.ptr
    llvm.store %me, %own : i32, !llvm.ptr
    omp.terminator
  }
  omp.parallel num_threads(%c4 : i32) {
    %own = omp.threadprivate %g : !llvm.ptr -> !llvm.ptr
    %v = llvm.load %own : !llvm.ptr -> i32
    llvm.call @tally(%x, %v) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%g) : (!llvm.ptr) -> ()
  return
}

// CHECK: 6
// CHECK-NEXT: 0
