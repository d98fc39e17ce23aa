// A pipeline's `print`.

func.func private @puts(index) -> i32

// The template has a piece for each value. A longer line than this is cut short.
%LINE_BYTES = 1024

func.func private @sylvite_print(%template: index, %values: index, %count: index) {
  %buffer = memref.alloca() : memref<1024xi8>
  %line = memref.extract_aligned_pointer_as_index %buffer : memref<1024xi8> -> index
  %cursor = memref.alloca() : memref<2xindex>
  %out = memref.extract_aligned_pointer_as_index %cursor : memref<2xindex> -> index
  %end = arith.addi %line, %LINE_BYTES : index
  %before_end = arith.subi %end, %c1 : index
  call @sylvite_set(%out, %c0, %line) : (index, index, index) -> ()
  call @sylvite_set(%out, %c1, %before_end) : (index, index, index) -> ()
  %rest = scf.for %position = %c0 to %count step %c1 iter_args(%piece = %template) -> index {
    %value = func.call @sylvite_at(%values, %position) : (index, index) -> index
    func.call @sylvite_put_template(%out, %piece, %value) : (index, index, index) -> ()
    %length = func.call @sylvite_length(%piece) : (index) -> index
    %zero = arith.addi %piece, %length : index
    %next = arith.addi %zero, %c1 : index
    scf.yield %next : index
  }
  call @sylvite_set(%out, %c1, %end) : (index, index, index) -> ()
  call @sylvite_put_byte(%out, %c0) : (index, index) -> ()
  %written = call @puts(%line) : (index) -> i32
  return
}
