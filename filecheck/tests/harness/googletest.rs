//! GoogleTest suites, with a shell script for the program.

use super::{Project, Run};

/// Each line of the file `cases` is a case, whose name says what it does.
const PROGRAM: &str = r#"#!/bin/sh
if [ "$1" = --gtest_list_tests ]; then echo G.; sed 's/^/  /' cases; exit; fi
index=-1 status=0
for name in $(cat cases); do
  index=$((index + 1))
  [ $((index % ${GTEST_TOTAL_SHARDS:-1})) = "${GTEST_SHARD_INDEX:-0}" ] || continue
  echo "[ RUN      ] G.$name"
  result='"result": "COMPLETED"'
  case $name in
    Crash) kill -SEGV $$ ;;
    Leak) status=23; echo "leaked 8 bytes" >&2 ;;
    Skip) result='"result": "SKIPPED"' ;;
    Bad) status=1; echo "said this"; echo "[  FAILED  ] G.Bad"
         result="$result"', "failures": [{"failure": "a.cc:7\nwrong sum"}]' ;;
  esac
  echo "[       OK ] G.$name"
  list="$list${list:+,}{\"name\": \"$name\", \"time\": \"0.1s\", $result}"
done
printf '{"testsuites": [{"name": "G", "testsuite": [%s]}]}' "$list" > "${GTEST_OUTPUT#json:}"
exit $status
"#;

fn project(cases: &str) -> Project {
    let files = [
        ("unit/lit.local.toml", "googletest = ['Tests']"),
        ("unit/ATests", PROGRAM),
        ("cases", cases),
        ("a.t", "RUN: :"),
    ];
    let project = Project::suite("", &files);
    Run::of(&mut project.command("chmod", "+x unit/ATests")).gives(0, &[]);
    project
}

#[test]
fn each_case_has_its_own_result() {
    let project = project("Good\nBad\nSkip\nFine\n");
    let phrases = [
        "Failed Tests (1):\n  s :: unit/ATests/G/Bad\n",
        "--gtest_filter=G.Bad\n--\nsaid this\na.cc:7\nwrong sum",
        "Total Discovered Tests: 5",
        "Skipped: 1",
        "Passed : 3",
    ];
    project
        .lit("-v --xunit-xml-output r.xml .")
        .gives(1, &phrases);
    assert!(
        project
            .read("r.xml")
            .contains(r#"name="Bad" time="0.10" file="a.cc" line="7""#)
    );
    project
        .lit("--no-gtest-sharding unit/ATests")
        .gives(1, &["FAIL: s :: unit/ATests (1 of 1)"]);
}

#[test]
fn the_shards_of_a_ci_matrix_cover_each_case_once() {
    let project = project("A\nB\nC\n");
    for (shard, case) in [(1, "A"), (2, "B"), (3, "C")] {
        let run = project.lit(&format!(
            "--show-pass --num-shards 3 --run-shard {shard} unit"
        ));
        run.gives(
            0,
            &[&format!("Passed Tests (1):\n  s :: unit/ATests/G/{case}\n")],
        );
    }
}

#[test]
fn a_program_that_fails_outside_its_cases_fails() {
    let crash = [
        "exit: SIGSEGV",
        "ended within G.Crash",
        "--gtest_filter=G.Crash",
        "Failed: 1",
    ];
    project("Crash\n").lit("-v unit").gives(1, &crash);
    project("Leak\n")
        .lit("-v unit")
        .gives(1, &["leaked 8 bytes", "Passed: 1", "Failed: 1"]);
    let broken = project("Good\n");
    std::fs::write(broken.path("unit/BTests"), "not a program").unwrap();
    broken.lit("-v unit").gives(
        1,
        &["BTests/failed_to_discover_tests_from_gtest", "cannot start"],
    );
}
