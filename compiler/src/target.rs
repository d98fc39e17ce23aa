//! The machine that code is compiled for: a triple and a set of features.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use sylvite_verifier::diag::closest;
use target_lexicon::{Architecture, OperatingSystem, Triple};

/// A processor family that has a native back end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    X86_64,
    Aarch64,
    Riscv64,
    S390x,
}

macro_rules! features {
    ($($feature:ident $name:literal $family:expr, [$($implied:ident),*];)*) => {
        /// Something optional that a target has, written after a `+`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Feature { $($feature),* }

        impl Feature {
            pub(crate) const ALL: &[Self] = &[$(Self::$feature),*];

            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$feature => $name),* }
            }

            /// The only family that can have it, if it is a processor feature.
            pub(crate) fn family(self) -> Option<Family> {
                match self { $(Self::$feature => $family),* }
            }

            fn implies(self) -> &'static [Self] {
                match self { $(Self::$feature => &[$(Self::$implied),*]),* }
            }
        }
    };
}

// The baselines are x86-64-v2, Armv8.0, RV64GC and z14.
features! {
    Avx "avx" Some(Family::X86_64), [];
    Fma "fma" Some(Family::X86_64), [Avx];
    // This stands for all of x86-64-v3, as every processor with AVX2 has the rest.
    Avx2 "avx2" Some(Family::X86_64), [Fma];
    // And this for x86-64-v4: the F, BW, CD, DQ and VL parts.
    Avx512 "avx512" Some(Family::X86_64), [Avx2];
    Avx512Vbmi "avx512vbmi" Some(Family::X86_64), [Avx512];
    Avx512Vnni "avx512vnni" Some(Family::X86_64), [Avx512];
    Lse "lse" Some(Family::Aarch64), [];
    RiscvVector "v" Some(Family::Riscv64), [];
    Zba "zba" Some(Family::Riscv64), [];
    Zbb "zbb" Some(Family::Riscv64), [];
    Z15 "z15" Some(Family::S390x), [];
    Vector128 "vector128" None, [];
    OpenCl "opencl" None, [];
    Cuda "cuda" None, [];
    Metal "metal" None, [];
    Vulkan "vulkan" None, [];
    WebGpu "webgpu" None, [];
}

/// The machine that code is compiled for.
///
/// It is written as `host` or a Rust-style triple, and then features, each after a `+`:
/// `aarch64-unknown-linux-gnu`, `x86_64-pc-windows-msvc+avx2`, `host+opencl`. A feature written
/// `+no-NAME` is turned off, with all that need it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    triple: Triple,
    features: u32,
}

impl Target {
    /// This machine, with the features of its processor.
    pub fn host() -> Self {
        let bare = Self {
            triple: Triple::host(),
            features: 0,
        };
        detected_features().into_iter().fold(bare, Self::with)
    }

    pub(crate) fn triple(&self) -> &Triple {
        &self.triple
    }

    /// `None` for a processor that only emitted C can reach.
    pub(crate) fn family(&self) -> Option<Family> {
        match self.triple.architecture {
            Architecture::X86_64 => Some(Family::X86_64),
            Architecture::Aarch64(_) => Some(Family::Aarch64),
            Architecture::Riscv64(_) => Some(Family::Riscv64),
            Architecture::S390x => Some(Family::S390x),
            _ => None,
        }
    }

    pub(crate) fn has(&self, feature: Feature) -> bool {
        self.features & (1 << feature as u32) != 0
    }

    /// Adds a feature and those that it needs.
    pub(crate) fn with(mut self, feature: Feature) -> Self {
        self.features |= 1 << feature as u32;
        feature.implies().iter().copied().fold(self, Self::with)
    }

    /// Removes a feature and those that need it.
    pub(crate) fn without(mut self, feature: Feature) -> Self {
        self.features &= !(1 << feature as u32);
        let dependents = Feature::ALL
            .iter()
            .filter(|other| other.implies().contains(&feature));
        dependents.copied().fold(self, Self::without)
    }

    /// The width of the vectors that code is generated for, or 0 without a vector unit.
    pub fn vector_bytes(&self) -> u32 {
        match self.family() {
            Some(Family::Riscv64) if !self.has(Feature::RiscvVector) => 0,
            _ if self.has(Feature::Vector128) => 16,
            _ if self.has(Feature::Avx512) => 64,
            _ if self.has(Feature::Avx2) => 32,
            _ => 16,
        }
    }

    /// How many vectors of that width the code can keep in registers.
    pub fn vector_registers(&self) -> u32 {
        match self.family() {
            Some(Family::X86_64) if self.vector_bytes() < 64 => 16,
            _ => 32,
        }
    }

    /// How many elements of `bytes` each fill a vector: what `lanes(T)` gives in a schedule.
    pub fn lanes(&self, bytes: usize) -> u32 {
        (self.vector_bytes() / bytes as u32).max(1)
    }

    /// Whether a fused multiply-add is one instruction.
    pub(crate) fn has_fused_multiply_add(&self) -> bool {
        self.family() != Some(Family::X86_64) || self.has(Feature::Fma)
    }

    /// Whether this process can run code compiled for the target.
    pub fn runs_here(&self) -> bool {
        let host = Self::host();
        let present = |&feature: &Feature| feature.family().is_none() || host.has(feature);
        self.triple.architecture == host.triple.architecture
            && self.triple.operating_system == host.triple.operating_system
            && self.features().all(|feature| present(&feature))
    }

    pub(crate) fn features(&self) -> impl Iterator<Item = Feature> {
        Feature::ALL
            .iter()
            .copied()
            .filter(|&feature| self.has(feature))
    }
}

#[cfg(target_arch = "x86_64")]
fn detected_features() -> Vec<Feature> {
    macro_rules! all {
        ($($name:tt)*) => { $(std::is_x86_feature_detected!($name))&&* };
    }
    let has_avx512 = all!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl");
    let found = [
        (Feature::Avx, all!("avx")),
        (Feature::Fma, all!("avx" "fma")),
        (
            Feature::Avx2,
            all!("avx2" "fma" "bmi1" "bmi2" "lzcnt" "f16c"),
        ),
        (Feature::Avx512, has_avx512),
        (Feature::Avx512Vbmi, has_avx512 && all!("avx512vbmi")),
        (Feature::Avx512Vnni, has_avx512 && all!("avx512vnni")),
    ];
    found
        .into_iter()
        .filter_map(|(feature, present)| present.then_some(feature))
        .collect()
}

#[cfg(target_arch = "aarch64")]
fn detected_features() -> Vec<Feature> {
    std::arch::is_aarch64_feature_detected!("lse")
        .then_some(Feature::Lse)
        .into_iter()
        .collect()
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn detected_features() -> Vec<Feature> {
    Vec::new()
}

impl Default for Target {
    fn default() -> Self {
        Self::host()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.triple)?;
        let implied = |feature| {
            self.features()
                .any(|other| other.implies().contains(&feature))
        };
        let mut written = self.features().filter(|&feature| !implied(feature));
        written.try_for_each(|feature| write!(f, "+{}", feature.name()))
    }
}

/// Why some text is not a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetError {
    /// The bytes of the text that are at fault.
    pub(crate) at: Range<usize>,
    pub(crate) message: String,
    pub(crate) help: String,
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.message, self.help)
    }
}

impl std::error::Error for TargetError {}

impl FromStr for Target {
    type Err = TargetError;

    fn from_str(text: &str) -> Result<Self, TargetError> {
        let mut words = text.split('+');
        let machine = words.next().unwrap_or_default();
        let mut target = parse_machine(machine, words.clone().next())?;
        let mut start = machine.len() + 1;
        let mut removed = Vec::new();
        let mut added = Vec::new();
        for word in words {
            let at = start..start + word.len();
            start = at.end + 1;
            let negated = word.strip_prefix("no-");
            let feature = parse_feature(&target, negated.unwrap_or(word), at.clone())?;
            if negated.is_some() {
                target = target.without(feature);
                removed.push(feature);
            } else {
                target = target.with(feature);
                added.push(feature);
            }
            let lost = added
                .iter()
                .find(|&&feature| !target.has(feature))
                .map(|lost| lost.name().to_owned());
            let back = removed.iter().find(|&&feature| target.has(feature));
            if let Some(other) = lost.or(back.map(|back| format!("no-{}", back.name()))) {
                let message = format!("`{word}` contradicts `{other}`");
                return Err(TargetError {
                    at,
                    message,
                    help: "keep one of them".into(),
                });
            }
        }
        Ok(target)
    }
}

fn parse_machine(word: &str, first_feature: Option<&str>) -> Result<Target, TargetError> {
    if word == "host" {
        return Ok(Target::host());
    }
    let error = |message: String, help: String| TargetError {
        at: 0..word.len(),
        message,
        help,
    };
    let usual = || "write `host` or a triple such as `aarch64-unknown-linux-gnu`".to_owned();
    if word.is_empty() || Feature::ALL.iter().any(|feature| feature.name() == word) {
        let help = format!(
            "features come after a machine, as in `host+{}`",
            if word.is_empty() {
                first_feature.unwrap_or("opencl")
            } else {
                word
            }
        );
        return Err(error("the target names no machine".into(), help));
    }
    let triple = Triple::from_str(word).map_err(|cause| {
        let whole = error(format!("`{word}` is not a target ({cause})"), usual());
        misspelt_part(word).map_or(whole.clone(), |(at, meant)| TargetError {
            at,
            help: format!("did you mean `{meant}`?"),
            ..whole
        })
    })?;
    if triple.architecture == Architecture::Unknown {
        return Err(error(format!("`{word}` names no architecture"), usual()));
    }
    if triple.operating_system == OperatingSystem::Unknown && !word.contains('-') {
        return Err(error(
            format!("`{word}` names no operating system"),
            usual(),
        ));
    }
    Ok(Target {
        triple,
        features: 0,
    })
}

/// The first part of a triple that is nearly one of the usual words, and that word.
fn misspelt_part(triple: &str) -> Option<(Range<usize>, &'static str)> {
    const USUAL: &str = "host x86_64 aarch64 riscv64gc s390x unknown apple pc linux darwin windows freebsd none gnu musl msvc elf";
    let mut start = 0;
    triple.split('-').find_map(|part| {
        let at = start..start + part.len();
        start = at.end + 1;
        let is_usual = USUAL.split(' ').any(|usual| usual == part);
        Some((at, closest(part, USUAL.split(' ')).filter(|_| !is_usual)?))
    })
}

fn parse_feature(target: &Target, name: &str, at: Range<usize>) -> Result<Feature, TargetError> {
    let fits = |feature: &&Feature| {
        feature
            .family()
            .is_none_or(|family| target.family() == Some(family))
    };
    let available = || Feature::ALL.iter().filter(fits);
    available()
        .copied()
        .find(|feature| feature.name() == name)
        .ok_or_else(|| {
            let names: Vec<_> = available().map(|feature| feature.name()).collect();
            TargetError {
                at,
                message: format!("{} has no feature `{name}`", target.triple.architecture),
                help: format!(
                    "{}its features are {}",
                    closest(name, names.iter().copied())
                        .map_or_else(String::new, |meant| format!("did you mean `{meant}`? ")),
                    names.join(", ")
                ),
            }
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Target {
        text.parse().unwrap()
    }

    #[test]
    fn features_set_the_vector_width() {
        let widths = [
            ("x86_64-unknown-linux-gnu", 16),
            ("x86_64-unknown-linux-gnu+avx2", 32),
            ("x86_64-unknown-linux-gnu+avx512vbmi+avx512vnni", 64),
            ("x86_64-unknown-linux-gnu+avx2+vector128", 16),
            ("riscv64gc-unknown-linux-gnu", 0),
            ("riscv64gc-unknown-linux-gnu+v", 16),
            ("aarch64-apple-darwin+metal", 16),
        ];
        for (text, bytes) in widths {
            assert_eq!(parse(text).vector_bytes(), bytes, "{text}");
            assert_eq!(parse(text).to_string(), text);
        }
        assert_eq!(parse("riscv64gc-unknown-linux-gnu").lanes(4), 1);
    }

    #[test]
    fn the_host_runs_its_own_code_only() {
        assert!(parse("host+opencl").runs_here());
        assert!(!parse("mips-unknown-linux-gnu").runs_here());
    }

    #[test]
    fn errors_point_at_the_word() {
        let wrong = [
            ("host+opencl+turbo", "turbo"),
            ("aarch64-apple-darwin+avx2", "avx2"),
            ("x86_64-apple-darwin+avx2+no-avx", "no-avx"),
            ("x86_64-apple-darwin+no-fma+avx2", "avx2"),
            ("cuda", "cuda"),
            ("x86_64-unknown-linxu-gnu", "linxu"),
            ("vax-dec-vms+cuda", "vax-dec-vms"),
        ];
        for (text, word) in wrong {
            assert_eq!(&text[text.parse::<Target>().unwrap_err().at], word);
        }
    }
}
