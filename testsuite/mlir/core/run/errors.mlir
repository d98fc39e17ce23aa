// RUN: split-file %s %t
// RUN: not sylvite run %t/wide.mlir 2>&1 | FileCheck %s --check-prefix WIDE
// RUN: not sylvite run %t/absent.mlir 2>&1 | FileCheck %s --check-prefix ABSENT
// RUN: not sylvite run %t/no-main.mlir 2>&1 | FileCheck %s --check-prefix MAIN
// RUN: not sylvite run %t/assert.mlir 2>&1 | FileCheck %s --check-prefix ASSERT
// RUN: not sylvite build %t/assert.mlir --emit asm --target mips-unknown-linux-gnu 2>&1 | FileCheck %s --check-prefix TARGET

// WIDE: error[X0001]: cannot compile a value of type 'i128'
// WIDE-NEXT: wide.mlir:3:
// TARGET: error[X0002]: there is no native back end for `mips-unknown-linux-gnu`
// ABSENT: error[X0003]: cannot find a definition of `absent`
// MAIN: error[X0004]: cannot run this file: `@main` has arguments
// ASSERT: before
// ASSERT-NEXT: error[X0005]: assertion failed: must hold
// ASSERT-NEXT: assert.mlir:4:

//--- wide.mlir
func.func @main() {
  %wide = arith.constant 1 : i128
  vector.print %wide : i128
  return
}
//--- absent.mlir
func.func private @absent()
func.func @main() {
  call @absent() : () -> ()
  return
}
//--- no-main.mlir
func.func @main(%count: i32) {
  return
}
//--- assert.mlir
func.func @main() {
  vector.print str "before\n"
  %false = arith.constant false
  cf.assert %false, "must hold"
  return
}
