// The features of processors other than x86-64, as Linux reports them in `AT_HWCAP`.

func.func private @getauxval(index) -> index

func.func private @sylvite_has_features(%wanted: index, %unused: index) -> i32 {
  %present = call @getauxval(%c16) : (index) -> index
  %common = arith.andi %present, %wanted : index
  %has_all = arith.cmpi eq, %common, %wanted : index
  %result = arith.extui %has_all : i1 to i32
  return %result : i32
}
