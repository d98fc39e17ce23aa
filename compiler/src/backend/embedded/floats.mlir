// Writes a float as the JIT's messages do, with the fewest digits that read back as it. This is
// Steele and White's method, since C's needs a variadic call and follows the locale.
//
// A big number is 36 words of 32 bits each, least significant first.

// Makes `result` be `a * a_factor + b * b_factor`, and gives its sign: -1, 0 or 1.
func.func private @sylvite_combine(%result: index, %a: index, %a_factor: index, %b: index, %b_factor: index) -> index {
  %last:2 = scf.for %position = %c0 to %c36 step %c1 iter_args(%carry = %c0, %seen = %c0) -> (index, index) {
    %a_word = func.call @sylvite_get(%a, %position) : (index, index) -> index
    %b_word = func.call @sylvite_get(%b, %position) : (index, index) -> index
    %a_term = arith.muli %a_word, %a_factor : index
    %b_term = arith.muli %b_word, %b_factor : index
    %terms = arith.addi %a_term, %b_term : index
    %sum = arith.addi %terms, %carry : index
    %low = arith.andi %sum, %c4294967295 : index
    func.call @sylvite_set(%result, %position, %low) : (index, index, index) -> ()
    %high = arith.shrsi %sum, %c32 : index
    %any = arith.ori %seen, %low : index
    scf.yield %high, %any : index, index
  }
  %is_nonzero = arith.minui %last#1, %c1 : index
  %sign = arith.ori %last#0, %is_nonzero : index
  return %sign : index
}

func.func private @sylvite_scale(%big: index, %factor: index) {
  %sign = call @sylvite_combine(%big, %big, %factor, %big, %c0) : (index, index, index, index, index) -> index
  return
}

// Makes `big` be `start * 2^exponent`, where an exponent below 0 counts as 0.
func.func private @sylvite_start_big(%big: index, %start: index, %exponent: index) {
  scf.for %position = %c1 to %c36 step %c1 {
    func.call @sylvite_set(%big, %position, %c0) : (index, index, index) -> ()
  }
  call @sylvite_set(%big, %c0, %start) : (index, index, index) -> ()
  call @sylvite_scale(%big, %c1) : (index, index) -> ()
  scf.for %doubling = %c0 to %exponent step %c1 {
    func.call @sylvite_scale(%big, %c2) : (index, index) -> ()
  }
  return
}

// Stores the digits of `significand * 2^exponent` as words, and gives their count. `digits[20]` is
// the power of ten of the first.
func.func private @sylvite_find_digits(%digits: index, %significand: index, %exponent: index, %is_power_of_two: i1) -> index {
  // The value is `rest / unit`. Its neighbours are twice `margin` below it and twice `above` margins above.
  %space = memref.alloca() : memref<144xindex>
  %rest = memref.extract_aligned_pointer_as_index %space : memref<144xindex> -> index
  %unit = call @sylvite_at(%rest, %c36) : (index, index) -> index
  %margin = call @sylvite_at(%rest, %c72) : (index, index) -> index
  %spare = call @sylvite_at(%rest, %c108) : (index, index) -> index
  %above = arith.select %is_power_of_two, %c2, %c1 : index
  %parts = arith.muli %above, %c2 : index
  %whole = arith.muli %significand, %parts : index
  %negated = arith.subi %c0, %exponent : index
  %minus_one = arith.constant -1 : index
  call @sylvite_start_big(%rest, %whole, %exponent) : (index, index, index) -> ()
  call @sylvite_start_big(%margin, %c1, %exponent) : (index, index, index) -> ()
  call @sylvite_start_big(%unit, %parts, %negated) : (index, index, index) -> ()
  // Half way between two floats reads back as the even one. A sign of at least this is "beyond".
  %beyond = arith.andi %significand, %c1 : index

  %highest = scf.while (%power = %c0) : (index) -> index {
    %top = func.call @sylvite_combine(%spare, %rest, %c1, %margin, %above) : (index, index, index, index, index) -> index
    %sign = func.call @sylvite_combine(%spare, %spare, %c1, %unit, %minus_one) : (index, index, index, index, index) -> index
    %is_large = arith.cmpi sge, %sign, %beyond : index
    scf.condition(%is_large) %power : index
  } do {
  ^bb0(%power: index):
    func.call @sylvite_scale(%unit, %c10) : (index, index) -> ()
    %next = arith.addi %power, %c1 : index
    scf.yield %next : index
  }

  %found:2 = scf.while (%count = %c0, %power = %highest) : (index, index) -> (index, index) {
    func.call @sylvite_scale(%rest, %c10) : (index, index) -> ()
    func.call @sylvite_scale(%margin, %c10) : (index, index) -> ()
    %digit = scf.while (%taken = %c0) : (index) -> index {
      %sign = func.call @sylvite_combine(%spare, %rest, %c1, %unit, %minus_one) : (index, index, index, index, index) -> index
      %fits = arith.cmpi sge, %sign, %c0 : index
      scf.condition(%fits) %taken : index
    } do {
    ^bb0(%taken: index):
      %sign = func.call @sylvite_combine(%rest, %spare, %c1, %spare, %c0) : (index, index, index, index, index) -> index
      %next = arith.addi %taken, %c1 : index
      scf.yield %next : index
    }
    %top = func.call @sylvite_combine(%spare, %rest, %c1, %margin, %above) : (index, index, index, index, index) -> index
    %high = func.call @sylvite_combine(%spare, %spare, %c1, %unit, %minus_one) : (index, index, index, index, index) -> index
    %low = func.call @sylvite_combine(%spare, %margin, %c1, %rest, %minus_one) : (index, index, index, index, index) -> index
    %half = func.call @sylvite_combine(%spare, %rest, %c2, %unit, %minus_one) : (index, index, index, index, index) -> index
    %may_round_up = arith.cmpi sge, %high, %beyond : index
    %may_not_round_up = arith.cmpi slt, %high, %beyond : index
    %may_not_round_down = arith.cmpi slt, %low, %beyond : index
    %is_past_half = arith.cmpi sge, %half, %c0 : index
    %up_is_better = arith.ori %may_not_round_down, %is_past_half : i1
    %rounds_up = arith.andi %may_round_up, %up_is_better : i1
    %greater = arith.addi %digit, %c1 : index
    %rounded = arith.select %rounds_up, %greater, %digit : index
    func.call @sylvite_set(%digits, %count, %rounded) : (index, index, index) -> ()
    // A leading zero only lowers the power.
    %so_far = arith.ori %count, %rounded : index
    %is_leading = arith.cmpi eq, %so_far, %c0 : index
    %more = arith.addi %count, %c1 : index
    %lower = arith.subi %power, %c1 : index
    %next_count = arith.select %is_leading, %c0, %more : index
    %next_power = arith.select %is_leading, %lower, %power : index
    %goes_on = arith.andi %may_not_round_up, %may_not_round_down : i1
    scf.condition(%goes_on) %next_count, %next_power : index, index
  } do {
  ^bb0(%count: index, %power: index):
    scf.yield %count, %power : index, index
  }
  %first_power = arith.subi %found#1, %c1 : index
  call @sylvite_set(%digits, %c20, %first_power) : (index, index, index) -> ()
  return %found#0 : index
}

// Puts the digits at positions `begin..end`, with zeros for those outside `0..count`.
func.func private @sylvite_put_digits(%out: index, %digits: index, %count: index, %begin: index, %end: index) {
  scf.for %position = %begin to %end step %c1 {
    %exists = arith.cmpi ult, %position, %count : index
    %digit = scf.if %exists -> index {
      %stored = func.call @sylvite_get(%digits, %position) : (index, index) -> index
      scf.yield %stored : index
    } else {
      scf.yield %c0 : index
    }
    func.call @sylvite_put_unsigned(%out, %digit) : (index, index) -> ()
  }
  return
}

// As `1.5`, `100.0` and `0.001`, but from 1e16 on and below 1e-4 as `1.5e16` and `1e-5`.
func.func private @sylvite_put_decimal(%out: index, %significand: index, %exponent: index, %is_power_of_two: i1) {
  %space = memref.alloca() : memref<21xindex>
  %digits = memref.extract_aligned_pointer_as_index %space : memref<21xindex> -> index
  %count = call @sylvite_find_digits(%digits, %significand, %exponent, %is_power_of_two) : (index, index, index, i1) -> index
  %power = call @sylvite_get(%digits, %c20) : (index, index) -> index
  %raised = arith.addi %power, %c4 : index
  %is_scientific = arith.cmpi uge, %raised, %c20 : index
  %units = arith.select %is_scientific, %c0, %power : index
  %begin = arith.minsi %units, %c0 : index
  %point = arith.addi %units, %c1 : index
  call @sylvite_put_digits(%out, %digits, %count, %begin, %point) : (index, index, index, index, index) -> ()
  %after_tenths = arith.addi %point, %c1 : index
  %padded = arith.maxsi %count, %after_tenths : index
  %end = arith.select %is_scientific, %count, %padded : index
  %has_fraction = arith.cmpi sgt, %end, %point : index
  scf.if %has_fraction {
    func.call @sylvite_put_text(%out, %".") : (index, index) -> ()
    func.call @sylvite_put_digits(%out, %digits, %count, %point, %end) : (index, index, index, index, index) -> ()
  }
  scf.if %is_scientific {
    func.call @sylvite_put_text(%out, %"e") : (index, index) -> ()
    func.call @sylvite_put_signed(%out, %power, %c64) : (index, index, index) -> ()
  }
  return
}

// The bits of the `f32` that equals an `f16`.
func.func private @sylvite_widen_half(%half: index) -> index {
  %magnitude = arith.andi %half, %c32767 : index
  %moved = arith.shli %magnitude, %c13 : index
  // 112 is the difference of the biases, and 224 that of the exponents of infinity.
  %is_special = arith.cmpi uge, %magnitude, %c31744 : index
  %difference = arith.select %is_special, %c224, %c112 : index
  %rise = arith.shli %difference, %c23 : index
  %normal = arith.addi %moved, %rise : index
  %steps = arith.index_cast %magnitude : index to i32
  %count = arith.sitofp %steps : i32 to f32
  %step = arith.constant 0x33800000 : f32
  %small = arith.mulf %count, %step : f32
  %small_bits = arith.bitcast %small : f32 to i32
  %subnormal = arith.index_cast %small_bits : i32 to index
  %is_normal = arith.cmpi uge, %magnitude, %c1024 : index
  %unsigned = arith.select %is_normal, %normal, %subnormal : index
  %sign = arith.subi %half, %magnitude : index
  %moved_sign = arith.shli %sign, %c16 : index
  %single = arith.ori %unsigned, %moved_sign : index
  return %single : index
}

func.func private @sylvite_put_float(%out: index, %given: index, %given_bits: index) {
  %is_half = arith.cmpi eq, %given_bits, %c16 : index
  %widened = call @sylvite_widen_half(%given) : (index) -> index
  %value = arith.select %is_half, %widened, %given : index
  %bits = arith.maxui %given_bits, %c32 : index
  %is_double = arith.cmpi eq, %bits, %c64 : index
  %fraction_bits = arith.select %is_double, %c52, %c23 : index
  %all_ones = arith.select %is_double, %c2047, %c255 : index
  %bias = arith.select %is_double, %c1075, %c150 : index
  %hidden = arith.shli %c1, %fraction_bits : index
  %fraction = arith.remui %value, %hidden : index
  %upper = arith.shrui %value, %fraction_bits : index
  %biased = arith.andi %upper, %all_ones : index
  %is_special = arith.cmpi eq, %biased, %all_ones : index
  %has_fraction = arith.cmpi ne, %fraction, %c0 : index
  %is_nan = arith.andi %is_special, %has_fraction : i1
  %signed = arith.select %is_nan, %c0, %value : index
  call @sylvite_put_sign(%out, %signed, %bits) : (index, index, index) -> ()
  %magnitude = arith.ori %biased, %fraction : index
  %is_zero = arith.cmpi eq, %magnitude, %c0 : index
  %has_name = arith.ori %is_special, %is_zero : i1
  scf.if %has_name {
    %special = arith.select %is_nan, %"NaN", %"inf" : index
    %name = arith.select %is_zero, %"0.0", %special : index
    func.call @sylvite_put_text(%out, %name) : (index, index) -> ()
  } else {
    %is_normal = arith.cmpi ne, %biased, %c0 : index
    %normal = arith.ori %fraction, %hidden : index
    %significand = arith.select %is_normal, %normal, %fraction : index
    %positive = arith.maxui %biased, %c1 : index
    %exponent = arith.subi %positive, %bias : index
    %is_power_of_two = arith.cmpi eq, %significand, %hidden : index
    func.call @sylvite_put_decimal(%out, %significand, %exponent, %is_power_of_two) : (index, index, index, i1) -> ()
  }
  return
}
