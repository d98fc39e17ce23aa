//! `sylvite-lit --watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use super::{Project, Run};

/// Ends the runner even if an assertion fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        kill_process(Pid::from_child(&self.0), Signal::TERM).unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
fn only_the_tests_that_a_change_concerns_run_again() {
    let files = [
        ("a.t", "RUN: echo x > %t && echo y >> log && cat log"),
        ("b.t", "RUN: not tool"),
        ("c.t", "RUN: grep word < %S/Inputs/data"),
        ("Inputs/data", "word"),
        ("bin/tool", "#!/bin/sh\nexit 1"),
    ];
    let project = Project::suite("path = ['bin']", &files);
    Run::of(&mut project.command("chmod", "+x bin/tool")).gives(0, &[]);
    // The limit ends a runner that has missed a change, and so fails the test.
    let mut command = project.command("timeout", "60");
    command
        .arg(env!("CARGO_BIN_EXE_sylvite-lit"))
        .args(["--watch", "."]);
    let mut lit = Running(command.stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(lit.0.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let mut round = || {
        let lines = lines.by_ref().take_while(|line| !line.contains("Watching"));
        let results =
            lines.filter_map(|line| Some(line.split_once(".t (")?.0.replace(" s ::", "")));
        let mut results: Vec<_> = results.collect();
        results.sort();
        results.join(", ")
    };
    assert_eq!(round(), "PASS: a, PASS: b, PASS: c");
    for (file, text, results) in [
        ("a.t", "RUN: false", "FAIL: a"),
        ("bin/tool", "#!/bin/sh\n", "FAIL: b"),
        ("Inputs/data", "other", "FAIL: c"),
        ("d.t", "RUN: :", "PASS: d"),
        ("lit.toml", "suffixes = [", ""),
        (
            "lit.toml",
            "name = 's'\nsuffixes = ['a.t', 'd.t']",
            "FAIL: a, PASS: d",
        ),
    ] {
        fs::write(project.path(file), text).unwrap();
        assert_eq!(round(), results, "after a change to {file}");
    }
}
