//! Flags, the environment and the program itself.

use std::process::{Command, Stdio};

use crate::{check, check_with_options};

const PROGRAM: &str = env!("CARGO_BIN_EXE_sylvite-filecheck");

#[test]
fn flags_are_spelled_as_llvm_spells_them() {
    for flags in [
        &["-check-prefix=A", "-check-prefix", "B"][..],
        &["--check-prefixes", "A,B"],
        &["-check-prefixes=A,B,C", "-allow-unused-prefixes"],
        &[
            "-check-prefixes=A,B",
            "--ignore-case=false",
            "--DX=1",
            "-stats",
            "-input-file",
            "-",
        ],
    ] {
        assert_eq!(
            check("A: a\nB: b\nCHECK: c", "a b", flags).status,
            0,
            "{flags:?}"
        );
    }
    assert_eq!(
        check("CHECK: a", "a -v", &["--implicit-check-not", "-v"]).status,
        1
    );
    assert_eq!(check("CHECK: CHECK", "", &["--input-file=test"]).status, 0);
    assert_eq!(
        check("X: CHECK: b\nCHECK: a", "a", &["--comment-prefixes=X"]).status,
        0
    );
    assert_eq!(check("CHECK-NOT: a", "", &["--allow-empty"]).status, 0);
}

#[test]
fn the_environment_adds_flags() {
    let run = |options| check_with_options(b"CHECK: [[X]]", b"A B", &[], Some(options)).status;
    assert_eq!(run("-ignore-case '-DX=a b'"), 0);
    assert_eq!(run("'-DX=a b'"), 1);
}

#[test]
fn bad_usage_has_filechecks_status() {
    for (flags, status, message) in [
        (&["--bogus"][..], 1, "--bogus"),
        (&["-D", "X=1"], 1, "-DNAME=VALUE"),
        (&["-DX"], 2, "Missing equal sign"),
        (&["-D#X="], 2, "needs a value"),
        (&["--check-prefix=A.B"], 2, "only alphanumeric"),
        (&["--check-prefix=A,B"], 2, "a list needs --check-prefixes"),
        (&["--check-prefix=RUN"], 2, "must be unique"),
        (
            &["--check-prefixes=CHECK,B"],
            2,
            "no check strings found with prefix 'B:'",
        ),
        (
            &["--input-file=missing"],
            2,
            "Could not open input file 'missing'",
        ),
    ] {
        let outcome = check("CHECK: a", "a", flags);
        outcome.assert_says(message);
        assert_eq!(outcome.status, status, "{flags:?}");
    }
    assert_eq!(check("CHECK-NOT: a", "", &[]).status, 2);
}

#[test]
fn a_response_file_that_names_itself_is_refused() {
    check("@test", "a", &["@test"]).assert_says("includes itself");
}

#[test]
fn help_version_and_completions() {
    assert!(check("", "", &["-help"]).stdout.contains("Examples:"));
    assert!(
        check("", "", &["--version"])
            .stdout
            .contains(env!("CARGO_PKG_VERSION"))
    );
    assert!(
        check("", "", &["--completions=bash"])
            .stdout
            .contains("--implicit-check-not")
    );
}

#[test]
fn colour_is_used_only_when_wanted() {
    let is_coloured = |variables: &[(&str, &str)]| {
        let output = Command::new(PROGRAM)
            .arg("missing")
            .env_clear()
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        output.stderr.contains(&0x1b)
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Command::new(PROGRAM)
        .arg("--help")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
