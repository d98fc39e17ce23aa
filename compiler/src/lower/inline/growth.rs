//! Reports chains of inlined funcs whose copies multiply.

use sylvite_verifier::diag::Span;

use super::Inliner;
use crate::lower::errors;
use crate::pipeline::FuncId;
use crate::schedule::StageId;

/// A stage gets a warning when its funcs have this many copies each on average,
const MOST_COPIES_ON_AVERAGE: usize = 50;
/// and inlining them has taken this many steps.
const MOST_QUIET_STEPS: usize = 10_000;

/// The funcs that were inlined into a stage.
struct Chain {
    most_copied: FuncId,
    copies: usize,
    /// Storing this one cuts the chain in two.
    middle: FuncId,
}

impl Inliner<'_, '_> {
    fn chain(&self, id: StageId) -> Chain {
        let mut copied: Vec<_> = self
            .substitutions
            .iter()
            .map(|(&func, &copies)| (func, copies))
            .collect();
        copied.sort_unstable();
        let most = copied.iter().copied().max_by_key(|entry| entry.1);
        let (most_copied, copies) = most.unwrap_or((id.func, 1));
        Chain {
            most_copied,
            copies,
            middle: copied
                .get(copied.len() / 2)
                .map_or(most_copied, |entry| entry.0),
        }
    }

    pub(super) fn report_explosion(&mut self, id: StageId, at: Span) {
        let chain = self.chain(id);
        let name = |func: FuncId| &self.cx.pipeline[func].name;
        let error = errors::InliningExplodes {
            func: name(id.func).text.clone(),
            copied: name(chain.most_copied).text.clone(),
            copies: chain.copies,
            cut: name(chain.middle).text.clone(),
            at,
            origin: name(chain.most_copied).span,
        };
        self.cx.report(error);
    }

    pub(super) fn warn_of_repetition(&mut self, id: StageId, at: Span) {
        let funcs = self.substitutions.len();
        let total: usize = self.substitutions.values().sum();
        // One func that is read at many points is a wide stencil, which storing it would not shrink.
        if funcs < 3 || self.steps <= MOST_QUIET_STEPS || total <= funcs * MOST_COPIES_ON_AVERAGE {
            return;
        }
        let chain = self.chain(id);
        let name = |func: FuncId| &self.cx.pipeline[func].name;
        let warning = errors::InliningRepeatsWork {
            func: name(id.func).text.clone(),
            funcs,
            total,
            copied: name(chain.most_copied).text.clone(),
            copies: chain.copies,
            cut: name(chain.middle).text.clone(),
            at,
            origin: name(chain.most_copied).span,
        };
        self.cx.report(warning);
    }
}
