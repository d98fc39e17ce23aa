// The features of an x86-64 processor. It is asked once, since `cpuid` is slow in a virtual machine.

memref.global "private" @sylvite_features : memref<2xindex> = dense<0>

// `(leaf)` gives `ecx << 32 | ebx`.
func.func private @sylvite_cpuid(index) -> index
// `(register)` gives `eax`.
func.func private @sylvite_xgetbv(index) -> index

// The first word is `cpuid(1).ecx << 32 | cpuid(7).ebx`, and the second `cpuid(7).ecx << 32 | xgetbv(0)`.
func.func private @sylvite_has_features(%wanted: index, %wanted_state: index) -> i32 {
  %global = memref.get_global @sylvite_features : memref<2xindex>
  %known = memref.extract_aligned_pointer_as_index %global : memref<2xindex> -> index
  // x86-64 keeps loads in order and stores in order, so the second word is set if the first is.
  %earlier = call @sylvite_get(%known, %c0) : (index, index) -> index
  %is_first = arith.cmpi eq, %earlier, %c0 : index
  scf.if %is_first {
    %basic = func.call @sylvite_cpuid(%c1) : (index) -> index
    %extended = func.call @sylvite_cpuid(%c7) : (index) -> index
    %ecx = arith.shrui %basic, %c32 : index
    %osxsave = arith.andi %ecx, %c134217728 : index
    %may_ask = arith.cmpi ne, %osxsave, %c0 : index
    scf.if %may_ask {
      %enabled = func.call @sylvite_xgetbv(%c0) : (index) -> index
      %more = arith.shrui %extended, %c32 : index
      %raised = arith.shli %more, %c32 : index
      %second = arith.ori %raised, %enabled : index
      func.call @sylvite_set(%known, %c1, %second) : (index, index, index) -> ()
    }
    %high = arith.shli %ecx, %c32 : index
    %low = arith.andi %extended, %c4294967295 : index
    %found = arith.ori %high, %low : index
    func.call @sylvite_set(%known, %c0, %found) : (index, index, index) -> ()
  }
  %present = call @sylvite_get(%known, %c0) : (index, index) -> index
  %state = call @sylvite_get(%known, %c1) : (index, index) -> index
  %common = arith.andi %present, %wanted : index
  %common_state = arith.andi %state, %wanted_state : index
  %has_all = arith.cmpi eq, %common, %wanted : index
  %is_enabled = arith.cmpi eq, %common_state, %wanted_state : index
  %can_run = arith.andi %has_all, %is_enabled : i1
  %result = arith.extui %can_run : i1 to i32
  return %result : i32
}
