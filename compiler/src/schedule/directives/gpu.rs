//! The directives that map loops to a GPU's blocks and threads.

use super::arguments::{Arguments, is_tail, spells};
use super::loops::Editor;
use super::suggest;
use crate::pipeline::{Argument, Directive, Name};
use crate::schedule::LoopKind;
use crate::schedule::state::Outcome;
use crate::target::Feature;

const APIS: &[(&str, Option<Feature>)] = &[
    ("opencl", Some(Feature::OpenCl)),
    ("cuda", Some(Feature::Cuda)),
    ("metal", Some(Feature::Metal)),
    ("vulkan", Some(Feature::Vulkan)),
    ("webgpu", Some(Feature::WebGpu)),
    ("default_gpu", None),
];

/// Whether a last argument, which could also be a loop or a tail strategy, is meant as a device API.
fn resembles_api(editor: &Editor<'_, '_>, name: &Name) -> bool {
    let apis = || APIS.iter().map(|(api, _)| *api);
    editor.stage.position(&name.text).is_none()
        && (name.text.starts_with("DeviceAPI.")
            || apis().any(|api| spells(&name.text, api))
            || suggest(name, apis()).is_some() && suggest(name, editor.stage.names()).is_none())
}

/// Takes the last argument as the stage's device API, if it `is_api`.
fn take_api(
    editor: &mut Editor<'_, '_>,
    arguments: &mut Arguments<'_>,
    is_api: impl Fn(&Editor<'_, '_>, &[Argument], &Name) -> bool,
) -> Outcome {
    let [others @ .., Argument::Name(last)] = arguments.rest else {
        return Ok(());
    };
    if !is_api(editor, others, last) {
        return Ok(());
    }
    let mut written = arguments.within(&arguments.rest[others.len()..]);
    let (api, at) = written.option(&editor.scheduler.pipeline, "device API", APIS)?;
    arguments.rest = others;
    let Some(api) = api else { return Ok(()) };
    let earlier = editor.stage.api.replace((api, at));
    let overridden = earlier.filter(|(other, _)| *other != api).map(|(_, at)| at);
    editor
        .scheduler
        .note_override(overridden, arguments.directive);
    Ok(())
}

/// The loops that a directive lists, before any device API.
fn loops<'a>(
    editor: &mut Editor<'_, '_>,
    arguments: &mut Arguments<'a>,
    least: usize,
) -> Outcome<Vec<&'a Name>> {
    take_api(editor, arguments, |editor, others, last| {
        !others.is_empty() && resembles_api(editor, last)
    })?;
    arguments.names(&editor.scheduler.pipeline, least, &editor.stage.names())
}

fn set_kinds(
    editor: &mut Editor<'_, '_>,
    names: &[&Name],
    kind: LoopKind,
    directive: &Directive,
) -> Outcome {
    names
        .iter()
        .try_for_each(|name| editor.set_kind(name, kind, directive))
}

pub(super) fn blocks(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    let names = loops(editor, arguments, 1)?;
    set_kinds(editor, &names, LoopKind::GpuBlock, arguments.directive)
}

pub(super) fn threads(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    let names = loops(editor, arguments, 1)?;
    set_kinds(editor, &names, LoopKind::GpuThread, arguments.directive)
}

pub(super) fn blocks_and_threads(
    editor: &mut Editor<'_, '_>,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    let names = loops(editor, arguments, 2)?;
    if names.len() % 2 != 0 {
        return Err(arguments.wrong(
            "needs as many thread loops as block loops",
            arguments.directive.span,
        ));
    }
    let (blocks, threads) = names.split_at(names.len() / 2);
    set_kinds(editor, blocks, LoopKind::GpuBlock, arguments.directive)?;
    set_kinds(editor, threads, LoopKind::GpuThread, arguments.directive)
}

pub(super) fn tile(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    take_api(editor, arguments, |editor, others, last| {
        match others.last() {
            Some(Argument::Name(before)) => {
                is_tail(before)
                    && others
                        .iter()
                        .any(|other| !matches!(other, Argument::Name(_)))
            }
            _ => !is_tail(last) && resembles_api(editor, last),
        }
    })?;
    for side in editor.tile(arguments)? {
        let [_, block, thread] = side.names;
        editor.set_kind(block, LoopKind::GpuBlock, arguments.directive)?;
        editor.set_kind(thread, LoopKind::GpuThread, arguments.directive)?;
    }
    Ok(())
}

pub(super) fn single_thread(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    take_api(editor, arguments, |_, _, _| true)?;
    arguments.finish(&editor.scheduler.pipeline)?;
    for (stem, kind) in [
        ("gpu.thread", LoopKind::GpuThread),
        ("gpu.block", LoopKind::GpuBlock),
    ] {
        let name = Name {
            text: editor.stage.fresh_name(stem),
            span: arguments.directive.span,
        };
        editor.stage.add_unit_loop(name.clone(), false);
        editor.set_kind(&name, kind, arguments.directive)?;
    }
    Ok(())
}

pub(super) fn host(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    let at = Some(arguments.directive.span);
    if !arguments.rest.is_empty() {
        let position = editor.find(arguments.name(&editor.scheduler.pipeline)?)?;
        editor.stage.at_mut(position).host = at;
    }
    editor.stage.host = at;
    arguments.finish(&editor.scheduler.pipeline)
}
