// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// A static schedule gives each iteration to a known thread.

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

func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %c10 = arith.constant 10 : i32
  %c100 = arith.constant 100 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  omp.parallel num_threads(%c4 : i32) {
    omp.wsloop {
      omp.loop_nest (%i) : i32 = (%c0) to (%c10) step (%c1) {
        %me = llvm.call @omp_get_thread_num() : () -> i32
        %w = arith.muli %me, %i : i32
        llvm.call @tally(%x, %w) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%c4 : i32) {
    omp.wsloop schedule(static) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c3) step (%c1) {
        %me = llvm.call @omp_get_thread_num() : () -> i32
        %w = arith.muli %me, %i : i32
        llvm.call @tally(%x, %w) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%c4 : i32) {
    omp.wsloop schedule(static = %c3 : i32) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        %me = llvm.call @omp_get_thread_num() : () -> i32
        %w = arith.muli %me, %i : i32
        llvm.call @tally(%x, %w) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  return
}

// CHECK: 89
// CHECK-NEXT: 5
// CHECK-NEXT: 7299
