//! Judges one run of the tool: what kind of result it is, and its signature.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::sites::Sites;
use super::template::{subwords, template};
use super::tool::{Observation, Tool};
use super::{crash, flaws};
use crate::expect::{Diagnostic, Severity};
use crate::process::Ending;

/// From the most severe to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kind {
    Crash,
    Timeout,
    Silent,
    BadMessage,
    Diagnostic,
}

impl Kind {
    pub(super) const ALL: [Self; 5] = [
        Self::Crash,
        Self::Timeout,
        Self::Silent,
        Self::BadMessage,
        Self::Diagnostic,
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::Timeout => "timeout",
            Self::Silent => "silent",
            Self::BadMessage => "bad-message",
            Self::Diagnostic => "diagnostic",
        }
    }

    /// Whether the tool is at fault.
    pub(super) fn is_problem(self) -> bool {
        self != Self::Diagnostic
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Finding {
    pub kind: Kind,
    pub signature: String,
}

/// Ends the signature of a crash whose frames differ from run to run.
const VARYING: &str = "varying frames";

/// How parsers word their errors. MLIR's verifiers, whose messages start `'name' op`, never do.
static SYNTAX_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let words = "expected|unexpected|unterminated|unbalanced|unclosed|unmatched|stray|missing \
        terminating|custom op|use of (?:value|undeclared SSA)|redefinition of|undefined symbol alias";
    Regex::new(&format!(
        r"^error: (?:{words})\b|(?i)syntax|pars(?:e|ing)\b"
    ))
    .expect("the built-in pattern is valid")
});

impl Finding {
    /// Judged by the function that raised it if that is known, and else by its wording.
    pub(super) fn is_syntax_error(&self, sites: &Sites) -> bool {
        let site = sites.with_signature(&self.signature).first();
        match site.map(|&index| &sites.all[index]) {
            Some(site) => subwords(&site.function).any(|it| it.starts_with("pars") || it == "lex"),
            None => self.kind == Kind::Diagnostic && SYNTAX_ERROR.is_match(&self.signature),
        }
    }

    /// What two crashes of one input have in common.
    pub(super) fn loosened(&self, other: &Finding) -> Finding {
        let own = self
            .signature
            .strip_suffix(VARYING)
            .unwrap_or(&self.signature);
        let breaks =
            [": ", " in "].map(|mark| own.match_indices(mark).map(|(at, it)| at + it.len()));
        let starts = breaks.into_iter().flatten().map(|end| &own[..end]);
        let shared = starts.filter(|start| other.signature.starts_with(start));
        Finding {
            kind: self.kind,
            signature: format!("{}{VARYING}", shared.max().unwrap_or_default()),
        }
    }

    pub(super) fn covers(&self, other: &Finding) -> bool {
        let start = self.signature.strip_suffix(VARYING);
        let start = start.filter(|_| self.kind == Kind::Crash && other.kind == Kind::Crash);
        self == other || start.is_some_and(|start| other.signature.starts_with(start))
    }
}

/// A diagnostic's code, or else its template.
pub(super) fn identity(diagnostic: &Diagnostic) -> String {
    match &diagnostic.code {
        Some(code) => format!("{}[{code}]", diagnostic.severity),
        None => format!("{}: {}", diagnostic.severity, template(&diagnostic.message)),
    }
}

impl Tool {
    /// The wording of the site that raised a diagnostic, or else its identity.
    pub(super) fn signature(&self, diagnostic: &Diagnostic, input: &[u8]) -> String {
        let of_site = self.sites.signature(diagnostic, input);
        of_site.unwrap_or_else(|| identity(diagnostic))
    }

    /// The worst problem of a run or, if it has none, each distinct diagnostic. None if it is accepted.
    /// A run that succeeds after errors gives one finding for each, as any of them may be to blame.
    pub(super) fn findings(&self, observation: &Observation, input: &[u8]) -> Vec<Finding> {
        if let Some(signature) = crash::signature(observation) {
            let kind = Kind::Crash;
            return vec![Finding { kind, signature }];
        }
        if observation.ending == Ending::Exit(0) && errors(observation).next().is_some() {
            let signature = |error| format!("exit status 0 after {}", identity(error));
            return distinct(Kind::Silent, errors(observation).map(signature));
        }
        if let Some((kind, signature)) = problem(observation, input) {
            return vec![Finding { kind, signature }];
        }
        let messages = flaws::primary_messages(&observation.diagnostics);
        distinct(
            Kind::Diagnostic,
            messages.map(|it| self.signature(it, input)),
        )
    }

    /// Whether a run gives one of `wanted`, which may have been found without `--source`.
    pub(super) fn shows_any(
        &self,
        wanted: &[Finding],
        observation: &Observation,
        input: &[u8],
    ) -> bool {
        let mut found = self.findings(observation, input);
        if found.first().is_some_and(|it| it.kind == Kind::Diagnostic) {
            let messages = flaws::primary_messages(&observation.diagnostics);
            found.extend(distinct(Kind::Diagnostic, messages.map(identity)));
        }
        found
            .iter()
            .any(|found| wanted.iter().any(|it| it.covers(found)))
    }
}

/// Whether they are several errors after which the tool succeeded.
pub(super) fn has_suspects(findings: &[Finding]) -> bool {
    findings.len() > 1 && findings[0].kind == Kind::Silent
}

fn distinct(kind: Kind, signatures: impl Iterator<Item = String>) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for signature in signatures {
        let finding = Finding { kind, signature };
        if !findings.contains(&finding) {
            findings.push(finding);
        }
    }
    findings
}

pub(super) fn errors(observation: &Observation) -> impl Iterator<Item = &Diagnostic> {
    let all = observation.diagnostics.iter();
    all.filter(|diagnostic| diagnostic.severity == Severity::Error)
}

fn problem(observation: &Observation, input: &[u8]) -> Option<(Kind, String)> {
    match (observation.ending, errors(observation).next()) {
        (Ending::Timeout, _) => return Some((Kind::Timeout, "timeout".to_owned())),
        (Ending::Exit(status @ 1..), None) if !observation.is_truncated => {
            // The first line may be only a banner, and the last only a pointer to the help.
            let lines = observation
                .output
                .lines()
                .filter(|line| !line.trim().is_empty());
            let mut lines = lines.filter(|_| observation.diagnostics.is_empty());
            let mut ends: Vec<_> = [lines.next(), lines.next_back()]
                .into_iter()
                .flatten()
                .map(template)
                .collect();
            ends.dedup();
            let said: String = ends.iter().map(|line| format!(": {line}")).collect();
            return Some((
                Kind::Silent,
                format!("exit status {status} with no error{said}"),
            ));
        }
        _ => {}
    }
    let signature = if let Some((flaw, diagnostic)) = flaws::first_flaw(observation, input) {
        format!("{flaw}: {}", identity(diagnostic))
    } else if observation.is_truncated {
        "enormous output".to_owned()
    } else {
        format!(
            "debug output: {}",
            template(flaws::debug_line(&observation.output, input)?)
        )
    };
    Some((Kind::BadMessage, signature))
}
