// The results that `memoize` keeps: a hash table, and a ring of its entries in the order of their use.

// An entry is these words, then its key and then its data.
%NEWER = 0
%OLDER = 1
%NEXT_IN_BUCKET = 2
%KEY_BYTES = 3
%DATA_BYTES = 4
%ENTRY_WORDS = 5
// The state starts as an entry does, which makes it the ring's end. It has 4096 buckets.
%CACHE_LOCK = 2
%USED_BYTES = 3
%BUCKETS = 4

memref.global "private" @sylvite_cache_state : memref<4100xindex> = dense<0>

func.func private @memcpy(index, index, index) -> index
func.func private @memcmp(index, index, index) -> i32

func.func private @sylvite_cache() -> index {
  %global = memref.get_global @sylvite_cache_state : memref<4100xindex>
  %cache = memref.extract_aligned_pointer_as_index %global : memref<4100xindex> -> index
  return %cache : index
}

// Waits for the cache, and gives its state.
func.func private @sylvite_lock_cache() -> index {
  %cache = call @sylvite_cache() : () -> index
  call @sylvite_acquire(%cache, %CACHE_LOCK) : (index, index) -> ()
  %oldest = call @sylvite_get(%cache, %NEWER) : (index, index) -> index
  %is_new = arith.cmpi eq, %oldest, %c0 : index
  scf.if %is_new {
    func.call @sylvite_link(%cache, %cache) : (index, index) -> ()
    %empty = func.constant @sylvite_empty_cache : () -> ()
    func.call @sylvite_on_unload(%empty) : (() -> ()) -> ()
  }
  return %cache : index
}

func.func private @sylvite_unlock_cache(%cache: index) {
  %was_locked = call @sylvite_exchange(%cache, %CACHE_LOCK, %c0) : (index, index, index) -> index
  return
}

func.func private @sylvite_link(%older: index, %newer: index) {
  call @sylvite_set(%older, %NEWER, %newer) : (index, index, index) -> ()
  call @sylvite_set(%newer, %OLDER, %older) : (index, index, index) -> ()
  return
}

func.func private @sylvite_unlink(%entry: index) {
  %older = call @sylvite_get(%entry, %OLDER) : (index, index) -> index
  %newer = call @sylvite_get(%entry, %NEWER) : (index, index) -> index
  call @sylvite_link(%older, %newer) : (index, index) -> ()
  return
}

func.func private @sylvite_make_newest(%cache: index, %entry: index) {
  %newest = call @sylvite_get(%cache, %OLDER) : (index, index) -> index
  call @sylvite_link(%newest, %entry) : (index, index) -> ()
  call @sylvite_link(%entry, %cache) : (index, index) -> ()
  return
}

// The address of the word that points to the entry with this key, or that is null if there is none.
func.func private @sylvite_find(%cache: index, %key: index, %key_bytes: index) -> index {
  %hash = scf.for %position = %c0 to %key_bytes step %c1 iter_args(%before = %c0) -> index {
    %byte = func.call @sylvite_byte(%key, %position) : (index, index) -> index
    %mixed = arith.addi %before, %byte : index
    %next = arith.muli %mixed, %c6364136223846793005 : index
    scf.yield %next : index
  }
  %bucket = arith.shrui %hash, %c52 : index
  %word = arith.addi %bucket, %BUCKETS : index
  %head = call @sylvite_at(%cache, %word) : (index, index) -> index
  %found:2 = scf.while (%place = %head) : (index) -> (index, index) {
    %entry = func.call @sylvite_get(%place, %c0) : (index, index) -> index
    %exists = arith.cmpi ne, %entry, %c0 : index
    %differs = scf.if %exists -> i1 {
      %own_bytes = func.call @sylvite_get(%entry, %KEY_BYTES) : (index, index) -> index
      %own_key = func.call @sylvite_at(%entry, %ENTRY_WORDS) : (index, index) -> index
      %common = arith.minui %own_bytes, %key_bytes : index
      %order = func.call @memcmp(%own_key, %key, %common) : (index, index, index) -> i32
      %unequal = arith.index_cast %order : i32 to index
      %longer = arith.xori %own_bytes, %key_bytes : index
      %either = arith.ori %unequal, %longer : index
      %is_other = arith.cmpi ne, %either, %c0 : index
      scf.yield %is_other : i1
    } else {
      scf.yield %exists : i1
    }
    scf.condition(%differs) %place, %entry : index, index
  } do {
  ^bb0(%place: index, %entry: index):
    %next = func.call @sylvite_at(%entry, %NEXT_IN_BUCKET) : (index, index) -> index
    scf.yield %next : index
  }
  return %found#0 : index
}

func.func private @sylvite_cost(%key_bytes: index, %bytes: index) -> index {
  %contents = arith.addi %key_bytes, %bytes : index
  %cost = arith.addi %contents, %CACHE_ENTRY_BYTES : index
  return %cost : index
}

// Drops the entries that were used longest ago, until the rest take at most `limit` bytes.
func.func private @sylvite_evict(%cache: index, %limit: index) {
  scf.while : () -> () {
    %used = func.call @sylvite_get(%cache, %USED_BYTES) : (index, index) -> index
    %is_full = arith.cmpi ugt, %used, %limit : index
    scf.condition(%is_full)
  } do {
    %entry = func.call @sylvite_get(%cache, %NEWER) : (index, index) -> index
    %key = func.call @sylvite_at(%entry, %ENTRY_WORDS) : (index, index) -> index
    %key_bytes = func.call @sylvite_get(%entry, %KEY_BYTES) : (index, index) -> index
    %bytes = func.call @sylvite_get(%entry, %DATA_BYTES) : (index, index) -> index
    %place = func.call @sylvite_find(%cache, %key, %key_bytes) : (index, index, index) -> index
    %next = func.call @sylvite_get(%entry, %NEXT_IN_BUCKET) : (index, index) -> index
    func.call @sylvite_set(%place, %c0, %next) : (index, index, index) -> ()
    func.call @sylvite_unlink(%entry) : (index) -> ()
    func.call @sylvite_free(%entry) : (index) -> ()
    %cost = func.call @sylvite_cost(%key_bytes, %bytes) : (index, index) -> index
    %refund = arith.subi %c0, %cost : index
    %used = func.call @sylvite_add(%cache, %USED_BYTES, %refund) : (index, index, index) -> index
    scf.yield
  }
  return
}

// If the cache is locked, the process is exiting in the middle of a call, which must not be waited for.
func.func private @sylvite_empty_cache() {
  %cache = call @sylvite_cache() : () -> index
  %was_locked = call @sylvite_exchange(%cache, %CACHE_LOCK, %c1) : (index, index, index) -> index
  %is_idle = arith.cmpi eq, %was_locked, %c0 : index
  scf.if %is_idle {
    func.call @sylvite_evict(%cache, %c0) : (index, index) -> ()
    func.call @sylvite_unlock_cache(%cache) : (index) -> ()
  }
  return
}

func.func private @sylvite_cache_load(%key: index, %key_bytes: index, %data: index, %bytes: index) -> i32 {
  %cache = call @sylvite_lock_cache() : () -> index
  %place = call @sylvite_find(%cache, %key, %key_bytes) : (index, index, index) -> index
  %entry = call @sylvite_get(%place, %c0) : (index, index) -> index
  %is_found = arith.cmpi ne, %entry, %c0 : index
  scf.if %is_found {
    func.call @sylvite_unlink(%entry) : (index) -> ()
    func.call @sylvite_make_newest(%cache, %entry) : (index, index) -> ()
    %own_key = func.call @sylvite_at(%entry, %ENTRY_WORDS) : (index, index) -> index
    %own_data = arith.addi %own_key, %key_bytes : index
    %copied = func.call @memcpy(%data, %own_data, %bytes) : (index, index, index) -> index
  }
  call @sylvite_unlock_cache(%cache) : (index) -> ()
  %result = arith.extui %is_found : i1 to i32
  return %result : i32
}

func.func private @sylvite_cache_store(%key: index, %key_bytes: index, %data: index, %bytes: index) {
  %cache = call @sylvite_lock_cache() : () -> index
  %cost = call @sylvite_cost(%key_bytes, %bytes) : (index, index) -> index
  %fits = arith.cmpi ule, %cost, %CACHE_BYTES : index
  %known_place = call @sylvite_find(%cache, %key, %key_bytes) : (index, index, index) -> index
  %known = call @sylvite_get(%known_place, %c0) : (index, index) -> index
  %is_new = arith.cmpi eq, %known, %c0 : index
  %is_kept = arith.andi %fits, %is_new : i1
  scf.if %is_kept {
    %room = arith.subi %CACHE_BYTES, %cost : index
    func.call @sylvite_evict(%cache, %room) : (index, index) -> ()
    %entry = func.call @sylvite_alloc(%cost) : (index) -> index
    %exists = arith.cmpi ne, %entry, %c0 : index
    scf.if %exists {
      %own_key = func.call @sylvite_at(%entry, %ENTRY_WORDS) : (index, index) -> index
      %own_data = arith.addi %own_key, %key_bytes : index
      %key_copy = func.call @memcpy(%own_key, %key, %key_bytes) : (index, index, index) -> index
      %data_copy = func.call @memcpy(%own_data, %data, %bytes) : (index, index, index) -> index
      func.call @sylvite_set(%entry, %KEY_BYTES, %key_bytes) : (index, index, index) -> ()
      func.call @sylvite_set(%entry, %DATA_BYTES, %bytes) : (index, index, index) -> ()
      func.call @sylvite_set(%entry, %NEXT_IN_BUCKET, %c0) : (index, index, index) -> ()
      %place = func.call @sylvite_find(%cache, %key, %key_bytes) : (index, index, index) -> index
      func.call @sylvite_set(%place, %c0, %entry) : (index, index, index) -> ()
      func.call @sylvite_make_newest(%cache, %entry) : (index, index) -> ()
      %used = func.call @sylvite_add(%cache, %USED_BYTES, %cost) : (index, index, index) -> index
    }
  }
  call @sylvite_unlock_cache(%cache) : (index) -> ()
  return
}
