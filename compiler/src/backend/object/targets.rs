//! The targets of one build, as written after `--target`.

use sylvite_verifier::diag::{Reported, Sink, Span};
use target_lexicon::{BinaryFormat, PointerWidth};

use super::diagnostics::{BadTarget, BadVariants, NoObjectFormat};
use super::processor;
use crate::abi::Interface;
use crate::backend::diagnostics::NoBackEnd;
use crate::target::Family;
use crate::target::Target;

/// At least one target, each with the place where it is written.
pub(crate) struct Targets(pub Vec<(Target, Span)>);

impl Targets {
    /// Reads targets that are separated by commas.
    pub(crate) fn parse(list: &str, written: Span, sink: &mut Sink) -> Result<Self, Reported> {
        let mut start = 0;
        let targets = list.split(',').map(|text| {
            let span = written.slice(start..start + text.len());
            start += text.len() + 1;
            let target = text.parse::<Target>().map_err(|error| {
                sink.report(BadTarget {
                    at: span.slice(error.at),
                    problem: error.message,
                    advice: error.help,
                })
            });
            Ok((target?, span))
        });
        targets.collect::<Result<_, _>>().map(Self)
    }

    /// The target of anything but an object, which alone can hold several.
    pub(crate) fn only(mut self, sink: &mut Sink) -> Result<Target, Reported> {
        if let [(_, other), (_, at), ..] = self.0[..] {
            let (problem, advice) = (
                "only an object can hold them".to_owned(),
                "build once for each target",
            );
            return Err(sink.report(BadVariants {
                at,
                other,
                problem,
                advice,
            }));
        }
        Ok(self.0.remove(0).0)
    }

    /// Variants share one C function, which `lanes` in a signature could prevent.
    pub(crate) fn check_same_signature(
        &self,
        first: &Interface,
        later: &Interface,
        sink: &mut Sink,
    ) -> Result<(), Reported> {
        if first.summary == later.summary {
            return Ok(());
        }
        let (problem, advice) = (
            "they give the pipeline different signatures".to_owned(),
            "use `lanes` only in schedules",
        );
        Err(sink.report(BadVariants {
            at: later.span,
            other: self.0[0].1,
            problem,
            advice,
        }))
    }

    pub(crate) fn check_for_object(&self, sink: &mut Sink) -> Result<(), Reported> {
        let (target, at) = &self.0[0];
        let triple = target.triple();
        let Some(family) = target
            .family()
            .filter(|_| triple.pointer_width() == Ok(PointerWidth::U64))
        else {
            return Err(sink.report(NoBackEnd {
                at: *at,
                target: target.to_string(),
            }));
        };
        let (formats, systems): (&[_], _) = match family {
            Family::X86_64 => (
                &[BinaryFormat::Elf, BinaryFormat::Macho, BinaryFormat::Coff],
                "Linux and other ELF systems, macOS and Windows",
            ),
            Family::Aarch64 => (
                &[BinaryFormat::Elf, BinaryFormat::Macho],
                "Linux and other ELF systems, and Apple's",
            ),
            Family::Riscv64 | Family::S390x => {
                (&[BinaryFormat::Elf], "Linux and other ELF systems")
            }
        };
        if !formats.contains(&triple.binary_format) {
            let (architecture, system) = (
                triple.architecture.to_string(),
                triple.operating_system.to_string(),
            );
            return Err(sink.report(NoObjectFormat {
                at: *at,
                architecture,
                system,
                systems,
            }));
        }
        for (position, (later, at)) in self.0.iter().enumerate() {
            for (earlier, other) in &self.0[..position] {
                if let Some((problem, advice)) = conflict(earlier, later) {
                    return Err(sink.report(BadVariants {
                        at: *at,
                        other: *other,
                        problem,
                        advice,
                    }));
                }
            }
        }
        Ok(())
    }

    /// The machine with no features, on which the code that picks a variant runs.
    pub(super) fn baseline(&self) -> Target {
        let first = &self.0[0].0;
        first.features().fold(first.clone(), Target::without)
    }
}

/// Why `later` cannot be the fallback of `earlier`.
fn conflict(earlier: &Target, later: &Target) -> Option<(String, &'static str)> {
    const ONLY_FEATURES: &str =
        "variants may differ only in processor features; make a separate object for each machine";
    if earlier.triple() != later.triple() {
        return Some((
            format!(
                "one is for `{}` and the other for `{}`",
                earlier.triple(),
                later.triple()
            ),
            ONLY_FEATURES,
        ));
    }
    let mut differing = earlier
        .features()
        .chain(later.features())
        .filter(|feature| earlier.has(*feature) != later.has(*feature));
    match differing.find(|feature| !processor::is_detectable(earlier, *feature)) {
        Some(feature) if feature.family().is_none() => {
            Some((format!("only one has `{}`", feature.name()), ONLY_FEATURES))
        }
        Some(feature) => Some((
            format!("`{}` cannot be detected on this system", feature.name()),
            "give it to every variant, or to none",
        )),
        None if earlier.features().all(|feature| later.has(feature)) => Some((
            "the later one would never run".to_owned(),
            "the first that the processor can run is used, so list the most demanding first",
        )),
        None => None,
    }
}
