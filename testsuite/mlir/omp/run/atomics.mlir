// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Atomic updates and captures lose nothing.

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
  %c10 = arith.constant 10 : i32
  %c100 = arith.constant 100 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  %y = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %y : i32, !llvm.ptr
  omp.parallel num_threads(%c4 : i32) {
    scf.for %k = %c0 to %c100 step %c1 : i32 {
      omp.atomic.update %x : !llvm.ptr {
      ^entry(%old: i32):
        %new = llvm.add %old, %c1 : i32
        omp.yield(%new : i32)
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%c4 : i32) {
    %seen = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
    scf.for %k = %c0 to %c10 step %c1 : i32 {
      omp.atomic.capture {
        omp.atomic.read %seen = %x : !llvm.ptr, !llvm.ptr, i32
        omp.atomic.update %x : !llvm.ptr {
        ^entry(%old: i32):
          %new = llvm.add %old, %c1 : i32
          omp.yield(%new : i32)
        }
      }
      %v = llvm.load %seen : !llvm.ptr -> i32
      llvm.call @tally(%y, %v) : (!llvm.ptr, i32) -> ()
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%c4 : i32) {
    %seen = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
    scf.for %k = %c0 to %c10 step %c1 : i32 {
      omp.atomic.capture {
        omp.atomic.update %x : !llvm.ptr {
        ^entry(%old: i32):
          %new = llvm.add %old, %c1 : i32
          omp.yield(%new : i32)
        }
        omp.atomic.read %seen = %x : !llvm.ptr, !llvm.ptr, i32
      }
      %v = llvm.load %seen : !llvm.ptr -> i32
      llvm.call @tally(%y, %v) : (!llvm.ptr, i32) -> ()
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%c4 : i32) {
    %seen = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
    omp.atomic.capture {
      omp.atomic.read %seen = %x : !llvm.ptr, !llvm.ptr, i32
      omp.atomic.write %x = %c7 : !llvm.ptr, i32
    }
    %v = llvm.load %seen : !llvm.ptr -> i32
    llvm.call @tally(%y, %v) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%c4 : i32) {
    %seen = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
    omp.atomic.write %x = %c3 memory_order(release) : !llvm.ptr, i32
    omp.atomic.read %seen = %x : !llvm.ptr, !llvm.ptr, i32
    %v = llvm.load %seen : !llvm.ptr -> i32
    llvm.call @tally(%y, %v) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  llvm.store %c7, %y : i32, !llvm.ptr
  omp.parallel num_threads(%c4 : i32) {
    scf.for %k = %c0 to %c10 step %c1 : i32 {
      omp.atomic.update %x : !llvm.ptr {
      ^entry(%old: i32):
        %step = llvm.load %y : !llvm.ptr -> i32
        %new = llvm.add %old, %step : i32
        omp.yield(%new : i32)
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  %half = arith.constant 0.5 : f32
  omp.parallel num_threads(%c4 : i32) {
    scf.for %k = %c0 to %c10 step %c1 : i32 {
      omp.atomic.update %x : !llvm.ptr {
      ^entry(%old: f32):
        %new = llvm.fadd %old, %half : f32
        omp.yield(%new : f32)
      }
    }
    omp.terminator
  }
  %total = llvm.load %x : !llvm.ptr -> f32
  vector.print %total : f32
  return
}

// CHECK: 400
// CHECK-NEXT: 40
// CHECK-NEXT: 780
// CHECK-NEXT: 40
// CHECK-NEXT: 820
// CHECK-NEXT: 7
// CHECK-NEXT: 21
// CHECK-NEXT: 3
// CHECK-NEXT: 12
// CHECK-NEXT: 280
// CHECK-NEXT: 20
