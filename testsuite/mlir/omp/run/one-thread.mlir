// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Sections, single, master, masked and critical.

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  %z = llvm.mlir.constant(0 : i32) : i32
  omp.yield(%z : i32)
} combiner {
^entry(%a: i32, %b: i32):
  %r = llvm.add %a, %b : i32
  omp.yield(%r : i32)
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

llvm.func @omp_get_thread_num() -> i32

omp.critical.declare @inner hint(contended)

func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %c7 = arith.constant 7 : i32
  %c10 = arith.constant 10 : i32
  %c100 = arith.constant 100 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  %y = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %y : i32, !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        llvm.call @add(%x, %c3) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.section {
        llvm.call @add(%y, %c4) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.section {
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.sections reduction(@sum %x -> %own : !llvm.ptr) {
      omp.section {
      ^entry(%part: !llvm.ptr):
        llvm.call @add(%part, %c3) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.section {
      ^entry(%part: !llvm.ptr):
        llvm.call @add(%part, %c7) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    scf.for %k = %c0 to %c10 step %c1 : i32 {
      omp.single {
        llvm.call @add(%x, %k) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.single nowait {
        llvm.call @tally(%y, %k) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%c4 : i32) {
    %me = llvm.call @omp_get_thread_num() : () -> i32
    omp.master {
      llvm.call @add(%x, %c7) : (!llvm.ptr, i32) -> ()
      llvm.call @add(%x, %me) : (!llvm.ptr, i32) -> ()
      omp.terminator
    }
    omp.masked filter(%c3 : i32) {
      llvm.call @add(%y, %me) : (!llvm.ptr, i32) -> ()
      omp.terminator
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%c4 : i32) {
    scf.for %k = %c0 to %c100 step %c1 : i32 {
      omp.critical {
        llvm.call @add(%x, %c1) : (!llvm.ptr, i32) -> ()
        omp.critical(@inner) {
          llvm.call @add(%y, %k) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
        omp.terminator
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  return
}

// CHECK: 3
// CHECK-NEXT: 4
// CHECK-NEXT: 10
// CHECK-NEXT: 45
// CHECK-NEXT: 45
// CHECK-NEXT: 7
// CHECK-NEXT: 3
// CHECK-NEXT: 400
// CHECK-NEXT: 19800
