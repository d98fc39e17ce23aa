//! `--update-tests` on tests that call FileCheck.

use crate::Project;

const TWO_RUNS: &str = "\
# RUN: cat %S/a | FileCheck %s --check-prefixes=CHECK,A
# RUN: cat %S/b | FileCheck %s --check-prefixes=CHECK,B
";
const OUTPUTS: [(&str, &str); 2] = [
    ("a", "start\nsize is small\nend\n"),
    ("b", "start\nsize is large\nend\n"),
];

#[test]
fn runs_share_a_prefix_only_where_they_agree() {
    let written = "# CHECK:      start\n# A-NEXT:     size is small\n# B-NEXT:     size is large\n# CHECK-NEXT: end\n";
    let shared = "# CHECK: start\n# CHECK: size is small\n# CHECK: end\n# A-NOT: x\n# B-NOT: x\n";
    let split = "# CHECK: start\n# A: size is small\n# B: size is large\n# CHECK: end\n# A-NOT: x\n# B-NOT: x\n";
    for shell in ["", "shell = 'external'"] {
        let stale = format!("{TWO_RUNS}{shared}");
        let project = Project::suite(
            shell,
            &[&OUTPUTS[..], &[("new.t", TWO_RUNS), ("stale.t", &stale)]].concat(),
        );
        project
            .lit(". --update-tests")
            .gives(0, &["FIXED: s :: new.t", "+# B: size is large"]);
        assert_eq!(project.read("new.t"), format!("{TWO_RUNS}{written}"));
        assert_eq!(project.read("stale.t"), format!("{TWO_RUNS}{split}"));
        project.lit(". --update-tests").gives(0, &["Passed: 2"]);
    }
}

#[test]
fn directives_in_other_files_and_parts_are_blessed_there() {
    let parts = "RUN: split-file %s %t\nRUN: FileCheck %t/checks < %t/in\n//--- in\nsize 2\n//--- checks\nCHECK: size 1\n";
    let project = Project::suite(
        "",
        &[
            ("parts.t", parts),
            ("other.t", "RUN: echo size 2 | FileCheck %S/checks"),
            ("checks", "CHECK: size 1\n"),
        ],
    );
    project
        .lit(". --update-tests")
        .gives(0, &["Passed After Update: 2"]);
    assert_eq!(project.read("parts.t"), parts.replace("size 1", "size 2"));
    assert_eq!(project.read("checks"), "CHECK: size 2\n");
}

#[test]
fn a_test_that_cannot_pass_is_left_as_it_is() {
    let stale = "RUN: echo size 2 | FileCheck %s\nCHECK: size 1\n";
    for shell in ["", "shell = 'external'", "pipefail = false"] {
        let tests = [
            ("crash.t", "RUN: sh -c 'echo size 2; kill -SEGV $$' | FileCheck %s\nCHECK: size 1\n".to_owned()),
            ("later.t", format!("{stale}RUN: false\n")),
            ("not.t", "RUN: echo size 2 bad | FileCheck %s\nCHECK: size 1\nCHECK-NOT: bad\n".to_owned()),
            ("random.t", "RUN: echo >> %t; wc -l < %t | sed 's/.*/run & done/' | FileCheck %s\nCHECK: run 0 done\n".to_owned()),
            ("shared.t", format!("RUN: echo size 1 | FileCheck %s\n{stale}")),
            ("xfail.t", format!("XFAIL: *\n{stale}")),
        ];
        let project = Project::suite(
            shell,
            &Vec::from_iter(tests.iter().map(|(name, text)| (*name, text.as_str()))),
        );
        let reasons = [
            "fails too",
            "a CHECK-NOT is never removed",
            "differs from run to run",
            "a prefix of its own",
        ];
        project
            .lit(". --update-tests")
            .gives(1, &reasons)
            .lacks("FIXED");
        for (name, text) in &tests {
            assert_eq!(project.read(name), *text);
        }
    }
}
