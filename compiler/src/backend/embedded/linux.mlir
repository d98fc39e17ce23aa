// The processors of Linux and Android.

func.func private @sched_getaffinity(i32, index, index) -> i32

// Those of the thread's affinity. The mask has room for the most that a kernel supports.
func.func private @sylvite_processors() -> index {
  %mask = memref.alloca() : memref<128xindex>
  scf.for %position = %c0 to %c128 step %c1 {
    memref.store %c0, %mask[%position] : memref<128xindex>
  }
  %address = memref.extract_aligned_pointer_as_index %mask : memref<128xindex> -> index
  %own_thread = arith.constant 0 : i32
  %error = call @sched_getaffinity(%own_thread, %c1024, %address) : (i32, index, index) -> i32
  %count = scf.for %position = %c0 to %c128 step %c1 iter_args(%sum = %c0) -> index {
    %word = memref.load %mask[%position] : memref<128xindex>
    %bits = math.ctpop %word : index
    %next = arith.addi %sum, %bits : index
    scf.yield %next : index
  }
  return %count : index
}
