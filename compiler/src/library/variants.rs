//! The code of one pipeline, for each layout of arrays that it has been called with.

use std::sync::OnceLock;

use crate::invocation::{Detail, Layouts};
use crate::session::Code;

/// How many variants may exist before new ones are compiled in less detail, so that arrays whose
/// sizes keep changing do not keep compiling. The last kind takes every array.
const LIMITS: [usize; 4] = [16, 24, 32, 33];

/// A call finds its code without a lock, and none is freed until the program is.
pub(super) struct Variants {
    details: [Detail; LIMITS.len()],
    slots: Box<[OnceLock<(Layouts, Code)>]>,
}

impl Variants {
    pub(super) fn new(finest: Detail, first: (Layouts, Code)) -> Self {
        let channels = if finest == Detail::FULL {
            Detail::CHANNELS
        } else {
            finest
        };
        let empty = (1..LIMITS[LIMITS.len() - 1]).map(|_| OnceLock::new());
        Self {
            details: [finest, channels, Detail::STRIDES, Detail::NONE],
            slots: std::iter::once(OnceLock::from(first))
                .chain(empty)
                .collect(),
        }
    }

    /// The most specialised code that fits a call, which is compiled if there is room for it.
    pub(super) fn code<E>(
        &self,
        layouts: impl Fn(Detail) -> Layouts,
        mut compile: impl FnMut(&Layouts) -> Result<Code, E>,
    ) -> Result<&Code, E> {
        for (detail, limit) in self.details.into_iter().zip(LIMITS) {
            let wanted = layouts(detail);
            let mut compiled = None;
            for slot in &self.slots[..limit] {
                if slot.get().is_none() {
                    let code = compiled.take().map_or_else(|| compile(&wanted), Ok)?;
                    // Another thread may have filled the slot meanwhile.
                    compiled = slot.set((wanted.clone(), code)).err().map(|(_, code)| code);
                }
                if let Some((_, code)) = slot.get().filter(|(layouts, _)| *layouts == wanted) {
                    return Ok(code);
                }
            }
        }
        unreachable!("only the variant that takes every array can fill the last slot")
    }
}
