//! The Rust API.

use ndarray::{Array2, array, s};
use sylvite::{Backend, Compiler, Descriptor, Diagnostics, Program, View, ViewMut};

const SCALE: &str = "pipeline scale {
    const offset: i32 = 0
    input image: i32[width stride any, height]
    param gain: i32
    output out: i32[width, height]
    out(x, y) = image(x, y) * gain + offset
    schedule cpu { out.parallel(y) }
}";
const BACKENDS: [Backend; 3] = [Backend::Native, Backend::Cranelift, Backend::Reference];

fn scale(backend: Backend) -> Program {
    Compiler::new()
        .backend(backend)
        .define("offset", 1)
        .compile("scale.syl", SCALE)
        .unwrap()
}

fn codes<T>(result: Result<T, Diagnostics>) -> Vec<&'static str> {
    result
        .err()
        .iter()
        .flat_map(|diagnostics| diagnostics.iter().map(|diagnostic| diagnostic.code))
        .collect()
}

#[test]
fn threads_share_a_program() {
    for program in &BACKENDS.map(scale) {
        std::thread::scope(|scope| {
            for gain in 0..4 {
                scope.spawn(move || {
                    let outputs = program
                        .call()
                        .input("image", View::new(&[1, 2, 3, 4], &[2, 2]))
                        .param("gain", gain)
                        .threads(2)
                        .realize()
                        .unwrap();
                    assert_eq!(
                        (outputs[0].extents(), outputs[0].as_slice::<f32>()),
                        (&[2, 2][..], None)
                    );
                    assert_eq!(
                        outputs[0].as_slice::<i32>().unwrap(),
                        [1, 2, 3, 4].map(|value| value * gain + 1)
                    );
                });
            }
        });
    }
}

#[test]
fn ndarray_views_may_be_transposed_or_have_gaps() {
    for program in BACKENDS.map(scale) {
        let (image, mut out) = (array![[1, 2], [3, 4]], Array2::<i32>::zeros((2, 3)));
        program
            .call()
            .input("image", image.t())
            .param("gain", 10)
            .output("out", out.slice_mut(s![.., 1..]))
            .run()
            .unwrap();
        assert_eq!(out, array![[0, 11, 31], [0, 21, 41]]);
        assert_eq!(
            codes(
                program
                    .call()
                    .input("image", image.slice(s![..;-1, ..]))
                    .param("gain", 1)
                    .realize()
            ),
            ["R0307"]
        );
    }
}

#[test]
fn wrong_arguments_are_values() {
    let (data, mut out) = ([0; 4], [7; 4]);
    for program in BACKENDS.map(scale) {
        let call = || {
            program
                .call()
                .input("image", View::new(&data, &[2, 2]))
                .param("gain", 1)
        };
        assert_eq!(codes(program.call().run()), ["R0302"; 3]);
        assert_eq!(
            codes(
                call()
                    .param("gain", 1.0f32)
                    .param("image", 1)
                    .input("gain", &data[..])
                    .realize()
            ),
            ["R0304", "R0301", "R0301"]
        );
        assert_eq!(
            codes(program.call().input("image", &data[..]).realize()),
            ["R0303"]
        );
        assert_eq!(
            codes(
                call()
                    .output("out", ViewMut::new(&mut [0u8; 4], &[2, 2]))
                    .run()
            ),
            ["R0303"]
        );
        assert_eq!(
            codes(call().output("out", ViewMut::new(&mut out, &[2, 3])).run()),
            ["R0307"]
        );
        assert_eq!(
            codes(
                call()
                    .output("out", ViewMut::new(&mut out, &[usize::MAX, 0]))
                    .run()
            ),
            ["R0307"]
        );
        assert_eq!(
            codes(
                call()
                    .output("out", ViewMut::strided(&mut out, &[2, 2], &[1, 1]))
                    .run()
            ),
            ["R0307"]
        );
        assert_eq!(
            codes(call().output("out", ViewMut::new(&mut out, &[4, 1])).run()),
            ["R0204"]
        );
        assert_eq!(
            codes(
                call()
                    .output("out", ViewMut::new(&mut out, &[2, 2]))
                    .realize()
            ),
            ["R0305"]
        );
        assert_eq!(out, [7; 4]);
    }
}

#[test]
fn diagnostics_have_places() {
    let errors = Compiler::new()
        .compile("bad.syl", &SCALE.replace("* gain", "* gian"))
        .unwrap_err();
    let place = errors.sources().locate(errors[0].primary.span).unwrap();
    assert_eq!((errors.len(), place.line, place.column), (1, 6, 31));
    assert!(errors.to_string().contains("did you mean `gain`?"));
    assert!(Compiler::new().check("scale.syl", SCALE).is_empty());
    assert_eq!(
        codes(
            Compiler::new()
                .pipeline("scael")
                .compile("scale.syl", SCALE)
        ),
        ["G0101"]
    );
    let warned = Compiler::new()
        .compile(
            "half.syl",
            "pipeline p { output out: f16[2]; out(x) = f16(x) * 2.0 }",
        )
        .unwrap();
    assert_eq!(
        (warned.warnings()[0].code, warned.warnings().has_errors()),
        ("T0019", false)
    );
}

#[test]
fn an_undef_output_is_updated_in_place() {
    let source = "pipeline scan { output data: i32[4]; domain k = 1..4; data(x) = undef(); data(k) += data(k - 1) }";
    for backend in BACKENDS {
        let mut data = [1, 2, 3, 4];
        Compiler::new()
            .backend(backend)
            .compile("scan.syl", source)
            .unwrap()
            .call()
            .output("data", &mut data[..])
            .run()
            .unwrap();
        assert_eq!(data, [1, 3, 6, 10]);
    }
}

extern "C" fn weigh(count: i8, weight: f32, extra: f64) -> f32 {
    f32::from(count) * weight + extra as f32
}

/// `result(x) = source(x + step) - source(x)`
#[allow(unsafe_code)]
extern "C" fn difference(source: *const Descriptor, step: i32, result: *const Descriptor) -> i32 {
    // SAFETY: the descriptors and their elements are valid during the call.
    unsafe {
        let read = |x| (*source).element::<f32>(&[x]).unwrap().read();
        (*result).ranges()[0].clone().for_each(|x| {
            (*result)
                .element::<f32>(&[x])
                .unwrap()
                .write(read(x + step) - read(x))
        });
    }
    0
}

#[test]
fn extern_code_is_registered_and_checked() {
    let source = "pipeline foreign {
        extern fn weigh(i8, f32, f64) -> f32
        output out: f32[3]
        func weights(x) = weigh(i8(-x * x), 0.5, 1.0)
        extern func steps(x): f32 = difference(weights(x..=x + 2), 2)
        out(x) = steps(x - 1)
        schedule cpu { weights.compute_root() }
    }";
    let weigh = weigh as extern "C" fn(_, _, _) -> _;
    for backend in BACKENDS {
        let compiler = Compiler::new()
            .backend(backend)
            .extern_function("weigh", weigh);
        assert_eq!(codes(compiler.compile("foreign.syl", source)), ["R0310"]);
        assert_eq!(
            codes(
                compiler
                    .clone()
                    .extern_function("difference", weigh)
                    .compile("foreign.syl", source)
            ),
            ["R0311"]
        );
        let program = compiler
            .extern_function("difference", difference as extern "C" fn(_, _, _) -> _)
            .compile("foreign.syl", source)
            .unwrap();
        assert_eq!(
            program.call().realize().unwrap()[0]
                .as_slice::<f32>()
                .unwrap(),
            [0.0, -2.0, -4.0]
        );
    }
}
