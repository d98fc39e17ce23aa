//! sylvite-filecheck as its users see it.

mod bless;
mod command_line;
mod directives;
mod messages;
mod warnings;

use std::ffi::OsString;

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Outcome {
    /// The lines of the check file that messages of this severity name.
    fn lines_with(&self, severity: &str) -> Vec<usize> {
        let messages = self
            .stderr
            .lines()
            .filter(|line| line.contains(&format!(": {severity}: ")));
        messages
            .filter_map(|line| line.strip_prefix("test:")?.split(':').next()?.parse().ok())
            .collect()
    }

    #[track_caller]
    fn assert_says(&self, text: &str) {
        assert!(
            self.stderr.contains(text),
            "no {text:?} in:\n{}",
            self.stderr
        );
    }
}

fn check_with_options(
    check: &[u8],
    input: &[u8],
    flags: &[&str],
    options: Option<&str>,
) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("test"), check).unwrap();
    run_in(folder.path(), input, flags, options)
}

/// Runs FileCheck on the file `test` in `folder`.
fn run_in(
    folder: &std::path::Path,
    mut input: &[u8],
    flags: &[&str],
    options: Option<&str>,
) -> Outcome {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let args = [&["test"], flags].concat();
    let env = |name: &str| {
        options
            .filter(|_| name == "FILECHECK_OPTS")
            .map(OsString::from)
    };
    let status =
        sylvite_filecheck::check::run(&args, folder, &env, &mut input, &mut stdout, &mut stderr);
    Outcome {
        status,
        stdout: String::from_utf8(stdout).unwrap(),
        stderr: String::from_utf8(stderr).unwrap(),
    }
}

fn check(check: impl AsRef<[u8]>, input: impl AsRef<[u8]>, flags: &[&str]) -> Outcome {
    check_with_options(check.as_ref(), input.as_ref(), flags, None)
}
