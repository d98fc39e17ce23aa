// RUN: sylvite opt %s --mlir-version 22 --mlir-print-local-scope | FileCheck %s
// RUN: sylvite opt %s --mlir-version 22 --mlir-print-op-generic | sylvite opt --mlir-version 22 --mlir-print-local-scope | FileCheck %s
// RUN: sylvite opt %s --mlir-version 22 | sylvite opt --mlir-version 22 --mlir-print-local-scope | FileCheck %s

// What MLIR 22 has gained.

// CHECK-LABEL: @nests(
// CHECK: omp.taskloop grainsize(strict, %arg1: i64) {
// CHECK: omp.loop_nest (%arg3, %arg4) : i32 = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) collapse(2) tiles(4, 8) {
// CHECK: scf.if %arg2 {
// CHECK: omp.cancel cancellation_construct_type(taskgroup)
func.func @nests(%j: i32, %n: i64, %c: i1) {
  omp.taskloop grainsize(strict, %n : i64) {
    omp.loop_nest (%a, %b) : i32 = (%j, %j) to (%j, %j) step (%j, %j) collapse(2) tiles(4, 8) {
      scf.if %c {
        omp.cancel cancellation_construct_type(taskgroup)
      }
      omp.yield
    }
  }
  return
}

// CHECK-LABEL: @linear(
// CHECK: omp.simd linear(%arg0 = %arg1 : !llvm.ptr) {
// CHECK: omp.loop_nest (%arg2) : i32 = (%arg1) to (%arg1) step (%arg1) {
// CHECK: } {linear_var_types = [i32]}
func.func @linear(%p: !llvm.ptr, %j: i32) {
  omp.simd linear(%p = %j : !llvm.ptr) {
    omp.loop_nest (%iv) : i32 = (%j) to (%j) step (%j) { omp.yield }
  } {linear_var_types = [i32]}
  return
}

// CHECK: omp.private {type = private} @own : i32
// CHECK-LABEL: @privatizers(
// CHECK: omp.parallel private(@own %arg0 -> %arg1 : !llvm.ptr) private_barrier {
omp.private {type = private} @own : i32
func.func @privatizers(%p: !llvm.ptr) {
  omp.parallel private(@own %p -> %a : !llvm.ptr) private_barrier {
    omp.terminator
  }
  return
}

// CHECK: omp.declare_mapper @parts : i32 {
// CHECK: omp.declare_mapper.info
// CHECK-LABEL: @mappers(
// CHECK: omp.map.info var_ptr(%arg0 : !llvm.ptr, i32) map_clauses(ompx_hold, tofrom, storage) capture(ByRef) mapper(@parts) -> !llvm.ptr
// CHECK: omp.target has_device_addr(%0 -> %arg1 : !llvm.ptr) {
omp.declare_mapper @parts : i32 {
  omp.declare_mapper.info
}
func.func @mappers(%p: !llvm.ptr) {
  %e = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(storage, ompx_hold, from, to) capture(ByRef) mapper(@parts) -> !llvm.ptr
  omp.target has_device_addr(%e -> %a : !llvm.ptr) {
    omp.terminator
  }
  return
}

// CHECK-LABEL: @device_memory(
// CHECK: omp.target_allocmem %arg2 : i32, f32(%arg3 : i64), %arg0, %arg0 {uniq_name = "a"}
// CHECK: omp.target_freemem %arg2, %0 : i32, i64
// CHECK: omp.allocate_dir(%arg1 : !llvm.ptr) align(64) allocator(%arg3)
func.func @device_memory(%i: index, %p: !llvm.ptr, %j: i32, %n: i64) {
  %a = omp.target_allocmem %j : i32, f32(%n : i64), %i, %i {uniq_name = "a"}
  omp.target_freemem %j, %a : i32, i64
  omp.allocate_dir(%p : !llvm.ptr) allocator(%n) align(64)
  return
}

// CHECK-LABEL: @leagues(
// CHECK: omp.teams {
// CHECK: omp.workdistribute {
func.func @leagues() {
  omp.teams {
    omp.workdistribute {
      omp.terminator
    }
    omp.terminator
  }
  return
}

// CHECK-LABEL: @atomics(
// CHECK: omp.atomic.update %arg0 : memref<i32> {
// CHECK: omp.yield(%arg1 : i32)
// CHECK: } {atomic_control = #omp.atomic_control<remote_memory = true>}
func.func @atomics(%mi: memref<i32>) {
  omp.atomic.update %mi : memref<i32> {
  ^entry(%old: i32):
    omp.yield(%old : i32)
  } {atomic_control = #omp.atomic_control<remote_memory = true>}
  return
}

// CHECK-LABEL: @canonical(
// CHECK: %{{[^ ,)]+}} = omp.new_cli
// CHECK: %{{[^ ,)]+}} = omp.new_cli
// CHECK: %{{[^ ,)]+}} = omp.new_cli
// CHECK: %{{[^ ,)]+}} = omp.new_cli
// CHECK: omp.canonical_loop(%{{[^ ,)]+}}) %{{[^ ,)]+}} : i32 in range(%{{[^ ,)]+}}) {
// CHECK: omp.canonical_loop(%{{[^ ,)]+}}) %{{[^ ,)]+}} : i32 in range(%{{[^ ,)]+}}) {
// CHECK: omp.tile (%{{[^ ,)]+}}, %{{[^ ,)]+}}) <- (%{{[^ ,)]+}}) sizes(%{{[^ ,)]+}} : i32)
// CHECK: omp.unroll_heuristic(%{{[^ ,)]+}})
func.func @canonical(%j: i32) {
  %grid = omp.new_cli
  %within = omp.new_cli
  %outer = omp.new_cli
  %inner = omp.new_cli
  omp.canonical_loop(%outer) %y : i32 in range(%j) {
    omp.canonical_loop(%inner) %x : i32 in range(%j) {
      omp.terminator
    }
    omp.terminator
  }
  omp.tile (%grid, %within) <- (%inner) sizes(%j : i32)
  omp.unroll_heuristic(%within)
  return
}
