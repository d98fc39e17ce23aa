// RUN: sylvite opt %s | FileCheck %s
// RUN: sylvite opt %s | sylvite opt - | FileCheck %s
// RUN: sylvite opt %s --mlir-print-op-generic | sylvite opt - | FileCheck %s

// Reductions and products that are just inside the rules.

// CHECK-LABEL: func.func @reductions(
func.func @reductions(%v: vector<f32>, %v2: vector<[4]xindex>, %i: index, %v3: vector<5xf16>, %v4: vector<5xbf16>, %v5: vector<3x[5]xf32>, %v6: vector<[5]xf32>, %v7: vector<3x5xf32>, %v8: vector<3xf32>, %v9: vector<3x5xi8>, %x: i8, %v10: vector<5xi8>) {
  // CHECK: vector.reduction <add>, %{{.*}} : vector<f32> into f32
  vector.reduction <add>, %v : vector<f32> into f32
  // CHECK: vector.reduction <maxui>, %{{.*}}, %{{.*}} : vector<[4]xindex> into index
  vector.reduction <maxui>, %v2, %i : vector<[4]xindex> into index
  // CHECK: fastmath<reassoc,nnan> : vector<5xf16> into f16
  vector.reduction <mul>, %v3 fastmath<reassoc,nnan> : vector<5xf16> into f16
  // CHECK: <minimumf>
  vector.reduction <minimumf>, %v4 : vector<5xbf16> into bf16
  // CHECK: [0] : vector<3x[5]xf32> to vector<[5]xf32>
  vector.multi_reduction <add>, %v5, %v6 [0] : vector<3x[5]xf32> to vector<[5]xf32>
  // CHECK: [1, 1, 7] : vector<3x5xf32> to vector<3xf32>
  vector.multi_reduction <xor>, %v7, %v8 [1, 1, 7] : vector<3x5xf32> to vector<3xf32>
  // CHECK: [1, 0] : vector<3x5xi8> to i8
  vector.multi_reduction <mul>, %v9, %x [1, 0] : vector<3x5xi8> to i8
  // CHECK: [] : vector<5xi8> to vector<5xi8>
  vector.multi_reduction <or>, %v10, %v10 [] : vector<5xi8> to vector<5xi8>
  return
}

// CHECK-LABEL: func.func @scans(
func.func @scans(%v: vector<5xi32>, %v2: vector<i32>, %v3: vector<[2]x3x5xf32>, %v4: vector<2x5xf32>) {
  // CHECK: {inclusive = true, reduction_dim = 0 : i64} : vector<5xi32>, vector<i32>
  vector.scan <add>, %v, %v2 {inclusive = true, reduction_dim = 0} : vector<5xi32>, vector<i32>
  // CHECK: vector.scan <maxnumf>
  vector.scan <maxnumf>, %v3, %v4 {inclusive = false, reduction_dim = 1} : vector<[2]x3x5xf32>, vector<2x5xf32>
  return
}

// CHECK-LABEL: func.func @contractions(
func.func @contractions(%v: vector<5xi8>, %x: i32, %v2: vector<3x5xf32>, %v3: vector<5x[2]xf32>, %v4: vector<[2]x3xf32>, %v5: vector<5x3xf32>, %v6: vector<3xf32>, %v7: vector<2x3x5xf32>, %v8: vector<5xf32>, %v9: vector<2xf32>) {
  // CHECK: iterator_types = ["reduction"], kind = #vector.kind<add>} %{{.*}} : vector<5xi8>, vector<5xi8> into i32
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %x : vector<5xi8>, vector<5xi8> into i32
  // CHECK: iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<maxnumf>}
  vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (j, i)>], iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<maxnumf>} %v2, %v3, %v4 : vector<3x5xf32>, vector<5x[2]xf32> into vector<[2]x3xf32>
  // CHECK: {note} : vector<3x5xf32>, vector<5x3xf32> into vector<3xf32>
  vector.contract {indexing_maps = [affine_map<(b, k) -> (b, k)>, affine_map<(b, k) -> (k, b)>, affine_map<(b, k) -> (b)>], iterator_types = ["parallel", "reduction"], note} %v2, %v5, %v6 : vector<3x5xf32>, vector<5x3xf32> into vector<3xf32>
  // CHECK: into vector<2xf32>
  vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (i)>], iterator_types = ["parallel", "reduction", "reduction"]} %v7, %v8, %v9 : vector<2x3x5xf32>, vector<5xf32> into vector<2xf32>
  return
}

// CHECK-LABEL: func.func @products(
func.func @products(%v: vector<3xf32>, %v2: vector<[4]xf32>, %v3: vector<[2]xi32>, %v4: vector<[4]xi32>, %v5: vector<[2]x[4]xi32>, %x: f32, %v6: vector<f64>, %v7: vector<6xsi8>, %v8: vector<3xsi8>, %v9: vector<6xindex>) {
  // CHECK: vector.outerproduct %{{.*}}, %{{.*}} : vector<3xf32>, vector<[4]xf32>
  vector.outerproduct %v, %v2 : vector<3xf32>, vector<[4]xf32>
  // CHECK: {kind = #vector.kind<minsi>} : vector<[2]xi32>, vector<[4]xi32>
  vector.outerproduct %v3, %v4, %v5 {kind = #vector.kind<minsi>} : vector<[2]xi32>, vector<[4]xi32>
  // CHECK: {kind = #vector.kind<add>} : vector<[4]xf32>, f32
  vector.outerproduct %v2, %x, %v2 : vector<[4]xf32>, f32
  // CHECK: vector.fma %{{.*}}, %{{.*}}, %{{.*}} : vector<f64>
  vector.fma %v6, %v6, %v6 : vector<f64>
  // CHECK: {lhs_columns = 3 : i32, lhs_rows = 2 : i32, rhs_columns = 1 : i32} : (vector<6xsi8>, vector<3xsi8>) -> vector<2xsi8>
  vector.matrix_multiply %v7, %v8 {lhs_rows = 2 : i32, lhs_columns = 3 : i32, rhs_columns = 1 : i32} : (vector<6xsi8>, vector<3xsi8>) -> vector<2xsi8>
  // CHECK: {columns = 3 : i32, rows = 2 : i32} : vector<6xindex> -> vector<6xindex>
  vector.flat_transpose %v9 {rows = 2 : i32, columns = 3 : i32} : vector<6xindex> -> vector<6xindex>
  return
}
