//! The directives that map loops to a GPU's blocks and threads.

use super::loops::Editor;
use crate::pipeline::Name;
use crate::pipeline::directive::{Api, Split};
use crate::schedule::LoopKind;
use crate::schedule::state::Outcome;

impl Editor<'_, '_> {
    fn set_api(&mut self, api: Api) {
        let Some((api, at)) = api else { return };
        let earlier = self.stage.api.replace((api, at));
        let overridden = earlier.filter(|(other, _)| *other != api).map(|(_, at)| at);
        self.scheduler.note_override(overridden, self.step);
    }

    pub(super) fn gpu(&mut self, blocks: &[Name], threads: &[Name], api: Api) -> Outcome {
        self.set_api(api);
        self.distinct_loops(blocks.iter().chain(threads))?;
        for (names, kind) in [(blocks, LoopKind::GpuBlock), (threads, LoopKind::GpuThread)] {
            names
                .iter()
                .try_for_each(|name| self.set_kind(name, kind))?;
        }
        Ok(())
    }

    pub(super) fn gpu_tile(&mut self, sides: &[Split], api: Api) -> Outcome {
        self.set_api(api);
        self.tile(sides)?;
        for side in sides {
            self.set_kind(&side.outer, LoopKind::GpuBlock)?;
            self.set_kind(&side.inner, LoopKind::GpuThread)?;
        }
        Ok(())
    }

    pub(super) fn gpu_single_thread(&mut self, api: Api) -> Outcome {
        self.set_api(api);
        for (stem, kind) in [
            ("gpu.thread", LoopKind::GpuThread),
            ("gpu.block", LoopKind::GpuBlock),
        ] {
            let name = self.fresh_name(stem);
            self.stage.add_unit_loop(name.clone(), false);
            self.set_kind(&name, kind)?;
        }
        Ok(())
    }

    pub(super) fn host(&mut self, name: Option<&Name>) -> Outcome {
        let at = Some(self.step.span);
        if let Some(name) = name {
            let position = self.find(name)?;
            self.stage.at_mut(position).host = at;
        }
        self.stage.host = at;
        Ok(())
    }
}
