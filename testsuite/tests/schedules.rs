//! No schedule changes a result: random ones, automatic ones, and those of the apps.

use std::fmt::Write;
use std::process::Command;

use sylvite::Compiler;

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
fn random_schedules_agree_with_the_reference() {
    random_pipelines("run --cases 120");
}

#[test]
fn random_schedules_agree_on_cranelift_alone() {
    random_pipelines("run --seed 1000 --cases 60 --backend cranelift");
}

#[test]
fn automatic_schedules_agree_with_the_reference() {
    random_pipelines("run --seed 2000 --cases 60 --auto");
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
