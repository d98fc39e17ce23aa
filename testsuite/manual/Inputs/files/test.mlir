// CHECK: return %arg0
func.func @plus_zero(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %n, %zero : i32
  return %sum : i32
}
