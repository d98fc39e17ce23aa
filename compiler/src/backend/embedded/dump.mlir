// Writes an array as a `.npy` file, for `debug_to_file`.

// The iterations of a parallel loop may all dump to one path.
memref.global "private" @sylvite_dump_lock : memref<1xindex> = dense<0>

func.func private @fopen(index, index) -> index
func.func private @fwrite(index, index, index, index) -> index
func.func private @ferror(index) -> i32
func.func private @fclose(index) -> i32

// Puts the dictionary that describes the array.
func.func private @sylvite_put_npy_header(%out: index, %array: index) {
  %type = call @sylvite_get(%array, %TYPE) : (index, index) -> index
  %rank = call @sylvite_get(%array, %RANK) : (index, index) -> index
  %bytes = call @sylvite_element_bytes(%array) : (index) -> index
  %is_byte = arith.cmpi eq, %bytes, %c1 : index
  // The version is 1, so its first byte tells the order of bytes.
  %version = call @sylvite_at(%array, %VERSION) : (index, index) -> index
  %is_little_endian = call @sylvite_byte(%version, %c0) : (index, index) -> index
  %which = arith.select %is_byte, %c2, %is_little_endian : index
  %order = call @sylvite_byte(%"><|", %which) : (index, index) -> index
  %code = arith.andi %type, %c7 : index
  %kind = call @sylvite_byte(%"iufuuub", %code) : (index, index) -> index
  call @sylvite_put_text(%out, %"{'descr': '") : (index, index) -> ()
  call @sylvite_put_byte(%out, %order) : (index, index) -> ()
  call @sylvite_put_byte(%out, %kind) : (index, index) -> ()
  call @sylvite_put_unsigned(%out, %bytes) : (index, index) -> ()
  call @sylvite_put_text(%out, %"', 'fortran_order': False, 'shape': (") : (index, index) -> ()
  scf.for %position = %c0 to %rank step %c1 {
    %left = arith.subi %rank, %position : index
    %dimension = arith.subi %left, %c1 : index
    %extent = func.call @sylvite_field(%array, %dimension, %EXTENT) : (index, index, index) -> index
    %count = arith.maxsi %extent, %c0 : index
    func.call @sylvite_put_unsigned(%out, %count) : (index, index) -> ()
    %is_last = arith.cmpi eq, %dimension, %c0 : index
    %separator = arith.select %is_last, %",", %", " : index
    func.call @sylvite_put_text(%out, %separator) : (index, index) -> ()
  }
  call @sylvite_put_text(%out, %"), }") : (index, index) -> ()
  return
}

// Writes the elements of the innermost `rank` dimensions that start at `data`.
func.func private @sylvite_write_elements(%file: index, %array: index, %rank: index, %data: index) {
  %bytes = call @sylvite_element_bytes(%array) : (index) -> index
  %is_element = arith.cmpi eq, %rank, %c0 : index
  scf.if %is_element {
    %written = func.call @fwrite(%data, %bytes, %c1, %file) : (index, index, index, index) -> index
  } else {
    %outer = arith.subi %rank, %c1 : index
    %extent = func.call @sylvite_field(%array, %outer, %EXTENT) : (index, index, index) -> index
    %stride = func.call @sylvite_field(%array, %outer, %STRIDE) : (index, index, index) -> index
    %stride_bytes = arith.muli %stride, %bytes : index
    scf.for %position = %c0 to %extent step %c1 {
      %offset = arith.muli %position, %stride_bytes : index
      %inner = arith.addi %data, %offset : index
      func.call @sylvite_write_elements(%file, %array, %outer, %inner) : (index, index, index, index) -> ()
    }
  }
  return
}

// The magic and the version take 8 bytes and the header's length 2. Spaces and a newline fill up
// to a multiple of 64.
func.func private @sylvite_write_npy(%file: index, %array: index) {
  %space = memref.alloca() : memref<34xindex>
  %out = memref.extract_aligned_pointer_as_index %space : memref<34xindex> -> index
  %start = call @sylvite_at(%out, %c2) : (index, index) -> index
  %limit = call @sylvite_at(%out, %c34) : (index, index) -> index
  %header = arith.addi %start, %c10 : index
  call @sylvite_set(%out, %c0, %header) : (index, index, index) -> ()
  call @sylvite_set(%out, %c1, %limit) : (index, index, index) -> ()
  call @sylvite_put_npy_header(%out, %array) : (index, index) -> ()
  %end = call @sylvite_get(%out, %c0) : (index, index) -> index
  %used = arith.subi %end, %start : index
  %last = arith.ori %used, %c63 : index
  scf.for %position = %used to %last step %c1 {
    func.call @sylvite_put_text(%out, %" ") : (index, index) -> ()
  }
  call @sylvite_put_byte(%out, %c10) : (index, index) -> ()
  %bytes = arith.addi %last, %c1 : index
  %header_bytes = arith.subi %bytes, %c10 : index
  call @sylvite_set(%out, %c0, %start) : (index, index, index) -> ()
  call @sylvite_put_byte(%out, %c147) : (index, index) -> ()
  call @sylvite_put_text(%out, %"NUMPY") : (index, index) -> ()
  call @sylvite_put_byte(%out, %c1) : (index, index) -> ()
  call @sylvite_put_byte(%out, %c0) : (index, index) -> ()
  call @sylvite_put_byte(%out, %header_bytes) : (index, index) -> ()
  call @sylvite_put_byte(%out, %c0) : (index, index) -> ()
  %written = call @fwrite(%start, %bytes, %c1, %file) : (index, index, index, index) -> index
  %rank = call @sylvite_get(%array, %RANK) : (index, index) -> index
  %data = call @sylvite_get(%array, %DATA) : (index, index) -> index
  call @sylvite_write_elements(%file, %array, %rank, %data) : (index, index, index, index) -> ()
  return
}

func.func private @sylvite_dump(%path: index, %array: index) -> i32 {
  %global = memref.get_global @sylvite_dump_lock : memref<1xindex>
  %lock = memref.extract_aligned_pointer_as_index %global : memref<1xindex> -> index
  call @sylvite_acquire(%lock, %c0) : (index, index) -> ()
  %file = call @fopen(%path, %"wb") : (index, index) -> index
  %is_open = arith.cmpi ne, %file, %c0 : index
  %result = scf.if %is_open -> i32 {
    func.call @sylvite_write_npy(%file, %array) : (index, index) -> ()
    %unwritten = func.call @ferror(%file) : (index) -> i32
    %unclosed = func.call @fclose(%file) : (index) -> i32
    %either = arith.ori %unwritten, %unclosed : i32
    scf.yield %either : i32
  } else {
    %failure = arith.constant 1 : i32
    scf.yield %failure : i32
  }
  %was_locked = call @sylvite_exchange(%lock, %c0, %c0) : (index, index, index) -> index
  return %result : i32
}
