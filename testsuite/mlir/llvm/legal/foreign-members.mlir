// RUN: sylvite opt %s --split-input-file --verify-diagnostics

func.func @index_is_not_an_llvm_type(%record: !llvm.struct<(f64, array<2 x index>)>, %real: f64) {
  // MLIR reports it at the token after the type.
  // expected-error @+2 <<expected LLVM IR Dialect type>>
  %0 = llvm.insertvalue %real, %record[0] : !llvm.struct<(f64, array<2 x index>)>
  return
}
