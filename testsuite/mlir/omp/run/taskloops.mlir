// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Task loops, and reductions over tasks.
// No oracle: MLIR 20 cannot translate this, so the results are worked out from the OpenMP specification.

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  %z = llvm.mlir.constant(0 : i32) : i32
  omp.yield(%z : i32)
} combiner {
^entry(%a: i32, %b: i32):
  %r = llvm.add %a, %b : i32
  omp.yield(%r : i32)
}

omp.private {type = firstprivate} @copied : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  %one = llvm.mlir.constant(1 : i32) : i32
  %own = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  omp.yield(%own : !llvm.ptr)
} copy {
^entry(%a: !llvm.ptr, %own: !llvm.ptr):
  %v = llvm.load %a : !llvm.ptr -> i32
  llvm.store %v, %own : i32, !llvm.ptr
  omp.yield(%own : !llvm.ptr)
}

llvm.func @add(%p: !llvm.ptr, %n: i32) {
  %v = llvm.load %p : !llvm.ptr -> i32
  %r = llvm.add %v, %n : i32
  llvm.store %r, %p : i32, !llvm.ptr
  llvm.return
}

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
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %c10 = arith.constant 10 : i32
  %c100 = arith.constant 100 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  %y = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %y : i32, !llvm.ptr
  omp.parallel {
    omp.single {
      omp.taskloop grainsize(%c7 : i32) {
        omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
          llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
          omp.yield
        }
      }
      func.call @show(%x) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  omp.parallel {
    omp.single {
      omp.taskloop num_tasks(%c3 : i32) {
        omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
          llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
          omp.yield
        }
      }
      func.call @show(%x) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  omp.parallel {
    omp.single {
      omp.taskloop nogroup {
        omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
          llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
          omp.yield
        }
      }
      omp.taskwait
      func.call @show(%x) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  omp.parallel {
    omp.single {
      omp.taskloop reduction(@sum %x -> %own : !llvm.ptr) {
        omp.simd {
          omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
            llvm.call @add(%own, %i) : (!llvm.ptr, i32) -> ()
            omp.yield
          }
        } {omp.composite}
      } {omp.composite}
      func.call @show(%x) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  omp.parallel {
    omp.single {
      omp.taskgroup task_reduction(@sum %x -> %all : !llvm.ptr) {
        scf.for %k = %c0 to %c10 step %c1 : i32 {
          omp.task in_reduction(@sum %all -> %own : !llvm.ptr) {
            llvm.call @add(%own, %k) : (!llvm.ptr, i32) -> ()
            omp.task in_reduction(@sum %own -> %inner : !llvm.ptr) {
              llvm.call @add(%inner, %c1) : (!llvm.ptr, i32) -> ()
              omp.terminator
            }
            omp.terminator
          }
        }
        omp.terminator
      }
      func.call @show(%x) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  omp.parallel {
    omp.single {
      scf.for %k = %c0 to %c10 step %c1 : i32 {
        llvm.store %k, %y : i32, !llvm.ptr
        omp.task private(@copied %y -> %own : !llvm.ptr) {
          %v = llvm.load %own : !llvm.ptr -> i32
          llvm.call @tally(%x, %v) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.single {
      omp.task depend(taskdependout -> %x : !llvm.ptr) {
        llvm.call @add(%x, %c7) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.taskwait depend(taskdependin -> %x : !llvm.ptr)
      func.call @show(%x) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  return
}

// CHECK: 4950
// CHECK-NEXT: 4950
// CHECK-NEXT: 4950
// CHECK-NEXT: 4950
// CHECK-NEXT: 55
// CHECK-NEXT: 45
// CHECK-NEXT: 7
