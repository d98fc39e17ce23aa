// RUN: sylvite opt %s --outline-parallel | FileCheck %s
// RUN: sylvite opt %s --target x86_64-unknown-linux-gnu+avx2 --outline-parallel --outline-nests | FileCheck %s --check-prefix NEST
// RUN: sylvite opt %s --target aarch64-apple-darwin --outline-nests | not grep sylvite.nest

// CHECK-LABEL: func.func @fill(%{{.*}}: memref<?xf32>,
// CHECK-NOT: omp.
// CHECK: call @[[TASK:fill.parallel[0-9]+]]({{.*}}) {sylvite.called_by = "sylvite_parallel_for", sylvite.direct = 2 : i64}
// CHECK: func.func private @[[TASK]](%[[BEGIN:.*]]: index, %[[END:.*]]: index, %{{.*}}: f32, %{{.*}}: memref<?xf32>)
// CHECK: vector.broadcast
// CHECK: scf.for %{{.*}} = %[[BEGIN]] to %[[END]]
func.func @fill(%memory: memref<?xf32>, %count: index, %value: f32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %lanes = vector.broadcast %value : f32 to vector<8xf32>
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%i) : index = (%zero) to (%count) step (%one) {
        vector.store %lanes, %memory[%i] : memref<?xf32>, vector<8xf32>
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

// A call keeps the outer loop from being a kernel, but not the inner one.
// NEST-LABEL: func.func @calling
// NEST: scf.for
// NEST-NEXT: call @calling(
// NEST-NEXT: call @calling.nest
// NEST: func.func private @calling.nest{{.*}} attributes {sylvite.nest}
// NEST: func.func private @fill.parallel{{[0-9]+}}.nest
func.func @calling(%memory: memref<?xf32>, %count: index) {
  scf.for %i = %count to %count step %count {
    func.call @calling(%memory, %i) : (memref<?xf32>, index) -> ()
    scf.for %j = %count to %count step %count {
      %lanes = vector.load %memory[%i] : memref<?xf32>, vector<8xf32>
      vector.store %lanes, %memory[%j] : memref<?xf32>, vector<8xf32>
    }
  }
  return
}
