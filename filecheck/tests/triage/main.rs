//! sylvite-triage on a tool with planted faults.

mod batches;
mod coverage;
mod files;
mod reduction;
mod released;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

const PROGRAM: &str = env!("CARGO_BIN_EXE_sylvite-triage");
const PLANTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/triage/planted.sh");

/// Each fault's word, and the bucket that it must give.
const FAULTS: [(&str, &str, &str); 15] = [
    ("segv", "crash", "SIGSEGV"),
    ("assert", "crash", "SIGABRT: assertion `depth < _` in lower"),
    ("panic", "crash", "panic in emit.rs: slot _ at _ is taken"),
    ("mute", "silent", "exit status 3 with no error"),
    (
        "shrug",
        "silent",
        "exit status 0 after error: could not be bothered",
    ),
    (
        "nowhere",
        "bad-message",
        "no position: error: something is off",
    ),
    (
        "faraway",
        "bad-message",
        "position outside the file: error: bad statement",
    ),
    (
        "template",
        "bad-message",
        "unfilled placeholder: error: cannot convert {_} to {_}",
    ),
    (
        "dump",
        "bad-message",
        "debug output: error: unexpected Some(Token { kind: _ })",
    ),
    (
        "invent",
        "bad-message",
        "compiler-made name: error: _ is never set",
    ),
    ("echo", "bad-message", "repeated: error: said twice"),
    ("domino", "bad-message", "cascade: error: knocked over one"),
    ("ramble", "bad-message", "enormous: error: too long: _"),
    ("use", "diagnostic", "error: undefined name _ here"),
    (
        "2147483648",
        "diagnostic",
        "error: the literal _ does not fit in _",
    ),
];

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(
            tempfile::Builder::new()
                .prefix("triage é ")
                .tempdir()
                .unwrap(),
        )
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str, tool: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command
            .current_dir(self.0.path())
            .args(arguments.split(' '))
            .arg("--")
            .args(tool);
        command
    }

    #[track_caller]
    fn run_with(&self, arguments: &str, tool: &[&str], status: i32) -> String {
        let Output {
            status: actual,
            stdout,
            stderr,
        } = self.command(arguments, tool).output().unwrap();
        let text = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
        assert_eq!(actual.code(), Some(status), "{text}");
        text
    }

    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> String {
        self.run_with(arguments, &["sh", PLANTED, "{}"], status)
    }

    fn report(&self, out: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{out}/report.json"))).unwrap()
    }

    fn buckets(&self, out: &str) -> Vec<Value> {
        self.report(out)["buckets"].as_array().unwrap().clone()
    }
}

fn text<'a>(bucket: &'a Value, field: &str) -> &'a str {
    bucket[field]
        .as_str()
        .unwrap_or_else(|| panic!("no {field} in {bucket}"))
}

fn program(padding: usize, statement: &str) -> String {
    format!(
        "{}block {{\n  call(a, b);\n  call(c, {statement});\n}}\nlast;\n",
        "first(1);\n".repeat(padding)
    )
}

#[test]
fn sort_finds_each_fault_once_and_reduces_it() {
    let folder = Folder::new();
    for (word, ..) in FAULTS {
        for (padding, name) in [(1, "alpha"), (4, "beta"), (12, "x9")] {
            folder.write(
                &format!("in/{word}-{name}.w"),
                program(padding, &format!("{word} {name}")),
            );
        }
    }
    folder.write("in/fine.w", program(1, "fine"));
    folder.write("in/binary.w", b"\xff\xfe\r\n");
    folder.run("sort in --out out", 0);

    let (report, buckets) = (folder.report("out"), folder.buckets("out"));
    assert_eq!(
        (&report["version"], &report["inputs"], &report["accepted"]),
        (&1.into(), &47.into(), &2.into())
    );
    let found: BTreeSet<_> = buckets
        .iter()
        .map(|bucket| (text(bucket, "kind"), text(bucket, "signature")))
        .collect();
    assert_eq!(
        found,
        FAULTS.map(|(_, kind, signature)| (kind, signature)).into()
    );
    for (word, kind, signature) in FAULTS {
        let bucket = buckets
            .iter()
            .find(|bucket| bucket["signature"] == signature)
            .unwrap();
        let reduced = folder.read(&format!("out/{}", text(bucket, "reduced")));
        assert_eq!(bucket["count"], 3, "{word}");
        assert!(
            reduced.starts_with(word) && reduced.split_whitespace().count() <= 2,
            "{word}: {reduced:?}"
        );
        assert!(
            bucket["test"].is_string() || kind == "crash" || ["mute", "faraway"].contains(&word),
            "{word} has no test"
        );
    }
    assert_eq!(buckets[0]["kind"], "crash");
    assert_tests_pass(&folder.path("out/tests"));
}

#[test]
fn an_error_that_ends_in_success_is_blamed_whatever_errors_surround_it() {
    let folder = Folder::new();
    folder.write("in/a.w", "use x\npardon\n");
    folder.write("in/b.w", "let 2147483648\nuse y\npardon\n");
    folder.write("in/c.w", "pardon\nuse z\n");
    folder.run("sort in --out out", 0);
    let [bucket] = &folder.buckets("out")[..] else {
        panic!("{:?}", folder.buckets("out"));
    };
    assert_eq!(bucket["signature"], "exit status 0 after error: never mind");
    assert_eq!(bucket["count"], 3);
    assert_eq!(
        folder.read(&format!("out/{}", text(bucket, "reduced"))),
        "pardon\n"
    );
}

fn assert_tests_pass(tests: &Path) {
    let programs = Path::new(PROGRAM).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let output = Command::new(env!("CARGO_BIN_EXE_sylvite-lit"))
        .arg("-v")
        .arg(tests)
        .env("PATH", path)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn fuzz_finds_faults_that_no_seed_has() {
    let folder = Folder::new();
    let seeds = "// RUN: tool segv\nlet 7;\nkeep use;\n// -----\n// expected-error @below <<undefined name y here>>\nuse y\n// -----\ncall(1, 2);\n";
    folder.write("seeds/one.w", seeds);
    // About one mutant in 700 has the one literal that is refused.
    folder.run("fuzz --seeds seeds --out out --runs 3000", 0);
    let buckets = folder.buckets("out");
    let summary: Vec<_> = buckets
        .iter()
        .map(|bucket| (text(bucket, "signature"), bucket["new"] == true))
        .collect();
    assert!(
        summary.contains(&("error: the literal _ does not fit in _", true)),
        "{summary:?}"
    );
    assert!(
        summary.contains(&("error: undefined name _ here", false)),
        "{summary:?}"
    );
    assert_eq!(folder.report("out")["inputs"], 3003);
}

#[test]
fn threads_and_interruptions_do_not_change_the_result() {
    let folder = Folder::new();
    folder.write(
        "seeds/one.w",
        "use x\ncall(1, mute2);\n// -----\nlet 5;\nshrug\n",
    );
    let counts = |out: &str| {
        folder
            .buckets(out)
            .iter()
            .map(|bucket| (bucket["signature"].clone(), bucket["count"].clone()))
            .collect::<Vec<_>>()
    };
    let fuzz =
        |out: &str, rest: &str| format!("fuzz --seeds seeds --reduce-runs 0 --out {out} {rest}");
    folder.run(&fuzz("whole", "--seed 5 --runs 200 -j1"), 0);
    folder.run(&fuzz("other", "--seed 6 --runs 200"), 0);
    assert_ne!(counts("whole"), counts("other"));

    folder.run(&fuzz("parts", "--seed 5 --runs 45 -j3"), 0);
    // The tool itself sends the interruption, once, so that it lands in the middle of the run.
    let script = format!(
        "if mkdir armed/once 2>/dev/null; then kill -INT $PPID; sleep 60; fi; exec sh '{PLANTED}' \"$0\""
    );
    let tool = ["sh", "-c", &script, "{}"];
    folder.run_with(&fuzz("cut", "--seed 5 --runs 70"), &tool, 0);
    fs::create_dir(folder.path("armed")).unwrap();
    assert!(
        folder
            .run_with(&fuzz("cut", "--seed 5 --runs 200"), &tool, 130)
            .contains("run the same command")
    );
    assert!(
        folder
            .run_with(&fuzz("cut", "--seed 5 --runs 200"), &tool, 0)
            .contains("resuming after 70")
    );
    folder.run(&fuzz("parts", "--seed 5 --runs 200 -j2"), 0);
    assert_eq!(
        (counts("parts"), counts("cut")),
        (counts("whole"), counts("whole"))
    );
    assert!(
        folder
            .run_with(&fuzz("parts", "--runs 1"), &["true"], 2)
            .contains("choose another --out")
    );
}

#[test]
fn a_baseline_lets_only_new_problems_fail() {
    let folder = Folder::new();
    folder.write("in/a.w", "segv\n");
    assert!(
        folder
            .run("sort in --out out --baseline known.json", 2)
            .contains("--update-baseline")
    );
    folder.run(
        "sort in --out out --baseline known.json --update-baseline",
        0,
    );
    folder.write("in/b.w", "use x\n");
    folder.run("sort in --out out --baseline known.json", 0);
    folder.write("in/a.w", "mute\n");
    folder.run("sort in --out out --baseline known.json", 1);
    assert_eq!(
        fs::read_dir(folder.path("out/reduced")).unwrap().count(),
        2,
        "the crash's old file is gone"
    );
    folder.run("sort in --out again --baseline out/report.json", 0);
    folder.write("known.json", r#"{"version": 99}"#);
    assert!(
        folder
            .run("sort in --out out --baseline known.json", 2)
            .contains("format version 99")
    );
}

#[test]
fn the_page_keeps_text_as_text() {
    let folder = Folder::new();
    folder.write("in/id:000,src:1.2,op:havoc", "use <script>&\n");
    folder.run("sort in --out out --extension w --reduce-runs 0", 0);
    let page = folder.read("out/report.html");
    assert!(
        page.contains("use &lt;script&gt;&amp;") && !page.contains("<script"),
        "{page}"
    );
    let command = folder.buckets("out")[0]["command"]
        .as_str()
        .unwrap()
        .to_owned();
    let output = Command::new("sh")
        .args(["-c", &command])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("undefined name <script>&"));
}

#[test]
fn mistakes_in_the_command_are_named() {
    let folder = Folder::new();
    folder.write("in/a.w", "a\n");
    fs::create_dir(folder.path("empty")).unwrap();
    assert!(
        folder
            .run_with("sort in --out out", &["./no-such-tool"], 2)
            .contains("cannot run `./no-such-tool`")
    );
    assert!(
        folder
            .run("sort missing --out out", 2)
            .contains("cannot read `missing`")
    );
    assert!(
        folder
            .run("fuzz --seeds empty --out out", 2)
            .contains("no starting tests")
    );
    assert!(
        folder
            .run("sort in --out out --timeout 0", 2)
            .contains("above 0")
    );
    assert!(
        folder
            .run("sort in --out out --memory 1", 2)
            .contains("memory")
    );
    assert!(
        folder
            .run_with("sort in --out out --in-process", &["true"], 2)
            .contains("does not answer as a worker")
    );
}

#[test]
fn help_completions_and_a_closed_pipe() {
    let output =
        |flag| String::from_utf8(Command::new(PROGRAM).arg(flag).output().unwrap().stdout).unwrap();
    assert!(output("--help").contains("Examples:"));
    assert!(output("--completions=zsh").contains("--update-baseline"));

    let folder = Folder::new();
    folder.write("in/a.w", "assert x\n");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder
        .command("sort in --out out", &["sh", PLANTED, "@@"])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn buckets_that_may_hide_problems_are_warned_of() {
    let folder = Folder::new();
    folder.write("in/a.w", program(1, "segv x"));
    folder.write("in/b.w", program(1, "fine"));
    assert!(
        folder
            .run("sort in --out out", 0)
            .contains("prints no stack with SIGSEGV")
    );
    assert!(
        folder
            .run_with("sort in --out out", &["false"], 0)
            .contains("as it does an empty file")
    );
}

#[test]
fn odd_text_in_place_of_a_name_opens_no_bucket() {
    let folder = Folder::new();
    for (number, name) in ["plain", "use", "a\"b", "<b>&", "-x", "é🧪"]
        .iter()
        .enumerate()
    {
        folder.write(&format!("in/{number}.w"), format!("use {name}\n"));
    }
    folder.run("sort in --out out --reduce-runs 0", 0);
    let buckets = folder.buckets("out");
    assert_eq!(
        (buckets.len(), &buckets[0]["count"]),
        (1, &6.into()),
        "{buckets:?}"
    );
}

#[test]
fn new_seeds_are_run_in_an_old_folder() {
    let folder = Folder::new();
    folder.write("seeds/a.w", "mute\n");
    folder.run("fuzz --seeds seeds --out out --runs 1", 0);
    folder.write("seeds/a.w", "segv\n");
    let said = folder.run("fuzz --seeds seeds --out out --runs 1", 0);
    assert!(
        said.contains("SIGSEGV") && said.contains("exit status 3"),
        "{said}"
    );
}

#[test]
fn a_ready_test_finds_the_folders_that_the_command_names() {
    let folder = Folder::new();
    folder.write("in/a", "x\n");
    folder.write("inc/message", "no entry point");
    let script = r#"echo "$1:$(grep -nx x "$1" | cut -d: -f1):1: error: $(cat "${0#-I}/message") in $(basename "$1")" >&2; exit 1"#;
    folder.run_with(
        "sort in --out out --reduce-runs 0",
        &["sh", "-c", script, "-Iinc", "{}"],
        0,
    );
    assert_tests_pass(&folder.path("out/tests"));
}
