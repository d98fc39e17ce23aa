// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// A task keeps the vectors that it was made with.
// No oracle: mlir-runner 20 crashes on this.

func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  %lanes = vector.splat %c3 : vector<8xi32>
  omp.parallel {
    omp.single {
      scf.for %k = %c0 to %c3 step %c1 : i32 {
        %own = vector.splat %k : vector<8xi32>
        %square = arith.muli %own, %lanes : vector<8xi32>
        omp.task depend(taskdependinout -> %x : !llvm.ptr) {
          vector.print %square : vector<8xi32>
          omp.terminator
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

// CHECK: ( 0, 0, 0, 0, 0, 0, 0, 0 )
// CHECK-NEXT: ( 3, 3, 3, 3, 3, 3, 3, 3 )
// CHECK-NEXT: ( 6, 6, 6, 6, 6, 6, 6, 6 )
