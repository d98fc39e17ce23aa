//! The directives that change neither the loops nor the regions: partitioning and prefetching.

use super::loops::Editor;
use crate::pipeline::directive::Integer;
use crate::pipeline::{Name, Source};
use crate::schedule::state::{Outcome, Subject};
use crate::schedule::{Partition, Prefetch};

impl Editor<'_, '_> {
    /// With no names, it is for all the loops.
    pub(super) fn partition(&mut self, names: &[Name], policy: Partition) -> Outcome {
        self.distinct_loops(names)?;
        let positions: Vec<usize> = match names {
            [] => (0..self.stage.loops.len()).collect(),
            _ => names
                .iter()
                .map(|name| self.find(name))
                .collect::<Outcome<_>>()?,
        };
        let is_demand = policy == Partition::Always && !names.is_empty();
        for position in positions {
            let variable = self.stage.at_mut(position);
            variable.partition = policy;
            variable.demanded = is_demand.then_some(self.step.span);
        }
        Ok(())
    }

    /// The loops are looked up once they have their final names.
    pub(super) fn prefetch(
        &mut self,
        array: &Name,
        [at, from]: [&Name; 2],
        distance: Integer,
    ) -> Outcome {
        let source = match self.scheduler.subject(array)? {
            Subject::Input(buffer) => Source::Input(buffer),
            _ => Source::Func(self.scheduler.func_argument(array)?.0),
        };
        self.stage.prefetches.push(Prefetch {
            source,
            at: at.clone(),
            from: from.clone(),
            distance: self.scheduler.index(distance),
            span: self.step.span,
        });
        Ok(())
    }
}
