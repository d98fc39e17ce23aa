// RUN: sylvite run %s --mlir-version 22 --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --mlir-version 22 --threads 3 | FileCheck %s --match-full-lines
// Privatizers that are allocated for, loops that are not collapsed, and the new constructs.

omp.private {type = private} @blank : i32
omp.private {type = firstprivate} @copied : i32 copy {
^entry(%original: !llvm.ptr, %own: !llvm.ptr):
  %value = llvm.load %original : !llvm.ptr -> i32
  llvm.store %value, %own : i32, !llvm.ptr
  omp.yield(%own : !llvm.ptr)
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %many = arith.constant 100000 : index
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %x = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %three, %x : i32, !llvm.ptr
  // CHECK: 3
  // CHECK-NEXT: 3
  omp.parallel private(@blank %x -> %own : !llvm.ptr) {
    llvm.store %one, %own : i32, !llvm.ptr
    omp.single {
      omp.task private(@copied %x -> %kept : !llvm.ptr) {
        %seen = llvm.load %kept : !llvm.ptr -> i32
        vector.print %seen : i32
        llvm.store %one, %kept : i32, !llvm.ptr
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %after = llvm.load %x : !llvm.ptr -> i32
  vector.print %after : i32

  // One thread runs all of an inner loop, so its sums do not race.
  // CHECK-NEXT: ( 100000, 100000 )
  %counts = memref.alloca() : memref<2xi32>
  %zeros = arith.constant dense<0> : vector<2xi32>
  vector.store %zeros, %counts[%c0] : memref<2xi32>, vector<2xi32>
  omp.parallel {
    omp.wsloop schedule(dynamic) {
      omp.loop_nest (%i, %j) : index = (%c0, %c0) to (%c2, %many) step (%c1, %c1) {
        %old = memref.load %counts[%i] : memref<2xi32>
        %new = arith.addi %old, %one : i32
        memref.store %new, %counts[%i] : memref<2xi32>
        omp.yield
      }
    }
    omp.terminator
  }
  %both = vector.load %counts[%c0] : memref<2xi32>, vector<2xi32>
  vector.print %both : vector<2xi32>

  // CHECK-NEXT: 0
  // CHECK-NEXT: 1
  // CHECK-NEXT: 2
  // CHECK-NEXT: once
  // CHECK-NOT: once
  %handle = omp.new_cli
  omp.canonical_loop(%handle) %i : i32 in range(%three) {
    vector.print %i : i32
    omp.terminator
  }
  omp.unroll_heuristic(%handle)
  omp.teams num_teams(to %three : i32) {
    omp.workdistribute {
      vector.print str "once\n"
      omp.terminator
    }
    omp.terminator
  }
  return
}
