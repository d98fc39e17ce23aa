// A masked access of any width touches just its lanes, also in a vector shorter than a register.
// RUN: sylvite run %s --target host+avx512 | FileCheck %s
// RUN: sylvite build %s --target host+avx512 --emit asm | FileCheck %s --check-prefix CODE

// CODE-DAG: vmovdqu8 %zmm{{.*}}{%k
func.func @copy_64xi8(%count: index) {
  %c0 = arith.constant 0 : index
  %last = arith.constant 62 : index
  %sevens = arith.constant dense<7> : vector<64xi8>
  %nines = arith.constant dense<9> : vector<64xi8>
  %from = memref.alloc() : memref<64xi8>
  %to = memref.alloc() : memref<64xi8>
  vector.store %sevens, %from[%c0] : memref<64xi8>, vector<64xi8>
  vector.store %nines, %to[%c0] : memref<64xi8>, vector<64xi8>
  scf.for %i = %c0 to %count step %count {
    %mask = vector.create_mask %count : vector<64xi1>
    %v = vector.maskedload %from[%i], %mask, %nines : memref<64xi8>, vector<64xi1>, vector<64xi8> into vector<64xi8>
    %w = arith.addi %v, %v : vector<64xi8>
    vector.maskedstore %to[%i], %mask, %w : memref<64xi8>, vector<64xi1>, vector<64xi8>
  }
  %edge = vector.load %to[%last] : memref<64xi8>, vector<2xi8>
  vector.print %edge : vector<2xi8>
  return
}

// CODE-DAG: vmovdqu8 %xmm{{.*}}{%k
func.func @copy_4xi8(%count: index) {
  %c0 = arith.constant 0 : index
  %last = arith.constant 2 : index
  %sevens = arith.constant dense<7> : vector<4xi8>
  %nines = arith.constant dense<9> : vector<4xi8>
  %from = memref.alloc() : memref<64xi8>
  %to = memref.alloc() : memref<64xi8>
  vector.store %sevens, %from[%c0] : memref<64xi8>, vector<4xi8>
  vector.store %nines, %to[%c0] : memref<64xi8>, vector<4xi8>
  scf.for %i = %c0 to %count step %count {
    %mask = vector.create_mask %count : vector<4xi1>
    %v = vector.maskedload %from[%i], %mask, %nines : memref<64xi8>, vector<4xi1>, vector<4xi8> into vector<4xi8>
    %w = arith.addi %v, %v : vector<4xi8>
    vector.maskedstore %to[%i], %mask, %w : memref<64xi8>, vector<4xi1>, vector<4xi8>
  }
  %edge = vector.load %to[%last] : memref<64xi8>, vector<2xi8>
  vector.print %edge : vector<2xi8>
  return
}

// CODE-DAG: vmovdqu16 %zmm{{.*}}{%k
func.func @copy_32xi16(%count: index) {
  %c0 = arith.constant 0 : index
  %last = arith.constant 30 : index
  %sevens = arith.constant dense<7> : vector<32xi16>
  %nines = arith.constant dense<9> : vector<32xi16>
  %from = memref.alloc() : memref<64xi16>
  %to = memref.alloc() : memref<64xi16>
  vector.store %sevens, %from[%c0] : memref<64xi16>, vector<32xi16>
  vector.store %nines, %to[%c0] : memref<64xi16>, vector<32xi16>
  scf.for %i = %c0 to %count step %count {
    %mask = vector.create_mask %count : vector<32xi1>
    %v = vector.maskedload %from[%i], %mask, %nines : memref<64xi16>, vector<32xi1>, vector<32xi16> into vector<32xi16>
    %w = arith.addi %v, %v : vector<32xi16>
    vector.maskedstore %to[%i], %mask, %w : memref<64xi16>, vector<32xi1>, vector<32xi16>
  }
  %edge = vector.load %to[%last] : memref<64xi16>, vector<2xi16>
  vector.print %edge : vector<2xi16>
  return
}

// CODE-DAG: vmovdqu32 %zmm{{.*}}{%k
func.func @copy_16xi32(%count: index) {
  %c0 = arith.constant 0 : index
  %last = arith.constant 14 : index
  %sevens = arith.constant dense<7> : vector<16xi32>
  %nines = arith.constant dense<9> : vector<16xi32>
  %from = memref.alloc() : memref<64xi32>
  %to = memref.alloc() : memref<64xi32>
  vector.store %sevens, %from[%c0] : memref<64xi32>, vector<16xi32>
  vector.store %nines, %to[%c0] : memref<64xi32>, vector<16xi32>
  scf.for %i = %c0 to %count step %count {
    %mask = vector.create_mask %count : vector<16xi1>
    %v = vector.maskedload %from[%i], %mask, %nines : memref<64xi32>, vector<16xi1>, vector<16xi32> into vector<16xi32>
    %w = arith.addi %v, %v : vector<16xi32>
    vector.maskedstore %to[%i], %mask, %w : memref<64xi32>, vector<16xi1>, vector<16xi32>
  }
  %edge = vector.load %to[%last] : memref<64xi32>, vector<2xi32>
  vector.print %edge : vector<2xi32>
  return
}

// CODE-DAG: vmovdqu64 %xmm{{.*}}{%k
func.func @copy_2xi64(%count: index) {
  %c0 = arith.constant 0 : index
  %last = arith.constant 0 : index
  %sevens = arith.constant dense<7> : vector<2xi64>
  %nines = arith.constant dense<9> : vector<2xi64>
  %from = memref.alloc() : memref<64xi64>
  %to = memref.alloc() : memref<64xi64>
  vector.store %sevens, %from[%c0] : memref<64xi64>, vector<2xi64>
  vector.store %nines, %to[%c0] : memref<64xi64>, vector<2xi64>
  scf.for %i = %c0 to %count step %count {
    %mask = vector.create_mask %count : vector<2xi1>
    %v = vector.maskedload %from[%i], %mask, %nines : memref<64xi64>, vector<2xi1>, vector<2xi64> into vector<2xi64>
    %w = arith.addi %v, %v : vector<2xi64>
    vector.maskedstore %to[%i], %mask, %w : memref<64xi64>, vector<2xi1>, vector<2xi64>
  }
  %edge = vector.load %to[%last] : memref<64xi64>, vector<2xi64>
  vector.print %edge : vector<2xi64>
  return
}

// CHECK-COUNT-5: ( 14, 9 )
func.func @main() {
  %c63_i8 = arith.constant 63 : index
  call @copy_64xi8(%c63_i8) : (index) -> ()
  %c3_i8 = arith.constant 3 : index
  call @copy_4xi8(%c3_i8) : (index) -> ()
  %c31_i16 = arith.constant 31 : index
  call @copy_32xi16(%c31_i16) : (index) -> ()
  %c15_i32 = arith.constant 15 : index
  call @copy_16xi32(%c15_i32) : (index) -> ()
  %c1_i64 = arith.constant 1 : index
  call @copy_2xi64(%c1_i64) : (index) -> ()
  return
}
