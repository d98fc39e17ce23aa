// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// The rules of `scf`.

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<custom op 'scf.for' mismatch in number of loop-carried values and defined values>>
  %r:2 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> (f32, f32) {
    scf.yield %a : f32
  }
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.for' op different number of region iter_args and yielded values: 1 != 2>>
  %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> (f32) {
    scf.yield %a, %a : f32, f32
  }
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.for' op 0-th region iter_arg and 0-th yielded value have different type: 'f32' != 'index'>>
  %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> (f32) {
    scf.yield %i : index
  }
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.for' op expected induction variable to be same type as bounds and step>>
  "scf.for"(%n, %n, %n) ({
  ^body(%i: i32):
    scf.yield
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<custom op 'scf.while' expected as many input types as operands (expected 0 got 1)>>
  scf.while : (f32) -> () {
    scf.condition(%c)
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.while' op expects the 'before' region to terminate with 'scf.condition'>>
  scf.while : () -> () {
    // expected-note @below <<terminator here>>
    scf.yield
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.if' op must have an else block if defining values>>
  %r = scf.if %c -> f32 {
    scf.yield %x : f32
  }
  return
}

// -----

// expected-error @below <<'scf.execute_region' op region needs to have at least one block>>
scf.execute_region {
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.index_switch' op has 0 case regions but 1 case values>>
  "scf.index_switch"(%n) <{cases = array<i64: 1>}> ({
    scf.yield
  }) : (index) -> ()
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.index_switch' op has duplicate case value: 1>>
  scf.index_switch %n case 1 { scf.yield } case 1 { scf.yield } default {}
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.index_switch' op expected region to end with scf.yield, but got test.work>>
  scf.index_switch %n case 1 { "test.work"() : () -> () } default {}
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.index_switch' op expected each region to return 1 values, but default region returns 0>>
  // expected-note @below <<see yield operation here>>
  %r = scf.index_switch %n -> f32 default {}
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.index_switch' op expected result #0 of each region to be 'f32'>>
  // expected-note @below <<default region returns 'index' here>>
  %r = scf.index_switch %n -> f32 default { scf.yield %n : index }
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<custom op 'scf.parallel' expected 2 operands>>
  scf.parallel (%i, %j) = (%n) to (%n, %n) step (%n, %n) {}
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.parallel' op needs at least one tuple element for lowerBound, upperBound and step>>
  scf.parallel () = () to () step () {}
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  %s = arith.constant 0 : index
  // expected-error @below <<'scf.parallel' op constant step operand must be positive>>
  scf.parallel (%i) = (%n) to (%n) step (%s) {}
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.parallel' op expects the same number of induction variables: 0 as bound and step values: 1>>
  "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
    scf.reduce
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.parallel' op expects arguments for the induction variable to be of index type>>
  "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
  ^body(%i: i32):
    scf.reduce
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.parallel' op expects body to terminate with 'scf.reduce'>>
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    // expected-note @below <<terminator here>>
    scf.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.parallel' op expects number of results: 1 to be the same as number of reductions: 0>>
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {}
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @below <<'scf.reduce' op expects type of 0-th reduction operand: 'index' to be the same as the 0-th result type: 'f32'>>
    scf.reduce(%n : index) {
    ^combine(%a: index, %b: index):
      scf.reduce.return %a : index
    }
  }
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @below <<'scf.reduce' op has 0 operands but 1 reduction regions>>
    scf.reduce {
    ^combine(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
  }
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @below <<'scf.reduce' op expected two block arguments with type 'f32' in the 0-th reduction region>>
    scf.reduce(%x : f32) {
    ^combine(%a: f64, %b: f64):
      scf.reduce.return %a : f64
    }
  }
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @below <<'scf.reduce' op reduction bodies must be terminated with an 'scf.reduce.return' op>>
    scf.reduce(%x : f32) {
    ^combine(%a: f32, %b: f32):
      "test.end"() : () -> ()
    }
  }
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^combine(%a: f32, %b: f32):
      // expected-error @below <<'scf.reduce.return' op must have type 'f32' (the type of the reduction inputs)>>
      scf.reduce.return %n : index
    }
  }
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.forall' op produces 1 results, but has only 0 outputs>>
  %r = "scf.forall"() <{staticLowerBound = array<i64>, staticUpperBound = array<i64>, staticStep = array<i64>}> ({
    scf.forall.in_parallel {}
  }) : () -> tensor<4xf32>
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.forall' op region expects 2 arguments>>
  scf.forall (%i) = (0, 0) to (4, 4) step (1, 1) {}
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below <<'scf.forall' op mapping attribute size must match op rank>>
  scf.forall (%i, %j) in (4, 4) {} {mapping = [#gpu.thread<x>]}
  return
}

// -----

func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  scf.forall (%i) in (4) {
    // expected-error @below <<'scf.forall.in_parallel' op expected only tensor.parallel_insert_slice ops>>
    scf.forall.in_parallel {
      %y = arith.addf %x, %x : f32
    }
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @below <<'scf.for' op  region control flow edge from Region #0 to Region #0: source has 0 operands, but target successor needs 1>>
  %r = scf.for %i = %n to %n step %n iter_args(%s = %x) -> f32 {
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @below <<'scf.for' op different number of region iter_args and yielded values: 0 != 1>>
  scf.for %i = %n to %n step %n {
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below <<'scf.for' op operand #0 must be signless integer or index, but got 'f32'>>
  scf.for %i = %x to %x step %x : f32 {
  }
  return
}

// -----

func.func @f(%n: index, %a: i32) {
  // expected-error @below <<'scf.for' op failed to verify that all of {lowerBound, upperBound, step} have same type>>
  "scf.for"(%n, %a, %n) ({
  ^body(%i: index):
    scf.yield
  }) : (index, i32, index) -> ()
  return
}

// -----

func.func @f(%x: f32, %c: i1) {
  // expected-error @below <<'scf.if' op  region control flow edge from Region #0 to parent results: source has 1 operands, but target successor needs 0>>
  scf.if %c {
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f(%a: i32, %x: f32, %c: i1) {
  // expected-error @below <<'scf.if' op  along control flow edge from Region #1 to parent results: source type #0 'i32' should match input type #0 'f32'>>
  %r = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %a : i32
  }
  return
}

// -----

func.func @f(%a: i32, %x: f32, %c: i1) {
  // expected-error @below <<'scf.if' op  along control flow edge from Region #0 to parent results: source type #0 'i32' should match input type #0 'f32'>>
  %r = scf.if %c -> f32 {
    scf.yield %a : i32
  } else {
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below <<'scf.if' op region #0 should have no arguments>>
  scf.if %c {
  ^entry(%i: index):
  }
  return
}

// -----

func.func @f(%x: f32, %c: i1) {
  // expected-error @below <<'scf.while' op  region control flow edge from Region #0 to parent results: source has 1 operands, but target successor needs 0>>
  scf.while : () -> () {
    scf.condition(%c) %x : f32
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%x: f32, %c: i1) {
  // expected-error @below <<'scf.while' op  region control flow edge from Region #0 to parent results: source has 1 operands, but target successor needs 0>>
  scf.while : () -> () {
    scf.condition(%c) %x : f32
  } do {
  ^next(%y: f32):
    scf.yield
  }
  return
}

// -----

func.func @f(%a: i32, %x: f32, %c: i1) {
  // expected-error @below <<'scf.while' op  along control flow edge from Region #1 to Region #0: source type #0 'i32' should match input type #0 'f32'>>
  scf.while (%y = %x) : (f32) -> () {
    scf.condition(%c)
  } do {
    scf.yield %a : i32
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below <<'scf.while' op expects the 'after' region to terminate with 'scf.yield'>>
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    // expected-note @below <<terminator here>>
    scf.condition(%c)
  }
  return
}

// -----

func.func @f() {
  // expected-error @below <<'scf.execute_region' op region cannot have any arguments>>
  scf.execute_region {
  ^entry(%i: index):
    scf.yield
  }
  return
}

// -----

func.func @f() {
  // expected-error @below <<expected 2 upper bound values, got 1>>
  scf.forall (%i, %j) in (4) {
  }
  return
}

// -----

// Differs from MLIR: it crashes.
func.func @f() {
  scf.forall (%i) in (4) {
    // expected-error @below <<'scf.yield' op expects parent op to be one of 'scf.execute_region, scf.for, scf.if, scf.index_switch, scf.while'>>
    scf.yield
  }
  return
}
