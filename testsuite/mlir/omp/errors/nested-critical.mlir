// RUN: sylvite opt %s --split-input-file --verify-diagnostics

// A thread cannot take a lock that it holds.

// Differs from MLIR: it accepts this, which cannot be right.
func.func @unnamed() {
  omp.critical {
    omp.parallel {
      // expected-error @below {{cannot be nested inside an omp.critical region with the same name}}
      omp.critical { omp.terminator }
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

// Differs from MLIR: it accepts this, which cannot be right.
omp.critical.declare @lock
func.func @named() {
  omp.critical(@lock) {
    // expected-error @below {{cannot be nested inside an omp.critical region with the same name}}
    omp.critical(@lock) { omp.terminator }
    omp.terminator
  }
  return
}
