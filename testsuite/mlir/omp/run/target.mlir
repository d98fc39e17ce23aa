// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Target regions and teams run on the host.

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
  %c7 = arith.constant 7 : i32
  %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %x : i32, !llvm.ptr
  %y = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %y : i32, !llvm.ptr
  llvm.store %c7, %y : i32, !llvm.ptr
  %in = omp.map.info var_ptr(%y : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
  %out = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%in -> %a, %out -> %b : !llvm.ptr, !llvm.ptr) {
    %v = llvm.load %a : !llvm.ptr -> i32
    llvm.call @add(%b, %v) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.teams num_teams(to %c1 : i32) {
    llvm.call @tally(%x, %c3) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  return
}

// CHECK: 7
// CHECK-NEXT: 3
