//! The compiler as a tool of lit, which also records the diagnostics that tests expect.

use std::fs::File;
use std::io::{self, Write};

use sylvite_filecheck::lit::{Call, Tool};

/// Names the file that gets a line `CODE<tab>test` for each diagnostic that a test expects.
const LOG_VARIABLE: &str = "SYLVITE_EXPECTED_LOG";

/// `sylvite`, for RUN lines.
pub const SYLVITE: Tool = Tool::new("sylvite", run).with_update(bless);

fn is_verify_flag(argument: &String) -> bool {
    argument == "--verify-diagnostics" || argument == "--verify-diagnostics=all"
}

fn bless(arguments: &[String]) -> Option<Vec<String>> {
    let verifies = arguments
        .iter()
        .any(|argument| argument.starts_with("--verify-diagnostics"));
    verifies.then(|| [arguments, &["--bless".to_owned()]].concat())
}

fn run(call: Call<'_>) -> i32 {
    let log = call
        .environment
        .get(LOG_VARIABLE)
        .filter(|_| call.arguments.iter().any(is_verify_flag));
    let Some(log) = log else {
        return sylvite::cli::run(
            call.arguments,
            call.folder,
            call.stdin,
            call.stdout,
            call.stderr,
        );
    };
    let mut input = Vec::new();
    call.stdin
        .read_to_end(&mut input)
        .expect("the runner's streams can be read");
    let status = sylvite::cli::run(
        call.arguments,
        call.folder,
        &mut &input[..],
        call.stdout,
        call.stderr,
    );
    if status == 0 {
        record(&call, &input, log).expect("the log can be written");
    }
    status
}

/// The annotations matched the diagnostics one to one, so each diagnostic is an expected one.
/// The same call without the flag lists them.
fn record(call: &Call<'_>, mut input: &[u8], log: &str) -> io::Result<()> {
    let arguments = call
        .arguments
        .iter()
        .filter(|argument| !is_verify_flag(argument));
    let arguments: Vec<_> = arguments
        .map(String::as_str)
        .chain(["--error-format=json"])
        .collect();
    let mut errors = Vec::new();
    sylvite::cli::run(
        &arguments,
        call.folder,
        &mut input,
        &mut io::sink(),
        &mut errors,
    );
    let test = call
        .environment
        .get("LIT_CURRENT_TESTCASE")
        .map_or("", String::as_str);
    let diagnostics =
        serde_json::Deserializer::from_slice(&errors).into_iter::<serde_json::Value>();
    let lines = diagnostics
        .map_while(Result::ok)
        .filter_map(|it| Some(format!("{}\t{test}\n", it["code"].as_str()?)));
    File::options()
        .append(true)
        .open(log)?
        .write_all(lines.collect::<String>().as_bytes())
}
