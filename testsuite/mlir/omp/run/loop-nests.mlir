// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Steps, inclusive and empty ranges, and collapsed loops.

llvm.func @tally(%p: !llvm.ptr, %n: i32) {
  %old = llvm.atomicrmw add %p, %n monotonic : !llvm.ptr, i32
  llvm.return
}

// The result depends on the order of the calls.
llvm.func @mix(%p: !llvm.ptr, %n: i32) {
  %k = llvm.mlir.constant(31 : i32) : i32
  %v = llvm.load %p : !llvm.ptr -> i32
  %s = llvm.mul %v, %k : i32
  %r = llvm.add %s, %n : i32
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

func.func @orphan(%p: !llvm.ptr) {
  %from = arith.constant 1 : i32
  %to = arith.constant 11 : i32
  omp.wsloop {
    omp.loop_nest (%i) : i32 = (%from) to (%to) step (%from) {
      llvm.call @tally(%p, %i) : (!llvm.ptr, i32) -> ()
      omp.yield
    }
  }
  return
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
  %down = arith.constant -3 : i32
  omp.parallel {
    omp.wsloop nowait {
      omp.loop_nest (%i) : i32 = (%c3) to (%c100) step (%c7) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop nowait {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) inclusive step (%c10) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop nowait {
      omp.loop_nest (%i) : i32 = (%c100) to (%c1) step (%down) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop nowait {
      omp.loop_nest (%i) : i32 = (%c100) to (%c1) inclusive step (%down) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop nowait {
      omp.loop_nest (%i) : i32 = (%c7) to (%c7) step (%c1) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop nowait {
      omp.loop_nest (%i) : i32 = (%c7) to (%c7) inclusive step (%c1) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop nowait {
      omp.loop_nest (%i) : i32 = (%c10) to (%c3) step (%c1) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%i, %j) : i32 = (%c1, %c3) to (%c7, %c100) step (%c1, %c10) {
        %w = arith.muli %i, %j : i32
        llvm.call @tally(%x, %w) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.simd simdlen(4) {
    omp.loop_nest (%i) : i32 = (%c0) to (%c100) inclusive step (%c1) {
      llvm.call @mix(%x, %i) : (!llvm.ptr, i32) -> ()
      omp.yield
    }
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop {
      omp.simd {
        omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
          llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
          omp.yield
        }
      } {omp.composite}
    } {omp.composite}
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @orphan(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    func.call @orphan(%x) : (!llvm.ptr) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  return
}

// CHECK: 679
// CHECK-NEXT: 550
// CHECK-NEXT: 1716
// CHECK-NEXT: 1717
// CHECK-NEXT: 0
// CHECK-NEXT: 7
// CHECK-NEXT: 0
// CHECK-NEXT: 10080
// CHECK-NEXT: 1826710130
// CHECK-NEXT: 4950
// CHECK-NEXT: 110
