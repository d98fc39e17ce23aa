func.func @nothing() -> i32 {
  // expected-error @below {{has 0 operands}}
  return
}
