//! Files that cannot be read or written.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// The folder must exist. A file that is already there is replaced only once the new one is complete.
    error F0002 Unwritable { at: Span, path: String, reason: String }
        message "cannot write `{path}`: {reason}"
        at at
        wrong "// sylvite run example.syl --input grey.png --output missing/out.png"
        right "// sylvite run example.syl --input grey.png --output out.png"

    /// An output's format follows from its name: `.npy`, `.png`, `.jpg`, `.tiff`, `.webp`, `.bmp`, `.pgm`, `.ppm`, `.pnm`
    /// or `.pam`. Nothing is converted.
    error F0003 UnsuitableFormat { at: Span, declared: Span, path: String, name: String, array: String, capacity: &'static str }
        message "`{path}` cannot hold the output `{name}`, which is `{array}`"
        at at
        label declared "declared here"
        help "{capacity}"
        help "write a `.npy` file, or make the output fit, as with `u8_sat(...)`"
        wrong "// sylvite run example.syl --output out.png\npipeline p { output out: f32[4, 4]; out(x, y) = f32(x) }"
        right "// sylvite run example.syl --output out.npy\npipeline p { output out: f32[4, 4]; out(x, y) = f32(x) }"

    /// No command writes over a source file that it reads, or writes one file twice. Links and other
    /// spellings of a path count as the same file.
    error F0004 Overwrites { at: Span, other: Option<Span>, path: String, what: &'static str }
        message "`{path}` is also {what}"
        at at "writing here would lose it"
        label other "the same file"
        help "choose another name for the output"
        wrong "// sylvite build example.syl --emit schedule -o example.syl"
        right "// sylvite build example.syl --emit schedule -o schedule.txt"

    /// A `.npy` file's shape is read backwards, so `image(x, y, c)` is `array[c, y, x]`. Pillow, OpenCV and
    /// imageio put the channels last, as `array[y, x, c]`. `--layout hwc` reads and writes such files, and
    /// `--layout chw` confirms the usual order. Either may name one array: `--layout image=hwc`.
    error F0005 ChannelsLast { at: Span, declared: Span, path: String, name: String, height: usize, width: usize, channels: usize }
        message "`{path}` has the shape ({height}, {width}, {channels}), so `{name}` would be {channels} pixels wide, with {height} channels"
        at at "NumPy's last axis is the first dimension"
        label declared "declared here"
        help "if it is a (height, width, channels) image, pass `--layout hwc`"
        help "if its shape is meant as (channels, height, width), pass `--layout chw`"
        wrong "// sylvite run example.syl --input interleaved.npy\npipeline p { input a: u8[w, h, c]; output out: u8[w, h, c]; out = a }"
        right "// sylvite run example.syl --input interleaved.npy --layout hwc\npipeline p { input a: u8[w, h, c]; output out: u8[w, h, c]; out = a }"

    /// An input's colour profile passes to each output image that it fits: a colour one, or a grey one if the profile is
    /// grey. PNG, JPEG, TIFF and WebP hold a profile, and only PNG holds a gamma.
    warning F0006 LosesColor { at: Span, path: String, what: &'static str }
        message "`{path}` cannot hold the input's {what}, so it may be shown in other colours"
        at at
        help "write a `.png` file"
        wrong "// sylvite run example.syl --input linear.png --output out.bmp"
        right "// sylvite run example.syl --input linear.png --output out.png"
}
