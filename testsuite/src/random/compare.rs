//! Runs a case through a back end and through the reference evaluator.

use std::fmt;

use fastrand::Rng;
use half::f16;
use sylvite::{Backend, Call, Compiler, Diagnostics, Element, Program, View, ViewMut};

use super::case::{Case, Run};
use super::expr::{chance, pick};
use super::guarded::Guarded;

/// The directives with which a schedule may need more than the algorithm does.
const DEMANDING: [&str; 5] = [
    "round_up",
    "shift_inwards",
    "bound",
    "fold_storage",
    "specialize_fail",
];

/// Not a fault of the schedule: the device refused a kernel, or there is no device.
const DEVICE_FAILED: &str = "K0109";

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

impl Case {
    /// Compares `compiler` with the reference on `source`, which has this case's inputs and outputs.
    pub fn compare(&self, source: &str, compiler: &Compiler, is_automatic: bool) -> Verdict {
        let failed = |kind: &str, errors: &Diagnostics| {
            Verdict::Failed(format!("{kind} {}", code(errors)), errors.to_string())
        };
        let reference = match Compiler::new()
            .backend(Backend::Reference)
            .schedule("none")
            .compile("random.syl", source)
        {
            Ok(program) => program,
            Err(errors) => return failed("invalid", &errors),
        };
        let may_refuse =
            !is_automatic && DEMANDING.iter().any(|directive| source.contains(directive));
        let is_illegal = |code: &str| {
            !is_automatic && code.starts_with(['S', 'K']) && code != DEVICE_FAILED
                || may_refuse && code.starts_with(['B', 'R'])
        };
        let program = match compiler
            .clone()
            .schedule(if is_automatic { "auto" } else { "random" })
            .compile("random.syl", source)
        {
            Ok(program) => program,
            Err(errors) if !is_illegal(code(&errors)) => return failed("refused", &errors),
            Err(errors) => return Verdict::Discarded(code(&errors)),
        };
        let (mut agreed, mut refusal) = (0, None);
        for (index, run) in self.runs.iter().enumerate() {
            let seed = self.seed ^ (index as u64) << 32;
            let expected = match self.execute(&reference, run, seed) {
                Ok(outputs) => outputs,
                Err(errors) => return failed("invalid", &errors),
            };
            match self.execute(&program, run, seed) {
                Ok(actual) => match difference(&expected, &actual) {
                    Some(difference) => {
                        return Verdict::Failed(
                            "mismatch".to_owned(),
                            format!("{difference}, with {run:?}"),
                        );
                    }
                    None => agreed += 1,
                },
                Err(errors) if may_refuse && code(&errors) != DEVICE_FAILED => {
                    refusal = Some(code(&errors))
                }
                Err(errors) => {
                    return Verdict::Failed(
                        format!("refused {}", code(&errors)),
                        format!("{errors}\nwith {run:?}"),
                    );
                }
            }
        }
        refusal
            .filter(|_| agreed == 0)
            .map_or(Verdict::Agreed(agreed), Verdict::Discarded)
    }

    /// Gives every buffer as it is afterwards, with the gaps between its rows.
    fn execute(
        &self,
        program: &Program,
        run: &Run,
        seed: u64,
    ) -> Result<Vec<Contents>, Diagnostics> {
        let rng = &mut Rng::with_seed(seed);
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
            .map(|(layout, mut data, _)| (layout, data.texts()))
            .collect())
    }
}

fn code(diagnostics: &Diagnostics) -> &'static str {
    diagnostics
        .iter()
        .find(|diagnostic| diagnostic.is_error())
        .map_or("", |error| error.code)
}

/// Values as text, in which every bit shows but those of a NaN.
type Contents = (Layout, Vec<String>);

fn difference(expected: &[Contents], actual: &[Contents]) -> Option<String> {
    expected
        .iter()
        .zip(actual)
        .find_map(|((layout, expected), (_, actual))| {
            let offset = expected.iter().zip(actual).position(|(a, b)| a != b)?;
            let Layout { name, strides, .. } = layout;
            Some(format!(
                "`{name}` has {} for {} at offset {offset} of strides {strides:?}",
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
    fn texts(&mut self) -> Vec<String>;
}

impl<T: Element + fmt::Debug> Data for Guarded<T> {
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
            true => call.output(name, ViewMut::strided(self.elements(), extents, strides)),
            false => call.input(name, View::strided(self.elements(), extents, strides)),
        }
    }

    fn texts(&mut self) -> Vec<String> {
        self.elements()
            .iter()
            .map(|value| format!("{value:?}"))
            .collect()
    }
}

fn random_data(rng: &mut Rng, ty: &str, length: usize) -> Box<dyn Data> {
    let guards_end = chance(rng, 65);
    macro_rules! filled {
        ($value:expr) => {
            Box::new(Guarded::new(
                &(0..length).map(|_| $value).collect::<Vec<_>>(),
                guards_end,
            ))
        };
    }
    match ty {
        "u8" => filled!(integer(rng, 8) as u8),
        "i8" => filled!(integer(rng, 8) as i8),
        "u16" => filled!(integer(rng, 16) as u16),
        "i16" => filled!(integer(rng, 16) as i16),
        "u32" => filled!(integer(rng, 32) as u32),
        "i32" => filled!(integer(rng, 32) as i32),
        "u64" => filled!(integer(rng, 64) as u64),
        "i64" => filled!(integer(rng, 64)),
        "f16" => filled!(f16::from_f64(float(rng))),
        "f32" => filled!(float(rng) as f32),
        _ => filled!(float(rng)),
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

fn float(rng: &mut Rng) -> f64 {
    match rng.u32(..40) {
        0 => pick(
            rng,
            &[
                0.0,
                -0.0,
                f64::NAN,
                f64::INFINITY,
                f64::NEG_INFINITY,
                3e9,
                -3e9,
                1e19,
                1e-40,
            ],
        ),
        1..=10 => f64::from(rng.i32(-9..9)) / 2.0,
        _ => (rng.f64() - 0.3) * 400.0,
    }
}
