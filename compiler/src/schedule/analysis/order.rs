//! Puts funcs and stages after what they need.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;

use crate::pipeline::{FuncId, Source};

pub(crate) fn funcs_among(sources: &[(Source, Span)]) -> impl Iterator<Item = FuncId> {
    sources.iter().filter_map(|(source, _)| match source {
        Source::Func(func) => Some(*func),
        Source::Input(_) => None,
    })
}

/// `roots` and all that they need, each after what it needs; or else a cycle among them.
pub(crate) fn dependency_order<T: Copy + Eq + Hash>(
    roots: &[T],
    mut needs: impl FnMut(T) -> Vec<T>,
) -> Result<Vec<T>, Vec<T>> {
    let mut is_finished = FxHashMap::default();
    let mut order = Vec::new();
    let mut path = vec![(None, Vec::from(roots).into_iter())];
    while let Some((node, pending)) = path.last_mut() {
        let Some(next) = pending.next() else {
            is_finished.extend(node.map(|node| (node, true)));
            order.extend(*node);
            path.pop();
            continue;
        };
        match is_finished.get(&next) {
            Some(true) => {}
            Some(false) => {
                return Err(path
                    .iter()
                    .filter_map(|(node, _)| *node)
                    .skip_while(|&node| node != next)
                    .collect());
            }
            None => {
                is_finished.insert(next, false);
                path.push((Some(next), needs(next).into_iter()));
            }
        }
    }
    Ok(order)
}
