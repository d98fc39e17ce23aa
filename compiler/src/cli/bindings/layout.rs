//! Where the channels of an array are: by `--layout`, and by what the pipeline declares.

use crate::invocation::{ArraySignature, Size};
use crate::pipeline::{Buffer, Stride};

/// The permutations from `[width, height, channels]` to `[channels, width, height]`, and back.
pub(super) const CHANNELS_FIRST: [usize; 3] = [2, 0, 1];
pub(super) const CHANNELS_LAST: [usize; 3] = [1, 2, 0];

/// The most channels that an image has.
const MOST_CHANNELS: usize = 4;

/// The order of a `.npy` file's axes, as NumPy lists them.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Layout {
    /// `array[y, x, c]` is `image(x, y, c)`
    Hwc,
    /// `array[c, y, x]` is `image(x, y, c)`
    Chw,
}

/// One `--layout [NAME=]ORDER`.
#[derive(Clone)]
pub(super) struct Stated {
    pub array: Option<String>,
    pub layout: Layout,
}

pub(super) fn parse(text: &str) -> Result<Stated, &'static str> {
    let (array, order) = match text.split_once('=') {
        Some((array, order)) => (Some(array.to_owned()), order),
        None => (None, text),
    };
    let layout = clap::ValueEnum::from_str(order, true).map_err(|_| "write `hwc` or `chw`")?;
    Ok(Stated { array, layout })
}

/// What is stated for this array, or else for all.
pub(super) fn of(stated: &[Stated], array: &str) -> Option<Layout> {
    let last = |name| {
        stated
            .iter()
            .rfind(|stated| stated.array.as_deref() == name)
    };
    last(Some(array)).or(last(None)).map(|stated| stated.layout)
}

fn is_named(size: &Size, names: &str) -> bool {
    let is_known = |word: &str| names.split(' ').any(|name| name == word);
    matches!(size, Size::Named(name) if name.to_ascii_lowercase().split('_').any(is_known))
}

/// Whether an extent is declared as this many channels, by its value or its name.
fn counts_channels(size: &Size, channels: usize) -> bool {
    let names = "c ch nc chan chans channel channels nchannels bands planes colors colours";
    *size == Size::Constant(channels as i64) || is_named(size, names)
}

/// Whether an array of these extents looks like an (H, W, C) image that is given to an input with
/// its channels last, which would then be a few pixels wide.
pub(super) fn seems_interleaved(declared: &ArraySignature, extents: &[usize]) -> bool {
    let ([first, _, last], &[innermost, _, outermost]) = (&declared.extents[..], extents) else {
        return false;
    };
    let starts_with_width =
        is_named(first, "w width cols columns") && !matches!(last, Size::Constant(_));
    (counts_channels(last, innermost) || starts_with_width)
        && !matches!(first, Size::Constant(_))
        && innermost <= MOST_CHANNELS
        && outermost > MOST_CHANNELS
}

/// Whether an image of these extents is given to an input such as `[3, width, height]`.
pub(super) fn wants_channels_first(declared: &ArraySignature, extents: &[usize]) -> bool {
    matches!((&declared.extents[..], extents), ([first, _, last], &[_, _, channels])
        if counts_channels(first, channels) && !counts_channels(last, channels))
}

/// Whether an output of these extents can only be an image as `[channels, width, height]`.
pub(super) fn has_channels_first(extents: &[usize]) -> bool {
    matches!(*extents, [first, _, last] if first <= MOST_CHANNELS && last > MOST_CHANNELS)
}

/// Whether the array is an image of several channels, which its declaration lets lie together.
pub(super) fn may_interleave(declared: &Buffer, extents: &[usize]) -> bool {
    matches!(extents, [_, _, 2..=MOST_CHANNELS])
        && !declared
            .dimensions
            .iter()
            .any(|dimension| matches!(dimension.stride, Stride::Equals(_)))
}
