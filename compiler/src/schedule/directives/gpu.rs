//! The directives that map loops to a GPU's blocks and threads.

use super::arguments::Arguments;
use super::loops::Editor;
use crate::pipeline::{Directive, Name};
use crate::schedule::LoopKind;
use crate::schedule::state::Outcome;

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
    let names = arguments.names(&editor.scheduler.pipeline, 1, &editor.stage.names())?;
    set_kinds(editor, &names, LoopKind::GpuBlock, arguments.directive)
}

pub(super) fn threads(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    let names = arguments.names(&editor.scheduler.pipeline, 1, &editor.stage.names())?;
    set_kinds(editor, &names, LoopKind::GpuThread, arguments.directive)
}

pub(super) fn blocks_and_threads(
    editor: &mut Editor<'_, '_>,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    let names = arguments.names(&editor.scheduler.pipeline, 2, &editor.stage.names())?;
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
    for side in editor.tile(arguments)? {
        let [_, block, thread] = side.names;
        editor.set_kind(block, LoopKind::GpuBlock, arguments.directive)?;
        editor.set_kind(thread, LoopKind::GpuThread, arguments.directive)?;
    }
    Ok(())
}

pub(super) fn single_thread(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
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
