// RUN: sylvite run %s | FileCheck %s --match-full-lines
// RUN: sylvite run %s --backend cranelift | FileCheck %s --match-full-lines

func.func @fibonacci(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %is_small = arith.cmpi sle, %n, %one : i32
  cf.cond_br %is_small, ^done(%n : i32), ^recurse
^done(%result: i32):
  return %result : i32
^add:
  %sum = arith.addi %first, %second : i32
  cf.br ^done(%sum : i32)
^recurse:
  %previous = arith.subi %n, %one : i32
  %before = arith.subi %previous, %one : i32
  %first = call @fibonacci(%previous) : (i32) -> i32
  %second = call @fibonacci(%before) : (i32) -> i32
  cf.br ^add
}

func.func @choose(%flag: i8, %a: vector<6xi32>, %b: vector<6xi32>) -> (vector<6xi32>, vector<6xi1>) {
  cf.switch %flag : i8, [default: ^done(%a : vector<6xi32>), -3: ^done(%b : vector<6xi32>)]
^done(%chosen: vector<6xi32>):
  %is_same = arith.cmpi eq, %chosen, %a : vector<6xi32>
  return %chosen, %is_same : vector<6xi32>, vector<6xi1>
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c40 = arith.constant 40 : index
  %ten = arith.constant 10 : i32
  %function = func.constant @fibonacci : (i32) -> i32
  %tenth = func.call_indirect %function(%ten) : (i32) -> i32
  // CHECK: 55
  vector.print %tenth : i32

  %a = arith.constant dense<[1, 2, 3, 4, 5, 6]> : vector<6xi32>
  %b = arith.constant dense<[1, 0, 3, 0, 0, 6]> : vector<6xi32>
  %flag = arith.constant -3 : i8
  %chosen, %is_same = func.call @choose(%flag, %a, %b) : (i8, vector<6xi32>, vector<6xi32>) -> (vector<6xi32>, vector<6xi1>)
  // CHECK-NEXT: ( 1, 0, 1, 0, 0, 1 )
  vector.print %is_same : vector<6xi1>

  %total, %mask = scf.for %i = %c0 to %c40 step %c2 iter_args(%sum = %chosen, %odd = %is_same) -> (vector<6xi32>, vector<6xi1>) {
    %term = arith.select %odd, %a, %b : vector<6xi1>, vector<6xi32>
    %next = arith.addi %sum, %term : vector<6xi32>
    %bit = arith.trunci %next : vector<6xi32> to vector<6xi1>
    scf.yield %next, %bit : vector<6xi32>, vector<6xi1>
  }
  // CHECK-NEXT: ( 21, 0, 63, 0, 0, 126 )
  vector.print %total : vector<6xi32>
  // CHECK-NEXT: ( 1, 0, 1, 0, 0, 0 )
  vector.print %mask : vector<6xi1>

  %power = scf.while (%value = %c2) : (index) -> index {
    %is_below = arith.cmpi ult, %value, %c40 : index
    scf.condition(%is_below) %value : index
  } do {
  ^bb0(%value: index):
    %twice = arith.addi %value, %value : index
    scf.yield %twice : index
  }
  %case = scf.index_switch %power -> index
  case 32 {
    scf.yield %c0 : index
  }
  case 64 {
    %inner = scf.execute_region -> index {
      cf.br ^next(%c40 : index)
    ^next(%passed: index):
      scf.yield %passed : index
    }
    scf.yield %inner : index
  }
  default {
    scf.yield %c2 : index
  }
  // CHECK-NEXT: 40
  vector.print %case : index
  // CHECK-NEXT: 10
  return %ten : i32
}
