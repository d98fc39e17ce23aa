// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// The rules of `arith`.

func.func @f(%t: tensor<4xi8>) {
  // expected-error @below <<'arith.extsi' op failed to verify that input and output have the same tensor dimensions>>
  %w = arith.extsi %t : tensor<4xi8> to tensor<?xi16>
  return
}

// -----

// expected-error @below <<'arith.constant' op integer return type must be signless>>
%x = arith.constant 1 : ui8

// -----

// expected-error @below <<'arith.constant' op value must be an integer, float, or elements attribute>>
%x = arith.constant "1" : i32

// -----

// expected-error @below <<'arith.constant' op intializing scalable vectors with elements attribute is not supported unless it's a vector splat>>
%x = arith.constant dense<[1, 2]> : vector<[2]xi32>

// -----

func.func @f(%c: vector<2xi1>, %x: vector<4xi8>) {
  // expected-error @below <<'arith.select' op failed to verify that condition is signless i1 or has matching shape>>
  %y = arith.select %c, %x, %x : vector<2xi1>, vector<4xi8>
  return
}

// -----

func.func @f(%c: vector<[2]x2xi1>, %x: vector<2x[2]xi8>) {
  // expected-error @below <<'arith.select' op expected condition type to have the same shape as the result type, expected 'vector<2x[2]xi1>', but got 'vector<[2]x2xi1>'>>
  %y = arith.select %c, %x, %x : vector<[2]x2xi1>, vector<2x[2]xi8>
  return
}

// -----

func.func @f(%u: ui8) {
  // expected-error @below <<'arith.addi' op operand #0 must be signless-integer-like, but got 'ui8'>>
  %y = arith.addi %u, %u : ui8
  return
}

// -----

func.func @f(%v: vector<4xi32>, %w: vector<8xi32>) {
  // expected-error @below <<'arith.addi' op requires the same type for all operands and results>>
  %y = "arith.addi"(%v, %w) : (vector<4xi32>, vector<8xi32>) -> vector<4xi32>
  return
}

// -----

func.func @f(%v: vector<4xi32>, %t: tensor<4xi32>) {
  // expected-error @below <<'arith.addi' op all non-scalar operands/results must have the same shape and base type>>
  %y = "arith.addi"(%v, %t) : (vector<4xi32>, tensor<4xi32>) -> vector<4xi32>
  return
}

// -----

func.func @f(%t: tensor<4xi32>) {
  // expected-error @below <<'arith.addi' op inferred type(s) 'tensor<4xi32>' are incompatible with return type(s) of operation 'tensor<?xi32>'>>
  // expected-error @below <<'arith.addi' op failed to infer returned types>>
  %y = "arith.addi"(%t, %t) : (tensor<4xi32>, tensor<4xi32>) -> tensor<?xi32>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below <<custom op 'arith.addi' expected ::mlir::arith::IntegerOverflowFlags to be one of: none, nsw, nuw>>
  // expected-error @below <<custom op 'arith.addi' failed to parse Arith_IntegerOverflowAttr parameter 'value' which is to be a `::mlir::arith::IntegerOverflowFlags`>>
  %y = arith.addi %a, %a overflow<nsz> : i32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below <<custom op 'arith.addf' 'arith.addf' op attribute 'fastmath' failed to satisfy constraint: Floating point fast math flags>>
  %y = arith.addf %x, %x {fastmath = 1} : f32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below <<'arith.extsi' op operand type 'i32' and result type 'i32' are cast incompatible>>
  %y = arith.extsi %a : i32 to i32
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below <<'arith.extui' op operand #0 must be signless-fixed-width-integer-like, but got 'index'>>
  %y = arith.extui %n : index to i128
  return
}

// -----

func.func @f(%v: vector<4xi32>) {
  // expected-error @below <<'arith.trunci' op requires the same shape for all operands and results>>
  %y = arith.trunci %v : vector<4xi32> to vector<8xi16>
  return
}

// -----

func.func @f(%v: vector<4xi32>) {
  // expected-error @below <<'arith.trunci' op requires the same shape for all operands and results>>
  %y = arith.trunci %v : vector<4xi32> to vector<[4]xi16>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below <<'arith.extf' op operand type 'f32' and result type 'f16' are cast incompatible>>
  %y = arith.extf %x : f32 to f16
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below <<'arith.truncf' op operand type 'f32' and result type 'f64' are cast incompatible>>
  %y = arith.truncf %x : f32 to f64
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below <<'arith.sitofp' op requires the same shape for all operands and results>>
  %y = arith.sitofp %a : i32 to vector<4xf32>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below <<'arith.index_cast' op operand type 'i32' and result type 'i64' are cast incompatible>>
  %y = arith.index_cast %a : i32 to i64
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below <<'arith.bitcast' op operand type 'i32' and result type 'f64' are cast incompatible>>
  %y = arith.bitcast %a : i32 to f64
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below <<invalid properties {predicate = 10 : i64} for op arith.cmpi: Invalid attribute `predicate` in property conversion: 10 : i64>>
  %y = "arith.cmpi"(%a, %a) <{predicate = 10}> : (i32, i32) -> i1
  return
}

// -----

func.func @f(%v: vector<4xi32>) {
  // expected-error @below <<'arith.cmpi' op failed to verify that result type has i1 element type and same shape as operands>>
  %y = "arith.cmpi"(%v, %v) <{predicate = 0}> : (vector<4xi32>, vector<4xi32>) -> i1
  return
}

// -----

func.func @f(%a: i32, %n: index) {
  // expected-error @below <<'arith.cmpi' op requires all operands to have the same type>>
  %y = "arith.cmpi"(%a, %n) <{predicate = 0}> : (i32, index) -> i1
  return
}

// -----

func.func @f(%t: tensor<4xi32>, %k: vector<4xi1>) {
  // expected-error @below <<'arith.select' op all non-scalar operands/results must have the same shape and base type>>
  %y = arith.select %k, %t, %t : vector<4xi1>, tensor<4xi32>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below <<'arith.select' op operand #0 must be bool-like, but got 'i32'>>
  %y = arith.select %a, %a, %a : i32, i32
  return
}

// -----

func.func @f(%a: i32, %x: f32, %c: i1) {
  // expected-error @below <<'arith.select' op failed to verify that all of {true_value, false_value, result} have same type>>
  %y = "arith.select"(%c, %a, %x) : (i1, i32, f32) -> i32
  return
}

// -----

func.func @f(%v: vector<4xi32>) {
  // expected-error @below <<'arith.addui_extended' op if an operand is non-scalar, then all results must be non-scalar>>
  %y:2 = arith.addui_extended %v, %v : vector<4xi32>, i1
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below <<'math.sqrt' op operand #0 must be floating-point-like, but got 'i32'>>
  %y = math.sqrt %a : i32
  return
}

// -----

func.func @f(%x: f32, %v: vector<4xi32>) {
  // expected-error @below <<'math.fpowi' op requires the same shape for all operands and results>>
  %y = math.fpowi %x, %v : f32, vector<4xi32>
  return
}
