func.func @main() {
  omp.parallel {
    omp.single {
      %answer = arith.constant 42 : i32
      vector.print %answer : i32
      omp.terminator
    }
    omp.terminator
  }
  return
}
