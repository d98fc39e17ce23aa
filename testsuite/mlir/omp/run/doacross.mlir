// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// An iteration waits for the one before it.
// No oracle: MLIR 20 cannot translate this, so the results are worked out from the OpenMP specification.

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
  %c100 = arith.constant 100 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  omp.parallel {
    omp.wsloop ordered(1) schedule(static = %c1 : i32) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        %before = arith.subi %i, %c1 : i32
        omp.ordered depend_type(dependsink) depend_vec(%before : i32) {doacross_num_loops = 1 : i64}
        llvm.call @mix(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.ordered depend_type(dependsource) depend_vec(%i : i32) {doacross_num_loops = 1 : i64}
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  return
}

// CHECK: 58926130
