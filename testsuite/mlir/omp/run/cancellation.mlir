// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Cancelled constructs are left early, and the program goes on.
// No oracle: MLIR 20 cannot translate this, so the results are worked out from the OpenMP specification.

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

llvm.func @omp_get_thread_num() -> i32

func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %c7 = arith.constant 7 : i32
  %c100 = arith.constant 100 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  %y = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %y : i32, !llvm.ptr
  omp.parallel num_threads(%c4 : i32) {
    %me = llvm.call @omp_get_thread_num() : () -> i32
    %last = arith.cmpi eq, %me, %c3 : i32
    omp.cancel cancellation_construct_type(parallel) if(%last)
    omp.barrier
    llvm.call @tally(%x, %c1) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  %no = arith.constant false
  omp.parallel num_threads(%c4 : i32) {
    omp.cancel cancellation_construct_type(parallel) if(%no)
    omp.cancellation_point cancellation_construct_type(parallel)
    llvm.call @tally(%x, %c1) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%c1 : i32) {
    omp.wsloop {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        %stop = arith.cmpi eq, %i, %c4 : i32
        omp.cancel cancellation_construct_type(loop) if(%stop)
        llvm.call @add(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    llvm.call @add(%y, %c1) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%c4 : i32) {
    omp.wsloop schedule(dynamic) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        omp.cancel cancellation_construct_type(loop)
        llvm.call @tally(%x, %c1) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    llvm.call @tally(%y, %c1) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.sections {
      omp.section {
        llvm.call @add(%x, %c3) : (!llvm.ptr, i32) -> ()
        omp.cancel cancellation_construct_type(sections)
        llvm.call @add(%x, %c100) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.single {
      omp.taskgroup {
        omp.task depend(taskdependout -> %x : !llvm.ptr) {
          llvm.call @add(%x, %c7) : (!llvm.ptr, i32) -> ()
          omp.cancel cancellation_construct_type(taskgroup)
          llvm.call @add(%x, %c100) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
        omp.task depend(taskdependinout -> %x : !llvm.ptr) {
          llvm.call @add(%x, %c100) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  return
}

// CHECK: 0
// CHECK-NEXT: 4
// CHECK-NEXT: 6
// CHECK-NEXT: 1
// CHECK-NEXT: 0
// CHECK-NEXT: 4
// CHECK-NEXT: 3
// CHECK-NEXT: 7
