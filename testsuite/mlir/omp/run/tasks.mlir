// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Waiting for tasks, for their children, and for what they depend on.

llvm.func @add(%p: !llvm.ptr, %n: i32) {
  %v = llvm.load %p : !llvm.ptr -> i32
  %r = llvm.add %v, %n : i32
  llvm.store %r, %p : i32, !llvm.ptr
  llvm.return
}

llvm.func @tally(%p: !llvm.ptr, %n: i32) {
  %old = llvm.atomicrmw add %p, %n monotonic : !llvm.ptr, i32
  llvm.return
}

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

llvm.func @fibonacci(%n: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %total = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %small = llvm.icmp "sle" %n, %one : i32
  llvm.cond_br %small, ^leaf, ^split
^leaf:
  llvm.return %n : i32
^split:
  %zero = llvm.mlir.zero : i32
  llvm.store %zero, %total : i32, !llvm.ptr
  %a = llvm.sub %n, %one : i32
  %b = llvm.sub %a, %one : i32
  omp.task {
    %r = llvm.call @fibonacci(%a) : (i32) -> i32
    llvm.call @tally(%total, %r) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  omp.task {
    %r = llvm.call @fibonacci(%b) : (i32) -> i32
    llvm.call @tally(%total, %r) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  omp.taskwait
  %result = llvm.load %total : !llvm.ptr -> i32
  llvm.return %result : i32
}

func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c10 = arith.constant 10 : i32
  %c100 = arith.constant 100 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  %y = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %y : i32, !llvm.ptr
  omp.parallel {
    omp.single {
      scf.for %k = %c0 to %c100 step %c1 : i32 {
        omp.task {
          llvm.call @tally(%x, %k) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
      }
      omp.taskwait
      func.call @show(%x) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  omp.parallel {
    omp.single {
      omp.taskgroup {
        scf.for %k = %c0 to %c10 step %c1 : i32 {
          omp.task {
            omp.task {
              llvm.call @tally(%x, %c3) : (!llvm.ptr, i32) -> ()
              omp.terminator
            }
            omp.taskyield
            omp.terminator
          }
        }
        omp.terminator
      }
      func.call @show(%x) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  omp.parallel {
    omp.single {
      scf.for %k = %c0 to %c10 step %c1 : i32 {
        omp.task depend(taskdependinout -> %x : !llvm.ptr) {
          llvm.call @mix(%x, %k) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
        omp.task depend(taskdependin -> %x : !llvm.ptr) {
          %v = llvm.load %x : !llvm.ptr -> i32
          llvm.call @tally(%y, %v) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  %no = arith.constant false
  omp.parallel {
    omp.single {
      omp.task depend(taskdependout -> %x : !llvm.ptr) {
        llvm.call @mix(%x, %c3) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.task if(%no) depend(taskdependin -> %x : !llvm.ptr) {
        %v = llvm.load %x : !llvm.ptr -> i32
        llvm.call @add(%y, %v) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      func.call @show(%y) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  %f = llvm.call @fibonacci(%c10) : (i32) -> i32
  vector.print %f : i32
  omp.parallel {
    omp.single {
      %g = llvm.call @fibonacci(%c10) : (i32) -> i32
      vector.print %g : i32
      omp.terminator
    }
    omp.terminator
  }
  return
}

// CHECK: 4950
// CHECK-NEXT: 30
// CHECK-NEXT: 165029893
// CHECK-NEXT: 456862041
// CHECK-NEXT: 3
// CHECK-NEXT: 55
// CHECK-NEXT: 55
