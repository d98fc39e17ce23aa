#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Floats are strict IEEE: nothing is fused, reassociated or kept in extra precision. */
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) || \
    defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "compile without -ffast-math and its parts, such as -ffinite-math-only and -funsafe-math-optimizations"
#endif
#if __FLT_EVAL_METHOD__ == 2
#error "on 32-bit x86, compile with -msse2 -mfpmath=sse"
#endif
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wignored-pragmas"
/* clang has no macros for most of those options, but this overrides them. */
#pragma float_control(precise, on)
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#endif
/* clang's -ffp-contract=fast overrides every pragma, so a product hides where it came from. */
#if defined(__clang__) && defined(__FMA__)
#define UNFUSED(product) do { \
    __typeof__(__builtin_choose_expr(sizeof product == 8, 0.0, product)) held; \
    __builtin_memcpy(&held, &product, sizeof held); \
    __asm__("" : "+x"(held)); \
    __builtin_memcpy(&product, &held, sizeof held); } while (0)
#elif defined(__clang__) && defined(__aarch64__)
#define UNFUSED(product) do { \
    if (sizeof product <= 16) { __asm__("" : "+w"(product)); break; } \
    float __attribute__((vector_size(16))) parts[(sizeof product + 15) / 16]; \
    __builtin_memcpy(parts, &product, sizeof product); \
    for (size_t part = 0; part < sizeof product / 16; part++) __asm__("" : "+w"(parts[part])); \
    __builtin_memcpy(&product, parts, sizeof product); } while (0)
#else
#define UNFUSED(product) (void)0
#endif

/* The pipeline's own checks rule out the accesses that gcc suspects on paths that never run. */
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
typedef struct sylvite_buffer sylvite_buffer;
typedef void sylvite_task(const void *context, int64_t begin, int64_t end);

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
/* Descriptors are about to be read through pointers of other types. */
#define READ_AS_WORDS __asm__ volatile("" ::: "memory")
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
#define TIMES_64(x) TIMES_32(x), TIMES_32(x)

/* Left to itself, gcc reloads a vector for each use, turns one multiplication into several shifts,
   and branches to clamp a float. `OPAQUE` hides where a value came from. */
#if defined(__x86_64__) && defined(__AVX__) && !defined(__clang__) \
    && (SYLVITE_VECTOR_BYTES < 64 || (defined(__AVX512BW__) && defined(__AVX512VL__)))
#define OPAQUE(value) __asm__("" : "+v"(value))
#define EXTREME(Type, Bits, name, test, a, b) __extension__({ \
    Type result; \
    __asm__("v" #name " {%2, %1, %0|%0, %1, %2}" : "=v"(result) : "v"(a), "v"(b)); \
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
/* Windows and older Android lack `aligned_alloc`. The byte before a block says how far in it starts. */
HELPER void *sylvite_aligned_block(size_t bytes) {
    u8 *start = malloc(bytes + 64);
    if (!start) return NULL;
    u8 gap = 64 - (uintptr_t)start % 64;
    start[gap - 1] = gap;
    return start + gap;
}
#define SYLVITE_ALLOCATE(bytes) sylvite_aligned_block(bytes)
#define SYLVITE_RELEASE(block) free(block ? (u8 *)block - ((u8 *)block)[-1] : NULL)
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

#ifndef SYLVITE_PARALLEL_FOR
#ifdef _OPENMP
#include <omp.h>

/* gcc's OpenMP waits for ever in the child of a `fork`, if the parent has used its threads. */
#if (defined(__unix__) || defined(__APPLE__)) && !defined(__clang__)
extern int sylvite_process(void) LINKED_AS("getpid");
HELPER bool sylvite_has_threads(void) {
    static int owner;
    int first = 0, own = sylvite_process();
    return __atomic_compare_exchange_n(&owner, &first, own, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED) || first == own;
}
#else
#define sylvite_has_threads() true
#endif

HELPER void sylvite_share_loop(sylvite_task *task, const void *context, i64 begin, i64 end) {
    i64 chunk = MAXIMUM(end - begin, 0) / (16 * omp_get_max_threads()) + 1;
#pragma omp parallel for schedule(dynamic) if (sylvite_has_threads())
    for (i64 start = begin; start < end; start += chunk) task(context, start, MINIMUM(start + chunk, end));
}
#define SYLVITE_PARALLEL_FOR(task, context, context_bytes, begin, end) sylvite_share_loop(task, context, begin, end)
#else
#define SYLVITE_PARALLEL_FOR(task, context, context_bytes, begin, end) task(context, begin, end)
#endif
#endif
