// Reads descriptors, and checks those that a caller passes.

// A cast from `i64` reads a pointer of C, which on a machine of 32 bits is the first half of its word.
func.func private @sylvite_data(%array: index) -> index {
  %words = builtin.unrealized_conversion_cast %array : index to memref<4xi64>
  %word = memref.load %words[%DATA] : memref<4xi64>
  %bytes = builtin.unrealized_conversion_cast %word : i64 to memref<1xi8>
  %data = memref.extract_aligned_pointer_as_index %bytes : memref<1xi8> -> index
  return %data : index
}

func.func private @sylvite_element_bytes(%array: index) -> index {
  %type = call @sylvite_get(%array, %TYPE) : (index, index) -> index
  %bytes = arith.shrui %type, %c11 : index
  return %bytes : index
}

func.func private @sylvite_field(%array: index, %dimension: index, %field: index) -> index {
  %first = arith.muli %dimension, %DIMENSION_WORDS : index
  %dimensions = call @sylvite_at(%array, %DIMENSIONS) : (index, index) -> index
  %position = arith.addi %first, %field : index
  %word = call @sylvite_get(%dimensions, %position) : (index, index) -> index
  return %word : index
}

// The bytes from its first element to the end of its last, or 0 if it has none or the pipeline's own
// checks will find it too large.
func.func private @sylvite_span(%array: index) -> index {
  %rank = call @sylvite_get(%array, %RANK) : (index, index) -> index
  %last = scf.for %dimension = %c0 to %rank step %c1 iter_args(%sum = %c0) -> index {
    %extent = func.call @sylvite_field(%array, %dimension, %EXTENT) : (index, index, index) -> index
    %stride = func.call @sylvite_field(%array, %dimension, %STRIDE) : (index, index, index) -> index
    %steps = arith.subi %extent, %c1 : index
    %distance = arith.muli %steps, %stride : index
    %further = arith.addi %sum, %distance : index
    %factors = arith.ori %steps, %stride : index
    %all = arith.ori %factors, %sum : index
    %fits = arith.cmpi ule, %all, %MOST_ELEMENTS : index
    %next = arith.select %fits, %further, %all : index
    scf.yield %next : index
  }
  %fits = arith.cmpi ult, %last, %MOST_ELEMENTS : index
  %element_bytes = call @sylvite_element_bytes(%array) : (index) -> index
  %count = arith.addi %last, %c1 : index
  %bytes = arith.muli %count, %element_bytes : index
  %span = arith.select %fits, %bytes, %c0 : index
  return %span : index
}

// How many bytes from its first element on an array may touch, modulo `period`.
func.func private @sylvite_width(%array: index, %period: index) -> index {
  %rank = call @sylvite_get(%array, %RANK) : (index, index) -> index
  %bytes = call @sylvite_element_bytes(%array) : (index) -> index
  %width = scf.for %dimension = %c0 to %rank step %c1 iter_args(%sum = %bytes) -> index {
    %extent = func.call @sylvite_field(%array, %dimension, %EXTENT) : (index, index, index) -> index
    %stride = func.call @sylvite_field(%array, %dimension, %STRIDE) : (index, index, index) -> index
    %stride_bytes = arith.muli %stride, %bytes : index
    %drift = arith.remui %stride_bytes, %period : index
    %steps = arith.subi %extent, %c1 : index
    %distance = arith.muli %steps, %drift : index
    %next = arith.addi %sum, %distance : index
    scf.yield %next : index
  }
  return %width : index
}

// Whether the addresses of two arrays differ modulo `period`.
func.func private @sylvite_differ_modulo(%a: index, %b: index, %period: index) -> i1 {
  %a_data = call @sylvite_data(%a) : (index) -> index
  %b_data = call @sylvite_data(%b) : (index) -> index
  %difference = arith.subi %b_data, %a_data : index
  %signed_gap = arith.remsi %difference, %period : index
  %raised = arith.addi %signed_gap, %period : index
  %gap = arith.remui %raised, %period : index
  %rest = arith.subi %period, %gap : index
  %a_width = call @sylvite_width(%a, %period) : (index, index) -> index
  %b_width = call @sylvite_width(%b, %period) : (index, index) -> index
  %a_fits = arith.cmpi ule, %a_width, %gap : index
  %b_fits = arith.cmpi ule, %b_width, %rest : index
  %differ = arith.andi %a_fits, %b_fits : i1
  return %differ : i1
}

// Whether `b` lies in the gaps of `a`, as one half or one channel of an image does in another's.
func.func private @sylvite_interleave(%a: index, %b: index) -> i1 {
  %rank = call @sylvite_get(%a, %RANK) : (index, index) -> index
  %bytes = call @sylvite_element_bytes(%a) : (index) -> index
  %false = arith.constant false
  %found = scf.for %dimension = %c0 to %rank step %c1 iter_args(%before = %false) -> i1 {
    %stride = func.call @sylvite_field(%a, %dimension, %STRIDE) : (index, index, index) -> index
    %positive = arith.maxui %stride, %c1 : index
    %period = arith.muli %positive, %bytes : index
    %differ = func.call @sylvite_differ_modulo(%a, %b, %period) : (index, index, index) -> i1
    %next = arith.ori %before, %differ : i1
    scf.yield %next : i1
  }
  return %found : i1
}

func.func private @sylvite_are_disjoint(%a: index, %b: index) -> i1 {
  %a_data = call @sylvite_data(%a) : (index) -> index
  %b_data = call @sylvite_data(%b) : (index) -> index
  %a_span = call @sylvite_span(%a) : (index) -> index
  %b_span = call @sylvite_span(%b) : (index) -> index
  %a_end = arith.addi %a_data, %a_span : index
  %b_end = arith.addi %b_data, %b_span : index
  %start = arith.maxui %a_data, %b_data : index
  %end = arith.minui %a_end, %b_end : index
  %are_apart = arith.cmpi uge, %start, %end : index
  %are_disjoint = scf.if %are_apart -> i1 {
    scf.yield %are_apart : i1
  } else {
    %b_in_a = func.call @sylvite_interleave(%a, %b) : (index, index) -> i1
    %a_in_b = func.call @sylvite_interleave(%b, %a) : (index, index) -> i1
    %either = arith.ori %b_in_a, %a_in_b : i1
    scf.yield %either : i1
  }
  return %are_disjoint : i1
}

// Whether a step in this dimension passes all that the dimensions of no greater stride reach.
func.func private @sylvite_nests(%array: index, %outer: index) -> i1 {
  %rank = call @sylvite_get(%array, %RANK) : (index, index) -> index
  %outer_extent = call @sylvite_field(%array, %outer, %EXTENT) : (index, index, index) -> index
  %outer_stride = call @sylvite_field(%array, %outer, %STRIDE) : (index, index, index) -> index
  %reach = scf.for %inner = %c0 to %rank step %c1 iter_args(%sum = %c0) -> index {
    %extent = func.call @sylvite_field(%array, %inner, %EXTENT) : (index, index, index) -> index
    %stride = func.call @sylvite_field(%array, %inner, %STRIDE) : (index, index, index) -> index
    %steps = arith.subi %extent, %c1 : index
    %distance = arith.muli %steps, %stride : index
    %is_other = arith.cmpi ne, %inner, %outer : index
    %is_finer = arith.cmpi ule, %stride, %outer_stride : index
    %counts = arith.andi %is_other, %is_finer : i1
    %further = arith.addi %sum, %distance : index
    %next = arith.select %counts, %further, %sum : index
    scf.yield %next : index
  }
  %passes = arith.cmpi ugt, %outer_stride, %reach : index
  %is_single = arith.cmpi eq, %outer_extent, %c1 : index
  %nests = arith.ori %passes, %is_single : i1
  return %nests : i1
}

func.func private @sylvite_is_healthy(%status: index) -> i1 {
  %failed = call @sylvite_get(%status, %FAILED) : (index, index) -> index
  %is_healthy = arith.cmpi eq, %failed, %c0 : index
  return %is_healthy : i1
}

// Fails the check `first + problem` with two values, unless `holds` or another has failed.
func.func private @sylvite_require(%status: index, %holds: i1, %first: index, %problem: index, %value: index, %dimension: index) {
  %is_healthy = call @sylvite_is_healthy(%status) : (index) -> i1
  %fails = arith.cmpi ugt, %is_healthy, %holds : i1
  scf.if %fails {
    %check = arith.addi %first, %problem : index
    %values = func.call @sylvite_at(%status, %VALUES) : (index, index) -> index
    func.call @sylvite_set(%status, %FAILED, %c1) : (index, index, index) -> ()
    func.call @sylvite_set(%status, %CHECK, %check) : (index, index, index) -> ()
    func.call @sylvite_set(%values, %c0, %value) : (index, index, index) -> ()
    func.call @sylvite_set(%values, %c1, %dimension) : (index, index, index) -> ()
  }
  return
}

func.func private @sylvite_require_word(%status: index, %array: index, %position: index, %wanted: index, %first: index, %problem: index) {
  %word = call @sylvite_get(%array, %position) : (index, index) -> index
  %holds = arith.cmpi eq, %word, %wanted : index
  call @sylvite_require(%status, %holds, %first, %problem, %word, %c0) : (index, i1, index, index, index, index) -> ()
  return
}

func.func private @sylvite_check_array(%status: index, %array: index, %type: index, %rank: index, %first: index) {
  %exists = arith.cmpi ne, %array, %c0 : index
  call @sylvite_require(%status, %exists, %first, %IS_NULL, %c0, %c0) : (index, i1, index, index, index, index) -> ()
  scf.if %exists {
    func.call @sylvite_require_word(%status, %array, %VERSION, %ABI_VERSION, %first, %WRONG_VERSION) : (index, index, index, index, index, index) -> ()
  }
  %is_readable = call @sylvite_is_healthy(%status) : (index) -> i1
  scf.if %is_readable {
    func.call @sylvite_require_word(%status, %array, %TYPE, %type, %first, %WRONG_TYPE) : (index, index, index, index, index, index) -> ()
    func.call @sylvite_require_word(%status, %array, %RANK, %rank, %first, %WRONG_RANK) : (index, index, index, index, index, index) -> ()
    %data = func.call @sylvite_data(%array) : (index) -> index
    %is_present = arith.cmpi ne, %data, %c0 : index
    %has_data = scf.for %dimension = %c0 to %rank step %c1 iter_args(%before = %is_present) -> i1 {
      %start = func.call @sylvite_field(%array, %dimension, %FIRST) : (index, index, index) -> index
      %starts_at_0 = arith.cmpi eq, %start, %c0 : index
      func.call @sylvite_require(%status, %starts_at_0, %first, %WRONG_START, %start, %dimension) : (index, i1, index, index, index, index) -> ()
      %extent = func.call @sylvite_field(%array, %dimension, %EXTENT) : (index, index, index) -> index
      %is_empty = arith.cmpi eq, %extent, %c0 : index
      %next = arith.ori %before, %is_empty : i1
      scf.yield %next : i1
    }
    func.call @sylvite_require(%status, %has_data, %first, %NO_DATA, %c0, %c0) : (index, i1, index, index, index, index) -> ()
    %bytes = func.call @sylvite_element_bytes(%array) : (index) -> index
    %mask = arith.subi %bytes, %c1 : index
    %excess = arith.andi %data, %mask : index
    %is_aligned = arith.cmpi eq, %excess, %c0 : index
    func.call @sylvite_require(%status, %is_aligned, %first, %MISALIGNED, %c0, %c0) : (index, i1, index, index, index, index) -> ()
  }
  return
}

func.func private @sylvite_check_output(%status: index, %array: index, %check: index) {
  %is_healthy = call @sylvite_is_healthy(%status) : (index) -> i1
  scf.if %is_healthy {
    %span = func.call @sylvite_span(%array) : (index) -> index
    %counts = arith.cmpi ne, %span, %c0 : index
    %rank = func.call @sylvite_get(%array, %RANK) : (index, index) -> index
    %dimensions = arith.select %counts, %rank, %c0 : index
    scf.for %dimension = %c0 to %dimensions step %c1 {
      %nests = func.call @sylvite_nests(%array, %dimension) : (index, index) -> i1
      func.call @sylvite_require(%status, %nests, %check, %c0, %c0, %c0) : (index, i1, index, index, index, index) -> ()
    }
  }
  return
}

func.func private @sylvite_check_disjoint(%status: index, %a: index, %b: index, %check: index) {
  %is_healthy = call @sylvite_is_healthy(%status) : (index) -> i1
  scf.if %is_healthy {
    %are_disjoint = func.call @sylvite_are_disjoint(%a, %b) : (index, index) -> i1
    func.call @sylvite_require(%status, %are_disjoint, %check, %c0, %c0, %c0) : (index, i1, index, index, index, index) -> ()
  }
  return
}
