// As much of CUDA C as the kernels use.
#include "threads.h"

#define __global__
#define __launch_bounds__(threads)
#define __shared__ static
#define __syncthreads shim::barrier
#define __float_as_uint shim::bits<unsigned, float>
#define __uint_as_float shim::bits<float, unsigned>
#define __double_as_longlong shim::bits<long long, double>
#define __longlong_as_double shim::bits<double, long long>
#define __popc popcount<unsigned>
#define __popcll popcount<uint64_t>
#define __clz clz<unsigned>
#define __clzll clz<uint64_t>
#define ATOMIC(name, result) \
    inline unsigned name(unsigned* place, unsigned b) { return shim::update(place, [=](unsigned a) { return result; }); }
ATOMIC(atomicAdd, a + b) ATOMIC(atomicAnd, a & b) ATOMIC(atomicOr, a | b) ATOMIC(atomicMin, min(a, b)) ATOMIC(atomicMax, max(a, b))
inline unsigned atomicCAS(unsigned* place, unsigned expected, unsigned value) {
    return shim::update(place, [=](unsigned old) { return old == expected ? value : old; });
}
