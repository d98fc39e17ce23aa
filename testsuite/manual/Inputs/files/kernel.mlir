func.func @twice(%v: vector<16xf32>) -> vector<16xf32> {
  %sum = arith.addf %v, %v : vector<16xf32>
  return %sum : vector<16xf32>
}
