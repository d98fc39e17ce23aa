// RUN: sylvite opt %s --split-input-file --verify-diagnostics
// The rules of the `llvm` subset.

func.func @add(%x: f32) {
  // expected-error @below {{'llvm.add' op operand #0 must be signless integer or LLVM dialect-compatible vector of signless integer, but got 'f32'}}
  %0 = "llvm.add"(%x, %x) : (f32, f32) -> f32
  return
}

// -----

func.func @add(%idx: index) {
  // expected-error @below {{'llvm.add' op operand #0 must be signless integer or LLVM dialect-compatible vector of signless integer, but got 'index'}}
  %0 = llvm.add %idx, %idx : index
  return
}

// -----

func.func @fadd(%i: i32) {
  // expected-error @below {{'llvm.fadd' op operand #0 must be floating point LLVM type or LLVM dialect-compatible vector of floating point LLVM type, but got 'i32'}}
  %0 = llvm.fadd %i, %i : i32
  return
}

// -----

func.func @icmp(%x: f32) {
  // expected-error @below {{'llvm.icmp' op operand #0 must be signless integer or LLVM dialect-compatible vector of signless integer or LLVM pointer type or LLVM dialect-compatible vector of LLVM pointer type, but got 'f32'}}
  %0 = llvm.icmp "slt" %x, %x : f32
  return
}

// -----

func.func @icmp(%idx: index) {
  // expected-error @below {{custom op 'llvm.icmp' expected LLVM dialect-compatible type}}
  %0 = llvm.icmp "slt" %idx, %idx : index
  return
}

// -----

func.func @icmp(%i: i32) {
  // expected-error @below {{custom op 'llvm.icmp' 'foo' is an incorrect value of the 'predicate' attribute}}
  %0 = llvm.icmp "foo" %i, %i : i32
  return
}

// -----

func.func @icmp(%i: i32) {
  // expected-error @below {{'llvm.icmp' op result #0 must be 1-bit signless integer or LLVM dialect-compatible vector of 1-bit signless integer, but got 'i32'}}
  %0 = "llvm.icmp"(%i, %i) <{predicate = 2}> : (i32, i32) -> i32
  return
}

// -----

func.func @icmp(%i: i32) {
  // expected-error @below {{invalid properties {predicate = 22 : i64} for op llvm.icmp: Invalid attribute `predicate` in property conversion: 22 : i64}}
  %0 = "llvm.icmp"(%i, %i) <{predicate = 22}> : (i32, i32) -> i1
  return
}

// -----

func.func @fcmp(%i: i32) {
  // expected-error @below {{'llvm.fcmp' op operand #0 must be floating point LLVM type or LLVM dialect-compatible vector of floating point LLVM type, but got 'i32'}}
  %0 = llvm.fcmp "olt" %i, %i : i32
  return
}

// -----

func.func @smax(%x: f32) {
  // expected-error @below {{'llvm.intr.smax' op operand #0 must be signless integer or LLVM dialect-compatible vector of signless integer, but got 'f32'}}
  %0 = llvm.intr.smax(%x, %x) : (f32, f32) -> f32
  return
}

// -----

func.func @alloca(%x: f32) {
  // expected-error @below {{'llvm.alloca' op operand #0 must be signless integer, but got 'f32'}}
  %0 = llvm.alloca %x x i32 : (f32) -> !llvm.ptr
  return
}

// -----

func.func @alloca(%i: i32) {
  // expected-error @below {{custom op 'llvm.alloca' expected trailing function type with one argument and one result}}
  %0 = llvm.alloca %i x i32 : (i32, i32) -> !llvm.ptr
  return
}

// -----

func.func @load(%i: i32) {
  // expected-error @below {{'llvm.load' op operand #0 must be LLVM pointer type, but got 'i32'}}
  %0 = llvm.load %i : i32 -> i32
  return
}

// -----

func.func @load(%p: !llvm.ptr) {
  // expected-error @below {{'llvm.load' op result #0 must be LLVM type with size, but got 'index'}}
  %0 = llvm.load %p : !llvm.ptr -> index
  return
}

// -----

func.func @load(%p: !llvm.ptr) {
  // expected-error @below {{'llvm.load' op expected alignment for atomic access}}
  %0 = llvm.load %p atomic monotonic : !llvm.ptr -> i32
  return
}

// -----

func.func @load(%p: !llvm.ptr) {
  // expected-error @below {{'llvm.load' op unsupported ordering 'release'}}
  %0 = llvm.load %p atomic release {alignment = 4} : !llvm.ptr -> i32
  return
}

// -----

func.func @load(%p: !llvm.ptr) {
  // expected-error @below {{'llvm.load' op unsupported type 'i1' for atomic access}}
  %0 = llvm.load %p atomic monotonic {alignment = 4} : !llvm.ptr -> i1
  return
}

// -----

func.func @load(%p: !llvm.ptr) {
  // expected-error @below {{'llvm.load' op expected syncscope to be null for non-atomic access}}
  %0 = llvm.load %p {syncscope = "a"} : !llvm.ptr -> i32
  return
}

// -----

func.func @store(%idx: index, %p: !llvm.ptr) {
  // expected-error @below {{'llvm.store' op operand #0 must be LLVM type with size, but got 'index'}}
  llvm.store %idx, %p : index, !llvm.ptr
  return
}

// -----

func.func @store(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'llvm.store' op unsupported ordering 'acquire'}}
  llvm.store %i, %p atomic acquire {alignment = 4} : i32, !llvm.ptr
  return
}

// -----

func.func @atomicrmw(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'llvm.atomicrmw' op expected LLVM IR floating point type}}
  %0 = llvm.atomicrmw fadd %p, %i monotonic : !llvm.ptr, i32
  return
}

// -----

func.func @atomicrmw(%x: f32, %p: !llvm.ptr) {
  // expected-error @below {{'llvm.atomicrmw' op expected LLVM IR integer type}}
  %0 = llvm.atomicrmw add %p, %x monotonic : !llvm.ptr, f32
  return
}

// -----

func.func @atomicrmw(%c: i1, %p: !llvm.ptr) {
  // expected-error @below {{'llvm.atomicrmw' op unexpected LLVM IR type for 'xchg' bin_op}}
  %0 = llvm.atomicrmw xchg %p, %c monotonic : !llvm.ptr, i1
  return
}

// -----

func.func @atomicrmw(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'llvm.atomicrmw' op expected at least 'monotonic' ordering}}
  %0 = llvm.atomicrmw add %p, %i unordered : !llvm.ptr, i32
  return
}

// -----

func.func @atomicrmw(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'llvm.atomicrmw' op failed to verify that result #0 and operand #1 have the same type}}
  %0 = "llvm.atomicrmw"(%p, %i) <{bin_op = 1, ordering = 2}> : (!llvm.ptr, i32) -> i64
  return
}

// -----

func.func @constant() {
  // expected-error @below {{'llvm.mlir.constant' op expected integer type}}
  %0 = llvm.mlir.constant(1 : i32) : f32
  return
}

// -----

func.func @constant() {
  // expected-error @below {{'llvm.mlir.constant' op result #0 must be LLVM dialect-compatible type, but got 'index'}}
  %0 = llvm.mlir.constant(1 : i32) : index
  return
}

// -----

func.func @constant() {
  // expected-error @below {{'llvm.mlir.constant' op expected float type of width 32}}
  %0 = llvm.mlir.constant(1.0 : f32) : f64
  return
}

// -----

func.func @constant() {
  // expected-error @below {{'llvm.mlir.constant' op expected integer type of width 32}}
  %0 = llvm.mlir.constant(1.0 : f32) : i64
  return
}

// -----

func.func @constant() {
  // expected-error @below {{'llvm.mlir.constant' op expected array type of 2 i8 elements for the string constant}}
  %0 = llvm.mlir.constant("ab") : i32
  return
}

// -----

func.func @constant() {
  // expected-error @below {{'llvm.mlir.constant' op only supports integer, float, string or elements attributes}}
  %0 = llvm.mlir.constant(@a) : i32
  return
}

// -----

func.func @constant() {
  // expected-error @below {{'llvm.mlir.constant' op expected array attribute for a struct constant}}
  %0 = llvm.mlir.constant(1) : !llvm.struct<(i32)>
  return
}

// -----

func.func @constant() {
  // expected-error @below {{'llvm.mlir.constant' op expected array attribute of size 1}}
  %0 = llvm.mlir.constant([1, 2]) : !llvm.struct<(i64)>
  return
}

// -----

func.func @constant() {
  // expected-error @below {{'llvm.mlir.constant' op struct element at index 0 is of wrong type}}
  %0 = llvm.mlir.constant([1]) : !llvm.struct<(i32)>
  return
}

// -----

func.func @constant() {
  // expected-error @below {{'llvm.mlir.constant' op expected struct element attribute types to be floating point type or integer type}}
  %0 = llvm.mlir.constant(["a"]) : !llvm.struct<(i32)>
  return
}

// -----

func.func @constant() {
  // expected-error @below {{'llvm.mlir.constant' op expected struct element types to be floating point type or integer type}}
  %0 = llvm.mlir.constant([1]) : !llvm.struct<(ptr)>
  return
}

// -----

func.func @constant() {
  // expected-error @below {{'llvm.mlir.constant' op expected vector or array type}}
  %0 = llvm.mlir.constant(dense<1> : vector<2xi32>) : i32
  return
}

// -----

func.func @constant() {
  // expected-error @below {{'llvm.mlir.constant' op type and attribute have a different number of elements: 3 vs. 2}}
  %0 = llvm.mlir.constant(dense<1> : vector<2xi32>) : vector<3xi32>
  return
}

// -----

func.func @constant() {
  // expected-error @below {{'llvm.mlir.constant' op scalable vector type requires a splat attribute}}
  %0 = llvm.mlir.constant(dense<[1,2]> : vector<2xi32>) : vector<[2]xi32>
  return
}

// -----

func.func @addressof() {
  // expected-error @below {{'llvm.mlir.addressof' op must reference a global defined by 'llvm.mlir.global' or 'llvm.func'}}
  %0 = llvm.mlir.addressof @no : !llvm.ptr
  return
}

// -----

llvm.mlir.global @g(7 : i32) : i32
func.func @addressof() {
  // expected-error @below {{'llvm.mlir.addressof' op pointer address space must match address space of the referenced global}}
  %0 = llvm.mlir.addressof @g : !llvm.ptr<1>
  return
}

// -----

llvm.mlir.global @g(7 : i32) : i32
func.func @addressof() {
  // expected-error @below {{'llvm.mlir.addressof' op result #0 must be LLVM pointer type, but got 'i32'}}
  %0 = llvm.mlir.addressof @g : i32
  return
}

// -----

func.func @call() {
  // expected-error @below {{'llvm.call' op 'no' does not reference a symbol in the current scope}}
  llvm.call @no() : () -> ()
  return
}

// -----

llvm.mlir.global @g(7 : i32) : i32
func.func @call() {
  // expected-error @below {{'llvm.call' op 'g' does not reference a valid LLVM function}}
  llvm.call @g() : () -> ()
  return
}

// -----

llvm.func @twice(i32) -> i32
func.func @call() {
  // expected-error @below {{'llvm.call' op incorrect number of operands (0) for callee (expecting: 1)}}
  llvm.call @twice() : () -> ()
  return
}

// -----

llvm.func @twice(i32) -> i32
func.func @call(%x: f32) {
  // expected-error @below {{'llvm.call' op operand type mismatch for operand 0: 'f32' != 'i32'}}
  llvm.call @twice(%x) : (f32) -> ()
  return
}

// -----

llvm.func @twice(i32) -> i32
func.func @call(%i: i32) {
  // expected-error @below {{'llvm.call' op expected function call to produce a value}}
  llvm.call @twice(%i) : (i32) -> ()
  return
}

// -----

llvm.func @twice(i32) -> i32
func.func @call(%i: i32) {
  // expected-error @below {{'llvm.call' op result type mismatch: 'f32' != 'i32'}}
  %0 = llvm.call @twice(%i) : (i32) -> f32
  return
}

// -----

llvm.func @log(i32, ...)
func.func @call(%i: i32) {
  // expected-error @below {{'llvm.call' op missing var_callee_type attribute for vararg call}}
  %0 = llvm.call @log(%i) : (i32) -> f32
  return
}

// -----

llvm.func @log(i32, ...)
func.func @call(%i: i32) {
  // expected-error @below {{'llvm.call' op missing var_callee_type attribute for vararg call}}
  llvm.call @log(%i) : (i32) -> ()
  return
}

// -----

llvm.func @log(i32, ...)
func.func @call() {
  // expected-error @below {{'llvm.call' op expected var_callee_type to have at most 0 parameters}}
  llvm.call @log() vararg(!llvm.func<void (i32, ...)>) : () -> ()
  return
}

// -----

llvm.func @log(i32, ...)
func.func @call(%i: i32) {
  // expected-error @below {{'llvm.call' op expected var_callee_type to be a variadic function type}}
  llvm.call @log(%i) vararg(!llvm.func<void (i32)>) : (i32) -> ()
  return
}

// -----

llvm.func @log(i32, ...)
func.func @call(%i: i32) {
  // expected-error @below {{'llvm.call' op var_callee_type parameter type mismatch: 'f32' != 'i32'}}
  llvm.call @log(%i) vararg(!llvm.func<void (f32, ...)>) : (i32) -> ()
  return
}

// -----

llvm.func @log(i32, ...)
func.func @call(%i: i32) {
  // expected-error @below {{'llvm.call' op expected var_callee_type to return void}}
  llvm.call @log(%i) vararg(!llvm.func<f32 (i32, ...)>) : (i32) -> ()
  return
}

// -----

llvm.func @tick()
func.func @call() {
  // expected-error @below {{'llvm.call' op calling function with void result must not produce values}}
  %0 = llvm.call @tick() : () -> i32
  return
}

// -----

llvm.func @tick()
func.func @call() {
  // expected-error @below {{custom op 'llvm.call' expected function with 0 or 1 result}}
  %0:2 = llvm.call @tick() : () -> (i32, i32)
  return
}

// -----

llvm.func @tick()
func.func @call() {
  // expected-error @below {{custom op 'llvm.call' expected trailing function type}}
  llvm.call @tick() : i32
  return
}

// -----

llvm.func @tick()
func.func @call() {
  // expected-error @below {{custom op 'llvm.call' expected direct call to have 1 trailing type}}
  llvm.call @tick() : i32, () -> ()
  return
}

// -----

func.func @call(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'llvm.call' expected indirect call to have 2 trailing types}}
  llvm.call %p() : () -> ()
  return
}

// -----

func.func @call(%i: i32) {
  // expected-error @below {{'llvm.call' op indirect call expects a pointer as callee: 'i32'}}
  llvm.call %i() : i32, () -> ()
  return
}

// -----

func.func @call(%idx: index) {
  // expected-error @below {{'llvm.call' op operand #0 must be variadic of LLVM dialect-compatible type, but got 'index'}}
  llvm.call %idx() : index, () -> ()
  return
}

// -----

// expected-note @below {{prior use here}}
func.func @cond_br(%i: i32) {
  // expected-error @below {{use of value '%i' expects different type than prior uses: 'i1' vs 'i32'}}
  llvm.cond_br %i, ^a, ^a
^a:
  return
}

// -----

func.func @br(%idx: index) {
  // expected-error @below {{'llvm.br' op operand #0 must be variadic of LLVM dialect-compatible type, but got 'index'}}
  llvm.br ^a(%idx : index)
^a(%b : index):
  return
}

// -----

func.func @getelementptr(%i: i32, %p: !llvm.ptr) {
  // expected-error @below {{'llvm.getelementptr' op expected index 1 indexing a struct to be constant}}
  %0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32)>
  return
}

// -----

func.func @getelementptr(%p: !llvm.ptr) {
  // expected-error @below {{'llvm.getelementptr' op index 1 indexing a struct is out of bounds}}
  %0 = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32)>
  return
}

// -----

func.func @getelementptr(%p: !llvm.ptr) {
  // expected-error @below {{'llvm.getelementptr' op type 'i32' cannot be indexed (index #1)}}
  %0 = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, i32
  return
}

// -----

func.func @getelementptr(%i: i32, %x: f32) {
  // expected-error @below {{'llvm.getelementptr' op operand #0 must be LLVM pointer type or LLVM dialect-compatible vector of LLVM pointer type, but got 'i32'}}
  %0 = llvm.getelementptr %i[%x] : (i32, f32) -> !llvm.ptr, i32
  return
}

// -----

func.func @getelementptr(%x: f32, %p: !llvm.ptr) {
  // expected-error @below {{'llvm.getelementptr' op operand #1 must be variadic of signless integer or LLVM dialect-compatible vector of signless integer, but got 'f32'}}
  %0 = llvm.getelementptr %p[%x] : (!llvm.ptr, f32) -> !llvm.ptr, i32
  return
}

// -----

func.func @extractvalue(%i: i32) {
  %0 = llvm.extractvalue %i[0] : i32
  // expected-error @below {{custom op 'llvm.extractvalue' expected LLVM IR structure/array type, got: 'i32'}}
  return
}

// -----

func.func @sext(%i: i32) {
  // expected-error @below {{integer width of the output type is smaller or equal to the integer width of the input type}}
  %0 = llvm.sext %i : i32 to i16
  return
}

// -----

func.func @sext(%i: i32) {
  // expected-error @below {{input type is an integer but output type is a vector}}
  %0 = llvm.sext %i : i32 to vector<2xi64>
  return
}

// -----

func.func @bitcast(%p: !llvm.ptr) {
  // expected-error @below {{'llvm.bitcast' op can only cast pointers from and to pointers}}
  %0 = llvm.bitcast %p : !llvm.ptr to i64
  return
}

// -----

func.func @select(%i: i32) {
  // expected-error @below {{'llvm.select' op operand #0 must be 1-bit signless integer or LLVM dialect-compatible vector of 1-bit signless integer, but got 'i32'}}
  %0 = llvm.select %i, %i, %i : i32, i32
  return
}

// -----

func.func @undef() {
  // expected-error @below {{invalid array element type: '!llvm.void'}}
  %0 = llvm.mlir.undef : !llvm.array<2 x void>
  return
}

// -----

func.func @undef() {
  // expected-error @below {{invalid LLVM structure element type: '!llvm.void'}}
  %0 = llvm.mlir.undef : !llvm.struct<(void)>
  return
}

// -----

func.func @undef() {
  // expected-error @below {{only identified structs can be opaque}}
  %0 = llvm.mlir.undef : !llvm.struct<opaque>
  return
}

// -----

func.func @undef() {
  // expected-error @below {{struct without a body only allowed in a recursive struct}}
  %0 = llvm.mlir.undef : !llvm.struct<"a">
  return
}

// -----

func.func @undef() {
  // expected-error @below {{invalid function argument type: '!llvm.void'}}
  %0 = llvm.mlir.undef : !llvm.func<void (void)>
  return
}

// -----

func.func @undef() {
  // expected-error @below {{invalid function result type: '!llvm.func<void ()>'}}
  %0 = llvm.mlir.undef : !llvm.func<func<void ()> ()>
  return
}

// -----

// expected-error @below {{custom op 'llvm.func' failed to construct function type: expected LLVM type for function arguments}}
llvm.func @item(%x: index)

// -----

// expected-error @below {{custom op 'llvm.func' failed to construct function type: expected LLVM type for function results'index'}}
llvm.func @item() -> index

// -----

// expected-error @below {{custom op 'llvm.func' failed to construct function type: expected zero or one function result}}
llvm.func @item() -> (i32, i32)

// -----

// expected-error @below {{'llvm.func' op external functions must have 'external' or 'extern_weak' linkage}}
llvm.func internal @item()

// -----

// expected-error @below {{'llvm.func' op functions cannot have 'common' linkage}}
llvm.func common @item() {
  llvm.return
}

// -----

// expected-note @below {{when returning from function}}
llvm.func @item() -> i32 {
  // expected-error @below {{'llvm.return' op expected 1 operand}}
  llvm.return
}

// -----

// expected-note @below {{when returning from function}}
llvm.func @item(%i : i32) {
  // expected-error @below {{'llvm.return' op expected no operands}}
  llvm.return %i : i32
}

// -----

// expected-note @below {{when returning from function}}
llvm.func @item(%i : i32) -> f32 {
  // expected-error @below {{'llvm.return' op mismatching result types}}
  llvm.return %i : i32
}

// -----

// expected-error @below {{'llvm.mlir.global' op expects type to be a valid element type for an LLVM global}}
llvm.mlir.global @item() : index

// -----

// expected-error @below {{custom op 'llvm.mlir.global' type can only be omitted for string globals}}
llvm.mlir.global @item(1)

// -----

// expected-error @below {{'llvm.mlir.global' op requires an i8 array type of the length equal to that of the string attribute}}
llvm.mlir.global @item("a") : i32

// -----

// expected-error @below {{'llvm.mlir.global' op expected zero value for 'common' linkage}}
llvm.mlir.global common @item(1 : i32) : i32

// -----

// expected-error @below {{'llvm.mlir.global' op expected array type for 'appending' linkage}}
llvm.mlir.global appending @item(1 : i32) : i32

// -----

// expected-error @below {{alignment attribute is not a power of 2}}
llvm.mlir.global @item() {alignment = 3} : i32

// -----

// expected-error @below {{'llvm.mlir.global' op initializer region cannot return void}}
llvm.mlir.global @item() : i32 {
  llvm.return
}

// -----

// expected-error @below {{'llvm.mlir.global' op initializer region type 'i32' does not match global type 'f32'}}
llvm.mlir.global @item() : f32 {
  %0 = llvm.mlir.constant(1) : i32
  llvm.return %0 : i32
}

// -----

// expected-error @below {{'llvm.mlir.global' op cannot have both initializer value and region}}
llvm.mlir.global @item(1) : i32 {
  %0 = llvm.mlir.constant(1) : i32
  llvm.return %0 : i32
}

// -----

llvm.mlir.global @item() : i32 {
  %p = llvm.mlir.zero : !llvm.ptr
  // expected-error @below {{ops with side effects not allowed in global initializers}}
  %0 = llvm.load %p : !llvm.ptr -> i32
  llvm.return %0 : i32
}

// -----

func.func @global() {
  // expected-error @below {{'llvm.mlir.global' op symbol's parent must have the SymbolTable trait}}
  llvm.mlir.global @a() : i32
  return
}

// -----

func.func @ellipsis_comes_first() {
  // expected-error @below {{expected ')'}}
  %0 = llvm.mlir.undef : !llvm.func<void (..., i32)>
  return
}

// -----

func.func @far_index(%p: !llvm.ptr) {
  // expected-error @below {{custom op 'llvm.getelementptr' integer value too large}}
  %0 = llvm.getelementptr %p[50000000000] : (!llvm.ptr) -> !llvm.ptr, i32
  return
}

// -----

func.func @index_without_operand(%p: !llvm.ptr) {
  // expected-error @below {{'llvm.getelementptr' op expected as many dynamic indices as specified in 'rawConstantIndices'}}
  %0 = "llvm.getelementptr"(%p) <{elem_type = i32, rawConstantIndices = array<i32: -2147483648>}> : (!llvm.ptr) -> !llvm.ptr
  return
}

// -----

// expected-error @below {{'llvm.func' op type of entry block argument #0('f32') must match the type of the corresponding argument in function signature('i32')}}
"llvm.func"() <{function_type = !llvm.func<void (i32)>, sym_name = "f"}> ({
^entry(%a: f32):
  llvm.return
}) : () -> ()

// -----

func.func @branch_passes_another_type(%i: i32) {
  // expected-error @below {{type mismatch for bb argument #0 of successor #0}}
  llvm.br ^next(%i : i32)
^next(%a: f32):
  return
}

// -----

func.func @extracts_another_type(%pair: !llvm.array<2 x i32>) {
  // expected-error @below {{extracting from '!llvm.array<2 x i32>' should produce 'i32' but this op returns 'f32'}}
  %0 = "llvm.extractvalue"(%pair) <{position = array<i64: 0>}> : (!llvm.array<2 x i32>) -> f32
  return
}

// -----

func.func @inserts_another_type(%pair: !llvm.array<2 x i32>, %x: f32) {
  // expected-error @below {{cannot insert 'f32' into '!llvm.array<2 x i32>'}}
  %0 = "llvm.insertvalue"(%pair, %x) <{position = array<i64: 0>}> : (!llvm.array<2 x i32>, f32) -> !llvm.array<2 x i32>
  return
}

// -----

func.func @position_past_the_end(%pair: !llvm.array<2 x i32>) {
  %0 = llvm.extractvalue %pair[2] : !llvm.array<2 x i32>
  // expected-error @below {{position out of bounds: 2}}
  return
}
