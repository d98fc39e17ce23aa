//! Runs a case through a back end and through the reference evaluator.

use std::fmt;
use std::time::Duration;

use fastrand::Rng;
use half::f16;
use sylvite::{Backend, Call, Compiler, Diagnostics, Element, Program, View, ViewMut};

use super::case::Case;
use super::expr::{chance, pick};
use super::guarded::Guarded;
use super::{budget, externs};

/// The directives with which a schedule may need more than the algorithm does.
const DEMANDING: [&str; 6] = [
    "align_extent",
    "round_up",
    "shift_inwards",
    "bound",
    "fold_storage",
    "specialize_fail",
];

/// Not a fault of the schedule: the device refused a kernel, or there is no device.
const DEVICE_FAILED: &str = "K0109";
const REQUIREMENT_FAILED: &str = "R0209";

pub enum Verdict {
    /// The outputs agreed at this many sizes. The schedule refused the others on entry.
    Agreed(usize),
    /// The compiler refused the schedule, or every size, with this code.
    Discarded(&'static str),
    /// What kind of thing went wrong, and then the details.
    Failed(String, String),
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agreed(sizes) => write!(f, "agreed {sizes}"),
            Self::Discarded(code) => write!(f, "discarded {code}"),
            Self::Failed(kind, details) => write!(f, "failed {kind}: {details}"),
        }
    }
}

/// What a run leaves in the buffers, or the code that it fails with.
type Outcome = Result<Vec<Contents>, &'static str>;

fn failed(kind: &str, errors: &Diagnostics) -> Verdict {
    Verdict::Failed(format!("{kind} {}", code(errors)), errors.to_string())
}

impl Case {
    /// Compares `compiler` with the reference on `source`, which has this case's inputs and
    /// outputs, under the automatic schedule and perhaps the random one. If one run takes more
    /// than `budget`, the process ends by [`OUT_OF_TIME`](super::OUT_OF_TIME).
    pub fn compare(
        &self,
        source: &str,
        compiler: &Compiler,
        is_only_automatic: bool,
        budget: Duration,
    ) -> Verdict {
        let expected = match self.expected(source) {
            Ok(expected) => expected,
            Err(errors) => return failed("invalid", &errors),
        };
        let under = |is_automatic| {
            let schedule = if is_automatic { "auto" } else { "random" };
            let compiler = externs::supply(compiler.clone()).schedule(schedule);
            self.compare_one(source, &compiler, is_automatic, &expected, budget)
        };
        match under(true) {
            Verdict::Failed(kind, details) => Verdict::Failed(format!("auto {kind}"), details),
            automatic if is_only_automatic => automatic,
            _ => under(false),
        }
    }

    fn expected(&self, source: &str) -> Result<Vec<Outcome>, Diagnostics> {
        let reference = externs::supply(Compiler::new())
            .backend(Backend::Reference)
            .schedule("none")
            .compile("random.syl", source)?;
        let outcome = |run| match self.execute(&reference, run) {
            Err(errors) if code(&errors) == REQUIREMENT_FAILED => Ok(Err(REQUIREMENT_FAILED)),
            outputs => outputs.map(Ok),
        };
        (0..self.runs.len()).map(outcome).collect()
    }

    fn compare_one(
        &self,
        source: &str,
        compiler: &Compiler,
        is_automatic: bool,
        expected: &[Outcome],
        budget: Duration,
    ) -> Verdict {
        let may_refuse =
            !is_automatic && DEMANDING.iter().any(|directive| source.contains(directive));
        let is_illegal = |code: &str| {
            !is_automatic && code.starts_with(['S', 'K']) && code != DEVICE_FAILED
                || may_refuse && code.starts_with(['B', 'R'])
        };
        let program = match compiler.compile("random.syl", source) {
            Ok(program) => program,
            Err(errors) if !is_illegal(code(&errors)) => return failed("refused", &errors),
            Err(errors) => return Verdict::Discarded(code(&errors)),
        };
        let has_signed_zeros = !source.contains("fast_math");
        let mut agreed = 0;
        let mut refusal = None;
        for (index, (run, expected)) in self.runs.iter().zip(expected).enumerate() {
            let actual = budget::within(budget, || self.execute(&program, index));
            let difference = match (expected, actual) {
                (Ok(expected), Ok(actual)) => difference(expected, &actual, has_signed_zeros),
                (Err(expected), Ok(_)) => Some(format!("it does not fail with {expected}")),
                (Err(expected), Err(errors)) if code(&errors) == *expected => None,
                (_, Err(errors)) => {
                    let code = code(&errors);
                    if !may_refuse || [DEVICE_FAILED, REQUIREMENT_FAILED].contains(&code) {
                        let details = format!("{errors}\nwith {run:?}");
                        return Verdict::Failed(format!("refused {code}"), details);
                    }
                    refusal = Some(code);
                    continue;
                }
            };
            if let Some(difference) = difference {
                let details = format!("{difference}, with {run:?}");
                return Verdict::Failed("mismatch".to_owned(), details);
            }
            agreed += 1;
        }
        refusal
            .filter(|_| agreed == 0)
            .map_or(Verdict::Agreed(agreed), Verdict::Discarded)
    }

    /// Gives every buffer as it is afterwards, with the gaps between its rows.
    fn execute(&self, program: &Program, run: usize) -> Result<Vec<Contents>, Diagnostics> {
        let rng = &mut Rng::with_seed(self.seed ^ (run as u64) << 32);
        let run = &self.runs[run];
        let mut arguments = Vec::new();
        for (buffer, shape) in self.buffers.iter().zip(&run.shapes) {
            for (element, ty) in buffer.array.types.iter().enumerate() {
                let suffix = if buffer.array.types.len() > 1 {
                    format!(".{element}")
                } else {
                    String::new()
                };
                let layout = Layout::new(
                    rng,
                    buffer.array.name.clone() + &suffix,
                    shape,
                    buffer.is_strided,
                );
                let data = random_data(rng, ty, layout.length());
                arguments.push((layout, data, buffer.array.is_output));
            }
        }
        let call = self.params(run).iter().fold(
            program.call().threads(rng.usize(1..=3)),
            |call, (name, value)| call.param(name, *value),
        );
        arguments
            .iter_mut()
            .fold(call, |call, (layout, data, is_output)| {
                data.supply(call, layout, *is_output)
            })
            .run()?;
        Ok(arguments
            .into_iter()
            .map(|(layout, mut data, _)| (layout, data.numbers()))
            .collect())
    }
}

fn code(diagnostics: &Diagnostics) -> &'static str {
    diagnostics
        .iter()
        .find(|diagnostic| diagnostic.is_error())
        .map_or("", |error| error.code)
}

type Contents = (Layout, Vec<Number>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Number {
    Integer(i128),
    Float(f64),
}

/// Every bit counts but those of a NaN.
fn difference(
    expected: &[Contents],
    actual: &[Contents],
    has_signed_zeros: bool,
) -> Option<String> {
    let agree = |pair: (&Number, &Number)| match pair {
        (Number::Float(a), Number::Float(b)) if a.is_nan() => b.is_nan(),
        (Number::Float(a), Number::Float(b)) if has_signed_zeros => a.to_bits() == b.to_bits(),
        (a, b) => a == b,
    };
    expected
        .iter()
        .zip(actual)
        .find_map(|((layout, expected), (_, actual))| {
            let offset = expected.iter().zip(actual).position(|pair| !agree(pair))?;
            let Layout { name, strides, .. } = layout;
            Some(format!(
                "`{name}` has {:?} for {:?} at offset {offset} of strides {strides:?}",
                actual[offset], expected[offset]
            ))
        })
}

struct Layout {
    name: String,
    extents: Vec<usize>,
    strides: Vec<usize>,
}

impl Layout {
    fn new(rng: &mut Rng, name: String, shape: &[i32], is_strided: bool) -> Self {
        let extents: Vec<usize> = shape.iter().map(|&extent| extent as usize).collect();
        let mut next = if is_strided { rng.usize(1..=3) } else { 1 };
        let stride = |extent: &usize| {
            let stride = next;
            next = stride * extent.max(&1) + pick(rng, &[0, 0, 1, 5]);
            stride
        };
        Self {
            name,
            strides: extents.iter().map(stride).collect(),
            extents,
        }
    }

    fn length(&self) -> usize {
        let last: Option<usize> = self
            .extents
            .iter()
            .zip(&self.strides)
            .map(|(extent, stride)| Some(extent.checked_sub(1)? * stride))
            .sum();
        last.map_or(0, |last| last + 1)
    }
}

/// An array of any element type.
trait Data {
    fn supply<'a>(&'a mut self, call: Call<'a>, layout: &Layout, is_output: bool) -> Call<'a>;
    fn numbers(&mut self) -> Vec<Number>;
}

/// The elements, and how to widen one.
impl<T: Element> Data for (Guarded<T>, fn(T) -> Number) {
    fn supply<'a>(
        &'a mut self,
        call: Call<'a>,
        Layout {
            name,
            extents,
            strides,
        }: &Layout,
        is_output: bool,
    ) -> Call<'a> {
        match is_output {
            true => call.output(name, ViewMut::strided(self.0.elements(), extents, strides)),
            false => call.input(name, View::strided(self.0.elements(), extents, strides)),
        }
    }

    fn numbers(&mut self) -> Vec<Number> {
        self.0.elements().iter().copied().map(self.1).collect()
    }
}

fn random_data(rng: &mut Rng, ty: &str, length: usize) -> Box<dyn Data> {
    let guards_end = chance(rng, 65);
    // Whole windows of NaNs and infinities need an array that is full of them.
    let percent_special = pick(rng, &[3, 3, 3, 20, 85]);
    macro_rules! filled {
        ($kind:ident, $ty:ty, $value:expr) => {{
            let values: Vec<$ty> = (0..length).map(|_| $value).collect();
            let widen: fn($ty) -> Number = |value| Number::$kind(value.into());
            Box::new((Guarded::new(&values, guards_end), widen))
        }};
        ($ty:ty) => {
            filled!(Integer, $ty, integer(rng, <$ty>::BITS) as $ty)
        };
    }
    match ty {
        "u8" => filled!(u8),
        "i8" => filled!(i8),
        "u16" => filled!(u16),
        "i16" => filled!(i16),
        "u32" => filled!(u32),
        "i32" => filled!(i32),
        "u64" => filled!(u64),
        "i64" => filled!(i64),
        "f16" => filled!(Float, f16, f16::from_f64(float(rng, percent_special))),
        "f32" => filled!(Float, f32, float(rng, percent_special) as f32),
        _ => filled!(Float, f64, float(rng, percent_special)),
    }
}

fn integer(rng: &mut Rng, bits: u32) -> i64 {
    let sign = 1i64 << (bits - 1);
    match rng.u32(..10) {
        0 => pick(rng, &[0, 1, -1, sign, sign.wrapping_sub(1)]),
        1..=4 => rng.i64(-20..100),
        _ => rng.i64(..),
    }
}

fn float(rng: &mut Rng, percent_special: u32) -> f64 {
    match rng.u32(..4) {
        _ if chance(rng, percent_special) => pick(
            rng,
            &[
                0.0,
                -0.0,
                f64::NAN,
                f64::NAN,
                f64::NAN,
                f64::INFINITY,
                f64::NEG_INFINITY,
                3e9,
                -3e9,
                1e19,
                1e-40,
            ],
        ),
        0 => f64::from(rng.i32(-9..9)) / 2.0,
        _ => (rng.f64() - 0.3) * 400.0,
    }
}
