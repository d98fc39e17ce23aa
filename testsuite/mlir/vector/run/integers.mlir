// RUN: sylvite run %s | FileCheck %s --match-full-lines
// RUN: sylvite run %s --backend cranelift | FileCheck %s --match-full-lines

// Lanes that are flags, unsigned, indices, or of odd widths.

func.func @f(%m: vector<5xi1>, %u: vector<3xui8>, %x: vector<3xindex>, %w: vector<3xi24>) {
  %r = vector.reduction <or>, %m : vector<5xi1> into i1
  // CHECK: 1
  vector.print %r : i1
  %q = vector.reduction <add>, %m : vector<5xi1> into i1
  // CHECK-NEXT: 0
  vector.print %q : i1
  %q2 = vector.reduction <minsi>, %m : vector<5xi1> into i1
  // CHECK-NEXT: 1
  vector.print %q2 : i1
  %s = vector.reduction <maxui>, %u : vector<3xui8> into ui8
  // CHECK-NEXT: 200
  vector.print %s : ui8
  %t = vector.reduction <mul>, %x : vector<3xindex> into index
  // CHECK-NEXT: 24
  vector.print %t : index
  %y = vector.bitcast %x : vector<3xindex> to vector<6xi32>
  // CHECK-NEXT: ( 2, 0, 3, 0, 4, 0 )
  vector.print %y : vector<6xi32>
  %z = vector.bitcast %y : vector<6xi32> to vector<3xindex>
  // CHECK-NEXT: ( 2, 3, 4 )
  vector.print %z : vector<3xindex>
  %z2 = vector.bitcast %w : vector<3xi24> to vector<2xi36>
  // CHECK-NEXT: ( 33554433, 12288 )
  vector.print %z2 : vector<2xi36>
  %c0 = arith.constant 0 : index
  %mm = memref.alloca() : memref<5xi1>
  %f = arith.constant false
  vector.transfer_write %m, %mm[%c0] : vector<5xi1>, memref<5xi1>
  %back = vector.transfer_read %mm[%c0], %f : memref<5xi1>, vector<7xi1>
  // CHECK-NEXT: ( 1, 0, 1, 0, 0, 0, 0 )
  vector.print %back : vector<7xi1>
  return
}

func.func @main() {
  %m = arith.constant dense<[true, false, true, false, false]> : vector<5xi1>
  %i = arith.constant dense<[1, 200, 3]> : vector<3xi8>
  %u = vector.bitcast %i : vector<3xi8> to vector<3xui8>
  %x = arith.constant dense<[2, 3, 4]> : vector<3xindex>
  %w = arith.constant dense<[1, 2, 3]> : vector<3xi24>
  call @f(%m, %u, %x, %w) : (vector<5xi1>, vector<3xui8>, vector<3xindex>, vector<3xi24>) -> ()
  return
}
