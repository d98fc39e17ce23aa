// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Memrefs and vectors reach other threads.

func.func @main() {
  %c3 = arith.constant 3 : i32
  %n = arith.constant 8 : index
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %squares = memref.alloc(%n) : memref<?xindex>
  %lanes = vector.splat %c3 : vector<8xi32>
  omp.parallel {
    omp.wsloop schedule(dynamic) {
      omp.loop_nest (%i) : index = (%zero) to (%n) step (%one) {
        %s = arith.muli %i, %i : index
        memref.store %s, %squares[%i] : memref<?xindex>
        omp.yield
      }
    }
    omp.single {
      %all = vector.load %squares[%zero] : memref<?xindex>, vector<8xindex>
      vector.print %all : vector<8xindex>
      %twice = arith.addi %lanes, %lanes : vector<8xi32>
      vector.print %twice : vector<8xi32>
      omp.terminator
    }
    omp.terminator
  }
  memref.dealloc %squares : memref<?xindex>
  return
}

// CHECK: ( 0, 1, 4, 9, 16, 25, 36, 49 )
// CHECK-NEXT: ( 6, 6, 6, 6, 6, 6, 6, 6 )
