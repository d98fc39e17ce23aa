// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Every schedule runs each iteration once.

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

func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %c7 = arith.constant 7 : i32
  %c100 = arith.constant 100 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  omp.parallel {
    omp.wsloop schedule(static) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop schedule(static = %c7 : i32) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop schedule(dynamic) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop schedule(dynamic = %c7 : i32, monotonic) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop schedule(guided) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop schedule(guided = %c4 : i32) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop schedule(auto) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop schedule(runtime) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  return
}

// CHECK: 4950
// CHECK-NEXT: 4950
// CHECK-NEXT: 4950
// CHECK-NEXT: 4950
// CHECK-NEXT: 4950
// CHECK-NEXT: 4950
// CHECK-NEXT: 4950
// CHECK-NEXT: 4950
