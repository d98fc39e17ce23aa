//! `sylvite-lit` and `sylvite-verify`, run as users run them.

mod bless;
mod clang_syntax;
mod googletest;
mod killed;
mod lint;
mod lit;
mod reports;
mod rustc_syntax;
mod update;
mod verify;
mod watch;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// A temporary folder of files, with spaces, an accent and shell syntax in its path.
struct Project(tempfile::TempDir);

/// What a program printed on both streams, and its exit status.
struct Run {
    status: Option<i32>,
    text: String,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Project(
            tempfile::Builder::new()
                .prefix("my café's %s (1) ")
                .tempdir()
                .unwrap(),
        );
        for (name, text) in files {
            let path = project.path(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        project
    }

    /// A suite called `s`, whose tests end in `.t`.
    fn suite(settings: &str, files: &[(&str, &str)]) -> Self {
        let config = format!("name = 's'\nsuffixes = ['.t']\n{settings}");
        Project::new(&[&[("lit.toml", config.as_str())], files].concat())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env("NO_COLOR", "1");
        command
    }

    fn lit_command(&self, arguments: &str) -> Command {
        self.command(
            env!("CARGO_BIN_EXE_sylvite-lit"),
            &format!("--builtin-tools {arguments}"),
        )
    }

    fn lit(&self, arguments: &str) -> Run {
        Run::of(&mut self.lit_command(arguments))
    }

    fn verify(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(env!("CARGO_BIN_EXE_sylvite-verify"), arguments))
    }
}

impl Run {
    fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        Run {
            status: output.status.code(),
            text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        }
    }

    #[track_caller]
    fn gives(&self, status: i32, phrases: &[&str]) -> &Self {
        assert_eq!(self.status, Some(status), "{}", self.text);
        for phrase in phrases {
            assert!(
                self.text.contains(phrase),
                "no `{phrase}` in:\n{}",
                self.text
            );
        }
        self
    }

    #[track_caller]
    fn lacks(&self, phrase: &str) -> &Self {
        assert!(!self.text.contains(phrase), "`{phrase}` in:\n{}", self.text);
        self
    }
}

/// A compiler in `sh`, which objects to each `bad_WORD` at the start of a line.
const TOY: (&str, &str) = (
    "toy",
    r#"grep -n '^[^a-z]*bad_' "$1" | sed 's/^\([0-9]*\):[^a-z]*bad_\([a-z]*\).*/\1:1: error: cannot use \2 here/' |
while read -r line; do printf '%s:%s\n' "$1" "$line" >&2; done"#,
);
