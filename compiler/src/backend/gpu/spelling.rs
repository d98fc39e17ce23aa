//! How the five C-like languages differ. In a template, `$0` and so on stand for its parts.

use super::Language;

pub(super) struct Spelling {
    pub prelude: &'static str,
    /// `bool`, `u32`, `u64`, `f32` and `f64`.
    pub types: [&'static str; 5],
    /// `i32` and `i64`.
    pub signed: [&'static str; 2],
    /// `u8` and `u16`, in arrays.
    pub narrow: [&'static str; 2],
    /// After a literal of `u64`, `f32` and `f64`.
    pub suffixes: [&'static str; 3],
    /// Of a type and a value.
    pub cast: &'static str,
    /// To `u32`, `u64`, `f32` and `f64`.
    pub reinterpret: [&'static str; 4],
    /// Of a type, a name and a value.
    pub constant: &'static str,
    pub variable: &'static str,
    /// Of a name and its first value.
    pub counter: &'static str,
    pub forever: &'static str,
    /// Of a condition and two values.
    pub select: &'static str,
    /// The type of `$0` floats, and a value of type `$0` from the lanes `$1`.
    pub vector: [&'static str; 2],
    pub block_id: [&'static str; 3],
    pub thread_id: [&'static str; 3],
    pub barrier: &'static str,
    /// Of an element and a value: add, and, or, min and max.
    pub atomics: [&'static str; 5],
    /// Of an element, the expected value and the new one.
    pub compare_and_swap: &'static str,
    /// Of an element type, a name and a length.
    pub shared_array: &'static str,
    pub private_array: &'static str,
    /// Of `u32` and of `u64`.
    pub count_ones: [&'static str; 2],
    pub leading_zeros: [&'static str; 2],
    /// The functions whose names are not C's.
    pub renamed: &'static [(&'static str, &'static str)],
    /// After the name of a function of `f32`.
    pub float_function_suffix: &'static str,
}

const OPENCL: Spelling = Spelling {
    prelude: "#pragma OPENCL FP_CONTRACT OFF\n#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n",
    types: ["bool", "uint", "ulong", "float", "double"],
    signed: ["int", "long"],
    narrow: ["uchar", "ushort"],
    suffixes: ["ul", "f", ""],
    cast: "(($0)$1)",
    reinterpret: [
        "as_uint($0)",
        "as_ulong($0)",
        "as_float($0)",
        "as_double($0)",
    ],
    constant: "const $0 $1 = $2;",
    variable: "$0 $1 = $2;",
    counter: "uint $0 = $1",
    forever: "for (;;)",
    select: "($0 ? $1 : $2)",
    vector: ["float$0", "($0)($1)"],
    block_id: [
        "(uint)get_group_id(0)",
        "(uint)get_group_id(1)",
        "(uint)get_group_id(2)",
    ],
    thread_id: [
        "(uint)get_local_id(0)",
        "(uint)get_local_id(1)",
        "(uint)get_local_id(2)",
    ],
    barrier: "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
    atomics: [
        "atomic_add(&$0, $1)",
        "atomic_and(&$0, $1)",
        "atomic_or(&$0, $1)",
        "atomic_min(&$0, $1)",
        "atomic_max(&$0, $1)",
    ],
    compare_and_swap: "(atomic_cmpxchg(&$0, $1, $2) == $1)",
    shared_array: "__local $0 $1[$2];",
    private_array: "$0 $1[$2];",
    count_ones: ["popcount($0)"; 2],
    leading_zeros: ["clz($0)"; 2],
    renamed: &[],
    float_function_suffix: "",
};

const CUDA: Spelling = Spelling {
    prelude: "// Compile with --fmad=false, so that floats are rounded as on the processor.\n\
              typedef unsigned char u8;\ntypedef unsigned short u16;\ntypedef unsigned int u32;\n\
              typedef unsigned long long u64;\ntypedef long long i64;\n",
    types: ["bool", "u32", "u64", "float", "double"],
    signed: ["int", "i64"],
    narrow: ["u8", "u16"],
    suffixes: ["ull", "f", ""],
    cast: "$0($1)",
    reinterpret: [
        "__float_as_uint($0)",
        "u64(__double_as_longlong($0))",
        "__uint_as_float($0)",
        "__longlong_as_double(i64($0))",
    ],
    counter: "u32 $0 = $1",
    block_id: ["blockIdx.x", "blockIdx.y", "blockIdx.z"],
    thread_id: ["threadIdx.x", "threadIdx.y", "threadIdx.z"],
    barrier: "__syncthreads();",
    atomics: [
        "atomicAdd(&$0, $1)",
        "atomicAnd(&$0, $1)",
        "atomicOr(&$0, $1)",
        "atomicMin(&$0, $1)",
        "atomicMax(&$0, $1)",
    ],
    compare_and_swap: "(atomicCAS(&$0, $1, $2) == $1)",
    shared_array: "__shared__ $0 $1[$2];",
    count_ones: ["u32(__popc($0))", "u64(__popcll($0))"],
    leading_zeros: ["u32(__clz(int($0)))", "u64(__clzll(i64($0)))"],
    float_function_suffix: "f",
    ..OPENCL
};

const METAL: Spelling = Spelling {
    prelude: "// Compile with -fno-fast-math, so that floats are rounded as on the processor.\n\
              #include <metal_stdlib>\nusing namespace metal;\n#pragma METAL fp contract(off)\n#pragma clang fp contract(off)\n",
    cast: "$0($1)",
    reinterpret: ["as_type<uint>($0)", "", "as_type<float>($0)", ""],
    vector: ["float$0", "$0{$1}"],
    block_id: ["group_id.x", "group_id.y", "group_id.z"],
    thread_id: ["local_id.x", "local_id.y", "local_id.z"],
    barrier: "threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);",
    atomics: [
        "atomic_fetch_add_explicit(&$0, $1, memory_order_relaxed)",
        "atomic_fetch_and_explicit(&$0, $1, memory_order_relaxed)",
        "atomic_fetch_or_explicit(&$0, $1, memory_order_relaxed)",
        "atomic_fetch_min_explicit(&$0, $1, memory_order_relaxed)",
        "atomic_fetch_max_explicit(&$0, $1, memory_order_relaxed)",
    ],
    compare_and_swap: "compare_and_swap(&$0, $1, $2)",
    shared_array: "threadgroup $0 $1[$2];",
    ..OPENCL
};

/// Only kernels that swap get this.
pub(super) const METAL_COMPARE_AND_SWAP: &str = "
template <typename Pointer>
static inline bool compare_and_swap(Pointer place, uint expected, uint value) {
    return atomic_compare_exchange_weak_explicit(place, &expected, value, memory_order_relaxed, memory_order_relaxed);
}
";

const GLSL: Spelling = Spelling {
    prelude: "// A shader has one entry point: define SYLVITE_KERNEL as the number of the one to compile.\n\
              #ifndef SYLVITE_KERNEL\n#define SYLVITE_KERNEL 0\n#endif\n",
    suffixes: ["", "", "lf"],
    cast: "$0($1)",
    reinterpret: ["floatBitsToUint($0)", "", "uintBitsToFloat($0)", ""],
    constant: "precise $0 $1 = $2;",
    variable: "precise $0 $1 = $2;",
    vector: ["vec$0", "$0($1)"],
    block_id: ["gl_WorkGroupID.x", "gl_WorkGroupID.y", "gl_WorkGroupID.z"],
    thread_id: [
        "gl_LocalInvocationID.x",
        "gl_LocalInvocationID.y",
        "gl_LocalInvocationID.z",
    ],
    barrier: "groupMemoryBarrier(); barrier();",
    atomics: [
        "atomicAdd($0, $1)",
        "atomicAnd($0, $1)",
        "atomicOr($0, $1)",
        "atomicMin($0, $1)",
        "atomicMax($0, $1)",
    ],
    compare_and_swap: "(atomicCompSwap($0, $1, $2) == $1)",
    shared_array: "shared $0 $1[$2];",
    count_ones: ["uint(bitCount($0))", ""],
    leading_zeros: ["(31u - uint(findMSB($0)))", ""],
    renamed: &[("fabs", "abs"), ("rint", "roundEven"), ("atan2", "atan")],
    ..OPENCL
};

const WGSL: Spelling = Spelling {
    prelude: "// A constant expression may not be infinite, and a call is never constant.\n\
              fn from_bits(bits: u32) -> f32 {\n    return bitcast<f32>(bits);\n}\n",
    types: ["bool", "u32", "", "f32", ""],
    signed: ["i32", ""],
    cast: "$0($1)",
    reinterpret: ["bitcast<u32>($0)", "", "from_bits($0)", ""],
    constant: "let $1: $0 = $2;",
    variable: "var $1: $0 = $2;",
    counter: "var $0 = $1",
    forever: "loop",
    select: "select($2, $1, $0)",
    vector: ["vec$0<f32>", "$0($1)"],
    block_id: METAL.block_id,
    thread_id: METAL.thread_id,
    barrier: "storageBarrier(); workgroupBarrier();",
    atomics: CUDA.atomics,
    compare_and_swap: "atomicCompareExchangeWeak(&$0, $1, $2).exchanged",
    shared_array: "var<workgroup> $1: array<$0, $2>;",
    private_array: "var $1: array<$0, $2>;",
    count_ones: ["countOneBits($0)", ""],
    leading_zeros: ["countLeadingZeros($0)", ""],
    renamed: &[("fabs", "abs"), ("rint", "round")],
    ..OPENCL
};

pub(super) fn of(language: Language) -> &'static Spelling {
    match language {
        Language::OpenCl => &OPENCL,
        Language::Cuda | Language::Ptx => &CUDA,
        Language::Metal => &METAL,
        Language::Glsl => &GLSL,
        Language::Wgsl => &WGSL,
    }
}

pub(super) fn fill(template: &str, parts: &[&str]) -> String {
    let mut pieces = template.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        text + parts[usize::from(piece.as_bytes()[0] - b'0')] + &piece[1..]
    })
}
