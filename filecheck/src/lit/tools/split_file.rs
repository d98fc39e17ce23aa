//! `split-file`: unpacks the parts of a file that lines such as `//--- name` begin.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Call, conclude};
use crate::files::cannot;

const USAGE: &str = "usage: split-file [--leading-lines] FILE FOLDER";

/// A `split-file` command.
pub(crate) struct Split {
    pub(crate) input: PathBuf,
    pub(crate) output: PathBuf,
    keeps_line_numbers: bool,
}

/// Where a part lies in its file.
struct Part {
    bytes: Range<usize>,
    /// The blank lines that go ahead of it.
    padding: Vec<u8>,
}

pub(super) fn run(call: Call<'_>) -> i32 {
    let mut run = || {
        let split = Split::parse(call.arguments).ok_or(USAGE)?;
        let input = split.input.to_string_lossy();
        let source = read_input(&input, call.folder, call.stdin)?;
        let parts = split
            .parts(&source)
            .map_err(|problem| format!("{input}:{problem}"))?;
        write_parts(&parts, &source, &call.folder.join(&split.output)).map(|()| 0)
    };
    conclude(run(), "split-file", 1, call.stderr)
}

/// The file called `name`, or standard input for `-`.
pub(super) fn read_input(
    name: &str,
    folder: &Path,
    stdin: &mut dyn std::io::Read,
) -> Result<Vec<u8>, String> {
    let mut piped = Vec::new();
    let read = if name == "-" {
        stdin.read_to_end(&mut piped).map(|_| piped)
    } else {
        fs::read(folder.join(name))
    };
    read.map_err(cannot("read", Path::new(name)))
}

impl Split {
    pub(crate) fn parse(arguments: &[String]) -> Option<Self> {
        let (flags, paths): (Vec<_>, Vec<_>) = arguments
            .iter()
            .partition(|it| it.len() > 1 && it.starts_with('-'));
        let [input, output] = paths[..] else {
            return None;
        };
        let mut keeps_line_numbers = false;
        for flag in flags {
            keeps_line_numbers = match flag.trim_start_matches('-') {
                "leading-lines" => true,
                "no-leading-lines" => false,
                _ => return None,
            };
        }
        Some(Split {
            input: input.into(),
            output: output.into(),
            keeps_line_numbers,
        })
    }

    /// The name of the part that was unpacked to `path`, unless the file has changed since.
    pub(crate) fn part_at(&self, path: &Path) -> Option<String> {
        let name = path.strip_prefix(&self.output).ok()?.to_str()?;
        let source = fs::read(&self.input).ok()?;
        let contents = self.parts(&source).ok()?.get(name)?.contents(&source);
        (fs::read(path).ok()? == contents).then(|| name.to_owned())
    }

    /// The input, changed so that the part `name` unpacks to `contents`. `None` if no input would.
    pub(crate) fn with_part(&self, name: &str, contents: &[u8]) -> Option<Vec<u8>> {
        let source = fs::read(&self.input).ok()?;
        let before = self.parts(&source).ok()?;
        let Part { bytes, padding } = before.get(name)?;
        let body = contents.strip_prefix(&padding[..])?;
        let changed = [&source[..bytes.start], body, &source[bytes.end..]].concat();
        let after = self.parts(&changed).ok()?;
        let is_faithful =
            after.keys().eq(before.keys()) && after[name].contents(&changed) == contents;
        is_faithful.then_some(changed)
    }

    fn parts(&self, source: &[u8]) -> Result<BTreeMap<String, Part>, String> {
        let is_crlf =
            memchr::memchr(b'\r', source).is_some_and(|at| source[at..].starts_with(b"\r\n"));
        let line_end: &[u8] = if is_crlf { b"\r\n" } else { b"\n" };
        let mut parts = BTreeMap::new();
        let mut current: Option<&mut Part> = None;
        let text = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
        let mut end = source.len() - text.len();
        for (number, line) in (1..).zip(text.split_inclusive(|&byte| byte == b'\n')) {
            end += line.len();
            let after_comment = line
                .strip_prefix(b"//")
                .or(line.get(1..))
                .unwrap_or_default();
            let Some(name) = after_comment.strip_prefix(b"--- ") else {
                if let Some(part) = &mut current {
                    part.bytes.end = end;
                }
                continue;
            };
            let name = String::from_utf8_lossy(name)
                .trim_end_matches(['\r', '\n'])
                .to_owned();
            if name.is_empty() || name.trim() != name {
                return Err(format!(
                    "{number}: a part needs a name, with no spaces around it"
                ));
            }
            if parts.contains_key(&name) {
                return Err(format!("{number}: the part `{name}` occurs more than once"));
            }
            current = Some(parts.entry(name).or_insert(Part {
                bytes: end..end,
                padding: line_end.repeat(if self.keeps_line_numbers { number } else { 0 }),
            }));
        }
        if parts.is_empty() {
            Err(" no part separator was found".to_owned())
        } else {
            Ok(parts)
        }
    }
}

impl Part {
    fn contents(&self, source: &[u8]) -> Vec<u8> {
        [&self.padding, &source[self.bytes.clone()]].concat()
    }
}

fn write_parts(parts: &BTreeMap<String, Part>, source: &[u8], folder: &Path) -> Result<(), String> {
    // An earlier version of the test may have left a file at `%t`.
    if folder.is_file() {
        fs::remove_file(folder).map_err(cannot("remove", folder))?;
    }
    for (name, part) in parts {
        let path = folder.join(name.trim_start_matches('/'));
        let created = fs::create_dir_all(path.parent().unwrap_or(folder));
        created
            .and_then(|()| fs::write(&path, part.contents(source)))
            .map_err(cannot("write", &path))?;
    }
    Ok(())
}
