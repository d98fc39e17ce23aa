//! `--layout`: where the channels of a `.npy` file are.

use crate::invocation::{ArraySignature, Size};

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

/// Whether an array of these extents looks like an (H, W, C) image that is given to an input with
/// its channels last, which would then be a few pixels wide.
pub(super) fn seems_interleaved(declared: &ArraySignature, extents: &[usize]) -> bool {
    let ([first, _, last], &[innermost, _, outermost]) = (&declared.extents[..], extents) else {
        return false;
    };
    let is_named = |size: &Size, names: &[&str]| match size {
        Size::Named(name) => name
            .to_ascii_lowercase()
            .split('_')
            .any(|word| names.contains(&word)),
        _ => false,
    };
    let ends_in_channels = match last {
        Size::Constant(channels) => *channels == innermost as i64,
        _ => {
            is_named(
                last,
                &[
                    "c",
                    "ch",
                    "nc",
                    "chan",
                    "chans",
                    "channel",
                    "channels",
                    "nchannels",
                    "bands",
                    "planes",
                    "colors",
                    "colours",
                ],
            ) || is_named(first, &["w", "width", "cols", "columns"])
        }
    };
    ends_in_channels
        && !matches!(first, Size::Constant(_))
        && innermost <= MOST_CHANNELS
        && outermost > MOST_CHANNELS
}
