// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Private copies leave the original alone.

omp.private {type = private} @fresh : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  %one = llvm.mlir.constant(1 : i32) : i32
  %own = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  omp.yield(%own : !llvm.ptr)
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
  %c4 = arith.constant 4 : i32
  %c7 = arith.constant 7 : i32
  %c100 = arith.constant 100 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  %y = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %y : i32, !llvm.ptr
  llvm.store %c7, %x : i32, !llvm.ptr
  omp.parallel num_threads(%c4 : i32) private(@fresh %x -> %own : !llvm.ptr) {
    llvm.store %c3, %own : i32, !llvm.ptr
    %v = llvm.load %own : !llvm.ptr -> i32
    llvm.call @tally(%y, %v) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  omp.parallel num_threads(%c4 : i32) private(@copied %x -> %own : !llvm.ptr) {
    llvm.call @add(%own, %c1) : (!llvm.ptr, i32) -> ()
    %v = llvm.load %own : !llvm.ptr -> i32
    llvm.call @tally(%y, %v) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop private(@fresh %x -> %own : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        llvm.store %i, %own : i32, !llvm.ptr
        %v = llvm.load %own : !llvm.ptr -> i32
        llvm.call @tally(%y, %v) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  return
}

// CHECK: 7
// CHECK-NEXT: 44
// CHECK-NEXT: 0
// CHECK-NEXT: 4950
