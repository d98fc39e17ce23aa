// Words and bytes at an address.

func.func private @sylvite_get(%address: index, %position: index) -> index {
  %words = builtin.unrealized_conversion_cast %address : index to memref<1xindex>
  %word = memref.load %words[%position] : memref<1xindex>
  return %word : index
}

func.func private @sylvite_set(%address: index, %position: index, %word: index) {
  %words = builtin.unrealized_conversion_cast %address : index to memref<1xindex>
  memref.store %word, %words[%position] : memref<1xindex>
  return
}

// Gives the sum.
func.func private @sylvite_add(%address: index, %position: index, %amount: index) -> index {
  %old = call @sylvite_get(%address, %position) : (index, index) -> index
  %new = arith.addi %old, %amount : index
  call @sylvite_set(%address, %position, %new) : (index, index, index) -> ()
  return %new : index
}

// Sets a word atomically, in order with all other accesses, and gives what it was.
func.func private @sylvite_exchange(%address: index, %position: index, %word: index) -> index {
  %words = builtin.unrealized_conversion_cast %address : index to memref<1xi64>
  %new = arith.index_cast %word : index to i64
  %old = memref.atomic_rmw assign %new, %words[%position] : (i64, memref<1xi64>) -> i64
  %result = arith.index_cast %old : i64 to index
  return %result : index
}

// Waits until a word is 0, and makes it 1.
func.func private @sylvite_acquire(%address: index, %position: index) {
  scf.while : () -> () {
    %was_locked = func.call @sylvite_exchange(%address, %position, %c1) : (index, index, index) -> index
    %waits = arith.cmpi ne, %was_locked, %c0 : index
    scf.condition(%waits)
  } do {
    scf.yield
  }
  return
}

func.func private @sylvite_byte(%address: index, %position: index) -> index {
  %bytes = builtin.unrealized_conversion_cast %address : index to memref<1xi8>
  %byte = memref.load %bytes[%position] : memref<1xi8>
  %word = arith.index_castui %byte : i8 to index
  return %word : index
}

// The address of the word at this position.
func.func private @sylvite_at(%address: index, %position: index) -> index {
  %offset = arith.muli %position, %c8 : index
  %sum = arith.addi %address, %offset : index
  return %sum : index
}
