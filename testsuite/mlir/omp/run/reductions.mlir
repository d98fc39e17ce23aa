// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Reductions by value and by reference.

omp.declare_reduction @sum : i32 init {
^entry(%a: i32):
  %z = llvm.mlir.constant(0 : i32) : i32
  omp.yield(%z : i32)
} combiner {
^entry(%a: i32, %b: i32):
  %r = llvm.add %a, %b : i32
  omp.yield(%r : i32)
}

omp.declare_reduction @most : i32 init {
^entry(%a: i32):
  %z = llvm.mlir.constant(-1000 : i32) : i32
  omp.yield(%z : i32)
} combiner {
^entry(%a: i32, %b: i32):
  %r = llvm.intr.smax(%a, %b) : (i32, i32) -> i32
  omp.yield(%r : i32)
}

omp.declare_reduction @fsum : f32 init {
^entry(%a: f32):
  %z = llvm.mlir.constant(0.0 : f32) : f32
  omp.yield(%z : f32)
} combiner {
^entry(%a: f32, %b: f32):
  %r = llvm.fadd %a, %b : f32
  omp.yield(%r : f32)
}

omp.declare_reduction @through : !llvm.ptr alloc {
^entry(%a: !llvm.ptr):
  %one = llvm.mlir.constant(1 : i32) : i32
  %own = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  omp.yield(%own : !llvm.ptr)
} init {
^entry(%a: !llvm.ptr, %own: !llvm.ptr):
  %z = llvm.mlir.constant(0 : i32) : i32
  llvm.store %z, %own : i32, !llvm.ptr
  omp.yield(%own : !llvm.ptr)
} combiner {
^entry(%a: !llvm.ptr, %b: !llvm.ptr):
  %v = llvm.load %b : !llvm.ptr -> i32
  llvm.call @add(%a, %v) : (!llvm.ptr, i32) -> ()
  omp.yield(%a : !llvm.ptr)
}

llvm.func @add(%p: !llvm.ptr, %n: i32) {
  %v = llvm.load %p : !llvm.ptr -> i32
  %r = llvm.add %v, %n : i32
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
  %c4 = arith.constant 4 : i32
  %c7 = arith.constant 7 : i32
  %c100 = arith.constant 100 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  %y = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %y : i32, !llvm.ptr
  llvm.store %c7, %x : i32, !llvm.ptr
  omp.parallel {
    omp.wsloop reduction(@sum %x -> %own, @most %y -> %top : !llvm.ptr, !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        llvm.call @add(%own, %i) : (!llvm.ptr, i32) -> ()
        %t = llvm.load %top : !llvm.ptr -> i32
        %m = arith.maxsi %t, %i : i32
        llvm.store %m, %top : i32, !llvm.ptr
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%c4 : i32) reduction(@sum %x -> %own : !llvm.ptr) {
    llvm.call @add(%own, %c3) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop reduction(byref @through %x -> %own : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        llvm.call @add(%own, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.wsloop reduction(@fsum %x -> %own : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        %f = arith.sitofp %i : i32 to f32
        %v = llvm.load %own : !llvm.ptr -> f32
        %s = arith.addf %v, %f : f32
        llvm.store %s, %own : f32, !llvm.ptr
        omp.yield
      }
    }
    omp.terminator
  }
  %total = llvm.load %x : !llvm.ptr -> f32
  vector.print %total : f32
  return
}

// CHECK: 4957
// CHECK-NEXT: 99
// CHECK-NEXT: 12
// CHECK-NEXT: 4950
// CHECK-NEXT: 4950
