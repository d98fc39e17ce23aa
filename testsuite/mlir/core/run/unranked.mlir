// RUN: sylvite run %s -e entry -entry-point-result=void | FileCheck %s --match-full-lines
// RUN: not sylvite run %s -e start 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: it defines no function `@start`
// Memrefs of unknown rank, and the functions that programs for mlir-runner print with.

func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefI32(memref<*xi32>)
func.func private @printI64(i64)
func.func private @printNewline()
memref.global @table : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.5]]>

func.func @last_size(%any: memref<*xf32>) -> index {
  %one = arith.constant 1 : index
  %rank = memref.rank %any : memref<*xf32>
  %last = arith.subi %rank, %one : index
  %size = memref.dim %any, %last : memref<*xf32>
  return %size : index
}

func.func @boxed(%value: i32) -> memref<*xi32> {
  %box = memref.alloc() : memref<i32>
  memref.store %value, %box[] : memref<i32>
  %any = memref.cast %box : memref<i32> to memref<*xi32>
  return %any : memref<*xi32>
}

func.func @entry() {
  // CHECK: Unranked Memref base@ = {{0x.*}} rank = 2 offset = 1 sizes = [2, 2] strides = [3, 1] data =
  // CHECK-NEXT: {{\[}}[2, 3],
  // CHECK-NEXT: [5, 6.5]]
  %table = memref.get_global @table : memref<2x3xf32>
  %part = memref.subview %table[0, 1] [2, 2] [1, 1] : memref<2x3xf32> to memref<2x2xf32, strided<[3, 1], offset: 1>>
  %any = memref.cast %part : memref<2x2xf32, strided<[3, 1], offset: 1>> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  // CHECK-NEXT: 2
  %size = call @last_size(%any) : (memref<*xf32>) -> index
  %number = arith.index_cast %size : index to i64
  call @printI64(%number) : (i64) -> ()
  call @printNewline() : () -> ()
  // CHECK-NEXT: 6.5
  %one = arith.constant 1 : index
  %back = memref.cast %any : memref<*xf32> to memref<?x2xf32, strided<[?, 1], offset: ?>>
  %corner = memref.load %back[%one, %one] : memref<?x2xf32, strided<[?, 1], offset: ?>>
  vector.print %corner : f32
  // CHECK-NEXT: Unranked Memref base@ = {{0x.*}} rank = 0 offset = 0 sizes = [] strides = [] data =
  // CHECK-NEXT: [-5]
  %value = arith.constant -5 : i32
  %box = call @boxed(%value) : (i32) -> memref<*xi32>
  call @printMemrefI32(%box) : (memref<*xi32>) -> ()
  memref.dealloc %box : memref<*xi32>
  return
}
