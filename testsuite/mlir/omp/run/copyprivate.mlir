// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// `single` hands its result to every thread.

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

llvm.func @assign(%to: !llvm.ptr, %from: !llvm.ptr) {
  %v = llvm.load %from : !llvm.ptr -> i32
  llvm.store %v, %to : i32, !llvm.ptr
  llvm.return
}

func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %c7 = arith.constant 7 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  omp.parallel num_threads(%c4 : i32) {
    %own = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
    llvm.store %c0, %own : i32, !llvm.ptr
    omp.single copyprivate(%own -> @assign : !llvm.ptr) {
      llvm.store %c7, %own : i32, !llvm.ptr
      omp.terminator
    }
    %v = llvm.load %own : !llvm.ptr -> i32
    llvm.call @tally(%x, %v) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  return
}

// CHECK: 28
