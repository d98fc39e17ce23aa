// Each pass runs alone, and what it leaves is valid.
// RUN: sylvite opt %s --fix-vscale | sylvite opt - | FileCheck %s --check-prefix=VSCALE
// RUN: sylvite opt %s --lower-vector-masks | sylvite opt - | FileCheck %s --check-prefix=MASKS
// RUN: sylvite opt %s --lower-vector-transfers | sylvite opt - | FileCheck %s --check-prefix=TRANSFERS
// RUN: sylvite opt %s --lower-vector-accesses | sylvite opt - | FileCheck %s --check-prefix=ACCESSES
// RUN: sylvite opt %s --lower-vector-memrefs | sylvite opt - | FileCheck %s --check-prefix=MEMREFS
// RUN: sylvite opt %s --lower-vector-products | sylvite opt - | FileCheck %s --check-prefix=PRODUCTS
// RUN: sylvite opt %s --lower-vector-reductions | sylvite opt - | FileCheck %s --check-prefix=REDUCTIONS
// RUN: sylvite opt %s --lower-vector-moves | sylvite opt - | FileCheck %s --check-prefix=MOVES
// RUN: sylvite opt %s --lower-vector-prints | sylvite opt - | FileCheck %s --check-prefix=PRINTS
// RUN: sylvite opt %s --flatten-vectors | sylvite opt - | FileCheck %s --check-prefix=EARLY
// RUN: sylvite opt %s --lower-vectors | sylvite opt - | FileCheck %s --check-prefix=FLAT --implicit-check-not=shape_cast

// VSCALE-LABEL: @scalable(%arg0: vector<4xf32>)
// VSCALE: arith.constant 1 : index
// VSCALE: vector.shuffle %arg0, %arg0 [2, 3] : vector<4xf32>, vector<4xf32>
func.func @scalable(%v: vector<[4]xf32>) -> (index, vector<2xf32>) {
  %scale = vector.vscale
  %upper = vector.scalable.extract %v[2] : vector<2xf32> from vector<[4]xf32>
  return %scale, %upper : index, vector<2xf32>
}

// MASKS-LABEL: @masked_product(
// MASKS: %[[MASK:.*]] = arith.cmpi slt, %{{.*}} : vector<4xi32>
// MASKS: %[[ONES:.*]] = arith.constant dense<1> : vector<4xi8>
// MASKS: %[[KEPT:.*]] = arith.select %[[MASK]], %arg0, %[[ONES]]
// MASKS-NEXT: vector.reduction <mul>, %[[KEPT]]
func.func @masked_product(%v: vector<4xi8>, %count: index) -> i8 {
  %mask = vector.create_mask %count : vector<4xi1>
  %product = vector.mask %mask { vector.reduction <mul>, %v : vector<4xi8> into i8 } : vector<4xi1> -> i8
  return %product : i8
}

// TRANSFERS-LABEL: @transposed_read(
// TRANSFERS-COUNT-2: vector.load %arg0[{{.*}}] : memref<?x?xf32>, vector<3xf32>
// TRANSFERS: vector.shuffle {{.*}} [0, 3, 1, 4, 2, 5]
func.func @transposed_read(%m: memref<?x?xf32>, %i: index, %pad: f32) -> vector<3x2xf32> {
  %v = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : memref<?x?xf32>, vector<3x2xf32>
  return %v : vector<3x2xf32>
}

// TRANSFERS-LABEL: @write_near_the_end(
// TRANSFERS: scf.if
// TRANSFERS-NEXT: vector.store %arg0
// TRANSFERS-NEXT: else
// TRANSFERS: vector.maskedstore
func.func @write_near_the_end(%v: vector<8xf32>, %m: memref<?xf32>, %i: index) {
  vector.transfer_write %v, %m[%i] : vector<8xf32>, memref<?xf32>
  return
}

// ACCESSES-LABEL: @accesses(
// ACCESSES-COUNT-2: vector.load %arg0[{{.*}}] : memref<?x?xf32>, vector<4xf32>
// ACCESSES: vector.scatter {{.*}} vector<8xi32>, vector<8xi1>, vector<8xf32>
func.func @accesses(%m: memref<?x?xf32>, %i: index, %mask: vector<2x4xi1>) {
  %v = vector.load %m[%i, %i] : memref<?x?xf32>, vector<2x4xf32>
  vector.compressstore %m[%i, %i], %mask, %v : memref<?x?xf32>, vector<2x4xi1>, vector<2x4xf32>
  return
}

// MEMREFS-LABEL: @memref_of_vectors(%arg0: memref<?x6xf32>
// MEMREFS: vector.load %arg0[%arg1, %{{.*}}] : memref<?x6xf32>, vector<6xf32>
func.func @memref_of_vectors(%m: memref<?xvector<2x3xf32>>, %i: index) -> vector<2x3xf32> {
  %v = memref.load %m[%i] : memref<?xvector<2x3xf32>>
  return %v : vector<2x3xf32>
}

// PRODUCTS-LABEL: @matrix_times_vector(
// PRODUCTS: vector.shuffle {{.*}} [0, 2, 4, 6]
// PRODUCTS: vector.shuffle {{.*}} [0, 0, 0, 0]
// PRODUCTS: arith.mulf {{.*}} : vector<4xf32>
// PRODUCTS: vector.shuffle {{.*}} [1, 3, 5, 7]
// PRODUCTS: arith.mulf {{.*}} : vector<4xf32>
// PRODUCTS: arith.addf {{.*}}, %arg2 : vector<4xf32>
func.func @matrix_times_vector(%a: vector<4x2xf32>, %b: vector<2xf32>, %c: vector<4xf32>) -> vector<4xf32> {
  %r = vector.contract {
    indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } %a, %b, %c : vector<4x2xf32>, vector<2xf32> into vector<4xf32>
  return %r : vector<4xf32>
}

// Integers are summed by halves, and floats in order.
// REDUCTIONS-LABEL: @sums(
// REDUCTIONS: arith.addi {{.*}} : vector<4xi32>
// REDUCTIONS: arith.addi {{.*}} : vector<2xi32>
// REDUCTIONS-COUNT-3: arith.addf {{.*}} : f32
func.func @sums(%integers: vector<8xi32>, %floats: vector<3xf32>) -> (i32, f32) {
  %exact = vector.reduction <add>, %integers : vector<8xi32> into i32
  %rounded = vector.reduction <add>, %floats : vector<3xf32> into f32
  return %exact, %rounded : i32, f32
}

// MOVES-LABEL: @transpose(
// MOVES: vector.shuffle {{.*}} [0, 3, 1, 4, 2, 5] : vector<6xi16>, vector<6xi16>
// PRINTS-LABEL: @transpose(
// PRINTS: vector.print punctuation <open>
// PRINTS-COUNT-2: vector.print {{.*}} : vector<2xi16> punctuation <comma>
// PRINTS: vector.print {{.*}} : vector<2xi16> punctuation <close>
// Flattening waits until no op needs a shape.
// EARLY-LABEL: @transpose(%arg0: vector<2x3xi16>)
// FLAT-LABEL: @transpose(%arg0: vector<6xi16>) -> vector<6xi16>
// FLAT-NEXT: %[[TURNED:.*]] = vector.shuffle %arg0, %arg0 [0, 3, 1, 4, 2, 5]
// FLAT: return %[[TURNED]] : vector<6xi16>
func.func @transpose(%v: vector<2x3xi16>) -> vector<3x2xi16> {
  %r = vector.transpose %v, [1, 0] : vector<2x3xi16> to vector<3x2xi16>
  vector.print %r : vector<3x2xi16>
  return %r : vector<3x2xi16>
}
