// The heap of Windows, and parallel loops on one thread.

func.func private @_aligned_malloc(index, index) -> index
func.func private @_aligned_free(index)

func.func private @sylvite_alloc(%bytes: index) -> index {
  %positive = arith.maxui %bytes, %c1 : index
  %block = call @_aligned_malloc(%positive, %ALIGNMENT) : (index, index) -> index
  return %block : index
}

func.func private @sylvite_free(%block: index) {
  call @_aligned_free(%block) : (index) -> ()
  return
}

func.func private @sylvite_parallel_for(%task: index, %context: index, %context_bytes: index, %begin: index, %end: index) {
  %code = builtin.unrealized_conversion_cast %task : index to (index, index, index) -> ()
  call_indirect %code(%context, %begin, %end) : (index, index, index) -> ()
  return
}
