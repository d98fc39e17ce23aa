// minnumf and maxnumf ignore a NaN on either side, and take one instruction where one side is a number.
// RUN: sylvite run %s | FileCheck %s
// RUN: sylvite run %s --backend cranelift | FileCheck %s
// RUN: sylvite build %s --target x86_64-unknown-linux-gnu+avx2 --emit asm | FileCheck %s --check-prefix X86

// X86-LABEL: {{^}}with_constants:
// X86-NOT: cmp
// X86: vmaxss
// X86-NOT: cmp
// X86: vminss
// X86-NOT: cmp
// X86: ret
func.func @with_constants(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %above = arith.maxnumf %zero, %x : f32
  %clamped = arith.minnumf %above, %one : f32
  return %clamped : f32
}

func.func @with_any(%x: vector<4xf32>, %y: vector<4xf32>) -> (vector<4xf32>, vector<4xf32>) {
  %least = arith.minnumf %x, %y : vector<4xf32>
  %greatest = arith.maxnumf %x, %y : vector<4xf32>
  return %least, %greatest : vector<4xf32>, vector<4xf32>
}

// X86-LABEL: {{^}}fold.nest{{.*}}:
// X86-NOT: vcmp
// X86: vmaxps
// X86-NOT: vcmp
// X86: ret
func.func @fold(%rows: memref<12xf32>, %end: index) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %start = arith.constant dense<0xFF800000> : vector<4xf32>
  %greatest = scf.for %at = %c0 to %end step %c4 iter_args(%so_far = %start) -> vector<4xf32> {
    %row = vector.load %rows[%at] : memref<12xf32>, vector<4xf32>
    %next = arith.maxnumf %so_far, %row : vector<4xf32>
    scf.yield %next : vector<4xf32>
  }
  return %greatest : vector<4xf32>
}

memref.global @rows : memref<12xf32> = dense<[0x7FC00000, 5.0, 1.0, 2.0, 3.0, 0x7FC00000, 2.0, 1.0, 1.0, 1.0, 0x7FC00000, 0.5]>

func.func @main() {
  %nan = arith.constant 0x7FC00000 : f32
  %clamped = func.call @with_constants(%nan) : (f32) -> f32
  // CHECK: {{^}}0{{$}}
  vector.print %clamped : f32

  %x = arith.constant dense<[0x7FC00000, 1.0, 0x7FC00000, 4.0]> : vector<4xf32>
  %y = arith.constant dense<[2.0, 0x7FC00000, 0x7FC00000, 3.0]> : vector<4xf32>
  %least, %greatest = func.call @with_any(%x, %y) : (vector<4xf32>, vector<4xf32>) -> (vector<4xf32>, vector<4xf32>)
  // CHECK-NEXT: ( 2, 1, nan, 3 )
  vector.print %least : vector<4xf32>
  // CHECK-NEXT: ( 2, 1, nan, 4 )
  vector.print %greatest : vector<4xf32>
  %reduced = vector.reduction <minnumf>, %least : vector<4xf32> into f32
  // CHECK-NEXT: {{^}}1{{$}}
  vector.print %reduced : f32

  %rows = memref.get_global @rows : memref<12xf32>
  %end = arith.constant 12 : index
  %folded = func.call @fold(%rows, %end) : (memref<12xf32>, index) -> vector<4xf32>
  // CHECK-NEXT: ( 3, 5, 2, 2 )
  vector.print %folded : vector<4xf32>
  return
}
