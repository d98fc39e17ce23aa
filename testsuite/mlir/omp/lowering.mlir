// RUN: sylvite opt %s --lower-openmp | FileCheck %s
// A region for other threads becomes a function, and any other is put in line.

// CHECK-LABEL: func.func @greet(
// CHECK: call @[[TEAM:greet.parallel[0-9]+]]({{.*}}, %arg0) {sylvite.called_by = "sylvite_omp_parallel"
// CHECK: func.func private @[[TEAM]](
// CHECK: call @sylvite_omp_single()
// CHECK: scf.if
// CHECK-NEXT: vector.print %arg2
// CHECK: call @sylvite_omp_barrier()
// CHECK-NOT: omp.
func.func @greet(%message: i32) {
  omp.parallel {
    omp.single {
      vector.print %message : i32
      omp.terminator
    }
    omp.terminator
  }
  return
}
