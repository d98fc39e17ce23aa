//! The releases of MLIR whose text can be read and printed.

use std::fmt::{self, Display};

/// Selects syntax, rules, wording, the order of checks and the printed form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Version {
    /// MLIR 20, together with the spellings and ops of MLIR 15 that do not conflict with it.
    #[default]
    Mixed,
    /// MLIR 15.
    Mlir15,
    /// MLIR 20.
    Mlir20,
    /// MLIR 22.
    Mlir22,
}

impl Version {
    pub(crate) const COUNT: usize = 4;
    /// Those that stand for one release, newest first.
    pub const RELEASES: [Self; 3] = [Self::Mlir22, Self::Mlir20, Self::Mlir15];

    /// The number of the release whose forms it prints.
    pub fn number(self) -> u32 {
        match self {
            Self::Mlir15 => 15,
            Self::Mixed | Self::Mlir20 => 20,
            Self::Mlir22 => 22,
        }
    }

    /// A line of help for something that this version accepts.
    pub(crate) fn advice(self) -> String {
        let number = self.number();
        format!("MLIR {number} accepts this: give `--mlir-version {number}`")
    }
}

/// The versions that have an op, a field, a format or a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Versions(u8);

/// Every version.
pub const ALWAYS: Versions = UNTIL_15.and(SINCE_20);
/// What MLIR dropped after 15.
pub const UNTIL_15: Versions = Versions::only(Version::Mlir15);
/// What MLIR dropped after 15, and the default version still reads.
pub const LEGACY: Versions = UNTIL_15.and(Versions::only(Version::Mixed));
/// What MLIR gained after 15 and dropped after 20.
pub const ONLY_20: Versions = Versions::only(Version::Mlir20).and(Versions::only(Version::Mixed));
/// What MLIR dropped after 20.
pub const UNTIL_20: Versions = UNTIL_15.and(ONLY_20);
/// What MLIR gained after 15.
pub const SINCE_20: Versions = ONLY_20.and(SINCE_22);
/// What MLIR gained after 20.
pub const SINCE_22: Versions = Versions::only(Version::Mlir22);

impl Versions {
    /// Just this one.
    pub const fn only(version: Version) -> Self {
        Self(1 << version as u8)
    }

    /// These and the others.
    pub const fn and(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    /// Whether `version` is one of them.
    #[inline]
    pub const fn contains(self, version: Version) -> bool {
        self.0 & Self::only(version).0 != 0
    }

    /// The newest release among them.
    pub(crate) fn newest(self) -> Option<Version> {
        Version::RELEASES
            .into_iter()
            .find(|&version| self.contains(version))
    }
}

/// Such as `15, 20`.
impl Display for Versions {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let releases = Version::RELEASES.into_iter().rev();
        let numbers: Vec<_> = releases
            .filter(|&version| self.contains(version))
            .map(|version| version.number().to_string())
            .collect();
        formatter.write_str(&numbers.join(", "))
    }
}
