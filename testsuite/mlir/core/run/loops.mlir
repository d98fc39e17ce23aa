// RUN: sylvite run %s | FileCheck %s --match-full-lines

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c20 = arith.constant 20 : index
  %table = memref.alloc() : memref<3x20xindex>
  scf.forall (%row, %column) in (3, %c20) {
    %product = arith.muli %row, %column : index
    memref.store %product, %table[%row, %column] : memref<3x20xindex>
  }
  %sum, %greatest = scf.parallel (%row, %column) = (%c0, %c1) to (%c3, %c20) step (%c1, %c3) init (%c0, %c0) -> (index, index) {
    %entry = memref.load %table[%row, %column] : memref<3x20xindex>
    scf.reduce(%entry, %entry : index, index) {
    ^bb0(%a: index, %b: index):
      %both = arith.addi %a, %b : index
      scf.reduce.return %both : index
    }, {
    ^bb0(%a: index, %b: index):
      %either = arith.maxui %a, %b : index
      scf.reduce.return %either : index
    }
  }
  // CHECK: 210
  vector.print %sum : index
  // CHECK-NEXT: 38
  vector.print %greatest : index
  return
}
