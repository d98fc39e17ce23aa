// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Reductions, atomics and privatizers on memrefs.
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

omp.private {type = private} @cell : memref<i32> alloc {
^entry(%a: memref<i32>):
  %own = memref.alloc() : memref<i32>
  omp.yield(%own : memref<i32>)
} dealloc {
^entry(%own: memref<i32>):
  memref.dealloc %own : memref<i32>
  omp.yield
}

func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %c7 = arith.constant 7 : i32
  %c10 = arith.constant 10 : i32
  %c100 = arith.constant 100 : i32
  %cell = memref.alloca() : memref<i32>
  memref.store %c7, %cell[] : memref<i32>
  omp.parallel {
    omp.wsloop reduction(@sum %cell -> %own : memref<i32>) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        %v = memref.load %own[] : memref<i32>
        %s = arith.addi %v, %i : i32
        memref.store %s, %own[] : memref<i32>
        omp.yield
      }
    }
    omp.terminator
  }
  omp.parallel num_threads(%c4 : i32) {
    omp.atomic.update %cell : memref<i32> {
    ^entry(%old: i32):
      %new = arith.addi %old, %c10 : i32
      omp.yield(%new : i32)
    }
    omp.terminator
  }
  omp.parallel {
    omp.single {
      omp.task private(@cell %cell -> %own : memref<i32>) {
        memref.store %c0, %own[] : memref<i32>
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %total = memref.load %cell[] : memref<i32>
  vector.print %total : i32
  return
}

// CHECK: 4997
