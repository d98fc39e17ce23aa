//! How MLIR is read, and what the command line takes over from `mlir-opt`.

use std::ffi::OsStr;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, Command};
use sylvite_verifier::diag::{Sink, Sources, Span};
use sylvite_verifier::ir::{self, ParseOptions, Verified};
use sylvite_verifier::version::Version;

use super::chunks::{Chunks, Meets};
use super::console::{Console, Outcome};

#[derive(clap::Args)]
pub(super) struct Reader {
    /// The release of MLIR that a .mlir file is for [default: 20, with the spellings of 15 too]
    #[arg(long, value_name = "15|20|22", value_parser = release)]
    mlir_version: Option<Version>,
    /// In MLIR, accept the generic ops, types and attributes of any dialect
    #[arg(long)]
    allow_unregistered_dialect: bool,
}

fn release(text: &str) -> Result<Version, &'static str> {
    let mut releases = Version::RELEASES.into_iter();
    let found = releases.find(|version| text.parse() == Ok(version.number()));
    found.ok_or("write 15, 20 or 22")
}

impl Reader {
    pub(super) fn options(&self) -> ParseOptions {
        let mut options = crate::ir::dialect::parse_options();
        options.version = self.mlir_version.unwrap_or_default();
        options.allow_unregistered = self.allow_unregistered_dialect;
        options
    }

    /// Gives `take` the module of each chunk, or none if the chunk is refused.
    pub(super) fn read_chunks(
        &self,
        chunks: &Chunks,
        console: &mut Console<'_>,
        whole: Span,
        mut take: impl FnMut(Option<Verified>, &mut Sink),
    ) -> Outcome {
        let mut options = self.options();
        // Annotations are written for MLIR, which stops at the first error.
        options.first_error_only = chunks.is_verifying();
        let advise = |sources: &Sources, span: Span, meets: &Meets| {
            let suits = |&version: &Version| {
                let mut options = options.clone();
                options.version = version;
                let mut sink = Sink::new();
                ir::read(sources, span, &options, &mut sink);
                meets(sink)
            };
            let number = Version::RELEASES.into_iter().find(suits)?.number();
            Some(format!(
                "the annotations hold in MLIR {number}: give `--mlir-version {number}`"
            ))
        };
        let process = |sources: &mut Sources, span: Span, sink: &mut Sink| {
            take(ir::read(sources, span, &options, sink), sink);
        };
        chunks.for_each_advised(console, whole, process, advise)
    }
}

/// Flags of `mlir-opt` that change nothing in what a test of the parser or verifier looks at.
const HARMLESS: [&str; 9] = [
    "mlir-disable-threading",
    "mlir-print-assume-verified",
    "mlir-print-elementsattrs-with-hex-if-larger",
    "mlir-print-ir-module-scope",
    "mlir-print-op-on-diagnostic",
    "mlir-print-stacktrace-on-diagnostic",
    "mlir-timing-display",
    "verify-each",
    "verify-roundtrip",
];

pub(super) fn with_harmless_flags(command: Command) -> Command {
    command.args(HARMLESS.map(|name| {
        let flag = Arg::new(name).long(name).hide(true);
        flag.num_args(0..=1)
            .require_equals(true)
            .overrides_with(name)
    }))
}

/// Whether it is a long flag with one dash, as `mlir-opt` takes them and RUN lines mostly have them.
pub(super) fn lacks_a_dash(argument: &OsStr, is_opt: bool) -> bool {
    const EVERYWHERE: [&str; 5] = [
        "allow-unregistered-dialect",
        "entry-point-result",
        "mlir-version",
        "split-input-file",
        "verify-diagnostics",
    ];
    let Some(flag) = argument.to_str().and_then(|text| text.strip_prefix('-')) else {
        return false;
    };
    let name = flag.split('=').next().unwrap_or(flag);
    let is_word = name.len() > 1
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && (name.bytes()).all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    // `-oresult` names the output.
    let is_output = name.starts_with('o') && !name.contains('-');
    EVERYWHERE.contains(&name) || is_opt && is_word && !is_output
}

/// What to say of a flag of `opt` that only `mlir-opt` may have.
pub(super) fn advice_for_flag(error: &clap::Error) -> Option<String> {
    let Some(ContextValue::String(flag)) = error.get(ContextKind::InvalidArg) else {
        return None;
    };
    if error.kind() != ErrorKind::UnknownArgument || !flag.starts_with('-') {
        return None;
    }
    let lack = match flag.trim_start_matches('-') {
        "p" | "pass-pipeline" => "runs no pass pipeline".to_owned(),
        name if name.contains("bytecode") => "neither reads nor writes bytecode".to_owned(),
        _ => format!("has no pass or option `{flag}`"),
    };
    let similar = (error.get(ContextKind::SuggestedArg))
        .map_or_else(String::new, |it| format!("  help: did you mean `{it}`?\n"));
    Some(format!(
        "error: `sylvite opt` {lack}\n{similar}  help: `sylvite opt --help` lists its passes\n  \
         help: to check the diagnostics of the real tool, run `sylvite-verify FILE -- mlir-opt {flag} {{}}`\n"
    ))
}
