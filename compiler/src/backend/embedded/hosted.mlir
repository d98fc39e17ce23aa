// What any C library offers.

func.func private @atexit(() -> ()) -> i32

// In a shared library, `atexit` also runs its function when the library is unloaded.
func.func private @sylvite_on_unload(%function: () -> ()) {
  %failed = call @atexit(%function) : (() -> ()) -> i32
  return
}
