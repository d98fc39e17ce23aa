// Stands for a compiler's source. Its two messages are among those of mlir-opt.

LogicalResult ShuffleOp::verify() {
  if (!haveEqualTrailingSizes())
    return emitOpError("dimension mismatch");

  // One index picks each row of the result.
  if (getMask().size() != rowsOfResult())
    return emitOpError("mask length mismatch");
  return success();
}
