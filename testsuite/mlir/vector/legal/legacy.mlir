// RUN: sylvite opt %s | FileCheck %s
// RUN: sylvite opt %s | sylvite opt - | FileCheck %s
// RUN: sylvite opt %s --mlir-print-op-generic | sylvite opt - | FileCheck %s

// MLIR 15's spellings are read, and are printed as MLIR 20 spells them.

// CHECK-LABEL: func.func @custom_forms(
func.func @custom_forms(%v: vector<3x5xf32>, %v2: vector<5xf32>, %x: f32, %i: index) {
  // CHECK: [1] : vector<5xf32> from vector<3x5xf32>
  vector.extract %v[1] : vector<3x5xf32>
  // CHECK: [1, 2] : f32 from vector<3x5xf32>
  vector.extract %v[1, 2] : vector<3x5xf32>
  // CHECK: vector.reduction <minimumf>
  vector.reduction <minf>, %v2 : vector<5xf32> into f32
  // CHECK: {kind = #vector.kind<maximumf>}
  vector.outerproduct %v2, %x, %v2 {kind = #vector.kind<maxf>} : vector<5xf32>, f32
  // CHECK: vector<3x[2]x[4]xi1>
  vector.create_mask %i, %i, %i : vector<3x[2x4]xi1>
  return
}

// CHECK-LABEL: func.func @generic_forms(
func.func @generic_forms(%v: vector<3x5xf32>, %x: f32, %v2: vector<3xf32>, %v3: vector<5xf32>, %m: memref<9xf32>, %i: index, %mask: vector<5xi1>) {
  // CHECK: [1] : vector<5xf32> from vector<3x5xf32>
  "vector.extract"(%v) {position = [1]} : (vector<3x5xf32>) -> vector<5xf32>
  // CHECK: [1, 2] : f32 into vector<3x5xf32>
  "vector.insert"(%x, %v) {position = [1, 2]} : (f32, vector<3x5xf32>) -> vector<3x5xf32>
  // CHECK: <maximumf>, %{{.*}} [1] :
  "vector.multi_reduction"(%v, %v2) {kind = #vector.kind<maxf>, reduction_dims = [1]} : (vector<3x5xf32>, vector<3xf32>) -> vector<3xf32>
  // CHECK: [9, 0] : vector<5xf32>, vector<5xf32>
  "vector.shuffle"(%v3, %v3) {mask = [9, 0]} : (vector<5xf32>, vector<5xf32>) -> vector<2xf32>
  // CHECK: [1, 0] : vector<3x5xf32> to vector<5x3xf32>
  "vector.transpose"(%v) {transp = [1, 0]} : (vector<3x5xf32>) -> vector<5x3xf32>
  // CHECK: vector.constant_mask [1, 2]
  "vector.constant_mask"() {mask_dim_sizes = [1, 2]} : () -> vector<3x5xi1>
  // CHECK: iterator_types = ["reduction"], kind = #vector.kind<add>}
  "vector.contract"(%v3, %v3, %x) {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} : (vector<5xf32>, vector<5xf32>, f32) -> f32
  // CHECK: ], %{{[a-z0-9]*}} : memref<9xf32>, vector<5xf32>
  "vector.transfer_read"(%m, %i, %x) {operand_segment_sizes = dense<[1, 1, 1, 0]> : vector<4xi32>, permutation_map = affine_map<(i) -> (i)>} : (memref<9xf32>, index, f32) -> vector<5xf32>
  // CHECK: ], %{{[a-z0-9]*}} : vector<5xf32>, memref<9xf32>
  "vector.transfer_write"(%v3, %m, %i, %mask) {operand_segment_sizes = dense<1> : vector<4xi32>, permutation_map = affine_map<(i) -> (i)>} : (vector<5xf32>, memref<9xf32>, index, vector<5xi1>) -> ()
  return
}

// CHECK-LABEL: func.func @dropped_ops(
func.func @dropped_ops(%v: vector<3x20xf32>, %i: index, %v2: vector<1x5xf32>, %v3: vector<3x2x4xf32>, %v4: vector<5xf32>, %x: f32, %mask: vector<5xi1>, %v5: vector<3x2xf32>) {
  // CHECK: vector.extract_map %{{.*}}] : vector<3x20xf32> to vector<3x5xf32>
  vector.extract_map %v[%i] : vector<3x20xf32> to vector<3x5xf32>
  // CHECK: ] : vector<1x5xf32> into vector<3x20xf32>
  vector.insert_map %v2, %v[%i, %i] : vector<1x5xf32> into vector<3x20xf32>
  // CHECK: ], [4] : vector<3x2x4xf32> to vector<6x4xf32>
  vector.reshape %v3, [%i, %i], [%i], [4] : vector<3x2x4xf32> to vector<6x4xf32>
  // CHECK: } %{{.*}}, %{{.*}}, %{{.*}}, %{{.*}}, %{{.*}} : vector<5xf32>, vector<5xf32> into f32
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v4, %v4, %x, %mask, %mask : vector<5xf32>, vector<5xf32> into f32
  // CHECK: vector.warp_execute_on_lane_0(%{{.*}})[8] {
  vector.warp_execute_on_lane_0(%i)[8] {
  }
  // CHECK: [8] args(%{{.*}} : vector<3x2xf32>) -> (vector<3x2xf32>, f32) {
  vector.warp_execute_on_lane_0(%i)[8] args(%v5 : vector<3x2xf32>) -> (vector<3x2xf32>, f32) {
  ^entry(%whole: vector<3x16xf32>):
    vector.yield %whole, %x : vector<3x16xf32>, f32
  } {note}
  return
}
