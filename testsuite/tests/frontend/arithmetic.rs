//! The language's arithmetic against values worked out on paper: folded, interpreted and compiled.

use std::fmt::Write;

use crate::with_source;

/// The values of `a` and `b`, an expression, and its type and value.
const CASES: &str = "
i32(-7); i32(2); a / b; i32; -4
i32(7); i32(-2); a / b; i32; -3
i32(-7); i32(-2); a / b; i32; 4
i32(-7); i32(2); a % b; i32; 1
i32(7); i32(-2); a % b; i32; 1
i32(-7); i32(-2); a % b; i32; 1
i8(-128); i8(3); a / b; i8; -43
i16(-7); i16(0); a / 4; i16; -2
i16(-7); i16(0); a % 4; i16; 1
i64(-7); i64(0); a / -3; i64; 3
u8(255); u8(7); a / b; u8; 36
u64(18446744073709551615); u64(10); a % b; u64; 5
u8(200); u8(100); a + b; u8; 44
u8(1); u8(2); a - b; u8; 255
u16(256); u16(257); a * b; u16; 256
u32(4294967295); u32(2); a * b; u32; 4294967294
u8(1); u8(0); -a; u8; 255
u8(15); u8(0); ~a; u8; 240
u8(255); u8(0); a & ~3; u8; 252
i8(-128); i8(2); a >> b; i8; -32
u8(128); i32(2); a >> b; u8; 32
u8(129); u16(1); a << b; u8; 2
i32(1); i32(2); a + b * 3 << 1 | 1; i32; 15
i8(-1); i8(1); a < b; bool; true
u8(255); u8(1); a <= b; bool; false
true; false; a && !b || b; bool; true
i32(300); i32(0); u8(a); u8; 44
i32(-1); i32(0); u16(a); u16; 65535
i8(-1); i32(0); u64(a); u64; 18446744073709551615
u8(200); i32(0); i8(a); i8; -56
i32(256); i32(0); bool(a); bool; true
true; false; f32(a) + f32(b); f32; 1.0
i32(300); i32(-5); u8_sat(a) - u8_sat(b); u8; 255
u32(4000000000); i32(0); i32_sat(a); i32; 2147483647
i64(-40000); i32(0); saturating_cast(i16, a); i16; -32768
f32(-2.9); f32(0); i32(a); i32; -2
f32(300.0); f32(0); u8(a); u8; 255
f32(-0.9); f32(-5.0); u8(a) | u8(b); u8; 0
f32(1e20); f32(0); i64(a); i64; 9223372036854775807
f64(1e20); f32(0); u64(a); u64; 18446744073709551615
f32.nan; f32(0); i32(a); i32; 0
f32.nan; f32(0); u8_sat(a); u8; 0
i32(16777217); i32(0); f32(a); f32; 16777216.0
u32(4294967295); i32(0); f64(a); f64; 4294967295.0
i64(4611686293305294849); i32(0); i64(f32(a)); i64; 4611686568183201792
f32(2049.0); f32(0); f32(f16(a)); f32; 2048.0
f32(1.0); f32(0); reinterpret(u32, a); u32; 1065353216
f32(0.1); f32(0.2); a + b; f32; 0.3
f64(0.1); f64(0.2); a + b; f64; 0.30000000000000004
f32(4097.0); f32(16785408.0); a * a - b; f32; 0.0
f32(4097.0); f32(16785408.0); fma(a, a, -b); f32; 1.0
f32(1e8); f32(1.0); a + b - a; f32; 0.0
f32(1.0); f32(0.0); a / b; f32; inf
f32(0.0); f32(0.0); -a; f32; -0.0
f32(-1.5); f32(1.0); a % b; f32; 0.5
f32.nan; f32(1.0); a != a && !(a < b) && !(a >= b); bool; true
f32.nan; f32(1.0); min(a, b) + max(a, b); f32; 2.0
f32.nan; f32.infinity; is_nan(a) && is_inf(-b) && !is_finite(a) && !is_finite(b); bool; true
f32(2.5); f32(3.5); round(a) * 10 + round(b); f32; 24.0
f32(-1.5); f32(0); floor(a) * 100 + ceil(a) * 10 + trunc(a); f32; -211.0
f32(-1.25); f32(0); fract(a); f32; -0.25
f32(3.0); f32(4.0); hypot(a, b); f32; 5.0
i32(9); i32(0); sqrt(a); f32; 3.0
i32(3); i32(0); pow(a, 5); i32; 243
f32(4.0); f32(0); fast_inverse(a) + fast_inverse_sqrt(a); f32; 0.75
f32(0.75); f32(1.25); round(1000 * asinh(-a)) + round(1e6 * acosh(b)); f32; 692454.0
f32(0.5); f32(0); round(1000 * atanh(a)); f32; 549.0
f32(1.0); f32(1.0); round(1000 * (exp(a) + atan2(a, b) + log(b))); f32; 3504.0
i8(-128); i8(0); abs(a); u8; 128
i32(-5); i32(2); abs(a) + b; i32; 7
i8(-128); i8(127); absd(a, b); u8; 255
u8(3); u8(250); absd(a, b); u8; 247
i32(7); i32(-2); min(a, 3, b) + max(b, a, 9); i32; 7
i32(7); i32(-2); clamp(a, 0, 5) + clamp(b, 0, 5); i32; 5
i32(7); i32(-2); select(a < 0, 1, b < 0, 2, 3); u8; 2
i32(1); i32(-2); mux(a, [10, 20, 30]) + mux(b, 1, 2, 3); i32; 23
f32(2.0); f32(10.0); lerp(a, b, 0.25); f32; 4.0
f32(2.0); u8(255); lerp(a, 10, b); f32; 10.0
u8(0); u8(128); lerp(a, 100, b); u8; 50
u8(10); u8(21); lerp(a, b, 0.5); u8; 16
i8(-100); u16(65535); lerp(a, 100, b); i8; 100
i16(-100); u8(51); lerp(a, 100, b); i16; -60
u32(4294967295); f32(1.0); lerp(0, a, b); u32; 4294967295
u8(200); u8(100); saturating_add(a, b); u8; 255
i8(-100); i8(100); saturating_sub(a, b); i8; -128
u8(200); u8(100); widening_add(a, b); u16; 300
u8(100); u8(200); widening_sub(a, b); i16; -100
u8(255); i8(-128); widening_mul(a, b); i16; -32640
u8(255); u8(8); widening_shift_left(a, b); u16; 65280
i16(1000); i8(-3); widen_right_mul(a, b); i16; -3000
u8(255); u8(254); halving_add(a, b); u8; 254
u8(255); u8(254); rounding_halving_add(a, b); u8; 255
i8(-3); i8(0); halving_add(a, b); i8; -2
i8(-128); i8(127); halving_sub(a, b); i8; -128
u8(1); u8(4); halving_sub(a, b); u8; 254
u8(255); u8(1); rounding_shift_right(a, b); u8; 128
i8(-5); i8(0); rounding_shift_right(a, b) + rounding_shift_right(a, 1); i8; -7
i16(-32768); i16(-32768); mul_shift_right(a, b, 15); i16; 32767
i16(3); i16(16384); rounding_mul_shift_right(a, b, 15); i16; 2
i32(-7); i32(2); div_round_to_zero(a, b) * 10 + mod_round_to_zero(a, b); i32; -31
i32(-7); i32(-2); div_round_to_zero(a, b) * 10 + mod_round_to_zero(a, b); i32; 29
u16(0x0f10); u16(0); popcount(a) * 100 + count_leading_zeros(a) * 10 + count_trailing_zeros(a); u16; 544
u8(0); u8(0); count_leading_zeros(a) + count_trailing_zeros(b); u8; 16
";

/// These are errors among constants.
const RUN_TIME_CASES: &str = "
i32(7); i32(0); a / b; i32; 0
u8(7); u8(0); a % b; u8; 0
i64(-7); i64(0); a / b + a % b; i64; 0
i32.min; i32(-1); a / b; i32; -2147483648
i32.min; i32(-1); a % b; i32; 0
i32.max; i32(1); a + b; i32; -2147483648
i32.max; i32(1); a + b > a; bool; false
i8(100); i8(2); a * b; i8; -56
i64.min; i64(0); -a; i64; -9223372036854775808
u8(1); u8(9); a << b; u8; 2
i32(-8); i32(33); a >> b; i32; -4
";

const LANES: usize = 16;

/// With `is_opaque`, the operands come from memory, so that no compiler can fold them.
fn check(cases: &str, is_opaque: bool, flags: &str) {
    let cases: Vec<Vec<&str>> = cases
        .lines()
        .filter(|line| !line.is_empty())
        .map(|line| line.split("; ").collect())
        .collect();
    let (mut algorithm, mut scalar, mut vector) = (String::new(), String::new(), String::new());
    for (index, case) in cases.iter().enumerate() {
        let [a, b, expression, ty, _] = case[..] else {
            panic!("{case:?} needs five fields")
        };
        writeln!(
            algorithm,
            "output out{index}: {ty}[{LANES}]\nfn case{index}(a, b) = {expression}"
        )
        .unwrap();
        if is_opaque {
            writeln!(algorithm, "param a{index} = {a}; param b{index} = {b}\nfunc pair{index}(x) = (a{index}, b{index})").unwrap();
            writeln!(
                algorithm,
                "out{index}(x) = case{index}(pair{index}(x).0, pair{index}(x).1)"
            )
            .unwrap();
            writeln!(scalar, "pair{index}.compute_root()").unwrap();
            writeln!(
                vector,
                "pair{index}.compute_root(); out{index}.vectorize(x)"
            )
            .unwrap();
        } else {
            writeln!(algorithm, "out{index}(x) = case{index}({a}, {b})").unwrap();
        }
    }
    let source = format!(
        "pipeline cases {{\n{algorithm}schedule scalar {{\n{scalar}}}\nschedule vector {{\n{vector}}}\n}}"
    );
    let outcome = with_source(source, &format!("run example.syl {flags}"));
    assert_eq!(
        (outcome.status, outcome.stdout.lines().count()),
        (0, cases.len()),
        "{}",
        outcome.stderr
    );
    let is_right =
        |case: &[&str], line: &str| line.ends_with(&format!("= {}", [case[4]; LANES].join(", ")));
    let wrong: Vec<_> = cases
        .iter()
        .zip(outcome.stdout.lines())
        .filter(|(case, line)| !is_right(case, line))
        .map(|pair| format!("{pair:?}"))
        .collect();
    assert!(wrong.is_empty(), "with {flags}:\n{}", wrong.join("\n"));
}

#[test]
fn constants_fold() {
    check(CASES, false, "--backend reference");
}

#[test]
fn the_reference_evaluator_computes() {
    check(
        &format!("{CASES}{RUN_TIME_CASES}"),
        true,
        "--backend reference",
    );
}

#[test]
fn compiled_code_computes() {
    for flags in [
        "--schedule scalar",
        "--schedule vector",
        "--schedule vector --backend cranelift",
    ] {
        check(&format!("{CASES}{RUN_TIME_CASES}"), true, flags);
    }
}

#[test]
fn noise_is_uniform_and_differs_between_calls() {
    let source = "pipeline noise {
        output out: bool[3]
        domain p = (0..64, 0..64)
        func a(x, y) = random_float()
        func b(x, y) = random_float()
        let (one, other) = (a(p.x, p.y), b(p.x, p.y))
        fn is_near(total, mean) = abs(total / 4096.0 - mean) < 0.02
        out(i) = [is_near(sum(one), 0.5), is_near(sum(one * other), 0.25), minimum(one) >= 0.0 && maximum(one) < 1.0][i]
    }";
    assert_eq!(
        with_source(source, "run example.syl").stdout,
        "out: bool[3] = true, true, true\n"
    );
}
