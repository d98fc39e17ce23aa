//! The sine, the cosine and the inverse tangent.

use std::cell::RefCell;
use std::f64::consts::{FRAC_1_PI, PI};

use super::float::{Float, ROUNDER};
use crate::ir::{Binary, Cast, FloatTest, Lane, Unary};
use crate::passes::legalize::expand_math::circular::angle_with;

/// `(sin(x) / x - 1) / x^2` within a quarter turn of zero, in powers of `x * x`.
const SINE_TAIL: [f64; 8] = [
    -0.16666666666666666,
    0.008333333333333316,
    -0.00019841269841254952,
    2.7557319219157402e-06,
    -2.5052107616253936e-08,
    1.6058977264345972e-10,
    -7.643968760703256e-13,
    2.7314256159110735e-15,
];
/// The same for `atan`, up to the slope of a sixteenth of a turn.
const ATAN_TAIL: [f64; 11] = [
    -0.3333333333333333,
    0.19999999999995513,
    -0.1428571428466518,
    0.11111111015146714,
    -0.09090904573669059,
    0.07692183087342018,
    -0.06664509989817952,
    0.058581362519054436,
    -0.05085383488839586,
    0.039229744536528326,
    -0.019174543571928365,
];
/// `PI` as three parts of 30 bits, whose multiples below [`LARGE`] are exact, and the rest.
const PI_PARTS: [f64; 4] = [
    3.141592651605606,
    1.9841871583270443e-09,
    1.03403659577805e-18,
    5.807711947958721e-28,
];
const LARGE: f64 = (1 << 23) as f64;

/// The bits of `1 / PI`, in groups whose products with half of an `f64` are exact.
const INVERSE_PI: [u32; 45] = [
    0x145f306, 0x3727220, 0x2a53f84, 0x3abe8fa, 0x269bb81, 0x2db14ac, 0x3278872, 0x20ff28,
    0x2c757bd, 0x1de2b0d, 0x2e48dc7, 0x12126e9, 0x1c00c92, 0x177504e, 0x232439f, 0x30ef58e,
    0x162534e, 0x1f74411, 0x2bea5d7, 0x1a24274, 0x338e04d, 0x1a2fbf2, 0x27323a, 0x31cc1a9,
    0x273e939, 0x22fc5d, 0x3bf2507, 0x18ffc4b, 0x3ffbc0b, 0xc07f79, 0x1e2316b, 0x105368f,
    0x2da6cfd, 0x2793e58, 0x136e9e8, 0x31fb34f, 0xbfd45a, 0x3a93dd6, 0xfd7cbe, 0xbd9e83, 0x273ef14,
    0x2949753, 0x17f6bf6, 0x8fc6ae, 0x210ac06,
];
const GROUP_BITS: i32 = 26;
/// How many groups an argument needs, even if it is the nearest of all to a multiple of `PI / 2`.
const WINDOW: usize = 8;
/// Later groups of the window give less than a half turn.
const GROUPS_WITH_TURNS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wave {
    Sine,
    Cosine,
}

impl Wave {
    /// In half turns.
    fn phase(self) -> f64 {
        if self == Self::Sine { 0.0 } else { 0.5 }
    }
}

/// Both waves are the sine of an angle within a quarter turn of zero.
pub(super) fn wave(x: Float, wave: Wave) -> Float {
    let is_large = x.abs().is(FloatTest::Oge, LARGE);
    let usual = reduce(x, wave);
    let angle = x.then(|rw| {
        let is_needed = rw.any_lane(is_large);
        let chosen = rw.when(is_needed, Some(usual.value), |rw| {
            let shared = RefCell::new(rw);
            let [x, usual] = [x, usual].map(|float| Float {
                rw: &shared,
                ..float
            });
            Some(usual.unless(is_large, reduce_large(x, wave)).value)
        });
        chosen.expect("it has a fallback")
    });
    let square = angle * angle;
    let sine = angle + angle * square * square.polynomial(&SINE_TAIL);
    match wave {
        Wave::Sine => sine.unless(x.is(FloatTest::Oeq, 0.0), x),
        Wave::Cosine => sine,
    }
}

/// Cody and Waite's reduction.
fn reduce(x: Float, wave: Wave) -> Float {
    let half_turns = (x * FRAC_1_PI + wave.phase()).rounded();
    let back = wave.phase() - half_turns;
    let (angle, first_error) = (x + back * PI_PARTS[0]).fast_two_sum(back * PI_PARTS[1]);
    let (angle, second_error) = angle.fast_two_sum(back * PI_PARTS[2]);
    negated_if_odd(
        angle + (first_error + second_error + back * PI_PARTS[3]),
        half_turns,
    )
}

/// Payne and Hanek's reduction, which skips the bits of `1 / PI` that give only whole turns.
/// Selects slide the window over them, so that each lane has its own without a table in memory.
fn reduce_large(mut x: Float, wave: Wave) -> Float {
    let mut groups = INVERSE_PI.map(|group| x.constant(group.into())).to_vec();
    for shift in [32, 16, 8, 4, 2, 1] {
        let skipped_bits = GROUP_BITS * shift as i32;
        let skips = x.abs().is(FloatTest::Oge, 2f64.powi(54 + skipped_bits));
        x = x.unless(skips, x * 0.5f64.powi(skipped_bits));
        let slid = |at: usize| {
            groups
                .get(at + shift)
                .map_or(groups[at], |&later| groups[at].unless(skips, later))
        };
        groups = (0..WINDOW + shift - 1).map(slid).collect();
    }
    let leading = x.leading(GROUP_BITS.into());
    let halves = [leading, x - leading];
    let [mut high, mut low, mut half_turns] = [wave.phase(), 0.0, 0.0].map(|it| x.constant(it));
    for (at, group) in groups.into_iter().enumerate() {
        let factor = group * 0.5f64.powi(GROUP_BITS * (at as i32 + 1));
        for half in halves {
            let mut term = half * factor;
            if at < GROUPS_WITH_TURNS {
                term = term - (term * 0.5).unary(Unary::RoundEven) * 2.0;
            }
            let (sum, error) = high.two_sum(term);
            (high, low) = (sum, low + error);
        }
        let whole = high.rounded();
        half_turns = half_turns + whole;
        (high, low) = (high - whole).two_sum(low);
    }
    negated_if_odd(high * PI + low * PI, half_turns)
}

fn negated_if_odd<'a>(x: Float<'a>, count: Float) -> Float<'a> {
    let sign = (count + ROUNDER).on_bits(&[(Binary::Shl, 63)]);
    x.then(|rw| {
        let [bits, sign] = [x.value, sign.value].map(|value| rw.bits_of(value));
        let flipped = rw.binary(Binary::Xor, bits, sign);
        rw.cast(Cast::Bits, flipped, Lane::F64)
    })
}

/// `atan2(y, x)`
pub(super) fn angle<'a>(y: Float<'a>, x: Float) -> Float<'a> {
    y.then(|rw| {
        angle_with(rw, y.value, x.value, |rw, value| {
            let shared = RefCell::new(rw);
            let slope = Float {
                rw: &shared,
                value,
                ..y
            };
            let square = slope * slope;
            (slope + slope * square * square.polynomial(&ATAN_TAIL)).value
        })
    })
}
