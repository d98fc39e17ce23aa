// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Mistakes in the syntax of an op.

// expected-error @below <<expected '=' after SSA name>>
%x arith.constant 1 : i32

// -----

// expected-error @below <<unexpected character>>
%x = arith.constant 1 : i32;

// -----

// Differs from MLIR: it has no limit, and overflows its stack.
#deep = [[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
[[[[[[[[[[[[[
// expected-error @below <<nesting is deeper than the limit of 400 levels>>
[[[[[[[[[[[[[
[[[[[[[[[[[[[]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]
]]]]]]]]]]]]]

// -----

// expected-error @below <<custom op 'arith.constnat' is unknown>>
%x = arith.constnat 1 : i32

// -----

// expected-error @below <<Dialect `test' not found for custom op 'test.marker'>>
// expected-note @below <<Registered dialects>>
test.marker

// -----

// Differs from MLIR: only the generic form of `gpu` is read.
// expected-error @below <<custom op 'gpu.module' has no custom assembly form>>
gpu.module @kernels {
}

// -----

// expected-error @below <<empty operation name is invalid>>
""() : () -> ()

// -----

// expected-error @below <<operation being parsed with an unregistered dialect>>
"mine.marker"() : () -> ()

// -----

func.func @f() {
  // expected-error @below <<successors in non-terminator>>
  "func.call"()[^next] : () -> ()
^next:
  return
}

// -----

// expected-error @below <<expected function type>>
%x = "test.value"() : i32

// -----

// expected-error @below <<expected 0 operand types but had 1>>
"test.marker"() : (i32) -> ()

// -----

// expected-error @below <<invalid properties {alignment = "8"} for op memref.alloc: Invalid attribute `alignment` in property conversion: "8">>
%m = "memref.alloc"() <{alignment = "8"}> : () -> memref<f32>

// -----

// expected-error @below <<custom op 'memref.alloc' 'memref.alloc' op attribute 'alignment' failed to satisfy constraint: 64-bit signless integer attribute whose minimum value is 0>>
%m = memref.alloc() {alignment = -8} : memref<f32>

// -----

func.func @f(%x: i32) -> (i32, i32) {
  // expected-error @below <<custom op 'func.return' number of operands and types do not match: got 2 operands and 1 types>>
  return %x, %x : i32
}

// -----

// expected-error @below <<cannot name an operation with no results>>
%x = "test.marker"() : () -> ()

// -----

// expected-error @below <<operation defines 2 results but was provided 1 to bind>>
%x = "test.pair"() : () -> (i32, i32)

// -----

// expected-error @below <<custom op 'vector.print' `str` clause can appear at most once in the expansion of the oilist directive>>
vector.print str "a" str "b"

// -----

// expected-error @below <<custom op 'memref.alloc' invalid kind of type specified>>
%m = memref.alloc() : tensor<4xf32>

// -----

func.func @f(%x: i32) {
  // expected-error @below <<custom op 'arith.cmpi' expected string or keyword containing one of the following enum values for attribute 'predicate' [eq, ne, slt, sle, sgt, sge, ult, ule, ugt, uge]>>
  %less = arith.cmpi lt, %x, %x : i32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below <<custom op 'arith.cmpi' invalid predicate attribute specification: "lt">>
  %less = arith.cmpi "lt", %x, %x : i32
  return
}

// -----

// expected-error @below <<expected ::mlir::arith::FastMathFlags to be one of: none, reassoc, nnan, ninf, nsz, arcp, contract, afn, fast>>
// expected-error @below <<failed to parse Arith_FastMathAttr parameter 'value' which is to be a `::mlir::arith::FastMathFlags`>>
#flags = #arith.fastmath<quick>

// -----

// expected-error @below <<expected named operation to have at least 1 result>>
%x:0 = "test.op"() : () -> ()

// -----

// expected-error @below <<expected valid ssa identifier>>
%x, y = "test.op"() : () -> (i1, i1)

// -----

// expected-error @below <<expected ')' to end operand list>>
"test.op"(x) : () -> ()

// -----

// expected-error @below <<expected ')' to end region list>>
"test.op"() ({} : () -> ()

// -----

// expected-error @below <<expected '>' to close properties>>
"test.op"() <{a = 1} : () -> ()

// -----

// expected-error @below <<expected ':' followed by operation type>>
"test.op"()

// -----

// expected-error @below <<invalid properties 1 : i64 for op arith.addi: expected DictionaryAttr to set properties>>
"arith.addi"() <1> : () -> ()

// -----

// expected-error @below <<invalid properties {a = 1 : i64} for op cf.br: this operation does not support properties>>
"cf.br"() <{a = 1}> : () -> ()

// -----

// expected-error @below <<invalid properties {operandSegmentSizes = array<i32: 0>} for op memref.alloc: size mismatch in attribute conversion: 1 vs 2>>
"memref.alloc"() <{operandSegmentSizes = array<i32: 0>}> : () -> memref<f32>

// -----

// expected-error @below <<'memref.alloc' op attribute 'alignment' failed to satisfy constraint: 64-bit signless integer attribute whose minimum value is 0>>
"memref.alloc"() {alignment = "x"} : () -> memref<f32>

// -----

// expected-error @below <<'func.func' op requires attribute 'function_type'>>
"func.func"() ({}) : () -> ()

// -----

// expected-error @below <<'func.func' op requires one region>>
"func.func"() : () -> ()

// -----

// expected-error @below <<'scf.if' op expected 2 regions>>
"scf.if"() : () -> ()

// -----

// expected-error @below <<'cf.br' op requires 1 successor but found 0>>
"cf.br"() : () -> ()

// -----

// expected-error @below <<'cf.cond_br' op requires 2 successors but found 0>>
"cf.cond_br"() : () -> ()

// -----

// expected-error @below <<'arith.constant' op requires one result>>
"arith.constant"() : () -> ()

// -----

// expected-error @below <<'func.return' op requires zero results>>
%x = "func.return"() : () -> i1

// -----

// expected-error @below <<'arith.negf' op requires a single operand>>
%x = "arith.negf"() : () -> f32

// -----

// expected-error @below <<'memref.load' op requires zero regions>>
"memref.load"() ({}) : () -> ()

// -----

// expected-error @below <<'memref.load' op expected 1 or more operands, but found 0>>
%x = "memref.load"() : () -> f32

// -----

// expected-error @below <<'arith.mulsi_extended' op expected 2 results>>
%x = "arith.mulsi_extended"() : () -> i1

// -----

// expected-error @below <<'memref.extract_strided_metadata' op expected 2 or more results>>
%x = "memref.extract_strided_metadata"() : () -> i1

// -----

// expected-error @below <<custom op 'arith.constant' invalid kind of attribute specified>>
%x = arith.constant [1]

// -----

// expected-error @below <<'arith.constant' op value must be an integer, float, or elements attribute>>
%x = arith.constant "text"

// -----

// expected-error @below <<custom op 'func.func' expected valid '@'-identifier for symbol name>>
func.func f()

// -----

// expected-error @below <<custom op 'func.func' expected type instead of SSA identifier>>
func.func private @f(i32, %x: i32)

// -----

// expected-error @below <<'func.func' op results may only have dialect attributes>>
func.func private @f() -> (i32 {small})

// -----

// expected-error @below <<custom op 'return' is unknown (tried 'builtin.return' as well)>>
module { return }

// -----

// expected-error @below <<'scf.forall' op attribute 'mapping' failed to satisfy constraint: Device Mapping array attribute>>
scf.forall (%i) in (4) {} {mapping = [1]}

// -----

// expected-error @below <<expected operation name in quotes>>
}
