//! What an image's numbers mean as colours. Pipelines do not see it, and it passes to their outputs.

use png::{ScaledFloat, SourceChromaticities};

use super::Format;

/// Where an ICC profile's header names its colour space.
const ICC_SPACE: std::ops::Range<usize> = 16..20;
/// The gamma that PNG writes for sRGB, in units of 1/100,000, give or take rounding.
const SRGB_GAMMA: std::ops::RangeInclusive<u32> = 45_400..=45_500;

/// With nothing set it is sRGB, as every reader assumes.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct ColorSpace {
    pub(super) icc_profile: Option<Vec<u8>>,
    /// PNG's `gAMA`, `cHRM` and `cICP`, which other formats lack.
    pub(super) gamma: Option<ScaledFloat>,
    pub(super) chromaticities: Option<SourceChromaticities>,
    pub(super) code_points: Option<[u8; 4]>,
}

impl ColorSpace {
    /// That of the first input that has one which fits an image of these extents.
    pub(crate) fn for_output<'a>(
        inputs: impl Iterator<Item = &'a Self>,
        extents: &[usize],
    ) -> Self {
        let is_grey = extents.get(2).is_none_or(|&channels| channels < 3);
        let mut fitting = inputs.map(|input| input.fitted(is_grey));
        fitting
            .find(|space| *space != Self::default())
            .unwrap_or_default()
    }

    fn fitted(&self, is_grey: bool) -> Self {
        let space: &[u8] = if is_grey { b"GRAY" } else { b"RGB " };
        Self {
            icc_profile: self
                .icc_profile
                .clone()
                .filter(|profile| profile.get(ICC_SPACE) == Some(space)),
            ..*self
        }
    }

    /// What a file of this format would lose, if that changes how it is shown.
    pub(crate) fn loss_in(&self, format: Format) -> Option<&'static str> {
        match (format, &self.icc_profile) {
            (Format::Npy | Format::Png, _)
            | (Format::Jpeg | Format::Tiff | Format::WebP, Some(_)) => None,
            (_, Some(_)) => Some("colour profile"),
            _ if self.code_points.is_some() => Some("colour space"),
            _ => self
                .gamma
                .filter(|gamma| !SRGB_GAMMA.contains(&gamma.into_scaled()))
                .map(|_| "gamma"),
        }
    }
}
