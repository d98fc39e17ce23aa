// RUN: sylvite opt %s --hoist-invariants | FileCheck %s --check-prefix HOIST
// RUN: sylvite opt %s --reuse-allocations | FileCheck %s --check-prefix REUSE
// RUN: sylvite opt %s --split-addresses --hoist-invariants --remove-dead-code | FileCheck %s --check-prefix SPLIT
// RUN: sylvite opt %s --unroll-short-loops --simplify --remove-dead-code | FileCheck %s --check-prefix UNROLL
// RUN: sylvite opt %s --remove-dead-code | FileCheck %s --check-prefix DEAD

// The loop may not run, so what could fail stays in it.
// HOIST-LABEL: @invariants
// HOIST-NEXT: arith.muli
// HOIST-NEXT: scf.for
// HOIST-NEXT: arith.divui
// HOIST-NEXT: memref.load
func.func @invariants(%memory: memref<?xindex>, %n: index) {
  scf.for %i = %n to %n step %n {
    %square = arith.muli %n, %n : index
    %quotient = arith.divui %square, %n : index
    %loaded = memref.load %memory[%n] : memref<?xindex>
  }
  return
}

// REUSE-LABEL: @scratch
// REUSE-NEXT: %[[SAME:.*]] = memref.alloc
// REUSE-NEXT: scf.for
// REUSE-NEXT: memref.alloc
// REUSE-NEXT: memref.dealloc
// REUSE-NEXT: }
// REUSE-NEXT: memref.dealloc %[[SAME]]
func.func @scratch(%n: index) {
  scf.for %i = %n to %n step %n {
    %same = memref.alloc(%n) : memref<?xf32>
    %growing = memref.alloc(%i) : memref<?xf32>
    memref.dealloc %growing : memref<?xf32>
    memref.dealloc %same : memref<?xf32>
  }
  return
}

// SPLIT-LABEL: @row
// SPLIT-NEXT: %[[ROW:.*]] = memref.reinterpret_cast
// SPLIT-NEXT: scf.for %[[X:[a-z0-9]*]] =
// SPLIT-NEXT: memref.store %{{.*}}, %[[ROW]][%[[X]]]
func.func @row(%memory: memref<?xf32>, %start: index, %value: f32) {
  scf.for %x = %start to %start step %start {
    %at = arith.addi %start, %x : index
    memref.store %value, %memory[%at] : memref<?xf32>
  }
  return
}

// UNROLL-LABEL: @short
// UNROLL-NEXT: arith.constant 6 : index
// UNROLL-NEXT: return
// DEAD-LABEL: @short
// DEAD: scf.for {{.*}} -> (index)
// DEAD-NEXT: arith.addi
// DEAD-NEXT: scf.yield
func.func @short() -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  %results:2 = scf.for %i = %zero to %four step %one iter_args(%sum = %zero, %unused = %one) -> (index, index) {
    %next = arith.addi %sum, %i : index
    %product = arith.muli %unused, %i : index
    scf.yield %next, %product : index, index
  }
  return %results#0 : index
}
