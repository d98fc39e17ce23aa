//! However a program of the harness ends, it leaves no process and no temporary file behind.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::{Project, Run};

/// Its child is deaf to polite signals, and holds the pipe `fifo` open for as long as it lives.
const STUBBORN: &str = "trap '' TERM INT HUP; sleep 0.2; sleep 100 > fifo & wait";

fn leaves_nothing(command: impl Fn(&Project) -> Command) {
    for signal in [Signal::KILL, Signal::TERM, Signal::INT] {
        let files = [
            ("tool", STUBBORN),
            ("a.t", "RUN: sh tool\n// -----\nmore\n"),
            ("in/a", "text"),
            ("tmp/.keep", ""),
        ];
        let project = Project::suite("", &files);
        Run::of(&mut project.command("mkfifo", "fifo")).gives(0, &[]);
        let mut program = command(&project)
            .env("TMPDIR", project.path("tmp"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut fifo = std::fs::File::open(project.path("fifo")).unwrap();
        let temporary_files = || project.path("tmp").read_dir().unwrap().count() - 1;
        assert!(temporary_files() > 0);
        let deadline = Instant::now() + Duration::from_secs(60);
        kill_process(Pid::from_child(&program), signal).unwrap();
        assert_eq!(fifo.read(&mut [0]).unwrap(), 0);
        assert!(!program.wait().unwrap().success());
        while temporary_files() > 0 && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(Instant::now() < deadline, "{signal:?} left something");
    }
}

#[test]
fn lit() {
    leaves_nothing(|project| project.lit_command("."));
}

#[test]
fn verify() {
    let arguments = "--split-input-file a.t -- sh tool {}";
    leaves_nothing(|project| project.command(env!("CARGO_BIN_EXE_sylvite-verify"), arguments));
}

#[test]
fn triage() {
    let arguments = "sort in --out out -- sh tool {}";
    leaves_nothing(|project| project.command(env!("CARGO_BIN_EXE_sylvite-triage"), arguments));
}
