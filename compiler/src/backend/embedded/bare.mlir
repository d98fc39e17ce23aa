// A system whose C library is unknown. The program supplies the heap and the threads.

func.func private @sylvite_alloc(index) -> index
func.func private @sylvite_free(index)

func.func private @sylvite_on_unload(%function: () -> ()) {
  return
}
