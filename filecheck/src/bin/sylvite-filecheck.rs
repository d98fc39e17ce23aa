//! The `sylvite-filecheck` program.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use anstream::{AutoStream, ColorChoice};

fn main() {
    let wants_color = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
    let default_flag = wants_color.then(|| OsString::from("--color"));
    let args: Vec<OsString> = default_flag
        .into_iter()
        .chain(std::env::args_os().skip(1))
        .collect();
    let status = sylvite_filecheck::check::run(
        &args,
        Path::new(""),
        &|name| std::env::var_os(name),
        &mut io::stdin().lock(),
        &mut io::stdout().lock(),
        &mut io::stderr().lock(),
    );
    std::process::exit(status);
}
