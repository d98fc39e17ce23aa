// The heap of a POSIX system.

func.func private @posix_memalign(index, index, index) -> i32
func.func private @free(index)

func.func private @sylvite_alloc(%bytes: index) -> index {
  %space = memref.alloca() : memref<1xindex>
  %place = memref.extract_aligned_pointer_as_index %space : memref<1xindex> -> index
  // A request for nothing may give null, which would read as a failure.
  %positive = arith.maxui %bytes, %c1 : index
  %error = call @posix_memalign(%place, %ALIGNMENT, %positive) : (index, index, index) -> i32
  %none = arith.constant 0 : i32
  %succeeded = arith.cmpi eq, %error, %none : i32
  %block = memref.load %space[%c0] : memref<1xindex>
  %result = arith.select %succeeded, %block, %c0 : index
  return %result : index
}

func.func private @sylvite_free(%block: index) {
  call @free(%block) : (index) -> ()
  return
}
