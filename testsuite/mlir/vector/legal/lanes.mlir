// RUN: sylvite opt %s | FileCheck %s
// RUN: sylvite opt %s | sylvite opt - | FileCheck %s
// RUN: sylvite opt %s --mlir-print-op-generic | sylvite opt - | FileCheck %s

// Ways of moving lanes that are just inside the rules.

// CHECK-LABEL: func.func @positions(
func.func @positions(%v: vector<3x5xf32>, %i: index, %v2: vector<f32>, %v3: vector<3x[4]xf32>, %v4: vector<3x1xf32>, %x: f32, %v5: vector<5xf32>, %v6: vector<4xf32>, %v7: vector<[4]xf32>, %x2: i16, %v8: vector<[2]xf32>) {
  // CHECK: [2, 4] : f32 from vector<3x5xf32>
  vector.extract %v[2, 4] : f32 from vector<3x5xf32>
  // CHECK: [%{{.*}}, -1] : f32 from vector<3x5xf32>
  vector.extract %v[%i, -1] : f32 from vector<3x5xf32>
  // CHECK: [] : vector<3x5xf32> from vector<3x5xf32>
  vector.extract %v[] : vector<3x5xf32> from vector<3x5xf32>
  // CHECK: [] : f32 from vector<f32>
  vector.extract %v2[] : f32 from vector<f32>
  // CHECK: [1] : vector<[4]xf32> from vector<3x[4]xf32>
  vector.extract %v3[1] : vector<[4]xf32> from vector<3x[4]xf32>
  // CHECK: [1, 1] : vector<1xf32> from vector<3x5xf32>
  vector.extract %v[1, 1] : vector<1xf32> from vector<3x5xf32>
  // CHECK: [1] : f32 from vector<3x1xf32>
  vector.extract %v4[1] : f32 from vector<3x1xf32>
  // CHECK: [2, %{{.*}}] : f32 into vector<3x5xf32>
  vector.insert %x, %v[2, %i] : f32 into vector<3x5xf32>
  // CHECK: [-1] : vector<5xf32> into vector<3x5xf32>
  vector.insert %v5, %v[-1] : vector<5xf32> into vector<3x5xf32>
  // CHECK: [0] : vector<4xf32> into vector<3x5xf32>
  vector.insert %v6, %v[0] : vector<4xf32> into vector<3x5xf32>
  // CHECK: [] : f32 into vector<f32>
  vector.insert %x, %v2[] : f32 into vector<f32>
  // CHECK: [4] : vector<f32> into vector<5xf32>
  vector.insert %v2, %v5[4] : vector<f32> into vector<5xf32>
  // CHECK: vector.extractelement %{{.*}}[] : vector<f32>
  vector.extractelement %v2[] : vector<f32>
  // CHECK: [%{{.*}} : i16] : vector<[4]xf32>
  vector.extractelement %v7[%x2 : i16] : vector<[4]xf32>
  // CHECK: vector.insertelement %{{.*}}, %{{.*}}[] : vector<f32>
  vector.insertelement %x, %v2[] : vector<f32>
  // CHECK: [%{{.*}} : index] : vector<5xf32>
  vector.insertelement %x, %v5[%i : index] : vector<5xf32>
  // CHECK: [12] : vector<4xf32> from vector<[4]xf32>
  vector.scalable.extract %v7[12] : vector<4xf32> from vector<[4]xf32>
  // CHECK: [2] : vector<[2]xf32> into vector<[4]xf32>
  vector.scalable.insert %v8, %v7[2] : vector<[2]xf32> into vector<[4]xf32>
  return
}

// CHECK-LABEL: func.func @slices(
func.func @slices(%v: vector<3x5xf32>, %v2: vector<3x[4]xf32>, %v3: vector<2xf32>) {
  // CHECK: {offsets = [2, 4], sizes = [1, 1], strides = [1, 1]}
  vector.extract_strided_slice %v {offsets = [2, 4], sizes = [1, 1], strides = [1, 1]} : vector<3x5xf32> to vector<1x1xf32>
  // CHECK: {offsets = [], sizes = [], strides = []}
  vector.extract_strided_slice %v {offsets = [], sizes = [], strides = []} : vector<3x5xf32> to vector<3x5xf32>
  // CHECK: to vector<2x[4]xf32>
  vector.extract_strided_slice %v2 {offsets = [1, 0], sizes = [2, 4], strides = [1, 1]} : vector<3x[4]xf32> to vector<2x[4]xf32>
  // CHECK: {offsets = [0, 3], strides = [1]}
  vector.insert_strided_slice %v3, %v {offsets = [0, 3], strides = [1]} : vector<2xf32> into vector<3x5xf32>
  // CHECK: vector<3x[4]xf32> into vector<3x[4]xf32>
  vector.insert_strided_slice %v2, %v2 {offsets = [0, 0], strides = [1, 1]} : vector<3x[4]xf32> into vector<3x[4]xf32>
  return
}

// CHECK-LABEL: func.func @repeats(
func.func @repeats(%x: f32, %x2: ui8, %v: vector<f32>, %v2: vector<3x1xf32>, %i: index) {
  // CHECK: f32 to vector<f32>
  vector.broadcast %x : f32 to vector<f32>
  // CHECK: ui8 to vector<2xui8>
  vector.broadcast %x2 : ui8 to vector<2xui8>
  // CHECK: vector<f32> to vector<3x5xf32>
  vector.broadcast %v : vector<f32> to vector<3x5xf32>
  // CHECK: vector<3x1xf32> to vector<2x3x[4]xf32>
  vector.broadcast %v2 : vector<3x1xf32> to vector<2x3x[4]xf32>
  // CHECK: vector.splat %{{.*}} : vector<[2]x3xindex>
  vector.splat %i : vector<[2]x3xindex>
  // CHECK: vector.step : vector<[4]xindex>
  vector.step : vector<[4]xindex>
  // CHECK: vector.from_elements %{{.*}} : vector<f32>
  vector.from_elements %x : vector<f32>
  // CHECK: : vector<2x2xf32>
  vector.from_elements %x, %x, %x, %x : vector<2x2xf32>
  return
}

// CHECK-LABEL: func.func @reorders(
func.func @reorders(%v: vector<f32>, %v2: vector<3x5xf32>, %v3: vector<2x5xf32>, %v4: vector<3x[4]xf32>, %v5: vector<3x2xf32>, %v6: vector<2x3x[4]xf32>) {
  // CHECK: [1, 0, -1] : vector<f32>, vector<f32>
  vector.shuffle %v, %v [1, 0, -1] : vector<f32>, vector<f32>
  // CHECK: [4] : vector<3x5xf32>, vector<2x5xf32>
  vector.shuffle %v2, %v3 [4] : vector<3x5xf32>, vector<2x5xf32>
  // CHECK: vector<f32> -> vector<2xf32>
  vector.interleave %v, %v : vector<f32> -> vector<2xf32>
  // CHECK: vector<3x[4]xf32> -> vector<3x[8]xf32>
  vector.interleave %v4, %v4 : vector<3x[4]xf32> -> vector<3x[8]xf32>
  // CHECK: vector<3x2xf32> -> vector<3x1xf32>
  vector.deinterleave %v5 : vector<3x2xf32> -> vector<3x1xf32>
  // CHECK: [] : vector<f32> to vector<f32>
  vector.transpose %v, [] : vector<f32> to vector<f32>
  // CHECK: [2, 0, 1] : vector<2x3x[4]xf32> to vector<4x2x3xf32>
  vector.transpose %v6, [2, 0, 1] : vector<2x3x[4]xf32> to vector<4x2x3xf32>
  return
}

// CHECK-LABEL: func.func @casts(
func.func @casts(%v: vector<3x5xf32>, %v2: vector<f32>, %v3: vector<1x2x3x1x5x1xf32>, %v4: vector<1x1x6xf32>, %v5: vector<3x[4]xf32>, %v6: vector<index>, %mask: vector<3x16xi1>, %m: memref<3x5xf32, strided<[5, 1]>>, %m2: memref<3xvector<5xf32>, 2>) {
  // CHECK: vector<3x5xf32> to vector<5x3xf32>
  vector.shape_cast %v : vector<3x5xf32> to vector<5x3xf32>
  // CHECK: vector<f32> to vector<1x1xf32>
  vector.shape_cast %v2 : vector<f32> to vector<1x1xf32>
  // CHECK: to vector<6x5xf32>
  vector.shape_cast %v3 : vector<1x2x3x1x5x1xf32> to vector<6x5xf32>
  // CHECK: to vector<2x3x1x1xf32>
  vector.shape_cast %v4 : vector<1x1x6xf32> to vector<2x3x1x1xf32>
  // CHECK: to vector<[12]xf32>
  vector.shape_cast %v5 : vector<3x[4]xf32> to vector<[12]xf32>
  // CHECK: vector<index> to vector<f64>
  vector.bitcast %v6 : vector<index> to vector<f64>
  // CHECK: vector<3x16xi1> to vector<3x1xf16>
  vector.bitcast %mask : vector<3x16xi1> to vector<3x1xf16>
  // CHECK: to memref<vector<3x5xf32>>
  vector.type_cast %m : memref<3x5xf32, strided<[5, 1]>> to memref<vector<3x5xf32>>
  // CHECK: to memref<3x5xf32, 2>
  vector.type_cast %m2 : memref<3xvector<5xf32>, 2> to memref<3x5xf32, 2>
  return
}
