//! Runs a test's commands in bash, for suites that ask for the external shell.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{OUTPUT_LIMIT, Shell, Transcript, log, quote};
use crate::files::cannot;
use crate::lit::pattern::Pattern;
use crate::lit::substitute::RunLine;
use crate::process::{self, Captured, Ending};

impl Shell<'_> {
    /// Writes `lines` to the file `script` and runs that, under the command `wrapper` if any.
    pub(crate) fn run_external(
        self,
        lines: &[RunLine],
        script: &Path,
        wrapper: &[String],
    ) -> Result<Transcript, String> {
        let search_path = self.environment.get("PATH").map_or("", String::as_str);
        let bash = self.toolbox.find("bash", &self.folder, search_path);
        let bash = bash.map_or("bash".to_owned(), |path| {
            path.to_string_lossy().into_owned()
        });
        std::fs::write(script, self.script_text(lines)?).map_err(cannot("write", script))?;
        let script = script.to_string_lossy().into_owned();
        self.run_program(&[wrapper, &[bash, script]].concat())
    }

    /// Runs one program, with no shell around it.
    pub(crate) fn run_program(self, words: &[String]) -> Result<Transcript, String> {
        let (ending, captured) = self.capture(words, false)?;
        let stdout = captured[0].text();
        let stderr = captured[1].text();
        let mut numbers = stderr
            .lines()
            .filter_map(|line| line.strip_prefix("# RUN: at line "));
        let line = numbers.next_back().and_then(|number| number.parse().ok());
        let output = log::transcript(ending, &stdout, &stderr);
        Ok(self.into_transcript(ending, line, output))
    }

    /// Runs one program, and gives what it printed on both streams, in order.
    pub(crate) fn run_merged(self, words: &[String]) -> Result<(Ending, String), String> {
        let (ending, captured) = self.capture(words, true)?;
        Ok((ending, captured[0].text().into_owned()))
    }

    fn capture(
        &self,
        words: &[String],
        is_merged: bool,
    ) -> Result<(Ending, Vec<Captured>), String> {
        let run = || {
            let (stdout, stdout_writer) = io::pipe()?;
            let (stderr, mut stderr_writer) = io::pipe()?;
            if is_merged {
                stderr_writer = stdout_writer.try_clone()?;
            }
            let mut command = Command::new(&words[0]);
            command
                .args(&words[1..])
                .current_dir(&self.folder)
                .env_clear()
                .envs(&self.environment)
                .stdin(Stdio::null())
                .stdout(stdout_writer)
                .stderr(stderr_writer);
            let leader = self.groups.spawn(command)?;
            let captured = process::drain(vec![stdout, stderr], OUTPUT_LIMIT, None)?;
            Ok((process::wait_until(leader, None)?, captured))
        };
        run().map_err(cannot("start", Path::new(&words[0])))
    }

    fn script_text(&self, lines: &[RunLine]) -> Result<String, String> {
        let read_file = Pattern::new("%{readfile:([^}]*)}");
        let mut script = String::from(if self.pipefail {
            "set -o pipefail\n"
        } else {
            ""
        });
        for run in lines.iter().filter(|run| !run.command.is_empty()) {
            let command = read_file.replace(&run.command, r"$(cat \1)")?;
            let heading = format!("# {}\n{command}", log::origin(run));
            script += &format!(
                "printf '%s\\n' {} >&2\n{{ {command}\n}} || exit\n",
                quote(&heading)
            );
            // The failure of `$(cat ...)` is lost. The line itself may write the file.
            for opened in run.command.split("%{readfile:").skip(1) {
                let file = opened.split('}').next().unwrap_or_default();
                script += &format!("test -e {file} || exit\n");
            }
        }
        Ok(script)
    }
}
