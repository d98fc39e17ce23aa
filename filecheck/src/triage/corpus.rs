//! Reads folders of inputs and of tests.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::tool::{Input, Outcome};
use crate::expect::{self, Annotation, Chunk};
use crate::files::cannot;

/// The largest input that is read.
const MAX_INPUT: u64 = 16 << 20;

/// The files under `folder` in order, without hidden ones and what `is_skipped`.
pub(super) fn walk(folder: &Path, is_skipped: impl Fn(&DirEntry) -> bool) -> Outcome<Vec<PathBuf>> {
    let is_wanted = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || !(is_hidden || is_skipped(entry))
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
    {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(folder).to_owned();
            cannot("read", &path)(
                error
                    .into_io_error()
                    .unwrap_or_else(|| std::io::ErrorKind::Other.into()),
            )
        })?;
        if entry.path().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Whether a file or folder is lit's own, or a README.
pub(super) fn is_no_test(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let starts = ["lit.toml", "lit.cfg", "lit.local.", "lit.site.", "README"];
    entry.file_type().is_dir() && name == "Output" || starts.iter().any(|it| name.starts_with(it))
}

/// UTF-8 without its byte-order mark, or else Latin-1.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => text.trim_start_matches('\u{feff}').into(),
        Err(_) => bytes.iter().copied().map(char::from).collect(),
    }
}

/// Reads one input. Its extension is `extension` if that is given, and otherwise the file's own.
pub(super) fn read(path: &Path, extension: Option<&str>) -> Result<Input, String> {
    if fs::metadata(path).map_err(cannot("read", path))?.len() > MAX_INPUT {
        return Err(format!("`{}` is larger than 16 MiB", path.display()));
    }
    // AFL's names end in things like `.5,op:havoc`, which are no extensions.
    let own = path
        .extension()
        .and_then(|own| own.to_str())
        .filter(|own| is_extension(own));
    let extension = extension.or(own).unwrap_or_default().to_owned();
    Ok(Input {
        text: fs::read(path).map_err(cannot("read", path))?,
        extension,
    })
}

/// Whether a file has the `wanted` extension, or none.
pub(super) fn may_have(path: &Path, wanted: Option<&str>) -> bool {
    wanted.is_none_or(|wanted| path.extension().is_none_or(|own| own == wanted))
}

pub(super) fn is_extension(text: &str) -> bool {
    text.len() <= 16
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+_".contains(&byte))
}

/// Cuts a test at its split markers, and takes out the comments that are meant for the harness.
pub(super) fn starting_points(test: &Input) -> Vec<Input> {
    let Ok(text) = str::from_utf8(&test.text) else {
        return vec![test.clone()];
    };
    let chunks = expect::split(text.trim_start_matches('\u{feff}'), expect::SPLIT_MARKER);
    let stripped = chunks
        .iter()
        .map(without_harness_comments)
        .filter(|text| !text.trim().is_empty());
    stripped
        .map(|text| test.with_text(text.into_bytes()))
        .collect()
}

fn without_harness_comments(chunk: &Chunk<'_>) -> String {
    let (annotations, _) = expect::annotations(chunk);
    let mut annotations = annotations.iter().peekable();
    let mut kept = String::new();
    for (line, number) in chunk.text.lines().zip(chunk.first_line..) {
        let on_line: Vec<&Annotation> =
            std::iter::from_fn(|| annotations.next_if(|annotation| annotation.line <= number))
                .collect();
        let before = on_line
            .first()
            .and_then(|annotation| line.get(..annotation.columns.start));
        let code = before.map_or(line, |before| {
            let before = before.trim_end();
            before
                .strip_suffix("//")
                .or_else(|| before.strip_suffix("/*"))
                .or_else(|| before.strip_suffix("--"))
                .or_else(|| before.strip_suffix(['#', ';', '%', '!']))
                .unwrap_or(line)
        });
        let comment = code
            .trim_start()
            .trim_start_matches(['#', ';', '-', '!', ' ']);
        let is_directive = comment.len() < code.trim_start().len()
            && (comment.starts_with("RUN:") || comment.starts_with("CHECK"));
        if !code.trim().is_empty() && !code.trim_start().starts_with("//") && !is_directive {
            kept += code.trim_end();
            kept.push('\n');
        }
    }
    kept
}
