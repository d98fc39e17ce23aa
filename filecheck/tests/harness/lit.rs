//! The runner's own behaviour. `testsuite/harness` covers the verdict of each directive.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use super::{Project, Run};

const PASSES: &str = "RUN: true";
const FAILS: &str = "RUN: false";

#[test]
fn odd_paths_and_line_ends_change_nothing() {
    let test = "\u{feff}RUN: cat %s \"%s\" '%s' %here/a.t > %t \\\r\nRUN: && FileCheck %s < %t\r\nCHECK: é\r\n";
    let files = [
        ("a.t", test),
        ("sh/a.t", test),
        ("sh/lit.local.toml", "shell = 'external'"),
    ];
    Project::suite("substitutions = { '%here' = '${dir}' }", &files)
        .lit("-v .")
        .gives(0, &["Passed: 2"]);
}

#[test]
fn a_failure_comes_with_commands_that_repeat_it() {
    let project = Project::suite(
        "",
        &[
            ("a.t", "RUN: true\nRUN: grep -c RUN %s && false"),
            ("b.t", PASSES),
        ],
    );
    let run = project.lit("-v -Dx=1 .");
    let paste = |marker: &str| {
        let command = run
            .text
            .split_once(marker)
            .unwrap()
            .1
            .lines()
            .next()
            .unwrap();
        Run::of(project.command("sh", "-c").arg(command))
    };
    paste("rerun: ").gives(1, &["FAIL: s :: a.t (1 of 1)", "-Dx=1"]);
    paste("# to repeat this line:\n").gives(1, &["2"]);
}

#[test]
fn an_assignment_suggests_env() {
    let project = Project::suite("", &[("a.t", "RUN: NAME=value tool")]);
    project
        .lit("-v .")
        .gives(1, &["command not found", "`env NAME=value tool ...`"]);
}

#[test]
fn what_no_run_line_consumes_is_a_warning() {
    let files = [
        (
            "prefix.t",
            "// RUN: echo a | FileCheck %s --check-prefix=A\n// A: a\n// CHECK: b\n",
        ),
        (
            "colon.t",
            "// RUN: echo a | FileCheck %s\n// CHECK: a\n// CHECK-NOT a\n",
        ),
        ("unread.t", "// RUN: true\n// CHECK: a\n"),
        ("annotation.t", "// RUN: true\n// expected-error <<a>>\n"),
        (
            "typo.t",
            "// RUN: true --verify-diagnostics\n// expected-eror {{a}}\n",
        ),
    ];
    let places = [
        "prefix.t:3:4: warning",
        "colon.t:3:4: warning",
        "unread.t:2:4: warning",
        "annotation.t:2:4: warning",
        "typo.t:2:4: warning",
    ];
    let project = Project::suite("", &files);
    project.lit(".").gives(0, &places);
    project.lit("--strict .").gives(1, &["Failed: 5"]);
    project.lit("-q .").gives(0, &[]).lacks("warning");
}

#[test]
fn there_is_no_warning_where_something_may_consume_it() {
    let files = [
        (
            "branch.t",
            "// RUN: echo a | FileCheck %s %if x %{--check-prefix=X%} %else %{%}\n// CHECK: a\n// X: b\n// X-NEXT: c\n",
        ),
        (
            "script.t",
            "// RUN: sh -c 'echo a | FileCheck script.t'\n// CHECK: a\n",
        ),
        (
            "split.t",
            "// RUN: split-file %s %t && echo a | FileCheck %t/a\n//--- a\n// CHECK: a\n",
        ),
    ];
    Project::suite("", &files)
        .lit("-v --strict .")
        .gives(0, &[])
        .lacks("warning");
}

#[test]
fn failed_tests_run_first_and_shards_ignore_history() {
    let project = Project::suite("", &[("a.t", PASSES), ("b.t", PASSES), ("c.t", FAILS)]);
    project.lit("-j1 .").gives(1, &["c.t (3 of 3)"]);
    project.lit("-j1 .").gives(1, &["c.t (1 of 3)"]);
    project.lit("--filter-failed .").gives(1, &["c.t (1 of 1)"]);
    project
        .lit("--num-shards 2 --run-shard 2 .")
        .gives(0, &["b.t (1 of 1)"]);
    project
        .lit("--num-shards 2 --run-shard 3 .")
        .gives(2, &["between 1 and"]);
    project
        .lit("-j1 --max-failures 1 .")
        .gives(1, &["Skipped: 2"]);
    Run::of(project.lit_command(".").env("LIT_OPTS", "--filter 'a[.]t'"))
        .gives(0, &["a.t (1 of 1)"]);
}

/// A test whose background process holds the pipe `fifo` open for as long as it lives.
fn lingering_test() -> Project {
    let project = Project::suite(
        "",
        &[(
            "a.t",
            "RUN: sh -c 'trap \"\" TERM INT; sleep 100 > fifo & wait'",
        )],
    );
    Run::of(&mut project.command("mkfifo", "fifo")).gives(0, &[]);
    project
}

#[test]
fn a_timeout_ends_the_whole_process_group() {
    let project = lingering_test();
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| project.read("fifo"));
        project
            .lit("-v --timeout 1 .")
            .gives(1, &["TIMEOUT: s :: a.t", "Reached timeout of 1 seconds"])
            .lacks("left behind");
        assert_eq!(reader.join().unwrap(), "");
    });
}

#[test]
fn a_tool_that_hangs_in_process_fails_only_its_test() {
    let project = Project::suite(
        "timeout = 0.1",
        &[("a.t", "RUN: cat fifo"), ("b.t", "RUN: :")],
    );
    Run::of(&mut project.command("mkfifo", "fifo")).gives(0, &[]);
    project
        .lit("-j1 .")
        .gives(1, &["TIMEOUT: s :: a.t", "PASS: s :: b.t"]);
}

#[test]
fn an_interrupt_ends_the_whole_process_group() {
    let project = lingering_test();
    let lit = project
        .lit_command(".")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut fifo = std::fs::File::open(project.path("fifo")).unwrap();
    assert!(
        Command::new("sh")
            .arg("-c")
            .arg(format!("kill -INT {}", lit.id()))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(fifo.read(&mut [0]).unwrap(), 0);
    let output = lit.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(String::from_utf8_lossy(&output.stdout).contains("Skipped: 1"));
}

#[test]
fn a_closed_pipe_ends_nothing_noisily() {
    let project = Project::suite("", &[("a.t", "RUN: seq 100000")]);
    let mut lit = project
        .lit_command("-a .")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(lit.stdout.take().unwrap())
        .read_line(&mut String::new())
        .unwrap();
    let output = lit.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_suite_keeps_its_own_tools_unless_told_otherwise() {
    let project = Project::suite(
        "path = ['bin']",
        &[
            ("a.t", "RUN: echo | count 1"),
            ("bin/count", "#!/bin/sh\nexit 1"),
        ],
    );
    Run::of(&mut project.command("chmod", "+x bin/count")).gives(0, &[]);
    Run::of(&mut project.command(env!("CARGO_BIN_EXE_sylvite-lit"), ".")).gives(1, &["FAIL"]);
    project.lit(".").gives(0, &[]);
}

#[test]
fn toml_detects_features_and_takes_parameters() {
    let settings = "features = ['${mode}']\n[detect]\nyes = 'true'\nno = 'false'";
    let project = Project::suite(settings, &[("a.t", "REQUIRES: yes, !no, fast\nRUN: true")]);
    project.lit("-Dmode=fast .").gives(0, &["PASS"]);
    project.lit("-Dmode=slow .").gives(0, &["UNSUPPORTED"]);
    project.lit(".").gives(2, &["pass `--param mode=VALUE`"]);
}

#[test]
fn bad_input_is_explained() {
    Project::suite("sufixes = []", &[])
        .lit(".")
        .gives(2, &["lit.toml", "unknown field `sufixes`"]);
    Project::suite("version = 2", &[])
        .lit(".")
        .gives(2, &["`version = 1`"]);
    Project::new(&[("a.t", PASSES)])
        .lit("a.t")
        .gives(2, &["has a lit.toml"]);
    let doubling = "DEFINE: %{a} = %{a}%{a}%{a}%{a}%{a}%{a}%{a}%{a}%{a}\nRUN: %{a}";
    let project = Project::suite(
        "recursion_limit = 1000",
        &[("a.t", doubling), ("b.x", PASSES)],
    );
    project
        .lit("-v a.t")
        .gives(1, &["a.t:2: error: the command grows past"]);
    project.lit("b.x").gives(2, &["must end in one of"]);
    project.lit("c.t").gives(2, &["does not exist"]);
    project
        .lit("--filter ( .")
        .gives(2, &["regular expression"]);
}

#[test]
fn bash_syntax_is_named_where_a_test_fails() {
    let files = [
        ("a.t", "RUN: echo $(echo hi) > %t\nRUN: grep ^hi %t"),
        ("b.t", "RUN: echo hi |& cat"),
        ("c.t", "RUN: echo $(text) | grep text"),
    ];
    let phrases = [
        "line 1: the internal shell lacks bash's command substitution",
        "`2>&1 |`",
        "PASS: s :: c.t",
    ];
    Project::suite("", &files).lit("-v .").gives(1, &phrases);
}

#[test]
fn a_bare_env_passes_as_in_lit_but_not_in_silence() {
    let project = Project::suite(
        "",
        &[
            ("a.t", "RUN: env | grep ABSENT"),
            ("b.t", "RUN: env | grep PATH="),
        ],
    );
    project
        .lit(".")
        .gives(0, &["a.t:1:1: warning", "printenv"])
        .lacks("b.t:1");
    project
        .lit("--strict .")
        .gives(1, &["FAIL: s :: a.t", "PASS: s :: b.t"]);
}

#[test]
fn the_external_shell_fails_on_a_file_that_it_cannot_read() {
    let files = [
        ("a.t", "RUN: echo %{readfile:%t.absent}"),
        ("b.t", "RUN: echo x > %t; test %{readfile:%t} = x"),
    ];
    Project::suite("shell = 'external'", &files)
        .lit(".")
        .gives(1, &["FAIL: s :: a.t", "PASS: s :: b.t"]);
}

#[test]
fn split_file_pads_with_the_line_ends_of_its_input() {
    let project = Project::suite(
        "",
        &[(
            "a.t",
            "RUN: split-file --leading-lines %s %t\r\n#--- a\r\nx\r\n",
        )],
    );
    project.lit(".").gives(0, &[]);
    assert_eq!(project.read("Output/a.t.tmp/a"), "\r\n\r\nx\r\n");
}

#[test]
fn an_update_goes_into_the_part_that_split_file_unpacked() {
    let test = |command: &str, part: &str| {
        format!(
            "RUN: split-file %s %t\nRUN: {command} > %t/out\nRUN: diff %t/out %t/want\n#--- want\n{part}#--- other\nold\n"
        )
    };
    let project = Project::suite(
        "",
        &[
            ("a.t", &test("echo new", "old\nolder\n")),
            ("b.t", &test("echo -n new", "old\n")),
        ],
    );
    project
        .lit("--update-tests .")
        .gives(1, &["FIXED: s :: a.t", "-older\n+new", "FAIL: s :: b.t"]);
    assert_eq!(project.read("a.t"), test("echo new", "new\n"));
    // A part cannot end without a newline.
    assert_eq!(project.read("b.t"), test("echo -n new", "old\n"));
}

#[test]
fn a_command_without_a_name_is_no_expected_failure() {
    let files = [("a.t", "XFAIL: *\nRUN: \"\" x"), ("b.t", "RUN: env -u")];
    let phrases = ["UNRESOLVED: s :: a.t", "name is empty", "PASS: s :: b.t"];
    Project::suite("", &files).lit("-v .").gives(1, &phrases);
}
