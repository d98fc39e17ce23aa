//! No schedule changes a result: random ones, automatic ones, and those of the apps.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use sylvite::{Array, Backend, Compiler};

fn random_pipelines(arguments: &str) {
    let output = Command::new(env!("CARGO_BIN_EXE_random-pipelines"))
        .args(arguments.split(' '))
        .output()
        .unwrap();
    let [printed, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{printed}{errors}");
    assert!(printed.ends_with("; 0 failed\n"), "{printed}");
}

#[test]
fn random_and_automatic_schedules_agree_with_the_reference() {
    random_pipelines("run --cases 60");
}

#[test]
fn random_schedules_agree_on_cranelift_alone() {
    random_pipelines("run --seed 1000 --cases 25 --backend cranelift");
}

/// A chain of stencils, in which `directives` follow each stage's name.
fn chain(stages: usize, directives: &str) -> String {
    let mut text = "pipeline chain {\n input image: i32[width, height]\n output out: i32[width, height]\n func f0 = repeat_edge(image)\n".to_owned();
    for stage in 1..=stages {
        writeln!(
            text,
            " func f{stage}(x, y) = f{0}(x - 1, y) + f{0}(x, y + 1)",
            stage - 1
        )
        .unwrap();
    }
    let statements: String = (0..=stages)
        .map(|stage| format!(" f{stage}{directives}\n"))
        .collect();
    text + &format!(" out(x, y) = f{stages}(x, y)\n schedule written {{\n{statements} }}\n}}\n")
}

#[test]
fn a_long_chain_can_be_scheduled_by_hand_or_automatically() {
    let text = chain(1000, ".compute_root().vectorize(x, 4)");
    for schedule in ["written", "auto"] {
        let diagnostics = Compiler::new().schedule(schedule).check("chain.syl", &text);
        assert!(diagnostics.is_empty(), "{diagnostics}");
    }
}

/// Each app with the constants that make it small, and its inputs then.
#[rustfmt::skip]
const SMALL_APPS: &[(&str, &str, &[&str])] = &[
    ("blur", "width=40 height=19", &["image: u16[42, 21]"]),
    ("unsharp", "width=40 height=19", &["image: f32[40, 19, 3]"]),
    ("harris", "width=40 height=19", &["image: f32[44, 23, 3]"]),
    ("hist_eq", "width=40 height=64", &["image: u8[40, 64, 3]"]),
    ("matmul", "size=32", &["a: f32[32, 32]", "b: f32[32, 32]"]),
    ("conv_layer", "depth=16 width=6 height=2 batch=1", &["image: f32[16, 8, 4, 1]", "weights: f32[16, 16, 3, 3]", "bias: f32[16]"]),
    ("iir_blur", "width=64 height=64", &["image: f32[64, 64, 3]"]),
    ("bilateral_grid", "width=40 height=19", &["image: f32[40, 19]"]),
    ("local_laplacian", "width=64 height=19 depth=3", &["image: u16[64, 19, 3]"]),
    ("stencil_chain", "width=40 height=19 stages=3", &["image: u16[40, 19]"]),
    ("canny", "width=40 height=19", &["image: u8[40, 19]"]),
    ("demosaic", "width=48 height=20", &["raw: u16[48, 20]"]),
    ("resize", "width=40 height=20", &["image: u8[40, 20, 3]"]),
    ("block_match", "width=40 height=19 shifts=8", &["left: u8[40, 19]", "right: u8[40, 19]"]),
    ("perceptron", "features=8 units=16 classes=16 batch=12", &["samples: f32[8, 12]", "first: f32[16, 8]", "second: f32[16, 16]"]),
];

/// An array for `declaration`, of floats from 0.1 to 1 or integers below 255.
fn noise(seed: usize, declaration: &str) -> (&str, Array) {
    let (name, shape) = declaration.split_once(": ").unwrap();
    let (ty, point) = (
        shape.split_once('[').unwrap().0,
        ["x", "y", "z", "w"][..shape.split(',').count()].join(", "),
    );
    let scale = if ty == "f32" { 1 } else { 255 };
    let text = format!(
        "pipeline noise {{\n output out: {shape}\n out({point}) = {ty}((0.1 + 0.9 * random_float({seed})) * {scale})\n}}"
    );
    let program = Compiler::new()
        .backend(Backend::Reference)
        .compile("noise.syl", &text)
        .unwrap();
    (name, program.call().realize().unwrap().remove(0))
}

fn numbers(array: &Array) -> Vec<f64> {
    fn widened<T: sylvite::Element + Into<f64>>(array: &Array) -> Option<Vec<f64>> {
        Some(
            array
                .as_slice::<T>()?
                .iter()
                .map(|&value| value.into())
                .collect(),
        )
    }
    widened::<u8>(array)
        .or_else(|| widened::<u16>(array))
        .or_else(|| widened::<f32>(array))
        .unwrap()
}

#[test]
fn the_apps_agree_with_the_reference() {
    for &(app, constants, declarations) in SMALL_APPS {
        let text =
            fs::read_to_string(format!("{}/apps/{app}.syl", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let inputs: Vec<_> = declarations
            .iter()
            .enumerate()
            .map(|(seed, declaration)| noise(seed, declaration))
            .collect();
        let constants = constants
            .split(' ')
            .filter_map(|constant| constant.split_once('='));
        let compiler = constants.fold(Compiler::new(), |compiler, (name, value)| {
            compiler.define(name, value)
        });
        let run = |compiler: Compiler| {
            let program = compiler.compile(app, &text).unwrap();
            let call = inputs.iter().fold(program.call(), |call, (name, array)| {
                call.input(name, array)
            });
            numbers(&call.realize().unwrap()[0])
        };
        let expected = run(compiler.clone().backend(Backend::Reference));
        // Rounding moves a float by a little of the typical value, and may tip an integer by 1.
        let typical = expected.iter().map(|value| value.abs()).sum::<f64>() / expected.len() as f64;
        let allowed = match expected.iter().all(|value| value.fract() == 0.0) {
            _ if !text.contains("fast_math") => 0.0,
            true => 1.0,
            false => 1e-4 * typical,
        };
        for schedule in ["cpu", "auto"] {
            let actual = run(compiler.clone().schedule(schedule));
            assert_eq!(actual.len(), expected.len());
            for (at, (expected, actual)) in expected.iter().zip(actual).enumerate() {
                assert!(
                    (expected - actual).abs() <= allowed,
                    "{app} with the schedule `{schedule}` has {actual} for {expected} at {at}"
                );
            }
        }
    }
}

#[test]
fn an_automatic_schedule_can_be_pasted_into_its_pipeline() {
    for (app, ..) in SMALL_APPS {
        let text =
            fs::read_to_string(format!("{}/apps/{app}.syl", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let printed = emitted_schedule(&text, "auto");
        let (algorithm, _) = text.split_once("schedule cpu").unwrap();
        assert_eq!(
            emitted_schedule(&format!("{algorithm}{printed}}}"), "cpu"),
            printed,
            "{app}"
        );
    }
}

fn emitted_schedule(text: &str, schedule: &str) -> String {
    let arguments = ["build", "-", "--emit", "schedule", "--schedule", schedule];
    let (mut printed, mut errors) = (Vec::new(), Vec::new());
    let status = sylvite::cli::run(
        &arguments,
        Path::new(""),
        &mut text.as_bytes(),
        &mut printed,
        &mut errors,
    );
    assert_eq!(
        (status, String::from_utf8(errors).unwrap().as_str()),
        (0, "")
    );
    String::from_utf8(printed).unwrap()
}
