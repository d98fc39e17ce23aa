// RUN: sylvite opt %s | FileCheck %s
// RUN: sylvite opt %s | sylvite opt - | FileCheck %s
// RUN: sylvite opt %s --mlir-print-op-generic | sylvite opt - | FileCheck %s

// Accesses and masks that are just inside the rules.

// CHECK-LABEL: func.func @loads_and_stores(
func.func @loads_and_stores(%m: memref<f32>, %m2: memref<9xf32, strided<[2]>>, %i: index, %m3: memref<9xf32>, %v: vector<[4]xf32>, %m4: memref<?x?xf32, strided<[?, 1], offset: ?>>, %v2: vector<3x5xf32>, %m5: memref<9xvector<3x5xf32>>, %m6: memref<?x?xf32>, %mask: vector<3x[5]xi1>, %mask2: vector<1xi1>, %v3: vector<1xf32>, %t: tensor<9xf32>, %v4: vector<3x5xui8>, %mask3: vector<3x5xi1>, %v5: vector<[4]xindex>, %mask4: vector<[4]xi1>, %mask5: vector<3x2xi1>, %mask6: vector<3xi1>) {
  // CHECK: [] : memref<f32>, vector<f32>
  vector.load %m[] : memref<f32>, vector<f32>
  // CHECK: strided<[2]>>, vector<1x1xf32>
  vector.load %m2[%i] : memref<9xf32, strided<[2]>>, vector<1x1xf32>
  // CHECK: {nontemporal = true} : memref<9xf32>, vector<3x5xf32>
  vector.load %m3[%i] {nontemporal = true} : memref<9xf32>, vector<3x5xf32>
  // CHECK: offset: ?>>, vector<[4]xf32>
  vector.store %v, %m4[%i, %i] : memref<?x?xf32, strided<[?, 1], offset: ?>>, vector<[4]xf32>
  // CHECK: memref<9xvector<3x5xf32>>, vector<3x5xf32>
  vector.store %v2, %m5[%i] : memref<9xvector<3x5xf32>>, vector<3x5xf32>
  // CHECK: vector<3x[5]xi1>, vector<3x5xf32> into vector<3x5xf32>
  vector.maskedload %m6[%i, %i], %mask, %v2 : memref<?x?xf32>, vector<3x[5]xi1>, vector<3x5xf32> into vector<3x5xf32>
  // CHECK: memref<f32>, vector<1xi1>, vector<1xf32>
  vector.maskedstore %m[], %mask2, %v3 : memref<f32>, vector<1xi1>, vector<1xf32>
  // CHECK: tensor<9xf32>, vector<3x5xui8>
  vector.gather %t[%i][%v4], %mask3, %v2 : tensor<9xf32>, vector<3x5xui8>, vector<3x5xi1>, vector<3x5xf32> into vector<3x5xf32>
  // CHECK: vector<[4]xindex>, vector<[4]xi1>, vector<[4]xf32>
  vector.scatter %m3[%i][%v5], %mask4, %v : memref<9xf32>, vector<[4]xindex>, vector<[4]xi1>, vector<[4]xf32>
  // CHECK: vector<3x2xi1>, vector<3x5xf32> into
  vector.expandload %m3[%i], %mask5, %v2 : memref<9xf32>, vector<3x2xi1>, vector<3x5xf32> into vector<3x5xf32>
  // CHECK: vector<3xi1>, vector<3x5xf32>
  vector.compressstore %m3[%i], %mask6, %v2 : memref<9xf32>, vector<3xi1>, vector<3x5xf32>
  return
}

// CHECK-LABEL: func.func @transfers(
func.func @transfers(%m: memref<f32>, %x: f32, %t: tensor<f32>, %m2: memref<9x9xf32>, %i: index, %mask: vector<5x3xi1>, %mask2: vector<[4]xi1>, %m3: memref<9xf32>, %mask3: vector<1xi1>, %m4: memref<9xvector<4xf32>>, %v: vector<4xf32>, %v2: vector<3x5xf32>, %v3: vector<5xf32>, %t2: tensor<?xf32>) {
  // CHECK: vector.transfer_read %{{.*}}[], %{{[a-z0-9]*}} : memref<f32>, vector<f32>
  vector.transfer_read %m[], %x : memref<f32>, vector<f32>
  // CHECK: : tensor<f32>, vector<1xf32>
  vector.transfer_read %t[], %x : tensor<f32>, vector<1xf32>
  // CHECK: ], %{{[a-z0-9]*}} : memref<9x9xf32>, vector<5xf32>
  vector.transfer_read %m2[%i, %i], %x {in_bounds = [false], permutation_map = affine_map<(i, j) -> (j)>} : memref<9x9xf32>, vector<5xf32>
  // CHECK: {permutation_map = {{.*}}} : memref<9x9xf32>, vector<3x5xf32>
  vector.transfer_read %m2[%i, %i], %x, %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<9x9xf32>, vector<3x5xf32>
  // CHECK: {in_bounds = [false, true, false], permutation_map =
  vector.transfer_read %m2[%i, %i], %x, %mask2 {in_bounds = [false, true, false], permutation_map = affine_map<(i, j) -> (0, i, 0)>} : memref<9x9xf32>, vector<2x[4]x3xf32>
  // CHECK: : memref<9xf32>, vector<5xf32>
  vector.transfer_read %m3[%i], %x, %mask3 {permutation_map = affine_map<(i) -> (0)>} : memref<9xf32>, vector<5xf32>
  // CHECK: memref<9xf32>, vector<8xi8>
  vector.transfer_read %m3[%i], %x : memref<9xf32>, vector<8xi8>
  // CHECK: memref<9xvector<4xf32>>, vector<3x8xf32>
  vector.transfer_read %m4[%i], %v : memref<9xvector<4xf32>>, vector<3x8xf32>
  // CHECK: {in_bounds = [true, false], permutation_map =
  vector.transfer_write %v2, %m2[%i, %i], %mask {in_bounds = [true, false], permutation_map = affine_map<(i, j) -> (j, i)>} : vector<3x5xf32>, memref<9x9xf32>
  // CHECK: = vector.transfer_write %{{.*}}] : vector<5xf32>, tensor<?xf32>
  vector.transfer_write %v3, %t2[%i] : vector<5xf32>, tensor<?xf32>
  // CHECK: ] : vector<4xf32>, memref<9xvector<4xf32>>
  vector.transfer_write %v, %m4[%i] : vector<4xf32>, memref<9xvector<4xf32>>
  return
}

// CHECK-LABEL: func.func @masks(
func.func @masks(%i: index, %mask: vector<5xi1>, %v: vector<5xf32>, %m: memref<9xf32>, %x: f32, %mask2: vector<3x5xi1>, %v2: vector<3xf32>, %v3: vector<5xi32>) {
  // CHECK: vector.constant_mask [1] : vector<i1>
  vector.constant_mask [1] : vector<i1>
  // CHECK: [0, 0] : vector<3x[4]xi1>
  vector.constant_mask [0, 0] : vector<3x[4]xi1>
  // CHECK: [2, 4] : vector<3x[4]xi1>
  vector.constant_mask [2, 4] : vector<3x[4]xi1>
  // CHECK: vector.create_mask %{{.*}} : vector<i1>
  vector.create_mask %i : vector<i1>
  // CHECK: : vector<[2]x5xi1>
  vector.create_mask %i, %i : vector<[2]x5xi1>
  // CHECK: { vector.yield } : vector<5xi1>
  vector.mask %mask { } : vector<5xi1>
  // CHECK: { vector.yield %{{.*}} : vector<5xf32> } : vector<5xi1> -> vector<5xf32>
  vector.mask %mask { vector.yield %v : vector<5xf32> } : vector<5xi1> -> vector<5xf32>
  // CHECK: { vector.transfer_read {{.*}} } {note} : vector<5xi1> -> vector<5xf32>
  vector.mask %mask, %v { vector.transfer_read %m[%i], %x : memref<9xf32>, vector<5xf32> } {note} : vector<5xi1> -> vector<5xf32>
  // CHECK: { vector.transfer_write {{.*}} } : vector<5xi1>
  vector.mask %mask { vector.transfer_write %v, %m[%i] : vector<5xf32>, memref<9xf32> } : vector<5xi1>
  // CHECK: { vector.reduction <add>, {{.*}} into f32 } : vector<5xi1> -> f32
  vector.mask %mask { %sum = vector.reduction <add>, %v : vector<5xf32> into f32 } : vector<5xi1> -> f32
  // CHECK: { vector.outerproduct
  vector.mask %mask2 { vector.outerproduct %v2, %v : vector<3xf32>, vector<5xf32> } : vector<3x5xi1> -> vector<3x5xf32>
  // CHECK: { vector.gather
  vector.mask %mask { vector.gather %m[%i][%v3], %mask, %v : memref<9xf32>, vector<5xi32>, vector<5xi1>, vector<5xf32> into vector<5xf32> } : vector<5xi1> -> vector<5xf32>
  return
}

// CHECK-LABEL: func.func @printing(
func.func @printing(%v: vector<3x5xf32>, %x: ui8) {
  // CHECK: vector.vscale
  vector.vscale
  // CHECK: vector.print %{{.*}} : vector<3x5xf32>{{$}}
  vector.print %v : vector<3x5xf32>
  // CHECK: : ui8 punctuation <no_punctuation>
  vector.print %x : ui8 punctuation <no_punctuation>
  // CHECK: vector.print punctuation <open>
  vector.print punctuation <open>
  // CHECK: vector.print str "done\0A"
  vector.print str "done\0A"
  // CHECK: vector.print punctuation <newline>
  vector.print
  return
}
