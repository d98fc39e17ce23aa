// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 3 | FileCheck %s --match-full-lines
// Prefix sums and linear variables, which depend on the number of the iteration.
// No oracle: MLIR 20 cannot translate this, so the results are worked out from the OpenMP specification.

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  %z = arith.constant 0 : i32
  omp.yield(%z : i32)
} combiner {
^entry(%a: i32, %b: i32):
  %r = arith.addi %a, %b : i32
  omp.yield(%r : i32)
}

func.func @show(%out: memref<5xi32>, %total: !llvm.ptr) {
  %c0 = arith.constant 0 : index
  %all = vector.load %out[%c0] : memref<5xi32>, vector<5xi32>
  vector.print %all : vector<5xi32>
  %last = llvm.load %total : !llvm.ptr -> i32
  vector.print %last : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %out = memref.alloca() : memref<5xi32>
  %total = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %one, %total : i32, !llvm.ptr
  // CHECK: ( 1, 2, 4, 7, 11 )
  // CHECK-NEXT: 11
  omp.parallel {
    omp.wsloop reduction(mod: inscan, @sum %total -> %own : !llvm.ptr) {
      omp.loop_nest (%i) : index = (%c0) to (%c5) step (%c1) {
        %term = arith.index_cast %i : index to i32
        %old = llvm.load %own : !llvm.ptr -> i32
        %new = arith.addi %old, %term : i32
        llvm.store %new, %own : i32, !llvm.ptr
        omp.scan inclusive(%own : !llvm.ptr)
        %so_far = llvm.load %own : !llvm.ptr -> i32
        memref.store %so_far, %out[%i] : memref<5xi32>
        omp.yield
      }
    }
    omp.terminator
  }
  call @show(%out, %total) : (memref<5xi32>, !llvm.ptr) -> ()
  // CHECK-NEXT: ( 11, 11, 12, 14, 17 )
  // CHECK-NEXT: 21
  omp.parallel {
    omp.wsloop reduction(mod: inscan, @sum %total -> %own : !llvm.ptr) {
      omp.loop_nest (%i) : index = (%c0) to (%c5) step (%c1) {
        %term = arith.index_cast %i : index to i32
        %so_far = llvm.load %own : !llvm.ptr -> i32
        memref.store %so_far, %out[%i] : memref<5xi32>
        omp.scan exclusive(%own : !llvm.ptr)
        %old = llvm.load %own : !llvm.ptr -> i32
        %new = arith.addi %old, %term : i32
        llvm.store %new, %own : i32, !llvm.ptr
        omp.yield
      }
    }
    omp.terminator
  }
  call @show(%out, %total) : (memref<5xi32>, !llvm.ptr) -> ()
  // CHECK-NEXT: ( 21, 24, 27, 30, 33 )
  // CHECK-NEXT: 36
  omp.parallel {
    omp.wsloop linear(%total = %three : !llvm.ptr) {
      omp.loop_nest (%i) : index = (%c0) to (%c5) step (%c1) {
        %old = llvm.load %total : !llvm.ptr -> i32
        memref.store %old, %out[%i] : memref<5xi32>
        %new = arith.addi %old, %three : i32
        llvm.store %new, %total : i32, !llvm.ptr
        omp.yield
      }
    }
    omp.terminator
  }
  call @show(%out, %total) : (memref<5xi32>, !llvm.ptr) -> ()
  return
}
