//! Matches the files of `--input` and `--output` with a pipeline's arrays.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use sylvite_verifier::diag::Reported;

use super::all;
use crate::cli::console::{Console, Named};
use crate::invocation::diagnostics::{GivenTwice, UnnamedFiles};
use crate::invocation::{self, Role};
use crate::pipeline::{BufferId, Pipeline};
use crate::session;
use crate::suggest::counted;

/// A file for one of the pipeline's arrays.
pub(super) struct Binding {
    pub buffer: BufferId,
    pub file: Named,
}

/// Splits `NAME=PATH`. A path may hold `=` too, so a word before it is a name only if the pipeline
/// has such an array, or no file has the whole name.
fn split_name<'t>(
    text: &'t OsStr,
    pipeline: &Pipeline,
    console: &Console<'_>,
) -> Option<(&'t str, &'t str)> {
    let (name, path) = text.to_str()?.split_once('=')?;
    let is_word = !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || c == '_' || c == '.');
    let is_array = pipeline
        .buffers
        .iter()
        .any(|buffer| buffer.name.text == name);
    (is_array || (is_word && !console.folder.join(text).exists())).then_some((name, path))
}

/// Matches files with the inputs or the outputs.
pub(super) fn bind(
    role: Role,
    written: &[OsString],
    pipeline: &Pipeline,
    console: &mut Console<'_>,
) -> Result<Vec<Binding>, Reported> {
    let flag = format!("--{}", role.noun());
    let mut bindings = Vec::<Binding>::new();
    let mut unnamed = Vec::new();
    all(written.iter().map(|text| {
        let Some((name, path)) = split_name(text, pipeline, console) else {
            unnamed.push(console.named(&flag, Path::new(text)));
            return Ok(());
        };
        let written = session::assignment(&mut console.sources, &flag, name, path);
        let buffer = BufferId(role.find(pipeline, &written.name, &mut console.sink)? as u32);
        if bindings.iter().any(|other| other.buffer == buffer) {
            return Err(console.sink.report(GivenTwice {
                at: pipeline[buffer].name.span,
                again: written.name.span,
                name: name.to_owned(),
            }));
        }
        bindings.push(Binding {
            buffer,
            file: Named {
                path: path.into(),
                span: written.value.span,
            },
        });
        Ok(())
    }))?;
    let mut free = role.members(pipeline);
    free.retain(|(position, _)| {
        bindings
            .iter()
            .all(|binding| binding.buffer.index() != *position)
    });
    if let Some(last) = unnamed.last().filter(|_| unnamed.len() != free.len()) {
        return Err(console.sink.report(UnnamedFiles {
            at: last.span,
            declared: role
                .members(pipeline)
                .iter()
                .map(|(_, name)| name.span)
                .collect(),
            pipeline: pipeline.name.text.clone(),
            role: role.noun(),
            files: counted(unnamed.len(), "file"),
            wanted: counted(free.len(), role.noun()),
            signature: invocation::signature(pipeline),
        }));
    }
    bindings.extend(
        free.into_iter()
            .zip(unnamed)
            .map(|((position, _), file)| Binding {
                buffer: BufferId(position as u32),
                file,
            }),
    );
    Ok(bindings)
}
