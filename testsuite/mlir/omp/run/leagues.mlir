// RUN: sylvite run %s --threads 1 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 2 | FileCheck %s --match-full-lines
// RUN: sylvite run %s --threads 8 | FileCheck %s --match-full-lines
// Loops that are shared among teams, and `omp.loop`.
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

llvm.func @omp_get_team_num() -> i32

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
  omp.teams num_teams(to %c3 : i32) {
    omp.distribute {
      omp.loop_nest (%i) : i32 = (%c0) to (%c7) step (%c1) {
        %team = llvm.call @omp_get_team_num() : () -> i32
        %w = arith.muli %team, %i : i32
        llvm.call @tally(%x, %w) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.teams num_teams(to %c3 : i32) reduction(@sum %x -> %own : !llvm.ptr) {
    omp.parallel {
      omp.distribute dist_schedule_static dist_schedule_chunk_size(%c7 : i32) {
        omp.wsloop {
          omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
            llvm.call @tally(%own, %i) : (!llvm.ptr, i32) -> ()
            omp.yield
          }
        } {omp.composite}
      } {omp.composite}
      omp.terminator
    } {omp.composite}
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.loop reduction(@sum %x -> %own : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        llvm.call @add(%own, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%c4 : i32) {
    omp.loop bind(thread) {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.teams num_teams(to %c3 : i32) {
    omp.loop {
      omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
        llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  omp.parallel {
    omp.workshare {
      omp.workshare.loop_wrapper {
        omp.loop_nest (%i) : i32 = (%c0) to (%c100) step (%c1) {
          llvm.call @tally(%x, %i) : (!llvm.ptr, i32) -> ()
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  llvm.store %c7, %y : i32, !llvm.ptr
  %in = omp.map.info var_ptr(%y : !llvm.ptr, i32) map_clauses(implicit, alloc) capture(ByCopy) -> !llvm.ptr
  %out = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target_enter_data map_entries(%in : !llvm.ptr)
  omp.target_data map_entries(%out : !llvm.ptr) {
    omp.target host_eval(%c1 -> %one, %c10 -> %end : i32, i32) map_entries(%in -> %a, %out -> %b : !llvm.ptr, !llvm.ptr) {
      omp.teams {
        omp.distribute {
          omp.loop_nest (%i) : i32 = (%one) to (%end) step (%one) {
            llvm.call @tally(%b, %i) : (!llvm.ptr, i32) -> ()
            llvm.call @tally(%a, %i) : (!llvm.ptr, i32) -> ()
            omp.yield
          }
        }
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  func.call @show(%x) : (!llvm.ptr) -> ()
  func.call @show(%y) : (!llvm.ptr) -> ()
  return
}

// CHECK: 29
// CHECK-NEXT: 4950
// CHECK-NEXT: 4950
// CHECK-NEXT: 19800
// CHECK-NEXT: 4950
// CHECK-NEXT: 4950
// CHECK-NEXT: 45
// CHECK-NEXT: 7
