// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Mistakes in the names of values, blocks and aliases.

func.func @f(%width: i32) -> i32 {
  // expected-error @below <<use of undeclared SSA value name>>
  return %widht : i32
}

// -----

// expected-note @below <<previously defined here>>
%x = arith.constant 1 : i32
// expected-error @below <<redefinition of SSA value '%x'>>
%x = arith.constant 2 : i32

// -----

// expected-note @below <<prior use here>>
%x = arith.constant 1 : i32
// expected-error @below <<use of value '%x' expects different type than prior uses: 'i64' vs 'i32'>>
%y = arith.addi %x, %x : i64

// -----

// expected-note @below <<previously used here with type 'i64'>>
%y = arith.addi %x, %x : i64
// expected-error @below <<definition of SSA value '%x#0' has type 'i32'>>
%x = arith.constant 1 : i32

// -----

%x:2 = "test.pair"() : () -> (i32, i32)
// expected-error @below <<reference to invalid result number>>
%y = arith.addi %x#1, %x#2 : i32

// -----

// expected-error @below <<region entry argument '%x' is already in use>>
// expected-note @below <<previously referenced here>>
func.func @f(%x: i32, %x: i32) {
  return
}

// -----

func.func @f(%x: i32) {
// expected-error @below <<invalid block name in region with named arguments>>
^entry:
  return
}

// -----

func.func @f() {
  // expected-error @below <<reference to an undefined block>>
  cf.br ^next
}

// -----

func.func @f() {
  return
^a:
  return
// expected-error @below <<redefinition of block '^a'>>
^a:
  return
}

// -----

// expected-error @below <<undefined symbol alias id 'pixel'>>
func.func private @f(!pixel)

// -----

!pixel = i8
// expected-error @below <<redefinition of type alias id 'pixel'>>
!pixel = i16

// -----

// expected-error @below <<type names with a '.' are reserved for dialect-defined names>>
!my.pixel = i8

// -----

// Differs from MLIR: it has no limit.
#a = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
#b = [#a, #a, #a, #a, #a, #a, #a, #a, #a, #a]
#c = [#b, #b, #b, #b, #b, #b, #b, #b, #b, #b]
#d = [#c, #c, #c, #c, #c, #c, #c, #c, #c, #c]
#e = [#d, #d, #d, #d, #d, #d, #d, #d, #d, #d]
// expected-error @below <<this alias expands to over 4 MiB more than the file holds>>
#f = [#e, #e, #e, #e, #e, #e, #e, #e, #e, #e]

// -----

// expected-error @below <<operation location alias was never defined>>
"test.marker"() : () -> () loc(#here)

// -----

#here = 1
// expected-error @below <<expected location, but found '1 : i64'>>
"test.marker"() : () -> () loc(#here)

// -----

// expected-error @below <<redefinition of identifier 'i'>>
#map = affine_map<(i, i) -> (i)>

// -----

// expected-error @below <<duplicate key 'size' in dictionary attribute>>
#options = {size = 1, size = 2}

// -----

// expected-error @below <<referenced attribute does not match previous definition: 1 : i64>>
#both = [distinct[0]<1>, distinct[0]<2>]
