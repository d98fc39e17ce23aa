//! `split-file`: unpacks the parts of a file that lines such as `//--- name` begin.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::{Call, conclude};
use crate::files::cannot;

const USAGE: &str = "usage: split-file [--leading-lines] FILE FOLDER";

pub(super) fn run(call: Call<'_>) -> i32 {
    let mut run = || {
        let (flags, paths): (Vec<_>, Vec<_>) = call
            .arguments
            .iter()
            .partition(|it| it.len() > 1 && it.starts_with('-'));
        let [input, output] = paths[..] else {
            return Err(USAGE.to_owned());
        };
        let mut keeps_line_numbers = false;
        for flag in flags {
            keeps_line_numbers = match flag.trim_start_matches('-') {
                "leading-lines" => true,
                "no-leading-lines" => false,
                _ => return Err(USAGE.to_owned()),
            };
        }
        let source = read_input(input, call.folder, call.stdin)?;
        let parts =
            parts(&source, keeps_line_numbers).map_err(|problem| format!("{input}:{problem}"))?;
        write_parts(&parts, &call.folder.join(output)).map(|()| 0)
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

fn parts(source: &[u8], keeps_line_numbers: bool) -> Result<BTreeMap<String, Vec<u8>>, String> {
    let mut parts = BTreeMap::new();
    let mut current: Option<&mut Vec<u8>> = None;
    let source = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
    for (number, line) in (1..).zip(source.split_inclusive(|&byte| byte == b'\n')) {
        let after_comment = line
            .strip_prefix(b"//")
            .or(line.get(1..))
            .unwrap_or_default();
        let Some(name) = after_comment.strip_prefix(b"--- ") else {
            if let Some(part) = &mut current {
                part.extend_from_slice(line);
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
        let padding = vec![b'\n'; if keeps_line_numbers { number } else { 0 }];
        current = Some(parts.entry(name).or_insert(padding));
    }
    if parts.is_empty() {
        Err(" no part separator was found".to_owned())
    } else {
        Ok(parts)
    }
}

fn write_parts(parts: &BTreeMap<String, Vec<u8>>, folder: &Path) -> Result<(), String> {
    // An earlier version of the test may have left a file at `%t`.
    if folder.is_file() {
        fs::remove_file(folder).map_err(cannot("remove", folder))?;
    }
    for (name, contents) in parts {
        let path = folder.join(name.trim_start_matches('/'));
        let created = fs::create_dir_all(path.parent().unwrap_or(folder));
        created
            .and_then(|()| fs::write(&path, contents))
            .map_err(cannot("write", &path))?;
    }
    Ok(())
}
