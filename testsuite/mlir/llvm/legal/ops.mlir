// RUN: sylvite opt %s --split-input-file --verify-diagnostics > %t.custom
// RUN: sylvite opt %t.custom --split-input-file --mlir-print-op-generic > %t.generic
// RUN: sylvite opt %t.generic --split-input-file | diff %t.custom -
// Every op of the `llvm` subset.

llvm.mlir.global internal @count(42 : i32) : i32
llvm.mlir.global external constant @s("hi\00") {addr_space = 0 : i32}
llvm.mlir.global private hidden unnamed_addr thread_local @z() {alignment = 8 : i64} : !llvm.struct<"n", packed (i32, ptr, array<2 x f32>)> {
  %0 = llvm.mlir.zero : !llvm.struct<"n", packed (i32, ptr, array<2 x f32>)>
  llvm.return %0 : !llvm.struct<"n", packed (i32, ptr, array<2 x f32>)>
}
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func internal hidden local_unnamed_addr fastcc @f(%a: i32 {llvm.noundef}, %p: !llvm.ptr, %x: f32) -> i32 attributes {foo} {
  %0 = llvm.mlir.constant(1 : i64) : i64
  %k = llvm.mlir.constant(1 : index) : i64
  %1 = llvm.alloca %0 x i32 {alignment = 4 : i64} : (i64) -> !llvm.ptr
  %l = llvm.load volatile %1 atomic syncscope("a") monotonic {alignment = 4 : i64} : !llvm.ptr -> i32
  %2 = llvm.load %1 : !llvm.ptr -> i32
  llvm.store %2, %1 : i32, !llvm.ptr
  %3 = llvm.atomicrmw add %1, %2 monotonic : !llvm.ptr, i32
  %4 = llvm.icmp "slt" %2, %3 : i32
  %f = llvm.fcmp "olt" %x, %x : f32
  %5 = llvm.add %2, %3 : i32
  %o = llvm.add %2, %3 overflow<nsw> : i32
  %d = llvm.sdiv exact %2, %3 : i32
  %r = llvm.or disjoint %2, %3 : i32
  %6 = llvm.fadd %x, %x : f32
  %q = llvm.fadd %x, %x {fastmathFlags = #llvm.fastmath<nnan, ninf>} : f32
  %7 = llvm.intr.smax(%2, %3) : (i32, i32) -> i32
  %8 = llvm.mlir.addressof @count : !llvm.ptr
  %9 = llvm.call fastcc @f(%2, %1, %x) : (i32, !llvm.ptr, f32) -> i32
  %10 = llvm.call @printf(%1, %2) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  llvm.call %1(%2) : !llvm.ptr, (i32) -> ()
  %11 = llvm.getelementptr inbounds %1[%0, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i32, f32)>
  %12 = llvm.select %4, %2, %3 : i1, i32
  %13 = llvm.zext nneg %2 : i32 to i64
  %14 = llvm.trunc %0 : i64 to i32
  %u = llvm.mlir.undef : !llvm.struct<(i32, f32)>
  %v = llvm.insertvalue %2, %u[0] : !llvm.struct<(i32, f32)>
  %w = llvm.extractvalue %u[0] : !llvm.struct<(i32, f32)>
  llvm.cond_br %4 weights([1, 2]), ^a(%2 : i32), ^b
^a(%b: i32):
  llvm.br ^b
^b:
  llvm.return %2 : i32
}

// -----

func.func @arithmetic(%i: i32, %j: i32, %x: f32, %p: !llvm.ptr, %q: !llvm.ptr) {
  %sub = llvm.sub %i, %j : i32
  %mul = llvm.mul %i, %j : i32
  %shl = llvm.shl %i, %j : i32
  %udiv = llvm.udiv %i, %j : i32
  %lshr = llvm.lshr %i, %j : i32
  %ashr = llvm.ashr %i, %j : i32
  %srem = llvm.srem %i, %j : i32
  %urem = llvm.urem %i, %j : i32
  %and = llvm.and %i, %j : i32
  %xor = llvm.xor %i, %j : i32
  %smin = llvm.intr.smin(%i, %j) : (i32, i32) -> i32
  %umax = llvm.intr.umax(%i, %j) : (i32, i32) -> i32
  %umin = llvm.intr.umin(%i, %j) : (i32, i32) -> i32
  %fsub = llvm.fsub %x, %x : f32
  %fmul = llvm.fmul %x, %x : f32
  %fdiv = llvm.fdiv %x, %x : f32
  %frem = llvm.frem %x, %x : f32
  %maxnum = llvm.intr.maxnum(%x, %x) : (f32, f32) -> f32
  %minnum = llvm.intr.minnum(%x, %x) : (f32, f32) -> f32
  %maximum = llvm.intr.maximum(%x, %x) : (f32, f32) -> f32
  %minimum = llvm.intr.minimum(%x, %x) : (f32, f32) -> f32
  %neg = llvm.fneg %x : f32
  %same = llvm.icmp "eq" %p, %q : !llvm.ptr
  return
}

// -----

func.func @conversions(%i: i32, %n: i64, %x: f32, %p: !llvm.ptr) {
  %sext = llvm.sext %i : i32 to i64
  %sitofp = llvm.sitofp %i : i32 to f32
  %uitofp = llvm.uitofp %i : i32 to f64
  %fptosi = llvm.fptosi %x : f32 to i32
  %fptoui = llvm.fptoui %x : f32 to i8
  %fpext = llvm.fpext %x : f32 to f64
  %fptrunc = llvm.fptrunc %x : f32 to f16
  %ptrtoint = llvm.ptrtoint %p : !llvm.ptr to i64
  %inttoptr = llvm.inttoptr %n : i64 to !llvm.ptr
  %bitcast = llvm.bitcast %x : f32 to i32
  return
}

// -----

llvm.func @tick()
func.func @constants() {
  %v0 = llvm.mlir.constant(true) : i1
  %v1 = llvm.mlir.constant(2.5 : f32) : f32
  %v2 = llvm.mlir.constant(2.5 : f32) : i32
  %v3 = llvm.mlir.constant("é!") : !llvm.array<3 x i8>
  %v4 = llvm.mlir.constant([1 : i32, 2.0]) : !llvm.struct<(i32, f64)>
  %v5 = llvm.mlir.constant(dense<[1, 2]> : tensor<2xi32>) : !llvm.array<2 x i32>
  %v6 = llvm.mlir.constant(dense<1> : vector<4xi32>) : vector<4xi32>
  %less = llvm.icmp "ult" %v6, %v6 : vector<4xi32>
  %any = llvm.mlir.poison : !llvm.struct<"file", opaque>
  %far = llvm.mlir.zero : !llvm.ptr<3>
  %code = llvm.mlir.addressof @tick : !llvm.ptr
  return
}

// -----

llvm.func @never_returns() {
  llvm.unreachable
}
