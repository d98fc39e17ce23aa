//! Blesses the annotations of a tool that checks them itself, and cannot rewrite them.
//!
//! `mlir-opt a.mlir --cse --verify-diagnostics` becomes
//! `sylvite-verify --bless a.mlir -- mlir-opt {} --cse`.

/// The call of `sylvite-verify` that blesses what `command` checks, if it checks the test's own file.
pub(super) fn blessing(command: &[String], is_test: impl Fn(&str) -> bool) -> Option<Vec<String>> {
    let file = command.iter().skip(1).find(|word| is_test(word))?;
    let is_clang = command.iter().any(|it| it == "-cc1" || it == "-Xclang");
    let mut options = Vec::new();
    let mut tool = Vec::new();
    let mut verifies = false;
    for word in command {
        let (flag, value) = word.split_once('=').unwrap_or((word, ""));
        match flag.strip_prefix('-').map(|it| it.trim_start_matches('-')) {
            Some("verify-diagnostics") => {
                verifies = true;
                options.extend((value == "only-expected").then(|| "--only-expected".to_owned()));
            }
            Some("split-input-file") => options.push(format!("--{}", word.trim_start_matches('-'))),
            // `sylvite-verify` takes clang's flags out of the command itself.
            Some("verify") if is_clang => {
                verifies = true;
                options.push("--syntax=clang".to_owned());
                tool.push(word.clone());
            }
            _ if word == file => tool.push("{}".to_owned()),
            _ => tool.push(word.clone()),
        }
    }
    let start = ["sylvite-verify", "--bless", file].map(str::to_owned);
    verifies.then(|| [&start[..], &options, &["--".to_owned()], &tool].concat())
}
