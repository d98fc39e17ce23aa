// The processors of Apple's systems and FreeBSD.

func.func private @sysconf(i32) -> index

func.func private @sylvite_processors() -> index {
  // `_SC_NPROCESSORS_ONLN`
  %query = arith.constant 58 : i32
  %count = call @sysconf(%query) : (i32) -> index
  return %count : index
}
