// The heap of the cache in a C file. It outlives every call, so it is not the program's own pool.

func.func private @malloc(index) -> index
func.func private @free(index)

func.func private @sylvite_alloc(%bytes: index) -> index {
  %block = call @malloc(%bytes) : (index) -> index
  return %block : index
}

func.func private @sylvite_free(%block: index) {
  call @free(%block) : (index) -> ()
  return
}
