// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Ordered regions run in the order of their iterations.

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

func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c100 = arith.constant 100 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  omp.parallel {
    omp.wsloop ordered(0) schedule(static) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        omp.ordered.region {
          llvm.call @mix(%x, %i) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop ordered(0) schedule(dynamic) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        omp.ordered.region {
          llvm.call @mix(%x, %i) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop ordered(0) schedule(static = %c3 : i32) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        omp.ordered.region {
          llvm.call @mix(%x, %i) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop ordered(0) schedule(guided) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        %odd = arith.trunci %i : i32 to i1
        llvm.cond_br %odd, ^work, ^end
      ^work:
        omp.ordered.region {
          llvm.call @mix(%x, %i) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
        llvm.br ^end
      ^end:
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  return
}

// CHECK: 58926130
// CHECK-NEXT: 58926130
// CHECK-NEXT: 58926130
// CHECK-NEXT: 689308498
