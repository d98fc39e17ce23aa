#!/bin/sh
grep -q addi big.mlir
