//! Exact arithmetic, at the values where it is most likely to go wrong.

use sylvite::f16;

use crate::agree;

/// Every pair of some edge values of this width, and then random ones of every magnitude.
fn pairs(bits: u32) -> [Vec<u64>; 2] {
    let mut random = fastrand::Rng::with_seed(bits.into());
    let edges: Vec<_> = [0, 1 << (bits / 2), 1 << (bits - 1)]
        .into_iter()
        .flat_map(|base: u64| (-2..=2).map(move |step| base.wrapping_add_signed(step)))
        .collect();
    let mut pairs: Vec<_> = edges
        .iter()
        .flat_map(|&a| edges.iter().map(move |&b| (a, b)))
        .collect();
    let mut any = || (random.i64(..) >> random.u32(64 - bits..64)) as u64;
    pairs.extend((0..300).map(|_| (any(), any())));
    let (a, b) = pairs.into_iter().unzip();
    [a, b]
}

fn integer_formulas(ty: &str, bits: u32) -> Vec<String> {
    let wide = format!("i{}", (bits * 2).min(64));
    let greatest = u64::MAX >> (64 - bits + u32::from(ty.starts_with('i')));
    let templates = [
        "A * B - (A ^ B)",
        "A / B + A % B",
        "T(i32(u16(A)) * 200 / i32(u8(B)))",
        "min(A, B) - max(A, 5)",
        "(A << B) ^ (A >> B)",
        "(A << 3) ^ (A >> 5)",
        "(A << b(0)) ^ (A >> b(4))",
        "select(A < B, A, select(A == B || A >= 7, 1, B))",
        "T(A <= B) + T(A != B)",
        "T(abs(A))",
        "T(popcount(A)) + T(count_leading_zeros(A)) * 3 + T(count_trailing_zeros(B)) * 5",
        "saturating_add(A, B)",
        "saturating_sub(A, B)",
        "saturating_sub(saturating_add(A, 100), rounding_halving_add(A, B))",
        "T_sat(W(A) + W(B)) ^ T(max(W(A) - W(B), 0)) ^ T(min(W(A) + W(B), 127))",
        "T(rounding_mul_shift_right(i16(A), i16(B), 15))",
        "T(saturating_add(rounding_mul_shift_right(i16(A), i16(-12345), 15), i16(B)))",
        "T(i16((i32(i16(A)) * i32(i16(B)) + 16384) >> 15))",
        "T(i32(i16(A)) * -300 + i32(u8(A)) * i32(i16(B)) + i32(i8(A)) * i32(i8(B)))",
        "T(u8(clamp(f32(A), 0.0, 255.0))) + T(i8(i32(clamp(f32(B), -200.0, 127.0))))",
        "T_sat(W(A) * 3 - W(B))",
        "T((W(A) + W(B) + 1) >> 1)",
        "T((W(A) + W(B)) / 2)",
        "T((W(A) * W(B)) >> HALF)",
        "T(u8_sat(A)) + T(i8_sat(B)) + T(u16_sat(A)) + T(i16(B))",
        "T(f32(A) * 0.75)",
        "T(f64(A) * 1.5)",
    ];
    let mut formulas: Vec<_> = templates
        .map(|template| template.replace("HALF", &bits.min(32).to_string()))
        .into();
    formulas.extend(
        [1, 2, 3, 7, 10, 64, greatest / 2 + 2, greatest]
            .map(|divisor| format!("(A / {divisor}) ^ (B % {divisor})")),
    );
    formulas
        .iter()
        .map(|formula| {
            formula
                .replace('A', "a(x)")
                .replace('B', "b(x)")
                .replace('T', ty)
                .replace('W', &wide)
        })
        .collect()
}

macro_rules! integer_tests {
    ($($name:ident: $ty:ident,)*) => {$(
        #[test]
        fn $name() {
            let [a, b] = pairs($ty::BITS).map(|values| values.into_iter().map(|bits| bits as $ty).collect::<Vec<_>>());
            let formulas = integer_formulas(stringify!($ty), $ty::BITS);
            agree::<$ty, $ty>(&formulas, &[1, 7, 512 / $ty::BITS as usize], [&a, &b], |a, b| a == b);
        }
    )*};
}

integer_tests! {
    signed_bytes: i8, unsigned_bytes: u8, signed_words: i16, unsigned_words: u16,
    signed_dwords: i32, unsigned_dwords: u32, signed_qwords: i64, unsigned_qwords: u64,
}

#[test]
fn every_word_divides_by_constants() {
    let all: Vec<_> = (0..=u16::MAX).collect();
    let formulas = [3, 7, 9, 255, 1000, 32767]
        .map(|divisor| format!("(a(x) / {divisor}) ^ u16(i16(a(x)) / {divisor} * 3)"));
    agree::<u16, u16>(&formulas, &[32], [&all, &all], |a, b| a == b);
}

fn float_formulas(ty: &str) -> Vec<String> {
    let templates = [
        "A * B + A",
        "A / B - B",
        "min(A, B)",
        "max(A, B)",
        "select(A <= B, -A, abs(B))",
        "select(A != B && !(A < B), A, 2.0)",
        "floor(A) + ceil(B)",
        "round(A) - trunc(B)",
        "sqrt(A)",
        "T(u8(A)) + T(i16(B))",
        "T(i32(min(max(clamp(A, 0.0, 10.0), T.nan), 60000.0)) * 3)",
        "T(u32(A))",
        "T(i32(A))",
        "T(u64(A))",
        "T(i64(A))",
        "T(f16(A))",
        "T(f32(A))",
        "T(f16(f64(A) * 1.000001))",
    ];
    templates
        .map(|template| {
            template
                .replace('A', "a(x)")
                .replace('B', "b(x)")
                .replace('T', ty)
        })
        .into()
}

fn float_pairs() -> [Vec<f64>; 2] {
    let magnitudes = [
        0.0,
        0.5,
        1.5,
        2.5,
        255.5,
        65519.9,
        65520.0,
        2147483648.0,
        4294967296.0,
        1e19,
        2e19,
        3e-8,
        6e-5,
        1e-42,
        1e300,
        f64::INFINITY,
        f64::NAN,
    ];
    let edges: Vec<_> = magnitudes
        .into_iter()
        .flat_map(|magnitude| [magnitude, -magnitude])
        .collect();
    let (a, b) = edges
        .iter()
        .flat_map(|&a| edges.iter().map(move |&b| (a, b)))
        .unzip();
    [a, b]
}

fn is_same<T: Into<f64>>(first: T, second: T) -> bool {
    let (first, second) = (first.into(), second.into());
    first.to_bits() == second.to_bits() || first.is_nan() && second.is_nan()
}

#[test]
fn doubles() {
    let [a, b] = float_pairs();
    agree::<f64, f64>(&float_formulas("f64"), &[1, 3, 8], [&a, &b], is_same);
}

#[test]
fn singles() {
    let [a, b] = float_pairs().map(|values| {
        values
            .into_iter()
            .map(|value| value as f32)
            .collect::<Vec<_>>()
    });
    agree::<f32, f32>(&float_formulas("f32"), &[1, 7, 16], [&a, &b], is_same);
}

#[test]
fn every_half() {
    let a: Vec<_> = (0..=u16::MAX).map(f16::from_bits).collect();
    let b: Vec<_> = (0..=u16::MAX)
        .map(|bits| f16::from_bits(bits.wrapping_mul(40503)))
        .collect();
    let formulas = [
        "a(x) * b(x)",
        "a(x) + b(x)",
        "min(a(x), -b(x))",
        "f16(i32(a(x)))",
    ]
    .map(String::from);
    agree::<f16, f16>(&formulas, &[1, 16], [&a, &b], is_same);
}
