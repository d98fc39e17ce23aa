// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// Mistakes in types and attributes.

// expected-error @below <<integer bitwidth is limited to 16777215 bits>>
!word = i99999999

// -----

// expected-error @below <<failed to verify 'elementType': integer or index or floating-point>>
!rows = vector<2xvector<4xf32>>

// -----

// expected-error @below <<missing ']' closing scalable dimension>>
!lanes = vector<[4xf32>

// -----

// expected-error @below <<vector types must have positive constant sizes but got 0>>
!lanes = vector<0xf32>

// -----

// expected-error @below <<expected the number of strides to match the rank>>
!image = memref<4x4xf32, strided<[1]>>

// -----

// expected-error @below <<negative integer literal not valid for unsigned integer type>>
#count = -1 : ui8

// -----

// expected-error @below <<integer constant out of range for attribute>>
#count = 256 : i8

// -----

// expected-error @below <<unexpected decimal integer literal for a floating point value>>
// expected-note @below <<add a trailing dot to make the literal a float>>
%x = arith.constant 1 : f32

// -----

// expected-error @below <<floating point value not valid for specified type>>
%x = arith.constant 1.0 : i32 !next = i1

// -----

// expected-error @below <<expected integer elements, but parsed floating-point>>
#table = dense<[1, 2.5]> : vector<2xi32>

// -----

// expected-error @below <<inferred shape of elements literal ([2]) does not match type ([4])>>
#table = dense<[1, 2]> : vector<4xi32>

// -----

// expected-error @below <<non-affine expression: at least one of the multiply operands has to be either a constant or symbolic>>
#map = affine_map<(i, j) -> (i * j)>

// -----

// expected-error @below <<unbalanced '[' character in pretty dialect name>>
!handle = !test.handle<[1>

// -----

// expected-error @below <<type created with unregistered dialect>>
!handle = !mine.handle

// -----

// expected-error @below <<unknown attribute `fast_math` in dialect `arith`>>
#flags = #arith.fast_math<fast>

// -----

// expected-error @below <<expected non-function type>>
!t = vector<4x?xf32>

// -----

// expected-error @below <<failed to verify 'elementType': integer or index or floating-point>>
!t = vector<4xcomplex<f32>>

// -----

// expected-error @below <<expected 'x' in dimension list>>
!t = vector<4 f32>

// -----

// expected-error @below <<invalid dimension>>
!t = vector<[?]xf32>

// -----

// expected-error @below <<invalid dimension>>
!t = vector<99999999999999999999xf32>

// -----

// expected-error @below <<expected '>' in vector type>>
!t = vector<4xf32

// -----

// expected-error @below <<invalid tensor element type>>
!t = tensor<4xnone>

// -----

// expected-error @below <<cannot apply encoding to unranked tensor>>
!t = tensor<*xf32, "packed"> !next = i1

// -----

// expected-error @below <<expected non-function type>>
!t = tensor<4x*xf32>

// -----

// expected-error @below <<invalid memref element type>>
!t = memref<4xtuple<>>

// -----

// expected-error @below <<multiple memory spaces specified in memref type>>
!t = memref<4xf32, 1, 2>

// -----

// expected-error @below <<expected memory space to be last in memref type>>
!t = memref<4xf32, 1, strided<[1]>>

// -----

// expected-error @below <<cannot have affine map for unranked memref type>>
!t = memref<*xf32, strided<[1]>>

// -----

// expected-error @below <<memref layout mismatch between rank and affine map: 1 != 2>>
!t = memref<4xf32, affine_map<(i, j) -> (i)>>

// -----

// expected-error @below <<unsupported memory space Attribute>>
!t = memref<4xf32, 1.5>

// -----

// expected-error @below <<expected ',' or '>' in memref type>>
!t = memref<4xf32 1>

// -----

// expected-error @below <<expected list element>>
!t = memref<4xf32, >

// -----

// expected-error @below <<invalid element type for complex>>
!t = complex<index>

// -----

// expected-error @below <<expected '>' in tuple type>>
!t = tuple<i32 i32>

// -----

// expected-error @below <<expected '->' in function type>>
!t = (i32) i32

// -----

// expected-error @below <<expected non-function type>>
!t = i32x

// -----

// expected-error @below <<provides no type parsing hook>>
!t = !arith.number

// -----

// expected-error @below <<expected 'offset' after comma>>
#a = strided<[1], 2>

// -----

// expected-error @below <<expected a 64-bit signed integer or '?'>>
#a = strided<[x]>

// -----

// expected-error @below <<integer constant out of range for attribute>>
#a = -0 : i32

// -----

// expected-error @below <<integer constant out of range for attribute>>
#a = -129 : i8

// -----

// expected-error @below <<integer constant out of range for attribute>>
#a = 128 : si8

// -----

// expected-error @below <<integer constant out of range for attribute>>
#a = 9223372036854775808 : index

// -----

// expected-error @below <<integer literal not valid for specified type>>
#a = 1 : vector<2xi32> !next = i1

// -----

// expected-error @below <<hexadecimal float literal should not have a leading minus>>
#a = -0x1 : f32

// -----

// expected-error @below <<hexadecimal float constant out of range for type>>
#a = 0x1FFFF : f16

// -----

// expected-error @below <<expected constant integer or floating point value>>
#a = -"text"

// -----

// expected-error @below <<expected '"' in string literal>>
#a = "open

// -----

// expected-error @below <<unknown escape in string literal>>
#a = "bad \q"

// -----

// expected-error @below <<expected ',' or ']'>>
#a = [1, 2

// -----

// expected-error @below <<expected attribute name>>
#a = {1 = 2}

// -----

// expected-error @below <<expected valid attribute name>>
#a = {"" = 2}

// -----

// expected-error @below <<expected nested symbol reference identifier>>
#a = @a::b

// -----

// expected-error @below <<@ identifier expected to start with letter or '_'>>
#a = @1

// -----

// expected-error @below <<tensor literal is invalid; ranks are not consistent between elements>>
#a = dense<[1, [2]]> : tensor<2xi32>

// -----

// expected-error @below <<elements literal must be a shaped type>>
#a = dense<1> : i32 !next = i1

// -----

// expected-error @below <<elements literal type must have static shape>>
#a = dense<1> : tensor<?xi32> !next = i1

// -----

// expected-error @below <<parsed zero elements, but type ('tensor<2xi32>') expected at least 1>>
#a = dense<> : tensor<2xi32>

// -----

// expected-error @below <<expected i1 type for 'true' or 'false' values>>
#a = dense<true> : tensor<2xi32>

// -----

// expected-error @below <<expected unsigned integer elements, but parsed negative value>>
#a = dense<-1> : tensor<2xui8>

// -----

// expected-error @below <<integer constant out of range for type>>
#a = dense<300> : tensor<2xi8>

// -----

// expected-error @below <<unexpected decimal integer literal for a floating point value>>
// expected-note @below <<add a trailing dot to make the literal a float>>
#a = dense<1> : tensor<2xf32>

// -----

// expected-error @below <<elements hex data size is invalid for provided type: 'tensor<3xi8>'>>
#a = dense<"0x0102"> : tensor<3xi8>

// -----

// expected-error @below <<expected string containing hex digits starting with `0x`>>
#a = dense<"12"> : tensor<1xi8>

// -----

// expected-error @below <<expected element literal of primitive type>>
#a = dense<[x]> : tensor<1xi8>

// -----

// expected-error @below <<expected ':'>>
#a = dense<1>

// -----

// expected-error @below <<sparse index #0 is not contained within the value shape, with index=[0, 4], and type='tensor<4x4xi8>'>>
#a = sparse<[[0, 4]], [1]> : tensor<4x4xi8>

// -----

// expected-error @below <<expected shape ([4, 4]); inferred shape of indices literal ([1, 2]); inferred shape of values literal ([2])>>
#a = sparse<[[0, 1]], [1, 2]> : tensor<4x4xi8>

// -----

// Differs from MLIR: it crashes.
// expected-error @below <<expected integer or float type, got: 'index'>>
#a = array<index: 1>

// -----

// expected-error @below <<element type bitwidth must be a multiple of 8>>
#a = array<i4: 1>

// -----

// expected-error @below <<integer constant out of range>>
#a = array<i8: 300>

// -----

// expected-error @below <<expected integer literal>>
#a = array<i8: 1.5>

// -----

// expected-error @below <<expected i1 type for 'true' or 'false' values>>
#a = array<i8: true>

// -----

// expected-error @below <<unexpected decimal integer literal for a floating point value>>
// expected-note @below <<add a trailing dot to make the literal a float>>
#a = array<f32: 1>

// -----

// expected-error @below <<expected ':' after dense array type>>
#a = array<i32 1>

// -----

// expected-error @below <<use of undeclared identifier>>
#a = affine_map<(i) -> (j)>

// -----

// expected-error @below <<missing right operand of binary operator>>
#a = affine_map<(i) -> (i +)>

// -----

// expected-error @below <<non-affine expression: right operand of mod has to be either a constant or symbolic>>
#a = affine_map<(i) -> (4 mod i)>

// -----

// expected-error @below <<no expression inside parentheses>>
#a = affine_map<(i) -> (())>

// -----

// expected-error @below <<expected '(' in affine map range>>
#a = affine_map<(i) -> i>

// -----

// expected-error @below <<expected AffineMap, but got IntegerSet>>
#a = affine_map<(i) : (i >= 0)>

// -----

// expected-error @below <<expected '== affine-expr' or '>= affine-expr' at end of affine constraint>>
#a = affine_set<(i) : (i > 0)>

// -----

// expected-error @below <<expected location instance>>
#a = loc(1)

// -----

// expected-error @below <<expected integer line number in FileLineColRange>>
#a = loc("file":x)

// -----

// expected-error @below <<expected 'at' in callsite location>>
#a = loc(callsite("a" "b"))

// -----

// expected-error @below <<undefined symbol alias id 'missing'>>
#a = #missing

// -----

// expected-error @below <<expected '<'>>
#a = #arith.fastmath

// -----

// expected-error @below <<expected '>'>>
#a = #arith.overflow<nsw nuw>
