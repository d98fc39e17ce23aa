// RUN: sylvite run %s | FileCheck %s
// RUN: not sylvite run %s -e too_many 2>&1 | FileCheck %s --check-prefix=LIMIT
// LIMIT: a reshaped memref may have 8 dimensions at most

func.func private @printMemrefI32(memref<*xi32>)
memref.global @numbers : memref<6xi32> = dense<[1, 2, 3, 4, 5, 6]>
memref.global @sizes : memref<3xi32> = dense<[3, 1, 2]>

func.func @reshaped(%shape: memref<?xi32>) -> memref<*xi32> {
  %numbers = memref.get_global @numbers : memref<6xi32>
  %any = memref.reshape %numbers(%shape) : (memref<6xi32>, memref<?xi32>) -> memref<*xi32>
  return %any : memref<*xi32>
}

func.func @main() {
  %sizes = memref.get_global @sizes : memref<3xi32>
  %shape = memref.cast %sizes : memref<3xi32> to memref<?xi32>
  // CHECK: rank = 3 offset = 0 sizes = [3, 1, 2] strides = [2, 2, 1] data =
  // CHECK-NEXT: [1, 2]
  // CHECK-NEXT: [3, 4]
  // CHECK-NEXT: [5, 6]
  %any = call @reshaped(%shape) : (memref<?xi32>) -> memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  // CHECK-NEXT: 6
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %ranked = memref.reshape %any(%sizes) : (memref<*xi32>, memref<3xi32>) -> memref<?x?x?xi32>
  %last = memref.load %ranked[%two, %zero, %one] : memref<?x?x?xi32>
  vector.print %last : i32
  return
}

func.func @too_many() {
  %nine = arith.constant 9 : index
  %shape = memref.alloca(%nine) : memref<?xi32>
  %any = call @reshaped(%shape) : (memref<?xi32>) -> memref<*xi32>
  return
}
