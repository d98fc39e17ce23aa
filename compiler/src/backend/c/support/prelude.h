#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#endif

/* Floats are strict IEEE: nothing is fused, reassociated or kept in extra precision. */
#if defined(__FAST_MATH__) || __FLT_EVAL_METHOD__ == 2
#error "compile without -ffast-math, and on 32-bit x86 with -msse2 -mfpmath=sse"
#endif

/* The pipeline's own checks rule out the accesses that gcc suspects on paths that never run. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#else
#pragma GCC optimize("fp-contract=off")
#endif
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
/* Comparing a number with itself, or with the end of its range, is the pipeline's business. */
#pragma GCC diagnostic ignored "-Wtautological-compare"
/* Vectors pass only between the functions of this file. */
#pragma GCC diagnostic ignored "-Wpsabi"

typedef uint8_t u8; typedef uint16_t u16; typedef uint32_t u32; typedef uint64_t u64;
typedef int8_t i8; typedef int16_t i16; typedef int32_t i32; typedef int64_t i64;
typedef float f32; typedef double f64;

#define HELPER static inline __attribute__((unused))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))
#define BITS(To, From, value) ((union { From from; To to; }){value}).to
#define HALF_RANGE(Type) (f32)(1ull << (8 * sizeof(Type) - 1))
/* Nothing uses what a value out of range gives, but in C the conversion would be undefined. */
#ifdef __x86_64__
#define TO_INTEGER(To, value) (To)_Generic(value, \
    f32: __builtin_ia32_cvttss2si64((f32 __attribute__((vector_size(16)))){value}), \
    f64: __builtin_ia32_cvttsd2si64((f64 __attribute__((vector_size(16)))){value}))
#else
#define TO_INTEGER(To, value) \
    ((value) >= -HALF_RANGE(To) && (value) < HALF_RANGE(To) ? (To)(value) : 0)
#endif
#define QUOTED(text) #text
#define PREFIXED(prefix, symbol) __asm__(QUOTED(prefix) symbol)
#define LINKED_AS(symbol) PREFIXED(__USER_LABEL_PREFIX__, symbol)
#define REPLACE(place, old, new) \
    __atomic_compare_exchange(&place, &old, &new, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)

/* A vector may be loaded from any element of an array. */
#define VECTOR(Lane, n) \
    typedef Lane Lane##x##n __attribute__((vector_size(n * sizeof(Lane)), aligned(1), may_alias))
#define SELECT(Type, Bits, mask, a, b) (Type)(((Bits)(a) & (mask)) | ((Bits)(b) & ~(mask)))
#define CONVERT(Type, vector) __builtin_convertvector(vector, Type)
#define SHUFFLE __builtin_shufflevector
#define EACH_LANE(n) for (int lane = 0; lane < n; lane++)
#define TIMES_2(x) x, x
#define TIMES_4(x) TIMES_2(x), TIMES_2(x)
#define TIMES_8(x) TIMES_4(x), TIMES_4(x)
#define TIMES_16(x) TIMES_8(x), TIMES_8(x)
#define TIMES_32(x) TIMES_16(x), TIMES_16(x)

/* Left to itself, gcc reloads a vector for each use, turns one multiplication into several shifts,
   and branches to clamp a float. `OPAQUE` hides where a value came from. */
#if defined(__x86_64__) && defined(__AVX__) && !defined(__clang__)
#define OPAQUE(value) __asm__("" : "+x"(value))
#define EXTREME(Type, Bits, name, test, a, b) __extension__({ \
    Type result; \
    __asm__("v" #name " {%2, %1, %0|%0, %1, %2}" : "=x"(result) : "x"(a), "x"(b)); \
    result; })
#define SCALAR_EXTREME(Type, name, test, a, b) EXTREME(Type, , name, test, a, b)
#else
#define OPAQUE(value) (void)0
#define EXTREME(Type, Bits, name, test, a, b) SELECT(Type, Bits, (Bits)((a) test (b)), a, b)
#define SCALAR_EXTREME(Type, name, test, a, b) ((a) test (b) ? (a) : (b))
#endif

HELPER u64 sylvite_multiply_high_u64(u64 a, u64 b) {
#ifdef __SIZEOF_INT128__
    return (u64)((__uint128_t)a * b >> 64);
#else
    u64 low = (a >> 32) * (u32)b + ((u64)(u32)a * (u32)b >> 32);
    u64 middle = (u64)(u32)a * (b >> 32) + (u32)low;
    return (a >> 32) * (b >> 32) + (low >> 32) + (middle >> 32);
#endif
}

HELPER u64 sylvite_multiply_high_i64(i64 a, i64 b) {
    return sylvite_multiply_high_u64(a, b) - (a < 0 ? (u64)b : 0) - (b < 0 ? (u64)a : 0);
}

#ifndef SYLVITE_ALLOCATE
#define SYLVITE_ALLOCATE(bytes) aligned_alloc(64, ((bytes) | 63) + 1)
#define SYLVITE_RELEASE(block) free(block)
#endif

/* Gives null if there is no room. */
HELPER void *sylvite_allocate(u64 count, size_t size) {
    return count < PTRDIFF_MAX / 2 / size ? SYLVITE_ALLOCATE(count * size) : NULL;
}

HELPER void sylvite_release(void *block) { SYLVITE_RELEASE(block); }

/* Storage that is too large for the stack, and lives as long as if it were there. */
HELPER void sylvite_release_scoped(void **block) { sylvite_release(*block); }
#define SCOPED(Type, name, count) \
    __attribute__((cleanup(sylvite_release_scoped))) void *name##_block = sylvite_allocate(count, sizeof(Type)); \
    if (!name##_block) abort(); \
    Type *name = name##_block

/* How many iterations of a parallel loop a thread takes at a time. */
HELPER i64 sylvite_chunk_size(i64 begin, i64 end) {
    i64 count = MAXIMUM(end - begin, 0);
#ifdef _OPENMP
    count /= 16 * omp_get_max_threads();
#endif
    return count + 1;
}
