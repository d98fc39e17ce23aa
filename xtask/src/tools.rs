//! Finds the real tools that we compare with, and builds our own.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};

/// The root of the workspace.
pub fn root() -> &'static Path {
    let manifest_folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    manifest_folder.parent().unwrap_or(manifest_folder)
}

/// Where `scripts/install-peers.sh` installs: `$PEERS`, or `~/.cache/sylvite-peers`.
pub fn peers_folder() -> PathBuf {
    let default = || {
        env::home_dir()
            .unwrap_or_default()
            .join(".cache/sylvite-peers")
    };
    env::var_os("PEERS").map_or_else(default, PathBuf::from)
}

/// The real tool called `name`, from the peers' `bin` folder or else from `PATH`.
pub fn peer(name: &str) -> Result<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    std::iter::once(peers_folder().join("bin"))
        .chain(env::split_paths(&path))
        .map(|folder| folder.join(name))
        .find(|program| program.is_file())
        .with_context(|| format!("`{name}` is not installed; run scripts/install-peers.sh"))
}

/// The cargo that started us, set to run in the workspace.
pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root());
    command
}

/// Builds the program `binary` with optimisations, for timing.
pub fn release_binary(binary: &str) -> Result<PathBuf> {
    build(binary, &["--release", "--bin", binary])
}

/// Builds the program `binary` quickly, for when only its results matter.
pub fn dev_binary(binary: &str) -> Result<PathBuf> {
    build(binary, &["--bin", binary])
}

/// The compiler: the program that `SYLVITE` names, such as an installed one, or else a quick build.
pub fn sylvite() -> Result<PathBuf> {
    env::var_os("SYLVITE").map_or_else(|| dev_binary("sylvite"), |path| Ok(path.into()))
}

/// Runs `cargo build` with `arguments`, and gives the path of the program `binary`.
///
/// It selects the whole workspace, as `cargo test` does. One package alone would turn on other
/// features, and so build the dependencies again.
pub fn build(binary: &str, arguments: &[&str]) -> Result<PathBuf> {
    let mut command = cargo();
    command.args([
        "build",
        "--workspace",
        "--message-format=json-render-diagnostics",
    ]);
    let output = succeed(command.args(arguments).stderr(Stdio::inherit()))?;
    let records =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    records
        .flatten()
        .filter(|record| record["target"]["name"] == binary)
        .find_map(|record| record["executable"].as_str().map(PathBuf::from))
        .with_context(|| format!("cargo built no program `{binary}`"))
}

/// Runs `command` to its end, and fails with its error output unless it succeeds.
pub fn succeed(command: &mut Command) -> Result<Output> {
    let output = command
        .output()
        .with_context(|| format!("cannot start {command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{command:?} ended with {}\n{errors}",
        output.status
    );
    Ok(output)
}
