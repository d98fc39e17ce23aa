// Writes text, and the message of a check that has failed.
//
// `out` is the address of two words: where the next byte goes, and where there is no more room.

func.func private @sylvite_put_byte(%out: index, %byte: index) {
  %next = call @sylvite_get(%out, %c0) : (index, index) -> index
  %end = call @sylvite_get(%out, %c1) : (index, index) -> index
  %has_room = arith.cmpi ult, %next, %end : index
  scf.if %has_room {
    %bytes = builtin.unrealized_conversion_cast %next : index to memref<1xi8>
    %narrow = arith.index_cast %byte : index to i8
    memref.store %narrow, %bytes[%c0] : memref<1xi8>
    %after = func.call @sylvite_add(%out, %c0, %c1) : (index, index, index) -> index
  }
  return
}

// The bytes before the first zero.
func.func private @sylvite_length(%text: index) -> index {
  %length = scf.while (%position = %c0) : (index) -> index {
    %byte = func.call @sylvite_byte(%text, %position) : (index, index) -> index
    %is_more = arith.cmpi ne, %byte, %c0 : index
    scf.condition(%is_more) %position : index
  } do {
  ^bb0(%position: index):
    %next = arith.addi %position, %c1 : index
    scf.yield %next : index
  }
  return %length : index
}

func.func private @sylvite_put_text(%out: index, %text: index) {
  %length = call @sylvite_length(%text) : (index) -> index
  scf.for %position = %c0 to %length step %c1 {
    %byte = func.call @sylvite_byte(%text, %position) : (index, index) -> index
    func.call @sylvite_put_byte(%out, %byte) : (index, index) -> ()
  }
  return
}

func.func private @sylvite_put_unsigned(%out: index, %value: index) {
  %tens = arith.divui %value, %c10 : index
  %has_tens = arith.cmpi ne, %tens, %c0 : index
  scf.if %has_tens {
    func.call @sylvite_put_unsigned(%out, %tens) : (index, index) -> ()
  }
  %units = arith.remui %value, %c10 : index
  %digit = call @sylvite_byte(%"0123456789", %units) : (index, index) -> index
  call @sylvite_put_byte(%out, %digit) : (index, index) -> ()
  return
}

// Puts the sign of a number of this many bits.
func.func private @sylvite_put_sign(%out: index, %value: index, %bits: index) {
  %highest = arith.subi %bits, %c1 : index
  %sign = arith.shrui %value, %highest : index
  %is_negative = arith.cmpi ne, %sign, %c0 : index
  scf.if %is_negative {
    func.call @sylvite_put_text(%out, %"-") : (index, index) -> ()
  }
  return
}

func.func private @sylvite_put_signed(%out: index, %value: index, %bits: index) {
  call @sylvite_put_sign(%out, %value, %bits) : (index, index, index) -> ()
  %unused = arith.subi %c64, %bits : index
  %raised = arith.shli %value, %unused : index
  %extended = arith.shrsi %raised, %unused : index
  %negated = arith.subi %c0, %extended : index
  %magnitude = arith.maxsi %extended, %negated : index
  call @sylvite_put_unsigned(%out, %magnitude) : (index, index) -> ()
  return
}

// The ASCII of `i`, `u`, `f` and `b`.
%SIGNED = 105
%UNSIGNED = 117
%FLOAT = 102
%BOOL = 98

// `format` is one of those letters, and then a byte that holds the width in bits.
func.func private @sylvite_put_value(%out: index, %value: index, %format: index) {
  %letter = call @sylvite_byte(%format, %c0) : (index, index) -> index
  %bits = call @sylvite_byte(%format, %c1) : (index, index) -> index
  %is_signed = arith.cmpi eq, %letter, %SIGNED : index
  scf.if %is_signed {
    func.call @sylvite_put_signed(%out, %value, %bits) : (index, index, index) -> ()
  }
  %is_unsigned = arith.cmpi eq, %letter, %UNSIGNED : index
  scf.if %is_unsigned {
    func.call @sylvite_put_unsigned(%out, %value) : (index, index) -> ()
  }
  %is_float = arith.cmpi eq, %letter, %FLOAT : index
  scf.if %is_float {
    func.call @sylvite_put_float(%out, %value, %bits) : (index, index, index) -> ()
  }
  %is_bool = arith.cmpi eq, %letter, %BOOL : index
  scf.if %is_bool {
    %is_true = arith.cmpi ne, %value, %c0 : index
    %text = arith.select %is_true, %"true", %"false" : index
    func.call @sylvite_put_text(%out, %text) : (index, index) -> ()
  }
  return
}

// In a template, a byte from 1 to `CHECK_VALUES` stands for that value, and a format follows it.
func.func private @sylvite_put_template(%out: index, %template: index, %values: index) {
  %end:2 = scf.while (%rest = %template) : (index) -> (index, index) {
    %byte = func.call @sylvite_byte(%rest, %c0) : (index, index) -> index
    %is_more = arith.cmpi ne, %byte, %c0 : index
    scf.condition(%is_more) %rest, %byte : index, index
  } do {
  ^bb0(%rest: index, %byte: index):
    %after = arith.addi %rest, %c1 : index
    %is_text = arith.cmpi ugt, %byte, %CHECK_VALUES : index
    %next = scf.if %is_text -> index {
      func.call @sylvite_put_byte(%out, %byte) : (index, index) -> ()
      scf.yield %after : index
    } else {
      %position = arith.subi %byte, %c1 : index
      %value = func.call @sylvite_get(%values, %position) : (index, index) -> index
      func.call @sylvite_put_value(%out, %value, %after) : (index, index, index) -> ()
      %after_format = arith.addi %after, %c2 : index
      scf.yield %after_format : index
    }
    scf.yield %next : index
  }
  return
}

func.func private @sylvite_report(%status: index, %templates: index, %error: index) -> i32 {
  %failed = call @sylvite_get(%status, %FAILED) : (index, index) -> index
  %has_failed = arith.cmpi ne, %failed, %c0 : index
  %is_wanted = arith.cmpi ne, %error, %c0 : index
  %writes = arith.andi %has_failed, %is_wanted : i1
  scf.if %writes {
    %check = func.call @sylvite_get(%status, %CHECK) : (index, index) -> index
    %template = scf.for %earlier = %c0 to %check step %c1 iter_args(%start = %templates) -> index {
      %length = func.call @sylvite_length(%start) : (index) -> index
      %zero = arith.addi %start, %length : index
      %next = arith.addi %zero, %c1 : index
      scf.yield %next : index
    }
    %cursor = memref.alloca() : memref<2xindex>
    %out = memref.extract_aligned_pointer_as_index %cursor : memref<2xindex> -> index
    %end = arith.addi %error, %MESSAGE_BYTES : index
    %before_end = arith.subi %end, %c1 : index
    func.call @sylvite_set(%out, %c0, %error) : (index, index, index) -> ()
    func.call @sylvite_set(%out, %c1, %before_end) : (index, index, index) -> ()
    %values = func.call @sylvite_at(%status, %VALUES) : (index, index) -> index
    func.call @sylvite_put_template(%out, %template, %values) : (index, index, index) -> ()
    func.call @sylvite_set(%out, %c1, %end) : (index, index, index) -> ()
    func.call @sylvite_put_byte(%out, %c0) : (index, index) -> ()
  }
  %result = arith.extui %has_failed : i1 to i32
  return %result : i32
}
