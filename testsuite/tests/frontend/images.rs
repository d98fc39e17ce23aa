//! Image files: what is read from them, and what passes to the outputs.

use std::path::Path;

use tempfile::TempDir;

use crate::{Outcome, sylvite};

const PIPELINES: &str = "
pipeline make {
    const type = u8
    const width = 3
    const height = 2
    const channels = 3
    output out: type[width, height, channels]
    out(x, y, c) = type((40 * x + 100 * y + 7 * c) % 251)
}
pipeline make_grey { const type = u8; output out: type[3, 2]; out(x, y) = type(x + 3 * y) }
pipeline copy { const type = u8; input a: type[w, h, c]; output out: type[w, h, c]; out = a }
pipeline copy_grey { const type = u8; input a: type[w, h]; output out: type[w, h]; out = a }
pipeline red { input a: u8[w, h, c]; output out: u8[w, h]; out(x, y) = a(x, y, 0) }";

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("p.syl", PIPELINES.as_bytes());
        folder
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn attempt(&self, arguments: &str) -> Outcome {
        sylvite(
            self.0.path(),
            &format!("run p.syl --backend reference --pipeline {arguments}"),
        )
    }

    fn run(&self, arguments: &str) -> String {
        let outcome = self.attempt(arguments);
        assert_eq!((outcome.status, &*outcome.stderr), (0, ""), "{arguments}");
        outcome.stdout
    }
}

/// A JPEG with one more segment at its start.
fn with_segment(jpeg: &[u8], marker: u8, body: &[u8]) -> Vec<u8> {
    let length = (body.len() as u16 + 2).to_be_bytes();
    [&jpeg[..2], &[0xff, marker], &length, body, &jpeg[2..]].concat()
}

/// Enough of an ICC profile to say which colour space it is for.
fn profile(space: &[u8; 4]) -> Vec<u8> {
    [&[7; 16][..], space, &[9; 120]].concat()
}

/// A grey PNG of 3 by 2 pixels, with whatever `set` adds.
pub fn write_grey_png(path: &Path, set: impl FnOnce(&mut png::Info)) {
    let mut info = png::Info::with_size(3, 2);
    set(&mut info);
    let encoder = png::Encoder::with_info(std::fs::File::create(path).unwrap(), info).unwrap();
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&[0, 1, 2, 3, 4, 5])
        .unwrap();
}

fn png_info(bytes: Vec<u8>) -> png::Info<'static> {
    let reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info();
    reader.unwrap().info().clone()
}

#[test]
fn lossless_formats_give_back_what_was_written() {
    let folder = Folder::new();
    for (extension, types, channels) in [
        ("png", "u8 u16", "2 3 4"),
        ("tiff", "u8 u16 f32", "3 4"),
        ("webp", "u8", "3 4"),
        ("bmp", "u8", "3 4"),
        ("ppm", "u8 u16", "3"),
        ("pam", "u8 u16", "2 3 4"),
    ] {
        for ty in types.split(' ') {
            for count in channels.split(' ') {
                let make = format!("make -D type={ty} -D channels={count}");
                folder.run(&format!("{make} -o a.{extension}"));
                let read = folder.run(&format!("copy -D type={ty} -i a.{extension}"));
                assert_eq!(read, folder.run(&make), "{extension}");
            }
        }
    }
    for (extension, types) in [
        ("tif", "u8 u16 u32 u64 i8 i16 i32 i64 f32 f64"),
        ("pgm", "u8 u16"),
        ("pnm", "u8"),
        ("webp", "u8"),
        ("bmp", "u8"),
    ] {
        for ty in types.split(' ') {
            let make = format!("make_grey -D type={ty}");
            folder.run(&format!("{make} -o a.{extension}"));
            let read = folder.run(&format!("copy_grey -D type={ty} -i a.{extension}"));
            assert_eq!(read, folder.run(&make), "{extension}");
        }
    }
}

#[test]
fn strips_that_are_encoded_apart_make_one_image() {
    let folder = Folder::new();
    for make in [
        "make -D width=1001 -D height=501",
        "make -D width=65535 -D height=49 -D channels=1",
    ] {
        let make = format!("run p.syl --pipeline {make}");
        for (name, threads) in [("a.png", 1), ("b.png", 3), ("a.jpg", 1), ("b.jpg", 3)] {
            assert_eq!(
                sylvite(
                    folder.0.path(),
                    &format!("{make} -o {name} --threads {threads}")
                )
                .stderr,
                ""
            );
        }
        assert!(
            folder.read("a.png") == folder.read("b.png")
                && folder.read("a.jpg") == folder.read("b.jpg")
        );
        let [exact, lossy] = ["a.png", "a.jpg"].map(|name| {
            image::load_from_memory(&folder.read(name))
                .unwrap()
                .into_rgb8()
        });
        let is_grey = make.contains("channels=1");
        let made = |x: u32, y: u32, c: u32| {
            ((40 * x + 100 * y + if is_grey { 0 } else { 7 * c }) % 251) as u8
        };
        assert!(
            exact
                .enumerate_pixels()
                .all(|(x, y, pixel)| pixel.0 == [0, 1, 2].map(|c| made(x, y, c)))
        );
        // Colour is subsampled, so brightness is compared.
        let grey = |image| image::DynamicImage::from(image).into_luma8();
        let (exact, lossy) = (grey(exact), grey(lossy));
        for (exact, lossy) in exact.rows().zip(lossy.rows()) {
            let error: u32 = exact
                .zip(lossy)
                .map(|(a, b)| u32::from(a.0[0].abs_diff(b.0[0])))
                .sum();
            assert!(
                error < 8 * if is_grey { 65535 } else { 1001 },
                "{make}: {error}"
            );
        }
    }
}

#[test]
fn a_file_that_is_cut_off_is_refused() {
    let folder = Folder::new();
    for extension in ["jpg", "png", "tiff", "webp", "bmp", "ppm", "npy"] {
        folder.run(&format!("make -D width=64 -D height=64 -o a.{extension}"));
        let mut whole = folder.read(&format!("a.{extension}"));
        if extension == "jpg" {
            // A thumbnail's end is not the image's.
            whole = with_segment(&whole, 0xe1, b"Exif\0\0\xff\xd8\xff\xd9");
        }
        for tenths in 1..10 {
            folder.write("cut", &whole[..whole.len() * tenths / 10]);
            let outcome = folder.attempt("copy -i cut");
            assert!(
                outcome.stderr.contains("F0001"),
                "{tenths} tenths of a .{extension}"
            );
        }
    }
}

#[test]
fn what_follows_a_jpeg_is_ignored() {
    let folder = Folder::new();
    folder.run("make -o a.jpg");
    folder.write(
        "b.jpg",
        &[&folder.read("a.jpg")[..], b"a video \xff\xd8\xff"].concat(),
    );
    assert_eq!(folder.run("copy -i b.jpg"), folder.run("copy -i a.jpg"));
}

#[test]
fn exif_orientation_is_applied() {
    let folder = Folder::new();
    for (orientation, shown) in (1..).zip([
        "[3, 2] = 0, 1, 2, 3, 4, 5",
        "[3, 2] = 2, 1, 0, 5, 4, 3",
        "[3, 2] = 5, 4, 3, 2, 1, 0",
        "[3, 2] = 3, 4, 5, 0, 1, 2",
        "[2, 3] = 0, 3, 1, 4, 2, 5",
        "[2, 3] = 3, 0, 4, 1, 5, 2",
        "[2, 3] = 5, 2, 4, 1, 3, 0",
        "[2, 3] = 2, 5, 1, 4, 0, 3",
    ]) {
        let exif = [
            &b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..],
            &[orientation],
            &[0; 7],
        ]
        .concat();
        write_grey_png(&folder.0.path().join("a.png"), |info| {
            info.exif_metadata = Some(exif.clone().into())
        });
        assert_eq!(
            folder.run("copy_grey -i a.png"),
            format!("out: u8{shown}\n")
        );

        folder.run("make -o a.jpg");
        folder.write(
            "a.jpg",
            &with_segment(
                &folder.read("a.jpg"),
                0xe1,
                &[b"Exif\0\0", &exif[..]].concat(),
            ),
        );
        assert!(folder.run("red -i a.jpg").contains(&shown[..6]));
    }
}

#[test]
fn a_profile_reaches_the_outputs_that_it_fits() {
    let folder = Folder::new();
    folder.run("make -o plain.jpg");
    for (space, fits) in [(b"RGB ", true), (b"CMYK", false)] {
        let segment = [&b"ICC_PROFILE\0\x01\x01"[..], &profile(space)].concat();
        folder.write(
            "a.jpg",
            &with_segment(&folder.read("plain.jpg"), 0xe2, &segment),
        );
        for extension in ["png", "jpg", "tiff", "webp"] {
            folder.run(&format!("copy -i a.jpg -o b.{extension}"));
            folder.run(&format!("copy -i b.{extension} -o c.png"));
            let kept = png_info(folder.read("c.png")).icc_profile;
            assert_eq!(
                kept.map(Vec::from),
                fits.then(|| profile(space)),
                "{extension}"
            );
        }
        folder.run("red -i a.jpg -o grey.png");
        assert_eq!(png_info(folder.read("grey.png")).icc_profile, None);
        assert_eq!(
            folder
                .attempt("copy -i a.jpg -o b.bmp")
                .stderr
                .contains("F0006"),
            fits
        );
    }
}

#[test]
fn a_gamma_reaches_a_png() {
    let folder = Folder::new();
    let linear = Some(png::ScaledFloat::new(1.0));
    write_grey_png(&folder.0.path().join("a.png"), |info| {
        info.source_gamma = linear
    });
    folder.run("copy_grey -i a.png -o b.png");
    assert_eq!(png_info(folder.read("b.png")).gama_chunk, linear);
    assert!(
        folder
            .attempt("copy_grey -i a.png -o b.jpg")
            .stderr
            .contains("cannot hold the input's gamma")
    );
}

#[test]
fn a_grey_png_with_a_transparent_shade_is_still_grey() {
    let folder = Folder::new();
    write_grey_png(&folder.0.path().join("a.png"), |info| {
        info.trns = Some(vec![0, 1].into())
    });
    assert_eq!(
        folder.run("copy_grey -i a.png"),
        "out: u8[3, 2] = 0, 1, 2, 3, 4, 5\n"
    );
    assert!(folder.run("copy -i a.png").starts_with("out: u8[3, 2, 2]"));
}

#[test]
fn only_the_limit_of_arrays_holds_for_images() {
    let folder = Folder::new();
    folder.write("large.ppm", b"P6 16320 12240 255\n");
    assert!(!folder.attempt("copy -i large.ppm").stderr.contains("limit"));
    folder.write("huge.ppm", b"P6 40000 30000 255\n");
    let errors = folder.attempt("copy -i huge.ppm").stderr;
    assert!(
        errors.contains(
            "`u8[40000, 30000, 3]` spans 3600000000 elements, and the limit is 2147483647"
        ),
        "{errors}"
    );
}

#[test]
fn the_help_for_a_wrong_array_leads_to_a_pipeline_that_runs() {
    let folder = Folder::new();
    folder.run("make -o colour.png");
    folder.run("make -D type=f64 -o floats.npy");
    folder.run("make_grey -o grey.png");
    folder.run("make_grey -D type=u16 -o deep.png");
    for (ty, shape, point) in [
        ("u8", "w, h", "x, y"),
        ("f32", "w, h", "x, y"),
        ("u8", "w, h, channels", "x, y, c"),
        ("i16", "w, h, 3", "x, y, c"),
        ("bool", "n", "x"),
    ] {
        for (file, read) in ["colour.png", "floats.npy", "grey.png", "deep.png"]
            .into_iter()
            .flat_map(|file| [(file, "a"), (file, "repeat_edge(a)")])
        {
            let declaration = format!("input a: {ty}[{shape}]");
            let source = format!(
                "pipeline p {{\n{declaration}\noutput out: {ty}[{shape}]\nfunc f = {read}\nout({point}) = f({point})\n}}"
            );
            folder.write("p.syl", source.as_bytes());
            let first = folder.attempt(&format!("p -i {file}"));
            let quoted = |after| first.stderr.split_once(after)?.1.split('`').next();
            let Some(replacement) = quoted("to take this array, declare `") else {
                assert_eq!(first.status, 0, "{}", first.stderr);
                continue;
            };
            let ranges = quoted("as last arguments: `").unwrap_or_default();
            let mended = source
                .replace(&declaration, replacement)
                .replace("edge(a)", &format!("edge(a, {ranges})"));
            folder.write("p.syl", mended.as_bytes());
            folder.run(&format!("p -i {file}"));
        }
    }
}
