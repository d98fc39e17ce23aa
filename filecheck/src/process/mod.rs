//! Runs other programs so that they, and all that they started, end on a timeout or when we do.

mod groups;
mod system;
mod watchdog;

use std::io::{self, PipeReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

pub(crate) use groups::{Groups, Supervisor, interruption, temporary_folder};
pub(crate) use system::Restrictions;
pub(crate) use watchdog::Scratch;

/// How a program ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Exit(i32),
    Signal(i32),
    Timeout,
}

impl Ending {
    pub(crate) const SUCCESS: Ending = Ending::Exit(0);
}

impl From<ExitStatus> for Ending {
    fn from(status: ExitStatus) -> Self {
        status
            .signal()
            .map_or(Ending::Exit(status.code().unwrap_or(1)), Ending::Signal)
    }
}

/// What a program may use.
#[derive(Clone, Debug)]
pub(crate) struct Limits {
    pub(crate) time: Option<Duration>,
    /// Address space, in bytes.
    pub(crate) memory: Option<u64>,
    /// How many bytes of each output stream are kept.
    pub(crate) output: usize,
}

/// What was kept of an output stream.
#[derive(Clone, Debug, Default)]
pub(crate) struct Captured {
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_truncated: bool,
}

impl Captured {
    pub(crate) fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Finished {
    pub(crate) ending: Ending,
    pub(crate) stdout: Captured,
    pub(crate) stderr: Captured,
}

/// Runs `command` to its end in a process group of its own. The error is that of starting it.
///
/// A program that uses this starts a [`Supervisor`] first, and checks [`interruption`] after.
pub(crate) fn run(mut command: Command, stdin: Stdio, limits: &Limits) -> io::Result<Finished> {
    let deadline = limits
        .time
        .and_then(|time| Instant::now().checked_add(time));
    let (stdout, stdout_writer) = io::pipe()?;
    let (stderr, stderr_writer) = io::pipe()?;
    command
        .stdin(stdin)
        .stdout(stdout_writer)
        .stderr(stderr_writer);
    Restrictions::memory(limits.memory).impose_on(&mut command);
    let groups = Groups::new();
    let leader = groups.spawn(command)?;
    let mut captured = drain(vec![stdout, stderr], limits.output, deadline)?;
    let ending = wait_until(leader, deadline)?;
    let stderr = captured.remove(1);
    let stdout = captured.remove(0);
    Ok(Finished {
        ending,
        stdout,
        stderr,
    })
}

/// Waits for a process that [`Groups::spawn`] started.
pub(crate) fn wait_until(leader: u32, deadline: Option<Instant>) -> io::Result<Ending> {
    let mut pause = Duration::from_micros(20);
    loop {
        if let Some(ending) = system::ending(leader, deadline.is_none())? {
            return Ok(ending);
        }
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Ok(Ending::Timeout);
        }
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(20));
    }
}

/// Reads all of `pipes` until they close or the deadline passes, keeping `limit` bytes of each.
pub(crate) fn drain(
    pipes: Vec<PipeReader>,
    limit: usize,
    deadline: Option<Instant>,
) -> io::Result<Vec<Captured>> {
    let mut captured = vec![Captured::default(); pipes.len()];
    let mut pipes: Vec<_> = pipes.into_iter().map(Some).collect();
    let mut buffer = [0; 16 << 10];
    while pipes.iter().any(Option::is_some) {
        let remaining = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if remaining == Some(Duration::ZERO) {
            break;
        }
        for index in system::readable(&pipes, remaining)? {
            let Some(pipe) = &mut pipes[index] else {
                continue;
            };
            let length = pipe.read(&mut buffer)?;
            if length == 0 {
                pipes[index] = None;
            }
            let kept = length.min(limit - captured[index].bytes.len());
            captured[index].bytes.extend_from_slice(&buffer[..kept]);
            captured[index].is_truncated |= kept < length;
        }
    }
    Ok(captured)
}

/// Reads a time from the command line.
pub(crate) fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&seconds| seconds >= 0.0)
        .ok_or("expected a number of seconds")
}

/// A limit in seconds, where zero means none.
pub(crate) fn time_limit(seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds)
        .ok()
        .filter(|limit| !limit.is_zero())
}

/// A signal as people know it, such as `SIGSEGV`.
pub(crate) fn signal_name(signal: i32) -> String {
    let name = signal_hook::low_level::signal_name(signal);
    name.map_or_else(|| format!("signal {signal}"), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, time: Duration) -> Finished {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        run(
            command,
            Stdio::null(),
            &Limits {
                time: Some(time),
                memory: None,
                output: 4,
            },
        )
        .unwrap()
    }

    #[test]
    fn endings_and_capped_output_are_reported() {
        let long = Duration::from_secs(60);
        let finished = shell("echo 123456; echo e >&2; exit 3", long);
        assert_eq!(finished.ending, Ending::Exit(3));
        assert_eq!(
            (&*finished.stdout.text(), finished.stdout.is_truncated),
            ("1234", true)
        );
        assert_eq!(
            (&*finished.stderr.text(), finished.stderr.is_truncated),
            ("e\n", false)
        );
        assert_eq!(shell("kill -9 $$", long).ending, Ending::Signal(9));
        let short = Duration::from_millis(50);
        assert_eq!(shell("sleep 60", short).ending, Ending::Timeout);
        assert_eq!(
            shell("exec sleep 60 >&- 2>&-", short).ending,
            Ending::Timeout
        );
    }
}
